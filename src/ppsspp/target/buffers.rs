//! How much room the game gives the files that it has loaded.

use super::View;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::media::nested::PACKED;
use crate::memory::{FileOffset, Position, RamAddress};
use crate::patch::locate::{self, FilePlace};
use crate::psp::xrefs;

/// How much of its start a file is known by in RAM, and how many files are looked for.
const HEAD: u64 = 256;
const MOST_SOUGHT: usize = 64;

impl View<'_> {
    /// The room from where a file of `size` bytes lies to the next variable, or to the end of its block.
    fn room_at(&mut self, disc: &Disc, start: RamAddress, size: u64) -> Result<Option<u64>> {
        let end = start.after(size as usize);
        if let Ok((_, program)) = disc.executable_as_loaded(&*self.layout()?)
            && program.memory.range().contains(&start)
        {
            let later = xrefs::find(&program.memory, &(end..program.memory.end()), |address| program.is_code(address));
            let next = later.iter().map(|reference| reference.to).min().unwrap_or(program.memory.end());
            return Ok(Some(next.since(start) as u64));
        }
        let blocks = self.cpu()?.memory().tags(start..start + 1, None)?.into_iter();
        let blocks = blocks.filter(|it| it.allocated && it.type_.ends_with("alloc") && it.range().contains(&start));
        Ok(blocks.map(|block| block.range().end.since(start) as u64).filter(|room| *room >= size).min())
    }

    /// Remembers the room of a file that lies whole in RAM, as it is stored if `is_packed`.
    pub fn note_buffer(&mut self, disc: &Disc, file: &File, start: RamAddress, is_packed: bool) -> Result<()> {
        let stored = file.packings.first().filter(|_| is_packed);
        let size = stored.map_or(file.size(), |packing| packing.packed.size());
        // The emulator's tag covers all that the game asked for, which is a limit if it is more than the file.
        let reads = self.cpu()?.memory().tags(start..start + 1, Some("write"))?.into_iter();
        let asked =
            reads.filter(|it| it.tag.contains("IoRead/") && it.range().start == start).map(|it| u64::from(it.size));
        let is_read = is_packed || file.packings.is_empty();
        let asked = asked.filter(|asked| is_read && *asked > size && *asked != size.next_multiple_of(2048)).min();
        let Some(room) = asked.into_iter().chain(self.room_at(disc, start, size)?).min() else { return Ok(()) };
        let path = stored.map_or(file.path.clone(), |_| format!("{}/{PACKED}", file.path));
        let game = self.session.game_id();
        let fingerprint = disc.fingerprint();
        let is_original = !self.session.is_of_copy();
        let edit = self.session.project.edit_game(&game, |known| {
            known.buffers.insert(path, room);
            if known.fingerprint.is_empty() && is_original {
                known.fingerprint = fingerprint;
            }
        });
        edit.map(drop)
    }

    /// The same for those of these files that RAM holds now.
    pub fn note_buffers<'p>(
        &mut self,
        call: &Call,
        disc: &Disc,
        paths: impl Iterator<Item = &'p String>,
    ) -> Result<()> {
        let memory = self.ram()?.snapshot()?;
        let reads = self.cpu()?.memory().tags(memory.range(), Some("write"))?;
        let mut loaded = Vec::new();
        for start in reads.iter().filter(|it| it.tag.contains("IoRead/")).map(|it| it.range().start) {
            let tag = self.ram()?.source(start)?;
            if let Some(FilePlace { file, offset: FileOffset(0) }) =
                tag.map(|it| locate::resolve(disc, &it)).transpose()?.flatten()
            {
                loaded.push((file.path, start));
            }
        }
        for path in paths.take(MOST_SOUGHT) {
            call.check()?;
            let Ok(sought) = disc.find(path) else { continue };
            let head = sought.read(FileOffset(0), HEAD)?;
            let by_content =
                || memchr::memmem::find(&memory.bytes, &head).filter(|_| locate::is_worth_searching(&head));
            let by_tag = loaded.iter().find(|(known, _)| known == path).map(|(_, start)| *start);
            let Some(start) = by_tag.or_else(|| by_content().map(|at| memory.address.after(at))) else { continue };
            let member = path.strip_suffix(PACKED).map(|path| disc.find(path)).transpose()?;
            self.note_buffer(disc, member.as_ref().unwrap_or(&sought), start, member.is_some())?;
        }
        Ok(())
    }
}
