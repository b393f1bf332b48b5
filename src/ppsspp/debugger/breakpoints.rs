//! The user's breakpoints.

use super::Cpu;
use crate::error::{Code, Result};
use crate::memory::{Position, RamAddress, RamRange};
use crate::psp::layout::canonical;
use std::ops::Range;

const MOST_BREAKPOINTS: usize = 256;
/// On-change watches keep a copy of their bytes, up to this size, to judge writes made by system calls.
pub(super) const LARGEST_COPY: u32 = 0x1_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Code(RamAddress),
    Memory { address: RamAddress, size: u32 },
}

impl Place {
    pub fn range(self) -> Range<RamAddress> {
        let (address, size) = match self {
            Self::Code(address) => (address, 4),
            Self::Memory { address, size } => (address, size),
        };
        canonical(address).span(size as usize)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Watch {
    pub read: bool,
    pub write: bool,
    pub change: bool,
}

#[derive(Clone, Debug)]
pub struct Breakpoint {
    pub place: Place,
    pub stops: bool,
    pub logs: bool,
    pub condition: Option<String>,
    pub log_format: Option<String>,
    pub watch: Watch,
    pub hits: u64,
    pub filtered: u64,
    pub(super) owner: Owner,
    pub(super) last_bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Owner {
    User,
    /// Set in the emulator's own window, and left there.
    Foreign,
    /// Lasts for one lease.
    Temporary,
}

impl Breakpoint {
    pub fn new(place: Place, watch: Watch) -> Self {
        Self {
            place,
            stops: true,
            logs: false,
            condition: None,
            log_format: None,
            watch,
            hits: 0,
            filtered: 0,
            owner: Owner::User,
            last_bytes: Vec::new(),
        }
    }

    pub(super) fn is_active(&self) -> bool {
        self.stops || self.logs
    }
}

facet! {
    /// The user's breakpoints, and what is armed to catch them.
    Breakpoints, pub fn breakpoints
}

impl Breakpoints<'_, '_> {
    pub fn all(&mut self) -> Result<Vec<Breakpoint>> {
        self.adopt_foreign_breakpoints()?;
        Ok(self.cpu.state.breakpoints.entries.iter().filter(|entry| entry.owner != Owner::Temporary).cloned().collect())
    }

    /// Replaces any at the same place.
    pub fn set(&mut self, mut breakpoint: Breakpoint) -> Result<()> {
        let entries = &self.cpu.state.breakpoints.entries;
        if entries.iter().filter(|entry| entry.place != breakpoint.place).count() >= MOST_BREAKPOINTS {
            bail!(BreakpointError, "there are already {MOST_BREAKPOINTS} breakpoints");
        }
        self.cpu.pause()?;
        if matches!(breakpoint.place, Place::Memory { .. }) {
            self.check_sight()?;
        }
        breakpoint.condition.iter().try_for_each(|condition| self.check_syntax(condition))?;
        if let Some(format) = &breakpoint.log_format {
            super::log_format::placeholders(format)?
                .iter()
                .try_for_each(|part| part.expression.map_or(Ok(()), |it| self.check_syntax(it)))?;
        }
        let range = breakpoint.place.range();
        if breakpoint.watch.change && range.size() <= LARGEST_COPY {
            breakpoint.last_bytes = self.cpu.memory().read(range.start, range.size())?;
        }
        let is_replaced = |old: &Breakpoint| {
            old.place == breakpoint.place && (old.owner == Owner::Temporary) == (breakpoint.owner == Owner::Temporary)
        };
        self.cpu.state.breakpoints.entries.retain(|old| !is_replaced(old));
        self.cpu.state.breakpoints.entries.push(breakpoint);
        self.arm(&[])
    }

    /// Stops the CPU, with reason `Traced`, until this lease ends.
    pub fn watch_temporarily(&mut self, place: Place, watch: Watch) -> Result<()> {
        self.set(Breakpoint { owner: Owner::Temporary, ..Breakpoint::new(place, watch) })
    }

    pub fn remove(&mut self, place: Place) -> Result<()> {
        self.cpu.pause()?;
        self.cpu.state.breakpoints.entries.retain(|entry| entry.place != place || entry.owner == Owner::Temporary);
        self.arm(&[])
    }

    pub(super) fn without_breakpoints<T>(&mut self, work: impl FnOnce(&mut Cpu<'_>) -> T) -> T {
        let kept = std::mem::take(&mut self.cpu.state.breakpoints.entries);
        let result = work(self.cpu);
        self.cpu.state.breakpoints.entries.splice(..0, kept);
        self.cpu.has_hooks = true;
        result
    }

    fn check_syntax(&mut self, expression: &str) -> Result<()> {
        match self.cpu.context().evaluate(expression) {
            // A pointer that is bad now may be good at the breakpoint.
            Err(error) if error.code == Code::ArgsInvalid && error.cause.to_lowercase().contains("memory") => Ok(()),
            Err(error) if error.code == Code::ArgsInvalid => {
                Err(error!(BreakpointError, "{}", error.cause).then("Try it with ppsspp_evaluate."))
            }
            outcome => outcome.map(drop),
        }
    }
}
