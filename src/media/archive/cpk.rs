//! CRI's CPK: a header, members, and a table of them by name (TOC), by id (ITOC), or both.

use super::layout::lay_out;
use super::utf::{self, Table};
use super::{Archive, Changes, Member, Rebuilt, itoc, range_within};
use crate::bytes::u32_at;
use crate::error::{Error, Result};
use crate::media::pack::{Codec, Method};
use crate::media::{Blob, damaged};
use std::collections::BTreeMap;
use std::ops::Range;

const CHUNK_HEADER: u64 = 16;
const LARGEST_TABLE: u64 = 64 << 20;
/// Where the header's signature begins.
const HEADER_ROOM: u64 = 0x7FA;
/// The chunks that the header has an offset and a size for.
const CHUNKS: [&str; 6] = ["Toc", "Itoc", "Etoc", "Gtoc", "Htoc", "Hgtoc"];

pub struct Cpk {
    content: Blob,
    header: Chunk,
    /// The TOC if there is one, else the ITOC.
    listing: Chunk,
    listing_name: &'static str,
    members: Vec<Member>,
}

#[derive(Clone)]
struct Chunk {
    range: Range<u64>,
    /// Its tag and flag.
    start: Vec<u8>,
    is_masked: bool,
    table: Table,
    padding: Vec<u8>,
}

fn wrong(why: impl std::fmt::Display) -> Error {
    damaged("CPK archive", why)
}

impl Chunk {
    fn read(content: &Blob, offset: u64, tag: &str) -> Result<Self> {
        let unreadable = || wrong(format!("its `{tag}` table at 0x{offset:X} cannot be read"));
        let head = content.read(offset, CHUNK_HEADER)?;
        let size =
            u32_at(&head, 8).map(u64::from).filter(|size| *size <= LARGEST_TABLE && head.starts_with(tag.as_bytes()));
        let start = offset.saturating_add(CHUNK_HEADER);
        let mut bytes = content.read(start, size.ok_or_else(unreadable)?)?;
        let is_masked = !bytes.starts_with(b"@UTF");
        if is_masked {
            utf::mask(&mut bytes);
        }
        let (table, length) = Table::parse(&bytes).ok_or_else(unreadable)?;
        let range = offset..start + bytes.len() as u64;
        Ok(Self { range, start: head[..8].to_vec(), is_masked, table, padding: bytes.split_off(length) })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut table = [self.table.to_bytes(), self.padding.clone()].concat();
        if self.is_masked {
            utf::mask(&mut table);
        }
        [&self.start[..], &(table.len() as u64).to_le_bytes(), &table].concat()
    }

    /// Of a header. 0 where it has no value.
    fn number(&self, name: &str) -> u64 {
        self.table.get(0, name).unwrap_or_default()
    }

    fn align(&self) -> u64 {
        self.number("Align").clamp(1, 1 << 20)
    }

    /// What the TOC's offsets count from.
    fn base(&self) -> u64 {
        ["TocOffset", "ContentOffset"].into_iter().map(|name| self.number(name)).filter(|at| *at > 0).min().unwrap_or(0)
    }
}

impl Cpk {
    pub fn open(content: &Blob) -> Result<Self> {
        let header = Chunk::read(content, 0, "CPK ")?;
        let (listing_name, listing) = match (header.number("TocOffset"), header.number("ItocOffset")) {
            (0, 0) => return Err(wrong("it has no table of members")),
            (0, offset) => ("Itoc", Chunk::read(content, offset, "ITOC")?),
            (offset, _) => ("Toc", Chunk::read(content, offset, "TOC ")?),
        };
        let crilayla = Codec::bare(Method::Crilayla);
        let mut members = Vec::new();
        let mut add = |name, id: Option<u64>, start: u64, stored_size, size| {
            if start < header.range.end && stored_size > 0 {
                return Err(wrong(format!("member {} lies inside its header", members.len())));
            }
            let range = range_within(content, members.len(), start, stored_size).map_err(wrong)?;
            let packing = (size != stored_size).then(|| (crilayla.clone(), Some(size)));
            members.push(Member { name, id: id.map(|id| id as u32), range: Some(range), packing });
            Ok(())
        };
        let table = &listing.table;
        if listing_name == "Toc" {
            let base = header.base();
            for row in 0..table.rows {
                let place = table.get(row, "FileOffset").zip(table.get(row, "FileSize"));
                let (offset, stored_size) = place.ok_or_else(|| wrong("its TOC has no offsets or sizes"))?;
                let folder = table.text(row, "DirName").map(|folder| folder + "/").unwrap_or_default();
                let name = table.text(row, "FileName").map(|name| folder + &name);
                let size = table.get(row, "ExtractSize").filter(|size| *size > 0).unwrap_or(stored_size);
                add(name, table.get(row, "ID"), base.saturating_add(offset), stored_size, size)?;
            }
        } else {
            let mut start = header.number("ContentOffset");
            for row in itoc::rows(table).ok_or_else(|| wrong("its ITOC cannot be read"))? {
                add(None, Some(row.id), start, row.stored_size, row.size)?;
                start = start.saturating_add(row.stored_size.next_multiple_of(header.align()));
            }
        }
        Ok(Self { content: content.clone(), header, listing, listing_name, members })
    }

    fn with_sizes(&self, changes: &Changes) -> Result<Chunk> {
        let has_sum = |row: &usize| self.listing.table.get(*row, "CRC").is_some_and(|sum| sum != 0);
        if changes.keys().any(has_sum)
            || !changes.is_empty() && self.header.number(&format!("{}Crc", self.listing_name)) != 0
        {
            let error = error!(ImageInvalid, "the CPK has checksums, which emuprobe cannot compute");
            return Err(error.then("Replace the whole archive with one that CRI's tools made."));
        }
        let mut listing = self.listing.clone();
        if self.listing_name == "Toc" {
            for (row, stored) in changes {
                listing.table.set(*row, "FileSize", stored.bytes.size())?;
                listing.table.set(*row, "ExtractSize", stored.size)?;
            }
        } else {
            let mut rows = itoc::rows(&listing.table).unwrap_or_default();
            for (index, stored) in changes {
                (rows[*index].stored_size, rows[*index].size) = (stored.bytes.size(), stored.size);
            }
            itoc::store(&mut listing.table, &rows)?;
        }
        Ok(listing)
    }

    /// The header for a file whose chunks lie at `ranges`, and whose members have `grown` by so many bytes.
    fn header_for(&self, chunks: &[(&str, Range<u64>)], ranges: &[Range<u64>], grown: [i64; 2]) -> Result<Chunk> {
        let mut header = self.header.clone();
        let mut add = |name: &str, more: i64| match self.header.number(name) {
            0 => Ok(()),
            old => header.table.set(0, name, old.saturating_add_signed(more)),
        };
        let size = |range: &Range<u64>| (range.end - range.start) as i64;
        for ((name, old), new) in chunks.iter().zip(ranges) {
            add(&format!("{name}Offset"), new.start as i64 - old.start as i64)?;
            add(&format!("{name}Size"), if *name == "Content" { grown[0] } else { size(new) - size(old) })?;
        }
        add("FileSize", grown[1])?;
        Ok(header)
    }
}

impl Archive for Cpk {
    fn kind(&self) -> &'static str {
        "cpk"
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt> {
        let offset_of = |name: &str| self.header.number(&format!("{name}Offset")).min(self.content.size());
        let others = CHUNKS.into_iter().filter(|name| *name != self.listing_name && offset_of(name) > 0);
        // The content's start is marked by an empty part, which sorts before a member that starts there.
        let mut chunks = vec![("Content", offset_of("Content")..offset_of("Content"))];
        chunks.push((self.listing_name, self.listing.range.clone()));
        chunks.extend(
            others.map(|name| (name, offset_of(name)..(offset_of(name) + CHUNK_HEADER).min(self.content.size()))),
        );
        let first_member = chunks.len();
        let member_ranges = self.members.iter().map(|member| member.range.clone().unwrap_or_default());
        let parts: Vec<_> = chunks.iter().map(|(_, range)| range.clone()).chain(member_ranges).collect();
        let mut new: BTreeMap<_, _> =
            changes.iter().map(|(index, it)| (first_member + index, it.bytes.clone())).collect();
        let align = self.header.align();
        let mut listing = self.with_sizes(changes)?;
        // An offset that stops being a constant makes the table longer, which moves the members again.
        loop {
            let listed = listing.to_bytes();
            new.insert(1, listed.clone().into());
            let mut layout = lay_out(&self.content, &parts, align, &new)?;
            let shifts = layout.splice.shifts();
            let growth = |range: Range<u64>| {
                (shifts.moved(range.end) as i64 - range.end as i64)
                    - (layout.ranges[0].start as i64 - range.start as i64)
            };
            let content_end = offset_of("Content") + self.header.number("ContentSize").min(self.content.size());
            let content_end = content_end.next_multiple_of(align).min(self.content.size());
            let whole = shifts.moved(self.content.size()) as i64 - self.content.size() as i64;
            let header =
                self.header_for(&chunks, &layout.ranges, [growth(offset_of("Content")..content_end), whole])?;
            for (row, range) in layout.ranges[first_member..].iter().enumerate().filter(|_| self.listing_name == "Toc")
            {
                if !range.is_empty() || *range != parts[first_member + row] {
                    listing.table.set(row, "FileOffset", range.start.saturating_sub(header.base()))?;
                }
            }
            if listing.to_bytes() == listed {
                let header = header.to_bytes();
                if header.len() as u64 > HEADER_ROOM.max(self.header.range.end) {
                    return Err(wrong("its header has no room to grow"));
                }
                layout.splice.write(0, header);
                return Ok(layout.splice.apply(&self.content)?.into());
            }
        }
    }
}
