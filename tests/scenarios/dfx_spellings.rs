//! The tools and actions that only dfx 0.1.7 has.

use crate::support::*;

/// These tools are not listed, so no published schema describes their results.
fn unlisted(game: &Server, tool: &str, arguments: Value) -> Value {
    game.begin(tool, arguments).message()["result"].take()
}

#[test]
fn unlisted_tools_are_the_listed_ones_under_another_name() {
    let game = playing();
    let tags = json!({"match": "IoRead"});
    let found = unlisted(&game, "search_memory_info", tags.clone());
    assert_eq!(found["structuredContent"], game.call("memory_info_search", tags));
    let texture = unlisted(&game, "dump", json!({"kind": "texture", "level": 0}));
    has(&texture["structuredContent"], json!({"level": 0, "format": "png"}));
    assert!(unlisted(&game, "dump", json!({"kind": "clut", "level": 0}))["structuredContent"]["colours"].is_string());
    mentions(unlisted(&game, "dump", json!({"kind": "sound"})), "[ARGS_INVALID] ppsspp_dump needs one of");

    let denied = World::new().serve(&["--toolsets", "core"]);
    mentions(unlisted(&denied, "dump", json!({"kind": "texture"})), "[POLICY_DENIED]");
}

#[test]
fn session_lists_the_sessions() {
    let game = World::new().serve(&[]);
    has(&game.call("session", json!({"action": "list"})), json!({"count": 0, "sessions": []}));
    let opened = game.call("session", json!({"action": "open", "iso_path": "demo"}));
    let listed = game.call("session", json!({"action": "list"}));
    assert_eq!(column(&listed["sessions"], "session_id"), json!([opened["session_id"]]));
}

#[test]
fn breakpoint_waits_traces_and_counts() {
    let game = playing();
    let traced = game.call("breakpoint", json!({"action": "trace", "address": "frame", "write": true}));
    has(&traced, json!({"action": "trace", "hit": true, "access": "write", "bp_removed": true}));
    game.wait(1);

    let place = game.call("breakpoint", json!({"action": "set", "address": "end_frame"}))["address"].take();
    game.call("state_observer", json!({"action": "register", "name": "frame", "address": "frame"}));
    let before = game.word("frame");
    let counted = game.call("breakpoint", json!({"action": "stats", "frames": 5}));
    has(&counted, json!({"mode": "stats", "total_hits": 5, "frames": 5}));
    has(&counted["by_pc"][0], json!({"pc": place, "count": 5}));
    has(&counted["probe_changes"][0], json!({"probe": "frame", "old": before, "new": before + 5}));

    game.step("resume");
    has(&game.call("breakpoint", json!({"action": "wait", "timeout_s": 20})), json!({"hit": true, "pc": place}));
}
