use crate::support::*;

pub fn install_examples(world: &World) {
    let python = std::env::var("EMUPROBE_PYTHON").unwrap_or("python3".into());
    world.configure(
        "scripts.manifest.yaml",
        include_str!("../../examples/scripts/scripts.manifest.yaml").replace("[python3", &format!("['{python}'")),
    );
    world.write("scripts/follow_pointers.py", include_str!("../../examples/scripts/follow_pointers.py"));
    world.write("scripts/gallery.py", include_str!("../../examples/scripts/gallery.py"));
}

const ENTRY: &str = "scripts:\n  - {name: s, description: d, category: misc, path: s.py, input_model: In, output_model: Out, timeout_s: 4}\n";

#[test]
fn the_examples_become_tools_on_reload_and_reach_the_game() {
    if skipped_unless(has_python("pydantic"), "Python with Pydantic") {
        return;
    }
    let game = playing();
    install_examples(&game.world);
    has(
        &game.call("reload_scripts", json!({})),
        json!({"exposed_added": ["follow_pointers", "gallery"], "exposed_registered": 2}),
    );
    eventually(|| {
        column(&game.notifications.lock().unwrap().clone().into(), "method")
            == json!(["notifications/tools/list_changed"])
    });
    let tools = game.request("tools/list", json!({}))["result"]["tools"].take();
    has(
        &items(&tools)[items(&tools).len() - 2],
        json!({"name": "ppsspp_script_follow_pointers", "inputSchema": {"required": ["address"]}}),
    );
    has(&game.call("script_follow_pointers", json!({"address": "script+8"}))["output"], json!({"text": FIRST_LINE}));
    assert_eq!(
        items(&game.call("run_script", json!({"name": "gallery", "input": {"pages": "3"}}))["output"]["files"]).len(),
        3
    );
    game.refuses("script_gallery", json!({"pages": 0}), "SCRIPT_CONTRACT_ERROR");
    has(&game.call("list_scripts", json!({"category": "recipe"})), json!({"count": 1}));
    game.world.configure("scripts.manifest.yaml", "");
    has(&game.call("reload_scripts", json!({})), json!({"exposed_removed": ["follow_pointers", "gallery"]}));
}

#[test]
fn a_dfx_script_runs_unchanged_and_a_bad_one_cannot_hurt_the_server() {
    if skipped_unless(has_python("pydantic"), "Python with Pydantic") {
        return;
    }
    let server = World::new().serve(&[]);
    server.world.configure("scripts.manifest.yaml", ENTRY);
    server.world.configure("addresses.yaml", "by_number: {1: 0x10}");
    let script = |body: &str| {
        let models = "import os, time\nfrom pydantic import BaseModel\nclass In(BaseModel):\n  n: int = 1\nclass Out(BaseModel):\n  n: int\n";
        server.world.write("s.py", format!("{models}async def run(input, ctx):\n  {body}\n"));
        json!({"name": "s", "input": {"n": 2}})
    };
    let noisy = "print('{\"output\": {}}\\n' * 99999); ctx.logger.info('x'); assert ctx.session_id is None and ctx.project_root.is_dir() and ctx.request_id";
    has(
        &server.call("run_script", script(&format!("{noisy}; return Out(n=input.n + ctx.addresses['by_number'][1])"))),
        json!({"output": {"n": 18}, "output_model": "Out"}),
    );
    mentions(
        server.refuses("run_script", json!({"name": "s", "input": {"m": 1}}), "SCRIPT_CONTRACT_ERROR"),
        "unknown input",
    );
    for (body, cause) in [
        ("1 / 0", "ZeroDivisionError"),
        ("os._exit(3)", "no output"),
        ("return {}", "not Out"),
        ("import ppsspp_dfx_mcp.session", "ctx.call"),
    ] {
        mentions(server.refuses("run_script", script(body), "SCRIPT_CONTRACT_ERROR"), cause);
    }
    server.refuses("run_script", script("time.sleep(999)"), "SCRIPT_TIMEOUT");
}

#[test]
fn a_wrong_manifest_is_named_with_its_line() {
    let server = World::new().serve(&[]);
    server.refuses("run_script", json!({"name": "s"}), "SCRIPT_NOT_FOUND");
    for (manifest, cause) in [
        (ENTRY.replace("timeout_s", "colour"), "unknown field `colour`"),
        (ENTRY.replace("s.py", "../s.py"), "outside"),
        (format!("{ENTRY}{}", &ENTRY[9..]), "twice"),
    ] {
        server.world.configure("scripts.manifest.yaml", manifest);
        mentions(server.refuses("list_scripts", json!({}), "MANIFEST_ERROR"), cause);
    }
    server.world.configure("scripts.manifest.yaml", ENTRY.replace("timeout_s: 4", "requires_ppsspp: true"));
    server.refuses("run_script", json!({"name": "s"}), "SESSION_NOT_FOUND");
}
