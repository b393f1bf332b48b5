//! The Cellar, from Chinese on screen to a patched folder in English.

use crate::dosbox::{launch, target::game::DEMO_FILES};
use crate::error::Result;
use crate::tools::Caller;
use crate::tools::common::example::{Descriptions, Example, propose, save_format, text, translate_sheets};
use serde_json::json;

const FIRST_LINE: &str = "地窖的門";
const ENGLISH: &str = include_str!("../../../examples/dos-game/english/lines.tsv");

pub const EXAMPLE: Example = Example {
    files: &[
        ("cellar/CELLAR.COM", DEMO_FILES[0].1),
        ("cellar/FONT.DAT", DEMO_FILES[1].1),
        ("cellar/STORY.DAT", DEMO_FILES[2].1),
    ],
    descriptions: &[
        ("font", include_str!("../../../examples/dos-game/english/font.yaml")),
        ("window", include_str!("../../../examples/dos-game/english/window.yaml")),
    ],
    translate,
    emulator: |project| Some((launch::VARIABLE.into(), launch::find(project).ok()?)),
};

fn translate(call: Caller, descriptions: &Descriptions, say: fn(String)) -> Result<()> {
    say(format!("Started The Cellar in DOSBox-X.\nBefore: {}", play(call, "cellar")?));
    let hit = call("find_text", json!({"text": FIRST_LINE}))?["hits"][0].take();
    let origin = call("list_dos_io_events", json!({"address": hit["start"]}))?["origin"].take();
    let (file, encoding) = (text(&origin["file"]), text(&hit["encoding"]));
    say(format!("Found {} in {encoding} at {}, read from {file}.", hit["text"], text(&hit["start"])));

    let table = propose(call, file, json!({"encoding": encoding}))?;
    save_format(call, "story", &table)?;
    descriptions.iter().try_for_each(|(name, yaml)| save_format(call, name, yaml))?;
    let sheet = call("dump_text", json!({"file": file, "format": "csv"}))?["file_path"].take();
    translate_sheets(call, ENGLISH)?;
    let added = call("font", json!({"action": "fit"}))?["added"].take();
    call("write_text", json!({"dump": sheet}))?;
    say(format!("Had its table worked out, translated its lines, and added {added} letters to the font."));

    let built = call("patches", json!({"action": "build", "output": "english"}))?;
    call("session", json!({"action": "stop"}))?;
    let after = play(call, text(&built["file_path"]))?;
    call("session", json!({"action": "stop"}))?;
    say(format!("Built and played {}\nAfter: {after}", text(&built["file_path"])));
    say(format!("The patches for players: {}", text(&built["patch_path"])));
    Ok(())
}

/// Returns the screenshot's path.
fn play(call: Caller, program: &str) -> Result<String> {
    call("session", json!({"action": "start", "program": program}))?;
    call("wait_frames", json!({"frames": 30}))?;
    Ok(text(&call("capture_frame", json!({}))?["file_path"]).into())
}
