//! The text of a table or a script, with every number that depends on where it lies.

use crate::error::{Error, Result};
use crate::media::Splice;
use crate::media::field::Field;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Texts {
    /// In the order in which the file has or names them.
    pub texts: Vec<Text>,
    pub(super) links: Vec<Link>,
    pub(super) pads: Vec<Pad>,
    pub(super) size: u64,
    /// Nothing may move, since things that are not described lead into the file.
    pub(super) is_pinned: bool,
}

pub struct Text {
    /// Without any length before it or terminator after it.
    pub range: Range<u64>,
    /// With those.
    pub(super) whole: Range<u64>,
    /// The numbers that count it, each with the bytes that one step stands for.
    pub(super) lengths: Vec<(Field, u8)>,
    pub room: Room,
    /// Its record, or its instruction's opcode.
    pub label: u32,
    /// Which of a record's texts it is, from 1. It is 0 where there are no others.
    pub column: usize,
    pub speaker: Option<Speaker>,
    /// The fields that lead to it.
    pub referrers: Vec<u64>,
}

#[derive(Clone, Copy)]
pub enum Speaker {
    Number(u64),
    /// The start of the text that is the name.
    Named(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// What follows it moves along.
    Flows,
    /// It has so many bytes of a record.
    Fixed(u64),
    /// Other data follows, which must stay. A longer text goes to the end of the file.
    Pinned,
    /// Another text has some of its bytes, so any change goes to the end of the file.
    Shared,
}

/// A field that holds the distance between two places, in steps of `scale` bytes.
pub(super) struct Link {
    pub field: Field,
    pub from: u64,
    pub to: u64,
    pub scale: u64,
    /// `to` is the end of something, so padding that appears there comes after it.
    pub is_end: bool,
    /// The same for `from`.
    pub is_from_end: bool,
}

/// Zeros that keep what follows on a multiple of `align`.
pub(super) struct Pad {
    pub range: Range<u64>,
    pub align: u64,
}

impl Link {
    pub fn to(to: u64, field: Field, from: u64) -> Self {
        Self { field, from, to, scale: 1, is_end: false, is_from_end: false }
    }
}

fn overflow(why: String) -> Error {
    error!(TextOverflow, "{why}").then("Shorten the text.")
}

impl Texts {
    /// Of the last text.
    pub(super) fn end(&self) -> Option<u64> {
        self.texts.iter().map(|text| text.whole.end).max()
    }

    pub(super) fn pin_all(&mut self) {
        self.is_pinned = true;
        for text in self.texts.iter_mut().filter(|text| !matches!(text.room, Room::Fixed(_))) {
            text.room = Room::Fixed(text.range.end - text.range.start);
        }
    }

    /// Decides how the texts that offsets lead to may grow. With `may_shift`, the user has named every field that
    /// depends on what follows them.
    pub(super) fn settle(&mut self, bytes: &[u8], align: u64, may_shift: bool) {
        let mut order: Vec<_> = self.texts.iter_mut().filter(|text| !text.referrers.is_empty()).collect();
        order.sort_by_key(|text| (text.whole.start, text.whole.end));
        let gaps: Vec<_> = (0..order.len())
            .map(|index| {
                order[index].whole.end..order.get(index + 1).map_or(bytes.len() as u64, |next| next.whole.start)
            })
            .collect();
        let is_blank =
            |gap: &Range<u64>| gap.is_empty() || bytes[gap.start as usize..gap.end as usize].iter().all(|it| *it == 0);
        let flows = may_shift || gaps.iter().all(is_blank);
        let mut covered_to = 0;
        for (index, (text, gap)) in order.iter_mut().zip(&gaps).enumerate() {
            let is_shared = text.whole.start < covered_to || gap.end < gap.start;
            covered_to = covered_to.max(text.whole.end);
            text.room = if is_shared {
                Room::Shared
            } else if flows {
                Room::Flows
            } else {
                Room::Pinned
            };
            if text.room == Room::Flows {
                // Whatever follows the last text may be read as words.
                let align = if index + 1 == gaps.len() && !gap.is_empty() { align.max(4) } else { align };
                let padding = gap.start..gap.end.min(gap.start.next_multiple_of(align));
                self.pads.push(Pad { range: if is_blank(&padding) { padding } else { gap.start..gap.start }, align });
            }
        }
    }

    /// The edits that give these texts, which are by the offset of the old one.
    pub fn splice(&self, bytes: &[u8], new: &BTreeMap<u64, Vec<u8>>) -> Result<Splice> {
        let part = |range: Range<u64>| &bytes[range.start as usize..range.end as usize];
        let mut splice = Splice::default();
        let mut fields = Vec::new();
        let mut growths = Vec::new();
        let mut leaving = Vec::new();
        for text in &self.texts {
            let old = part(text.range.clone());
            let Some(new) = new.get(&text.range.start).filter(|new| *new != old) else { continue };
            let growth = new.len() as i64 - old.len() as i64;
            let tail = part(text.range.end..text.whole.end);
            let mut lengths = Vec::new();
            for (field, unit) in &text.lengths {
                let length = field
                    .get(bytes)
                    .filter(|_| growth % i64::from(*unit) == 0)
                    .map(|it| it + growth / i64::from(*unit));
                let stored = length.and_then(|length| field.encode(length));
                let why = || {
                    format!(
                        "the {} length of the text at 0x{:X} cannot count {} bytes",
                        field.kind(),
                        text.range.start,
                        new.len()
                    )
                };
                lengths.push((field.at, stored.ok_or_else(|| overflow(why()))?));
            }
            let in_own_room = |end: u64| {
                let mut stored = [new, tail].concat();
                stored.resize((end - text.range.start) as usize, 0);
                stored
            };
            match text.room {
                Room::Flows => {
                    splice.replace(text.range.clone(), new.clone());
                    growths.push((text.range.end, growth));
                }
                Room::Fixed(room) if new.len() as u64 > room => {
                    let start = text.range.start;
                    return Err(overflow(format!(
                        "the text at 0x{start:X} has {} bytes, and its field holds {room} and cannot move or grow",
                        new.len()
                    )));
                }
                Room::Fixed(room) => {
                    splice.write(text.range.start, in_own_room(text.range.start + room + tail.len() as u64))
                }
                Room::Pinned if growth <= 0 => splice.write(text.range.start, in_own_room(text.whole.end)),
                Room::Pinned | Room::Shared => {
                    let mut entry = [part(text.whole.start..text.range.start), new, tail].concat();
                    for (at, stored) in lengths.extract_if(.., |(at, _)| text.whole.contains(at)) {
                        entry[(at - text.whole.start) as usize..][..stored.len()].copy_from_slice(&stored);
                    }
                    leaving.push((text, entry));
                }
            }
            fields.extend(lengths);
        }
        self.keep_aligned(&mut splice, growths);

        let mut end = splice.shifts().moved(self.size);
        let align = self.links.iter().map(|link| link.scale).fold(4, u64::max);
        let mut new_places = BTreeMap::new();
        for (text, entry) in leaving {
            let start = end.next_multiple_of(align);
            splice.replace(self.size..self.size, [vec![0; (start - end) as usize], entry.clone()].concat());
            new_places.extend(text.referrers.iter().map(|at| (*at, start)));
            end = start + entry.len() as u64;
        }
        let shifts = splice.shifts();
        for Link { field, from, to, scale, is_end, is_from_end } in &self.links {
            let moved =
                |offset: u64, is_end: bool| if is_end { shifts.moved_end(offset) } else { shifts.moved(offset) };
            let distance = new_places.get(&field.at).copied().unwrap_or(moved(*to, *is_end)) as i64
                - moved(*from, *is_from_end) as i64;
            let stored =
                Some(distance).filter(|it| it % *scale as i64 == 0).and_then(|it| field.encode(it / *scale as i64));
            let why = || format!("the {field} cannot hold its new distance of {distance} bytes");
            fields.push((field.at, stored.ok_or_else(|| overflow(why()))?));
        }
        for (at, stored) in fields.into_iter().filter(|(at, stored)| !bytes[*at as usize..].starts_with(stored)) {
            splice.write(at, stored);
        }
        Ok(splice)
    }

    /// `growths` has the end of each text that flows, and how much longer it is.
    fn keep_aligned(&self, splice: &mut Splice, mut growths: Vec<(u64, i64)>) {
        growths.sort_unstable();
        let mut growths = growths.into_iter().peekable();
        let mut pads = Vec::from_iter(&self.pads);
        pads.sort_by_key(|pad| pad.range.start);
        let mut shift = 0;
        for Pad { range, align } in pads {
            while let Some((_, growth)) = growths.next_if(|(end, _)| *end <= range.start) {
                shift += growth;
            }
            if shift % *align as i64 != 0 {
                let old = (range.end - range.start) as i64;
                let new = (old - shift).rem_euclid(*align as i64);
                splice.replace(range.clone(), vec![0; new as usize]);
                shift += new - old;
            }
        }
    }
}

impl Text {
    pub(super) fn new(range: Range<u64>, whole: Range<u64>, label: u32) -> Self {
        Self {
            range,
            whole,
            lengths: Vec::new(),
            room: Room::Flows,
            label,
            column: 0,
            speaker: None,
            referrers: Vec::new(),
        }
    }

    /// The text that ends with its terminator, if one comes.
    pub(super) fn terminated(bytes: &[u8], start: u64, encoding: &crate::text::Encoding, label: u32) -> Option<Self> {
        let rest = bytes.get(start as usize..)?;
        let (text, terminator) = encoding.split_string(&rest[..rest.len().min(LONGEST)]);
        let end = start + text.len() as u64;
        Some(Self::new(start..end, start..end + terminator?.len() as u64, label))
    }

    /// The text in `size` bytes, of which the last may be a terminator and zeros.
    pub(super) fn counted(
        bytes: &[u8],
        start: u64,
        size: u64,
        encoding: &crate::text::Encoding,
        label: u32,
    ) -> Option<Self> {
        let counted = bytes.get(start as usize..)?.get(..size.try_into().ok()?)?;
        let (text, terminator) = encoding.split_string(counted);
        let rest = &counted[text.len() + terminator.map_or(0, <[u8]>::len)..];
        let length = if rest.iter().all(|byte| *byte == 0) { text.len() as u64 } else { size };
        Some(Self::new(start..start + length, start..start + size, label))
    }
}

/// Of one text, with its terminator.
pub(super) const LONGEST: usize = 16 * 1024;
pub(super) const MOST_TEXTS: usize = 1_000_000;
