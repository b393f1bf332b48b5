//! What a patch is made of. These types are also the journal's format, which schema/formats/journal.yaml describes.

use super::pictures::PictureEdit;
use super::{Placing, Replacement};
use crate::bytes::without_0x;
use crate::memory::{FileOffset, RamAddress};
use crate::project::symbols::Anchor;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What one call changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    /// What the user calls it. A merge can change this, so the journal refers to `key`.
    #[serde(skip)]
    pub id: u32,
    #[serde(skip)]
    pub key: String,
    /// Its rank among the journal's patches.
    #[serde(skip)]
    pub order: usize,
    pub note: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A patch with no set belongs to all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placing: Option<Placing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<Replacement>,
    /// A file of the project, which each build assembles into the program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assembly: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PictureEdit>,
    /// A file of the project, whose glyphs each build draws into a font.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glyphs: Option<String>,
    /// The keys of the patches whose translations its writer knew it replaced. Version 1 did not record them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Vec<String>>,
    /// Whatever is not a translation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Change>,
    /// These remove from RAM the translations that `lines` replace. A build starts clean and needs none of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taken_back: Vec<Change>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Line>,
}

impl Patch {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.taken_back.iter().chain(&self.writes).chain(self.lines.iter().flat_map(Line::changes))
    }

    /// Where it begins, for a person to read.
    pub fn place(&self) -> String {
        let first = self.writes.first().or(self.lines.first().map(|line| &line.text));
        first.map(|change| change.site.to_string()).or(self.whole_file().cloned()).unwrap_or_default()
    }

    /// The file that it is about, if it is carried out by builds alone and has no bytes of its own.
    pub fn whole_file(&self) -> Option<&String> {
        let of_disc = self.replacement.as_ref().map(|it| &it.file).or(self.picture.as_ref().map(|it| &it.file));
        of_disc.or(self.assembly.as_ref()).or(self.glyphs.as_ref())
    }

    /// The path of the sheet that its lines came from.
    pub fn sheet_path(&self) -> Option<&str> {
        Some(&self.placing.as_ref()?.sheet.as_ref()?.path)
    }
}

/// One translation of one line.
#[derive(Clone, Serialize, Deserialize)]
pub struct Line {
    pub id: LineId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_moved: bool,
    /// It lies in a described file, where the build makes room for it. `text` has no terminator, and any length.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_laid_out: bool,
    /// The game's text for a moved line, which stays where it is. Version 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<HexBytes>,
    pub text: Change,
    /// The pointers that were turned to the moved text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Change>,
}

impl Line {
    pub fn in_place(text: Change) -> Self {
        let id = LineId::at(&text.site);
        Self { id, is_moved: false, is_laid_out: false, moved_from: None, text, references: Vec::new() }
    }

    /// Those that overwrite bytes where they lie.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.parts().filter(|_| !self.is_laid_out)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(&self.text).chain(&self.references)
    }

    /// The game's own text, with its terminator.
    pub fn original_text(&self) -> Option<&[u8]> {
        if self.is_moved { self.moved_from.as_ref().map(|text| &text.0[..]) } else { Some(self.text.original()) }
    }

    /// One buffer can hold another line in every scene, so the same place is not enough.
    pub fn translates_same_text(&self, other: &Self) -> bool {
        // A line that was written into empty space has as many zeros for its original as it took.
        let is_same = |(ours, theirs): (&[u8], &[u8])| {
            let (short, long) = if ours.len() < theirs.len() { (ours, theirs) } else { (theirs, ours) };
            long.strip_prefix(short).is_some_and(|rest| rest.iter().all(|byte| *byte == 0))
        };
        self.original_text().zip(other.original_text()).is_none_or(is_same)
    }
}

/// Where the game keeps a line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineId {
    /// `None` for a line that was written to its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Anchor>,
    /// With the path in capitals and without a device, since a game may spell it in several ways.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
}

impl LineId {
    pub fn at(site: &Site) -> Self {
        let source = site.source().map(|Source { file, offset }| {
            let path = file.rsplit(':').next().unwrap_or_default().replace('\\', "/");
            Source { file: path.trim_start_matches('/').to_uppercase(), offset: *offset }
        });
        Self { place: site.anchor().cloned(), source }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    #[serde(rename = "at")]
    pub site: Site,
    /// What was there just before, which may be an earlier translation.
    pub old: HexBytes,
    pub new: HexBytes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    original: Option<HexBytes>,
}

impl Change {
    pub fn new(site: Site, old: Vec<u8>, new: Vec<u8>) -> Self {
        Self { site, old: HexBytes(old), new: HexBytes(new), original: None }
    }

    pub fn with_original(self, original: Vec<u8>) -> Self {
        Self { original: (original != self.old.0).then_some(HexBytes(original)), ..self }
    }

    /// What the game itself has here, as far as is known.
    pub fn original(&self) -> &[u8] {
        self.original.as_ref().unwrap_or(&self.old)
    }

    pub(super) fn is_well_formed(&self) -> bool {
        !self.new.is_empty() && self.old.len() == self.new.len() && self.original().len() == self.new.len()
    }
}

/// Where a change was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    Ram {
        place: Anchor,
        /// Where `place` was at the time.
        address: RamAddress,
        /// What the emulator says was last read to there.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        source: Option<Source>,
    },
    /// The disc is never written, so such a change waits for a build.
    File(Source),
}

/// A stretch in which two changes at the same offset would overwrite each other: one file, or one load of a file
/// into RAM. Other scenes load other files to the same addresses.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Medium {
    module: Option<String>,
    /// The file, and where its first byte lies.
    load: Option<(String, u64)>,
}

impl Medium {
    /// The disc file that it is, if it is not in RAM.
    pub(super) fn file(&self) -> Option<&str> {
        self.load.as_ref().filter(|_| self.module.is_none()).map(|(file, _)| file.as_str())
    }
}

impl Site {
    pub fn in_file(path: &str, offset: FileOffset) -> Self {
        Self::File(Source { file: path.into(), offset })
    }

    pub fn anchor(&self) -> Option<&Anchor> {
        match self {
            Self::Ram { place, .. } => Some(place),
            Self::File(_) => None,
        }
    }

    pub fn source(&self) -> Option<&Source> {
        match self {
            Self::Ram { source, .. } => source.as_ref(),
            Self::File(source) => Some(source),
        }
    }

    pub fn ram_address(&self) -> Option<RamAddress> {
        match self {
            Self::Ram { address, .. } => Some(*address),
            Self::File(_) => None,
        }
    }

    /// The offset is within the medium.
    pub fn medium(&self) -> (Medium, u64) {
        let offset = match self {
            Self::Ram { place, .. } => place.offset.0.into(),
            Self::File(source) => source.offset.0,
        };
        let load = self.source().map(|source| (source.file.clone(), offset.wrapping_sub(source.offset.0)));
        (Medium { module: self.anchor().map(|anchor| anchor.module.clone()), load }, offset)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ram { place, .. } => place.fmt(f),
            Self::File(source) => source.fmt(f),
        }
    }
}

/// A place in a file, written `PATH+0x1C`. A game may name a device or a sector in place of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Source {
    pub file: String,
    pub offset: FileOffset,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}+0x{:X}", self.file, self.offset)
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (file, offset) = text.rsplit_once('+')?;
            Some(Self { file: file.into(), offset: FileOffset(u64::from_str_radix(without_0x(offset)?, 16).ok()?) })
        };
        parse().ok_or_else(|| format!("`{text}` is not PATH+0x1C"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HexBytes(
    #[serde(serialize_with = "hex::serde::serialize_upper", deserialize_with = "hex::serde::deserialize")] pub Vec<u8>,
);

impl std::ops::Deref for HexBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
