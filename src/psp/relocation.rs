//! The two relocation formats of PRX files. `bases` is where each segment was loaded.

use crate::bytes::{u16_at, words};
use crate::memory::{RamAddress, Span};
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
enum Field {
    Word,
    Jump,
    High { low: i16 },
    Low,
}

fn relocate(memory: &mut Span, address: RamAddress, field: Field, base: u32) -> Option<&mut [u8; 4]> {
    let stored = memory.word_mut(address)?;
    let word = u32::from_le_bytes(*stored);
    let (mask, value) = match field {
        Field::Word => (!0, word.wrapping_add(base)),
        Field::Jump => (0x03FF_FFFF, word.wrapping_add(base >> 2)),
        Field::High { low } => {
            (0xFFFF, (word << 16).wrapping_add(low as u32).wrapping_add(base).wrapping_add(0x8000) >> 16)
        }
        Field::Low => (0xFFFF, word.wrapping_add(base)),
    };
    *stored = (word & !mask | value & mask).to_le_bytes();
    Some(stored)
}

/// Pairs of offset and info words. `pointers` gets the address of each whole word that is relocated.
pub fn apply(memory: &mut Span, table: &[u8], bases: &[u32], pointers: &mut BTreeSet<RamAddress>) {
    let base = |index: u32| bases.get((index & 0xFF) as usize).copied().unwrap_or_default();
    let entries: Vec<u32> = words(table).collect();
    // Backwards, so that each `lui` meets the low half that follows it as it was stored.
    let mut low = 0;
    for [offset, info] in entries.as_chunks().0.iter().rev() {
        let address = RamAddress(*offset) + base(info >> 8);
        let field = match info & 15 {
            2 => Field::Word,
            4 => Field::Jump,
            5 => Field::High { low },
            1 | 6 => Field::Low,
            _ => continue,
        };
        if matches!(field, Field::Low) {
            low = memory.word(address).unwrap_or_default() as i16;
        }
        pointers.extend(matches!(field, Field::Word).then_some(address));
        relocate(memory, address, field, base(info >> 16));
    }
}

/// The compact stream of later firmware: 16-bit commands whose fields index two small tables.
pub fn apply_packed(memory: &mut Span, table: &[u8], bases: &[u32], pointers: &mut BTreeSet<RamAddress>) -> Option<()> {
    let flag_bits = u32::from(*table.get(2)?);
    let kind_bits = u32::from(*table.get(3)?);
    let segment_bits = bases.len().next_power_of_two().ilog2().max(1);
    let header_bits = Some(flag_bits + segment_bits + kind_bits).filter(|bits| *bits < 16)?;
    let flags = table.get(4..)?;
    let kinds = flags.get(usize::from(*flags.first()?)..)?;
    let mut stream =
        kinds.get(usize::from(*kinds.first()?)..)?.chunks_exact(2).filter_map(|half| u16_at(half, 0).map(u32::from));
    let mut segment_start = 0;
    let mut offset = 0u32;
    let mut low = 0;
    let mut last_kind = 0;
    while let Some(command) = stream.next() {
        let field = |from: u32, bits: u32| (command >> from & ((1 << bits) - 1)) as usize;
        let flag = *flags.get(field(0, flag_bits))?;
        let base = *bases.get(field(flag_bits, segment_bits))?;
        let signed = (command as i16 >> header_bits) as u32;
        offset = match flag & 7 {
            0 => command >> (flag_bits + segment_bits),
            1 => offset.wrapping_add(signed),
            3 => offset.wrapping_add(signed << 16 | stream.next()?),
            4 | 5 => stream.next()? | stream.next()? << 16,
            _ => return None,
        };
        if flag & 1 == 0 {
            segment_start = base;
            continue;
        }
        low = match flag & 0x38 {
            0x08 if last_kind == 4 => low,
            0x10 => stream.next()? as i16,
            _ => 0,
        };
        let kind = *kinds.get(field(flag_bits + segment_bits, kind_bits))?;
        let field = match kind {
            2 => Field::Word,
            3 | 6 | 7 => Field::Jump,
            4 => Field::High { low },
            1 | 5 => Field::Low,
            _ => continue,
        };
        last_kind = kind;
        let address = RamAddress(segment_start) + offset;
        pointers.extend(matches!(field, Field::Word).then_some(address));
        let stored = relocate(memory, address, field, base)?;
        // These two also say whether the word is a `j` or a `jal`.
        if kind >= 6 {
            stored[3] = stored[3] & 3 | (kind - 4) << 2;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_high_half_pairs_with_the_next_low_half_past_other_relocations() {
        let stored = [0x3C04_0001, 0x3C05_0001, 0x0C00_0010, 0x2484_7000];
        let mut memory = Span { address: RamAddress(0x0880_4000), bytes: stored.map(u32::to_le_bytes).concat() };
        let table = [0, 5, 4, 5, 8, 4, 12, 6].map(u32::to_le_bytes).concat();
        apply(&mut memory, &table, &[0x0880_4000], &mut BTreeSet::new());
        assert_eq!(Vec::from_iter(words(&memory.bytes)), [0x3C04_0882, 0x3C05_0882, 0x0E20_1010, 0x2484_B000]);
    }
}
