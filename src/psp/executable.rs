//! Loads an ELF or PRX as the PSP would.

use super::elf::{Elf, LOAD, MODULE_IMPORTS, MODULE_NAME, PACKED_RELOCATIONS, RELOCATIONS};
use super::layout::{Named, STUB_PREFIX};
use super::{flow, nids, relocation};
use crate::bytes::{u16_at, u32_at, until_nul, words};
use crate::error::Result;
use crate::memory::{FileOffset, Position, RamAddress, Span};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

const PRX: u16 = 0xFFA0;
const MOST_LIBRARIES: usize = 256;
const MOST_CODE_SECTIONS: usize = 64;
const LARGEST_MODULE: u32 = 64 << 20;

pub struct Executable {
    pub name: String,
    pub entry: RamAddress,
    pub is_relocatable: bool,
    /// What it was loaded with, and the value that its code expects in `gp`.
    pub base: RamAddress,
    pub gp: u32,
    /// Offsets from here on, past the end of its file, stand for the addresses past the end of its memory.
    pub room_offset: FileOffset,
    /// Relocated, with zeros for what the file does not store.
    pub memory: Span,
    pub segments: Vec<Segment>,
    /// The machine code, without import stubs.
    pub text: Vec<Range<RamAddress>>,
    pub stubs: Vec<Named>,
    /// Its header, and the names and numbers of what it imports. Only the system reads them.
    pub for_loader: Vec<Range<RamAddress>>,
    /// The words that its relocations make into pointers.
    pub pointers: BTreeSet<RamAddress>,
    /// The variables that its symbol table names, ascending.
    pub data: Vec<Named>,
    /// Those of its functions.
    names: HashMap<RamAddress, String>,
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub address: RamAddress,
    pub offset: FileOffset,
    pub stored_size: u32,
}

impl Executable {
    pub fn load(file: &[u8], base: RamAddress) -> Result<Self> {
        if is_encrypted(file) {
            return Err(error!(ImageInvalid, "the executable is encrypted")
                .then("The disc tool's action decrypt has PPSSPP decrypt it; then open the disc again."));
        }
        if !file.starts_with(b"\x7FELF\x01\x01") || u16_at(file, 18) != Some(8) {
            bail!(ImageInvalid, "the executable is not a 32-bit MIPS ELF");
        }
        parse(file, base).ok_or_else(|| error!(ImageInvalid, "the executable is cut short or its headers are damaged"))
    }

    pub fn file_offset(&self, address: RamAddress) -> Option<FileOffset> {
        let segment = self.segments.iter().find(|it| address - it.address < it.stored_size)?;
        Some(segment.offset.after(address.since(segment.address)))
    }

    pub fn address(&self, offset: FileOffset) -> Option<RamAddress> {
        let segment = self.segments.iter().find(|it| offset - it.offset < it.stored_size.into())?;
        Some(segment.address.after(offset.since(segment.offset)))
    }

    /// No PSP can load it.
    pub fn is_linked_below_ram(&self) -> bool {
        self.memory.address < super::layout::KERNEL.start
    }

    pub fn is_code(&self, address: RamAddress) -> bool {
        self.text.iter().any(|text| text.contains(&address))
    }

    pub fn functions(&self) -> Vec<Named> {
        let mut all: Vec<_> = self.text.iter().flat_map(|text| flow::functions(&self.memory, text.clone())).collect();
        for function in &mut all {
            if let Some(name) = self.names.get(&function.address) {
                function.name.clone_from(name);
            }
        }
        all.extend_from_slice(&self.stubs);
        all.sort_by_key(|function| function.address);
        all
    }

    /// Changes `file` so that it loads as `wanted`, and returns the addresses where it still does not.
    ///
    /// A relocation adds to a word, so taking the error off the stored word undoes it. Carries between
    /// fields, and from a low half to its `lui`, settle within a few rounds.
    pub fn rewrite(&self, file: &mut [u8], wanted: &Span) -> Result<Vec<RamAddress>> {
        let mut wrong = Vec::new();
        for round in 0..=4 {
            let loaded = Self::load(file, self.base)?.memory;
            let pairs = wanted.instructions().zip(loaded.instructions()).filter(|(wanted, got)| wanted != got);
            wrong = pairs.map(|(wanted, got)| (wanted.address, wanted.word.wrapping_sub(got.word))).collect();
            for (address, error) in wrong.iter().filter(|_| round < 4) {
                let stored =
                    self.file_offset(*address).and_then(|offset| file.get_mut(offset.0 as usize..)?.first_chunk_mut());
                if let Some(stored) = stored {
                    *stored = u32::from_le_bytes(*stored).wrapping_add(*error).to_le_bytes();
                }
            }
        }
        Ok(wrong.into_iter().map(|(address, _)| address).collect())
    }
}

pub fn is_encrypted(file: &[u8]) -> bool {
    file.starts_with(b"~PSP") || file.starts_with(b"~SCE")
}

fn parse(file: &[u8], base: RamAddress) -> Option<Executable> {
    let elf = Elf::parse(file)?;
    let is_relocatable = elf.kind == PRX;
    let shift = if is_relocatable { base.0 } else { 0 };
    let (mut memory, segments) = load_segments(&elf, shift)?;
    let pointers = if is_relocatable { relocate(&elf, &mut memory, shift)? } else { BTreeSet::new() };
    let header = match elf.sections.iter().find(|section| elf.name_of(section) == b".rodata.sceModuleInfo") {
        Some(section) => RamAddress(section.address) + shift,
        // Without section names, the first segment's physical address is the module header's file offset.
        None => {
            let offset = elf.programs.iter().find(|program| program.kind == LOAD)?.physical_address & 0x7FFF_FFFF;
            segments[0].address + offset - segments[0].offset.0 as u32
        }
    };
    let mut for_loader = vec![header.span(MODULE_NAME.end)];
    let stubs = imports(&memory, header, &mut for_loader).unwrap_or_default();
    let code = elf.sections.iter().filter(|it| it.is_code() && elf.name_of(it) != b".sceStub.text");
    let starts = code.take(MOST_CODE_SECTIONS).map(|section| (RamAddress(section.address) + shift, section.size));
    let mut text: Vec<_> = starts.map(|(start, size)| start..start.after(size as usize).min(memory.end())).collect();
    if text.is_empty() {
        let first_stub = stubs.iter().map(|stub| stub.address).min();
        text.push(memory.address..first_stub.unwrap_or(memory.address + segments[0].stored_size));
    }
    let mut symbols = elf.names().unwrap_or_default();
    symbols.iter_mut().for_each(|(symbol, _)| symbol.address += shift);
    symbols.sort_by_key(|(symbol, _)| symbol.address);
    let (functions, data): (Vec<_>, Vec<_>) = symbols.into_iter().partition(|(_, is_function)| *is_function);
    Some(Executable {
        name: crate::text::readable(until_nul(memory.from(header).get(MODULE_NAME).unwrap_or(b"module"))),
        entry: RamAddress(elf.entry) + shift,
        is_relocatable,
        base,
        room_offset: FileOffset(file.len() as u64).align_up(16),
        gp: u32_at(memory.from(header), MODULE_NAME.end).unwrap_or_default(),
        memory,
        segments,
        text,
        stubs,
        for_loader,
        pointers,
        data: data.into_iter().map(|(symbol, _)| symbol).collect(),
        names: functions.into_iter().map(|(symbol, _)| (symbol.address, symbol.name)).collect(),
    })
}

fn load_segments(elf: &Elf, shift: u32) -> Option<(Span, Vec<Segment>)> {
    let mut segments = Vec::new();
    let mut end = 0;
    for program in elf.programs.iter().filter(|program| program.kind == LOAD) {
        let address = program.address.checked_add(shift)?;
        end = address.checked_add(program.size.max(program.stored_size))?.max(end);
        segments.push(Segment {
            address: RamAddress(address),
            offset: FileOffset(program.offset.into()),
            stored_size: program.stored_size,
        });
    }
    let start = segments.iter().map(|segment| segment.address).min()?;
    if end - start.0 > LARGEST_MODULE || end >= 0xF000_0000 {
        return None;
    }
    let mut memory = Span { address: start, bytes: vec![0; (end - start.0).next_multiple_of(4) as usize] };
    for segment in &segments {
        let bytes = elf.stored(segment.offset.0 as u32, segment.stored_size)?;
        memory.bytes[(segment.address - start) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    Some((memory, segments))
}

/// The relocations are in sections, or failing that in programs. Returns the addresses of the pointers.
fn relocate(elf: &Elf, memory: &mut Span, shift: u32) -> Option<BTreeSet<RamAddress>> {
    let mut pointers = BTreeSet::new();
    let bases: Vec<u32> = elf.programs.iter().map(|program| program.address.wrapping_add(shift)).collect();
    let sections: Vec<_> = elf.sections.iter().filter(|section| section.kind == RELOCATIONS).collect();
    for section in &sections {
        relocation::apply(memory, elf.stored(section.offset, section.size)?, &bases, &mut pointers);
    }
    for (index, program) in elf.programs.iter().enumerate().filter(|_| sections.is_empty()) {
        let table = || elf.stored(program.offset, program.stored_size);
        match program.kind {
            RELOCATIONS => relocation::apply(memory, table()?, &bases, &mut pointers),
            PACKED_RELOCATIONS => relocation::apply_packed(memory, table()?, &bases[..index], &mut pointers)?,
            _ => {}
        }
    }
    Some(pointers)
}

fn imports(memory: &Span, header: RamAddress, for_loader: &mut Vec<Range<RamAddress>>) -> Option<Vec<Named>> {
    let [start, end] = MODULE_IMPORTS.map(|field| u32_at(memory.from(header), field));
    let mut rest = memory.from(RamAddress(start?)).get(..end?.checked_sub(start?)? as usize)?;
    let mut stubs = Vec::new();
    while rest.len() >= 20 && stubs.len() < 0x10000 && for_loader.len() < 2 * MOST_LIBRARIES {
        let library = until_nul(memory.from(RamAddress(u32_at(rest, 0)?)));
        let library = &library[..library.len().min(64)];
        for_loader.push(RamAddress(u32_at(rest, 0)?).span(library.len()));
        for_loader.push(RamAddress(u32_at(rest, 12)?).span(4 * usize::from(u16_at(rest, 10)?)));
        let library = crate::text::readable(library);
        let numbers = words(memory.from(RamAddress(u32_at(rest, 12)?)));
        let first_stub = u32_at(rest, 16)?;
        for (nid, index) in numbers.zip(0..u32::from(u16_at(rest, 10)?)) {
            let name = nids::name(nid).map_or(format!("{library}_{nid:08X}"), String::from);
            let address = RamAddress(first_stub) + index * 8;
            stubs
                .extend(memory.word(address).map(|_| Named::new(format!("{STUB_PREFIX}{name}"), address..address + 8)));
        }
        rest = rest.get(usize::from(rest[8].max(5)) * 4..).unwrap_or_default();
    }
    Some(stubs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{damaged, demo_disc};
    use crate::memory::RamRange;
    use crate::psp::layout::MODULE_BASE;

    fn demo_program() -> Vec<u8> {
        demo_disc().find("EBOOT.BIN").unwrap().bytes().unwrap()
    }

    #[test]
    fn the_functions_found_are_those_that_the_linker_placed() {
        let program = Executable::load(&demo_program(), MODULE_BASE).unwrap();
        let linked = include_str!("../../examples/demo-game/demo.sym")
            .lines()
            .map(|line| u32::from_str_radix(&line[..8], 16).unwrap());
        let linked: Vec<_> = linked.map(RamAddress).filter(|address| program.text[0].contains(address)).collect();
        let found = program.functions();
        assert_eq!(found.iter().filter(|it| it.import().is_none()).map(|it| it.address).collect::<Vec<_>>(), linked);
        assert!(program.stubs.iter().all(|stub| stub.name.starts_with("zz_sce") && !stub.name[3..].contains('_')));
    }

    #[test]
    fn any_change_to_the_code_survives_relocation() {
        let mut file = demo_program();
        let mut random = fastrand::Rng::with_seed(7);
        let program = Executable::load(&file, MODULE_BASE).unwrap();
        let mut wanted = program.memory.clone();
        for _ in 0..1000 {
            wanted.bytes[random.usize(..program.text[0].size() as usize)] = random.u8(..);
        }
        assert_eq!(program.rewrite(&mut file, &wanted).unwrap(), []);
        assert!(Executable::load(&file, MODULE_BASE).unwrap().memory.bytes == wanted.bytes);
    }

    #[test]
    fn damaged_executables_are_refused_or_analysed() {
        let file = demo_program();
        let copies = damaged(&file, 16..96, 150).chain(damaged(&file, 96..file.len(), 100));
        let outcomes: Vec<_> =
            copies.map(|copy| Executable::load(&copy, MODULE_BASE).map(|it| it.functions().len())).collect();
        assert!(outcomes.iter().any(Result::is_ok));
        assert!(
            outcomes
                .iter()
                .filter_map(|outcome| outcome.as_ref().err())
                .all(|error| error.code.name() == "IMAGE_INVALID")
        );
    }
}
