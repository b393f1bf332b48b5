//! What translating needs of the place where a game's text lies.

use crate::error::Result;
use crate::memory::{Overlay, Position};
use crate::patch::{Site, Source};
use crate::project::symbols::Anchor;
use std::ops::Range;

pub trait Space {
    type Address: Position;

    /// An address as a caller or a sheet wrote it.
    fn resolve(&mut self, text: &str) -> Result<Self::Address>;
    /// How a sheet writes an address, so that it holds in another session.
    fn name(&mut self, address: Self::Address) -> Result<String>;
    /// At least one byte and at most `size`, with the translations that are in place. `AddrInvalid` if there is none.
    fn read(&mut self, address: Self::Address, size: usize) -> Result<Vec<u8>>;
    fn site(&mut self, address: Self::Address) -> Result<Site>;
    /// Where a place that the journal names lies in this space, if it does.
    fn find(&self, place: Option<&Anchor>, source: Option<&Source>) -> Option<Self::Address>;

    /// Where the sum of a base and an offset leads.
    fn address_from_sum(&self, sum: u32) -> Self::Address;
    /// Where a word leads if it is a pointer.
    fn pointee(&mut self, word: u32) -> Option<Self::Address>;
    /// What must be added to a pointer to `from` for it to reach `to`. `None` if no pointer can reach `to`.
    fn distance(&mut self, from: Self::Address, to: Self::Address) -> Option<u32>;
    /// The code and the pointers that refer into `wanted`, once `restored` is laid over the space.
    fn references(
        &mut self,
        restored: &Overlay<Self::Address>,
        wanted: &Range<Self::Address>,
    ) -> Result<Vec<Reference<Self::Address>>>;

    /// Where new bytes can be added, if the space may grow.
    fn room_start(&self) -> Option<Self::Address> {
        None
    }

    /// For a space that is a program's file: whether this lies in its loaded data. `None` for any other space.
    fn is_program_data(&self, _address: Self::Address) -> Option<bool> {
        None
    }

    /// Refuses bytes that text must not land on.
    fn guard(&mut self, _range: Range<Self::Address>) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reference<A> {
    pub from: A,
    pub to: A,
    pub form: Form<A>,
    pub proof: Proof,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form<A> {
    Pointer,
    Offset {
        base: A,
    },
    /// An instruction with the low half of the address. `is_shared` means that the one at `high` serves other
    /// addresses too.
    Pair {
        high: A,
        is_shared: bool,
    },
    /// The same, where the user has named the instruction and the upper half is not known. `address` is what it forms
    /// when the game runs.
    Low {
        address: u32,
    },
    /// Of a kind that cannot be rewritten, such as a call.
    Fixed(&'static str),
}

/// Whether something that has a line's address is really there to lead to the line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// By a relocation, by the code, or by the user's word.
    Proven,
    Unknown,
    /// The program's relocations say that it is no pointer to the line.
    Disproven,
}
