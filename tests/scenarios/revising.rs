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
    let second = json!({"address": game.word("script+12"), "text": LONG.to_uppercase(), "free_space": PADDING, "free_size": 100});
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
fn the_padding_of_a_short_translation_is_not_free_space() {
    let game = playing();
    let last = game.word("script+24");
    write(&game, last, "Thanks!");
    let refusal = game.refuses("write_text", json!({"address": FIRST, "text": LONG}), "TEXT_OVERFLOW");
    assert!(!refusal.contains("0x088053B0"), "{refusal}");
    game.refuses("write_text", json!({"address": FIRST, "text": LONG, "free_space": last + 13}), "TEXT_OVERFLOW");
}

#[test]
fn a_moved_line_is_revised_at_either_address_and_a_trial_in_free_ram_is_forgotten() {
    let game = playing();
    game.call("write_text", json!({"address": FIRST, "text": LONG, "free_space": FREE_RAM}));
    let moved = write(&game, FREE_RAM, LONG)["written"][0]["moved_to"].take();
    let revised = game.call("write_text", json!({"address": moved, "text": LONG.to_uppercase()}));
    has(&revised["written"][0], json!({"address": FIRST, "moved_to": moved}));
    assert_first_line(&game, &LONG.to_uppercase());
}

#[test]
fn writes_to_ram_and_to_the_file_replace_each_other_and_never_collide_unseen() {
    let game = playing();
    let in_file = |address: &str, text: &str| {
        game.call("write_text", json!({"file": "SCRIPT.BIN", "address": address, "text": text, "free_space": "0x200"}))
    };
    let build = || game.call("patches", json!({"action": "build"}));
    write(&game, FIRST, LONG);
    // Its last letter and the padding make the word 0x65, which is the third line's offset.
    in_file("0x3F", "Ships come");
    has(&in_file("0x65", LONG)["written"][0], json!({"repointed": ["0x00000010"]}));
    has(&build()["skipped"][0], json!({"id": 3, "reason": "it overlaps another line's translation"}));
    in_file("0x1C", "Short again");
    let built = build();
    let patched = booted(&game.world, &built["file_path"]);
    assert_eq!(lines(&patched), ["Short again", "Ships come"]);
    assert_eq!(patched.string(patched.word("0x08805300")), LONG);
}

#[test]
fn any_series_of_drafts_undos_and_reboots_ends_with_each_line_at_its_latest() {
    let mut random = fastrand::Rng::with_seed(std::env::var("EMUPROBE_TEST_SEED").map_or(1, |it| it.parse().unwrap()));
    let game = playing();
    let addresses = ["0x088052F8", "0x088052FC"].map(|pointer| game.word(pointer));
    let mut history = vec![lines(&game)];
    for turn in 0..30 {
        match random.u8(..8) {
            0 => reboot(&game),
            1 if history.len() > 1 => {
                game.call("patches", json!({"action": "undo"}));
                history.pop();
            }
            _ => {
                let (line, text) = (random.usize(..2), format!("{turn} {}", &LONG[..random.usize(..LONG.len())]));
                // The lines compete for two places.
                let written = ["script+0x200", "script+0x280"].into_iter().any(|free| {
                    let arguments = json!({"address": addresses[line], "text": text, "free_space": free});
                    game.begin("write_text", arguments).outcome().is_ok()
                });
                assert!(written && lines(&game)[line] == text, "turn {turn}");
                history.push(history[history.len() - 1].clone());
                history.last_mut().unwrap()[line] = text.into();
            }
        }
    }
    reboot(&game);
    has(&game.call("patches", json!({"action": "apply"})), json!({"skipped": []}));
    let built = game.call("patches", json!({"action": "build"}));
    assert_eq!(
        [lines(&game), lines(&booted(&game.world, &built["file_path"]))],
        [(); 2].map(|()| history[history.len() - 1].clone())
    );
}

#[test]
fn a_line_keeps_its_encoding_through_an_english_draft() {
    let game = playing();
    write(&game, FIRST, "Hi");
    has(&write(&game, FIRST, "やあ"), json!({"encoding": "cp932"}));
    game.call("write_memory", json!({"address": FREE_RAM, "format": "bytes", "data": "533093306B3061306F30"}));
    has(&write(&game, FREE_RAM, "Yes"), json!({"encoding": "utf-16le"}));
}
