//! The schema files, parsed and checked against their meta-schemas, and the forms derived from them.

use super::{Files, Problem};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

pub struct Schema {
    pub tools: Vec<Entry>,
    pub requests: Vec<Entry>,
    pub broadcasts: Vec<Entry>,
    /// The shared definitions, and each tool's output as `<Tool>Output`.
    pub definitions: Object,
    pub event_definitions: Object,
    pub errors: Object,
    pub server: Value,
}

pub struct Entry {
    pub name: String,
    pub file: String,
    pub body: Value,
}

impl Schema {
    pub fn parse(files: &Files) -> Result<Self, Problem> {
        let mut schema = Self {
            tools: Vec::new(),
            requests: Vec::new(),
            broadcasts: Vec::new(),
            definitions: members(&checked(files, "definitions.yaml", "definitions")?),
            event_definitions: Object::new(),
            errors: members(&checked(files, "errors.yaml", "errors")?),
            server: checked(files, "server.yaml", "server")?,
        };
        for file in files.keys() {
            if let Some(name) = file.strip_prefix("tools/").and_then(|name| name.strip_suffix(".yaml")) {
                let mut tool = Entry { name: name.into(), file: file.clone(), body: checked(files, file, "tool")? };
                tool.body["input"]["additionalProperties"] = false.into();
                let output = format!("{}Output", tool.tool_type());
                if schema.definitions.insert(output.clone(), tool.body["output"].clone()).is_some() {
                    return Err(Problem::new(file, "/output", "unique-type", format!("{output} is already defined")));
                }
                schema.tools.push(tool);
            } else if file.starts_with("ppsspp/") {
                let group = checked(files, file, "events")?;
                let entry = |(name, body)| Entry { name, file: file.clone(), body };
                schema.requests.extend(members(&group["requests"]).into_iter().map(entry));
                schema.broadcasts.extend(members(&group["broadcasts"]).into_iter().map(entry));
                schema.event_definitions.extend(members(&group["definitions"]));
            }
        }
        Ok(schema)
    }

    /// What the server validates against: every reference replaced by its target.
    pub fn inlined(&self, node: &Value) -> Value {
        rewrite(node, &|node| {
            if let Some(target) = node.shift_remove("$ref") {
                let target = self.inlined(&self.definitions[referenced(&target)]);
                for (key, value) in members(&target) {
                    node.entry(key).or_insert(value);
                }
            }
        })
    }

    /// Some clients drop defaults and ranges, so descriptions repeat them.
    pub fn published_input(&self, tool: &Entry) -> Value {
        rewrite(&self.inlined(&tool.body["input"]), &|node| {
            let mut parts: Vec<String> = node.get("description").map(|said| text(said).into()).into_iter().collect();
            if let (Some(least), Some(most)) = (node.get("minimum"), node.get("maximum")) {
                parts.push(format!("{least}-{most}"));
            }
            if let Some(default) = node.get("default").filter(|default| **default != false) {
                parts.push(format!("default {}", default.to_string().trim_matches('"')));
            }
            if !parts.is_empty() {
                node.insert("description".into(), parts.join("; ").into());
            }
            // Some clients validate before sending; the server's own refusals explain more.
            node.retain(|key, _| is_published(key) && !matches!(key.as_str(), "maxLength" | "minimum" | "maximum"));
            if node.get("additionalProperties") == Some(&Value::Bool(false)) {
                node.shift_remove("additionalProperties");
            }
        })
    }

    pub fn published_output(&self, tool: &Entry) -> Value {
        let mut output = rewrite(&self.inlined(&tool.body["output"]), &|node| node.retain(|key, _| is_published(key)));
        output["properties"]["notices"] = json!({"type": "array", "items": {"type": "string"}});
        output
    }
}

impl Entry {
    /// `ppsspp_read_memory` becomes `ReadMemory`.
    pub fn tool_type(&self) -> String {
        pascal_case(self.name.split_once('_').map_or(&self.name, |(_, rest)| rest))
    }
}

fn is_published(keyword: &str) -> bool {
    keyword != "format" && keyword != "$schema" && !keyword.starts_with("x-")
}

fn checked(files: &Files, file: &str, meta: &str) -> Result<Value, Problem> {
    let parse = |file: &str| {
        let text = files.get(file).ok_or_else(|| Problem::new(file, "", "readable", "the file is missing"))?;
        serde_yaml::from_str::<Value>(text).map_err(|error| Problem::new(file, "", "yaml", error))
    };
    let meta = format!("meta/{meta}.yaml");
    let validator = jsonschema::validator_for(&parse(&meta)?).map_err(|e| Problem::new(&meta, "", "json-schema", e))?;
    let value = parse(file)?;
    validator.validate(&value).map_err(|e| Problem::new(file, e.instance_path().as_str(), "meta-schema", &e))?;
    Ok(value)
}

/// The schemas directly inside a schema, each with its relative JSON pointer.
pub fn children(node: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (name, property) in node["properties"].as_object().into_iter().flatten() {
        found.push((format!("/properties/{name}"), property));
    }
    for (index, choice) in list(&node["anyOf"]).iter().enumerate() {
        found.push((format!("/anyOf/{index}"), choice));
    }
    for keyword in ["items", "additionalProperties"].into_iter().filter(|keyword| node[keyword].is_object()) {
        found.push((format!("/{keyword}"), &node[keyword]));
    }
    found
}

/// A copy with `edit` applied to every schema in it, innermost first.
pub fn rewrite(node: &Value, edit: &dyn Fn(&mut Object)) -> Value {
    let mut copy = node.clone();
    for (pointer, child) in children(node) {
        if let Some(place) = copy.pointer_mut(&pointer) {
            *place = rewrite(child, edit);
        }
    }
    if let Some(object) = copy.as_object_mut() {
        edit(object);
    }
    copy
}

pub fn referenced(reference: &Value) -> &str {
    text(reference).trim_start_matches("#/$defs/")
}

pub fn pascal_case(name: &str) -> String {
    let words = name.split(['_', '.']).filter(|word| !word.is_empty());
    // typify writes an acronym as a word, and the only one in the catalog is HLE.
    words.map(|word| word[..1].to_uppercase() + &word[1..].replace("HLE", "Hle")).collect()
}

pub fn members(value: &Value) -> Object {
    value.as_object().cloned().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
