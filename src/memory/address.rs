//! The four kinds of place. They are types of their own so that a rule for one, such as RAM's mirrors, cannot be
//! applied to another.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::hash::Hash;
use std::ops::{Add, AddAssign, Range, Sub};

/// What code that works on any kind of place needs of it.
pub trait Position: Copy + Ord + Hash + fmt::Debug + fmt::Display {
    fn number(self) -> u64;
    /// The last place of its kind, if the number is beyond that.
    fn from_number(number: u64) -> Self;

    fn before(self, size: usize) -> Option<Self> {
        self.number().checked_sub(size as u64).map(Self::from_number)
    }

    fn after(self, size: usize) -> Self {
        Self::from_number(self.number().saturating_add(size as u64))
    }

    /// 0 if `earlier` is not earlier.
    fn since(self, earlier: Self) -> usize {
        self.number().saturating_sub(earlier.number()) as usize
    }

    fn span(self, size: usize) -> Range<Self> {
        self..self.after(size)
    }

    fn is_aligned(self, size: u64) -> bool {
        self.number().is_multiple_of(size)
    }

    fn align_down(self, size: u64) -> Self {
        Self::from_number(self.number() / size * size)
    }

    fn align_up(self, size: u64) -> Self {
        Self::from_number(self.number().div_ceil(size).saturating_mul(size))
    }
}

/// Adding and subtracting wrap around, as they do in the CPU.
macro_rules! position {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $number);

        impl Position for $name {
            fn number(self) -> u64 {
                self.0.into()
            }

            fn from_number(number: u64) -> Self {
                Self(number.min(<$number>::MAX.into()) as $number)
            }
        }

        impl Add<$number> for $name {
            type Output = Self;

            fn add(self, size: $number) -> Self {
                Self(self.0.wrapping_add(size))
            }
        }

        impl AddAssign<$number> for $name {
            fn add_assign(&mut self, size: $number) {
                *self = *self + size;
            }
        }

        impl Sub<$number> for $name {
            type Output = Self;

            fn sub(self, size: $number) -> Self {
                Self(self.0.wrapping_sub(size))
            }
        }

        impl Sub for $name {
            type Output = $number;

            fn sub(self, earlier: Self) -> $number {
                self.0.wrapping_sub(earlier.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "0x{:08X}", self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl fmt::UpperHex for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

position! {
    /// Where the CPU finds something while the game runs.
    RamAddress(u32)
}

position! {
    /// From the start of a module, so it stays the same wherever that is loaded.
    ModuleOffset(u32)
}

position! {
    /// From the start of one file.
    FileOffset(u64)
}

position! {
    /// From the start of a whole image, as it is when unpacked.
    DiscPosition(u64)
}

impl RamAddress {
    /// This address and every `step` bytes after it.
    pub fn onward(self, step: usize) -> impl Iterator<Item = Self> {
        (self.0..=u32::MAX).step_by(step).map(Self)
    }
}

pub trait RamRange {
    fn size(&self) -> u32;
    /// The address of each word.
    fn words(&self) -> impl Iterator<Item = RamAddress> + use<Self>;
    fn overlaps(&self, other: &Self) -> bool;
}

impl RamRange for Range<RamAddress> {
    fn size(&self) -> u32 {
        self.end.since(self.start) as u32
    }

    fn words(&self) -> impl Iterator<Item = RamAddress> + use<> {
        (self.start.0..self.end.0).step_by(4).map(RamAddress)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}
