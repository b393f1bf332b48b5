//! The memory map, and what is loaded in it.

use crate::error::Result;
use crate::memory::{Position, RamAddress, RamRange};
use std::ops::Range;

pub const SCRATCHPAD: Range<RamAddress> = RamAddress(0x0001_0000)..RamAddress(0x0001_4000);
pub const VRAM: Range<RamAddress> = RamAddress(0x0400_0000)..RamAddress(0x0420_0000);
pub const KERNEL: Range<RamAddress> = RamAddress(0x0800_0000)..RamAddress(0x0840_0000);
pub const USER_RAM: Range<RamAddress> = RamAddress(0x0880_0000)..RamAddress(0x0A00_0000);
/// Where the main module of a disc loads.
pub const MODULE_BASE: RamAddress = RamAddress(0x0880_4000);
/// What PPSSPP puts before the name of an import stub.
pub const STUB_PREFIX: &str = "zz_";

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub name: String,
    pub address: RamAddress,
    pub size: u32,
}

impl Named {
    pub fn new(name: impl Into<String>, range: Range<RamAddress>) -> Self {
        Self { name: name.into(), address: range.start, size: range.size() }
    }

    pub fn range(&self) -> Range<RamAddress> {
        self.address.span(self.size as usize)
    }

    /// The system call that this function is the import stub of.
    pub fn import(&self) -> Option<&str> {
        self.name.strip_prefix(STUB_PREFIX)
    }
}

#[derive(Clone, Default)]
pub struct Layout {
    /// Ascending, and without mirrors.
    pub regions: Vec<Named>,
    pub modules: Vec<Named>,
    /// Ascending.
    pub functions: Vec<Named>,
}

pub fn regions(user_size: u32) -> Vec<Named> {
    vec![
        Named::new("Scratchpad", SCRATCHPAD),
        Named::new("VRAM", VRAM),
        Named::new("Kernel Memory", KERNEL),
        Named::new("Volatile Memory", KERNEL.end..USER_RAM.start),
        Named::new("User Memory", USER_RAM.start..USER_RAM.start + user_size),
    ]
}

/// What PPSSPP calls a function that nobody has named.
pub fn unnamed(address: RamAddress) -> String {
    format!("z_un_{:08x}", address.0)
}

/// The address without its uncached, kernel or VRAM mirror bits.
pub fn canonical(address: RamAddress) -> RamAddress {
    RamAddress(match address.0 & 0x3FFF_FFFF {
        mirror @ 0x0400_0000..0x0480_0000 => mirror & 0x041F_FFFF,
        plain => plain,
    })
}

fn containing(ranges: &[Named], address: RamAddress) -> Option<&Named> {
    ranges.iter().find(|named| named.range().contains(&canonical(address)))
}

pub fn containing_in_order(ascending: &[Named], address: RamAddress) -> Option<&Named> {
    let after = ascending.partition_point(|named| named.address <= canonical(address));
    containing(&ascending[after.saturating_sub(1)..after], address)
}

impl Layout {
    pub fn region(&self, address: RamAddress) -> Option<&Named> {
        containing(&self.regions, address)
    }

    pub fn module(&self, address: RamAddress) -> Option<&Named> {
        containing(&self.modules, address)
    }

    pub fn function(&self, address: RamAddress) -> Option<&Named> {
        containing_in_order(&self.functions, address)
    }

    /// How many bytes can be read from `address` on.
    pub fn room(&self, address: RamAddress) -> u32 {
        let start = canonical(address);
        let reach = |end, region: &Named| if region.range().contains(&end) { region.range().end } else { end };
        self.regions.iter().fold(start, reach) - start
    }

    pub fn check_mapped(&self, address: RamAddress, size: u32) -> Result<()> {
        match self.room(address) {
            0 => bail!(AddrInvalid, "{address} is not mapped"),
            room if room < size => bail!(AddrInvalid, "only {room} of the {size} bytes at {address} are mapped"),
            _ => Ok(()),
        }
    }

    /// What a search covers unless told otherwise.
    pub fn user_memory(&self) -> Range<RamAddress> {
        self.regions.last().map(Named::range).unwrap_or_default()
    }

    pub fn stubs<'a>(&'a self, wanted: impl Fn(&str) -> bool + 'a) -> impl Iterator<Item = &'a Named> {
        self.functions.iter().filter(move |function| function.import().is_some_and(&wanted))
    }
}
