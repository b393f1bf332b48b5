//! A game's RAM as patches and translations see it.
//!
//! A sheet of many lines reads and writes it in many small pieces, so what one call has fetched is kept until it ends.

use super::View;
use crate::error::Result;
use crate::memory::{FileOffset, Overlay, Position, RamAddress, RamRange, Span, copy_overlap};
use crate::patch::{self, Site, Source};
use crate::ppsspp::link::events::Extent;
use crate::project::symbols::Anchor;
use crate::psp::executable::Executable;
use crate::psp::layout::{KERNEL, Layout, canonical};
use crate::psp::xrefs::{self, Kind};
use crate::translate::{self, Form, Proof, Reference, Space};
use rangemap::RangeSet;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

const PAGE: u32 = 0x4000;
/// Writes this close together go to the emulator as one.
const LONGEST_GAP: u32 = 16;

pub struct Ram<'v, 'a> {
    view: &'v mut View<'a>,
    layout: Arc<Layout>,
    pages: HashMap<RamAddress, Span>,
    /// The emulator's tags of the reads from files, by page.
    reads: HashMap<RamAddress, Vec<Extent>>,
    code: Option<RangeSet<RamAddress>>,
}

impl<'a> View<'a> {
    pub fn ram(&mut self) -> Result<Ram<'_, 'a>> {
        Ok(Ram { layout: self.layout()?, view: self, pages: HashMap::new(), reads: HashMap::new(), code: None })
    }
}

impl Ram<'_, '_> {
    /// What the emulator's tag on the last read into this address says. The file may be a device or a sector name.
    pub fn source(&mut self, address: RamAddress) -> Result<Option<Source>> {
        let address = canonical(address);
        let Ok(cpu) = self.view.cpu() else { return Ok(None) };
        let page = address.align_down(PAGE.into());
        let tags = match self.reads.entry(page) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let mut tags = cpu.memory().tags(page..page + PAGE, Some("write"))?;
                tags.retain(|extent| extent.tag.contains("IoRead/"));
                place.insert(tags)
            }
        };
        Ok(tags.iter().filter(|extent| extent.range().contains(&address)).find_map(|extent| {
            // A copy keeps the tag of its source, after a prefix of its own.
            let (file, offset) = extent.tag.rsplit_once("IoRead/")?.1.split_once(" offset 0x")?;
            let start = FileOffset(u64::from_str_radix(offset.get(..8)?, 16).ok()?);
            Some(Source { file: file.into(), offset: start.after(address.since(extent.range().start)) })
        }))
    }

    /// All of user memory.
    pub fn snapshot(&mut self) -> Result<Span> {
        let range = self.view.map()?.user_memory();
        self.view.span(range)
    }

    /// The calls, branches, pointers and pairs in `memory` that lead into `wanted`, and the user's own references.
    pub fn cross_references(&mut self, memory: &Span, wanted: &Range<RamAddress>) -> Result<Vec<xrefs::Reference>> {
        let mut stacks = RangeSet::new();
        if let Ok(cpu) = self.view.cpu() {
            let blocks = cpu.memory().tags(memory.range(), Some("alloc"))?;
            stacks.extend(blocks.iter().filter(|it| it.size > 0 && it.tag.starts_with("stack/")).map(Extent::range));
        }
        let mut found = xrefs::find(memory, wanted, |address| self.layout.function(address).is_some());
        for reference in found.iter_mut().filter(|reference| stacks.contains(&reference.from)) {
            reference.kind = Kind::Stack;
        }
        let names = self.view.names()?;
        let manual = names.references.iter().filter(|(_, to)| wanted.contains(to));
        found.extend(manual.map(|&(from, to)| xrefs::Reference { from, to, kind: Kind::Manual }));
        Ok(found)
    }

    /// The main program as its file loads, if that can be read.
    fn program(&self) -> Option<Executable> {
        let (_, program) = self.view.session.bare_disc().ok()?.executable_as_loaded(&self.layout).ok()?;
        Some(program)
    }

    /// The page that holds a mapped address. An opened program need not begin or end on a page's boundary.
    fn page(&mut self, address: RamAddress) -> Result<&Span> {
        let aligned = address.align_down(PAGE.into());
        Ok(match self.pages.entry(aligned) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let start = self.layout.region(address).map_or(aligned, |region| region.address.max(aligned));
                place.insert(Span { address: start, bytes: self.view.read_up_to(start, aligned + PAGE - start)? })
            }
        })
    }

    fn loaded_code(&mut self) -> Result<&RangeSet<RamAddress>> {
        if self.code.is_none() {
            // The emulator's function list leaves gaps, which its tags of the code sections cover.
            let tags = self.view.cpu()?.memory().tags(self.layout.user_memory(), Some("suballoc"))?;
            let sections =
                tags.iter().filter(|it| it.allocated && it.tag.starts_with("ELF/") && it.tag.ends_with(".text"));
            let code = self.layout.functions.iter().map(|function| function.range()).chain(sections.map(Extent::range));
            self.code = Some(code.filter(|range| !range.is_empty()).collect());
        }
        Ok(self.code.get_or_insert_default())
    }
}

impl patch::live::Ram for Ram<'_, '_> {
    fn address_of(&self, anchor: &Anchor, size: usize) -> Option<RamAddress> {
        anchor.address(&self.layout).filter(|address| self.layout.room(*address) as usize >= size)
    }

    fn read_exact(&mut self, address: RamAddress, size: usize) -> Result<Vec<u8>> {
        self.view.map()?.check_mapped(address, size as u32)?;
        self.read(address, size)
    }

    fn check_writable(&mut self) -> Result<()> {
        self.view.cpu().map(drop)
    }

    fn write(&mut self, bytes: &Overlay<RamAddress>) -> Result<()> {
        let mut joined: Vec<Span> = Vec::new();
        for (address, run) in bytes.runs() {
            let is_near = |last: &&mut Span| address - last.end() <= LONGEST_GAP;
            match joined.last_mut().filter(is_near) {
                Some(last) => last.bytes.extend([self.read(last.end(), address.since(last.end()))?, run].concat()),
                None => joined.push(Span { address, bytes: run }),
            }
        }
        for span in joined {
            self.view.cpu()?.memory().write(span.address, &span.bytes)?;
            let pages = span.address.align_down(PAGE.into()).onward(PAGE as usize);
            for start in pages.take_while(|start| *start < span.end()) {
                self.pages
                    .entry(start)
                    .and_modify(|page| copy_overlap(span.address, &span.bytes, page.address, &mut page.bytes));
            }
        }
        Ok(())
    }
}

impl Space for Ram<'_, '_> {
    type Address = RamAddress;

    fn resolve(&mut self, text: &str) -> Result<RamAddress> {
        self.view.resolve(text).map(canonical)
    }

    fn name(&mut self, address: RamAddress) -> Result<String> {
        Ok(Anchor::new(&self.layout, address).to_string())
    }

    fn read(&mut self, address: RamAddress, size: usize) -> Result<Vec<u8>> {
        self.view.map()?.check_mapped(address, 1)?;
        let start = canonical(address);
        let mut bytes = vec![0; size.min(self.layout.room(start) as usize)];
        let mut next = start;
        while next < start.after(bytes.len()) {
            let page = self.page(next)?;
            copy_overlap(page.address, &page.bytes, start, &mut bytes);
            next = next.align_down(PAGE.into()) + PAGE;
        }
        Ok(bytes)
    }

    fn site(&mut self, address: RamAddress) -> Result<Site> {
        let place = Anchor::new(&self.layout, address);
        Ok(Site::Ram { place, address: canonical(address), source: self.source(address)? })
    }

    fn find(&self, place: Option<&Anchor>, _: Option<&Source>) -> Option<RamAddress> {
        place?.address(&self.layout)
    }

    fn address_from_sum(&self, sum: u32) -> RamAddress {
        canonical(RamAddress(sum))
    }

    fn pointee(&mut self, word: u32) -> Option<RamAddress> {
        Some(canonical(RamAddress(word)))
    }

    fn distance(&mut self, from: RamAddress, to: RamAddress) -> Option<u32> {
        Some(to - from)
    }

    fn references(
        &mut self,
        restored: &Overlay<RamAddress>,
        wanted: &Range<RamAddress>,
    ) -> Result<Vec<Reference<RamAddress>>> {
        let mut memory = self.snapshot()?;
        restored.apply(memory.address, &mut memory.bytes);
        let found = self.cross_references(&memory, wanted)?;
        let program = self.program();
        let mut references = translate::program::references(found, &memory, program.as_ref());
        // A pointer that the game has changed since it started cannot be rewritten in RAM, but is worth reporting.
        for from in program.iter().flat_map(|program| &program.pointers) {
            let stored = program.as_ref().and_then(|program| program.memory.word(*from));
            let target = stored.and_then(|word| self.pointee(word)).filter(|to| wanted.contains(to));
            if let Some(to) = target.filter(|_| memory.word(*from) != stored) {
                references.push(Reference { from: *from, to, form: Form::Pointer, proof: Proof::Disproven });
            }
        }
        Ok(references)
    }

    /// Refuses a write of which any byte is kernel memory or loaded code.
    fn guard(&mut self, range: Range<RamAddress>) -> Result<()> {
        let range = canonical(range.start).span(range.size() as usize);
        if range.overlaps(&KERNEL) {
            bail!(ProtectedAddress, "{} is kernel memory", range.start.max(KERNEL.start));
        }
        let Some(first) = self.loaded_code()?.overlapping(&range).next().map(|code| code.start.max(range.start)) else {
            return Ok(());
        };
        let name = self.view.names()?.describe(first).unwrap_or("a code section".into());
        bail!(ProtectedAddress, "{first} is loaded code ({name})")
    }
}
