//! Finds where a function will return by following its code forward, which is right in prologues and epilogues too.

use super::mips::{self, FP, Instruction, RA, SP, Target};
use crate::memory::RamAddress;
use std::collections::{HashSet, VecDeque};

const MOST_INSTRUCTIONS: usize = 20_000;

/// The registers that decide a return. `None` is a value that the code has overwritten.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub pc: RamAddress,
    pub sp: u32,
    pub fp: Option<u32>,
    pub ra: Option<u32>,
}

#[derive(Clone)]
struct Path {
    frame: Frame,
    /// Stack slots that the path has yet to write for real.
    stored: Vec<(u32, Option<u32>)>,
}

/// The caller's frame, or `None` if no path returns. `read` gives one word of memory.
pub fn caller(frame: Frame, read: &mut dyn FnMut(RamAddress) -> Option<u32>) -> Option<Frame> {
    let mut paths = VecDeque::from([Path { frame, stored: Vec::new() }]);
    let mut seen = HashSet::new();
    while let Some(mut path) = paths.pop_front() {
        let address = path.frame.pc;
        if seen.len() > MOST_INSTRUCTIONS || !seen.insert(address) {
            continue;
        }
        let Some(word) = read(address) else { continue };
        let instruction = Instruction { address, word };
        let Some(jump) = instruction.jump() else {
            path.execute(instruction, read);
            path.frame.pc = address + 4;
            paths.push_back(path);
            continue;
        };
        let after = address + 8;
        let return_address = path.frame.ra;
        let skipping_slot = path.clone();
        let Some(word) = read(address + 4) else { continue };
        path.execute(Instruction { address: address + 4, word }, read);
        let mut follow =
            |path: &Path, pc, ra| paths.push_back(Path { frame: Frame { pc, ra, ..path.frame }, ..path.clone() });
        match (jump.target, return_address) {
            _ if jump.is_call => follow(&path, after, None),
            (Target::Register(RA), Some(pc)) => return Some(Frame { pc: RamAddress(pc), ra: None, ..path.frame }),
            (Target::Register(RA), None) => {}
            // A switch's cases follow it. After a tail call the next function does, and returns as the callee would.
            (Target::Register(_), _) => follow(&path, after, path.frame.ra),
            (Target::Fixed(target), _) => {
                follow(&path, target, path.frame.ra);
                if jump.is_conditional {
                    let untaken = if jump.is_likely { &skipping_slot } else { &path };
                    follow(untaken, after, untaken.frame.ra);
                }
            }
        }
    }
    None
}

impl Path {
    fn value(&self, register: usize) -> Option<u32> {
        match register {
            0 => Some(0),
            SP => Some(self.frame.sp),
            FP => self.frame.fp,
            RA => self.frame.ra,
            _ => None,
        }
    }

    fn execute(&mut self, instruction: Instruction, read: &mut dyn FnMut(RamAddress) -> Option<u32>) {
        let offset = self.value(instruction.rs()).map(|base| base.wrapping_add(instruction.immediate()));
        if let (mips::SW, FP | RA, Some(slot)) = (instruction.opcode(), instruction.rt(), offset) {
            self.stored.push((slot, self.value(instruction.rt())));
        }
        let Some(destination @ (SP | FP | RA)) = instruction.destination() else { return };
        let value = match instruction.opcode() {
            mips::ADDIU => offset,
            mips::LW => offset.and_then(|at| {
                self.stored.iter().rfind(|slot| slot.0 == at).map_or_else(|| read(RamAddress(at)), |slot| slot.1)
            }),
            _ if instruction.is_sum() => {
                self.value(instruction.rs()).zip(self.value(instruction.rt())).map(|(a, b)| a.wrapping_add(b))
            }
            _ => None,
        };
        match destination {
            // An unknown stack pointer comes from alloca, which is undone through fp.
            SP => self.frame.sp = value.unwrap_or(self.frame.sp),
            FP => self.frame.fp = value,
            _ => self.frame.ra = value,
        }
    }
}
