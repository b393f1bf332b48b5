//! A number that a file stores, written `u16 at 0x4` in a description.

use crate::bytes::parse_integer;
use serde::Deserialize;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Field {
    pub at: u64,
    pub size: u8,
    pub is_big_endian: bool,
    pub is_signed: bool,
}

impl Field {
    pub const fn little(size: u8, at: u64) -> Self {
        Self { at, size, is_big_endian: false, is_signed: false }
    }

    pub const fn big(size: u8, at: u64) -> Self {
        Self { is_big_endian: true, ..Self::little(size, at) }
    }

    /// The same field of a record that starts here.
    pub fn from(self, start: u64) -> Self {
        Self { at: self.at.saturating_add(start), ..self }
    }

    pub fn end(self) -> u64 {
        self.at.saturating_add(self.size.into())
    }

    pub fn get(self, bytes: &[u8]) -> Option<i64> {
        let stored = bytes.get(usize::try_from(self.at).ok()?..)?.get(..self.size.into())?;
        let add = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        let value = if self.is_big_endian { stored.iter().fold(0, add) } else { stored.iter().rev().fold(0, add) };
        let spare = 64 - 8 * u32::from(self.size);
        Some(if self.is_signed { (value << spare) as i64 >> spare } else { value as i64 })
    }

    /// `None` if it is negative too.
    pub fn unsigned(self, bytes: &[u8]) -> Option<u64> {
        self.get(bytes)?.try_into().ok()
    }

    /// `None` if the value does not fit.
    pub fn encode(self, value: i64) -> Option<Vec<u8>> {
        let mut bytes = value.to_le_bytes()[..self.size.into()].to_vec();
        if self.is_big_endian {
            bytes.reverse();
        }
        (Self { at: 0, ..self }.get(&bytes) == Some(value)).then_some(bytes)
    }

    pub fn set(self, bytes: &mut [u8], value: i64) -> Option<()> {
        bytes.get_mut(self.at as usize..self.end() as usize)?.copy_from_slice(&self.encode(value)?);
        Some(())
    }

    /// Without its place, such as `u16be`.
    pub fn kind(self) -> String {
        let sign = if self.is_signed { 'i' } else { 'u' };
        format!("{sign}{}{}", 8 * self.size, if self.is_big_endian { "be" } else { "" })
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at 0x{:X}", self.kind(), self.at)
    }
}

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (kind, at) = text.split_once(" at ").unwrap_or((&text, "0"));
            let kind = kind.trim();
            let bits = kind.strip_prefix(['u', 'i'])?.trim_end_matches("be").trim_end_matches("le");
            let size = ["8", "16", "24", "32"].iter().position(|known| *known == bits)? as u8 + 1;
            let at = parse_integer(at)?.try_into().ok()?;
            Some(Self { at, size, is_big_endian: kind.ends_with("be"), is_signed: kind.starts_with('i') })
        };
        parse().ok_or_else(|| format!("`{text}` is not a field such as `u16 at 4` or `u32be at 0x10`"))
    }
}

/// A number that a description gives outright, or tells where to read.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Number {
    Given(u32),
    Stored(Field),
}

impl Default for Number {
    fn default() -> Self {
        Self::Given(0)
    }
}

impl Number {
    pub fn get(self, bytes: &[u8]) -> Option<u64> {
        match self {
            Self::Given(value) => Some(value.into()),
            Self::Stored(field) => field.unsigned(bytes),
        }
    }

    pub fn field(self) -> Option<Field> {
        if let Self::Stored(field) = self { Some(field) } else { None }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Given(value) => write!(f, "0x{value:X}"),
            Self::Stored(field) => field.fmt(f),
        }
    }
}

/// The words in a header that hold the size of the whole file.
pub fn size_fields(header: &[u8], size: u64) -> impl Iterator<Item = Field> + '_ {
    let words = (0..header.len() as u64 / 4).flat_map(|index| [Field::little(4, 4 * index), Field::big(4, 4 * index)]);
    words.filter(move |field| field.unsigned(header) == Some(size))
}
