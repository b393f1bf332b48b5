use crate::*;

#[test]
fn keys_reach_a_games_own_handler_in_order_whether_it_runs_or_not() {
    need_dosbox!();
    let game = trial("k");
    game.wait(2);
    let receipt = game.call("key_down", json!({"key": "up"}));
    has(&receipt, json!({"pressed": true, "dispatched": true, "guest_observed": "pending"}));
    game.ask("continue_execution");
    game.call("key_up", json!({"key": "up"}));
    game.call("key_tap", json!({"text": "A"}));
    game.call("key_down", json!({"key": "leftctrl"}));
    game.ask("release_all_input");
    game.wait(9);
    assert_eq!(game.bytes(&game.at("log"), 11), [0xE0, 0x48, 0xE0, 0xC8, 0x2A, 0x1E, 0x9E, 0xAA, 0x1D, 0x9D, 0]);
    has(
        &game.call("get_input_receipt", json!({"input_sequence": receipt["input_sequence"]})),
        json!({"device": "keyboard", "guest_observed": "observed"}),
    );
    game.refuses("get_input_receipt", json!({"input_sequence": 99}), "INPUT_RECEIPT_EXPIRED");
    mentions(game.refuses("key_tap", json!({"key": "entr"}), "INVALID_PARAMETER"), "`enter`");
}

#[test]
fn a_long_text_arrives_whole() {
    need_dosbox!();
    let (game, line) = (trial("l"), "The quick brown fox, 42 times over, jumps past {a} \"lazy\" dog!");
    game.call("key_tap", json!({"text": line}));
    has(&game.call("wait_frames", json!({"frames": 300, "until_text": line})), json!({"condition_met": true}));
    game.tap("enter");
    assert_eq!(game.wait(20)["status"]["exit_code"], line.len());
}

#[test]
fn a_click_lands_on_the_pixel_of_the_screenshot() {
    need_dosbox!();
    let game = playing();
    has(
        &game.call("set_mouse_capture", json!({"captured": true})),
        json!({"captured": true, "guest_width": 320, "guest_height": 200}),
    );
    let clicked_at = || {
        game.wait(6);
        [game.variable("click_x") / 2, game.variable("click_y")]
    };
    game.call("click_at", json!({"x": 100, "y": 50}));
    assert_eq!(clicked_at(), [100, 50]);
    has(
        &game.call("move_mouse_absolute", json!({"x": 2, "y": 0.5, "coordinate_space": "normalized", "clamp": true})),
        json!({"guest_x": 319, "clamped": true}),
    );
    game.call("click_mouse", json!({"button": 0}));
    assert_eq!(clicked_at(), [319, 100]);
    game.call("move_mouse_relative", json!({"dx": -20, "dy": 5}));
    game.call("set_mouse_button", json!({"button": 0, "pressed": true}));
    assert_eq!((clicked_at(), game.variable("line")), ([309, 105], 3));
    assert_eq!(game.ask("get_mouse_capture")["last_guest_x"], 319);
    game.refuses("click_at", json!({"x": 320, "y": 0}), "INVALID_PARAMETER");
}

#[test]
fn motion_is_counted_for_a_game_that_asks_for_that() {
    need_dosbox!();
    let game = trial("o");
    game.wait(2);
    game.call("move_mouse_relative", json!({"dx": 7, "dy": -1}));
    game.wait(2);
    assert_eq!(game.bytes(&game.at("log"), 4), [7, 0, 0xFF, 0xFF]);
    let limited = trial("r");
    limited.wait(2);
    limited.refuses("click_at", json!({"x": 0, "y": 0}), "ABSOLUTE_MOUSE_UNAVAILABLE");
}
