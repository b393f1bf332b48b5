//! GIM: nested blocks, of which a picture's hold an image and a palette.

use super::canvas::{Unreadable, check_size};
use super::stored::{Stored, StoredPalette};
use super::{Format, Texture};

const PICTURE: u32 = 3;
const IMAGE: u32 = 4;
const PALETTE: u32 = 5;
const BLOCK_HEADER: usize = 16;
const MOST_LEVELS: u32 = 16;

struct Reader<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
    most: usize,
}

/// Each frame of each image, and the file's size.
pub(super) fn read(bytes: &[u8], most: usize) -> Result<(Vec<Stored>, usize), Unreadable> {
    let reader = Reader { bytes, is_big_endian: bytes.starts_with(b"."), most };
    let end = BLOCK_HEADER + reader.number(BLOCK_HEADER + 4, 4)? as usize;
    // The frames of each picture's image, and those of its palette.
    let mut pictures: Vec<[Vec<Stored>; 2]> = vec![Default::default()];
    let (mut at, mut count) = (BLOCK_HEADER, 0);
    while at + BLOCK_HEADER <= end {
        let (kind, next) = (reader.number(at, 2)?, reader.number(at + 8, 4)? as usize);
        match (kind, pictures.last_mut()) {
            (PICTURE, _) => pictures.push(Default::default()),
            (IMAGE | PALETTE, Some(parts)) => {
                let frames = reader.frames(at + reader.number(at + 12, 4)? as usize)?;
                count += frames.len();
                parts[usize::from(kind == PALETTE)].extend(frames);
            }
            _ => {}
        }
        if count.max(pictures.len()) > most {
            return Err(Unreadable::Damaged(format!("it has more than {most} pictures")));
        }
        if next < BLOCK_HEADER {
            break;
        }
        at += next;
    }
    let mut all = Vec::new();
    for [images, palettes] in pictures {
        let is_paired = images.len() == palettes.len();
        for (index, mut image) in images.into_iter().enumerate() {
            let palette = palettes.get(if is_paired { index } else { 0 });
            if let (Format::Indexed(bits), Some(Stored { texture, at, smaller, .. })) = (image.texture.format, palette)
            {
                if matches!(texture.format, Format::Indexed(_) | Format::Dxt(_)) {
                    return Err(Unreadable::Damaged(format!("its palette is of {}", texture.format.name())));
                }
                let count = texture.width as usize;
                let is_shared = !is_paired || !smaller.is_empty() || count > 1 << bits.min(16);
                image.palette = Some(StoredPalette { is_shared, ..StoredPalette::new(*at, texture.format, count) });
            }
            all.push(image);
        }
    }
    // Some writers state a size that the last block does not fill.
    Ok((all, end.min(bytes.len())))
}

impl Reader<'_> {
    fn number(&self, at: usize, size: usize) -> Result<u32, Unreadable> {
        let stored = self.bytes.get(at..at + size).ok_or(Unreadable::CutShort)?.iter();
        let add = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
        Ok(if self.is_big_endian { stored.fold(0, add) } else { stored.rev().fold(0, add) })
    }

    /// Of the image or palette whose header is here.
    fn frames(&self, header: usize) -> Result<Vec<Stored>, Unreadable> {
        let half = |at: usize| self.number(header + at, 2);
        let offset = |at: usize| self.number(at, 4).map(|offset| header + offset as usize);
        // The field with the bits of a pixel is wrong in some files.
        let format = half(4)?;
        let format = Format::from_ge(format).ok_or(Unreadable::Damaged(format!("pixel format {format} is unknown")))?;
        let (is_swizzled, width, height, alignment) = (half(6)? == 1, half(8)?, half(10)?, half(14)?.max(1));
        check_size(width, height)?;
        let (levels, frames) = (half(0x2A)?.max(1), half(0x2E)?.max(1) as usize);
        if levels > MOST_LEVELS || frames > self.most {
            return Err(Unreadable::Damaged(format!("it claims {frames} frames of {levels} levels")));
        }
        let texture = |level: u32| {
            let [width, height] = [width, height].map(|side| side.div_ceil(1 << level));
            let plain = Texture::plain(format, width, height, width);
            match format {
                Format::Dxt(_) => plain,
                _ => Texture { row_bits: plain.row_bits.next_multiple_of(8 * alignment), is_swizzled, ..plain },
            }
        };
        let (table, first) = (offset(header + 0x18)?, offset(header + 0x1C)?);
        let start = |frame: usize, level: u32| match frame * levels as usize + level as usize {
            0 => Ok(first),
            entry => offset(table + 4 * entry),
        };
        let frame = |frame: usize| {
            let smaller = (1..levels).map(|level| Ok((texture(level), start(frame, level)?)));
            Ok(Stored { smaller: smaller.collect::<Result<_, _>>()?, ..Stored::new(texture(0), start(frame, 0)?) })
        };
        (0..frames).map(frame).collect()
    }
}
