use crate::support::emulator::*;
use crate::support::*;

#[test]
fn a_dropped_socket_reconnects_says_what_was_lost_and_leaves_nothing_armed() {
    let mut emulator = Emulator::start();
    let relay = Relay::to(emulator.port);
    let game = attached(relay.port, &[]);
    game.learn_symbols();
    game.wait(20);
    game.call("breakpoint", json!({"action": "set", "address": "turn_page"}));
    let pressing = game.under_way("press_button", json!({"button": "up", "duration": 18000}));
    relay.cut();
    mentions(pressing.outcome().unwrap_err(), "[WS_DISCONNECTED]");
    mentions(&game.call("step", json!({"action": "resume"}))["notices"], "dropped");
    assert_eq!((emulator.held_buttons(), emulator.breakpoints()), (json!(0), vec![json!(symbol("turn_page"))]));
    // A game that runs free may have read the pad in this frame already.
    let pressed = game.call("press_button", json!({"button": "cross", "duration": 3}));
    has(&pressed["stop"], json!({"symbol": "turn_page"}));
}

#[test]
fn a_press_that_was_unread_when_the_socket_dropped_is_followed_no_further() {
    let mut emulator = Emulator::start();
    let relay = Relay::to(emulator.port);
    let game = attached(relay.port, &[]);
    game.wait(20);
    game.step("pause");
    game.call("hold_buttons", json!({"buttons": "up"}));
    assert!(!emulator.breakpoints().is_empty());
    relay.cut();
    eventually(|| game.begin("get_pc", json!({})).outcome().is_ok() && emulator.breakpoints().is_empty());
    game.step("resume");
    assert_eq!(emulator.held_buttons(), json!(0x10));
}

#[test]
fn garbage_late_missing_and_misshapen_replies_cost_one_call_at_most() {
    let mut emulator = Emulator::stand_in();
    let (game, read) = (attached(emulator.port, &[]), json!({"action": "read_u32", "address": "0x08804000"}));
    for (kind, on, code) in [
        ("garbage", "memory.read", ""),
        ("wrong_shape", "memory.read", "PPSSPP_PROTOCOL_ERROR"),
        ("late", "cpu.status", "WS_TIMEOUT"),
        ("silence", "cpu.status", "WS_TIMEOUT"),
        ("hang_up", "memory.read", "WS_DISCONNECTED"),
    ] {
        emulator.fault(kind, on);
        if !code.is_empty() {
            mentions(game.refuses("read_memory", read.clone(), code), on);
        }
        assert_eq!(game.word("0x08804000"), 0x27BD_FFF0, "{kind}");
    }
}

#[test]
fn a_menu_no_game_and_a_frozen_cpu_are_told_apart() {
    let mut emulator = Emulator::stand_in();
    let game = attached(emulator.port, &[]);
    game.step("resume");
    for (fault, code, state) in [
        (json!({"kind": "menu"}), "PAUSE_MENU_OPEN", "menu"),
        (json!({"kind": "menu", "no_game": true}), "CPU_STATE_ERROR", "menu"),
        (json!({"kind": "frozen"}), "CPU_FREEZE_SUSPECTED", "frozen"),
    ] {
        emulator.ask(json!({"event": "sim.fault", "kind": fault["kind"], "no_game": fault["no_game"]}));
        game.refuses("press_button", json!({"button": "cross"}), code);
        has(&game.call("session", json!({"action": "get"})), json!({"state": state}));
    }
    emulator.fault("", "");
    has(&game.wait(2), json!({"frames": 2}));
}

#[test]
fn a_crashed_game_is_told_and_can_be_inspected_and_reset() {
    let game = playing();
    game.call("write_register", json!({"name": "ra", "value": "0x100"}));
    has(&game.wait(5)["stop"], json!({"reason": "crash"}));
    game.refuses("step", json!({"action": "resume"}), "GAME_CRASHED");
    has(&game.call("session", json!({"action": "get"})), json!({"state": "crashed"}));
    assert!(!game.events("crash").is_empty() && game.string("title") == "THE LAST LIGHTHOUSE");
    game.step("reset");
    has(&game.wait(2), json!({"frame": 2}));
}

#[test]
fn a_game_that_quits_is_held_at_its_exit() {
    // The import that the triangle button calls becomes sceKernelExitGame.
    let mut iso = DEMO_ISO.to_vec();
    let (allocate, exit) = (0x237D_BD4F_u32.to_le_bytes(), 0x0557_2A5F_u32.to_le_bytes());
    for (old, new) in [(&b"SysMemUserForUser"[..], &b"LoadExecForUser\0"[..]), (&allocate, &exit)] {
        let at = iso.windows(old.len()).position(|window| window == old).unwrap();
        iso[at..at + new.len()].copy_from_slice(new);
    }
    let game = World::new().serve(&[]);
    game.world.write("quitting.iso", iso);
    game.call("session", json!({"action": "start", "iso_path": "quitting.iso", "paused": true}));
    game.wait(20);
    has(&game.call("press_button", json!({"button": "triangle", "duration": 5}))["stop"], json!({"reason": "exit"}));
    game.refuses("wait_frames", json!({"frames": 1}), "GAME_EXITED");
    has(&game.call("session", json!({"action": "get"})), json!({"state": "finished", "recovered": 0}));
    assert!(game.events("stop").starts_with("exit") && game.string(symbol("title")) == "THE LAST LIGHTHOUSE");
    game.step("reset");
    has(&game.wait(2), json!({"frame": 2}));
}

#[test]
fn cancelling_or_leaving_at_any_stage_leaves_nothing_behind() {
    let mut emulator = Emulator::start();
    let game = attached(emulator.port, &[]);
    game.learn_symbols();
    game.wait(20);
    game.step("resume");
    let calls = [
        ("press_button", json!({"button": "up", "duration": 18000})),
        ("trace_memory_access", json!({"address": "frame", "max_hits": 9999})),
    ];
    for (delay, (tool, arguments)) in
        [0, 1, 3, 10, 30, 100].into_iter().flat_map(|delay| calls.iter().map(move |call| (delay, call)))
    {
        let pending = game.begin(tool, arguments.clone());
        std::thread::sleep(std::time::Duration::from_millis(delay));
        game.cancel(pending);
        game.wait(0);
        eventually(|| emulator.is_running() && emulator.breakpoints().is_empty());
    }
    game.under_way(calls[0].0, calls[0].1.clone());
    drop(game);
    assert!(emulator.is_running() && emulator.held_buttons() == 0 && emulator.breakpoints().is_empty());
    let job = playing();
    let started = job.call("batch_step", json!({"steps": [{"type": "wait", "frames": 200_000}], "background": true}));
    job.call("session", json!({"action": "stop"}));
    mentions(&job.finished(&started)["error"], "[CANCELLED]");
}

#[cfg(unix)]
mod processes {
    use super::super::sessions::{is_alive, start, wrapped};
    use crate::support::*;

    fn signal(name: &str, pid: &Value) {
        assert!(std::process::Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
    }

    #[test]
    fn an_emulator_stopped_or_killed_in_mid_call_gives_a_code_and_reset_recovers() {
        let game = playing();
        for (name, code) in [("-STOP", "[WS_TIMEOUT]"), ("-KILL", "[SESSION_EXPIRED]")] {
            let pid = game.call("session", json!({"action": "get"}))["pid"].take();
            let waiting = game.under_way("wait_frames", json!({"frames": 216_000}));
            signal(name, &pid);
            mentions(waiting.outcome().unwrap_err(), code);
            game.step("reset");
            assert!(!is_alive(&pid) && game.wait(2)["frames"] == 2);
        }
    }

    #[test]
    fn emulators_end_with_the_server_or_are_found_by_the_next_one() {
        let world = wrapped("");
        let pid = || std::fs::read_to_string(world.path("pid")).ok().and_then(|pid| pid.parse::<Value>().ok());
        for ending in ["-TERM", "-KILL", "cancel"] {
            let server = world.serve(&[]);
            _ = std::fs::remove_file(world.path("pid"));
            let starting = server.begin("session", start());
            if ending == "cancel" {
                eventually(|| pid().is_some());
                server.cancel(starting);
                // The boot may have won the race, and then the session is a proper one.
                drop(server);
            } else {
                starting.outcome().unwrap();
                let mut process = server.process.lock().unwrap();
                signal(ending, &process.id().into());
                process.wait().unwrap();
                assert!(ending != "-KILL" || is_alive(&pid().unwrap()), "the wrapper's child outlives a kill");
            }
            let _next = (ending == "-KILL").then(|| world.serve(&[]));
            eventually(|| !is_alive(&pid().unwrap()));
            eventually(|| {
                std::fs::read_to_string(world.home().join(".ppsspp-dfx/sessions.json")).unwrap().trim() == "{}"
            });
        }
    }

    #[test]
    fn a_disk_that_takes_no_more_changes_neither_files_nor_the_game() {
        let game = playing();
        let symbols = game.world.path(".ppsspp-dfx/symbols/EMUP00001.txt");
        let before = std::fs::read(&symbols).unwrap();
        ["patches", "output/screenshots"]
            .iter()
            .for_each(|folder| game.world.write(format!(".ppsspp-dfx/{folder}"), "not a folder"));
        game.refuses("screenshot", json!({}), "FILE_ERROR");
        game.refuses("write_memory", json!({"address": "coins", "data": "1"}), "FILE_ERROR");
        assert_eq!(game.word("coins"), 0);
        // A file size limit fails a write part-way, as a full disk does.
        let limited = |tool: &str, json: &str| format!("trap '' XFSZ; ulimit -f 1; {PROGRAM} call {tool} '{json}'");
        let steps = [
            ("session", r#"{"action":"open","iso_path":"demo"}"#),
            ("symbols", r#"{"action":"set","address":"draw","name":"x"}"#),
            ("session", r#"{"action":"stop"}"#),
        ];
        let errors = steps
            .map(|(tool, json)| game.world.command("sh").args(["-c", &limited(tool, json)]).output().unwrap().stderr)
            .concat();
        mentions(String::from_utf8_lossy(&errors), "[FILE_ERROR]");
        assert_eq!(std::fs::read(&symbols).unwrap(), before);
    }
}

/// EMUPROBE_TEST_CALLS=20000 gives the full run.
#[test]
fn eight_sessions_take_mixed_concurrent_calls_with_flat_memory() {
    let total: u64 = std::env::var("EMUPROBE_TEST_CALLS").map_or(1600, |calls| calls.parse().unwrap());
    let server = World::new().with("PPSSPP_DFX_RATE_LIMIT", "0").serve(&[]);
    let ids: Vec<_> = (0..8).map(|_| server.call("session", super::sessions::start())["session_id"].take()).collect();
    let work = |worker: u64, round: u64| {
        let (id, address, mut random) =
            (&ids[worker as usize / 2], 0x0900_0000 + 4 * worker, fastrand::Rng::with_seed(worker + 16 * round));
        let mut value = server.call("read_memory", json!({"action": "read_u32", "address": address, "session_id": id}))
            ["value"]
            .take();
        for _ in 0..total / 32 {
            match random.u8(..20) {
                0 => has(&server.call("wait_frames", json!({"frames": 1, "session_id": id})), json!({"frames": 1})),
                1 => has(&server.call("step", json!({"action": "into", "session_id": id})), json!({"steps": 1})),
                2 => {
                    value = random.u32(..).into();
                    server.call("write_memory", json!({"address": address, "data": value, "session_id": id}));
                }
                3..6 => has(
                    &server.call("disassemble", json!({"address": "0x08804000", "session_id": id})),
                    json!({"count": 10}),
                ),
                _ => has(
                    &server.call("read_memory", json!({"action": "read_u32", "address": address, "session_id": id})),
                    json!({"value": value}),
                ),
            }
        }
    };
    let resident_kb = [0, 1].map(|round| {
        std::thread::scope(|scope| (0..16).for_each(|worker| _ = scope.spawn(move || work(worker, round))));
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.lock().unwrap().id())).ok()?;
        status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()
    });
    println!("resident KiB after each half: {resident_kb:?}");
    if !skipped_unless(resident_kb[0].is_some(), "/proc for its memory check") {
        assert!(resident_kb[1] < resident_kb[0].map(|first| first + 6000), "{resident_kb:?}");
    }
}

fn generate(schema: &Value, random: &mut fastrand::Rng) -> Value {
    let texts = [
        "0x08804000",
        "0x088052F8",
        "0x09FFFFFF",
        "0xFFFFFFFF",
        "0x04000000",
        "title",
        "pc",
        "",
        "a0",
        "-1",
        "灯台{",
        "FONT.BIN",
        "../x",
        "00 ??",
        "\0\n",
    ];
    let pick = |random: &mut fastrand::Rng, all: &[Value]| all[random.usize(..all.len())].clone();
    match schema["type"].as_str().unwrap() {
        _ if random.u8(..40) == 0 => pick(
            random,
            &[json!(null), json!([1]), json!({"a": 1}), json!(-1), json!(1e300), json!("x".repeat(70_000))],
        ),
        _ if schema.get("enum").is_some() => pick(random, items(&schema["enum"])),
        "string" => pick(random, &texts.map(Value::from)),
        "integer" | "number" => pick(
            random,
            &[
                json!(0),
                json!(1),
                json!(1),
                json!(2),
                json!(3),
                json!(schema["maximum"].as_u64().map_or(u32::MAX.into(), |most| most + 1)),
            ],
        ),
        "boolean" => random.bool().into(),
        "array" => (0..random.usize(..3)).map(|_| generate(&schema["items"], random)).collect(),
        _ => {
            let fields =
                schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "session_id");
            let is_required = |name: &String| items(&schema["required"]).contains(&json!(name));
            let chosen: Vec<_> = fields.filter(|(name, _)| is_required(name) || random.bool()).collect();
            chosen.into_iter().map(|(name, field)| (name.clone(), generate(field, random))).collect()
        }
    }
}

#[test]
fn generated_arguments_get_a_valid_result_or_a_declared_error() {
    let (game, mut random) = (
        playing(),
        fastrand::Rng::with_seed(std::env::var("EMUPROBE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap())),
    );
    let mut accepted = 0;
    for (tool, schema) in SURFACE["accepts"].as_object().unwrap().iter().filter(|(tool, _)| *tool != "ppsspp_session") {
        for _ in 0..8 {
            let mut arguments = generate(schema, &mut random);
            // Left to their defaults, these would only take long.
            for (name, brief) in [
                ("timeout_s", json!(0.05)),
                ("duration_frames", json!(2)),
                ("frames", json!(1)),
                ("end_addr", json!("0x08810000")),
                ("end", json!("0x08810000")),
            ] {
                if schema["properties"].get(name).is_some()
                    && arguments.is_object()
                    && (name == "timeout_s" || arguments[name].is_null())
                {
                    arguments[name] = brief;
                }
            }
            let arguments = if arguments.is_object() { arguments } else { json!({"stray": arguments}) };
            let outcome = game.begin(&tool["ppsspp_".len()..], arguments.clone()).outcome();
            assert!(
                !outcome.as_ref().is_err_and(|error| error.starts_with("[INTERNAL]") || error.starts_with("[WS_")),
                "{tool} {arguments}: {outcome:?}"
            );
            accepted += u32::from(outcome.is_ok());
        }
        if game.call("session", json!({"action": "get"}))["state"] != "paused" {
            game.step("reset");
            game.step("pause");
        }
    }
    assert!(accepted > 100, "{accepted}");
    mentions(
        game.refuses(
            "read_memory",
            json!({"action": "read_bytes", "address": FREE_RAM, "size": 1 << 30}),
            "ARGS_INVALID",
        ),
        "67108864",
    );
}
