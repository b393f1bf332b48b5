//! `.tbl` files: `HEX=text`, `/HEX` to end a string, `*HEX` for a line break, `$HEX=text,N` for a code with arguments.
//! `@base=cp932` leaves all other bytes to another encoding or table.

use super::Encoding;
use crate::bytes::{from_hex, to_hex};
use crate::error::{Result, excerpt};
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Default)]
pub struct Table {
    pub name: String,
    entries: HashMap<Vec<u8>, Entry>,
    /// The first key of each text.
    keys: HashMap<String, Vec<u8>>,
    /// Control codes whose label is a bare word, which is shown in brackets so that no translation has it by chance.
    bare_labels: Vec<(String, Vec<u8>)>,
    pub(super) base: Option<Box<Encoding>>,
    terminators: Vec<Vec<u8>>,
    longest_key: usize,
    pub(super) longest_text: usize,
    /// The first characters of texts that have more.
    pub(super) leads: HashSet<char>,
    /// The keys of the table that this one is based on, which it may give other texts.
    inherited: HashSet<Vec<u8>>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub text: String,
    pub arguments: usize,
    pub is_control: bool,
}

impl Table {
    /// `named` gives the encoding that `@base` names.
    pub fn parse(name: &str, source: &str, named: &dyn Fn(&str) -> Result<Encoding>) -> Result<Self> {
        let mut table = Self { name: name.into(), ..Self::default() };
        for (line, number) in source.lines().zip(1..) {
            // Only the start is trimmed: `20= ` is the space.
            let line = line.trim_start();
            if let Some(base) = line.strip_prefix("@base=") {
                let wrong = |why: &str| error!(ConfigInvalid, "{name} line {number}: {why}");
                match named(base.trim()).map_err(|error| wrong(&error.cause))? {
                    Encoding::Table(_) if !table.entries.is_empty() => {
                        return Err(wrong("a base table must come first"));
                    }
                    Encoding::Table(base) => {
                        let inherited = base.entries.keys().cloned().collect();
                        table = Self { name: name.into(), inherited, ..Self::clone(&base) };
                    }
                    standard => table.base = Some(Box::new(standard)),
                }
            }
            if line.is_empty() || line.starts_with(['#', ';', '(', '[', '{', '@']) || line.starts_with("//") {
                continue;
            }
            table
                .add(line)
                .map_err(|why| error!(ConfigInvalid, "{name} line {number}, `{}`: {why}", excerpt(line, 40)))?;
        }
        Ok(table)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let mark = line.chars().next().filter(|mark| "/*$".contains(*mark));
        let body = &line[usize::from(mark.is_some())..];
        let (digits, text) = body.split_once('=').or(mark.map(|_| (body, ""))).ok_or("an entry is HEX=text")?;
        let key = from_hex(digits)
            .filter(|key| (1..=8).contains(&key.len()))
            .ok_or("the key is not 1 to 8 pairs of hex digits")?;
        if digits.ends_with(' ') && text.len() > 1 && text.starts_with(' ') {
            return Err("spaces around = could be part of the text; remove them".into());
        }
        let (text, arguments) = match (mark, text.rsplit_once(',')) {
            (Some('*'), _) => ("\n", 0),
            (Some('$'), Some((label, count))) => {
                (label, count.trim().parse::<u8>().map_err(|_| "the argument count is no number")?)
            }
            _ => (text, 0),
        };
        let mut entry = Entry { text: text.replace("\\n", "\n"), arguments: arguments.into(), is_control: false };
        if mark == Some('$') && entry.text.starts_with(char::is_alphanumeric) {
            self.bare_labels.push((entry.text.clone(), key.clone()));
            entry.text = format!("[{}]", entry.text);
        }
        let is_bracketed =
            entry.text.len() > 2 && entry.text.starts_with(['[', '<', '{']) && entry.text.ends_with([']', '>', '}']);
        entry.is_control = mark.is_some() || is_bracketed;
        if self.inherited.remove(&key) {
            let old = self.entries.remove(&key).map(|old| old.text).unwrap_or_default();
            // A letter and its full-width form may share a glyph.
            if self.keys.get(&old) == Some(&key) && !are_forms_of_one(&old, &entry.text) {
                self.keys.remove(&old);
            }
        }
        if entry.text.len() > 256 {
            return Err("the text is longer than 256 bytes".into());
        }
        if let Some(earlier) = self.entries.get(&key).filter(|earlier| **earlier != entry) {
            return Err(format!("{} is already {:?}", to_hex(&key, ""), earlier.text));
        }
        if mark == Some('/') {
            self.terminators.push(key.clone());
        }
        if !entry.text.is_empty() {
            let known = self.keys.entry(entry.text.clone()).or_insert(key.clone());
            if self.inherited.contains(known) {
                known.clone_from(&key);
            }
        }
        let mut characters = entry.text.chars();
        self.leads.extend(characters.next().filter(|_| characters.next().is_some()));
        self.longest_key = self.longest_key.max(key.len());
        self.longest_text = self.longest_text.max(entry.text.len());
        self.leads.extend(self.bare_labels.last().and_then(|(label, _)| label.chars().next()));
        self.entries.insert(key, entry);
        Ok(())
    }

    pub(super) fn entry_at<'a>(&self, bytes: &'a [u8]) -> Option<(&'a [u8], &Entry)> {
        (1..=self.longest_key)
            .rev()
            .filter_map(|size| bytes.get(..size))
            .find_map(|key| Some((key, self.entries.get(key)?)))
    }

    /// The key of the longest entry that `text` starts with, and that entry's length.
    pub(super) fn key_for(&self, text: &str) -> Option<(Vec<u8>, usize)> {
        // Before its arguments, a bare label can be nothing else.
        let has_arguments = |key: &Vec<u8>| self.entries[key].arguments > 0;
        let mut bare = self
            .bare_labels
            .iter()
            .filter(|(label, _)| text.strip_prefix(label).is_some_and(|rest| rest.starts_with('{')));
        if let Some((label, key)) = bare.find(|(_, key)| has_arguments(key)) {
            return Some((key.clone(), label.len()));
        }
        (1..=self.longest_text.min(text.len()))
            .rev()
            .find_map(|length| Some((self.keys.get(text.get(..length)?)?.clone(), length)))
    }

    /// Whether the bytes that the base has for this character now stand for something else.
    pub(super) fn shadows(&self, bytes: &[u8], character: char) -> bool {
        let is_other = |entry: &Entry| !are_forms_of_one(character.encode_utf8(&mut [0; 4]), &entry.text);
        !character.is_control() && self.entries.get(bytes).is_some_and(is_other)
    }

    /// For sheets that were dumped before labels had brackets. `None` if it would read them no differently.
    pub(super) fn with_bare_labels(&self) -> Option<Self> {
        let mut table = (!self.bare_labels.is_empty()).then(|| self.clone())?;
        self.bare_labels.iter().for_each(|(label, key)| _ = table.keys.entry(label.clone()).or_insert(key.clone()));
        Some(table)
    }

    /// A table that names no end takes a zero byte that is not a character.
    pub(super) fn terminator(&self) -> Vec<u8> {
        let zeros = vec![0; self.base.as_ref().map_or(1, |base| base.unit_size())];
        let zero = || if self.entries.contains_key(&zeros) { Vec::new() } else { zeros.clone() };
        self.terminators.first().cloned().unwrap_or_else(zero)
    }

    /// The offset and size of the first terminator that is not inside another entry or its arguments.
    pub(super) fn find_end(&self, bytes: &[u8]) -> Option<(usize, usize)> {
        let mut at = 0;
        let zeros = &[0; 2][..self.base.as_ref().map_or(1, |base| base.unit_size())];
        while at < bytes.len() {
            at += match self.entry_at(&bytes[at..]) {
                Some((key, _)) if self.terminators.iter().any(|end| end == key) => return Some((at, key.len())),
                Some((key, entry)) => key.len() + entry.arguments,
                None if self.terminators.is_empty() && bytes[at..].starts_with(zeros) => {
                    return Some((at, zeros.len()));
                }
                None => self.base.as_ref().map_or(1, |base| base.next_character(&bytes[at..]).1),
            };
        }
        None
    }
}

fn are_forms_of_one(one: &str, other: &str) -> bool {
    one.nfkc().eq(other.nfkc())
}

#[cfg(test)]
impl Table {
    pub fn of(source: &str) -> Result<Encoding> {
        let named = |name: &str| Encoding::named(name).map_or_else(|| Self::of("41=A\n42=B\n/FF"), Ok);
        Ok(Encoding::Table(Self::parse("t.tbl", source, &named)?.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_whose_code_was_given_to_another_cannot_be_written() {
        let over_standard = Table::of("@base=cp932\n8D60=é\n8260=A").unwrap();
        assert_eq!(over_standard.encode("éAＡ").unwrap(), b"\x8D\x60\x82\x60\x82\x60");
        assert!(over_standard.encode("港").is_err());
        let over_table = Table::of("@base=other\n41=é\n50=B").unwrap();
        assert_eq!((over_table.encode("éB").unwrap(), over_table.terminator()), (vec![0x41, 0x50], vec![0xFF]));
        assert!(over_table.encode("A").is_err());
    }

    #[test]
    fn entries_of_every_kind_are_read() {
        let encoding = Table::of("# letters\n\n0a=A\n8140=あ\n20= \n3D==\n$F0=[colour],1\n*FE\n/FF=[end]\n").unwrap();
        let (text, end) = encoding.split_string(b"\x0A\x20\x81\x40\xF0\xFF\xFE\x3D\xFF\x0A");
        assert_eq!((encoding.decode(text).as_str(), end), ("A あ[colour]{FF}\n=", Some(&b"\xFF"[..])));
    }

    #[test]
    fn a_control_code_keeps_its_zero_argument_and_no_word_passes_for_it() {
        let encoding = Table::of("@base=cp932\n$02=colour,1\n$03=wait\n5C=¥").unwrap();
        let (text, _) = encoding.split_string(b"\x02\0\x83\x5Ca\x03\x5C\0b");
        assert_eq!(encoding.decode(text), "[colour]{00}ソa[wait]¥");
        assert_eq!(encoding.encode("A colourful wait").unwrap(), b"A colourful wait");
        assert_eq!(encoding.encode("[colour]{01}colour{00}").unwrap(), b"\x02\x01\x02\0");
        assert_eq!(encoding.as_dumped("await", b"a\x03").encode("bwait").unwrap(), b"b\x03");
        assert_eq!(encoding.as_dumped("a[wait]", b"a\x03").encode("bwait").unwrap(), b"bwait");
    }

    #[test]
    fn an_ambiguous_line_is_named() {
        for (source, expected) in
            [("41=A\n41=B", "line 2, `41=B`: 41 is already \"A\""), ("\n\n1=A", "line 3"), ("41 = A", "spaces around")]
        {
            let cause = Table::of(source).err().unwrap().cause;
            assert!(cause.contains(expected), "{cause}");
        }
    }
}
