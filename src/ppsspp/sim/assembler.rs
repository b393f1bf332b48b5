//! The everyday part of armips: enough instructions to patch the demo game, and labels.

use crate::bytes::parse_integer;
use crate::psp::mips::REGISTERS;
use std::collections::HashMap;

pub fn assemble(address: u32, source: &str) -> Result<Vec<u32>, String> {
    let mut labels = HashMap::new();
    let mut pass = |is_final: bool| {
        let mut words = Vec::new();
        for line in source.lines().filter(|line| !line.starts_with(".area") && *line != ".endarea") {
            let here = address.wrapping_add(4 * words.len() as u32);
            let (label, code) = line.split_once(':').unwrap_or(("", line));
            labels.insert(label.trim().to_owned(), here);
            let value = |text: &str| {
                parse_integer(text).map(|it| it as u32).or(labels.get(text).copied()).or((!is_final).then_some(here))
            };
            let mut parts = code.split([' ', '\t', ',', '(', ')']).filter(|part| !part.is_empty());
            if let Some(name) = parts.next() {
                let encoded = encode(name, &parts.collect::<Vec<_>>(), here, &value);
                words.extend(encoded.ok_or(format!("Could not assemble: error: Invalid MIPS opcode '{name}'"))?);
            }
        }
        Ok(words)
    };
    pass(false).and_then(|_| pass(true))
}

fn encode(name: &str, operands: &[&str], here: u32, value: &dyn Fn(&str) -> Option<u32>) -> Option<Vec<u32>> {
    let register = |at: usize| {
        REGISTERS
            .iter()
            .position(|name| operands.get(at).is_some_and(|it| it.trim_start_matches('$') == *name))
            .map(|it| it as u32)
    };
    let number = |at: usize| value(operands.get(at)?);
    let immediate = |opcode: u32, s: u32, t: u32, low: u32| opcode << 26 | s << 21 | t << 16 | low & 0xFFFF;
    let distance = |at| number(at).map(|target| target.wrapping_sub(here.wrapping_add(4)) >> 2);
    let among = |names: &str, first: u32| names.split(' ').position(|it| it == name).map(|at| first + at as u32);
    let word = match name {
        ".word" => return operands.iter().map(|it| value(it)).collect(),
        "li" | "la" => {
            let t = register(0)?;
            let constant = number(1)?;
            return Some(match constant {
                0..=0xFFFF => vec![immediate(0x0D, 0, t, constant)],
                _ => vec![immediate(0x0F, 0, t, constant.wrapping_add(0x8000) >> 16), immediate(9, t, t, constant)],
            });
        }
        "nop" => 0,
        "jr" => register(0)? << 21 | 8,
        "move" => register(1)? << 21 | register(0)? << 11 | 0x21,
        "lui" => immediate(0x0F, 0, register(0)?, number(1)?),
        "b" => immediate(4, 0, 0, distance(0)?),
        "j" | "jal" => among("j jal", 2)? << 26 | number(0)? >> 2 & 0x03FF_FFFF,
        "beq" | "bne" => immediate(among("beq bne", 4)?, register(0)?, register(1)?, distance(2)?),
        _ => match (among("addi addiu slti sltiu andi ori xori", 8), among("add addu sub subu and or xor nor", 0x20)) {
            (Some(opcode), _) => immediate(opcode, register(1)?, register(0)?, number(2)?),
            (_, Some(function)) => register(1)? << 21 | register(2)? << 16 | register(0)? << 11 | function,
            _ => immediate(
                among("lb lh lwl lw lbu lhu lwr - sb sh swl sw", 0x20)?,
                register(2)?,
                register(0)?,
                number(1)?,
            ),
        },
    };
    Some(vec![word])
}
