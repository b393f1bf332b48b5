//! A dump as a file to translate, in JSON or gettext PO. schema/formats/dump.yaml describes the JSON.

use crate::error::{Error, Result, excerpt};
use crate::patch::SheetState;
use crate::project::files;
use crate::text::po::{self, Message};
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u32 = 1;
const HEADER_PREFIX: &str = "X-Emuprobe-";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    pub version: u32,
    pub encoding: String,
    /// The disc file, if places are offsets in one. For a folder or an archive, each place is `PATH+0x1C`.
    pub file: String,
    pub base: String,
    /// Where the table that was dumped lies, and how many words it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointers: Option<u32>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub place: String,
    pub budget: u32,
    pub referrers: Vec<String>,
    pub text: String,
    pub translation: String,
}

impl Entry {
    pub(super) fn mismatch(&self, found: &str) -> Error {
        let [found, expected] = [found, &self.text].map(|text| excerpt(text, 40));
        error!(VerifyMismatch, "{} holds {found:?}, not the dump's {expected:?}", self.place)
            .then("Go to the scene where it was dumped, or dump it again.")
    }
}

impl Sheet {
    pub fn state(&self, path: String) -> SheetState {
        let mut filled: Vec<(usize, usize)> = Vec::new();
        let mut translations = Vec::new();
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.translation.is_empty()) {
            match filled.last_mut().filter(|(_, end)| *end == index) {
                Some((_, end)) => *end += 1,
                None => filled.push((index, index + 1)),
            }
            translations.extend([&entry.place, "\0", &entry.translation, "\0"].concat().bytes());
        }
        SheetState {
            path,
            digest: crate::bytes::digest(&translations)[..32].into(),
            entries: self.entries.len(),
            filled,
        }
    }

    /// Gives their own text again to the entries that have been emptied since the sheet was in that state.
    pub fn take_back_emptied(&mut self, earlier: &SheetState) {
        let is_same_list = earlier.entries == self.entries.len();
        for (start, end) in earlier.filled.iter().filter(|_| is_same_list) {
            let emptied = self.entries.iter_mut().take(*end).skip(*start).filter(|entry| entry.translation.is_empty());
            emptied.for_each(|entry| entry.translation = entry.text.clone());
        }
    }

    pub fn new(entries: Vec<Entry>) -> Self {
        Self { version: VERSION, entries, ..Self::default() }
    }

    pub fn to_json(&self) -> String {
        // Only a map whose keys are not strings can fail.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn to_po(&self) -> String {
        let fields = [
            ("Version", Some(VERSION.to_string())),
            ("Encoding", Some(self.encoding.clone())),
            ("File", Some(self.file.clone())),
            ("Base", Some(self.base.clone())),
            ("Table", self.table.clone()),
            ("Pointers", self.pointers.map(|count| count.to_string())),
        ];
        let mut header =
            Message { translation: "Content-Type: text/plain; charset=UTF-8\n".into(), ..Message::default() };
        for (name, value) in fields {
            header.translation.extend(value.map(|value| format!("{HEADER_PREFIX}{name}: {value}\n")));
        }
        let message = |entry: &Entry| Message {
            notes: vec![format!("budget: {} bytes", entry.budget), format!("referrers: {}", entry.referrers.join(" "))],
            context: entry.place.clone(),
            source: entry.text.clone(),
            translation: entry.translation.clone(),
            is_fuzzy: false,
        };
        po::write(&std::iter::once(header).chain(self.entries.iter().map(message)).collect::<Vec<_>>())
    }

    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = files::read_text(path)?.unwrap_or_default();
        let sheet = match text.trim_start().starts_with('{') {
            true => serde_json::from_str(&text).map_err(|error| error!(ConfigInvalid, "{name}: {error}"))?,
            false => Self::from_po(po::parse(&name, &text)?),
        };
        match sheet.version {
            VERSION => Ok(sheet),
            0 => bail!(ConfigInvalid, "{name} lacks the header that dump_text writes"),
            other => Err(files::newer_format(path, other)),
        }
    }

    fn from_po(messages: Vec<Message>) -> Self {
        let (headers, lines): (Vec<_>, Vec<_>) = messages.into_iter().partition(|message| message.source.is_empty());
        let field = |name: &str| {
            let header_lines = headers.iter().flat_map(|header| header.translation.lines());
            let mut fields = header_lines.filter_map(|line| line.strip_prefix(HEADER_PREFIX)?.split_once(':'));
            fields.find(|(key, _)| *key == name).map(|(_, value)| value.trim().to_owned())
        };
        let entry = |message: Message| Entry {
            place: message.context,
            text: message.source,
            translation: if message.is_fuzzy { String::new() } else { message.translation },
            ..Entry::default()
        };
        Self {
            version: field("Version").and_then(|version| version.parse().ok()).unwrap_or(0),
            encoding: field("Encoding").unwrap_or_default(),
            file: field("File").unwrap_or_default(),
            base: field("Base").unwrap_or_default(),
            table: field("Table"),
            pointers: field("Pointers").and_then(|count| count.parse().ok()),
            entries: lines.into_iter().map(entry).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_keep_the_table_and_the_lines() {
        let entry = Entry { place: "0x1C".into(), text: "あ\n\"".into(), translation: "A".into(), ..Entry::default() };
        let sheet =
            Sheet { file: "A.BIN".into(), table: Some("0x8".into()), pointers: Some(5), ..Sheet::new(vec![entry]) };
        let folder = tempfile::tempdir().unwrap();
        for text in [sheet.to_json(), sheet.to_po()] {
            let path = files::write_new(&folder.path().join("sheet"), text.as_bytes()).unwrap();
            assert_eq!(Sheet::load(&path).unwrap(), sheet);
        }
    }
}
