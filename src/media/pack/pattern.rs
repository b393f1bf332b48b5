//! Where the bits of an LZSS match lie, written byte by byte as `dddddddd DDDDllll`.
//!
//! `l` is the length and `d` the distance. Where a number is split, capitals are its high bits.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    pub text: String,
    pub size: usize,
    pub length: Bits,
    pub distance: Bits,
    /// The bits that are written as 0 or 1, and those of them that are 1.
    fixed: (u32, u32),
}

/// The masks of a number's low and high parts, in bytes that are read as big-endian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bits(u32, u32);

impl Bits {
    pub fn most(self) -> usize {
        (1 << (self.0 | self.1).count_ones()) - 1
    }

    pub fn get(self, token: u32) -> usize {
        let part = |mask: u32| (token & mask).checked_shr(mask.trailing_zeros()).unwrap_or(0) as usize;
        part(self.0) | part(self.1) << self.0.count_ones()
    }

    fn put(self, value: usize) -> u32 {
        let part = |mask: u32, value: usize| (value as u32).checked_shl(mask.trailing_zeros()).unwrap_or(0) & mask;
        part(self.0, value) | part(self.1, value >> self.0.count_ones())
    }
}

impl Pattern {
    /// The token that `bytes` begin with, if it has this pattern's fixed bits.
    pub fn read(&self, bytes: &[u8]) -> Option<u32> {
        let token = bytes.get(..self.size)?.iter().fold(0, |token, byte| token << 8 | u32::from(*byte));
        (token & self.fixed.0 == self.fixed.1).then_some(token)
    }

    pub fn write(&self, length: usize, distance: usize, stream: &mut Vec<u8>) {
        let token = self.fixed.1 | self.length.put(length) | self.distance.put(distance);
        stream.extend(&token.to_be_bytes()[4 - self.size..]);
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let letters = text.replace(' ', "");
        let mask = |letter| letters.chars().fold(0u32, |mask, it| mask << 1 | u32::from(it == letter));
        let [low_length, high_length, low_distance, high_distance, zeros, ones] =
            ['l', 'L', 'd', 'D', '0', '1'].map(mask);
        let parts = [low_length, high_length, low_distance, high_distance];
        let is_one_run =
            |mask: &u32| *mask == 0 || mask.count_ones() + mask.leading_zeros() + mask.trailing_zeros() == 32;
        let is_known = letters.chars().all(|letter| "lLdD01".contains(letter));
        if ![8, 16, 24, 32].contains(&letters.len()) || !is_known || !parts.iter().all(is_one_run) {
            return Err(format!("`{text}` is not 1 to 4 bytes of l, L, d, D, 0 and 1, with each letter in one run"));
        }
        let (length, distance) = (Bits(low_length, high_length), Bits(low_distance, high_distance));
        if length.most() > 0xFFFF || distance.most() > 0xFF_FFFF {
            return Err(format!("`{text}` has more than 16 bits of length or 24 of distance"));
        }
        Ok(Self { size: letters.len() / 8, length, distance, fixed: (zeros | ones, ones), text })
    }
}
