use crate::*;

#[test]
fn a_com_file_starts_at_its_entry_and_its_folder_is_never_written() {
    need_dosbox!();
    let game = cellar();
    has(
        &game.session,
        json!({"state": "stopped", "status": {"reason": "entry", "location": {"eip": "0100"}, "frame": 0}}),
    );
    game.tap("s");
    game.wait(20);
    has(
        &game.call("list_dos_io_events", json!({"operation": "write"}))["events"][0],
        json!({"path_dos": "CELLAR.SAV", "transferred_bytes": 2}),
    );
    assert_eq!(game.world.path("cellar").read_dir().unwrap().count(), CELLAR.len());
    assert_eq!(column(&game.call("session", json!({"action": "list"}))["sessions"], "state"), json!(["stopped"]));
    game.tap("enter");
    game.tap("esc");
    has(&game.wait(50), json!({"reason": "exit", "status": {"exit_code": 1}}));
    assert_eq!(game.screen_text(), "Au revoir, et à bientôt !");
    assert_eq!(game.call("session", json!({"action": "get"}))["state"], "exited");
    for tool in ["continue_execution", "step_into", "get_cpu_state"] {
        game.refuses(tool, json!({}), "GAME_EXITED");
    }
}

#[test]
fn an_exe_with_a_long_name_is_relocated_and_keeps_its_symbols_in_another_segment() {
    need_dosbox!();
    let world = world();
    // mov ax,SEGMENT 1; call far 1:0; mov ah,4C; int 21; and at 1:0, inc ax; retf
    let header = [0x5A4Du16, 0x42, 1, 2, 3, 16, 16, 2, 0x100, 0, 0, 0, 0x1C, 0, 1, 0, 6, 0, 0, 0, 0, 0, 0, 0];
    let code = b"\xB8\x01\x00\x9A\0\0\x01\0\xB4\x4C\xCD\x21\0\0\0\0\x40\xCB";
    world.write("my game; 1/A long name.exe", [header.map(u16::to_le_bytes).as_flattened(), code].concat());
    let mut segments = Vec::new();
    for loadfix in [false, true] {
        let game = Game::start(serve(&world), json!({"program": "my game; 1", "loadfix": loadfix}));
        let segment = u16::from_str_radix(text(&game.session["load_segment"]), 16).unwrap();
        if !loadfix {
            game.call("set_symbol", json!({"address": format!("{segment:X}:0010"), "name": "bump"}));
        }
        game.call("set_breakpoint", json!({"address": "BUMP"}));
        let routine = format!("{:04X}", segment + 1);
        has(
            &game.wait(9)["status"],
            json!({"symbol": "bump", "location": {"cs": routine}, "registers": {"eax": format!("0000{routine}")}}),
        );
        assert_eq!(game.ask("get_call_stack")["likely_returns"], json!([format!("{segment:04X}:0008")]));
        segments.push(segment);
    }
    assert!(segments[1] >= segments[0] + 0x1000);
}

#[test]
fn what_cannot_be_started_is_named() {
    let world = world().with("EMUPROBE_DOSBOX", "nowhere");
    let server = serve(&world);
    let start = |program: &str| json!({"action": "start", "program": program});
    world.write("cellar/NOTES.EXE", "text");
    mentions(server.refuses("session", start("demo"), "DOSBOX_NOT_FOUND"), "EMUPROBE_DOSBOX");
    server.refuses("session", start("NONE.COM"), "ISO_NOT_FOUND");
    mentions(server.refuses("session", start("cellar/NOTES.EXE"), "IMAGE_INVALID"), "no EXE header");
    mentions(server.refuses("session", start("cellar"), "INVALID_PARAMETER"), "CELLAR.COM, NOTES.EXE");
    server.refuses("get_debug_status", json!({}), "DOSBOX_NOT_CONNECTED");
    mentions(&server.call("ping", json!({}))["result"], "alive");
    assert_eq!(server.call("get_project_status", json!({}))["mcp"], "online");
    mentions(
        serve(&world.with("EMUPROBE_DOSBOX", std::path::absolute(PROGRAM).unwrap().to_str().unwrap())).refuses(
            "session",
            start("demo"),
            "BOOT_TIMEOUT",
        ),
        "ended before",
    );
}

#[test]
fn frames_are_those_that_the_game_counts() {
    need_dosbox!();
    for turbo in [false, true] {
        let game = Game::start(serve(&world()), json!({"program": "demo", "turbo": turbo}));
        game.wait(20);
        for frames in [1, 7, 70] {
            let before = game.variable("frame");
            has(&game.wait(frames), json!({"frames": frames, "exact": true, "reason": "frames"}));
            // The stop may fall before or after the game's own count, and the screen goes on during a stop.
            assert!((game.variable("frame") - before).abs_diff(frames as u16) <= 1);
        }
        let wanted = game.variable("frame") + 5;
        let until = format!("word[{}] >= {wanted}", game.at("frame"));
        let met = game.call("wait_frames", json!({"frames": 99, "until": until}));
        assert!(met["reason"] == "condition" && game.variable("frame") == wanted, "{met}");
        has(
            &game.call("wait_frames", json!({"frames": 2, "until": "ax == 1 && ax == 2"})),
            json!({"frames": 2, "condition_met": false}),
        );
    }
}

#[test]
fn a_batch_plays_a_scene_here_or_as_a_job() {
    need_dosbox!();
    let game = playing();
    let steps = json!([
        {"type": "key", "key": "enter"}, {"type": "wait", "frames": 5}, {"type": "click", "x": 9, "y": 9},
        {"type": "until", "frames": 20, "expression": format!("byte[{}] == 2", game.at("line"))}, {"type": "screenshot"},
    ]);
    has(&game.call("batch_step", json!({"steps": steps})), json!({"succeeded": 5}));
    let ending = json!([{"type": "text", "text": "\u{1B}"}, {"type": "wait", "frames": 50}, {"type": "screen_text"}]);
    let job = game.call("batch_step", json!({"steps": ending, "background": true}));
    has(
        &game.finished(&job)["result"],
        json!({"succeeded": 2, "skipped": 1, "abort_reason": "step 1 ended early (exit)"}),
    );
    mentions(
        game.refuses("batch_step", json!({"steps": [{"type": "key", "key": "a"}]}), "BATCH_STEP_FAILED"),
        "GAME_EXITED",
    );
}

#[test]
fn read_only_mode_budgets_and_evidence_hold() {
    need_dosbox!();
    let world = world();
    let server = world.serve(&["--target", "dosbox", "--read-only", "--max-executions", "2", "--evidence", "log"]);
    let game = Game::start(server, json!({"program": "demo"}));
    game.refuses("write_memory", json!({"address": "0:0", "data": [0]}), "POLICY_DENIED");
    game.ask("step_into");
    game.refuses("step_into", json!({}), "BUDGET_EXHAUSTED");
    mentions(
        std::fs::read_to_string(world.path("log")).unwrap(),
        &format!(r#""pc":"{}:0103""#, text(&game.session["psp"])),
    );
}

#[test]
fn the_commands_know_the_target() {
    need_dosbox!();
    let world = world();
    let run = |arguments: &[&str]| world.output(&[&["--target", "dosbox"], arguments].concat());
    assert_eq!(run(&["doctor"]).matches("ok  ").count(), 8);
    run(&["call", "session", r#"{"action": "start", "program": "demo"}"#]);
    mentions(run(&["call", "step_into"]), r#""eip":"0103""#);
    run(&["call", "dosbox_session", r#"{"action": "stop"}"#]);
    std::fs::create_dir(world.home().join(".cursor")).unwrap();
    run(&["install", "--yes"]);
    let entry: Value = serde_json::from_slice(&std::fs::read(world.path(".cursor/mcp.json")).unwrap()).unwrap();
    mentions(&entry["mcpServers"]["emuprobe-dosbox"]["args"], r#""--target","dosbox""#);
}
