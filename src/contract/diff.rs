//! Compares two surface dumps and says, by named rules, which changes break a client.

use super::surface::entries;
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Breaking,
    Compatible,
    Wording,
    Unclassified,
}

#[derive(Debug)]
pub struct Change {
    pub class: Class,
    pub rule: &'static str,
    pub pointer: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:<12} {:<22} {}", format!("{:?}", self.class).to_lowercase(), self.rule, self.pointer)
    }
}

type Rule = (&'static str, Class);
use Class::{Breaking, Compatible, Unclassified, Wording};

const WORDING: Rule = ("wording", Wording);
const UNKNOWN: Rule = ("unclassified", Unclassified);

/// Which way a schema's values travel. Taking less breaks an input; promising less breaks an output.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

impl Side {
    fn rule(self, allows_more: bool) -> Rule {
        match (self, allows_more) {
            (Self::Input, true) => ("input-widened", Compatible),
            (Self::Input, false) => ("input-narrowed", Breaking),
            (Self::Output, true) => ("output-widened", Breaking),
            (Self::Output, false) => ("output-narrowed", Compatible),
        }
    }
}

pub fn compare(old: &Value, new: &Value) -> Vec<Change> {
    let mut diff = Diff(Vec::new());
    for (key, at, old, new) in differing("", old, new) {
        match key.as_str() {
            "instructions" => diff.note(WORDING, &at),
            "capabilities" => diff.capabilities(&at, old, new),
            "tools" => diff.listed(&at, "name", old, new, [("tool-removed", Breaking), ("tool-added", Compatible)]),
            "resources" => {
                diff.listed(&at, "uri", old, new, [("resource-removed", Breaking), ("resource-added", Compatible)])
            }
            "prompts" => {
                diff.listed(&at, "name", old, new, [("prompt-removed", Breaking), ("prompt-added", Compatible)])
            }
            "accepts" => differing(&at, old, new)
                .filter(|(.., old, new)| !old.is_null() && !new.is_null())
                .for_each(|(_, at, old, new)| diff.schema(&at, old, new, Side::Input)),
            "spellings" => {
                diff.members(&at, old, new, [("spelling-removed", Breaking), ("spelling-added", Compatible)])
            }
            "errors" => diff.errors(&at, old, new),
            _ => diff.note(UNKNOWN, &at),
        }
    }
    diff.0
}

struct Diff(Vec<Change>);

impl Diff {
    fn note(&mut self, (rule, class): Rule, pointer: &str) {
        self.0.push(Change { class, rule, pointer: pointer.into() });
    }

    fn capabilities(&mut self, at: &str, old: &Value, new: &Value) {
        for (_, at, old, new) in differing(at, old, new) {
            match (old, new) {
                (Value::Object(_), Value::Object(_)) => self.capabilities(&at, old, new),
                (Value::Null | Value::Bool(false), _) => self.note(("capability-added", Compatible), &at),
                _ => self.note(("capability-removed", Breaking), &at),
            }
        }
    }

    fn listed(&mut self, at: &str, id: &str, old: &Value, new: &Value, [removed, added]: [Rule; 2]) {
        let by_id = |list| entries(list).map(|it| (it[id].as_str().unwrap_or_default().into(), it.clone())).collect();
        let old = Value::Object(by_id(old));
        let new = Value::Object(by_id(new));
        for (_, at, old, new) in differing(at, &old, &new) {
            match (old, new) {
                (_, Value::Null) => self.note(removed, &at),
                (Value::Null, _) if new["required"] == true => self.note(Side::Input.rule(false), &at),
                (Value::Null, _) => self.note(added, &at),
                _ => self.entry(&at, old, new),
            }
        }
    }

    fn entry(&mut self, at: &str, old: &Value, new: &Value) {
        // A hint covers all of a tool's actions, and an old client asks for none of the new ones.
        let actions = |tool: &Value| entries(&tool["inputSchema"]["properties"]["action"]["enum"]).count();
        let riskier =
            if actions(new) > actions(old) { ("hint-of-new-action", Compatible) } else { ("hint-riskier", Breaking) };
        for (key, at, old, new) in differing(at, old, new) {
            match key.as_str() {
                "description" | "title" | "name" => self.note(WORDING, &at),
                "inputSchema" => self.schema(&at, old, new, Side::Input),
                "outputSchema" => self.schema(&at, old, new, Side::Output),
                "arguments" => {
                    self.listed(&at, "name", old, new, [("argument-removed", Breaking), ("argument-added", Compatible)])
                }
                "required" => self.note(Side::Input.rule(*new != true), &at),
                "annotations" => differing(&at, old, new).for_each(|(hint, at, _, new)| {
                    let is_safer = *new == (hint == "readOnlyHint");
                    self.note(if is_safer { ("hint-safer", Compatible) } else { riskier }, &at);
                }),
                _ => self.note(UNKNOWN, &at),
            }
        }
    }

    fn schema(&mut self, at: &str, old: &Value, new: &Value, side: Side) {
        if !old.is_object() || !new.is_object() {
            return self.note(side.rule(new.is_null() || *old == false), at);
        }
        for (keyword, at, old, new) in differing(at, old, new) {
            let is_larger = new.as_f64() > old.as_f64();
            match keyword.as_str() {
                "description" | "title" => self.note(WORDING, &at),
                "properties" => self.properties(&at, old, new, side),
                "x-needs" => self.needs(&at, old, new),
                // It only keeps an empty string from counting as absent.
                "x-may-be-empty" if old.is_null() => self.note(side.rule(true), &at),
                // It concerns the handler's type, and not what is accepted.
                "x-tell-absence" => {}
                "items" | "additionalProperties" => self.schema(&at, old, new, side),
                "default" if old.is_null() => self.note(("default-added", Compatible), &at),
                "default" => self.note(("default-changed", Breaking), &at),
                "type" if *old == "integer" && *new == "number" => self.note(side.rule(true), &at),
                "type" if *old == "number" && *new == "integer" => self.note(side.rule(false), &at),
                "type" => self.note(("type-changed", Breaking), &at),
                "required" => self.members(&at, old, new, [side.rule(true), side.rule(false)]),
                "enum" | "pattern" | "minimum" | "maximum" | "maxLength" | "maxItems"
                    if old.is_null() || new.is_null() =>
                {
                    self.note(side.rule(new.is_null()), &at);
                }
                // A result repeats the action that was asked for, so an old client never sees a new one.
                "enum" if side == Side::Output && at.ends_with("/outputSchema/properties/action/enum") => {
                    self.members(&at, old, new, [side.rule(false), ("echo-widened", Compatible)])
                }
                "enum" => self.members(&at, old, new, [side.rule(false), side.rule(true)]),
                "minimum" => self.note(side.rule(!is_larger), &at),
                "maximum" | "maxLength" | "maxItems" => self.note(side.rule(is_larger), &at),
                "anyOf" if old.is_array() && new.is_array() => {
                    let before = entries(old).count();
                    let after = entries(new).count();
                    // A job's result is that of the call that began it, so an old client never sees a new kind.
                    if after > before && at.ends_with("_batch_status/outputSchema/properties/result/anyOf/0/anyOf") {
                        self.note(("echo-widened", Compatible), &at);
                    } else if before != after {
                        self.note(side.rule(after > before), &at);
                    }
                    for (index, (old, new)) in entries(old).zip(entries(new)).enumerate() {
                        self.schema(&format!("{at}/{index}"), old, new, side);
                    }
                }
                _ => self.note(UNKNOWN, &at),
            }
        }
    }

    /// The first surface did not record what its actions need, though they refused a call without it.
    fn needs(&mut self, at: &str, old: &Value, new: &Value) {
        if old.is_null() {
            return self.note(("needs-recorded", Compatible), at);
        }
        for (_, at, old, new) in differing(at, old, new) {
            self.members(&at, old, new, [Side::Input.rule(true), Side::Input.rule(false)]);
        }
    }

    fn properties(&mut self, at: &str, old: &Value, new: &Value, side: Side) {
        for (_, at, old, new) in differing(at, old, new) {
            match (old, new, side) {
                (_, Value::Null, Side::Input) => self.note(("argument-removed", Breaking), &at),
                (_, Value::Null, Side::Output) => self.note(("field-removed", Breaking), &at),
                (Value::Null, _, Side::Input) => self.note(("argument-added", Compatible), &at),
                (Value::Null, _, Side::Output) => self.note(("field-added", Compatible), &at),
                _ => self.schema(&at, old, new, side),
            }
        }
    }

    fn errors(&mut self, at: &str, old: &Value, new: &Value) {
        let codes = |errors: &Value| {
            let own = errors["by_tool"].as_object().into_iter().flat_map(Map::values).flat_map(entries);
            Value::Array(entries(&errors["common"]).chain(own).cloned().collect())
        };
        self.members(at, &codes(old), &codes(new), [("error-removed", Breaking), ("error-added", Compatible)]);
    }

    fn members(&mut self, at: &str, old: &Value, new: &Value, [removed, added]: [Rule; 2]) {
        let names =
            |list| entries(list).map(|it| it.as_str().map_or(it.to_string(), String::from)).collect::<BTreeSet<_>>();
        let old = names(old);
        let new = names(new);
        old.difference(&new).for_each(|name| self.note(removed, &format!("{at}/{name}")));
        new.difference(&old).for_each(|name| self.note(added, &format!("{at}/{name}")));
    }
}

/// Key, pointer, old and new value of each member that differs. A missing one is null.
fn differing<'a>(
    at: &str,
    old: &'a Value,
    new: &'a Value,
) -> impl Iterator<Item = (String, String, &'a Value, &'a Value)> {
    let keys: BTreeSet<&String> = [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys).collect();
    let changed = keys.into_iter().filter(move |key| old[key] != new[key]);
    changed.map(move |key| (key.clone(), format!("{at}/{key}"), &old[key], &new[key]))
}
