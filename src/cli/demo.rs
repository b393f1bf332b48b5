//! `emuprobe demo`: one line of the built-in game, translated over MCP.

use super::{Options, say};
use crate::error::Result;
use crate::mcp::client::{Client, own_command};
use serde_json::{Value, json};

const JAPANESE: &str = "今夜は風が強い";
const ENGLISH: &str = "The wind is strong.\nA ship returns.";

pub fn run(options: &Options) -> Result<()> {
    let mut client = Client::start(own_command()?.arg("--project").arg(options.project()?.root).args(options.flags()))?;
    let mut call = |tool: &str, arguments| client.call(&format!("ppsspp_{tool}"), arguments);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();

    let session = call("session", json!({"action": "start", "iso_path": "demo", "paused": true}))?;
    let emulator =
        if session["emulator"] == "simulator" { "the built-in simulator (no PPSSPP was found)" } else { "real PPSSPP" };
    say(format!("Booted {} in {emulator}.", text(&session["game"]["title"])));
    call("wait_frames", json!({"frames": 30}))?;
    call("press_button", json!({"button": "cross"}))?;
    call("wait_frames", json!({"frames": 2}))?;
    say(format!("Pressed cross. Before: {}", text(&call("screenshot", json!({}))?["file_path"])));

    let hit = call("find_text", json!({"text": JAPANESE}))?["hits"][0].clone();
    let origin = call("origin", json!({"address": hit["start"]}))?;
    say(format!(
        "Found {} in {} at {}, read from {}.",
        hit["text"],
        text(&hit["encoding"]),
        text(&hit["start"]),
        text(&origin["file"])
    ));
    let reader =
        call("trace_memory_access", json!({"address": hit["start"], "size": 1, "frames": 2}))?["hits"][0].clone();
    say(format!("It is read by `{}` at {}.", text(&reader["instruction"]), text(&reader["pc"])));

    let written = call("write_text", json!({"address": hit["start"], "text": ENGLISH}))?;
    say(format!("Wrote {ENGLISH:?}: {} of {} bytes.", written["written"][0]["size"], written["written"][0]["budget"]));
    call("wait_frames", json!({"frames": 3}))?;
    say(format!("After: {}", text(&call("screenshot", json!({}))?["file_path"])));
    call("patches", json!({"action": "undo", "id": written["patch_id"]}))?;
    call("session", json!({"action": "stop"})).map(drop)
}
