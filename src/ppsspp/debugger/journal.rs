//! Everything done to a game since boot, and where. Emulation is deterministic, so doing it again gives the same game.

use super::arming::Hook;
use super::system_call::Question;
use super::{Clock, Cpu, FRAME_USEC, Reason, Stop};
use crate::bytes::{digest, from_base64};
use crate::error::Result;
use crate::memory::{RamAddress, RamRange};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const LARGEST_JOURNAL: usize = 32 << 20;
/// After 1.20, a game wakes from idle one cycle later when no breakpoint is set.
const EARLY_CYCLES: u64 = 1;
/// A pause that lands in a system call loses the cycles which that call costs. The hash of RAM is the judge.
const LATE_CYCLES: u64 = 1000;

/// An exact point in a run. Checkpoint files hold these.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    pub pc: RamAddress,
    pub ticks: u64,
    pub usec: u64,
    pub frame: u64,
}

impl From<&Stop> for Position {
    fn from(stop: &Stop) -> Self {
        Self { pc: stop.pc, ticks: stop.ticks, usec: stop.usec, frame: stop.frame }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum Act {
    Buttons {
        down: BTreeSet<String>,
    },
    Stick {
        x: u8,
        y: u8,
    },
    Write {
        address: RamAddress,
        base64: String,
    },
    Register {
        name: String,
        value: u32,
    },
    /// Costs cycles, so it is part of the run.
    Ask {
        question: Question,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub at: Position,
    #[serde(flatten)]
    pub act: Act,
}

#[derive(Default)]
pub(super) struct Journal {
    entries: Vec<Entry>,
    size: usize,
    /// Why the run cannot be repeated.
    spoiled: Option<&'static str>,
}

impl Journal {
    pub fn spoil(&mut self, why: &'static str) {
        self.spoiled.get_or_insert(why);
        self.entries = Vec::new();
    }

    pub fn is_whole(&self) -> bool {
        self.spoiled.is_none()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn first(&self, count: usize) -> &[Entry] {
        &self.entries[..count.min(self.entries.len())]
    }
}

/// A run, up to a stop.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    pub entries: Vec<Entry>,
    pub end: Position,
    pub timing: Clock,
    pub ram_sha256: String,
}

impl Recording {
    pub fn has_writes(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.act, Act::Write { .. } | Act::Register { .. }))
    }
}

impl Cpu<'_> {
    fn position(&mut self) -> Result<Position> {
        self.stop().map(|stop| Position::from(&stop))
    }

    pub(super) fn record(&mut self, act: Act) -> Result<()> {
        let at = self.position()?;
        let journal = &mut self.state.journal;
        journal.size += 200 + if let Act::Write { base64, .. } = &act { base64.len() } else { 0 };
        if journal.size > LARGEST_JOURNAL {
            journal.spoil("more was written and pressed than a checkpoint holds (32 MiB)");
        }
        if journal.is_whole() {
            journal.entries.push(Entry { at, act });
        }
        Ok(())
    }

    pub fn spoil_journal(&mut self, why: &'static str) {
        self.state.journal.spoil(why);
    }

    pub fn ram_digest(&mut self) -> Result<String> {
        let ram = self.state.layout.user_memory();
        Ok(digest(&self.read(ram.start, ram.size())?))
    }

    pub fn recording(&mut self) -> Result<Recording> {
        if let Some(why) = self.state.journal.spoiled {
            bail!(CheckpointUnavailable, "this scene cannot be reproduced: {why}");
        }
        let (end, ram_sha256) = (self.position()?, self.ram_digest()?);
        Ok(Recording { entries: self.state.journal.entries.clone(), end, timing: self.state.clock.clone(), ram_sha256 })
    }

    /// Repeats a run to the cycle, on the same image.
    pub fn repeat_exactly(&mut self, recording: &Recording) -> Result<()> {
        self.play(&recording.entries, recording.end, &recording.timing)?;
        if self.ram_digest()? != recording.ram_sha256 {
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
        self.state.clock = timing.clone();
        self.relocate(Reason::Pause)
    }

    /// Repeats a run's input frame by frame, for an image whose code takes a different time. Its writes are left out.
    pub fn repeat_input(&mut self, recording: &Recording) -> Result<()> {
        let input =
            recording.entries.iter().filter(|entry| matches!(entry.act, Act::Buttons { .. } | Act::Stick { .. }));
        for (frame, act) in input.map(|entry| (entry.at.frame, Some(&entry.act))).chain([(recording.end.frame, None)]) {
            let stop = self.run_to_frame(frame, None)?;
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
            Act::Buttons { down } => self.hold_buttons(down.clone()),
            Act::Stick { x, y } => self.move_stick(*x, *y),
            Act::Write { address, base64 } => match from_base64(base64) {
                Some(bytes) => self.write(*address, &bytes),
                None => bail!(ConfigInvalid, "the checkpoint's write to {address} is not base64"),
            },
            Act::Register { name, value } => self.write_register(name, *value),
            Act::Ask { question } => self.ask_system(*question).map(drop),
        }
    }

    fn seek(&mut self, to: Position, end: Position) -> Result<()> {
        self.call.progress(to.frame, end.frame);
        let (earliest, latest) = (to.ticks.saturating_sub(EARLY_CYCLES), to.ticks.saturating_add(LATE_CYCLES));
        let is_there = |stop: &Stop| stop.pc == to.pc && (earliest..=latest).contains(&stop.ticks);
        while self.stop().map(|stop| !is_there(&stop) && stop.ticks <= latest)? {
            // `ticks` is cut to 32 bits and wraps within seconds; the time tells which lap it is.
            let near = self.state.clock.reached(to.usec as f64 - 1000.0);
            let exact = Hook::at(to.pc, Some(&format!("{near} && ticks - 0x{:X} < 0x40000000", earliest as u32)));
            let missed =
                Hook::at(super::frames::IDLE_LOOP, Some(&self.state.clock.reached(to.usec as f64 + 4.0 * FRAME_USEC)));
            let (stop, _) = self.run_to_hooks(vec![exact, missed])?;
            match stop.reason {
                Reason::Timeout => {
                    bail!(Cancelled, "the call ran out of time in frame {} of {}", stop.frame, end.frame)
                }
                Reason::Crash | Reason::Exit => break,
                _ => {}
            }
        }
        let stop = self.stop()?;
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
