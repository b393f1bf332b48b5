use crate::*;

#[test]
fn the_emulators_own_debugger_stops_steps_and_watches_32_bit_code() {
    need_dosbox!();
    let game = Game::start(
        serve(&world()),
        json!({"program": "trials/TRIALS.COM", "arguments": "n", "native_debugger": true}),
    );
    let has_debugger = game.session["notes"].to_string().contains("own debugger gives");
    has(
        &game.wait(5)["status"],
        json!({"protected_mode": true, "location": has_debugger.then(|| json!({"cs": "0010"}))}),
    );
    if skipped_unless(has_debugger, "a heavy-debug build of the emulator") {
        return;
    }
    let long = |label| format!("0000{}", Game::offset(label));
    let is_at = |status: &Value, label| assert_eq!(status["location"]["eip"], long(label), "{status}");
    game.call("set_breakpoint", json!({"address": format!("0010:{}", long("each_round"))}));
    is_at(&game.wait(70)["status"], "each_round");
    is_at(&game.ask("step_over"), "after_bump");
    game.call("write_register", json!({"register": "ecx", "value": "ABCD"}));
    has(&game.ask("step_into"), json!({"registers": {"ecx": "0000ABCC"}}));
    is_at(&game.ask("step_into"), "bump");
    game.call("delete_breakpoint", json!({"breakpoint_id": 0}));
    game.call("set_protected_memory_breakpoint", json!({"address": format!("0008:{}", long("rounds"))}));
    let before = game.variable("rounds");
    has(&game.wait(70), json!({"reason": "watch", "status": {"instruction": {"text": "ret"}}}));
    assert_eq!(game.variable("rounds"), before.wrapping_add(1));
}
