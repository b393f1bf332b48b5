//! One file of a disc as a space. Reads show the translations that the journal holds for it.

use super::{Reference, Space, program};
use crate::bytes::{parse_integer, without_0x};
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::memory::{FileOffset, Overlay, RamAddress, copy_overlap};
use crate::patch::{Drafts, Site, Source};
use crate::project::symbols::Anchor;
use crate::psp::executable::Executable;
use crate::psp::layout::{MODULE_BASE, canonical};
use crate::psp::xrefs;
use std::ops::Range;

pub struct FileSpace<'a> {
    disc: Disc,
    file: File,
    drafts: &'a Drafts,
    /// The file as it would be loaded, if it is a plain executable.
    program: Option<Executable>,
}

impl<'a> FileSpace<'a> {
    pub fn open(mut disc: Disc, name: &str, drafts: &'a Drafts) -> Result<Self> {
        let file = disc.find(name)?;
        let mut program = None;
        if disc.read(&file, FileOffset(0), 4)? == b"\x7FELF" {
            let bytes = disc.read(&file, FileOffset(0), file.size);
            program = bytes.and_then(|bytes| Executable::load(&bytes, MODULE_BASE)).ok();
        }
        Ok(Self { disc, file, drafts, program })
    }

    fn site_at(&self, offset: FileOffset) -> Site {
        Site::File(Source { file: self.file.path.clone(), offset })
    }
}

impl Space for FileSpace<'_> {
    type Address = FileOffset;

    /// Without `0x`, only a single digit means the same to everyone.
    fn resolve(&mut self, text: &str) -> Result<FileOffset> {
        let text = text.trim();
        let offset = parse_integer(text).filter(|offset| *offset < 10 || without_0x(text).is_some());
        let offset = offset.and_then(|offset| offset.try_into().ok()).map(FileOffset);
        offset.ok_or_else(|| error!(AddrInvalid, "`{text}` is not a file offset").then("Give one such as 0x1C."))
    }

    fn name(&mut self, offset: FileOffset) -> Result<String> {
        Ok(offset.to_string())
    }

    fn read(&mut self, offset: FileOffset, size: usize) -> Result<Vec<u8>> {
        if offset.0 >= self.file.size {
            bail!(AddrInvalid, "{} ends at 0x{:X}", self.file.path, self.file.size);
        }
        let mut bytes = self.disc.read(&self.file, offset, size as u64)?;
        for (_, draft) in self.drafts.taken(&self.site_at(offset), bytes.len()) {
            for change in draft.changes() {
                if let Some(source) = change.site.source() {
                    copy_overlap(source.offset, &change.new, offset, &mut bytes);
                }
            }
        }
        Ok(bytes)
    }

    fn site(&mut self, offset: FileOffset) -> Result<Site> {
        Ok(self.site_at(offset))
    }

    fn find(&self, place: Option<&Anchor>, source: Option<&Source>) -> Option<FileOffset> {
        source.filter(|_| place.is_none()).map(|source| source.offset)
    }

    fn address_from_sum(&self, sum: u32) -> FileOffset {
        FileOffset(sum.into())
    }

    fn pointee(&mut self, word: u32) -> Option<FileOffset> {
        // The words that a relocatable program stores are not yet addresses.
        self.program.as_ref().filter(|program| !program.is_relocatable)?.file_offset(canonical(RamAddress(word)))
    }

    fn distance(&mut self, from: FileOffset, to: FileOffset) -> Option<u32> {
        let program = self.program.as_ref()?;
        Some(program.address(to)? - program.address(from)?)
    }

    fn references(
        &mut self,
        _: &Overlay<FileOffset>,
        wanted: &Range<FileOffset>,
    ) -> Result<Vec<Reference<FileOffset>>> {
        let Some(program) = &self.program else { return Ok(Vec::new()) };
        let everywhere = program.memory.range();
        let found = xrefs::find(&program.memory, &everywhere, |address| program.is_code(address));
        let in_file = program::references(found, Some(program))
            .into_iter()
            .filter_map(|reference| reference.try_map(|address| program.file_offset(address)));
        Ok(in_file.filter(|reference| wanted.contains(&reference.to)).collect())
    }
}
