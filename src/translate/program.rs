//! What a PSP program's code and relocations say about the references to its text.

use super::{Form, Proof, Reference};
use crate::memory::{RamAddress, Span};
use crate::psp::executable::Executable;
use crate::psp::layout::canonical;
use crate::psp::mips::Instruction;
use crate::psp::xrefs::{self, Kind};
use std::collections::HashSet;

/// `found` are in `memory`. `program` is the main program as its file loads, where that can be read.
pub fn references(
    found: Vec<xrefs::Reference>,
    memory: &Span,
    program: Option<&Executable>,
) -> Vec<Reference<RamAddress>> {
    let is_pair = |it: &&xrefs::Reference| matches!(it.kind, Kind::Pair { .. });
    let pairs: HashSet<_> = found.iter().filter(is_pair).map(|it| (it.from, it.to)).collect();
    let judge = |xrefs::Reference { from, to, kind }| {
        let word = memory.word(from).unwrap_or_default();
        let (form, proof) = match kind {
            // It is gone a moment later.
            Kind::Stack => return None,
            Kind::Pointer | Kind::Offset => (Form::Pointer, program.map_or(Proof::Unknown, |it| proof(it, from, to))),
            Kind::Pair { lui, is_shared } => (Form::Pair { high: lui, is_shared }, Proof::Proven),
            Kind::Manual if pairs.contains(&(from, to)) => return None,
            Kind::Manual if canonical(RamAddress(word)) == to => (Form::Pointer, Proof::Proven),
            Kind::Manual if high_half_for(word, to.0).is_some() => (Form::Low { address: to.0 }, Proof::Proven),
            Kind::Call | Kind::Branch | Kind::Manual => (Form::Fixed(kind.into()), Proof::Proven),
        };
        Some(Reference { from, to, form, proof })
    };
    found.into_iter().filter_map(judge).collect()
}

/// The upper half with which this instruction forms the address, if it has the address's low half.
fn high_half_for(word: u32, address: u32) -> Option<u32> {
    let low = Instruction { address: RamAddress::default(), word };
    Some(address.wrapping_sub(low.with_high_half(0)?)).filter(|high| high & 0xFFFF == 0)
}

/// The instruction changed to form an address `distance` further on, if the upper half need not change.
pub(super) fn shifted_low(low: u32, address: u32, distance: u32) -> Option<u32> {
    let with = |word: u32, half: u32| word & !0xFFFF | half & 0xFFFF;
    let loaded = with(low, address);
    // A relocatable program stores another low half than it loads, and neither may carry.
    let stays = |word: u32| shifted_pair(0, word, distance).is_some_and(|(high, _)| high == 0);
    (stays(low) && stays(loaded)).then(|| with(low, low.wrapping_add(distance)))
}

/// A relocatable program lists every pointer that it stores.
fn proof(program: &Executable, from: RamAddress, to: RamAddress) -> Proof {
    if !program.is_relocatable || program.file_offset(from).is_none() {
        return Proof::Unknown;
    }
    let stored_target = program.memory.word(from).map(|word| canonical(RamAddress(word)));
    if program.pointers.contains(&from) && stored_target == Some(to) { Proof::Proven } else { Proof::Disproven }
}

/// The two instructions of a pair, changed to form an address that lies `distance` further on.
pub(super) fn shifted_pair(high: u32, low: u32, distance: u32) -> Option<(u32, u32)> {
    let low = Instruction { address: RamAddress::default(), word: low };
    Some(xrefs::repointed_pair(high, low, low.with_high_half(high << 16)?.wrapping_add(distance)))
}

impl Reference<RamAddress> {
    /// The same reference in another kind of place, if all of it has one.
    pub(super) fn try_map<B>(self, convert: impl Fn(RamAddress) -> Option<B>) -> Option<Reference<B>> {
        let form = match self.form {
            Form::Pointer => Form::Pointer,
            Form::Offset { base } => Form::Offset { base: convert(base)? },
            Form::Pair { high, is_shared } => Form::Pair { high: convert(high)?, is_shared },
            Form::Low { address } => Form::Low { address },
            Form::Fixed(kind) => Form::Fixed(kind),
        };
        Some(Reference { from: convert(self.from)?, to: convert(self.to)?, form, proof: self.proof })
    }
}
