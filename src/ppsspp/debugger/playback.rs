//! Plays a journal again, to the cycle.

use super::arming::Hook;
use super::clock::ROUNDING_USEC;
use super::frames::IDLE_LOOP;
use super::journal::{Act, Entry, Position, Recording};
use super::pad_tap::PATIENCE_FRAMES;
use super::run::{Goal, Outcome};
use super::{Clock, FRAME_USEC, Reason, Stop, resident};
use crate::bytes::from_base64;
use crate::error::{Code, Result};
use crate::memory::{RamAddress, Span};
use crate::ppsspp::link::events as ev;

/// After 1.20, a game wakes from idle one cycle later when no breakpoint is set.
const EARLY_CYCLES: u64 = 1;
/// A pause that lands in a system call loses the cycles which that call costs. The hash of RAM is the judge.
const LATE_CYCLES: u64 = 1000;
/// At most, with the branch whose delay slot it is in.
const CYCLES_OF_AN_ACCESS: u64 = 3;
/// In bytes.
const LONGEST_BLOCK: u32 = 0x4000;
const MOST_CYCLES_EACH: u64 = 2;

facet! {
    /// Plays a recorded run again.
    Playback, pub(super) fn playback
}

/// How far a run can be repeated.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeated {
    Exactly,
    /// Another core counts cycles differently, so each act comes in its frame.
    OnAnotherCore,
    /// The writes are left out too, since they were meant for other code.
    OnAnotherImage,
}

impl Playback<'_, '_> {
    /// Plays a recording with no breakpoints and no speed limit. Tells how RAM differs from the recorded, if it does.
    pub fn repeat(&mut self, recording: &Recording, how: Repeated) -> Result<Option<String>> {
        self.cpu.state.is_hurried = true;
        let outcome = self.lift_speed_limit().and_then(|()| {
            self.cpu.breakpoints().without_breakpoints(|cpu| match how {
                Repeated::Exactly => cpu.playback().repeat_exactly(recording).map(|()| None),
                Repeated::OnAnotherImage => cpu.playback().repeat_loosely(recording, 0, false).map(|()| None),
                Repeated::OnAnotherCore => {
                    cpu.playback().repeat_loosely(recording, 0, true)?;
                    cpu.history().difference_from(recording)
                }
            })
        });
        self.cpu.state.is_hurried = false;
        let lowered = self.lift_speed_limit();
        outcome.and_then(|difference| lowered.map(|()| difference))
    }

    /// Lifts a window's limit while the run is hurried, and puts it back after. Headless has none.
    pub(super) fn lift_speed_limit(&mut self) -> Result<()> {
        let is_lifted = self.cpu.state.is_hurried;
        match self.cpu.traits() {
            traits if traits.is_headless => {}
            traits if traits.has_cpu_queue => {
                _ = self.cpu.link().ask(&ev::GameSpeedSet { fast_forward: Some(is_lifted), percent: None });
            }
            _ => self.cpu.resident().set_fast_forward(is_lifted)?,
        }
        Ok(())
    }

    /// If the run strays, the rest of its input is played all the same, and the error says how far off it ended.
    fn repeat_exactly(&mut self, recording: &Recording) -> Result<()> {
        let mut done = 0;
        let played =
            recording.entries.iter().try_for_each(|entry| self.play_entry(entry, recording.end).map(|()| done += 1));
        let mut findings = Vec::new();
        match played.and_then(|()| self.play(&[], recording.end, &recording.timing)) {
            Err(error) if error.code == Code::CheckpointDiverged => {
                findings.push(error.cause);
                findings.extend(self.repeat_loosely(recording, done, true).err().map(|error| error.cause));
            }
            played => played?,
        }
        findings.extend(self.cpu.history().difference_from(recording)?);
        if findings.is_empty() {
            return Ok(());
        }
        bail!(CheckpointDiverged, "{}. The game is paused in frame {}", findings.join(". "), self.cpu.stop()?.frame)
    }

    pub(super) fn play(&mut self, entries: &[Entry], end: Position, timing: &Clock) -> Result<()> {
        entries.iter().try_for_each(|entry| self.play_entry(entry, end))?;
        self.seek(end, end, EARLY_CYCLES)?;
        self.cpu.state.clock = timing.clone();
        self.cpu.context().relocate(Reason::Pause)
    }

    fn play_entry(&mut self, entry: &Entry, end: Position) -> Result<()> {
        let is_watch = matches!(entry.act, Act::Watch);
        self.seek(entry.at, end, if is_watch { CYCLES_OF_AN_ACCESS } else { EARLY_CYCLES })?;
        if !is_watch {
            return self.perform(entry, end);
        }
        for _ in self.cpu.stop()?.ticks..entry.at.ticks {
            self.cpu.system().spend_a_cycle()?;
        }
        self.cpu.history().record(Act::Watch)
    }

    pub(super) fn perform(&mut self, entry: &Entry, end: Position) -> Result<()> {
        match &entry.act {
            // By the end it no longer matters whether the game has read these.
            Act::Buttons { down } if entry.at.frame < end.frame.saturating_sub(PATIENCE_FRAMES) => {
                self.cpu.controls().hold_buttons_unfollowed(down.clone())
            }
            Act::Buttons { down } => self.cpu.controls().hold_buttons(down.clone()),
            Act::Stick { x, y } => self.cpu.controls().move_stick(*x, *y),
            Act::Write { address, base64 } => match from_base64(base64) {
                Some(bytes) => self.cpu.memory().write(*address, &bytes),
                None => bail!(ConfigInvalid, "the checkpoint's write to {address} is not base64"),
            },
            Act::Register { name, value } => self.cpu.context().write_register(name, *value),
            Act::Ask { question } => self.cpu.system().ask_system(*question).and_then(|_| self.lift_speed_limit()),
            Act::Stop | Act::Watch => Ok(()),
        }
    }

    /// Every game passes one of these places soon after this time.
    pub(super) fn hooks_at_rest(&self, usec: f64) -> Vec<Hook> {
        let due = self.cpu.state.clock.reached(usec);
        let late = self.cpu.state.traits.may_compile.then(resident::late);
        late.into_iter().chain([IDLE_LOOP]).map(|place| Hook::at(place, Some(&due))).collect()
    }

    /// A condition in a busy loop would slow compiled code all the way, so the resident routine leads to its last frame.
    fn come_near(&mut self, to: Position) -> Result<()> {
        let last_but_one = to.usec as f64 - 1.5 * FRAME_USEC;
        let is_far = |clock: &Clock| last_but_one > clock.usec() as f64 + ROUNDING_USEC;
        let mut goes_on = is_far(&self.cpu.state.clock)
            && !self.cpu.state.begins_block(to.pc)
            && self.cpu.resident().is_installed()?;
        while goes_on {
            let outcome = self.run_a_leg(self.hooks_at_rest(last_but_one))?;
            goes_on = outcome != Outcome::Interrupted && is_far(&self.cpu.state.clock);
        }
        Ok(())
    }

    /// It may end before the time that its hooks were made for.
    fn run_a_leg(&mut self, hooks: Vec<Hook>) -> Result<Outcome> {
        self.cpu.runner().run(&Goal { hooks, is_renewable: true, ..Default::default() })
    }

    /// Compiled code counts its cycles at the end of a block. This is the most that it can be behind at `pc`.
    fn uncounted_cycles(&mut self, pc: RamAddress) -> Result<u64> {
        if !self.cpu.state.traits.may_compile || self.cpu.state.traits.is_ir || self.cpu.state.begins_block(pc) {
            return Ok(0);
        }
        let address = pc - LONGEST_BLOCK;
        let code = Span { address, bytes: self.cpu.memory().read_up_to(address, LONGEST_BLOCK)? };
        let since_jump = code.instructions().fold(0, |count, it| if it.jump().is_some() { 0 } else { count + 1 });
        Ok(MOST_CYCLES_EACH * since_jump)
    }

    fn seek(&mut self, to: Position, end: Position, early_cycles: u64) -> Result<()> {
        self.cpu.call.progress(to.frame, end.frame);
        let earliest = to.ticks.saturating_sub(early_cycles);
        let latest = to.ticks.saturating_add(LATE_CYCLES);
        let is_there = |stop: &Stop| stop.pc == to.pc && (earliest..=latest).contains(&stop.ticks);
        if !is_there(&self.cpu.stop()?) {
            self.come_near(to)?;
        }
        while self.cpu.stop().map(|stop| !is_there(&stop) && stop.ticks <= latest)? {
            // `ticks` is cut to 32 bits and wraps within seconds; the time tells which lap it is.
            let near = self.cpu.state.clock.reached(to.usec as f64 - 1000.0);
            let from = earliest.saturating_sub(self.uncounted_cycles(to.pc)?);
            let exact = Hook::at(to.pc, Some(&format!("{near} && ticks - 0x{:X} < 0x40000000", from as u32)));
            let missed = self.hooks_at_rest(to.usec as f64 + 4.0 * FRAME_USEC);
            self.run_a_leg([vec![exact], missed].concat())?;
            let stop = self.cpu.stop()?;
            self.cpu.call.progress(stop.frame.min(end.frame), end.frame);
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
