//! A build ships the latest text of each line, or says what it left out and why.

use super::translating::{LONG, booted, opened};
use crate::support::disc::*;
use crate::support::*;
use std::path::Path;

const FIRST: &str = "0x0880530C";

fn build(server: &Server) -> Value {
    server.call("patches", json!({"action": "build"}))
}

fn shipped_first_line(game: &Server) -> Value {
    let built = build(game);
    has(&built, json!({"skipped": []}));
    let patched = booted(&game.world, &built["file_path"]);
    patched.string(patched.word("0x088052F8"))
}

#[test]
fn the_latest_text_ships_when_the_game_reads_by_sector() {
    let mut iso = DEMO_ISO.to_vec();
    let path = b"disc0:/PSP_GAME/USRDIR/SCRIPT.BIN";
    let mut by_sector = format!("disc0:/sce_lbn0x{:x}_size0x400", position_in_demo(b"SCR0") / 2048).into_bytes();
    by_sector.resize(path.len(), 0);
    iso[position_in_demo(path)..][..path.len()].copy_from_slice(&by_sector);
    let world = World::new();
    world.write("sector.iso", iso);
    let game = booted(&world, &json!("sector.iso"));
    let in_file = json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": "Final text"});

    game.call("write_text", json!({"address": FIRST, "text": "Old draft"}));
    game.call("write_text", in_file.clone());
    assert_eq!(shipped_first_line(&game), "Final text");
    game.call("write_text", json!({"address": FIRST, "text": LONG, "free_space": "0x088054F0"}));
    assert_eq!(shipped_first_line(&game), LONG);
    // The same as the file's last draft, but no longer the line's.
    game.call("write_text", in_file);
    assert_eq!(shipped_first_line(&game), "Final text");
}

#[test]
fn the_latest_text_ships_when_the_line_is_in_the_program_or_in_a_copy() {
    let game = playing();
    game.call("write_text", json!({"address": "title", "text": "OLD DRAFT"}));
    game.call("write_text", json!({"file": "EBOOT.BIN", "address": "0x1324", "text": "FINAL"}));
    assert_eq!(booted(&game.world, &build(&game)["file_path"]).string("title"), "FINAL");

    let line = game.call("read_memory", json!({"action": "read_bytes", "address": FIRST, "size": 35, "output": "hex"}));
    let copy = json!({"address": FREE_RAM, "format": "bytes", "data": text(&line["text"]).split_once(": ").unwrap().1});
    game.call("write_text", json!({"address": FIRST, "text": "Old draft"}));
    game.call("write_memory", copy);
    game.call("write_text", json!({"address": FREE_RAM, "text": "From the copy"}));
    let patched = booted(&game.world, &build(&game)["file_path"]);
    assert_eq!(patched.string(FIRST), "From the copy");
}

#[test]
fn lines_that_take_turns_in_one_buffer_all_ship() {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("DATA.BIN", b"The first scene\0The second scene\0".to_vec())]);
    let game = booted(&world, &json!("game.iso"));
    for (scene, translation) in [("The first scene", "Un"), ("The second scene", "Deux")] {
        let data: String = scene.bytes().chain([0]).map(|byte| format!("{byte:02X}")).collect();
        game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": data}));
        game.call("write_text", json!({"address": FREE_RAM, "text": translation}));
    }
    let built = build(&game);
    assert_eq!([read_added(&built, 0, 3), read_added(&built, 16, 5)], [&b"Un\0"[..], b"Deux\0"]);
}

#[test]
fn a_line_that_cannot_ship_is_named_and_the_rest_of_its_dump_ships() {
    let game = playing();
    let dumped = game.call("dump_text", json!({"address": "script+8", "pointers": 5, "format": "json"}));
    translate(&game.world, &dumped, |index, _| if index == 1 { LONG.into() } else { "Fits".into() });
    game.call("write_text", json!({"dump": "sheet.json", "free_space": FREE_RAM}));
    let built = build(&game);
    assert_eq!(column(&built["skipped"], "place"), json!([FREE_RAM]));
    mentions(&built["skipped"][0]["reason"], "no disc file");
    let patched = booted(&game.world, &built["file_path"]);
    assert_eq!(patched.string(patched.word("script+8")), "Fits");
    assert_eq!(patched.string(patched.word("script+12")), "今夜は風が強い。\n船が港へ帰ってくる。");
}

#[test]
fn a_disc_that_is_cut_short_opens_with_a_warning_and_is_not_built_on() {
    let world = World::new();
    write_disc(&world, &[SparseFile { name: "MOVIE.PMF", size: 8 << 20, pieces: Vec::new() }]);
    std::fs::File::options().write(true).open(world.path("game.iso")).unwrap().set_len(3 << 20).unwrap();
    let disc = world.serve(&[]);
    mentions(&disc.call("session", json!({"action": "open", "iso_path": "game.iso"}))["notes"], "cut short");
    mentions(&disc.call("disc", json!({"action": "info"}))["note"], "MOVIE.PMF");
    disc.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": "Hello"}));
    mentions(disc.refuses("patches", json!({"action": "build"}), "IMAGE_INVALID"), "MOVIE.PMF");
}

#[test]
fn what_a_killed_build_left_is_removed_and_a_running_one_is_not() {
    let world = World::new();
    let [abandoned, in_use, users] =
        [".tmpAb12Cd", ".tmpEf34Gh", ".tmp-notes"].map(|name| world.path(&format!(".ppsspp-dfx/output/discs/{name}")));
    [&abandoned, &in_use, &users].iter().for_each(|path| world.write(path, "half a disc"));
    let lock = std::fs::File::open(&in_use).unwrap();
    lock.lock().unwrap();
    let disc = opened(&world, "demo");
    eventually(|| !abandoned.exists());
    assert!(in_use.exists());

    drop(lock);
    disc.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": "Hello"}));
    build(&disc);
    assert!(!in_use.exists() && users.exists());
}

#[test]
fn files_whose_names_the_host_cannot_tell_apart_are_all_extracted() {
    let world = World::new();
    let names = ["A:B.BIN", "A?B.BIN", "A_B.BIN", "a_b.bin"];
    write_disc(&world, &names.map(|name| SparseFile::holding(name, name.into())));
    let extracted = opened(&world, "game.iso").call("disc", json!({"action": "extract"}));
    mentions(&extracted["notices"], "A?B.BIN");
    let folder = Path::new(text(&extracted["file_path"])).join("PSP_GAME/USRDIR");
    assert_eq!(std::fs::read(folder.join("A_B.BIN")).unwrap(), b"A_B.BIN", "a name that needs no change keeps it");
    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let contents: Vec<_> = files.iter().map(|path| std::fs::read(path).unwrap()).collect();
    assert!(names.iter().all(|name| contents.contains(&name.as_bytes().to_vec())));
    let in_any_case: std::collections::HashSet<_> =
        files.iter().map(|it| it.to_string_lossy().to_lowercase()).collect();
    assert_eq!(in_any_case.len(), 7);
}
