//! What the schema says of one family of tools.

use super::surface::entries;
use crate::error::{Code, Error, Result};
use serde_json::Value;
use std::sync::OnceLock;

pub struct Catalog {
    /// What `--target` calls it.
    pub family: &'static str,
    /// What its own tools' names begin with.
    pub prefix: &'static str,
    pub tools: &'static [Spec],
    /// The codes that any tool may raise.
    pub common_errors: &'static [&'static str],
    /// Shared code raises the first, and this family's clients know it as the second.
    pub renamed_errors: &'static [(Code, Code)],
    pub server_json: &'static str,
    pub server: OnceLock<Value>,
}

impl Catalog {
    pub fn own_code(&self, code: Code) -> Code {
        self.renamed_errors.iter().find(|(old, _)| *old == code).map_or(code, |(_, new)| *new)
    }

    pub fn in_own_terms(&self, mut error: Error) -> Error {
        error.code = self.own_code(error.code);
        error
    }

    pub fn tool(&self, name: &str) -> Option<&'static Spec> {
        self.tools.iter().find(|spec| spec.name == name)
    }

    /// The call that another server's spelling stands for. `None` if `name` is no such spelling.
    pub(super) fn respell(&self, name: &str, arguments: &Value) -> Option<Result<(&'static Spec, Value)>> {
        let spellings: Vec<_> = entries(&self.server()["spellings"]).filter(|it| it["name"] == name).collect();
        let conditions = |spelling: &Value| spelling["when"].as_object().cloned().unwrap_or_default();
        let is_met = |spelling: &&&Value| conditions(spelling).iter().all(|(key, value)| arguments[key] == *value);
        let Some(spelling) = spellings.iter().find(is_met) else {
            let choices: Vec<_> = spellings.iter().map(|it| it["when"].to_string()).collect();
            return spellings.first().map(|_| bail!(ArgsInvalid, "{name} needs one of {}", choices.join(", ")));
        };
        let mut rest = arguments.as_object().cloned()?;
        rest.retain(|key, _| !conditions(spelling).contains_key(key));
        Some(Ok((self.tool(spelling["tool"].as_str()?)?, rest.into())))
    }

    pub fn short_name<'a>(&self, name: &'a str) -> &'a str {
        name.strip_prefix(self.prefix).unwrap_or(name)
    }

    /// As it is listed, whether or not `name` has the prefix.
    pub fn full_name(&self, name: &str) -> String {
        let short = self.short_name(name);
        self.tool(short).map_or_else(|| format!("{}{short}", self.prefix), |spec| spec.name.into())
    }

    /// The instructions, resources and prompts.
    pub(super) fn server(&self) -> &Value {
        self.server.get_or_init(|| serde_json::from_str(self.server_json).unwrap_or_default())
    }
}

pub struct Spec {
    pub name: &'static str,
    pub description: &'static str,
    pub toolset: &'static str,
    pub is_listed: bool,
    pub effect: Effect,
    pub effect_by_action: &'static [(&'static str, Effect)],
    pub never_refused: &'static [&'static str],
    pub errors: &'static [&'static str],
    pub example: &'static str,
    /// JSON text, like the two published schemas, so that starting the server parses nothing.
    pub strict_input: &'static str,
    pub input: &'static str,
    pub output: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    Read,
    Control,
    Run,
    Write,
    Script,
}

impl Spec {
    pub fn strict_input(&self) -> Value {
        serde_json::from_str(self.strict_input).unwrap_or_default()
    }

    pub(super) fn effect_of(&self, action: &str) -> Effect {
        self.effect_by_action.iter().find(|(name, _)| *name == action).map_or(self.effect, |(_, effect)| *effect)
    }

    pub(super) fn effects(&self) -> impl Iterator<Item = Effect> {
        self.effect_by_action.iter().map(|(_, effect)| *effect).chain([self.effect])
    }
}
