//! Changes an executable's file so that it loads with other bytes, and with more of them.
//!
//! New bytes go after the last segment, whose bss is then stored as zeros. A real PSP refuses a further segment.

use super::assembler::{Assembled, Use};
use super::elf::{Elf, LOAD, PACKED_RELOCATIONS, RELOCATIONS};
use super::executable::Executable;
use crate::bytes::{u32_at, words};
use crate::error::{Error, Result};
use crate::media::field::Field;
use crate::memory::{Overlay, Position, RamAddress};
use std::collections::BTreeSet;

const PROGRAM_HEADER: u64 = 32;
const SECTION_HEADER: u64 = 40;
/// What follows in the file keeps its alignment.
const GROWTH_STEP: usize = 256;

/// What a program is to hold once loaded.
#[derive(Default)]
pub struct Revision {
    pub bytes: Overlay<RamAddress>,
    /// The words that were assembled. Their old relocations no longer apply.
    assembled: BTreeSet<RamAddress>,
    uses: Vec<(RamAddress, Use, RamAddress)>,
}

fn damaged() -> Error {
    error!(ImageInvalid, "the executable's headers do not allow it to be changed")
}

impl Executable {
    /// Where new bytes may go.
    pub fn room_start(&self) -> RamAddress {
        self.memory.end().align_up(16)
    }
}

impl Revision {
    pub fn add(&mut self, code: Assembled) {
        for (start, bytes) in &code.parts {
            self.bytes.write(*start, bytes);
            self.assembled.extend(start.align_down(4).onward(4).take_while(|word| *word < start.after(bytes.len())));
        }
        self.uses.extend(code.uses);
    }

    /// Where the program ends with its new bytes.
    pub fn end(&self, program: &Executable) -> RamAddress {
        self.bytes.end().unwrap_or_default().max(program.room_start())
    }

    /// The new file, and whether its new code works only at the address that `program` was loaded to.
    pub fn apply(&self, program: &Executable, file: &[u8]) -> Result<(Vec<u8>, bool)> {
        let mut file = file.to_vec();
        let base = program.base;
        if let Some(size) = Some(self.end(program).since(program.room_start())).filter(|size| *size > 0) {
            grow(&mut file, program.room_start().after(size).0 - if program.is_relocatable { base.0 } else { 0 })
                .ok_or_else(damaged)?;
        }
        let mut wanted = Executable::load(&file, base)?.memory;
        self.bytes.apply(wanted.address, &mut wanted.bytes);
        let needs_relocations = program.is_relocatable && !self.assembled.is_empty();
        let is_pinned = needs_relocations && !self.relocate(&mut file, base, &wanted.range())?;
        match Executable::load(&file, base)?.rewrite(&mut file, &wanted)?.first() {
            Some(address) => {
                bail!(VerifyMismatch, "a relocation at {address} cannot give the patched word; undo that patch")
            }
            None => Ok((file, is_pinned)),
        }
    }

    /// Puts a new table at the end of the file. False if the program has the packed kind, which is not written.
    fn relocate(&self, file: &mut Vec<u8>, base: RamAddress, module: &std::ops::Range<RamAddress>) -> Result<bool> {
        let elf = Elf::parse(file).ok_or_else(damaged)?;
        let header_at =
            |field, size: u64, index: usize| u64::from(u32_at(file, field).unwrap_or_default()) + size * index as u64;
        // The places of each table's offset and size, in its header.
        let sections = elf.sections.iter().enumerate().filter(|(_, it)| it.kind == RELOCATIONS);
        let sections: Vec<_> =
            sections.map(|(index, it)| (header_at(32, SECTION_HEADER, index), [16, 20], it.offset, it.size)).collect();
        let programs = elf.programs.iter().enumerate().filter(|(_, it)| it.kind == RELOCATIONS);
        let programs: Vec<_> = programs
            .map(|(index, it)| (header_at(28, PROGRAM_HEADER, index), [4, 16], it.offset, it.stored_size))
            .collect();
        if elf.programs.iter().any(|it| it.kind == PACKED_RELOCATIONS) || sections.is_empty() && programs.is_empty() {
            return Ok(false);
        }
        let segment = |index: u32| base + elf.programs.get((index & 0xFF) as usize).map_or(0, |it| it.address);
        let mut table: Vec<[u32; 2]> = Vec::new();
        for (_, _, offset, size) in if sections.is_empty() { &programs } else { &sections } {
            table.extend(words(elf.stored(*offset, *size).ok_or_else(damaged)?).collect::<Vec<_>>().as_chunks().0);
        }
        let is_kept = |[offset, info]: &[u32; 2]| !self.assembled.contains(&(segment(info >> 8) + *offset));
        // A `lui` takes its carry from the low half that follows it. Without one it cannot be relocated.
        let mut has_low = false;
        let mut kept: Vec<_> = table
            .into_iter()
            .rev()
            .filter(|entry| {
                let is_high = entry[1] & 15 == Use::High as u32;
                has_low = is_high && has_low
                    || !is_high && (is_kept(entry) && entry[1] & 15 == Use::Low as u32 || has_low && !is_kept(entry));
                is_kept(entry) && (has_low || !is_high)
            })
            .collect();
        kept.reverse();
        let mut uses: Vec<_> = self.uses.iter().filter(|(_, _, to)| (module.start..=module.end).contains(to)).collect();
        uses.sort_by_key(|(at, kind, to)| (*to, *kind, *at));
        if let Some((at, ..)) = uses
            .iter()
            .find(|(_, kind, to)| *kind == Use::High && !uses.iter().any(|it| it.1 == Use::Low && it.2 == *to))
        {
            bail!(ArgsInvalid, "the hi() at {at} has no lo() of the same address, which its relocation needs");
        }
        kept.extend(uses.iter().map(|(at, kind, _)| [*at - segment(0), *kind as u32]));

        file.resize(file.len().next_multiple_of(4), 0);
        let start = file.len() as i64;
        file.extend(kept.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
        for headers in [sections, programs] {
            for (index, (header, fields, ..)) in headers.into_iter().enumerate() {
                let values = [start, if index == 0 { 8 * kept.len() as i64 } else { 0 }];
                let mut set =
                    fields.into_iter().zip(values).map(|(at, value)| Field::little(4, header + at).set(file, value));
                set.try_for_each(|done| done).ok_or_else(damaged)?;
            }
        }
        Ok(true)
    }
}

/// Makes the last segment store everything up to `end`, an address as the file has them.
fn grow(file: &mut Vec<u8>, end: u32) -> Option<()> {
    let elf = Elf::parse(file)?;
    let (index, last) =
        elf.programs.iter().enumerate().filter(|(_, it)| it.kind == LOAD).max_by_key(|(_, it)| it.address)?;
    let size = end.next_multiple_of(16).checked_sub(last.address)?;
    let at = last.offset.checked_add(last.stored_size).filter(|at| *at as usize <= file.len())?;
    let growth = (size.checked_sub(last.stored_size)? as usize).next_multiple_of(GROWTH_STEP);
    let [programs, sections] = [28, 32].map(|field| u64::from(u32_at(file, field).unwrap_or_default()));
    let own = programs + PROGRAM_HEADER * index as u64;
    let of_programs =
        (0..elf.programs.len() as u64).map(|index| programs + PROGRAM_HEADER * index + 4).filter(|it| *it != own + 4);
    let of_sections = (0..elf.sections.len() as u64).map(|index| sections + SECTION_HEADER * index + 16);
    for offset in of_programs.chain(of_sections).chain([28, 32]).collect::<Vec<_>>() {
        let field = Field::little(4, offset);
        if let Some(later) = field.get(file).filter(|value| *value >= at.into()) {
            field.set(file, later + growth as i64)?;
        }
    }
    [16, 20].into_iter().try_for_each(|field| Field::little(4, own + field).set(file, size.into()))?;
    file.splice(at as usize..at as usize, std::iter::repeat_n(0, growth));
    Some(())
}
