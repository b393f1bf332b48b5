use crate::support::*;

#[test]
fn a_condition_picks_the_hit_and_can_be_updated() {
    let game = playing();
    game.call(
        "breakpoint",
        json!({"action": "set", "address": "draw_glyph", "condition": "a2 == 0x82B1 && [line] == 0"}),
    );
    has(&game.wait(5), json!({"frames": 1, "stop": {"symbol": "draw_glyph"}}));
    assert_eq!(game.register("a2"), 0x82B1);
    has(
        &game.call("breakpoint", json!({"action": "update", "address": "draw_glyph", "enabled": false})),
        json!({"enabled": false}),
    );
    has(&game.wait(2), json!({"stop": null}));
    has(&game.call("breakpoint", json!({"action": "remove", "address": "draw_glyph"})), json!({"breakpoints": []}));
    game.refuses("breakpoint", json!({"action": "remove", "address": "draw_glyph"}), "BREAKPOINT_ERROR");
    game.refuses(
        "breakpoint",
        json!({"action": "set", "address": "draw", "condition": "a0 == nonsense"}),
        "BREAKPOINT_ERROR",
    );
}

#[test]
fn a_log_only_breakpoint_logs_without_stopping_even_between_calls() {
    let game = playing();
    game.call("breakpoint", json!({"action": "set", "address": "draw_text", "enabled": false, "log_format": "at {a1:d}: {a2:s}", "condition": "a1 == 0xC8"}));
    has(&game.wait(3), json!({"frames": 3, "stop": null}));
    assert_eq!(game.events("log").matches(&format!("at 200: {FIRST_LINE}")).count(), 3);
    game.step("resume");
    has(&game.call("wait_breakpoint", json!({"timeout_s": 0.3})), json!({"hit": false, "pc": null}));
    eventually(|| game.events("log").lines().count() > 6);
}

#[test]
fn a_watch_is_exact_to_the_byte() {
    let game = playing();
    game.call("breakpoint", json!({"action": "mem_set", "address": "title+2", "size": 1, "read": true}));
    for _ in 0..2 {
        let stop = game.wait(5)["stop"].take();
        assert_eq!((text(&stop["reason"]), hex(&stop["related_address"])), ("memory.breakpoint", symbol("title") + 2));
    }
    let listed = game.call("breakpoint", json!({"action": "mem_list"}))["breakpoints"][0].take();
    has(&listed, json!({"hits": 2, "filtered": 5, "write": false}));
    game.call("breakpoint", json!({"action": "mem_update", "address": "title+2", "read": false, "write": true}));
    has(&game.wait(2), json!({"stop": null}));
    has(
        &game.call("breakpoint", json!({"action": "mem_remove", "address": "title+2", "size": 4})),
        json!({"breakpoints": []}),
    );
}

#[test]
fn on_change_ignores_writes_of_the_same_value_and_overlapping_watches_all_count() {
    let game = playing();
    game.call(
        "breakpoint",
        json!({"action": "mem_set", "address": "held", "size": 8, "write": true, "enabled": false, "log": true}),
    );
    game.call("breakpoint", json!({"action": "mem_set", "address": "held+1", "size": 1, "change": true}));
    has(&game.wait(3), json!({"stop": null}));
    assert_eq!(game.events("log").lines().count(), 6);
    has(&game.press("up"), json!({"stop": null}));
    assert_eq!(hex(&game.press("cross")["stop"]["related_address"]), symbol("held") + 1);
}

#[test]
fn a_write_made_by_a_system_call_is_caught() {
    let game = playing();
    game.press("triangle");
    game.wait(5);
    let chart = game.word("chart");
    game.press("triangle");
    game.call("breakpoint", json!({"action": "mem_set", "address": chart + 100, "write": true}));
    let pressed = game.call("press_button", json!({"button": "triangle", "duration": 5}));
    has(&pressed["stop"], json!({"reason": "memory.breakpoint"}));
}

#[test]
fn waiting_for_a_breakpoint_blocks_neither_reads_nor_input() {
    let game = playing();
    game.call("breakpoint", json!({"action": "set", "address": "turn_page"}));
    has(&game.call("wait_breakpoint", json!({})), json!({"already_paused": true, "hit": false}));
    let waiting = game.under_way("wait_breakpoint", json!({"resume": true}));
    assert_eq!(game.word("line"), 0);
    game.call("hold_buttons", json!({"buttons": "cross"}));
    has(&waiting.outcome().unwrap(), json!({"hit": true, "symbol": "turn_page", "reason": "cpu.breakpoint"}));
}

#[test]
fn an_access_trace_groups_hits_by_instruction_with_callers_and_strings() {
    let game = playing();
    let traced = game.call("trace_memory_access", json!({"address": game.word("script+8"), "size": 35, "max_hits": 500, "frames": 2, "want_registers": true, "want_backtrace": true}));
    has(&traced, json!({"hit": true, "bp_removed": true, "resumed": false}));
    assert_eq!(items(&traced["hits"]).iter().map(|hit| hit["count"].as_u64().unwrap()).sum::<u64>(), 2 * 35);
    assert!(items(&traced["hits"]).iter().all(|hit| text(&hit["symbol"]).starts_with("draw_text+")
        && text(&hit["backtrace"][1]["symbol"]).starts_with("draw+")));
    mentions(column(&traced["hits"], "strings"), FIRST_LINE);
    has(
        &game.call("trace_memory_access", json!({"address": "coins", "access": "write", "timeout_s": 0.2})),
        json!({"hit": false}),
    );
    has(&game.wait(2), json!({"stop": null}));
}

#[test]
fn a_full_table_takes_no_more_but_can_be_changed() {
    let game = playing();
    let at = |action: &str, index: u32| json!({"action": action, "address": 0x0900_0000 + 4 * index, "enabled": false});
    (0..256).for_each(|index| _ = game.call("breakpoint", at("set", index)));
    game.refuses("breakpoint", at("set", 256), "BREAKPOINT_ERROR");
    has(&game.call("breakpoint", at("update", 7)), json!({"enabled": false}));
}
