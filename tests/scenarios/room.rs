//! Making room: in a block of text, in a program, and in the game's buffers.

use super::translating::{LONG, booted, opened};
use crate::support::disc::*;
use crate::support::*;

#[test]
fn a_block_pools_the_slots_that_its_lines_leave() {
    let world = World::new();
    let stored = [table_of(&["A line that is going to be short", "Tiny", "Small"], 0), b"\xFF\xFE\xFD".into()].concat();
    write_disc(&world, &[SparseFile::holding("DATA.BIN", stored.clone())]);
    let disc = opened(&world, "game.iso");
    let dumped = disc.call("dump_text", json!({"file": "DATA.BIN", "address": "0", "pointers": 3, "format": "json"}));
    let lines = ["Short", "Much longer", "Longer too"];
    translate(&world, &dumped, |index, _| lines[index].into());
    disc.call("write_text", json!({"dump": "sheet.json", "grow": false}));
    let built = disc.call("patches", json!({"action": "build"}));
    assert_eq!(lines_of_table(&built, 0, 0, 3), lines);
    let new = extracted(&opened(&world, text(&built["file_path"])), "DATA.BIN");
    assert!(new.len() == stored.len() && new.ends_with(b"\xFF\xFE\xFD"));
}

#[test]
fn a_patch_is_not_undone_while_a_later_line_lies_in_the_room_that_it_made() {
    let world = World::new();
    let stored = table_of(&["Konnichiwa", "Sayounara!", "Hai!", "Iie...", "Haai"], 0);
    write_disc(&world, &[SparseFile::holding("DATA.BIN", stored)]);
    let disc = opened(&world, "game.iso");
    let dumped = disc.call("dump_text", json!({"file": "DATA.BIN", "address": "0", "pointers": 5, "format": "json"}));
    for (second, fourth) in [("x", "No"), ("Now this one is very long", "Absolutely not")] {
        let lines = ["A very very long line", second, "Yes indeed", fourth, ""];
        translate(&world, &dumped, |index, _| lines[index].into());
        disc.call("write_text", json!({"dump": "sheet.json", "grow": true}));
    }
    mentions(disc.refuses("patches", json!({"action": "undo", "id": 1}), "VERIFY_MISMATCH"), "Undo patch 2 first");
    for id in [2, 1] {
        disc.call("patches", json!({"action": "undo", "id": id}));
    }
}

#[test]
fn a_check_lists_each_line_that_a_program_has_no_room_for() {
    let game = opened(&ferry::world(), "ferry.iso");
    game.call("dump_text", json!({"file": "EBOOT.BIN", "format": "csv"}));
    let lines = ["ねこ", "おわり"].map(|source| json!({"source": source, "translation": LONG}));
    game.call("sheet", json!({"action": "translate", "lines": lines, "remove_rest": true}));
    let checked = game.call("sheet", json!({"action": "check"}));
    has(&checked["counts"], json!({"too_long": 2}));
    assert_eq!(column(&checked["problems"], "row"), json!([1, 2]));
}

#[test]
fn new_text_and_code_go_after_the_programs_end_and_are_relocated() {
    let game = playing();
    game.call("write_text", json!({"address": "title", "text": LONG, "grow": true}));
    let source = ".org turn_page\n j bonus\n nop\n.org end\nbonus: lui t2, hi(amount)\n la t0, coins\n lw t1, lo(amount)(t2)\n\
                  jr ra\n sw t1, 0(t0)\namount: .word 4321\n";
    game.world.write("bonus.asm", source);
    game.call("assemble", json!({"source": "bonus.asm"}));
    let built = game.call("patches", json!({"action": "build"}));
    let patched = booted(&game.world, &built["file_path"]);
    patched.press("cross");
    patched.wait(2);
    assert_eq!(patched.word("coins"), 4321);
    let moved = patched.call("find_text", json!({"text": "still has a keeper"}))["hits"][0]["start"].take();
    has(&patched.call("xrefs", json!({"address": moved}))["references"][0], json!({"kind": "lui_pair"}));
    // The file has the addresses from 0, so only their relocations can have made them right.
    let program = extracted(&opened(&game.world, text(&built["file_path"])), "EBOOT.BIN");
    let jump = &program[(symbol("turn_page") - 0x0880_4000 + 0x60) as usize..][..4];
    assert!(u32::from_le_bytes(jump.try_into().unwrap()) & 0x03FF_FFFF < 0x1_0000);

    game.world.write("bonus.asm", ".org end\nnop\nlw t0\n");
    mentions(game.refuses("patches", json!({"action": "build"}), "CONFIG_INVALID"), "bonus.asm line 3");
}

#[test]
fn a_reference_that_only_the_user_knows_is_turned_by_its_low_half() {
    let world = World::new();
    let lines = opened(&world, "demo").call("xrefs", json!({"address": format!("0x{:08X}", symbol("title"))}));
    let low = hex(&lines["references"][0]["from"]);
    let game = world.play();
    let word_at = |address: u32| game.word(&format!("0x{address:08X}")) as u32;
    let (before, high) =
        (word_at(low), (1..40).map(|back| low - 4 * back).find(|it| word_at(*it) >> 26 == 0x0F).unwrap());
    // With its `lui` out of sight, as one that is kept on the stack is, nothing seems to refer to the title.
    game.call("assemble", json!({"address": format!("0x{high:08X}"), "code": "nop", "force": true}));
    let write = json!({"address": "title", "text": LONG, "free_space": "0x088054F0"});
    game.refuses("write_text", write.clone(), "TEXT_OVERFLOW");
    game.call("symbols", json!({"action": "set", "address": format!("0x{low:08X}"), "refers_to": "title"}));
    has(&game.call("write_text", write)["written"][0], json!({"repointed": [format!("0x{low:08X}")]}));
    assert_eq!(word_at(low), before & 0xFFFF_0000 | 0x54F0);
}

#[test]
fn a_file_that_outgrows_its_buffer_is_warned_of_with_and_without_the_game() {
    let disc = ferry::described();
    let game = ferry::start(&disc.world, "ferry.iso");
    let build_with = |server: &Server, size: usize| {
        disc.world.write("credits.txt", vec![b'x'; size]);
        server.call("disc", json!({"action": "replace", "path": "CREDITS.TXT", "source": "credits.txt"}));
        server.call("patches", json!({"action": "build"}))["notices"].to_string()
    };
    assert!(!build_with(&game, 512).contains("outgrow"));
    mentions(build_with(&disc, 513), "CREDITS.TXT has 513 bytes for 512");
}

#[test]
fn a_string_is_cut_where_the_code_refers_to_it_and_a_program_dumps_without_noise() {
    let disc = opened(&ferry::world(), "ferry.iso");
    let entries = disc.call("dump_text", json!({"file": "EBOOT.BIN"}))["entries"].take();
    let texts = column(&entries, "text");
    for wanted in ["ミナ", "せんちょう", "ねこ", "おわり"] {
        let entry = items(&entries).iter().find(|entry| entry["text"] == wanted).unwrap_or_else(|| panic!("{texts}"));
        assert!(!items(&entry["referrers"]).is_empty(), "{entry}");
    }
    assert!(items(&texts).iter().all(|it| !text(it).contains('{')), "{texts}");
}

#[test]
fn a_control_code_keeps_its_zero_argument_and_its_name_is_no_word() {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("DATA.BIN", b"Red\x02\0 and white and so on\0".to_vec())]);
    let disc = opened(&world, "game.iso");
    let line = |encoding: &str| json!({"file": "DATA.BIN", "address": "0", "encoding": encoding});
    mentions(&disc.call("dump_text", line("ascii"))["note"], "cut short");
    world.write(".ppsspp-dfx/tables/game.tbl", "@base=cp932\n$02=colour,1\n");
    let dumped = disc.call("dump_text", line("game"))["entries"][0]["text"].take();
    assert_eq!(dumped, "Red[colour]{00} and white and so on");
    let mut write = line("game");
    write["text"] = "A colourful[colour]{00} hat".into();
    disc.call("write_text", write);
    assert_eq!(read_added(&disc.call("patches", json!({"action": "build"})), 0, 18), b"A colourful\x02\0 hat\0");
}

#[test]
fn an_encrypted_program_is_decrypted_by_the_emulator_alone() {
    let world = World::new();
    has(&opened(&world, "demo").call("disc", json!({"action": "decrypt"})), json!({"count": 0}));
    let given = std::env::var("EMUPROBE_TEST_ENCRYPTED").ok().filter(|_| real_ppsspp().is_some());
    if skipped_unless(given.is_some(), "real PPSSPP and EMUPROBE_TEST_ENCRYPTED") {
        return;
    }
    let disc = opened(&world, &given.unwrap_or_default());
    has(
        &disc.call("disc", json!({"action": "info"})),
        json!({"encrypted": true, "executable": "PSP_GAME/SYSDIR/EBOOT.BIN"}),
    );
    disc.call("write_memory", json!({"file": "EBOOT.BIN", "address": "0xF", "format": "u8", "data": "1"}));
    let built = disc.call("patches", json!({"action": "build"}));
    let copy = opened(&world, text(&built["file_path"]));
    let [eboot, boot] = ["EBOOT.BIN", "BOOT.BIN"].map(|name| extracted(&copy, &format!("SYSDIR/{name}")));
    assert!(eboot.starts_with(b"\x7FELF") && eboot == boot);
    has(&booted(&world, &built["file_path"]).call("session", json!({"action": "get"})), json!({"state": "paused"}));
}
