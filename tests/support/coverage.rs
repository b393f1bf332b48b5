//! Notes which tools, actions and error codes really ran, for tests/what_ran.rs to judge.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

/// This suite's notes, begun anew by each run.
static NOTES: LazyLock<Mutex<File>> = LazyLock::new(|| {
    let mut file = File::create(path_of(env!("CARGO_CRATE_NAME"))).unwrap();
    // Anything but a flag may be a filter, and a part of the suite proves nothing about the whole.
    let is_whole =
        std::env::args().skip(1).all(|argument| argument.starts_with('-') && !argument.starts_with("--skip"));
    writeln!(file, "{}", if is_whole { heading() } else { "filtered".into() }).unwrap();
    Mutex::new(file)
});

pub fn path_of(suite: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{suite}.ran"))
}

/// The first line of the notes of a whole run on this build of the program.
pub fn heading() -> String {
    format!("whole {:?}", std::fs::metadata(super::PROGRAM).unwrap().modified().unwrap())
}

pub fn note(line: &str) {
    NOTES.lock().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
}
