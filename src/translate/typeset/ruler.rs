//! Cuts a line into letters and codes, and measures each.

use super::text_box::{Insert, PLACEHOLDERS, TextBox};
use crate::font::{Font, Glyph, PIXEL};
use crate::text::Encoding;
use std::collections::HashMap;

/// What a placeholder is taken to stand for, unless its box says.
const USUAL_NAME: &str = "Nnnnnnnn";
const USUAL_NUMBER: &str = "000";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Letter,
    /// It takes no room.
    Code,
    /// The game puts a name in its place.
    Insert,
    /// The same, for one of printf's.
    Placeholder,
    NewLine,
    NewPage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The encoding has no bytes for it.
    NoCode,
    NoGlyph,
    /// Its glyph has made way for another.
    GivenUp,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'t> {
    pub text: &'t str,
    pub kind: Kind,
    /// In parts of a pixel. With no font, a letter is one pixel.
    pub width: u32,
    /// The bytes that it takes once the game has filled it in.
    pub size: u32,
    pub fault: Option<Fault>,
}

pub struct Ruler<'a> {
    pub encoding: Encoding,
    font: Option<&'a Font>,
    text_box: Option<&'a TextBox>,
    /// It measures the game's own text, in which only a lost glyph is a fault.
    is_for_source: bool,
    /// By character, for those that stand alone.
    known: HashMap<char, Piece<'static>>,
}

impl<'a> Ruler<'a> {
    pub(super) fn new(
        encoding: Encoding,
        font: Option<&'a Font>,
        text_box: Option<&'a TextBox>,
        is_for_source: bool,
    ) -> Self {
        Self { encoding, font, text_box, is_for_source, known: HashMap::new() }
    }

    pub fn pieces<'t>(&mut self, text: &'t str) -> Vec<Piece<'t>> {
        let markup = self.text_box.map_or(&*PLACEHOLDERS, |it| &it.markup).as_ref();
        let mut next = markup.and_then(|it| it.find(text));
        let (mut pieces, mut at) = (Vec::with_capacity(text.len()), 0);
        while at < text.len() {
            // A control code's argument may look like markup.
            if next.is_some_and(|found| found.start() < at || found.is_empty()) {
                next = markup.and_then(|it| it.find_at(text, at)).filter(|found| !found.is_empty());
            }
            let piece = match next.filter(|found| found.start() == at) {
                Some(found) => self.markup(found.as_str()),
                None => self.unit(&text[at..]),
            };
            at += piece.text.len();
            pieces.push(piece);
        }
        pieces
    }

    /// The width and size of letters that are taken as they are.
    fn measure(&mut self, mut text: &str) -> (u32, u32) {
        let mut sums = (0, 0);
        while !text.is_empty() {
            let piece = self.unit(text);
            (sums, text) = ((sums.0 + piece.width, sums.1 + piece.size), &text[piece.text.len()..]);
        }
        sums
    }

    pub(super) fn line_break(&mut self, text: &'a str, kind: Kind) -> Piece<'a> {
        let fault = self.encoding.encode(text).is_err().then_some(Fault::NoCode);
        Piece { text, kind, width: 0, size: self.measure(text).1, fault }
    }

    /// What an insert or a placeholder is drawn as.
    pub(super) fn stand_in(&self, piece: &str) -> &'a str {
        match self.text_box.and_then(|it| it.inserts.get(piece)) {
            Some(Insert::Like(text)) => text,
            Some(Insert::Pixels(_)) => "",
            None if piece == "%%" => "%",
            None if piece.ends_with('c') => &USUAL_NAME[..1],
            None if piece.ends_with('s') => USUAL_NAME,
            None => USUAL_NUMBER,
        }
    }

    fn markup<'t>(&mut self, text: &'t str) -> Piece<'t> {
        let insert = self.text_box.and_then(|it| it.inserts.get(text));
        let kind = match self.text_box {
            Some(it) if it.new_page.as_deref() == Some(text) => Kind::NewPage,
            Some(it) if it.new_line == text => Kind::NewLine,
            _ if PLACEHOLDERS.iter().any(|it| it.find(text).is_some_and(|found| found.len() == text.len())) => {
                Kind::Placeholder
            }
            _ if insert.is_some() => Kind::Insert,
            _ => Kind::Code,
        };
        let (own, stand_in) = (self.measure(text).1, self.stand_in(text));
        let (width, size) = match (kind, insert) {
            (_, Some(Insert::Pixels(pixels))) => (pixels * PIXEL, own),
            (Kind::Insert | Kind::Placeholder, _) => self.measure(stand_in),
            _ => (0, own),
        };
        Piece { text, kind, width, size, fault: None }
    }

    /// The first letter, escape or entry of a table.
    fn unit<'t>(&mut self, text: &'t str) -> Piece<'t> {
        let first = text.chars().next().unwrap_or_default();
        let letter = &text[..first.len_utf8()];
        if let Some(known) = self.known.get(&first) {
            return Piece { text: letter, ..*known };
        }
        let piece = self.new_unit(text, letter);
        if self.encoding.stands_alone(first) && piece.text == letter && piece.kind != Kind::Code {
            self.known.insert(first, Piece { text: "", ..piece });
        }
        piece
    }

    pub(super) fn glyph(&self, letter: &str) -> Option<&'a Glyph> {
        self.font?.glyphs.get(&self.encoding.next_bytes(letter)?.0)
    }

    fn new_unit<'t>(&mut self, text: &'t str, letter: &'t str) -> Piece<'t> {
        // About that of a glyph which is still to be added.
        let usual = self.font.map_or(PIXEL, |_| self.glyph("n").or(self.glyph("?")).map_or(8 * PIXEL, |it| it.advance));
        let plain = Piece { text: letter, kind: Kind::Letter, width: usual, size: 1, fault: None };
        let Some((bytes, mut length)) = self.encoding.next_bytes(text) else {
            let has_other_break = letter == "\n" && self.text_box.is_some_and(|it| it.new_line != "\n");
            let fault = (!self.is_for_source && !has_other_break).then_some(Fault::NoCode);
            return if letter == "\n" {
                Piece { kind: Kind::NewLine, width: 0, fault, ..plain }
            } else {
                Piece { fault, ..plain }
            };
        };
        let piece = Piece { text: &text[..length], size: bytes.len() as u32, ..plain };
        if piece.text == "\n" {
            return Piece { kind: Kind::NewLine, width: 0, ..piece };
        }
        if let Some(arguments) = self.encoding.control_arguments(&bytes) {
            let mut size = bytes.len();
            while let Some((more, spelled)) =
                self.encoding.next_bytes(&text[length..]).filter(|_| size < bytes.len() + arguments)
            {
                (size, length) = (size + more.len(), length + spelled);
            }
            return Piece { text: &text[..length], kind: Kind::Code, width: 0, size: size as u32, fault: None };
        }
        let is_escape = length > 1 && letter == "{";
        let glyph = self.font.and_then(|font| font.glyphs.get(&bytes));
        let is_lost = (self.is_for_source || is_escape) && self.font.is_some_and(|font| font.lost.contains(&bytes));
        let fault = is_lost.then_some(Fault::GivenUp);
        match glyph {
            Some(glyph) => Piece { width: glyph.advance, fault, ..piece },
            None if is_lost || piece.text == "{7B}" => Piece { fault, ..piece },
            None if is_escape || letter.starts_with(char::is_control) => Piece { kind: Kind::Code, width: 0, ..piece },
            // One code of a table may stand for several letters.
            None if length > letter.len() => {
                let letters =
                    piece.text.trim_end_matches("{}").char_indices().map(|(at, it)| &text[at..at + it.len_utf8()]);
                Piece { width: letters.map(|it| self.glyph(it).map_or(usual, |glyph| glyph.advance)).sum(), ..piece }
            }
            None => Piece { fault: (self.font.is_some() && !self.is_for_source).then_some(Fault::NoGlyph), ..piece },
        }
    }
}
