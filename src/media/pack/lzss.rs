//! LZSS in any of its variants. schema/formats/description.yaml explains each setting.

use super::matches::{self, Limits, Token};
use super::pattern::Pattern;
use super::{Unpacked, check_size};
use crate::error::{Error, Result};
use crate::media::field::Field;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    #[serde(default = "one_byte")]
    pub flags: Field,
    #[serde(default)]
    pub high_bit_first: bool,
    #[serde(default = "one")]
    pub literal_flag: u8,
    /// In place of flags: a token that counts the literals after it, less one.
    pub literals: Option<Pattern>,
    #[serde(rename = "match")]
    pub pattern: Pattern,
    pub min_length: u8,
    #[serde(default)]
    pub min_distance: u8,
    pub ring_start: Option<u32>,
    #[serde(default)]
    pub fill: u8,
    pub long_match: Option<LongMatch>,
    #[serde(default)]
    pub ends_at_zero: bool,
}

/// A length of `when` is followed by a byte, which gives the length once `add` is added.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongMatch {
    pub when: u8,
    pub add: u16,
}

fn one_byte() -> Field {
    Field::little(1, 0)
}

fn one() -> u8 {
    1
}

pub enum Step<'a> {
    Literals(&'a [u8]),
    /// The distance is as stored: a place in the ring, or less its minimum.
    Match {
        length: usize,
        stored_distance: usize,
    },
    End,
}

/// Reads a stream's steps. They stop where it is cut short.
pub struct Steps<'a> {
    variant: &'a Variant,
    stream: &'a [u8],
    pub used: usize,
    flags: u32,
    flags_left: u32,
}

impl<'a> Iterator for Steps<'a> {
    type Item = Step<'a>;

    fn next(&mut self) -> Option<Step<'a>> {
        let variant = self.variant;
        let mut at = self.used;
        let literals = match &variant.literals {
            Some(run) => run.read(&self.stream[at..]).map(|token| (run.size, run.length.get(token) + 1)),
            None => {
                if self.flags_left == 0 {
                    self.flags = variant.flags.get(&self.stream[at..])? as u32;
                    self.flags_left = variant.flag_bits();
                    at += usize::from(variant.flags.size);
                }
                self.flags_left -= 1;
                let bit = self.flags >> variant.flag_shift(variant.flag_bits() - 1 - self.flags_left) & 1;
                (bit == u32::from(variant.literal_flag)).then_some((0, 1))
            }
        };
        if let Some((skipped, count)) = literals {
            let literals = self.stream.get(at + skipped..)?.get(..count)?;
            self.used = at + skipped + count;
            return Some(Step::Literals(literals));
        }
        let token = variant.pattern.read(self.stream.get(at..)?)?;
        let stored_distance = variant.pattern.distance.get(token);
        at += variant.pattern.size;
        if variant.ends_at_zero && stored_distance == 0 {
            self.used = at;
            return Some(Step::End);
        }
        let stored_length = variant.pattern.length.get(token);
        let long = variant.long_match.filter(|long| stored_length == usize::from(long.when));
        let length = match long {
            Some(long) => usize::from(*self.stream.get(at)?) + usize::from(long.add),
            None => stored_length + usize::from(variant.min_length),
        };
        self.used = at + usize::from(long.is_some());
        Some(Step::Match { length, stored_distance })
    }
}

impl Variant {
    /// With a byte of flags whose low bit comes first, and distances that count from 0.
    pub fn plain(pattern: Pattern, min_length: u8) -> Self {
        Self {
            flags: one_byte(),
            high_bit_first: false,
            literal_flag: 1,
            literals: None,
            pattern,
            min_length,
            min_distance: 0,
            ring_start: None,
            fill: 0,
            long_match: None,
            ends_at_zero: false,
        }
    }

    pub fn okumura(fill: u8) -> Option<Self> {
        let pattern = String::from("dddddddd DDDDllll").try_into().ok()?;
        Some(Self { ring_start: Some(0xFEE), fill, ..Self::plain(pattern, 3) })
    }

    pub fn lz10() -> Option<Self> {
        let pattern = String::from("llllDDDD dddddddd").try_into().ok()?;
        Some(Self { high_bit_first: true, literal_flag: 0, min_distance: 1, ..Self::plain(pattern, 3) })
    }

    fn flag_bits(&self) -> u32 {
        8 * u32::from(self.flags.size)
    }

    fn flag_shift(&self, index: u32) -> u32 {
        if self.high_bit_first { self.flag_bits() - 1 - index } else { index }
    }

    pub fn steps<'a>(&'a self, stream: &'a [u8]) -> Steps<'a> {
        Steps { variant: self, stream, used: 0, flags: 0, flags_left: 0 }
    }

    /// How far back a match at this offset of the output reaches.
    pub fn distance(&self, at: usize, stored: usize) -> usize {
        let most = self.pattern.distance.most();
        match self.ring_start {
            Some(start) => ((start as usize + at).wrapping_sub(stored + 1) & most) + 1,
            None => match stored + usize::from(self.min_distance) {
                0 => most + 1,
                distance => distance,
            },
        }
    }

    /// Without a size, the stream ends at its mark or with its last byte.
    pub fn unpack(&self, stream: &[u8], size: Option<usize>) -> Result<Unpacked> {
        check_size(size.unwrap_or_default())?;
        let mut unpacked = Unpacked::new(Vec::new(), 0);
        let bytes = &mut unpacked.bytes;
        let mut steps = self.steps(stream);
        let mut has_ended = false;
        while size.is_none_or(|size| bytes.len() < size || self.ends_at_zero && bytes.len() == size) && !has_ended {
            match steps.next() {
                Some(Step::Literals(literals)) => bytes.extend(literals),
                Some(Step::Match { length, stored_distance }) => {
                    let distance = self.distance(bytes.len(), stored_distance);
                    let filled = distance.saturating_sub(bytes.len()).min(length);
                    unpacked.reads_fill |= filled > 0;
                    bytes.resize(bytes.len() + filled, self.fill);
                    (filled..length).for_each(|_| bytes.push(bytes[bytes.len() - distance]));
                    check_size(bytes.len())?;
                }
                Some(Step::End) => has_ended = true,
                None => break,
            }
        }
        let stop = |why: String| -> Error {
            crate::media::damaged("LZSS stream", format!("at its byte 0x{:X} {why}", steps.used))
        };
        match size {
            Some(size) if bytes.len() != size => {
                return Err(stop(format!("it has given {} bytes, not {size}", bytes.len())));
            }
            None if self.ends_at_zero && !has_ended => return Err(stop("it stops with no end mark".into())),
            // Flags with nothing after them, or half a match, are padding and must not end up after a new stream.
            None if !self.ends_at_zero => steps.used = stream.len(),
            _ => {}
        }
        unpacked.used = steps.used;
        Ok(unpacked)
    }

    /// Copies nothing from before the start, since games disagree on what lies there.
    pub fn pack(&self, plain: &[u8]) -> Vec<u8> {
        let min_length = usize::from(self.min_length);
        let mut lengths = 0..=self.pattern.length.most();
        if let Some(LongMatch { when, .. }) = self.long_match {
            lengths = if when == 0 { 1..=*lengths.end() } else { 0..=usize::from(when) - 1 };
        }
        let short = min_length + lengths.start()..=min_length + lengths.end();
        let long = self.long_match.filter(|long| usize::from(long.add) <= short.end() + 1);
        let longest = long.map_or(0, |long| usize::from(long.add) + 255).max(*short.end());
        let most = self.pattern.distance.most();
        let min_distance = if self.ring_start.is_some() { 0 } else { self.min_distance.into() };
        // A decoder's ring may already be giving up its oldest bytes to the match.
        let farthest =
            if self.ring_start.is_some() { most.saturating_sub(longest).max(most / 2) } else { most + min_distance };
        let limits = Limits { length: *short.start()..=longest, distance: min_distance.max(1)..=farthest };

        let mut writer = Writer { variant: self, stream: Vec::new(), flags_at: 0, flags_used: self.flag_bits() };
        let mut literals = 0..0;
        matches::parse(plain, &limits, |at, token| {
            let Token::Match { length, distance } = token else { return literals.end += 1 };
            let stored =
                self.ring_start.map_or(distance - min_distance, |start| (start as usize + at - distance) & most);
            if self.ends_at_zero && stored == 0 {
                return literals.end += length;
            }
            writer.literals(&plain[literals.clone()]);
            literals = at + length..at + length;
            match long.filter(|_| !short.contains(&length)) {
                Some(long) => {
                    writer.token(long.when.into(), stored);
                    writer.stream.push((length - usize::from(long.add)) as u8);
                }
                None => writer.token(length - min_length, stored),
            }
        });
        writer.literals(&plain[literals]);
        if self.ends_at_zero {
            writer.token(0, 0);
        }
        writer.stream
    }
}

struct Writer<'a> {
    variant: &'a Variant,
    stream: Vec<u8>,
    flags_at: usize,
    flags_used: u32,
}

impl Writer<'_> {
    fn flag(&mut self, is_literal: bool) {
        let Variant { flags, literal_flag, .. } = self.variant;
        if self.flags_used == self.variant.flag_bits() {
            (self.flags_at, self.flags_used) = (self.stream.len(), 0);
            self.stream.resize(self.flags_at + usize::from(flags.size), 0);
        }
        let shift = self.variant.flag_shift(self.flags_used) as usize;
        let byte = if flags.is_big_endian { usize::from(flags.size) - 1 - shift / 8 } else { shift / 8 };
        self.stream[self.flags_at + byte] |= u8::from(is_literal == (*literal_flag == 1)) << (shift % 8);
        self.flags_used += 1;
    }

    fn literals(&mut self, bytes: &[u8]) {
        let run = self.variant.literals.as_ref();
        for part in bytes.chunks(run.map_or(1, |run| run.length.most() + 1)) {
            match run {
                Some(run) => run.write(part.len() - 1, 0, &mut self.stream),
                None => self.flag(true),
            }
            self.stream.extend(part);
        }
    }

    fn token(&mut self, length: usize, distance: usize) {
        if self.variant.literals.is_none() {
            self.flag(false);
        }
        self.variant.pattern.write(length, distance, &mut self.stream);
    }
}
