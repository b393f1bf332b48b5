//! The lease on an emulator: connecting, pausing, resuming and putting things back.

use super::events::{Kind, Log};
use super::{Clock, Debugger, Reason, Seen, State, Stop, Traits};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::ppsspp::link::{Broadcast, Link, events as ev};
use crate::psp::layout::Layout;
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub(super) const BUSY_AFTER: Duration = Duration::from_secs(5);
pub(super) const FROZEN_AFTER: Duration = Duration::from_secs(4);
const MOST_NOTICES: usize = 8;

pub struct Cpu<'a> {
    pub(super) debugger: &'a Debugger,
    pub(super) state: MutexGuard<'a, State>,
    /// This lease belongs to a `Driver`.
    pub(super) drives: bool,
    pub(super) call: Call,
    /// The CPU ran before this lease stopped it.
    pub(super) resumes: bool,
    pub(super) has_hooks: bool,
    pub(super) has_run_late: bool,
}

/// What a lease could not put back because the connection failed.
#[derive(Default)]
pub(super) struct Debts {
    pub is_due: bool,
    resume: bool,
    /// Register numbers and values that a borrowed system call has overwritten.
    pub registers: Vec<(u32, u32)>,
    pub notices: Vec<String>,
}

/// What the broadcasts have said.
#[derive(Default)]
pub(super) struct Heard {
    stops: u64,
    pub last_stop: Option<ev::CpuSteppingBroadcast>,
    is_running: bool,
    has_new_game: bool,
    /// On this connection.
    pub log_lines: u64,
}

impl Heard {
    pub fn is_known_stop(&self, known: Option<&Stop>) -> bool {
        match (known, &self.last_stop) {
            (Some(known), Some(heard)) => !self.is_running && heard.ticks as u64 <= known.ticks,
            _ => self.is_running && known.is_none(),
        }
    }
}

impl State {
    /// Reads the queued broadcasts; true if the CPU stopped or resumed.
    pub(super) fn hear(&mut self, events: &Log) -> bool {
        let mut has_moved = false;
        while let Some(message) = self.link.next_broadcast() {
            if let Some(stop) = ev::CpuSteppingBroadcast::read(&message) {
                self.heard.last_stop = Some(stop);
                self.heard.is_running = false;
                has_moved = true;
                self.heard.stops += 1;
            } else if ev::CpuResumeBroadcast::read(&message).is_some() {
                self.heard.is_running = true;
                has_moved = true;
            } else if ev::GameQuitBroadcast::read(&message).is_some() {
                self.heard.has_new_game = true;
            } else if let Some(input) = ev::InputButtonsBroadcast::read(&message) {
                if input.buttons.iter().any(|(name, is_down)| *is_down && !self.pad.has_pressed(name)) {
                    self.journal.spoil("someone pressed a button in the emulator's window");
                }
            } else if let Some(line) = ev::LogBroadcast::read(&message) {
                self.hear_log_line(&line, events);
            }
        }
        has_moved
    }
}

impl Debugger {
    /// The CPU as it is, running or not.
    pub fn observe(&self, call: &Call) -> Result<Cpu<'_>> {
        let mut cpu = Cpu::lock(self, call)?;
        cpu.connect_if_closed()?;
        cpu.refresh()?;
        Ok(cpu)
    }

    /// The CPU, stopped until the lease ends.
    pub fn hold(&self, call: &Call) -> Result<Cpu<'_>> {
        let mut cpu = self.observe(call)?;
        cpu.pause()?;
        Ok(cpu)
    }
}

pub(super) fn acquire<'a, T>(
    lock: &'a parking_lot::Mutex<T>,
    call: &Call,
    patience: Duration,
) -> Result<MutexGuard<'a, T>> {
    let started = Instant::now();
    loop {
        call.check_cancelled()?;
        if let Some(guard) = lock.try_lock_for(Duration::from_millis(200)) {
            return Ok(guard);
        }
        if started.elapsed() > patience {
            bail!(SessionBusy, "another call is running the game");
        }
    }
}

impl<'a> Cpu<'a> {
    /// Waits for its turn, and does not connect.
    pub(super) fn lock(debugger: &'a Debugger, call: &Call) -> Result<Self> {
        debugger.visitors.fetch_add(1, Ordering::Relaxed);
        let state = acquire(&debugger.state, call, BUSY_AFTER * 4);
        debugger.visitors.fetch_sub(1, Ordering::Relaxed);
        let mut state = state?;
        debugger.wake(&mut state);
        Ok(Self {
            debugger,
            state,
            drives: false,
            call: call.clone(),
            resumes: false,
            has_hooks: false,
            has_run_late: false,
        })
    }

    pub(super) fn connect_if_closed(&mut self) -> Result<()> {
        if self.link().is_open() { Ok(()) } else { self.connect() }
    }

    pub(super) fn connect(&mut self) -> Result<()> {
        self.link().open()?;
        self.state.heard.log_lines = 0;
        let name = ev::Version { name: Some("emuprobe".into()), version: Some(env!("CARGO_PKG_VERSION").into()) };
        let version = self.link().ask(&name)?;
        self.state.traits.has_cpu_queue = match self.link().ask(&ev::ClientConfigGet {}) {
            Err(error) if error.code == Code::PpssppProtocolError => false,
            answered => answered.map(|_| true)?,
        };
        self.state.heard.has_new_game |= self.state.game.is_none();
        if self.state.version.replace(version).is_some() {
            let notice = "The connection to the emulator dropped and was made again. Events and log-only hits of the \
                          meantime are lost; breakpoints and held buttons are set again.";
            self.note(Kind::Session, notice.into());
            self.state.debts.notices.push(notice.into());
            self.state.debts.is_due = true;
            self.state.breakpoints.doubt_what_is_armed();
        }
        Ok(())
    }

    /// Learns whether the CPU runs, and deals with a stop that nobody has looked at.
    pub(super) fn refresh(&mut self) -> Result<()> {
        let status = self.status()?;
        let has_restarted = (status.ticks as u64) < self.state.clock.ticks();
        if std::mem::take(&mut self.state.heard.has_new_game) || has_restarted {
            self.meet_game(has_restarted)?;
        }
        if !status.stepping {
            self.mark_running();
        } else if self
            .state
            .stop
            .as_ref()
            .is_none_or(|known| (known.pc, known.ticks) != (status.pc(), status.ticks as u64))
        {
            match self.steady(status)? {
                Some(status) => {
                    self.resumes = self.examiner().examine(&status, Reason::External)?.reason == Reason::Passing
                }
                None => self.mark_running(),
            }
        }
        if self.state.debts.is_due {
            self.pay_debts()?;
        }
        Ok(())
    }

    fn meet_game(&mut self, has_restarted: bool) -> Result<()> {
        self.state.game = self.link().ask(&ev::GameStatus {})?.game;
        if has_restarted {
            self.state.clock = Clock::new(false);
            self.state.stop = None;
            self.state.previous_stop = None;
            self.state.journal.spoil("the game was restarted or a state was loaded");
        }
        self.modules().load_regions()
    }

    fn pay_debts(&mut self) -> Result<()> {
        self.pause()?;
        self.system().restore_borrowed_registers()?;
        self.controls().resend_pad()?;
        self.breakpoints().arm(&[])?;
        let is_users_stop =
            self.state.stop.as_ref().is_some_and(|stop| stop.reason.interrupts() && stop.reason != Reason::External);
        self.resumes |= std::mem::take(&mut self.state.debts.resume) && !is_users_stop;
        self.state.debts.is_due = false;
        Ok(())
    }

    /// Refuses early what would hang: memory requests never return in a menu or after a fatal error.
    pub(super) fn status(&mut self) -> Result<ev::CpuStatusReply> {
        let status = self.link().ask(&ev::CpuStatus {})?;
        self.state.hear(&self.debugger.events);
        self.state.recovery.furthest_ticks = self.state.recovery.furthest_ticks.max(status.ticks as u64);
        if status.paused {
            match self.link().ask(&ev::GameStatus {})? {
                ev::GameStatusReply { game: None, .. } => bail!(CpuStateError, "PPSSPP has no game loaded"),
                ev::GameStatusReply { paused: true, .. } => bail!(PauseMenuOpen, "PPSSPP shows its pause menu"),
                _ if !status.stepping => bail!(GameCrashed, "PPSSPP shows its crash screen"),
                _ => {}
            }
        }
        Ok(status)
    }

    /// Stops a running CPU for the rest of the lease.
    pub fn pause(&mut self) -> Result<()> {
        if self.state.stop.is_none() {
            // If the connection fails in the middle, the CPU may be left stopped by us.
            self.resumes = true;
            self.resumes = !self.halt()?.reason.interrupts();
        }
        Ok(())
    }

    pub(super) fn halt(&mut self) -> Result<Stop> {
        let started = Instant::now();
        // Releases drop the request between frames.
        while started.elapsed() < FROZEN_AFTER {
            self.link().send(&ev::CpuStepping {});
            if self.status()?.stepping
                && let Some(status) = self.settle()?
            {
                return self.examiner().examine(&status, Reason::Pause);
            }
            std::thread::sleep((started.elapsed() / 16).min(Duration::from_millis(2)));
        }
        bail!(CpuFreezeSuspected, "the CPU ignored every pause request for {} s", FROZEN_AFTER.as_secs())
    }

    /// The status once it is safe to use, if it is of a stop.
    ///
    /// 1.20 serves a request beside its CPU thread. To read memory it takes the JIT's markers out of the code, and a
    /// write drops compiled blocks. Either ruins the block cache if that thread is still on its way out of it.
    pub(super) fn steady(&mut self, status: ev::CpuStatusReply) -> Result<Option<ev::CpuStatusReply>> {
        let may_be_early = self.state.traits.may_compile && !self.state.traits.has_cpu_queue;
        if status.stepping && may_be_early { self.settle() } else { Ok(status.stepping.then_some(status)) }
    }

    /// A release reports a stop while its CPU thread may still be inside an instruction. Only that thread
    /// answers `cpu.stepInto`, which executes nothing there. `None` if the stop did not last.
    pub(super) fn settle(&mut self) -> Result<Option<ev::CpuStatusReply>> {
        let mut status = self.status()?;
        if self.state.traits.has_cpu_queue || !status.stepping {
            return Ok(status.stepping.then_some(status));
        }
        let stops = self.state.heard.stops;
        let started = Instant::now();
        self.link().send(&ev::CpuStepInto::default());
        let patience = if self.state.traits.may_compile { FROZEN_AFTER } else { Duration::from_millis(500) };
        while status.stepping && started.elapsed() < patience {
            let is_settled = self.state.heard.stops > stops;
            status = self.status()?;
            if is_settled {
                break;
            }
            std::thread::sleep(started.elapsed() / 16);
        }
        Ok(status.stepping.then_some(status))
    }

    pub(super) fn mark_running(&mut self) {
        self.state.previous_stop = self.state.stop.take().or(self.state.previous_stop.take());
        self.state.registers = None;
    }

    pub fn check_runnable(&self) -> Result<()> {
        match &self.state.stop {
            Some(stop) if stop.reason == Reason::Crash => {
                bail!(GameCrashed, "the game has crashed at 0x{:08X}", stop.pc)
            }
            Some(stop) if self.state.is_exit(stop.pc) => bail!(GameExited, "the game quit in frame {}", stop.frame),
            _ => Ok(()),
        }
    }

    /// Whether the game is in motion, apart from the stops that calls make in passing.
    pub fn is_running(&self) -> bool {
        self.resumes || self.state.stop.is_none() || !self.drives && self.debugger.is_driven()
    }

    /// Where the CPU stands. Pauses it if need be.
    pub fn stop(&mut self) -> Result<Stop> {
        self.pause()?;
        self.state.stop.clone().ok_or_else(|| error!(Internal, "a paused CPU has no stop"))
    }

    pub fn clock(&self) -> &Clock {
        &self.state.clock
    }

    pub(super) fn set_reason(&mut self, reason: Reason) {
        self.state.stop.iter_mut().for_each(|stop| stop.reason = reason);
    }

    /// The layout as last seen, without asking.
    pub fn known_layout(&self) -> Arc<Layout> {
        self.state.layout.clone()
    }

    pub fn traits(&self) -> Traits {
        self.state.traits
    }

    pub fn game(&self) -> Option<&ev::Game> {
        self.state.game.as_ref()
    }

    pub(super) fn link(&mut self) -> &mut Link {
        &mut self.state.link
    }

    pub(super) fn note(&self, kind: Kind, text: String) {
        if !self.state.recovery.is_under_way {
            self.debugger.events.push(kind, &self.state.clock, text);
        }
    }

    /// Gives a notice to this call, or to the next if there is none.
    pub(super) fn tell(&mut self, notice: String) {
        if !self.state.recovery.is_under_way && self.state.debts.notices.len() < MOST_NOTICES {
            self.state.debts.notices.push(notice);
        }
    }

    /// Ends the lease like a drop, but reports a failure to put things back.
    pub fn finish(mut self) -> Result<()> {
        self.put_back().inspect_err(|_| self.state.debts.is_due = true)
    }

    fn put_back(&mut self) -> Result<()> {
        if self.drives {
            self.has_hooks |= self.state.breakpoints.remove_temporary();
            self.controls().end_press()?;
        }
        if std::mem::take(&mut self.has_hooks) | self.resumes {
            self.breakpoints().arm(&[])?;
        }
        if self.resumes {
            self.resumes = self.runner().leave_delay_slot()?;
        }
        if self.resumes {
            self.recoverer().recovering(|cpu| cpu.runner().let_run())?;
            self.resumes = false;
            self.mark_running();
        }
        Ok(())
    }
}

impl Drop for Cpu<'_> {
    fn drop(&mut self) {
        if self.put_back().is_err() {
            self.state.debts.is_due = true;
            self.state.debts.resume |= self.resumes;
        }
        self.state.debts.notices.drain(..).for_each(|notice| self.call.notice(notice));
        self.state.dozing.note_use();
        let state = &self.state;
        let stop = state.stop.clone().filter(|_| !self.is_running());
        *self.debugger.seen.lock() = Seen {
            stop,
            is_connected: state.link.is_open(),
            version: state.version.clone(),
            game: state.game.clone(),
            traits: state.traits,
        };
    }
}
