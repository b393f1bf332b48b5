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

/// Where the words begin that stand before each terminator. What precedes them is taken for machine code.
pub fn among_code(bytes: &[u8], encoding: &Encoding) -> Vec<usize> {
    let plain = Encoding::named(encoding.name().trim_end_matches('$')).unwrap_or(encoding.clone());
    let mut starts = Vec::new();
    let (mut start, mut at) = (0, 0);
    let terminator = encoding.terminator();
    // Many opcodes read as frames, so one counts only after words or at the end of another string.
    let mut may_have_frame = false;
    while at < bytes.len() {
        let is_end = !terminator.is_empty() && bytes[at..].starts_with(&terminator);
        let follows_words = || at - start >= 4 && has_words(&plain.decode(&bytes[start..at]));
        let size = common_size(&bytes[at..], &plain).or(b"\r\t".contains(&bytes[at]).then_some(1)).or_else(|| {
            let is_frame = bytes[at] >= 0xB0 && plain.decode(&bytes[at..=at]).starts_with(is_frame);
            may_have_frame = is_frame && (may_have_frame || follows_words());
            may_have_frame.then_some(1)
        });
        match size.filter(|_| !is_end) {
            Some(size) => at += size,
            None => {
                may_have_frame = is_end && follows_words();
                starts.extend(may_have_frame.then_some(start));
                at += 1;
                start = at;
            }
        }
    }
    starts
}

/// Where the strings begin that have a byte of length before them, as Pascal's have, among code and other data.
pub fn counted_among_code(bytes: &[u8], encoding: &Encoding) -> Vec<usize> {
    let (mut starts, mut at) = (Vec::new(), 0);
    while let Some(&length) = bytes.get(at) {
        let text = bytes.get(at + 1..at + 1 + usize::from(length)).unwrap_or_default();
        let is_whole = runs(text, encoding, 2).next() == Some(0..text.len());
        // A letter in a longer text would pass for a length too, so one must stand out from what is around it.
        let is_in_text = length >= b' '
            && starts.last().is_none_or(|last: &usize| last + 1 + usize::from(bytes[*last]) != at)
            && at
                .checked_sub(2)
                .is_some_and(|before| bytes[before..at].iter().all(|it| it.is_ascii_graphic() || *it == b' '));
        let runs_on = text.starts_with(b"\n") || bytes.get(at + 1 + text.len()).is_some_and(u8::is_ascii_lowercase);
        if is_whole && !runs_on && !is_in_text && has_words(&encoding.decode(text)) {
            starts.push(at);
            at += text.len();
        }
        at += 1;
    }
    starts
}

/// A line or a shade, of those that boxes are drawn with.
fn is_frame(character: char) -> bool {
    ('─'..='▓').contains(&character)
}

fn has_words(text: &str) -> bool {
    let text = text.replace("{0D}", "").replace("{09}", "").replace(is_frame, " ");
    let is_word = |word: &str| match word.is_ascii() {
        true => {
            word.len() >= 3
                && word.contains(|it| "aeiouyAEIOUY".contains(it))
                && (word[1..] == word[1..].to_lowercase() || word == word.to_uppercase())
        }
        false if word.chars().all(|it| ('Ё'..='ё').contains(&it)) => word.chars().count() >= 3,
        false => word.chars().filter(|it| *it >= '\u{3000}' || it.is_ascii_lowercase()).count() >= 2,
    };
    let in_words: usize = text.split(|it: char| !it.is_alphabetic()).filter(|word| is_word(word)).map(str::len).sum();
    in_words >= 4 && 3 * in_words >= text.replace([' ', '\n', '.', '-', '='], "").len()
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
        | (Encoding::Cp437, [0x80..=0xAF | 0xE1, ..])
        | (Encoding::Cp866, [0x80..=0xAF | 0xE0..=0xF1, ..])
        | (Encoding::Cp850 | Encoding::Cp852, [0x80..=0xAF | 0xB5..=0xB8 | 0xD0..=0xD8 | 0xE0..=0xED, ..]) => Some(1),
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
