//! The cruder breakpoints that are armed in the emulator to catch the user's, and our own.
//!
//! The emulator only has to stop at least as often as it should. `examine` decides what a stop means.

use super::breakpoints::Breakpoints;
use super::breakpoints::Owner;
use super::{Breakpoint, Place, Watch};
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::ppsspp::link::{Link, events as ev};
use std::collections::BTreeMap;
use std::ops::Range;

/// Watched in place of the real watches, since the IR core checks no access in code that it compiles while there is none.
const UNTOUCHED: Place = Place::Memory { address: RamAddress(0x082F_FFF0), size: 4 };

/// A stop that an operation wants for itself.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hook {
    /// `None` is the next load or store in user memory, wherever it is.
    pub address: Option<RamAddress>,
    pub condition: Option<String>,
}

impl Hook {
    pub fn at(address: RamAddress, condition: Option<&str>) -> Self {
        Self { address: Some(address), condition: condition.map(String::from) }
    }
}

/// A condition that holds in this thread alone.
pub(super) fn in_thread(id: u32) -> String {
    format!("threadid == 0x{id:X}")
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

    fn as_found(entry: &Breakpoint) -> Self {
        let Breakpoint { stops, logs, watch, .. } = *entry;
        Self { stops, logs, watch, condition: entry.condition.clone(), log_format: entry.log_format.clone() }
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

    fn wanted(&self, hooks: &[Hook], user_memory: Range<RamAddress>) -> Vec<(Place, Armed)> {
        let (foreign, ours): (Vec<_>, Vec<_>) = self.entries.iter().partition(|entry| entry.owner == Owner::Foreign);
        let mut fixed: BTreeMap<Place, Armed> = foreign.iter().map(|it| (it.place, Armed::as_found(it))).collect();
        let mut ranges = Vec::new();
        for entry in ours.iter().filter(|entry| entry.is_active()) {
            let armed = Armed::stopping(Watch { change: false, ..entry.watch }, entry.condition.clone());
            match entry.place {
                Place::Code(_) => fixed.entry(entry.place).or_default().absorb(armed),
                // The interpreter rounds each access down to a word.
                memory => ranges.push((memory.range().start.align_down(4)..memory.range().end.align_up(4), armed)),
            }
        }
        let mut anywhere = Armed::default();
        for hook in hooks {
            let (armed, watch) = match hook.address {
                Some(address) => (fixed.entry(Place::Code(address)).or_default(), Watch::default()),
                None => (&mut anywhere, Watch { read: true, write: true, change: false }),
            };
            armed.absorb(Armed::stopping(watch, hook.condition.clone()));
        }
        let mut ranges = merged(ranges);
        // The catch-all goes last, so that it hides no other range.
        if anywhere.stops {
            ranges.push((user_memory, anywhere));
        }
        let mut wanted: Vec<_> = fixed.into_iter().collect();
        for (Range { start: address, end }, armed) in ranges {
            // Two at the same place would become one in the emulator.
            let mut size = end - address;
            while wanted.iter().any(|(place, _)| *place == Place::Memory { address, size }) {
                size += 4;
            }
            wanted.push((Place::Memory { address, size }, armed));
        }
        wanted
    }

    /// What to remove and what to add. Adding merges with what is there, so a change is a removal first.
    fn difference(&self, mut wanted: Vec<(Place, Armed)>) -> (Vec<Place>, Vec<(Place, Armed)>) {
        let is_current = |place: &Place, armed: &Option<Armed>| {
            wanted.iter().any(|it| it.0 == *place && Some(&it.1) == armed.as_ref())
        };
        let stale: Vec<Place> =
            self.armed.iter().filter(|(place, armed)| !is_current(place, armed)).map(|(place, _)| *place).collect();
        wanted.retain(|(place, _)| stale.contains(place) || !self.armed.contains_key(place));
        (stale, wanted)
    }
}

/// The emulator consults only the first range that an access touches, and a quad load can touch two.
fn merged(mut ranges: Vec<(Range<RamAddress>, Armed)>) -> Vec<(Range<RamAddress>, Armed)> {
    ranges.sort_by_key(|(range, _)| range.start);
    let mut merged: Vec<(Range<RamAddress>, Armed)> = Vec::new();
    for (range, armed) in ranges {
        match merged.last_mut().filter(|(earlier, _)| range.start < earlier.end.align_up(16)) {
            Some((earlier, both)) => {
                earlier.end = earlier.end.max(range.end);
                both.absorb(armed);
            }
            None => merged.push((range, armed)),
        }
    }
    merged
}

/// Returns once the emulator has done it all.
fn send_difference(link: &mut Link, stale: &[Place], new: &[(Place, Armed)]) -> Result<()> {
    for place in stale {
        match *place {
            Place::Code(address) => drop(link.send(&ev::CpuBreakpointRemove { address: address.0 })),
            Place::Memory { address, size } => {
                drop(link.send(&ev::MemoryBreakpointRemove { address: address.0, size }))
            }
        }
    }
    if new.is_empty() {
        return link.ask(&ev::CpuStatus {}).map(drop);
    }
    let mut code = Vec::new();
    let mut memory = Vec::new();
    for (place, Armed { stops, logs, watch, condition, log_format }) in new.iter().cloned() {
        let enabled = Some(stops);
        let log = Some(logs);
        match place {
            Place::Code(address) => {
                code.push(link.send(&ev::CpuBreakpointAdd { address: address.0, enabled, log, condition, log_format }))
            }
            Place::Memory { address, size } => memory.push(link.send(&ev::MemoryBreakpointAdd {
                address: address.0,
                size,
                enabled,
                log,
                read: Some(watch.read),
                write: Some(watch.write),
                change: Some(watch.change),
                condition,
                // Without a format, a condition cancels the recompilation that the JIT needs.
                log_format: log_format.or(Some(String::new())),
            })),
        }
    }
    code.into_iter().try_for_each(|added| link.wait(added).map(drop))?;
    memory.into_iter().try_for_each(|added| link.wait(added).map(drop))
}

impl Breakpoints<'_, '_> {
    /// Makes the emulator's breakpoints those of the table, the taps and `hooks`, sending only the difference.
    pub(super) fn arm(&mut self, hooks: &[Hook]) -> Result<()> {
        self.cpu.has_hooks = !hooks.is_empty();
        let state = &mut *self.cpu.state;
        // A game in a window that is left to run may quit as its player wishes.
        let holds_exit = !hooks.is_empty() || state.traits.is_headless;
        // Someone else's must not be left with breakpoints that only we would serve.
        let follows_program = !hooks.is_empty() || !state.traits.is_shared;
        let mut hooks = [hooks, &state.taps.hooks(&state.layout, !hooks.is_empty())].concat();
        if follows_program {
            hooks.extend(state.program_hooks());
        }
        hooks.extend(self.cpu.debugger.text_tap.lock().watched.as_ref().map(|(address, _)| Hook::at(*address, None)));
        if holds_exit {
            hooks.extend(state.exits().map(|address| Hook::at(address, None)));
        }
        let past_access = state.stop.as_ref().map_or(&[][..], |stop| &stop.past_access);
        hooks.extend(past_access.iter().map(|address| Hook::at(*address, None)));
        let table = &mut state.breakpoints;
        let mut wanted = table.wanted(&hooks, state.layout.user_memory());
        let is_watch = |(place, _): &(Place, Armed)| !matches!(place, Place::Code(_));
        let has_lifted = !past_access.is_empty() && wanted.extract_if(.., |it| is_watch(it)).count() > 0;
        if has_lifted || state.is_compiled_for_watches && !wanted.iter().any(is_watch) {
            wanted.push((UNTOUCHED, Armed::stopping(Watch { read: true, ..Watch::default() }, None)));
        }
        let (stale, new) = table.difference(wanted);
        if stale.is_empty() && new.is_empty() {
            return Ok(());
        }
        // Compiled code asks for a breakpoint's condition each time, so a change of that alone needs nothing.
        let is_compiled =
            |place: &Place| matches!(place, Place::Code(_)) && matches!(table.armed.get(place), Some(Some(_)));
        let mut outdated: Vec<_> = new.iter().map(|(place, _)| *place).filter(|place| !is_compiled(place)).collect();
        let gone = Vec::from_iter(stale.iter().copied().filter(|place| new.iter().all(|(kept, _)| kept != place)));
        for place in stale.iter().chain(new.iter().map(|(place, _)| place)) {
            table.armed.insert(*place, None);
            table.counted.remove(place);
        }
        send_difference(&mut state.link, &stale, &new)?;
        table.armed.retain(|_, armed| armed.is_some());
        table.armed.extend(new.iter().map(|(place, armed)| (*place, Some(armed.clone()))));
        if state.traits.may_compile && !state.traits.has_cpu_queue {
            // Headless also goes on asking for one that is gone, which makes a busy loop many times slower.
            let lingers = |place: &Place| matches!(place, Place::Code(at) if !state.begins_block(*at));
            outdated.extend(gone.into_iter().filter(|place| state.traits.is_headless && lingers(place)));
            self.recompile(&outdated)?;
        }
        Ok(())
    }

    pub(super) fn adopt_foreign_breakpoints(&mut self) -> Result<()> {
        if !self.cpu.state.traits.is_shared {
            return Ok(());
        }
        let memory = self.cpu.link().send(&ev::MemoryBreakpointList {});
        let code = self.cpu.link().ask(&ev::CpuBreakpointList {})?.breakpoints.into_iter().map(|it| {
            (
                Place::Code(RamAddress(it.address)),
                Armed {
                    stops: it.enabled,
                    logs: it.log,
                    watch: Watch::default(),
                    condition: it.condition,
                    log_format: it.log_format,
                },
            )
        });
        let memory = self.cpu.link().wait(memory)?.breakpoints.into_iter().map(|it| {
            let place = Place::Memory { address: RamAddress(it.address), size: it.size };
            let watch = Watch { read: it.read, write: it.write, change: it.change };
            (
                place,
                Armed { stops: it.enabled, logs: it.log, watch, condition: it.condition, log_format: it.log_format },
            )
        });
        let found: BTreeMap<Place, Armed> = code.chain(memory).collect();
        let table = &mut self.cpu.state.breakpoints;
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
}
