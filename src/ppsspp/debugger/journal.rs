//! Everything done to a game since boot, and where. Emulation is deterministic, so doing it again gives the same game.

use super::system_call::Question;
use super::{Clock, State, Stop};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::layout::KERNEL;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const LARGEST_JOURNAL: usize = 32 << 20;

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
    /// Compiled code looks at the time when it is stopped in the middle of a block, which can move a thread switch.
    Stop,
    /// Compiled code stops for a watch or a delay slot with some of its cycles counted, and counts them again as it goes on.
    Watch,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ram_blocks: Option<String>,
}

impl Recording {
    pub fn has_writes(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.act, Act::Write { .. } | Act::Register { .. }))
    }
}

impl State {
    /// Whether this is a rest or a system call: compiled code begins a block there, and passes it seldom.
    pub(super) fn begins_block(&self, pc: RamAddress) -> bool {
        let is_stub = self.layout.function(pc).is_some_and(|it| it.address == pc && it.import().is_some());
        is_stub || KERNEL.contains(&pc)
    }
}

facet! {
    /// What was done to the game since it booted.
    History, pub fn history
}

impl History<'_, '_> {
    fn position(&mut self) -> Result<Position> {
        self.cpu.stop().map(|stop| Position::from(&stop))
    }

    pub(super) fn record(&mut self, act: Act) -> Result<()> {
        let at = self.position()?;
        let journal = &mut self.cpu.state.journal;
        journal.size += 200 + if let Act::Write { base64, .. } = &act { base64.len() } else { 0 };
        if journal.size > LARGEST_JOURNAL {
            journal.spoil("more was written and pressed than a checkpoint holds (32 MiB)");
        }
        if journal.is_whole() {
            journal.entries.push(Entry { at, act });
        }
        Ok(())
    }

    /// For a stop at a breakpoint. One in the resident routine is kept as a cheap way to the place that follows it.
    pub(super) fn record_stop(&mut self, stop: &Stop, is_under_way: bool) -> Result<()> {
        let state = &self.cpu.state;
        let matters = stop.pc == super::resident::late() || !state.begins_block(stop.pc);
        let act = if is_under_way { Act::Watch } else { Act::Stop };
        if state.traits.may_compile && matters { self.record(act) } else { Ok(()) }
    }

    pub fn spoil_journal(&mut self, why: &'static str) {
        self.cpu.state.journal.spoil(why);
    }

    pub fn recording(&mut self) -> Result<Recording> {
        if let Some(why) = self.cpu.state.journal.spoiled {
            bail!(CheckpointUnavailable, "this scene cannot be reproduced: {why}");
        }
        let end = self.position()?;
        let (ram_sha256, ram_blocks) = self.ram_fingerprint()?;
        Ok(Recording {
            entries: self.cpu.state.journal.entries.clone(),
            end,
            timing: self.cpu.state.clock.clone(),
            ram_sha256,
            ram_blocks: Some(ram_blocks),
        })
    }
}
