use crate::support::emulator::*;
use crate::support::*;

#[test]
fn every_step_type_works_in_the_foreground_and_the_background() {
    let game = playing();
    game.call("state_observer", json!({"action": "register", "name": "x", "address": "stick_x"}));
    let steps = json!([
        {"type": "press", "button": "cross", "duration": 2}, {"type": "wait", "frames": 2}, {"type": "analog", "x": 9, "y": 128},
        {"type": "hold", "buttons": "cross"}, {"type": "until", "expression": "[cross_frames] % 7 == 0", "frames": 50},
        {"type": "hold", "buttons": ""}, {"type": "cpu_step", "mode": "over", "count": 2}, {"type": "wait", "frames": 1},
        {"type": "state_probe"}, {"type": "screenshot"},
    ]);
    let foreground = game.call("batch_step", json!({"steps": steps}));
    let job = game.call("batch_step", json!({"steps": steps, "background": true}));
    let status = game.finished(&job);
    has(&status, json!({"status": "completed", "executed": 10, "total": 10}));
    for result in [&foreground, &status["result"]] {
        has(result, json!({"succeeded": 10, "failed": 0, "aborted": false}));
        has(&result["results"][4]["data"], json!({"frames": 5, "condition_met": true}));
        has(&result["results"][6]["data"], json!({"steps": 2}));
        has(&result["results"][8]["data"]["observations"][0], json!({"value": "0x00000009"}));
        has(&result["results"][9]["data"], json!({"empty": false}));
    }
    assert_eq!(game.word("coins"), 28);
    game.refuses("batch_cancel", json!({"batch_id": job["batch_id"]}), "BATCH_ALREADY_FINISHED");
    game.refuses("batch_status", json!({"batch_id": "job-9"}), "BATCH_NOT_FOUND");
}

#[test]
fn failures_continue_or_abort_and_a_breakpoint_ends_the_batch() {
    let game = playing();
    let press = json!({"type": "press", "button": "cross"});
    game.refuses("batch_step", json!({"steps": [press, {"type": "wait"}]}), "STEP_INVALID");
    let steps = json!([{"type": "until", "expression": "[coins] == 1", "frames": 2}, press]);
    mentions(
        game.refuses("batch_step", json!({"steps": steps, "on_failure": "abort"}), "BATCH_STEP_FAILED"),
        "1 were skipped",
    );
    assert_eq!(game.word("coins"), 0);
    game.refuses("batch_step", json!({"steps": steps}), "BATCH_STEP_FAILED");
    assert_eq!(game.word("coins"), 7);
    game.call("breakpoint", json!({"action": "set", "address": "turn_page"}));
    has(&game.call("batch_step", json!({"steps": [press, press]})), json!({"aborted": true, "skipped": 1}));
}

#[test]
fn a_job_admits_reads_refuses_other_drivers_and_cleans_up_when_cancelled() {
    let mut emulator = Emulator::start();
    let game = attached(emulator.port, &[]);
    game.learn_symbols();
    game.step("resume");
    let steps = json!([{"type": "press", "button": "up", "duration": 18000}, {"type": "press", "button": "up", "duration": 18000}, {"type": "wait", "frames": 170_000}]);
    game.refuses("batch_step", json!({"steps": steps}), "BATCH_BUDGET_EXCEEDED");
    let [first, second] = [(); 2].map(|()| game.call("batch_step", json!({"steps": steps, "background": true})));
    eventually(|| game.word("held") == 0x10);
    assert_eq!(column(&game.call("batch_list", json!({}))["jobs"], "status"), json!(["running", "queued"]));
    for job in [second, first] {
        has(&game.call("batch_cancel", json!({"batch_id": job["batch_id"]})), json!({"status": "cancelled"}));
    }
    assert!(emulator.is_running() && emulator.held_buttons() == 0 && emulator.breakpoints().is_empty());

    let long = game.under_way("wait_frames", json!({"frames": 216_000}));
    game.refuses("wait_frames", json!({"frames": 1}), "SESSION_BUSY");
    game.cancel(long);
}

#[test]
fn reads_and_screenshots_during_a_wait_do_not_change_where_it_ends() {
    let game = playing();
    let waiting = game.begin("wait_frames", json!({"frames": 150}));
    while game.word("vblank") < 170 {
        assert_eq!(game.string("title"), "THE LAST LIGHTHOUSE");
        game.call("screenshot", json!({}));
    }
    has(&waiting.outcome().unwrap(), json!({"frames": 150}));
    assert_eq!(game.word("vblank"), 170);
}
