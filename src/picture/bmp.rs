//! BMP without compression. It is changed in place, since a game's own loader may know only that one header.

use super::canvas::{Unreadable, check_size};
use super::stored::{Stored, StoredPalette};
use super::{Alpha, Format, Texture};
use crate::bytes::little_endian;

const FILE_HEADER: usize = 14;
const OLDEST_HEADER: usize = 12;
const WITH_MASKS: u32 = 3;

pub(super) fn read(bytes: &[u8]) -> Result<(Vec<Stored>, usize), Unreadable> {
    let number = |at: usize, size: usize| bytes.get(at..at + size).map(little_endian).ok_or(Unreadable::CutShort);
    let (start, header) = (number(10, 4)? as usize, number(FILE_HEADER, 4)? as usize);
    if ![OLDEST_HEADER, 40, 52, 56, 108, 124].contains(&header) || start < FILE_HEADER + header {
        return Err(Unreadable::Damaged("its header is not a BMP's".into()));
    }
    let is_oldest = header == OLDEST_HEADER;
    let (width, height, bits, compression) = match is_oldest {
        true => (number(18, 2)?, number(20, 2)? as i32, number(24, 2)?, 0),
        false => (number(18, 4)?, number(22, 4)? as i32, number(28, 2)?, number(30, 4)?),
    };
    check_size(width, height.unsigned_abs())?;
    let red = (compression == WITH_MASKS).then(|| number(54, 4)).transpose()?;
    let has_alpha = compression == WITH_MASKS && header >= 56 && number(66, 4)? != 0;
    let (format, is_blue_first) = match (bits, red) {
        _ if ![0, WITH_MASKS].contains(&compression) => return Err(Unreadable::Damaged("it is compressed".into())),
        (1 | 2 | 4 | 8, None) => (Format::Indexed(bits), true),
        (16, None | Some(0x7C00)) => (Format::Rgba5551, true),
        (16, Some(0xF800)) => (Format::Rgb565, true),
        (16, Some(0x0F00)) => (Format::Rgba4444, true),
        (24, None) => (Format::Rgb888, true),
        (32, None | Some(0xFF_0000 | 0xFF)) => (Format::Rgba8888, red != Some(0xFF)),
        _ => return Err(Unreadable::Damaged(format!("its pixels of {bits} bits are of an unknown kind"))),
    };
    let plain = Texture::plain(format, width, height.unsigned_abs(), width);
    let texture = Texture { row_bits: plain.row_bits.next_multiple_of(32), is_high_bit_first: true, ..plain };
    let entry = if is_oldest { Format::Rgb888 } else { Format::Rgba8888 };
    let colours = (start - FILE_HEADER - header) / (entry.bits() as usize / 8);
    let palette =
        (bits <= 8 && colours > 0).then(|| StoredPalette::new(FILE_HEADER + header, entry, colours.min(1 << bits)));
    // The fourth byte of a plain 32-bit file is alpha to many programs. Where it is 0 all over, it is ignored later.
    let alpha = if has_alpha || bits == 32 && red.is_none() { Alpha::Stored } else { Alpha::Ignored };
    Ok((vec![Stored { palette, alpha, is_blue_first, is_flipped: height > 0, ..Stored::new(texture, start) }], 0))
}
