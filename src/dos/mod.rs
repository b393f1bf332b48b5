//! DOS programs and the x86, with no emulator.

pub mod address;
pub mod calls;
pub mod condition;
pub mod flow;
pub mod instruction;
pub mod keys;
pub mod paging;
pub mod program;
pub mod registers;
pub mod screen;
pub mod stack;

pub use address::Far;
pub use instruction::Instruction;
pub use registers::Registers;

use crate::bytes::little_endian;
use crate::error::Result;

/// Where conventional memory ends. Code from here up is the system's.
pub const SYSTEM: u32 = 0xA_0000;

pub trait Memory {
    fn read(&mut self, at: Far, size: usize) -> Result<Vec<u8>>;

    /// Whether the game has gone into protected mode.
    fn has_selectors(&self) -> bool {
        false
    }

    /// Of up to four bytes.
    fn number(&mut self, at: Far, size: usize) -> Result<u32> {
        self.read(at, size).map(|bytes| little_endian(&bytes))
    }

    fn word(&mut self, at: Far) -> Result<u16> {
        self.number(at, 2).map(|word| word as u16)
    }

    fn pointer(&mut self, at: Far) -> Result<Far> {
        self.number(at, 4).map(Far::unpacked)
    }

    fn instruction(&mut self, at: Far) -> Result<Instruction> {
        self.read(at, instruction::LONGEST).map(|bytes| Instruction::decode(at, &bytes))
    }
}

/// Memory that begins with these bytes, and goes on with zeros.
#[cfg(test)]
impl Memory for Vec<u8> {
    fn read(&mut self, at: Far, size: usize) -> Result<Vec<u8>> {
        Ok(self.iter().copied().skip(at.linear() as usize).chain(std::iter::repeat(0)).take(size).collect())
    }
}
