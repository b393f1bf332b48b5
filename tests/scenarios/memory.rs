use crate::support::*;

#[test]
fn addresses_take_every_form_and_ambiguity_is_refused() {
    let game = playing();
    for form in [
        json!("0x088052F0"),
        json!(symbol("script")),
        json!("script"),
        json!("coins - 0x400"),
        json!("Lighthouse:0x12F0"),
        json!("088052F0"),
        json!("142627568"),
        json!("0x488052F0"),
    ] {
        has(
            &game.call("read_memory", json!({"action": "read_bytes", "address": form, "size": 4})),
            json!({"value": b"SCR0"}),
        );
    }
    for (form, cause) in [
        ("0x1", "not mapped"),
        ("scrpt", "did you mean `script`"),
        ("1234", "hex or as decimal"),
        ("0x09FFFFFE", "only 2 of the 4"),
        ("other:0x10", "Lighthouse"),
    ] {
        mentions(game.refuses("read_memory", json!({"action": "read_u32", "address": form}), "ADDR_INVALID"), cause);
    }
}

#[test]
fn strings_are_recognised_and_large_reads_go_to_a_file() {
    let game = playing();
    let read = |more: Value| {
        let mut arguments = json!({"action": "read_string", "address": FREE_RAM});
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        game.call("read_memory", arguments)
    };
    has(
        &read(json!({"address": game.word("script+8")})),
        json!({"value": FIRST_LINE, "encoding": "cp932", "truncated": false}),
    );
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "E7 81 AF E5 8F B0"}));
    has(&read(json!({})), json!({"value": "灯台", "encoding": "utf-8"}));
    has(&read(json!({"max_len": 4})), json!({"value": "灯{E5}", "truncated": true}));
    has(&read(json!({"encoding": "utf-16le", "max_len": 2})), json!({"value": "臧"}));
    has(
        &read(json!({"action": "read_bytes", "size": 2, "output": "hex"})),
        json!({"text": "0x09000000: E7 81", "value": null}),
    );
    let large = read(json!({"action": "read_bytes", "address": "0x08800000", "size": 0x80_0006}));
    assert!(large["truncated"] == true && std::fs::read(text(&large["file"])).unwrap().ends_with("灯台".as_bytes()));
}

#[test]
fn code_and_kernel_memory_need_force_to_the_byte_and_data_does_not() {
    let game = playing();
    has(
        &game.call("write_memory", json!({"address": "coins", "data": 1234})),
        json!({"bytes_written": 4, "value": "0x000004D2"}),
    );
    game.call("write_memory", json!({"address": "coins+2", "data": "-1", "format": "u8"}));
    assert_eq!(game.word("coins"), 0xFF_04D2);
    game.refuses("write_memory", json!({"address": "coins", "data": "65536", "format": "u16"}), "ARGS_INVALID");
    mentions(
        game.refuses("write_memory", json!({"address": "0x08803FFD", "data": "0"}), "PROTECTED_ADDRESS"),
        "0x08804000",
    );
    game.call("write_memory", json!({"address": "0x08803FFC", "data": "0"}));
    for address in ["0x083FFFFE", "0x88000100", "draw_text+0x20", "count_lit+0x24"] {
        game.refuses("write_memory", json!({"address": address, "data": "0"}), "PROTECTED_ADDRESS");
        game.refuses("assemble", json!({"address": address.replace("FE", "FC"), "code": "nop"}), "PROTECTED_ADDRESS");
    }
    game.call("write_memory", json!({"address": "count_lit", "data": "0x24020064", "force": true}));
    game.press("circle");
    assert_eq!(game.word("work"), 15 + 102);
}

#[test]
fn assembly_lands_whole_or_not_at_all() {
    let game = playing();
    mentions(
        game.refuses("assemble", json!({"address": FREE_RAM, "code": "li v0, 1\nfrobnicate v0"}), "ARGS_INVALID"),
        "frobnicate",
    );
    game.refuses("assemble", json!({"address": FREE_RAM, "code": "nop; .org 0x08804000; nop"}), "ARGS_INVALID");
    assert_eq!(game.word(FREE_RAM), 0);
    has(
        &game.call("assemble", json!({"address": FREE_RAM, "code": "li a0, 0x12345678\njal draw_text\nnop"})),
        json!({"bytes_written": 16}),
    );
    let listing = game.call("disassemble", json!({"address": FREE_RAM, "count": 5}));
    assert_eq!(column(&listing["instructions"], "text").as_array().unwrap()[2..], ["jal draw_text", "nop", "nop"]);
    has(&game.call("disassemble", json!({"address": "draw", "count": 500})), json!({"count": 100, "truncated": true}));
    has(
        &game.call("search_disasm", json!({"address": "_start", "match": "bnezl $v1"}))["results"][0],
        json!({"address": format!("0x{:08X}", symbol("count_lit") + 8)}),
    );
    has(
        &game.call("search_disasm", json!({"address": "_start", "match": "jal draw_text", "max_results": 2})),
        json!({"truncated": true}),
    );
}

#[test]
fn scans_find_patterns_and_strings_in_all_of_ram() {
    let game = playing();
    game.call("write_memory", json!({"address": "0x09BFFFFE", "format": "bytes", "data": "53 43 FF 30"}));
    let found = game.call("scan", json!({"mode": "pattern", "pattern": "5343??30"}));
    assert_eq!((column(&found["value"], "address"), &found["count"]), (json!(["0x088052F0", "0x09BFFFFE"]), &json!(2)));
    has(&game.call("read_memory", json!({"action": "scan", "pattern": "LIGHT", "pattern_type": "ascii", "start_addr": "0x08804000", "end_addr": "0x08806000"})), json!({"size": 1}));
    let job = game.call("scan", json!({"mode": "strings", "background": true, "end_addr": "0x08805700"}));
    mentions(&game.finished(&job)["result"]["strings"], "①油を入れる");
}

#[test]
fn value_scans_narrow_an_unknown_counter_and_a_float() {
    let game = playing();
    let range = |mut arguments: Value| {
        (arguments["mode"], arguments["end_addr"]) = ("value".into(), "0x08900000".into());
        game.call("scan", arguments)
    };
    let first = range(json!({"phase": "initial", "width": "u32"}));
    has(&first, json!({"candidates": 0x4_0000, "addresses": [], "truncated": true}));
    let handle = &first["scan_handle"];
    let narrow = |op: &str| range(json!({"phase": "narrow", "scan_handle": handle, "op": op}));
    game.press("cross");
    assert!(narrow("increased")["candidates"].as_u64() > Some(3));
    game.wait(3);
    narrow("unchanged");
    game.press("cross");
    narrow("changed");
    has(
        &range(json!({"phase": "narrow", "scan_handle": handle, "value": 14})),
        json!({"addresses": ["0x088056F0"], "values": [14], "passes": 5}),
    );
    has(&range(json!({"phase": "list", "scan_handle": handle})), json!({"candidates": 1}));
    has(&range(json!({"phase": "drop", "scan_handle": handle})), json!({"dropped": true}));
    game.refuses("scan", json!({"mode": "value", "phase": "list", "scan_handle": handle}), "ARGS_INVALID");

    range(json!({"width": "f32", "op": "gt", "value": 99}));
    game.wait(2);
    range(json!({"phase": "narrow", "op": "lt", "value": 100}));
    game.wait(2);
    has(
        &range(json!({"phase": "narrow", "op": "decreased"})),
        json!({"addresses": [format!("0x{:08X}", symbol("oil"))]}),
    );
}

#[test]
fn diffs_watches_and_probes_show_what_changed() {
    let game = playing();
    let handle =
        game.call("diff_memory", json!({"action": "snapshot", "address": "coins", "size": 16}))["handle"].take();
    game.press("cross");
    let compared = game.call("diff_memory", json!({"action": "compare", "handle": handle}));
    has(&compared, json!({"changed_count": 2}));
    has(&compared["changes"][0], json!({"address": "0x088056F0", "old": 0, "new": 7}));
    game.call("diff_memory", json!({"action": "drop", "handle": handle}));
    has(&game.call("diff_memory", json!({"action": "list"})), json!({"count": 0}));
    has(
        &game.call("watch_value", json!({"address": "vblank", "interval_frames": 2, "duration_frames": 5})),
        json!({"first_value": 21, "last_value": 26, "change_count": 3}),
    );

    game.world.configure("addresses.yaml", "state_probes:\n  money: {address: 0x088056F0, size: 1}\n  nowhere: {address: 0x10}\ngame_mode_addr: 0x0880571C");
    game.call("state_observer", json!({"action": "register", "name": "time", "address": "vblank"}));
    has(&game.call("state_observer", json!({"action": "observe"})), json!({"success_count": 2, "failure_count": 1}));
    has(
        &game.call("state_observer", json!({"action": "observe", "names": "time", "samples": 3}))["observations"][0],
        json!({"values": [26, 27, 28]}),
    );
    has(
        &game.call("frame_snapshot", json!({"probes": "money"}))["probes"]["observations"][0],
        json!({"value": "0x00000007"}),
    );
    let smoke = game.call("smoke_test", json!({}));
    assert_eq!((text(&smoke["overall_status"]), items(&smoke["checks"]).len()), ("pass", 4));
    let id = game.call("session", json!({"action": "get"}))["session_id"].take();
    assert_eq!(game.call("health", json!({"session_id": id}))["session_checks"], smoke["checks"]);
    game.call("breakpoint", json!({"action": "set", "address": "draw"}));
    has(
        &game.call("state_observer", json!({"action": "observe", "names": "time", "samples": 5}))["stop"],
        json!({"symbol": "draw"}),
    );
    game.call("state_observer", json!({"action": "clear"}));
    has(&game.call("state_observer", json!({"action": "list"})), json!({"count": 0}));
    has(&game.call("memory_map", json!({}))["mapping"], json!({"User Memory": "0x08800000-0x0A000000"}));
    has(
        &game.call("memory_info_search", json!({"match": "script.bin"}))["regions"][0],
        json!({"address": "0x088052F0", "size": 1024}),
    );
}

#[test]
fn a_compiling_core_shows_no_markers_and_still_stops_and_filters() {
    if skipped_unless(real_ppsspp().is_some(), "real PPSSPP") {
        return;
    }
    let code = |game: &Server| {
        game.call("diff_memory", json!({"action": "snapshot", "start": "_start", "end": "module_info"}))["checksum"]
            .take()
    };
    let plain = code(&playing());
    for core in ["jit", "ir"] {
        let game = World::new().serve(&[]);
        game.call("session", json!({"action": "start", "iso_path": "demo", "core": core, "paused": true}));
        game.learn_symbols();
        game.wait(20);
        has(&game.wait(10), json!({"frame": 30}));
        assert_eq!(code(&game), plain);
        has(&game.call("evaluate", json!({"expression": "[draw]"})), json!({"value": game.word("draw")}));
        game.call("breakpoint", json!({"action": "set", "address": "draw_glyph", "condition": "a2 == 0x82B1"}));
        has(&game.wait(5)["stop"], json!({"symbol": "draw_glyph"}));
        assert_eq!(game.register("a2"), 0x82B1, "{core}");
        has(&game.step("into"), json!({"symbol": "draw_glyph+0x4"}));
    }
}

#[test]
fn bytes_are_written_in_the_form_that_the_caller_names() {
    let game = playing();
    let write = |format, data| game.call("write_memory", json!({"address": FREE_RAM, "format": format, "data": data}));
    has(&write("hex", "AAAAAAAA"), json!({"bytes_written": 4, "notices": null}));
    assert_eq!(game.word(FREE_RAM), 0xAAAA_AAAA);
    has(&write("base64", "AAAAAAAA"), json!({"bytes_written": 6}));
    assert_eq!(game.word(FREE_RAM), 0);
    mentions(&write("bytes", "AAAAAAAA")["notices"], "base64");
    game.refuses("write_memory", json!({"address": FREE_RAM, "format": "hex", "data": "AQID"}), "ARGS_INVALID");
}
