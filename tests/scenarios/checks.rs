//! Sheets in spreadsheets, text boxes, and the checks of every line.

use super::translating::opened;
use crate::support::disc::*;
use crate::support::*;

const SHEET: &str = ".ppsspp-dfx/sheets/TEXT.BIN.csv";
const BOX: &str = "files: TEXT.BIN\nbox:\n  width: 12\n  lines: 2\n  new_line: '[br]'\n  bytes: 40\n  inserts: {'[name]': Wolfgang}\n  \
                   codes: ['<[^>]+>']\n  optional: ['[wait]']\n";

fn disc_of(world: &World, lines: &[&str]) -> Server {
    write_disc(world, &[SparseFile::holding("TEXT.BIN", table_of(lines, 0))]);
    world.write(
        ".ppsspp-dfx/tables/game.tbl",
        "@base=ascii\n$01=[name]\n$02=[br]\n$03=[page]\n$04=[colour],1\n$05=[wait]\n",
    );
    world.write(".ppsspp-dfx/formats/text.yaml", "files: TEXT.BIN\nencoding: game\ntable: {offset: u32}\n");
    opened(world, "game.iso")
}

fn dump(disc: &Server, format: &str) -> Value {
    disc.call("dump_text", json!({"file": "TEXT.BIN", "format": format}))
}

fn fill(disc: &Server, translations: &[&str]) -> Value {
    let lines: Vec<_> = (1..).zip(translations).map(|(row, it)| json!({"row": row, "translation": it})).collect();
    disc.call("sheet", json!({"action": "translate", "lines": lines}))
}

fn built_lines(disc: &Server, count: usize) -> Vec<String> {
    let copy = opened(&disc.world, text(&disc.call("patches", json!({"action": "build"}))["file_path"]));
    let entries = copy.call("dump_text", json!({"file": "TEXT.BIN"}))["entries"].take();
    items(&entries).iter().take(count).map(|entry| text(&entry["text"]).into()).collect()
}

#[test]
fn the_build_wraps_to_the_box_past_codes_and_names_and_follows_a_change_of_it() {
    let disc = disc_of(&World::new(), &["a\x04\x02b", "\x01", "c", "d"]);
    dump(&disc, "csv");
    disc.call("format", json!({"action": "save", "name": "window", "yaml": format!("{BOX}  new_page: '[page]'\n")}));
    fill(
        &disc,
        &["twelve [colour]{02}chars then more", "Ask [name] to come", "one\ntwo\nthree", "<big>a well-to-do</big> man"],
    );
    disc.call("write_text", json!({"dump": SHEET}));
    let wrapped = [
        "twelve [colour]{02}chars[br]then more",
        "Ask [name][br]to come",
        "one[br]two[page]three",
        "<big>a well-to-do</big>[br]man",
    ];
    assert_eq!(built_lines(&disc, 4), wrapped);
    disc.world.write(".ppsspp-dfx/formats/window.yaml", BOX.replace("12", "7"));
    assert_eq!(built_lines(&disc, 1), ["twelve[br][colour]{02}chars[br]then[br]more"]);
    mentions(&disc.call("patches", json!({"action": "build"}))["notices"], "The sheet tool's check lists all");
}

#[test]
fn each_kind_of_problem_is_found_and_a_good_line_has_none() {
    let cases = [
        ("%s has %i", "%d to %s", Some("placeholders")),
        ("%s has %i", "%2$d, %1$s", None),
        ("%i", "%d% off", Some("placeholders")),
        ("Half", "50% off", None),
        ("\x04\x01a\x04\0", "[colour]{00}a[colour]{01}", Some("control_codes")),
        ("\x01 <b>", "<b>", Some("control_codes")),
        ("\x01 <b>\x02", "<b>[wait][name]", None),
        ("a", "Unpronounceable", Some("too_wide")),
        ("b", "one two three four five six", Some("too_many_lines")),
        ("<a rather long code that takes no room>", "<a rather long code that takes no room>ab", Some("too_long")),
        ("c", "café", Some("missing_glyph")),
        ("The Keep", "La tour", Some("glossary")),
        ("The keep", "Le DONJON", None),
        ("The keeper", "Le gardien", None),
        ("d", "", Some("untranslated")),
    ];
    let disc = disc_of(&World::new(), &cases.map(|(source, ..)| source));
    dump(&disc, "xlsx");
    disc.call("format", json!({"action": "save", "name": "window", "yaml": BOX}));
    disc.call("sheet", json!({"action": "glossary", "lines": [{"source": "keep", "translation": "tour"}]}));
    disc.call("sheet", json!({"action": "glossary", "lines": [{"source": "Keep", "translation": "donjon | donjons"}]}));
    let still_to_do = fill(&disc, &cases.map(|(_, translation, _)| translation))["lines"].take();
    assert_eq!((column(&still_to_do, "row"), column(&still_to_do, "source")), (json!([15]), json!(["d"])));
    let checked = disc.call("sheet", json!({"action": "check"}));
    has(&checked, json!({"total": 15, "translated": 14, "percent": 93.3}));
    let mut found: Vec<_> =
        items(&checked["problems"]).iter().map(|it| (it["row"].as_u64().unwrap(), text(&it["kind"]))).collect();
    found.sort_unstable();
    assert_eq!(found, (1..).zip(cases).filter_map(|(row, (.., kind))| Some((row, kind?))).collect::<Vec<_>>());
    mentions(&checked["problems"][0]["detail"], "the source has %s %i, and the translation %d %s");
}

#[test]
fn one_line_that_changes_its_placeholders_is_warned_of() {
    let disc = disc_of(&World::new(), &["Score: %i"]);
    let write = |text: &str| disc.call("write_text", json!({"file": "TEXT.BIN", "address": "4", "text": text}));
    mentions(&write("Points: %s")["notices"], "the source has %i, and the translation %s");
    has(&disc.call("sheet", json!({"action": "check"})), json!({"counts": {"placeholders": 1}}));
    assert_eq!(write("Points: %d").get("notices"), None);
}

#[test]
fn a_sheet_comes_back_from_a_spreadsheet_under_any_name_and_in_any_order() {
    let disc = disc_of(&World::new(), &["=A1", "007", "Say \"hi\", all"]);
    let saved = std::fs::read_to_string(text(&dump(&disc, "csv")["file_path"])).unwrap();
    mentions(
        &saved,
        "\u{FEFF}id,speaker,context,source,translation,notes\r\nPSP_GAME/USRDIR/TEXT.BIN+0xC,,record 0,'=A1,,\r\n",
    );
    let id = |offset: &str| format!("PSP_GAME/USRDIR/TEXT.BIN+{offset}");
    let rows = [
        "Chapter 1;;;".to_owned(),
        "Translation;Source;ID;Checked by".into(),
        format!("\"two\r\nrows\";\"Say \"\"hi\"\", all\";{};me", id("0x14")),
        ";;;".into(),
        format!("'=B2;'=A1;{};", id("0xC")),
        format!(";'007;{};", id("0x10")),
    ];
    disc.world.write("from the team.csv", rows.join("\r\n"));
    has(&disc.call("write_text", json!({"dump": "from the team.csv"})), json!({"count": 2, "encoding": "game.tbl"}));
    assert_eq!(built_lines(&disc, 3), ["=B2", "007", "two\nrows"]);
    disc.world.write("from the team.csv", rows.join("\r\n").replace("'=B2", "#NAME?"));
    mentions(
        disc.refuses("patches", json!({"action": "build"}), "CONFIG_INVALID"),
        "row 5: its `Translation` has become #NAME?",
    );
    // An emptied cell takes its line back, wherever the rows now are.
    disc.world.write("from the team.csv", [1, 5, 4, 2].map(|row| rows[row].replace("'=B2", "")).join("\n"));
    assert_eq!(built_lines(&disc, 3), ["=A1", "007", "two\nrows"]);
}

#[test]
fn a_new_dump_keeps_translations_where_lines_have_moved_and_marks_those_that_changed() {
    let world = World::new();
    let disc = disc_of(&world, &["One", "Two", "Three"]);
    dump(&disc, "csv");
    fill(&disc, &["Un", "Deux", "Trois"]);
    let noted =
        std::fs::read_to_string(world.path(SHEET)).unwrap().replace("notes", "notes,who").replace("Un,", "Un,odd,me");
    world.write(SHEET, noted);
    drop(disc);
    let revised = disc_of(&world, &["One", "Two!!", "Three"]);
    for format in ["csv", "po", "xlsx", "json"] {
        let path = dump(&revised, format)["file_path"].take();
        let lines = revised.call("sheet", json!({"action": "read", "all": true, "sheet": path}))["lines"].take();
        assert_eq!(column(&lines, "translation"), json!(["Un", "Deux", "Trois"]), "{format}");
        assert_eq!(
            (column(&lines, "old_source"), &lines[0]["notes"]),
            (json!([null, "Two", null]), &json!("odd")),
            "{format}"
        );
    }
    mentions(std::fs::read_to_string(world.path(SHEET)).unwrap(), "Un,odd,,me");
    has(&revised.call("sheet", json!({"action": "check"})), json!({"total": 3, "counts": {"changed_source": 1}}));
    revised.call("write_text", json!({"dump": SHEET}));
    assert_eq!(built_lines(&revised, 3), ["Un", "Two!!", "Trois"]);
}

#[test]
fn speakers_and_fixed_fields_come_from_the_description() {
    let world = World::new();
    let script = b"\x02Mina\0\x01Hi\0\x01Bye\0\x03\x07Miaow\0".to_vec();
    write_disc(&world, &[SparseFile::holding("S.BIN", script), SparseFile::holding("R.BIN", b"\x07Cup\0\0".to_vec())]);
    let ops = "bytecode: {ops: {1: [text], 2: [speaker], 3: [{speaker: u8}, text]}}";
    world.write(".ppsspp-dfx/formats/s.yaml", format!("files: S.BIN\nspeakers: {{7: Cat}}\n{ops}\n"));
    world.write(".ppsspp-dfx/formats/r.yaml", "files: R.BIN\ntable: {speaker: u8, inline: {at: 1, size: 5}}\n");
    let disc = opened(&world, "game.iso");
    disc.call("dump_text", json!({"file": "USRDIR", "format": "csv"}));
    let lines = disc.call("sheet", json!({"action": "read"}))["lines"].take();
    assert_eq!(column(&lines, "speaker"), json!([null, "Mina", "Mina", "Cat", "7"]));
    let filled = disc.call("sheet", json!({"action": "translate", "lines": [{"source": "Cup", "translation": "Tasse"}, {"row": 1, "remove": true}]}));
    has(&filled, json!({"total": 4}));
    has(&filled["problems"][0], json!({"kind": "too_long", "detail": "5 bytes of 4", "row": 4}));
}

#[test]
fn the_page_for_a_reviewer_has_the_problems_first_and_game_text_as_text() {
    let disc = disc_of(&World::new(), &["Fine", "<script>alert(1)</script> %s"]);
    dump(&disc, "po");
    fill(&disc, &["Bien & \"bon\"", "</p><img src=x onerror=alert(1)>"]);
    let page = std::fs::read_to_string(text(&disc.call("sheet", json!({"action": "review"}))["file_path"])).unwrap();
    assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("http:"), "{page}");
    assert!(page.find("&lt;/p&gt;&lt;img src=x").unwrap() < page.find("Bien &amp; &quot;bon&quot;").unwrap());
}

#[test]
fn an_edit_to_one_row_leaves_a_later_fix_of_another_alone() {
    let disc = disc_of(&World::new(), &["One", "Two"]);
    dump(&disc, "csv");
    fill(&disc, &["Draft"]);
    disc.call("write_text", json!({"dump": SHEET}));
    disc.call("write_text", json!({"file": "TEXT.BIN", "address": "8", "text": "Fixed"}));
    fill(&disc, &["Draft", "Zwei"]);
    assert_eq!(built_lines(&disc, 2), ["Fixed", "Zwei"]);
    fill(&disc, &["Eins"]);
    assert_eq!(built_lines(&disc, 2), ["Eins", "Zwei"]);
}

#[test]
fn a_line_that_ships_with_no_row_and_a_row_that_does_not_ship_are_told() {
    let disc = disc_of(&World::new(), &["One", "Two"]);
    dump(&disc, "csv");
    fill(&disc, &["Eins", "Zwei"]);
    disc.call("write_text", json!({"dump": SHEET}));
    let told = |words: &str| {
        mentions(&disc.call("sheet", json!({"action": "check"}))["notices"], words);
        mentions(&disc.call("patches", json!({"action": "build"}))["notices"], words);
    };
    disc.world.write("new.bin", table_of(&["One", "Two", "Three"], 0));
    disc.call("disc", json!({"action": "replace", "path": "TEXT.BIN", "source": "new.bin"}));
    told("2 lines of .ppsspp-dfx/sheets/TEXT.BIN.csv do not ship");
    disc.call("patches", json!({"action": "undo"}));
    disc.call("sheet", json!({"action": "translate", "lines": [{"row": 2, "remove": true}]}));
    told("TEXT.BIN+0xC, have no translation");
}

#[test]
fn a_fuzzy_entry_is_left_out_with_a_notice() {
    let disc = disc_of(&World::new(), &["One", "Two"]);
    let path = dump(&disc, "po")["file_path"].take();
    fill(&disc, &["Eins", "Zwei"]);
    let po = std::fs::read_to_string(text(&path)).unwrap();
    let (before, last) = po.rsplit_once("msgctxt").unwrap();
    std::fs::write(text(&path), format!("{before}#, fuzzy\nmsgctxt{last}")).unwrap();
    mentions(&disc.call("write_text", json!({"dump": path}))["notices"], "are marked fuzzy");
    assert_eq!(built_lines(&disc, 2), ["Eins", "Two"]);
}

#[test]
fn a_line_past_the_limit_is_refused_for_its_length() {
    let disc = disc_of(&World::new(), &["One", "Two"]);
    dump(&disc, "csv");
    fill(&disc, &["Eins", "Zwei"]);
    let sheet = std::fs::read_to_string(disc.world.path(SHEET)).unwrap();
    disc.world.write(SHEET, sheet.replace("Zwei", &"z".repeat(140_000)));
    mentions(disc.refuses("write_text", json!({"dump": SHEET}), "TEXT_OVERFLOW"), "has 140000 bytes");
    has(&disc.call("sheet", json!({"action": "check"}))["problems"][0], json!({"kind": "too_long", "row": 2}));
}

#[test]
fn a_check_finds_the_line_that_its_length_field_cannot_count() {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("TEXT.BIN", b"\x03One\x03Two".to_vec())]);
    world.write(".ppsspp-dfx/formats/text.yaml", "files: TEXT.BIN\ntable: {length_prefix: u8}\n");
    let disc = opened(&world, "game.iso");
    dump(&disc, "csv");
    fill(&disc, &["Eins", &"long ".repeat(60)]);
    has(&disc.call("sheet", json!({"action": "check"}))["problems"][0], json!({"kind": "too_long", "row": 2}));
}

#[test]
fn a_workbook_with_another_tab_is_kept_whole_when_its_sheet_is_rewritten() {
    let disc = disc_of(&World::new(), &["One", "Two"]);
    let path = dump(&disc, "xlsx")["file_path"].take();
    let mut book = rust_xlsxwriter::Workbook::new();
    let rows = [["id", "source", "translation"], ["PSP_GAME/USRDIR/TEXT.BIN+0x8", "One", ""]];
    book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    book.add_worksheet().write(0, 0, "Our terms").unwrap();
    let theirs = book.save_to_buffer().unwrap();
    std::fs::write(text(&path), &theirs).unwrap();
    mentions(&fill(&disc, &["Eins"])["notices"], "other tabs");
    assert!(!fill(&disc, &["Uno"]).to_string().contains("other tabs"));
    assert_eq!(std::fs::read(disc.world.path(".ppsspp-dfx/output/text/before/TEXT.BIN.whole.xlsx")).unwrap(), theirs);
}

#[test]
fn members_that_a_pattern_misses_because_they_share_a_name_are_told() {
    let world = World::new();
    let mut archive = afs(&[&table_of(&["One"], 0)[..]; 3]);
    let names = ["a.tbl", "a.tbl", "b.tbl"].map(|name| [name.as_bytes(), &[0; 43]].concat()).concat();
    let place = [archive.len(), names.len()].map(|number| (number as u32).to_le_bytes());
    archive[32..40].copy_from_slice(place.as_flattened());
    write_disc(&world, &[SparseFile::holding("D.AFS", [archive, names].concat())]);
    world.write(".ppsspp-dfx/formats/text.yaml", "files: '*.tbl'\ntable: {offset: u32}\n");
    let dumped = opened(&world, "game.iso").call("dump_text", json!({"file": "D.AFS"}));
    mentions(&dumped["notices"], "2 members, such as PSP_GAME/USRDIR/D.AFS/0");
}
