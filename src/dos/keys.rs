//! The keys of a US keyboard, as scan codes of set 1.

use crate::error::{Result, excerpt, suggestion};

/// By code, from 1 on.
const PLAIN: &str = "esc 1 2 3 4 5 6 7 8 9 0 minus equals backspace tab q w e r t y u i o p leftbracket rightbracket enter \
                     leftctrl a s d f g h j k l semicolon quote grave leftshift backslash z x c v b n m comma period slash \
                     rightshift kpmultiply leftalt space capslock f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 numlock scrolllock kp7 kp8 \
                     kp9 kpminus kp4 kp5 kp6 kpplus kp1 kp2 kp3 kp0 kpperiod sysrq - - f11 f12";
/// Each sends E0 and then the code of the key after it.
const EXTENDED: &str = "kpenter enter rightctrl leftctrl kpdivide slash printscreen kpmultiply rightalt leftalt home kp7 up \
                        kp8 pageup kp9 left kp4 right kp6 end kp1 down kp2 pagedown kp3 insert kp0 delete kpperiod";
const OTHER_NAMES: [(&str, &str); 5] =
    [("escape", "esc"), ("return", "enter"), ("shift", "leftshift"), ("ctrl", "leftctrl"), ("alt", "leftalt")];
/// What the keys from code 1 on type, alone and with Shift.
const TYPED: [&str; 2] = [
    "\x1B1234567890-=\x08\tqwertyuiop[]\n\0asdfghjkl;'`\0\\zxcvbnm,./\0\0\0 ",
    "\0!@#$%^&*()_+\0\0QWERTYUIOP{}\0\0ASDFGHJKL:\"~\0|ZXCVBNM<>?",
];
const RELEASED: u8 = 0x80;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Key {
    Plain(u8),
    Extended(u8),
    Pause,
}

pub const SHIFT: Key = Key::Plain(0x2A);

fn code_of(name: &str) -> Option<u8> {
    PLAIN.split_whitespace().position(|known| known == name && name != "-").map(|index| index as u8 + 1)
}

impl Key {
    pub fn named(given: &str) -> Result<Self> {
        let name = given.trim().to_lowercase();
        let name = OTHER_NAMES.iter().find(|(other, _)| *other == name).map_or(&*name, |(_, own)| own);
        let extended = Vec::from_iter(EXTENDED.split_whitespace());
        let twin = extended.chunks(2).find(|pair| pair[0] == name).and_then(|pair| code_of(pair[1]));
        let key =
            code_of(name).map(Self::Plain).or(twin.map(Self::Extended)).or((name == "pause").then_some(Self::Pause));
        key.ok_or_else(|| {
            let hint = suggestion(name, PLAIN.split_whitespace().chain(extended));
            error!(ArgsInvalid, "there is no key `{}`{hint}", excerpt(given, 32))
        })
    }

    /// The key that types a character, and whether it needs Shift.
    pub fn typing(character: char) -> Result<(Self, bool)> {
        let in_row = |(row, is_shifted): (&str, bool)| Some((Self::Plain(row.find(character)? as u8 + 1), is_shifted));
        let found = TYPED.into_iter().zip([false, true]).filter(|_| character != '\0').find_map(in_row);
        found.ok_or_else(|| error!(ArgsInvalid, "no key of a US keyboard types {character:?}"))
    }

    pub fn codes(self, is_down: bool) -> Vec<u8> {
        let state = if is_down { 0 } else { RELEASED };
        match self {
            Self::Plain(code) => vec![code | state],
            Self::Extended(code) => vec![0xE0, code | state],
            Self::Pause if is_down => vec![0xE1, 0x1D, 0x45, 0xE1, 0x9D, 0xC5],
            Self::Pause => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_characters_have_the_codes_of_a_real_keyboard() {
        let codes = |name| Key::named(name).unwrap().codes(true);
        assert_eq!(["Enter", "space", "f1", "f12", "up"].map(codes).concat(), [0x1C, 0x39, 0x3B, 0x58, 0xE0, 0x48]);
        let typed = ['a', '?', ' ', '"', '\n'].map(|character| Key::typing(character).unwrap());
        assert_eq!(
            typed,
            [(0x1E, false), (0x35, true), (0x39, false), (0x28, true), (0x1C, false)]
                .map(|(code, shift)| (Key::Plain(code), shift))
        );
    }
}
