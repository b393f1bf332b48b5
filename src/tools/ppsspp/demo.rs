//! `emuprobe demo`: one line of the built-in game, from the screen to a patched disc.

use crate::error::Result;
use crate::tools::Caller;
use serde_json::{Value, json};

const JAPANESE: &str = "今夜は風が強い";
const ENGLISH: &str = "The wind is strong.\nA ship is coming home to port.";
/// In the zeros that pad the game's script.
const FREE_SPACE: &str = "0x088054F0";

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn run(call: Caller, say: fn(String)) -> Result<()> {
    let session = play_to_the_line(call, "demo")?;
    let emulator =
        if session["emulator"] == "simulator" { "the built-in simulator (no PPSSPP was found)" } else { "real PPSSPP" };
    say(format!("Booted {} in {emulator}.", text(&session["game"]["title"])));
    say(format!("Pressed cross. Before: {}", text(&call("screenshot", json!({}))?["file_path"])));

    let hit = call("find_text", json!({"text": JAPANESE}))?["hits"][0].take();
    let line = text(&hit["start"]);
    let file = call("origin", json!({"address": line}))?["file"].take();
    say(format!("Found {} in {} at {line}, read from {}.", hit["text"], text(&hit["encoding"]), text(&file)));
    let reader = call("trace_memory_access", json!({"address": line, "size": 1, "frames": 2}))?["hits"][0].take();
    say(format!("It is read by `{}` at {}.", text(&reader["instruction"]), text(&reader["pc"])));

    let patch = call("write_text", json!({"address": line, "text": ENGLISH, "free_space": FREE_SPACE}))?;
    let written = &patch["written"][0];
    let pointer = text(&written["repointed"][0]);
    say(format!(
        "Wrote {ENGLISH:?}. Its {} bytes do not fit in {}, so it moved, and the pointer at {pointer} followed.",
        written["size"], written["budget"]
    ));
    let built = call("patches", json!({"action": "build", "id": patch["patch_id"]}));
    call("patches", json!({"action": "undo", "id": patch["patch_id"]}))?;
    call("session", json!({"action": "stop"}))?;
    let disc = built?["file_path"].take();
    say(format!("Built {}", text(&disc)));

    play_to_the_line(call, text(&disc))?;
    let address = call("read_memory", json!({"action": "read_u32", "address": pointer}))?["value"].take();
    let shown = call("read_memory", json!({"action": "read_string", "address": address}))?["value"].take();
    if shown != ENGLISH {
        bail!(VerifyMismatch, "the patched disc has {shown} in place of the translation");
    }
    say(format!("Booted that disc, whose line is {shown}."));
    say(format!("After: {}", text(&call("screenshot", json!({}))?["file_path"])));
    call("session", json!({"action": "stop"})).map(drop)
}

/// Returns the new session.
fn play_to_the_line(call: Caller, disc: &str) -> Result<Value> {
    let session = call("session", json!({"action": "start", "iso_path": disc, "paused": true}))?;
    call("wait_frames", json!({"frames": 30}))?;
    call("press_button", json!({"button": "cross"}))?;
    call("wait_frames", json!({"frames": 2}))?;
    Ok(session)
}
