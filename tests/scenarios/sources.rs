//! A project's sources: sheets that are edited, sets, and the game that they are of.

use super::translating::{LONG, booted, opened};
use crate::support::disc::*;
use crate::support::ferry::{self, HARBOUR, OPENING};
use crate::support::*;

fn first_line(disc: &Server, build: Value) -> Value {
    let built = disc.call("patches", build);
    let copy = opened(&disc.world, text(&built["file_path"]));
    copy.call("dump_text", json!({"file": HARBOUR}))["entries"][0]["text"].take()
}

fn only_opening(translation: &str) -> impl Fn(&str) -> String {
    move |source| if source == OPENING { translation.into() } else { String::new() }
}

#[test]
fn a_build_follows_edits_to_a_sheet_and_an_undo_stands() {
    let disc = ferry::described();
    let build = || first_line(&disc, json!({"action": "build"}));
    ferry::fill_sheet(&disc, "DATA.AFS", "story.json", ferry::english);
    disc.call("write_text", json!({"dump": "story.json"}));
    let sheet = std::fs::read_to_string(disc.world.path("story.json")).unwrap();
    let edit = |new: &str| disc.world.write("story.json", sheet.replace(&ferry::english(OPENING), new));
    edit("Edited");
    assert_eq!(build(), "Edited");
    edit("");
    assert_eq!(build(), OPENING);
    edit("Revised");
    disc.call("write_text", json!({"dump": "story.json"}));
    has(
        &disc.call("dump_text", json!({"file": HARBOUR}))["entries"][0],
        json!({"text": OPENING, "translation": "Revised"}),
    );
    disc.call("patches", json!({"action": "undo"}));
    assert_eq!(build(), ferry::english(OPENING));
    disc.world.write("story.json", sheet.replace(&ferry::english(OPENING), "Revised").replace("Miaow.", "Purr."));
    assert_eq!(build(), ferry::english(OPENING));
    edit("Ça ne s'écrit pas");
    mentions(disc.refuses("patches", json!({"action": "build"}), "TEXT_UNENCODABLE"), "story.json");
}

#[test]
fn a_sheet_of_ram_addresses_keeps_its_pool_and_needs_no_emulator_again() {
    let game = playing();
    let dumped = game.call("dump_text", json!({"address": "script+8", "pointers": 5, "format": "json"}));
    translate(&game.world, &dumped, |index, _| if index == 0 { LONG.into() } else { String::new() });
    game.call("write_text", json!({"dump": "sheet.json", "free_space": "script+0x200"}));
    translate(&game.world, &dumped, |index, _| format!("{LONG} {index}"));
    let disc = opened(&game.world, "demo");
    let built = disc.call("patches", json!({"action": "build"}));
    has(&built, json!({"skipped": []}));
    let patched = booted(&game.world, &built["file_path"]);
    for index in 0..5 {
        assert_eq!(
            patched.string(patched.word(&format!("0x{:08X}", 0x0880_52F8 + 4 * index))),
            format!("{LONG} {index}")
        );
    }
    has(&disc.call("patches", json!({"action": "undo"}))["patches"][0], json!({"state": "undone"}));
}

#[test]
fn two_languages_and_a_cheat_share_a_project() {
    let disc = ferry::described();
    for (set, line) in [("en", "Night"), ("fr", "La nuit")] {
        ferry::fill_sheet(&disc, "DATA.AFS", &format!("{set}.json"), only_opening(line));
        disc.call("write_text", json!({"dump": format!("{set}.json"), "set": set, "name": "story"}));
    }
    disc.call("write_memory", json!({"file": "ITEMS.DAT", "address": "0xA", "format": "u16", "data": "0"}));
    let labelled = disc.call("patches", json!({"action": "label", "name": "free ticket", "set": "cheats"}));
    has(&labelled["patches"][0], json!({"id": 3, "name": "free ticket", "set": "cheats"}));

    mentions(disc.refuses("patches", json!({"action": "build"}), "ARGS_INVALID"), "cheats, en, fr");
    mentions(disc.refuses("patches", json!({"action": "build", "set": "cheat"}), "ARGS_INVALID"), "`cheats`");
    assert_eq!(first_line(&disc, json!({"action": "build", "set": "en"})), "Night");
    assert_eq!(first_line(&disc, json!({"action": "build", "set": "FR"})), "La nuit");
    for (sets, price) in [("en", 10), ("en, cheats", 0)] {
        let job =
            disc.call("patches", json!({"action": "build", "set": sets, "output": "out.iso", "background": true}));
        let built = disc.finished(&job)["result"].take();
        assert!(text(&built["patch_path"]).ends_with("out.xdelta"));
        assert_eq!(extracted(&opened(&disc.world, text(&built["file_path"])), "ITEMS.DAT")[10], price);
    }
    has(&disc.call("patches", json!({"action": "undo", "name": "story"})), json!({"count": 2}));

    disc.world.output(&["init"]);
    let stored = |name: &str| std::fs::read(disc.world.path(&format!(".ppsspp-dfx/{name}"))).unwrap();
    super::formats::assert_all_fit(&disc.world, "journal", &stored("patches/EMUP00002.jsonl"));
    super::formats::assert_all_fit(&disc.world, "game", &stored("games/EMUP00002.json"));
}

#[test]
fn changes_that_are_made_while_a_built_copy_is_open_go_to_the_original() {
    let disc = ferry::described();
    ferry::fill_sheet(&disc, "DATA.AFS", "story.json", ferry::english);
    ferry::fill_sheet(&disc, "DATA.AFS", "later.json", only_opening("Seen in play"));
    disc.call("write_text", json!({"dump": "story.json"}));
    let built = disc.call("patches", json!({"action": "build"}));
    let copy = opened(&disc.world, text(&built["file_path"]));
    copy.refuses("write_text", json!({"file": HARBOUR, "address": "0xF", "text": "Moved"}), "ARGS_INVALID");
    copy.call("write_text", json!({"dump": "later.json"}));
    assert_eq!(first_line(&copy, json!({"action": "build"})), "Seen in play");

    let game = ferry::start(&disc.world, text(&built["file_path"]));
    ferry::tap(&game, "cross");
    mentions(
        &game.call("write_text", json!({"address": game.word("line"), "text": "A trial"}))["notices"],
        "only a trial",
    );
    has(&game.call("patches", json!({"action": "build"})), json!({"skipped": []}));

    std::fs::copy(text(&built["file_path"]), disc.world.path("stranger.iso")).unwrap();
    let refusal = opened(&disc.world, "stranger.iso").refuses("patches", json!({"action": "build"}), "WRONG_DISC");
    for part in ["stranger.iso", "ferry.iso", text(&built["original"]["sha1"]), text(&built["built"]["sha1"])] {
        mentions(&refusal, part);
    }
}

#[test]
fn homebrew_is_known_by_its_content_and_its_files_are_built_with_it() {
    let world = World::new();
    for (folder, tail) in [("one/game", b"1"), ("two/game", b"2")] {
        world.write(format!("{folder}/EBOOT.PBP"), homebrew(tail));
        world.write(format!("{folder}/data/menu.txt"), "New game\0");
    }
    let one = opened(&world, "one/game/EBOOT.PBP");
    has(&one.call("find_text", json!({"text": "New game"}))["hits"][0], json!({"file": "data/menu.txt"}));
    one.call("write_text", json!({"file": "menu.txt", "address": "0", "text": "Jouer"}));
    one.call("write_text", json!({"address": symbol("title"), "text": "PHARE"}));
    drop(one);
    has(&opened(&world, "two/game").call("patches", json!({"action": "list"})), json!({"count": 0}));

    std::fs::rename(world.path("one/game"), world.path("renamed")).unwrap();
    let built = opened(&world, "renamed").call("patches", json!({"action": "build"}));
    let copy = opened(&world, text(&built["file_path"]));
    assert!(copy.string(symbol("title")) == "PHARE" && extracted(&copy, "menu.txt").starts_with(b"Jouer\0"));
    has(&copy.call("patches", json!({"action": "list"})), json!({"count": 2}));
    let patch = std::path::Path::new(text(&built["patch_path"])).join("data/menu.txt.xdelta");
    assert!(patched_by_xdelta3(&world.path("renamed/data/menu.txt"), &patch).is_none_or(|it| it == b"Jouer\0\0\0\0"));
}

#[test]
fn an_unpacked_disc_is_read_and_built_as_a_folder() {
    let demo = opened(&World::new(), "demo");
    let folder = demo.call("disc", json!({"action": "extract"}))["file_path"].take();
    std::fs::rename(text(&folder), demo.world.path("unpacked")).unwrap();
    demo.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": LONG, "grow": true}));
    let disc = opened(&demo.world, "unpacked");
    has(&disc.call("disc", json!({"action": "info"})), json!({"format": "folder", "id": "EMUP00001", "count": 6}));
    let built = disc.call("patches", json!({"action": "build"}));
    assert!(built["notices"].is_null() && text(&built["patch_path"]).ends_with("SCRIPT.BIN.xdelta"), "{built}");
    assert!(extracted(&opened(&demo.world, text(&built["file_path"])), "SCRIPT.BIN").len() > 1024 + LONG.len());
}
