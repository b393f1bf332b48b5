//! Replies that must keep a translator from a wrong turn.

use super::translating::opened;
use crate::support::ferry;
use crate::support::*;

fn sources(disc: &Server) -> Value {
    column(&disc.call("sheet", json!({"action": "read", "all": true}))["lines"], "source")
}

#[test]
fn a_programs_sheet_lacks_the_loaders_names_and_sheds_what_is_left_untranslated() {
    let disc = opened(&ferry::world(), "ferry.iso");
    disc.call("dump_text", json!({"file": "EBOOT.BIN", "format": "csv"}));
    let all = sources(&disc).to_string();
    assert!(all.contains("DATA.AFS") && !all.contains("IoFileMgrForUser") && !all.contains("Ferry"), "{all}");
    let line = json!({"source": "ねこ", "translation": "Cat"});
    has(
        &disc.call("sheet", json!({"action": "translate", "lines": [line], "remove_rest": true})),
        json!({"percent": 100.0}),
    );
    assert_eq!(sources(&disc), json!(["ねこ"]));
}

#[test]
fn a_spreadsheet_of_a_range_is_one_of_the_projects_and_a_build_says_that_it_was_never_written() {
    let disc = opened(&ferry::world(), "ferry.iso");
    disc.call("dump_text", json!({"file": "EBOOT.BIN", "address": "0x134E", "size": 4, "format": "csv"}));
    disc.call("sheet", json!({"action": "translate", "lines": [{"source": "ねこ", "translation": "Cat"}]}));
    disc.call("write_memory", json!({"file": "ITEMS.DAT", "address": "0x8", "data": "1"}));
    mentions(&disc.call("patches", json!({"action": "build"}))["notices"], "EBOOT.BIN-134E.csv has translations");
    mentions(&disc.call("patches", json!({"action": "build"}))["notices"], "An earlier build has the usual name");
}

#[test]
fn what_is_no_text_or_no_table_is_called_that() {
    let disc = opened(&ferry::world(), "ferry.iso");
    mentions(&disc.call("dump_text", json!({"file": "ITEMS.DAT"}))["note"], "Most of this is no text");
    mentions(disc.refuses("format", json!({"action": "propose", "file": "EBOOT.BIN"}), "ARGS_INVALID"), "is a program");
}

#[test]
fn free_space_that_holds_data_and_the_true_cost_of_growing_are_told() {
    let disc = opened(&ferry::world(), "ferry.iso");
    let line = |grow| json!({"file": "EBOOT.BIN", "address": "0x134E", "text": "Stray cat", "free_space": "0x137C", "free_size": 16, "grow": grow});
    mentions(disc.refuses("write_text", line(false), "TEXT_OVERFLOW"), "give force");
    let notices = disc.call("write_text", line(true))["notices"].to_string();
    mentions(&notices, "`free_space` could not take");
    let zeros: u64 = notices.split_once("after its ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let built = disc.call("patches", json!({"action": "build"}));
    let growth = built["built"]["size"].as_u64().unwrap() - built["original"]["size"].as_u64().unwrap();
    // The disc has the program twice, in whole sectors.
    assert!(growth.abs_diff(2 * zeros) < 20_000, "{growth} for {zeros}");
}

#[test]
fn accents_in_a_game_of_plain_ascii_are_pointed_out() {
    let world = World::new();
    disc::write_disc(
        &world,
        &[disc::SparseFile { name: "MENU.TXT", size: 16, pieces: vec![(0, b"Select one".into())] }],
    );
    let disc = opened(&world, "game.iso");
    let dump = json!({"file": "MENU.TXT", "address": "0x0", "encoding": "cp437", "format": "csv"});
    let sheet = disc.call("dump_text", dump)["file_path"].take();
    disc.call("sheet", json!({"action": "translate", "lines": [{"row": 1, "translation": "Sélection"}]}));
    mentions(&disc.call("write_text", json!({"dump": sheet}))["notices"], "look at é in the game");
}
