//! The descriptions of a game's private formats, in the project's `formats/`.

use super::manifest::Script;
use super::yaml::Document;
use super::{FOLDER, Project, files, schemas};
use crate::call::{BACKGROUND, Call};
use crate::error::{Error, Result, excerpt, suggestion};
use crate::media::described::{Description, Descriptions, Source};
use crate::media::pack::External;
use jsonschema::error::ValidationErrorKind;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemas::named("description"));
static VALIDATOR: LazyLock<Option<jsonschema::Validator>> = LazyLock::new(|| jsonschema::validator_for(&SCHEMA).ok());

impl Project {
    /// `draft` is a name and a text that stand in for that file, or are added.
    pub fn descriptions(self: &Arc<Self>, draft: Option<(&str, &str)>) -> Result<Arc<Descriptions>> {
        let folder = self.folder("formats");
        let is_yaml = |name: &String| [".yaml", ".yml"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        let names = files::names_in(&folder).into_iter().filter(|name| is_yaml(name) && !name.starts_with('.'));
        let mut all = Vec::new();
        for name in names.filter(|name| draft.is_none_or(|(drafted, _)| drafted != name)) {
            all.push(self.description(&name, files::read_text(&folder.join(&name))?.unwrap_or_default())?);
        }
        all.extend(draft.map(|(name, text)| self.description(name, text.into())).transpose()?);
        Ok(Arc::new(Descriptions(all)))
    }

    fn description(self: &Arc<Self>, name: &str, text: String) -> Result<Description> {
        let source = Source { name: format!("{FOLDER}/formats/{name}"), text };
        let document = Value::Object(Document::parse(Path::new(&source.name), source.text.clone())?.root);
        if let Some(version) = document.get("version").filter(|version| version.as_u64() > Some(1)) {
            return Err(files::newer_format(Path::new(&source.name), version));
        }
        if let Some(error) = VALIDATOR.as_ref().and_then(|validator| validator.iter_errors(&document).last()) {
            return Err(explain(&source, &error));
        }
        Description::new(source, &document, &|name| self.packer(name))
    }

    fn packer(self: &Arc<Self>, name: &str) -> Result<Arc<dyn External>> {
        let scripts = self.scripts()?;
        let Some(script) = scripts.iter().find(|script| script.name == name).cloned() else {
            let hint = suggestion(name, scripts.iter().map(|script| script.name.as_str()));
            bail!(ConfigInvalid, "scripts.manifest.yaml has no script `{name}`{hint}");
        };
        let own_files = script.command.iter().chain([&script.path]).map(|part| files::expand(&self.root, part));
        let code: Vec<_> =
            own_files.filter(|path| path.is_file()).filter_map(|path| files::read(&path).ok()?).collect();
        let fingerprint = format!("{:?} {}", script.command, crate::bytes::digest(&code.concat()));
        Ok(Arc::new(Packer { project: self.clone(), script, fingerprint }))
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
            format!("{} needs {property}", if place.is_empty() { "a description" } else { &place })
        }
        _ if place.is_empty() => "a description has a compression, an archive, or one of table and bytecode".into(),
        _ => format!("`{place}` cannot be {}", excerpt(&error.instance().to_string(), 80)),
    };
    source.wrong(&keys, why).then("The format tool's action help lists the settings.")
}

/// Every setting on a line, from the schema.
pub fn reference() -> String {
    fn list(node: &Value, indent: usize, text: &mut String) {
        let resolved = |node: &Value| node["$ref"].as_str().and_then(|path| SCHEMA.pointer(&path[1..])).cloned();
        for (name, setting) in node["properties"].as_object().into_iter().flatten() {
            let target = resolved(setting).unwrap_or(setting.clone());
            let choices = target["enum"]
                .as_array()
                .map(|all| Vec::from_iter(all.iter().map(|it| it.to_string().replace('"', ""))));
            let about = setting["description"].as_str().or(target["description"].as_str()).unwrap_or_default();
            let choices = choices.map(|all| format!("{}. ", all.join(" | "))).unwrap_or_default();
            *text += &format!("{:indent$}{name}: {choices}{about}\n", "");
            // A small mapping has its example, and a section that is used twice is listed once.
            if !about.contains('{') && (indent == 0 || resolved(setting).is_none()) {
                list(&target, indent + 2, text);
            }
        }
    }
    let mut text = format!("{}\n", SCHEMA["description"].as_str().unwrap_or_default());
    list(&SCHEMA, 0, &mut text);
    text += "An operand is a number of bytes, a kind such as u16, text, rest, or a mapping such as {jump: i16, from: next}:\n";
    list(&SCHEMA["$defs"]["operand"], 2, &mut text);
    text
}

/// A project script that unpacks and packs files.
struct Packer {
    project: Arc<Project>,
    script: Script,
    fingerprint: String,
}

impl std::fmt::Debug for Packer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.fingerprint)
    }
}

impl Packer {
    fn run(&self, action: &str, input: &[u8], original: &[u8]) -> Result<Vec<u8>> {
        let name = &self.script.name;
        if !self.project.may_run_scripts.load(Ordering::Relaxed) {
            bail!(PolicyDenied, "it is unpacked by the script {name}, and this server runs no scripts");
        }
        let folder = tempfile::tempdir().map_err(Error::file("a temporary folder".as_ref()))?;
        let [input_path, original_path, output] = ["input", "original", "output"].map(|name| folder.path().join(name));
        for (path, bytes) in [(&input_path, input), (&original_path, original)] {
            std::fs::write(path, bytes).map_err(Error::file(path))?;
        }
        let input = json!({"action": action, "input": input_path, "original": original_path, "output": output});
        let request = json!({"input": input, "addresses": {}, "session_id": null, "request_id": action});
        let no_tools = |_: &Call, _: &str, _| Err(error!(PolicyDenied, "a script that packs cannot call tools"));
        let failed = |why: &str| error!(ConfigInvalid, "the script {name} did not {action} it: {why}");
        self.project
            .run_script(&Call::new(BACKGROUND), &self.script, request, &no_tools)
            .map_err(|it| failed(&it.cause))?;
        files::read(&output)?.ok_or_else(|| failed("it wrote nothing to `output`"))
    }
}

impl External for Packer {
    fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>> {
        self.run("unpack", packed, packed)
    }

    fn pack(&self, plain: &[u8], original: &[u8]) -> Result<Vec<u8>> {
        self.run("pack", plain, original)
    }
}
