//! The sole right to move the CPU.

use super::cpu::{BUSY_AFTER, acquire};
use super::frames::Frames;
use super::playback::Playback;
use super::step::Stepper;
use super::{Cpu, Debugger};
use crate::call::Call;
use crate::error::Result;
use parking_lot::MutexGuard;
use std::ops::{Deref, DerefMut};

/// A CPU, or something that holds one.
pub trait Lease<'a> {
    fn cpu(&mut self) -> Result<&mut Cpu<'a>>;
    /// Ends the lease like a drop, but reports a failure to put things back.
    fn finish(self) -> Result<()>;
}

impl<'a> Lease<'a> for Cpu<'a> {
    fn cpu(&mut self) -> Result<&mut Self> {
        Ok(self)
    }

    fn finish(self) -> Result<()> {
        Cpu::finish(self)
    }
}

/// A lease that may also run the game. There is one at a time, and other calls can still read between its runs.
pub struct Driver<'a, L = Cpu<'a>> {
    // Dropped in this order, so that the emulator is put back before the next driver comes.
    lease: L,
    right: MutexGuard<'a, ()>,
}

impl Debugger {
    /// The stopped CPU, and the right to move it.
    pub fn drive(&self, call: &Call) -> Result<Driver<'_>> {
        let mut driver = Driver::lock(self, call)?;
        driver.connect_if_closed()?;
        driver.refresh()?;
        driver.pause()?;
        driver.breakpoints().adopt_foreign_breakpoints()?;
        Ok(driver)
    }
}

impl<'a> Driver<'a> {
    /// Waits for its turn, and does not connect.
    pub(super) fn lock(debugger: &'a Debugger, call: &Call) -> Result<Self> {
        let right = acquire(&debugger.driver, call, BUSY_AFTER)?;
        let mut lease = Cpu::lock(debugger, call)?;
        lease.drives = true;
        Ok(Self { lease, right })
    }

    /// Keeps the right, and puts the CPU into something that offers more.
    pub fn wrap<L: Lease<'a>>(self, wrap: impl FnOnce(Cpu<'a>) -> L) -> Driver<'a, L> {
        Driver { lease: wrap(self.lease), right: self.right }
    }
}

impl<'a, L: Lease<'a>> Driver<'a, L> {
    pub fn frames(&mut self) -> Result<Frames<'_, 'a>> {
        Ok(self.lease.cpu()?.frames())
    }

    pub fn stepper(&mut self) -> Result<Stepper<'_, 'a>> {
        Ok(self.lease.cpu()?.stepper())
    }

    pub fn playback(&mut self) -> Result<Playback<'_, 'a>> {
        Ok(self.lease.cpu()?.playback())
    }

    /// The CPU stays stopped after this lease.
    pub fn stay_paused(&mut self) -> Result<()> {
        self.lease.cpu()?.resumes = false;
        Ok(())
    }

    /// The CPU runs after this lease.
    pub fn resume_afterwards(&mut self) -> Result<()> {
        let cpu = self.lease.cpu()?;
        cpu.check_runnable()?;
        cpu.resumes = true;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.lease.finish()
    }
}

impl<L> Deref for Driver<'_, L> {
    type Target = L;

    fn deref(&self) -> &L {
        &self.lease
    }
}

impl<L> DerefMut for Driver<'_, L> {
    fn deref_mut(&mut self) -> &mut L {
        &mut self.lease
    }
}
