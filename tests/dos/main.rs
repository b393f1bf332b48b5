//! The DOS tools on a real DOSBox-X, which `EMUPROBE_TEST_DOSBOX` names. There is no stand-in for it.

#[path = "../support/mod.rs"]
mod support;

/// Ends a test that cannot run, and says so.
macro_rules! need_dosbox {
    () => {
        if skipped_unless(real_dosbox().is_some(), "DOSBox-X and EMUPROBE_TEST_DOSBOX") {
            return;
        }
    };
}

mod breakpoints;
mod faults;
mod files;
mod input;
mod looking;
mod protected;
mod sessions;
mod stepping;
mod translating;

use support::*;

const CELLAR: [(&str, &[u8]); 3] = [
    ("CELLAR.COM", include_bytes!("../../examples/dos-game/game/CELLAR.COM")),
    ("FONT.DAT", include_bytes!("../../examples/dos-game/game/FONT.DAT")),
    ("STORY.DAT", include_bytes!("../../examples/dos-game/game/STORY.DAT")),
];
const MAPS: [&str; 2] = [include_str!("../../examples/dos-game/cellar.map"), include_str!("trials.map")];

/// With the example game in `cellar/`, and the trials in `trials/`.
fn world() -> World {
    let world = World::new().with("EMUPROBE_DOSBOX", &real_dosbox().unwrap_or("absent".into()));
    CELLAR.iter().for_each(|(name, bytes)| world.write(format!("cellar/{name}"), bytes));
    world.write("trials/TRIALS.COM", include_bytes!("TRIALS.COM"));
    world
}

fn serve(world: &World) -> Server {
    world.serve(&["--target", "dosbox"])
}

/// The example game at its entry.
fn cellar() -> Game {
    Game::start(serve(&world()), json!({"program": "cellar/CELLAR.COM"}))
}

/// The same, showing its first line.
fn playing() -> Game {
    let game = cellar();
    game.wait(20);
    game
}

fn trial(letter: &str) -> Game {
    Game::start(serve(&world()), json!({"program": "trials/TRIALS.COM", "arguments": letter}))
}

struct Game {
    server: Server,
    session: Value,
}

impl std::ops::Deref for Game {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Game {
    fn start(server: Server, mut arguments: Value) -> Self {
        arguments["action"] = "start".into();
        Self { session: server.call("session", arguments), server }
    }

    /// The offset of a label of either program.
    fn offset(label: &str) -> String {
        let line = MAPS.iter().flat_map(|map| map.lines()).find(|line| line.ends_with(&format!("  {label}"))).unwrap();
        format!("{:04X}", u32::from_str_radix(line.split_whitespace().next().unwrap(), 16).unwrap())
    }

    fn at(&self, label: &str) -> String {
        format!("{}:{}", text(&self.session["load_segment"]), Self::offset(label))
    }

    fn bytes(&self, address: &str, length: u32) -> Vec<u8> {
        let read = self.call("read_memory", json!({"address": address, "length": length}));
        items(&read["bytes"]).iter().map(|byte| u8::from_str_radix(text(byte), 16).unwrap()).collect()
    }

    fn variable(&self, label: &str) -> u16 {
        u16::from_le_bytes(self.bytes(&self.at(label), 2).try_into().unwrap())
    }

    fn ask(&self, tool: &str) -> Value {
        self.call(tool, json!({}))
    }

    fn tap(&self, key: &str) -> Value {
        self.call("key_tap", json!({"key": key}))
    }

    fn break_at(&self, label: &str) -> Value {
        self.call("set_breakpoint", json!({"address": self.at(label)}))
    }

    fn picture(&self) -> Vec<u8> {
        pixels(&self.ask("capture_frame")["file_path"]).1
    }

    fn screen_text(&self) -> String {
        text(&self.call("capture_frame", json!({"format": "text"}))["text"]).into()
    }
}

#[track_caller]
fn is_at(status: &Value, label: &str) {
    assert_eq!(status["location"]["eip"], Game::offset(label), "{status}");
}
