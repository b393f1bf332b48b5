use crate::support::emulator::*;
use crate::support::*;

#[test]
fn a_refused_call_sends_nothing_to_the_emulator_directly_or_from_a_batch_or_script() {
    let emulator = Emulator::start();
    let relay = Relay::to(emulator.port);
    let write = json!({"address": FREE_RAM, "data": "1"});
    let wait = json!({"steps": [{"type": "wait", "frames": 1}]});
    let script = json!({"name": "gallery", "input": {"pages": 1}});
    let mut cases = vec![
        ("--read-only", "write_memory", write.clone(), "POLICY_DENIED"),
        ("--read-only", "patches", json!({"action": "apply"}), "POLICY_DENIED"),
        ("--read-only", "run_script", script.clone(), "POLICY_DENIED"),
        ("--toolsets=core", "gpu_record", json!({}), "POLICY_DENIED"),
        ("--allow-tools=session,batch_step", "batch_step", wait.clone(), "BATCH_STEP_FAILED"),
        ("--max-calls=1", "get_pc", json!({}), "BUDGET_EXHAUSTED"),
        ("--max-executions=0", "step", json!({"action": "into"}), "BUDGET_EXHAUSTED"),
        ("--max-executions=0", "batch_step", wait, "BATCH_STEP_FAILED"),
    ];
    if !skipped_unless(has_python("json"), "Python for its script case") {
        cases.push(("--allow-tools=session,run_script", "run_script", script, "SCRIPT_CONTRACT_ERROR"));
    }
    for (flag, tool, arguments, code) in cases {
        let game = attached(relay.port, &[flag]);
        super::scripts::install_examples(&game.world);
        let before = relay.bytes_sent();
        let message = game.refuses(tool, arguments, code);
        mentions(message, flag.split('=').next().unwrap());
        assert_eq!(relay.bytes_sent(), before, "{flag} {tool}");
        game.call("session", json!({"action": "stop"}));
        assert!(relay.bytes_sent() > before, "the relay counts");
    }
}

#[test]
fn the_deadline_ends_a_running_wait_and_is_final() {
    let game = World::new().serve(&["--deadline=6"]);
    game.call("session", super::sessions::start());
    has(&game.wait(216_000)["stop"], json!({"reason": "timeout"}));
    game.refuses("health", json!({}), "BUDGET_EXHAUSTED");
    game.call("session", json!({"action": "stop"}));
}

#[test]
fn the_rate_limit_is_per_tool() {
    let server = World::new().with("PPSSPP_DFX_RATE_LIMIT", "2").serve(&[]);
    (0..2).for_each(|_| _ = server.call("health", json!({})));
    server.refuses("health", json!({}), "RATE_LIMIT_EXCEEDED");
    server.call("session_list", json!({}));
}

#[test]
fn evidence_is_whole_after_a_kill() {
    let game = World::new().serve(&["--read-only", "--evidence", "log.jsonl"]);
    game.call("session", super::sessions::start());
    game.call("batch_step", json!({"steps": [{"type": "wait", "frames": 2}]}));
    game.refuses("write_memory", json!({"address": FREE_RAM, "data": "1"}), "POLICY_DENIED");
    game.call("scan", json!({"mode": "pattern", "pattern": "00", "max_results": 1000}));
    game.process.lock().unwrap().kill().unwrap();
    let lines: Vec<Value> = std::fs::read_to_string(game.world.path("log.jsonl"))
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(column(&lines.clone().into(), "depth"), json!([0, 1, 0, 0, 0]));
    has(
        &lines[1],
        json!({"tool": "ppsspp_wait_frames", "result": {"frames": 2}, "cpu": {"state": "paused", "frame": 2}}),
    );
    has(&lines[3], json!({"arguments": {"data": "1"}, "error": {"code": "POLICY_DENIED"}}));
    assert!(lines[4].get("result").is_none() && text(&lines[4]["result_sha256"]).len() == 64);
    game.world.output(&["call", "health"]);
}

#[cfg(unix)]
#[test]
fn file_arguments_stay_inside_the_project_with_links_resolved() {
    let world = World::new();
    world.write(world.home().join("secret.log"), "ERROR");
    world.write(world.home().join("game.iso"), DEMO_ISO);
    std::os::unix::fs::symlink(world.home().join("secret.log"), world.path("link.log")).unwrap();
    let server = world.serve(&[]);
    server.call("session", json!({"action": "open", "iso_path": "~/game.iso"}));
    for path in ["link.log", "../home/secret.log", "~/secret.log"] {
        server.refuses("analyze_log", json!({"log_path": path}), "PATH_FORBIDDEN");
        server.refuses("symbols", json!({"action": "import", "path": path}), "PATH_FORBIDDEN");
    }
    world.with("PPSSPP_DFX_ISO_ROOT", ".").serve(&[]).refuses(
        "session",
        json!({"action": "open", "iso_path": "~/game.iso"}),
        "PATH_FORBIDDEN",
    );
}
