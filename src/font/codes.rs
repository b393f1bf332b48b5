//! The numbers that a font knows its glyphs by, and the bytes that text has for them.

use super::Spec;
use crate::bytes::parse_integer;
use crate::media::field::Field;
use crate::text::Encoding;
use serde::Deserialize;
use serde_json::Value;
use std::ops::RangeInclusive;

/// One number, or `0x20-0x7E`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Span(pub RangeInclusive<u32>);

impl TryFrom<Value> for Span {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = value.to_string().replace('"', "");
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        let [first, last] = [first, last].map(|number| u32::try_from(parse_integer(number)?).ok());
        let span = first.zip(last).filter(|(first, last)| first <= last && *last <= 0x10_FFFF);
        span.map(|(first, last)| Self(first..=last)).ok_or_else(|| format!("{value} is no range such as 0x20-0x7E"))
    }
}

/// The one character that these bytes are.
pub(super) fn character(encoding: &Encoding, bytes: &[u8]) -> Option<char> {
    let text = encoding.decode(bytes);
    let mut characters = text.trim_end_matches("{}").chars();
    characters.next().filter(|_| characters.next().is_none())
}

pub fn own_bytes(encoding: &Encoding, character: char) -> Option<Vec<u8>> {
    encoding.next_bytes(character.encode_utf8(&mut [0; 4])).map(|(bytes, _)| bytes)
}

impl Spec {
    fn is_unicode(&self) -> bool {
        let by_itself =
            self.encoding.unit_size() == 2 || self.encoding.encode("é").is_ok_and(|it| it == "é".as_bytes());
        self.settings.unicode || by_itself && self.settings.written_as.is_none()
    }

    fn written_as(&self, size: usize) -> Field {
        self.settings.written_as.unwrap_or(Field::big(size as u8, 0))
    }

    /// `None` if text cannot have this glyph.
    pub(super) fn bytes_of(&self, code: u32) -> Option<Vec<u8>> {
        match self.is_unicode() {
            true => own_bytes(&self.encoding, char::from_u32(code)?),
            false => self.written_as(code.max(1).ilog2() as usize / 8 + 1).encode(code.into()),
        }
    }

    pub(super) fn code_of(&self, bytes: &[u8]) -> Option<u32> {
        let code = match self.is_unicode() {
            true => character(&self.encoding, bytes)?.into(),
            false => self.written_as(bytes.len().clamp(1, 4)).unsigned(bytes)?.try_into().ok()?,
        };
        (self.bytes_of(code)? == bytes).then_some(code)
    }

    /// The codes of a range, in the order of their glyphs. Where codes have two bytes, not every second byte is used.
    pub(super) fn codes_in(&self, range: RangeInclusive<u32>) -> impl Iterator<Item = u32> + use<> {
        let can_follow =
            |byte: u8| self.encoding.is_one_code(&[0xE0, byte]) && character(&self.encoding, &[0xE0, byte]).is_some();
        let by_encoding = !self.is_unicode() && self.settings.written_as.is_none() && can_follow(0xA1);
        let is_used = |byte: u8| match &self.settings.trail[..] {
            [] => !by_encoding || can_follow(byte),
            spans => spans.iter().any(|Span(span)| span.contains(&byte.into())),
        };
        let used: Vec<_> = (0..=255).map(is_used).collect();
        range.filter(move |code| *code < 0x100 || used[(code & 0xFF) as usize])
    }
}
