//! `emuprobe doctor`: what works here, and how to fix the rest.

use super::App;
use crate::call::{Call, FOREGROUND};
use crate::error::Result;
use crate::ppsspp::launch::program::Program;
use serde_json::json;

pub fn run(app: &App, say: fn(String)) -> Result<bool> {
    let call = |tool: &str, arguments| app.call(&Call::new(FOREGROUND), &format!("ppsspp_{tool}"), arguments);
    let mut is_healthy = true;
    let mut report = |subject: &str, outcome: Result<String>| {
        is_healthy &= outcome.is_ok();
        crate::tools::common::report(say, subject, outcome)
    };
    let project = &app.project;
    report("project", Ok(project.root.display().to_string()));
    report("addresses.yaml", project.addresses().map(|addresses| format!("{} names", addresses.names.len())));
    report("scripts", project.scripts().map(|scripts| format!("{} in the manifest", scripts.len())));
    report(
        "tables",
        project.tables().into_iter().collect::<Result<Vec<_>>>().map(|all| format!("{} files", all.len())),
    );
    let has_emulator = match Program::find(project) {
        Ok(Some(Program::Ppsspp(path))) => report("PPSSPP", Ok(path.display().to_string())),
        Err(error) => report("PPSSPP", Err(error)),
        Ok(_) => {
            say("warn  PPSSPP: not found, so only the demo game runs. Install it, or set PPSSPP_DFX_EXE_PATH.".into());
            true
        }
    };
    let session = has_emulator.then(|| call("session", json!({"action": "start", "iso_path": "demo", "paused": true})));
    if let Some(session) = session
        && report(
            "boot",
            session.clone().map(|session| {
                format!("the demo game runs in {}", session["ppsspp_version"]["name"].as_str().unwrap_or_default())
            }),
        )
    {
        let judged = |is_right: bool, detail: &str| {
            if is_right {
                Ok(detail.into())
            } else {
                Err(error!(VerifyMismatch, "expected {detail}").then("Try PPSSPP 1.20.4 or newer."))
            }
        };
        report(
            "frames",
            call("wait_frames", json!({"frames": 30}))
                .and_then(|result| judged(result["frames"] == 30, "exactly 30 frames")),
        );
        report(
            "screenshot",
            call("screenshot", json!({})).and_then(|result| judged(result["empty"] == false, "a picture")),
        );
        report(
            "stepping",
            call("step", json!({"action": "into", "count": 3}))
                .and_then(|result| judged(result["steps"] == 3, "three steps")),
        );
        let notes: Vec<String> = serde_json::from_value(session?["notes"].take()).unwrap_or_default();
        match app.sessions.peek(None)?.emulator().and_then(|emulator| emulator.exposure()) {
            None => drop(report("network", Ok("the debugger is in a private network namespace".into()))),
            Some(why) if !notes.iter().any(|note| note.starts_with("Exposed")) => {
                say(format!("warn  network: a real PPSSPP would be exposed ({why}); block it in the firewall."))
            }
            Some(_) => {}
        }
        notes.iter().for_each(|note| say(format!("warn  {note}")));
    }
    Ok(is_healthy)
}
