//! What must change because other files have: an archive's index, the second program, the game's table of sectors.

use super::{Build, Files};
use crate::error::Result;
use crate::media::archive::Index;
use crate::media::disc::{File, Kind};
use crate::media::image::iso::{self, Placed};
use crate::media::image::sector_table;
use crate::media::{Blob, Splice};
use crate::psp::disc::PROGRAMS;
use std::collections::{BTreeMap, BTreeSet};

/// How much of a file that is no program is searched for a table of sectors, and how much of all such files.
const SEARCHED: (u64, u64) = (1 << 20, 64 << 20);
/// A program that names one of these reads the disc by sector.
const SECTOR_READS: [&str; 3] = ["sce_lbn", "umd0:\0", "umd1:\0"];

impl Build<'_> {
    pub(super) fn follow(&self, mut files: Files, indices: Vec<Index>) -> Result<Files> {
        for Index { path, writes } in indices {
            let content = match files.get(&path) {
                Some(changed) => changed.clone(),
                None => self.disc.find(&path)?.content,
            };
            files.insert(path, written(&content, writes)?);
        }
        let mut outcome = self.with_twin(files.clone())?;
        if self.disc.kind != Kind::Iso {
            return Ok(outcome);
        }
        // A table's new entries can bring a decrypted program onto the disc, which may move files again.
        loop {
            let placed = iso::place(&self.disc.image, &outcome)?;
            let mut next = files.clone();
            let updated = self.update_tables(&placed, &mut next)?;
            let count = outcome.len();
            outcome.extend(self.with_twin(next)?);
            if outcome.len() == count {
                return self.report(&placed, &updated).map(|()| outcome);
            }
        }
    }

    /// Some loaders start BOOT.BIN, so a plain program that has changed is written as both.
    fn with_twin(&self, mut files: Files) -> Result<Files> {
        let main = self.disc.executable().ok().map(|(file, _)| file.path);
        let is_paired = |path: &String| PROGRAMS.iter().any(|name| name.eq_ignore_ascii_case(path));
        if let Some(content) = main.filter(is_paired).and_then(|main| files.get(&main).cloned()) {
            for twin in self.disc.programs().into_iter().filter(|twin| twin.replaced.is_none()) {
                files.insert(twin.path, content.clone());
            }
        }
        Ok(files)
    }

    /// Returns where each file's entry was found.
    fn update_tables(&self, placed: &[Placed], files: &mut Files) -> Result<BTreeMap<String, String>> {
        let mut updated = BTreeMap::new();
        if placed.iter().all(|file| file.old == file.new) {
            return Ok(updated);
        }
        let known = sector_table::Files::new(placed);
        let main = self.disc.executable().ok().map(|(file, _)| file.path);
        let mut holders: Vec<_> = self.disc.files.iter().map(|file| self.disc.with_replacement(file.clone())).collect();
        holders.retain(|file| main.is_none() || main.as_ref() == Some(&file.path) || !is_in_sysdir(file));
        holders.sort_by_key(|file| (main.as_ref() != Some(&file.path), file.size().min(SEARCHED.0)));
        let mut budget = SEARCHED.1;
        for holder in holders {
            self.call.check()?;
            let content = files.get(&holder.path).unwrap_or(&holder.content).clone();
            let size = if content.read(0, 4)? == b"\x7FELF" { content.size() } else { SEARCHED.0.min(budget) };
            let bytes = content.read(0, size.min(SEARCHED.1))?;
            budget = budget.saturating_sub(bytes.len() as u64);
            let mut writes = BTreeMap::new();
            for update in known.updates(&bytes)? {
                let at = update.writes.keys().next().copied().unwrap_or_default();
                updated.entry(update.of.path.clone()).or_insert(format!("{}+0x{at:X}", holder.path));
                writes.extend(update.writes);
            }
            let new = written(&content, writes)?;
            if !new.equals(&content)? {
                files.insert(holder.path, new);
            }
        }
        Ok(updated)
    }

    fn report(&self, placed: &[Placed], updated: &BTreeMap<String, String>) -> Result<()> {
        if !updated.is_empty() {
            let places: Vec<_> = updated.iter().take(3).map(|(path, place)| format!("{path}'s at {place}")).collect();
            let (count, places) = (updated.len(), places.join(", "));
            self.call
                .notice(format!("The game's own record of where {count} files lie was updated, such as {places}."));
        }
        let moved = placed.iter().filter(|it| it.old.sector != it.new.sector && !updated.contains_key(&it.path));
        let moved: BTreeSet<_> = moved.map(|it| &it.path).filter(|path| !PROGRAMS.contains(&path.as_str())).collect();
        let Some(first) = moved.first() else { return Ok(()) };
        let doubt = match self.disc.executable() {
            Ok((_, program))
                if SECTOR_READS
                    .iter()
                    .any(|name| memchr::memmem::find(&program.memory.bytes, name.as_bytes()).is_some()) =>
            {
                "The game reads some files by sector, and no record of these was found"
            }
            Ok(_) => return Ok(()),
            Err(_) => "The program cannot be read, so any table of sectors in it was not updated",
        };
        self.call.notice(format!(
            "{} files, such as {first}, have moved to the end of the disc. {doubt}: play the build, and see that it does \
             not show their old contents.",
            moved.len()
        ));
        Ok(())
    }
}

/// The second program, and the system update that discs carry.
fn is_in_sysdir(file: &File) -> bool {
    let path = file.path.to_uppercase();
    PROGRAMS.contains(&path.as_str()) || path.starts_with("PSP_GAME/SYSDIR/UPDATE/")
}

fn written(content: &Blob, writes: impl IntoIterator<Item = (u64, Vec<u8>)>) -> Result<Blob> {
    let mut splice = Splice::default();
    writes.into_iter().for_each(|(at, bytes)| splice.write(at, bytes));
    splice.apply(content)
}
