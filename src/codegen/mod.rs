//! Turns `schema/` into Rust source, the tool catalog and reference pages. `build.rs` runs it.

mod docs;
mod events;
mod formats;
mod needs;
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
    let common = source::Schema::common(files)?;
    rules::check(&common)?;
    let mut outputs = Files::from([
        ("common_wire.rs".into(), tools::common_types(&common)?),
        ("formats.rs".into(), formats::rust(files)?),
    ]);
    let mut errors = common.errors.clone();
    for name in files.keys().filter_map(|file| file.strip_suffix("/server.yaml")).filter(|name| *name != "meta") {
        let family = source::Schema::family(files, name)?;
        rules::check(&family)?;
        outputs.extend([
            (format!("{name}_wire.rs"), tools::family(&family, &common)?),
            (format!("{name}_events.rs"), events::rust(&family)?),
            (format!("{name}_tools.md"), docs::tools(&family)),
            (format!("{name}_events.md"), docs::events(&family)),
            (format!("{name}_errors.md"), docs::errors(&family)),
        ]);
        errors.extend(family.errors);
    }
    outputs.insert("error_code.rs".into(), tools::error_codes(&errors)?);
    Ok(outputs)
}

/// Every YAML file below `root`.
pub fn read_folder(root: &Path) -> Result<Files, Problem> {
    let mut files = Files::new();
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        let unreadable = |error| Problem::new(&folder, "", "readable", error);
        for entry in std::fs::read_dir(root.join(&folder)).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = format!("{folder}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                folders.push(name + "/");
            } else if name.ends_with(".yaml") {
                let text = std::fs::read_to_string(entry.path());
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
