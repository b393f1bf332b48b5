//! The project's symbols, at the addresses that they have in this session.

use super::Session;
use crate::dos::address::Written;
use crate::dos::condition::Condition;
use crate::dos::{Far, Registers, SYSTEM};
use crate::dosbox::machine::Machine;
use crate::error::Result;
use crate::memory::ModuleOffset;
use crate::project::Project;
use crate::project::symbols::{Anchor, Note, Symbols};
use std::sync::Arc;

/// How far after a name an address is still described by it.
const REACH: u32 = 0x400;

pub struct Names {
    pub game: String,
    /// The program's name, the segment that its addresses count from.
    program: Option<(String, u16)>,
    pub symbols: Arc<Symbols>,
}

impl Session {
    pub fn names(&self) -> Result<Names> {
        let running = self.target.running.as_ref();
        let program = running.map(|it| (it.path.to_uppercase(), it.program.load_segment(it.psp)));
        Ok(Names { program, ..Names::of(&self.project, self.game_id())? })
    }
}

impl Names {
    /// With no program loaded.
    pub fn of(project: &Project, game: String) -> Result<Self> {
        Ok(Self { symbols: project.symbols(&game)?, game, program: None })
    }

    /// All that lies above the program moves with it, its heap too.
    pub fn anchor(&self, linear: u32) -> Anchor {
        let start = |segment: &u16| u32::from(*segment) << 4;
        match &self.program {
            Some((name, segment)) if (start(segment)..SYSTEM).contains(&linear) => {
                Anchor { module: name.clone(), offset: ModuleOffset(linear - start(segment)) }
            }
            _ => Anchor { module: String::new(), offset: ModuleOffset(linear) },
        }
    }

    /// `None` for a place in another program.
    pub fn address(&self, anchor: &Anchor) -> Option<Far> {
        match &self.program {
            _ if anchor.module.is_empty() => Some(Far::of(anchor.offset.0)),
            Some((name, segment)) if *name == anchor.module => match u16::try_from(anchor.offset.0) {
                Ok(offset) => Some(Far::new(*segment, offset)),
                Err(_) => anchor.offset.0.checked_add(u32::from(*segment) << 4).map(Far::of),
            },
            _ => None,
        }
    }

    pub fn notes(&self, at: Far) -> impl Iterator<Item = &Note> {
        let anchor = self.anchor(at.linear());
        let from_there = self.symbols.range((anchor.clone(), Note::Name(String::new()))..);
        from_there.take_while(move |(place, _)| *place == anchor && !at.is_protected).map(|(_, note)| note)
    }

    pub fn name(&self, at: Far) -> Option<String> {
        self.notes(at).find_map(|note| if let Note::Name(name) = note { Some(name.clone()) } else { None })
    }

    pub fn comment(&self, at: Far) -> Option<String> {
        self.notes(at).find_map(|note| if let Note::Comment(text) = note { Some(text.clone()) } else { None })
    }

    /// Such as `draw+0x12`.
    pub fn describe(&self, at: Far) -> Option<String> {
        let anchor = self.anchor(at.linear());
        let earlier = self.symbols.range(..(anchor.clone(), Note::Comment(String::new()))).rev();
        let mut near =
            earlier.take_while(|(it, _)| it.module == anchor.module && anchor.offset.0 - it.offset.0 < REACH);
        near.find_map(|(place, note)| match (note, anchor.offset.0 - place.offset.0) {
            _ if at.is_protected => None,
            (Note::Name(name), 0) => Some(name.clone()),
            (Note::Name(name), distance) => Some(format!("{name}+0x{distance:X}")),
            _ => None,
        })
    }

    /// A name, in any case if that is unambiguous, or an anchor such as `GAME.EXE:0x1234`.
    fn find(&self, wanted: &str) -> Option<Far> {
        let places = |is_same: fn(&str, &str) -> bool| {
            let named =
                self.symbols.iter().filter(|(_, note)| matches!(note, Note::Name(name) if is_same(name, wanted)));
            Vec::from_iter(named.filter_map(|(anchor, _)| self.address(anchor)))
        };
        let anchor = Anchor::try_from(wanted.to_owned()).ok().filter(|anchor| !anchor.module.is_empty());
        let only = |places: Vec<Far>| places.first().copied().filter(|_| places.len() == 1);
        let named = only(places(|one, other| one == other)).or_else(|| only(places(str::eq_ignore_ascii_case)));
        named.or_else(|| self.address(&anchor?))
    }

    /// `machine` is asked only if the address has a register in it.
    pub fn resolve(&self, text: &str, machine: Option<&mut Machine>) -> Result<Far> {
        let written = Written::parse(text, &|name| self.find(name))?;
        let is_protected = machine.as_ref().is_some_and(|machine| machine.is_protected);
        let registers = match machine {
            _ if !written.has_registers() => Registers::default(),
            Some(machine) => machine.hold(|machine| machine.registers())?,
            None => bail!(NeedsEmulator, "`{text}` names a register, and no game is running"),
        };
        let at = written.at(&registers, is_protected);
        if at.is_protected && !is_protected {
            bail!(AddrInvalid, "the offset in `{text}` has more than 16 bits, and the game is in real mode");
        }
        Ok(at)
    }

    /// A linear address names no segment, though a near jump's target depends on it. This takes the likeliest.
    pub fn in_code_segment(&self, at: Far, machine: &Machine) -> Far {
        let current = machine.stop().map(|stop| stop.registers.pc()).filter(|pc| !pc.is_protected).map(|pc| pc.segment);
        let known = [current, self.program.as_ref().map(|(_, segment)| *segment)];
        if at.is_protected || at.offset >= 16 || known.contains(&Some(at.segment)) {
            return at;
        }
        let within =
            |segment: u16| Some(Far::new(segment, at.linear().checked_sub(u32::from(segment) << 4)?.try_into().ok()?));
        known.into_iter().flatten().chain([at.segment.saturating_sub(0x800)]).find_map(within).unwrap_or(at)
    }

    pub fn condition(&self, text: &str) -> Result<Condition> {
        Condition::parse(text, &|name| self.find(name))
    }
}
