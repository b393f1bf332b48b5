//! A space as it would be without the translations that are about to be replaced.

use super::{LONGEST_STRING, Space, USUAL_STRING};
use crate::bytes::u32_at;
use crate::error::{Code, Result};
use crate::memory::{Overlay, Position};
use crate::patch::{Change, Drafts, Line};
use crate::text::Encoding;

pub struct Original<'a, S: Space> {
    pub space: &'a mut S,
    pub drafts: &'a Drafts,
    /// The game's own bytes, where translations were taken back.
    pub restored: Overlay<S::Address>,
}

impl<'a, S: Space> Original<'a, S> {
    pub fn new(space: &'a mut S, drafts: &'a Drafts) -> Self {
        Self { space, drafts, restored: Overlay::default() }
    }

    pub fn read(&mut self, address: S::Address, size: usize) -> Result<Vec<u8>> {
        let mut bytes = self.space.read(address, size)?;
        self.restored.apply(address, &mut bytes);
        Ok(bytes)
    }

    /// Empty where the space has nothing.
    pub fn read_if_there(&mut self, address: S::Address, size: usize) -> Result<Vec<u8>> {
        match self.read(address, size) {
            Err(error) if error.code == Code::AddrInvalid => Ok(Vec::new()),
            bytes => bytes,
        }
    }

    pub fn word(&mut self, address: S::Address) -> Result<Option<u32>> {
        Ok(u32_at(&self.read_if_there(address, 4)?, 0))
    }

    /// Enough bytes to hold the string that starts here, if it ends within the limit.
    pub fn read_string(&mut self, address: S::Address, encoding: &Encoding) -> Result<Vec<u8>> {
        let bytes = self.read(address, USUAL_STRING)?;
        // Near the end of what was read, a terminator may be half of a longer code.
        match encoding.split_string(&bytes) {
            (text, Some(_)) if text.len() < USUAL_STRING / 2 => Ok(bytes),
            _ => self.read(address, LONGEST_STRING),
        }
    }

    pub fn address_of(&self, change: &Change) -> Option<S::Address> {
        self.space.find(change.site.anchor(), change.site.source())
    }

    /// Whether all of a translation is in the space now.
    pub fn holds(&mut self, line: &Line) -> Result<bool> {
        for change in line.changes() {
            let Some(address) = self.address_of(change) else { return Ok(false) };
            if self.read_if_there(address, change.new.len())? != *change.new {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Puts the game's own bytes back, except where something else has been written since. Returns the address and
    /// size of what was put back.
    pub fn take_back(&mut self, line: &Line) -> Result<Vec<(S::Address, usize)>> {
        let mut taken_back = Vec::new();
        for change in line.changes() {
            let Some(address) = self.address_of(change) else { continue };
            let now = self.read_if_there(address, change.new.len())?;
            // After a reboot the translation is not in RAM, but applying the journal would bring it back.
            if now == *change.new || now == change.original() {
                self.restored.write(address, change.original());
                taken_back.push((address, now.len()));
            }
        }
        Ok(taken_back)
    }

    /// The record of writing `new` here.
    pub fn change(&mut self, address: S::Address, new: Vec<u8>) -> Result<Change> {
        let old = self.space.read(address, new.len())?;
        if old.len() < new.len() {
            bail!(AddrInvalid, "only {} of the {} bytes at {address} exist", old.len(), new.len());
        }
        let mut original = old.clone();
        self.restored.apply(address, &mut original);
        Ok(Change::new(self.space.site(address)?, old, new).with_original(original))
    }

    /// Whether a standing translation has rewritten the byte at this address.
    pub fn is_taken(&mut self, address: S::Address) -> Result<bool> {
        Ok(self.drafts.taken(&self.space.site(address)?, 1).next().is_some())
    }

    /// Where an offset from `base` leads, or a pointer if there is no base. Offsets wrap, so that they can be negative.
    pub fn follow(&mut self, base: Option<S::Address>, word: u32) -> Option<S::Address> {
        match base {
            Some(base) => Some(self.space.address_from_sum((base.number() as u32).wrapping_add(word))),
            None => self.space.pointee(word),
        }
    }
}
