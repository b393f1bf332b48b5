//! Finds repeats, for the packers of the LZ77 family.

use std::ops::RangeInclusive;

const HASH_BITS: u32 = 15;
/// How many earlier places are compared before the best so far is taken.
const LONGEST_CHAIN: usize = 96;
/// A match this long is not worth improving on.
const GOOD_ENOUGH: usize = 258;

pub struct Limits {
    pub length: RangeInclusive<usize>,
    pub distance: RangeInclusive<usize>,
}

#[derive(Clone, Copy)]
pub enum Token {
    Literal(u8),
    Match { length: usize, distance: usize },
}

struct Finder<'a> {
    bytes: &'a [u8],
    limits: &'a Limits,
    /// By hash, the latest place plus one.
    latest: Vec<u32>,
    /// By place, the one before it with the same hash, plus one.
    earlier: Vec<u32>,
    indexed: usize,
    key_mask: u32,
}

/// Gives `emit` each token and its offset. No match reaches before the first byte.
pub fn parse(bytes: &[u8], limits: &Limits, mut emit: impl FnMut(usize, Token)) {
    let window = (*limits.distance.end()).min(bytes.len()) + 1;
    let mut finder = Finder {
        bytes,
        limits,
        latest: vec![0; 1 << HASH_BITS],
        earlier: vec![0; window.next_power_of_two()],
        indexed: 0,
        key_mask: if *limits.length.start() < 3 { 0xFFFF } else { 0xFF_FFFF },
    };
    let shortest = (*limits.length.start()).max(2);
    let mut at = 0;
    let mut found = None;
    while at < bytes.len() {
        let Some((length, distance)) = found.take().or_else(|| finder.longest(at, shortest)) else {
            emit(at, Token::Literal(bytes[at]));
            at += 1;
            continue;
        };
        // A literal now pays for itself if a longer match begins at the next byte.
        found = (length < GOOD_ENOUGH).then(|| finder.longest(at + 1, length + 1)).flatten();
        emit(at, if found.is_some() { Token::Literal(bytes[at]) } else { Token::Match { length, distance } });
        at += if found.is_some() { 1 } else { length };
    }
}

impl Finder<'_> {
    fn hash(&self, at: usize) -> usize {
        let key = match self.bytes[at..].first_chunk() {
            Some(word) => u32::from_le_bytes(*word),
            None => crate::bytes::little_endian(&self.bytes[at..]),
        };
        ((key & self.key_mask).wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize
    }

    /// The length and distance of the longest match of at least `shortest` bytes.
    fn longest(&mut self, at: usize, shortest: usize) -> Option<(usize, usize)> {
        let wanted = &self.bytes[at..self.bytes.len().min(at.saturating_add(*self.limits.length.end()))];
        if wanted.len() < shortest {
            return None;
        }
        let mask = self.earlier.len() - 1;
        while self.indexed + self.limits.distance.start() <= at {
            let hash = self.hash(self.indexed);
            self.earlier[self.indexed & mask] = std::mem::replace(&mut self.latest[hash], self.indexed as u32 + 1);
            self.indexed += 1;
        }
        let earliest = at.saturating_sub(*self.limits.distance.end());
        let mut best = None;
        let mut to_beat = shortest - 1;
        let mut next = self.latest[self.hash(at)] as usize;
        for _ in 0..LONGEST_CHAIN {
            if next <= earliest {
                break;
            }
            let place = next - 1;
            if self.bytes[place + to_beat] == wanted[to_beat] {
                let length = common_length(&self.bytes[place..], wanted);
                if length > to_beat {
                    best = Some((length, at - place));
                    to_beat = length;
                    if length >= wanted.len().min(GOOD_ENOUGH) {
                        break;
                    }
                }
            }
            next = self.earlier[place & mask] as usize;
        }
        best
    }
}

/// How many bytes the two begin with in common.
pub fn common_length(one: &[u8], other: &[u8]) -> usize {
    let mut length = 0;
    for (ours, theirs) in one.as_chunks().0.iter().zip(other.as_chunks().0) {
        let difference = u64::from_le_bytes(*ours) ^ u64::from_le_bytes(*theirs);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length + one[length..].iter().zip(&other[length..]).take_while(|(ours, theirs)| ours == theirs).count()
}
