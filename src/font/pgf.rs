//! PGF, the firmware's kind of font: tables of metrics, and glyphs packed bit by bit.

use super::codes::own_bytes;
use super::{Font, Glyph};
use crate::bytes::{u16_at, u32_at};
use crate::error::Result;
use crate::picture::Picture;
use crate::text::Encoding;

/// At byte 4.
pub(super) const MAGIC: &[u8] = b"PGF0";
const FIRST_CODE: usize = 0xB6;
const ASCENDER: usize = 0xD4;
const TABLE_LENGTHS: usize = 0x102;
const SHADOW_MAP: usize = 0x16C;
/// In revision 3: the lengths of two tables that follow the shadow map.
const EXTRA_TABLES: [usize; 2] = [0x18C, 0x194];
/// For each of a glyph's four metrics, the flag that says it is an index into that table.
const INDEXED: [u32; 4] = [4, 8, 16, 32];
const IN_ROWS: u32 = 1;
/// Far above what all the glyphs of a real font come to.
const MOST_PIXELS: usize = 1 << 26;

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    /// The lowest first.
    fn take(&mut self, count: usize) -> Option<u32> {
        let stored = self.bytes.get(self.at / 8..(self.at + count).div_ceil(8)).filter(|_| count <= 32)?;
        let value = stored.iter().rev().fold(0u64, |value, byte| value << 8 | u64::from(*byte)) >> (self.at % 8);
        self.at += count;
        Some((value & ((1 << count) - 1)) as u32)
    }

    fn signed(&mut self) -> Option<i32> {
        self.take(7).map(|value| (value as i32) << 25 >> 25)
    }
}

/// With each glyph under the bytes that `encoding` has for its character.
pub(super) fn read(bytes: &[u8], encoding: &Encoding) -> Result<Font> {
    font(bytes, encoding).ok_or_else(|| error!(ImageInvalid, "the PGF is damaged or cut short").then("Check the file."))
}

fn font(bytes: &[u8], encoding: &Encoding) -> Option<Font> {
    let word = |at: usize| u32_at(bytes, at).map(|word| word as usize);
    let packed_size = |count: usize, bits: usize| count.checked_mul(bits).map(|all| all.div_ceil(32) * 4);
    let (map_length, glyph_count, map_bits, pointer_bits) = (word(0x10)?, word(0x14)?, word(0x18)?, word(0x1C)?);
    let lengths = bytes.get(TABLE_LENGTHS..TABLE_LENGTHS + 4)?.iter().map(|length| 8 * usize::from(*length));
    let advances = usize::from(u16_at(bytes, 2)?) + lengths.clone().take(3).sum::<usize>();
    let mut map = usize::from(u16_at(bytes, 2)?)
        + lengths.sum::<usize>()
        + packed_size(word(SHADOW_MAP)?, word(SHADOW_MAP + 4)?)?;
    if word(8)? == 3 {
        map += 4 * EXTRA_TABLES.iter().map(|at| u16_at(bytes, *at).map(usize::from)).sum::<Option<usize>>()?;
    }
    let pointers = map + packed_size(map_length, map_bits)?;
    let glyphs = bytes.get(pointers + packed_size(glyph_count, pointer_bits)?..)?;
    let baseline = (word(ASCENDER)? as i32 / 64).clamp(1, 127);
    let mut font = Font { height: baseline as u32, ..Font::default() };
    let mut pixels = 0;
    for (index, code) in (0..map_length).zip(u32::from(u16_at(bytes, FIRST_CODE)?)..=0xFFFF) {
        let number = Bits { bytes, at: 8 * map + index * map_bits }.take(map_bits)? as usize;
        let text = char::from_u32(code).filter(|_| number < glyph_count).and_then(|it| own_bytes(encoding, it));
        let Some(text) = text else { continue };
        let start = Bits { bytes, at: 8 * pointers + number * pointer_bits }.take(pointer_bits)? as usize;
        let glyph = glyph(Bits { bytes: glyphs, at: 32 * start + 14 }, &bytes[advances..], baseline)?;
        pixels += glyph.picture.pixels.len();
        (pixels < MOST_PIXELS).then_some(())?;
        font.height = font.height.max((glyph.corner.1 + glyph.picture.height as i32).max(0) as u32);
        font.glyphs.insert(text, glyph);
    }
    Some(font)
}

fn glyph(mut bits: Bits, advances: &[u8], baseline: i32) -> Option<Glyph> {
    let (width, height, left, top) = (bits.take(7)?, bits.take(7)?, bits.signed()?, bits.signed()?);
    let flags = bits.take(6)?;
    bits.at += 16 + INDEXED[..3].iter().map(|flag| if flags & flag != 0 { 8 } else { 64 }).sum::<usize>();
    let advance = match flags & INDEXED[3] != 0 {
        true => u32_at(advances, 8 * bits.take(8)? as usize)?,
        false => (bits.take(32)?, bits.take(32)?).0,
    };
    let mut levels = Vec::new();
    while levels.len() < (width * height) as usize {
        // The last glyph of a file may end with its last run unfinished.
        match bits.take(4).unwrap_or(7) {
            run @ ..8 => levels.extend(vec![bits.take(4).unwrap_or(0); run as usize + 1]),
            run => levels.extend((run..16).map(|_| bits.take(4).unwrap_or(0))),
        }
    }
    let level = |x: u32, y: u32| levels[if flags & 3 == IN_ROWS { y * width + x } else { x * height + y } as usize];
    let picture = Picture::from_fn(width, height, |x, y| [255, 255, 255, level(x, y) as u8 * 17]);
    Some(Glyph { advance: advance.min(1 << 16), picture, corner: (left, baseline - top) })
}
