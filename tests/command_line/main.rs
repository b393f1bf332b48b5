//! The commands that a person types: on the stand-in, or on the PPSSPP that EMUPROBE_TEST_PPSSPP names.

#[path = "../support/mod.rs"]
mod support;

mod build;
mod call;
mod check;
mod eval;
mod first_run;
mod install;
#[cfg(target_os = "linux")]
mod interrupted;

use std::io::Write;
use std::process::{Output, Stdio};
use support::*;

/// All that a command which must fail prints.
#[track_caller]
fn failure(world: &World, arguments: &[&str]) -> String {
    let output = world.run(arguments);
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{said}");
    said
}

fn typing(world: &World, arguments: &[&str], input: &str) -> Output {
    let mut child =
        world.command(PROGRAM).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn read(path: impl AsRef<std::path::Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}
