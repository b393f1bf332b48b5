use crate::support::emulator::*;
use crate::support::*;

pub fn start() -> Value {
    json!({"action": "start", "iso_path": "demo", "paused": true})
}

#[cfg(unix)]
pub fn is_alive(pid: &Value) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    state.first().is_some_and(|state| *state != b'Z')
}

#[test]
fn several_sessions_are_kept_apart() {
    let server = World::new().serve(&[]);
    server.refuses("get_pc", json!({}), "SESSION_NOT_FOUND");
    let [a, b] = [start(), json!({"action": "start", "iso_path": "demo", "wait_ready": true})]
        .map(|arguments| server.call("session", arguments));
    has(
        &a,
        json!({"state": "paused", "game": {"id": "EMUP00001"}, "emulator": if real_ppsspp().is_some() { "ppsspp" } else { "simulator" }}),
    );
    has(&b, json!({"ready": true, "state": if is_windowed() { "running" } else { "paused" }}));
    mentions(server.refuses("get_pc", json!({}), "SESSION_AMBIGUOUS"), text(&b["session_id"]));
    server.call("wait_frames", json!({"frames": 3, "session_id": b["session_id"]}));
    has(&server.call("get_pc", json!({"session_id": a["session_id"]})), json!({"pc": "0x08804000", "ticks": 0}));
    has(&server.call("health", json!({})), json!({"status": "ok", "session_count": 2}));
    has(&server.call("session", json!({"action": "stop", "session_id": b["session_id"]})), json!({"state": "stopped"}));
    has(&server.call("session_list", json!({})), json!({"count": 1}));
    has(&server.call("session", json!({"action": "wait_ready"})), json!({"probe_value": "0x27BDFFF0"}));
}

#[test]
fn the_users_settings_are_untouched_and_saves_stay_with_the_project() {
    let (world, settings) = (World::new(), "[General]\nMine = True\n");
    let ini = world.home().join(".config/ppsspp/PSP/SYSTEM/ppsspp.ini");
    world.write(&ini, settings);
    let game = world.play();
    game.press("cross");
    game.press("square");
    game.wait(10);
    drop(game);
    assert_eq!((world.play().word("coins"), playing().word("coins")), (7, 0));
    assert_eq!(std::fs::read_to_string(&ini).unwrap(), settings);
    assert_eq!(std::fs::read_dir(ini.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn reset_reboots_with_a_watch_armed_and_keeps_it() {
    let game = playing();
    game.press("cross");
    game.call("breakpoint", json!({"action": "mem_set", "address": "seed", "change": true}));
    has(&game.step("reset"), json!({"pc": "0x08804000", "ticks": 0, "reason": "entry"}));
    mentions(&game.wait(30)["stop"]["symbol"], "main_thread+");
    has(&game.call("session", json!({"action": "get"})), json!({"recovered": 1}));
}

#[test]
fn an_attached_emulator_is_left_running_with_only_its_own_breakpoints() {
    let mut emulator = Emulator::start();
    emulator.ask(json!({"event": "cpu.breakpoint.add", "address": symbol("draw"), "enabled": false}));
    let game = attached(emulator.port, &[]);
    game.learn_symbols();
    has(&game.call("step", json!({"action": "run_until", "address": "draw"})), json!({"symbol": "draw"}));
    if is_windowed() {
        game.call("breakpoint", json!({"action": "mem_set", "address": "seed", "write": true}));
        has(&game.step("reset"), json!({"ticks": 0}));
        has(&game.wait(30)["stop"], json!({"reason": "memory.breakpoint"}));
    } else {
        mentions(game.refuses("step", json!({"action": "reset"}), "BOOT_TIMEOUT"), "did not reboot");
    }
    game.call("breakpoint", json!({"action": "set", "address": "update"}));
    game.call("breakpoint", json!({"action": "mem_set", "address": "coins"}));
    game.call("hold_buttons", json!({"buttons": "up"}));
    game.wait(1);
    game.refuses("checkpoint", json!({"action": "save", "name": "here"}), "CHECKPOINT_UNAVAILABLE");
    drop(game);
    assert!(emulator.is_running() && emulator.held_buttons() == 0);
    has(
        &emulator.ask(json!({"event": "cpu.breakpoint.list"}))["breakpoints"][0],
        json!({"enabled": false, "condition": null}),
    );
    assert_eq!(emulator.breakpoints(), [symbol("draw")]);
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let world = World::new();
    let server = world.serve(&[]);
    server.refuses("session", json!({"action": "start", "iso_path": "missing.iso"}), "ISO_NOT_FOUND");
    world.write("cut.iso", &DEMO_ISO[..0x9000]);
    server.refuses("session", json!({"action": "start", "iso_path": "cut.iso"}), "IMAGE_INVALID");
    server.refuses("session", json!({"action": "attach", "url": free_port()}), "WS_CONNECT_FAILED");
    // Refused by its name alone, which is reserved never to exist.
    mentions(
        server.refuses("session", json!({"action": "attach", "url": "psp.invalid:12345"}), "POLICY_DENIED"),
        "ALLOW_REMOTE_DEBUGGER",
    );
    world.bare().with("PPSSPP_DFX_EXE_PATH", "nowhere").serve(&[]).refuses("session", start(), "PPSSPP_NOT_FOUND");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    world.with("PPSSPP_DFX_WS_PORT", &taken.local_addr().unwrap().port().to_string()).serve(&[]).refuses(
        "session",
        start(),
        "PORT_CONFLICT",
    );
}

/// A world whose emulator is a shell script that runs `before`, then the one under test as its child.
#[cfg(unix)]
pub fn wrapped(before: &str) -> World {
    use std::os::unix::fs::PermissionsExt;
    let (world, name) = (World::new().bare(), if is_windowed() { "PPSSPPSDL" } else { "PPSSPPHeadless" });
    let emulator = real_ppsspp().unwrap_or(format!("{PROGRAM} sim --memstick $HOME/.ppsspp"));
    world.write(
        format!("bin/{name}"),
        format!("#!/bin/sh\n{before}\n{emulator} \"$@\" &\necho $! > {}\nwait\n", world.path("pid").display()),
    );
    std::fs::set_permissions(world.path(&format!("bin/{name}")), std::fs::Permissions::from_mode(0o755)).unwrap();
    world.configure("project.yaml", format!("ppsspp_exe: \"bin\\{name}\"\r\n"));
    world
}

#[cfg(unix)]
#[test]
fn a_failed_boot_quotes_the_log_and_resilient_tries_again() {
    let world = wrapped("[ -e tried ] || { touch tried; echo ERROR no vulkan; exit 9; }");
    let server = world.serve(&[]);
    mentions(server.refuses("session", start(), "BOOT_TIMEOUT"), "no vulkan");
    has(&server.call("analyze_log", json!({}))["matches"][0], json!({"line_no": 1, "text": "ERROR no vulkan"}));
    world.write("long.log", "fine\nneedle\n".repeat(60));
    has(
        &server.call("analyze_log", json!({"log_path": "long.log", "filter": "needle"})),
        json!({"count": 50, "truncated": true}),
    );
    world.write("mixed.log", "ERROR gpu\nERROR io\nfine gpu\nWARNING gpu\n");
    let both = |limit: u32| {
        let arguments = json!({"log_path": "mixed.log", "filter": "gpu", "filter_mode": "all", "limit": limit});
        column(&server.call("analyze_log", arguments)["matches"], "line_no")
    };
    assert_eq!([both(0), both(1)], [json!([1, 4]), json!([1])]);
    std::fs::remove_file(world.path("tried")).unwrap();
    has(
        &server.call("session", json!({"action": "start", "iso_path": "demo", "resilient": true})),
        json!({"recovered": 1}),
    );
}

#[test]
fn the_registry_keeps_dfx_entries_is_shared_and_can_be_attached_from() {
    let (emulator, world) = (Emulator::start(), World::new());
    let path = world.home().join(".ppsspp-dfx/sessions.json");
    let theirs = json!({"session_id": "old", "iso_path": "gone.iso", "pid": 1, "ws_url": format!("ws://127.0.0.1:{}/debugger", emulator.port), "extra": {"recovered": 2}});
    world.write(&path, json!({"old": theirs}).to_string());
    let servers = [(); 3].map(|()| world.serve(&[]));
    servers
        .each_ref()
        .map(|server| server.begin("session", start()))
        .into_iter()
        .for_each(|started| _ = started.outcome().unwrap());
    assert_eq!(items(&servers[0].call("session_list", json!({}))["elsewhere"]).len(), 3);
    has(
        &servers[0].call("session", json!({"action": "attach", "session_id": "old"})),
        json!({"session_id": "old", "ws_connected": true}),
    );
    drop(servers);
    assert_eq!(serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap(), json!({"old": theirs}));
}

#[cfg(target_os = "linux")]
#[test]
fn a_launched_emulator_is_out_of_reach_or_said_to_be_exposed() {
    let reachable =
        |session: &Value| std::net::TcpStream::connect(&text(&session["ws_url"]).replace("/debugger", "")[5..]).is_ok();
    let shared = wrapped("").with("EMUPROBE_NETWORK", "shared").serve(&[]);
    let session = shared.call("session", start());
    assert!(reachable(&session) && session["notes"].to_string().contains("Exposed"));
    let can_unshare = ["-n", "-rn"].iter().any(|flags| {
        std::process::Command::new("unshare").args([flags, "true"]).output().is_ok_and(|it| it.status.success())
    });
    if !skipped_unless(can_unshare, "network namespaces") {
        let private = wrapped("").serve(&[]);
        let session = private.call("session", start());
        assert!(!reachable(&session) && session["notes"] == json!([]), "{session}");
    }
}

#[test]
fn stopping_cancels_a_running_call_and_then_takes_everything_back() {
    let mut emulator = Emulator::start();
    emulator.tell(json!({"event": "cpu.resume"}));
    let server = attached(emulator.port, &[]);
    server.call("breakpoint", json!({"action": "set", "address": symbol("save_game")}));
    server.call("breakpoint", json!({"action": "mem_set", "address": FREE_RAM}));
    let trace = server.under_way("trace_memory_access", json!({"address": "0x09100000", "timeout_s": 40}));
    has(&server.call("session", json!({"action": "stop"})), json!({"state": "stopped", "notices": null}));
    mentions(trace.outcome().unwrap_err(), "[CANCELLED] the session was stopped");
    assert!(emulator.breakpoints().is_empty() && emulator.is_running());
}
