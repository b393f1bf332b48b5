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
    disc.call(
        "dump_text",
        json!({"file": "EBOOT.BIN", "address": "0x134E", "size": 4, "encoding": "cp932", "format": "csv"}),
    );
    disc.call("sheet", json!({"action": "translate", "lines": [{"source": "ねこ", "translation": "Cat"}]}));
    disc.call("write_memory", json!({"file": "ITEMS.DAT", "address": "0x8", "data": "1"}));
    mentions(&disc.call("patches", json!({"action": "build"}))["notices"], "EBOOT.BIN-134E.csv has translations");
    mentions(&disc.call("patches", json!({"action": "build"}))["notices"], "An earlier build has the usual name");
}

#[test]
fn what_is_no_text_or_no_table_is_called_that() {
    let disc = opened(&ferry::world(), "ferry.iso");
    mentions(&disc.call("format", json!({"action": "propose", "file": "DATA.AFS/2"}))["note"], "for a font");
    mentions(&disc.call("dump_text", json!({"file": "ITEMS.DAT"}))["note"], "Much of this is no text");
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

#[test]
fn the_title_in_the_menu_takes_all_of_its_field_and_no_more() {
    let world = ferry::world();
    let disc = opened(&world, "ferry.iso");
    let yaml = disc.call("format", json!({"action": "propose", "file": "PARAM.SFO"}))["yaml"].take();
    disc.call("format", json!({"action": "save", "name": "title", "yaml": yaml}));
    let dump = disc.call("dump_text", json!({"file": "PARAM.SFO"}));
    has(&dump, json!({"count": 1}));
    has(&dump["entries"][0], json!({"text": "The Night Ferry", "budget": 31, "fixed": true}));
    let title = |text: &str| json!({"file": "PARAM.SFO", "address": dump["entries"][0]["address"], "text": text});
    disc.refuses("write_text", title(&"x".repeat(32)), "TEXT_OVERFLOW");
    disc.call("write_text", title("Die Fähre in der Nacht"));
    let built = opened(&world, text(&disc.call("patches", json!({"action": "build"}))["file_path"]));
    let [old, new] = [&disc, &built].map(|it| disc::extracted(it, "PARAM.SFO"));
    // The last record's length counts the terminator.
    assert_eq!((new.len(), new[20 + 3 * 16 + 4]), (old.len(), 24));
    mentions(String::from_utf8_lossy(&new), "Die Fähre in der Nacht\0");
}

#[test]
fn a_line_that_has_no_room_is_named_as_it_is_translated() {
    let disc = opened(&ferry::world(), "ferry.iso");
    disc.call("dump_text", json!({"file": "EBOOT.BIN", "format": "csv"}));
    let line = json!({"source": "ねこ", "translation": "A stray cat from the harbour"});
    mentions(&disc.call("sheet", json!({"action": "translate", "lines": [line]}))["notices"], "cannot be written");
}
