//! The generator that build.rs runs, given a small schema with one thing wrong at a time.

#[path = "../src/codegen/mod.rs"]
mod codegen;

use codegen::Files;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const TOOL: &str = "chapel/tools/ring_bell.yaml";

fn real() -> Files {
    codegen::read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("schema")).unwrap()
}

fn tool() -> Value {
    json!({
        "description": "Rings the bell.", "toolset": "core", "effect": "read", "errors": ["BELL_CRACKED"], "examples": [{"times": 2}],
        "input": {"type": "object", "properties": {"times": {"type": "integer", "minimum": 1, "maximum": 9, "default": 3}, "pitch": {"$ref": "#/$defs/Pitch"}}},
        "output": {"type": "object", "required": ["heard"], "properties": {"heard": {"type": "boolean"}}},
    })
}

/// One tool, error and event, under the real meta-schemas.
fn small() -> Files {
    let reply = json!({"type": "object", "properties": {"loud": {"type": "boolean"}}});
    let own = [
        (TOOL, tool()),
        ("chapel/definitions.yaml", json!({"Pitch": {"type": "string", "enum": ["low", "high"]}})),
        ("common/errors.yaml", json!({"BELL_CRACKED": {"meaning": "The bell is cracked.", "next": "Cast another."}})),
        ("common/definitions.yaml", json!({})),
        (
            "chapel/server.yaml",
            json!({"events_preface": "# Bells", "instructions": "Ring.", "resources": [], "prompts": []}),
        ),
        (
            "chapel/events/bell.yaml",
            json!({"requests": {"bell.status": {"summary": "The bell.", "since": "1.17", "state": "any", "answer": "reply", "reply": reply}}}),
        ),
    ];
    let meta = real().into_iter().filter(|(name, _)| name.starts_with("meta/"));
    meta.chain(own.map(|(name, body)| (name.to_owned(), body.to_string()))).collect()
}

fn edited(file: &str, place: &str, value: Value) -> Files {
    let mut files = small();
    let (mut body, (parent, key)) =
        (serde_yaml::from_str::<Value>(&files[file]).unwrap(), place.rsplit_once('/').unwrap());
    body.pointer_mut(parent).unwrap()[key] = value;
    files.insert(file.into(), body.to_string());
    files
}

fn with_files(more: impl IntoIterator<Item = (String, String)>) -> Files {
    small().into_iter().chain(more).collect()
}

fn copies(count: usize, body: &Value) -> Files {
    with_files((0..count).map(|index| (format!("chapel/tools/copy{index}.yaml"), body.to_string())))
}

/// A bad schema, and the file, pointer and rule that its refusal must name.
fn bad_schemas() -> Vec<(Files, &'static str, &'static str, &'static str)> {
    let property = |rule, schema| (edited(TOOL, "/input/properties/x", schema), TOOL, "/input/properties/x", rule);
    let field = |rule, place, value| (edited(TOOL, place, value), TOOL, place, rule);
    let file = |rule, name: &'static str, text: &str| (with_files([(name.into(), text.into())]), name, "", rule);
    let (mut optional, mut wordy, mut without_errors) = (tool(), tool(), small());
    optional["toolset"] = "text".into();
    wordy["input"]["properties"]["times"]["description"] = "x".repeat(3500).into();
    without_errors.remove("common/errors.yaml");
    let cycle = json!({"type": "array", "items": {"$ref": "#/$defs/Chain"}});
    let (event, loud) = ("chapel/events/bell.yaml", "/requests/bell.status/reply/properties/loud");
    vec![
        (without_errors, "common/errors.yaml", "", "readable"),
        file("yaml", TOOL, "description: [unclosed"),
        file("json-schema", "meta/tool.yaml", "type: 7"),
        file("json-schema", "formats/peal.yaml", "type: 7"),
        file("tool-name", "chapel/tools/Ring.yaml", &tool().to_string()),
        file("tool-name", "chapel/tools/ring_the_bell_for_a_long_time.yaml", &tool().to_string()),
        field("meta-schema", "/effect", json!("explode")),
        (
            edited("common/errors.yaml", "/BELL_CRACKED/next", json!("no full stop")),
            "common/errors.yaml",
            "/BELL_CRACKED/next",
            "meta-schema",
        ),
        property("known-keyword", json!({"type": "string", "minLenght": 1})),
        property("known-reference", json!({"$ref": "#/$defs/Nothing"})),
        property("one-type", json!({"type": ["string", "null"]})),
        property("array-items", json!({"type": "array"})),
        property("typed-object", json!({"type": "object"})),
        property("string-enum", json!({"type": "integer", "enum": [1, 2]})),
        property("required-exists", json!({"type": "object", "properties": {}, "required": ["y"]})),
        property("valid-default", json!({"type": "integer", "maximum": 1, "default": 2})),
        property("known-need", json!({"type": "object", "properties": {}, "x-needs": {"*": ["y"]}})),
        field("known-echo", "/output/properties/heard", json!({"x-echo": "times"})),
        property("no-input-union", json!({"anyOf": [{"type": "string"}, {"type": "integer"}]})),
        (edited(event, loud, json!({"type": "array"})), event, loud, "array-items"),
        (edited("chapel/definitions.yaml", "/Chain", cycle), "chapel/definitions.yaml", "/Chain/items", "no-recursion"),
        (edited(TOOL, "/input/properties/times/description", json!("x".repeat(4000))), TOOL, "/input", "input-size"),
        field("object-output", "/output", json!({"type": "string"})),
        (edited(TOOL, "/errors", json!(["BELL_CRACKED", "BELL_LOST"])), TOOL, "/errors/1", "known-error"),
        (edited(TOOL, "/examples", json!([{}, {"times": 10}])), TOOL, "/examples/1", "valid-example"),
        field("known-action", "/effect_by_action", json!({"mute": "write"})),
        field("known-action", "/never_refused", json!(["mute"])),
        (edited("chapel/definitions.yaml", "/RingBellArgs", json!({"type": "string"})), TOOL, "/input", "unique-type"),
        (
            edited("chapel/definitions.yaml", "/RingBellOutput", json!({"type": "string"})),
            TOOL,
            "/output",
            "unique-type",
        ),
        (copies(30, &tool()), "chapel", "", "budget"),
        (copies(64, &optional), "chapel", "", "budget"),
        (copies(16, &wordy), "chapel", "", "budget"),
        (
            edited("chapel/definitions.yaml", "/Code", json!({"type": "string", "description": 7})),
            "chapel",
            "",
            "typify",
        ),
    ]
}

#[test]
fn a_bad_schema_is_refused_with_its_file_pointer_and_rule() {
    let mut wrong = Vec::new();
    for (files, file, pointer, rule) in bad_schemas() {
        let expected = format!("schema/{file}#{pointer}: rule {rule}: ");
        let said = codegen::generate(&files).map_or_else(|problem| problem.to_string(), |_| "nothing".into());
        // Cargo shows only the first line of a build script's error.
        if !said.starts_with(&expected) || said.contains('\n') {
            wrong.push(format!("expected {expected}got {said}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_rule_has_a_bad_schema() {
    let tried: BTreeSet<_> = bad_schemas().into_iter().map(|(.., rule)| rule).collect();
    let literals = include_str!("../src/codegen/rules.rs").split('"');
    let is_rule = |word: &&str| {
        word.contains('-') && !word.starts_with("x-") && word.bytes().all(|c| c == b'-' || c.is_ascii_lowercase())
    };
    let declared: BTreeSet<_> = literals.filter(is_rule).collect();
    assert!(declared.contains("one-type") && declared.is_subset(&tried), "{:?}", declared.difference(&tried));
}

#[test]
fn a_new_schema_yields_its_types_dispatch_and_reference() {
    let outputs = codegen::generate(&small()).unwrap();
    for (name, expected) in [
        ("chapel_wire.rs", "pub struct RingBellArgs"),
        ("chapel_wire.rs", "pub heard: bool"),
        ("chapel_wire.rs", "pub enum Pitch"),
        ("chapel_wire.rs", "impl crate::contract::Arguments for RingBellArgs { type Output = RingBellOutput;"),
        ("chapel_wire.rs", "H: crate::contract::Handle<RingBellArgs>"),
        ("chapel_wire.rs", "Some(crate::contract::run::<RingBellArgs, H>(handlers, call, arguments))"),
        ("chapel_wire.rs", "1-9; default 3"),
        ("error_code.rs", r#"Self::BellCracked => "BELL_CRACKED""#),
        ("chapel_events.rs", r#""bell.status""#),
        ("chapel_tools.md", "chapel_ring_bell"),
        ("chapel_errors.md", "Cast another."),
        ("chapel_events.md", "bell.status"),
    ] {
        let on_one_line = outputs[name].split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(on_one_line.contains(expected), "no `{expected}` in {}", outputs[name]);
    }
}

#[test]
fn an_action_gets_its_arguments_unwrapped_and_a_result_echoes_its_enum() {
    let mut bell = tool();
    bell["input"]["properties"]["action"] = json!({"type": "string", "enum": ["tune", "ring"]});
    bell["input"]["required"] = json!(["action"]);
    bell["input"]["x-needs"] = json!({"tune": ["pitch"], "ring": ["pitch|times"]});
    bell["output"]["properties"]["action"] = json!({"x-echo": "action"});
    bell["examples"] = json!([{"action": "ring"}]);
    let outputs = codegen::generate(&with_files([(TOOL.into(), bell.to_string())])).unwrap();
    let source = outputs["chapel_wire.rs"].split_whitespace().collect::<String>();
    for expected in
        ["enumRingBellRequest{Tune{pitch:Pitch},Ring,}", "pubaction:::std::option::Option<RingBellArgsAction>"]
    {
        assert!(source.contains(expected), "no `{expected}` in {source}");
    }
    assert!(outputs["chapel_tools.md"].contains("tune: give pitch; ring: give pitch or times"));
}

#[test]
fn another_run_gives_what_the_build_got() {
    let outputs = codegen::generate(&real()).unwrap();
    assert!(outputs.contains_key("ppsspp_wire.rs"));
    for (name, text) in outputs {
        assert!(std::fs::read_to_string(Path::new(env!("OUT_DIR")).join(&name)).unwrap() == text, "{name} differs");
    }
}

#[test]
fn every_ppsspp_event_is_declared() {
    let files = real().into_iter().filter(|(name, _)| name.starts_with("ppsspp/events/"));
    let groups: Vec<Value> = files.map(|(_, text)| serde_yaml::from_str(&text).unwrap()).collect();
    let count =
        |kind: &str| groups.iter().filter_map(|group| group[kind].as_object()).map(|all| all.len()).sum::<usize>();
    assert_eq!((count("requests"), count("broadcasts")), (105, 10));
}
