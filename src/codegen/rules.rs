//! What a meta-schema cannot say: references that resolve, and the limits of MCP clients.

use super::Problem;
use super::needs::Needs;
use super::source::{Entry, Object, Schema, children, list, members, referenced, text};
use serde_json::Value;

const MAX_TOOLS: usize = 64;
const MAX_CORE_TOOLS: usize = 30;
const MAX_INPUT_BYTES: usize = 4000;
const MAX_LISTING_BYTES: usize = 56_000;
const KEYWORDS: &str = "$ref type enum properties required additionalProperties items anyOf description default format \
                        minimum maximum maxLength maxItems pattern x-open x-integer-as-hex x-null-as x-needs x-type x-may-be-empty x-tell-absence";

pub fn check(schema: &Schema) -> Result<(), Problem> {
    for tool in &schema.tools {
        for side in ["input", "output"] {
            check_node(&tool.body[side], &tool.file, &format!("/{side}"), &schema.definitions, 0)?;
        }
    }
    let definitions_file = format!("{}/definitions.yaml", schema.family);
    for (name, definition) in &schema.definitions {
        check_node(definition, &definitions_file, &format!("/{name}"), &schema.definitions, 0)?;
    }
    let events = [("requests", &schema.requests), ("broadcasts", &schema.broadcasts)];
    for (kind, event) in events.into_iter().flat_map(|(kind, all)| all.iter().map(move |event| (kind, event))) {
        for part in ["params", "reply", "fields"].into_iter().filter(|part| event.body[part].is_object()) {
            let pointer = format!("/{kind}/{}/{part}", event.name);
            check_node(&event.body[part], &event.file, &pointer, &schema.event_definitions, 0)?;
        }
    }
    schema.tools.iter().try_for_each(|tool| check_tool(schema, tool))?;
    check_budget(schema)
}

fn check_node(node: &Value, file: &str, pointer: &str, definitions: &Object, depth: usize) -> Result<(), Problem> {
    let broken = |rule, detail: &str| Err(Problem::new(file, pointer, rule, detail));
    if let Some(unknown) = members(node).keys().find(|key| !KEYWORDS.split(' ').any(|known| known == *key)) {
        return broken("known-keyword", &format!("`{unknown}` is not a keyword that the generator supports"));
    }
    if let Some(reference) = node.get("$ref") {
        return match definitions.get(referenced(reference)) {
            None => broken("known-reference", &format!("{reference} is not defined")),
            Some(_) if depth > 16 => broken("no-recursion", "a definition contains itself, so it cannot be inlined"),
            // The file has the reference, and none of the places inside its target.
            Some(target) => check_node(target, file, pointer, definitions, depth + 1)
                .map_err(|problem| Problem { pointer: pointer.into(), ..problem }),
        };
    }
    let kinds = ["object", "array", "string", "integer", "number", "boolean", "null"];
    if !kinds.contains(&text(&node["type"])) && node.get("anyOf").is_none() {
        return broken("one-type", "give exactly one JSON type");
    }
    if node["type"] == "array" && !node["items"].is_object() {
        return broken("array-items", "an array needs `items`");
    }
    let is_open = node.get("properties").is_none() && !node["additionalProperties"].is_object();
    if node["type"] == "object" && is_open && node["x-open"] != true {
        return broken("typed-object", "an object needs `properties` or typed `additionalProperties`");
    }
    if !list(&node["enum"]).iter().all(Value::is_string) {
        return broken("string-enum", "some clients refuse an enum of anything but strings");
    }
    if let Some(name) = list(&node["required"]).iter().find(|name| node["properties"].get(text(name)).is_none()) {
        return broken("required-exists", &format!("{name} is required but is not a property"));
    }
    if let Some(name) = Needs::of(node).and_then(|needs| needs.unknown_name()) {
        return broken("known-need", &format!("`x-needs` names `{name}`, which is no action or argument here"));
    }
    if node.get("default").is_some_and(|default| !accepts(node, default)) {
        return broken("valid-default", "the default does not fit its own schema");
    }
    let mut inner = children(node).into_iter();
    inner.try_for_each(|(step, child)| check_node(child, file, &format!("{pointer}{step}"), definitions, depth))
}

fn check_tool(schema: &Schema, tool: &Entry) -> Result<(), Problem> {
    let broken = |pointer: &str, rule, detail: &str| Err(Problem::new(&tool.file, pointer, rule, detail));
    let input = schema.inlined(&tool.body["input"]);
    let name = schema.full_name(tool);
    if name.len() > 32 || !name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'_') {
        return broken("", "tool-name", "a name is snake_case and at most 32 characters");
    }
    if let Some(pointer) = find_union(&input, "/input") {
        return broken(&pointer, "no-input-union", "some clients refuse unions in inputs");
    }
    if schema.published_input(tool).to_string().len() >= MAX_INPUT_BYTES {
        return broken("/input", "input-size", "some clients cut an input schema of 4,000 bytes");
    }
    if schema.inlined(&tool.body["output"])["type"] != "object" {
        return broken("/output", "object-output", "a result is an object");
    }
    if let Some(at) = list(&tool.body["errors"]).iter().position(|code| !schema.errors.contains_key(text(code))) {
        return broken(&format!("/errors/{at}"), "known-error", "the code is not in errors.yaml");
    }
    if let Some(at) = list(&tool.body["examples"]).iter().position(|example| !accepts(&input, example)) {
        return broken(&format!("/examples/{at}"), "valid-example", "the example does not fit the input schema");
    }
    let with_effects = members(&tool.body["effect_by_action"]).keys().map(|key| key.as_str().into()).collect();
    let never_refused = list(&tool.body["never_refused"]).to_vec();
    for (pointer, named) in [("/effect_by_action", with_effects), ("/never_refused", never_refused)] {
        if let Some(action) = named.iter().find(|it| !list(&input["properties"]["action"]["enum"]).contains(it)) {
            return broken(pointer, "known-action", &format!("{action} is not an action of this tool"));
        }
    }
    Ok(())
}

fn check_budget(schema: &Schema) -> Result<(), Problem> {
    let size = |tool: &Entry| {
        schema.full_name(tool).len()
            + text(&tool.body["description"]).len()
            + schema.published_input(tool).to_string().len()
    };
    let limits = [
        ("tools", schema.listed_tools().count(), MAX_TOOLS),
        ("core tools", schema.listed_tools().filter(|tool| tool.body["toolset"] == "core").count(), MAX_CORE_TOOLS),
        ("bytes of names, descriptions and inputs", schema.listed_tools().map(size).sum(), MAX_LISTING_BYTES),
    ];
    match limits.into_iter().find(|(_, count, limit)| count > limit) {
        Some((what, count, limit)) => {
            Err(Problem::new(&schema.family, "", "budget", format!("{count} {what}; {limit} fit")))
        }
        None => Ok(()),
    }
}

fn find_union(node: &Value, pointer: &str) -> Option<String> {
    if node.get("anyOf").is_some() {
        return Some(pointer.into());
    }
    children(node).into_iter().find_map(|(step, child)| find_union(child, &format!("{pointer}{step}")))
}

fn accepts(schema: &Value, value: &Value) -> bool {
    jsonschema::validator_for(schema).is_ok_and(|validator| validator.is_valid(value))
}
