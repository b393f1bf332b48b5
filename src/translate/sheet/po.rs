//! A sheet as gettext PO.

use super::{Entry, Format, Sheet, VERSION};
use crate::error::{Result, excerpt};
use crate::text::po::{self, Message};

const HEADER_PREFIX: &str = "X-Emuprobe-";
/// In place of the old source, where an editor has marked a line fuzzy and kept none.
const UNCHECKED: &str = "(fuzzy)";

impl Sheet {
    pub(super) fn to_po(&self) -> String {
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
        let message = |entry: &Entry| {
            let limit = entry.limit.map(|limit| format!("{limit} bytes")).unwrap_or_default();
            let given = [("limit", &limit), ("speaker", &entry.speaker), ("context", &entry.context)];
            let given = given.into_iter().filter(|(_, it)| !it.is_empty()).map(|(name, it)| format!("{name}: {it}"));
            let always =
                [format!("budget: {} bytes", entry.budget), format!("referrers: {}", entry.referrers.join(" "))];
            Message {
                notes: always.into_iter().chain(given).collect(),
                comments: entry.notes.lines().map(String::from).collect(),
                context: entry.place.clone(),
                source: entry.text.clone(),
                translation: entry.translation.clone(),
                is_fuzzy: !entry.old_source.is_empty(),
                previous: if entry.old_source == UNCHECKED { String::new() } else { entry.old_source.clone() },
            }
        };
        po::write(&std::iter::once(header).chain(self.entries.iter().map(message)).collect::<Vec<_>>())
    }

    pub(super) fn from_po(name: &str, text: &str) -> Result<Self> {
        let (headers, lines): (Vec<_>, Vec<_>) =
            po::parse(name, text)?.into_iter().partition(|it| it.source.is_empty());
        let values = |name: &str| {
            let fields =
                headers.iter().flat_map(|header| header.translation.lines()).filter_map(|it| it.split_once(':'));
            let named = fields.filter(|(key, _)| key.trim().eq_ignore_ascii_case(&format!("{HEADER_PREFIX}{name}")));
            named.map(|(_, value)| value.trim().to_owned()).collect::<std::collections::BTreeSet<_>>()
        };
        if let Some(values) = ["File", "Encoding", "Base", "Table"].map(values).into_iter().find(|all| all.len() > 1) {
            let error = error!(ConfigInvalid, "{name} has the headers of several dumps, which name {values:?}");
            return Err(error.then("Keep each dump in a file of its own."));
        }
        let field = |name: &str| values(name).pop_first();
        let entry = |message: Message| {
            if message.context.is_empty() {
                let error =
                    error!(ConfigInvalid, "{name}: the entry {:?} has no msgctxt", excerpt(&message.source, 40));
                return Err(error.then("That says where the line lies; take it from a new dump."));
            }
            let note = |name: &str| message.notes.iter().find_map(|note| note.strip_prefix(name)?.strip_prefix(": "));
            let bytes = |name: &str| note(name)?.trim_end_matches(" bytes").parse().ok();
            let previous = Some(message.previous).filter(|it| !it.is_empty()).unwrap_or(UNCHECKED.into());
            Ok(Entry {
                budget: bytes("budget").unwrap_or_default(),
                limit: bytes("limit"),
                referrers: note("referrers").unwrap_or_default().split_whitespace().map(String::from).collect(),
                speaker: note("speaker").unwrap_or_default().into(),
                context: note("context").unwrap_or_default().into(),
                notes: message.comments.join("\n"),
                old_source: if message.is_fuzzy && !message.translation.is_empty() { previous } else { String::new() },
                place: message.context,
                text: message.source,
                translation: message.translation,
                other: Default::default(),
            })
        };
        // A platform may keep some headers and drop others.
        let is_whole = ["Encoding", "File", "Base"].iter().all(|name| field(name).is_some());
        let version = field("Version").and_then(|version| version.parse().ok()).unwrap_or(0);
        Ok(Self {
            version: if is_whole || version != VERSION { version } else { 0 },
            encoding: field("Encoding").unwrap_or_default(),
            file: field("File").unwrap_or_default(),
            base: field("Base").unwrap_or_default(),
            table: field("Table"),
            pointers: field("Pointers").and_then(|count| count.parse().ok()),
            entries: lines.into_iter().map(entry).collect::<Result<_>>()?,
            format: Format::Po,
        })
    }
}
