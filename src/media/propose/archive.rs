//! Finds an archive's table: offsets at equal steps, with sizes that fill the gaps.

use super::{HEADER, Index, Proposal, header_fields, magic_line, stored_or_given};
use crate::call::Call;
use crate::error::Result;
use crate::media::archive::layout::alignment;
use crate::media::field::Field;
use std::collections::BTreeSet;

const LONGEST_STRIDE: u64 = 320;
const LATEST_START: u64 = 384;
/// The most that may lie between one member and the next.
const LONGEST_GAP: u64 = 2048;
/// Of the members' sizes. Small numbers in records of another kind would pass for smaller ones.
const SMALLEST_MEAN: u64 = 8;
/// So many members in a row are no chance.
const TELLING_CHAIN: u64 = 6;
const MOST_MEMBERS: u64 = 50_000;
/// Of `Table::weigh`: what a proposal needs, and what leaves no doubt.
const LEAST_WORTH: i64 = 14;
const SURE_WORTH: i64 = 22;

#[derive(Clone)]
struct Table {
    offset: Field,
    stride: u64,
    scale: u64,
    base: u64,
    /// With what it is multiplied by.
    size: Option<(Field, u64)>,
    lies_apart: bool,
    starts: Vec<u64>,
    worth: i64,
}

pub fn own_table(call: &Call, bytes: &[u8], size: u64) -> Result<Option<Proposal>> {
    Ok(best_table(call, bytes, size, false)?.map(|table| table.describe(bytes, size)))
}

pub fn from_index(call: &Call, index: &Index, size: u64) -> Result<Option<Proposal>> {
    let found = best_table(call, &index.bytes, size, true)?.map(|table| table.describe(&index.bytes, size));
    Ok(found.map(|found| Proposal { yaml: format!("{}  index: '{}'\n", found.yaml, index.name), ..found }))
}

/// `bytes` hold the table of a file of `size` bytes: they are its start, unless they lie apart.
fn best_table(call: &Call, bytes: &[u8], size: u64, lies_apart: bool) -> Result<Option<Table>> {
    let mut best: Option<Table> = None;
    for at in (0..LATEST_START).step_by(2) {
        call.check()?;
        let header: BTreeSet<_> = header_fields(at.min(HEADER / 2)).filter_map(|field| field.unsigned(bytes)).collect();
        let counts: Vec<_> = header.range(2..=MOST_MEMBERS).copied().collect();
        let kinds = [Field::little(4, at), Field::big(4, at), Field::little(2, at), Field::big(2, at)];
        for offset in kinds.into_iter().filter(|kind| at % u64::from(kind.size) == 0) {
            let Some(first) = offset.unsigned(bytes).filter(|first| *first < size) else { continue };
            for stride in (u64::from(offset.size)..=LONGEST_STRIDE).step_by(offset.size.into()) {
                if offset.from(stride).unsigned(bytes).is_none_or(|second| second == first || second > size) {
                    continue;
                }
                for scale in [1, 2048, 16, 4] {
                    let blank =
                        Table { offset, stride, scale, base: 0, lies_apart, size: None, starts: vec![], worth: 0 };
                    let is_relative = first == 0 && !lies_apart;
                    let chained = if is_relative { blank.chained_records(bytes) } else { TELLING_CHAIN };
                    let counts: Vec<_> =
                        counts.iter().copied().filter(|count| chained == TELLING_CHAIN || *count == chained).collect();
                    let tried = match is_relative {
                        true if counts.is_empty() && chained < TELLING_CHAIN => continue,
                        true => bases(&header, &counts, at, stride, size),
                        false => BTreeSet::from([0]),
                    };
                    for base in tried {
                        let found = Table { base, ..blank.clone() }.fitted(bytes, size, &counts);
                        best = found.filter(|it| best.as_ref().is_none_or(|best| it.worth > best.worth)).or(best);
                    }
                }
            }
        }
    }
    Ok(best.filter(|table| table.worth >= LEAST_WORTH))
}

/// What offsets that begin at 0 may count from: a number of the header, or the end of a table of some count.
fn bases(header: &BTreeSet<u64>, counts: &[u64], at: u64, stride: u64, size: u64) -> BTreeSet<u64> {
    let ends = counts
        .iter()
        .flat_map(|count| (0..stride.min(at + 1).min(64)).step_by(4).map(move |lead| at - lead + count * stride));
    let aligned = ends.flat_map(|end| [end, end.next_multiple_of(16), end.next_multiple_of(2048)]);
    header.iter().copied().chain(aligned).filter(|base| (at + stride..size).contains(base)).collect()
}

impl Table {
    /// What speaks for it, less what had to be assumed. Among so many layouts, some fit by chance.
    fn weigh(&self, bytes: &[u8], size: u64) -> i64 {
        let count = self.starts.len() as u64;
        let distinct = self.starts.iter().collect::<BTreeSet<_>>().len() as i64;
        let is_stated = |value: u64| {
            let mut fields = header_fields(self.offset.at.min(self.size.map_or(u64::MAX, |(field, _)| field.at)));
            fields.any(|it| it.is_big_endian == self.offset.is_big_endian && it.unsigned(bytes) == Some(value))
        };
        let table_end = self.offset.at + count * self.stride;
        let first = if self.lies_apart { bytes.len() as u64 } else { self.starts.iter().copied().min().unwrap_or(0) };
        let between = bytes.get(table_end.min(first) as usize..first as usize).unwrap_or(&[1]);
        let is_snug = between.iter().skip(4).all(|byte| [0, 0xFF].contains(byte));
        let states_size = self.size.is_some_and(|(field, _)| field.unsigned(bytes) == Some(size));
        let signs = [
            (self.size.is_some(), 4 + 2 * distinct),
            (true, 2 * distinct),
            (is_stated(count), 8),
            (is_snug, 6),
            (self.offset.size == 2, if self.scale == 2048 { -1 } else { -4 }),
            (self.size.is_some_and(|(field, _)| field.size != self.offset.size), -4),
            (self.base > 0, if is_stated(self.base) { -1 } else { -4 }),
            (self.scale > 1, if self.scale == 2048 { -1 } else { -3 }),
            (self.stride > 2 * u64::from(self.offset.size), -i64::from(self.stride.ilog2() / 2)),
            (self.offset.at > HEADER, -2),
            (states_size, -8),
        ];
        signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum()
    }

    /// With its members, if they fill the file. It has a count that the header states, or goes on while it climbs.
    fn fitted(self, bytes: &[u8], size: u64, counts: &[u64]) -> Option<Self> {
        let mut starts = Vec::new();
        let mut lowest = size;
        for field in (0..MOST_MEMBERS).map(|record| self.offset.from(record * self.stride)) {
            let start = field.unsigned(bytes).map(|stored| self.base + stored * self.scale);
            let is_after_table = |start: &u64| self.lies_apart || field.end() <= lowest.min(*start);
            let Some(start) = start.filter(|start| *start <= size && is_after_table(start)) else { break };
            lowest = lowest.min(start);
            starts.push(start);
        }
        let climbing = 1 + starts.windows(2).take_while(|pair| pair[0] <= pair[1]).count();
        let stated = counts.iter().map(|count| (*count as usize, true));
        let tables = stated.chain([(climbing, false)]).filter(|(count, _)| (2..=starts.len()).contains(count));
        let proven = tables.filter_map(|(count, is_counted)| {
            Self { starts: starts[..count].into(), ..self.clone() }.proven(bytes, size, climbing, is_counted)
        });
        proven.max_by_key(|table| table.worth)
    }

    fn proven(mut self, bytes: &[u8], size: u64, climbing: usize, is_counted: bool) -> Option<Self> {
        let table_end = self.offset.at + self.starts.len() as u64 * self.stride;
        let first = *self.starts.iter().min()?;
        let mut in_order: Vec<_> = self.starts.iter().copied().zip(0..).collect();
        in_order.sort_unstable();
        if in_order[in_order.len() - 1].0 - first < SMALLEST_MEAN * (in_order.len() as u64 - 1) {
            return None;
        }
        // Some tools pad each member's size, wherever the table happens to end.
        let [in_file, in_data] = [self.base, first].map(|origin| alignment(self.starts.iter().map(|it| it - origin)));
        let align = in_file.max(in_data);
        let found = self.size_fields().find(|&field| self.fills(bytes, size, field, &in_order, align));
        self.size = found;
        // Offsets alone prove little, so they must be all that the table holds.
        let is_bare = self.stride <= 2 * u64::from(self.offset.size) && self.offset.at <= 32 && self.base == 0;
        let rest = bytes.get((table_end + self.stride).min(first) as usize..first as usize);
        let is_blank = rest.is_some_and(|gap| gap.iter().all(|it| *it == 0)) && first < table_end + 2 * LONGEST_GAP;
        let is_convincing =
            is_bare && is_blank && self.starts.len() <= climbing && (self.starts.len() >= 4 || is_counted);
        (self.size.is_some() || is_convincing && self.offset.size == 4 && !self.lies_apart)
            .then(|| Self { worth: self.weigh(bytes, size), ..self })
    }

    /// The fields near the offset that could be a member's size, each with what it may be multiplied by.
    fn size_fields(&self) -> impl Iterator<Item = (Field, u64)> {
        let widths = [4, 2].into_iter().filter(|width| *width == 4 || self.offset.size == 2);
        let fields = widths.flat_map(move |width| {
            let near = (u64::from(width)..self.stride.min(68)).step_by(width.into());
            let places = near.flat_map(move |step| [Some(self.offset.at + step), self.offset.at.checked_sub(step)]);
            places.flatten().map(move |at| Field { at, size: width, ..self.offset })
        });
        fields.flat_map(move |field| [Some((field, self.scale)), (self.scale > 1).then_some((field, 1))]).flatten()
    }

    /// How many of the first members follow one another. It needs no base, and so spares trying each.
    fn chained_records(&self, bytes: &[u8]) -> u64 {
        let value = |field: Field, record: u64| field.from(record * self.stride).unsigned(bytes);
        let chain = |(field, scale): (Field, u64)| {
            let leads_on = |record: &u64| {
                let [start, next] = [*record, record + 1].map(|it| value(self.offset, it).map(|it| it * self.scale));
                let end = start.zip(value(field, *record)).map(|(start, size)| start + size * scale);
                let gap = next.zip(end).and_then(|(next, end)| next.checked_sub(end));
                gap.is_some_and(|gap| gap < alignment(next.into_iter())) && next >= Some(SMALLEST_MEAN)
            };
            1 + (0..TELLING_CHAIN - 1).take_while(leads_on).count() as u64
        };
        self.size_fields().map(chain).max().unwrap_or_default()
    }

    /// Whether members of these sizes follow one another to the end of the file. `in_order` has each start and record.
    fn fills(
        &self,
        bytes: &[u8],
        size: u64,
        (field, scale): (Field, u64),
        in_order: &[(u64, u64)],
        align: u64,
    ) -> bool {
        let (mut last, mut count) = (None::<(u64, u64)>, 0);
        for &(start, record) in in_order {
            let end = field.from(record * self.stride).unsigned(bytes).map(|stored| start + stored * scale);
            let Some(end) = end.filter(|end| *end <= size) else { return false };
            if start == end || last == Some((start, end)) {
                continue;
            }
            if last.is_some_and(|(_, before)| !(before..=before + align).contains(&start)) {
                return false;
            }
            (last, count) = (Some((start, end)), count + 1);
        }
        count >= 2 && last.is_some_and(|(_, end)| size - end < LONGEST_GAP + HEADER)
    }

    fn describe(self, bytes: &[u8], size: u64) -> Proposal {
        let is_counted =
            |count: usize| header_fields(self.offset.at).find(|it| it.unsigned(bytes) == Some(count as u64));
        let size_field = self.size.map(|(field, _)| field);
        let count = self.starts.len() as u64;
        let fields = [Some(self.offset), size_field].into_iter().flatten();
        let (low, high) = fields.fold((u64::MAX, 0), |(low, high), field| (low.min(field.at), high.max(field.end())));
        let earliest = high.saturating_sub(self.stride).max(is_counted(self.starts.len()).map_or(0, Field::end));
        let name = (earliest..low + self.stride).find_map(|at| self.name_at(bytes, at));
        let table_limit = if self.lies_apart { bytes.len() as u64 } else { *self.starts.iter().min().unwrap_or(&0) };
        let start = name
            .as_ref()
            .map_or(low, |name| name.start.min(low))
            .min(table_limit.saturating_sub(count * self.stride))
            .max(earliest.min(low));
        let in_record = |field: Field| Field { at: field.at - start, ..field };

        let magic = if self.lies_apart { String::new() } else { magic_line(bytes, start) };
        let mut yaml = format!("archive:\n{magic}  start: 0x{start:X}\n");
        let counted = stored_or_given(bytes, start, count);
        if counted != count.to_string() {
            yaml += &format!("  count: {counted}\n");
        }
        yaml += &format!("  stride: {}\n  offset: {}\n", self.stride, in_record(self.offset));
        yaml.extend((self.scale > 1).then(|| format!("  scale: {}\n", self.scale)));
        yaml.extend((self.base > 0).then(|| format!("  base: {}\n", stored_or_given(bytes, start, self.base))));
        yaml.extend(size_field.map(|field| format!("  size: {}\n", in_record(field))));
        yaml.extend(self.size.filter(|(_, scale)| *scale > 1).map(|(_, scale)| format!("  size_scale: {scale}\n")));
        let name = name.map(|name| name.start..name.end.min(start + self.stride));
        yaml.extend(
            name.iter()
                .map(|name| format!("  name: {{at: {}, size: {}}}\n", name.start - start, name.end - name.start)),
        );
        let mut notes = Vec::new();
        let is_free = |at: &u64| {
            self.offset.size == 4
                && (!(low..high).contains(at)
                    || ![Some(self.offset.at), size_field.map(|it| it.at)].contains(&Some(*at)))
        };
        let spare = (start..start + self.stride.saturating_sub(3))
            .step_by(4)
            .filter(is_free)
            .filter(|at| name.as_ref().is_none_or(|it| !it.contains(at)));
        for field in spare.map(|at| Field { at, size: 4, ..self.offset }) {
            let values = |field: Field| {
                (0..count).map(move |record| field.from(record * self.stride).unsigned(bytes).unwrap_or_default())
            };
            let could_be_unpacked = |size| {
                values(field).zip(values(size)).all(|(it, size)| it == 0 || (size * 7 / 8..=size * 64).contains(&it))
            };
            if values(field).all(|value| value < count + 16) {
                continue;
            }
            if size_field.is_some_and(could_be_unpacked) && !yaml.contains("unpacked_size") {
                yaml += &format!("  unpacked_size: {}\n", in_record(field));
            } else if notes.is_empty() {
                notes.push(format!(
                    "A record's {} is kept as it is, which is wrong if it is a checksum.",
                    in_record(field)
                ));
            }
        }
        Proposal { yaml, covered: size, notes, is_sure: self.worth >= SURE_WORTH }
    }

    /// The range of the first record's name, if every record has one here.
    fn name_at(&self, bytes: &[u8], at: u64) -> Option<std::ops::Range<u64>> {
        let numbers = || [Some(self.offset), self.size.map(|(field, _)| field)].into_iter().flatten();
        let end = numbers().map(|field| if at < field.at { field.at } else { field.at + self.stride }).min()?;
        let is_number = numbers().any(|field| (field.at..field.end()).contains(&at));
        let has_name = |record: u64| {
            let field = bytes.get((at + record * self.stride) as usize..(end + record * self.stride) as usize);
            field
                .map(crate::bytes::until_nul)
                .is_some_and(|name| name.len() >= 3 && name.iter().all(|byte| *byte >= 0x20))
        };
        (!is_number && end >= at + 4 && at.is_multiple_of(2) && (0..self.starts.len() as u64).all(has_name))
            .then_some(at..end)
    }
}
