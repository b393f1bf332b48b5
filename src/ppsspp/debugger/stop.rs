//! Where the CPU stands, and why.

use crate::memory::RamAddress;
use crate::psp::mips::{self, Instruction};

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    #[strum(to_string = "cpu.breakpoint")]
    Breakpoint,
    #[strum(to_string = "memory.breakpoint")]
    Watchpoint,
    Crash,
    /// The game is about to quit.
    Exit,
    /// Someone else stopped the CPU.
    External,
    Timeout,
    /// A temporary watch.
    #[strum(to_string = "memory.breakpoint")]
    Traced,
    /// Something of ours tripped, but nothing that the user asked to stop for.
    #[strum(to_string = "pause")]
    Passing,
    Pause,
    Entry,
    Step,
    Frames,
    Condition,
}

impl Reason {
    /// Whether this ends whatever was running the CPU, and keeps it stopped.
    pub fn interrupts(self) -> bool {
        matches!(self, Self::Breakpoint | Self::Watchpoint | Self::Crash | Self::Exit | Self::External)
    }
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub pc: RamAddress,
    pub ticks: u64,
    pub usec: u64,
    pub frame: u64,
    pub reason: Reason,
    /// The watched memory that is about to be accessed, or that a system call has just accessed.
    pub accessed: Option<RamAddress>,
    /// Compiled code stops at the branch for a breakpoint or a watch in its delay slot.
    pub(super) is_for_slot: bool,
    /// The IR core cannot be resumed from a watched access. It is run unwatched as far as one of these.
    pub(super) past_access: Vec<RamAddress>,
    /// The instructions before, at and after the PC.
    pub(super) code: [Instruction; 3],
}

impl Stop {
    pub fn instruction(&self) -> Instruction {
        self.code[1]
    }

    /// The instruction that the stop is about.
    pub fn cause(&self) -> Instruction {
        self.code[if self.is_for_slot { 2 } else { 1 }]
    }

    pub(super) fn is_at(&self, address: RamAddress) -> bool {
        address == self.pc || address == self.cause().address
    }

    /// The delay slot that ran on the way from this stop to the next. A likely branch that falls through skips its own.
    pub fn delay_slot_run_before(&self, next: &Self, general: &[u32; 32]) -> Option<Instruction> {
        let jump = self.instruction().jump()?;
        let is_taken = match jump.target == mips::Target::Fixed(self.pc + 8) {
            true => self.instruction().is_taken(general).unwrap_or(true),
            false => next.pc != self.pc + 8,
        };
        (is_taken || !jump.is_likely).then_some(self.code[2])
    }
}
