//! Small conversions of bytes that every layer needs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

pub fn to_base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

pub fn to_hex(bytes: &[u8], separator: &str) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(separator)
}

/// Pairs of hex digits, with any white space between pairs and an optional `0x`.
pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let words = text.split_whitespace().map(|word| without_0x(word).unwrap_or(word));
    // "1 2" is refused: joined, it would be one byte where two were meant.
    Some(words.map(hex::decode).collect::<Result<Vec<_>, _>>().ok()?.concat())
}

pub fn without_0x(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// Hex as assemblers and disassemblers mark it: `0x0880_4000`, `$08804000`, `08804000h` or `ram:08804000`.
pub fn marked_hex(text: &str) -> Option<u32> {
    let text = text.strip_prefix("ram:").filter(|rest| without_0x(rest).is_some()).unwrap_or(text);
    let suffixed = || text.strip_suffix(['h', 'H']).filter(|digits| digits.starts_with(|it: char| it.is_ascii_digit()));
    let prefixed = ["$", "ram:", "&H", "#0x"].into_iter().find_map(|mark| text.strip_prefix(mark));
    let digits = without_0x(text).or(prefixed).or_else(suffixed)?;
    u32::from_str_radix(&digits.replace(['_', '`'], ""), 16).ok().filter(|_| !digits.starts_with('+'))
}

/// A decimal or `0x` number, which may be negative.
pub fn parse_integer(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = without_0x(digits).map_or(digits.parse(), |hex| u32::from_str_radix(hex, 16));
    Some(sign * i64::from(magnitude.ok()?))
}

pub fn digest(bytes: &[u8]) -> String {
    to_hex(&Sha256::digest(bytes), "").to_lowercase()
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Up to four little-endian bytes.
pub fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte))
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}

pub fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}
