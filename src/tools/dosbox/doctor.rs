//! What `emuprobe doctor` checks of DOSBox-X.

use super::Dosbox;
use crate::dosbox::launch;
use crate::tools::common::doctor::Doctor;
use crate::tools::common::example::text;
use serde_json::json;

pub fn run(doctor: &mut Doctor<Dosbox>) {
    if !doctor.report("DOSBox-X", launch::find(&doctor.app.project).map(|path| path.display().to_string())) {
        return;
    }
    let session = doctor.call("session", json!({"action": "start", "program": "demo"}));
    if doctor.report("boot", session.map(|it| format!("the demo game runs in {}", text(&it["emulator"])))) {
        doctor.expect("stepping", ("step_into", json!({})), ("reason", json!("step")), "a step");
        doctor.expect("frames", ("wait_frames", json!({"frames": 30})), ("frames", json!(30)), "30 frames");
        doctor.expect("screenshot", ("capture_frame", json!({})), ("width", json!(320)), "a picture 320 pixels wide");
    }
}
