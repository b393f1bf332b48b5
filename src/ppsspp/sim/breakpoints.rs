//! Breakpoints as crude as those of 1.20's interpreter.

use super::expression::Expression;
use super::machine::Machine;
use crate::memory::RamRange;
use crate::psp::mips::Instruction;
use std::ops::Range;

#[derive(Default)]
pub struct Breakpoints {
    pub code: Vec<Breakpoint>,
    pub memory: Vec<Breakpoint>,
    /// The PC and time of the last resume, where nothing trips.
    pub skip: (u32, u64),
}

#[derive(Default)]
pub struct Breakpoint {
    pub range: Range<u32>,
    pub is_enabled: bool,
    pub logs: bool,
    pub on_read: bool,
    pub on_write: bool,
    pub is_temporary: bool,
    pub condition: Option<(String, Expression)>,
    pub hits: u32,
}

impl Machine {
    fn passes(&self, breakpoint: &Breakpoint) -> bool {
        breakpoint.condition.as_ref().is_none_or(|(_, condition)| condition.value(self).is_ok_and(|value| value != 0))
    }

    pub fn trips_breakpoint(&mut self, instruction: Instruction) -> bool {
        let pc = instruction.address.0;
        if self.breakpoints.skip == (pc, self.ticks) {
            return false;
        }
        // A log-only breakpoint stops too, and a temporary one takes the user's with it.
        if self.breakpoints.code.iter().any(|it| it.range.start == pc && (it.is_enabled || it.logs) && self.passes(it))
        {
            if self.breakpoints.code.iter().any(|it| it.range.start == pc && it.is_temporary) {
                self.breakpoints.code.retain(|it| it.range.start != pc);
            }
            return true;
        }
        if self.breakpoints.memory.is_empty() {
            return false;
        }
        instruction.access(self.cpu.general[instruction.rs()]).is_some_and(|access| {
            let rounded = access.range.start.0 & !3;
            self.trips_watch(rounded..rounded + access.range.size(), access.is_write)
        })
    }

    /// Only the first overlapping range is consulted, and `change` is ignored.
    pub fn trips_watch(&mut self, range: Range<u32>, is_write: bool) -> bool {
        let first =
            self.breakpoints.memory.iter().position(|it| it.range.start < range.end && range.start < it.range.end);
        let is_wanted = |it: &Breakpoint| (if is_write { it.on_write } else { it.on_read }) && self.passes(it);
        let Some(index) = first.filter(|index| is_wanted(&self.breakpoints.memory[*index])) else { return false };
        self.breakpoints.memory[index].hits += 1;
        self.breakpoints.memory[index].is_enabled
    }
}
