//! Shares the machine between calls, and looks after a game that runs while there is none.

use super::Machine;
use super::run::POLL;
use crate::call::Call;
use crate::error::{Code, Result};
use parking_lot::{Mutex, MutexGuard};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A stopped monitor spins, so an emulator that nobody sees is suspended after this.
const DOZES_AFTER: Duration = Duration::from_millis(500);
const BUSY_AFTER: Duration = Duration::from_secs(5);

pub struct Debugger {
    shared: Arc<Mutex<Shared>>,
    /// Held by the one call that runs the game and waits for it.
    driver: Mutex<()>,
    keeper: std::thread::Thread,
}

struct Shared {
    /// `None` once the session has ended.
    machine: Option<Machine>,
    used_at: Instant,
    is_dozing: bool,
}

/// The use of the machine, for one call.
pub struct Lease<'a> {
    pub call: Call,
    machine: parking_lot::MappedMutexGuard<'a, Machine>,
    debugger: &'a Debugger,
}

impl Debugger {
    pub fn new(machine: Machine) -> Self {
        let shared = Arc::new(Mutex::new(Shared { machine: Some(machine), used_at: Instant::now(), is_dozing: false }));
        let kept = shared.clone();
        Self { shared, driver: Mutex::new(()), keeper: std::thread::spawn(move || keep(&kept)).thread().clone() }
    }

    pub fn lease(&self, call: &Call) -> Result<Lease<'_>> {
        let mut shared = self.shared.lock();
        let was_dozing = std::mem::take(&mut shared.is_dozing);
        shared.used_at = Instant::now();
        let mut machine = MutexGuard::try_map(shared, |shared| shared.machine.as_mut())
            .map_err(|_| error!(SessionNotFound, "the session was stopped"))?;
        if was_dozing {
            machine.emulator.process.suspend(false);
        }
        // The memory file would go on answering for an emulator that has died.
        if let Some(how) = machine.emulator.how_it_ended() {
            bail!(SessionExpired, "DOSBox-X has ended ({how})");
        }
        machine.link.check()?;
        Ok(Lease { call: call.clone(), machine, debugger: self })
    }

    /// The sole right to run the game and wait for it.
    pub fn drive(&self) -> Result<MutexGuard<'_, ()>> {
        self.driver.try_lock_for(BUSY_AFTER).ok_or_else(|| error!(SessionBusy, "another call is running the game"))
    }

    /// Its place if that is the game's own, and its frame. `None` while the game runs.
    pub fn last_stop(&self) -> Option<(Option<crate::dos::Far>, u32)> {
        let shared = self.shared.lock();
        let machine = shared.machine.as_ref().filter(|machine| machine.stop().is_some())?;
        Some((machine.registers().ok().map(|registers| registers.pc()), machine.clock.frames))
    }

    pub fn end(&self) {
        self.shared.lock().machine = None;
        self.keeper.unpark();
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.end();
    }
}

/// Serves the stops that are our own, and empties the guest's rings.
fn keep(shared: &Mutex<Shared>) {
    loop {
        let mut guard = shared.lock();
        let Shared { machine: Some(machine), used_at, is_dozing } = &mut *guard else { return };
        if machine.stop.is_none() && machine.link.check().is_ok() {
            if let Err(error) = machine.poll(POLL) {
                let is_of_link = matches!(error.code, Code::SessionExpired | Code::DosboxTimeout);
                machine.trouble = (!is_of_link).then_some(error);
            }
            MutexGuard::unlock_fair(guard);
            continue;
        }
        if !*is_dozing && used_at.elapsed() > DOZES_AFTER && !machine.emulator.has_window {
            *is_dozing = true;
            machine.emulator.process.suspend(true);
        }
        drop(guard);
        std::thread::park_timeout(DOZES_AFTER);
    }
}

impl Lease<'_> {
    /// Lets other calls have the machine for a moment.
    pub(super) fn give_way(self) -> Result<Self> {
        let (call, debugger) = (self.call.clone(), self.debugger);
        drop(self);
        debugger.lease(&call)
    }
}

impl Deref for Lease<'_> {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.machine.notices.drain(..).for_each(|notice| self.call.notice(notice));
        if self.machine.stop.is_none() {
            self.debugger.keeper.unpark();
        }
    }
}
