use crate::support::*;

#[test]
fn waits_count_vblanks_exactly_from_boot_and_across_a_change_of_cpu_speed() {
    for first in [1, 2, 20] {
        let game = World::new().serve(&[]);
        game.call("session", json!({"action": "start", "iso_path": "demo", "paused": true}));
        game.learn_symbols();
        has(&game.wait(first), json!({"frames": first, "frame": first}));
        let mut total = first;
        for frames in [20, 1, 0, 2, 61] {
            total += frames;
            has(&game.wait(frames), json!({"frames": frames, "frame": total, "stop": null}));
            assert_eq!(game.word("vblank"), u64::from(total), "the game's own count");
        }
        assert!(game.is_paused());
    }
}

#[test]
fn waits_and_presses_are_exact_in_a_game_that_never_flips_and_waits_only_for_the_pad() {
    let game = playing();
    game.press("select");
    game.wait(3);
    let (vblank, before) = (game.word("vblank"), game.screen());
    game.wait(17);
    has(&game.call("press_button", json!({"button": "cross", "duration": 5})), json!({"duration": 5}));
    game.wait(3);
    assert_eq!([game.word("frozen"), game.word("vblank"), game.word("cross_frames")], [1, vblank + 25, 5]);
    assert!(game.screen() != before);
    mentions(game.events("input"), "cross, pressed in frame 41, was sampled in frame 42");
}

#[test]
fn a_wait_ends_in_its_frame_while_the_game_computes_without_a_system_call() {
    let game = playing();
    has(&game.press("ltrigger"), json!({"duration": 1, "frame": 21}));
    has(&game.wait(1), json!({"frames": 1, "frame": 22}));
    mentions(&game.call("get_pc", json!({}))["symbol"], "wind_clockwork");
    game.wait(8);
    assert_eq!(game.word("vblank"), 30);
}

#[test]
fn presses_last_as_long_as_asked_and_two_in_a_row_are_two() {
    let game = playing();
    game.call("press_button", json!({"button": "cross", "duration": 4}));
    game.press("cross");
    game.wait(5);
    assert_eq!(["cross_frames", "line", "held"].map(|name| game.word(name)), [5, 2, 0]);
}

#[test]
fn a_running_game_runs_on_after_a_press_and_a_read() {
    let game = playing();
    has(&game.step("resume"), json!({"reason": "resumed"}));
    game.call("press_button", json!({"button": "cross", "duration": 3}));
    let frame = game.word("frame");
    eventually(|| game.word("frame") > frame + 2);
    assert_eq!(game.word("cross_frames"), 3);
    assert!(!game.is_paused());
    has(&game.call("frame_snapshot", json!({})), json!({"was_stepping": false, "resumed": true}));
    game.step("pause");
    assert_eq!(game.call("get_pc", json!({})), game.call("get_pc", json!({})));
}

#[test]
fn a_breakpoint_ends_a_press_and_the_button_is_released() {
    let game = playing();
    game.call("breakpoint", json!({"action": "set", "address": "turn_page"}));
    has(
        &game.call("press_button", json!({"button": "cross", "duration": 30})),
        json!({"duration": 1, "stop": {"reason": "cpu.breakpoint", "symbol": "turn_page"}}),
    );
    game.wait(4);
    assert_eq!(["vblank", "cross_frames"].map(|name| game.word(name)), [25, 1]);
}

#[test]
fn held_buttons_and_the_stick_reach_the_game() {
    let game = playing();
    has(&game.call("hold_buttons", json!({"buttons": "Up|cross"})), json!({"buttons": "cross|up"}));
    for (x, y, seen) in [(255, 255, [255, 0]), (0, 0, [0, 255]), (77, 200, [77, 55]), (128, 128, [128, 128])] {
        game.call("send_analog", json!({"x": x, "y": y}));
        game.wait(1);
        assert_eq!(["stick_x", "stick_y"].map(|name| game.word(name)), seen);
    }
    assert_eq!(game.word("held"), 0x4010);
    game.call("hold_buttons", json!({"buttons": ""}));
    game.wait(1);
    assert_eq!(game.word("held"), 0);
    mentions(game.refuses("hold_buttons", json!({"buttons": "cros"}), "ARGS_INVALID"), "did you mean `cross`");
}

#[test]
fn the_same_calls_give_the_same_game_and_looking_at_it_changes_nothing() {
    let run = |looks: bool| {
        let game = playing();
        game.press("cross");
        if looks {
            game.screen();
        }
        game.wait(10);
        (game.call("get_pc", json!({})), game.ram_checksum())
    };
    assert_eq!(run(false), run(true));
}

#[test]
fn a_replay_played_on_a_fresh_boot_gives_the_same_state() {
    let game = playing();
    game.refuses("replay", json!({"action": "save", "file_path": "none.ppr"}), "REPLAY_EMPTY");
    has(&game.call("replay", json!({"action": "begin"})), json!({"saving": true}));
    game.press("cross");
    game.call("press_button", json!({"button": "cross", "duration": 3}));
    game.wait(2);
    game.call("hold_buttons", json!({"buttons": "cross"}));
    game.wait(5);
    let state = |game: &Server| ["line", "seed", "cross_frames", "vblank"].map(|name| game.word(name));
    let recorded = state(&game);
    game.refuses("replay", json!({"action": "save", "file_path": "../escape.ppr"}), "PATH_FORBIDDEN");
    let saved = game.call("replay", json!({"action": "save", "file_path": "two.ppr", "session_note": "two pages"}));
    has(&game.call("replay", json!({"action": "flush"})), json!({"size": 0}));
    has(&game.call("replay", json!({"action": "abort"})), json!({"saving": false}));

    game.step("reset");
    game.call("replay", json!({"action": "time_set", "value": 1000}));
    has(&game.call("replay", json!({"action": "time_get"})), json!({"base_rtc": 1000}));
    has(
        &game.call("replay", json!({"action": "load", "file_path": "two.ppr", "restore_rtc": true})),
        json!({"base_rtc": saved["base_rtc"], "data": {"session_note": "two pages"}}),
    );
    has(&game.call("replay", json!({"action": "status"})), json!({"executing": true}));
    has(&game.call("replay", json!({"action": "wait_complete"})), json!({"executing": false}));
    assert_eq!(state(&game), recorded);

    game.step("reset");
    game.call("replay", json!({"action": "execute", "version": 1, "base64_input": saved["base64"]}));
    game.wait(recorded[3] as u32);
    // The bare recording does not say how long its last button was held.
    assert_eq!(state(&game)[..2], recorded[..2]);
}
