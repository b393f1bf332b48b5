//! scripts.manifest.yaml: dfx's format, plus `command` entries for any language.

use super::{Project, files, settings};
use crate::error::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Component, PathBuf};

pub const FILE: &str = "scripts.manifest.yaml";
const CATEGORIES: [&str; 7] = ["eboot", "state", "p0ab", "ndx", "memory", "misc", "recipe"];

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub name: String,
    pub description: String,
    pub category: String,
    #[serde(default)]
    pub path: String,
    #[serde(default)]
    pub input_model: String,
    #[serde(default)]
    pub output_model: String,
    #[serde(default)]
    pub requires_ppsspp: bool,
    pub entry: Option<String>,
    #[serde(default)]
    pub exposed: bool,
    pub status: Option<String>,
    #[serde(default)]
    pub command: Vec<String>,
    pub input_schema: Option<Value>,
    pub output_schema: Option<Value>,
    pub timeout_s: Option<u16>,
}

impl Script {
    pub fn entry(&self) -> &str {
        self.entry.as_deref().unwrap_or("run")
    }

    fn status(&self) -> &str {
        self.status.as_deref().unwrap_or(if self.description.starts_with("[skeleton]") {
            "skeleton"
        } else {
            "migrated"
        })
    }

    pub fn is_skeleton(&self) -> bool {
        self.status() == "skeleton"
    }

    pub fn is_tool(&self) -> bool {
        self.exposed && !self.is_skeleton()
    }

    fn fault(&self) -> Option<String> {
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let is_object = |schema: &Option<Value>| {
            schema.as_ref().is_some_and(|it| it["type"] == "object" && jsonschema::validator_for(it).is_ok())
        };
        let leaves_project = !files::expand("".as_ref(), &self.path)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        Some(if !self.name.starts_with(|c: char| c.is_ascii_lowercase()) || !self.name.chars().all(is_name) {
            "needs a name of small letters, digits and _".into()
        } else if !CATEGORIES.contains(&self.category.as_str()) {
            format!("needs a category of {}", CATEGORIES.join(", "))
        } else if !["migrated", "skeleton"].contains(&self.status()) {
            "needs a status of migrated or skeleton".into()
        } else if self.command.is_empty()
            && [&self.path, &self.input_model, &self.output_model].iter().any(|field| field.is_empty())
        {
            "needs path, input_model and output_model, or a command".into()
        } else if !(self.command.is_empty() || is_object(&self.input_schema) && is_object(&self.output_schema)) {
            "needs an input_schema and an output_schema, each a JSON Schema of type object".into()
        } else if leaves_project && !settings::is_on("ALLOW_ABS_SCRIPT") {
            "has a path outside the project".into()
        } else {
            return None;
        })
    }
}

impl Project {
    pub fn scripts(&self) -> Result<Vec<Script>> {
        let file = self.read_yaml(&self.config_file(FILE))?;
        let wrong = |name: &str, why: &str| Error::new(Code::ManifestError, file.wrong(&["scripts", name], why).cause);
        let mut scripts: Vec<Script> = Vec::new();
        let entries = match file.get(&["scripts"]) {
            None => return Ok(scripts),
            Some(entries) => entries.as_array().ok_or_else(|| wrong("", "must be a list"))?,
        };
        for entry in entries {
            let name = entry["name"].as_str().unwrap_or_default();
            let script = Script::deserialize(entry).map_err(|error| wrong(name, &format!("is wrong: {error}")))?;
            if let Some(why) =
                script.fault().or(scripts.iter().any(|other| other.name == name).then(|| "appears twice".into()))
            {
                return Err(wrong(name, &why));
            }
            scripts.push(script);
        }
        Ok(scripts)
    }

    pub(super) fn script_path(&self, script: &Script) -> Result<PathBuf> {
        let path = files::resolve(&files::expand(&self.root, &script.path));
        let path = path
            .map_err(|error| error!(ScriptNotFound, "the file {} of script {}: {error}", script.path, script.name))?;
        if !path.starts_with(&self.root) && !settings::is_on("ALLOW_ABS_SCRIPT") {
            bail!(PathForbidden, "{} leads outside the project", script.path);
        }
        Ok(path)
    }
}
