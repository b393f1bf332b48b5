//! Watches interrupts, by hooking each with a slot of the monitor's, and minds the vectors that the monitor needs.

use super::{Kind, Machine};
use crate::bytes::to_hex;
use crate::dos::registers::{INTERRUPT_FLAG, TRAP_FLAG};
use crate::dos::{Far, Registers};
use crate::dosbox::monitor::layout;
use crate::error::Result;

/// The vector and AH of the calls that a DOS extender makes before it leaves real mode: DPMI's and VCPI's.
const EXTENDER_CALLS: [(u8, u8); 2] = [(0x2F, 0x16), (0x67, 0xDE)];

/// It stays for good, since the game may have chained a handler of its own to it.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub vector: u8,
    pub old: Far,
}

pub(super) fn is_extender_call(vector: u8, registers: &Registers) -> bool {
    matches!((vector, registers.word("ax")), (0x2F, 0x1687) | (0x67, 0xDE01 | 0xDE0C))
}

/// Raised by the hardware or the timer's handler, and so often while the BIOS runs.
fn is_of_hardware(vector: u8) -> bool {
    matches!(vector, 8..=0x0F | 0x1B | 0x1C | 0x70..=0x77)
}

impl Machine {
    fn entry_of(&self, slot: usize) -> Far {
        Far::new(self.segment, layout::SLOTS + slot as u16 * layout::SLOT_SIZE)
    }

    pub(super) fn slot_at(&self, offset: u32) -> Option<Slot> {
        self.slots.get((offset.checked_sub(layout::SLOTS.into())? / u32::from(layout::SLOT_SIZE)) as usize).copied()
    }

    /// Brings the slots into line with the breakpoints.
    pub(super) fn arm_interrupts(&mut self) -> Result<()> {
        let of_user = self.breakpoints.kinds().filter_map(|(_, kind)| match kind {
            Kind::Interrupt { vector, function } => Some((vector, function)),
            _ => None,
        });
        let own = EXTENDER_CALLS.map(|(vector, function)| (vector, Some(function)));
        let wanted = Vec::from_iter(of_user.chain(own.into_iter().filter(|_| !self.has_extender)));
        for &(vector, _) in &wanted {
            if !self.slots.iter().any(|slot| slot.vector == vector) {
                if self.slots.len() == layout::MOST_SLOTS {
                    bail!(ArgsInvalid, "one session can watch only {} interrupts", layout::MOST_SLOTS - own.len());
                }
                let (entry, old) = (self.entry_of(self.slots.len()), self.vector(vector)?);
                self.slots.push(Slot { vector, old });
                self.poke(4 * u32::from(vector), &entry.packed().to_le_bytes())?;
            }
        }
        for (index, slot) in self.slots.clone().into_iter().enumerate() {
            let mut functions = [0; 32];
            for (_, function) in wanted.iter().filter(|(vector, _)| *vector == slot.vector) {
                function.map_or(0..=255, |it| it..=it).for_each(|it| functions[usize::from(it / 8)] |= 1 << (it % 8));
            }
            let settings = [&slot.old.packed().to_le_bytes()[..], &functions, &[is_of_hardware(slot.vector).into()]];
            self.poke(self.entry_of(index).linear() + u32::from(layout::SLOT_SETTINGS), &settings.concat())?;
        }
        Ok(())
    }

    /// Says so if the game's own handler now comes before a breakpoint's slot.
    pub(super) fn warn_of_covered_slots(&mut self) -> Result<()> {
        for (id, kind) in Vec::from_iter(self.breakpoints.kinds()) {
            if let Kind::Interrupt { vector, .. } = kind
                && let handler = self.vector(vector)?
                && handler.segment != self.segment
            {
                self.notice(format!(
                    "The game has since put its own handler, {handler}, on interrupt {vector:02X}. Breakpoint {id} sees only \
                     the calls that it passes on; set one on that address for all."
                ));
            }
        }
        Ok(())
    }

    /// Where an interrupt leads, past our own slot.
    pub(super) fn handler_of(&mut self, vector: u8) -> Result<Far> {
        let first = self.vector(vector)?;
        let is_ours = |(index, slot): &(usize, &Slot)| slot.vector == vector && self.entry_of(*index) == first;
        Ok(self.slots.iter().enumerate().find(is_ours).map_or(first, |(_, slot)| slot.old))
    }

    /// Does what the CPU does for an interrupt. The handler returns with the trap flag if `traps`.
    pub(super) fn enter_interrupt(&mut self, registers: &mut Registers, handler: Far, traps: bool) -> Result<()> {
        for word in [registers.flags | if traps { TRAP_FLAG } else { 0 }, registers.cs, registers.eip as u16] {
            registers.move_stack(-2);
            self.poke(registers.top_of_stack().linear(), &word.to_le_bytes())?;
        }
        registers.flags &= !INTERRUPT_FLAG;
        registers.jump(handler);
        Ok(())
    }

    pub(super) fn has_vector(&mut self, vector: u8) -> Result<bool> {
        Ok(self.vector(vector)? == self.own_vectors[usize::from(vector)])
    }

    pub(super) fn check_vector(&mut self, vector: u8) -> Result<()> {
        if self.has_vector(vector)? {
            return Ok(());
        }
        let (theirs, ours) = (self.vector(vector)?, self.own_vectors[usize::from(vector)].packed().to_le_bytes());
        let needs = if vector == 1 { "steps, watches and traces" } else { "breakpoints and steps over a call" };
        let error = error!(VectorTaken, "the game has pointed interrupt {vector} at {theirs}, and {needs} need it");
        Err(error.then(format!(
            "If the game can do without it, write {} to 0000:{:04X}.",
            to_hex(&ours, " "),
            4 * vector
        )))
    }

    /// `what` needs the game's own registers.
    pub fn check_real_mode(&self, what: &str) -> Result<()> {
        if self.is_protected {
            let error = error!(
                ProtectedMode,
                "the game runs in protected mode, where the monitor sees only its extender, so {what} cannot be had"
            );
            let native = "Pause it, and give addresses as SELECTOR:OFFSET with eight digits in the offset.";
            return Err(if self.has_native_debugger() { error.then(native) } else { error });
        }
        Ok(())
    }

    /// `what` needs the trap flag, which must not be set when the CPU changes mode.
    pub(super) fn check_traceable(&self, what: &str) -> Result<()> {
        if self.has_extender {
            bail!(ProtectedMode, "the game has asked for protected mode, which it would not survive with {what}");
        }
        Ok(())
    }

    pub(super) fn note_extender(&mut self) -> Result<()> {
        self.has_extender = true;
        self.arm_interrupts()
    }
}
