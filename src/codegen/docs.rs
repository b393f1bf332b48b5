//! The reference pages in `docs/`.

use super::source::{Schema, list, members, referenced, text};
use serde_json::Value;

const NOTICE: &str = "<!-- Generated from schema/. To refresh: EMUPROBE_UPDATE=1 cargo test --test contract -->\n";

pub fn tools(schema: &Schema) -> String {
    let mut page = format!(
        "{NOTICE}# Tools\n\nNames in bold are required. Any result may also carry `notices`: things that happened to the \
         session since the last call. Every tool can raise the common [errors]({pages}errors.md).\n",
        pages = text(&schema.server["pages"])
    );
    for tool in &schema.tools {
        let body = &tool.body;
        let mut effects = vec![text(&body["effect"]).to_owned()];
        effects.extend(
            members(&body["effect_by_action"]).iter().map(|(name, effect)| format!("{name}: {}", text(effect))),
        );
        page += &format!("\n## {}\n\n{}\n\n", schema.full_name(tool), text(&body["description"]).trim());
        page += &format!(
            "Toolset `{}`. Effect: {}. Example: `{}`\n",
            text(&body["toolset"]),
            effects.join("; "),
            body["examples"][0]
        );
        page.extend((body["listed"] == false).then_some("\nIt works, and is not listed.\n"));
        let strict = schema.inlined(&body["input"]);
        let published = schema.published_input(tool);
        if !members(&strict["properties"]).is_empty() {
            page += "\n| Argument | Type | Notes |\n|---|---|---|\n";
        }
        for (name, property) in members(&body["input"]["properties"]) {
            let mut notes = text(&published["properties"][&name]["description"]).replace('|', "\\|");
            if let Some(most) = property.get("maxLength").or(property.get("maxItems")) {
                notes += &format!("{}length up to {most}", if notes.is_empty() { "" } else { "; " });
            }
            page += &format!("| {} | {} | {notes} |\n", field_name(&strict, &name), type_name(&property));
        }
        page += &format!("\nResult: {}\n", shape(&body["output"]));
        if !list(&body["errors"]).is_empty() {
            page += &format!("\nErrors: {}\n", list(&body["errors"]).iter().map(text).collect::<Vec<_>>().join(", "));
        }
    }
    page += "\n## Shared types\n\n| Type | Fields |\n|---|---|\n";
    for (name, definition) in schema.definitions.iter().filter(|(name, _)| !name.ends_with("Output")) {
        page += &format!("| {name} | {} |\n", shape(definition));
    }
    page
}

pub fn errors(schema: &Schema) -> String {
    let mut page = format!(
        "{NOTICE}# Errors\n\nA failed call is a result with `isError` whose text reads `[CODE] cause. Next step.` Any tool \
         may raise a common code; [the tool reference]({pages}tools.md) lists who raises the others.\n\n\
         | Code | Common | Meaning | Usual next step |\n|---|---|---|---|\n",
        pages = text(&schema.server["pages"])
    );
    for (code, error) in schema.raised_errors() {
        let common = if error["common"] == true { "yes" } else { "" };
        page += &format!("| `{code}` | {common} | {} | {} |\n", text(&error["meaning"]), text(&error["next"]));
    }
    page
}

pub fn events(schema: &Schema) -> String {
    let mut page = format!(
        "{NOTICE}{}\n## Requests\n\n\
         | Event | Since | State | Answer | Does | Parameters | Reply |\n|---|---|---|---|---|---|---|\n",
        text(&schema.server["events_preface"])
    );
    for request in &schema.requests {
        let facts = ["since", "state", "answer", "summary"].map(|key| text(&request.body[key])).join(" | ");
        let params = shape(&request.body["params"]);
        let reply = shape(&request.body["reply"]);
        page += &format!("| `{}` | {facts} | {params} | {reply} |\n", request.name);
    }
    page += "\n## Broadcasts\n\n| Event | Since | Means | Fields |\n|---|---|---|---|\n";
    for broadcast in &schema.broadcasts {
        let facts = ["since", "summary"].map(|key| text(&broadcast.body[key])).join(" | ");
        page += &format!("| `{}` | {facts} | {} |\n", broadcast.name, shape(&broadcast.body["fields"]));
    }
    page
}

fn shape(node: &Value) -> String {
    let Some(properties) = node["properties"].as_object() else { return type_name(node) };
    let field = |(name, property): (&String, &Value)| {
        let note = property.get("description").map(|said| format!(" ({})", text(said).trim_end_matches('.')));
        format!("{} {}{}", field_name(node, name), type_name(property), note.unwrap_or_default())
    };
    properties.iter().map(field).collect::<Vec<_>>().join("; ")
}

fn field_name(object: &Value, name: &str) -> String {
    if list(&object["required"]).contains(&name.into()) { format!("**`{name}`**") } else { format!("`{name}`") }
}

fn type_name(node: &Value) -> String {
    if let Some(reference) = node.get("$ref") {
        referenced(reference).into()
    } else if node.get("anyOf").is_some() {
        list(&node["anyOf"]).iter().map(type_name).collect::<Vec<_>>().join(" or ")
    } else if node.get("enum").is_some() {
        list(&node["enum"]).iter().map(text).filter(|choice| !choice.is_empty()).collect::<Vec<_>>().join(", ")
    } else if node["type"] == "array" {
        format!("list of {}", type_name(&node["items"]))
    } else if node["additionalProperties"].is_object() {
        format!("map of {}", type_name(&node["additionalProperties"]))
    } else {
        text(&node["type"]).into()
    }
}
