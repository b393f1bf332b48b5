//! Loads an ELF or PRX as the PSP would.

use super::layout::{Named, STUB_PREFIX};
use super::{Span, flow, nids, relocation};
use crate::bytes::{u16_at, u32_at, until_nul, words};
use crate::error::Result;
use std::ops::Range;

const PRX: u16 = 0xFFA0;
const LOAD: u32 = 1;
const RELOCATIONS: u32 = 0x7000_00A0;
const PACKED_RELOCATIONS: u32 = 0x7000_00A1;
const LARGEST_MODULE: u32 = 64 << 20;

pub struct Executable {
    pub name: String,
    pub entry: u32,
    pub is_relocatable: bool,
    /// Relocated, with zeros for what the file does not store.
    pub memory: Span,
    pub segments: Vec<Segment>,
    /// The machine code, without import stubs.
    pub text: Vec<Range<u32>>,
    pub stubs: Vec<Named>,
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub address: u32,
    pub offset: u32,
    pub stored_size: u32,
}

impl Executable {
    pub fn load(file: &[u8], base: u32) -> Result<Self> {
        if file.starts_with(b"~PSP") || file.starts_with(b"~SCE") {
            return Err(error!(ImageInvalid, "the executable is encrypted")
                .then("Start the game, then ppsspp_disc action dump_module saves it decrypted from RAM."));
        }
        if !file.starts_with(b"\x7FELF\x01\x01") || u16_at(file, 18) != Some(8) {
            bail!(ImageInvalid, "the executable is not a 32-bit MIPS ELF");
        }
        parse(file, base).ok_or_else(|| error!(ImageInvalid, "the executable is cut short or its headers are damaged"))
    }

    pub fn file_offset(&self, address: u32) -> Option<u32> {
        let segment = self.segments.iter().find(|it| address.wrapping_sub(it.address) < it.stored_size)?;
        Some(segment.offset + (address - segment.address))
    }

    pub fn address(&self, file_offset: u32) -> Option<u32> {
        let segment = self.segments.iter().find(|it| file_offset.wrapping_sub(it.offset) < it.stored_size)?;
        Some(segment.address + (file_offset - segment.offset))
    }

    pub fn functions(&self) -> Vec<Named> {
        let mut all: Vec<_> = self.text.iter().flat_map(|text| flow::functions(&self.memory, text.clone())).collect();
        all.extend_from_slice(&self.stubs);
        all.sort_by_key(|function| function.address);
        all
    }

    /// Changes `file` so that it loads as `wanted`, and returns the addresses where it still does not.
    ///
    /// A relocation adds to a word, so taking the error off the stored word undoes it. Carries between
    /// fields, and from a low half to its `lui`, settle within a few rounds.
    pub fn rewrite(&self, file: &mut [u8], wanted: &Span) -> Result<Vec<u32>> {
        let mut wrong = Vec::new();
        for round in 0..=4 {
            let loaded = Self::load(file, self.memory.address)?.memory;
            let pairs = wanted.instructions().zip(loaded.instructions()).filter(|(wanted, got)| wanted != got);
            wrong = pairs.map(|(wanted, got)| (wanted.address, wanted.word.wrapping_sub(got.word))).collect();
            for (address, error) in wrong.iter().filter(|_| round < 4) {
                let stored =
                    self.file_offset(*address).and_then(|offset| file.get_mut(offset as usize..)?.first_chunk_mut());
                if let Some(stored) = stored {
                    *stored = u32::from_le_bytes(*stored).wrapping_add(*error).to_le_bytes();
                }
            }
        }
        Ok(wrong.into_iter().map(|(address, _)| address).collect())
    }
}

/// The headers at `offset`, each as its words.
fn table<const N: usize>(file: &[u8], offset: u32, count: u16) -> Option<Vec<[u32; N]>> {
    let bytes = file.get(offset as usize..)?.get(..usize::from(count) * N * 4)?;
    Some(words(bytes).collect::<Vec<_>>().as_chunks().0.to_vec())
}

fn parse(file: &[u8], base: u32) -> Option<Executable> {
    let stored = |offset: u32, size: u32| file.get(offset as usize..)?.get(..size as usize);
    let is_relocatable = u16_at(file, 16)? == PRX;
    let shift = if is_relocatable { base } else { 0 };
    let programs = table::<8>(file, u32_at(file, 28)?, u16_at(file, 44)?.min(64))?;
    let sections = table::<10>(file, u32_at(file, 32)?, u16_at(file, 48)?).unwrap_or_default();
    let loaded: Vec<_> = programs.iter().filter(|program| program[0] == LOAD).collect();
    let start = loaded.iter().map(|program| program[2]).min()?.checked_add(shift)?;
    let ends = loaded.iter().map(|program| program[2].checked_add(shift)?.checked_add(program[5].max(program[4])));
    let end = ends
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max()
        .filter(|end| end - start <= LARGEST_MODULE && *end < 0xF000_0000)?;
    let mut memory = Span { address: start, bytes: vec![0; (end - start).next_multiple_of(4) as usize] };
    let segments: Vec<_> =
        loaded.iter().map(|it| Segment { address: it[2] + shift, offset: it[1], stored_size: it[4] }).collect();
    for segment in &segments {
        let bytes = stored(segment.offset, segment.stored_size)?;
        memory.bytes[(segment.address - start) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    if is_relocatable {
        let bases: Vec<u32> = programs.iter().map(|program| program[2].wrapping_add(shift)).collect();
        let in_sections: Vec<_> = sections.iter().filter(|section| section[1] == RELOCATIONS).collect();
        for section in &in_sections {
            relocation::apply(&mut memory, stored(section[4], section[5])?, &bases);
        }
        for (index, program) in programs.iter().enumerate().filter(|_| in_sections.is_empty()) {
            match program[0] {
                RELOCATIONS => relocation::apply(&mut memory, stored(program[1], program[4])?, &bases),
                PACKED_RELOCATIONS => {
                    relocation::apply_packed(&mut memory, stored(program[1], program[4])?, &bases[..index])?
                }
                _ => {}
            }
        }
    }

    let names =
        sections.get(usize::from(u16_at(file, 50)?)).and_then(|names| stored(names[4], names[5])).unwrap_or_default();
    let name_of = |section: &[u32; 10]| until_nul(names.get(section[0] as usize..).unwrap_or_default());
    let place = |section: &[u32; 10]| {
        section[3].wrapping_add(shift)..section[3].wrapping_add(shift).saturating_add(section[5]).min(end)
    };
    // Without section names, the first segment's physical address is the module header's file offset.
    let header = match sections.iter().find(|section| name_of(section) == b".rodata.sceModuleInfo") {
        Some(section) => place(section).start,
        None => segments[0].address.wrapping_add(loaded[0][3] & 0x7FFF_FFFF).wrapping_sub(segments[0].offset),
    };
    let stubs = imports(&memory, header).unwrap_or_default();
    let is_code = |section: &&[u32; 10]| section[2] & 6 == 6 && name_of(section) != b".sceStub.text";
    let mut text: Vec<_> = sections.iter().filter(is_code).take(64).map(place).collect();
    if text.is_empty() {
        text.push(start..stubs.iter().map(|stub| stub.address).min().unwrap_or(start + segments[0].stored_size));
    }
    Some(Executable {
        name: crate::text::readable(until_nul(memory.from(header).get(4..32).unwrap_or(b"module"))),
        entry: u32_at(file, 24)?.wrapping_add(shift),
        is_relocatable,
        memory,
        segments,
        text,
        stubs,
    })
}

fn imports(memory: &Span, header: u32) -> Option<Vec<Named>> {
    let (start, end) = (u32_at(memory.from(header), 44)?, u32_at(memory.from(header), 48)?);
    let mut rest = memory.from(start).get(..end.checked_sub(start)? as usize)?;
    let mut stubs = Vec::new();
    while rest.len() >= 20 && stubs.len() < 0x10000 {
        let library = until_nul(memory.from(u32_at(rest, 0)?));
        let library = crate::text::readable(&library[..library.len().min(64)]);
        let (numbers, first_stub) = (words(memory.from(u32_at(rest, 12)?)), u32_at(rest, 16)?);
        for (nid, index) in numbers.zip(0..u32::from(u16_at(rest, 10)?)) {
            let name = nids::name(nid).map_or(format!("{library}_{nid:08X}"), String::from);
            let address = first_stub.wrapping_add(index * 8);
            stubs
                .extend(memory.word(address).map(|_| Named::new(format!("{STUB_PREFIX}{name}"), address..address + 8)));
        }
        rest = rest.get(usize::from(rest[8].max(5)) * 4..).unwrap_or_default();
    }
    Some(stubs)
}

/// An ELF that loads `memory` where it lies.
pub fn wrap_as_elf(memory: &Span) -> Vec<u8> {
    let size = memory.bytes.len() as u32;
    let header = [
        0x464C_457F,
        0x0001_0101,
        0,
        0,
        0x0008_0002,
        1,
        memory.address,
        52,
        0,
        0x10A2_3001,
        0x0020_0034,
        0x0028_0001,
        0,
    ];
    let segment = [LOAD, 96, memory.address, memory.address, size, size, 7, 16, 0, 0, 0];
    header
        .iter()
        .chain(&segment)
        .flat_map(|word: &u32| word.to_le_bytes())
        .chain(memory.bytes.iter().copied())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::psp::disc::Disc;
    use crate::psp::fixtures::{DEMO_ISO, damaged};
    use crate::psp::layout::MODULE_BASE;

    fn demo_program() -> Vec<u8> {
        let mut disc = Disc::from_source(Box::new(std::io::Cursor::new(DEMO_ISO)), "demo").unwrap();
        let file = disc.find("EBOOT.BIN").unwrap();
        disc.read(&file, 0, file.size).unwrap()
    }

    #[test]
    fn the_functions_found_are_those_that_the_linker_placed() {
        let program = Executable::load(&demo_program(), MODULE_BASE).unwrap();
        let linked = include_str!("../../examples/demo-game/demo.sym")
            .lines()
            .map(|line| u32::from_str_radix(&line[..8], 16).unwrap());
        let linked: Vec<u32> = linked.filter(|address| program.text[0].contains(address)).collect();
        let found = program.functions();
        assert_eq!(found.iter().filter(|it| it.import().is_none()).map(|it| it.address).collect::<Vec<_>>(), linked);
        assert!(program.stubs.iter().all(|stub| stub.name.starts_with("zz_sce") && !stub.name[3..].contains('_')));
    }

    #[test]
    fn any_change_to_the_code_survives_relocation() {
        let (mut file, mut random) = (demo_program(), fastrand::Rng::with_seed(7));
        let program = Executable::load(&file, MODULE_BASE).unwrap();
        let mut wanted = program.memory.clone();
        for _ in 0..1000 {
            wanted.bytes[random.usize(..program.text[0].len())] = random.u8(..);
        }
        assert_eq!(program.rewrite(&mut file, &wanted).unwrap(), [0u32; 0]);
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
