//! A family's built-in game and its whole translation, for the demo and the evaluations.

use super::Caller;
use crate::error::Result;
use crate::project::{Project, files};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A name and the YAML.
pub type Descriptions = Vec<(&'static str, String)>;
/// What tells the user how far the job is.
pub type Say = fn(String);

pub struct Example {
    /// By their paths in a project.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Those that cannot be proposed.
    pub descriptions: &'static [(&'static str, &'static str)],
    /// Does the whole job in a project that holds `files`, as an agent would.
    pub translate: fn(Caller, &Descriptions, Say) -> Result<()>,
    /// The variable that gives another project the emulator of this one.
    pub emulator: fn(&Project) -> Option<(String, PathBuf)>,
}

impl Example {
    /// Puts the game in `folder`. `seeded` holds a variant of it, with those descriptions that differ.
    pub fn lay_out(&self, folder: &Path, seeded: Option<&Path>) -> Result<Descriptions> {
        for (name, usual) in self.files {
            let read = |seeded: &Path| {
                files::read(&seeded.join(name))?.ok_or_else(|| error!(FileError, "{} has no {name}", seeded.display()))
            };
            files::replace(&folder.join(name), seeded.map(read).transpose()?.as_deref().unwrap_or(usual))?;
        }
        let describe = |&(name, usual): &(&'static str, &str)| {
            let own = seeded.map(|seeded| files::read_text(&seeded.join(format!("{name}.yaml")))).transpose()?;
            Ok((name, own.flatten().unwrap_or_else(|| usual.into())))
        };
        self.descriptions.iter().map(describe).collect()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn save_format(call: Caller, name: &str, yaml: &str) -> Result<()> {
    call("format", json!({"action": "save", "name": name, "yaml": yaml})).map(drop)
}

/// The YAML that is proposed for `file`, with these further arguments.
pub fn propose(call: Caller, file: &str, mut arguments: Value) -> Result<String> {
    (arguments["action"], arguments["file"]) = ("propose".into(), file.into());
    let found = call("format", arguments)?;
    found["yaml"].as_str().map(String::from).ok_or_else(|| error!(VerifyMismatch, "{file}: {}", text(&found["note"])))
}

/// Fills in the project's sheets from lines of a source, a tab and its translation.
pub fn translate_sheets(call: Caller, translations: &str) -> Result<()> {
    let pairs = translations.lines().filter_map(|line| line.split_once('\t'));
    let line = |(source, english): (&str, &str)| json!({"source": source, "translation": english.replace("\\n", " ")});
    call("sheet", json!({"action": "translate", "lines": Vec::from_iter(pairs.map(line))})).map(drop)
}
