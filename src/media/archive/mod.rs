//! Files that hold other files.

mod afs;
mod cpk;
mod itoc;
pub(super) mod layout;
mod utf;
mod zip;

use super::Blob;
use super::pack::Codec;
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::ops::Range;

pub(super) const MOST_MEMBERS: usize = 200_000;

pub trait Archive: Send + Sync {
    fn kind(&self) -> &'static str;
    /// In the order of the archive's own table.
    fn members(&self) -> &[Member];
    /// With no changes, it must give the bytes that it was opened from.
    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt>;
}

#[derive(Clone, Default)]
pub struct Member {
    pub name: Option<String>,
    pub id: Option<u32>,
    /// `None` is a slot that the archive does not use.
    pub range: Option<Range<u64>>,
    /// How the archive says that it is compressed, and its size once unpacked, if that is stated.
    pub packing: Option<(Codec, Option<u64>)>,
}

/// By the member's index.
pub type Changes = BTreeMap<usize, Stored>;

/// A member's new contents, as they are to lie in the archive.
#[derive(Clone)]
pub struct Stored {
    pub bytes: Blob,
    /// The size and checksum that they have before the archive's own compression. Only ZIP is given the checksum.
    pub size: u64,
    pub crc32: u32,
    /// Their size with every compression taken off.
    pub plain_size: u64,
}

pub struct Rebuilt {
    pub content: Blob,
    /// The new bytes of another file, for an archive that keeps its table there.
    pub index: Option<Index>,
}

pub struct Index {
    pub path: String,
    pub writes: Vec<(u64, Vec<u8>)>,
}

impl From<Blob> for Rebuilt {
    fn from(content: Blob) -> Self {
        Self { content, index: None }
    }
}

/// The archive that this file is, going by its magic.
pub fn recognise(content: &Blob) -> Result<Option<Box<dyn Archive>>> {
    Ok(Some(match &content.read(0, 4)?[..] {
        b"AFS\0" | b"AFS " => Box::new(afs::Afs::open(content)?),
        b"CPK " => Box::new(cpk::Cpk::open(content)?),
        b"PK\x03\x04" => Box::new(zip::Zip::open(content)?),
        _ => return Ok(None),
    }))
}

/// A member's bytes, which must lie after the start of the archive and within it.
pub(super) fn range_within(content: &Blob, index: usize, start: u64, size: u64) -> Result<Range<u64>, String> {
    match start.checked_add(size).filter(|end| *end <= content.size()) {
        Some(end) => Ok(start..end),
        None if size == 0 => Ok(content.size()..content.size()),
        None => {
            Err(format!("member {index} has {size} bytes at 0x{start:X}, and the file ends at 0x{:X}", content.size()))
        }
    }
}

pub fn too_large(what: impl std::fmt::Display, value: impl std::fmt::Display) -> Error {
    error!(TextOverflow, "{what} cannot hold {value}").then("Make what was changed in it smaller.")
}

/// A file of the disc that is compressed as a whole. Its contents are its only member.
pub struct Compressed(pub [Member; 1], pub Blob);

impl Archive for Compressed {
    fn kind(&self) -> &'static str {
        self.0[0].packing.as_ref().map_or("", |(codec, _)| codec.name())
    }

    fn members(&self) -> &[Member] {
        &self.0
    }

    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt> {
        Ok(changes.get(&0).map_or(&self.1, |stored| &stored.bytes).clone().into())
    }
}
