//! Bytes of any size that are read only when wanted.
//!
//! A rebuilt file is a list of pieces of other files. So it costs no memory, and a patch can tell which of its bytes
//! the original disc has.

use super::LARGEST_UNPACKED;
use super::image::Container;
use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How much of a large file is held at a time.
pub const CHUNK: u64 = 4 << 20;

#[derive(Clone)]
pub struct Blob {
    store: Arc<Store>,
    start: u64,
    size: u64,
}

enum Store {
    Zeros,
    Memory(Vec<u8>),
    Image(Box<Mutex<Container>>),
    /// Opened for each read, since a build can have more of these than a process may keep open.
    Path(PathBuf),
    /// Each piece with the offset at which it ends. No piece is itself joined.
    Joined(Vec<(u64, Blob)>),
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(bytes.len() as u64, Store::Memory(bytes))
    }
}

impl From<Container> for Blob {
    fn from(container: Container) -> Self {
        Self::new(container.size, Store::Image(Box::new(Mutex::new(container))))
    }
}

impl Blob {
    fn new(size: u64, store: Store) -> Self {
        Self { store: Arc::new(store), start: 0, size }
    }

    pub fn zeros(size: u64) -> Self {
        Self::new(size, Store::Zeros)
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        Ok(Self::new(path.metadata().map_err(Error::file(path))?.len(), Store::Path(path.into())))
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut pieces: Vec<(u64, Self)> = Vec::new();
        let mut size = 0;
        for piece in parts.into_iter().flat_map(|part| part.pieces()) {
            size += piece.size;
            match pieces.last_mut() {
                Some((end, last))
                    if Arc::ptr_eq(&last.store, &piece.store) && last.start + last.size == piece.start =>
                {
                    last.size += piece.size;
                    *end = size;
                }
                _ => pieces.push((size, piece)),
            }
        }
        match &pieces[..] {
            [(_, only)] => only.clone(),
            _ => Self::new(size, Store::Joined(pieces)),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// As much of the range as there is.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let start = range.start.min(self.size);
        Self { store: self.store.clone(), start: self.start + start, size: range.end.clamp(start, self.size) - start }
    }

    /// A range of an image that may have been cut short. Reading what is missing fails.
    pub(super) fn claimed(&self, start: u64, size: u64) -> Self {
        Self { store: self.store.clone(), start: self.start + start, size }
    }

    /// In order, and none of them empty.
    pub fn pieces(&self) -> Vec<Self> {
        let Store::Joined(all) = &*self.store else { return Vec::from_iter((self.size > 0).then(|| self.clone())) };
        let end = self.start + self.size;
        let from_first = all[all.partition_point(|(piece_end, _)| *piece_end <= self.start)..].iter();
        let placed = from_first.map(|(piece_end, piece)| (piece_end - piece.size, piece));
        let wanted = placed.take_while(|(start, _)| *start < end && self.size > 0);
        wanted.map(|(start, piece)| piece.slice(self.start.saturating_sub(start)..end - start)).collect()
    }

    /// Where this lies in `whole`, if it is a slice of that.
    pub fn offset_in(&self, whole: &Self) -> Option<u64> {
        let offset = self.start.checked_sub(whole.start).filter(|_| Arc::ptr_eq(&self.store, &whole.store))?;
        (offset + self.size <= whole.size).then_some(offset)
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(*self.store, Store::Memory(_))
    }

    pub fn is_made_of_zeros(&self) -> bool {
        matches!(*self.store, Store::Zeros)
    }

    /// Fills `bytes`, which must not reach past the end.
    pub fn read_into(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        if offset.saturating_add(bytes.len() as u64) > self.size {
            bail!(ImageInvalid, "the file is cut short: it ends at byte 0x{:X}", self.size);
        }
        let start = self.start + offset;
        match &*self.store {
            Store::Zeros => bytes.fill(0),
            Store::Memory(all) => bytes.copy_from_slice(&all[start as usize..][..bytes.len()]),
            Store::Image(container) => container.lock().read_into(start, bytes)?,
            Store::Path(path) => std::fs::File::open(path)
                .and_then(|mut file| file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(bytes)))
                .map_err(Error::file(path))?,
            Store::Joined(_) => {
                let mut done = 0;
                for piece in self.slice(offset..offset + bytes.len() as u64).pieces() {
                    piece.read_into(0, &mut bytes[done..][..piece.size as usize])?;
                    done += piece.size as usize;
                }
            }
        }
        Ok(())
    }

    /// Up to `size` bytes.
    pub fn read(&self, offset: u64, size: u64) -> Result<Vec<u8>> {
        let wanted = self.slice(offset..offset.saturating_add(size));
        if wanted.size > LARGEST_UNPACKED as u64 {
            bail!(
                ImageInvalid,
                "{} bytes are over the limit of {} MiB for one read",
                wanted.size,
                LARGEST_UNPACKED >> 20
            );
        }
        let mut bytes = vec![0; wanted.size as usize];
        wanted.read_into(0, &mut bytes)?;
        Ok(bytes)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read(0, self.size)
    }

    pub fn chunks(&self) -> impl Iterator<Item = Result<Vec<u8>>> + '_ {
        (0..self.size).step_by(CHUNK as usize).map(|offset| self.read(offset, CHUNK))
    }

    /// Reads only the pieces that the two do not share.
    pub fn equals(&self, other: &Self) -> Result<bool> {
        if self.size != other.size {
            return Ok(false);
        }
        let mut offset = 0;
        for piece in self.pieces() {
            let mut done = 0;
            for theirs in other.slice(offset..offset + piece.size).pieces() {
                let ours = piece.slice(done..done + theirs.size);
                if ours.offset_in(&theirs).is_none() {
                    for (ours, theirs) in ours.chunks().zip(theirs.chunks()) {
                        if ours? != theirs? {
                            return Ok(false);
                        }
                    }
                }
                done += theirs.size;
            }
            offset += piece.size;
        }
        Ok(true)
    }

    pub fn crc32(&self) -> Result<u32> {
        let mut sum = crc32fast::Hasher::new();
        for chunk in self.chunks() {
            sum.update(&chunk?);
        }
        Ok(sum.finalize())
    }
}
