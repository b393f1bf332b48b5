//! `.tbl` files: `HEX=text`, `/HEX` to end a string, `*HEX` for a line break, `$HEX=text,N` for a code with arguments.

use crate::bytes::{from_hex, to_hex};
use crate::error::{Result, excerpt};
use std::collections::HashMap;

#[derive(Default)]
pub struct Table {
    pub name: String,
    entries: HashMap<Vec<u8>, Entry>,
    /// The first key of each text.
    keys: HashMap<String, Vec<u8>>,
    terminators: Vec<Vec<u8>>,
    longest_key: usize,
    pub(super) longest_text: usize,
}

#[derive(PartialEq)]
pub(super) struct Entry {
    pub text: String,
    pub arguments: usize,
}

impl Table {
    pub fn parse(name: &str, source: &str) -> Result<Self> {
        let mut table = Self { name: name.into(), ..Self::default() };
        for (line, number) in source.lines().zip(1..) {
            // Only the start is trimmed: `20= ` is the space.
            let line = line.trim_start();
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
        let entry = Entry { text: text.replace("\\n", "\n"), arguments: arguments.into() };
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
            self.keys.entry(entry.text.clone()).or_insert(key.clone());
        }
        self.longest_key = self.longest_key.max(key.len());
        self.longest_text = self.longest_text.max(entry.text.len());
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
        (1..=self.longest_text).rev().find_map(|length| Some((self.keys.get(text.get(..length)?)?.clone(), length)))
    }

    /// A table that names no end takes a zero byte that is not a character.
    pub(super) fn terminator(&self) -> Vec<u8> {
        let zero = || if self.entries.contains_key(&[0][..]) { Vec::new() } else { vec![0] };
        self.terminators.first().cloned().unwrap_or_else(zero)
    }

    /// The offset and size of the first terminator that is not inside another entry or its arguments.
    pub(super) fn find_end(&self, bytes: &[u8]) -> Option<(usize, usize)> {
        let mut at = 0;
        while at < bytes.len() {
            at += match self.entry_at(&bytes[at..]) {
                Some((key, _)) if self.terminators.iter().any(|end| end == key) => return Some((at, key.len())),
                Some((key, entry)) => key.len() + entry.arguments,
                None if self.terminators.is_empty() && bytes[at] == 0 => return Some((at, 1)),
                None => 1,
            };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Encoding;

    #[test]
    fn entries_of_every_kind_are_read() {
        let table =
            Table::parse("t", "# letters\n\n0a=A\n8140=あ\n20= \n3D==\n$F0=[colour],1\n*FE\n/FF=[end]\n").unwrap();
        let encoding = Encoding::Table(table.into());
        let (text, end) = encoding.split_string(b"\x0A\x20\x81\x40\xF0\xFF\xFE\x3D\xFF\x0A");
        assert_eq!((encoding.decode(text).as_str(), end), ("A あ[colour]{FF}\n=", Some(&b"\xFF"[..])));
    }

    #[test]
    fn an_ambiguous_line_is_named() {
        for (source, expected) in
            [("41=A\n41=B", "line 2, `41=B`: 41 is already \"A\""), ("\n\n1=A", "line 3"), ("41 = A", "spaces around")]
        {
            let cause = Table::parse("t.tbl", source).err().unwrap().cause;
            assert!(cause.contains(expected), "{cause}");
        }
    }
}
