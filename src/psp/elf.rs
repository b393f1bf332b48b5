//! The headers of a 32-bit ELF file.

use super::layout::Named;
use crate::bytes::{u16_at, u32_at, until_nul, words};
use crate::memory::{RamAddress, Span};

pub const LOAD: u32 = 1;
pub const RELOCATIONS: u32 = 0x7000_00A0;
pub const PACKED_RELOCATIONS: u32 = 0x7000_00A1;
const SYMBOL_TABLE: u32 = 2;
const DATUM: u32 = 1;
const FUNCTION: u32 = 2;
const MOST_PROGRAMS: u16 = 64;
/// In a module's header: its name, and the start and end of its table of imports.
pub const MODULE_NAME: std::ops::Range<usize> = 4..32;
pub const MODULE_IMPORTS: [usize; 2] = [44, 48];

pub struct Elf<'a> {
    file: &'a [u8],
    pub kind: u16,
    pub entry: u32,
    pub programs: Vec<Program>,
    pub sections: Vec<Section>,
    names_section: usize,
}

pub struct Program {
    pub kind: u32,
    pub offset: u32,
    pub address: u32,
    pub physical_address: u32,
    pub stored_size: u32,
    pub size: u32,
}

pub struct Section {
    name: u32,
    pub kind: u32,
    flags: u32,
    pub address: u32,
    pub offset: u32,
    pub size: u32,
    link: u32,
}

impl Section {
    pub fn is_code(&self) -> bool {
        const LOADED_AND_EXECUTABLE: u32 = 6;
        self.flags & LOADED_AND_EXECUTABLE == LOADED_AND_EXECUTABLE
    }
}

/// The entries at the start of `bytes`, each as its words.
fn table<const N: usize>(bytes: &[u8], count: usize) -> Option<Vec<[u32; N]>> {
    Some(words(bytes.get(..count * N * 4)?).collect::<Vec<_>>().as_chunks().0.to_vec())
}

impl<'a> Elf<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let from_offset_at = |field| file.get(u32_at(file, field)? as usize..);
        let program = |[kind, offset, address, physical_address, stored_size, size, _, _]: [u32; 8]| Program {
            kind,
            offset,
            address,
            physical_address,
            stored_size,
            size,
        };
        let section = |[name, kind, flags, address, offset, size, link, ..]: [u32; 10]| Section {
            name,
            kind,
            flags,
            address,
            offset,
            size,
            link,
        };
        let programs = table(from_offset_at(28)?, u16_at(file, 44)?.min(MOST_PROGRAMS).into())?;
        // A program loads without them.
        let sections = from_offset_at(32).and_then(|bytes| table(bytes, u16_at(file, 48)?.into()));
        Some(Self {
            file,
            kind: u16_at(file, 16)?,
            entry: u32_at(file, 24)?,
            programs: programs.into_iter().map(program).collect(),
            sections: sections.into_iter().flatten().map(section).collect(),
            names_section: u16_at(file, 50)?.into(),
        })
    }

    pub fn stored(&self, offset: u32, size: u32) -> Option<&'a [u8]> {
        self.file.get(offset as usize..)?.get(..size as usize)
    }

    fn string(&self, section: usize, offset: u32) -> &'a [u8] {
        let strings = self.sections.get(section).and_then(|it| self.stored(it.offset, it.size));
        let rest = strings.and_then(|strings| strings.get(offset as usize..)).unwrap_or_default();
        until_nul(&rest[..rest.len().min(256)])
    }

    pub fn name_of(&self, section: &Section) -> &'a [u8] {
        self.string(self.names_section, section.name)
    }

    /// Each function and datum in the symbol table, which retail games lack, and whether it is a function.
    pub fn names(&self) -> Option<Vec<(Named, bool)>> {
        let section = self.sections.iter().find(|section| section.kind == SYMBOL_TABLE)?;
        let symbols = table(self.stored(section.offset, section.size)?, section.size as usize / 16)?;
        let kept =
            symbols.into_iter().filter(|[_, _, _, info]| [FUNCTION, DATUM].contains(&(info & 15)) && info >> 16 != 0);
        let name = |offset| crate::text::readable(self.string(section.link as usize, offset));
        let named = |[offset, address, size, info]: [u32; 4]| {
            (Named { name: name(offset), address: RamAddress(address), size }, info & 15 == FUNCTION)
        };
        Some(kept.map(named).collect())
    }
}

/// An ELF that loads this module's `memory` where it lies.
pub fn wrap_as_elf(memory: &Span, name: &str) -> Vec<u8> {
    const CONTENTS: u32 = 96;
    let is_header = |at: &usize| {
        let imports = MODULE_IMPORTS.map(|field| u32_at(&memory.bytes, at + field));
        imports
            .iter()
            .all(|it| it.is_some_and(|address| (memory.address..=memory.end()).contains(&RamAddress(address))))
    };
    let named = memchr::memmem::find_iter(&memory.bytes, name).filter_map(|at| at.checked_sub(MODULE_NAME.start));
    // The loader finds the module's header, and so its imports, by this field.
    let module_header = CONTENTS + named.filter(|at| at % 4 == 0).find(is_header).unwrap_or(0) as u32;
    let address = memory.address.0;
    let size = memory.bytes.len() as u32;
    let identity = [0x464C_457F, 0x0001_0101, 0, 0];
    let header = [0x0008_0002, 1, address, 52, 0, 0x10A2_3001, 0x0020_0034, 0x0028_0001, 0];
    let program = [LOAD, CONTENTS, address, module_header, size, size, 7, 16, 0, 0, 0];
    let headers = [&identity[..], &header, &program].concat();
    headers.into_iter().flat_map(u32::to_le_bytes).chain(memory.bytes.iter().copied()).collect()
}
