//! Tells which lines are among the strings that a game was seen to draw.

use super::script::Script;
use super::typeset::{Kind, Piece, Typesetting};
use crate::call::Call;
use crate::error::Result;
use crate::project::Project;
use crate::text::Encoding;
use aho_corasick::AhoCorasick;
use std::collections::{HashMap, HashSet};

/// Fewer bytes than this are in too many strings to tell a line by.
const TELLING: usize = 6;

/// The indices of a part and of an entry.
pub type Row = (usize, usize);

#[derive(Default)]
pub struct Played<'s> {
    pub shown: HashSet<Row>,
    /// Those of them whose text another line has too, so that it may have been that one.
    pub doubtful: HashSet<Row>,
    /// What was drawn and is no line.
    pub unknown: Vec<&'s [u8]>,
}

/// A line is known by all of it, by one of its rows, or by its longest stretch that the game does not fill in.
#[derive(Default)]
struct Index([HashMap<Vec<u8>, HashSet<Row>>; 3]);

impl Index {
    fn add(&mut self, row: Row, pieces: &[Piece], encode: &dyn Fn(&[Piece]) -> Option<Vec<u8>>) {
        let is_break = |piece: &Piece| matches!(piece.kind, Kind::NewLine | Kind::NewPage);
        let parts = pieces.split(is_break).chain(pieces.split(|piece| piece.kind == Kind::NewPage));
        let is_changed = pieces.iter().any(|piece| piece.kind != Kind::Letter && !is_break(piece));
        let stretch = pieces.split(|piece| piece.kind != Kind::Letter).max_by_key(|it| it.len()).filter(|_| is_changed);
        let forms = [vec![pieces], parts.filter(|part| part.len() < pieces.len()).collect(), Vec::from_iter(stretch)];
        for (known, forms) in self.0.iter_mut().zip(forms) {
            forms.into_iter().filter_map(encode).for_each(|bytes| _ = known.entry(bytes).or_default().insert(row));
        }
    }
}

impl Script {
    /// A string may be a line's source or its translation, so either disc may have been played.
    pub fn played<'s>(
        &self,
        call: &Call,
        project: &Project,
        typesetting: &Typesetting,
        strings: &'s [Vec<u8>],
    ) -> Result<Played<'s>> {
        let mut index = Index::default();
        for (number, part) in self.parts.iter().enumerate() {
            let mut setter = part.setter(project, typesetting)?;
            let (old, new) = (setter.read_as.clone(), setter.encoding.clone());
            let encode = |encoding: &Encoding, pieces: &[Piece]| {
                encoding.encode(&String::from_iter(pieces.iter().map(|it| it.text))).ok()
            };
            for (row, entry) in part.entries() {
                call.check()?;
                let rulers = setter.rulers(entry)?;
                index.add((number, row), &rulers.source.pieces(&entry.text), &|pieces| encode(&old, pieces));
                if entry.is_translated() {
                    let paragraph = rulers.paragraph(entry, part.is_of_journal);
                    index.add((number, row), &paragraph.pieces, &|pieces| encode(&new, pieces));
                }
            }
        }
        let [whole, parts, stretches] = &index.0;
        let stretches: Vec<_> = stretches.iter().filter(|(bytes, _)| bytes.len() >= TELLING).collect();
        let finder = AhoCorasick::new(stretches.iter().map(|(bytes, _)| bytes));
        let finder = finder.map_err(|error| error!(Internal, "cannot search for the lines: {error}"))?;
        let mut played = Played::default();
        let mut certain = HashSet::new();
        for string in strings {
            let longest = || {
                finder
                    .find_overlapping_iter(string)
                    .max_by_key(|it| it.len())
                    .map(|it| stretches[it.pattern().as_usize()].1)
            };
            match whole.get(string).or(parts.get(string)).or_else(longest) {
                Some(rows) => {
                    played.shown.extend(rows);
                    certain.extend(rows.iter().filter(|_| rows.len() == 1));
                }
                None => played.unknown.push(string),
            }
        }
        Ok(Played { doubtful: &played.shown - &certain, ..played })
    }
}
