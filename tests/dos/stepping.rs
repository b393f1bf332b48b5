use crate::*;

#[test]
fn a_step_is_one_instruction_and_a_call_of_dos_is_one_step() {
    need_dosbox!();
    let game = cellar();
    for _ in 0..2 {
        game.ask("step_into");
    }
    is_at(&game.ask("step_into"), "load_file");
    has(
        &game.ask("step_into"),
        json!({"instruction": {"bytes": "CD 21", "text": "int 21"}, "call": "int 21 ah=3D: open \"FONT.DAT\", mode 00"}),
    );
    has(&game.ask("step_into"), json!({"reason": "step", "registers": {"eax": "00000005"}}));
    mentions(&game.ask("get_current_instruction")["instruction"], "jb");
    has(&game.ask("get_cpu_state"), json!({"eax": "00000005", "esp": "0000FFFC", "cs": game.session["psp"]}));
}

#[test]
fn a_step_over_runs_a_call_or_a_repeat_whole_and_a_breakpoint_inside_ends_it() {
    need_dosbox!();
    let game = cellar();
    for _ in 0..2 {
        game.ask("step_over");
    }
    has(&game.ask("step_over"), json!({"reason": "step", "location": {"eip": "0109"}}));
    game.break_at("load_file");
    for _ in 0..2 {
        game.ask("step_over");
    }
    has(&game.ask("step_over"), json!({"reason": "breakpoint", "breakpoint_id": 0}));
    game.break_at("fill_wall");
    is_at(&game.wait(30)["status"], "fill_wall");
    has(
        &game.ask("step_into"),
        json!({"location": {"eip": Game::offset("fill_wall")}, "registers": {"ecx": "0000A27F"}}),
    );
    has(&game.ask("step_over"), json!({"reason": "step", "registers": {"ecx": "00000000"}}));
    game.tap("enter");
    is_at(&game.wait(30)["status"], "fill_wall");
    assert_eq!(game.wait(3)["reason"], "frames");
}

#[test]
fn a_game_that_waits_in_dos_is_paused_there_and_steps_out() {
    need_dosbox!();
    let game = trial("l");
    has(&game.wait(5)["status"], json!({"location": {"cs": "F000"}, "caller": game.at("after_line")}));
    mentions(game.refuses("step_into", json!({}), "EXECUTION_TIMEOUT"), "key");
    game.call("key_tap", json!({"text": "ab\n"}));
    eventually(|| game.ask("get_debug_status")["stopped"] == true);
    is_at(&game.ask("get_debug_status"), "after_line");
}

#[test]
fn running_and_stopping_each_need_the_other_state() {
    need_dosbox!();
    let game = playing();
    game.refuses("pause_execution", json!({}), "ALREADY_STOPPED");
    has(&game.ask("continue_execution"), json!({"stopped": false, "running": true}));
    assert!(game.ask("get_debug_status")["registers"].is_null());
    for tool in ["continue_execution", "step_into", "step_over"] {
        game.refuses(tool, json!({}), "ALREADY_RUNNING");
    }
    game.refuses("write_register", json!({"register": "eax", "value": "1"}), "DEBUGGER_NOT_STOPPED");
    let before = game.variable("frame");
    assert_eq!(game.ask("get_cpu_state")["ds"], game.session["psp"]);
    eventually(|| game.variable("frame") > before + 3);
    has(&game.ask("pause_execution"), json!({"stopped": true, "reason": "pause"}));
    game.ask("continue_execution");
    has(&game.wait(4), json!({"frames": 4, "status": {"stopped": true}}));
}

#[test]
fn a_register_that_is_written_reaches_the_game() {
    need_dosbox!();
    let game = playing();
    game.break_at("store_line");
    game.tap("enter");
    game.wait(9);
    has(
        &game.call("write_register", json!({"register": "EAX", "value": "3"})),
        json!({"register": "eax", "value": "00000003"}),
    );
    game.refuses("write_register", json!({"register": "eip", "value": "0"}), "REGISTER_NOT_WRITABLE");
    game.refuses("write_register", json!({"register": "al", "value": "100"}), "INVALID_PARAMETER");
    game.ask("step_into");
    assert_eq!(game.variable("line"), 3);
}

#[test]
fn a_trace_has_the_instructions_on_both_sides_of_a_stop() {
    need_dosbox!();
    let game = playing();
    let settings =
        json!({"enabled": true, "before_instructions": 4, "after_instructions": 3, "registers": ["ax", "sp"]});
    game.call("configure_execution_trace", settings);
    game.break_at("store_line");
    game.tap("enter");
    has(&game.wait(70), json!({"reason": "breakpoint", "status": {"instruction": {"text": "mov bp,sp"}}}));
    let summary = game.ask("list_execution_traces")["traces"][0].take();
    has(
        &summary,
        json!({"trigger": {"kind": "code_breakpoint", "breakpoint_id": 0, "location": game.at("store_line")}, "complete_after": true}),
    );
    let trace = game.call("get_execution_trace", json!({"trace_id": summary["trace_id"]}));
    let mnemonics = |side: &str| {
        Vec::from_iter(items(&trace[side]).iter().map(|it| text(&it["disassembly"]).split(' ').next().unwrap()))
    };
    assert_eq!(
        [mnemonics("before"), mnemonics("after")],
        [vec!["inc", "cmp", "jb", "mov"], vec!["call", "push", "mov"]]
    );
    assert_eq!(column(&column(&trace["before"], "registers"), "ax"), json!(["0000", "0001", "0001", "0001"]));
    game.refuses("get_execution_trace", json!({"trace_id": 9}), "TRACE_NOT_FOUND");
    game.call("configure_execution_trace", json!({"enabled": true, "before_instructions": 4096}));
    game.ask("continue_execution");
    game.wait(10);
    game.ask("continue_execution");
    game.ask("pause_execution");
    let long = game.call("get_execution_trace", json!({"trace_id": 2}));
    assert_eq!(items(&long["before"]).len() as u64 + long["dropped_instruction_count"].as_u64().unwrap(), 4096);
}

#[test]
fn a_step_over_a_routine_that_calls_itself_ends_at_the_depth_where_it_began() {
    need_dosbox!();
    let game = trial("b");
    let id = game.break_at("calls_itself")["id"].take();
    let began = game.wait(5)["status"].take();
    game.call("delete_breakpoint", json!({"breakpoint_id": id}));
    let ended = game.ask("step_over");
    is_at(&ended, "back_up");
    assert_eq!(ended["registers"]["esp"], began["registers"]["esp"]);
}

#[test]
fn a_game_that_is_followed_never_sees_the_trap_flag() {
    need_dosbox!();
    let game = trial("t");
    game.call("set_real_memory_breakpoint", json!({"address": game.at("counter")}));
    mentions(&game.wait(5)["status"]["change"]["writer"], &game.at("after_far_call"));
    let pushed = game.bytes(&game.at("log"), 4);
    assert_eq!([pushed[1] & 3, pushed[3] & 3], [2, 2]);
}

#[test]
fn the_time_of_a_stop_gives_the_game_no_tick() {
    need_dosbox!();
    let game = trial("i");
    game.wait(1);
    let before = game.variable("counter");
    // Each picture takes a frame or more of the emulator's time, so the timer runs out several times.
    for label in ["idle", "idle_again"].repeat(3) {
        let id = game.break_at(label)["id"].take();
        (0..5).for_each(|_| _ = game.picture());
        game.wait(1);
        game.call("delete_breakpoint", json!({"breakpoint_id": id}));
    }
    assert!(game.variable("counter") - before <= 1);
}

#[test]
fn frame_after_frame_the_timer_keeps_its_rate() {
    need_dosbox!();
    let game = trial("i");
    for _ in 0..30 {
        (0..4).for_each(|_| _ = game.picture());
        game.wait(1);
    }
    // One in four frames has a tick. Each of these stops is long enough to bring another.
    assert!(game.variable("counter") < 20);
}
