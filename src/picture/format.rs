//! How a number stands for a colour.

use super::Rgba;
use crate::bytes::little_endian;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "serde_json::Value")]
pub enum Format {
    Rgb565,
    Rgba5551,
    Rgba4444,
    Rgba8888,
    Rgb888,
    /// Bits for each index.
    Indexed(u32),
    /// 1, 3 or 5.
    Dxt(u32),
}

impl Format {
    /// The GE's numbering, which frame buffers and palettes share.
    pub fn from_ge(number: u32) -> Option<Self> {
        use Format::*;
        let all = [
            Rgb565,
            Rgba5551,
            Rgba4444,
            Rgba8888,
            Indexed(4),
            Indexed(8),
            Indexed(16),
            Indexed(32),
            Dxt(1),
            Dxt(3),
            Dxt(5),
        ];
        all.get(number as usize).copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = (0..).map_while(Self::from_ge).chain([Self::Rgb888, Self::Indexed(1), Self::Indexed(2)]);
        all.into_iter().find(|format| format.name() == name)
    }

    pub fn name(self) -> String {
        match self {
            Self::Rgb565 => "565".into(),
            Self::Rgba5551 => "5551".into(),
            Self::Rgba4444 => "4444".into(),
            Self::Rgba8888 => "8888".into(),
            Self::Rgb888 => "888".into(),
            Self::Indexed(bits) => format!("index{bits}"),
            Self::Dxt(kind) => format!("dxt{kind}"),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Rgb565 | Self::Rgba5551 | Self::Rgba4444 => 16,
            Self::Rgba8888 => 32,
            Self::Rgb888 => 24,
            Self::Indexed(bits) => bits,
            Self::Dxt(kind) => {
                if kind == 1 {
                    4
                } else {
                    8
                }
            }
        }
    }

    /// The bits of red, green, blue and alpha, from the lowest.
    fn channels(self) -> [u32; 4] {
        match self {
            Self::Rgb565 => [5, 6, 5, 0],
            Self::Rgba5551 => [5, 5, 5, 1],
            Self::Rgba4444 => [4, 4, 4, 4],
            Self::Rgb888 => [8, 8, 8, 0],
            _ => [8; 4],
        }
    }

    pub(super) fn colour(self, value: u32) -> Rgba {
        let mut rest = value;
        self.channels().map(|width| {
            let most = (1 << width) - 1;
            let level = rest & most;
            rest >>= width;
            (level * 255 + most / 2).checked_div(most).unwrap_or(255) as u8
        })
    }

    /// The number whose colour is nearest.
    pub(super) fn value(self, colour: Rgba) -> u32 {
        let channels = colour.into_iter().zip(self.channels()).rev();
        channels.fold(0, |value, (level, width)| value << width | ((u32::from(level) * ((1 << width) - 1) + 127) / 255))
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.name()
    }
}

/// YAML reads a bare `8888` as a number.
impl TryFrom<serde_json::Value> for Format {
    type Error = String;

    fn try_from(name: serde_json::Value) -> Result<Self, String> {
        Self::named(name.to_string().trim_matches('"')).ok_or_else(|| format!("{name} is no pixel format"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette {
    pub colours: Vec<Rgba>,
    /// The GE's CLUT format register, which also shifts, masks and offsets each index.
    pub mode: Option<u32>,
}

impl Palette {
    pub fn new(bytes: &[u8], format: Format, mode: Option<u32>) -> Self {
        let entries = bytes.chunks_exact(format.bits() as usize / 8);
        Self { colours: entries.map(|entry| format.colour(little_endian(entry))).collect(), mode }
    }

    pub(super) fn colour(&self, index: u32) -> Rgba {
        let index =
            self.mode.map_or(index, |mode| index >> (mode >> 2 & 31) & mode >> 8 & 0xFF | (mode >> 16 & 31) << 4);
        self.colours.get(index as usize).copied().unwrap_or_default()
    }
}
