//! Replaces ranges of a file with bytes of any size, and tells where everything else then lies.

use super::Blob;
use crate::error::Result;
use crate::memory::{FileOffset, Overlay};
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Splice {
    edits: Vec<(Range<u64>, Blob)>,
}

/// For each edit that changes the size: its range, and by how much all after it has moved.
pub struct Shifts(Vec<(Range<u64>, i64)>);

impl From<&Overlay<FileOffset>> for Splice {
    fn from(overlay: &Overlay<FileOffset>) -> Self {
        let mut splice = Self::default();
        overlay.runs().into_iter().for_each(|(start, run)| splice.write(start.0, run));
        splice
    }
}

impl Splice {
    /// Insertions at one place keep the order in which they were made.
    pub fn replace(&mut self, range: Range<u64>, new: impl Into<Blob>) {
        self.edits.push((range, new.into()));
    }

    pub fn write(&mut self, start: u64, bytes: Vec<u8>) {
        self.replace(start..start + bytes.len() as u64, bytes);
    }

    fn sorted(&self) -> Vec<&(Range<u64>, Blob)> {
        let mut edits = Vec::from_iter(&self.edits);
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        edits
    }

    pub fn shifts(&self) -> Shifts {
        let mut total = 0;
        let growth = self.sorted().into_iter().filter_map(|(range, new)| {
            let growth = new.size() as i64 - (range.end - range.start) as i64;
            total += growth;
            (growth != 0).then(|| (range.clone(), total))
        });
        Shifts(growth.collect())
    }

    /// An edit past the end makes the file longer, with zeros up to it.
    pub fn apply(&self, original: &Blob) -> Result<Blob> {
        let mut parts = Vec::new();
        let mut next = 0;
        for (range, new) in self.sorted() {
            if range.start < next {
                bail!(ImageInvalid, "two of its parts share the byte at 0x{:X}", range.start);
            }
            let kept = original.slice(next..range.start);
            let gap = range.start - next - kept.size();
            parts.extend([Some(kept), (gap > 0).then(|| Blob::zeros(gap)), Some(new.clone())].into_iter().flatten());
            next = range.end;
        }
        parts.push(original.slice(next..u64::MAX));
        Ok(Blob::join(parts))
    }
}

impl Shifts {
    /// Where the byte at this offset now lies: after whatever was inserted there.
    pub fn moved(&self, offset: u64) -> u64 {
        self.after(offset, self.0.partition_point(|(range, _)| range.end <= offset))
    }

    /// The same, but before whatever was inserted there.
    pub fn moved_end(&self, offset: u64) -> u64 {
        self.after(offset, self.0.partition_point(|(range, _)| range.end <= offset && range.start < offset))
    }

    fn after(&self, offset: u64, edits: usize) -> u64 {
        offset.saturating_add_signed(self.0[..edits].last().map_or(0, |(_, shift)| *shift))
    }
}
