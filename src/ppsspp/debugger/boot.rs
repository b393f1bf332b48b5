//! The start and end of a game's life under the debugger.

use super::events::Kind;
use super::taps::Taps;
use super::{Debugger, Driver, Reason, State, Tapped, Traits};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::memory::RamAddress;
use crate::ppsspp::link::{Link, events as ev};
use std::time::Duration;

impl Debugger {
    /// Has `launch` start a new emulator, and returns it stopped at the game's entry point. Breakpoints are kept.
    pub fn boot(&self, call: &Call, traits: Traits, launch: impl FnOnce() -> Result<()>) -> Result<Driver<'_>> {
        let mut cpu = Driver::lock(self, call)?;
        cpu.state.traits = traits;
        cpu.lifetime().forget_game();
        launch()?;
        cpu.lifetime().begin()?;
        Ok(cpu)
    }

    /// Reboots an emulator that we did not launch.
    pub fn reset(&self, call: &Call) -> Result<Driver<'_>> {
        let mut cpu = self.drive(call)?;
        let before = cpu.stop()?.ticks;
        // An armed watchpoint can lock up the reset.
        cpu.state.taps = Taps::new(Tapped::default());
        cpu.controls().release_pad()?;
        cpu.breakpoints().without_breakpoints(|cpu| cpu.breakpoints().arm(&[]))?;
        cpu.link().ask(&ev::GameReset { break_: Some(true) })?;
        let was_running = cpu.is_running();
        cpu.lifetime().forget_game();
        cpu.call = call.within(Duration::from_secs(8));
        let outcome = cpu.lifetime().await_entry(|status| status.ticks as u64 == 0 || (status.ticks as u64) < before);
        cpu.call = call.clone();
        if outcome.is_err() {
            cpu.connect()?;
            cpu.refresh()?;
            cpu.breakpoints().arm(&[])?;
        }
        cpu.resumes = was_running;
        match outcome {
            Err(error) if error.code == Code::BootTimeout => {
                Err(error!(BootTimeout, "the emulator accepted the reset and did not reboot")
                    .then("Headless PPSSPP cannot be reset when attached; use ppsspp_session action start."))
            }
            outcome => outcome.map(|()| cpu),
        }
    }

    /// Takes back our breakpoints and buttons from an emulator that will go on without us.
    pub fn detach(&self, call: &Call) -> Result<()> {
        let outcome = Driver::lock(self, call).and_then(|mut driver| {
            driver.connect_if_closed()?;
            driver.lifetime().withdraw()?;
            driver.finish()
        });
        let mut state = self.state.lock();
        state.debts = Default::default();
        state.link.close();
        outcome
    }
}

impl State {
    /// PPSSPP ends with its game if headless, and 1.20 crashes if it is asked anything meanwhile.
    pub(super) fn exits(&self) -> impl Iterator<Item = RamAddress> {
        self.layout.stubs(|name| name.starts_with("sceKernelExitGame")).map(|stub| stub.address)
    }

    pub(super) fn is_exit(&self, pc: RamAddress) -> bool {
        self.exits().any(|exit| exit == pc)
    }
}

facet! {
    /// The start and end of the game's life.
    Lifetime, pub(super) fn lifetime
}

impl Lifetime<'_, '_> {
    fn forget_game(&mut self) {
        let mut fresh = State::new(Link::new(self.cpu.debugger.endpoint.clone()), self.cpu.state.traits);
        fresh.breakpoints.entries = std::mem::take(&mut self.cpu.state.breakpoints.entries);
        fresh.taps = Taps::new(self.cpu.taps().tapped());
        *self.cpu.state = fresh;
        self.cpu.resumes = false;
    }

    /// Takes a newly launched emulator to where a run begins.
    pub(super) fn begin(&mut self) -> Result<()> {
        self.await_entry(|_| true)?;
        if self.cpu.state.traits.has_state { self.await_state() } else { self.cpu.host_facts().fix_all() }
    }

    /// The socket accepts before the game has booted, and requests made that early are lost or hang.
    fn await_entry(&mut self, is_new_run: impl Fn(&ev::CpuStatusReply) -> bool) -> Result<()> {
        let has_booted = |link: &mut Link| -> Result<bool> {
            if !link.is_open() {
                link.open()?;
            }
            let has_game = link.ask(&ev::GameStatus {})?.game.is_some();
            Ok(has_game
                && link
                    .ask(&ev::CpuStatus {})
                    .map(|status| status.stepping && !status.paused && is_new_run(&status))?)
        };
        loop {
            match has_booted(self.cpu.link()) {
                Ok(true) => break,
                Err(error) if error.code == Code::SessionExpired => bail!(BootTimeout, "{}", error.cause),
                _ if self.cpu.call.is_overdue() => bail!(BootTimeout, "the game did not boot in time"),
                _ => self.cpu.call.check_cancelled()?,
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        // A connection older than the boot gets no statistics.
        self.cpu.connect()?;
        self.cpu.refresh()?;
        self.cpu.note(Kind::Session, "booted".into());
        self.cpu.modules().layout()?;
        self.cpu.breakpoints().arm(&[])
    }

    fn await_state(&mut self) -> Result<()> {
        let waiting = self.cpu.call.within(Duration::from_secs(5));
        while self.cpu.stop()?.ticks == 0 {
            if waiting.is_overdue() {
                bail!(BootTimeout, "the emulator did not load the save state");
            }
            std::thread::sleep(Duration::from_millis(20));
            self.cpu.refresh()?;
        }
        self.cpu.set_reason(Reason::Entry);
        self.cpu.state.journal = Default::default();
        self.cpu.modules().load_regions()?;
        self.cpu.host_facts().fix_new_modules()
    }

    fn withdraw(&mut self) -> Result<()> {
        // With the pause menu open the CPU cannot be stopped, and need not be.
        let is_stopped = self.cpu.refresh().and_then(|()| self.cpu.pause()).is_ok();
        let is_ours = |reason| !matches!(reason, Reason::External | Reason::Entry | Reason::Crash);
        self.cpu.resumes |= is_stopped && self.cpu.state.stop.as_ref().is_some_and(|stop| is_ours(stop.reason));
        self.cpu.state.breakpoints.keep_only_foreign();
        self.cpu.state.taps = Taps::new(Tapped::default());
        self.cpu.controls().release_pad()?;
        if is_stopped {
            self.cpu.resident().remove()?;
        }
        self.cpu.breakpoints().arm(&[])
    }
}
