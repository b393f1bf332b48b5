use crate::support::*;

pub const LONG: &str = "Good evening. This is the last lighthouse\nthat still has a keeper.";

pub fn opened(world: &World, path: &str) -> Server {
    let server = world.serve(&[]);
    server.call("session", json!({"action": "open", "iso_path": path}));
    server
}

pub fn booted(world: &World, path: &Value) -> Server {
    let game = world.serve(&[]);
    game.call("session", json!({"action": "start", "iso_path": path, "paused": true}));
    game.wait(20);
    game
}

fn screen_soon(game: &Server) -> Vec<u8> {
    game.wait(3);
    game.screen()
}

#[test]
fn the_whole_job_from_a_line_on_screen_to_a_patched_disc() {
    let game = playing();
    let japanese = game.screen();
    let hit = game.call("find_text", json!({"text": "最後の灯台"}))["hits"][0].take();
    has(&hit, json!({"encoding": "cp932", "text": FIRST_LINE}));
    let line = &hit["start"];
    has(
        &game.call("origin", json!({"address": line})),
        json!({"file": "PSP_GAME/USRDIR/SCRIPT.BIN", "offset": "0x0000001C", "method": "read_tag", "confidence": "certain"}),
    );
    let reader = game.call("trace_memory_access", json!({"address": line, "size": 1}))["hits"][0]["pc"].take();
    has(&game.call("function", json!({"address": reader})), json!({"name": "draw_text"}));

    mentions(game.refuses("write_text", json!({"address": line, "text": LONG}), "TEXT_OVERFLOW"), "by 32 bytes");
    mentions(
        game.refuses("write_text", json!({"address": line, "text": "Ça va, señor"}), "TEXT_UNENCODABLE"),
        "'Ç' (U+00C7), 'ñ'",
    );
    game.refuses("write_text", json!({"address": line, "text": LONG, "free_space": "title"}), "TEXT_OVERFLOW");
    has(
        &game.call("write_text", json!({"address": line, "text": LONG, "free_space": FREE_RAM}))["written"][0],
        json!({"moved_to": FREE_RAM, "repointed": ["0x088052F8"]}),
    );
    assert!(screen_soon(&game) != japanese);
    has(&game.call("patches", json!({"action": "build"})), json!({"count": 0, "file_path": null}));
    game.call("patches", json!({"action": "undo"}));
    assert!(screen_soon(&game) == japanese);

    game.call("write_text", json!({"address": line, "text": "Hi"}));
    has(
        &game.call("write_text", json!({"address": line, "text": "Good evening, traveller."}))["written"][0],
        json!({"budget": 34}),
    );
    let english = screen_soon(&game);
    let built = game.call("patches", json!({"action": "build"}));
    has(&built, json!({"count": 2, "skipped": []}));
    let patched = booted(&game.world, &built["file_path"]);
    assert_eq!(patched.string(line.clone()), "Good evening, traveller.");
    assert!(patched.screen() == english && english != japanese);
}

#[test]
fn an_overflow_offers_no_zeros_and_the_free_space_that_the_user_names_takes_the_text() {
    let game = playing();
    let line = game.word("script+8");
    let refusal = game.refuses("write_text", json!({"address": line, "text": LONG}), "TEXT_OVERFLOW");
    assert_eq!(refusal.matches("0x").count(), 1, "{refusal}");
    game.call("write_text", json!({"address": line, "text": LONG, "free_space": "0x088053B0"}));
    let dumped = game.call("dump_text", json!({"address": "script+8", "pointers": 6}));
    assert_eq!(items(&column(&dumped["entries"], "text"))[3..], ["光が海をてらした。ありがとう！", LONG]);
    mentions(&dumped["note"], "at indices [5]");
}

#[test]
fn a_build_carries_moved_text_repointed_pairs_and_relocated_code() {
    let game = playing();
    game.call("write_text", json!({"address": game.word("script+8"), "text": LONG, "free_space": "script+0x200"}));
    game.call(
        "write_text",
        json!({"address": "title", "text": "THE VERY LAST LIGHTHOUSE", "free_space": "font+0x10000"}),
    );
    let call =
        game.call("search_disasm", json!({"address": "draw", "match": "jal draw_place"}))["results"][0]["address"]
            .take();
    game.call("assemble", json!({"address": call, "code": "jal draw_coins", "force": true}));
    let expected = screen_soon(&game);
    let variable = game.call("write_memory", json!({"address": "work", "data": "5"}));
    let built = game.call("patches", json!({"action": "build"}));
    assert_eq!(column(&built["skipped"], "id"), json!([4]), "{built} {variable}");
    assert!(booted(&game.world, &built["file_path"]).screen() == expected);

    game.step("reset");
    game.wait(20);
    assert_eq!(
        column(&game.call("patches", json!({"action": "list"}))["patches"], "state"),
        json!(["absent", "absent", "absent", "absent"])
    );
    has(&game.call("patches", json!({"action": "apply"})), json!({"count": 4}));
    assert!(screen_soon(&game) == expected);
    game.press("circle");
    game.refuses("patches", json!({"action": "undo", "id": 4}), "VERIFY_MISMATCH");
}

#[test]
fn exports_hold_the_writes_and_game_text_stays_text() {
    let game = playing();
    game.call("write_text", json!({"address": "title+1", "text": "\n.close\n_L 1"}));
    let export = |format| {
        std::fs::read_to_string(text(&game.call("patches", json!({"action": "export", "format": format}))["file_path"]))
            .unwrap()
    };
    let (cheat, source) = (export("cwcheat"), export("armips"));
    assert!(cheat.starts_with("_S EMUP-00001\n") && !cheat.contains("\n_L 1"));
    mentions(cheat, "\n_L 0x000052C5 0x0000000A\n_L 0x100052C6 0x0000632E\n_L 0x200052C8 0x65736F6C\n");
    assert_eq!(source.matches("\n.close").count(), 1);
    mentions(source, ".open \"PSP_GAME/SYSDIR/EBOOT.BIN\", 0\n.orga 0x1325\n.byte 0x0A, 0x2E");
}

#[test]
fn relative_search_gives_a_table_that_reads_and_writes_the_private_encoding() {
    let game = playing();
    has(&game.call("find_text", json!({"text": "LANTERN ROOM", "end": "0x08900000"})), json!({"count": 0}));
    let found = game.call(
        "find_text",
        json!({"text": "LANTERN ROOM", "relative": true, "save_table": "place", "end": "0x08900000"}),
    );
    assert_eq!(hex(&found["hits"][0]["address"]), symbol("place"));
    has(
        &game.call("find_text", json!({"text": "ROOM", "where": "disc"}))["hits"][0],
        json!({"file": "PSP_GAME/SYSDIR/EBOOT.BIN", "encoding": "place.tbl"}),
    );
    game.call("write_text", json!({"address": "place", "text": "BAY", "encoding": "place"}));
    has(
        &game.call("read_memory", json!({"action": "read_bytes", "address": "place", "size": 4})),
        json!({"value": [0x0B, 0x0A, 0x22, 0xFF]}),
    );
}

#[test]
fn text_is_found_in_each_encoding_by_name() {
    let game = playing();
    let names = ["utf-8", "cp932", "fullwidth", "utf-16le", "utf-16be", "euc-jp", "gbk"];
    for (name, address) in names.iter().zip((0x0900_0000..).step_by(64)) {
        game.call("write_memory", json!({"address": address, "format": "bytes", "data": "01".repeat(20)}));
        game.call("write_text", json!({"address": address, "text": "港A海", "encoding": name}));
    }
    assert_eq!(
        column(&game.call("find_text", json!({"text": "港A海", "start": FREE_RAM}))["hits"], "encoding"),
        json!(names)
    );
}

#[test]
fn a_dump_is_lossless_and_a_po_file_saved_on_windows_imports() {
    let game = playing();
    game.call("write_memory", json!({"address": game.word("script+16"), "format": "bytes", "data": "F0 40 01 22"}));
    let dumped = game.call("dump_text", json!({"address": "script+8", "pointers": 5, "format": "po"}));
    has(&dumped["entries"][0], json!({"text": FIRST_LINE, "budget": 34, "referrers": ["0x088052F8"]}));
    assert!(text(&dumped["entries"][2]["text"]).starts_with("{F040}{01}\"プ"));
    assert_eq!(column(&dumped["entries"], "index"), json!([0, 1, 2, 3, 4]));
    // From the table's own start, which no terminator parts from the first line.
    let range = game.call("dump_text", json!({"address": "script+8", "size": 0x200}));
    for field in ["address", "text", "budget", "referrers"] {
        assert_eq!(column(&range["entries"], field), column(&dumped["entries"], field));
    }

    let before = game.ram_checksum();
    let path =
        game.call("dump_text", json!({"address": "script+8", "pointers": 5, "format": "json"}))["file_path"].take();
    let mut file: Value = serde_json::from_slice(&std::fs::read(text(&path)).unwrap()).unwrap();
    file["entries"].as_array_mut().unwrap().iter_mut().for_each(|entry| entry["translation"] = entry["text"].clone());
    game.world.write("same.json", file.to_string());
    has(&game.call("write_text", json!({"dump": "same.json"})), json!({"count": 5}));
    assert_eq!(game.ram_checksum(), before);

    let po = std::fs::read_to_string(text(&dumped["file_path"]))
        .unwrap()
        .replacen("です。\"\nmsgstr \"\"", "です。\"\nmsgstr \"\"\n\"Say \\\"hi\\\"\"", 1)
        .replace('\n', "\r\n");
    game.world.write("lines.po", format!("\u{FEFF}{po}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    has(&game.call("write_text", json!({"dump": "lines.po"})), json!({"count": 1, "skipped": 4}));
    assert_eq!(game.string(game.word("script+8")), "Say \"hi\"");
}

#[test]
fn an_opened_image_is_read_and_translated_with_no_emulator() {
    let world = World::new();
    world.write("game.chd", include_bytes!("../data/demo.chd"));
    let disc = opened(&world, "game.chd");
    has(
        &disc.call("disc", json!({"action": "info"})),
        json!({"format": "chd", "id": "EMUP00001", "title": "The Last Lighthouse", "encrypted": false}),
    );
    assert_eq!(
        column(&disc.call("disc", json!({"action": "list", "path": "usrdir"}))["files"], "size"),
        json!([5120, 66624, 1024])
    );
    has(
        &disc.call("disc", json!({"action": "search", "pattern": "53 43 ?? 30"})),
        json!({"hits": [{"file": "PSP_GAME/USRDIR/SCRIPT.BIN", "offset": "0x00000000"}]}),
    );
    has(
        &disc.call("origin", json!({"address": symbol("title")})),
        json!({"method": "executable", "offset": "0x00001324", "confidence": "certain"}),
    );
    has(
        &disc.call("convert_address", json!({"address": "0x1324", "mode": "file_to_ppsspp"})),
        json!({"ram": "0x088052C4", "module": "Lighthouse:0x000012C4", "cwcheat": "0x000052C4"}),
    );
    disc.refuses("write_memory", json!({"address": symbol("title"), "data": "1"}), "NEEDS_EMULATOR");

    let program = disc.call("disc", json!({"action": "extract", "path": "EBOOT.BIN"}))["file_path"].take();
    let (live, listing) = (playing(), json!({"address": "0x08804000", "count": 100}));
    let words = |server: &Server| column(&server.call("disassemble", listing.clone())["instructions"], "encoding");
    assert_eq!(words(&opened(&world, text(&program))), words(&live));
    let ram =
        live.call("read_memory", json!({"action": "read_bytes", "address": "0x08800000", "size": 24 << 20}))["file"]
            .take();
    let dump = opened(&world, text(&ram));
    has(&dump.call("find_text", json!({"text": "灯台"})), json!({"count": 1}));
    has(
        &dump.call("function", json!({"address": symbol("update") + 8})),
        json!({"start": format!("0x{:08X}", symbol("update"))}),
    );

    has(
        &disc.call("dump_text", json!({"file": "SCRIPT.BIN", "address": "0", "size": 512})),
        json!({"encoding": "cp932"}),
    );
    has(
        &disc.call("dump_text", json!({"file": "SCRIPT.BIN", "address": "0x8", "pointers": 5}))["entries"][0],
        json!({"text": FIRST_LINE, "referrers": ["0x00000008"]}),
    );
    disc.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": LONG, "free_space": "0x200"}));
    let patched = booted(&world, &disc.call("patches", json!({"action": "build"}))["file_path"]);
    assert_eq!(patched.string(patched.word("0x088052F8")), LONG);
}

#[test]
fn an_encrypted_program_is_named_as_such_and_a_hostile_name_stays_in_the_output_folder() {
    let (world, mut iso) = (World::new(), DEMO_ISO.to_vec());
    for (old, new) in [(&b"\x7FELF"[..], &b"~PSP"[..]), (b"CHART.BIN", b"../../../")] {
        let at = iso.windows(old.len()).rposition(|window| window == old).unwrap();
        iso[at..at + new.len()].copy_from_slice(new);
    }
    world.write("retail.iso", iso);
    let disc = opened(&world, "retail.iso");
    has(&disc.call("disc", json!({"action": "info"})), json!({"encrypted": true}));
    mentions(disc.refuses("disassemble", json!({"address": "0x08804000"}), "IMAGE_INVALID"), "action decrypt");
    let folder = disc.call("disc", json!({"action": "extract"}))["file_path"].take();
    let extracted = std::fs::read_dir(std::path::Path::new(text(&folder)).join("PSP_GAME/USRDIR")).unwrap();
    assert_eq!(extracted.count(), 3);
    let module = playing();
    let saved = module.call("disc", json!({"action": "dump_module"}))["file_path"].take();
    let dumped = opened(&world, text(&saved));
    assert_eq!(dumped.string(symbol("title")), "THE LAST LIGHTHOUSE");
    mentions(&dumped.call("function", json!({"address": symbol("save_game")}))["system_calls"], "sceIoMkdir");
}

#[test]
fn a_plain_boot_bin_beside_an_encrypted_program_is_patched_and_is_what_boots() {
    // The program's directory entry is copied as BOOT.BIN, and the original is led to a new, encrypted sector.
    let (world, mut iso) = (World::new(), DEMO_ISO.to_vec());
    let entry = iso.windows(9).position(|window| window == b"EBOOT.BIN").unwrap() - 33;
    let (size, sector) = (usize::from(iso[entry]), iso.len() as u32 / 2048);
    iso.copy_within(entry..entry + size, entry + size);
    iso[entry + size + 32..][..9].copy_from_slice(b"\x08BOOT.BIN");
    for (field, value) in [(2, sector), (10, 2048)] {
        iso[entry + field..][..8].copy_from_slice(&[value.to_le_bytes(), value.to_be_bytes()].concat());
    }
    iso.extend([&b"~PSP"[..], &[7; 2044]].concat());
    world.write("retail.iso", iso);
    let disc = opened(&world, "retail.iso");
    has(
        &disc.call("disc", json!({"action": "info"})),
        json!({"encrypted": true, "executable": "PSP_GAME/SYSDIR/BOOT.BIN"}),
    );
    world.play().call("write_text", json!({"address": "title", "text": "PHARE"}));
    let built = disc.call("patches", json!({"action": "build"}));
    mentions(&built["notices"], "is not the project's original");
    assert_eq!(booted(&world, &built["file_path"]).string("title"), "PHARE");
    has(
        &opened(&world, text(&built["file_path"])).call("disc", json!({"action": "info"})),
        json!({"encrypted": false}),
    );
}

#[test]
fn references_and_functions_are_the_same_live_and_opened() {
    let live = playing();
    for game in [&opened(&live.world, "demo"), &live] {
        let references = |address: &str| game.call("xrefs", json!({"address": address}))["references"].take();
        has(&references("title")[0], json!({"kind": "lui_pair", "instruction": "addiu a2, at, 0x52C4"}));
        assert_eq!(column(&references("draw_text"), "kind"), json!(["call", "call", "call"]));
        let switch = game.call("function", json!({"address": "on_button+0x30", "mermaid": true}));
        assert_eq!(items(&switch["jump_tables"][0]["targets"]).len(), 16);
        mentions(&switch["mermaid"], "jal turn_page");
        let saving = game.call("function", json!({"address": "save_game"}));
        has(&saving, json!({"system_calls": ["sceIoClose", "sceIoMkdir", "sceIoOpen", "sceIoWrite"]}));
        mentions(&saving["strings"], "EMUP00001/SAVE.BIN");
        game.refuses("function", json!({"address": "title"}), "FUNC_NOT_FOUND");
    }
    live.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "82B182F182CE82F182CD8142"}));
    has(
        &live.call("origin", json!({"address": FREE_RAM, "size": 12})),
        json!({"method": "content", "offset": "0x0000001C", "confidence": "likely"}),
    );
    has(&live.call("origin", json!({"address": "0x09100000"})), json!({"method": "none"}));
}

#[test]
fn symbols_last_are_shared_by_servers_and_follow_their_module() {
    let world = World::new();
    let servers = [(); 2].map(|()| opened(&world, "demo"));
    let edits = (0..40).map(|n| {
        servers[n % 2]
            .begin("symbols", json!({"action": "set", "address": 0x0880_4000 + 4 * n, "name": format!("label_{n}")}))
    });
    edits.collect::<Vec<_>>().into_iter().for_each(|edit| _ = edit.outcome().unwrap());
    let [a, b] = &servers;
    has(&a.call("symbols", json!({"action": "list"})), json!({"count": 40}));
    a.call("symbols", json!({"action": "set", "address": "label_1", "comment": "saves\tra\n", "refers_to": "label_9"}));
    has(
        &b.call("disassemble", json!({"address": "label_1"}))["instructions"][0],
        json!({"label": "label_1", "comment": "saves\tra\n"}),
    );
    has(
        &b.call("xrefs", json!({"address": "label_9"}))["references"][0],
        json!({"kind": "manual", "symbol": "label_1"}),
    );
    has(&b.call("symbols", json!({"action": "remove", "name": "label_2"})), json!({"count": 1}));
    let exported = std::fs::read_to_string(text(&a.call("symbols", json!({"action": "export"}))["file_path"])).unwrap();
    assert!(exported.starts_with("08804000 label_0,004C\n08804004 label_1\n0880400C label_3\n"));

    // The same module, linked to load at 0x08904000.
    let mut iso = DEMO_ISO.to_vec();
    let at = iso.windows(4).position(|window| window == b"\x7FELF").unwrap();
    let section_count = at + 48;
    (iso[at + 52 + 10], iso[section_count]) = (0x10, 0);
    world.write("moved.iso", iso);
    has(
        &opened(&world, "moved.iso").call("symbols", json!({"action": "list", "name": "label_39"}))["symbols"][0],
        json!({"address": "0x0890409C"}),
    );
}
