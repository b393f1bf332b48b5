//! The JSON Schemas of the project's own files, for editors.

use super::{Files, Problem, types};
use quote::quote;
use serde_json::{Value, json};

/// Each schema's name and JSON text.
pub fn rust(files: &Files) -> Result<String, Problem> {
    let mut formats = Vec::new();
    for (name, file) in super::source::files_in(files, "formats/") {
        let mut schema: Value =
            serde_yaml::from_str(&files[file]).map_err(|error| Problem::new(file, "", "yaml", error))?;
        jsonschema::validator_for(&schema).map_err(|error| Problem::new(file, "", "json-schema", error))?;
        if let Some(keywords) = schema.as_object_mut() {
            keywords.shift_insert(0, "$schema".into(), json!("https://json-schema.org/draft/2020-12/schema"));
        }
        let text = format!("{schema:#}\n");
        formats.push(quote!((#name, #text)));
    }
    types::format("formats", quote!(const FORMATS: &[(&str, &str)] = &[#(#formats),*];))
}
