//! Guesses the encoding of game text that nobody has named.

use super::Encoding;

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
    [Encoding::EucJp, Encoding::Utf16Le].into_iter().find(|rare| score(rare) > to_beat).unwrap_or(usual)
}

/// Whether these bytes read better than chance would have them, as Japanese or English.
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
        ] {
            let stored = [encoding.encode(text).unwrap(), encoding.terminator(), b"bar\0\0\0".into()].concat();
            assert_eq!(guess(|it| it.split_string(&stored).0.into()).name(), encoding.name(), "{text}");
        }
    }
}
