//! The Night Ferry's committed translation: built with no program, played, and compared with our own drawing of it.

use crate::support::ferry::*;
use crate::support::*;

const STORY: &str = "USRDIR.csv";
/// Where the game draws a line, and the size of its box.
const WINDOW: [usize; 4] = [24, 196, 432, 56];

fn built() -> (World, String) {
    let world = translated_world();
    world.output(&["build", "ferry.iso", "--output", "english.iso"]);
    (world, "english.iso".into())
}

fn bright(rgba: &[u8], width: usize, [left, top, across, down]: [usize; 4]) -> Vec<bool> {
    (0..across * down).map(|at| rgba[4 * ((top + at / across) * width + left + at % across)] > 200).collect()
}

#[test]
fn every_line_on_screen_is_the_one_that_we_draw_and_those_never_shown_are_named() {
    let (world, disc) = built();
    let game = start(&world, &disc);
    let title = pixels(&game.call("picture", json!({"action": "export", "file": "DATA.AFS/1"}))["file_path"]).1;
    assert_eq!(bright(&game.screen(), 480, [112, 40, 256, 32]), bright(&title, 256, [0, 0, 256, 32]));
    let original = json!({"action": "export", "file": "DATA.AFS/1", "original": true});
    assert_ne!(title, pixels(&game.call("picture", original)["file_path"]).1);

    game.refuses("sheet", json!({"action": "seen"}), "ARGS_INVALID");
    game.call("sheet", json!({"action": "watch", "address": "draw_line"}));
    let rows = game.call("sheet", json!({"action": "read", "all": true, "sheet": STORY, "cursor": 22}))["lines"].take();
    let mut compared = 0;
    for wanted in ["夜の港に", "あの、この船は", "いくとも", "それでも", "", "ミナはベンチで"]
    {
        tap(&game, "cross");
        let Some(line) = items(&rows).iter().find(|it| !wanted.is_empty() && text(&it["source"]).starts_with(wanted))
        else {
            tap(&game, "down");
            continue;
        };
        let drawn = game.call("sheet", json!({"action": "draw", "sheet": STORY, "row": line["row"]}));
        let ours = bright(&pixels(&drawn["file_path"]).1, WINDOW[2], [0, 0, WINDOW[2], WINDOW[3]]);
        assert!(bright(&game.screen(), 480, WINDOW) == ours && ours.contains(&true), "{drawn}");
        compared += text(&drawn["text"]).lines().count();
    }
    assert_eq!(compared, 6);
    game.call("sheet", json!({"action": "watch"}));
    tap(&game, "cross");
    let seen = game.call("sheet", json!({"action": "seen"}));
    has(&seen, json!({"total": 52, "shown": 9, "count": 43, "unknown": null}));
    let never = column(&seen["lines"], "source").to_string();
    assert!(never.contains("にゃあ。") && !never.contains("のります！") && !never.contains("せんちょう"), "{never}");
    let page = std::fs::read_to_string(text(&game.call("sheet", json!({"action": "review"}))["file_path"])).unwrap();
    assert_eq!(
        ["never shown in play", "alt=\"As the game", "alt=\"After"].map(|it| page.matches(it).count()),
        [43, 52, 1]
    );
}

#[test]
fn it_plays_to_its_end_and_its_files_fit_their_schemas() {
    let (world, disc) = built();
    let shown = play_through(&start(&world, &disc), &[0, 2]);
    assert_eq!(shown[shown.len() - 2..], ["The End of the Story", "Thank you very much for playing this game!"]);
    world.output(&["init"]);
    for (format, name) in [
        ("journal", "patches/EMUP00002.jsonl"),
        ("known_dump", "dumps/USRDIR.json"),
        ("widths", "glyphs/font.fitted-cp932.widths.json"),
    ] {
        super::formats::assert_all_fit(
            &world,
            format,
            &std::fs::read(world.path(&format!(".ppsspp-dfx/{name}"))).unwrap(),
        );
    }
}
