//! The PSP's formats and instruction set: pure code over bytes.

pub mod assembler;
pub mod cpu;
pub mod decrypter;
pub mod disassembly;
pub mod disc;
pub mod elf;
pub mod executable;
pub mod flow;
pub mod ge_dump;
pub mod layout;
pub mod mips;
mod nids;
mod relocation;
pub mod revise;
pub mod routine;
pub mod unwind;
pub mod xrefs;

use crate::memory::{Position, RamAddress, Span};

/// The buttons that a game can see, by their bit in a pad sample.
pub const BUTTONS: [&str; 16] = [
    "select", "l3", "r3", "start", "up", "right", "down", "left", "ltrigger", "rtrigger", "l2", "r2", "triangle",
    "circle", "cross", "square",
];

impl Span {
    pub fn instructions(&self) -> impl Iterator<Item = mips::Instruction> + '_ {
        let first = self.address.align_up(4);
        crate::bytes::words(self.from(first))
            .zip(first.onward(4))
            .map(|(word, address)| mips::Instruction { address, word })
    }

    pub fn instruction(&self, address: RamAddress) -> Option<mips::Instruction> {
        self.word(address).map(|word| mips::Instruction { address, word })
    }
}

#[cfg(test)]
pub fn code(address: u32, words: &[u32]) -> Span {
    Span { address: RamAddress(address), bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect() }
}
