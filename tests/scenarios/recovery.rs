//! Headless PPSSPP 1.20 rarely quits as it is resumed. The stand-in can be told to.

use crate::support::emulator::inject;
use crate::support::*;

fn stand_in() -> Server {
    World::new().with("PPSSPP_DFX_TEST_MODE", "fake").with("EMUPROBE_NETWORK", "shared").play()
}

#[test]
fn an_emulator_that_quits_as_it_is_resumed_is_brought_back_to_the_same_scene() {
    let [undisturbed, disturbed] = [false, true].map(|quits| {
        let game = stand_in();
        game.call("write_memory", json!({"address": "coins", "data": "7"}));
        game.call("breakpoint", json!({"action": "set", "address": "turn_page"}));
        let calls = [
            ("press_button", json!({"button": "cross"})),
            ("step", json!({"action": "over"})),
            ("screenshot", json!({})),
            ("wait_frames", json!({"frames": 10})),
        ];
        for (tool, arguments) in calls {
            quits.then(|| inject(&game, "quit", "cpu.resume"));
            let result = game.call(tool, arguments);
            assert_eq!(result["notices"].to_string().contains("launched again"), quits, "{result}");
        }
        let breakpoints = game.call("breakpoint", json!({"action": "list"}));
        (game.ram_checksum(), breakpoints, ["stop", "input", "output", "module"].map(|kind| game.events(kind)))
    });
    assert_eq!(undisturbed, disturbed);
}

#[test]
fn a_game_that_is_left_to_run_is_brought_back_too() {
    let game = stand_in();
    game.call("write_memory", json!({"address": "coins", "data": "7"}));
    inject(&game, "quit", "cpu.resume");
    mentions(&game.step("resume")["notices"], "launched again");
    has(&game.call("session", json!({"action": "get"})), json!({"recovered": 1}));
    assert!(game.word("coins") == 7 && !game.is_paused());
}

#[test]
fn a_capture_is_asked_for_again() {
    let game = stand_in();
    inject(&game, "quit", "cpu.resume");
    mentions(&game.call("dump_texture", json!({}))["notices"], "launched again");
}

#[test]
fn saves_made_since_the_boot_are_not_put_at_risk() {
    let game = stand_in();
    game.world.write(".ppsspp-dfx/memstick/PSP/SAVEDATA/EMUP00001/DATA.BIN", "newer");
    inject(&game, "quit", "cpu.resume");
    game.refuses("wait_frames", json!({"frames": 1}), "SESSION_EXPIRED");
}

/// Real PPSSPP 1.20 shows the race once in 300 to 10,000 resumes, by its host: EMUPROBE_TEST_STEPS=100000.
#[test]
fn a_long_trace_ends_where_a_single_run_does() {
    let steps: u64 = std::env::var("EMUPROBE_TEST_STEPS").map_or(500, |steps| steps.parse().unwrap());
    let game = playing();
    (0..steps / 500)
        .for_each(|_| has(&game.call("trace", json!({"mode": "instructions", "count": 500})), json!({"count": 500})));
    game.call("checkpoint", json!({"action": "save", "name": "traced"}));
    has(&game.call("checkpoint", json!({"action": "restore", "name": "traced"})), json!({"verified": true}));
    let forbids_holding =
        std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").is_ok_and(|it| it.trim() >= "2");
    if skipped_unless(cfg!(target_os = "linux") && !forbids_holding, "Linux with ptrace, to avoid the race") {
        return;
    }
    assert!(!game.events("session").contains("launched again"));
}

#[test]
fn a_background_job_reports_the_relaunch_too() {
    let game = stand_in();
    inject(&game, "quit", "cpu.resume");
    let job = game.call("batch_step", json!({"steps": [{"type": "wait", "frames": 2}], "background": true}));
    let status = game.finished(&job);
    has(&status, json!({"status": "completed"}));
    mentions(&status["notices"], "launched again");
}
