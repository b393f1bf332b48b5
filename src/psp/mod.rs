//! The PSP's formats and instruction set: pure code over bytes.

pub mod disassembly;
mod disc;
pub mod elf;
pub mod executable;
pub mod flow;
pub mod ge_dump;
pub mod layout;
pub mod mips;
mod nids;
mod relocation;
pub mod unwind;
pub mod xrefs;

use crate::bytes::u32_at;

/// The buttons that a game can see, by their bit in a pad sample.
pub const BUTTONS: [&str; 16] = [
    "select", "l3", "r3", "start", "up", "right", "down", "left", "ltrigger", "rtrigger", "l2", "r2", "triangle",
    "circle", "cross", "square",
];

/// A copy of a stretch of memory.
#[derive(Clone, Default)]
pub struct Span {
    pub address: u32,
    pub bytes: Vec<u8>,
}

impl Span {
    pub fn end(&self) -> u32 {
        self.address + self.bytes.len() as u32
    }

    /// `None` unless all of them are inside.
    pub fn bytes_mut(&mut self, address: u32, size: usize) -> Option<&mut [u8]> {
        self.bytes.get_mut(address.checked_sub(self.address)? as usize..)?.get_mut(..size)
    }

    pub fn word(&self, address: u32) -> Option<u32> {
        u32_at(&self.bytes, address.checked_sub(self.address)? as usize)
    }

    /// Everything from `address` on; empty if it lies outside.
    pub fn from(&self, address: u32) -> &[u8] {
        self.bytes.get(address.wrapping_sub(self.address) as usize..).unwrap_or_default()
    }

    pub fn instructions(&self) -> impl Iterator<Item = mips::Instruction> + '_ {
        let first = self.address.next_multiple_of(4);
        crate::bytes::words(self.from(first))
            .zip((first..).step_by(4))
            .map(|(word, address)| mips::Instruction { address, word })
    }

    pub fn instruction(&self, address: u32) -> Option<mips::Instruction> {
        self.word(address).map(|word| mips::Instruction { address, word })
    }
}

#[cfg(test)]
pub fn code(address: u32, words: &[u32]) -> Span {
    Span { address, bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect() }
}
