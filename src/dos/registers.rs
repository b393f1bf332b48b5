//! The CPU's registers, by name.

use super::Far;

/// In the order of `pushad`, from the top of the stack.
pub const GENERAL: [&str; 8] = ["edi", "esi", "ebp", "esp", "ebx", "edx", "ecx", "eax"];
pub const SEGMENTS: [&str; 6] = ["cs", "ds", "es", "ss", "fs", "gs"];
pub const TRAP_FLAG: u16 = 0x100;
pub const INTERRUPT_FLAG: u16 = 0x200;
const FLAGS: [(&str, u16); 8] =
    [("cf", 1), ("pf", 4), ("af", 0x10), ("zf", 0x40), ("sf", 0x80), ("if", 0x200), ("df", 0x400), ("of", 0x800)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Registers {
    pub general: [u32; 8],
    pub ds: u16,
    pub es: u16,
    pub fs: u16,
    pub gs: u16,
    pub ss: u16,
    pub cs: u16,
    pub eip: u32,
    pub flags: u16,
    pub is_protected: bool,
}

/// The index in `general`, the shift and the mask of a name such as eax, ax or ah.
fn part_of(name: &str) -> Option<(usize, u32, u32)> {
    GENERAL.iter().enumerate().find_map(|(index, whole)| {
        let half = whole.strip_suffix('x').and_then(|stem| name.strip_prefix(&stem[1..]));
        match half {
            _ if name == *whole => Some((index, 0, u32::MAX)),
            _ if name == &whole[1..] => Some((index, 0, 0xFFFF)),
            Some("l") => Some((index, 0, 0xFF)),
            Some("h") => Some((index, 8, 0xFF)),
            _ => None,
        }
    })
}

impl Registers {
    fn short(&mut self, name: &str) -> Option<&mut u16> {
        Some(match name {
            "cs" => &mut self.cs,
            "ds" => &mut self.ds,
            "es" => &mut self.es,
            "fs" => &mut self.fs,
            "gs" => &mut self.gs,
            "ss" => &mut self.ss,
            "flags" | "eflags" => &mut self.flags,
            _ => return None,
        })
    }

    pub fn get(mut self, name: &str) -> Option<u32> {
        match part_of(name) {
            Some((index, shift, mask)) => Some(self.general[index] >> shift & mask),
            None if name == "ip" || name == "eip" => Some(self.eip),
            None => self.short(name).map(|value| (*value).into()),
        }
    }

    /// `None` if there is no such register, or the value does not fit it.
    pub fn set(&mut self, name: &str, value: u32) -> Option<()> {
        match part_of(name) {
            Some((.., mask)) if value > mask => return None,
            Some((index, shift, mask)) => self.general[index] = self.general[index] & !(mask << shift) | value << shift,
            None if name == "ip" || name == "eip" => {
                self.eip = Some(value).filter(|it| self.is_protected || *it <= 0xFFFF)?
            }
            None => *self.short(name)? = value.try_into().ok()?,
        }
        Some(())
    }

    /// The lower half of a register that is known to exist.
    pub fn word(&self, name: &str) -> u16 {
        self.get(name).unwrap_or_default() as u16
    }

    pub fn pc(&self) -> Far {
        Far { segment: self.cs, offset: self.eip, is_protected: self.is_protected }
    }

    pub fn jump(&mut self, to: Far) {
        (self.cs, self.eip) = (to.segment, to.offset);
    }

    pub fn top_of_stack(&self) -> Far {
        let offset = self.get(if self.is_protected { "esp" } else { "sp" }).unwrap_or_default();
        Far { segment: self.ss, offset, is_protected: self.is_protected }
    }

    pub fn move_stack(&mut self, distance: i32) {
        self.set("sp", self.top_of_stack().plus(distance).offset);
    }

    pub fn named_flags(&self) -> impl Iterator<Item = (&'static str, bool)> {
        FLAGS.map(|(name, bit)| (name, self.flags & bit != 0)).into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_register_leaves_the_rest_alone() {
        let mut registers = Registers::default();
        registers.set("ebx", 0x1122_3344).and_then(|()| registers.set("bh", 0xAB)).unwrap();
        assert_eq!(["ebx", "bx", "bl", "bp"].map(|name| registers.get(name).unwrap()), [0x1122_AB44, 0xAB44, 0x44, 0]);
        assert_eq!([("bl", 0x100), ("ds", 0x1_0000), ("sl", 0)].map(|(name, it)| registers.set(name, it)), [None; 3]);
    }
}
