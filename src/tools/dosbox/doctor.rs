//! `emuprobe doctor` for DOS games: what works here, and how to fix the rest.

use super::App;
use crate::call::{Call, FOREGROUND};
use crate::dosbox::launch;
use crate::error::Result;
use serde_json::{Value, json};

pub fn run(app: &App, say: fn(String)) -> bool {
    let call = |tool, arguments| app.call(&Call::new(FOREGROUND), tool, arguments);
    let report = |subject: &str, outcome: Result<String>| crate::tools::common::report(say, subject, outcome);
    let expect = |tool, arguments, (field, value): (&str, Value), detail: &str| match call(tool, arguments)? {
        result if result[field] == value => Ok(detail.to_owned()),
        result => {
            Err(error!(VerifyMismatch, "expected {detail}, and got {}", result[field]).then("Try a newer DOSBox-X."))
        }
    };
    let boot = || call("dosbox_session", json!({"action": "start", "program": "demo"}));
    report("project", Ok(app.project.root.display().to_string()))
        && report("DOSBox-X", launch::find(&app.project).map(|path| path.display().to_string()))
        && report(
            "boot",
            boot().map(|it| format!("the demo game runs in {}", it["emulator"].as_str().unwrap_or_default())),
        )
        && report("stepping", expect("step_into", json!({}), ("reason", json!("step")), "a step"))
        && report("frames", expect("dosbox_wait_frames", json!({"frames": 30}), ("frames", json!(30)), "30 frames"))
        && report("screenshot", expect("capture_frame", json!({}), ("width", json!(320)), "a picture 320 pixels wide"))
}
