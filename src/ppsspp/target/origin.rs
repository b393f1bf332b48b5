//! Which disc file some bytes in memory came from.

use super::View;
use crate::call::Call;
use crate::error::Result;
use crate::media::container::SECTOR;
use crate::media::disc::{Disc, File};
use crate::project::patches::Source;
use crate::psp::executable::Executable;
use crate::psp::layout::{Layout, canonical};

/// How much of an image is held at a time.
pub const CHUNK: u64 = 4 << 20;

impl View<'_> {
    /// What the emulator's tag on the last read into this address says. The file may be a device or a sector name.
    pub fn tagged_source(&mut self, address: u32) -> Result<Option<Source>> {
        let (address, Ok(cpu)) = (canonical(address), self.cpu()) else { return Ok(None) };
        let tags = cpu.tags(address..address + 1, Some("write"))?;
        Ok(tags.iter().find_map(|extent| {
            // A copy keeps the tag of its source, after a prefix of its own.
            let (file, offset) = extent.tag.rsplit_once("IoRead/")?.1.split_once(" offset 0x")?;
            let offset = u64::from_str_radix(offset.get(..8)?, 16).ok()?;
            Some(Source { file: file.into(), offset: offset + u64::from(address.checked_sub(extent.address)?) })
        }))
    }
}

/// The file and offset that a tag means, and whether it named a sector.
pub fn locate(disc: &Disc, source: &Source) -> Option<(File, u64, bool)> {
    let sector = source.file.split_once("sce_lbn").and_then(|(_, rest)| {
        let digits = rest.split('_').next()?;
        u64::from_str_radix(crate::bytes::without_0x(digits).unwrap_or(digits), 16).ok()
    });
    let is_whole_disc = source.file.starts_with("umd") && source.file.trim_end_matches('/').ends_with(':');
    match sector.or(is_whole_disc.then_some(0)) {
        Some(sector) => {
            let position = sector.checked_mul(SECTOR)?.checked_add(source.offset)?;
            disc.file_at(position).map(|file| (file.clone(), position - file.offset, true))
        }
        None if source.file.starts_with("ms0") => None,
        None => disc.find(&source.file).ok().map(|file| (file, source.offset, false)),
    }
}

/// The main program, relocated to where `layout` has it.
pub fn loaded_executable(disc: &mut Disc, layout: &Layout) -> Result<(File, Executable)> {
    let (file, program) = disc.executable()?;
    match layout.modules.iter().find(|module| module.name == program.name && module.address != program.memory.address) {
        Some(moved) if program.is_relocatable => {
            Ok((file.clone(), Executable::load(&disc.read(&file, 0, file.size)?, moved.address)?))
        }
        _ => Ok((file, program)),
    }
}

/// Streams files through `search` in overlapping chunks: the file, the chunk's offset, the chunk, and how much of
/// it a hit may start in. Ends when `search` says false. Returns false if time ran out first.
pub fn stream(
    call: &Call,
    disc: &mut Disc,
    files: &[File],
    overlap: u64,
    mut search: impl FnMut(&File, u64, &[u8], usize) -> bool,
) -> Result<bool> {
    let (total, mut done) = (files.iter().map(|file| file.size).sum(), 0);
    for file in files {
        for offset in (0..file.size).step_by(CHUNK as usize) {
            call.check_cancelled()?;
            if call.is_overdue() {
                return Ok(false);
            }
            if !search(file, offset, &disc.read(file, offset, CHUNK + overlap)?, CHUNK as usize) {
                return Ok(true);
            }
            done += CHUNK.min(file.size - offset);
            call.progress(done, total);
        }
    }
    Ok(true)
}

/// Up to `most` places on the disc that hold these bytes, and whether the whole disc was searched.
pub fn find_content(call: &Call, disc: &mut Disc, bytes: &[u8], most: usize) -> Result<(Vec<(File, u64)>, bool)> {
    let (finder, mut found) = (memchr::memmem::Finder::new(bytes), Vec::new());
    let is_complete = stream(call, disc, &disc.files.clone(), bytes.len() as u64, |file, offset, chunk, limit| {
        found.extend(
            finder
                .find_iter(chunk)
                .take_while(|at| *at < limit)
                .take(most - found.len())
                .map(|at| (file.clone(), offset + at as u64)),
        );
        found.len() < most
    })?;
    Ok((found, is_complete))
}
