//! Who refers to an address: calls, branches, pointer words and `lui` pairs.

use super::layout::canonical;
use super::mips::{self, Instruction, Target};
use crate::memory::{RamAddress, Span};
use std::collections::HashSet;
use std::ops::Range;

/// How many instructions a `lui` is followed for.
const LONGEST_WALK: usize = 2000;
/// Only very long functions keep one on the stack.
const LONGEST_WALK_FROM_STACK: usize = 50_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub from: RamAddress,
    pub to: RamAddress,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Call,
    Branch,
    Pointer,
    /// A pointer on a thread's stack, which is gone a moment later.
    Stack,
    /// From a base that the user gave.
    Offset,
    Manual,
    /// `from` holds the low half. `is_shared` means that the `lui` also serves other addresses.
    Pair {
        lui: RamAddress,
        is_shared: bool,
    },
}

/// `is_code` keeps data that happens to decode as a branch out of the result.
pub fn find(memory: &Span, wanted: &Range<RamAddress>, is_code: impl Fn(RamAddress) -> bool) -> Vec<Reference> {
    let high_halves = wanted.start.0 >> 16..=(wanted.end.0 >> 16) + 1;
    let mut found = Vec::new();
    for instruction in memory.instructions().filter(|instruction| instruction.word != 0) {
        let from = instruction.address;
        // Of the mirrors, games use only the uncached one; the other bits would match unrelated data.
        if wanted.contains(&RamAddress(instruction.word & !0x4000_0000)) && !is_code(from) {
            found.push(Reference { from, to: canonical(RamAddress(instruction.word)), kind: Kind::Pointer });
        } else if let Some(mips::Jump { target: Target::Fixed(to), is_call, .. }) = instruction.jump() {
            if wanted.contains(&to) && (is_code(from) || instruction.opcode() == 3) {
                found.push(Reference { from, to, kind: if is_call { Kind::Call } else { Kind::Branch } });
            }
        } else if instruction.opcode() == mips::LUI
            && instruction.rs() == 0
            && high_halves.contains(&(instruction.word & 0xBFFF))
        {
            let uses = low_halves(memory, instruction);
            for &(from, to) in uses.iter().filter(|(_, to)| wanted.contains(to)) {
                let is_shared = uses.iter().any(|(_, other)| *other != to);
                found.push(Reference { from, to, kind: Kind::Pair { lui: instruction.address, is_shared } });
            }
        }
    }
    found
}

/// Where a `lui`'s value is kept. A compiler that is short of registers keeps it on the stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Register(usize),
    /// By its base register and offset.
    Slot(usize, u32),
}

/// Every instruction that completes this `lui`, with the address that they form.
pub fn low_halves(memory: &Span, lui: Instruction) -> Vec<(RamAddress, RamAddress)> {
    let mut uses = Vec::new();
    let mut seen = HashSet::new();
    let onward = |address, holder| {
        let (Holder::Register(register) | Holder::Slot(register, _)) = holder;
        successors(memory, address, register, matches!(holder, Holder::Slot(..))).map(move |next| (next, holder))
    };
    let mut pending: Vec<_> = onward(lui.address, Holder::Register(lui.rt())).collect();
    let mut longest_walk = LONGEST_WALK;
    while let Some((address, holder)) = pending.pop() {
        let Some(instruction) = memory.instruction(address) else { continue };
        if seen.len() > longest_walk || holder == Holder::Register(0) || !seen.insert((address, holder)) {
            continue;
        }
        let slot = Holder::Slot(instruction.rs(), instruction.immediate());
        let mut holders = Vec::new();
        match holder {
            Holder::Register(register) => {
                if let Some(formed) =
                    instruction.with_high_half(lui.word << 16).filter(|_| instruction.rs() == register)
                {
                    uses.push((address, canonical(RamAddress(formed))));
                }
                // A copy, or an index added before the low half.
                if instruction.is_sum() && (instruction.rs() == register || instruction.rt() == register) {
                    holders.push(Holder::Register(instruction.rd()));
                }
                if instruction.opcode() == mips::SW && instruction.rt() == register && instruction.rs() == mips::SP {
                    holders.push(slot);
                    longest_walk = LONGEST_WALK_FROM_STACK;
                }
                holders.extend((instruction.destination() != Some(register)).then_some(holder));
            }
            Holder::Slot(base, _) => {
                holders.extend(
                    (instruction.opcode() == mips::LW && slot == holder).then(|| Holder::Register(instruction.rt())),
                );
                let is_overwritten = instruction.opcode() == mips::SW && slot == holder;
                holders.extend((!is_overwritten && instruction.destination() != Some(base)).then_some(holder));
            }
        }
        pending.extend(holders.into_iter().flat_map(|holder| onward(address, holder)));
    }
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// What can run after `address` with `register` intact. A jump takes effect after its delay slot.
fn successors(
    memory: &Span,
    address: RamAddress,
    register: usize,
    is_on_stack: bool,
) -> impl Iterator<Item = RamAddress> {
    let jump_at = |address| memory.instruction(address).and_then(Instruction::jump);
    let next = address + 4;
    let choices = match (jump_at(address - 4), jump_at(address)) {
        (Some(jump), _) if jump.is_call => [(is_on_stack || mips::survives_calls(register)).then_some(next), None],
        (Some(jump), _) => [
            if let Target::Fixed(target) = jump.target { Some(target) } else { None },
            (jump.is_conditional && !jump.is_likely).then_some(next),
        ],
        (None, Some(jump)) if jump.is_likely => [Some(next), Some(next + 4)],
        (None, _) => [Some(next), None],
    };
    choices.into_iter().flatten()
}

/// The `lui` and low-half words that form `target` instead.
pub fn repointed_pair(lui: u32, low: Instruction, target: u32) -> (u32, u32) {
    let high = if low.opcode() == mips::ORI { target >> 16 } else { target.wrapping_add(0x8000) >> 16 };
    (lui & 0xFFFF_0000 | high & 0xFFFF, low.word & 0xFFFF_0000 | target & 0xFFFF)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Position;
    use crate::psp::code;

    fn pairs(words: &[u32], target: u32) -> Vec<(u32, Kind)> {
        let found = find(&code(0x100, words), &RamAddress(target).span(1), |_| true);
        found.into_iter().map(|reference| (reference.from.0, reference.kind)).collect()
    }

    #[test]
    fn the_low_half_is_signed_except_for_ori() {
        let alone = Kind::Pair { lui: RamAddress(0x100), is_shared: false };
        assert_eq!(pairs(&[0x3C04_0881, 0x2484_9000], 0x0880_9000), [(0x104, alone.clone())]);
        assert_eq!(pairs(&[0x3C04_0880, 0x3484_9000], 0x0880_9000), [(0x104, alone)]);
        assert_eq!(pairs(&[0x3C04_0880, 0x2484_9000], 0x0880_9000), []);
        let low = |word| Instruction { address: RamAddress(0), word };
        assert_eq!(repointed_pair(0x3C04_0880, low(0x2484_0010), 0x0890_8000), (0x3C04_0891, 0x2484_8000));
        assert_eq!(repointed_pair(0x3C04_0880, low(0x3484_0010), 0x0890_8000), (0x3C04_0890, 0x3484_8000));
    }

    #[test]
    fn a_lui_in_a_delay_slot_reaches_the_target_and_may_be_shared() {
        // b +3; lui v0; (skipped) addiu a0; (skipped) nop; addiu a0, v0, 0x10; lw a1, 0x20(v0)
        let words = [0x1000_0003, 0x3C02_0880, 0x2444_0030, 0, 0x2444_0010, 0x8C45_0020];
        assert_eq!(pairs(&words, 0x0880_0010), [(0x110, Kind::Pair { lui: RamAddress(0x104), is_shared: true })]);
        assert_eq!(pairs(&words, 0x0880_0030), []);
    }

    #[test]
    fn a_lui_is_followed_through_the_stack_until_its_slot_is_reused() {
        // lui v0; sw v0, 0xC4(sp); jal; nop; lw v1, 0xC4(sp); addiu a2, v1, 0x3F60; sw a0, 0xC4(sp); lw; addiu
        let words =
            [0x3C02_0882, 0xAFA2_00C4, 0x0C00_1000, 0, 0x8FA3_00C4, 0x2466_3F60, 0xAFA4_00C4, 0x8FA3_00C4, 0x2466_3F70];
        assert_eq!(pairs(&words, 0x0882_3F60), [(0x114, Kind::Pair { lui: RamAddress(0x100), is_shared: false })]);
        assert_eq!(pairs(&words, 0x0882_3F70), []);
    }

    #[test]
    fn a_call_ends_a_temporary_register_after_its_delay_slot() {
        let words = [0x3C04_0880, 0x0C00_1000, 0x2485_0010, 0x2485_0020];
        assert_eq!(pairs(&words, 0x0880_0010).len(), 1);
        assert_eq!(pairs(&words, 0x0880_0020), []);
    }
}
