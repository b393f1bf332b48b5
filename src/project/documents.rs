//! YAML files of the project that are checked against a schema, and that the tools write too.

use super::yaml::Document;
use super::{Project, files, schemas};
use crate::error::{Error, Result, excerpt};
use crate::media::described::Source;
use crate::picture::face::{BUILT_IN, Face};
use jsonschema::error::ValidationErrorKind;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::Path;

const VERSION: u64 = 1;

pub(super) fn checked(source: &Source, validator: Option<&jsonschema::Validator>) -> Result<Value> {
    let document = Value::Object(Document::parse(Path::new(&source.name), source.text.clone())?.root);
    if let Some(version) = document.get("version").filter(|version| version.as_u64() > Some(VERSION)) {
        return Err(files::newer_format(Path::new(&source.name), version));
    }
    match validator.and_then(|validator| validator.iter_errors(&document).last()) {
        Some(error) => Err(explain(source, &error)),
        None => Ok(document),
    }
}

fn explain(source: &Source, error: &jsonschema::ValidationError) -> Error {
    let path = error.instance_path().to_string();
    let mut keys: Vec<&str> = path.split('/').skip(1).collect();
    let place = keys.join(".");
    let why = match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            keys.extend(unexpected.first().map(String::as_str));
            format!("`{}` is no setting", keys.join("."))
        }
        ValidationErrorKind::Required { property } => {
            format!("{} needs {property}", if place.is_empty() { "the file" } else { &place })
        }
        _ if place.is_empty() => {
            "a description has a compression, an archive, one of table and bytecode, a font or a box".into()
        }
        _ if error.instance().is_null() => format!("`{place}` is empty; a value that begins with # needs quotes"),
        ValidationErrorKind::Type { .. } if error.to_string().ends_with("\"string\"") => {
            format!("`{place}` must be text, so put it in quotes")
        }
        _ => format!("`{place}` cannot be {}", excerpt(&error.instance().to_string(), 80)),
    };
    source.wrong(&keys, why)
}

impl Project {
    /// `name` counts from the project's folder.
    pub fn read_document<T: DeserializeOwned>(&self, name: &str, schema: &str) -> Result<T> {
        let source = Source { name: name.into(), text: self.read_text(&self.source_path(name)?)?.unwrap_or_default() };
        let document = checked(&source, jsonschema::validator_for(&schemas::named(schema)).ok().as_ref())?;
        T::deserialize(document).map_err(|error| source.wrong(&[], error))
    }

    pub fn write_document(&self, name: &str, document: &impl Serialize) -> Result<()> {
        let text = serde_yaml::to_string(document).map_err(|error| error!(Internal, "{name}: {error}"))?;
        files::replace(&files::expand(&self.root, name), format!("version: {VERSION}\n{text}").as_bytes())
    }

    /// A built-in face, or a file of the project.
    pub fn face(&self, name: &str) -> Result<Face> {
        if let Some(face) = Face::built_in(name) {
            return Ok(face);
        }
        let known = BUILT_IN.map(|(name, _)| name).join(", ");
        let path =
            self.source_path(name).map_err(|error| error.then(format!("Give {known}, or a file in the project.")))?;
        Face::read(name, files::read(&path)?.unwrap_or_default())
    }

    /// What a source is to call it, so that a clone finds it too.
    pub fn adopt_face(&self, call: &crate::call::Call, name: &str) -> Result<String> {
        match Face::built_in(name) {
            Some(_) => Ok(name.to_lowercase()),
            None if self.source_path(name).is_err() => self.face(name).map(|_| name.into()),
            None => self.adopt_source(call, name),
        }
    }
}
