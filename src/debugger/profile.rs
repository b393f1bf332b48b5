//! Samples the PC in emulated time, so that a profile shows the game's cost and not the emulator's.

use super::arming::Hook;
use super::frames::IDLE_LOOP;
use super::run::{Goal, Outcome};
use super::{Cpu, Reason};
use crate::error::Result;

impl Cpu<'_> {
    /// The PC about every `interval_usec` of the time that the CPU is not idle, until `last_frame` or `most` samples.
    ///
    /// A sample is taken at the next load or store, which is nearly always in the same function.
    pub fn sample(&mut self, last_frame: u64, interval_usec: f64, most: usize) -> Result<Vec<u32>> {
        let interval = (interval_usec * self.state.clock.megahertz()).max(50.0);
        let mut samples = Vec::new();
        // Steps of the golden ratio never fall into step with a loop.
        let mut jitter = 0.0;
        while samples.len() < most && self.state.clock.frame() < last_frame {
            jitter = (jitter + 0.618_034) % 1.0;
            let (from, wait) = (self.stop()?.ticks, (interval * (0.5 + jitter)) as u64);
            let due = format!("ticks - 0x{:X} >= 0x{wait:X}", from as u32);
            let end = self.state.clock.start_of(last_frame);
            let hooks = vec![
                Hook { address: None, condition: Some(due) },
                Hook::at(IDLE_LOOP, Some(&self.state.clock.reached(end))),
            ];
            if self.run(&Goal { hooks, wake_at_usec: Some(end + 2000.0), ..Default::default() })?
                == Outcome::Interrupted
            {
                return Ok(samples);
            }
            // Far past its time, the CPU slept or was in a system call, and this is only where it woke.
            let stop = self.stop()?;
            samples.extend((stop.ticks < from + wait + 200).then_some(stop.pc));
        }
        self.set_reason(Reason::Frames);
        Ok(samples)
    }
}
