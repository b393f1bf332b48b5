//! Where each pixel's number lies among a texture's bytes.

use super::{Format, Palette, Picture, Rgba, dxt};
use crate::bytes::little_endian;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    /// From one row to the next.
    pub row_bits: u32,
    pub is_swizzled: bool,
    /// Without one, indices are shades of grey.
    pub palette: Option<Palette>,
    /// The GE keeps the left pixel in a byte's low bits; fonts drawn by the CPU often do the opposite.
    pub is_high_bit_first: bool,
}

impl Texture {
    /// `stride` is in pixels.
    pub fn plain(format: Format, width: u32, height: u32, stride: u32) -> Self {
        let stride = if matches!(format, Format::Dxt(_)) { stride.next_multiple_of(4) } else { stride };
        let row_bits = (stride * format.bits()).next_multiple_of(8);
        Self { format, width, height, row_bits, is_swizzled: false, palette: None, is_high_bit_first: false }
    }

    pub fn size_in_bytes(&self) -> usize {
        let (row_bits, height) = (self.row_bits as usize, self.height as usize);
        match self.format {
            Format::Dxt(_) => row_bits * height.next_multiple_of(4) / 8,
            _ if self.is_swizzled => row_bits.div_ceil(8).next_multiple_of(16) * height.next_multiple_of(8),
            _ => (row_bits * height).div_ceil(8),
        }
    }

    /// The bytes of a pixel or of its DXT block, and how far up the pixel lies in them.
    pub(super) fn place(&self, x: u32, y: u32) -> (Range<usize>, u32) {
        let [x, y, bits, row_bits] = [x, y, self.format.bits(), self.row_bits].map(|number| number as usize);
        if let Format::Dxt(_) = self.format {
            let block = y / 4 * row_bits / 2 + x / 4 * bits * 2;
            return (block..block + bits * 2, 0);
        }
        let column = x * bits / 8;
        let bit = match self.is_swizzled {
            true => {
                8 * ((y / 8 * row_bits.div_ceil(128) + column / 16) * 128 + y % 8 * 16 + column % 16) + x * bits % 8
            }
            false => y * row_bits + x * bits,
        };
        let shift = if self.is_high_bit_first && bits < 8 { 8 - bits - bit % 8 } else { bit % 8 };
        (bit / 8..bit / 8 + bits.div_ceil(8), shift as u32)
    }

    fn most(&self) -> u32 {
        u32::MAX >> (32 - self.format.bits())
    }

    pub(super) fn value(&self, bytes: &[u8], x: u32, y: u32) -> Option<u32> {
        let (range, shift) = self.place(x, y);
        Some(little_endian(bytes.get(range)?) >> shift & self.most())
    }

    pub(super) fn set_value(&self, bytes: &mut [u8], x: u32, y: u32, value: u32) {
        let (range, shift) = self.place(x, y);
        if let Some(stored) = bytes.get_mut(range) {
            let new = little_endian(stored) & !(self.most() << shift) | value << shift;
            stored.copy_from_slice(&new.to_le_bytes()[..stored.len()]);
        }
    }

    pub(super) fn colour(&self, value: u32) -> Rgba {
        match (self.format, &self.palette) {
            (Format::Indexed(_), Some(palette)) => palette.colour(value),
            (Format::Indexed(_), None) => {
                let grey = (u64::from(value) * 255 / u64::from(self.most())) as u8;
                [grey, grey, grey, 255]
            }
            (format, _) => format.colour(value),
        }
    }

    /// A pixel that `bytes` does not reach is transparent.
    pub fn pixel(&self, bytes: &[u8], x: u32, y: u32) -> Rgba {
        let colour = match self.format {
            Format::Dxt(kind) => {
                bytes.get(self.place(x, y).0).map(|block| dxt::pixel(kind, block, (y % 4 * 4 + x % 4) as usize))
            }
            _ => self.value(bytes, x, y).map(|value| self.colour(value)),
        };
        colour.unwrap_or_default()
    }

    pub fn decode(&self, bytes: &[u8]) -> Picture {
        Picture::from_fn(self.width, self.height, |x, y| self.pixel(bytes, x, y))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_pixel(name: &str, bytes: &[u8]) -> Rgba {
        Texture::plain(Format::named(name).unwrap(), 4, 4, 4).pixel(bytes, 0, 0)
    }

    #[test]
    fn red_is_in_the_low_bits() {
        assert_eq!(first_pixel("565", &[0x1F, 0]), [255, 0, 0, 255]);
        assert_eq!(first_pixel("5551", &[0xE0, 0x83]), [0, 255, 0, 255]);
        assert_eq!(first_pixel("4444", &[0x21, 0x43]), [0x11, 0x22, 0x33, 0x44]);
        assert_eq!(first_pixel("8888", &[1, 2, 3, 4]), [1, 2, 3, 4]);
        assert_eq!(first_pixel("index2", &[0b01]), [85, 85, 85, 255]);
    }

    #[test]
    fn a_dxt_texture_is_stored_in_whole_blocks() {
        assert_eq!(Texture::plain(Format::Dxt(1), 6, 7, 6).size_in_bytes(), 4 * 8);
    }

    #[test]
    fn dxt_blocks_mix_their_two_colours() {
        let colours = [2, 0, 0, 0, 0x00, 0xF8, 0x1F, 0x00];
        assert_eq!(first_pixel("dxt1", &colours), [165, 0, 82, 255]);
        assert_eq!(first_pixel("dxt1", &[3, 0, 0, 0, 0x1F, 0x00, 0x00, 0xF8]), [0; 4]);
        assert_eq!(first_pixel("dxt3", &[colours, [7, 0, 0, 0, 0, 0, 0, 0]].concat()), [165, 0, 82, 0x70]);
        assert_eq!(first_pixel("dxt5", &[colours, [2, 0, 0, 0, 0, 0, 210, 0]].concat()), [165, 0, 82, 180]);
    }

    #[test]
    fn a_palette_mode_shifts_masks_and_offsets_the_index() {
        let bytes: Vec<u8> = (0..=255).flat_map(|level| [level, 0, 0, 255]).collect();
        let palette = Palette::new(&bytes, Format::Rgba8888, Some(2 << 16 | 0x0F << 8 | 4 << 2 | 3));
        assert_eq!(palette.colour(0xABC)[0], 0x2B);
    }
}
