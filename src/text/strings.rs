//! Harvests the runs of memory that read as text.

use super::Encoding;
use std::ops::Range;

/// Ranges of at least `fewest` characters. A run goes on over line breaks and private glyphs.
pub fn runs<'a>(bytes: &'a [u8], encoding: &'a Encoding, fewest: usize) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = 0;
    let unit = encoding.unit_size();
    std::iter::from_fn(move || {
        while at < bytes.len() {
            // Most of RAM is zero.
            if bytes[at..].first_chunk() == Some(&[0; 16]) {
                at += 16;
                continue;
            }
            let start = at;
            let mut characters = 0;
            let rare = |at: usize| {
                let is_pair = matches!(encoding, Encoding::Cp949 | Encoding::Gbk | Encoding::Big5) && at > start;
                let (text, size, _) =
                    (is_pair && *bytes.get(at)? > 0x80).then(|| encoding.next_character(&bytes[at..]))?;
                text.map(|_| size)
            };
            while let Some(size) = common_size(&bytes[at..], encoding).or_else(|| rare(at)) {
                at += size;
                characters += 1;
            }
            if characters >= fewest {
                return Some(start..at);
            }
            at += unit;
        }
        None
    })
}

/// The size of the first character, if it is one that text is likely to have.
pub(super) fn common_size(bytes: &[u8], encoding: &Encoding) -> Option<usize> {
    match (encoding, bytes) {
        (Encoding::Utf16Le, [0x20..=0x7E | b'\n', 0, ..] | [_, 0x30 | 0x4E..=0x9F, ..] | [0x01..=0x9F, 0xFF, ..]) => {
            Some(2)
        }
        (Encoding::Utf16Le, _) => None,
        (Encoding::Utf16Be, [high, low, ..]) => common_size(&[*low, *high], &Encoding::Utf16Le),
        (Encoding::Table(_), [_, ..]) => {
            let (text, size, arguments) = encoding.next_character(bytes);
            text.filter(|_| !bytes.starts_with(&encoding.terminator())).map(|_| (size + arguments).min(bytes.len()))
        }
        (_, [0x20..=0x7E | b'\n', ..]) => Some(1),
        (Encoding::Cp932 | Encoding::FullWidth, [0x81..=0x9F | 0xE0..=0xFC, 0x40..=0x7E | 0x80..=0xFC, ..]) => Some(2),
        (Encoding::Cp932, [0xA1..=0xDF, ..]) => Some(1),
        (Encoding::EucJp, [0xA1..=0xA5 | 0xB0..=0xF4, 0xA1..=0xFE, ..])
        | (Encoding::Cp949, [0xA1..=0xA3 | 0xB0..=0xC8, 0xA1..=0xFE, ..])
        | (Encoding::Gbk, [0xA1..=0xA3 | 0xB0..=0xD7, 0xA1..=0xFE, ..])
        | (Encoding::Big5, [0xA1..=0xC6, 0x40..=0x7E | 0xA1..=0xFE, ..]) => Some(2),
        (Encoding::Windows1252 | Encoding::Latin1, [0xA1..=0xFE, ..])
        | (Encoding::Windows1252, [0x80 | 0x85 | 0x8C | 0x91..=0x97 | 0x9C, ..])
        | (Encoding::Cp437, [0x80..=0xAF | 0xE1, ..]) => Some(1),
        (Encoding::Utf8, [lead @ 0xC2..=0xF4, ..]) => {
            let size = lead.leading_ones() as usize;
            std::str::from_utf8(bytes.get(..size)?).ok().map(|_| size)
        }
        _ => None,
    }
}

/// The share of a CP932 run's characters that are kana, signs or everyday kanji. Code and pixels rarely are.
pub fn japanese_share(mut run: &[u8]) -> f64 {
    let mut japanese = 0;
    let mut all = 0;
    while let Some(size) = common_size(run, &Encoding::Cp932) {
        japanese += u32::from(matches!(run[0], 0x81..=0x83 | 0x87..=0x98));
        all += 1;
        run = &run[size..];
    }
    f64::from(japanese) / f64::from(all.max(1))
}
