//! An interpreter for the Allegrex's integer and single-precision instructions. It has no VFPU.

use super::mips::{Instruction, Jump, RA, SWC1, Target};

#[derive(Clone, Default)]
pub struct Context {
    pub general: [u32; 32],
    pub float: [u32; 32],
    pub hi: u32,
    pub lo: u32,
    pub pc: u32,
    pub condition: bool,
    /// Where to go after the delay slot.
    pub branch: Option<u32>,
}

pub trait Bus {
    /// `None` if nothing is mapped there.
    fn place(&mut self, address: u32, size: usize) -> Option<&mut [u8]>;
}

/// What the interpreter leaves to its caller.
pub enum Trap {
    SystemCall(u32),
    BadAccess(u32),
    Unknown,
}

impl Context {
    /// Moves past the instruction even if it traps.
    pub fn execute(&mut self, instruction: Instruction, bus: &mut impl Bus) -> Result<(), Trap> {
        self.pc = self.branch.take().unwrap_or(instruction.address.0.wrapping_add(4));
        let outcome = if let Some(jump) = instruction.jump() {
            self.jump(instruction, jump)
        } else if instruction.is_syscall() {
            Err(Trap::SystemCall(instruction.word >> 6))
        } else if let Some(access) = instruction.access(self.general[instruction.rs()]) {
            let (address, size) = (access.range.start.0, access.range.end - access.range.start);
            bus.place(address, size as usize)
                .ok_or(Trap::BadAccess(address))
                .and_then(|it| self.transfer(instruction, it))
        } else {
            match instruction.opcode() {
                0x11 => self.compute_float(instruction),
                0x1F => self.compute_bits(instruction),
                // `cache`, and masking interrupts.
                0x2F | 0x1C => Some(()),
                _ => self.compute(instruction),
            }
            .ok_or(Trap::Unknown)
        };
        self.general[0] = 0;
        outcome
    }

    fn transfer(&mut self, instruction: Instruction, place: &mut [u8]) -> Result<(), Trap> {
        let register = instruction.rt();
        let size = place.len();
        let mut bytes = self.general[register].to_le_bytes();
        let loaded = crate::bytes::little_endian(&place[..size.min(4)]);
        match instruction.opcode() {
            0x20 => self.general[register] = loaded as i8 as u32,
            0x21 => self.general[register] = loaded as i16 as u32,
            0x23..=0x25 | 0x30 => self.general[register] = loaded,
            // `lwl` fills the register's high bytes and `lwr` its low ones.
            opcode @ (0x22 | 0x26) => {
                bytes[if opcode == 0x22 { 4 - size } else { 0 }..][..size].copy_from_slice(place);
                self.general[register] = u32::from_le_bytes(bytes);
            }
            0x31 => self.float[register] = loaded,
            0x28 | 0x29 | 0x2B | 0x2E => place.copy_from_slice(&bytes[..size]),
            0x2A => place.copy_from_slice(&bytes[4 - size..]),
            SWC1 => place.copy_from_slice(&self.float[register].to_le_bytes()),
            _ => return Err(Trap::Unknown),
        }
        Ok(())
    }

    fn jump(&mut self, instruction: Instruction, jump: Jump) -> Result<(), Trap> {
        let is_taken = match instruction.opcode() {
            0x11 => self.condition == (instruction.rt() & 1 == 1),
            0x12 => return Err(Trap::Unknown),
            _ => instruction.is_taken(&self.general).unwrap_or(true),
        };
        let target = match jump.target {
            Target::Fixed(target) => target.0,
            Target::Register(register) => self.general[register],
        };
        let past_slot = instruction.address.0.wrapping_add(8);
        if jump.is_call {
            self.general[if instruction.opcode() == 0 { instruction.rd() } else { RA }] = past_slot;
        }
        match is_taken {
            true => self.branch = Some(target),
            false if jump.is_likely => self.pc = past_slot,
            false => self.branch = Some(past_slot),
        }
        Ok(())
    }

    fn compute(&mut self, instruction: Instruction) -> Option<()> {
        let s = self.general[instruction.rs()];
        let word = instruction.word;
        // An immediate form is its register form with another second operand.
        let (function, t) = match instruction.opcode() {
            0 => (word & 63, self.general[instruction.rt()]),
            8 | 9 => (0x21, instruction.immediate()),
            opcode @ (0x0A | 0x0B) => (opcode + 0x20, instruction.immediate()),
            opcode @ 0x0C..=0x0E => (opcode + 0x18, word & 0xFFFF),
            0x0F => (0x25, word << 16),
            _ => return None,
        };
        let shift = (if function < 4 { word >> 6 } else { s }) & 31;
        let value = match function {
            0 | 4 => t << shift,
            2 if instruction.rs() == 1 => t.rotate_right(shift),
            6 if word >> 6 & 1 == 1 => t.rotate_right(shift),
            2 | 6 => t >> shift,
            3 | 7 => (t as i32 >> shift) as u32,
            0x0A | 0x0B if (t == 0) == (function == 0x0A) => s,
            0x0A | 0x0B | 0x0F => return Some(()),
            0x10 => self.hi,
            0x12 => self.lo,
            0x16 => s.leading_zeros(),
            0x17 => s.leading_ones(),
            0x20 | 0x21 => s.wrapping_add(t),
            0x22 | 0x23 => s.wrapping_sub(t),
            0x24 => s & t,
            0x25 => s | t,
            0x26 => s ^ t,
            0x27 => !(s | t),
            0x2A => ((s as i32) < t as i32).into(),
            0x2B => (s < t).into(),
            0x2C => (s as i32).max(t as i32) as u32,
            0x2D => (s as i32).min(t as i32) as u32,
            _ => return self.compute_wide(function, s, t),
        };
        self.general[instruction.destination()?] = value;
        Some(())
    }

    fn compute_wide(&mut self, function: u32, s: u32, t: u32) -> Option<()> {
        let pair = |hi: u32, lo: u32| u64::from(hi) << 32 | u64::from(lo);
        let old = pair(self.hi, self.lo);
        let product = if function & 1 == 0 {
            (i64::from(s as i32) * i64::from(t as i32)) as u64
        } else {
            u64::from(s) * u64::from(t)
        };
        let new = match function {
            0x11 => pair(s, self.lo),
            0x13 => pair(self.hi, s),
            0x18 | 0x19 => product,
            0x1A | 0x1B if t == 0 => pair(s, !0),
            0x1A => pair((s as i32).wrapping_rem(t as i32) as u32, (s as i32).wrapping_div(t as i32) as u32),
            0x1B => pair(s % t, s / t),
            0x1C | 0x1D => old.wrapping_add(product),
            0x2E | 0x2F => old.wrapping_sub(product),
            _ => return None,
        };
        (self.hi, self.lo) = ((new >> 32) as u32, new as u32);
        Some(())
    }

    fn compute_bits(&mut self, instruction: Instruction) -> Option<()> {
        let (s, t) = (self.general[instruction.rs()], self.general[instruction.rt()]);
        let (low, high) = (instruction.word >> 6 & 31, instruction.rd() as u32);
        let up_to = |bit: u32| u32::MAX >> (31 - bit);
        self.general[instruction.destination()?] = match (instruction.word & 63, low) {
            (0, _) => s >> low & up_to(high),
            (4, _) => {
                let mask = up_to(high) >> low << low;
                t & !mask | s << low & mask
            }
            (0x20, 2) => t.swap_bytes().rotate_right(16),
            (0x20, 3) => t.swap_bytes(),
            (0x20, 0x10) => t as i8 as u32,
            (0x20, 0x14) => t.reverse_bits(),
            (0x20, 0x18) => t as i16 as u32,
            _ => return None,
        };
        Some(())
    }

    fn compute_float(&mut self, instruction: Instruction) -> Option<()> {
        let stored = self.float[instruction.rd()];
        let (s, t) = (f32::from_bits(stored), f32::from_bits(self.float[instruction.rt()]));
        let result = match (instruction.rs(), instruction.word & 63) {
            (0, _) => {
                self.general[instruction.rt()] = stored;
                return Some(());
            }
            (4, _) => {
                self.float[instruction.rd()] = self.general[instruction.rt()];
                return Some(());
            }
            (0x10, test @ 0x30..) => {
                self.condition =
                    test & 1 != 0 && s.partial_cmp(&t).is_none() || test & 2 != 0 && s == t || test & 4 != 0 && s < t;
                return Some(());
            }
            (0x10, function @ 0..=7) => {
                [s + t, s - t, s * t, s / t, s.sqrt(), s.abs(), s, -s][function as usize].to_bits()
            }
            (0x10, 0x0C | 0x24) => s.round_ties_even() as i32 as u32,
            (0x10, function @ 0x0D..=0x0F) => [s.trunc(), s.ceil(), s.floor()][function as usize - 0x0D] as i32 as u32,
            (0x14, 0x20) => (stored as i32 as f32).to_bits(),
            _ => return None,
        };
        self.float[(instruction.word >> 6 & 31) as usize] = result;
        Some(())
    }
}
