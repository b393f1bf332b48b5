//! The user's breakpoints, and the cruder ones that are armed in the emulator to catch them.
//!
//! The emulator only has to stop at least as often as it should. `examine` decides what a stop means.

use super::Cpu;
use crate::error::{Code, Result};
use crate::ppsspp::events as ev;
use crate::psp::layout::canonical;
use crate::psp::mips::is_replacement_marker;
use std::collections::BTreeMap;
use std::ops::Range;

const MOST_BREAKPOINTS: usize = 256;
/// On-change watches keep a copy of their bytes, up to this size, to judge writes made by system calls.
const LARGEST_COPY: u32 = 0x1_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Code(u32),
    Memory { address: u32, size: u32 },
}

impl Place {
    pub fn range(self) -> Range<u32> {
        let (address, size) = match self {
            Self::Code(address) => (address, 4),
            Self::Memory { address, size } => (address, size),
        };
        canonical(address)..canonical(address).saturating_add(size)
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
        let (condition, log_format, last_bytes) = Default::default();
        Self {
            place,
            stops: true,
            logs: false,
            condition,
            log_format,
            watch,
            hits: 0,
            filtered: 0,
            owner: Owner::User,
            last_bytes,
        }
    }

    pub(super) fn is_active(&self) -> bool {
        self.stops || self.logs
    }

    fn as_found(&self) -> Armed {
        let Self { stops, logs, watch, .. } = *self;
        Armed { stops, logs, watch, condition: self.condition.clone(), log_format: self.log_format.clone() }
    }
}

/// A stop that an operation wants for itself.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hook {
    /// `None` is the next load or store in user memory, wherever it is.
    pub address: Option<u32>,
    pub condition: Option<String>,
}

impl Hook {
    pub fn at(address: u32, condition: Option<&str>) -> Self {
        Self { address: Some(address), condition: condition.map(String::from) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Armed {
    stops: bool,
    logs: bool,
    watch: Watch,
    condition: Option<String>,
    log_format: Option<String>,
}

impl Armed {
    fn stopping(watch: Watch, condition: Option<String>) -> Self {
        Self { stops: true, watch, condition, ..Default::default() }
    }

    /// Makes this stop whenever `other` would, too.
    fn absorb(&mut self, other: Self) {
        if !self.stops {
            *self = other;
            return;
        }
        self.condition =
            self.condition.take().zip(other.condition).map(|(a, b)| if a == b { a } else { format!("({a}) || ({b})") });
        self.watch = Watch {
            read: self.watch.read || other.watch.read,
            write: self.watch.write || other.watch.write,
            change: false,
        };
    }
}

#[derive(Default)]
pub(super) struct Table {
    pub entries: Vec<Breakpoint>,
    /// `None` where a request may or may not have arrived.
    armed: BTreeMap<Place, Option<Armed>>,
    /// The emulator's own count for each armed range.
    pub counted: BTreeMap<Place, u32>,
}

impl Table {
    pub fn is_anything_armed(&self) -> bool {
        !self.armed.is_empty()
    }

    pub fn armed(&self) -> impl Iterator<Item = Place> + '_ {
        self.armed.keys().copied()
    }

    pub fn doubt_what_is_armed(&mut self) {
        self.armed.values_mut().for_each(|armed| *armed = None);
    }

    pub fn keep_only_foreign(&mut self) {
        self.entries.retain(|entry| entry.owner == Owner::Foreign);
    }

    /// True if there was one.
    pub fn remove_temporary(&mut self) -> bool {
        self.entries.extract_if(.., |entry| entry.owner == Owner::Temporary).count() > 0
    }

    fn wanted(&self, hooks: &[Hook], user_memory: Range<u32>) -> Vec<(Place, Armed)> {
        let (foreign, ours): (Vec<_>, Vec<_>) = self.entries.iter().partition(|entry| entry.owner == Owner::Foreign);
        let mut wanted: BTreeMap<Place, Armed> = foreign.iter().map(|entry| (entry.place, entry.as_found())).collect();
        let mut ranges: Vec<(Range<u32>, Armed)> = Vec::new();
        for entry in ours.iter().filter(|entry| entry.is_active()) {
            let watch = Watch { change: false, ..entry.watch };
            let armed = Armed::stopping(watch, entry.condition.clone());
            match entry.place {
                Place::Code(_) => wanted.entry(entry.place).or_default().absorb(armed),
                // The interpreter rounds each access down to a word.
                memory => ranges.push((memory.range().start & !3..memory.range().end.next_multiple_of(4), armed)),
            }
        }
        // The emulator consults only the first range that an access touches, and a quad load can touch two.
        ranges.sort_by_key(|(range, _)| range.start);
        ranges.dedup_by(|(range, armed), (earlier, merged)| {
            let touches = range.start < earlier.end.next_multiple_of(16);
            if touches {
                earlier.end = earlier.end.max(range.end);
                merged.absorb(armed.clone());
            }
            touches
        });
        let mut anywhere = Armed::default();
        for hook in hooks {
            match hook.address {
                Some(address) => wanted
                    .entry(Place::Code(address))
                    .or_default()
                    .absorb(Armed::stopping(Watch::default(), hook.condition.clone())),
                None => anywhere
                    .absorb(Armed::stopping(Watch { read: true, write: true, change: false }, hook.condition.clone())),
            }
        }
        let mut all = Vec::new();
        // The catch-all goes last, so that it hides no other range.
        for (range, armed) in ranges.into_iter().chain(anywhere.stops.then_some((user_memory, anywhere))) {
            let sizes = (range.end - range.start..).step_by(4).map(|size| Place::Memory { address: range.start, size });
            let is_free = |place: &Place| !wanted.contains_key(place) && all.iter().all(|(other, _)| other != place);
            let place = sizes.into_iter().find(is_free);
            all.extend(place.map(|place| (place, armed)));
        }
        wanted.into_iter().chain(all).collect()
    }
}

impl Cpu<'_> {
    pub fn breakpoints(&mut self) -> Result<Vec<Breakpoint>> {
        self.adopt_foreign_breakpoints()?;
        Ok(self.state.breakpoints.entries.iter().filter(|entry| entry.owner != Owner::Temporary).cloned().collect())
    }

    /// Replaces any at the same place.
    pub fn set_breakpoint(&mut self, mut breakpoint: Breakpoint) -> Result<()> {
        if self.state.breakpoints.entries.len() >= MOST_BREAKPOINTS {
            bail!(BreakpointError, "there are already {MOST_BREAKPOINTS} breakpoints");
        }
        self.pause()?;
        breakpoint.condition.iter().try_for_each(|condition| self.check_syntax(condition))?;
        if let Some(format) = &breakpoint.log_format {
            super::examine::placeholders(format)?
                .iter()
                .try_for_each(|part| part.expression.map_or(Ok(()), |it| self.check_syntax(it)))?;
        }
        let range = breakpoint.place.range();
        if breakpoint.watch.change && range.len() as u32 <= LARGEST_COPY {
            breakpoint.last_bytes = self.read(range.start, range.len() as u32)?;
        }
        let is_replaced = |old: &Breakpoint| {
            old.place == breakpoint.place && (old.owner == Owner::Temporary) == (breakpoint.owner == Owner::Temporary)
        };
        self.state.breakpoints.entries.retain(|old| !is_replaced(old));
        self.state.breakpoints.entries.push(breakpoint);
        self.arm(&[])
    }

    /// Stops the CPU, with reason `Traced`, until this lease ends.
    pub fn watch_temporarily(&mut self, place: Place, watch: Watch) -> Result<()> {
        self.set_breakpoint(Breakpoint { owner: Owner::Temporary, ..Breakpoint::new(place, watch) })
    }

    pub fn remove_breakpoint(&mut self, place: Place) -> Result<()> {
        self.pause()?;
        self.state.breakpoints.entries.retain(|entry| entry.place != place || entry.owner == Owner::Temporary);
        self.arm(&[])
    }

    pub fn without_breakpoints<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let kept = std::mem::take(&mut self.state.breakpoints.entries);
        let result = work(self);
        self.state.breakpoints.entries.splice(..0, kept);
        self.has_hooks = true;
        result
    }

    fn check_syntax(&mut self, expression: &str) -> Result<()> {
        match self.evaluate(expression) {
            // A pointer that is bad now may be good at the breakpoint.
            Err(error) if error.code == Code::ArgsInvalid && error.cause.to_lowercase().contains("memory") => Ok(()),
            Err(error) if error.code == Code::ArgsInvalid => {
                Err(error!(BreakpointError, "{}", error.cause).then("Try it with ppsspp_evaluate."))
            }
            outcome => outcome.map(drop),
        }
    }

    pub(super) fn adopt_foreign_breakpoints(&mut self) -> Result<()> {
        if !self.state.traits.is_shared {
            return Ok(());
        }
        let memory = self.link().send(&ev::MemoryBreakpointList {});
        let code = self.link().ask(&ev::CpuBreakpointList {})?.breakpoints.into_iter().map(|it| {
            (
                Place::Code(it.address),
                Armed {
                    stops: it.enabled,
                    logs: it.log,
                    watch: Watch::default(),
                    condition: it.condition,
                    log_format: it.log_format,
                },
            )
        });
        let memory = self.link().wait(memory)?.breakpoints.into_iter().map(|it| {
            let (place, watch) = (
                Place::Memory { address: it.address, size: it.size },
                Watch { read: it.read, write: it.write, change: it.change },
            );
            (
                place,
                Armed { stops: it.enabled, logs: it.log, watch, condition: it.condition, log_format: it.log_format },
            )
        });
        let found: BTreeMap<Place, Armed> = code.chain(memory).collect();
        let table = &mut self.state.breakpoints;
        // What the person deleted in the window stays deleted if it was theirs, and comes back if it was ours.
        table.entries.retain(|entry| entry.owner != Owner::Foreign || found.contains_key(&entry.place));
        table.armed.retain(|place, _| found.contains_key(place));
        for (place, armed) in found {
            if table.armed.contains_key(&place) {
                continue;
            }
            let Armed { stops, logs, watch, condition, log_format } = armed.clone();
            table.entries.push(Breakpoint {
                stops,
                logs,
                condition,
                log_format,
                owner: Owner::Foreign,
                ..Breakpoint::new(place, watch)
            });
            table.armed.insert(place, Some(armed));
        }
        Ok(())
    }

    /// Makes the emulator's breakpoints those of the table, the taps and `hooks`, sending only the difference.
    pub(super) fn arm(&mut self, hooks: &[Hook]) -> Result<()> {
        self.has_hooks = !hooks.is_empty();
        let state = &mut *self.state;
        let hooks = [hooks, &state.taps.hooks(&state.layout)].concat();
        let (table, link) = (&mut state.breakpoints, &mut state.link);
        let mut wanted = table.wanted(&hooks, state.layout.user_memory());
        let is_current = |place: &Place, armed: &Option<Armed>| {
            wanted.iter().any(|it| it.0 == *place && Some(&it.1) == armed.as_ref())
        };
        let stale: Vec<Place> =
            table.armed.iter().filter(|(place, armed)| !is_current(place, armed)).map(|(place, _)| *place).collect();
        wanted.retain(|(place, _)| stale.contains(place) || !table.armed.contains_key(place));
        if stale.is_empty() && wanted.is_empty() {
            return Ok(());
        }
        // Adding merges with what is there, so a change is a removal first.
        for place in &stale {
            table.armed.insert(*place, None);
            table.counted.remove(place);
            match *place {
                Place::Code(address) => drop(link.send(&ev::CpuBreakpointRemove { address })),
                Place::Memory { address, size } => drop(link.send(&ev::MemoryBreakpointRemove { address, size })),
            }
        }
        let (mut code, mut memory) = (Vec::new(), Vec::new());
        for (place, Armed { stops, logs, watch, condition, log_format }) in wanted.iter().cloned() {
            table.armed.insert(place, None);
            let (enabled, log) = (Some(stops), Some(logs));
            match place {
                Place::Code(address) => {
                    code.push(link.send(&ev::CpuBreakpointAdd { address, enabled, log, condition, log_format }))
                }
                Place::Memory { address, size } => {
                    let (read, write, change) = (Some(watch.read), Some(watch.write), Some(watch.change));
                    // Without a format, a condition cancels the recompilation that the JIT needs.
                    let log_format = log_format.or(Some(String::new()));
                    memory.push(link.send(&ev::MemoryBreakpointAdd {
                        address,
                        size,
                        enabled,
                        log,
                        read,
                        write,
                        change,
                        condition,
                        log_format,
                    }));
                }
            }
        }
        code.into_iter().try_for_each(|added| link.wait(added).map(drop))?;
        memory.into_iter().try_for_each(|added| link.wait(added).map(drop))?;
        if wanted.is_empty() {
            link.ask(&ev::CpuStatus {})?;
        }
        table.armed.retain(|_, armed| armed.is_some());
        table.armed.extend(wanted.iter().map(|(place, armed)| (*place, Some(armed.clone()))));
        if state.traits.may_compile && !state.traits.has_cpu_queue {
            wanted.iter().try_for_each(|(place, _)| self.recompile(*place))?;
        }
        Ok(())
    }

    /// Releases forget to recompile around a new breakpoint, but do so for a write.
    fn recompile(&mut self, place: Place) -> Result<()> {
        let Place::Code(address) = place else { return Ok(()) };
        if self.state.layout.room(address) >= 4
            && !is_replacement_marker(self.link().ask(&ev::MemoryReadU32 { address })?.value)
        {
            let word = self.read(address, 4)?;
            self.store(address, &word)?;
        }
        Ok(())
    }
}
