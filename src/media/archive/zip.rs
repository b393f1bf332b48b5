//! ZIP, stored or deflated. Every header keeps its bytes, apart from sizes, checksums and offsets.

use super::layout::{alignment, lay_out};
use super::{Archive, Changes, Member, Rebuilt, range_within, too_large};
use crate::bytes::{u16_at, u32_at};
use crate::error::{Error, Result};
use crate::media::field::Field;
use crate::media::pack::{Codec, Method};
use crate::media::{Blob, damaged};
use std::collections::BTreeMap;
use std::ops::Range;

const END_RECORD: u64 = 22;
const LOCAL_HEADER: u64 = 30;
const ENTRY: usize = 46;
/// Where a header has the checksum, the stored size and the size, one after another.
const LOCAL_SUMS: usize = 14;
const ENTRY_SUMS: usize = 16;
const ENTRY_OFFSET: u64 = 42;
const END_DIRECTORY_OFFSET: u64 = 16;
const ENCRYPTED: u16 = 1;
const HAS_DESCRIPTOR: u16 = 8;
const DESCRIPTOR_MAGIC: &[u8] = b"PK\x07\x08";

pub struct Zip {
    content: Blob,
    members: Vec<Member>,
    entries: Vec<Entry>,
    directory: Range<u64>,
    end_record: u64,
}

struct Entry {
    /// In the directory.
    at: usize,
    /// From its local header to the end of its descriptor.
    whole: Range<u64>,
    data: Range<u64>,
    /// Folders are entries, and not members.
    member: Option<usize>,
}

fn wrong(why: impl std::fmt::Display) -> Error {
    damaged("ZIP archive", why)
}

impl Zip {
    pub fn open(content: &Blob) -> Result<Self> {
        let tail_start = content.size().saturating_sub(END_RECORD + u64::from(u16::MAX));
        let tail = content.read(tail_start, u64::MAX)?;
        let end = memchr::memmem::rfind(&tail, b"PK\x05\x06").ok_or_else(|| wrong("it has no end record"))?;
        let fields = u16_at(&tail, end + 10).zip(u32_at(&tail, end + 12)).zip(u32_at(&tail, end + 16));
        let ((count, size), start) = fields.ok_or_else(|| wrong("its end record is cut short"))?;
        let end_record = tail_start + end as u64;
        let directory = start.into()..u64::from(start) + u64::from(size);
        if directory.end != end_record {
            return Err(wrong("its directory is not where it says, or it is ZIP64"));
        }
        let listed = content.slice(directory.clone()).bytes()?;
        let mut zip =
            Self { content: content.clone(), members: Vec::new(), entries: Vec::new(), directory, end_record };
        let mut at = 0;
        for _ in 0..count {
            at = zip.add(&listed, at)?;
        }
        Ok(zip)
    }

    /// Returns where the next entry starts.
    fn add(&mut self, directory: &[u8], at: usize) -> Result<usize> {
        let index = self.entries.len();
        let unreadable = || wrong(format!("entry {index} cannot be read"));
        let entry = directory.get(at..at + ENTRY).filter(|it| it.starts_with(b"PK\x01\x02")).ok_or_else(unreadable)?;
        let [flags, method, name, extra, comment] = [8, 10, 28, 30, 32].map(|at| u16_at(entry, at).unwrap_or_default());
        let [stored_size, size, start] = [20, 24, 42].map(|at| u64::from(u32_at(entry, at).unwrap_or_default()));
        let next = at + ENTRY + usize::from(name) + usize::from(extra) + usize::from(comment);
        let name =
            crate::text::readable(directory.get(at + ENTRY..at + ENTRY + usize::from(name)).ok_or_else(unreadable)?);
        let local = self.content.read(start, LOCAL_HEADER)?;
        let lengths = u16_at(&local, 26).zip(u16_at(&local, 28)).filter(|_| local.starts_with(b"PK\x03\x04"));
        let data_start = lengths.map(|(name, extra)| start + LOCAL_HEADER + u64::from(name) + u64::from(extra));
        let data =
            range_within(&self.content, index, data_start.ok_or_else(unreadable)?, stored_size).map_err(wrong)?;
        let descriptor = match flags & HAS_DESCRIPTOR {
            0 => 0,
            _ if self.content.read(data.end, 4)? == DESCRIPTOR_MAGIC => 16,
            _ => 12,
        };
        if data.end + descriptor > self.directory.start || data.start < start + LOCAL_HEADER {
            return Err(wrong(format!("entry {index} runs into the directory")));
        }
        if flags & ENCRYPTED != 0 || ![0, 8].contains(&method) {
            let error = error!(ImageInvalid, "the ZIP's member {name} is encrypted, or neither stored nor deflated");
            return Err(error.then("A project script can unpack it; see the format tool."));
        }
        let member = (!name.ends_with(['/', '\\']) || size > 0).then_some(self.members.len());
        if member.is_some() {
            let packing = (method == 8).then(|| (Codec::bare(Method::Deflate), Some(size)));
            self.members.push(Member { name: Some(name), id: None, range: Some(data.clone()), packing });
        }
        self.entries.push(Entry { at, whole: start..data.end + descriptor, data, member });
        Ok(next)
    }
}

impl Archive for Zip {
    fn kind(&self) -> &'static str {
        "zip"
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt> {
        let word =
            |value: u64| Field::little(4, 0).encode(value as i64).ok_or_else(|| too_large("a ZIP header", value));
        let mut directory = self.content.slice(self.directory.clone()).bytes()?;
        let mut new = BTreeMap::new();
        for (index, Entry { at, whole, data, member }) in self.entries.iter().enumerate() {
            let Some(stored) = member.and_then(|member| changes.get(&member)) else { continue };
            let sums = [word(stored.crc32.into())?, word(stored.bytes.size())?, word(stored.size)?].concat();
            directory[at + ENTRY_SUMS..][..sums.len()].copy_from_slice(&sums);
            let mut header = self.content.slice(whole.start..data.start).bytes()?;
            let mut descriptor = self.content.slice(data.end..whole.end).bytes()?;
            if descriptor.is_empty() || header[LOCAL_SUMS..][..sums.len()].iter().any(|byte| *byte != 0) {
                header[LOCAL_SUMS..][..sums.len()].copy_from_slice(&sums);
            }
            if let Some(start) = descriptor.len().checked_sub(sums.len()) {
                descriptor[start..].copy_from_slice(&sums);
            }
            new.insert(index, Blob::join([header.into(), stored.bytes.clone(), descriptor.into()]));
        }
        let parts: Vec<_> =
            self.entries.iter().map(|entry| entry.whole.clone()).chain([self.directory.clone()]).collect();
        // Where entries touch, as they mostly do, a gap would stop a reader that goes from one to the next.
        let has_gaps = parts.windows(2).any(|pair| pair[0].end < pair[1].start);
        let align = if has_gaps { alignment(parts.iter().rev().skip(1).map(|part| part.start)) } else { 1 };
        let mut layout = lay_out(&self.content, &parts, align, &new)?;
        for (entry, range) in self.entries.iter().zip(&layout.ranges) {
            directory[entry.at + ENTRY_OFFSET as usize..][..4].copy_from_slice(&word(range.start)?);
        }
        layout.splice.write(self.directory.start, directory);
        layout.splice.write(self.end_record + END_DIRECTORY_OFFSET, word(layout.ranges[self.entries.len()].start)?);
        Ok(layout.splice.apply(&self.content)?.into())
    }
}
