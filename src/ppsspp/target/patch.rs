//! Writes to a live game: guarded, journalled, and made whole or not at all.

use super::View;
use crate::error::Result;
use crate::project::patches::{Change, Entry, Write};
use crate::project::symbols::Anchor;
use crate::psp::layout::{KERNEL, canonical, overlaps};

impl View<'_> {
    /// Refuses a write of which any byte is kernel memory or loaded code.
    pub fn guard(&mut self, address: u32, size: u32) -> Result<()> {
        let range = canonical(address)..canonical(address).saturating_add(size);
        if overlaps(&range, &KERNEL) {
            bail!(ProtectedAddress, "0x{:08X} is kernel memory", range.start.max(KERNEL.start));
        }
        let layout = self.layout()?;
        // The emulator's function list leaves gaps, which its tags of the code sections cover.
        let sections = self
            .cpu()?
            .tags(range.clone(), Some("suballoc"))?
            .into_iter()
            .filter(|it| it.allocated && it.tag.starts_with("ELF/") && it.tag.ends_with(".text"));
        let code = layout
            .functions
            .iter()
            .map(|function| function.range())
            .chain(sections.map(|it| it.address..it.address.saturating_add(it.size)));
        match code.filter(|code| overlaps(code, &range)).map(|code| code.start.max(range.start)).min() {
            Some(first) => bail!(
                ProtectedAddress,
                "0x{first:08X} is loaded code ({})",
                self.names()?.describe(first).unwrap_or("a code section".into())
            ),
            None => Ok(()),
        }
    }

    /// Journals the writes as one patch, then makes them all or none. Returns the patch's id.
    pub fn patch(&mut self, note: &str, writes: &[Write]) -> Result<u32> {
        let layout = self.cpu()?.layout()?;
        let mut changes = Vec::new();
        for Write { address, bytes, role } in writes {
            changes.push(Change {
                place: Some(Anchor::new(&layout, *address)),
                address: canonical(*address),
                old: self.read(*address, bytes.len() as u32)?,
                new: bytes.clone(),
                source: self.tagged_source(*address)?,
                role: role.clone(),
            });
        }
        let (project, game) = (&self.session.project, self.session.game_id());
        let id = project.add_patch(&game, note, changes.clone())?;
        let cpu = self.cpu()?;
        if let Err(error) = changes.iter().try_for_each(|change| cpu.write(change.address, &change.new)) {
            // If the way back fails too, the journal keeps the patch for a later undo.
            if changes.iter().rev().all(|change| cpu.write(change.address, &change.old).is_ok()) {
                project.append_patch_entry(&game, Entry::Undo(id))?;
            }
            return Err(error);
        }
        Ok(id)
    }
}
