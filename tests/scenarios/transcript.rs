//! Holds the stand-in to what real PPSSPP 1.20.4 answered. With EMUPROBE_UPDATE=1, a real one records the answers.

use crate::support::emulator::*;
use crate::support::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/transcript.jsonl");

#[test]
fn the_stand_in_answers_as_the_recorded_emulator_did() {
    let is_recording = std::env::var_os("EMUPROBE_UPDATE").is_some() && real_ppsspp().is_some();
    let mut emulator = if is_recording { Emulator::start() } else { Emulator::stand_in() };
    let mut recorded = String::new();
    for line in std::fs::read_to_string(PATH).unwrap().lines() {
        let mut exchange: Value = line.parse().unwrap();
        let reply = match exchange.get("tell") {
            Some(request) => {
                emulator.tell(request.clone());
                eventually(|| !emulator.is_running());
                emulator.ask(json!({"event": "cpu.status"}))
            }
            None => emulator.ask(exchange["ask"].clone()),
        };
        let seen: Value = items(&exchange["compare"])
            .iter()
            .map(|pointer| reply.pointer(text(pointer)).cloned().unwrap_or_default())
            .collect();
        assert!(is_recording || seen == exchange["seen"], "{line}\n{reply}");
        exchange["seen"] = seen;
        recorded += &format!("{exchange}\n");
    }
    if is_recording {
        std::fs::write(PATH, recorded).unwrap();
    }
}
