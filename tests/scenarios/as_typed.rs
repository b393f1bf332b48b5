//! Arguments as people and models really write them.

use super::translating::opened;
use crate::support::*;

fn start_of(game: &Server, address: &str) -> Value {
    game.call("read_memory", json!({"action": "read_bytes", "address": address, "size": 1}))["address"].take()
}

#[test]
fn an_address_is_read_as_any_tool_spells_it() {
    let game = playing();
    let spellings = "$08804D48 8804D48h 0x0880_4d48 ram:08804d48 ram:0x08804d48 FUN_08804d48 LAB_08804D48 sub_8804D48 \
                     dword_8804D48 PTR_s_Hi_08804d48 z_un_08804d48 FUN_00000d48 sub_D48 $08804D00+48h 0x08804D40+8 DRAW_Glyph";
    for spelling in spellings.split(' ') {
        assert_eq!(start_of(&game, spelling), "0x08804D48", "{spelling}");
    }
    assert_eq!(start_of(&game, "$SP"), start_of(&game, "sp"));
    has(&game.call("evaluate", json!({"expression": "DAT_08804d48 + $08000000"})), json!({"value": 0x1080_4D48}));
    let serving = game.world.serve(&[]);
    has(&serving.call("convert_address", json!({"address": "loc_8804D48"})), json!({"converted": "0x00000D48"}));
    let in_file = json!({"action": "read_bytes", "size": 1, "file": "SCRIPT.BIN", "address": "$1C"});
    has(&game.call("read_memory", in_file), json!({"value": [0x82]}));
}

#[test]
fn a_number_that_could_be_decimal_or_hex_is_never_taken_in_silence() {
    let game = playing();
    mentions(game.refuses("disassemble", json!({"address": "0x08804E10-12"}), "ADDR_INVALID"), "0xC or 0x12");
    mentions(&game.call("evaluate", json!({"expression": "[coins] == 25"}))["notices"], "25 is 0x25");
    assert_eq!(game.call("evaluate", json!({"expression": "[coins+4] == 0x25"})).get("notices"), None);
}

#[test]
fn a_cheat_gives_an_address_only_if_its_first_word_has_one() {
    let server = World::new().serve(&[]);
    let cheat = |word: &str| json!({"address": word, "mode": "cwcheat_to_ppsspp"});
    for word in ["0x00001234", "0x20001234", "0x70001234"] {
        has(&server.call("convert_address", cheat(word)), json!({"ram": "0x08801234"}));
    }
    for (word, cause) in
        [("0xE1010003", "type E"), ("0x30300000", "second word"), ("0xB0000000", "no address"), ("0x08804000", "past")]
    {
        mentions(server.refuses("convert_address", cheat(word), "ADDR_INVALID"), cause);
    }
}

#[test]
fn assembly_has_comments_among_several_lines_and_separators_on_one() {
    let game = playing();
    game.call("symbols", json!({"action": "set", "address": "0x09000100", "name": "Move"}));
    let assemble = |code: &str| json!({"address": FREE_RAM, "code": code});
    for code in [
        "move v0, a0; jr ra; nop\n",
        "move v0, a0 ; it's \"right\"\r\n; li v0, 2\r\njr ra // back\r\nnop",
        ".psp\n.org 0x09000000\n.area 12\nmove v0, a0\njr ra\nnop\n.endarea",
    ] {
        let done = game.call("assemble", assemble(code));
        assert_eq!((&done["bytes_written"], done.get("notices")), (&json!(12), None), "{code}");
    }
    has(&game.call("assemble", assemble(".asciiz \"a;b\"")), json!({"bytes_written": 4}));
    mentions(&game.call("assemble", assemble("jr ra; nop\nnop"))["notices"], "`nop` follows a `;`");
    for (code, cause) in [
        (".area 4\nnop\nnop\n.endarea", "verflow"),
        (".org 0x09000004\nnop", "not the start"),
        (".endarea\nnop", "an area is"),
    ] {
        mentions(game.refuses("assemble", assemble(code), "ARGS_INVALID"), cause);
    }
}

#[test]
fn what_an_empty_argument_erases_is_quoted() {
    let game = playing();
    game.call("symbols", json!({"action": "set", "address": "coins", "comment": "gold"}));
    mentions(&game.call("symbols", json!({"action": "set", "address": "coins", "comment": ""}))["notices"], "gold");
    game.call("breakpoint", json!({"action": "set", "address": "draw_text", "condition": "a0 == 1"}));
    let update = json!({"action": "update", "address": "draw_text", "condition": "", "log_format": "", "size": 0});
    mentions(&game.call("breakpoint", update)["notices"], "It was `a0 == 1`");
}

#[test]
fn text_of_each_language_is_found_read_and_written_and_a_guess_says_so() {
    let game = playing();
    for (encoding, line, bytes, other) in [
        ("euc-kr", "안녕하세요 여러분", "BEC8B3E7C7CFBCBCBFE420BFA9B7AFBAD0", "등대"),
        ("cp950", "這裡是最後的燈塔", "B36FB8CCAC4FB3CCABE1AABABF4FB6F0", "晚安"),
        ("gb2312", "这里是最后的灯塔", "D5E2C0EFCAC7D7EEBAF3B5C4B5C6CBFE", "晚安"),
        ("1252", "Une épée spéciale", "556E6520E970E965207370E96369616C65", "5 €"),
    ] {
        game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": format!("{bytes}0000")}));
        has(&game.call("find_text", json!({"text": line, "start": FREE_RAM}))["hits"][0], json!({"address": FREE_RAM}));
        let harvest = json!({"mode": "strings", "charset": encoding, "start_addr": FREE_RAM, "end_addr": "0x09000100"});
        assert_eq!(column(&game.call("scan", harvest)["strings"], "text"), json!([line]));
        let read = game.call("read_memory", json!({"action": "read_string", "address": FREE_RAM}));
        has(&read, json!({"value": line, "encoding_guessed": true}));
        let dumped = game.call("dump_text", json!({"address": FREE_RAM}));
        assert_eq!((&dumped["entries"][0]["text"], &dumped["encoding_guessed"]), (&json!(line), &json!(true)));
        let written = game.call("write_text", json!({"address": FREE_RAM, "text": other, "encoding": encoding}));
        has(&written, json!({"encoding_guessed": null}));
        let read = json!({"action": "read_string", "address": FREE_RAM, "encoding": encoding});
        has(&game.call("read_memory", read), json!({"value": other, "encoding_guessed": null}));
        game.call("patches", json!({"action": "undo"}));
    }
}

#[test]
fn typed_text_has_whole_accents_and_its_odd_line_breaks_are_pointed_out() {
    let game = playing();
    let hit = game.call("find_text", json!({"text": "こんは\u{3099}んは"}))["hits"][0].take();
    let write = |text: &str| game.call("write_text", json!({"address": hit["start"], "text": text}));
    has(&write("か\u{3099}")["written"][0], json!({"size": 2}));
    mentions(&write("a\r\nb")["notices"], "carriage return");
    mentions(&write("a\\nb")["notices"], "two characters");
}

#[test]
fn a_hit_in_an_opened_program_goes_straight_into_xrefs() {
    let world = ferry::world();
    let disc = opened(&world, "ferry.iso");
    let hit = disc.call("find_text", json!({"text": "んちょう", "file": "EBOOT.BIN"}))["hits"][0].take();
    assert_eq!(hex(&hit["address"]) - hex(&hit["start_address"]), hex(&hit["offset"]) - hex(&hit["start"]));
    assert_eq!(disc.string(hit["start_address"].clone()), "せんちょう");
    has(&disc.call("xrefs", json!({"address": hit["start_address"]})), json!({"count": 1}));
}

#[test]
fn a_game_in_a_form_that_is_not_read_is_told_what_to_become() {
    let server = World::new().serve(&[]);
    for (start, cause) in
        [(&b"PK\x03\x04"[..], "ZIP archive"), (b"Rar!", "Unpack it"), (b"ZISO", "ZSO"), (b"DAX\0", "ISO or CSO")]
    {
        server.world.write("game.iso", [start, &[0; 99]].concat());
        for action in ["open", "start"] {
            mentions(
                server.refuses("session", json!({"action": action, "iso_path": "game.iso"}), "IMAGE_INVALID"),
                cause,
            );
        }
    }
}

#[test]
fn a_program_linked_at_zero_is_read_there_and_not_booted() {
    // lui a0, 0; addiu a0, a0, 0x10; jr ra; nop
    let code = [0x3C04_0000, 0x2484_0010, 0x03E0_0008, 0].map(u32::to_le_bytes).concat();
    let header = [0x464C_457F, 0x1_0101, 0, 0, 0x8_0002, 1, 0, 52, 0, 0, 0x20_0034, 0x28_0001, 0];
    let segment = [1, 84, 0, 84 + 32, 96, 96, 7, 16];
    let module = [&[0, 0, 1, 1][..], b"Low", &[0; 57]].concat();
    let elf = [
        &header.map(u32::to_le_bytes).concat(),
        &segment.map(u32::to_le_bytes).concat(),
        &code,
        &b"Good morning\0\0\0\0"[..],
        &module,
    ];
    let world = World::new();
    world.write("low.elf", elf.concat());
    let image = opened(&world, "low.elf");
    assert_eq!(column(&image.call("function", json!({"address": "0x0"}))["strings"], "text"), json!(["Good morning"]));
    assert_eq!(image.string(image.call("convert_address", json!({"address": "0x10"}))["ram"].take()), "Good morning");
    mentions(image.refuses("session", json!({"action": "start", "iso_path": "low.elf"}), "IMAGE_INVALID"), "linked at");
}
