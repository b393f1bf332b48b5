//! The descriptions of a game's private formats, in the project's `formats/`.

use super::manifest::Script;
use super::{FOLDER, Project, documents, files, schemas};
use crate::call::{BACKGROUND, Call};
use crate::error::{Error, Result, suggestion};
use crate::media::described::{Description, Descriptions, Source};
use crate::media::pack::External;
use serde_json::{Value, json};
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

const LISTED_APART: [&str; 2] = ["font", "box"];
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
            all.push(self.description(&name, self.read_text(&folder.join(&name))?.unwrap_or_default())?);
        }
        all.extend(draft.map(|(name, text)| self.description(name, text.into())).transpose()?);
        Ok(Arc::new(Descriptions(all)))
    }

    fn description(self: &Arc<Self>, name: &str, text: String) -> Result<Description> {
        let source = Source { name: format!("{FOLDER}/formats/{name}"), text };
        let document = documents::checked(&source, VALIDATOR.as_ref());
        let document = document.map_err(|error| error.then("The format tool's action help lists the settings."))?;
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

/// Every setting on a line, from the schema: those of a font or a box, or else all the others.
pub fn reference(section: Option<&str>) -> String {
    fn list(node: &Value, indent: usize, text: &mut String) {
        let resolved = |node: &Value| node["$ref"].as_str().and_then(|path| SCHEMA.pointer(&path[1..])).cloned();
        for (name, setting) in node["properties"].as_object().into_iter().flatten() {
            let target = resolved(setting).unwrap_or(setting.clone());
            let choices = target["enum"].as_array().map(|all| {
                // YAML may read a name of digits as a number, which the schema then lists too.
                let is_spelled_too = |it: &&Value| it.is_number() && all.contains(&it.to_string().into());
                Vec::from_iter(all.iter().filter(|it| !is_spelled_too(it)).map(|it| it.to_string().replace('"', "")))
            });
            let about = setting["description"].as_str().or(target["description"].as_str()).unwrap_or_default();
            let choices = choices.map(|all| format!("{}. ", all.join(" | "))).unwrap_or_default();
            *text += &format!("{:indent$}{name}: {choices}{about}\n", "");
            if indent == 0 && LISTED_APART.contains(&name.as_str()) {
                *text += &format!("  Action help with the name {name} lists its settings.\n");
                continue;
            }
            // A small mapping has its example, and a section that is used twice is listed once.
            if !about.contains('{') && (indent == 0 || resolved(setting).is_none()) {
                list(&target, indent + 2, text);
            }
        }
    }
    let mut text = String::new();
    if let Some(section) = section.filter(|name| LISTED_APART.contains(name)) {
        let own = &SCHEMA["properties"][section];
        text += &format!("{section}: {}\n", own["description"].as_str().unwrap_or_default());
        list(own, 2, &mut text);
        return text;
    }
    text += &format!("{}\n", SCHEMA["description"].as_str().unwrap_or_default());
    list(&SCHEMA, 0, &mut text);
    text += "An operand is a number of bytes, a kind such as u16, text, speaker (a name as text), rest, or a mapping such as {jump: i16, from: next}:\n";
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
