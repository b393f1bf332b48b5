//! TIM2: pictures one after another, each with its pixels and then its palette.

use super::canvas::{Unreadable, check_size};
use super::stored::{Stored, StoredPalette};
use super::{Format, Texture};
use crate::bytes::little_endian;

const PICTURE_HEADER: usize = 48;
/// From the start of a picture that has mipmaps.
const LEVEL_SIZES: usize = 64;
const FORMATS: [Format; 5] =
    [Format::Rgba5551, Format::Rgb888, Format::Rgba8888, Format::Indexed(4), Format::Indexed(8)];
const PALETTE_IN_ORDER: usize = 0x80;
const PALETTES_IN_PAIRS: usize = 0x40;

/// The pictures, and the file's size.
pub(super) fn read(bytes: &[u8], most: usize) -> Result<(Vec<Stored>, usize), Unreadable> {
    let number =
        |at: usize, size: usize| Ok(little_endian(bytes.get(at..at + size).ok_or(Unreadable::CutShort)?) as usize);
    let damaged = |why: &str| Unreadable::Damaged(why.into());
    let (alignment, count) = (number(5, 1)?, number(6, 2)?);
    if alignment > 1 || count > most {
        return Err(damaged("its header is not a TIM2's"));
    }
    let mut at = [16, 128][alignment];
    let mut pictures = Vec::new();
    for _ in 0..count {
        let (total, pixels_size, header) = (number(at, 4)?, number(at + 8, 4)?, number(at + 12, 2)?);
        let (colours, levels, palette_type) = (number(at + 14, 2)?, number(at + 17, 1)?, number(at + 18, 1)?);
        let format = *FORMATS.get(number(at + 19, 1)?.wrapping_sub(1)).ok_or(damaged("its pixel format is unknown"))?;
        let (width, height) = (number(at + 20, 2)? as u32, number(at + 22, 2)? as u32);
        check_size(width, height)?;
        let texture = |level: usize| {
            let [width, height] = [width, height].map(|side| (side >> level).max(1));
            Texture::plain(format, width, height, width)
        };
        if header < PICTURE_HEADER || total < header + pixels_size || pixels_size < texture(0).size_in_bytes() {
            return Err(damaged("its sizes do not agree"));
        }
        let mut picture = Stored::new(texture(0), at + header);
        let mut start = picture.at;
        for level in 1..levels.min(8) {
            start += number(at + LEVEL_SIZES + 4 * (level - 1), 4)?;
            picture.smaller.push((texture(level), start));
        }
        if let (Format::Indexed(bits), Some(of)) = (format, FORMATS[..3].get((palette_type & 0x3F).wrapping_sub(1))) {
            let is_interleaved =
                palette_type & PALETTE_IN_ORDER == 0 && (bits == 8 || palette_type & PALETTES_IN_PAIRS != 0);
            let palette = StoredPalette::new(at + header + pixels_size, *of, colours);
            picture.palette =
                (colours > 0).then_some(StoredPalette { is_interleaved, is_shared: colours > 1 << bits, ..palette });
        }
        pictures.push(picture);
        at += total;
    }
    Ok((pictures, at.min(bytes.len())))
}
