//! Finds an archive's table: offsets at equal steps, with sizes that fill the gaps.

use super::{HEADER, Proposal, header_fields, magic_line, stored_or_given};
use crate::call::Call;
use crate::error::Result;
use crate::media::archive::layout::alignment;
use crate::media::field::Field;
use std::collections::BTreeSet;

const LONGEST_STRIDE: u64 = 320;
const LATEST_START: u64 = 384;
/// The most that may lie between one member and the next.
const LONGEST_GAP: u64 = 2048;

const MOST_MEMBERS: u64 = 50_000;

#[derive(Clone)]
struct Table {
    offset: Field,
    stride: u64,
    scale: u64,
    base: u64,
    /// With what it is multiplied by.
    size: Option<(Field, u64)>,
    is_counted: bool,
    starts: Vec<u64>,
}

/// `bytes` are the start of a file of `size` bytes.
pub fn archive(call: &Call, bytes: &[u8], size: u64) -> Result<Option<Proposal>> {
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
                for base in if first == 0 { bases(&header, &counts, at, stride, size) } else { BTreeSet::from([0]) } {
                    for scale in [1, 2048, 16, 4] {
                        let blank =
                            Table { offset, stride, scale, base, size: None, is_counted: false, starts: Vec::new() };
                        let found = blank.fitted(bytes, size, &counts);
                        best = found.filter(|it| best.as_ref().is_none_or(|best| it.worth() > best.worth())).or(best);
                    }
                }
            }
        }
    }
    Ok(best.map(|table| table.describe(bytes, size)))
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
    fn worth(&self) -> impl Ord + use<> {
        (
            self.size.is_some(),
            self.is_counted,
            self.starts.len(),
            std::cmp::Reverse(self.stride),
            self.offset.size,
            self.base == 0,
        )
    }

    /// With its members, if they fill the file. It has a count that the header states, or goes on while it climbs.
    fn fitted(self, bytes: &[u8], size: u64, counts: &[u64]) -> Option<Self> {
        let mut starts = Vec::new();
        let mut lowest = size;
        for field in (0..MOST_MEMBERS).map(|record| self.offset.from(record * self.stride)) {
            let start = field.unsigned(bytes).map(|stored| self.base + stored * self.scale);
            let Some(start) = start.filter(|start| (field.end()..=size).contains(start) && field.end() <= lowest)
            else {
                break;
            };
            lowest = lowest.min(start);
            starts.push(start);
        }
        let climbing = 1 + starts.windows(2).take_while(|pair| pair[0] <= pair[1]).count();
        let stated = counts.iter().map(|count| (*count as usize, true));
        let tables = stated.chain([(climbing, false)]).filter(|(count, _)| (2..=starts.len()).contains(count));
        let tables =
            tables.map(|(count, is_counted)| Self { starts: starts[..count].into(), is_counted, ..self.clone() });
        tables.filter_map(|table| table.proven(bytes, size, climbing)).max_by_key(Self::worth)
    }

    fn proven(mut self, bytes: &[u8], size: u64, climbing: usize) -> Option<Self> {
        let table_end = self.offset.at + self.starts.len() as u64 * self.stride;
        let first = *self.starts.iter().min()?;
        let kinds = [4, 2].into_iter().filter(|width| *width == 4 || self.offset.size == 2);
        let fields = kinds.flat_map(|width| {
            let near = (1..=self.stride.min(64) / u64::from(width)).map(move |steps| steps * u64::from(width));
            let places = near
                .filter(|step| *step < self.stride)
                .flat_map(|step| [Some(self.offset.at + step), self.offset.at.checked_sub(step)]);
            places.flatten().map(move |at| Field { at, size: width, ..self.offset })
        });
        let mut sizes = fields.flat_map(|field| [(field, 1), (field, self.scale)]);
        let found = sizes.find(|(field, scale)| self.fills(bytes, size, *field, *scale));
        self.size = found;
        // Offsets alone prove little, so they must be all that the table holds.
        let is_bare = self.stride <= 2 * u64::from(self.offset.size) && self.offset.at <= 32 && self.base == 0;
        let rest = bytes.get((table_end + self.stride).min(first) as usize..first as usize);
        let is_blank = rest.is_some_and(|gap| gap.iter().all(|it| *it == 0)) && first < table_end + 2 * LONGEST_GAP;
        let is_convincing =
            is_bare && is_blank && self.starts.len() <= climbing && (self.starts.len() >= 4 || self.is_counted);
        (self.size.is_some() || is_convincing && self.offset.size == 4).then_some(self)
    }

    /// Whether members of these sizes follow one another to the end of the file, in any order.
    fn fills(&self, bytes: &[u8], size: u64, field: Field, scale: u64) -> bool {
        let end = |(start, record): (&u64, u64)| {
            Some((*start, start + field.from(record * self.stride).unsigned(bytes)? * scale))
                .filter(|(_, end)| *end <= size)
        };
        let Some(ranges) = self.starts.iter().zip(0..).map(end).collect::<Option<BTreeSet<_>>>() else { return false };
        let ranges: Vec<_> = ranges.into_iter().filter(|(start, end)| start < end).collect();
        let align = alignment(self.starts.iter().map(|start| start - self.base));
        let follows = |pair: &[(u64, u64)]| pair[1].0.checked_sub(pair[0].1).is_some_and(|gap| gap <= align);
        ranges.len() >= 2 && ranges.windows(2).all(follows) && size - ranges[ranges.len() - 1].1 < LONGEST_GAP + HEADER
    }

    fn describe(self, bytes: &[u8], size: u64) -> Proposal {
        let is_counted =
            |count: usize| header_fields(self.offset.at).find(|it| it.unsigned(bytes) == Some(count as u64));
        let size_field = self.size.map(|(field, _)| field);
        let count = self.starts.len() as u64;
        let fields = [Some(self.offset), size_field].into_iter().flatten();
        let (low, high) = fields.fold((u64::MAX, 0), |(low, high), field| (low.min(field.at), high.max(field.end())));
        let earliest = high.saturating_sub(self.stride).max(is_counted(self.starts.len()).map_or(0, Field::end));
        let name = (earliest..low + self.stride).find_map(|at| self.name_at(bytes, at, low..high));
        let start = name
            .as_ref()
            .map_or(low, |name| name.start.min(low))
            .min(self.starts.iter().min().unwrap_or(&0).saturating_sub(count * self.stride))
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
