use crate::support::*;

const CLEAN: &str =
    "# 灯台\ntop_base:\n  ppsspp: 0x08804000\n  ida: 0x1000\nknown_functions:\n  draw_text: 0x1E10\nodd: [[1], null]\n";

#[test]
fn addresses_read_alike_however_they_were_saved() {
    let (server, windows) = (World::new().serve(&[]), CLEAN.replace('\n', "\r\n"));
    let utf16 = format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = CLEAN.replace("0x08804000", "08804000").replace("0x1E10", "\"0x1e10\"").replace("0x1000", "'0X1000'");
    for saved in [
        CLEAN.into(),
        format!("\u{FEFF}{windows}").into_bytes(),
        utf16,
        quoted.into(),
        encoding_rs::SHIFT_JIS.encode(CLEAN).0.into(),
    ] {
        server.world.configure("addresses.yaml", saved);
        has(
            &server.call("list_addresses", json!({})),
            json!({"count": 3, "sections": {"known_functions": {"draw_text": "0x00001E10"}, "top_base": {"ppsspp": "0x08804000"}}}),
        );
        has(
            &server.call("convert_address", json!({"address": "draw_text"})),
            json!({"original": "0x08804E10", "converted": "0x00001E10", "mode": "ppsspp_to_ida"}),
        );
    }
    has(&server.call("list_addresses", json!({"section": "odd"})), json!({"count": 1}));
    server.world.configure("addresses.yaml", "like_a_float_addr: 08804E10");
    has(&server.call("convert_address", json!({"address": "like_a_float_addr"})), json!({"original": "0x08804E10"}));
    for empty in ["", "\u{FEFF}", "# nothing\r\n"] {
        server.world.configure("addresses.yaml", empty);
        has(&server.call("convert_address", json!({"address": "0x10"})), json!({"converted": "0x08804010"}));
    }
}

#[test]
fn a_broken_file_is_named_with_its_line_and_never_taken_as_empty() {
    let server = World::new().serve(&[]);
    for (broken, line) in [
        (CLEAN.replace("  ida", "\tida"), 4),
        (CLEAN.replace("0x1E10", "0x1G"), 6),
        (CLEAN.replace("draw_text:", "draw_text"), 5),
    ] {
        server.world.configure("addresses.yaml", broken);
        mentions(server.refuses("list_addresses", json!({}), "CONFIG_INVALID"), &format!("addresses.yaml line {line}"));
    }
    has(&server.call("health", json!({})), json!({"status": "degraded"}));
}

#[test]
fn a_windows_path_means_the_same_in_any_quotes() {
    let server = World::new().bare().serve(&[]);
    server.world.write("tools/new/PPSSPP.exe", "");
    for value in
        [r"tools\new\PPSSPP.exe", r"'tools\new\PPSSPP.exe'", r#""tools\new\PPSSPP.exe""#, r#""tools\\new\\PPSSPP.exe""#]
    {
        server.world.configure("project.yaml", format!("ppsspp_exe: {value}\r\n"));
        assert!(
            std::path::Path::new(text(&server.call("health", json!({}))["ppsspp_exe"]))
                .ends_with("tools/new/PPSSPP.exe"),
            "{value}"
        );
    }
}

#[test]
fn a_name_at_two_addresses_is_announced_and_never_means_either_in_silence() {
    let game = playing();
    game.world.write("twice.sym", "08804D48 paint\n08804E10 paint\n");
    mentions(&game.call("symbols", json!({"action": "import", "path": "twice.sym"}))["notices"], "`paint`");
    for (tool, arguments) in
        [("disassemble", json!({"address": "paint"})), ("evaluate", json!({"expression": "paint+4"}))]
    {
        mentions(game.refuses(tool, arguments, "ADDR_INVALID"), "0x08804D48 and 0x08804E10");
    }
    game.call("symbols", json!({"action": "set", "address": "0x08804D48", "name": "paint_glyph"}));
    has(&game.call("disassemble", json!({"address": "paint"})), json!({"address": "0x08804E10"}));
}

#[test]
fn yaml_that_nests_without_end_is_refused_by_its_limit() {
    let server = World::new().serve(&[]);
    for opening in ["[", "{a: ", "[\n", "[']', "] {
        server.world.configure("addresses.yaml", format!("a: {}", opening.repeat(60_000)));
        mentions(server.refuses("list_addresses", json!({}), "CONFIG_INVALID"), "nests more than");
    }
}
