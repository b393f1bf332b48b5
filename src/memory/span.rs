//! A copy of a stretch of RAM.

use super::RamAddress;
use crate::bytes::u32_at;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Span {
    pub address: RamAddress,
    pub bytes: Vec<u8>,
}

impl Span {
    pub fn end(&self) -> RamAddress {
        self.address + self.bytes.len() as u32
    }

    pub fn range(&self) -> Range<RamAddress> {
        self.address..self.end()
    }

    pub fn word(&self, address: RamAddress) -> Option<u32> {
        u32_at(self.from(address), 0)
    }

    /// Everything from `address` on; empty if it lies outside.
    pub fn from(&self, address: RamAddress) -> &[u8] {
        self.bytes.get((address - self.address) as usize..).unwrap_or_default()
    }

    pub fn word_mut(&mut self, address: RamAddress) -> Option<&mut [u8; 4]> {
        self.bytes.get_mut((address - self.address) as usize..)?.first_chunk_mut()
    }
}
