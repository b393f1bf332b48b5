//! Breaks a line to the width of its box, and into pages.

use super::{Kind, Piece, Ruler, TextBox};
use crate::font::PIXEL;

/// A line of a sheet as the game is to show it.
pub struct Paragraph<'t> {
    pub pieces: Vec<Piece<'t>>,
}

fn is_space(piece: &Piece) -> bool {
    matches!(piece.text, " " | "\u{3000}")
}

fn is_break(piece: &Piece) -> bool {
    matches!(piece.kind, Kind::NewLine | Kind::NewPage)
}

/// Without the spaces at its end, which nobody sees.
fn width_of(row: &[Piece]) -> u32 {
    let shown = row.iter().rposition(|piece| piece.width > 0 && !is_space(piece)).map_or(0, |last| last + 1);
    row[..shown].iter().fold(0, |sum, piece| sum.saturating_add(piece.width))
}

/// The indices of the pieces that may begin a row. A code stays with the word that follows it.
fn break_points(row: &[Piece]) -> Vec<usize> {
    let (mut shown, mut ends) = (String::new(), Vec::new());
    for (index, piece) in row.iter().enumerate().filter(|(_, piece)| piece.kind != Kind::Code) {
        let is_spelled = piece.kind == Kind::Letter && !piece.text.starts_with('{');
        // Korean is broken at its spaces, although the standard allows a break after any syllable.
        let letters = piece.text.chars().map(|it| if ('\u{AC00}'..='\u{D7A3}').contains(&it) { 'a' } else { it });
        if is_spelled {
            shown.extend(letters)
        } else {
            shown.push('a')
        }
        ends.push((shown.len(), index + 1));
    }
    let points = unicode_linebreak::linebreaks(&shown).filter(|(at, _)| *at < shown.len());
    points
        .filter_map(|(at, _)| ends.binary_search_by_key(&at, |(end, _)| *end).ok().map(|found| ends[found].1))
        .collect()
}

/// Where each row after the first begins. A word that is wider than the box stays whole.
fn row_starts(row: &[Piece], most: u32) -> Vec<usize> {
    let mut starts = Vec::new();
    if width_of(row) <= most {
        return starts;
    }
    let (mut taken, mut from) = (0u32, 0);
    for end in break_points(row).into_iter().chain([row.len()]) {
        let word = &row[from..end];
        if taken > 0 && taken.saturating_add(width_of(word)) > most {
            starts.push(from);
            taken = 0;
        }
        (taken, from) = (word.iter().fold(taken, |sum, piece| sum.saturating_add(piece.width)), end);
    }
    starts
}

impl<'a> Ruler<'a> {
    /// A typed line break becomes the box's own code, and the one that would overfill the box a new page.
    pub fn wrapped<'t>(&mut self, text: &'t str, text_box: Option<&'a TextBox>) -> Paragraph<'t>
    where
        'a: 't,
    {
        let pieces = self.pieces(text);
        let Some(text_box) = text_box else { return Paragraph { pieces } };
        let has_one_row = text_box.lines == Some(1) && text_box.new_page.is_none();
        let most = text_box.width.filter(|_| text_box.wrap.unwrap_or(!has_one_row)).map_or(u32::MAX, |it| it * PIXEL);
        let (mut set, mut rows) = (Vec::with_capacity(pieces.len() + 4), 1);
        let mut new_row = |kind: Kind| {
            let is_full = kind == Kind::NewPage || Some(rows) == text_box.lines;
            let page = text_box.new_page.as_deref().filter(|_| is_full);
            rows = if page.is_some() { 1 } else { rows + 1 };
            self.line_break(
                page.unwrap_or(&text_box.new_line),
                if page.is_some() { Kind::NewPage } else { Kind::NewLine },
            )
        };
        for part in pieces.split_inclusive(is_break) {
            let (row, end) = part
                .split_last()
                .filter(|(last, _)| is_break(last))
                .map_or((part, None), |(last, row)| (row, Some(last)));
            let mut from = 0;
            for start in row_starts(row, most) {
                let shown = row[from..start]
                    .iter()
                    .rposition(|it| it.kind != Kind::Code && !is_space(it))
                    .map_or(from, |it| from + it + 1);
                set.extend(row[from..shown].iter().chain(row[shown..start].iter().filter(|piece| !is_space(piece))));
                set.push(new_row(Kind::NewLine));
                from = start;
            }
            set.extend(&row[from..]);
            set.extend(end.map(|end| new_row(end.kind)));
        }
        Paragraph { pieces: set }
    }
}

impl<'t> Paragraph<'t> {
    /// The rows of each page. A break at the very end opens nothing.
    pub fn pages(&self) -> Vec<Vec<&[Piece<'t>]>> {
        let shown = self
            .pieces
            .iter()
            .rposition(|piece| piece.kind != Kind::Code && !is_break(piece))
            .map_or(0, |last| last + 1);
        let pages = self.pieces[..shown].split(|piece| piece.kind == Kind::NewPage);
        pages.map(|page| page.split(|piece| piece.kind == Kind::NewLine).collect()).collect()
    }

    /// The width of its widest row in whole pixels, and the most rows on a page.
    pub fn extent(&self) -> (u32, usize) {
        let pages = self.pages();
        let widest = pages.iter().flatten().map(|row| width_of(row)).max().unwrap_or_default();
        (widest.div_ceil(PIXEL), pages.iter().map(Vec::len).max().unwrap_or_default())
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text).collect()
    }
}
