//! Conditions such as `word[score] > 5 && al == 0x1B`.

use super::address::{Written, parse_hex};
use super::{Far, Memory, Registers};
use crate::bytes::parse_integer;
use crate::error::{Result, excerpt};
use std::cmp::Ordering::{self, Equal, Greater, Less};

const RELATIONS: [(&str, &[Ordering]); 7] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
    ("=", &[Equal]),
];

#[derive(Clone)]
pub struct Condition {
    pub text: String,
    /// It holds if all the comparisons of any of these do.
    alternatives: Vec<Vec<Comparison>>,
}

#[derive(Clone)]
struct Comparison(Operand, &'static [Ordering], Operand);

#[derive(Clone)]
enum Operand {
    Number(u32),
    Register(String),
    Memory(Written, usize),
}

impl Condition {
    pub fn parse(text: &str, symbol: &dyn Fn(&str) -> Option<Far>) -> Result<Self> {
        let comparison = |text: &str| {
            let sides = RELATIONS.iter().find_map(|(sign, orders)| Some((text.split_once(sign)?, *orders)));
            let ((left, right), orders) = sides.ok_or_else(|| wrong(text, "compares nothing"))?;
            Ok(Comparison(Operand::parse(left, symbol)?, orders, Operand::parse(right, symbol)?))
        };
        let alternatives =
            text.split("||").map(|all| all.split("&&").map(comparison).collect()).collect::<Result<_>>()?;
        Ok(Self { text: text.into(), alternatives })
    }

    pub fn has_registers(&self) -> bool {
        self.alternatives.iter().flatten().flat_map(|Comparison(left, _, right)| [left, right]).any(|it| match it {
            Operand::Number(_) => false,
            Operand::Register(_) => true,
            Operand::Memory(place, _) => place.has_registers(),
        })
    }

    pub fn holds(&self, memory: &mut impl Memory, registers: &Registers) -> Result<bool> {
        for comparisons in &self.alternatives {
            let mut all_hold = true;
            for Comparison(left, orders, right) in comparisons {
                all_hold =
                    all_hold && orders.contains(&left.value(memory, registers)?.cmp(&right.value(memory, registers)?));
            }
            if all_hold {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn wrong(text: &str, why: &str) -> crate::error::Error {
    error!(ArgsInvalid, "`{}` {why}", excerpt(text.trim(), 60))
        .then("Compare registers, numbers and byte[], word[] or dword[], joined by && or ||: word[ds:0200] > 0x1B.")
}

impl Operand {
    fn parse(text: &str, symbol: &dyn Fn(&str) -> Option<Far>) -> Result<Self> {
        let (text, name) = (text.trim(), text.trim().to_lowercase());
        if let Some((width, place)) = text.strip_suffix(']').and_then(|it| it.split_once('[')) {
            let size = ["byte", "word", "dword"].iter().position(|it| width.trim().eq_ignore_ascii_case(it));
            let size = size.ok_or_else(|| wrong(text, "does not say how much to read"))?;
            return Ok(Self::Memory(Written::parse(place, symbol)?, 1 << size));
        }
        if Registers::default().get(&name).is_some() {
            return Ok(Self::Register(name));
        }
        // Registers are shown in hex with leading zeros, and `0100` copied from one is not a hundred.
        if name.len() > 1 && name.starts_with('0') && name.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(wrong(text, "could be hex or decimal"));
        }
        let number =
            if name.ends_with('h') { parse_hex(text) } else { parse_integer(text).and_then(|it| it.try_into().ok()) };
        number.map(Self::Number).ok_or_else(|| wrong(text, "is no register, number or place"))
    }

    fn value(&self, memory: &mut impl Memory, registers: &Registers) -> Result<u32> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Register(name) => Ok(registers.get(name).unwrap_or_default()),
            Self::Memory(place, size) => memory.number(place.at(registers, memory.has_selectors()), *size),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str) -> Result<bool> {
        let registers = Registers { general: [0x102; 8], ..Default::default() };
        Condition::parse(text, &|_| None)?.holds(&mut vec![1, 2, 3], &registers)
    }

    #[test]
    fn and_binds_more_tightly_than_or() {
        assert!(holds("word[0:1] == 0x302 && AH = 1 && al <= 2h").unwrap());
        assert!(holds("ax > 258 && 1 == 2 || byte[0:0] != 0").unwrap());
        assert!(!holds("ax > 258 || 1 == 1 && byte[ds:al] < 3").unwrap());
    }

    #[test]
    fn what_is_unclear_is_refused() {
        for text in ["", "ax", "ax == 0100", "[0:0] == 1", "ax == 3D", "ax == -1", "(ax == 1)"] {
            assert!(holds(text).is_err(), "{text}");
        }
    }
}
