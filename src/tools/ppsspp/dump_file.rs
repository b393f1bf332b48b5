//! A text dump as a file to translate, in JSON or gettext PO.

use crate::error::Result;
use crate::project::files;
use crate::text::po::{self, Message};
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dump {
    version: u32,
    pub encoding: String,
    /// The disc file, if places are offsets in one.
    pub file: String,
    pub base: String,
    pub entries: Vec<Entry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub place: String,
    pub budget: u32,
    pub referrers: Vec<String>,
    pub text: String,
    pub translation: String,
}

impl Dump {
    pub fn new(encoding: String, file: String, base: String, entries: Vec<Entry>) -> Self {
        Self { version: VERSION, encoding, file, base, entries }
    }

    pub fn to_po(&self) -> String {
        let Self { encoding, file, base, .. } = self;
        let translation = format!(
            "Content-Type: text/plain; charset=UTF-8\nX-Emuprobe-Version: {VERSION}\nX-Emuprobe-Encoding: {encoding}\nX-Emuprobe-File: {file}\nX-Emuprobe-Base: {base}\n"
        );
        let message = |entry: &Entry| Message {
            notes: vec![format!("budget: {} bytes", entry.budget), format!("referrers: {}", entry.referrers.join(" "))],
            context: entry.place.clone(),
            source: entry.text.clone(),
            ..Default::default()
        };
        po::write(
            &[Message { translation, ..Default::default() }]
                .into_iter()
                .chain(self.entries.iter().map(message))
                .collect::<Vec<_>>(),
        )
    }

    pub fn load(path: &Path) -> Result<Self> {
        let (name, text) = (path.display().to_string(), files::read_text(path)?.unwrap_or_default());
        let dump = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(&text).map_err(|error| error!(ConfigInvalid, "{name}: {error}"))?,
            false => Self::from_po(po::parse(&name, &text)?),
        };
        match dump.version {
            VERSION => Ok(dump),
            0 => bail!(ConfigInvalid, "{name} lacks the header that ppsspp_dump_text writes"),
            other => Err(files::newer_format(path, other)),
        }
    }

    fn from_po(messages: Vec<Message>) -> Self {
        let (headers, lines): (Vec<_>, Vec<_>) = messages.into_iter().partition(|message| message.source.is_empty());
        let field = |name: &str| {
            let mut fields = headers
                .iter()
                .flat_map(|header| header.translation.lines())
                .filter_map(|line| line.strip_prefix("X-Emuprobe-")?.split_once(':'));
            fields.find(|(key, _)| *key == name).map_or("", |(_, value)| value.trim()).to_owned()
        };
        let entry = |it: Message| Entry {
            place: it.context,
            text: it.source,
            translation: if it.is_fuzzy { String::new() } else { it.translation },
            ..Default::default()
        };
        Self {
            version: field("Version").parse().unwrap_or(0),
            ..Self::new(field("Encoding"), field("File"), field("Base"), lines.into_iter().map(entry).collect())
        }
    }
}
