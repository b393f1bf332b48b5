//! A game's own encoding, as a table of codes. `@base=cp932` leaves all other bytes to another encoding or table.

use super::table_file::{self, Kind, Line};
use super::{Encoding, composed};
use crate::bytes::to_hex;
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
    /// The size of the shortest key, and of the shortest that begins with each byte.
    shortest_key: usize,
    shortest_by_lead: HashMap<u8, usize>,
    /// The bytes that end a string if the table marks none.
    zeros: Vec<u8>,
    /// The label of an entry that looks like the end of a string, if the table marks none.
    pub(super) unmarked_end: Option<String>,
    pub(super) doubts: Vec<String>,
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
        for (line, number) in table_file::unpadded(source).into_iter().zip(1..) {
            let wrong = |why: &str| error!(ConfigInvalid, "{name} line {number}, `{}`: {why}", excerpt(line, 40));
            match table_file::parse(line).map_err(wrong)? {
                Line::Entry { kind, key, text, arguments } => {
                    table.add(kind, key, text, arguments).map_err(|why| wrong(&why))?
                }
                Line::Base(base) => match named(base).map_err(|error| wrong(&error.cause))? {
                    Encoding::Table(_) if !table.entries.is_empty() => {
                        return Err(wrong("a base table must come first"));
                    }
                    Encoding::Table(base) => {
                        let inherited = base.entries.keys().cloned().collect();
                        table = Self { name: name.into(), inherited, doubts: Vec::new(), ..Self::clone(&base) };
                    }
                    standard => table.base = Some(Box::new(standard)),
                },
                Line::Switch if table.doubts.is_empty() => table.doubts.push(format!(
                    "{name} line {number} switches to another table. Such lines were skipped, so text after their \
                     codes is misread."
                )),
                Line::Switch | Line::Nothing => {}
            }
        }
        if table.entries.is_empty() && table.base.is_none() {
            return Err(error!(ConfigInvalid, "{name} has no entries").then("Write one on each line, as in `41=A`."));
        }
        table.settle();
        Ok(table)
    }

    /// Works out what the entries say as a whole.
    fn settle(&mut self) {
        self.shortest_key = self.entries.keys().map(Vec::len).min().unwrap_or(1);
        for key in self.entries.keys() {
            let shortest = self.shortest_by_lead.entry(key[0]).or_insert(key.len());
            *shortest = key.len().min(*shortest);
        }
        // Where a code can hold a zero byte, one such byte ends nothing.
        let own = if self.entries.keys().any(|key| key.contains(&0)) { self.shortest_key } else { 1 };
        self.zeros = vec![0; self.base.as_ref().map_or(own, |base| base.unit_size())];
        let texts = || self.entries.iter().map(|(key, entry)| (to_hex(key, ""), entry.text.as_str()));
        let has_no_end = self.terminators.is_empty() && self.base.is_none();
        let is_like_end = |text: &str| {
            let word = text.trim_end().trim_matches(['[', ']', '<', '>', '{', '}', '(', ')']).to_lowercase();
            word.len() < text.len() && ["end", "eos", "eot", "eom", "null", "nul", "stop"].contains(&word.as_str())
        };
        let end = texts().filter(|(_, text)| has_no_end && is_like_end(text)).min();
        let is_padded =
            |text: &str| text.chars().count() == 2 && text.ends_with(' ') && !self.keys.contains_key(text.trim_end());
        let padded = texts().filter(|(_, text)| text.trim() != "" && is_padded(text)).min();
        let name = &self.name;
        let mut doubts = Vec::new();
        if has_no_end {
            let (key, label) = end.clone().unwrap_or(("FF".into(), "[END]"));
            let effect = if self.terminator().is_empty() { "no string has one" } else { "only zero ends one" };
            doubts.push(format!(
                "{name} marks no end of a string, so {effect}. Mark it with a slash, as in `/{key}={}`.",
                label.trim_end()
            ));
        }
        doubts.extend(
            padded.map(|(key, text)| {
                format!("In {name}, the space after `{key}={}` is part of its text.", text.trim_end())
            }),
        );
        self.unmarked_end = end.map(|(_, label)| label.into());
        self.doubts.extend(doubts);
    }

    fn add(&mut self, kind: Kind, key: Vec<u8>, text: &str, arguments: usize) -> Result<(), String> {
        let written = text.replace("\\n", "\n");
        let text = if kind == Kind::LineBreak { "\n".into() } else { written.clone() };
        let mut entry = Entry { text, arguments, is_control: false };
        if kind == Kind::Code && entry.text.starts_with(char::is_alphanumeric) {
            self.bare_labels.push((entry.text.clone(), key.clone()));
            entry.text = format!("[{}]", entry.text);
        }
        // Line breaks after a label only lay out a dump.
        let label = written.trim_end_matches('\n');
        let is_label = label.len() > 2 && label.starts_with(['[', '<', '{']) && label.ends_with([']', '>', '}']);
        entry.is_control = kind != Kind::Plain || is_label;
        if self.inherited.remove(&key) {
            let old = self.entries.remove(&key).map(|old| old.text).unwrap_or_default();
            // A letter and its full-width form may share a glyph.
            if self.keys.get(&old) == Some(&key) && !are_forms_of_one(&old, &entry.text) {
                self.keys.remove(&old);
            }
        }
        if written.len() > 256 {
            return Err("the text is longer than 256 bytes".into());
        }
        if let Some(earlier) = self.entries.get(&key).filter(|earlier| **earlier != entry) {
            return Err(format!("{} is already {:?}", to_hex(&key, ""), earlier.text));
        }
        if kind == Kind::End {
            self.terminators.push(key.clone());
        }
        let spellings = if is_label { [label, &written] } else { [""; 2] };
        for text in [&entry.text, &composed(&entry.text), spellings[0], spellings[1]] {
            self.spell(text, &key);
        }
        self.longest_key = self.longest_key.max(key.len());
        self.leads.extend(self.bare_labels.last().and_then(|(label, _)| label.chars().next()));
        self.entries.insert(key, entry);
        Ok(())
    }

    fn spell(&mut self, text: &str, key: &[u8]) {
        if !text.is_empty() {
            let known = self.keys.entry(text.into()).or_insert(key.into());
            if self.inherited.contains(known) {
                *known = key.into();
            }
        }
        let mut characters = text.chars();
        self.leads.extend(characters.next().filter(|_| characters.next().is_some()));
        self.longest_text = self.longest_text.max(text.len());
    }

    /// Like `Encoding::next_character`, for bytes that no entry has. An unknown code is as long as its neighbours.
    pub(super) fn unlisted(&self, bytes: &[u8]) -> (Option<String>, usize, usize) {
        if let Some(base) = &self.base {
            return base.next_character(bytes);
        }
        // A table of Shift-JIS's pairs often leaves out its single bytes.
        let is_single =
            || bytes[0] < 0x80 && self.shortest_by_lead.keys().all(|lead| *lead >= 0x80) && self.zeros.len() == 1;
        let usual = || if self.shortest_key > 1 && is_single() { 1 } else { self.shortest_key };
        (None, self.shortest_by_lead.get(&bytes[0]).copied().unwrap_or_else(usual), 0)
    }

    /// For a font that has accents or the marks of kana as glyphs of their own.
    pub(super) fn key_by_parts(&self, character: char) -> Option<(Vec<u8>, usize)> {
        let parts: Vec<_> =
            character.nfd().map(|part| self.keys.get(&*part.encode_utf8(&mut [0; 4]))).collect::<Option<_>>()?;
        (parts.len() > 1).then(|| (parts.into_iter().flatten().copied().collect(), character.len_utf8()))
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
        let zero = || if self.entries.contains_key(&self.zeros) { Vec::new() } else { self.zeros.clone() };
        self.terminators.first().cloned().unwrap_or_else(zero)
    }

    /// The offset and size of the first terminator that is not inside another entry or its arguments.
    pub(super) fn find_end(&self, bytes: &[u8]) -> Option<(usize, usize)> {
        let mut at = 0;
        let zeros = &self.zeros;
        while at < bytes.len() {
            at += match self.entry_at(&bytes[at..]) {
                Some((key, _)) if self.terminators.iter().any(|end| end == key) => return Some((at, key.len())),
                Some((key, entry)) => key.len() + entry.arguments,
                None if self.terminators.is_empty() && bytes[at..].starts_with(zeros) => {
                    return Some((at, zeros.len()));
                }
                None => self.unlisted(&bytes[at..]).1,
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

    fn read(source: &str, bytes: &[u8]) -> String {
        let encoding = Table::of(source).unwrap();
        encoding.decode(encoding.split_string(bytes).0)
    }

    #[test]
    fn an_unknown_code_is_as_long_as_those_like_it() {
        assert_eq!(read("0041=A\n0100=あ\n/FFFF", b"\0A\x02\0\0A\x05\xFF\xFF\xFF"), "A{0200}A{05FF}");
        assert_eq!(read("4100=A", b"A\0\0\x05A\0\0\0A\0"), "A{0005}A");
        assert_eq!(read("41=A\n8840=亜\n/00", b"\x88AA\x07A\0"), "{8841}A{07}A");
        assert_eq!(read("8840=亜", b"\x88\x40\n\x89\x41\x88\x40\0\x88\x40"), "亜{0A}{8941}亜");
    }

    #[test]
    fn a_label_is_its_code_with_or_without_the_line_breaks_after_it() {
        let encoding = Table::of("41=A\n3C=<\n3E=>\n4C=L\n*FE=<L>\\n\nFD=<AL>\\n\\n\n/FF=<A>\\n\\n").unwrap();
        for text in ["A<L>A<AL><A>", "A<L>\nA<AL>\n\n<A>\n\n", "A\nA<AL>"] {
            assert_eq!(encoding.encode_line(text).unwrap(), b"A\xFEA\xFD");
        }
        assert_eq!(encoding.encode(&encoding.decode(b"<L>")).unwrap(), b"<L>");
    }

    #[test]
    fn the_lines_of_other_tools_are_read() {
        let source =
            "%0100000101000010=AB\n43<2>=C\n$F0=[at],x,y\n!F1=<[a,b]>,1,2\n$F2=[c,d]\n/<end>\n!F3=[k],<@kana>:1";
        assert_eq!(read(source, b"ABC\xF0\0\0\xF1\0\0\0\xF2\xF3\0C"), "ABC[at]{0000}[a,b]{000000}[c,d]{F3}");
        let doubts = Table::of(source).unwrap().doubts().concat();
        assert!(doubts.contains("line 7 switches") && doubts.contains("marks no end"), "{doubts}");
    }

    #[test]
    fn spaces_after_every_line_are_no_part_of_its_text() {
        let clean = "41=A\n20= \n80=A \n42=B\n/00\n";
        let columns: String = clean.replace("80=A \n", "").lines().map(|line| format!("{line:9}\n")).collect();
        for (source, text) in [
            (clean.into(), "A A B"),
            (clean.replace('\n', " \n"), "A A B"),
            (clean.replace('\n', "\t\n"), "A A B"),
            (clean.trim_end().replace('\n', "  \n"), "A A B"),
            ("41=A \n20= \n42=B \n/00 \n".into(), "A {80}B"),
            (columns, "A {80}B"),
        ] {
            assert_eq!(read(&source, b"A \x80B\0").replace("{}", "").replace("{41}", "A"), text, "{source:?}");
        }
        assert!(Table::of("41=A \n42=B\n/00").unwrap().doubts()[0].contains("after `41=A`"));
    }

    #[test]
    fn an_accent_is_one_letter_with_its_base_or_apart_as_the_table_has_it() {
        assert_eq!(Table::of("01=e\u{301}").unwrap().encode("é").unwrap(), [1]);
        assert_eq!(Table::of("01=か\n02=\u{3099}").unwrap().encode("が").unwrap(), [1, 2]);
    }

    #[test]
    fn an_ambiguous_line_is_named() {
        for (source, expected) in [
            ("41=A\n41=B", "line 2, `41=B`: 41 is already \"A\""),
            ("\n\n1=A", "line 3"),
            ("41 = A", "spaces around"),
            ("# none", "no entries"),
            ("%0100=A", "bits"),
        ] {
            let cause = Table::of(source).err().unwrap().cause;
            assert!(cause.contains(expected), "{cause}");
        }
    }
}
