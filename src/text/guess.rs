//! Guesses the encoding of game text that nobody has named.

use super::Encoding;
use super::strings::common_size;

const LONGEST_SAMPLE: usize = 8192;
/// Any bytes can read as letters and kanji, which score 1. A rare encoding must do better.
const CONVINCING: f64 = 1.2;

/// `sample` gives the strings' bytes as that encoding would end them. ASCII says nothing about the game's other text.
pub fn guess(sample: impl Fn(&Encoding) -> Vec<u8>) -> Encoding {
    let score = |encoding: &Encoding| {
        let bytes = sample(encoding);
        score(encoding, &bytes[..bytes.len().min(LONGEST_SAMPLE)])
    };
    let plain = sample(&Encoding::Utf8);
    let usual = match std::str::from_utf8(&plain) {
        Ok(text) if text.is_ascii() => Encoding::Ascii,
        Ok(_) => return Encoding::Utf8,
        Err(_) if score(&Encoding::Utf8) > score(&Encoding::Cp932) => Encoding::Utf8,
        Err(_) => Encoding::Cp932,
    };
    let to_beat = score(&usual).max(CONVINCING);
    let rare = [Encoding::EucJp, Encoding::Utf16Le].into_iter().find(|rare| score(rare) > to_beat);
    rare.or_else(|| foreign(&plain)).unwrap_or(usual)
}

/// The encoding of Korean, Chinese or Western text, if the bytes are plainly that and not Japanese.
pub fn foreign(bytes: &[u8]) -> Option<Encoding> {
    let bytes = &bytes[..bytes.len().min(LONGEST_SAMPLE)];
    // Half-width kana, which pair up by chance, have no byte this high.
    let is_not_kana = bytes.iter().any(|byte| *byte >= 0xE0);
    let is_mostly = |encoding: &&Encoding| {
        let (mut common, mut others, mut rest) = (0, 0, bytes);
        while let [first, after @ ..] = rest {
            let is_common = common_size(rest, encoding) == Some(2);
            (common, others) = (common + usize::from(is_common), others + usize::from(!is_common && *first >= 0x80));
            rest = &after[usize::from(is_common)..];
        }
        common >= 3 && 10 * others < common
    };
    let is_accent = |at: usize| {
        let is_letter = matches!(bytes[at], 0xC0..=0xFC) && !b"\xD0\xD7\xDD\xDE\xF0\xF7".contains(&bytes[at]);
        is_letter
            && bytes[at.saturating_sub(2)..bytes.len().min(at + 3)].iter().filter(|it| it.is_ascii_alphabetic()).count()
                > 1
    };
    let high: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] >= 0x80).collect();
    if 3 * high.len() <= bytes.len() && 10 * high.iter().filter(|at| is_accent(**at)).count() > 8 * high.len() {
        return std::str::from_utf8(bytes).is_err().then_some(Encoding::Windows1252);
    }
    [Encoding::Cp949, Encoding::Gbk, Encoding::Big5].iter().filter(|_| is_not_kana).find(is_mostly).cloned()
}

/// Whether these bytes read better than chance would have them, as the language of that encoding or English.
pub fn is_likely_text(encoding: &Encoding, bytes: &[u8]) -> bool {
    score(encoding, bytes) > 0.8
}

/// The mean worth of a character.
fn score(encoding: &Encoding, bytes: &[u8]) -> f64 {
    let text = encoding.decode(bytes).replace("{00}", "").replace("{0000}", "");
    let mut worths = Vec::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        worths.push(match character {
            '{' => characters.find(|it| *it == '}').map_or(0.0, |_| -1.0),
            'ぁ'..='ヶ' => 2.0,
            // A zero after each letter is seldom chance.
            ' '..='~' if encoding.unit_size() == 2 => 1.5,
            // More likely two letters.
            _ if encoding.unit_size() == 2 && (character as u16).to_le_bytes().iter().all(u8::is_ascii_graphic) => 0.0,
            ' '..='~' | '\n' | '\u{3000}'..='\u{9FFF}' | '\u{FF01}'..='\u{FF9F}' => 1.0,
            _ if character.is_alphabetic() && !encoding.is_of_first_release() => 1.0,
            _ => 0.0,
        });
    }
    // So few characters prove nothing.
    worths.iter().sum::<f64>() / worths.len().max(3) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_recognised_whatever_follows_it() {
        for (encoding, text) in [
            (Encoding::Ascii, "Hello"),
            (Encoding::Ascii, "A"),
            (Encoding::Ascii, "foo"),
            (Encoding::Ascii, "100000"),
            (Encoding::Utf8, "café"),
            (Encoding::Utf8, "こんにちは{FF}"),
            (Encoding::Cp932, "灯台"),
            (Encoding::Cp932, "ｱｲﾃﾑ"),
            (Encoding::Cp932, "{FD}{01}こんにちは"),
            (Encoding::EucJp, "こんにちは世界"),
            (Encoding::Utf16Le, "こんにちは世界"),
            (Encoding::Utf16Le, "Hello"),
            (Encoding::Cp932, "ｱｲｳｴｵｶｷｸｹｺ"),
            (Encoding::Utf8, "Hello{FE}world{FD}"),
            (Encoding::Windows1252, "Une épée spéciale"),
            (Encoding::Cp949, "안녕하세요, 여기는 마지막 등대입니다."),
            (Encoding::Gbk, "晚上好，这里是最后的灯塔。"),
            (Encoding::Big5, "晚上好，這裡是最後的燈塔。"),
        ] {
            let stored = [encoding.encode(text).unwrap(), encoding.terminator(), b"bar\0\0\0".into()].concat();
            assert_eq!(guess(|it| it.split_string(&stored).0.into()).name(), encoding.name(), "{text}");
        }
    }
}
