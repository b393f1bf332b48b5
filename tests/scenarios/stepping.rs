use crate::support::*;

/// Stopped at a function that the circle button calls.
fn stopped_at(function: &str) -> Server {
    let game = playing();
    game.call("hold_buttons", json!({"buttons": "circle"}));
    has(
        &game.call("step", json!({"action": "run_until", "address": function})),
        json!({"symbol": function, "reason": "step"}),
    );
    game
}

#[test]
fn into_runs_a_delay_slot_with_its_branch_and_a_likely_one_only_when_taken() {
    let game = stopped_at("count_lit");
    let walk: Vec<_> =
        (0..8).map(|_| (hex(&game.step("into")["pc"]) - symbol("count_lit"), game.register("v0"))).collect();
    // 5 is 101: the first bit takes the likely branch and counts, the second does not.
    assert_eq!(walk, [(4, 0), (8, 0), (16, 1), (20, 1), (4, 1), (8, 1), (16, 1), (20, 1)]);
}

#[test]
fn over_and_out_keep_to_their_own_depth_in_a_recursive_function() {
    let game = stopped_at("count_steps");
    game.call("step", json!({"action": "into", "count": 5}));
    let inner_sp = game.register("sp");
    has(
        &game.call("step", json!({"action": "over", "count": 4})),
        json!({"instruction": "jal count_steps", "steps": 4}),
    );
    has(&game.step("over"), json!({"symbol": "count_steps+0x1C"}));
    assert_eq!([game.register("v0"), game.register("sp")], [6, inner_sp - 16]);
    has(&game.step("out"), json!({"symbol": "count_steps+0x1C"}));
    assert_eq!(game.register("v0"), 10);
    mentions(&game.step("out")["symbol"], "on_button+");
    assert_eq!(game.register("v0"), 15);
    game.step("out");
    mentions(&game.step("out")["symbol"], "main_thread+");
    game.refuses("step", json!({"action": "out"}), "STEP_OUT_ERROR");
}

#[test]
fn out_is_right_from_every_instruction_of_a_prologue_and_epilogue() {
    let game = playing();
    for offset in (0..36).step_by(4) {
        game.call("step", json!({"action": "run_until", "address": symbol("fill") + offset}));
        mentions(&game.step("out")["symbol"], "draw+");
    }
}

#[test]
fn stepping_from_a_delay_slot_follows_its_branch_even_after_a_screenshot() {
    let game = stopped_at("count_steps+0x18");
    let before = game.call("query", json!({"action": "registers"}));
    game.screen();
    assert_eq!(game.call("query", json!({"action": "registers"})), before);
    has(&game.step("into"), json!({"symbol": "count_steps"}));
    assert_eq!(game.register("a0"), 4);
}

#[test]
fn a_game_resumed_in_a_delay_slot_stops_exactly_at_the_next_breakpoint() {
    for next in ["count_steps", "draw"] {
        let game = stopped_at("count_steps+0x18");
        game.call("breakpoint", json!({"action": "set", "address": next}));
        has(&game.call("wait_breakpoint", json!({"resume": true})), json!({"hit": true, "symbol": next}));
        assert_eq!(game.register("pc"), u64::from(symbol(next)));
    }
}

#[test]
fn out_finds_its_way_through_a_switch() {
    let game = playing();
    let jump = game.call("function", json!({"address": "on_button"}))["jump_tables"][0]["jump"].take();
    game.call("hold_buttons", json!({"buttons": "cross"}));
    game.call("step", json!({"action": "run_until", "address": jump}));
    let caller = game.call("query", json!({"action": "backtrace"}))["data"]["frames"][1]["pc"].take();
    has(&game.step("out"), json!({"pc": caller, "steps": 1}));
}

#[test]
fn steps_end_at_a_breakpoint_and_never_delete_it() {
    let game = stopped_at("count_lit");
    game.call("breakpoint", json!({"action": "set", "address": "count_lit+4"}));
    has(&game.call("step", json!({"action": "into", "count": 3})), json!({"reason": "cpu.breakpoint", "steps": 1}));
    has(
        &game.call("step", json!({"action": "run_until", "address": "count_lit+4"})),
        json!({"symbol": "count_lit+0x4"}),
    );
    has(&game.step("out"), json!({"reason": "cpu.breakpoint", "steps": 0}));
    has(&game.call("breakpoint", json!({"action": "list"}))["breakpoints"][0], json!({"hits": 3}));
}

#[test]
fn a_system_call_that_sleeps_is_stepped_in_its_own_thread() {
    let game = playing();
    has(&game.call("get_pc", json!({})), json!({"symbol": "sceDisplayWaitVblankStart"}));
    let after = game.step("into");
    mentions(&after["symbol"], "main_thread+");
    has(&after, json!({"frame": 21}));
    has(&game.step("next_hle"), json!({"symbol": "sceCtrlPeekBufferPositive"}));
}

#[test]
fn a_move_that_never_ends_says_so_and_leaves_the_cpu_paused() {
    let game = playing();
    has(
        &game.call("step", json!({"action": "run_until", "address": "turn_page", "timeout_s": 0.3})),
        json!({"reason": "timeout", "steps": 0}),
    );
    game.call("assemble", json!({"address": FREE_RAM, "code": "jal spin; nop; nop; spin: b spin; nop"}));
    game.call("step", json!({"action": "run_until", "address": "draw"}));
    game.call("write_register", json!({"name": "pc", "value": FREE_RAM}));
    game.refuses("step", json!({"action": "over", "timeout_s": 0.3}), "STEP_NO_ADVANCE");
    assert!(game.is_paused());
}

#[test]
fn queries_describe_the_game() {
    let game = stopped_at("count_lit");
    let query = |action: &str| game.call("query", json!({"action": action}));
    has(&query("game_state")["data"], json!({"game": {"id": "EMUP00001"}, "stepping": true, "frame": 21}));
    has(&query("registers")["data"]["registers"], json!({"a0": "0x00000005"}));
    has(&query("modules")["data"]["modules"][0], json!({"name": "Lighthouse", "address": "0x08804000"}));
    mentions(&query("backtrace")["text"], "count_lit < on_button+");
    let threads = query("threads")["data"].take();
    let current = items(&threads).iter().find(|thread| thread["isCurrent"] == true).unwrap();
    has(current, json!({"name": "user_main"}));
    has(
        &game.call("query", json!({"action": "register", "name": "$a0", "thread": current["id"]})),
        json!({"data": {"uintValue": 5}}),
    );
    has(&game.call("query", json!({"action": "funcs", "top_n": 2})), json!({"data": {"truncated": true}}));
    let context = game.call("context", json!({"address": "pc+8", "window": 1, "include_backtrace": true}));
    has(&context, json!({"identity": {"name": "count_lit", "offset": 8}, "region": "Lighthouse"}));
    has(&context["disasm"][0], json!({"text": "andi v1, a0, 0x1"}));
    has(&game.call("evaluate", json!({"expression": "[script+4] + a0 * 10"})), json!({"value": 85}));
    game.refuses("evaluate", json!({"expression": "1 +"}), "ARGS_INVALID");
}

#[test]
fn functions_can_be_found_named_and_forgotten() {
    let game = playing();
    let cave = format!("0x{:08X}", symbol("script") + 0x300);
    game.refuses("query", json!({"action": "func_add", "address": FREE_RAM}), "ADDR_INVALID");
    let edit = |action: &str| {
        game.call("query", json!({"action": action, "address": cave, "name": "hook"}))["data"]["functions"].take()
    };
    game.call("assemble", json!({"address": cave, "code": "li v0, 1; jr ra; nop", "force": true}));
    has(&edit("func_scan")[0], json!({"address": cave, "size": 12}));
    has(&edit("func_add")[0], json!({"name": "hook"}));
    assert_eq!(game.word("hook+4"), 0x03E0_0008);
    edit("func_remove");
    game.refuses("query", json!({"action": "func_remove", "address": cave}), "FUNC_NOT_FOUND");
    let sized = game.call("query", json!({"action": "func_add", "address": cave, "size": 32}));
    has(&sized["data"]["functions"][0], json!({"size": 32}));
}

#[test]
fn a_register_write_changes_what_the_game_computes() {
    let game = stopped_at("count_lit");
    has(&game.call("write_register", json!({"name": "a0", "value": "0xFF"})), json!({"value": "0x000000FF"}));
    has(&game.call("write_register", json!({"name": "f20", "value": "1.5"})), json!({"value": "0x3FC00000"}));
    game.refuses("write_register", json!({"name": "zero", "value": "1"}), "VERIFY_MISMATCH");
    game.wait(1);
    assert_eq!(game.word("work"), 15 + 8);
}
