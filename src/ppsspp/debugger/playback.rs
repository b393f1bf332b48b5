//! Plays a journal again, to the cycle or frame by frame.

use super::arming::Hook;
use super::journal::{Act, Entry, Position, Recording};
use super::{Clock, FRAME_USEC, Reason, Stop};
use crate::bytes::from_base64;
use crate::error::Result;
use crate::ppsspp::link::events as ev;

/// After 1.20, a game wakes from idle one cycle later when no breakpoint is set.
const EARLY_CYCLES: u64 = 1;
/// A pause that lands in a system call loses the cycles which that call costs. The hash of RAM is the judge.
const LATE_CYCLES: u64 = 1000;

facet! {
    /// Plays a recorded run again.
    Playback, pub(super) fn playback
}

impl Playback<'_, '_> {
    /// Plays a recording with no breakpoints and no speed limit. On another image, only its input is repeated.
    pub fn repeat(&mut self, recording: &Recording, is_same_image: bool) -> Result<()> {
        self.lift_speed_limit(true);
        let outcome = self.cpu.breakpoints().without_breakpoints(|cpu| match is_same_image {
            true => cpu.playback().repeat_exactly(recording),
            false => cpu.playback().repeat_input(recording),
        });
        self.lift_speed_limit(false);
        outcome
    }

    /// Only newer builds can lift a window's; headless has none.
    fn lift_speed_limit(&mut self, is_lifted: bool) {
        if self.cpu.traits().has_cpu_queue && !self.cpu.traits().is_headless {
            _ = self.cpu.link().ask(&ev::GameSpeedSet { fast_forward: Some(is_lifted), percent: None });
        }
    }

    /// Repeats a run to the cycle, on the same image.
    fn repeat_exactly(&mut self, recording: &Recording) -> Result<()> {
        self.play(&recording.entries, recording.end, &recording.timing)?;
        if self.cpu.history().ram_digest()? != recording.ram_sha256 {
            bail!(
                CheckpointDiverged,
                "the run reached frame {} but its RAM differs from the saved scene's",
                recording.end.frame
            );
        }
        Ok(())
    }

    pub(super) fn play(&mut self, entries: &[Entry], end: Position, timing: &Clock) -> Result<()> {
        for entry in entries {
            self.seek(entry.at, end)?;
            self.perform(&entry.act)?;
        }
        self.seek(end, end)?;
        self.cpu.state.clock = timing.clone();
        self.cpu.context().relocate(Reason::Pause)
    }

    /// Repeats a run's input frame by frame, for an image whose code takes a different time. Its writes are left out.
    fn repeat_input(&mut self, recording: &Recording) -> Result<()> {
        let input =
            recording.entries.iter().filter(|entry| matches!(entry.act, Act::Buttons { .. } | Act::Stick { .. }));
        for (frame, act) in input.map(|entry| (entry.at.frame, Some(&entry.act))).chain([(recording.end.frame, None)]) {
            let stop = self.cpu.frames().run_to_frame(frame, None)?;
            if stop.reason != Reason::Frames {
                bail!(
                    CheckpointDiverged,
                    "the game stopped ({}) in frame {} of {}",
                    stop.reason,
                    stop.frame,
                    recording.end.frame
                );
            }
            act.map_or(Ok(()), |act| self.perform(act))?;
        }
        Ok(())
    }

    fn perform(&mut self, act: &Act) -> Result<()> {
        match act {
            Act::Buttons { down } => self.cpu.controls().hold_buttons(down.clone()),
            Act::Stick { x, y } => self.cpu.controls().move_stick(*x, *y),
            Act::Write { address, base64 } => match from_base64(base64) {
                Some(bytes) => self.cpu.memory().write(*address, &bytes),
                None => bail!(ConfigInvalid, "the checkpoint's write to {address} is not base64"),
            },
            Act::Register { name, value } => self.cpu.context().write_register(name, *value),
            Act::Ask { question } => self.cpu.system().ask_system(*question).map(drop),
        }
    }

    fn seek(&mut self, to: Position, end: Position) -> Result<()> {
        self.cpu.call.progress(to.frame, end.frame);
        let earliest = to.ticks.saturating_sub(EARLY_CYCLES);
        let latest = to.ticks.saturating_add(LATE_CYCLES);
        let is_there = |stop: &Stop| stop.pc == to.pc && (earliest..=latest).contains(&stop.ticks);
        while self.cpu.stop().map(|stop| !is_there(&stop) && stop.ticks <= latest)? {
            // `ticks` is cut to 32 bits and wraps within seconds; the time tells which lap it is.
            let near = self.cpu.state.clock.reached(to.usec as f64 - 1000.0);
            let exact = Hook::at(to.pc, Some(&format!("{near} && ticks - 0x{:X} < 0x40000000", earliest as u32)));
            let missed = Hook::at(
                super::frames::IDLE_LOOP,
                Some(&self.cpu.state.clock.reached(to.usec as f64 + 4.0 * FRAME_USEC)),
            );
            let (stop, _) = self.cpu.stepper().run_to_hooks(vec![exact, missed])?;
            match stop.reason {
                Reason::Timeout => {
                    bail!(Cancelled, "the call ran out of time in frame {} of {}", stop.frame, end.frame)
                }
                Reason::Crash | Reason::Exit => break,
                _ => {}
            }
        }
        let stop = self.cpu.stop()?;
        if !is_there(&stop) {
            bail!(
                CheckpointDiverged,
                "in frame {} the CPU should be at 0x{:08X} on cycle {}, but reached 0x{:08X} on cycle {}",
                to.frame,
                to.pc,
                to.ticks,
                stop.pc,
                stop.ticks
            );
        }
        Ok(())
    }
}
