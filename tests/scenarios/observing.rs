use crate::support::*;

#[test]
fn events_tell_of_modules_output_input_stops_and_files() {
    let game = playing();
    mentions(game.events("module"), "Lighthouse loaded at 0x08804000");
    let cursor = game.call("events", json!({"watch": ["io"]}))["cursor"].take();
    for button in ["cross", "triangle", "square"] {
        game.press(button);
        game.wait(8);
    }
    eventually(|| game.events("output") == "page turned\n");
    mentions(game.events("input"), "cross, pressed in frame 20, was sampled in frame 21 by sceCtrlPeekBufferPositive");
    let (files, chart) = (game.events("io"), "disc0:/PSP_GAME/USRDIR/CHART.BIN");
    let read = format!("read {chart} offset 0x0 buffer 0x{:08X} size 5120 = 5120", game.word("chart"));
    for line in [
        &format!("open {chart} flags 0x1 = "),
        &format!("seek {chart} = 5120"),
        &read,
        &format!("close {chart} = 0"),
        "write ms0:/PSP/SAVEDATA/EMUP00001/SAVE.BIN offset 0x0",
    ] {
        mentions(&files, line);
    }
    let page = game.call("events", json!({"cursor": cursor, "limit": 1, "unwatch": ["io"]}));
    has(&page, json!({"truncated": true, "dropped": 0, "cursor": cursor.as_u64().unwrap() + 1}));
    has(&page["events"][0], json!({"kind": "input", "frame": 21}));
    game.call("breakpoint", json!({"action": "set", "address": "update"}));
    game.wait(1);
    mentions(game.events("stop"), "cpu.breakpoint at 0x08804470");
}

#[test]
fn output_is_still_told_after_more_lines_than_the_emulators_log_holds() {
    let game = playing();
    let (letter, count) = (0x0900_0100, 0x0900_0104);
    let code = format!(
        "rest: jal sceDisplayWaitVblankStart; nop; \
         again: li t0, {count}; lw t1, 0(t0); beqz t1, rest; nop; addiu t1, t1, -1; sw t1, 0(t0); \
         li a0, 1; li a1, {letter}; li a2, 1; jal sceIoWrite; nop; b again; nop"
    );
    game.call("assemble", json!({"address": FREE_RAM, "code": code}));
    game.call("step", json!({"action": "run_until", "address": "update"}));
    game.call("write_register", json!({"name": "pc", "value": FREE_RAM}));
    let print = |text: u8, times: u32| {
        for (address, value) in [(letter, text.into()), (count, times)] {
            game.call("write_memory", json!({"address": address, "data": value.to_string(), "format": "u32"}));
        }
        game.wait(30);
        assert_eq!(game.word(&format!("{count:#X}")), 0);
    };
    print(b'A', 1100);
    let news = || game.call("events", json!({"limit": 1, "contains": "never said"}));
    eventually(|| news()["watching"] == json!(["output"]));
    assert_eq!(game.events("session").contains("log has filled up"), is_windowed());
    let cursor = news()["cursor"].take();
    print(b'B', 3);
    let later = game.call("events", json!({"cursor": cursor, "kinds": ["output"]}));
    assert_eq!(column(&later["events"], "text"), json!(["B", "B", "B"]));
}

#[test]
fn an_instruction_trace_shows_delay_slots_and_changed_registers() {
    let game = playing();
    game.call("hold_buttons", json!({"buttons": "circle"}));
    game.call("step", json!({"action": "run_until", "address": "count_lit+4"}));
    let traced = game.call("trace", json!({"count": 6}));
    let lines: Vec<_> = text(&traced["text"]).lines().map(|line| &line[9..]).collect();
    assert_eq!(lines[1..3], ["bnezl v1, 0x088040A8; addiu v0, v0, 0x1 | v0=0x1", "srl a0, a0, 1 | a0=0x2"]);
    assert_eq!(lines[5], "bnezl v1, 0x088040A8");
    let long = game.call("trace", json!({"count": 250}));
    assert!(
        long["truncated"] == true && std::fs::read_to_string(text(&long["file_path"])).unwrap().lines().count() == 250
    );
}

#[test]
fn a_call_trace_decodes_arguments() {
    let game = playing();
    let traced = game.call("trace", json!({"mode": "calls", "functions": ["draw_text"], "frames": 2}));
    has(&traced, json!({"count": 6, "stop": {"reason": "frames", "frame": 22}}));
    mentions(
        text(&traced["text"]),
        &format!("frame 21 draw_text(0x1C, 0xC8, \"{FIRST_LINE}\", 0xFFFFFFFF, 0x68, 0x20, 0x10, 8) from draw+"),
    );
    game.call("hold_buttons", json!({"buttons": "triangle"}));
    mentions(
        text(&game.call("trace", json!({"mode": "calls", "functions": ["sceIo*"], "count": 1}))["text"]),
        "sceIoOpen(\"disc0:/PSP_GAME/USRDIR/CHART.BIN\", 1, 0",
    );
}

#[test]
fn perf_finds_the_slow_frames_the_hot_function_and_the_new_allocation() {
    let game = playing();
    let before = game.call("perf", json!({"action": "allocations"}))["handle"].take();
    has(&game.call("perf", json!({"action": "profile", "frames": 2}))["functions"][0], json!({"name": "draw_glyph"}));
    game.call("hold_buttons", json!({"buttons": "ltrigger|triangle"}));
    let frames = game.call("perf", json!({"action": "frames", "frames": 12}));
    assert!(
        frames["busy_us"][0].as_u64() > Some(15_000)
            && frames["busy_us"][11].as_u64() < Some(1000)
            && frames["summary"]["overruns"].as_u64() > Some(1),
        "{frames}"
    );
    let diff = game.call("perf", json!({"action": "diff", "handle": before}));
    has(&diff, json!({"change_bytes": 5120, "freed": null}));
    mentions(&diff["added"][0]["name"], "chart");
}
