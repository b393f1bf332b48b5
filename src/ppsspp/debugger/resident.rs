//! A small routine in the guest that marks the end of each frame.
//!
//! Compiled code outruns any pause by whole frames, and a game that never rests passes no place where a breakpoint could
//! wait for the right time. The routine is such a place: a timer calls it late in every frame.

use super::FRAME_USEC;
use super::arming::Hook;
use super::frames::{IDLE_LOOP, LATE_USEC};
use super::system_call::Question;
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::psp::assembler::{Assembled, assemble};
use std::collections::HashMap;
use std::sync::LazyLock;

/// In kernel memory that PPSSPP never hands out.
const START: RamAddress = RamAddress(0x082F_0000);
const VBLANK_INTERRUPT: u32 = 30;
/// A real PSP lets games have only the first 16.
const HANDLER_SLOT: u32 = 31;
const ASK_IF_EMULATOR: u32 = 3;
const SET_FAST_FORWARD: u32 = 0x30;
/// `move v0, zero`: a timer whose handler returns 0 does not come again.
const END_TIMER: u32 = 0x0000_1021;
const CALLS: [&str; 3] = ["sceKernelGetVTimerTimeWide", "sceKernelSetVTimerHandlerWide", "sceIoDevctl"];

static LABELS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| code(&[0; 3]).unwrap_or_default().labels);

fn label(name: &str) -> RamAddress {
    RamAddress(LABELS.get(name).copied().unwrap_or_default())
}

/// The place that is passed late in every frame.
pub(super) fn late() -> RamAddress {
    label("late")
}

fn code(opcodes: &[u32]) -> Result<Assembled> {
    let constants =
        [("LATE_USEC", LATE_USEC as u32), ("FRAME_USEC", FRAME_USEC as u32), ("IDLE_ORDER", ASK_IF_EMULATOR)];
    let symbols = CALLS.into_iter().zip(opcodes.iter().copied()).chain(constants).collect();
    routine(include_str!("resident.S"), START, &symbols)
}

/// Assembles code of our own for the guest.
pub(super) fn routine(source: &str, start: RamAddress, symbols: &HashMap<&str, u32>) -> Result<Assembled> {
    assemble(source, Some(start), start, &|name| symbols.get(name).copied())
        .map_err(|(line, why)| error!(Internal, "line {line} of a routine for the guest: {why}"))
}

facet! {
    /// The routine that marks the end of each frame.
    Resident, pub(super) fn resident
}

impl Resident<'_, '_> {
    /// The guest is asked, since a state may have been loaded or the kernel started again.
    fn timer(&mut self) -> Result<Option<u32>> {
        let id = self.cpu.link().ask(&ev::MemoryReadU32 { address: label("timer").0 })?.value;
        Ok(Some(id).filter(|id| *id != 0))
    }

    pub fn is_installed(&mut self) -> Result<bool> {
        Ok(self.cpu.state.traits.may_compile && self.timer()?.is_some())
    }

    /// False on the interpreter, which needs none, and where the system refuses, as it does inside an interrupt.
    pub fn ensure(&mut self) -> Result<bool> {
        if !self.cpu.state.traits.may_compile || self.cpu.check_runnable().is_err() {
            return Ok(false);
        }
        Ok(self.is_installed()? || self.cpu.system().ask_system(Question::Resident)?.is_some())
    }

    /// Gives the timer's id.
    pub fn install(&mut self) -> Result<Option<u32>> {
        let opcodes: Result<Option<Vec<_>>> = CALLS.iter().map(|name| self.cpu.system().opcode(name)).collect();
        let Some(opcodes) = opcodes? else { return Ok(None) };
        self.cpu.memory().store_parts(&code(&opcodes)?)?;
        let mut system = self.cpu.system();
        let Some(timer) = system.call("sceKernelCreateVTimer", &[label("name").0, 0])? else { return Ok(None) };
        system.call("sceKernelStartVTimer", &[timer])?;
        self.cpu.memory().store(label("timer"), &timer.to_le_bytes())?;
        let mut system = self.cpu.system();
        system.call("sceKernelRegisterSubIntrHandler", &[VBLANK_INTERRUPT, HANDLER_SLOT, label("vblank").0, 0])?;
        system.call("sceKernelEnableSubIntr", &[VBLANK_INTERRUPT, HANDLER_SLOT])?;
        Ok(Some(timer))
    }

    /// The code stays, since an interrupt may be on its way to it.
    pub fn remove(&mut self) -> Result<()> {
        if let Some(timer) = self.timer()?.filter(|_| self.cpu.check_runnable().is_ok()) {
            let mut system = self.cpu.system();
            // Releasing a handler that is running crashes PPSSPP. Only inside an interrupt is a new timer refused.
            if let Some(probe) = system.call("sceKernelCreateVTimer", &[label("name").0, 0])? {
                system.call("sceKernelReleaseSubIntrHandler", &[VBLANK_INTERRUPT, HANDLER_SLOT])?;
                [probe, timer].into_iter().try_for_each(|id| system.call("sceKernelDeleteVTimer", &[id]).map(drop))?;
            } else {
                system.call("sceKernelDisableSubIntr", &[VBLANK_INTERRUPT, HANDLER_SLOT])?;
                self.cpu.memory().store(late(), &END_TIMER.to_le_bytes())?;
            }
            self.cpu.memory().store(label("timer"), &[0; 4])?;
        }
        Ok(())
    }

    /// Takes effect at the next vblank.
    pub fn set_fast_forward(&mut self, is_on: bool) -> Result<()> {
        if self.is_installed()? {
            self.cpu
                .memory()
                .store(label("order"), [SET_FAST_FORWARD, is_on.into()].map(u32::to_le_bytes).as_flattened())?;
        }
        Ok(())
    }

    /// Where the game can go on when the routine has returned.
    pub fn ways_out(&mut self) -> Result<Vec<Hook>> {
        let threads = self.cpu.context().threads()?;
        let ready = threads.iter().filter(|thread| thread.statuses.iter().any(|status| status == "ready"));
        Ok(ready.map(|thread| RamAddress(thread.pc)).chain([IDLE_LOOP]).map(|pc| Hook::at(pc, None)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_routine_assembles_with_its_data_where_its_code_expects_it() {
        assert_eq!(code(&[0xC; 3]).unwrap().labels, *LABELS);
        assert_eq!([label("timer"), label("order")], [START, START + 4]);
    }
}
