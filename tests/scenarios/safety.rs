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
