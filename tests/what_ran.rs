//! Every tool and action has succeeded, and every error code was raised, in the suites that drive the server.
//!
//! Cargo runs suites in the order of their names, which puts this one last.

#[path = "support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use support::*;

/// Only a defect raises them. A unit test makes a handler panic.
const NOT_FROM_OUTSIDE: [&str; 2] = ["error INTERNAL", "error INTERNAL_ERROR"];

fn expected(surface: &Value, catalogs: &[&str]) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for codes in catalogs.iter().map(|catalog| serde_yaml::from_str::<Value>(catalog).unwrap()) {
        lines.extend(codes.as_object().unwrap().keys().map(|code| format!("error {code}")));
    }
    for tool in items(&surface["tools"]) {
        let name = text(&tool["name"]);
        let actions = items(&tool["inputSchema"]["properties"]["action"]["enum"]);
        lines.insert(format!("tool {name}"));
        lines.extend(actions.iter().map(|action| format!("action {name} {}", text(action))));
    }
    assert!(NOT_FROM_OUTSIDE.iter().any(|line| lines.remove(*line)));
    lines
}

#[test]
fn every_tool_action_and_error_code_really_ran() {
    let catalogs = [include_str!("../schema/common/errors.yaml"), include_str!("../schema/ppsspp/errors.yaml")];
    check(&["contract", "scenarios"], &expected(&SURFACE, &catalogs), "Python");
}

#[test]
fn those_for_dos_did_too() {
    let mut expected = expected(&DOS_SURFACE, &[include_str!("../schema/dosbox/errors.yaml")]);
    // A stock build cannot do it, so it only ever refuses.
    assert!(expected.remove("tool capture_composite"));
    check(&["dos"], &expected, "DOSBox-X");
}

/// `need` is what the suites may have lacked.
fn check(suites: &[&str], expected: &BTreeSet<String>, need: &str) {
    let notes =
        Vec::from_iter(suites.iter().map(|it| std::fs::read_to_string(coverage::path_of(it)).unwrap_or_default()));
    let ran: BTreeSet<String> = notes.iter().flat_map(|notes| notes.lines()).map(String::from).collect();
    let is_whole = notes.iter().all(|notes| notes.starts_with(&coverage::heading()));
    let is_lacking = ran.iter().any(|line| line.starts_with(&format!("lacks {need}")));
    let is_demanded = std::env::var("EMUPROBE_TEST_COVERAGE").is_ok_and(|value| value == "1");
    if !is_demanded && skipped_unless(is_whole && !is_lacking, &format!("a whole run of `cargo test`, with {need}")) {
        return;
    }
    assert!(is_whole, "the other suites have not run whole on this build");
    assert_eq!(Vec::from_iter(expected.difference(&ran)), [""; 0]);
}
