//! What `emuprobe doctor` checks of PPSSPP.

use super::Ppsspp;
use crate::ppsspp::launch::program::Program;
use crate::tools::common::doctor::Doctor;
use crate::tools::common::example::text;
use serde_json::{Value, json};

pub fn run(doctor: &mut Doctor<Ppsspp>) {
    let app = doctor.app;
    doctor
        .report("addresses.yaml", app.project.addresses().map(|addresses| format!("{} names", addresses.names.len())));
    match Program::find(&app.project) {
        Ok(Some(Program::Ppsspp(path))) => _ = doctor.report("PPSSPP", Ok(path.display().to_string())),
        Ok(_) => doctor.warn("PPSSPP: not found, so only the demo game runs. Install it, or set PPSSPP_DFX_EXE_PATH."),
        Err(error) => {
            doctor.report("PPSSPP", Err(error));
            return;
        }
    }
    let session = doctor.call("session", json!({"action": "start", "iso_path": "demo", "paused": true}));
    let runs_in = |session: Value| format!("the demo game runs in {}", text(&session["ppsspp_version"]["name"]));
    doctor.report("boot", session.clone().map(runs_in));
    let Ok(session) = session else { return };
    doctor.expect("frames", ("wait_frames", json!({"frames": 30})), ("frames", json!(30)), "exactly 30 frames");
    doctor.expect("screenshot", ("screenshot", json!({})), ("empty", json!(false)), "a picture");
    doctor.expect("stepping", ("step", json!({"action": "into", "count": 3})), ("steps", json!(3)), "three steps");
    let notes = Vec::from_iter(session["notes"].as_array().into_iter().flatten().map(text));
    match app.sessions.peek(None).ok().and_then(|session| session.emulator()?.exposure()) {
        None => _ = doctor.report("network", Ok("the debugger is in a private network namespace".into())),
        Some(why) if !notes.iter().any(|note| note.starts_with("Exposed")) => {
            doctor.warn(&format!("network: a real PPSSPP would be exposed ({why}); block it in the firewall."))
        }
        Some(_) => {}
    }
    notes.into_iter().for_each(|note| doctor.warn(note));
}
