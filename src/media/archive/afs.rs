//! CRI's AFS: an offset and a size for each member, and perhaps a table of names.

use super::layout::{alignment, lay_out};
use super::{Archive, Changes, MOST_MEMBERS, Member, Rebuilt, range_within, too_large};
use crate::bytes::{u32_at, until_nul, words};
use crate::error::Result;
use crate::media::field::Field;
use crate::media::{Blob, damaged};

const NAME_RECORD: u64 = 48;
const NAME: usize = 32;
/// A record's last word is the member's size, in most archives.
const RECORD_SIZE_AT: u64 = 44;

pub struct Afs {
    content: Blob,
    members: Vec<Member>,
    names: Option<Names>,
}

struct Names {
    pointer_at: u64,
    start: u64,
    records: Vec<u8>,
}

impl Afs {
    pub fn open(content: &Blob) -> Result<Self> {
        let count = u32_at(&content.read(0, 8)?, 4).map_or(u64::MAX, u64::from);
        if count > MOST_MEMBERS as u64 || 8 + 8 * count > content.size() {
            return Err(damaged("AFS archive", "its table is longer than the file"));
        }
        let table_end = 8 + 8 * count;
        let pairs: Vec<_> = words(&content.read(8, 8 * count)?).map(u64::from).collect();
        let mut members = Vec::new();
        for (index, [start, size]) in pairs.as_chunks().0.iter().enumerate() {
            let range = match *start {
                0 => Ok(None),
                start if start < table_end => Err(format!("member {index} lies inside its table")),
                start => range_within(content, index, start, *size).map(Some),
            };
            members.push(Member { range: range.map_err(|why| damaged("AFS archive", why))?, ..Member::default() });
        }
        let names = find_names(content, &members, table_end)?;
        for (member, record) in
            members.iter_mut().zip(names.iter().flat_map(|it| it.records.chunks(NAME_RECORD as usize)))
        {
            member.name = Some(crate::text::readable(until_nul(&record[..NAME])));
        }
        Ok(Self { content: content.clone(), members, names })
    }
}

/// Either place for its pointer may hold junk, so a table counts only if it lies clear of the members.
fn find_names(content: &Blob, members: &[Member], table_end: u64) -> Result<Option<Names>> {
    let ranges = || members.iter().filter_map(|member| member.range.as_ref());
    let first = ranges().map(|range| range.start).min().unwrap_or(table_end);
    let size = NAME_RECORD * members.len() as u64;
    for pointer_at in [table_end, first.saturating_sub(8)].into_iter().filter(|at| *at >= table_end && at + 8 <= first)
    {
        let start = u32_at(&content.read(pointer_at, 4)?, 0).map_or(0, u64::from);
        let is_clear = ranges().all(|range| range.is_empty() || range.end <= start || start + size <= range.start);
        if start >= pointer_at + 8 && start + size <= content.size() && is_clear {
            return Ok(Some(Names { pointer_at, start, records: content.read(start, size)? }));
        }
    }
    Ok(None)
}

impl Archive for Afs {
    fn kind(&self) -> &'static str {
        "afs"
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn rebuild(&self, changes: &Changes) -> Result<Rebuilt> {
        let mut parts: Vec<_> = self.members.iter().map(|member| member.range.clone().unwrap_or(0..0)).collect();
        let align = alignment(parts.iter().filter(|range| !range.is_empty()).map(|range| range.start));
        parts.extend(self.names.iter().map(|names| names.start..names.start + names.records.len() as u64));
        let new = changes.iter().map(|(index, stored)| (*index, stored.bytes.clone())).collect();
        let mut layout = lay_out(&self.content, &parts, align, &new)?;

        let word =
            |value: u64| Field::little(4, 0).encode(value as i64).ok_or_else(|| too_large("an AFS table", value));
        let mut table = self.content.read(8, 8 * self.members.len() as u64)?;
        for (index, pair) in table.chunks_exact_mut(8).enumerate() {
            let range = &layout.ranges[index];
            if *range != parts[index] || !range.is_empty() {
                pair.copy_from_slice(&[word(range.start)?, word(range.end - range.start)?].concat());
            }
        }
        layout.splice.write(8, table);
        if let Some(names) = &self.names {
            layout.splice.write(names.pointer_at, word(layout.ranges[self.members.len()].start)?);
            for (index, stored) in changes {
                let at = NAME_RECORD * *index as u64 + RECORD_SIZE_AT;
                if u32_at(&names.records, at as usize).map(u64::from) == Some(parts[*index].end - parts[*index].start) {
                    layout.splice.write(names.start + at, word(stored.bytes.size())?);
                }
            }
        }
        Ok(layout.splice.apply(&self.content)?.into())
    }
}
