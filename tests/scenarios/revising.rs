//! A translation is written many times, in one session and across boots. The latest must win everywhere.

use super::translating::{LONG, booted};
use crate::support::*;

const FIRST: &str = "0x0880530C";
const PADDING: &str = "script+0x200";

fn write(game: &Server, address: impl Into<Value>, text: &str) -> Value {
    game.call("write_text", json!({"address": address.into(), "text": text, "free_space": PADDING}))
}

fn reboot(game: &Server) {
    game.step("reset");
    game.wait(20);
}

/// The first two lines, as the game would find them.
fn lines(game: &Server) -> [Value; 2] {
    ["0x088052F8", "0x088052FC"].map(|pointer| game.string(game.word(pointer)))
}

/// In RAM, after the journal is applied to a new boot, and on a built disc.
#[track_caller]
fn assert_first_line(game: &Server, expected: &str) {
    let live = lines(game);
    assert_eq!(live[0], expected);
    reboot(game);
    has(&game.call("patches", json!({"action": "apply"})), json!({"skipped": []}));
    assert_eq!(lines(game), live);
    let built = game.call("patches", json!({"action": "build"}));
    has(&built, json!({"skipped": []}));
    assert_eq!(lines(&booted(&game.world, &built["file_path"])), live);
}

#[test]
fn the_latest_draft_wins_whatever_was_moved_and_whenever_the_game_rebooted() {
    let longer = format!("{LONG} And a cat.");
    for drafts in [["Helo keeper", "Hello keeper"], [LONG, "Short again"], [&longer, LONG], ["Short", LONG]] {
        for reboots in [false, true] {
            let game = playing();
            write(&game, FIRST, drafts[0]);
            reboots.then(|| reboot(&game));
            write(&game, FIRST, drafts[1]);
            assert_first_line(&game, drafts[1]);
        }
    }
}

#[test]
fn space_that_a_line_gives_up_is_free_and_space_that_it_holds_is_not_even_after_a_reboot() {
    let game = playing();
    let second = json!({"address": game.word("script+12"), "text": LONG.to_uppercase(), "free_space": PADDING});
    write(&game, FIRST, LONG);
    reboot(&game);
    game.refuses("write_text", second.clone(), "TEXT_OVERFLOW");
    game.call("patches", json!({"action": "apply"}));
    write(&game, FIRST, "Short again");
    game.call("write_text", second);
    write(&game, FIRST, "Shorter");
    assert_eq!(lines(&game)[1], LONG.to_uppercase());
    assert_first_line(&game, "Shorter");
}

#[test]
fn a_line_keeps_its_encoding_through_an_english_draft() {
    let game = playing();
    write(&game, FIRST, "Hi");
    has(&write(&game, FIRST, "やあ"), json!({"encoding": "cp932"}));
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "533093306B3061306F30"}));
    has(&write(&game, FREE_RAM, "Yes"), json!({"encoding": "utf-16le"}));
}
