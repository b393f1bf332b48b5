//! Segmented addresses, and how people write them.

use super::Registers;
use crate::bytes::{parse_integer, without_0x};
use crate::error::{Result, excerpt};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Far {
    pub segment: u16,
    /// Beyond 16 bits in real mode, it is a linear address.
    pub offset: u32,
    /// The segment is a selector.
    pub is_protected: bool,
}

impl Far {
    pub const fn new(segment: u16, offset: u16) -> Self {
        Self { segment, offset: offset as u32, is_protected: false }
    }

    /// With the least offset, so that each place has one spelling.
    pub fn of(linear: u32) -> Self {
        match u16::try_from(linear >> 4) {
            Ok(segment) => Self::new(segment, linear as u16 & 15),
            Err(_) => Self { segment: 0, offset: linear, is_protected: false },
        }
    }

    /// As memory stores a pointer.
    pub fn unpacked(pointer: u32) -> Self {
        Self::new((pointer >> 16) as u16, pointer as u16)
    }

    pub fn packed(self) -> u32 {
        u32::from(self.segment) << 16 | self.offset & 0xFFFF
    }

    pub fn linear(self) -> u32 {
        (u32::from(self.segment) << 4).saturating_add(self.offset)
    }

    pub fn canonical(self) -> Self {
        if self.is_protected { self } else { Self::of(self.linear()) }
    }

    /// A 16-bit offset wraps around, as it does in the CPU.
    pub fn plus(self, distance: i32) -> Self {
        let offset = self.offset.wrapping_add_signed(distance);
        Self { offset: if self.is_protected || self.offset > 0xFFFF { offset } else { offset & 0xFFFF }, ..self }
    }

    /// Unlike `plus`, it goes on into the next segment.
    pub fn after(self, distance: u32) -> Self {
        if self.is_protected { self.plus(distance as i32) } else { Self::of(self.linear().saturating_add(distance)) }
    }

    pub fn is_in_system(self) -> bool {
        !self.is_protected && self.linear() >= super::SYSTEM
    }

    /// For what works on real-mode addresses alone.
    pub fn real(self) -> Result<Self> {
        if self.is_protected {
            bail!(AddrInvalid, "{self} is a selector and an offset, and this needs a real-mode address");
        }
        Ok(self)
    }
}

impl fmt::Display for Far {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { is_protected: true, .. } => write!(f, "{:04X}:{:08X}", self.segment, self.offset),
            Self { offset: 0..=0xFFFF, .. } => write!(f, "{:04X}:{:04X}", self.segment, self.offset),
            _ => write!(f, "0x{:08X}", self.linear()),
        }
    }
}

/// Hex digits, with or without `0x` or `h`.
pub fn parse_hex(text: &str) -> Option<u32> {
    let text = text.trim();
    let digits = without_0x(text).unwrap_or(text.trim_end_matches(['h', 'H']));
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// An address as it was written, whose registers have their values only at a stop.
#[derive(Clone, Debug)]
pub struct Written {
    segment: Part,
    offset: Part,
    distance: i32,
    is_protected: bool,
    /// Under an extender, an offset of eight digits marks a selector even if it is small.
    has_wide_offset: bool,
}

#[derive(Clone, Debug)]
enum Part {
    Number(u32),
    Register(String),
}

impl Written {
    pub fn parse(text: &str, symbol: &dyn Fn(&str) -> Option<Far>) -> Result<Self> {
        let text = text.trim().trim_start_matches('[').trim_end_matches(']').trim();
        let wrong = || error!(AddrInvalid, "`{}` is neither SEG:OFF nor a known symbol", excerpt(text, 60));
        let (place, distance) = match text.rfind(['+', '-']).filter(|_| symbol(text).is_none()) {
            Some(sign) => {
                let digits = text[sign + 1..].trim();
                let is_hex = digits.ends_with(['h', 'H']) || without_0x(digits).is_some() || digits.len() == 1;
                if !is_hex && parse_integer(digits).is_some() {
                    bail!(
                        AddrInvalid,
                        "`{digits}` in `{}` could be hex or decimal; write 0x before it",
                        excerpt(text, 60)
                    );
                }
                let size = parse_hex(digits).and_then(|size| i32::try_from(size).ok()).ok_or_else(wrong)?;
                (text[..sign].trim(), if text[sign..].starts_with('-') { -size } else { size })
            }
            None => (text, 0),
        };
        let linear = || without_0x(place).and(parse_hex(place)).map(Far::of);
        if let Some(far) = symbol(place).or_else(linear) {
            let in_segment = far.offset.checked_add_signed(distance).and_then(|offset| offset.try_into().ok());
            let beyond = || far.linear().checked_add_signed(distance).map_or(far, Far::of);
            let far = in_segment.map_or_else(beyond, |offset| Far::new(far.segment, offset));
            let [segment, offset] = [far.segment.into(), far.offset].map(Part::Number);
            return Ok(Self { segment, offset, distance: 0, is_protected: false, has_wide_offset: false });
        }
        let (segment, offset) = place.split_once(':').ok_or_else(wrong)?;
        let part = |text: &str, most: u32| {
            let name = text.trim().to_lowercase();
            let number = parse_hex(text).filter(|number| *number <= most).map(Part::Number);
            Registers::default().get(&name).map(|_| Part::Register(name)).or(number).ok_or_else(wrong)
        };
        let has_wide_offset = offset.trim().len() == 8 && without_0x(offset.trim()).is_none();
        let (segment, offset) = (part(segment, 0xFFFF)?, part(offset, u32::MAX)?);
        let is_protected = matches!(offset, Part::Number(0x1_0000..));
        Ok(Self { segment, offset, distance, is_protected, has_wide_offset })
    }

    pub fn has_registers(&self) -> bool {
        [&self.segment, &self.offset].iter().any(|part| matches!(part, Part::Register(_)))
    }

    pub fn at(&self, registers: &Registers, has_selectors: bool) -> Far {
        let value = |part: &Part| match part {
            Part::Number(number) => *number,
            Part::Register(name) => registers.get(name).unwrap_or_default(),
        };
        let is_protected = self.is_protected
            || self.has_wide_offset && has_selectors
            || self.has_registers() && registers.is_protected;
        Far { segment: value(&self.segment) as u16, offset: value(&self.offset), is_protected }.plus(self.distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String> {
        let registers = Registers { ds: 0x800, general: [0x1_0002; 8], ..Default::default() };
        let symbol = |name: &str| (name == "score").then(|| Far::of(0x12345));
        Written::parse(text, &symbol).map(|written| written.at(&registers, false).to_string())
    }

    #[test]
    fn each_spelling_leads_to_its_place() {
        for (text, place) in [
            ("1234:0100", "1234:0100"),
            (" 0x1234:100h ", "1234:0100"),
            ("[DS:SI+4]", "0800:0006"),
            ("ds:0-2", "0800:FFFE"),
            ("score+0x10", "1234:0015"),
            ("0x12440", "1244:0000"),
            ("0x200000", "0x00200000"),
            ("AF:12340", "00AF:00012340"),
        ] {
            assert_eq!(read(text).unwrap(), place);
        }
    }

    #[test]
    fn what_is_unclear_is_refused() {
        for text in ["", "1234", "12345:0", "1:2:3", "g:0", "lives", "score+10", "0:+1", "0:0+"] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn eight_digits_mark_a_selector_in_every_spelling_and_a_symbol_keeps_its_segment() {
        let at = |text, has_selectors| {
            let symbol = |name: &str| (name == "draw").then_some(Far::new(0x1000, 0x2430));
            Written::parse(text, &symbol).unwrap().at(&Registers::default(), has_selectors).to_string()
        };
        for text in ["00AF:00001238", "00AF:00001234+4", "[00AF:00001238]"] {
            assert_eq!([at(text, true), at(text, false)], ["00AF:00001238", "00AF:1238"]);
        }
        assert_eq!([at("draw+0x10", false), at("draw+0x10000", false)], ["1000:2440", "2243:0000"]);
    }
}
