//! Fonts: describing them, and adding the glyphs and codes that a translation needs.

use super::translating::opened;
use crate::support::disc::*;
use crate::support::*;

const KANJI_FONT: &str = "files: FONT.DAT\nencoding: cp932\nfont:\n  cell: [16, 16]\n  ranges: [0x889F-0x9872]\n  \
                          pixels: {format: index1, high_bit_first: true}\n";
const KANJI: usize = 2965;

/// A disc with a table of lines in TEXT.BIN and a font in FONT.DAT, described, and a sheet of the lines.
fn game_with(lines: &[Vec<u8>], encoding: &str, font: Vec<u8>, description: &str) -> Server {
    let world = World::new();
    let ending = vec![0; if encoding == "utf-16le" { 2 } else { 1 }];
    let text = lines.iter().flat_map(|line| [&line[..], &ending].concat()).collect();
    write_disc(&world, &[SparseFile::holding("TEXT.BIN", text), SparseFile::holding("FONT.DAT", font)]);
    world.write(".ppsspp-dfx/formats/text.yaml", format!("files: TEXT.BIN\nencoding: {encoding}\ntable: {{}}\n"));
    let disc = opened(&world, "game.iso");
    disc.call("format", json!({"action": "save", "name": "main", "yaml": description}));
    disc.call("dump_text", json!({"file": "TEXT.BIN", "format": "csv"}));
    disc
}

fn translate_row(disc: &Server, row: usize, translation: &str) {
    disc.call("sheet", json!({"action": "translate", "lines": [{"row": row, "translation": translation}]}));
}

/// The text and the font.
fn built(disc: &Server) -> (Vec<u8>, Vec<u8>) {
    disc.call("write_text", json!({"dump": "TEXT.BIN.csv"}));
    let copy = opened(&disc.world, text(&disc.call("patches", json!({"action": "build"}))["file_path"]));
    (extracted(&copy, "TEXT.BIN"), extracted(&copy, "FONT.DAT"))
}

/// A face whose glyphs are frames of 16 by 16 with their own code in the second row.
fn numbered_face(characters: impl Iterator<Item = char>) -> String {
    let glyph = |it: char| {
        let code = u32::from(it);
        format!(
            "STARTCHAR x\nENCODING {code}\nDWIDTH 16 0\nBBX 16 16 0 -2\nBITMAP\nFFFF\n{code:04X}\n{}ENDCHAR\n",
            "8001\n".repeat(14)
        )
    };
    format!("STARTFONT 2.1\nPIXEL_SIZE 16\n{}", characters.map(glyph).collect::<String>())
}

fn kanji_cell(code: &[u8]) -> usize {
    let index = |lead: u8, trail: u8| usize::from(lead) * 188 + usize::from(trail) - usize::from(trail > 0x7F);
    32 * (index(code[0], code[1]) - index(0x88, 0x9F))
}

#[test]
fn thousands_of_hangul_take_the_cells_of_unused_kanji_and_keep_their_codes() {
    let original = [[0x80, 0x01]; 16].concat().repeat(KANJI);
    let untranslated = b"\x98\x72\x98\x71".to_vec();
    let disc = game_with(
        &[b"\x88\x9F".into(), b"\x88\xA0".into(), untranslated.clone()],
        "cp932",
        original.clone(),
        KANJI_FONT,
    );
    let hangul: String = ('가'..).step_by(3).take(2350).collect();
    disc.world.write("hangul.bdf", numbered_face(hangul.chars().chain(('각'..).step_by(3).take(700)).chain(['中'])));
    translate_row(&disc, 1, &hangul);
    disc.refuses("write_text", json!({"dump": "TEXT.BIN.csv"}), "TEXT_UNENCODABLE");
    has(
        &disc.call("font", json!({"action": "needs"})),
        json!({"count": KANJI, "lacks_count": 2350, "unused_count": KANJI - 3}),
    );
    has(&disc.call("font", json!({"action": "fit"})), json!({"added": 0, "lacks_count": 2350}));
    has(
        &disc.call("font", json!({"action": "fit", "face": "hangul.bdf"})),
        json!({"added": 2350, "room": KANJI - 3 - 2350}),
    );
    let (lines, font) = built(&disc);
    let shown = |font: &[u8], code: &[u8]| {
        char::from_u32(u16::from_be_bytes(*font[kanji_cell(code) + 2..].first_chunk().unwrap()).into())
    };
    assert_eq!(lines[..4700].chunks(2).filter_map(|code| shown(&font, code)).collect::<String>(), hangul);
    assert!(
        lines.ends_with(&[&untranslated[..], &[0]].concat())
            && font.ends_with(&original[..64])
            && font.len() == original.len()
    );

    translate_row(&disc, 2, "각中");
    disc.call("font", json!({"action": "fit"}));
    let (later, font) = built(&disc);
    // Only the syllable that had 中's cell makes way.
    assert_eq!(later[..4700].chunks(2).zip(lines.chunks(2)).filter(|(new, old)| new != old).count(), 1);
    let all = later[..4700].chunks(2).chain([&later[4701..4703]]).filter_map(|code| shown(&font, code));
    assert_eq!(all.collect::<String>(), format!("{hangul}각"));
    assert_eq!(later[4703..4705], [0x92, 0x86]);
    has(&disc.call("sheet", json!({"action": "check"})), json!({"count": 1, "counts": {"untranslated": 1}}));

    // The first line's own kanji was free to give, unlike those that the others need.
    translate_row(&disc, 2, &('각'..).step_by(3).take(700).collect::<String>());
    mentions(
        disc.refuses("font", json!({"action": "fit"}), "TEXT_UNENCODABLE"),
        "699 glyphs are to be added to main, which has room for 612",
    );
}

#[test]
fn a_full_sorted_list_drops_unused_glyphs_and_keeps_each_with_its_width() {
    let record = |it: char| [&(it as u16).to_le_bytes()[..], &[8, it as u8], &[it as u8 | 0x81; 8]].concat();
    let font = [
        vec![6, 0],
        "Hi!あい漢".chars().collect::<std::collections::BTreeSet<_>>().into_iter().flat_map(record).collect(),
    ]
    .concat();
    let description = "files: FONT.DAT\nencoding: utf-16le\nfont:\n  cell: [8, 8]\n  list: {at: 2, count: u16, stride: 12, code: u16}\n  \
                       widths: {at: 2, stride: 12, width: u8 at 2}\n  pixels: {at: 6, stride: 12, format: index1}\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let disc = game_with(&[utf16("漢い"), utf16("あ")], "utf-16le", font, description);
    translate_row(&disc, 1, "Hé!l");
    has(&disc.call("font", json!({"action": "fit"})), json!({"added": 2, "given_up": "い漢", "room": 0}));
    let (lines, font) = built(&disc);
    assert!(lines.starts_with(&utf16("Hé!l\0")));
    let records: Vec<_> = font[2..].chunks(12).collect();
    assert_eq!(records.iter().flat_map(|record| &record[..2]).copied().collect::<Vec<_>>(), utf16("!Hiléあ"));
    assert!([(0, '!'), (1, 'H'), (2, 'i'), (5, 'あ')].iter().all(|(index, it)| records[*index] == record(*it)));
    assert!(records[3][2] < records[4][2] && records[3][4..] != records[4][4..]);

    translate_row(&disc, 1, "");
    let problems = disc.call("sheet", json!({"action": "check", "only": "missing_glyph"}))["problems"].take();
    has(&problems[0], json!({"row": 1, "detail": "the font has given up \"い漢\""}));
}

#[test]
fn a_game_that_reads_two_bytes_a_letter_gets_them_and_keeps_its_placeholders() {
    let description = KANJI_FONT.replace("[0x889F", "[0x8260-0x8261, 0x889F");
    let disc = game_with(&[b"%d\x88\x9F".into()], "cp932", [[0x80, 0x01]; 16].concat().repeat(KANJI + 2), &description);
    translate_row(&disc, 1, "Ad%d");
    has(&disc.call("font", json!({"action": "fit", "wide": true})), json!({"added": 11}));
    let (lines, _) = built(&disc);
    assert!(lines.starts_with(b"\x82\x60\x98") && lines.ends_with(b"%d\0") && lines.len() == 7, "{lines:X?}");
}

#[test]
fn glyphs_are_replaced_from_a_picture_and_new_ones_sit_on_the_games_baseline() {
    let disc = opened(&World::new(), "demo");
    let font = "files: FONT.BIN\nencoding: cp932\nfont:\n  cell: [16, 16]\n  ranges: [0x20-0x7E]\n  advance: 8\n  \
                pixels: {at: 0x440, format: index4, width: 256}\n";
    mentions(&disc.call("format", json!({"action": "help", "name": "font"}))["yaml"], "range_table");
    let wrong = json!({"action": "check", "yaml": font.replace("0x7E", "0xFFFF")});
    mentions(disc.refuses("format", wrong, "CONFIG_INVALID"), "line 7: its codes need");
    has(
        &disc.call("format", json!({"action": "save", "name": "main", "yaml": font}))["files"][0],
        json!({"count": 95}),
    );
    let inked = |text: &str| {
        let (width, drawn) = pixels(&disc.call("sheet", json!({"action": "draw", "text": text}))["file_path"]);
        let bright = (0..).zip(drawn.chunks(4)).filter(|(_, pixel)| pixel[0] > 200);
        bright.map(|(at, _): (u32, _)| (at / width, at % width)).collect::<Vec<_>>()
    };
    disc.call("font", json!({"action": "add", "characters": "È"}));
    let (own, new) = (inked("E"), inked("È"));
    assert!(own.last().unwrap().0 == new.last().unwrap().0 && new[0].0 < own[0].0, "{own:?} {new:?}");

    let mut file = Vec::new();
    let cell: Vec<_> = (0..256).map(|at| if at == 16 * 3 + 2 { 0 } else { 255 }).collect();
    png::Encoder::new(&mut file, 16, 16).write_header().unwrap().write_image_data(&cell).unwrap();
    disc.world.write("dot.png", file);
    disc.call("font", json!({"action": "add", "characters": "E", "face": "dot.png"}));
    assert_eq!((inked("E"), inked("È")), (vec![(3, 2)], new));
    let shown = disc.call("font", json!({"action": "show", "characters": "Eé"}));
    has(&shown, json!({"advances": {"E": 8.0}, "lacks": "é"}));
}

#[test]
fn a_pgf_gives_its_coverage_and_advances() {
    let mut header = vec![0; 0x188];
    for (at, bytes) in
        [(2, &[0x88, 1][..]), (4, b"PGF0"), (0x10, &[2]), (0x14, &[1]), (0x18, &[8]), (0x1C, &[8]), (0xB6, b"A")]
    {
        header[at..][..bytes.len()].copy_from_slice(bytes);
    }
    (header[0xD4], header[0x105]) = (128, 1);
    // Two by one pixels, with every metric in a table, and then a run of two at full ink.
    let glyph: u128 = 2 << 14 | 1 << 21 | 1 << 35 | 0x3D << 42 | 0xF1 << 96;
    let file = [&header[..], &[0x50, 1, 0, 0, 0, 0, 0, 0], &[0, 0xFF, 0, 0], &[0; 4], &glyph.to_le_bytes()].concat();
    let disc = game_with(&[b"Hello".into()], "ascii", file, "files: FONT.DAT\nencoding: ascii\nfont: {}\n");
    for font in ["main", "FONT.DAT"] {
        let shown = disc.call("font", json!({"action": "show", "font": font, "characters": "AB"}));
        has(&shown, json!({"count": 1, "advances": {"A": 5.25}, "lacks": "B"}));
    }
    has(&disc.call("sheet", json!({"action": "draw", "text": "AAAA"})), json!({"width": 21}));
    mentions(disc.refuses("font", json!({"action": "fit"}), "ARGS_INVALID"), "is a PGF");
}

#[test]
fn a_line_that_still_ships_after_its_row_was_removed_keeps_its_glyphs() {
    let (lines, blank) = ([b"\x88\x9F".into(), b"\x88\xA0".into()], [[0x80, 0x01]; 16].concat());
    let disc = game_with(&lines, "cp932", blank.repeat(4), &KANJI_FONT.replace("0x9872", "0x88A2"));
    disc.world.write("hangul.bdf", numbered_face("가나다라마".chars()));
    let fit = json!({"action": "fit", "face": "hangul.bdf"});
    translate_row(&disc, 1, "가");
    translate_row(&disc, 2, "나");
    disc.call("font", fit.clone());
    built(&disc);
    disc.call("sheet", json!({"action": "translate", "lines": [{"row": 2, "remove": true}]}));
    translate_row(&disc, 1, "가다라마");
    disc.refuses("font", fit.clone(), "TEXT_UNENCODABLE");
    translate_row(&disc, 1, "다라마");
    disc.call("font", fit);
    let (lines, font) = built(&disc);
    let shown = |code: &[u8]| u16::from_be_bytes(*font[kanji_cell(code) + 2..].first_chunk().unwrap());
    let codes = lines[..6].chunks(2).chain([&lines[7..9]]);
    assert_eq!(String::from_utf16(&codes.map(shown).collect::<Vec<_>>()).unwrap(), "다라마나");
}

#[test]
fn a_line_written_alone_in_the_fitted_table_keeps_its_glyphs() {
    let (lines, blank) = ([b"\x88\x9F".into(), b"\x88\xA0".into()], [[0x80, 0x01]; 16].concat());
    let disc = game_with(&lines, "cp932", blank.repeat(4), &KANJI_FONT.replace("0x9872", "0x88A2"));
    disc.world.write("hangul.bdf", numbered_face("가나".chars()));
    let fit = json!({"action": "fit", "face": "hangul.bdf"});
    translate_row(&disc, 1, "가");
    let table = disc.call("font", fit.clone())["encoding"].take();
    disc.call("write_text", json!({"file": "TEXT.BIN", "address": "0x3", "text": "가", "encoding": table}));
    translate_row(&disc, 1, "나");
    disc.call("font", fit);
    let (lines, font) = built(&disc);
    let shown = |code: &[u8]| u16::from_be_bytes(*font[kanji_cell(code) + 2..].first_chunk().unwrap());
    assert_eq!(String::from_utf16(&[&lines[..2], &lines[3..5]].map(shown)).unwrap(), "나가");
}
