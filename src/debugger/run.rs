//! Runs the CPU to a goal. Everything that moves it comes through here.

use super::breakpoints::Hook;
use super::cpu::FROZEN_AFTER;
use super::{Cpu, Reason, Stop};
use crate::error::Result;
use crate::ppsspp::events as ev;
use parking_lot::MutexGuard;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(super) struct Goal {
    pub hooks: Vec<Hook>,
    /// Stop at about this time, if no hook has by then. Exact only with `is_timed_by_emulator`.
    pub wake_at_usec: Option<f64>,
    pub is_timed_by_emulator: bool,
    /// The frames that progress is counted over.
    pub progress: Option<std::ops::Range<u64>>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Outcome {
    /// The index of the hook.
    Reached(usize),
    Woken,
    /// The stop's reason says by what: a breakpoint, a crash, a traced access or the call's deadline.
    Interrupted,
}

impl Cpu<'_> {
    pub(super) fn run(&mut self, goal: &Goal) -> Result<Outcome> {
        // A caller that runs again and again must not outlast its deadline by a run each time.
        if self.call.is_overdue() && std::mem::replace(&mut self.has_run_late, true) {
            self.set_reason(Reason::Timeout);
            return Ok(Outcome::Interrupted);
        }
        loop {
            self.call.check_cancelled()?;
            self.check_runnable()?;
            self.admit_visitors();
            self.recovering(|cpu| cpu.arm(&goal.hooks).and_then(|()| cpu.run_once(goal)))?;
            let stop = self.stop()?;
            if stop.reason.interrupts() {
                self.stay_paused();
                return Ok(Outcome::Interrupted);
            }
            if stop.reason == Reason::Traced {
                return Ok(Outcome::Interrupted);
            }
            for (index, hook) in goal.hooks.iter().enumerate() {
                if hook.address.is_none_or(|address| address == stop.pc) && self.holds(hook.condition.as_deref())? {
                    return Ok(Outcome::Reached(index));
                }
            }
            if goal.wake_at_usec.is_some_and(|wake| stop.usec as f64 >= wake.floor()) {
                return Ok(Outcome::Woken);
            }
            if self.call.is_overdue() {
                self.set_reason(Reason::Timeout);
                return Ok(Outcome::Interrupted);
            }
        }
    }

    /// Lets waiting calls read or change the stopped game.
    fn admit_visitors(&mut self) {
        for _ in 0..self.visitors() {
            MutexGuard::bump(&mut self.state);
        }
    }

    fn visitors(&self) -> usize {
        if self.state.recovery.is_under_way { 0 } else { self.debugger.visitors.load(Ordering::Relaxed) }
    }

    pub(super) fn set_reason(&mut self, reason: Reason) {
        self.state.stop.iter_mut().for_each(|stop| stop.reason = reason);
    }

    /// After 1.20, resuming in a delay slot leaves a step queued, which spoils the next stop.
    fn must_step_from(&self, stop: &Stop) -> bool {
        self.state.traits.has_cpu_queue && stop.code[0].jump().is_some() && stop.code[1].jump().is_none()
    }

    /// Before the CPU is left to run. False if the step came to a stop that must last.
    pub(super) fn leave_delay_slot(&mut self) -> Result<bool> {
        if !self.state.stop.as_ref().is_some_and(|stop| self.must_step_from(stop)) {
            return Ok(true);
        }
        self.run_once(&Goal::default())?;
        self.arm(&[])?;
        Ok(!self.stop()?.reason.interrupts())
    }

    /// Resumes, and returns at the next stop of any kind.
    fn run_once(&mut self, goal: &Goal) -> Result<()> {
        let from = self.stop()?;
        self.state.recovery.departure = self.departure();
        let only_steps = self.must_step_from(&from);
        let timer = goal
            .wake_at_usec
            .filter(|_| goal.is_timed_by_emulator && !only_steps)
            .map(|wake| (wake - from.usec as f64).ceil().max(1.0));
        match timer {
            Some(wait) => drop(self.link().send(&ev::CpuRunUntilTime { us: None, relative_us: Some(wait) })),
            None if only_steps => drop(self.link().send(&ev::CpuStepInto::default())),
            None => drop(self.link().send(&ev::CpuResume {})),
        }
        self.mark_running();
        self.debugger.seen.lock().stop = None;
        let started = Instant::now();
        let (mut last_ticks, mut last_motion, mut last_report) = (from.ticks, started, started);
        loop {
            // Polling sees a stop ten times sooner than the broadcast does.
            let status = self.status()?;
            let (ticks, waited) = (status.ticks as u64, started.elapsed());
            if status.stepping && ((status.pc, ticks) != (from.pc, from.ticks) || waited > Duration::from_millis(200)) {
                let is_due =
                    timer.is_some_and(|wait| self.state.clock.usec_at(ticks) as f64 + 2.0 >= from.usec as f64 + wait);
                let has_timer_reason =
                    timer.is_some() && (is_due || status.us.is_some_and(|us| Some(us + 2.0) >= goal.wake_at_usec));
                self.examine(&status, if has_timer_reason || only_steps { Reason::Pause } else { Reason::External })?;
                return Ok(());
            }
            if ticks != last_ticks {
                (last_ticks, last_motion) = (ticks, Instant::now());
            } else if last_motion.elapsed() > FROZEN_AFTER {
                bail!(
                    CpuFreezeSuspected,
                    "emulated time has stood still for {} s at 0x{:08X}",
                    FROZEN_AFTER.as_secs(),
                    status.pc
                );
            }
            let usec = self.state.clock.usec_at(ticks) as f64;
            if let Some(frames) = goal.progress.as_ref().filter(|_| last_report.elapsed() > Duration::from_millis(100))
            {
                let done = ((usec - self.state.clock.start_of(frames.start)) / super::FRAME_USEC) as u64;
                self.call.progress(done.min(frames.end - frames.start), frames.end - frames.start);
                last_report = Instant::now();
            }
            let has_visitors = waited > Duration::from_millis(5) && self.visitors() > 0;
            let is_late = timer.is_none() && goal.wake_at_usec.is_some_and(|wake| usec >= wake);
            // 1.20 runs on through unmapped memory after a bad jump.
            let is_lost = self.state.layout.room(status.pc) == 0;
            let must_end =
                self.call.check_cancelled().is_err() || self.call.is_overdue() && waited > Duration::from_millis(50);
            if has_visitors || is_late || is_lost || must_end {
                return self.halt().map(drop);
            }
            if waited > Duration::from_micros(600) {
                std::thread::sleep((waited / 16).min(Duration::from_millis(3)));
            }
        }
    }

    /// Runs a few instructions of our own making, where no stop means anything to the user.
    pub(super) fn run_unobserved(&mut self, hooks: &[Hook], from: Option<&Stop>) -> Result<ev::CpuStatusReply> {
        self.arm(hooks)?;
        let (started, only_steps) = (Instant::now(), from.is_some_and(|stop| self.must_step_from(stop)));
        if only_steps {
            self.link().send(&ev::CpuStepInto::default());
        } else {
            self.link().send(&ev::CpuResume {});
        }
        while started.elapsed() < FROZEN_AFTER {
            let status = self.status()?;
            if !status.stepping {
                std::thread::sleep(started.elapsed() / 16);
            } else if hooks.iter().any(|hook| hook.address == Some(status.pc)) {
                return Ok(status);
            } else if !only_steps {
                self.link().send(&ev::CpuResume {});
            }
        }
        self.halt()?;
        bail!(CpuFreezeSuspected, "the CPU did not carry out one instruction within {} s", FROZEN_AFTER.as_secs())
    }
}
