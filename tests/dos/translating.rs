use crate::*;

const ENGLISH: &str = include_str!("../../examples/dos-game/english/lines.tsv");
const FONT: &str = include_str!("../../examples/dos-game/english/font.yaml");
const WINDOW: &str = include_str!("../../examples/dos-game/english/window.yaml");

/// With no emulator. Returns the build's result.
fn translate(server: &Server) -> Value {
    server.call("session", json!({"action": "open", "folder": "cellar"}));
    has(
        &server.call("find_text", json!({"text": "石階"}))["hits"][0],
        json!({"file": "STORY.DAT", "encoding": "big5"}),
    );
    let table =
        server.call("format", json!({"action": "propose", "file": "STORY.DAT", "encoding": "big5"}))["yaml"].take();
    for (name, yaml) in [("story", text(&table)), ("font", FONT), ("window", WINDOW)] {
        server.call("format", json!({"action": "save", "name": name, "yaml": yaml}));
    }
    let story = server.call("dump_text", json!({"file": "STORY.DAT", "format": "csv"}))["file_path"].take();
    let english = ENGLISH.lines().map(|line| line.split_once('\t').unwrap().1);
    let lines = Vec::from_iter(english.zip(1..).map(|(line, row)| json!({"row": row, "translation": line})));
    server.call("sheet", json!({"action": "translate", "lines": lines}));
    server.call("font", json!({"action": "fit"}));
    server.call("write_text", json!({"dump": story}));
    let farewell = server.call("find_text", json!({"text": "Au revoir", "encoding": "cp437$"}))["hits"][0].take();
    let line = |text| json!({"file": "CELLAR.COM", "address": farewell["offset"], "encoding": "cp437$", "text": text});
    server.refuses("write_text", line("Farewell, and we hope to see you again soon!"), "TEXT_OVERFLOW");
    server.call("write_text", line("Goodbye from the café!{0D}\n"));
    server.call("patches", json!({"action": "build"}))
}

#[test]
fn a_folder_is_translated_and_built_with_a_patch_for_each_changed_file() {
    let world = world();
    let server = serve(&world);
    let built = translate(&server);
    assert_eq!(std::path::Path::new(text(&built["patch_path"])).read_dir().unwrap().count(), 3);
    has(&server.call("sheet", json!({"action": "check"})), json!({"percent": 100.0, "problems": []}));
    mentions(world.output(&["--target", "dosbox", "check", "cellar"]), "100% done");
    mentions(
        world.output(&["--target", "dosbox", "build", "cellar", "--output", "english"]),
        text(&built["built"]["sha1"]),
    );
    if !skipped_unless(std::process::Command::new("xdelta3").arg("-V").output().is_ok(), "xdelta3") {
        let arguments = ["-dcs", "cellar/STORY.DAT", "english-patches/STORY.DAT.xdelta"];
        let applied = world.command("xdelta3").args(arguments).output().unwrap().stdout;
        assert_eq!(applied, std::fs::read(world.path("english/STORY.DAT")).unwrap());
    }
}

#[test]
fn the_built_game_shows_the_english_line_that_was_drawn_for_it() {
    need_dosbox!();
    let server = serve(&world());
    let built = translate(&server);
    let (width, drawn) =
        pixels(&server.call("sheet", json!({"action": "draw", "row": 1, "sheet": "STORY.DAT.csv"}))["file_path"]);
    server.call("session", json!({"action": "stop"}));
    let game = Game::start(server, json!({"program": built["file_path"]}));
    game.wait(20);
    let lit = |bytes: &[u8], size: usize| {
        bytes.chunks(size).filter(|pixel| pixel[..3] == [255; 3] && pixel[size - 1] == 255).count()
    };
    let screen = game.picture();
    assert!(width > 0 && lit(&drawn, 4) > 300);
    assert_eq!(lit(&screen, screen.len() / (320 * 200)), lit(&drawn, 4));
    game.tap("esc");
    game.wait(20);
    assert_eq!(game.screen_text(), "Goodbye from the café!");
}

#[test]
fn a_line_that_is_changed_in_ram_is_built_into_its_file() {
    need_dosbox!();
    let game = playing();
    let hit = game.call("find_text", json!({"text": "夜深了"}))["hits"][0].take();
    let before = game.picture();
    has(
        &game.call("dump_text", json!({"address": hit["start"], "encoding": "big5"}))["entries"][0],
        json!({"budget": 24}),
    );
    game.call("write_text", json!({"address": hit["start"], "text": "天亮了", "encoding": "big5"}));
    game.call("key_tap", json!({"text": "\n".repeat(5)}));
    game.wait(30);
    assert_ne!(game.picture(), before);
    game.call("patches", json!({"action": "label", "name": "dawn"}));
    game.call("patches", json!({"action": "undo"}));
    game.call("patches", json!({"action": "apply", "id": 1}));
    assert_eq!(game.call("patches", json!({"action": "list"}))["patches"][0]["state"], "applied");
    let built = game.call("patches", json!({"action": "build"}));
    let story = std::fs::read(format!("{}/STORY.DAT", text(&built["file_path"]))).unwrap();
    assert_eq!(story[12..19], *b"\xA4\xD1\xAB\x47\xA4\x46\0");
}

#[test]
fn the_other_actions_work_on_a_folder_too() {
    let world = world();
    let server = serve(&world);
    translate(&server);
    let ask = |tool: &str, arguments: Value| server.call(tool, arguments);
    has(&ask("disc", json!({"action": "info"})), json!({"format": "folder", "executable": "CELLAR.COM", "count": 3}));
    assert_eq!(ask("disc", json!({"action": "list", "path": "DAT"}))["count"], 2);
    assert_eq!(ask("disc", json!({"action": "search", "pattern": "41 75 20 72"}))["hits"][0]["file"], "CELLAR.COM");
    let copy = ask("disc", json!({"action": "extract", "path": "CELLAR.COM"}))["file_path"].take();
    assert_eq!(
        ask("disc", json!({"action": "replace", "path": "CELLAR.COM", "source": copy, "set": "plain"}))["count"],
        1
    );
    server.refuses("disc", json!({"action": "decrypt"}), "INVALID_PARAMETER");
    let strings =
        |encoding| column(&ask("dump_text", json!({"file": "CELLAR.COM", "encoding": encoding}))["entries"], "text");
    assert_eq!(strings("cp437$"), json!(["Goodbye from the café!{0D}\n"]));
    assert_eq!(items(&strings("cp437"))[1..3], ["STORY.DAT", "CELLAR.SAV"]);
    mentions(&ask("format", json!({"action": "help"}))["yaml"], "stride");
    assert_eq!(ask("format", json!({"action": "check"}))["texts"], 5);
    assert_eq!(
        ask("sheet", json!({"action": "glossary", "lines": [{"source": "老人", "translation": "old man"}]}))["count"],
        1
    );
    assert_eq!(ask("sheet", json!({"action": "read"}))["count"], 0);
    mentions(
        std::fs::read_to_string(text(&ask("sheet", json!({"action": "review"}))["file_path"])).unwrap(),
        "third crate",
    );
    assert_eq!(ask("font", json!({"action": "needs"}))["lacks_count"], 0);
    ask("font", json!({"action": "add", "characters": "Z"}));
    assert_eq!(ask("font", json!({"action": "show", "characters": "Z"}))["advances"]["Z"], 8.0);
    assert_eq!(ask("picture", json!({"action": "list"}))["count"], 0);
    let raw = json!({"action": "export", "file": "FONT.DAT", "address": "0x102", "format": "index1", "width": 16, "height": 16, "original": true});
    let png = ask("picture", raw)["file_path"].take();
    assert_eq!(
        ask("picture", json!({"action": "import", "file": "FONT.DAT", "address": "0x102", "source": png}))["changed"],
        0
    );
    let labels = json!([{"x": 0, "y": 0, "width": 16, "height": 16, "fill": "#000000", "text": "A"}]);
    assert_ne!(
        ask("picture", json!({"action": "letter", "file": "FONT.DAT", "address": "0x102", "labels": labels}))["changed"],
        0
    );
}

#[test]
fn the_demo_does_the_whole_job() {
    need_dosbox!();
    let said = world().output(&["--target", "dosbox", "demo"]);
    mentions(&said, "read from STORY.DAT");
    assert!(said.contains("Before: ") && said.contains("After: "));
}

#[test]
fn single_bytes_of_a_file_are_patched_and_text_over_code_is_refused() {
    let world = world();
    let server = serve(&world);
    server.call("session", json!({"action": "open", "folder": "cellar"}));
    server.call("write_memory", json!({"file": "CELLAR.COM", "address": "0x13", "data": ["12"]}));
    let read = server.call("read_memory", json!({"file": "CELLAR.COM", "address": "0x12", "length": 2}));
    assert_eq!(read["bytes"], json!(["B8", "12"]));
    let built = server.call("patches", json!({"action": "build"}))["file_path"].take();
    let mut expected = std::fs::read(world.path("cellar/CELLAR.COM")).unwrap();
    expected[0x13] = 0x12;
    assert_eq!(std::fs::read(std::path::Path::new(text(&built)).join("CELLAR.COM")).unwrap(), expected);
    let over_code = json!({"file": "CELLAR.COM", "address": "0x0", "text": "{90}", "encoding": "cp437$"});
    mentions(server.refuses("write_text", over_code, "INVALID_PARAMETER"), "not all text");
}

#[test]
fn the_strings_of_a_pascal_program_are_found_and_changed_with_no_code_moved() {
    let world = world();
    let program = |strings: &[u8]| [b"\x55\x89\xE5\xC3", strings, b"\x55\x89\xE5\xBF\x04\x01\xC3"].concat();
    world.write("pascal/GAME.COM", program(b"\x06\x8F\xAE\xAC\xAE\xE9\xEC\x08New game"));
    let server = serve(&world);
    server.call("session", json!({"action": "open", "folder": "pascal"}));
    let proposed = server.call("format", json!({"action": "propose", "file": "GAME.COM", "encoding": "cp866"}));
    let in_a_row =
        "files: GAME.COM\nencoding: cp866\ntable: {start: 4, count: 2, length_prefix: u8, terminated: false}";
    for yaml in [text(&proposed["yaml"]), in_a_row] {
        server.call("format", json!({"action": "save", "name": "game", "yaml": yaml}));
        let dump = server.call("dump_text", json!({"file": "GAME.COM"}));
        assert_eq!(column(&dump["entries"], "text"), json!(["Помощь", "New game"]));
        let first = |text| json!({"file": "GAME.COM", "address": "0x5", "text": text});
        server.refuses("write_text", first("Help me"), "TEXT_OVERFLOW");
        server.call("write_text", first("Help"));
        let built = server.call("patches", json!({"action": "build", "output": "english"}))["file_path"].take();
        let built = std::fs::read(std::path::Path::new(text(&built)).join("GAME.COM")).unwrap();
        assert_eq!(built, program(b"\x04Help\0\0\x08New game"));
    }
}

#[test]
fn a_new_save_in_its_folder_leaves_a_game_the_same() {
    let world = world();
    let open = || serve(&world).call("session", json!({"action": "open", "folder": "cellar"}))["game"].take();
    assert_eq!(open(), "cellar");
    world.write("cellar/CELLAR.SAV", "progress");
    assert_eq!(open(), "cellar");
    world.write("cellar/CELLAR.COM", b"\xC3");
    assert_ne!(open(), "cellar");
}

#[test]
fn a_string_that_dos_prints_is_found_with_its_frame_and_never_written_past_its_dollar() {
    let world = world();
    world.write("game/A.COM", b"\xCD\x21\xC3Hello there\r\n$\xC9\xCD Press a key \xCD\xBB$TEXT.DAT\0");
    let server = serve(&world);
    server.call("session", json!({"action": "open", "folder": "game"}));
    let dumped = server.call("dump_text", json!({"file": "A.COM", "encoding": "cp437$"}));
    assert_eq!(column(&dumped["entries"], "text"), json!(["Hello there{0D}\n", "╔═ Press a key ═╗"]));
    let unnamed = json!({"file": "A.COM", "address": "0x11", "text": "Key?"});
    mentions(server.refuses("write_text", unnamed, "INVALID_PARAMETER"), "cp437$");
}
