//! Finds where on the disc the bytes that a patch changed came from.

use super::{Line, Source};
use crate::bytes::without_0x;
use crate::call::Call;
use crate::error::{Code, Result};
use crate::media::disc::{Disc, File, Kind};
use crate::media::image::SECTOR;
use crate::memory::{DiscPosition, FileOffset, Position, RamAddress};
use crate::project::symbols::Anchor;
use crate::psp::executable::Executable;
use std::collections::{HashMap, HashSet};

/// Fewer bytes than this say too little to be searched for.
const SHORTEST_SEARCH: usize = 8;

#[derive(Clone)]
pub struct FilePlace {
    pub file: File,
    pub offset: FileOffset,
}

impl FilePlace {
    pub fn source(&self) -> Source {
        Source { file: self.file.path.clone(), offset: self.offset }
    }

    /// The same place in the innermost member that stores all `size` bytes as they are.
    pub fn innermost(self, disc: &Disc, size: usize) -> Self {
        let (file, offset, _) = disc.innermost(self.file.clone(), self.offset);
        if offset.after(size).0 <= file.size() { Self { file, offset } } else { self }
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
pub fn resolve(disc: &Disc, source: &Source) -> Result<Option<FilePlace>> {
    if let Some(start) = sector_read(&source.file) {
        let found = start.0.checked_add(source.offset.0).and_then(|position| disc.file_at(DiscPosition(position)));
        return Ok(found.map(|(file, offset)| FilePlace { file, offset }));
    }
    let name = match source.file.to_uppercase().split_once(":/PSP/GAME/") {
        // A game on the memory stick has its files in its own folder there.
        Some((_, rest)) if disc.kind == Kind::Pbp => rest.split_once('/').map_or(rest, |(_, path)| path).to_owned(),
        _ if source.file.starts_with("ms0") => return Ok(None),
        _ => source.file.clone(),
    };
    match disc.find(&name).or_else(|error| disc.find(&name.replace("./", "")).map_err(|_| error)) {
        Err(error) if error.code == Code::ArgsInvalid => Ok(None),
        found => Ok(Some(FilePlace { file: found?, offset: source.offset })),
    }
}

pub fn is_worth_searching(bytes: &[u8]) -> bool {
    bytes.len() >= SHORTEST_SEARCH && bytes.iter().any(|byte| *byte != bytes[0])
}

/// A disc with its program loaded, and what searches of it have found.
pub struct Locator<'a> {
    pub disc: &'a Disc,
    pub program: Option<(File, Executable)>,
    /// The full path for each name. Finding a file by its ending takes as long as the disc's list of files.
    paths: HashMap<String, Option<String>>,
    /// Lines come file by file, and the disc keeps only so many unpacked.
    last_file: Option<File>,
    /// Bytes that are on the disc exactly once.
    unique: HashMap<Vec<u8>, Source>,
}

impl<'a> Locator<'a> {
    pub fn new(disc: &'a Disc) -> Self {
        let program = disc.executable().ok();
        let mut paths = HashMap::new();
        if let Some((main, _)) = &program {
            // A change to either of two equal programs is a change to the one that boots.
            let twins = disc.programs().into_iter().filter(|it| it.content.equals(&main.content).unwrap_or(false));
            let names = twins.flat_map(|twin| [twin.path.to_uppercase(), twin.path]);
            paths.extend(names.map(|name| (name, Some(main.path.clone()))));
        }
        Self { program, disc, paths, last_file: None, unique: HashMap::new() }
    }

    /// The address in the program as we load it, and the place, if its file stores all `size` bytes.
    pub fn in_program(&self, anchor: Option<&Anchor>, size: usize) -> Option<(RamAddress, Source)> {
        let (file, program) = self.program.as_ref()?;
        let address = anchor?.in_program(program)?;
        program.file_offset(address.after(size.saturating_sub(1)))?;
        Some((address, Source { file: file.path.clone(), offset: program.file_offset(address)? }))
    }

    pub fn by_source(&mut self, source: Option<&Source>) -> Result<Option<FilePlace>> {
        let Some(source) = source else { return Ok(None) };
        let path = match self.paths.get(&source.file) {
            Some(known) => known.clone(),
            None if sector_read(&source.file).is_some() => return resolve(self.disc, source),
            None => {
                // A lone executable is the same file under any name.
                let only = self
                    .disc
                    .files
                    .first()
                    .filter(|_| self.disc.kind == Kind::Executable && !source.file.contains(':'));
                let path = resolve(self.disc, source)?.map(|place| place.file.path).or(only.map(|it| it.path.clone()));
                self.paths.entry(source.file.clone()).or_insert(path).clone()
            }
        };
        let Some(path) = path else { return Ok(None) };
        if self.last_file.as_ref().is_none_or(|last| last.path != path) {
            self.last_file = Some(self.disc.find(&path)?);
        }
        Ok(self.last_file.clone().map(|file| FilePlace { file, offset: source.offset }))
    }

    /// Goes through the disc once for all of them, so that `by_content` can answer.
    pub fn search<'b>(&mut self, call: &Call, wanted: impl Iterator<Item = &'b [u8]>) -> Result<()> {
        let wanted: HashSet<_> = wanted.filter(|bytes| is_worth_searching(bytes)).collect();
        let wanted = Vec::from_iter(wanted);
        for (bytes, mut places) in wanted.iter().zip(self.disc.find_each(call, &wanted, 2)?) {
            if let Some((file, offset)) = places.pop().filter(|_| places.is_empty()) {
                self.unique.insert(bytes.to_vec(), Source { file, offset });
            }
        }
        Ok(())
    }

    pub fn by_content(&self, bytes: &[u8]) -> Option<Source> {
        self.unique.get(bytes).cloned()
    }

    /// Where the disc has each line's original text. That is what makes two drafts the same line, whether they were
    /// written to RAM or to the file, and wherever and however the game loaded it.
    pub fn homes(&mut self, call: &Call, lines: &[&Line]) -> Result<Vec<Option<Source>>> {
        let mut homes = Vec::new();
        for line in lines {
            call.check()?;
            homes.push(self.stated_home(line)?);
        }
        // A line that was written to a file has no other home.
        let homeless = lines.iter().zip(&homes).filter(|(line, home)| home.is_none() && line.id.place.is_some());
        self.search(call, homeless.filter_map(|(line, _)| line.original_text()))?;
        for (line, home) in lines.iter().zip(&mut homes) {
            *home = home.take().or_else(|| self.by_content(line.original_text().filter(|_| line.id.place.is_some())?));
        }
        Ok(homes)
    }

    /// The emulator keeps the name of the last file read to an address even after the game has put something else
    /// there, so a source counts only if it has the text.
    fn stated_home(&mut self, line: &Line) -> Result<Option<Source>> {
        let text = line.original_text().unwrap_or_default();
        if let Some((_, source)) = self.in_program(line.id.place.as_ref(), text.len()) {
            return Ok(Some(source));
        }
        // The id has the path in capitals, and two files may differ only in their case.
        let exact = line.text.site.source().filter(|_| line.id.place.is_none());
        let source =
            line.id.source.as_ref().map(|it| Source { file: exact.unwrap_or(it).file.clone(), offset: it.offset });
        let Some(place) = self.by_source(source.as_ref())? else { return Ok(None) };
        let is_there = place.file.read(place.offset, text.len() as u64)? == text;
        Ok(is_there.then(|| place.innermost(self.disc, text.len()).source()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::demo_disc;

    #[test]
    fn every_way_of_naming_a_place_leads_to_the_same_one() {
        let disc = demo_disc();
        let start = disc.position(&disc.find("SCRIPT.BIN").unwrap().content).unwrap();
        let by_sector = format!("disc0:/sce_lbn0x{:x}_size0x1000", start.0 / SECTOR - 1);
        let position = |file: &str, offset| {
            let place = resolve(&disc, &Source { file: file.into(), offset: FileOffset(offset) }).unwrap()?;
            Some(disc.position(&place.file.content)? + place.offset.0)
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
