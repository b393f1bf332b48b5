//! Reading a journal's file as editors, merges and kills leave it, and appending to it.

use super::entry::{Entry, VERSION};
use super::version1::Migration;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::patch::Patch;
use crate::project::files;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Both sides of a conflict are always wanted, so git's markers can be passed over.
const CONFLICT_MARKERS: [&[u8]; 4] = [b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"];
/// Files for the journals' folder, so that git merges journals by itself and leaves the locks out.
const GIT_SETTINGS: [(&str, &str); 2] =
    [(".gitattributes", "*.jsonl merge=union\n"), (".gitignore", "*.lock\n.tmp*\n")];

/// The file's size and time, or `None` if there is no file.
type Stamp = Option<(u64, Option<SystemTime>)>;

pub struct JournalFile {
    path: PathBuf,
    /// `None` until it has been read.
    seen: Option<Stamp>,
    /// The size without a last line that a kill cut short.
    whole_size: u64,
    /// An editor may strip it from the last line.
    lacks_newline: bool,
    has_old_entries: bool,
}

#[derive(Deserialize)]
struct Versioned {
    #[serde(default)]
    version: serde_json::Value,
}

impl JournalFile {
    pub fn unread(path: PathBuf) -> Self {
        Self { path, seen: None, whole_size: 0, lacks_newline: false, has_old_entries: false }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn stamp(&self) -> Stamp {
        self.path.metadata().ok().map(|found| (found.len(), found.modified().ok()))
    }

    pub fn is_as_last_seen(&self) -> bool {
        self.seen == Some(self.stamp())
    }

    /// Each entry once, oldest first.
    pub fn read(&mut self, call: &Call) -> Result<Vec<Entry<Patch>>> {
        *self = Self::unread(self.path.clone());
        let stamp = self.stamp();
        let mut entries = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            file => self.read_lines(call, BufReader::new(file.map_err(Error::file(&self.path))?))?,
        };
        let mut keys = HashSet::new();
        entries.retain(|entry| keys.insert(entry.key.clone()));
        entries.sort_by(|a, b| (a.time, &a.key).cmp(&(b.time, &b.key)));
        self.seen = Some(stamp);
        Ok(entries)
    }

    fn read_lines(&mut self, call: &Call, mut reader: impl BufRead) -> Result<Vec<Entry<Patch>>> {
        let mut entries = Vec::new();
        let mut migration = Migration::default();
        let mut line = Vec::new();
        for number in 1u64.. {
            call.check()?;
            line.clear();
            if reader.read_until(b'\n', &mut line).map_err(Error::file(&self.path))? == 0 {
                break;
            }
            let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
            if CONFLICT_MARKERS.iter().any(|marker| text.starts_with(marker)) {
                migration.note_merge();
            } else if !text.is_empty() {
                let versioned = serde_json::from_slice::<Versioned>(text);
                // A kill cut this line short, before the write that it records was made.
                if versioned.is_err() && !line.ends_with(b"\n") {
                    break;
                }
                let wrong = |why: String| error!(ConfigInvalid, "{} line {number}: {why}", self.path.display());
                let version = versioned.map_err(|error| wrong(error.to_string()))?.version;
                let entry: Entry<Patch> = if version == VERSION {
                    serde_json::from_slice(text).map_err(|error| wrong(error.to_string()))?
                } else if version == 1 {
                    self.has_old_entries = true;
                    migration.convert(text).map_err(wrong)?
                } else {
                    return Err(files::newer_format(&self.path, version));
                };
                if !entry.is_well_formed() {
                    return Err(wrong("a change's old and new bytes differ in number".into()));
                }
                entries.push(entry);
            }
            self.whole_size += line.len() as u64;
            self.lacks_newline = !line.ends_with(b"\n");
        }
        Ok(entries)
    }

    /// The caller holds the file's lock, and has read the file since taking it.
    pub fn append(&mut self, call: &Call, entry: &Entry<&Patch>) -> Result<()> {
        if self.has_old_entries || self.whole_size == 0 {
            self.write_git_settings()?;
        }
        if self.has_old_entries {
            self.migrate(call)?;
        }
        // If this fails half way, the file must be read again to find its last whole line.
        self.seen = None;
        self.whole_size = self.write_at_end(entry).map_err(Error::file(&self.path))?;
        self.lacks_newline = false;
        self.seen = Some(self.stamp());
        Ok(())
    }

    /// Returns the new size.
    fn write_at_end(&self, entry: &impl Serialize) -> io::Result<u64> {
        let mut file = File::options().create(true).truncate(false).write(true).open(&self.path)?;
        file.set_len(self.whole_size)?;
        file.seek(io::SeekFrom::End(0))?;
        let mut writer = BufWriter::new(&file);
        let written = writer
            .write_all(if self.lacks_newline { b"\n" } else { b"" })
            .and_then(|()| write_line(&mut writer, entry))
            .and_then(|()| writer.stream_position());
        drop(writer);
        // On a full disk the line may be whole but for its newline, and would then count as a write that was made.
        written.inspect_err(|_| _ = file.set_len(self.whole_size))
    }

    /// Swaps the file for one whose entries are all of today's version.
    fn migrate(&mut self, call: &Call) -> Result<()> {
        let entries = self.read(call)?;
        files::replace_with(&self.path, |file| entries.iter().try_for_each(|entry| write_line(file, entry)))?;
        self.whole_size = self.path.metadata().map_err(Error::file(&self.path))?.len();
        self.lacks_newline = false;
        self.has_old_entries = false;
        Ok(())
    }

    fn write_git_settings(&self) -> Result<()> {
        for (name, text) in GIT_SETTINGS {
            let path = self.path.with_file_name(name);
            if !path.exists() {
                files::replace(&path, text.as_bytes())?;
            }
        }
        Ok(())
    }
}

fn write_line(mut writer: &mut dyn Write, entry: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut writer, entry)?;
    writer.write_all(b"\n")
}
