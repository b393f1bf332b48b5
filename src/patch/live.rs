//! Patches in a running game: writing them, telling whether they are there, undoing them and applying them again.

use super::change::Medium;
use super::{Change, Journal, Patch, Site, Skipped};
use crate::call::Call;
use crate::error::Result;
use crate::memory::{Overlay, Position, RamAddress};
use crate::project::symbols::Anchor;
use std::collections::HashMap;
use std::sync::Arc;

/// The RAM of a game that holds still.
pub trait Ram {
    /// Today's address of a place, if that many bytes are there.
    fn address_of(&self, anchor: &Anchor, size: usize) -> Option<RamAddress>;
    fn read_exact(&mut self, address: RamAddress, size: usize) -> Result<Vec<u8>>;
    fn check_writable(&mut self) -> Result<()>;
    /// Writes and reads back.
    fn write(&mut self, bytes: &Overlay<RamAddress>) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Applied,
    /// Wholly or in part.
    Absent,
    Overwritten,
    NotLoaded,
    DiscOnly,
}

/// Each change with its address today; `None` unless all are in RAM.
fn placed<'a>(ram: &impl Ram, patch: &'a Patch) -> Option<Vec<(RamAddress, &'a Change)>> {
    patch.changes().map(|change| Some((ram.address_of(change.site.anchor()?, change.new.len())?, change))).collect()
}

pub fn state(ram: &mut impl Ram, patch: &Patch) -> Result<State> {
    if patch.changes().all(|change| matches!(change.site, Site::File(_))) {
        return Ok(State::DiscOnly);
    }
    let Some(changes) = placed(ram, patch) else { return Ok(State::NotLoaded) };
    let mut state = State::Applied;
    for (address, change) in changes {
        match ram.read_exact(address, change.new.len())? {
            now if now == *change.new => {}
            now if now == *change.old || now == change.original() => state = State::Absent,
            _ => return Ok(State::Overwritten),
        }
    }
    Ok(state)
}

/// The runs of `bytes` that RAM does not hold already.
pub fn missing(ram: &mut impl Ram, bytes: &Overlay<RamAddress>) -> Result<Overlay<RamAddress>> {
    let mut missing = Overlay::default();
    for (address, run) in bytes.runs() {
        if ram.read_exact(address, run.len())? != run {
            missing.write(address, &run);
        }
    }
    Ok(missing)
}

/// Journals the patch, then writes `bytes`, all or none.
pub fn commit(
    call: &Call,
    journal: &mut Journal,
    ram: &mut impl Ram,
    patch: Patch,
    bytes: &Overlay<RamAddress>,
) -> Result<Arc<Patch>> {
    ram.check_writable()?;
    let mut way_back = Overlay::default();
    for (address, run) in bytes.runs() {
        way_back.write(address, &ram.read_exact(address, run.len())?);
    }
    let patch = journal.add(call, patch)?;
    if let Err(error) = ram.write(bytes) {
        // If the way back fails too, the journal keeps the patch for a later undo.
        if ram.write(&way_back).is_ok() {
            journal.set_undone(call, &patch, true)?;
        }
        return Err(error);
    }
    Ok(patch)
}

pub fn undo(call: &Call, journal: &mut Journal, ram: &mut impl Ram, patch: &Patch, force: bool) -> Result<()> {
    if let Some(later) = journal.drafts().in_slot_freed_by(patch).filter(|_| !force) {
        let (id, later_id, site) = (patch.id, later.patch.id, &later.text.site);
        return Err(error!(VerifyMismatch, "patch {later_id} has put a line at {site}, in room that patch {id} made")
            .then(format!("Undo patch {later_id} first, or change the lines in their sheet.")));
    }
    // An opened image has no patch in its memory.
    if ram.check_writable().is_err() {
        return journal.set_undone(call, patch, true);
    }
    if state(ram, patch)? == State::Overwritten && !force {
        return Err(error!(VerifyMismatch, "memory has changed since patch {}", patch.id)
            .then("Undo later patches first, or pass force: true."));
    }
    let mut old_bytes = Overlay::default();
    for (address, change) in placed(ram, patch).unwrap_or_default() {
        let now = ram.read_exact(address, change.new.len())?;
        // After a reboot there is nothing to take back, and the old bytes may be of a draft that is not there.
        let is_untouched = now == change.original() && now != *change.new;
        if now != *change.old && !is_untouched {
            old_bytes.write(address, &change.old);
        }
    }
    ram.write(&old_bytes)?;
    journal.set_undone(call, patch, true)
}

/// Writes the patches again, oldest first. Returns those that could not be written.
pub fn apply(
    call: &Call,
    journal: &mut Journal,
    ram: &mut impl Ram,
    patches: &[Arc<Patch>],
    force: bool,
) -> Result<Vec<Skipped>> {
    let written = WrittenBytes::of(patches.iter().flat_map(|patch| placed(ram, patch).unwrap_or_default()));
    let mut skipped = Vec::new();
    for patch in patches {
        call.check()?;
        let is_only_redone = journal.patches()[patch.order].is_undone && ram.check_writable().is_err();
        let changes = placed(ram, patch).filter(|_| !is_only_redone).unwrap_or_default();
        let mut new_bytes = Overlay::default();
        let mut is_expected = true;
        for (address, change) in &changes {
            is_expected &= written.explain(*address, change, &ram.read_exact(*address, change.new.len())?);
            new_bytes.write(*address, &change.new);
        }
        let is_refused = !is_expected && !force;
        if is_refused || changes.is_empty() {
            skipped.push(Skipped { patch_id: patch.id, place: patch.place(), reason: state(ram, patch)?.to_string() });
        }
        if !is_refused {
            ram.write(&new_bytes)?;
            journal.set_undone(call, patch, false)?;
        }
    }
    Ok(skipped)
}

/// The changes of some patches, by the blocks of RAM that they touch.
struct WrittenBytes<'a>(HashMap<Medium, Blocks<'a>>);

type Blocks<'a> = HashMap<RamAddress, Vec<(RamAddress, &'a [u8])>>;

impl<'a> WrittenBytes<'a> {
    const BLOCK: u32 = 64;

    fn of(changes: impl Iterator<Item = (RamAddress, &'a Change)>) -> Self {
        let mut media: HashMap<_, Blocks> = HashMap::new();
        for (address, change) in changes {
            let blocks = media.entry(change.site.medium().0).or_default();
            let mut block = address.align_down(Self::BLOCK.into());
            while block < address.after(change.new.len()) {
                blocks.entry(block).or_default().push((address, &change.new));
                block += Self::BLOCK;
            }
        }
        Self(media)
    }

    /// Whether each byte that is there `now` is the game's or a patch's. Patches made in different boots did not see
    /// each other, so each may meet another's bytes.
    fn explain(&self, address: RamAddress, change: &Change, now: &[u8]) -> bool {
        let blocks = &self.0[&change.site.medium().0];
        let was_written = |at: RamAddress, byte: &u8| {
            let mut writes = blocks[&at.align_down(Self::BLOCK.into())].iter();
            writes.any(|(start, bytes)| bytes.get((at - *start) as usize) == Some(byte))
        };
        now.iter().enumerate().all(|(index, byte)| {
            *byte == change.old[index] || *byte == change.original()[index] || was_written(address.after(index), byte)
        })
    }
}
