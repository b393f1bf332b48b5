//! Sheets as a team uses them: dumped again, partly filled in, and with lines that lie awkwardly.

use super::moving::{build, disc_with, longer, numbered};
use crate::support::disc::*;
use crate::support::*;

const POOL: &str = "0x100";

fn holding(stored: Vec<u8>) -> Server {
    disc_with(SparseFile::holding("DATA.BIN", [stored, vec![0; 800]].concat()))
}

fn dump(disc: &Server, pointers: usize) -> Value {
    disc.call("dump_text", json!({"file": "DATA.BIN", "address": "0", "pointers": pointers, "format": "json"}))
}

/// Saves the dump with these translations, by their source texts, and gives the arguments that write it.
fn sheet(disc: &Server, dumped: &Value, translations: &[(&str, &str)]) -> Value {
    let translation_of = |text: &str| translations.iter().find(|(source, _)| *source == text).map(|(_, it)| *it);
    translate(&disc.world, dumped, |_, text| translation_of(text).unwrap_or_default().into());
    json!({"dump": "sheet.json", "free_space": POOL})
}

fn built_lines(disc: &Server, count: usize) -> Vec<String> {
    lines_of_table(&build(disc), 0, 0, count)
}

#[test]
fn a_dump_of_moved_lines_still_means_them_after_they_have_moved_again() {
    let disc = holding(table_of(&numbered(2), 0));
    let (first, second) = (longer("First"), longer("Second"));
    disc.call("write_text", sheet(&disc, &dump(&disc, 2), &[("Line 0", &first)]));
    // A sheet may know a line by an earlier translation.
    let entries = json!([{"place": "0x0F", "text": "Line 1"}, {"place": "0x08", "text": first}]);
    let dumped = json!({"version": 1, "file": "DATA.BIN", "entries": entries});
    disc.world.write("moved.json", dumped.to_string());
    let again = json!({"file_path": disc.world.path("moved.json")});
    let swapped = disc.call("write_text", sheet(&disc, &again, &[(&first, "Short"), ("Line 1", &second)]));
    has(&swapped["written"][0], json!({"moved_to": "0x00000100"}));

    let revision = sheet(&disc, &again, &[(&first, "Final"), ("Line 1", &second)]);
    has(&disc.call("write_text", revision.clone()), json!({"unchanged": 1}));
    has(&disc.call("write_text", revision), json!({"unchanged": 2}));
    assert_eq!(built_lines(&disc, 2), ["Final", &second]);
}

#[test]
fn an_entry_whose_place_now_holds_another_line_is_refused() {
    let disc = holding(table_of(&numbered(2), 0));
    disc.call("write_text", sheet(&disc, &dump(&disc, 2), &[("Line 1", &longer("Second"))]));
    let entry = json!({"place": POOL, "text": longer("First"), "translation": "Final"});
    disc.world.write("old.json", json!({"version": 1, "file": "DATA.BIN", "entries": [entry]}).to_string());
    disc.refuses("write_text", json!({"dump": "old.json"}), "VERIFY_MISMATCH");
}

#[test]
fn a_blank_entry_that_was_translated_before_is_pointed_out() {
    let disc = holding(table_of(&numbered(3), 0));
    let dumped = dump(&disc, 3);
    disc.call("write_text", sheet(&disc, &dumped, &[("Line 0", "One"), ("Line 1", "Wrong")]));
    let written = disc.call("write_text", sheet(&disc, &dumped, &[("Line 0", "Uno")]));
    mentions(&written["notices"], "1 entries, the first at 0x00000013");

    let fresh = dump(&disc, 3);
    let saved: Value = serde_json::from_slice(&std::fs::read(text(&fresh["file_path"])).unwrap()).unwrap();
    assert_eq!(column(&saved["entries"], "translation"), json!(["Uno", "Wrong", ""]));
    let shows_them =
        disc.call("write_text", sheet(&disc, &fresh, &[("Line 0", "Uno"), ("Line 1", "Wrong"), ("Line 2", "Tres")]));
    assert_eq!(shows_them.get("notices"), None);
    disc.call("write_text", sheet(&disc, &dumped, &[("Line 1", "Line 1")]));
    assert_eq!(built_lines(&disc, 3), ["Uno", "Line 1", "Tres"]);
}

#[test]
fn free_space_that_begins_at_a_terminator_leaves_it_whole() {
    let disc = holding(table_of(&["Hello!!", "Goodbye sir."], 0));
    let write = json!({"file": "DATA.BIN", "address": "0x8", "text": longer("Hello"), "free_space": "0x1C"});
    has(&disc.call("write_text", write)["written"][0], json!({"moved_to": "0x00000020"}));
    assert_eq!(built_lines(&disc, 2), [&longer("Hello"), "Goodbye sir."]);

    disc.call("write_text", json!({"file": "DATA.BIN", "address": "0x10", "text": "Bye"}));
    disc.call("write_text", json!({"file": "DATA.BIN", "address": "0x8", "text": longer("Hi"), "free_space": "0x1C"}));
    assert_eq!(built_lines(&disc, 2), [&longer("Hi"), "Bye"]);
}

#[test]
fn undoing_an_earlier_patch_warns_of_a_lost_place_and_of_nothing_else() {
    let disc = holding(table_of(&numbered(2), 0));
    let dumped = dump(&disc, 2);
    let write = |source, text: &str| disc.call("write_text", sheet(&disc, &dumped, &[(source, text)]));
    for text in ["A", "B", &longer("C"), "D"] {
        write("Line 0", text);
    }
    disc.call("patches", json!({"action": "undo", "id": 2}));
    assert_eq!(build(&disc).get("notices"), None);
    write("Line 1", &longer("E"));
    mentions(&disc.call("patches", json!({"action": "undo", "id": 4}))["notices"], "written again");
    write("Line 1", &longer("E"));
    assert_eq!(built_lines(&disc, 2), [longer("C"), longer("E")]);
}

#[test]
fn a_string_and_its_tail_do_not_change_each_other_unnoticed() {
    let stored = [&8u32.to_le_bytes()[..], &13u32.to_le_bytes(), b"Good morning\0"].concat();
    for (address, notice) in [("0x8", "inside the text at 0x00000008"), ("0xD", "ends with the text at 0x0000000D")] {
        let write = json!({"file": "DATA.BIN", "address": address, "text": "Salut", "table": "0", "pointers": 2});
        mentions(&holding(stored.clone()).call("write_text", write)["notices"], notice);
    }
    let disc = holding(stored);
    let dumped = dump(&disc, 2);
    for source in ["Good morning", "morning"] {
        let mut in_its_own_size = sheet(&disc, &dumped, &[(source, "matin")]);
        (in_its_own_size["grow"], in_its_own_size["free_space"]) = (false.into(), Value::Null);
        disc.refuses("write_text", in_its_own_size, "TEXT_OVERFLOW");
    }
    disc.call("write_text", sheet(&disc, &dumped, &[("Good morning", &longer("Bonjour"))]));
    disc.call("write_text", sheet(&disc, &dumped, &[("morning", "matin")]));
    assert_eq!(built_lines(&disc, 2), [&longer("Bonjour"), "matin"]);
}

#[test]
fn a_pointer_that_was_named_is_remembered_through_a_draft_that_fits() {
    let table = table_of(&["Line 00", "Line 11"], 0);
    let disc = holding([&table, &table[..8]].concat());
    let dumped = dump(&disc, 2);
    let write = |text: &str| disc.call("write_text", sheet(&disc, &dumped, &[("Line 00", text)]));
    write(&longer("First"));
    disc.call("write_text", json!({"dump": "sheet.json", "table": "0x18"}));
    write("Short");
    write(&longer("Last"));
    let built = build(&disc);
    assert_eq!([0, 0x18].map(|table| lines_of_table(&built, table, 0, 1)), [[longer("Last")], [longer("Last")]]);
}

#[test]
fn a_null_entry_is_no_line() {
    let mut stored = table_of(&numbered(3), 0);
    stored[4..8].fill(0);
    let dumped = dump(&holding(stored), 3);
    has(&dumped, json!({"count": 2}));
    mentions(&dumped["note"], "indices [1]");
}
