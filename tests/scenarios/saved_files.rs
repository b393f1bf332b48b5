//! Tables, symbols and sheets as editors and other tools save them.

use super::translating::opened;
use crate::support::disc::*;
use crate::support::*;
use std::io::Write;

fn with_table(table: impl AsRef<[u8]>, stored: &str) -> Server {
    let game = playing();
    game.world.write(".ppsspp-dfx/tables/t.tbl", table);
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": stored}));
    game
}

fn dumped(game: &Server, encoding: &str) -> Value {
    game.call("dump_text", json!({"address": FREE_RAM, "size": 8, "encoding": encoding}))
}

#[test]
fn a_table_that_is_not_utf8_says_how_it_was_read_until_the_project_names_its_encoding() {
    let game = with_table(b"01=\xC4\r\n/FF\r\n", "01FFFFFFFFFFFFFF");
    mentions(&dumped(&game, "t")["notices"], "t.tbl is not UTF-8, and was read as Shift-JIS");
    game.world.configure("project.yaml", "text_encoding: Windows-1252");
    let read = dumped(&game, "t");
    assert_eq!((column(&read["entries"], "text"), read.get("notices")), (json!(["Ä"]), None));
    game.world.configure("project.yaml", "\ntext_encoding: ansi");
    mentions(
        game.refuses("dump_text", json!({"address": FREE_RAM, "encoding": "t"}), "CONFIG_INVALID"),
        "project.yaml line 2",
    );
}

#[test]
fn a_table_with_the_name_of_an_encoding_is_used_or_named() {
    let game = with_table("", "41FF000000000000");
    for name in ["Shift-JIS", "big5", "cp932"] {
        game.world.write(format!(".ppsspp-dfx/tables/{name}.tbl"), "41=z\n/FF");
    }
    for name in ["shift-jis", "big5", "cp932.tbl"] {
        assert_eq!(dumped(&game, name)["entries"][0]["text"], "z");
    }
    mentions(&dumped(&game, "cp932")["notices"], "give `cp932.tbl`");
    let found = game.call("find_text", json!({"text": "灯台"}));
    assert!(found["count"] != 0 && found["notices"].to_string().contains("t.tbl has no entries"), "{found}");
}

#[test]
fn a_shorter_line_leaves_no_letters_behind_it_and_has_one_end() {
    let game = with_table("00=x\n01=y\n/FE=<end>\\n", "01010101FE0000FE");
    let written = game.call("write_text", json!({"address": FREE_RAM, "text": "y<end>", "encoding": "t"}));
    assert_eq!((&written["written"][0]["size"], written.get("notices")), (&json!(1), None));
    let entries = dumped(&game, "t")["entries"].take();
    assert_eq!((column(&entries, "text"), &entries[1]["address"]), (json!(["y", "xx"]), &json!("0x09000005")));
}

#[test]
fn a_table_that_marks_no_end_says_so_and_costs_no_string() {
    let game = with_table("41=A\nFD=<EOS>", "41FD4141FD000000");
    mentions(&dumped(&game, "t")["notices"], "`/FD=<EOS>`");
    let write = json!({"address": FREE_RAM, "text": "AAA", "encoding": "t"});
    mentions(game.refuses("write_text", write, "ARGS_INVALID"), "runs on past <EOS>");
}

#[test]
fn symbols_come_packed_in_any_case_and_several_to_a_place() {
    let game = World::new().serve(&[]);
    game.call("session", json!({"action": "open", "iso_path": "demo"}));
    let import = |bytes: &[u8]| {
        game.world.write("names", bytes);
        game.call("symbols", json!({"action": "import", "path": "names"}))
    };
    let address = |name: &str| game.call("convert_address", json!({"address": name}))["ram"].take();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(b".text\n.module 2 08900000 00016b80 Lighthouse\n00000d48 000000c8 2 1 glyph\n").unwrap();
    import(&packer.finish().unwrap());
    assert_eq!(address("Glyph"), "0x08804D48");

    let script = b"STACK = 0x4000;\n_ftext = 0x08804000;\nmain = 0x08804000;\nHp = 0x08804010;\nHP = 0x08804020;\n";
    has(&import(script), json!({"count": 4, "skipped": 1}));
    assert_eq!(["_ftext", "MAIN", "HP"].map(address), ["0x08804000", "0x08804000", "0x08804020"]);
    mentions(game.refuses("disassemble", json!({"address": "hp"}), "ADDR_INVALID"), "`Hp` at 0x08804010 or `HP`");
    let listed = game.call("symbols", json!({"action": "list", "address": "main"}));
    assert_eq!(column(&listed["symbols"], "name"), json!(["_ftext", "main"]));
    has(&game.call("convert_address", json!({"address": "0x08804000"})), json!({"symbol": "main"}));
    has(&game.call("symbols", json!({"action": "export"})), json!({"count": 5}));
    mentions(&import(b"\xEF\xBB\xBF\r\n")["notices"], "has no symbols");
}

/// Two files with the same line, each dumped in this format.
fn twins(format: &str) -> (Server, [String; 2]) {
    let world = World::new();
    let line = || encoding_rs::SHIFT_JIS.encode("ばんごはんです\0").0.to_vec();
    write_disc(&world, &[SparseFile::holding("A.BIN", line()), SparseFile::holding("B.BIN", line())]);
    let disc = opened(&world, "game.iso");
    let dumps = ["A.BIN", "B.BIN"].map(|file| {
        let dumped = disc.call("dump_text", json!({"file": file, "format": format}));
        std::fs::read_to_string(text(&dumped["file_path"])).unwrap()
    });
    (disc, dumps)
}

fn built_b(disc: &Server, name: &str, sheet: &str) -> (Vec<u8>, Value) {
    disc.world.write(name, sheet);
    let written = disc.call("write_text", json!({"dump": name}));
    let copy = opened(&disc.world, text(&disc.call("patches", json!({"action": "build"}))["file_path"]));
    (extracted(&copy, "B.BIN").split(|byte| *byte == 0).next().unwrap().into(), written["notices"].clone())
}

#[test]
fn a_po_file_goes_to_its_own_file_whatever_became_of_its_header() {
    let (disc, [first, second]) = twins("po");
    let filled = |text: &str| format!("{}msgstr \"{text}\"\n", second.trim_end().strip_suffix("msgstr \"\"").unwrap());
    let without = |po: String, header: &str| po.replace(&format!("X-Emuprobe-{header}"), "X-Gone-");
    assert_eq!(built_b(&disc, "fr.po", &without(filled("Un"), "Version")).0, b"Un");
    assert_eq!(built_b(&disc, "B.BIN.po", &without(filled("Deux"), "")).0, b"Deux");
    for (po, cause) in [(without(filled("x"), ""), "could be a dump of"), (first + &filled("x"), "several dumps")] {
        disc.world.write("other.po", po);
        mentions(disc.refuses("write_text", json!({"dump": "other.po"}), "CONFIG_INVALID"), cause);
    }
    let refusal = disc.refuses("write_text", json!({"dump": "fr.po", "file": "A.BIN"}), "ARGS_INVALID");
    assert!(refusal.contains("USRDIR/B.BIN") && refusal.contains("A.BIN"), "{refusal}");
    disc.call("write_text", json!({"dump": "fr.po", "file": "b.bin", "text": "", "address": ""}));
}

#[test]
fn line_breaks_and_accents_in_a_sheet_mean_what_their_writer_meant() {
    let (disc, [_, csv]) = twins("csv");
    let apart = csv.replace('ば', "は\u{3099}");
    let (bytes, notices) = built_b(&disc, "b.csv", &apart.replace("です,", "です,か\u{3099}\\nB"));
    assert!(bytes == b"\x82\xAA\nB" && notices.to_string().contains("read as a line break"), "{bytes:?} {notices}");

    let (disc, [_, json]) = twins("json");
    let filled = |translation: &str| json.replace("\"translation\": \"\"", translation);
    assert_eq!(built_b(&disc, "b.json", &filled(r#""translation": "A\r\nB""#)).0, b"A\nB");
    disc.world.write("b.json", filled(r#""english": "Supper""#));
    mentions(disc.refuses("write_text", json!({"dump": "b.json"}), "ARGS_INVALID"), "Its `english` is not read");
}
