//! Narrows a copy of memory down to the values that change in a known way.

use crate::bytes::little_endian;
use crate::error::Result;
use crate::memory::{RamAddress, Span};

#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Bytes(usize),
    Float,
}

#[derive(Clone, Copy)]
pub enum Test {
    Any,
    Equal(f64),
    NotEqual(f64),
    Less(f64),
    Greater(f64),
    Changed,
    Unchanged,
    Increased,
    Decreased,
}

/// A test as a caller names it.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Op {
    Any,
    Eq,
    Ne,
    Lt,
    Gt,
    Changed,
    Unchanged,
    Increased,
    Decreased,
}

impl Op {
    pub fn test(self, value: Option<f64>, width: Width, is_first: bool) -> Result<Test> {
        let stored = || width.stored(value.ok_or_else(|| error!(ArgsInvalid, "this op needs `value`"))?);
        Ok(match self {
            Self::Any => Test::Any,
            Self::Eq if is_first && value.is_none() => Test::Any,
            Self::Eq => Test::Equal(stored()?),
            Self::Ne => Test::NotEqual(stored()?),
            Self::Lt => Test::Less(stored()?),
            Self::Gt => Test::Greater(stored()?),
            _ if is_first => {
                bail!(ArgsInvalid, "op {self} compares with an earlier pass; begin with no op, or a value")
            }
            Self::Changed => Test::Changed,
            Self::Unchanged => Test::Unchanged,
            Self::Increased => Test::Increased,
            Self::Decreased => Test::Decreased,
        })
    }
}

/// The values that have passed every test so far.
pub struct ValueScan {
    pub width: Width,
    pub memory: Span,
    pub passes: u32,
    /// For each distance from an aligned address that counts, one bit for each value.
    alive: Vec<Vec<u64>>,
}

impl Width {
    pub fn size(self) -> usize {
        if let Self::Bytes(size) = self { size } else { 4 }
    }

    /// A negative integer is stored as its two's complement.
    pub fn stored(self, value: f64) -> Result<f64> {
        let Self::Bytes(size) = self else { return Ok(value) };
        let range = (1u64 << (8 * size)) as f64;
        if value.fract() != 0.0 || value >= range || value < -range / 2.0 {
            bail!(ArgsInvalid, "`value` {value} is not an integer of {} bits; see `width`", 8 * size);
        }
        Ok(value.rem_euclid(range))
    }

    fn filter(self, alive: &mut [u64], before: &[u8], now: &[u8], test: Test) {
        match (self, test) {
            // A float on screen is rounded, so equal means close.
            (Width::Float, Test::Equal(wanted) | Test::NotEqual(wanted)) => keep(alive, before, now, |_, new| {
                let is_close = (f64::from(f32::from_le_bytes(new)) - wanted).abs() <= wanted.abs() * 1e-4;
                is_close == matches!(test, Test::Equal(_))
            }),
            (Width::Float, _) => compare(alive, before, now, test, f32::from_le_bytes, |limit| limit as f32),
            (Width::Bytes(1), _) => compare(alive, before, now, test, u8::from_le_bytes, |limit| limit as u8),
            (Width::Bytes(2), _) => compare(alive, before, now, test, u16::from_le_bytes, |limit| limit as u16),
            (Width::Bytes(_), _) => compare(alive, before, now, test, u32::from_le_bytes, |limit| limit as u32),
        }
    }
}

impl ValueScan {
    pub fn new(width: Width, memory: Span, test: Test) -> Self {
        Self::at_distances(1, width, memory, test)
    }

    /// For a CPU that keeps its values at any address.
    pub fn unaligned(width: Width, memory: Span, test: Test) -> Self {
        Self::at_distances(width.size(), width, memory, test)
    }

    fn at_distances(count: usize, width: Width, memory: Span, test: Test) -> Self {
        let all = |distance| vec![u64::MAX; (memory.bytes.len().saturating_sub(distance) / width.size()).div_ceil(64)];
        let mut scan = Self { width, alive: (0..count).map(all).collect(), memory, passes: 0 };
        scan.filter(None, test);
        scan
    }

    pub fn narrow(&mut self, now: Span, test: Test) {
        let before = std::mem::replace(&mut self.memory, now);
        self.filter(Some(&before), test);
    }

    fn filter(&mut self, before: Option<&Span>, test: Test) {
        self.passes += 1;
        let before = &before.unwrap_or(&self.memory).bytes;
        for (distance, alive) in self.alive.iter_mut().enumerate().take(before.len()) {
            self.width.filter(alive, &before[distance..], &self.memory.bytes[distance..], test);
        }
    }

    pub fn count(&self) -> u32 {
        self.alive.iter().flatten().map(|bits| bits.count_ones()).sum()
    }

    /// Addresses, with their values at the last pass.
    pub fn candidates(&self) -> impl Iterator<Item = (RamAddress, f64)> + '_ {
        let groups = 0..self.alive.first().map_or(0, Vec::len);
        let groups =
            groups.filter(|group| self.alive.iter().any(|alive| alive.get(*group).is_some_and(|bits| *bits != 0)));
        let offsets = groups.flat_map(|group| group * 64..(group + 1) * 64).flat_map(move |index| {
            let is_alive = move |(_, alive): &(usize, &Vec<u64>)| {
                alive.get(index / 64).is_some_and(|bits| bits >> (index % 64) & 1 == 1)
            };
            self.alive
                .iter()
                .enumerate()
                .filter(is_alive)
                .map(move |(distance, _)| index * self.width.size() + distance)
        });
        offsets.map(|offset| {
            let stored = little_endian(&self.memory.bytes[offset..offset + self.width.size()]);
            let value = if self.width == Width::Float { f32::from_bits(stored).into() } else { stored.into() };
            (self.memory.address + offset as u32, value)
        })
    }
}

/// One loop for each test, so that the compiler can vectorise it.
fn compare<const N: usize, T: PartialOrd>(
    alive: &mut [u64],
    before: &[u8],
    now: &[u8],
    test: Test,
    value: impl Fn([u8; N]) -> T,
    limit: impl Fn(f64) -> T,
) {
    match test {
        Test::Any => keep::<N>(alive, before, now, |_, _| true),
        Test::Equal(wanted) => keep(alive, before, now, |_, new| value(new) == limit(wanted)),
        Test::NotEqual(wanted) => keep(alive, before, now, |_, new| value(new) != limit(wanted)),
        Test::Less(wanted) => keep(alive, before, now, |_, new| value(new) < limit(wanted)),
        Test::Greater(wanted) => keep(alive, before, now, |_, new| value(new) > limit(wanted)),
        Test::Changed => keep::<N>(alive, before, now, |old, new| old != new),
        Test::Unchanged => keep::<N>(alive, before, now, |old, new| old == new),
        Test::Increased => keep(alive, before, now, |old, new| value(new) > value(old)),
        Test::Decreased => keep(alive, before, now, |old, new| value(new) < value(old)),
    }
}

fn keep<const N: usize>(alive: &mut [u64], before: &[u8], now: &[u8], passes: impl Fn([u8; N], [u8; N]) -> bool) {
    let groups = before.as_chunks().0.chunks(64).zip(now.as_chunks().0.chunks(64));
    for (bits, (before, now)) in alive.iter_mut().zip(groups).filter(|(bits, _)| **bits != 0) {
        *bits &= before
            .iter()
            .zip(now)
            .enumerate()
            .fold(0, |kept, (bit, (old, new))| kept | u64::from(passes(*old, *new)) << bit);
    }
}
