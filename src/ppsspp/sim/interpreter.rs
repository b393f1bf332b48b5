//! MIPS II, and the little of the FPU that the demo game uses.

use super::machine::Machine;
use crate::bytes::little_endian;
use crate::psp::mips::{Instruction, Jump, RA, SWC1, Target};

impl Machine {
    pub fn execute(&mut self, instruction: Instruction) {
        self.cpu.pc = self.cpu.branch.take().unwrap_or(instruction.address.0.wrapping_add(4));
        if let Some(jump) = instruction.jump() {
            self.branch(instruction, jump);
        } else if instruction.is_syscall() {
            self.system_call(instruction.word >> 6);
        } else if let Some(access) = instruction.access(self.cpu.general[instruction.rs()]) {
            let register = instruction.rt();
            let address = access.range.start;
            let size = access.range.end - access.range.start;
            let load = |machine: &Self| {
                if size == 4 { machine.word(address.0) } else { little_endian(machine.bytes(address.0, size)) }
            };
            match instruction.opcode() {
                0x20 => self.cpu.general[register] = load(self) as i8 as u32,
                0x21 => self.cpu.general[register] = load(self) as i16 as u32,
                0x23..=0x25 => self.cpu.general[register] = load(self),
                0x31 => self.cpu.float[register] = load(self),
                0x28 | 0x29 | 0x2B => self.store(address.0, &self.cpu.general[register].to_le_bytes()[..size as usize]),
                SWC1 => self.store(address.0, &self.cpu.float[register].to_le_bytes()),
                _ => {}
            }
        } else {
            self.compute(instruction);
        }
        self.cpu.general[0] = 0;
    }

    fn branch(&mut self, instruction: Instruction, jump: Jump) {
        let cpu = &mut self.cpu;
        let s = cpu.general[instruction.rs()] as i32;
        let t = cpu.general[instruction.rt()] as i32;
        let is_inverted = instruction.rt() & 1 == 1;
        let is_taken = match instruction.opcode() {
            1 => (s < 0) != is_inverted,
            0x11 => cpu.condition == is_inverted,
            4 | 0x14 => s == t,
            5 | 0x15 => s != t,
            6 | 0x16 => s <= 0,
            7 | 0x17 => s > 0,
            _ => true,
        };
        let past_slot = instruction.address.0.wrapping_add(8);
        if jump.is_call {
            cpu.general[if instruction.opcode() == 0 { instruction.rd() } else { RA }] = past_slot;
        }
        match (is_taken, jump.target) {
            (true, Target::Fixed(target)) => cpu.branch = Some(target.0),
            (true, Target::Register(_)) => cpu.branch = Some(s as u32),
            (false, _) if jump.is_likely => cpu.pc = past_slot,
            (false, _) => cpu.branch = Some(past_slot),
        }
    }

    fn compute(&mut self, instruction: Instruction) {
        let cpu = &mut self.cpu;
        let s = cpu.general[instruction.rs()];
        let word = instruction.word;
        // An immediate form is its register form with another second operand.
        let (function, t) = match instruction.opcode() {
            0 => (word & 63, cpu.general[instruction.rt()]),
            8 | 9 => (0x21, instruction.immediate()),
            opcode @ (0x0A | 0x0B) => (opcode + 0x20, instruction.immediate()),
            opcode @ 0x0C..=0x0E => (opcode + 0x18, word & 0xFFFF),
            0x0F => (0x25, word << 16),
            0x11 => {
                let a = f32::from_bits(cpu.float[instruction.rd()]);
                let b = f32::from_bits(cpu.float[instruction.rt()]);
                match word & 63 {
                    0 => cpu.float[(word >> 6 & 31) as usize] = (a + b).to_bits(),
                    _ => cpu.condition = a.partial_cmp(&b).is_none_or(|order| order.is_le()),
                }
                return;
            }
            _ => return,
        };
        let shift = (if function < 4 { word >> 6 } else { s }) & 31;
        let mut wide = |product: u64| (cpu.hi, cpu.lo) = ((product >> 32) as u32, product as u32);
        let value = match function {
            0x18 => return wide((i64::from(s as i32) * i64::from(t as i32)) as u64),
            0x19 => return wide(u64::from(s) * u64::from(t)),
            0x1B => {
                return wide(
                    u64::from(s.checked_rem(t).unwrap_or(s)) << 32 | u64::from(s.checked_div(t).unwrap_or(!0)),
                );
            }
            0 | 4 => t << shift,
            2 | 6 => t >> shift,
            3 | 7 => (t as i32 >> shift) as u32,
            0x10 => cpu.hi,
            0x12 => cpu.lo,
            0x20 | 0x21 => s.wrapping_add(t),
            0x22 | 0x23 => s.wrapping_sub(t),
            0x24 => s & t,
            0x25 => s | t,
            0x26 => s ^ t,
            0x27 => !(s | t),
            0x2A => ((s as i32) < t as i32).into(),
            0x2B => (s < t).into(),
            _ => return,
        };
        cpu.general[instruction.destination().unwrap_or(0)] = value;
    }
}
