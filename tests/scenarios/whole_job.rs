//! The Night Ferry, from its disc alone to a patch for players, with no program.

use crate::support::ferry::*;
use crate::support::*;

fn save_proposal(game: &Server, name: &str, proposed: &Value, widen: (&str, &str)) -> Value {
    game.call(
        "format",
        json!({"action": "save", "name": name, "yaml": text(&proposed["yaml"]).replace(widen.0, widen.1)}),
    )
}

#[test]
fn the_game_is_described_translated_built_and_played_to_each_end() {
    let world = world();
    let game = start(&world, "ferry.iso");
    tap(&game, "cross");
    let in_ram = game.call("find_text", json!({"text": OPENING}))["hits"][0]["address"].take();
    has(&game.call("find_text", json!({"text": OPENING, "where": "disc"})), json!({"count": 0}));
    // The title's picture was read to this buffer before the scene was unpacked into it.
    has(&game.call("origin", json!({"address": in_ram})), json!({"file": null, "confidence": "none"}));
    has(
        &game.call("origin", json!({"address": "packed"})),
        json!({"file": "PSP_GAME/USRDIR/DATA.AFS/0", "offset": "0x00000050"}),
    );

    mentions(&game.call("format", json!({"action": "help"}))["yaml"], "length_prefix");
    let propose = |arguments: Value| game.call("format", arguments);
    save_proposal(&game, "pak", &propose(json!({"action": "propose", "file": "DATA.AFS/0"})), ("", ""));
    let compression = propose(json!({"action": "propose", "file": HARBOUR, "address": in_ram}));
    has(&save_proposal(&game, "lzf", &compression, ("harbour", "*")), json!({"count": 3}));
    let items = propose(json!({"action": "propose", "file": "ITEMS.DAT"}));
    mentions(&items["yaml"], "stride: 160");
    has(&save_proposal(&game, "items", &items, ("", "")), json!({"texts": 22}));
    game.call("format", json!({"action": "save", "name": "scenes", "yaml": SCENES}));
    has(&game.call("format", json!({"action": "check"})), json!({"count": 5, "texts": 47}));
    has(&game.call("origin", json!({"address": in_ram})), json!({"file": HARBOUR, "offset": "0x0000000F"}));
    has(&game.call("find_text", json!({"text": OPENING, "where": "disc"}))["hits"][0], json!({"file": HARBOUR}));

    fill_sheet(&game, "USRDIR", "story.json", english);
    has(&game.call("write_text", json!({"dump": "story.json"})), json!({"count": 47, "skipped": 0}));
    fill_sheet(&game, "EBOOT.BIN", "program.json", english);
    has(&game.call("write_text", json!({"dump": "program.json", "grow": true})), json!({"count": 4}));
    world.write("credits.txt", english("あそんでくれて、ありがとう！") + "\0");
    game.call("disc", json!({"action": "replace", "path": "CREDITS.TXT", "source": "credits.txt"}));

    let before = game.ram_checksum();
    let unpacking = json!({"address": "unpack", "call": {"arguments": [{"size": 4096}, {"repacked": HARBOUR}]}});
    let checked = game.call("function", unpacking)["returned"].take();
    has(&checked, json!({"matches": true}));
    let unpacked = std::fs::read(text(&checked["buffers"][0]["file_path"])).unwrap();
    mentions(String::from_utf8_lossy(&unpacked), &english(OPENING));
    assert_eq!(game.ram_checksum(), before);

    let built = game.call("patches", json!({"action": "build"}));
    has(&built, json!({"skipped": [], "files_packed": 3}));
    mentions(&built["notices"], "record of where 2 files lie was updated");
    assert!(!built["notices"].to_string().contains("outgrow"), "{built}");
    for answers in [[1, 0], [0, 1], [0, 2]] {
        let japanese = play_through(&start(&world, "ferry.iso"), &answers);
        let translated = play_through(&start(&world, text(&built["file_path"])), &answers);
        assert_eq!(translated, japanese.iter().map(|line| english(line)).collect::<Vec<_>>());
        assert_eq!(translated[translated.len() - 2], "The End of the Story");
    }
    let disc = super::translating::opened(&world, text(&built["file_path"]));
    let [eboot, boot] = ["EBOOT.BIN", "BOOT.BIN"].map(|name| disc::extracted(&disc, &format!("SYSDIR/{name}")));
    assert!(eboot == boot && eboot.len() > 9000);
}
