use crate::*;

#[test]
fn memory_is_read_and_written_in_ram_and_on_the_screen() {
    need_dosbox!();
    let game = playing();
    for address in ["5000:FFFE", "A000:0000", "0x200000"] {
        game.call("write_memory", json!({"address": address, "data": [16, "10", "ff", "0x2A"]}));
        assert_eq!(game.bytes(address, 4), [16, 16, 255, 42], "{address}");
    }
    let farewell = game.call(
        "read_memory",
        json!({"address": format!("ds:{}", Game::offset("farewell")), "length": 15, "encoding": "cp437"}),
    );
    assert_eq!(farewell["text"], "Au revoir, et à");
    let all = game.call("read_memory", json!({"address": "0:0", "length": 1 << 20}));
    assert_eq!(std::fs::read(text(&all["file_path"])).unwrap()[0xA_0000..][..5], [16, 16, 255, 42, 0xC8]);
    game.refuses("read_memory", json!({"address": "0xFFFFFFF0", "length": 32}), "MEMORY_ERROR");
    game.refuses("read_memory", json!({"address": "1234", "length": 1}), "INVALID_ADDRESS");
    game.refuses("write_memory", json!({"address": "0:0", "data": [256]}), "INVALID_PARAMETER");
}

#[test]
fn a_search_finds_text_patterns_and_a_changing_value() {
    need_dosbox!();
    let game = playing();
    let canonical = |label: &str| game.call("get_symbol", json!({"address": game.at(label)}))["address"].take();
    let found = game.call(
        "memory_search",
        json!({"start_address": "0000:0000", "length": 1 << 20, "text": "AU REVOIR", "case_sensitive": false}),
    );
    has(&found, json!({"matches": [canonical("farewell")], "scanned_bytes": 0xD_0000}));
    assert_eq!(column(&found["unreadable_regions"], "address"), json!(["A000:0000", "E000:0000"]));
    let pattern = json!({"start_address": game.at("start"), "length": 999, "pattern": [0x41, null, "??", "72"]});
    assert_eq!(game.call("memory_search", pattern)["matches"], json!([canonical("farewell")]));
    // At an odd address, as an x86 may have it.
    game.call("write_memory", json!({"address": "5000:0001", "data": ["39", "30"]}));
    assert!(items(&game.call("memory_search", json!({"value": 12345}))["matches"]).contains(&json!("5000:0001")));
    let mut scan = game.call("memory_search", json!({"value": 0}));
    for value in 1..=3 {
        game.tap("enter");
        game.wait(6);
        scan = game.call("memory_search", json!({"scan_handle": scan["scan_handle"], "value": value}));
    }
    assert_eq!(scan["matches"], json!([canonical("line")]));
}

#[test]
fn the_screen_comes_as_a_picture_as_pixels_and_as_planes() {
    need_dosbox!();
    let game = playing();
    let first = game.picture();
    let small = game.call("capture_frame", json!({"format": "rgba", "max_width": 160}));
    assert_eq!(
        (&small["height"], text(&small["rgba_base64"]).len()),
        (&json!(100), (160 * 100 * 4usize).div_ceil(3) * 4)
    );
    game.call("write_memory", json!({"address": "A000:0000", "data": [1, 2, 3, 4]}));
    let regions = [0, 3].map(|plane| json!({"plane": plane, "offset": "0", "length": 1}));
    let snapshot = game.call("vga_snapshot", json!({"regions": regions}));
    assert_eq!(column(&snapshot["regions"], "bytes_base64"), json!(["AQ==", "BA=="]));
    assert_eq!(snapshot["registers"]["sequencer"][4], "0E");
    assert_eq!(game.picture()[16..], first[16..]);
    for (port, value) in [("3C8", "C8"), ("3C9", "3F"), ("3C9", "3F"), ("3C9", "0")] {
        game.call("write_io_port", json!({"port": port, "value": value}));
    }
    // The frame that is being drawn may keep the old palette.
    game.wait(3);
    game.ask("continue_execution");
    assert_eq!(game.picture()[12 * 9..][..3], [255, 255, 0]);
    game.refuses("write_io_port", json!({"port": "20", "value": "20"}), "PORT_NOT_WRITABLE");
    game.refuses("capture_frame", json!({"format": "text"}), "CAPTURE_EMPTY");
    game.refuses("capture_composite", json!({}), "COMPOSITE_UNSUPPORTED_BACKEND");
    let large = trial("x");
    large.wait(20);
    large.refuses("capture_frame", json!({"format": "rgba"}), "FRAME_TOO_LARGE");
}

#[test]
fn code_shows_its_names_its_flow_and_its_callers() {
    need_dosbox!();
    let game = playing();
    for label in ["turn_page", "draw_scene"] {
        game.call("set_symbol", json!({"address": game.at(label), "name": label}));
    }
    game.call("set_comment", json!({"address": "turn_page", "text": "Wraps\taround."}));
    let listing = game.call("disassemble", json!({"address": "turn_page", "count": 9}))["result"].take();
    has(
        &listing[0],
        json!({"address": game.at("turn_page"), "bytes": "55", "instruction": "push bp", "label": "turn_page", "comment": "Wraps\taround."}),
    );
    assert_eq!(listing[8]["target"], "draw_scene");
    let graph = game.call("build_control_flow_graph", json!({"start_address": "turn_page", "max_blocks": 3}));
    let start = game.call("get_comment", json!({"address": "turn_page"}))["address"].take();
    assert!(graph["truncated"] == true && items(&graph["blocks"][text(&start)]["successors"]).len() == 2);
    game.break_at("draw_glyph");
    game.tap("enter");
    game.wait(9);
    let frames = game.ask("get_call_stack")["frames"].take();
    assert_eq!(
        Vec::from_iter(items(&frames)[..2].iter().map(|it| text(&it["symbol"]).split('+').next().unwrap())),
        ["draw_scene", "turn_page"]
    );
    assert_eq!(items(&frames).len(), 3);
}

#[test]
fn notes_are_kept_with_no_game_too() {
    let server = serve(&world());
    server.call("set_symbol", json!({"address": "1234:0100", "name": "main"}));
    has(&server.call("get_symbol", json!({"address": "1244:0000"})), json!({"address": "1244:0000", "name": "main"}));
    for _ in 0..2 {
        server.call("add_xref", json!({"from_address": "1000:0", "to_address": "main", "kind": "jump"}));
    }
    let xrefs =
        |direction| server.call("list_xrefs", json!({"address": "main", "direction": direction}))["xrefs"].take();
    assert_eq!(
        [xrefs("to"), xrefs("from")],
        [json!([{"from": "1000:0000", "to": "1244:0000", "kind": "jump"}]), json!([])]
    );
    assert_eq!(column(&server.call("list_symbols", json!({}))["symbols"], "name"), json!(["main"]));
    let deleted = [0; 2].map(|_| server.call("delete_symbol", json!({"address": "1244:0"}))["deleted"].take());
    assert_eq!(deleted, [true, false]);
}

#[test]
fn code_at_a_linear_address_jumps_back_to_where_it_does_in_its_segment() {
    need_dosbox!();
    let game = trial("d");
    let entry = game.ask("get_debug_status")["location"].take();
    let segment = u32::from_str_radix(text(&entry["cs"]), 16).unwrap();
    // call $-3
    game.call("write_memory", json!({"address": "cs:2440", "data": ["E8", "FA", "FF"]}));
    let code = game.call("disassemble", json!({"address": format!("0x{:X}", 16 * segment + 0x2440), "count": 1}));
    mentions(&code, "call 243D");
}
