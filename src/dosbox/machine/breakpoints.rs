//! The user's breakpoints and watches. Traps are in memory only while the game runs.

use super::{Change, Machine, Reason, Writer};
use crate::dos::condition::Condition;
use crate::dos::{Far, Memory, Registers};
use crate::dosbox::monitor::layout;
use crate::error::Result;
use std::collections::BTreeMap;

const TRAP: u8 = 0xCC;
const MOST_BREAKPOINTS: usize = 256;
const LONGEST_WATCH: u16 = 512;

#[derive(Clone)]
pub struct Breakpoint {
    pub kind: Kind,
    pub condition: Option<Condition>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Code(Far),
    Watch(Far, u16),
    Interrupt { vector: u8, function: Option<u8> },
}

#[derive(Default)]
pub(super) struct Table {
    by_id: BTreeMap<u32, Breakpoint>,
    /// The byte under each trap.
    planted: BTreeMap<u32, u8>,
    /// What each watch held when the game was last let go.
    copies: BTreeMap<u32, Vec<u8>>,
}

impl Kind {
    fn canonical(self) -> Self {
        match self {
            Self::Code(at) => Self::Code(at.canonical()),
            Self::Watch(at, size) => Self::Watch(at.canonical(), size),
            other => other,
        }
    }
}

impl Table {
    pub fn is_any_set(&self) -> bool {
        !self.by_id.is_empty() || !self.planted.is_empty()
    }

    pub fn kinds(&self) -> impl Iterator<Item = (u32, Kind)> + '_ {
        self.by_id.iter().map(|(id, it)| (*id, it.kind))
    }

    pub fn watches(&self, are_protected: bool) -> Vec<(u32, Far, u16)> {
        let watch = |(id, kind)| if let Kind::Watch(at, size) = kind { Some((id, at, size)) } else { None };
        self.kinds().filter_map(watch).filter(|(_, at, _)| at.is_protected == are_protected).collect()
    }

    /// Those of real mode.
    pub fn code(&self) -> impl Iterator<Item = Far> + '_ {
        self.kinds()
            .filter_map(|(_, it)| if let Kind::Code(at) = it { Some(at) } else { None })
            .filter(|at| !at.is_protected)
    }

    pub fn id_of(&self, wanted: Kind) -> Option<u32> {
        self.kinds().find(|(_, kind)| kind.canonical() == wanted.canonical()).map(|(id, _)| id)
    }

    pub fn is_planted(&self, at: Far) -> bool {
        self.planted.contains_key(&at.linear())
    }

    pub fn hide_traps(&self, start: u32, bytes: &mut [u8]) {
        for (at, original) in self.planted.range(start..start + bytes.len() as u32) {
            let byte = &mut bytes[(at - start) as usize];
            *byte = if *byte == TRAP { *original } else { *byte };
        }
    }
}

impl Machine {
    pub fn breakpoints(&self) -> &BTreeMap<u32, Breakpoint> {
        &self.breakpoints.by_id
    }

    /// Returns its id, the lowest that is free.
    pub fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<u32> {
        self.hold(|machine| {
            machine.check_new(breakpoint.kind)?;
            let table = &mut machine.breakpoints.by_id;
            let id = (0..).find(|id| !table.contains_key(id)).unwrap_or_default();
            table.insert(id, breakpoint);
            machine.arm_interrupts().inspect_err(|_| _ = machine.breakpoints.by_id.remove(&id)).map(|()| id)
        })
    }

    fn check_new(&mut self, kind: Kind) -> Result<()> {
        let is_native =
            self.has_native_debugger() && matches!(kind, Kind::Code(at) | Kind::Watch(at, _) if at.is_protected);
        if !is_native {
            self.check_real_mode("a real-mode breakpoint")?;
        }
        if let Some(id) = self.breakpoints.id_of(kind) {
            bail!(BreakpointAlreadyExists, "breakpoint {id} is the same");
        }
        match kind {
            _ if self.breakpoints.by_id.len() >= MOST_BREAKPOINTS => {
                bail!(ArgsInvalid, "there are {MOST_BREAKPOINTS} already")
            }
            Kind::Code(at) if is_native && !self.is_games_code(at.segment) => {
                bail!(MemoryError, "{:04X} is not the selector of 32-bit code", at.segment)
            }
            Kind::Code(at) | Kind::Watch(at, _) if is_native => self.read(at, 1).map(drop),
            Kind::Code(at) if at.real()?.is_in_system() => {
                Err(error!(MemoryError, "{at} is not in the game's memory")
                    .then("For DOS or the BIOS, give `interrupt`."))
            }
            Kind::Code(_) => self.check_vector(3),
            Kind::Watch(at, size)
                if Far::of(at.real()?.linear().saturating_add(u32::from(size) - 1)).is_in_system() =>
            {
                bail!(MemoryError, "{at} is not in conventional memory, which is all that can be watched")
            }
            Kind::Watch(..) if self.breakpoints.watches(false).len() >= layout::MOST_WATCHES => {
                bail!(ArgsInvalid, "there are {} watches already", layout::MOST_WATCHES)
            }
            Kind::Watch(..) => self.check_traceable("a watch").and_then(|()| self.check_vector(1)),
            Kind::Interrupt { vector: vector @ (1..=3 | 0x0B), .. } => {
                bail!(ArgsInvalid, "the monitor needs interrupt {vector:02X}")
            }
            Kind::Interrupt { .. } => Ok(()),
        }
    }

    pub fn remove_breakpoint(&mut self, id: u32) -> Result<()> {
        if !self.breakpoints.by_id.contains_key(&id) {
            bail!(BreakpointNotFound, "there is no breakpoint {id}");
        }
        self.hold(|machine| {
            machine.breakpoints.by_id.remove(&id);
            machine.breakpoints.copies.remove(&id);
            machine.arm_interrupts()
        })
    }

    pub(super) fn plant(&mut self, places: impl Iterator<Item = Far>) -> Result<()> {
        for linear in places.map(Far::linear) {
            if !self.breakpoints.planted.contains_key(&linear) {
                let original = self.peek(linear, 1)?[0];
                self.poke(linear, &[TRAP])?;
                self.breakpoints.planted.insert(linear, original);
            }
        }
        Ok(())
    }

    pub(super) fn unplant(&mut self) -> Result<()> {
        for (linear, original) in std::mem::take(&mut self.breakpoints.planted) {
            if self.peek(linear, 1)? == [TRAP] {
                self.poke(linear, &[original])?;
            } else if let Some(id) = self.breakpoints.id_of(Kind::Code(Far::of(linear))) {
                self.notice(format!("The game wrote over breakpoint {id} as it ran, so the new code may have passed it. It holds again now."));
            }
        }
        Ok(())
    }

    /// Returns how many there are.
    pub(super) fn arm_watches(&mut self) -> Result<u16> {
        let mut table = Vec::new();
        for ((id, at, size), index) in self.breakpoints.watches(false).into_iter().zip(0..) {
            let (bytes, copy) = (self.read(at, size.into())?, layout::WATCH_COPIES + index * LONGEST_WATCH);
            self.share(copy, &bytes)?;
            self.breakpoints.copies.insert(id, bytes);
            table.extend([at.canonical().packed(), u32::from(size) | u32::from(copy) << 16].map(u32::to_le_bytes));
        }
        self.share(layout::WATCHES, table.as_flattened()).map(|()| table.len() as u16 / 2)
    }

    pub(super) fn copy_protected_watches(&mut self) -> Result<()> {
        for (id, at, size) in self.breakpoints.watches(true) {
            let bytes = self.read(at, size.into())?;
            self.breakpoints.copies.insert(id, bytes);
        }
        Ok(())
    }

    pub(super) fn changed_watch(&mut self, writer: Writer, registers: &Registers) -> Result<Option<Reason>> {
        for (id, at, size) in self.breakpoints.watches(writer == Writer::Last) {
            let new = self.read(at, size.into())?;
            if let Some(old) = self.breakpoints.copies.remove(&id).filter(|old| *old != new)
                && self.is_met(id, registers)
            {
                return Ok(Some(Reason::Watch(id, Change { at, old, new, writer })));
            }
        }
        Ok(None)
    }

    /// The breakpoint of this kind, if there is one and its condition holds.
    pub(super) fn hit(&mut self, kind: Kind, registers: &Registers) -> Option<u32> {
        self.breakpoints.id_of(kind).filter(|id| self.is_met(*id, registers))
    }

    /// A condition that cannot be read stops the game, and says why.
    fn is_met(&mut self, id: u32, registers: &Registers) -> bool {
        let condition = self.breakpoints.by_id.get(&id).and_then(|it| it.condition.clone());
        condition.map_or(Ok(true), |it| it.holds(self, registers)).unwrap_or_else(|error| {
            self.notice(format!("The condition of breakpoint {id} failed: {}.", error.cause));
            true
        })
    }
}
