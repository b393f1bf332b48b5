//! Turns `schema/` into Rust source, the tool catalog and reference pages. `build.rs` runs it.

mod docs;
mod events;
mod rules;
mod source;
mod tools;
mod types;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

/// Texts by their path, which uses `/`.
pub type Files = BTreeMap<String, String>;

pub fn generate(files: &Files) -> Result<Files, Problem> {
    let schema = source::Schema::parse(files)?;
    rules::check(&schema)?;
    let outputs = [
        ("wire.rs", tools::rust(&schema)?),
        ("error_code.rs", tools::error_codes(&schema)?),
        ("server.json", schema.server.to_string()),
        ("events.rs", events::rust(&schema)?),
        ("tools.md", docs::tools(&schema)),
        ("errors.md", docs::errors(&schema)),
        ("events.md", docs::events(&schema)),
    ];
    Ok(outputs.into_iter().map(|(name, text)| (name.to_owned(), text)).collect())
}

pub fn read_folder(root: &Path) -> Result<Files, Problem> {
    let mut files = Files::new();
    for folder in ["", "meta/", "ppsspp/", "tools/"] {
        let unreadable = |error| Problem::new(folder, "", "readable", error);
        for entry in std::fs::read_dir(root.join(folder)).map_err(unreadable)? {
            let name = format!("{folder}{}", entry.map_err(unreadable)?.file_name().to_string_lossy());
            if name.ends_with(".yaml") {
                let text = std::fs::read_to_string(root.join(&name));
                files.insert(name.clone(), text.map_err(|error| Problem::new(&name, "", "readable", error))?);
            }
        }
    }
    Ok(files)
}

#[derive(Debug)]
pub struct Problem {
    file: String,
    pointer: String,
    rule: &'static str,
    detail: String,
}

impl Problem {
    fn new(file: &str, pointer: &str, rule: &'static str, detail: impl fmt::Display) -> Self {
        Self { file: file.into(), pointer: pointer.into(), rule, detail: detail.to_string().replace('\n', " ") }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "schema/{}#{}: rule {}: {}", self.file, self.pointer, self.rule, self.detail)
    }
}
