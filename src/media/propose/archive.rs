//! Finds an archive's table: offsets at equal steps that climb through the whole file, with sizes that fill the gaps.

use super::{HEADER, Proposal, header_fields, magic_line, stored_or_given};
use crate::call::Call;
use crate::error::Result;
use crate::media::archive::layout::alignment;
use crate::media::field::Field;

const LONGEST_STRIDE: u64 = 320;
const LATEST_START: u64 = 384;
/// The most that may lie between one member and the next.
const LONGEST_GAP: u64 = 2048;

#[derive(Clone)]
struct Table {
    offset: Field,
    stride: u64,
    scale: u64,
    base: u64,
    size: Option<Field>,
    starts: Vec<u64>,
}

/// `bytes` are the start of a file of `size` bytes.
pub fn archive(call: &Call, bytes: &[u8], size: u64) -> Result<Option<Proposal>> {
    let stated = header_fields(HEADER / 2).filter(|field| field.size == 4).filter_map(|field| field.unsigned(bytes));
    let stated: Vec<_> = stated.filter(|value| (8..size).contains(value)).collect();
    let mut best: Option<Table> = None;
    let worth = |table: &Table| (table.size.is_some(), table.starts.len());
    for at in (0..LATEST_START).step_by(2) {
        call.check()?;
        let kinds = [Field::little(4, at), Field::big(4, at), Field::little(2, at)];
        for offset in kinds.into_iter().filter(|kind| at % u64::from(kind.size) == 0) {
            for stride in (u64::from(offset.size)..=LONGEST_STRIDE).step_by(offset.size.into()) {
                if offset
                    .from(stride)
                    .unsigned(bytes)
                    .is_none_or(|second| Some(second) <= offset.unsigned(bytes) || second >= size)
                {
                    continue;
                }
                let ends =
                    stated.iter().map(|count| at - at % 4 + count * stride).chain(header_counts(bytes, at, stride));
                let aligned = ends.flat_map(|end| [end, end.next_multiple_of(16), end.next_multiple_of(2048)]);
                let is_relative = offset.unsigned(bytes) == Some(0);
                let bases: Vec<_> = if is_relative { stated.iter().copied().chain(aligned).collect() } else { vec![0] };
                for (base, scale) in bases.into_iter().flat_map(|base| [1, 2048, 16, 4].map(|scale| (base, scale))) {
                    let table =
                        Table { offset, stride, scale, base, size: None, starts: Vec::new() }.fitted(bytes, size);
                    best = table.filter(|table| best.as_ref().is_none_or(|best| worth(table) > worth(best))).or(best);
                }
            }
        }
    }
    Ok(best.map(|table| table.describe(bytes, size)))
}

/// Where a table would end, for each small number in the header and each place of the offset in its record.
fn header_counts(bytes: &[u8], at: u64, stride: u64) -> Vec<u64> {
    let counts =
        header_fields(at.min(16)).filter_map(|field| field.unsigned(bytes)).filter(|count| (2..8).contains(count));
    counts.flat_map(|count| (0..stride.min(at + 1)).step_by(4).map(move |lead| at - lead + count * stride)).collect()
}

impl Table {
    /// With its members, if they fill the file.
    fn fitted(mut self, bytes: &[u8], size: u64) -> Option<Self> {
        let start_of =
            |record: u64| Some(self.base + self.offset.from(record * self.stride).unsigned(bytes)? * self.scale);
        let first = start_of(0).filter(|first| *first < size && *first >= self.offset.end() + self.stride)?;
        start_of(1).filter(|second| (first + 1..size).contains(second))?;
        let mut last = 0;
        let in_table = (0..).take_while(|record| self.offset.from(record * self.stride).end() <= first);
        let climbing = in_table.map_while(|record| {
            start_of(record).filter(|start| (std::mem::replace(&mut last, *start)..=size).contains(start))
        });
        self.starts = climbing.collect();
        let table_end = self.offset.at + self.starts.len() as u64 * self.stride;
        let is_blank =
            |from: u64| bytes.get(from as usize..first as usize).is_some_and(|gap| gap.iter().all(|it| *it == 0));
        let fields = (1..self.stride / 4)
            .flat_map(|steps| [self.offset.at + 4 * steps].into_iter().chain(self.offset.at.checked_sub(4 * steps)));
        let is_size = |field: &Field| {
            let ends = self.starts.iter().skip(1).copied().chain([size]);
            let gaps = self.starts.iter().zip(ends).zip(0..).map(|((start, end), record)| {
                (end - start).checked_sub(field.from(record * self.stride).unsigned(bytes)?)
            });
            let align = alignment(self.starts.iter().map(|start| start - self.base));
            let gaps: Option<Vec<_>> = gaps.collect();
            gaps.is_some_and(|gaps| {
                gaps.iter().rev().skip(1).all(|gap| *gap <= align) && gaps.last() < Some(&LONGEST_GAP)
            })
        };
        self.size = fields.map(|at| Field { at, size: 4, ..self.offset }).find(is_size);
        // Offsets alone prove little, so they must be all that the table holds and reach well into the file.
        let is_bare = self.stride <= 2 * u64::from(self.offset.size) && self.offset.at <= 32 && self.base == 0;
        let is_counted = |count| header_fields(self.offset.at).any(|field| field.unsigned(bytes) == Some(count));
        let count = self.starts.len() as u64;
        let is_convincing =
            is_bare && is_blank(table_end.min(first)) && (count >= 4 || is_counted(count) || is_counted(count - 1));
        (self.size.is_some() || is_convincing).then_some(self)
    }

    fn describe(mut self, bytes: &[u8], size: u64) -> Proposal {
        let is_counted =
            |count: usize| header_fields(self.offset.at).find(|it| it.unsigned(bytes) == Some(count as u64));
        if self.size.is_none() && is_counted(self.starts.len()).is_none() && is_counted(self.starts.len() - 1).is_some()
        {
            self.starts.pop();
        }
        let count = self.starts.len() as u64;
        let fields = [Some(self.offset), self.size].into_iter().flatten();
        let (low, high) = fields.fold((u64::MAX, 0), |(low, high), field| (low.min(field.at), high.max(field.end())));
        let earliest = high.saturating_sub(self.stride).max(is_counted(self.starts.len()).map_or(0, Field::end));
        let name = (earliest..low + self.stride).find_map(|at| self.name_at(bytes, at, low..high));
        let start = name
            .as_ref()
            .map_or(low, |name| name.start.min(low))
            .min(self.starts[0].saturating_sub(count * self.stride))
            .max(earliest.min(low));
        let in_record = |field: Field| Field { at: field.at - start, ..field };

        let mut yaml = format!("archive:\n{}  start: 0x{start:X}\n", magic_line(bytes, start));
        let counted = stored_or_given(bytes, start, count);
        if counted != count.to_string() {
            yaml += &format!("  count: {counted}\n");
        }
        yaml += &format!("  stride: {}\n  offset: {}\n", self.stride, in_record(self.offset));
        yaml.extend((self.scale > 1).then(|| format!("  scale: {}\n", self.scale)));
        yaml.extend((self.base > 0).then(|| format!("  base: {}\n", stored_or_given(bytes, start, self.base))));
        yaml.extend(self.size.map(|field| format!("  size: {}\n", in_record(field))));
        let name = name.map(|name| name.start..name.end.min(start + self.stride));
        yaml.extend(
            name.iter()
                .map(|name| format!("  name: {{at: {}, size: {}}}\n", name.start - start, name.end - name.start)),
        );
        let mut notes = Vec::new();
        let is_free = |at: &u64| {
            !(low..high).contains(at) || ![Some(self.offset.at), self.size.map(|it| it.at)].contains(&Some(*at))
        };
        let spare = (start..start + self.stride - 3)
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
            if self.size.is_some_and(could_be_unpacked) && !yaml.contains("unpacked_size") {
                yaml += &format!("  unpacked_size: {}\n", in_record(field));
            } else {
                notes.push(format!(
                    "A record's {} is kept as it is, which is wrong if it is a checksum.",
                    in_record(field)
                ));
            }
        }
        Proposal { yaml, covered: size, notes }
    }

    /// The range of the first record's name, if every record has one here.
    fn name_at(&self, bytes: &[u8], at: u64, numbers: std::ops::Range<u64>) -> Option<std::ops::Range<u64>> {
        let end = if at < numbers.start { numbers.start } else { numbers.start + self.stride };
        let has_name = |record: u64| {
            let field = bytes.get((at + record * self.stride) as usize..(end + record * self.stride) as usize);
            field
                .map(crate::bytes::until_nul)
                .is_some_and(|name| name.len() >= 3 && name.iter().all(|byte| *byte >= 0x20))
        };
        (!numbers.contains(&at) && end >= at + 4 && at % 2 == 0 && (0..self.starts.len() as u64).all(has_name))
            .then_some(at..end)
    }
}
