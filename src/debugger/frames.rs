//! Runs an exact number of vblanks, which no PPSSPP request does.
//!
//! The CPU stops at the first rest after the last vblank: a call that waits for the next one, or the idle
//! thread. A game that computes through that whole frame is stopped late in it, at a load or store.

use super::breakpoints::Hook;
use super::clock::{FRAME_USEC, LINE_USEC, VBLANK_USEC};
use super::run::{Goal, Outcome};
use super::{Clock, Cpu, Reason, Stop};
use crate::error::Result;
use crate::psp::mips::A0;

pub(super) const IDLE_LOOP: u32 = 0x0800_0000;
/// How long into the last frame a game may run before the slow catch-all is armed.
const BUSY_AFTER_USEC: f64 = 2000.0;

/// The argument that holds the CPU's speed, for the calls that set it.
fn speed_argument(import: &str) -> Option<usize> {
    match import {
        "scePowerSetCpuClockFrequency" => Some(A0),
        "scePowerSetClockFrequency" | "scePowerSetClockFrequency350" | "scePower_A4E93389" => Some(A0 + 1),
        _ => None,
    }
}

impl Cpu<'_> {
    /// The number of vblanks since boot.
    pub fn frame(&mut self) -> Result<u64> {
        self.pause()?;
        if self.state.clock.wants_measuring() && self.check_runnable().is_ok() {
            let line = self.scan_line()?;
            self.state.clock.measure(line);
            let frame = self.state.clock.frame();
            self.state.stop.iter_mut().for_each(|stop| stop.frame = frame);
        }
        Ok(self.state.clock.frame())
    }

    pub fn clock(&self) -> &Clock {
        &self.state.clock
    }

    pub fn advance(&mut self, frames: u32) -> Result<Stop> {
        let target = self.frame()? + u64::from(frames);
        self.run_to_frame(target, None)
    }

    /// The stop's reason is `Frames` if the frame was reached, and `Condition` if `until` came to hold first.
    pub fn run_to_frame(&mut self, target: u64, until: Option<&str>) -> Result<Stop> {
        let first = self.frame()?;
        if let Some(until) = until
            && self.evaluate(until)? != 0
        {
            return self.stop().map(|stop| Stop { reason: Reason::Condition, ..stop });
        }
        if first >= target {
            return self.stop().map(|stop| Stop { reason: Reason::Frames, ..stop });
        }
        self.finish_frame(target, until)
    }

    /// Like `run_to_frame`, but a stop in the middle of that frame has not reached it yet.
    pub fn finish_frame(&mut self, target: u64, until: Option<&str>) -> Result<Stop> {
        let (first, layout) = (self.frame()?.min(target), self.layout()?);
        let waits: Vec<_> = layout.stubs(|name| name.starts_with("sceDisplayWaitVblank")).collect();
        let speed_changes: Vec<_> = layout.stubs(|name| speed_argument(name).is_some()).collect();
        loop {
            let clock = &self.state.clock;
            let (now, due) = (clock.usec() as f64, clock.start_of(target) + LINE_USEC + 2.0);
            let is_far = due - now > 4.0 * FRAME_USEC;
            let mut goal = Goal { progress: Some(first..target), ..Default::default() };
            if is_far && until.is_none() && self.state.traits.has_cpu_queue {
                // Without breakpoints the interpreter is much faster.
                (goal.wake_at_usec, goal.is_timed_by_emulator) = (Some(due - 2.5 * FRAME_USEC), true);
            } else {
                let after =
                    |usec| until.map_or(clock.reached(usec), |it| format!("({}) || ({it})", clock.reached(usec)));
                goal.hooks.extend(speed_changes.iter().map(|stub| Hook::at(stub.address, None)));
                goal.hooks.extend(waits.iter().map(|stub| Hook::at(stub.address, Some(&after(due)))));
                // The pad is sampled when the vblank ends, and a game that waits for it has done nothing before.
                goal.hooks.push(Hook::at(IDLE_LOOP, Some(&after(due + VBLANK_USEC))));
                goal.wake_at_usec = Some(due + BUSY_AFTER_USEC);
                if now >= (due + BUSY_AFTER_USEC).floor() {
                    goal.hooks.push(Hook { address: None, condition: Some(clock.reached(due + 0.9 * FRAME_USEC)) });
                    goal.wake_at_usec = Some(due + 0.92 * FRAME_USEC);
                }
            }
            let mut outcome = self.run(&goal)?;
            if goal.is_timed_by_emulator && outcome == Outcome::Woken && self.state.clock.wants_measuring() {
                // Measuring is journalled, and a run without this timer never passes the cycle on which it fired.
                let wake_at_usec = Some(self.state.clock.usec() as f64 + FRAME_USEC / 2.0);
                outcome =
                    self.run(&Goal { hooks: vec![Hook::at(IDLE_LOOP, None)], wake_at_usec, ..Default::default() })?;
                if outcome != Outcome::Interrupted {
                    self.frame()?;
                    continue;
                }
            }
            if let Outcome::Reached(hook) = outcome
                && let Some(argument) = speed_changes.get(hook).and_then(|stub| speed_argument(stub.import()?))
            {
                let megahertz = self.registers()?.general[argument];
                if (1..=333).contains(&megahertz) {
                    self.state.clock.change_speed(megahertz.into());
                }
                continue;
            }
            let is_past = self.state.clock.usec() as f64 >= due + 0.9 * FRAME_USEC;
            let frame = self.frame()?;
            let reason = match outcome {
                Outcome::Interrupted => self.stop()?.reason,
                Outcome::Reached(_) if until.is_some() && self.holds(until)? => Reason::Condition,
                Outcome::Woken if !is_past => continue,
                _ if frame < target => continue,
                _ => Reason::Frames,
            };
            self.set_reason(reason);
            return self.stop();
        }
    }
}
