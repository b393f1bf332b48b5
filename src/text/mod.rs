//! Game text and the text files that people keep it in: pure code over bytes.

mod encoding;
pub mod file;
pub mod grid;
mod guess;
pub mod po;
pub mod strings;
mod table;
mod table_file;

pub use encoding::Encoding;
pub use guess::{foreign, guess, is_likely_text};
pub use table::Table;

/// UTF-8 if the bytes are that, else CP932 if they are that, else UTF-8 with escapes.
pub fn recognise(bytes: &[u8]) -> Encoding {
    let is_cp932 =
        || encoding_rs::SHIFT_JIS.decode_without_bom_handling_and_without_replacement(whole_cp932(bytes)).is_some();
    match std::str::from_utf8(bytes) {
        // A cut in the middle of the last character is no evidence against UTF-8, if other characters speak for it.
        Err(error) if error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii() => Encoding::Utf8,
        Err(_) if is_cp932() => Encoding::Cp932,
        _ => Encoding::Utf8,
    }
}

fn whole_cp932(bytes: &[u8]) -> &[u8] {
    let leads = bytes.iter().rev().take_while(|byte| matches!(byte, 0x81..=0x9F | 0xE0..=0xFC)).count();
    &bytes[..bytes.len() - leads % 2]
}

/// With each letter and its accent, or kana and its mark, as one character: macOS and some keyboards give them apart.
/// NFC would also change kanji that CP932 tells apart.
pub fn composed(text: &str) -> String {
    let mut whole = String::with_capacity(text.len());
    for character in text.chars() {
        let last = whole.chars().next_back().filter(|_| character >= '\u{300}');
        let joined = last.and_then(|last| unicode_normalization::char::compose(last, character));
        joined.inspect(|_| _ = whole.pop());
        whole.push(joined.unwrap_or(character));
    }
    whole
}

/// For names and messages, whose encoding nobody states.
pub fn readable(bytes: &[u8]) -> String {
    recognise(bytes).decode(bytes)
}

/// The string at the start of `bytes`, if it looks like one that a person would read.
pub fn plausible_string(bytes: &[u8]) -> Option<String> {
    let stored = crate::bytes::until_nul(&bytes[..bytes.len().min(256)]);
    let text = readable(stored);
    let is_half_width = |c| ('\u{FF61}'..='\u{FF9F}').contains(&c);
    let noise = text.chars().filter(|c| *c == '{' || is_half_width(*c)).count();
    (text.chars().count() >= 3 && noise * 12 < text.chars().count()).then_some(text)
}
