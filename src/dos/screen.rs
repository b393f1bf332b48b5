//! The text screen, as the BIOS describes it.

use super::{Far, Memory};
use crate::error::Result;
use crate::text::Encoding;

/// What a PC shows for the bytes below 32.
const SYMBOLS: &str = " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼";

pub struct TextScreen {
    pub columns: usize,
    pub rows: Vec<String>,
    pub cursor: [u8; 2],
}

pub fn mode(memory: &mut impl Memory) -> Result<u8> {
    memory.number(Far::new(0x40, 0x49), 1).map(|mode| mode as u8 & 0x7F)
}

/// `None` in a graphics mode.
pub fn text(memory: &mut impl Memory, encoding: &Encoding) -> Result<Option<TextScreen>> {
    let segment = match mode(memory)? {
        0..=3 => 0xB800,
        7 => 0xB000,
        _ => return Ok(None),
    };
    let columns = usize::from(memory.word(Far::new(0x40, 0x4A))?).clamp(1, 132);
    let rows = (memory.number(Far::new(0x40, 0x84), 1)? as usize + 1).clamp(25, 60);
    let page = memory.number(Far::new(0x40, 0x62), 1)? as u16 & 7;
    let cursor = memory.word(Far::new(0x40, 0x50 + 2 * page))?.to_le_bytes();
    let start = Far::new(segment, memory.word(Far::new(0x40, 0x4E))? & 0x7FFF);
    let row = |cells: &[u8]| {
        let bytes = Vec::from_iter(cells.iter().copied().step_by(2));
        let mut text = String::new();
        for run in bytes.chunk_by(|one, other| (*one < 32) == (*other < 32)) {
            match run[0] {
                0..32 => text.extend(run.iter().filter_map(|byte| SYMBOLS.chars().nth((*byte).into()))),
                _ => text += &encoding.decode(run).replace("{7F}", "⌂").replace("{7B}", "{"),
            }
        }
        text.trim_end().to_owned()
    };
    let rows = memory.read(start, 2 * columns * rows)?.chunks(2 * columns).map(row).collect();
    Ok(Some(TextScreen { columns, rows, cursor }))
}
