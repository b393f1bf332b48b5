//! What a PSP program's code and relocations say about the references to its text.

use super::{Form, Proof, Reference};
use crate::memory::RamAddress;
use crate::psp::executable::Executable;
use crate::psp::layout::canonical;
use crate::psp::mips::Instruction;
use crate::psp::xrefs::{self, Kind};

/// `program` is the main program as its file loads, where that can be read.
pub fn references(found: Vec<xrefs::Reference>, program: Option<&Executable>) -> Vec<Reference<RamAddress>> {
    let judge = |xrefs::Reference { from, to, kind }| {
        let (form, proof) = match kind {
            // It is gone a moment later.
            Kind::Stack => return None,
            Kind::Pointer | Kind::Offset => (Form::Pointer, program.map_or(Proof::Unknown, |it| proof(it, from, to))),
            Kind::Pair { lui, is_shared } => (Form::Pair { high: lui, is_shared }, Proof::Proven),
            Kind::Call | Kind::Branch | Kind::Manual => (Form::Fixed(kind.into()), Proof::Proven),
        };
        Some(Reference { from, to, form, proof })
    };
    found.into_iter().filter_map(judge).collect()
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
            Form::Fixed(kind) => Form::Fixed(kind),
        };
        Some(Reference { from: convert(self.from)?, to: convert(self.to)?, form, proof: self.proof })
    }
}
