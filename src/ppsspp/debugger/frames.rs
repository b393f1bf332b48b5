//! Runs an exact number of vblanks, which no PPSSPP request does.
//!
//! The CPU stops at the first rest after the last vblank: a call that waits for the next one, or the idle
//! thread. A game that computes through that whole frame is stopped late in it: on the interpreter at a load or
//! store, and in compiled code after the resident routine.

use super::arming::Hook;
use super::clock::{FRAME_USEC, LINE_USEC, ROUNDING_USEC, VBLANK_USEC};
use super::run::{Goal, Outcome};
use super::{Reason, Stop, resident};
use crate::error::Result;
use crate::memory::RamAddress;

pub(super) const IDLE_LOOP: RamAddress = RamAddress(0x0800_0000);
/// How long into the last frame a game may run before the slow catch-all is armed.
const BUSY_AFTER_USEC: f64 = 2000.0;
/// Where in the last frame the catch-all stops a busy game, and where a pause does if even that has not.
pub(super) const LATE_USEC: f64 = 0.9 * FRAME_USEC;
const LATEST_USEC: f64 = 0.92 * FRAME_USEC;
/// A wait longer than the first is timed by the emulator, where it can, up to the second before its end.
const FAR_USEC: f64 = 4.0 * FRAME_USEC;
const APPROACH_USEC: f64 = 2.5 * FRAME_USEC;

facet! {
    /// Runs the game for whole frames.
    Frames, pub(super) fn frames
}

impl Frames<'_, '_> {
    /// The number of vblanks since boot.
    pub fn frame(&mut self) -> Result<u64> {
        self.cpu.pause()?;
        if self.cpu.state.clock.wants_measuring() && self.cpu.check_runnable().is_ok() {
            let line = self.cpu.system().scan_line()?;
            self.cpu.state.clock.measure(line);
            let frame = self.cpu.state.clock.frame();
            self.cpu.state.stop.iter_mut().for_each(|stop| stop.frame = frame);
        }
        Ok(self.cpu.state.clock.frame())
    }

    pub fn advance(&mut self, frames: u32) -> Result<Stop> {
        let target = self.frame()? + u64::from(frames);
        self.run_to_frame(target, None)
    }

    /// The stop's reason is `Frames` if the frame was reached, and `Condition` if `until` came to hold first.
    pub fn run_to_frame(&mut self, target: u64, until: Option<&str>) -> Result<Stop> {
        let first = self.frame()?;
        if let Some(until) = until
            && self.cpu.context().evaluate(until)? != 0
        {
            return self.cpu.stop().map(|stop| Stop { reason: Reason::Condition, ..stop });
        }
        if first >= target {
            return self.cpu.stop().map(|stop| Stop { reason: Reason::Frames, ..stop });
        }
        self.finish_frame(target, until)
    }

    /// Like `run_to_frame`, but a stop in the middle of that frame has not reached it yet.
    pub fn finish_frame(&mut self, target: u64, until: Option<&str>) -> Result<Stop> {
        let first = self.frame()?.min(target);
        self.cpu.modules().layout()?;
        let watches = self.cpu.breakpoints().glance_at_watches()?;
        loop {
            let has_resident = self.cpu.resident().ensure()?;
            let due = self.cpu.state.clock.start_of(target) + LINE_USEC + ROUNDING_USEC;
            let goal =
                Goal { progress: Some(first..target), is_renewable: true, ..self.goal_at(due, until, has_resident) };
            // The resident routine comes no more in this frame.
            let is_over = has_resident && self.cpu.state.clock.usec() as f64 >= due + LATE_USEC;
            let mut outcome = if is_over { Outcome::Reached } else { self.cpu.runner().run(&goal)? };
            if goal.is_timed_by_emulator && outcome == Outcome::Woken && self.cpu.state.clock.wants_measuring() {
                outcome = self.measure_at_rest()?;
                if outcome != Outcome::Interrupted {
                    continue;
                }
            }
            if outcome == Outcome::Outdated {
                continue;
            }
            let is_past = self.cpu.state.clock.usec() as f64 >= due + LATE_USEC;
            let frame = self.frame()?;
            let reason = match outcome {
                Outcome::Interrupted => self.cpu.stop()?.reason,
                Outcome::Reached if until.is_some() && self.cpu.examiner().holds(until)? => Reason::Condition,
                Outcome::Woken if !is_past => continue,
                _ if frame < target => continue,
                _ => Reason::Frames,
            };
            self.cpu.set_reason(reason);
            self.cpu.breakpoints().tell_of_unseen_writes(watches)?;
            return self.cpu.stop();
        }
    }

    /// The next leg of a run that is to end at the first rest after `due`.
    fn goal_at(&self, due: f64, until: Option<&str>, has_resident: bool) -> Goal {
        let clock = &self.cpu.state.clock;
        let now = clock.usec() as f64;
        if due - now > FAR_USEC && until.is_none() && self.cpu.state.traits.has_cpu_queue && !has_resident {
            // Without breakpoints the interpreter is much faster, but an attached emulator may end with its game.
            let exits = self.cpu.state.exits().filter(|_| self.cpu.state.traits.is_shared);
            let hooks = exits.map(|address| Hook::at(address, None)).collect();
            return Goal {
                hooks,
                wake_at_usec: Some(due - APPROACH_USEC),
                is_timed_by_emulator: true,
                ..Default::default()
            };
        }
        let after = |usec| until.map_or(clock.reached(usec), |it| format!("({}) || ({it})", clock.reached(usec)));
        let waits = self.cpu.state.layout.stubs(|name| name.starts_with("sceDisplayWaitVblank"));
        let mut goal = Goal { wake_at_usec: Some(due + BUSY_AFTER_USEC), ..Default::default() };
        goal.hooks.extend(waits.map(|stub| Hook::at(stub.address, Some(&after(due)))));
        // The pad is sampled when the vblank ends, and a game that waits for it has done nothing before.
        goal.hooks.push(Hook::at(IDLE_LOOP, Some(&after(due + VBLANK_USEC))));
        if has_resident {
            goal.hooks.push(Hook::at(resident::late(), Some(&after(due))));
            goal.wake_at_usec = Some(due + FRAME_USEC);
        } else if now >= (due + BUSY_AFTER_USEC).floor() {
            goal.hooks.push(Hook { address: None, condition: Some(clock.reached(due + LATE_USEC)) });
            goal.wake_at_usec = Some(due + LATEST_USEC);
        }
        goal
    }

    /// Measuring is journalled, and a run without the emulator's timer never passes the cycle on which that fired.
    fn measure_at_rest(&mut self) -> Result<Outcome> {
        let wake_at_usec = Some(self.cpu.state.clock.usec() as f64 + FRAME_USEC / 2.0);
        let outcome = self.cpu.runner().run(&Goal {
            hooks: vec![Hook::at(IDLE_LOOP, None)],
            wake_at_usec,
            ..Default::default()
        })?;
        if outcome != Outcome::Interrupted {
            self.frame()?;
        }
        Ok(outcome)
    }
}
