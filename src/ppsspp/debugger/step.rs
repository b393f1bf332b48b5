//! Stepping by breakpoints of our own. PPSSPP's step into executes nothing on 1.20, and its other steps
//! delete the user's breakpoint where they end.

use super::arming::{Hook, in_thread};
use super::clock::{LINE_USEC, ROUNDING_USEC};
use super::run::{Goal, Outcome};
use super::{Reason, Stop};
use crate::bytes::u32_at;
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::ppsspp::link::events as ev;
use crate::psp::mips::{self, Instruction, RA, SP, Target};
use std::ops::Range;

/// Where PPSSPP's kernel has threads, callbacks and interrupt handlers return to.
const RETURN_STUBS: Range<RamAddress> = RamAddress(0x0800_0010)..RamAddress(0x0800_0040);

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Into,
    Over,
    Out,
    To(RamAddress),
    /// To the import stub of the next system call.
    SystemCall,
}

facet! {
    /// Runs the game to the next instruction, or to a chosen one.
    Stepper, pub(super) fn stepper
}

impl Stepper<'_, '_> {
    /// The stop, and whether it is where the move was to end.
    pub fn step(&mut self, how: Move) -> Result<(Stop, bool)> {
        self.cpu.check_runnable()?;
        let hooks = match how {
            Move::To(address) => vec![Hook::at(address, None)],
            Move::SystemCall => {
                self.cpu.modules().layout()?.stubs(|_| true).map(|stub| Hook::at(stub.address, None)).collect()
            }
            _ => self.step_hooks(how)?,
        };
        self.run_to_hooks(hooks)
    }

    /// Runs until any of these addresses is reached.
    pub fn run_to_any(&mut self, addresses: &[RamAddress], last_frame: u64) -> Result<(Stop, bool)> {
        let (outcome, has_arrived) = loop {
            let has_resident = self.cpu.resident().ensure()?;
            let end = self.cpu.state.clock.start_of(last_frame);
            let mut hooks: Vec<_> = addresses.iter().map(|address| Hook::at(*address, None)).collect();
            let is_over = self.cpu.state.clock.reached(end + LINE_USEC + ROUNDING_USEC);
            hooks.push(Hook::at(super::frames::IDLE_LOOP, Some(&is_over)));
            hooks.extend(has_resident.then(|| Hook::at(super::resident::late(), Some(&is_over))));
            let wake_at_usec = Some(end + super::FRAME_USEC * if has_resident { 1.0 } else { 0.5 });
            let goal = Goal { hooks, wake_at_usec, is_renewable: true, ..Default::default() };
            let outcome = self.cpu.runner().run(&goal)?;
            let stop = self.cpu.stop()?;
            let has_arrived = addresses.iter().any(|address| stop.is_at(*address));
            if has_arrived || outcome == Outcome::Interrupted || stop.frame >= last_frame {
                break (outcome, has_arrived);
            }
        };
        if outcome != Outcome::Interrupted {
            self.cpu.set_reason(if has_arrived { Reason::Step } else { Reason::Frames });
        }
        Ok((self.cpu.stop()?, has_arrived))
    }

    fn run_to_hooks(&mut self, hooks: Vec<Hook>) -> Result<(Stop, bool)> {
        let goal = Goal { hooks, ..Default::default() };
        let outcome = self.cpu.runner().run(&goal)?;
        if outcome != Outcome::Interrupted {
            self.cpu.set_reason(Reason::Step);
        }
        let stop = self.cpu.stop()?;
        let has_arrived = stop.reason != Reason::Timeout
            && goal.hooks.iter().filter_map(|hook| hook.address).any(|address| stop.is_at(address));
        Ok((stop, has_arrived))
    }

    fn step_hooks(&mut self, how: Move) -> Result<Vec<Hook>> {
        let Stop { pc, code: [previous, current, _], .. } = self.cpu.stop()?;
        let marker = self.cpu.link().send(&ev::MemoryReadU32 { address: pc.0 });
        let thread = self.cpu.link().send(&ev::CpuEvaluate { expression: "threadid".into(), thread: None });
        let general = self.cpu.context().registers()?.general;
        let same_thread = in_thread(self.cpu.link().wait(thread)?.uint_value);
        // A deeper call of the same function passes the same address with a lower stack pointer.
        let same_depth = |address, sp: u32| Hook::at(address, Some(&format!("{same_thread} && sp >= 0x{sp:X}")));
        if how == Move::Out {
            let caller = self
                .cpu
                .context()
                .callers(1)?
                .pop()
                .ok_or_else(|| error!(StepOutError, "no path from {pc} returns"))?;
            return Ok(vec![same_depth(caller.pc, caller.sp)]);
        }
        if RETURN_STUBS.contains(&pc) {
            return self.hooks_after_handler(pc, general[SP]);
        }
        // Standing in a delay slot, the branch before it is still to take effect.
        let branch = if current.jump().is_some() || previous.jump().is_none() { current } else { previous };
        if how == Move::Over && branch.jump().is_some_and(|jump| jump.is_call) {
            return Ok(vec![same_depth(branch.address + 8, general[SP])]);
        }
        let mut next = successors(branch, &general);
        next.extend(
            mips::is_replacement_marker(self.cpu.link().wait(marker)?.value).then_some(RamAddress(general[RA])),
        );
        Ok(next.into_iter().map(|address| Hook::at(address, Some(&same_thread))).collect())
    }

    /// The end of a callback, interrupt handler or thread goes on in a context that no register shows.
    fn hooks_after_handler(&mut self, pc: RamAddress, sp: u32) -> Result<Vec<Hook>> {
        let mut places: Vec<_> =
            self.cpu.context().threads()?.iter().map(|thread| RamAddress(thread.pc)).filter(|at| *at != pc).collect();
        // A callback's caller has its registers saved on the stack.
        places.extend(u32_at(&self.cpu.memory().read_up_to(RamAddress(sp) + 4 * RA as u32, 4)?, 0).map(RamAddress));
        places.retain(|at| at.is_aligned(4) && self.cpu.state.layout.room(*at) >= 4);
        let mut hooks: Vec<_> = places.into_iter().map(|at| Hook::at(at, None)).collect();
        // Another handler may come next, and is caught at its first load or store.
        hooks.push(Hook { address: None, condition: None });
        Ok(hooks)
    }
}

/// Where the CPU can be after an instruction and its delay slot. Arming both ways spares us the condition.
pub(super) fn successors(instruction: Instruction, general: &[u32; 32]) -> Vec<RamAddress> {
    let after = |size: u32| instruction.address + size;
    match instruction.jump().map(|jump| jump.target) {
        None => vec![after(4)],
        Some(Target::Fixed(target)) => vec![target, after(8)],
        Some(Target::Register(register)) => vec![RamAddress(general[register]), after(8)],
    }
}
