//! Every tool and action has succeeded, and every error code was raised, in the suites that drive the server.
//!
//! Cargo runs suites in the order of their names, which puts this one last.

#[path = "support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use support::*;

/// Only a defect raises it. A unit test makes a handler panic.
const NOT_FROM_OUTSIDE: &str = "error INTERNAL";

fn expected() -> BTreeSet<String> {
    let codes: Value = serde_yaml::from_str(include_str!("../schema/common/errors.yaml")).unwrap();
    let mut lines: BTreeSet<_> = codes.as_object().unwrap().keys().map(|code| format!("error {code}")).collect();
    for tool in items(&SURFACE["tools"]) {
        let name = text(&tool["name"]);
        let actions = items(&tool["inputSchema"]["properties"]["action"]["enum"]);
        lines.insert(format!("tool {name}"));
        lines.extend(actions.iter().map(|action| format!("action {name} {}", text(action))));
    }
    assert!(lines.remove(NOT_FROM_OUTSIDE));
    lines
}

#[test]
fn every_tool_action_and_error_code_really_ran() {
    let notes =
        ["contract", "scenarios"].map(|suite| std::fs::read_to_string(coverage::path_of(suite)).unwrap_or_default());
    let ran: BTreeSet<String> = notes.iter().flat_map(|notes| notes.lines()).map(String::from).collect();
    let is_whole = notes.iter().all(|notes| notes.starts_with(&coverage::heading()));
    let lacks_python = ran.iter().any(|line| line.starts_with("lacks Python"));
    let is_demanded = std::env::var("EMUPROBE_TEST_COVERAGE").is_ok_and(|value| value == "1");
    if !is_demanded
        && skipped_unless(is_whole && !lacks_python, "a whole run of `cargo test`, with Python and Pydantic")
    {
        return;
    }
    assert!(is_whole, "the other suites have not run whole on this build");
    assert_eq!(Vec::from_iter(expected().difference(&ran)), [""; 0]);
}
