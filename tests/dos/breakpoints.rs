use crate::*;

#[test]
fn a_breakpoint_stops_each_time_and_never_shows_in_memory() {
    need_dosbox!();
    let game = playing();
    let code = game.bytes(&game.at("turn_page"), 4);
    has(&game.break_at("turn_page"), json!({"id": 0, "type": "code", "enabled": true}));
    game.refuses("set_breakpoint", json!({"address": game.at("turn_page")}), "BREAKPOINT_ALREADY_EXISTS");
    game.refuses("set_breakpoint", json!({"address": "F000:0"}), "MEMORY_ERROR");
    for line in 0..2 {
        game.ask("continue_execution");
        assert_eq!(game.bytes(&game.at("turn_page"), 4), code);
        game.tap("enter");
        eventually(|| game.ask("get_debug_status")["stopped"] == true);
        is_at(&game.ask("get_debug_status"), "turn_page");
        assert_eq!(game.variable("line"), line);
    }
    assert_eq!(column(&game.ask("list_breakpoints")["result"], "address"), json!([game.at("turn_page")]));
    has(&game.call("delete_breakpoint", json!({"breakpoint_id": 0})), json!({"deleted": true}));
    game.refuses("delete_breakpoint", json!({"breakpoint_id": 0}), "BREAKPOINT_NOT_FOUND");
    game.tap("enter");
    assert_eq!(game.wait(9)["reason"], "frames");
}

#[test]
fn a_condition_lets_the_other_passes_go() {
    need_dosbox!();
    let game = playing();
    game.call("set_breakpoint", json!({"address": game.at("store_line"), "condition": "ax == 3"}));
    game.call("key_tap", json!({"text": "\n\n\n\n"}));
    has(&game.wait(70), json!({"reason": "breakpoint", "status": {"registers": {"eax": "00000003"}}}));
}

#[test]
fn a_watch_names_the_instruction_that_wrote() {
    need_dosbox!();
    let game = playing();
    game.call("set_real_memory_breakpoint", json!({"address": game.at("line"), "length": 2}));
    game.call("write_memory", json!({"address": game.at("line"), "data": [2]}));
    assert_eq!(game.wait(3)["reason"], "frames");
    game.tap("enter");
    let change = game.wait(70)["status"]["change"].take();
    has(
        &change,
        json!({"old": "02 00", "new": "03 00", "writer": format!("{} mov [{}],ax", game.at("store_line"), Game::offset("line"))}),
    );
    game.call("delete_breakpoint", json!({"breakpoint_id": 0}));
    game.call("set_protected_memory_breakpoint", json!({"address": game.at("last_key")}));
    game.tap("a");
    assert_eq!(game.wait(700)["reason"], "watch");
}

#[test]
fn a_watch_sees_what_handlers_and_dos_write() {
    need_dosbox!();
    let ticking = trial("i");
    ticking.call("set_real_memory_breakpoint", json!({"address": ticking.at("counter")}));
    has(&ticking.wait(70), json!({"reason": "watch", "status": {"change": {"new": "01"}}}));
    let reading = trial("l");
    reading.wait(5);
    reading.call("set_real_memory_breakpoint", json!({"address": reading.at("log"), "length": 9}));
    reading.call("key_tap", json!({"text": "hi\n"}));
    mentions(&reading.wait(70)["status"]["change"]["new"], "68");
}

#[test]
fn an_interrupt_breakpoint_stops_before_the_call_and_decodes_it() {
    need_dosbox!();
    let game = cellar();
    has(&game.call("set_breakpoint", json!({"interrupt": "21", "ah": "3D"})), json!({"type": "interrupt"}));
    for file in ["FONT.DAT", "STORY.DAT"] {
        let status = game.wait(70)["status"].take();
        has(&status, json!({"reason": "interrupt", "instruction": {"text": "int 21"}}));
        mentions(&status["call"], file);
    }
    assert_eq!(game.ask("step_over")["registers"]["eax"], "00000005");
    assert_eq!(game.wait(20)["reason"], "frames");
    game.call("set_breakpoint", json!({"interrupt": 9}));
    game.tap("enter");
    has(&game.wait(9)["status"], json!({"reason": "interrupt", "call": "int 09: keyboard"}));
    game.call("delete_breakpoint", json!({"breakpoint_id": 1}));
    game.wait(9);
    assert_eq!(game.variable("line"), 1);
}

#[test]
fn a_breakpoint_holds_inside_the_games_own_handler() {
    need_dosbox!();
    let game = trial("k");
    game.wait(2);
    game.break_at("key");
    game.tap("a");
    is_at(&game.wait(9)["status"], "key");
    is_at(&game.wait(9)["status"], "key");
    game.wait(2);
    assert_eq!(game.bytes(&game.at("log"), 3), [0x1E, 0x9E, 0]);
}
