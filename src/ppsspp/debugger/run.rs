//! Runs the CPU to a goal. Everything that moves it comes through here.

use super::arming::Hook;
use super::clock::ROUNDING_USEC;
use super::cpu::FROZEN_AFTER;
use super::{Reason, Stop, resident};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use parking_lot::MutexGuard;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// A CPU that still stands where it was after this long has not taken the resume.
const RESUMED_WITHIN: Duration = Duration::from_millis(200);
const REPORT_EVERY: Duration = Duration::from_millis(100);
/// A step ends within this, so sleeping sooner would only slow traces.
const SPIN_FOR: Duration = Duration::from_micros(600);
const LONGEST_NAP: Duration = Duration::from_millis(3);
/// The least that a run gets, so that it comes forward however often it is interrupted.
const RUN_BEFORE_VISITS: Duration = Duration::from_millis(5);
const RUN_WHEN_OVERDUE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Goal {
    pub hooks: Vec<Hook>,
    /// Stop at about this time, if no hook has by then. Exact only with `is_timed_by_emulator`.
    pub wake_at_usec: Option<f64>,
    pub is_timed_by_emulator: bool,
    /// It is made from the modules and the clock, and its maker can make it anew.
    pub is_renewable: bool,
    /// The frames that progress is counted over.
    pub progress: Option<std::ops::Range<u64>>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Outcome {
    /// One of the hooks.
    Reached,
    Woken,
    /// A renewable goal no longer fits the game.
    Outdated,
    /// The stop's reason says by what: a breakpoint, a crash, a traced access or the call's deadline.
    Interrupted,
}

#[derive(Clone, Copy)]
enum Motion {
    Free,
    Step,
    /// For this many microseconds.
    Timed(f64),
}

/// Tells a frozen CPU from a slow one.
struct Watchdog {
    ticks: u64,
    since: Instant,
}

impl Watchdog {
    fn check(&mut self, status: &ev::CpuStatusReply) -> Result<()> {
        if status.ticks as u64 != self.ticks {
            *self = Self { ticks: status.ticks as u64, since: Instant::now() };
        } else if self.since.elapsed() > FROZEN_AFTER {
            let seconds = FROZEN_AFTER.as_secs();
            bail!(CpuFreezeSuspected, "emulated time has stood still for {seconds} s at 0x{:08X}", status.pc());
        }
        Ok(())
    }
}

facet! {
    /// Resumes the CPU and waits for it.
    Runner, pub(super) fn runner
}

impl Runner<'_, '_> {
    pub(super) fn run(&mut self, goal: &Goal) -> Result<Outcome> {
        // A caller that runs again and again must not outlast its deadline by a run each time.
        if self.cpu.call.is_overdue() && std::mem::replace(&mut self.cpu.has_run_late, true) {
            self.cpu.set_reason(Reason::Timeout);
            return Ok(Outcome::Interrupted);
        }
        let upheavals = self.cpu.state.upheavals;
        loop {
            self.cpu.call.check_cancelled()?;
            self.cpu.check_runnable()?;
            self.admit_visitors();
            self.cpu.breakpoints().compile_for(&goal.hooks)?;
            self.cpu
                .recoverer()
                .recovering(|cpu| cpu.breakpoints().arm(&goal.hooks).and_then(|()| cpu.runner().run_once(goal)))?;
            let stop = self.cpu.stop()?;
            self.report(goal, stop.frame);
            if stop.reason.interrupts() {
                self.cpu.resumes = false;
                return Ok(Outcome::Interrupted);
            }
            if stop.reason == Reason::Traced {
                return Ok(Outcome::Interrupted);
            }
            for hook in &goal.hooks {
                if hook.address.is_none_or(|address| stop.is_at(address))
                    && self.cpu.examiner().holds(hook.condition.as_deref())?
                {
                    let is_in_resident = stop.pc == resident::late() && goal.wake_at_usec.is_some();
                    return if is_in_resident { self.leave_resident(&stop) } else { Ok(Outcome::Reached) };
                }
            }
            if goal.is_renewable && self.cpu.state.upheavals != upheavals {
                return Ok(Outcome::Outdated);
            }
            if goal.wake_at_usec.is_some_and(|wake| stop.usec as f64 >= wake.floor()) {
                return Ok(Outcome::Woken);
            }
            if self.cpu.call.is_overdue() {
                self.cpu.set_reason(Reason::Timeout);
                return Ok(Outcome::Interrupted);
            }
        }
    }

    /// A run should end in the game's own code.
    fn leave_resident(&mut self, stop: &Stop) -> Result<Outcome> {
        let hooks = self.cpu.resident().ways_out()?;
        let wake_at_usec = Some(stop.usec as f64 + super::FRAME_USEC);
        self.cpu.has_run_late = false;
        let outcome = self.run(&Goal { hooks, wake_at_usec, ..Default::default() })?;
        Ok(if outcome == Outcome::Interrupted { outcome } else { Outcome::Reached })
    }

    /// Lets waiting calls read or change the stopped game.
    fn admit_visitors(&mut self) {
        for _ in 0..self.visitors() {
            MutexGuard::bump(&mut self.cpu.state);
        }
    }

    fn visitors(&self) -> usize {
        if self.cpu.state.recovery.is_under_way { 0 } else { self.cpu.debugger.visitors.load(Ordering::Relaxed) }
    }

    /// After 1.20, resuming in a delay slot leaves a step queued, which spoils the next stop.
    fn must_step_from(&self, stop: &Stop) -> bool {
        self.cpu.state.traits.has_cpu_queue && stop.code[0].jump().is_some() && stop.code[1].jump().is_none()
    }

    /// Before the CPU is left to run. False if the step came to a stop that must last.
    pub(super) fn leave_delay_slot(&mut self) -> Result<bool> {
        if !self.cpu.state.stop.as_ref().is_some_and(|stop| self.must_step_from(stop)) {
            return Ok(true);
        }
        self.run_once(&Goal::default())?;
        Ok(!self.cpu.stop()?.reason.interrupts())
    }

    /// Resumes, and does not wait for a stop.
    pub(super) fn let_run(&mut self) -> Result<()> {
        self.cpu.breakpoints().compile_for(&[])?;
        self.cpu.state.taps.let_go_of_releases();
        let from = self.cpu.stop()?.ticks;
        let started = Instant::now();
        self.cpu.breakpoints().arm(&[])?;
        self.cpu.recoverer().resume();
        loop {
            // Only motion shows that the resume has not ended the emulator.
            let status = self.cpu.link().ask(&ev::CpuStatus {})?;
            let has_moved = status.stepping || status.ticks as u64 > from;
            if has_moved || !self.cpu.state.may_quit_on_resume() || started.elapsed() > FROZEN_AFTER {
                return Ok(());
            }
            std::thread::sleep(started.elapsed() / 16);
        }
    }

    fn set_off(&mut self, from: &Stop, goal: &Goal) -> Motion {
        let motion = match goal.wake_at_usec {
            _ if self.must_step_from(from) => Motion::Step,
            Some(wake) if goal.is_timed_by_emulator => Motion::Timed((wake - from.usec as f64).ceil().max(1.0)),
            _ => Motion::Free,
        };
        match motion {
            Motion::Free => self.cpu.recoverer().resume(),
            Motion::Step => drop(self.cpu.link().send(&ev::CpuStepInto::default())),
            Motion::Timed(usec) => {
                drop(self.cpu.link().send(&ev::CpuRunUntilTime { us: None, relative_us: Some(usec) }))
            }
        }
        self.cpu.mark_running();
        self.cpu.debugger.seen.lock().stop = None;
        motion
    }

    /// Resumes, and returns at the next stop of any kind.
    fn run_once(&mut self, goal: &Goal) -> Result<()> {
        let from = self.cpu.stop()?;
        let motion = self.set_off(&from, goal);
        let started = Instant::now();
        let mut watchdog = Watchdog { ticks: from.ticks, since: started };
        let mut last_report = started;
        loop {
            // Polling sees a stop ten times sooner than the broadcast does.
            let status = self.cpu.status()?;
            let ticks = status.ticks as u64;
            let waited = started.elapsed();
            let usec = self.cpu.state.clock.usec_at(ticks) as f64;
            let has_stopped =
                status.stepping && ((status.pc(), ticks) != (from.pc, from.ticks) || waited > RESUMED_WITHIN);
            if has_stopped && let Some(status) = self.cpu.steady(status.clone())? {
                let was_asked_for = match motion {
                    Motion::Free => false,
                    Motion::Step => true,
                    Motion::Timed(wait) => {
                        usec.max(status.us.unwrap_or(0.0)) + ROUNDING_USEC >= from.usec as f64 + wait
                    }
                };
                return self
                    .cpu
                    .examiner()
                    .examine(&status, if was_asked_for { Reason::Pause } else { Reason::External })
                    .map(drop);
            }
            watchdog.check(&status)?;
            if last_report.elapsed() > REPORT_EVERY {
                self.report(goal, self.cpu.state.clock.frame_at(usec as u64));
                last_report = Instant::now();
            }
            let is_late = !matches!(motion, Motion::Timed(_)) && goal.wake_at_usec.is_some_and(|wake| usec >= wake);
            if is_late || self.must_halt(status.pc(), waited) {
                return self.cpu.halt().map(drop);
            }
            if waited > SPIN_FOR {
                std::thread::sleep((waited / 16).min(LONGEST_NAP));
            }
        }
    }

    fn report(&self, goal: &Goal, frame: u64) {
        if !self.cpu.state.recovery.is_under_way {
            self.cpu.call.at_frame(frame);
        }
        if let Some(frames) = &goal.progress {
            self.cpu.call.progress(frame.min(frames.end).saturating_sub(frames.start), frames.end - frames.start);
        }
    }

    fn must_halt(&self, pc: RamAddress, waited: Duration) -> bool {
        let has_visitors = waited > RUN_BEFORE_VISITS && self.visitors() > 0;
        // 1.20 runs on through unmapped memory after a bad jump.
        let is_lost = self.cpu.state.layout.room(pc) == 0;
        let is_overdue = waited > RUN_WHEN_OVERDUE && self.cpu.call.is_overdue();
        has_visitors || is_lost || is_overdue || self.cpu.call.check_cancelled().is_err()
    }

    /// Runs a few instructions of our own making, where no stop means anything to the user.
    pub(super) fn run_unobserved(&mut self, hooks: &[Hook], from: Option<&Stop>) -> Result<ev::CpuStatusReply> {
        self.cpu.breakpoints().arm(hooks)?;
        let started = Instant::now();
        let only_steps = from.is_some_and(|stop| self.must_step_from(stop));
        if only_steps {
            self.cpu.link().send(&ev::CpuStepInto::default());
        } else {
            self.cpu.recoverer().resume();
        }
        while started.elapsed() < FROZEN_AFTER {
            let status = self.cpu.status()?;
            let Some(status) = self.cpu.steady(status)? else {
                std::thread::sleep(started.elapsed() / 16);
                continue;
            };
            if hooks.iter().any(|hook| hook.address == Some(status.pc())) {
                return Ok(status);
            } else if !only_steps {
                self.cpu.recoverer().resume();
            }
        }
        self.cpu.halt()?;
        bail!(CpuFreezeSuspected, "the CPU did not carry out one instruction within {} s", FROZEN_AFTER.as_secs())
    }
}
