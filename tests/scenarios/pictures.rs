//! Pictures: listing, exporting, importing and lettering them, and finding the file of one on screen.

use super::translating::opened;
use crate::support::disc::*;
use crate::support::*;

const TITLE: &str = "PSP_GAME/USRDIR/DATA.AFS/1";

fn png(width: u32, colour: png::ColorType, rows: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, (rows.len() / colour.samples()) as u32 / width);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(rows).unwrap();
    file
}

fn built(disc: &Server) -> Server {
    opened(&disc.world, text(&disc.call("patches", json!({"action": "build"}))["file_path"]))
}

fn exported(disc: &Server, mut arguments: Value) -> Vec<u8> {
    arguments["action"] = "export".into();
    pixels(&disc.call("picture", arguments)["file_path"]).1
}

#[test]
fn a_png_goes_back_as_it_came_and_builds_follow_its_edits() {
    let disc = opened(&ferry::world(), "ferry.iso");
    let export = disc.call("picture", json!({"action": "export", "file": "DATA.AFS/1"}));
    has(&export, json!({"width": 256, "height": 32, "format": "gim index8"}));
    let import = |source: &Value| json!({"action": "import", "file": "DATA.AFS/1", "source": source});
    let outside = tempfile::NamedTempFile::new().unwrap();
    mentions(disc.refuses("picture", import(&json!(outside.path())), "PATH_FORBIDDEN"), "Use a path inside");
    let imported = disc.call("picture", import(&export["file_path"]));
    has(&imported, json!({"changed": 0, "source": ".ppsspp-dfx/sources/DATA.AFS_1.png"}));
    let same = disc.call("patches", json!({"action": "build"}));
    assert_eq!(same["built"], same["original"]);

    let (_, mut edited) = pixels(&export["file_path"]);
    edited.copy_within(4 * 256 * 31.., 0);
    disc.world.write(text(&imported["source"]), png(256, png::ColorType::Rgba, &edited));
    assert_eq!(exported(&built(&disc), json!({"file": TITLE})), edited);

    edited[..4].copy_from_slice(&[0, 255, 0, 255]);
    disc.world.write("green.png", png(256, png::ColorType::Rgba, &edited));
    let mut green = import(&"green.png".into());
    has(&disc.call("picture", green.clone()), json!({"changed": 256, "inexact": 1}));
    green["new_palette"] = true.into();
    has(&disc.call("picture", green), json!({"inexact": 0}));
    assert_eq!(exported(&built(&disc), json!({"file": TITLE})), edited);
    assert_eq!(exported(&disc, json!({"file": TITLE, "original": true})), pixels(&export["file_path"]).1);

    disc.world.write("small.png", png(2, png::ColorType::Rgb, &[0; 18]));
    let refusal = disc.refuses("picture", import(&"small.png".into()), "ARGS_INVALID");
    mentions(refusal, "2x3 pixels, and the game's picture has 256x32");
}

#[test]
fn lettering_is_a_source_that_can_be_reworded_and_taken_back() {
    let disc = opened(&ferry::world(), "ferry.iso");
    let original = exported(&disc, json!({"file": TITLE}));
    let letter = |label: Value| json!({"action": "letter", "file": TITLE, "labels": [label]});
    let cleared = disc.call("picture", letter(json!({"x": 16, "width": 224, "fill": "rows"})));
    let rows = pixels(&cleared["file_path"]).1;
    assert!(rows.chunks(4 * 256).all(|row| row.chunks(4).all(|pixel| *pixel == row[..4])) && rows != original);

    let first = disc.call("picture", letter(json!({"x": 16, "width": 224, "text": "Night Boat", "outline": "black"})));
    has(&first, json!({"patch_id": 1, "source": cleared["source"]}));
    let source = std::fs::read_to_string(disc.world.path(text(&first["source"]))).unwrap();
    disc.world.write(text(&first["source"]), source.replace("Night Boat", "Ferry"));
    let reworded = exported(&built(&disc), json!({"file": TITLE}));
    let direct = disc.call("picture", letter(json!({"x": 16, "width": 224, "text": "Ferry", "outline": "black"})));
    assert!(
        reworded == pixels(&direct["file_path"]).1 && reworded != pixels(&first["file_path"]).1 && reworded != rows
    );

    disc.refuses("picture", letter(json!({"text": "A title that is far too long", "size": 30})), "TEXT_OVERFLOW");
    disc.refuses("picture", letter(json!({"text": "夜"})), "TEXT_UNENCODABLE");
    mentions(
        disc.refuses("picture", letter(json!({"x": 250, "width": 9, "fill": "black"})), "ARGS_INVALID"),
        "256 by 32",
    );
    disc.call("picture", letter(json!({"x": 16, "width": 224})));
    assert_eq!(exported(&disc, json!({"file": TITLE})), original);
}

#[test]
fn pictures_are_found_inside_archives_and_other_files_and_shown_a_page_at_a_time() {
    let world = World::new();
    let title = extracted(&opened(&ferry::world(), "ferry.iso"), TITLE);
    let dot = png(2, png::ColorType::Rgba, &[9, 9, 9, 0, 1, 2, 3, 255]);
    let glued = [b"private header..", &title[..], &dot, b"TIM2 is only mentioned here"].concat();
    let files = [("A.AFS", afs(&[&gzip(&dot)[..]; 31])), ("B.BIN", glued.clone()), ("C.GIM", title[..200].into())];
    write_disc(&world, &files.map(|(name, bytes)| SparseFile::holding(name, bytes)));
    let disc = opened(&world, "game.iso");
    let first = disc.call("picture", json!({"action": "list", "file": "USRDIR"}));
    has(&first, json!({"count": 33, "truncated": true, "cursor": 30}));
    mentions(&first["note"], "C.GIM: the GIM picture cannot be read: it is cut short");
    let rest = disc.call("picture", json!({"action": "list", "file": "USRDIR", "cursor": 30}))["pictures"].take();
    assert_eq!(column(&rest, "address"), json!([null, "0x00000010", format!("0x{:08X}", 16 + title.len())]));

    // An editor has dropped the alpha, which the unchanged pixel keeps.
    world.write("dot.png", png(2, png::ColorType::Rgb, &[9, 9, 9, 7, 7, 7]));
    mentions(
        &disc.call("picture", json!({"action": "import", "file": "A.AFS/5", "source": "dot.png"}))["notices"],
        "no alpha",
    );
    disc.call(
        "picture",
        json!({"action": "letter", "file": "B.BIN", "address": "0x10", "labels": [{"fill": "white"}]}),
    );
    let copy = built(&disc);
    assert_eq!(exported(&copy, json!({"file": "A.AFS/5"})), [9, 9, 9, 0, 7, 7, 7, 255]);
    let changed = extracted(&copy, "B.BIN");
    assert!(changed != glued && changed[..0x90] == glued[..0x90] && changed[0x2090..] == glued[0x2090..]);
}

#[test]
fn the_list_and_an_enlarged_copy_show_what_was_lettered() {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("A.PNG", png(2, png::ColorType::Rgb, &[9, 9, 9, 7, 7, 7]))]);
    let disc = opened(&world, "game.iso");
    let listed =
        |original| pixels(&disc.call("picture", json!({"action": "list", "original": original}))["file_path"]).1;
    let before = listed(false);
    let red = json!({"action": "letter", "file": "A.PNG", "labels": [{"fill": "#FF0000"}], "zoom": 2});
    let lettered = disc.call("picture", red);
    let enlarged = text(&lettered["file_path"]).replace(".png", "-x2.png");
    mentions(&lettered["notices"], "-x2.png");
    assert_eq!(pixels(&enlarged.into()).1, [255, 0, 0, 255].repeat(8));
    assert!(listed(false) != before && listed(true) == before);
    has(&disc.call("patches", json!({"action": "list"}))["patches"][0], json!({"changes": 1}));
}

#[test]
fn raw_pixels_go_back_as_they_were_exported() {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("RAW.BIN", vec![0xEE, 1, 2, 3, 0, 4, 5, 6, 0, 0xEE])]);
    let disc = opened(&world, "game.iso");
    let raw = json!({"file": "RAW.BIN", "address": "1", "format": "8888", "width": 1, "height": 2, "flipped": true});
    assert_eq!(pixels(&disc.call("view_image", raw.clone())["file_path"]).1, [4, 5, 6, 255, 1, 2, 3, 255]);
    assert_eq!(exported(&disc, raw), [4, 5, 6, 255, 1, 2, 3, 255]);
    world.write("new.png", png(1, png::ColorType::Grayscale, &[7, 8]));
    disc.call("picture", json!({"action": "import", "file": "RAW.BIN", "address": "1", "source": "new.png"}));
    assert_eq!(extracted(&built(&disc), "RAW.BIN"), [0xEE, 8, 8, 8, 0, 7, 7, 7, 0, 0xEE]);
}

#[test]
fn a_texture_on_screen_leads_to_its_file() {
    let game = ferry::start(&ferry::world(), "ferry.iso");
    let on_screen = || game.call("picture", json!({"action": "on_screen"}))["pictures"][0].take();
    has(&on_screen(), json!({"file": TITLE, "format": "gim index8"}));
    ferry::tap(&game, "cross");
    let font = json!({"file": "PSP_GAME/USRDIR/DATA.AFS/2", "address": "0x00000410", "format": "index4", "palette": "0x00000010"});
    has(&on_screen(), font);
}
