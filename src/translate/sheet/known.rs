//! What the project knows of each dump, for sheets that come back without their settings.

use super::{Entry, Format, Sheet, VERSION, short_offset};
use crate::error::Result;
use crate::project::{Project, files};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const SAMPLED: usize = 24;

/// schema/formats/known_dump.yaml describes it.
#[derive(Serialize, Deserialize)]
struct KnownDump {
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<String>,
    /// The fingerprints of some of its lines.
    samples: Vec<u32>,
    /// It has no entries.
    #[serde(flatten)]
    sheet: Sheet,
}

fn fingerprint(entry: &Entry) -> u32 {
    crc32fast::hash((short_offset(&entry.place) + &crate::text::composed(&entry.text)).as_bytes())
}

fn record_of(project: &Project, sheet: &Path) -> PathBuf {
    project.folder("dumps").join(format!("{}.json", sheet.file_stem().unwrap_or_default().to_string_lossy()))
}

fn read(path: &Path) -> Option<KnownDump> {
    serde_json::from_str(&files::read_text(path).ok()??).ok().filter(|it: &KnownDump| it.sheet.version == VERSION)
}

impl Sheet {
    pub fn remember(&self, project: &Project, path: &Path, set: Option<String>) -> Result<()> {
        let samples = self.entries.iter().step_by(self.entries.len() / SAMPLED + 1).map(fingerprint).collect();
        let Self { encoding, file, base, table, .. } = self;
        let (encoding, file, base, table) = (encoding.clone(), file.clone(), base.clone(), table.clone());
        let sheet = Self { encoding, file, base, table, pointers: self.pointers, ..Self::new(Vec::new()) };
        let text = serde_json::to_string(&KnownDump { set, samples, sheet }).unwrap_or_default() + "\n";
        files::replace(&record_of(project, path), text.as_bytes())
    }

    /// The set that the sheet at this path was dumped for.
    pub fn dumped_for(project: &Project, path: &Path) -> Option<String> {
        read(&record_of(project, path))?.set
    }

    /// With the settings of the dump that has most of its lines, whatever the file is called now.
    pub(super) fn with_known_settings(mut self, project: &Project, path: &Path) -> Result<Self> {
        let (lines, own) = (HashSet::<_>::from_iter(self.entries.iter().map(fingerprint)), record_of(project, path));
        let mut named = self.entries.iter().filter_map(|entry| Some(entry.place.rsplit_once('+')?.0));
        let file = named.next().map(|first| if named.all(|file| file == first) { first } else { "/" }.to_owned());
        let records =
            files::names_in(&project.folder("dumps")).into_iter().map(|name| project.folder("dumps").join(name));
        let worth = |path: &PathBuf, known: &KnownDump| {
            let is_around = |file: &String| file.to_lowercase().contains(&known.sheet.file.to_lowercase());
            let is_of_file = file.as_ref().is_some_and(|file| !known.sheet.file.is_empty() && is_around(file));
            let shared = known.samples.iter().filter(|sample| lines.contains(sample)).count();
            (shared > 0, *path == own, shared, is_of_file, file.as_ref() == Some(&known.sheet.file))
        };
        let is_possible = |known: &KnownDump| {
            let is_of_stated_file = self.file.is_empty() || known.sheet.file.eq_ignore_ascii_case(&self.file);
            is_of_stated_file && (self.encoding.is_empty() || known.sheet.encoding == self.encoding)
        };
        let scored = records.filter_map(|path| read(&path).filter(is_possible).map(|it| (worth(&path, &it), it.sheet)));
        let mut scored: Vec<_> = scored.filter(|(worth, _)| worth.0 || worth.1 || worth.3).collect();
        scored.sort_by_key(|(worth, _)| *worth);
        let best = scored.pop();
        let is_bare = self.entries.iter().any(|entry| entry.place.starts_with("0x"));
        if let Some(((worth, one), (rival, other))) = best.as_ref().zip(scored.last())
            && worth == rival
            && one.file != other.file
            && is_bare
        {
            let (path, one, other) = (path.display(), &one.file, &other.file);
            let error = error!(ConfigInvalid, "{path} has lost its header, and could be a dump of {one} or of {other}");
            return Err(error.then("Give it the name that its dump had."));
        }
        let settings = match best {
            Some((_, known)) => known,
            // A bare number could be an address or an offset in any file.
            None if self.file.is_empty()
                && self.encoding.is_empty()
                && is_bare
                && matches!(self.format, Format::Po | Format::Json) =>
            {
                let error = error!(ConfigInvalid, "{} lacks the header that dump_text writes", path.display());
                return Err(error.then("Dump the same text once in this project, which then knows the sheet."));
            }
            None => Self { file: file.clone().unwrap_or(self.file.clone()), entries: Vec::new(), ..self.clone() },
        };
        let own_start = format!("{}+", settings.file);
        if self.entries.iter().all(|entry| entry.place.starts_with(&own_start)) {
            for entry in &mut self.entries {
                let offset = &entry.place[own_start.len()..];
                entry.place = crate::translate::parse_offset(offset).map_or(offset.into(), |it| it.to_string());
            }
        }
        Ok(Self { version: VERSION, entries: self.entries, format: self.format, ..settings })
    }
}
