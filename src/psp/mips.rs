//! What an Allegrex instruction does to control flow, registers and memory.

use crate::memory::{Position, RamAddress};
use std::ops::Range;

pub const REGISTERS: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0", "s1", "s2",
    "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
];
pub const V0: usize = 2;
pub const A0: usize = 4;
pub const SP: usize = 29;
pub const FP: usize = 30;
pub const RA: usize = 31;

pub const ADDIU: u32 = 0x09;
pub const SLTIU: u32 = 0x0B;
pub const ORI: u32 = 0x0D;
pub const LUI: u32 = 0x0F;
pub const LW: u32 = 0x23;
pub const SW: u32 = 0x2B;
pub const SWC1: u32 = 0x39;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Instruction {
    pub address: RamAddress,
    pub word: u32,
}

/// An instruction with a delay slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jump {
    pub target: Target,
    pub is_call: bool,
    pub is_conditional: bool,
    /// The delay slot runs only if the branch is taken.
    pub is_likely: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Fixed(RamAddress),
    Register(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub range: Range<RamAddress>,
    pub is_write: bool,
}

impl Instruction {
    /// `None` unless this is a branch on general registers.
    pub fn is_taken(self, general: &[u32; 32]) -> Option<bool> {
        let [first, second] = [21, 16].map(|shift| general[(self.word >> shift & 31) as usize] as i32);
        match self.word >> 26 {
            0x01 => Some((first >= 0) == (self.word >> 16 & 1 == 1)),
            0x04 | 0x14 => Some(first == second),
            0x05 | 0x15 => Some(first != second),
            0x06 | 0x16 => Some(first <= 0),
            0x07 | 0x17 => Some(first > 0),
            _ => None,
        }
    }

    pub fn opcode(self) -> u32 {
        self.word >> 26
    }

    pub fn rs(self) -> usize {
        (self.word >> 21 & 31) as usize
    }

    pub fn rt(self) -> usize {
        (self.word >> 16 & 31) as usize
    }

    pub fn rd(self) -> usize {
        (self.word >> 11 & 31) as usize
    }

    /// Sign-extended, for wrapping addition.
    pub fn immediate(self) -> u32 {
        self.word as i16 as u32
    }

    /// The function field of an opcode-0 instruction.
    pub fn special(self) -> Option<u32> {
        (self.opcode() == 0).then_some(self.word & 63)
    }

    pub fn is_syscall(self) -> bool {
        self.special() == Some(0x0C)
    }

    pub fn is_break(self) -> bool {
        self.special() == Some(0x0D)
    }

    /// `addu` or `or`, which is also how a register is copied.
    pub fn is_sum(self) -> bool {
        matches!(self.special(), Some(0x21 | 0x25))
    }

    pub fn jump(self) -> Option<Jump> {
        let next = self.address + 4;
        let branch = Jump {
            target: Target::Fixed(next + (self.immediate() << 2)),
            is_call: false,
            is_conditional: true,
            is_likely: false,
        };
        let always = |target, is_call| Jump { target, is_call, is_conditional: false, is_likely: false };
        Some(match self.opcode() {
            0 if matches!(self.word & 63, 8 | 9) => always(Target::Register(self.rs()), self.word & 1 == 1),
            1 if self.rt() & !0x13 == 0 => Jump {
                is_call: self.rt() & 0x10 != 0,
                is_likely: self.rt() & 2 != 0,
                is_conditional: self.rs() != 0 || self.rt() & 1 == 0,
                ..branch
            },
            2 | 3 => always(
                Target::Fixed(RamAddress(next.0 & 0xF000_0000 | (self.word & 0x03FF_FFFF) << 2)),
                self.opcode() == 3,
            ),
            4 => Jump { is_conditional: self.rs() != self.rt(), ..branch },
            5..=7 => branch,
            0x11 | 0x12 if self.rs() == 8 => Jump { is_likely: self.rt() & 2 != 0, ..branch },
            0x14..=0x17 => Jump { is_likely: true, ..branch },
            _ => return None,
        })
    }

    /// The bytes that a load or store touches, given its base register's value.
    pub fn access(self, base: u32) -> Option<Access> {
        let opcode = self.opcode();
        let is_vector = matches!(opcode, 0x32 | 0x35 | 0x36 | 0x3A | 0x3D | 0x3E);
        let at = super::layout::canonical(RamAddress(base) + (self.immediate() & if is_vector { !3 } else { !0 }));
        let range = match opcode {
            0x20 | 0x24 | 0x28 => at..at + 1,
            0x21 | 0x25 | 0x29 => at..at + 2,
            0x23 | 0x2B | 0x30 | 0x31 | 0x32 | 0x38 | 0x39 | 0x3A => at..at + 4,
            0x22 | 0x2A => at.align_down(4)..at + 1,
            0x26 | 0x2E => at..at.align_down(4) + 4,
            0x36 | 0x3E => at..at + 16,
            0x35 | 0x3D if self.word & 2 == 0 => at.align_down(16)..at.align_down(4) + 4,
            0x35 | 0x3D => at.align_down(4)..at.align_down(16) + 16,
            _ => return None,
        };
        Some(Access { range, is_write: opcode & 8 != 0 })
    }

    pub fn touches_memory(self) -> bool {
        self.access(0).is_some()
    }

    /// The general register that this overwrites.
    pub fn destination(self) -> Option<usize> {
        match self.opcode() {
            0 if matches!(self.word & 63, 8 | 0x0C | 0x0D | 0x0F | 0x11 | 0x13 | 0x18..=0x1D | 0x2E | 0x2F) => None,
            0 => Some(self.rd()),
            8..=0x0F | 0x20..=0x26 | 0x30 | 0x38 => Some(self.rt()),
            0x10..=0x12 if self.rs() < 4 => Some(self.rt()),
            0x1F => Some(if self.word & 63 == 0x20 { self.rd() } else { self.rt() }),
            _ => None,
        }
    }

    /// The address formed when this instruction supplies the low half to a register holding `high`.
    pub fn with_high_half(self, high: u32) -> Option<u32> {
        match self.opcode() {
            ORI => Some(high | self.word & 0xFFFF),
            8 | ADDIU => Some(high.wrapping_add(self.immediate())),
            0x32 | 0x35 | 0x36 | 0x3A | 0x3D | 0x3E => Some(high.wrapping_add(self.immediate() & !3)),
            _ => self.touches_memory().then(|| high.wrapping_add(self.immediate())),
        }
    }
}

pub fn survives_calls(register: usize) -> bool {
    matches!(register, 16..=23 | 26..=30)
}

/// PPSSPP overwrites the first word of compiled blocks and replaced functions with one of these.
pub fn is_marker(word: u32) -> bool {
    word >> 26 == 0x1A
}

/// The marker of a function that PPSSPP runs natively, returning straight to `ra`.
pub fn is_replacement_marker(word: u32) -> bool {
    word >> 24 == 0x6A
}
