//! Finds where on the disc the bytes that a patch changed came from.

use super::{Line, Source};
use crate::bytes::without_0x;
use crate::call::Call;
use crate::error::Result;
use crate::media::container::SECTOR;
use crate::media::disc::{Disc, File};
use crate::memory::{DiscPosition, FileOffset, Position, RamAddress};
use crate::project::symbols::Anchor;
use crate::psp::executable::Executable;
use std::collections::{HashMap, HashSet};

/// Fewer bytes than this say too little to be searched for.
const SHORTEST_SEARCH: usize = 8;

#[derive(Clone, Debug)]
pub struct FilePlace {
    pub file: File,
    pub offset: FileOffset,
}

impl FilePlace {
    pub fn position(&self) -> DiscPosition {
        self.file.position(self.offset)
    }
}

/// Where a read of this name starts, if it names a sector or the whole disc and not a file.
pub fn sector_read(name: &str) -> Option<DiscPosition> {
    let name = name.to_lowercase();
    // A line's id has lost its device, which leaves nothing of `umd0:`.
    if name.is_empty() || name.starts_with("umd") && name.trim_end_matches('/').ends_with(':') {
        return Some(DiscPosition(0));
    }
    let digits = name.split_once("sce_lbn")?.1.split('_').next()?;
    let sector = u64::from_str_radix(without_0x(digits).unwrap_or(digits), 16).ok()?;
    sector.checked_mul(SECTOR).map(DiscPosition)
}

/// The place that a source means, however the game named it.
pub fn resolve(disc: &Disc, source: &Source) -> Option<FilePlace> {
    if let Some(start) = sector_read(&source.file) {
        let position = DiscPosition(start.0.checked_add(source.offset.0)?);
        let file = disc.file_at(position)?.clone();
        return Some(FilePlace { offset: FileOffset(position - file.start), file });
    }
    let file = disc.find(&source.file).ok().filter(|_| !source.file.starts_with("ms0"))?;
    Some(FilePlace { file, offset: source.offset })
}

pub(super) fn is_worth_searching(bytes: &[u8]) -> bool {
    bytes.len() >= SHORTEST_SEARCH && bytes.iter().any(|byte| *byte != bytes[0])
}

/// A disc with its program loaded, and what searches of it have found.
pub(super) struct Locator<'a> {
    pub disc: &'a mut Disc,
    pub program: Option<(File, Executable)>,
    /// Finding a file by name takes as long as the disc's list of files.
    by_name: HashMap<String, Option<File>>,
    /// Bytes that are on the disc exactly once.
    unique: HashMap<Vec<u8>, FilePlace>,
}

impl<'a> Locator<'a> {
    pub fn new(disc: &'a mut Disc) -> Self {
        Self { program: disc.executable().ok(), disc, by_name: HashMap::new(), unique: HashMap::new() }
    }

    /// The address in the program as we load it, and the position, if its file stores all `size` bytes.
    pub fn in_program(&self, anchor: Option<&Anchor>, size: usize) -> Option<(RamAddress, DiscPosition)> {
        let (file, program) = self.program.as_ref()?;
        let anchor = anchor.filter(|anchor| anchor.module == program.name)?;
        let address = program.memory.address.after(anchor.offset.0 as usize);
        program.file_offset(address.after(size.saturating_sub(1)))?;
        Some((address, file.position(program.file_offset(address)?)))
    }

    pub fn by_source(&mut self, source: Option<&Source>) -> Option<FilePlace> {
        let source = source?;
        if sector_read(&source.file).is_some() {
            return resolve(self.disc, source);
        }
        let find = || resolve(self.disc, source).map(|place| place.file);
        let file = self.by_name.entry(source.file.clone()).or_insert_with(find).clone()?;
        Some(FilePlace { file, offset: source.offset })
    }

    /// Goes through the disc once for all of them, so that `by_content` can answer.
    pub fn search<'b>(&mut self, call: &Call, wanted: impl Iterator<Item = &'b [u8]>) -> Result<()> {
        let wanted: HashSet<_> = wanted.filter(|bytes| is_worth_searching(bytes)).collect();
        let wanted = Vec::from_iter(wanted);
        for (bytes, mut places) in wanted.iter().zip(self.disc.find_each(call, &wanted, 2)?) {
            if let Some((file, offset)) = places.pop().filter(|_| places.is_empty()) {
                self.unique.insert(bytes.to_vec(), FilePlace { file, offset });
            }
        }
        Ok(())
    }

    pub fn by_content(&self, bytes: &[u8]) -> Option<FilePlace> {
        self.unique.get(bytes).cloned()
    }

    /// Where the disc has each line's original text. That is what makes two drafts the same line, whether they were
    /// written to RAM or to the file, and wherever and however the game loaded it.
    pub fn homes(&mut self, call: &Call, lines: &[&Line]) -> Result<Vec<Option<DiscPosition>>> {
        let mut homes = Vec::new();
        for line in lines {
            call.check()?;
            homes.push(self.stated_home(line)?);
        }
        let homeless = lines.iter().zip(&homes).filter(|(_, home)| home.is_none());
        self.search(call, homeless.filter_map(|(line, _)| line.original_text()))?;
        for (line, home) in lines.iter().zip(&mut homes) {
            *home = home.or_else(|| Some(self.by_content(line.original_text()?)?.position()));
        }
        Ok(homes)
    }

    /// The emulator keeps the name of the last file read to an address even after the game has put something else
    /// there, so a source counts only if it has the text.
    fn stated_home(&mut self, line: &Line) -> Result<Option<DiscPosition>> {
        let text = line.original_text().unwrap_or_default();
        if let Some((_, position)) = self.in_program(line.id.place.as_ref(), text.len()) {
            return Ok(Some(position));
        }
        let Some(place) = self.by_source(line.id.source.as_ref()) else { return Ok(None) };
        let stored = self.disc.read(&place.file, place.offset, text.len() as u64)?;
        Ok((stored == text).then(|| place.position()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::demo_disc;

    #[test]
    fn every_way_of_naming_a_place_leads_to_the_same_one() {
        let disc = demo_disc();
        let start = disc.find("SCRIPT.BIN").unwrap().start;
        let by_sector = format!("disc0:/sce_lbn0x{:x}_size0x1000", start.0 / SECTOR - 1);
        let position = |file: &str, offset| {
            resolve(&disc, &Source { file: file.into(), offset: FileOffset(offset) }).map(|place| place.position())
        };
        for (file, offset) in [
            ("disc0:/PSP_GAME/USRDIR/script.bin", 0x1C),
            ("SCRIPT.BIN", 0x1C),
            (&by_sector, SECTOR + 0x1C),
            (&by_sector.to_uppercase(), SECTOR + 0x1C),
            ("umd0:", start.0 + 0x1C),
            ("", start.0 + 0x1C),
        ] {
            assert_eq!(position(file, offset), Some(start + 0x1C), "{file}");
        }
        assert_eq!(position("ms0:/SCRIPT.BIN", 0x1C), None);
    }
}
