//! Samples the PC in emulated time, so that a profile shows the game's cost and not the emulator's.

use super::Reason;
use super::arming::Hook;
use super::frames::Frames;
use super::frames::IDLE_LOOP;
use super::run::{Goal, Outcome};
use crate::error::Result;
use crate::memory::RamAddress;

const SHORTEST_CYCLES: f64 = 50.0;
const ON_TIME_CYCLES: u64 = 200;
const MOST_MISSES: u32 = 4;

impl Frames<'_, '_> {
    /// The PC about every `interval_usec` of the time that the CPU is not idle, until `last_frame` or `most` samples.
    ///
    /// A sample is taken at the next load or store, which is nearly always in the same function.
    pub fn sample(&mut self, last_frame: u64, interval_usec: f64, most: usize) -> Result<Vec<RamAddress>> {
        self.cpu.breakpoints().check_sight()?;
        let mut interval = (interval_usec * self.cpu.state.clock.megahertz()).max(SHORTEST_CYCLES);
        let mut samples = Vec::new();
        let mut misses_in_a_row = 0;
        // Steps of the golden ratio never fall into step with a loop.
        let mut jitter = 0.0;
        while samples.len() < most && self.cpu.state.clock.frame() < last_frame {
            jitter = (jitter + 0.618_034) % 1.0;
            let from = self.cpu.stop()?.ticks;
            let wait = (interval * (0.5 + jitter)) as u64;
            let due = format!("ticks - 0x{:X} >= 0x{wait:X}", from as u32);
            let end = self.cpu.state.clock.start_of(last_frame);
            let hooks = vec![
                Hook { address: None, condition: Some(due) },
                Hook::at(IDLE_LOOP, Some(&self.cpu.state.clock.reached(end))),
            ];
            if self.cpu.runner().run(&Goal { hooks, wake_at_usec: Some(end + 2000.0), ..Default::default() })?
                == Outcome::Interrupted
            {
                return Ok(samples);
            }
            // Far past its time, the CPU slept or was in a system call, and this is only where it woke.
            let stop = self.cpu.stop()?;
            if stop.ticks < from + wait + ON_TIME_CYCLES {
                samples.push(stop.pc);
                misses_in_a_row = 0;
            } else {
                misses_in_a_row += 1;
            }
            // The game's own code runs in bursts that are shorter than the interval.
            if misses_in_a_row == MOST_MISSES {
                interval = (interval / 2.0).max(SHORTEST_CYCLES);
                misses_in_a_row = 0;
            }
        }
        self.cpu.set_reason(Reason::Frames);
        Ok(samples)
    }
}
