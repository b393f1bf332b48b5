//! Plays a journal frame by frame, where its cycles cannot be the same.

use super::Reason;
use super::arming::Hook;
use super::journal::{Act, Position, Recording};
use super::playback::Playback;
use crate::error::Result;
use std::time::{Duration, Instant};

/// How much sooner or later in its frame another core may come to the same place.
const EARLY_USEC: f64 = 100.0;
const LATE_USEC: f64 = 1000.0;
/// The speed is judged after each run of this many frames, once this long has passed.
const LEG_FRAMES: u64 = 60;
const FAIR_TRIAL: Duration = Duration::from_secs(4);

impl Playback<'_, '_> {
    /// Plays the entries from `first` on.
    pub(super) fn repeat_loosely(&mut self, recording: &Recording, first: usize, has_writes: bool) -> Result<()> {
        if self.cpu.resident().ensure()? {
            self.lift_speed_limit()?;
        }
        let pace = Pace { began: Instant::now(), first: self.cpu.stop()?.frame, last: recording.end.frame };
        for entry in recording.entries.iter().skip(first) {
            match entry.act {
                Act::Buttons { .. } | Act::Stick { .. } => self.go_to_frame(entry.at.frame, &pace)?,
                Act::Write { .. } | Act::Register { .. } if has_writes => self.go_near(entry.at, &pace)?,
                _ => continue,
            }
            self.perform(entry, recording.end)?;
        }
        if has_writes { self.go_near(recording.end, &pace) } else { self.go_to_frame(recording.end.frame, &pace) }
    }

    fn go_to_frame(&mut self, frame: u64, pace: &Pace) -> Result<()> {
        while let Some(now) = Some(self.cpu.frames().frame()?).filter(|now| *now < frame) {
            let (spent, left) = (pace.began.elapsed(), self.cpu.call.time_left());
            let needed =
                spent.mul_f64(pace.last.saturating_sub(now) as f64 / now.saturating_sub(pace.first).max(1) as f64);
            let call = self.cpu.call.clone();
            self.cpu.call = call.nested();
            let is_hopeless = spent > FAIR_TRIAL && needed > 2 * left;
            let stop = if is_hopeless {
                None
            } else {
                Some(self.cpu.frames().run_to_frame(frame.min(now + LEG_FRAMES), None))
            };
            self.cpu.call = call;
            match stop.transpose()?.filter(|stop| stop.reason != Reason::Timeout) {
                None => {
                    bail!(Cancelled, "after frame {now} of {}, it needed about {} s more", pace.last, needed.as_secs())
                }
                Some(stop) if stop.reason == Reason::Frames => self.cpu.call.progress(stop.frame, pace.last),
                Some(stop) => {
                    bail!(
                        CheckpointDiverged,
                        "the game stopped ({}) in frame {} of {}",
                        stop.reason,
                        stop.frame,
                        pace.last
                    )
                }
            }
        }
        Ok(())
    }

    /// To the same instruction at about the same time, or failing that to the next rest.
    fn go_near(&mut self, to: Position, pace: &Pace) -> Result<()> {
        let rests = |name: &str| name.starts_with("sceDisplayWaitVblank");
        if to.pc == super::frames::IDLE_LOOP || self.cpu.state.layout.stubs(rests).any(|stub| stub.address == to.pc) {
            return self.go_to_frame(to.frame, pace);
        }
        self.go_to_frame(to.frame.saturating_sub(1), pace)?;
        let (stop, due) = (self.cpu.stop()?, to.usec as f64 - EARLY_USEC);
        if stop.pc != to.pc || (stop.usec as f64) < due {
            let there = Hook::at(to.pc, Some(&self.cpu.state.clock.reached(due)));
            let hooks = [vec![there], self.hooks_at_rest(to.usec as f64 + EARLY_USEC)].concat();
            let wake_at_usec = Some(to.usec as f64 + LATE_USEC);
            self.cpu.runner().run(&super::run::Goal { hooks, wake_at_usec, ..Default::default() })?;
        }
        Ok(())
    }
}

struct Pace {
    began: Instant,
    first: u64,
    last: u64,
}
