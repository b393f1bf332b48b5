//! The journal of writes: an append-only file of JSON lines for each game. A patch's id is its line number.

use super::symbols::Anchor;
use super::{Project, files};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::{Read, Seek, Write as _};
use std::path::PathBuf;

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    #[serde(skip)]
    pub id: u32,
    #[serde(skip)]
    pub is_undone: bool,
    pub note: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    /// `None` for a change made to a disc file alone.
    pub place: Option<Anchor>,
    /// Where `place` was when the change was made.
    pub address: u32,
    #[serde(with = "hex")]
    pub old: Vec<u8>,
    #[serde(with = "hex")]
    pub new: Vec<u8>,
    pub source: Option<Source>,
    /// `None` for anything but a translation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A line's text, or a reference to it. `original` is what the game had there before any translation of it.
    Line {
        id: LineId,
        is_text: bool,
        #[serde(with = "hex")]
        original: Vec<u8>,
    },
    /// Removes from memory a translation that this patch replaces.
    TakingBack,
}

/// One address can hold another line in every scene, so a line is also known by where it was read from.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineId {
    pub place: String,
    pub on_disc: Option<String>,
}

/// A change that is yet to be made.
pub struct Write {
    pub address: u32,
    pub bytes: Vec<u8>,
    pub role: Option<Role>,
}

impl Change {
    /// The same for every translation of one line, in memory or in its file.
    pub fn line(&self) -> Option<&str> {
        let Some(Role::Line { id, .. }) = &self.role else { return None };
        Some(id.on_disc.as_ref().unwrap_or(&id.place))
    }

    /// The bytes that the game itself has here, as far as is known.
    pub fn original(&self) -> &[u8] {
        if let Some(Role::Line { original, .. }) = &self.role { original } else { &self.old }
    }

    pub fn loaded_from(&self) -> Option<(String, u32)> {
        self.source.as_ref().map(|source| source.loaded_at(self.address))
    }

    /// For a person to read.
    pub fn location(&self) -> String {
        let in_file = || self.source.as_ref().map(|source| format!("{}+0x{:X}", source.file, source.offset));
        self.place.as_ref().map(ToString::to_string).or_else(in_file).unwrap_or_default()
    }
}

/// Where on the disc the old bytes came from, as far as was known.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    pub offset: u64,
}

impl Source {
    /// The file, and where its start would lie if this is at `address`: the same for all that one read brought.
    pub fn loaded_at(&self, address: u32) -> (String, u32) {
        (self.file.clone(), address.wrapping_sub(self.offset as u32))
    }
}

/// What the patches come to on an untouched game: of each line only its latest translation.
pub fn outcome(patches: &[Patch]) -> Vec<Patch> {
    let mut latest = HashMap::new();
    for patch in patches {
        latest.extend(patch.changes.iter().filter_map(Change::line).map(|line| (line, patch.id)));
    }
    let lasting = |patch: &Patch| {
        let lasts = |change: &&Change| change.role.is_none() || change.line().is_some_and(|it| latest[it] == patch.id);
        let changes = patch.changes.iter().filter(lasts).map(|it| Change { old: it.original().into(), ..it.clone() });
        Patch { changes: changes.collect(), note: patch.note.clone(), ..*patch }
    };
    patches.iter().map(lasting).filter(|patch| !patch.changes.is_empty()).collect()
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Patch(Patch),
    Undo(u32),
    Redo(u32),
}

impl Project {
    fn patches_file(&self, game: &str) -> PathBuf {
        self.folder("patches").join(format!("{}.jsonl", files::safe_name(game)))
    }

    pub fn patches(&self, game: &str) -> Result<Vec<Patch>> {
        let path = self.patches_file(game);
        let bytes = files::read(&path)?.unwrap_or_default();
        let mut patches: Vec<Patch> = Vec::new();

        for (text, id) in bytes.split_inclusive(|byte| *byte == b'\n').zip(1..).filter(|(line, _)| !is_torn(line)) {
            let wrong = |error| error!(ConfigInvalid, "{} line {id}: {error}", path.display());
            let line: serde_json::Value = serde_json::from_slice(text).map_err(wrong)?;
            if line["version"] != VERSION {
                return Err(files::newer_format(&path, &line["version"]));
            }
            let (target, is_undone) = match Line::deserialize(line).map_err(wrong)?.entry {
                Entry::Patch(patch) => {
                    patches.push(Patch { id, ..patch });
                    continue;
                }
                Entry::Undo(target) => (target, true),
                Entry::Redo(target) => (target, false),
            };
            if let Ok(index) = patches.binary_search_by_key(&target, |patch| patch.id) {
                patches[index].is_undone = is_undone;
            }
        }
        Ok(patches)
    }

    /// Those that are not undone.
    pub fn standing_patches(&self, game: &str) -> Result<Vec<Patch>> {
        Ok(self.patches(game)?.into_iter().filter(|patch| !patch.is_undone).collect())
    }

    /// Returns its id.
    pub fn add_patch(&self, game: &str, note: &str, changes: Vec<Change>) -> Result<u32> {
        self.append_patch_entry(game, Entry::Patch(Patch { id: 0, is_undone: false, note: note.into(), changes }))
    }

    /// Returns the entry's line number.
    pub fn append_patch_entry(&self, game: &str, entry: Entry) -> Result<u32> {
        let path = self.patches_file(game);
        let _lock = files::lock(&path)?;
        let append = || {
            let mut file = std::fs::File::options().create(true).truncate(false).read(true).write(true).open(&path)?;
            let mut earlier = Vec::new();
            file.read_to_end(&mut earlier)?;
            if earlier.rsplit(|byte| *byte == b'\n').next().is_some_and(|tail| !is_torn(tail)) {
                file.write_all(b"\n")?;
                earlier.push(b'\n');
            }
            let whole = memchr::memrchr(b'\n', &earlier).map_or(0, |last| last as u64 + 1);
            file.set_len(whole)?;
            file.seek(std::io::SeekFrom::Start(whole))?;
            file.write_all(format!("{}\n", serde_json::to_string(&Line { version: VERSION, entry })?).as_bytes())?;
            Ok(memchr::memchr_iter(b'\n', &earlier).count() as u32 + 1)
        };
        append().map_err(Error::file(&path))
    }
}

/// Cut short by a kill, before its write was made. An editor may strip the newline from a whole line.
fn is_torn(line: &[u8]) -> bool {
    !line.ends_with(b"\n") && serde_json::from_slice::<serde_json::Value>(line).is_err()
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&crate::bytes::to_hex(bytes, ""))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        crate::bytes::from_hex(&String::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("the bytes are not hex"))
    }
}
