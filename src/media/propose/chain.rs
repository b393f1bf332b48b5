//! Finds what has no offsets: strings or members that follow one another to the end of the file.

use super::{HEADER, Proposal, header_fields, magic_line};
use crate::bytes::little_endian;
use crate::media::field::Field;
use crate::text::{Encoding, is_likely_text};

const ALIGNMENTS: [u64; 10] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 2048];
/// With no count in the header, fewer than this could be chance.
const FEWEST_UNCOUNTED: u64 = 5;

fn counted(bytes: &[u8], start: u64, count: u64) -> Option<Field> {
    header_fields(start).find(|field| field.unsigned(bytes) == Some(count))
}

/// How a row of strings is stored.
#[derive(Clone, Copy)]
struct Row {
    start: u64,
    /// With the bytes that one step of it stands for.
    prefix: Option<(Field, u64)>,
    is_terminated: bool,
    align: u64,
}

impl Row {
    /// The strings, if nothing else lies between here and `end`.
    fn strings<'a>(&self, bytes: &'a [u8], end: u64, encoding: &Encoding) -> Option<Vec<&'a [u8]>> {
        let closing = if self.is_terminated { encoding.terminator() } else { Vec::new() };
        let (mut at, mut strings) = (self.start, Vec::new());
        while at < end {
            let (from, size) = match self.prefix {
                Some((prefix, unit)) => (prefix.from(at).end(), prefix.from(at).unsigned(bytes)? * unit),
                None => (at, encoding.split_string(&bytes[at as usize..]).0.len() as u64),
            };
            let text = bytes.get(from as usize..(from + size) as usize)?;
            let after = from + size + closing.len() as u64;
            at = after.next_multiple_of(self.align);
            let gap = bytes.get(after as usize..bytes.len().min(at as usize))?;
            // A header or a table would read as a first string, or as a short one, with control codes in it.
            let is_suspect = strings.is_empty() || text.len() < 4;
            let has_controls = is_suspect && text.chunks(encoding.unit_size()).any(|it| little_endian(it) < 0x20);
            let is_clean = encoding.split_string(text).1.is_none() && gap.iter().all(|byte| *byte == 0);
            (is_clean && !has_controls && bytes[(from + size) as usize..].starts_with(&closing)).then_some(())?;
            strings.push(text);
        }
        Some(strings)
    }
}

pub fn strings(bytes: &[u8], encoding: &Encoding) -> Option<Proposal> {
    let end = bytes.iter().rposition(|byte| *byte != 0)? as u64 + 1;
    let kinds = [Field::little(2, 0), Field::big(2, 0), Field::little(4, 0), Field::big(4, 0), Field::little(1, 0)];
    let prefixes = kinds.into_iter().flat_map(|kind| [1, encoding.unit_size() as u64].map(|unit| Some((kind, unit))));
    let forms: Vec<_> = prefixes.flat_map(|prefix| [(prefix, true), (prefix, false)]).chain([(None, true)]).collect();
    let rows = (0..=HEADER).step_by(4).flat_map(|start| {
        let aligned =
            move |&(prefix, is_terminated): &_| [4, 2, 1].map(|align| Row { start, prefix, is_terminated, align });
        forms.iter().flat_map(aligned)
    });
    let read = rows.filter_map(|row| {
        let strings =
            row.strings(bytes, end, encoding).filter(|it| it.first().is_some_and(|first| !first.is_empty()))?;
        let count = counted(bytes, row.start, strings.len() as u64).filter(|_| strings.len() > 1);
        let blanks = strings.iter().filter(|text| text.is_empty()).count();
        let sample = strings[..strings.len().min(50)].join(&encoding.terminator()[..]);
        let is_enough = count.is_some() || strings.len() as u64 >= FEWEST_UNCOUNTED || row.start == 0;
        let is_text = || is_likely_text(encoding, &sample) || is_likely_text(&Encoding::Utf8, &sample);
        (is_enough && is_text()).then_some((row, count, blanks))
    });
    let (row, count, ..) = read.min_by_key(|(row, count, blanks)| (count.is_none(), *blanks, row.prefix.is_none()))?;

    let mut yaml = format!("table:\n{}  start: 0x{:X}\n", magic_line(bytes, row.start), row.start);
    yaml.extend(count.map(|count| format!("  count: {count}\n")));
    if let Some((prefix, unit)) = row.prefix {
        yaml += &format!("  length_prefix: {}\n  terminated: {}\n", prefix.kind(), row.is_terminated);
        yaml.extend((unit > 1).then(|| format!("  length_unit: {unit}\n")));
    }
    yaml.extend((row.align > encoding.unit_size() as u64).then(|| format!("  align: {}\n", row.align)));
    let note = "No offsets lead to its strings. Lengthen them only if the game counts its way to each.";
    Some(Proposal { yaml, covered: end - row.start, notes: vec![note.into()], is_sure: count.is_some() })
}

fn is_padding(gap: &[u8]) -> bool {
    gap.iter().all(|byte| *byte == gap[0] && [0, 0xFF].contains(byte))
}

/// An archive whose records hold sizes alone, in a table or each before its member. `bytes` are the whole file.
pub fn members(bytes: &[u8]) -> Option<Proposal> {
    let size = bytes.len() as u64;
    let counts: Vec<_> = header_fields(HEADER / 2).filter(|field| field.size == 4).collect();
    let places = (0..=HEADER).step_by(4).flat_map(|start| (4..=HEADER).step_by(4).map(move |stride| (start, stride)));
    for (start, stride) in places {
        let fields = (0..stride).step_by(4).flat_map(|at| [Field::little(4, at), Field::big(4, at)]);
        for (field, align) in fields.flat_map(|field| ALIGNMENTS.map(|align| (field, align))) {
            // Data after the last member would mean that each one begins later than was thought.
            let ends_file = |end: u64| {
                (end.saturating_sub(align - 1)..end + HEADER / 2).contains(&size)
                    && is_padding(&bytes[end.min(size) as usize..])
            };
            // The next member's start, if only padding lies before it.
            let after = |from: u64, record: u64| {
                let end = from + field.from(record).unsigned(bytes)?;
                let gap = bytes.get(end as usize..end.next_multiple_of(align).min(size) as usize)?;
                is_padding(gap).then(|| end.next_multiple_of(align))
            };
            let stated =
                counts.iter().filter(|count| count.end() <= start && count.is_big_endian == field.is_big_endian);
            for (count_field, count) in stated.filter_map(|field| Some((field, field.unsigned(bytes)?))) {
                if count < 2 || start + count * stride > size {
                    continue;
                }
                let first = (start + count * stride).next_multiple_of(align);
                let listed = (0..count).try_fold(first, |at, index| after(at, start + index * stride));
                let inline = (0..count).try_fold(start, |at, _| after(at + stride, at));
                let is_listed = listed.is_some_and(|end| end > first && ends_file(end));
                if is_listed || inline.is_some_and(|end| end > start + count * stride && ends_file(end)) {
                    let magic = magic_line(bytes, start);
                    let mut yaml = format!("archive:\n{magic}  start: 0x{start:X}\n  count: {count_field}\n");
                    yaml += &format!("  stride: {stride}\n  size: {field}\n  align: {align}\n");
                    yaml += if is_listed { "" } else { "  inline: true\n" };
                    return Some(Proposal { yaml, covered: size, notes: Vec::new(), is_sure: true });
                }
            }
        }
    }
    None
}
