//! PPSSPP's expressions: C operators over 32 bits, with hexadecimal as the default base.

use super::machine::Machine;
use crate::bytes::{little_endian, without_0x};
use crate::psp::mips::REGISTERS;

/// From the loosest binding to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const DEEPEST: u32 = 400;

pub enum Expression {
    Number(u32),
    Register(usize),
    State(fn(&Machine) -> u32),
    Memory(Box<Self>, Box<Self>),
    Binary(&'static str, Box<Self>, Box<Self>),
}

impl Expression {
    pub fn parse(mut source: &str) -> Result<Self, String> {
        let expression = Self::level(&mut source, 0, 0)?;
        if source.trim().is_empty() { Ok(expression) } else { Err("Invalid expression".into()) }
    }

    fn level(source: &mut &str, level: usize, depth: u32) -> Result<Self, String> {
        let Some(operators) = LEVELS.get(level) else { return Self::operand(source, depth) };
        let mut left = Self::level(source, level + 1, depth + 1)?;
        loop {
            let rest = source.trim_start();
            let longest =
                LEVELS.iter().flat_map(|all| *all).filter(|it| rest.starts_with(**it)).max_by_key(|it| it.len());
            let Some(operator) = longest.filter(|it| operators.contains(it)) else { return Ok(left) };
            *source = &rest[operator.len()..];
            left = Self::Binary(operator, left.into(), Self::level(source, level + 1, depth + 1)?.into());
        }
    }

    fn operand(source: &mut &str, depth: u32) -> Result<Self, String> {
        fn eat(source: &mut &str, sign: char) -> bool {
            source.trim_start().strip_prefix(sign).map(|rest| *source = rest).is_some()
        }
        if depth > DEEPEST {
            return Err("Expression too deep".into());
        }
        for (sign, operator, left) in [('-', "-", 0), ('~', "^", !0), ('!', "==", 0)] {
            if eat(source, sign) {
                return Ok(Self::Binary(operator, Self::Number(left).into(), Self::operand(source, depth + 1)?.into()));
            }
        }
        for (open, close) in [('(', ')'), ('[', ']')] {
            if eat(source, open) {
                let inner = Self::level(source, 0, depth)?;
                let size =
                    if open == '[' && eat(source, ',') { Self::level(source, 0, depth)? } else { Self::Number(4) };
                let whole = if open == '[' { Self::Memory(inner.into(), size.into()) } else { inner };
                return if eat(source, close) { Ok(whole) } else { Err("Parenthesis not closed".into()) };
            }
        }
        let rest = source.trim_start();
        let word;
        (word, *source) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()));
        Ok(match word.to_lowercase().as_str() {
            "" => return Err("Not enough arguments".into()),
            "pc" => Self::State(|machine| machine.cpu.pc),
            "usec" => Self::State(|machine| machine.usec() as u32),
            "ticks" => Self::State(|machine| machine.ticks as u32),
            "threadid" => Self::State(|machine| machine.kernel.current_thread),
            word => match REGISTERS.iter().position(|name| *name == word) {
                Some(register) => Self::Register(register),
                None if word.starts_with(|c: char| c.is_ascii_digit()) => Self::Number(
                    u32::from_str_radix(without_0x(word).unwrap_or(word), 16)
                        .map_err(|_| format!("Invalid number \"{word}\""))?,
                ),
                None => return Err(format!("Invalid symbol \"{word}\"")),
            },
        })
    }

    pub fn value(&self, machine: &Machine) -> Result<u32, String> {
        Ok(match self {
            Self::Number(number) => *number,
            Self::Register(register) => machine.cpu.general[*register],
            Self::State(read) => read(machine),
            Self::Memory(address, size) => {
                little_endian(machine.bytes(address.value(machine)?, size.value(machine)?.min(4)))
            }
            Self::Binary(operator, a, b) => {
                let a = a.value(machine)?;
                let b = b.value(machine)?;
                match *operator {
                    "-" => a.wrapping_sub(b),
                    ">=" => (a >= b).into(),
                    "||" => (a != 0 || b != 0).into(),
                    "&&" => (a != 0 && b != 0).into(),
                    "|" => a | b,
                    "^" => a ^ b,
                    "&" => a & b,
                    "==" => (a == b).into(),
                    "!=" => (a != b).into(),
                    "<=" => (a <= b).into(),
                    "<" => (a < b).into(),
                    ">" => (a > b).into(),
                    "<<" => a.wrapping_shl(b),
                    ">>" => a.wrapping_shr(b),
                    "+" => a.wrapping_add(b),
                    "*" => a.wrapping_mul(b),
                    "/" => a.checked_div(b).ok_or("Division by zero")?,
                    _ => a.checked_rem(b).ok_or("Modulo by zero")?,
                }
            }
        })
    }
}
