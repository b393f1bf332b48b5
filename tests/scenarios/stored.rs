//! What users stored with a release opens whole. The files in tests/stored are frozen.

use super::translating::{LONG, booted, opened};
use crate::support::*;
use std::path::{Path, PathBuf};

pub const JOURNAL: &str = ".ppsspp-dfx/patches/EMUP00001.jsonl";

fn release_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/0.1.0")
}

pub fn released(name: &str) -> Vec<u8> {
    std::fs::read(release_folder().join(name)).unwrap()
}

pub fn world_with(names: &[&str]) -> World {
    let world = World::new();
    for name in names {
        world.write(name, released(name));
    }
    world
}

fn built_disc(server: &Server) -> Vec<u8> {
    std::fs::read(text(&server.call("patches", json!({"action": "build"}))["file_path"])).unwrap()
}

#[test]
fn symbols_keep_their_names_comments_and_references() {
    let disc = opened(&world_with(&[".ppsspp-dfx/symbols/EMUP00001.txt"]), "demo");
    let expected = json!([
        {"place": "0x09000000", "address": "0x09000000", "name": "heap_word", "refers_to": "Lighthouse:0x00000E10"},
        {"place": "Lighthouse:0x00000E10", "address": "0x08804E10", "name": "draw_text", "comment": "x, y,\t\"text\"\nと色"},
        {"place": "Lighthouse:0x000012C4", "address": "0x088052C4", "name": "title"},
    ]);
    assert_eq!(disc.call("symbols", json!({"action": "list"}))["symbols"], expected);
}

#[test]
fn the_journal_gives_the_same_disc_before_and_after_it_is_written_to() {
    let disc = opened(&world_with(&[JOURNAL]), "demo");
    let list = || disc.call("patches", json!({"action": "list"}))["patches"].take();
    let before = list();
    assert_eq!(column(&before, "id"), json!([1, 3, 4, 5, 6, 8, 9, 10, 13]));
    assert_eq!(column(&before, "changes"), json!([1, 4, 3, 3, 1, 3, 2, 1, 1]));
    let undone = items(&before).iter().filter(|patch| patch["state"] == "undone");
    assert_eq!(undone.map(|patch| &patch["id"]).collect::<Vec<_>>(), [1, 6]);
    assert!(built_disc(&disc) == released("patched.iso"));
    assert!(std::fs::read(disc.world.path(JOURNAL)).unwrap() == released(JOURNAL), "reading must not change it");

    let added = disc.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x65", "text": "Light it."}));
    has(&added, json!({"patch_id": 14}));
    disc.call("patches", json!({"action": "undo"}));
    assert_eq!(items(&list())[..9], *items(&before));
    assert!(built_disc(&opened(&disc.world, "demo")) == released("patched.iso"));
}

#[test]
fn the_journal_is_applied_to_a_running_game_and_its_lines_are_revised() {
    let game = world_with(&[JOURNAL]).play();
    game.call("patches", json!({"action": "apply"}));
    assert_eq!(game.string(game.word("script+8")), LONG.to_uppercase());
    let revised = game.call("write_text", json!({"address": "0x0880530C", "text": LONG}));
    has(&revised["written"][0], json!({"moved_to": "0x08805570"}));
    let patched = booted(&game.world, &game.call("patches", json!({"action": "build"}))["file_path"]);
    assert_eq!(patched.string(patched.word("script+8")), LONG);
}

#[test]
fn a_checkpoint_restores_with_the_same_ram() {
    let name = if real_ppsspp().is_some() { "on-ppsspp" } else { "on-simulator" };
    let game = world_with(&[&format!(".ppsspp-dfx/checkpoints/{name}.json")]).play();
    let is_same_build = ["0.1.0", "v1.20.4", "unknown"]
        .contains(&text(&game.call("session", json!({"action": "get"}))["ppsspp_version"]["version"]));
    if skipped_unless(is_same_build && !is_windowed(), "the simulator or headless PPSSPP 1.20.4") {
        return;
    }
    has(&game.call("checkpoint", json!({"action": "restore", "name": name})), json!({"verified": true, "frame": 31}));
    assert_eq!([game.word("coins"), game.word(FREE_RAM), game.word("stick_x")], [14, 0x1234_5678, 200]);
}

#[test]
fn both_kinds_of_dump_are_written_and_built() {
    let game = world_with(&["lines.json", "lines.po"]).play();
    let from_json = game.call("write_text", json!({"dump": "lines.json", "free_space": "0x088054F0"}));
    has(&from_json, json!({"count": 3, "skipped": 2}));
    has(
        &game.call("write_text", json!({"dump": "lines.po", "free_space": "0x300"})),
        json!({"count": 1, "skipped": 4}),
    );
    let patched = booted(&game.world, &game.call("patches", json!({"action": "build"}))["file_path"]);
    let lines = [8, 12, 16, 20, 24].map(|at| patched.string(patched.word(&format!("script+{at}"))));
    let last = "The light has found the sea, and all of us thank you.";
    assert_eq!(lines, [LONG, "The wind is strong.", "ランプに火をつけよう。", "Ships come.", last]);
}

#[test]
fn a_replay_plays_to_its_end() {
    let game = world_with(&["two-pages.ppr"]).serve(&[]);
    game.call("session", json!({"action": "start", "iso_path": "demo", "paused": true}));
    let loaded = game.call("replay", json!({"action": "load", "file_path": "two-pages.ppr"}));
    has(&loaded["data"], json!({"event_count": 5, "session_note": "Two presses of cross"}));
    game.call("replay", json!({"action": "wait_complete"}));
    assert_eq!(game.word(&format!("0x{:08X}", symbol("coins"))), 14);
}

#[test]
fn an_evidence_log_is_graded_and_appended_to_in_the_same_form() {
    let world = world_with(&["evidence.jsonl"]);
    let card = world.output(&["eval", "list"]).split(':').next().unwrap().to_owned();
    world.write(format!("run/{card}.jsonl"), released("evidence.jsonl"));
    world.write(format!("run/{card}.txt"), "No answer.");
    mentions(String::from_utf8_lossy(&world.run(&["eval", "grade", "run"]).stdout), " 39 calls");

    world.serve(&["--evidence", "evidence.jsonl"]).call("health", json!({}));
    let log = std::fs::read(world.path("evidence.jsonl")).unwrap();
    let added = log.strip_prefix(&released("evidence.jsonl")[..]).unwrap();
    let fields = |line: &[u8]| {
        let line: Value = serde_json::from_slice(line).unwrap();
        line.as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(fields(added), fields(log.split(|byte| *byte == b'\n').next().unwrap()));
}

#[test]
fn a_registry_entry_is_listed_while_its_server_lives_and_cleared_once_it_is_gone() {
    let world = World::new();
    let mut registry: Value = serde_json::from_slice(&released("sessions.json")).unwrap();
    let (id, entry) = registry.as_object_mut().unwrap().iter_mut().next().unwrap();
    let id = id.clone();
    // The test stands in for the server that wrote the entry, which shows that it lives by holding this lock.
    entry["extra"]["emuprobe"]["home"] = json!(world.path("emuprobe-home"));
    world.write("emuprobe-home/server.lock", "");
    let lock = std::fs::File::open(world.path("emuprobe-home/server.lock")).unwrap();
    lock.lock().unwrap();
    world.write(world.home().join(".ppsspp-dfx/sessions.json"), registry.to_string());
    has(&world.serve(&[]).call("session_list", json!({})), json!({"elsewhere": [id]}));

    drop(lock);
    let later = world.serve(&[]);
    eventually(|| later.call("session_list", json!({}))["elsewhere"] == json!([]));
    assert!(!world.path("emuprobe-home").exists());
}
