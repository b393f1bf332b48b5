//! CRI's compression. Its bits are read from the last byte backward, and give the file from its end.

use super::matches::{self, Limits, Token};
use super::{Unpacked, check_size};
use crate::bytes::u32_at;
use crate::error::Result;
use crate::media::damaged;

pub const MAGIC: &[u8] = b"CRILAYLA";
const HEADER: usize = 16;
/// The file's first bytes follow the stream as they are.
const RAW: usize = 256;
const SHORTEST: usize = 3;
const DISTANCE_BITS: u32 = 13;
/// The widths of a length's first fields. The rest have 8 bits.
const LENGTH_BITS: [u32; 3] = [2, 3, 5];
/// Lets a short match be copied as one block.
const BLOCK: usize = 16;

struct Bits<'a> {
    stream: &'a [u8],
    used: usize,
}

impl Bits<'_> {
    /// At least the next 56 bits, from the top. Zeros follow the last.
    fn peek(&self) -> u64 {
        let rest = &self.stream[..self.stream.len().saturating_sub(self.used / 8)];
        let word = rest.last_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[8 - rest.len()..].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(word) << (self.used % 8)
    }

    fn take(&mut self, count: u32) -> usize {
        let value = self.peek() >> (64 - count);
        self.used += count as usize;
        value as usize
    }
}

/// Older packers leave the magic as zeros, so it is not checked.
pub fn unpack(packed: &[u8]) -> Result<Unpacked> {
    let wrong = |why: &str| damaged("CRILAYLA stream", why);
    let (size, length) = u32_at(packed, 8).zip(u32_at(packed, 12)).ok_or_else(|| wrong("it has no header"))?;
    let (size, used) = (size as usize, HEADER + length as usize + RAW);
    let body = packed.get(HEADER..used).ok_or_else(|| wrong("it is cut short"))?;
    check_size(size + RAW)?;
    let (stream, raw) = body.split_at(length as usize);
    let mut bits = Bits { stream, used: 0 };
    let mut bytes = vec![0; RAW + size];
    let end = bytes.len();
    let mut at = end;
    while at > RAW {
        let word = bits.peek();
        if word >> 63 == 0 {
            at -= 1;
            bytes[at] = (word >> 55) as u8;
            bits.used += 9;
            if bits.used > 8 * stream.len() {
                return Err(wrong("it ends before its stated size"));
            }
            continue;
        }
        let distance = (word << 1 >> (64 - DISTANCE_BITS)) as usize + SHORTEST;
        let fields = [word >> 48 & 3, word >> 45 & 7, word >> 40 & 31].map(|field| field as usize);
        let (mut length, width) = match fields {
            [3, 7, third] => (10 + third, 10),
            [3, second, _] => (3 + second, 5),
            [first, ..] => (first, 2),
        };
        bits.used += 1 + DISTANCE_BITS as usize + width;
        let mut goes_on = length == 41;
        while goes_on {
            let field = bits.take(8);
            length += field;
            goes_on = field == 255;
        }
        if at + distance > end {
            return Err(wrong("a match reaches outside the file"));
        }
        let start = at.saturating_sub(length + SHORTEST).max(RAW);
        if distance >= BLOCK && at - start <= BLOCK {
            bytes.copy_within(at + distance - BLOCK..at + distance, at - BLOCK);
        } else {
            // What was copied repeats the pattern, so each round can copy twice as much.
            let source_end = at + distance;
            while at > start {
                let count = (source_end - at).min(at - start);
                bytes.copy_within(source_end - count..source_end, at - count);
                at -= count;
            }
        }
        at = start;
    }
    bytes[..RAW].copy_from_slice(raw);
    Ok(Unpacked::new(bytes, used))
}

/// `None` for a file too short to have anything after its raw start.
pub fn pack(plain: &[u8]) -> Option<Vec<u8>> {
    let (raw, rest) = plain.split_at_checked(RAW)?;
    let backward: Vec<u8> = rest.iter().rev().copied().collect();
    let mut stream = Vec::with_capacity(rest.len() / 2);
    let (mut pending, mut pending_bits) = (0u64, 0);
    let mut put = |value: usize, count: u32| {
        pending = pending << count | value as u64;
        pending_bits += count;
        while pending_bits >= 8 {
            pending_bits -= 8;
            stream.push((pending >> pending_bits) as u8);
        }
    };
    let limits = Limits { length: SHORTEST..=usize::MAX, distance: SHORTEST..=SHORTEST + (1 << DISTANCE_BITS) - 1 };
    matches::parse(&backward, &limits, |_, token| match token {
        Token::Literal(byte) => put(byte.into(), 9),
        Token::Match { length, distance } => {
            put(1 << DISTANCE_BITS | (distance - SHORTEST), 1 + DISTANCE_BITS);
            let mut left = length - SHORTEST;
            for width in LENGTH_BITS.into_iter().chain(std::iter::repeat(8)) {
                let most = (1 << width) - 1;
                put(left.min(most), width);
                let Some(rest) = left.checked_sub(most) else { break };
                left = rest;
            }
        }
    });
    put(0, 7);
    // CRI's decoder reads whole words, and others read ahead.
    stream.resize((stream.len() + 4).next_multiple_of(4), 0);
    stream.reverse();
    Some([MAGIC, &(rest.len() as u32).to_le_bytes(), &(stream.len() as u32).to_le_bytes(), &stream, raw].concat())
}
