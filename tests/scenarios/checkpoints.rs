use crate::support::*;

#[test]
fn a_checkpoint_restores_to_identical_ram_and_screen_in_another_server() {
    let world = World::new();
    let first = world.play();
    first.press("cross");
    first.press("square");
    first.wait(10);
    drop(first);

    let game = world.serve(&[]);
    game.call("session", json!({"action": "start", "iso_path": "demo", "paused": true, "clock": 12345}));
    game.wait(20);
    game.call("send_analog", json!({"x": 3, "y": 4}));
    game.press("cross");
    game.screen();
    game.call("write_memory", json!({"address": "work", "data": "99"}));
    game.press("square");
    game.wait(10);
    // Stops that fall wherever the host's timing puts them.
    game.step("resume");
    game.press("cross");
    game.step("pause");
    game.call("step", json!({"action": "run_until", "address": "draw_glyph"}));
    game.call("write_register", json!({"name": "a2", "value": "0x41"}));
    game.call("checkpoint", json!({"action": "save", "name": "scene"}));
    let place = |game: &Server| ["pc", "frame"].map(|field| game.call("get_pc", json!({}))[field].take());
    let state = |game: &Server| (place(game), game.ram_checksum(), game.screen(), game.word("coins"));
    let saved = state(&game);
    assert_eq!(saved.3, 21);
    drop(game);

    let other = world.serve(&[]);
    has(
        &other.call("checkpoint", json!({"action": "list"}))["checkpoints"][0],
        json!({"name": "scene", "frame": saved.0[1]}),
    );
    has(
        &other.call("session", json!({"action": "start", "checkpoint": "scene"})),
        json!({"restored": 1, "state": "paused"}),
    );
    assert!(state(&other) == saved);
    other.wait(5);
    other.call("breakpoint", json!({"action": "set", "address": "update"}));
    let job = other.call("checkpoint", json!({"action": "restore", "name": "scene", "background": true}));
    has(&other.finished(&job), json!({"error": "", "result": {"verified": true}}));
    assert!(state(&other) == saved);
    has(&other.wait(3)["stop"], json!({"symbol": "update"}));
    world.serve(&["--read-only"]).refuses(
        "session",
        json!({"action": "start", "checkpoint": "scene"}),
        "POLICY_DENIED",
    );
}

#[test]
fn divergence_is_reported_and_a_patched_image_gets_the_same_input() {
    let game = playing();
    game.press("cross");
    game.wait(2);
    let path = game.call("checkpoint", json!({"action": "save", "name": "page two"}))["file_path"].take();
    game.call("write_text", json!({"address": game.word("script+12"), "text": "A strong wind."}));
    game.wait(3);
    let (translated, patched) = (game.screen(), game.world.serve(&[]));
    patched.call(
        "session",
        json!({"action": "start", "iso_path": game.call("patches", json!({"action": "build"}))["file_path"]}),
    );
    has(
        &patched.call("checkpoint", json!({"action": "restore", "name": "page two"})),
        json!({"verified": false, "frame": 23}),
    );
    assert!(patched.screen() == translated);

    let saved = std::fs::read_to_string(text(&path)).unwrap();
    std::fs::write(text(&path), saved.replace("\"clock\":1735689600", "\"clock\":5")).unwrap();
    mentions(
        game.refuses("checkpoint", json!({"action": "restore", "name": "page two"}), "CHECKPOINT_DIVERGED"),
        "RAM differs",
    );
    std::fs::write(text(&path), saved.replace("\"version\":2", "\"version\":3")).unwrap();
    mentions(
        game.refuses("checkpoint", json!({"action": "restore", "name": "page two"}), "CONFIG_INVALID"),
        "version 3",
    );
}

#[test]
fn a_session_starts_from_a_ppsspp_save_state() {
    let state = std::env::var("EMUPROBE_TEST_STATE").ok().filter(|_| real_ppsspp().is_some());
    if skipped_unless(state.is_some(), "real PPSSPP and EMUPROBE_TEST_STATE") {
        return;
    }
    let game = World::new().serve(&[]);
    game.world.write("scene.ppst", std::fs::read(state.unwrap()).unwrap());
    game.call("session", json!({"action": "start", "iso_path": "demo", "state": "scene.ppst", "paused": true}));
    game.learn_symbols();
    assert_eq!([game.word("line"), game.word("coins")], [1, 7]);
    assert_eq!(game.wait(5)["frame"], game.word("vblank"));
    game.press("cross");
    game.wait(200);
    game.call("checkpoint", json!({"action": "save", "name": "here"}));
    game.world.write("scene.ppst", "PPSSPP has reused the name");
    game.press("cross");
    has(&game.call("checkpoint", json!({"action": "restore", "name": "here"})), json!({"verified": true}));
    assert_eq!([game.word("line"), game.word("coins")], [2, 14]);
}
