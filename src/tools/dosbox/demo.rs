//! `emuprobe demo` for DOS games: the built-in game, from Chinese on screen to a patched folder in English.

use crate::error::Result;
use crate::tools::Caller;
use serde_json::{Value, json};

const CHINESE: &str = "地窖的門";
const ENGLISH: &str = include_str!("../../../examples/dos-game/english/lines.txt");
const DESCRIPTIONS: [(&str, &str); 2] = [
    ("font", include_str!("../../../examples/dos-game/english/font.yaml")),
    ("window", include_str!("../../../examples/dos-game/english/window.yaml")),
];

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Returns the screenshot's path.
fn play(call: Caller, program: &str) -> Result<String> {
    call("session", json!({"action": "start", "program": program}))?;
    call("wait_frames", json!({"frames": 30}))?;
    Ok(text(&call("capture_frame", json!({}))?["file_path"]).into())
}

pub fn run(call: Caller, say: fn(String)) -> Result<()> {
    say(format!("Started The Cellar in DOSBox-X. Before: {}", play(call, "demo")?));
    let hit = call("find_text", json!({"text": CHINESE}))?["hits"][0].take();
    let file = call("list_dos_io_events", json!({"address": hit["start"]}))?["origin"]["file"].take();
    say(format!(
        "Found {} in {} at {}, read from {}.",
        hit["text"],
        text(&hit["encoding"]),
        text(&hit["start"]),
        text(&file)
    ));

    let table = call("format", json!({"action": "propose", "file": file, "encoding": hit["encoding"]}))?["yaml"].take();
    for (name, yaml) in [("story", text(&table))].into_iter().chain(DESCRIPTIONS) {
        call("format", json!({"action": "save", "name": name, "yaml": yaml}))?;
    }
    let sheet = call("dump_text", json!({"file": file, "format": "csv"}))?["file_path"].take();
    let lines = Vec::from_iter(ENGLISH.lines().zip(1..).map(|(line, row)| json!({"row": row, "translation": line})));
    call("sheet", json!({"action": "translate", "sheet": sheet, "lines": lines}))?;
    let added = call("font", json!({"action": "fit"}))?["added"].take();
    call("write_text", json!({"dump": sheet}))?;
    say(format!("Had its table worked out, translated {}, and added {added} letters to the font.", text(&sheet)));

    let built = call("patches", json!({"action": "build"}))?;
    say(format!("Built {}, with its patches in {}.", text(&built["file_path"]), text(&built["patch_path"])));
    call("session", json!({"action": "stop"}))?;
    say(format!("After: {}", play(call, text(&built["file_path"]))?));
    call("session", json!({"action": "stop"})).map(drop)
}
