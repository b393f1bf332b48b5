//! Notices when watched memory has changed with no stop. PPSSPP tells a watch of only some system calls' writes.

use super::breakpoints::{Breakpoint, Breakpoints, LARGEST_COPY, Owner};
use super::{Place, Stop};
use crate::error::Result;
use crate::memory::RamRange;

/// A watch before a run.
pub(super) struct Glance {
    place: Place,
    hits: u64,
    bytes: Vec<u8>,
}

/// Any write to it, or any change, is a hit.
fn counts_writes(entry: &Breakpoint) -> bool {
    let is_users_watch = entry.owner == Owner::User && matches!(entry.place, Place::Memory { .. });
    is_users_watch && entry.is_active() && entry.watch.write && entry.condition.is_none()
}

impl Stop {
    /// Whether going on first makes a store, which no watch reports again.
    pub fn is_before_store(&self) -> bool {
        self.cause().access(0).is_some_and(|access| access.is_write)
    }
}

impl Breakpoints<'_, '_> {
    pub(super) fn glance_at_watches(&mut self) -> Result<Vec<Glance>> {
        if self.cpu.stop()?.is_before_store() {
            return Ok(Vec::new());
        }
        let watches = self.cpu.state.breakpoints.entries.iter().filter(|entry| counts_writes(entry));
        let small = watches.filter(|entry| entry.place.range().size() <= LARGEST_COPY);
        let mut glances = Vec::new();
        for (place, hits) in Vec::from_iter(small.map(|entry| (entry.place, entry.hits))) {
            glances.push(Glance { place, hits, bytes: self.bytes_at(place)? });
        }
        Ok(glances)
    }

    pub(super) fn tell_of_unseen_writes(&mut self, glances: Vec<Glance>) -> Result<()> {
        for Glance { place, hits, bytes } in glances {
            let now = self.bytes_at(place)?;
            let mut entries = self.cpu.state.breakpoints.entries.iter_mut();
            let unhit = entries.find(|entry| counts_writes(entry) && (entry.place, entry.hits) == (place, hits));
            let Some(entry) = unhit.filter(|_| now != bytes) else { continue };
            if entry.watch.change {
                entry.last_bytes = now;
            }
            self.cpu.call.notice(format!(
                "The memory watched at {} changed with no stop. PPSSPP does not report what the GPU and some system \
                 calls write, such as a read of the pad.",
                place.range().start
            ));
        }
        Ok(())
    }

    fn bytes_at(&mut self, place: Place) -> Result<Vec<u8>> {
        self.cpu.memory().read_up_to(place.range().start, place.range().size())
    }
}
