//! Finds how a file is compressed, from a packed and an unpacked copy.
//!
//! The literals of an LZSS stream must be the unpacked bytes at the same places. That settles the flags and the lengths
//! without knowing a single distance, so the distances are tried only for the few variants that remain.

use super::{Proposal, header_fields, magic_line};
use crate::call::Call;
use crate::error::Result;
use crate::media::field::Field;
use crate::media::pack::lzss::{LongMatch, Step, Variant};
use crate::media::pack::pattern::Pattern;
use crate::media::pack::{Framing, Method};

/// How many bytes of a checksum or the like may follow a stream.
const LONGEST_TRAILER: usize = 16;
/// How much of a stream a variant must explain before all of it is tried.
const SAMPLE: usize = 4096;

const MOST_STARTS: usize = 24;

struct Copies<'a> {
    packed: &'a [u8],
    /// May run on past the file's end, as a buffer in RAM does.
    plain: &'a [u8],
    /// Where the packed file's padding begins.
    data_end: usize,
}

pub fn compression(call: &Call, packed: &[u8], plain: &[u8]) -> Result<Option<Proposal>> {
    let filler = packed.last().filter(|last| matches!(last, 0 | 0xFF));
    let data_end = packed.len() - packed.iter().rev().take_while(|byte| Some(*byte) == filler).count();
    let copies = Copies { packed, plain, data_end };
    let variants = variants();
    let mut found: Vec<(Framing, usize)> = Vec::new();
    for header in (0..=64).filter(|header| (*header <= 16 || header % 4 == 0) && *header < data_end) {
        call.check()?;
        let framing = |method| copies.framing(method, header);
        found.extend([Method::Zlib, Method::Gzip, Method::Deflate].into_iter().filter_map(framing));
        for variant in variants.iter().filter(|variant| copies.has_its_literals(variant, header)) {
            // Thousands of variants pass for a file that is mostly zeros.
            call.check()?;
            found.extend(copies.with_distances(variant, header).into_iter().map(Method::Lzss).filter_map(framing));
        }
        if !found.is_empty() {
            break;
        }
    }
    // Where a size ends the stream, a zero that could be a distance is more likely padding than an end mark.
    found.sort_by_key(|(framing, _)| match &framing.method {
        Method::Lzss(it) => {
            it.ends_at_zero && framing.size.is_some() && (it.min_distance > 0 || it.ring_start.is_some())
        }
        _ => false,
    });
    let Some((framing, size)) = found.first() else { return Ok(None) };
    let mut notes = vec![format!("It unpacks to the copy's first {size} bytes.")];
    let differs = |other: &&(Framing, usize)| match (&other.0.method, &framing.method) {
        (Method::Lzss(theirs), Method::Lzss(ours)) => {
            theirs.long_match == ours.long_match && theirs.ends_at_zero == ours.ends_at_zero && theirs != ours
        }
        _ => false,
    };
    if let rivals @ 1.. = found.iter().filter(differs).count() {
        notes.push(format!("{rivals} other variants fit this file too; a longer file tells them apart."));
    }
    let is_known = |at: u64| framing.size.iter().chain(&framing.packed_size).any(|it| (it.at..it.end()).contains(&at));
    if (4..framing.header as u64).any(|at| !is_known(at) && packed[at as usize] != 0) {
        notes.push("Other bytes of the header are kept as they are, which is wrong if they are a checksum.".into());
    }
    Ok(Some(Proposal { yaml: yaml(framing, packed), covered: packed.len() as u64, notes, is_sure: true }))
}

/// Where the unpacked copy that has the byte at `inside` may begin: there, or where memory has the first few literals.
pub fn likely_starts(packed: &[u8], memory: &[u8], inside: usize) -> Vec<usize> {
    let mut starts = vec![inside];
    for length in [6, 4, 3, 2] {
        let runs = packed.windows(length).take(72).filter(|run| run.iter().any(|byte| *byte != run[0]));
        let nearest = runs.filter_map(|run| {
            memchr::memmem::rfind_iter(&memory[..memory.len().min(inside + length)], run)
                .take(64)
                .find(|at| at % 4 == 0)
        });
        let mut nearest: Vec<_> = nearest.filter(|at| !starts.contains(at)).collect();
        nearest.sort_unstable_by(|one, other| other.cmp(one));
        nearest.dedup();
        starts.extend(nearest);
    }
    starts.truncate(MOST_STARTS);
    starts
}

/// Every way of telling literals from matches and of storing a length, the usual ones first.
fn variants() -> Vec<Variant> {
    let pattern = |text: String| Pattern::try_from(text).ok();
    let mut texts = Vec::new();
    for bits in [4, 5, 3, 6, 2, 7, 8, 1] {
        for (beside, other) in [("D", "dddddddd"), ("d", "DDDDDDDD")] {
            let (length, rest) = ("l".repeat(bits), beside.repeat(8 - bits));
            let other = if bits == 8 { "dddddddd" } else { other };
            for shared in [format!("{rest}{length}"), format!("{length}{rest}")] {
                texts.extend([format!("{other} {shared}"), format!("{shared} {other}")]);
            }
        }
    }
    for distance in ["dddddddd DDDDDDDD", "DDDDDDDD dddddddd"] {
        texts.extend([format!("{distance} llllllll"), format!("llllllll {distance}")]);
    }
    texts.extend(["lllddddd", "lldddddd", "lllldddd", "ddddllll", "dddddlll", "ddddddll"].map(String::from));
    let mut seen = std::collections::HashSet::new();
    let patterns: Vec<_> = texts.into_iter().filter(|text| seen.insert(text.clone())).filter_map(pattern).collect();

    let mut shapes = Vec::new();
    for flags in [Field::little(1, 0), Field::little(2, 0), Field::big(2, 0), Field::little(4, 0), Field::big(4, 0)] {
        for (high_bit_first, literal_flag) in [(false, 1), (true, 0), (false, 0), (true, 1)] {
            let with_flags =
                |it: &Pattern| Variant { flags, high_bit_first, literal_flag, ..Variant::plain(it.clone(), 0) };
            shapes.extend(patterns.iter().map(with_flags));
        }
    }
    for (literal, matched) in [('0', '1'), ('1', '0')] {
        let firsts = (2..=7).map(|bits| format!("{}{} dddddddd", "l".repeat(bits), "D".repeat(7 - bits)));
        for rest in firsts.chain(["lllllll dddddddd DDDDDDDD".into(), "lllllll DDDDDDDD dddddddd".into()]) {
            let literals = pattern(format!("{literal}lllllll"));
            shapes.extend(pattern(format!("{matched}{rest}")).map(|it| Variant { literals, ..Variant::plain(it, 0) }));
        }
    }
    let mut variants = Vec::new();
    for kind in 0..3 {
        for (shape, min_length) in
            shapes.iter().flat_map(|shape| [3, 2, 1, 4, 5, 0].map(|min_length| (shape, min_length)))
        {
            let most = shape.pattern.length.most() as u16;
            let long_match = match kind {
                0 => None,
                1 => Some(LongMatch { when: 0, add: u16::from(min_length) + most + 1 }),
                _ => Some(LongMatch { when: most as u8, add: u16::from(min_length) + most }),
            };
            variants.push(Variant { min_length, long_match, ..shape.clone() });
        }
    }
    variants
}

impl Copies<'_> {
    /// The offset, length and stored distance of each match in the start of the stream. `None` if a literal is wrong.
    fn matches(&self, variant: &Variant, header: usize) -> Option<Vec<(usize, usize, usize)>> {
        // The last bytes may be no part of the stream.
        let end = self.data_end.saturating_sub(LONGEST_TRAILER).max(header + (self.data_end - header) / 2);
        let mut matches = Vec::new();
        let mut at = 0;
        for step in variant.steps(&self.packed[header..end.min(header + SAMPLE)]) {
            at += match step {
                Step::Literals(literals) if self.plain.get(at..)?.starts_with(literals) => literals.len(),
                Step::Match { length, stored_distance } if at + length <= self.plain.len() => {
                    matches.push((at, length, stored_distance));
                    length
                }
                _ => return None,
            };
        }
        Some(matches)
    }

    fn has_its_literals(&self, variant: &Variant, header: usize) -> bool {
        // Taking nearly every byte for part of a match explains nothing.
        let explains =
            |matches: Vec<_>| matches.len() * variant.pattern.size * 50 < SAMPLE.min(self.data_end - header) * 47;
        self.matches(variant, header).is_some_and(explains)
    }

    /// The variant with each way of counting distances under which its matches are right.
    fn with_distances(&self, variant: &Variant, header: usize) -> Vec<Variant> {
        let matches = self.matches(variant, header).unwrap_or_default();
        let ring = variant.pattern.distance.most() as u32 + 1;
        let counted = [1, 0, 2, 3].map(|min_distance| (min_distance, None));
        let mut trial = variant.clone();
        let mut found = Vec::new();
        for origin in counted.into_iter().chain((0..ring).rev().map(|start| (0, Some(start)))) {
            (trial.min_distance, trial.ring_start) = origin;
            let mut fill = None;
            let copies_rightly = |&(at, length, stored): &(usize, usize, usize)| {
                let distance = trial.distance(at, stored);
                (at..at + length).all(|at| match at.checked_sub(distance) {
                    Some(from) => self.plain[from] == self.plain[at],
                    None => *fill.get_or_insert(self.plain[at]) == self.plain[at],
                })
            };
            if matches.iter().all(copies_rightly) {
                let trial = Variant { fill: fill.unwrap_or_default(), ..trial.clone() };
                let ending = Variant { ends_at_zero: true, ..trial.clone() };
                let has_end = ending.steps(&self.packed[header..]).any(|step| matches!(step, Step::End));
                found.extend(has_end.then_some(ending).into_iter().chain([trial]));
            }
            if found.len() >= 16 {
                break;
            }
        }
        found
    }

    /// The header's sizes under which the whole file unpacks to the copy, and how many bytes that gives.
    fn framing(&self, method: Method, header: usize) -> Option<(Framing, usize)> {
        let narrow = (0..header as u64).flat_map(|at| [4, 3, 2].map(|size| Field::little(size, at)));
        let fields = header_fields(header as u64).chain(narrow.filter(|field| field.end() <= header as u64));
        let value = |field: &Field| field.unsigned(self.packed).unwrap_or_default() as usize;
        let bare = Framing { header, ..Framing::bare(method) };
        let sizes = fields.clone().filter(|field| (self.data_end / 2..=self.plain.len()).contains(&value(field)));
        let sized = sizes.map(|size| Framing { size: Some(size), ..bare.clone() });
        let lengths = fields.clone().filter(|field| {
            (self.data_end.saturating_sub(header + LONGEST_TRAILER)..=self.packed.len()).contains(&value(field))
        });
        let by_length = lengths.flat_map(|field| {
            [false, true].map(|counts_header| Framing { packed_size: Some(field), counts_header, ..bare.clone() })
        });
        sized.chain(by_length).chain([bare.clone()]).find_map(|mut framing| {
            let unpacked = framing.unpack(self.packed, None).ok()?;
            let is_whole = unpacked.used + LONGEST_TRAILER >= self.data_end && !unpacked.bytes.is_empty();
            if !is_whole || !self.plain.starts_with(&unpacked.bytes) {
                return None;
            }
            if let Some(size) = framing.size {
                let is_apart = |field: &Field| field.end() <= size.at || size.end() <= field.at;
                let ends =
                    [unpacked.used, self.packed.len()].into_iter().flat_map(|end| [(end - header, false), (end, true)]);
                let stated =
                    |(length, counts)| Some((fields.clone().filter(is_apart).find(|it| value(it) == length)?, counts));
                if let Some((field, counts_header)) = ends.into_iter().find_map(stated) {
                    (framing.packed_size, framing.counts_header) = (Some(field), counts_header);
                }
            }
            Some((framing, unpacked.bytes.len()))
        })
    }
}

fn yaml(framing: &Framing, packed: &[u8]) -> String {
    let first_field = framing.size.iter().chain(&framing.packed_size).map(|field| field.at).min();
    let mut text = format!("compression:\n{}", magic_line(packed, first_field.unwrap_or(framing.header as u64)));
    let mut line =
        |indent: &str, key: &str, value: Option<String>| text.extend(value.map(|it| format!("{indent}{key}:{it}\n")));
    let shown = |value: &dyn std::fmt::Display| Some(format!(" {value}"));
    line("  ", "header", shown(&framing.header));
    line("  ", "size", framing.size.and_then(|field| shown(&field)));
    line("  ", "packed_size", framing.packed_size.and_then(|field| shown(&field)));
    line("  ", "counts_header", shown(&true).filter(|_| framing.counts_header));
    let Method::Lzss(variant) = &framing.method else {
        line("  ", "method", shown(&<&str>::from(&framing.method)));
        return text;
    };
    line("  ", "lzss", Some(String::new()));
    let mut line = |key: &str, value| line("    ", key, value);
    match &variant.literals {
        Some(run) => line("literals", shown(&run.text)),
        None => {
            line("flags", shown(&variant.flags.kind()));
            line("high_bit_first", shown(&variant.high_bit_first));
            line("literal_flag", shown(&variant.literal_flag));
        }
    }
    line("match", shown(&variant.pattern.text));
    line("min_length", shown(&variant.min_length));
    line("min_distance", shown(&variant.min_distance).filter(|_| variant.ring_start.is_none()));
    line("ring_start", variant.ring_start.map(|start| format!(" 0x{start:X}")));
    line("fill", Some(format!(" 0x{:02X}", variant.fill)).filter(|_| variant.fill != 0));
    line("long_match", variant.long_match.map(|long| format!(" {{when: {}, add: {}}}", long.when, long.add)));
    line("ends_at_zero", shown(&true).filter(|_| variant.ends_at_zero));
    text
}
