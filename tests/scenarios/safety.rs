//! Calls that could lose the user's work or reach the host's files.

use crate::support::*;

#[test]
fn the_assembler_cannot_be_given_a_file_name() {
    let game = playing();
    let code = r#".word filesize("demo.sym")"#;
    mentions(game.refuses("assemble", json!({"address": FREE_RAM, "code": code}), "ARGS_INVALID"), "quoted text");
}

#[test]
fn a_translation_keeps_to_its_own_string_inside_an_earlier_write() {
    let game = playing();
    game.call("write_memory", json!({"address": FREE_RAM, "data": "666F6F0062617200", "format": "bytes"}));
    game.call("write_text", json!({"address": FREE_RAM, "text": "x"}));
    assert_eq!([game.string(FREE_RAM), game.string("0x09000004")], ["x", "bar"]);
}

#[test]
fn a_journal_whose_last_newline_was_stripped_loses_nothing() {
    let game = playing();
    game.call("write_memory", json!({"address": "work", "data": "5"}));
    let path = game.world.path(".ppsspp-dfx/patches/EMUP00001.jsonl");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().trim_end()).unwrap();
    game.call("write_memory", json!({"address": "coins", "data": "6"}));
    assert_eq!(column(&game.call("patches", json!({"action": "list"}))["patches"], "id"), json!([1, 2]));
}

#[test]
fn strings_that_share_their_ending_are_not_written_over_each_other() {
    let game = playing();
    let entry = |place: &str, translation: &str| json!({"place": place, "translation": translation});
    let path = game.call("dump_text", json!({"address": "title", "format": "json"}))["file_path"].take();
    let mut dump: Value = serde_json::from_slice(&std::fs::read(text(&path)).unwrap()).unwrap();
    dump["entries"] = json!([entry("title", "LE DERNIER PHARE"), entry("title+9", "PHARE")]);
    game.world.write("both.json", dump.to_string());
    mentions(game.refuses("write_text", json!({"dump": "both.json"}), "TEXT_OVERFLOW"), "share bytes");
    dump["entries"][1] = entry("title+9", "");
    game.world.write("first.json", dump.to_string());
    mentions(game.refuses("write_text", json!({"dump": "first.json"}), "TEXT_OVERFLOW"), "share bytes");
    assert_eq!(game.string("title"), "THE LAST LIGHTHOUSE");
    game.call("write_memory", json!({"address": FREE_RAM, "data": symbol("title") + 9}));
    mentions(&game.call("write_text", json!({"address": "title", "text": "PHARE"}))["notices"], "0x09000000 points at");
}

#[test]
fn the_last_byte_of_a_number_is_not_taken_for_the_start_of_a_string() {
    let game = playing();
    // 1.0, whose top byte is a question mark.
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "0000803F 776F726B657200"}));
    has(&game.call("find_text", json!({"text": "rker"}))["hits"][0], json!({"start": "0x09000004", "text": "worker"}));
}

#[test]
fn a_patch_that_is_half_in_memory_is_undone_whole() {
    let game = playing();
    let (before, line) = (game.ram_checksum(), game.word("script+8"));
    game.call("write_text", json!({"address": line, "text": "long ".repeat(10), "free_space": FREE_RAM}));
    // As when the game loads its script again.
    game.call("write_memory", json!({"address": "script+8", "value": line}));
    game.call("patches", json!({"action": "undo", "id": 1}));
    assert_eq!(game.ram_checksum(), before);
}

#[test]
fn a_patch_that_cannot_be_applied_stays_undone() {
    let game = playing();
    game.call("write_memory", json!({"address": "coins", "data": "99"}));
    game.call("patches", json!({"action": "undo"}));
    game.press("cross");
    let applied = game.call("patches", json!({"action": "apply", "id": 1}));
    has(&applied["skipped"][0], json!({"reason": "overwritten"}));
    assert_eq!((game.word("coins"), column(&applied["patches"], "state")), (7, json!(["undone"])));
}

#[test]
fn a_second_save_of_a_replay_keeps_the_first() {
    let game = playing();
    game.call("replay", json!({"action": "begin"}));
    let [first, second] = ["cross", "up"].map(|button| {
        game.press(button);
        let saved = game.call("replay", json!({"action": "save", "file_path": "run.ppr"}));
        (text(&saved["data"]["file_path"]).to_owned(), saved["base64"].clone())
    });
    assert_ne!(first.0, second.0);
    mentions(std::fs::read_to_string(first.0).unwrap(), text(&first.1));
}

#[test]
fn a_wrong_session_id_is_never_taken_for_the_only_session() {
    let game = playing();
    game.refuses("convert_address", json!({"address": "0x08804000", "session_id": "other"}), "SESSION_NOT_FOUND");
    game.refuses("analyze_log", json!({"session_id": "other"}), "SESSION_NOT_FOUND");
    game.refuses("health", json!({"session_id": "other"}), "SESSION_NOT_FOUND");
}

#[test]
fn removing_or_importing_a_name_keeps_the_comment_and_says_what_was_replaced() {
    let game = playing();
    let listed = || game.call("symbols", json!({"action": "list", "address": symbol("draw")}))["symbols"][0].take();
    game.call("symbols", json!({"action": "set", "address": "draw", "name": "paint", "comment": "every frame"}));
    mentions(
        &game.call("symbols", json!({"action": "import", "path": "demo.sym"}))["notices"],
        "1 names were replaced",
    );
    has(&listed(), json!({"name": "draw", "comment": "every frame"}));
    game.call("symbols", json!({"action": "remove", "name": "draw"}));
    has(&listed(), json!({"name": null, "comment": "every frame"}));
}

#[test]
fn two_programs_named_eboot_do_not_share_their_notes() {
    let server = World::new().serve(&[]);
    server.call("session", json!({"action": "open", "iso_path": "demo"}));
    let program = server.call("disc", json!({"action": "extract", "path": "EBOOT.BIN"}))["file_path"].take();
    for folder in ["one", "two"] {
        server.call("session", json!({"action": "stop"}));
        server
            .world
            .write(format!("{folder}/EBOOT.BIN"), [std::fs::read(text(&program)).unwrap(), folder.into()].concat());
        server.call("session", json!({"action": "open", "iso_path": format!("{folder}/EBOOT.BIN")}));
        server.call("symbols", json!({"action": "set", "address": symbol("title"), "name": folder}));
    }
    for folder in ["one", "two"] {
        mentions(
            std::fs::read_to_string(server.world.path(&format!(".ppsspp-dfx/symbols/{folder}.txt"))).unwrap(),
            folder,
        );
    }
}
