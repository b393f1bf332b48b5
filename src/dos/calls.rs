//! Puts a call of DOS or the BIOS into words.

use super::{Far, Memory, Registers};
use crate::error::{Result, excerpt};
use crate::text::Encoding;

/// Each line has the vector, AH (or AX for the mouse), and what it does. `{dx}` is a register, `{name}` the string at
/// DS:DX, and `{text}` the same up to a dollar sign.
const KNOWN: &str = include_str!("calls.txt");
const MOUSE: u8 = 0x33;

pub fn describe(memory: &mut impl Memory, vector: u8, registers: &Registers) -> Result<String> {
    let function = registers.word(if vector == MOUSE { "ax" } else { "ah" });
    let meaning = |key: String| KNOWN.lines().find_map(|line| line.strip_prefix(&key));
    let mut words = format!("int {vector:02X}");
    let known = match meaning(format!("{vector:02X} ** ")) {
        None => {
            words += &format!(" {}={function:02X}", if vector == MOUSE { "ax" } else { "ah" });
            meaning(format!("{vector:02X} {function:02X} "))
        }
        whole => whole,
    };
    words.extend(known.map(|_| ": "));
    for (index, piece) in known.unwrap_or_default().split(['{', '}']).enumerate() {
        words += &match piece {
            _ if index % 2 == 0 => piece.into(),
            "name" | "name_at_si" | "text" => {
                let offset = registers.word(if piece == "name_at_si" { "si" } else { "dx" });
                let bytes = memory.read(Far::new(registers.ds, offset), 128)?;
                let end = if piece == "text" { b'$' } else { 0 };
                let string = bytes.split(|byte| *byte == end).next().unwrap_or_default();
                format!("\"{}\"", excerpt(&Encoding::Cp437.decode(string), 100))
            }
            register if register.ends_with(['l', 'h']) => format!("{:02X}", registers.word(register)),
            register => format!("{:04X}", registers.word(register)),
        };
    }
    Ok(words)
}
