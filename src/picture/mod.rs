//! Decodes the GE's texture and frame-buffer formats, and writes PNG.

use crate::bytes::little_endian;
use crate::error::Result;

pub type Rgba = [u8; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Rgb565,
    Rgba5551,
    Rgba4444,
    Rgba8888,
    Rgb888,
    /// Bits for each index.
    Indexed(u32),
    /// 1, 3 or 5.
    Dxt(u32),
}

impl Format {
    /// The GE's numbering, which frame buffers and palettes share.
    pub fn from_ge(number: u32) -> Option<Self> {
        use Format::*;
        let all = [
            Rgb565,
            Rgba5551,
            Rgba4444,
            Rgba8888,
            Indexed(4),
            Indexed(8),
            Indexed(16),
            Indexed(32),
            Dxt(1),
            Dxt(3),
            Dxt(5),
        ];
        all.get(number as usize).copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = (0..).map_while(Self::from_ge).chain([Self::Rgb888, Self::Indexed(1), Self::Indexed(2)]);
        all.into_iter().find(|format| format.name() == name)
    }

    pub fn name(self) -> String {
        match self {
            Self::Rgb565 => "565".into(),
            Self::Rgba5551 => "5551".into(),
            Self::Rgba4444 => "4444".into(),
            Self::Rgba8888 => "8888".into(),
            Self::Rgb888 => "888".into(),
            Self::Indexed(bits) => format!("index{bits}"),
            Self::Dxt(kind) => format!("dxt{kind}"),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Rgb565 | Self::Rgba5551 | Self::Rgba4444 => 16,
            Self::Rgba8888 => 32,
            Self::Rgb888 => 24,
            Self::Indexed(bits) => bits,
            Self::Dxt(kind) => {
                if kind == 1 {
                    4
                } else {
                    8
                }
            }
        }
    }

    fn colour(self, value: u32) -> Rgba {
        let widths = match self {
            Self::Rgb565 => [5, 6, 5, 0],
            Self::Rgba5551 => [5, 5, 5, 1],
            Self::Rgba4444 => [4, 4, 4, 4],
            Self::Rgb888 => [8, 8, 8, 0],
            _ => return value.to_le_bytes(),
        };
        let mut rest = value;
        widths.map(|width| {
            let most = (1 << width) - 1;
            let level = rest & most;
            rest >>= width;
            (level * 255 + most / 2).checked_div(most).unwrap_or(255) as u8
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette {
    pub colours: Vec<Rgba>,
    /// The GE's CLUT format register, which also shifts, masks and offsets each index.
    pub mode: Option<u32>,
}

impl Palette {
    pub fn new(bytes: &[u8], format: Format, mode: Option<u32>) -> Self {
        let entries = bytes.chunks_exact(format.bits() as usize / 8);
        Self { colours: entries.map(|entry| format.colour(little_endian(entry))).collect(), mode }
    }

    fn colour(&self, index: u32) -> Rgba {
        let index =
            self.mode.map_or(index, |mode| index >> (mode >> 2 & 31) & mode >> 8 & 0xFF | (mode >> 16 & 31) << 4);
        self.colours.get(index as usize).copied().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    /// Pixels from one row to the next.
    pub stride: u32,
    pub is_swizzled: bool,
    /// Without one, indices are shades of grey.
    pub palette: Option<Palette>,
    /// The GE keeps the left pixel in a byte's low bits; fonts drawn by the CPU often do the opposite.
    pub is_high_bit_first: bool,
}

impl Texture {
    pub fn plain(format: Format, width: u32, height: u32, stride: u32) -> Self {
        Self { format, width, height, stride, is_swizzled: false, palette: None, is_high_bit_first: false }
    }

    pub fn size_in_bytes(&self) -> u32 {
        let row = (self.stride * self.format.bits()).div_ceil(8);
        match self.format {
            Format::Dxt(_) => {
                self.stride.next_multiple_of(4) * self.height.next_multiple_of(4) * self.format.bits() / 8
            }
            _ if self.is_swizzled => row.next_multiple_of(16) * self.height.next_multiple_of(8),
            _ => row * self.height,
        }
    }

    /// A pixel that `bytes` does not reach is transparent.
    pub fn pixel(&self, bytes: &[u8], x: u32, y: u32) -> Rgba {
        let bits = self.format.bits();
        if let Format::Dxt(kind) = self.format {
            let block = (y / 4 * self.stride.div_ceil(4) + x / 4) * bits * 2;
            let block = bytes.get(block as usize..(block + bits * 2) as usize);
            return block.map_or([0; 4], |block| dxt_pixel(kind, block, (y % 4 * 4 + x % 4) as usize));
        }
        let row = (self.stride * bits).div_ceil(8);
        let column = x * bits / 8;
        let offset = match self.is_swizzled {
            true => (y / 8 * row.div_ceil(16) + column / 16) * 128 + y % 8 * 16 + column % 16,
            false => y * row + column,
        };
        let Some(stored) = bytes.get(offset as usize..(offset + bits.div_ceil(8)) as usize) else { return [0; 4] };
        let shift = if self.is_high_bit_first && bits < 8 { 8 - bits - x * bits % 8 } else { x * bits % 8 };
        let most = u32::MAX >> (32 - bits);
        let value = little_endian(stored) >> shift & most;
        match (self.format, &self.palette) {
            (Format::Indexed(_), Some(palette)) => palette.colour(value),
            (Format::Indexed(_), None) => {
                let grey = (u64::from(value) * 255 / u64::from(most)) as u8;
                [grey, grey, grey, 255]
            }
            (format, _) => format.colour(value),
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Picture {
        Picture::from_fn(self.width, self.height, |x, y| self.pixel(bytes, x, y))
    }
}

/// The PSP stores a block's indices before its colours, and alpha last.
fn dxt_pixel(kind: u32, block: &[u8], pixel: usize) -> Rgba {
    let [first, second] = [4, 6].map(|at| little_endian(&block[at..at + 2]));
    let [a, b] = [first, second].map(|colour| [colour >> 8 & 0xF8, colour >> 3 & 0xFC, colour << 3 & 0xF8]);
    let index = block[pixel / 4] >> (pixel % 4 * 2) & 3;
    let (of_a, of_b) = match (index, first > second) {
        (0, _) => (1, 0),
        (1, _) => (0, 1),
        (2, true) => (2, 1),
        (2, false) => (1, 1),
        (_, true) => (1, 2),
        (_, false) => (0, 0),
    };
    let alpha = match kind {
        1 => {
            if of_a + of_b == 0 {
                0
            } else {
                255
            }
        }
        3 => u32::from(block[8 + pixel / 2] >> (pixel % 2 * 4) & 15) << 4,
        _ => {
            let indices = block[8..14].iter().rev().fold(0u64, |all, byte| all << 8 | u64::from(*byte));
            let a = u32::from(block[14]);
            let b = u32::from(block[15]);
            match (indices >> (pixel * 3) & 7) as u32 {
                0 => a,
                1 => b,
                step if a > b => (a * (8 - step) + b * (step - 1)) / 7,
                step @ 2..=5 => (a * (6 - step) + b * (step - 1)) / 5,
                step => (step - 6) * 255,
            }
        }
    };
    let mix = |channel: usize| (a[channel] * of_a + b[channel] * of_b).checked_div(of_a + of_b).unwrap_or(0);
    [mix(0), mix(1), mix(2), alpha].map(|level| level as u8)
}

pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Rgba>,
}

impl Picture {
    pub fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Rgba) -> Self {
        Self { width, height, pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect() }
    }

    pub fn zoomed(&self, factor: u32) -> Self {
        Self::from_fn(self.width * factor, self.height * factor, |x, y| {
            self.pixels[(y / factor * self.width + x / factor) as usize]
        })
    }

    /// Over dark grey, because a viewer may show white glyphs on a white page.
    pub fn flattened(&self) -> Self {
        let over =
            |level: u8, alpha: u8| ((u32::from(level) * u32::from(alpha) + 48 * u32::from(255 - alpha)) / 255) as u8;
        Self {
            pixels: self.pixels.iter().map(|&[r, g, b, a]| [over(r, a), over(g, a), over(b, a), 255]).collect(),
            ..*self
        }
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        written.map_err(|error| error!(Internal, "cannot encode a PNG: {error}"))?;
        Ok(file)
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
