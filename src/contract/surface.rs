//! Everything that the server publishes, as the JSON that MCP carries.

use super::{Catalog, Effect, Policy, Spec};
use crate::error::Result;
use serde_json::{Map, Value, json};

pub fn dump(catalog: &'static Catalog, policy: &Policy) -> Value {
    let errors: Map<_, _> = catalog.tools.iter().map(|spec| (spec.name.to_owned(), json!(spec.errors))).collect();
    let accepts: Map<_, _> = catalog.tools.iter().map(|spec| (spec.name.to_owned(), spec.strict_input())).collect();
    json!({
        "version": 1,
        "capabilities": capabilities(),
        "instructions": instructions(catalog),
        "tools": tools(catalog, policy),
        "resources": resources(catalog),
        "prompts": prompts(catalog),
        "accepts": accepts,
        "spellings": entries(&catalog.server()["spellings"]).collect::<Vec<_>>(),
        "errors": {"common": catalog.common_errors, "by_tool": errors},
    })
}

pub fn capabilities() -> Value {
    json!({"completions": {}, "prompts": {}, "resources": {}, "tools": {"listChanged": true}})
}

pub fn instructions(catalog: &'static Catalog) -> &'static str {
    catalog.server()["instructions"].as_str().unwrap_or_default()
}

pub fn tools(catalog: &'static Catalog, policy: &Policy) -> Vec<Value> {
    catalog.tools.iter().filter(|spec| spec.is_listed && policy.offers(catalog, spec.name, spec)).map(listing).collect()
}

pub fn listing(spec: &Spec) -> Value {
    json!({
        "name": spec.name,
        "description": spec.description,
        "inputSchema": parse(spec.input),
        "outputSchema": parse(spec.output),
        "annotations": {
            "readOnlyHint": spec.effects().all(|effect| effect == Effect::Read),
            "destructiveHint": spec.effects().any(|effect| matches!(effect, Effect::Write | Effect::Script)),
            "openWorldHint": spec.effects().any(|effect| effect == Effect::Script),
        },
    })
}

pub fn resources(catalog: &'static Catalog) -> Vec<Value> {
    let listed = |it: &Value| json!({"uri": it["uri"], "name": it["name"], "description": it["description"], "mimeType": "application/json"});
    entries(&catalog.server()["resources"]).map(listed).collect()
}

/// The tool call whose result a resource is.
pub fn resource_call(catalog: &'static Catalog, uri: &str) -> Option<(&'static str, Value)> {
    let resource = entries(&catalog.server()["resources"]).find(|resource| resource["uri"] == uri)?;
    Some((resource["tool"].as_str()?, resource["arguments"].clone()))
}

pub fn prompts(catalog: &'static Catalog) -> Vec<Value> {
    let argument =
        |it: &Value| json!({"name": it["name"], "description": it["description"], "required": it["required"] == true});
    let listed = |it: &Value| {
        let arguments: Vec<_> = entries(&it["arguments"]).map(argument).collect();
        json!({"name": it["name"], "description": it["description"], "arguments": arguments})
    };
    entries(&catalog.server()["prompts"]).map(listed).collect()
}

pub fn prompt_text(catalog: &'static Catalog, name: &str, given: &Value) -> Result<String> {
    let Some(prompt) = entries(&catalog.server()["prompts"]).find(|prompt| prompt["name"] == name) else {
        bail!(ArgsInvalid, "there is no prompt `{name}`");
    };
    let mut text = prompt["text"].as_str().unwrap_or_default().to_owned();
    for argument in entries(&prompt["arguments"]) {
        let name = argument["name"].as_str().unwrap_or_default();
        let value = given.get(name).filter(|value| *value != "").or(argument.get("default"));
        let value = value.ok_or_else(|| error!(ArgsInvalid, "the prompt needs `{name}`"))?;
        text = text.replace(&format!("{{{name}}}"), &value.as_str().map_or(value.to_string(), String::from));
    }
    Ok(text)
}

pub(super) fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn parse(generated: &str) -> Value {
    serde_json::from_str(generated).unwrap_or_default()
}
