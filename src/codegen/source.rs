//! The schema files, parsed and checked against their meta-schemas, and the forms derived from them.

use super::needs::Needs;
use super::{Files, Problem};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

const COMMON: &str = "common";

/// What one family's server publishes: the common tools and definitions, and its own.
#[derive(Default)]
pub struct Schema {
    /// Its folder, which is also what its tools' names begin with.
    pub family: String,
    /// Sorted by name, which has no family prefix here.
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
    /// The part that every family has.
    pub fn common(files: &Files) -> Result<Self, Problem> {
        let errors = members(&checked(files, "common/errors.yaml", "errors")?);
        let mut schema = Self { errors, ..Self::default() };
        schema.add_tools(files, COMMON)?;
        Ok(schema)
    }

    pub fn family(files: &Files, name: &str) -> Result<Self, Problem> {
        let mut schema = Self::common(files)?;
        schema.add_tools(files, name)?;
        schema.server = checked(files, &format!("{name}/server.yaml"), "server")?;
        schema.adapt_common_tools()?;
        let errors = format!("{name}/errors.yaml");
        if files.contains_key(&errors) {
            schema.errors.extend(members(&checked(files, &errors, "errors")?));
        }
        for (_, file) in files_in(files, &format!("{name}/events/")) {
            let group = checked(files, file, "events")?;
            let entry = |(name, body)| Entry { name, file: file.clone(), body };
            schema.requests.extend(members(&group["requests"]).into_iter().map(entry));
            schema.broadcasts.extend(members(&group["broadcasts"]).into_iter().map(entry));
            schema.event_definitions.extend(members(&group["definitions"]));
        }
        Ok(schema)
    }

    fn add_tools(&mut self, files: &Files, folder: &str) -> Result<(), Problem> {
        self.family = folder.into();
        self.definitions.extend(members(&checked(files, &format!("{folder}/definitions.yaml"), "definitions")?));
        for (name, file) in files_in(files, &format!("{folder}/tools/")) {
            let mut tool = Entry { name: name.into(), file: file.clone(), body: checked(files, file, "tool")? };
            tool.body["input"]["additionalProperties"] = false.into();
            tool.fill_in_echoes()?;
            let output = format!("{}Output", tool.tool_type());
            if self.definitions.insert(output.clone(), tool.body["output"].clone()).is_some() {
                return Err(Problem::new(file, "/output", "unique-type", format!("{output} is already defined")));
            }
            self.tools.push(tool);
        }
        self.tools.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(())
    }

    /// Applies the `common` section of server.yaml.
    fn adapt_common_tools(&mut self) -> Result<(), Problem> {
        for (name, changes) in members(&self.server["common"]) {
            let Some(tool) = self.tools.iter_mut().find(|tool| tool.name == name) else {
                let file = format!("{}/server.yaml", self.family);
                return Err(Problem::new(&file, &format!("/common/{name}"), "known-tool", "there is no such tool"));
            };
            let body = &mut tool.body;
            for key in ["description", "examples", "listed"].into_iter().filter(|key| !changes[key].is_null()) {
                body[key] = changes[key].clone();
            }
            body["errors"] = [list(&body["errors"]), list(&changes["errors"])].concat().into();
            let is_kept = |name: &str| !list(&changes["without"]).contains(&name.into());
            for pointer in ["/input/properties", "/input/x-needs", "/effect_by_action"] {
                if let Some(Value::Object(named)) = body.pointer_mut(pointer) {
                    named.retain(|key, _| is_kept(key));
                }
            }
            if let Some(Value::Array(actions)) = body.pointer_mut("/input/properties/action/enum") {
                actions.retain(|action| is_kept(text(action)));
            }
        }
        Ok(())
    }

    /// The name that clients see.
    pub fn full_name(&self, tool: &Entry) -> String {
        if tool.body["prefixed"] == false { tool.name.clone() } else { format!("{}_{}", self.family, tool.name) }
    }

    pub fn listed_tools(&self) -> impl Iterator<Item = &Entry> {
        self.tools.iter().filter(|tool| tool.body["listed"] != false)
    }

    /// Each common code that this family has another name for, with that name.
    pub fn renamed_errors(&self) -> Vec<(&str, &str)> {
        let all = self.errors.iter().map(|(name, error)| (name.as_str(), list(&error["replaces"])));
        all.flat_map(|(name, replaced)| replaced.iter().map(move |old| (text(old), name))).collect()
    }

    /// Those that this family's clients can meet.
    pub fn raised_errors(&self) -> impl Iterator<Item = (&String, &Value)> {
        let renamed = self.renamed_errors();
        let is_declared = |name: &str| self.tools.iter().any(|tool| list(&tool.body["errors"]).contains(&name.into()));
        self.errors.iter().filter(move |(name, error)| {
            (error["common"] == true || is_declared(name)) && !renamed.iter().any(|(old, _)| old == name)
        })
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
            describe_needs(node);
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
    /// `read_memory` becomes `ReadMemory`.
    pub fn tool_type(&self) -> String {
        pascal_case(&self.name)
    }

    /// A result field marked `x-echo` repeats an argument, and so has that argument's choices.
    fn fill_in_echoes(&mut self) -> Result<(), Problem> {
        for (field, node) in members(&self.body["output"]["properties"]) {
            let Some(argument) = node["x-echo"].as_str() else { continue };
            let Some(choices) = self.body["input"]["properties"][argument].get("enum").cloned() else {
                let detail = format!("`{argument}` is not an argument with an enum of its own");
                return Err(Problem::new(&self.file, &format!("/output/properties/{field}"), "known-echo", detail));
            };
            let rust_type = format!("{}Args{}", self.tool_type(), pascal_case(argument));
            self.body["output"]["properties"][field] = json!({"type": "string", "enum": choices, "x-type": rust_type});
        }
        Ok(())
    }
}

/// The stem and path of each file in a folder.
pub fn files_in<'a>(files: &'a Files, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a String)> {
    files.keys().filter_map(move |file| Some((file.strip_prefix(folder)?.strip_suffix(".yaml")?, file)))
}

/// Clients take no conditional schemas, so the selecting argument's description says what each choice needs.
fn describe_needs(node: &mut Object) {
    let object = Value::Object(node.clone());
    if let Some(needs) = Needs::of(&object)
        && let Some(selector) = needs.selector
    {
        node["properties"][selector]["description"] = needs.summary().into();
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
