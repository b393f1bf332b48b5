//! One file of a disc as a space. Reads show what the journal holds for it.

use super::{Reference, Space, program};
use crate::bytes::{marked_hex, parse_integer, without_0x};
use crate::error::Result;
use crate::media::disc::File;
use crate::memory::{FileOffset, Overlay, Position, RamAddress, copy_overlap};
use crate::patch::{Change, Drafts, Site, Source};
use crate::project::symbols::{Anchor, Note, Symbols};
use crate::psp::executable::Executable;
use crate::psp::layout::canonical;
use crate::psp::xrefs::{self, Kind};
use std::ops::Range;

pub struct FileSpace<'a> {
    pub file: File,
    drafts: &'a Drafts,
    /// The file as it would be loaded, if it is a plain executable.
    program: Option<Executable>,
    /// The references in that which the user has added.
    manual: Vec<xrefs::Reference>,
    /// Past its end it then reads as zeros.
    pub may_grow: bool,
}

impl<'a> FileSpace<'a> {
    pub fn new(file: File, drafts: &'a Drafts) -> Self {
        Self { program: file.as_program(), file, drafts, manual: Vec::new(), may_grow: false }
    }

    pub fn with_symbols(mut self, symbols: &Symbols) -> Self {
        let Some(program) = &self.program else { return self };
        let reference = |(from, note): &(Anchor, Note)| match note {
            Note::Link(_, to) => Some(xrefs::Reference {
                from: from.in_program(program)?,
                to: to.in_program(program)?,
                kind: Kind::Manual,
            }),
            _ => None,
        };
        self.manual = symbols.iter().filter_map(reference).collect();
        self
    }

    pub fn is_program(&self) -> bool {
        self.program.is_some()
    }

    /// Of a program: the memory at its end that its file does not store.
    pub fn zeroed_size(&self) -> Option<usize> {
        let program = self.program.as_ref()?;
        let stored_end = program.segments.iter().map(|segment| segment.address + segment.stored_size).max()?;
        Some(program.room_start().since(stored_end))
    }

    /// With what has been added to it.
    pub fn size(&self) -> u64 {
        self.written_size().max(self.drafts.end_of_taken(&self.site_at(FileOffset(0))))
    }

    fn written_size(&self) -> u64 {
        let end = |(_, change): (usize, &Change)| Some(change.site.source()?.offset.after(change.new.len()).0);
        self.drafts.writes_to(&self.file.path).filter_map(end).fold(self.file.size(), u64::max)
    }

    fn site_at(&self, offset: FileOffset) -> Site {
        Site::in_file(&self.file.path, offset)
    }

    fn loaded_at(&self, offset: FileOffset) -> Option<RamAddress> {
        let program = self.program.as_ref()?;
        let in_room =
            || (offset >= program.room_offset).then(|| program.room_start().after(offset.since(program.room_offset)));
        program.address(offset).or_else(in_room)
    }
}

/// Without `0x`, only a single digit means the same to everyone.
pub fn parse_offset(text: &str) -> Result<FileOffset> {
    let text = text.trim();
    let offset = parse_integer(text).filter(|offset| *offset < 10 || without_0x(text).is_some());
    let offset = offset.or(marked_hex(text).map(i64::from));
    let offset = offset.and_then(|offset| offset.try_into().ok()).map(FileOffset);
    offset.ok_or_else(|| error!(AddrInvalid, "`{text}` is not a file offset").then("Give one such as 0x1C."))
}

impl Space for FileSpace<'_> {
    type Address = FileOffset;

    fn resolve(&mut self, text: &str) -> Result<FileOffset> {
        parse_offset(text)
    }

    fn name(&mut self, offset: FileOffset) -> Result<String> {
        Ok(offset.to_string())
    }

    fn read(&mut self, offset: FileOffset, size: usize) -> Result<Vec<u8>> {
        let mut bytes = self.file.read(offset, size as u64)?;
        if bytes.len() < size {
            let is_in_room = self.room_start().is_some_and(|start| offset >= start);
            bytes.resize(if is_in_room { size } else { size.min(FileOffset(self.size()).since(offset)) }, 0);
        }
        if bytes.is_empty() && size > 0 {
            bail!(AddrInvalid, "{} ends at 0x{:X}", self.file.path, self.size());
        }
        let drafts: Vec<_> = self.drafts.taken(&self.site_at(offset), bytes.len()).map(|(_, draft)| draft).collect();
        let lines = drafts.iter().flat_map(|draft| draft.changes().map(|change| (draft.patch.order, change)));
        let mut changes: Vec<_> = self.drafts.writes_to(&self.file.path).chain(lines).collect();
        changes.sort_by_key(|(order, _)| *order);
        for (_, change) in changes {
            if let Some(source) = change.site.source() {
                copy_overlap(source.offset, &change.new, offset, &mut bytes);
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
        Some(self.loaded_at(to)? - self.loaded_at(from)?)
    }

    fn room_start(&self) -> Option<FileOffset> {
        let start = || self.program.as_ref().map_or(FileOffset(self.written_size()).align_up(4), |it| it.room_offset);
        self.may_grow.then(start)
    }

    fn is_program_data(&self, offset: FileOffset) -> Option<bool> {
        let program = self.program.as_ref()?;
        let is_for_loader = |address| program.for_loader.iter().any(|range| range.contains(&address));
        Some(self.loaded_at(offset).is_some_and(|address| !program.is_code(address) && !is_for_loader(address)))
    }

    fn references(
        &mut self,
        _: &Overlay<FileOffset>,
        wanted: &Range<FileOffset>,
    ) -> Result<Vec<Reference<FileOffset>>> {
        let Some(program) = &self.program else { return Ok(Vec::new()) };
        let everywhere = program.memory.range();
        let mut found = xrefs::find(&program.memory, &everywhere, |address| program.is_code(address));
        found.extend(self.manual.iter().cloned());
        let in_file = program::references(found, &program.memory, Some(program))
            .into_iter()
            .filter_map(|reference| reference.try_map(|address| program.file_offset(address)));
        Ok(in_file.filter(|reference| wanted.contains(&reference.to)).collect())
    }
}
