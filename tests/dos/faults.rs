use crate::*;

#[test]
fn a_game_that_masks_every_interrupt_is_still_stopped() {
    need_dosbox!();
    let game = trial("m");
    has(&game.wait(5), json!({"frames": 5, "exact": true}));
    game.ask("continue_execution");
    assert_eq!(game.ask("pause_execution")["stopped"], true);
}

#[test]
fn a_game_that_hangs_with_interrupts_off_times_out_and_can_still_be_read() {
    need_dosbox!();
    let game = trial("c");
    mentions(game.refuses("wait_frames", json!({"frames": 5}), "EXECUTION_TIMEOUT"), "interrupts off");
    game.refuses("pause_execution", json!({}), "EXECUTION_TIMEOUT");
    assert_eq!(game.bytes(&game.at("hang"), 3), [0xFA, 0xEB, 0xFE]);
    // Turns its loop into `sti; nop`.
    game.call("write_memory", json!({"address": format!("{}+1", game.at("hang")), "data": ["FB", "90"]}));
    eventually(|| game.ask("get_debug_status")["stopped"] == true);
}

#[test]
fn vectors_that_a_game_sets_through_dos_serve_it_and_us() {
    need_dosbox!();
    let game = trial("d");
    has(&game.wait(3), json!({"exact": true}));
    assert_eq!(game.variable("counter"), 1);
    game.break_at("idle");
    assert_eq!(game.wait(3)["reason"], "breakpoint");
    assert_eq!(game.ask("step_into")["reason"], "step");
}

#[test]
fn vectors_that_a_game_writes_itself_give_an_error_and_no_false_answer() {
    need_dosbox!();
    let game = trial("v");
    game.break_at("hang");
    mentions(game.refuses("wait_frames", json!({"frames": 70}), "VECTOR_TAKEN"), "interrupt 3");
    game.call("delete_breakpoint", json!({"breakpoint_id": 0}));
    assert_eq!(game.wait(3)["frames"], 3);
    mentions(game.refuses("step_into", json!({}), "VECTOR_TAKEN"), "0000:0004");
    mentions(trial("a").refuses("wait_frames", json!({"frames": 5}), "VECTOR_TAKEN"), "2 and 0B");
}

#[test]
fn a_game_that_writes_to_the_monitors_port_is_named() {
    need_dosbox!();
    mentions(trial("s").refuses("wait_frames", json!({"frames": 70}), "DOSBOX_TIMEOUT"), "COM2");
}

#[test]
fn under_an_extender_the_registers_are_withheld_and_the_rest_works() {
    need_dosbox!();
    let game = trial("p");
    game.call("set_real_memory_breakpoint", json!({"address": game.at("counter")}));
    assert_eq!(game.wait(9)["reason"], "protected_mode");
    game.refuses("continue_execution", json!({}), "PROTECTED_MODE");
    game.call("delete_breakpoint", json!({"breakpoint_id": 0}));
    let waited = game.wait(9);
    has(
        &waited,
        json!({"reason": "frames", "exact": false, "status": {"protected_mode": true, "registers": null, "location": null}}),
    );
    for tool in ["get_cpu_state", "step_into", "get_call_stack"] {
        game.refuses(tool, json!({}), "PROTECTED_MODE");
    }
    game.refuses("set_breakpoint", json!({"address": game.at("idle")}), "PROTECTED_MODE");
    game.tap("a");
    game.wait(20);
    assert_eq!(game.bytes(&format!("0008:0000{}", Game::offset("log")), 3), [0x1E, 0x9E, 0]);
    game.refuses("read_memory", json!({"address": "0020:00000000", "length": 1}), "MEMORY_ERROR");
}

#[cfg(target_os = "linux")]
mod processes {
    use crate::*;
    use std::os::unix::fs::PermissionsExt;

    fn home_of(pid: &Value) -> std::path::PathBuf {
        std::fs::read_link(format!("/proc/{pid}/cwd")).unwrap()
    }

    fn has_ended(pid: &Value) -> bool {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "))
    }

    #[test]
    fn an_emulator_that_dies_gives_a_code_and_a_stop_leaves_nothing() {
        need_dosbox!();
        let game = playing();
        let (pid, home) = (&game.session["pid"], home_of(&game.session["pid"]));
        assert_eq!(home.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        let waiting = game.under_way("wait_frames", json!({"frames": 7000}));
        assert!(std::process::Command::new("kill").args(["-KILL", &pid.to_string()]).status().unwrap().success());
        mentions(waiting.outcome().unwrap_err(), "[DOSBOX_NOT_CONNECTED]");
        game.refuses("read_memory", json!({"address": "0:0", "length": 1}), "DOSBOX_NOT_CONNECTED");
        game.call("session", json!({"action": "stop"}));
        assert!(!home.exists() && game.world.path("cellar/CELLAR.COM").exists());
    }

    #[test]
    fn an_idle_emulator_rests_and_goes_with_a_killed_server() {
        need_dosbox!();
        let game = playing();
        let (pid, home) = (&game.session["pid"], home_of(&game.session["pid"]));
        let rests = || std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap().contains(") T ");
        eventually(rests);
        assert_eq!(game.wait(2)["frames"], 2);
        eventually(rests);
        game.process.lock().unwrap().kill().unwrap();
        eventually(|| has_ended(pid));
        let _next = serve(&game.world);
        eventually(|| !home.exists());
        assert!(game.world.path("cellar/CELLAR.COM").exists());
    }
}
