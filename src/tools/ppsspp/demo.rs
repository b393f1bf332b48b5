//! The Night Ferry, from its disc to a patch for players.

use crate::error::Result;
use crate::project::settings;
use crate::tools::Caller;
use crate::tools::common::example::{Descriptions, Example, propose, save_format, text, translate_sheets};
use serde_json::{Value, json};

const DISC: &str = "ferry.iso";
const FIRST_LINE: &str = "夜の港に、最後";
const FIRST_SCENE: &str = "DATA.AFS/0/harbour.bin";
const ENGLISH: &str = include_str!("../../../examples/ferry-game/english.tsv");

macro_rules! description {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../examples/ferry-game/english/.ppsspp-dfx/formats/", $name, ".yaml")))
    };
}

pub const EXAMPLE: Example = Example {
    files: &[(DISC, include_bytes!("../../../examples/ferry-game/ferry.iso"))],
    descriptions: &[description!("scenes"), description!("font"), description!("choice"), description!("window")],
    translate,
    emulator: |project| Some((settings::name("EXE_PATH"), project.configured_path("EXE_PATH", "ppsspp_exe").ok()??)),
};

fn translate(call: Caller, descriptions: &Descriptions, say: fn(String)) -> Result<()> {
    let (session, [title, scene]) = play(call, DISC)?;
    let emulator =
        if session["emulator"] == "simulator" { "the built-in simulator (no PPSSPP was found)" } else { "real PPSSPP" };
    say(format!(
        "Booted {} in {emulator}.\nBefore: {scene}\n  and its title: {title}",
        text(&session["game"]["title"])
    ));

    let hit = call("find_text", json!({"text": FIRST_LINE}))?["hits"][0].take();
    say(format!("Found {} in {} at {}.", hit["text"], text(&hit["encoding"]), text(&hit["start"])));
    for (name, file, arguments) in [
        ("pak", "DATA.AFS/0", json!({})),
        ("lzf", FIRST_SCENE, json!({"address": hit["start"]})),
        ("items", "ITEMS.DAT", json!({"encoding": hit["encoding"]})),
        ("credits", "CREDITS.TXT", json!({"encoding": hit["encoding"]})),
    ] {
        let yaml = propose(call, file, arguments)?;
        save_format(call, name, &yaml.replace("harbour.bin", "*.bin"))?;
    }
    descriptions.iter().try_for_each(|(name, yaml)| save_format(call, name, yaml))?;
    say("Had its archive, compression and tables worked out, and described its bytecode, font and text box.".into());

    let mut sheets = Vec::new();
    for file in ["USRDIR", "EBOOT.BIN"] {
        sheets.push(call("dump_text", json!({"file": file, "format": "csv"}))?["file_path"].take());
    }
    translate_sheets(call, ENGLISH)?;
    call("sheet", json!({"action": "translate", "sheet": sheets[1], "remove_rest": true}))?;
    let lines = call("sheet", json!({"action": "check"}))?["translated"].take();
    let added = call("font", json!({"action": "fit"}))?["added"].take();
    for sheet in sheets {
        call("write_text", json!({"dump": sheet, "grow": true}))?;
    }
    let label = json!({"x": 16, "y": 0, "width": 224, "fill": "rows", "text": "The Night Ferry", "face": "bold"});
    call("picture", json!({"action": "letter", "file": "DATA.AFS/1", "labels": [label]}))?;
    say(format!("Translated the sheets' {lines} lines, added {added} letters to the font, and lettered the title."));

    let built = call("patches", json!({"action": "build", "output": "english.iso"}))?;
    call("session", json!({"action": "stop"}))?;
    let (_, [title, scene]) = play(call, text(&built["file_path"]))?;
    call("session", json!({"action": "stop"}))?;
    say(format!("Built and played {}\nAfter: {scene}\n  and its title: {title}", text(&built["file_path"])));
    say(format!("The patch for players: {}", text(&built["patch_path"])));
    Ok(())
}

/// Returns the new session, and screenshots of the title and the first line.
fn play(call: Caller, disc: &str) -> Result<(Value, [String; 2])> {
    let session = call("session", json!({"action": "start", "iso_path": disc, "paused": true}))?;
    call("wait_frames", json!({"frames": 30}))?;
    let title = call("screenshot", json!({}))?;
    call("press_button", json!({"button": "cross"}))?;
    call("wait_frames", json!({"frames": 3}))?;
    Ok((session, [title, call("screenshot", json!({}))?].map(|shot| text(&shot["file_path"]).into())))
}
