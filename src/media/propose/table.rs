//! Finds a table of offsets: numbers at equal steps, each of which leads to the start of a string.

use super::{HEADER, Proposal, header_fields, magic_line, stored_or_given};
use crate::call::Call;
use crate::error::Result;
use crate::media::field::Field;
use crate::text::Encoding;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

const LONGEST_STRIDE: u64 = 256;
/// Every base is tried for a table that starts this early, and only the usual two for one up to the second limit.
const STARTS: (u64, u64) = (512, 1 << 20);
const LONGEST_STRING: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Base {
    At(u64),
    OwnField,
}

#[derive(Clone, Copy)]
struct Column {
    first: Field,
    stride: u64,
    base: Base,
    scale: u64,
    prefix: Option<Field>,
}

struct File<'a> {
    bytes: &'a [u8],
    /// Of a character: 2 for UTF-16.
    unit: usize,
    terminator: &'a [u8],
    /// From each byte: how far the next terminator is, and how many letters and signs follow to the end.
    lengths: Vec<u16>,
    signs: Vec<u32>,
}

/// The strings that a column leads to, by their start, and how many records it has.
struct Run {
    strings: BTreeMap<u64, u64>,
    count: u64,
    /// How many bytes its strings take. It is kept, since runs are compared often.
    reach: u64,
}

impl Run {
    fn covered(&self) -> u64 {
        self.strings.values().sum()
    }
}

pub fn table(call: &Call, bytes: &[u8], encoding: &Encoding) -> Result<Option<Proposal>> {
    let terminator = encoding.terminator();
    let file = File::new(bytes, encoding.unit_size(), &terminator);
    let size = bytes.len() as u64;
    let header_values: BTreeSet<_> =
        header_fields(HEADER / 2).filter_map(|it| it.unsigned(bytes)).filter(|it| *it < size).collect();
    let prefixes = [None, Some(Field::little(1, 0)), Some(Field::little(2, 0)), Some(Field::little(4, 0))];
    let mut first_texts = [0; 4];
    let mut best: Option<(Column, Run)> = None;
    for at in (0..size.min(STARTS.1)).step_by(2) {
        let is_early = at < STARTS.0 || header_values.contains(&at);
        if is_early || at % 4096 == 0 {
            call.check()?;
        }
        if let Some((column, run)) = best.as_ref().filter(|(column, _)| at > column.first.at + column.stride + 16) {
            if run.reach > size - at && !is_early || 3 * run.reach > size && run.strings.len() >= 5 {
                break;
            }
            // The rest of a table would only be found again.
            if run.strings.len() >= 16 && at < column.field(run.count).at {
                continue;
            }
        }
        for (text, prefix) in first_texts.iter_mut().zip(prefixes).filter(|(text, _)| is_early && **text < at + 4) {
            *text = file.first_text(at + 4, prefix);
        }
        let kinds = [Field::little(4, at), Field::little(2, at), Field::big(4, at), Field::big(2, at)];
        let is_usual = |kind: &Field| at % u64::from(kind.size) == 0 && !kind.is_big_endian;
        for first in kinds.into_iter().filter(|kind| is_early || is_usual(kind)) {
            let Some(stored) = first.unsigned(bytes).filter(|stored| *stored < size) else { continue };
            let strides = std::cell::LazyCell::new(|| file.strides(first));
            let forms = [1, 2, 4].into_iter().flat_map(|scale| (0..prefixes.len()).map(move |index| (scale, index)));
            for (scale, index) in forms.take(if is_early { usize::MAX } else { 1 }) {
                let mut bases = vec![Base::At(0), Base::At(at)];
                if is_early {
                    let near_text = first_texts[index].saturating_sub(4)..first_texts[index] + 6;
                    let others =
                        header_values.iter().copied().chain(near_text.filter_map(|at| at.checked_sub(stored * scale)));
                    bases.extend(others.map(Base::At).chain([Base::OwnField]));
                }
                for base in bases {
                    let column = Column { first, stride: 0, base, scale, prefix: prefixes[index] };
                    let is_better = |(column, run): &(Column, Run)| {
                        best.as_ref().is_none_or(|(known, it)| file.worth(column, run) > file.worth(known, it))
                            && file.reads_well(run, encoding)
                    };
                    best = file.best_stride(column, &strides).filter(is_better).or(best);
                }
            }
        }
    }
    Ok(best.map(|(column, run)| file.describe(column, run)))
}

impl Column {
    fn field(&self, record: u64) -> Field {
        self.first.from(record * self.stride)
    }

    fn target(&self, bytes: &[u8], record: u64) -> Option<u64> {
        let field = self.field(record);
        let base = if let Base::At(base) = self.base { base } else { field.at };
        Some(base + field.unsigned(bytes)? * self.scale)
    }
}

impl<'a> File<'a> {
    fn new(bytes: &'a [u8], unit: usize, terminator: &'a [u8]) -> Self {
        let (mut lengths, mut signs) = (vec![u16::MAX; bytes.len() + unit], vec![0; bytes.len() + unit]);
        for (at, character) in bytes.windows(unit).enumerate().rev() {
            let code = crate::bytes::little_endian(character);
            lengths[at] = if character == terminator { 0 } else { lengths[at + unit].saturating_add(unit as u16) };
            signs[at] = signs[at + unit] + u32::from(matches!(code, 0x0A | 0x20..=0x7E | 0x80..=0xFE | 0x100..=0xFFFE));
        }
        Self { bytes, unit, terminator, lengths, signs }
    }

    fn is_text(&self, at: usize, size: usize) -> bool {
        let size = size.min(self.bytes.len().saturating_sub(at));
        let signs = || (self.signs[at] - self.signs[at + size - size % self.unit]) as usize;
        // A private encoding has letters everywhere, and gives itself away by its terminator.
        size == 0 || self.terminator.iter().any(|byte| *byte != 0) || 4 * signs() * self.unit >= 3 * size
    }

    /// The size of the string here with its prefix and terminator, if it is one. It is 0 for an empty one.
    fn string_at(&self, at: u64, prefix: Option<Field>, needs_boundary: bool) -> Option<u64> {
        let (before, rest) = self.bytes.split_at_checked(at as usize)?;
        let length_from = |at: usize| Some(usize::from(*self.lengths.get(at)?)).filter(|it| *it < LONGEST_STRING);
        let follows_terminator = || before.len().checked_sub(self.unit).is_some_and(|at| self.lengths[at] == 0);
        let Some(prefix) = prefix else {
            if needs_boundary && !follows_terminator() && before.last() != Some(&0) {
                return None;
            }
            let length = length_from(before.len())?;
            let size = if length == 0 { 0 } else { (length + self.unit) as u64 };
            return self.is_text(before.len(), length).then_some(size);
        };
        let start = before.len() + usize::from(prefix.size);
        let stated = prefix.unsigned(rest)? as usize;
        (stated <= LONGEST_STRING && start + stated <= self.bytes.len()).then_some(())?;
        let length = length_from(start).unwrap_or(stated).min(stated);
        // Unlike a plain string's first letter, a real length ends at a terminator or at the next length.
        let is_closed =
            start + length == self.bytes.len() || self.lengths[start + length] == 0 || !follows_terminator();
        let is_one = length > 0 && stated - length <= 4 && is_closed && self.is_text(start, length);
        is_one.then_some(u64::from(prefix.size) + stated as u64 + 1)
    }

    /// A part of the true stride, or half of the true field, finds the same strings with more records.
    fn worth(&self, column: &Column, run: &Run) -> impl Ord + use<> {
        let is_stated = |value: u64| header_fields(column.first.at).any(|it| it.unsigned(self.bytes) == Some(value));
        let is_counted = is_stated(run.count) || run.count.is_multiple_of(2) && is_stated(run.count / 2);
        let has_plain_base = match column.base {
            Base::At(base) => [0, column.first.at, column.field(run.count).at].contains(&base) || is_stated(base),
            Base::OwnField => true,
        };
        let is_aligned = column.first.at.is_multiple_of(column.first.size.into());
        let plainness = (column.prefix.map(|it| it.size), is_aligned, column.first.size, Reverse(column.scale));
        (run.reach, is_counted, has_plain_base, Reverse(run.count), plainness)
    }

    /// Pixels repeat more than letters do. In UTF-16 nearly any bytes are letters, so they must be a language's.
    fn reads_well(&self, run: &Run, encoding: &Encoding) -> bool {
        let strings = run
            .strings
            .iter()
            .take(50)
            .flat_map(|(at, size)| self.bytes[*at as usize..].iter().take(*size as usize & !1));
        let sample: Vec<_> = strings.copied().collect();
        let repeats = sample.windows(2).filter(|pair| pair[0] == pair[1]).count();
        2 * repeats < sample.len() && (self.unit == 1 || crate::text::is_likely_text(encoding, &sample))
    }

    fn first_text(&self, from: u64, prefix: Option<Field>) -> u64 {
        let limit = (self.bytes.len() as u64).min(STARTS.1);
        let begins_with_letters =
            |at: u64| self.is_text(at as usize + prefix.map_or(0, |it| it.size.into()), 3 * self.unit);
        let is_first =
            |at: &u64| begins_with_letters(*at) && self.string_at(*at, prefix, false).is_some_and(|size| size > 6);
        (from..limit).find(is_first).unwrap_or(limit)
    }

    /// Each stride at which this field soon has another value that could be an offset, and the record that has it.
    fn strides(&self, first: Field) -> Vec<(u64, u64)> {
        let value = |at: u64| first.from(at).unsigned(self.bytes);
        let second = |stride: u64| {
            let record = (1..=8).find(|record| ![Some(0), value(0)].contains(&value(record * stride)))?;
            (value(record * stride)? < self.bytes.len() as u64).then_some((stride, record))
        };
        (u64::from(first.size)..=LONGEST_STRIDE).step_by(2).filter_map(second).collect()
    }

    fn may_follow_text(&self, column: &Column) -> bool {
        let at = column.first.at;
        at >= STARTS.0 || column.base == Base::At(0) && header_fields(at).any(|it| it.unsigned(self.bytes) == Some(at))
    }

    fn best_stride(&self, column: Column, strides: &impl Deref<Target = Vec<(u64, u64)>>) -> Option<(Column, Run)> {
        let first =
            column.target(self.bytes, 0).filter(|to| *to >= column.first.end() || self.may_follow_text(&column))?;
        self.string_at(first, column.prefix, column.first.at >= STARTS.0).filter(|size| *size > 0)?;
        let leads_to_text = |(column, record): &(Column, u64)| {
            column.target(self.bytes, *record).is_some_and(|to| self.string_at(to, column.prefix, true).is_some())
        };
        let strides = strides.iter().map(|(stride, record)| (Column { stride: *stride, ..column }, *record));
        let strides = strides.filter(leads_to_text).map(|(column, _)| column);
        let is_first = |it: &Column| {
            let earlier =
                it.first.at.checked_sub(it.stride).map(|at| Column { first: Field { at, ..it.first }, ..*it });
            let to = earlier.filter(|_| it.first.at >= STARTS.0).and_then(|earlier| earlier.target(self.bytes, 0));
            to.is_none_or(|to| self.string_at(to, it.prefix, true).is_none_or(|size| size == 0))
        };
        let runs = strides.filter(is_first).filter_map(|column| Some((column, self.run(&column)?)));
        runs.min_by_key(|(column, run)| Reverse(self.worth(column, run)))
    }

    /// `None` unless it is more than chance would give.
    fn run(&self, column: &Column) -> Option<Run> {
        let mut run = Run { strings: BTreeMap::new(), count: 0, reach: 0 };
        let mut first_text = u64::MAX;
        let mut blanks = 0;
        for record in 0.. {
            let field = column.field(record);
            let Some(to) = column.target(self.bytes, record).filter(|_| field.end() <= first_text && blanks < 8) else {
                break;
            };
            let is_none = record > 0 && field.get(self.bytes) == Some(0) && column.base == Base::At(0);
            let is_apart = !(column.first.at..field.end()).contains(&to);
            let size = if is_none {
                Some(0)
            } else {
                self.string_at(to, column.prefix, record > 0 && !run.strings.contains_key(&to))
            };
            match size.filter(|_| is_none || is_apart) {
                None => break,
                Some(0) => blanks += 1,
                Some(size) => {
                    run.strings.insert(to, size);
                    first_text = if to > field.at { first_text.min(to) } else { first_text };
                    (run.count, blanks) = (record + 1, 0);
                }
            }
        }
        run.reach = run.covered();
        let pairs = || run.strings.iter().zip(run.strings.keys().skip(1));
        let overlaps = pairs().any(|((start, size), next)| start + size > next + 1);
        let touching = pairs().filter(|((start, size), next)| **next < *start + *size + 16).count();
        let is_enough = run.strings.len() >= 5 || touching >= 1 && column.first.at < HEADER || touching >= 2;
        (!overlaps && is_enough && (touching >= 1 || run.strings.len() >= 12)).then_some(run)
    }

    fn describe(&self, mut column: Column, mut run: Run) -> Proposal {
        let (bytes, width) = (self.bytes, u64::from(column.first.size));
        let is_stated = |count: u64| header_fields(column.first.at).any(|field| field.unsigned(bytes) == Some(count));
        // Several offsets in a record can pass for a table with as many times the records.
        let merged = (2..=8)
            .find(|times| run.count.is_multiple_of(*times) && !is_stated(run.count) && is_stated(run.count / times));
        let mut places = vec![column.first.at];
        if let Some(times) = merged {
            places = (0..times).map(|index| column.field(index).at).collect();
            (column.stride, run.count) = (column.stride * times, run.count / times);
        }
        for at in (column.first.at.saturating_sub(column.stride - width)..column.first.at + column.stride)
            .filter(|at| at % width == column.first.at % width)
        {
            let other = Column { first: Field { at, ..column.first }, ..column };
            let spread = places.iter().map(|place| place.abs_diff(at)).max().unwrap_or_default();
            let found = self
                .run(&other)
                .filter(|it| it.count.abs_diff(run.count) < 8 && spread < column.stride && !places.contains(&at));
            if let Some(found) = found.filter(|it| it.strings.keys().any(|start| !run.strings.contains_key(start))) {
                run.count = run.count.max(found.count.min(run.count + 1));
                run.strings.extend(found.strings);
                places.push(at);
            }
        }
        places.sort_unstable();
        let first_text = run.strings.keys().copied().find(|start| *start > places[0]).unwrap_or(u64::MAX);
        // Blank records at the end are not part of the run.
        let room = (first_text.saturating_sub(places[0])).div_ceil(column.stride);
        let count = (run.count..=room.min(run.count + 8)).find(|count| is_stated(*count)).unwrap_or(run.count);
        let start = places[0]
            .min(first_text.saturating_sub(count * column.stride))
            .max(places[places.len() - 1].saturating_sub(column.stride - width));
        let offsets: Vec<_> = places.iter().map(|at| Field { at: at - start, ..column.first }.to_string()).collect();

        // A table after its text moves when the text grows, so the field that leads to it must be known.
        let leading = header_fields(start).find(|it| first_text == u64::MAX && it.unsigned(bytes) == Some(start));
        let place = leading.map_or(format!("0x{start:X}"), |field| field.to_string());
        let mut yaml = format!("table:\n{}  start: {place}\n", magic_line(bytes, start));
        let counted = stored_or_given(bytes, start, count);
        // Without a count, the table ends where its text begins, which holds for other files of its kind too.
        if counted != count.to_string() || start + (count + 1) * column.stride <= first_text {
            yaml += &format!("  count: {counted}\n");
        }
        yaml += &format!("  stride: {}\n  offset: [{}]\n", column.stride, offsets.join(", "));
        let base = match column.base {
            Base::At(0) => None,
            Base::OwnField => Some("field".into()),
            Base::At(base) if base == start => Some("table".into()),
            Base::At(base) if base == start + count * column.stride && yaml.contains("count:") => {
                Some("table_end".into())
            }
            Base::At(base) => Some(stored_or_given(bytes, start, base)),
        };
        yaml.extend(base.map(|base: String| format!("  base: {base}\n")));
        yaml.extend((column.scale > 1).then(|| format!("  scale: {}\n", column.scale)));
        yaml.extend(column.prefix.map(|prefix| format!("  length_prefix: {}\n", prefix.kind())));
        let lengths: Vec<_> = places.iter().filter_map(|at| self.length_beside(column, *at, start, count)).collect();
        if lengths.len() == places.len() && column.prefix.is_none() {
            yaml += &format!("  length: [{}]\n", lengths.join(", "));
        }
        let is_sure = is_stated(count) || run.strings.len() >= 5;
        Proposal { yaml, covered: run.covered() + count * column.stride, notes: Vec::new(), is_sure }
    }

    /// The field of each record that holds the length of the string which the offset at `at` leads to.
    fn length_beside(&self, column: Column, at: u64, start: u64, count: u64) -> Option<String> {
        let column = Column { first: Field { at, ..column.first }, ..column };
        let size = |record| self.string_at(column.target(self.bytes, record)?, None, false).filter(|size| *size > 0);
        let kinds = [4, 2, 1].into_iter().flat_map(|size| {
            (0..=column.stride.saturating_sub(size.into())).map(move |at| Field { size, at, ..column.first })
        });
        let mut fields = kinds.filter(|field| field.at % u64::from(field.size) == 0 && field.end() <= column.stride);
        let counts = |field: &Field, spare: u64| {
            (0..count).all(|record| {
                size(record).is_none_or(|size| {
                    field.from(start + record * column.stride).unsigned(self.bytes) == Some(size - spare)
                })
            })
        };
        fields.find(|field| counts(field, 0) || counts(field, self.unit as u64)).map(|field| field.to_string())
    }
}
