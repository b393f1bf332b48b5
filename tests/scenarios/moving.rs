//! Moving a line rewrites the pointers to it, at any depth of a file, and nothing else.

use super::translating::{LONG, booted, opened};
use crate::support::disc::*;
use crate::support::*;

const MIB: u64 = 1 << 20;

pub fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("Line {number}")).collect()
}

pub fn longer(text: &str) -> String {
    format!("{text}, and a good deal more")
}

pub fn disc_with(file: SparseFile) -> Server {
    let world = World::new();
    write_disc(&world, &[file]);
    opened(&world, "game.iso")
}

pub fn build(server: &Server) -> Value {
    let built = server.call("patches", json!({"action": "build"}));
    has(&built, json!({"skipped": []}));
    built
}

fn offset(value: u64) -> String {
    format!("0x{value:08X}")
}

#[test]
fn a_table_behind_random_data_changes_whole_and_the_data_does_not() {
    let (table, free) = (17 * MIB, 18 * MIB);
    let lines = numbered(300);
    let mut stored = table_of(&lines, table);
    // The last entry shares the line of the second.
    stored.copy_within(4..8, 4 * 299);
    let mut random = fastrand::Rng::with_seed(1);
    let mut data: Vec<u8> = (0..MIB).map(|_| random.u8(1..)).collect();
    for entry in 0..20 {
        data[4000 * entry..][..4].copy_from_slice(&stored[4 * entry..][..4]);
    }
    let pieces = vec![(0, data.clone()), (table, stored)];
    let disc = disc_with(SparseFile { name: "DATA.BIN", size: 19 * MIB, pieces });
    let place = json!({"file": "DATA.BIN", "address": offset(table), "pointers": 300, "format": "json"});
    translate(&disc.world, &disc.call("dump_text", place), |_, text| longer(text));

    let written = disc.call("write_text", json!({"dump": "sheet.json", "free_space": offset(free)}));
    has(
        &written["written"][1],
        json!({"repointed": [offset(table + 4), offset(table + 4 * 299)], "left_alone": [offset(4000)]}),
    );
    mentions(&written["notices"], "20 words");
    let built = build(&disc);
    assert!(read_added(&built, 0, data.len()) == data);
    let mut expected: Vec<_> = lines.iter().map(|line| longer(line)).collect();
    expected[299] = expected[1].clone();
    assert_eq!(lines_of_table(&built, table, 0, 300), expected);
}

#[test]
fn a_header_field_that_equals_the_first_offset_is_left_alone_whether_or_not_the_table_is_named() {
    let first_line = 24u32.to_le_bytes();
    for header in [[*b"TEXT", first_line, [3, 0, 0, 0]], [*b"TEXT", [3, 0, 0, 0], first_line]] {
        for names_table in [true, false] {
            let stored = [header.concat(), table_of(&numbered(3), 12), vec![0; 400]].concat();
            let disc = disc_with(SparseFile::holding("DATA.BIN", stored));
            let mut write = json!({"file": "DATA.BIN", "address": "0x18", "text": LONG, "free_space": "0x80"});
            if names_table {
                write["table"] = "0xC".into();
                write["pointers"] = 3.into();
            }
            has(&disc.call("write_text", write)["written"][0], json!({"repointed": ["0x0000000C"]}));
            let built = build(&disc);
            assert_eq!(read_added(&built, 0, 12), header.concat());
            assert_eq!(lines_of_table(&built, 12, 0, 3), [LONG, "Line 1", "Line 2"]);
        }
    }
}

#[test]
fn a_lone_word_with_the_right_value_is_rewritten_only_once_it_is_named() {
    let stored = [vec![7; 8], table_of(&["Alone"], 8), vec![0; 400]].concat();
    let disc = disc_with(SparseFile::holding("DATA.BIN", stored));
    let mut write = json!({"file": "DATA.BIN", "address": "0xC", "text": LONG, "free_space": "0x80"});
    mentions(disc.refuses("write_text", write.clone(), "TEXT_OVERFLOW"), "0x00000008");
    write["table"] = "0x8".into();
    disc.call("write_text", write);
    // A revision remembers the pointer.
    disc.call("write_text", json!({"file": "DATA.BIN", "address": "0xC", "text": LONG.to_uppercase()}));
    assert_eq!(lines_of_table(&build(&disc), 8, 0, 1), [LONG.to_uppercase()]);
}

#[test]
fn a_word_in_the_program_is_a_pointer_only_if_a_relocation_says_so() {
    let game = playing();
    game.call("write_memory", json!({"address": "oil", "data": symbol("title")}));
    let write = json!({"address": "title", "text": "THE VERY LAST LIGHTHOUSE", "free_space": "font+0x10000"});
    has(&game.call("write_text", write)["written"][0], json!({"left_alone": [offset(symbol("oil").into())]}));
    assert_eq!(game.word("oil"), u64::from(symbol("title")));
}

#[test]
fn a_table_where_ram_would_have_a_mirror_gives_its_own_lines() {
    let (table, decoy) = (0x430_0000, 0x410_0000);
    let pieces =
        vec![(decoy, table_of(&["Wrong one", "Wrong two"], 0)), (table, table_of(&["Right one", "Right two"], 0))];
    let disc = disc_with(SparseFile { name: "DATA.BIN", size: table + 4096, pieces });
    let place = json!({"file": "DATA.BIN", "address": offset(table), "base": offset(table), "pointers": 2});
    let dumped = disc.call("dump_text", place);
    assert_eq!(column(&dumped["entries"], "text"), json!(["Right one", "Right two"]));
    assert_eq!(column(&dumped["entries"], "address"), json!([offset(table + 8), offset(table + 18)]));
}

#[test]
fn a_line_deep_in_a_file_is_revised_and_moved_like_any_other() {
    let table = 0x640_0000;
    let pieces = vec![(table, table_of(&["The original line, in full", "Another", "And a third"], 0))];
    let disc = disc_with(SparseFile { name: "DATA.BIN", size: table + 4096, pieces });
    let mut write = json!({"file": "DATA.BIN", "address": offset(table + 12), "base": offset(table)});
    for draft in ["First draft", "Revised draft 2", "Third", "Fourth and last"] {
        write["text"] = draft.into();
        has(&disc.call("write_text", write.clone())["written"][0], json!({"budget": 26}));
    }
    assert_eq!(lines_of_table(&build(&disc), table, table, 2), ["Fourth and last", "Another"]);
    write["text"] = LONG.into();
    write["free_space"] = offset(table + 0x100).into();
    disc.call("write_text", write);
    assert_eq!(lines_of_table(&build(&disc), table, table, 2), [LONG, "Another"]);
}

#[test]
fn the_last_bytes_of_a_file_of_4_gib_are_dumped_and_moved() {
    // Elsewhere the file would not be sparse.
    if skipped_unless(cfg!(unix), "sparse files") {
        return;
    }
    let size = u64::from(u32::MAX);
    let table = size - 1023;
    let pieces = vec![(table, table_of(&numbered(3), 0))];
    let disc = disc_with(SparseFile { name: "DATA.BIN", size, pieces });
    let place =
        json!({"file": "DATA.BIN", "address": offset(table), "base": offset(table), "pointers": 3, "format": "json"});
    translate(&disc.world, &disc.call("dump_text", place.clone()), |_, text| longer(text));
    disc.refuses("write_text", json!({"dump": "sheet.json", "free_space": offset(size - 63)}), "TEXT_OVERFLOW");
    disc.call("write_text", json!({"dump": "sheet.json", "free_space": offset(size - 99)}));
    let expected: Vec<_> = numbered(3).iter().map(|line| longer(line)).collect();
    assert_eq!(column(&disc.call("dump_text", place)["entries"], "text"), json!(expected));
}

#[test]
fn a_variable_that_points_at_a_line_does_not_keep_the_dump_off_the_disc() {
    for variable in [FREE_RAM, "work"] {
        let game = playing();
        game.call("write_memory", json!({"address": variable, "data": "0x0880530C"}));
        let dumped = game.call("dump_text", json!({"address": "script+8", "pointers": 5, "format": "json"}));
        let translation = |index: usize| if index == 0 { LONG.into() } else { format!("Line {index}") };
        translate(&game.world, &dumped, |index, _| translation(index));
        game.call("write_text", json!({"dump": "sheet.json", "free_space": "0x088054F0"}));
        assert_eq!(game.word(variable), 0x0880_530C);
        let built = game.call("patches", json!({"action": "build"}));
        assert_eq!(column(&built["skipped"], "id"), json!([1]), "only the write to the variable");
        let patched = booted(&game.world, &built["file_path"]);
        for index in 0..5 {
            assert_eq!(patched.string(patched.word(&format!("script+{}", 8 + 4 * index))), translation(index));
        }
    }
}

#[test]
fn a_table_that_the_game_makes_for_itself_follows_in_ram_and_is_no_obstacle_on_the_disc() {
    let game = playing();
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "0C538008 2F538008"}));
    game.call("write_text", json!({"address": "0x0880530C", "text": LONG, "free_space": "0x088054F0"}));
    assert_eq!(game.word(FREE_RAM), 0x0880_54F0);
    let built = game.call("patches", json!({"action": "build"}));
    assert_eq!(column(&built["skipped"], "id"), json!([1]), "only the write of the table");
    let patched = booted(&game.world, &built["file_path"]);
    assert_eq!(patched.string(patched.word("script+8")), LONG);
}

#[test]
fn calls_and_servers_that_race_for_one_free_space_each_get_a_part_of_their_own() {
    let table = 2 * MIB;
    let pieces = vec![(table, table_of(&numbered(4), table))];
    let first = disc_with(SparseFile { name: "DATA.BIN", size: table + 4096, pieces });
    let second = opened(&first.world, "game.iso");
    let writes = [&first, &second, &first, &second].into_iter().zip(0..).map(|(server, line)| {
        let address = offset(table + 16 + 7 * line);
        let free_space = offset(table + 0x100);
        server.begin(
            "write_text",
            json!({"file": "DATA.BIN", "address": address, "text": LONG, "free_space": free_space}),
        )
    });
    let moved = |write: Pending| hex(&write.outcome().unwrap()["written"][0]["moved_to"]);
    let mut places: Vec<_> = writes.collect::<Vec<_>>().into_iter().map(moved).collect();
    places.sort_unstable();
    assert!(places.windows(2).all(|pair| pair[1] - pair[0] > LONG.len() as u32), "{places:X?}");
    assert_eq!(lines_of_table(&build(&first), table, 0, 4), [LONG; 4]);
}

#[test]
fn every_lui_that_reaches_one_low_half_follows_the_line() {
    let game = playing();
    let write = |address: &str, bytes: &[u8]| {
        let data: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        game.call("write_memory", json!({"address": address, "format": "hex", "data": data}))
    };
    // b +2; lui v0, 0x900; lui v0, 0x900; addiu v0, v0, 0x100; jr ra; nop
    let code = [0x1000_0002u32, 0x3C02_0900, 0x3C02_0900, 0x2442_0100, 0x03E0_0008, 0];
    write("0x09000000", &code.map(u32::to_le_bytes).concat());
    write("0x09000100", b"Short\0");
    let written = game.call("write_text", json!({"address": "0x09000100", "text": LONG, "free_space": "0x09200200"}));
    has(&written["written"][0], json!({"repointed": ["0x0900000C"]}));
    let words = ["0x09000004", "0x09000008", "0x0900000C"].map(|address| game.word(address));
    assert_eq!(words, [0x3C02_0920, 0x3C02_0920, 0x2442_0200]);
    game.refuses("write_memory", json!({"address": "0x09000000", "format": "hex", "data": "1 2 3 4"}), "ARGS_INVALID");
}
