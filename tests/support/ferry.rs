//! The second example game, whose data is stored as a retail game's is.

use super::*;

pub const FERRY_ISO: &[u8] = include_bytes!("../../examples/ferry-game/ferry.iso");
pub const SCENES: &str = include_str!("../../examples/ferry-game/scenes.yaml");
pub const HARBOUR: &str = "PSP_GAME/USRDIR/DATA.AFS/0/harbour.bin";
pub const OPENING: &str = "夜の港に、最後の船が入ってきた。";
pub const PAK: &str = "files: DATA.AFS/0\narchive:\n  start: 8\n  count: u32 at 4\n  stride: 24\n  name: {at: 0, size: 16}\n  \
                       offset: u32 at 16\n  size: u32 at 20\n";
pub const LZF: &str = "files: DATA.AFS/0/*\ncompression:\n  magic: LZF\n  size: u32 at 4\n  lzss: {high_bit_first: true, \
                       literal_flag: 0, match: lllllDDD dddddddd, min_length: 2, min_distance: 1}\n";

pub fn english(source: &str) -> String {
    let lines = include_str!("../../examples/ferry-game/english.tsv").lines();
    let found = lines.filter_map(|line| line.split_once('\t')).find(|(japanese, _)| *japanese == source);
    found.map(|(_, english)| english.replace("\\n", "\n")).unwrap_or_default()
}

/// A project with the disc in it.
pub fn world() -> World {
    let world = World::new();
    world.write("ferry.iso", FERRY_ISO);
    world
}

/// The same, with the committed translation for its project.
pub fn translated_world() -> World {
    let world = world();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ferry-game/english");
    let mut left = vec![root.join(".ppsspp-dfx")];
    while let Some(path) = left.pop() {
        match path.read_dir() {
            Ok(entries) => left.extend(entries.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("output"))),
            Err(_) => world.write(path.strip_prefix(&root).unwrap(), std::fs::read(&path).unwrap()),
        }
    }
    world
}

/// The disc, opened, with its scenes described.
pub fn described() -> Server {
    let world = world();
    for (name, yaml) in [("pak", PAK), ("lzf", LZF), ("scenes", SCENES)] {
        world.write(format!(".ppsspp-dfx/formats/{name}.yaml"), yaml);
    }
    let disc = world.serve(&[]);
    disc.call("session", json!({"action": "open", "iso_path": "ferry.iso"}));
    disc
}

/// At its title, with its symbols known.
pub fn start(world: &World, path: &str) -> Server {
    let game = world.serve(&[]);
    game.call("session", json!({"action": "start", "iso_path": path, "paused": true}));
    world.write("ferry.sym", include_str!("../../examples/ferry-game/ferry.sym"));
    game.call("symbols", json!({"action": "import", "path": "ferry.sym"}));
    game.wait(10);
    game
}

/// Dumps a file, and saves its sheet under this name with each line translated.
pub fn fill_sheet(server: &Server, file: &str, name: &str, translation: impl Fn(&str) -> String) {
    let dumped = server.call("dump_text", json!({"file": file, "format": "json"}));
    disc::translate(&server.world, &dumped, |_, source| translation(source));
    std::fs::rename(server.world.path("sheet.json"), server.world.path(name)).unwrap();
}

pub fn tap(game: &Server, button: &str) {
    game.call("press_button", json!({"button": button, "duration": 3}));
    game.wait(4);
}

/// Plays to the end, taking these answers, and returns every speaker, line and choice that the game showed.
pub fn play_through(game: &Server, answers: &[u32]) -> Vec<String> {
    let mut answers = answers.iter();
    let mut shown = Vec::new();
    let mut see = |pointer: &str| {
        let address = format!("0x{:08X}", game.word(pointer));
        shown.push(text(&game.string(address)).to_owned());
    };
    while game.word("state") != 2 {
        tap(game, "cross");
        match game.word("choice_count") {
            0 => ["speaker", "line"].into_iter().for_each(&mut see),
            count => {
                (0..count).for_each(|index| see(&format!("choices+{}", 4 * index)));
                (0..*answers.next().unwrap()).for_each(|_| tap(game, "down"));
            }
        }
    }
    shown.retain(|line| !line.is_empty());
    shown
}
