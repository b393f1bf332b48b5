//! The size and place that make a face's letters match a font's own.

use super::codes::character;
use super::ink::Ink;
use super::stored::{Entry, Stored};
use crate::error::Result;
use crate::picture::Picture;
use crate::picture::face::{Face, Pen, Shape};
use std::collections::HashMap;

/// Letters that reach as high and as low as any.
const TALLEST: [char; 3] = ['É', 'g', 'H'];
const SAMPLED: usize = 60;

/// Whether it is drawn in a square, as ideographs and Hangul are.
pub(super) fn is_square(character: char) -> bool {
    character >= '\u{2E80}'
}

/// The median of how far above and below the baseline some shapes reach. What is faint does not count.
fn reach(shapes: impl Iterator<Item = Shape>) -> Option<(i32, i32)> {
    let solid = shapes.map(|shape| Shape { ink: shape.ink.iter().map(|ink| ink / 96).collect(), ..shape }.trimmed());
    let edges = solid.filter(|shape| shape.height > 0).take(SAMPLED).map(|it| (it.top, it.height as i32 - it.top));
    let (mut above, mut below): (Vec<_>, Vec<_>) = edges.unzip();
    let median = |all: &mut Vec<i32>| {
        all.sort_unstable();
        all.get(all.len() / 2).copied()
    };
    median(&mut above).zip(median(&mut below))
}

impl Stored<'_> {
    /// The first row that the font's own glyphs of some kind ink, and the one after the last.
    fn rows(&self, is_wanted: impl Fn(char) -> bool) -> Option<(i32, i32)> {
        let is_of_kind = |entry: &&Entry| is_wanted(character(&self.spec.encoding, &entry.bytes).unwrap_or_default());
        let shapes =
            self.entries.iter().filter(is_of_kind).map(|entry| self.ink.shape(&self.cells[entry.cell].picture));
        reach(shapes).map(|(above, below)| (-above, below))
    }

    /// The size and baseline for these characters, which are all square or all not.
    pub fn matching_style(&self, face: &Face, characters: &[char], size: Option<u32>) -> Result<(u32, i32)> {
        let height = self.size.1 as i32;
        let own = size.or(face.own_size());
        let sizes: Vec<_> = own.map_or((5..=self.size.1 * 3 / 2 + 5).collect(), |size| vec![size]);
        let pens = sizes
            .iter()
            .map(|size| Ok((*size, face.pen(*size, self.ink.is_one_bit())?)))
            .collect::<Result<Vec<_>>>()?;
        let is_latin = !characters.iter().any(|it| is_square(*it));
        let squares =
            self.rows(|it| ('\u{4E00}'..'\u{F900}').contains(&it)).or(self.rows(|_| true)).unwrap_or((0, height));
        let capitals = self.rows(|it| "HEIT".contains(it)).filter(|_| is_latin);
        let probes = if is_latin { &['H'][..] } else { characters };
        if let Some((top, bottom)) = capitals.or((!is_latin).then_some(squares)) {
            let measured = pens
                .iter()
                .filter_map(|(size, pen)| Some((*size, reach(probes.iter().filter_map(|it| pen.shape(*it)))?)));
            let nearest = measured.min_by_key(|(_, (above, below))| (above + below).abs_diff(bottom - top));
            if let Some((size, (_, below))) = nearest {
                return Ok((size, bottom - below));
            }
        }
        // With no capital to go by, accents and tails must both fit.
        let (top, bottom) = ((squares.0 - 1).max(0), (squares.1 + 1).min(height));
        let narrow = self.spec.settings.half_advance.unwrap_or(self.size.0);
        let extent = |pen: &Pen| {
            let shapes: Vec<_> = TALLEST.iter().filter_map(|it| pen.shape(*it)).collect();
            let most = |of: fn(&Shape) -> i32| shapes.iter().map(of).max().unwrap_or_default();
            (most(|it| it.top), most(|it| it.height as i32 - it.top), most(|it| it.width as i32))
        };
        let extents: Vec<_> = pens.iter().map(|(size, pen)| (*size, extent(pen))).collect();
        let fits = |(_, (above, below, width)): &&(u32, (i32, i32, i32))| {
            above + below <= bottom - top && *width < narrow as i32
        };
        let (size, (above, below, _)) = *extents.iter().rfind(fits).unwrap_or(&extents[0]);
        Ok((size, (bottom - below - (bottom - top - above - below).max(0) / 2).min(height - below)))
    }

    /// Draws a glyph into an entry's cell. True if it had to be squeezed. With no baseline it lies where its origin says.
    pub fn draw(&mut self, entry: usize, shape: &Shape, baseline: Option<i32>, has_outline: bool) -> bool {
        let (border, cell) = (i32::from(has_outline), self.entries[entry].cell);
        let is_proportional = self.cells[cell].width.is_some();
        let room =
            if is_proportional { self.size.0 } else { self.advance(&self.entries[entry]).min(self.size.0) } as i32;
        let top = baseline.unwrap_or(0) - shape.top;
        let rows = top.max(border)..(top + shape.height as i32).min(self.size.1 as i32 - border);
        let fitted = shape.squeezed((room - 2 * border).max(1) as u32, rows.len().max(1) as u32);
        let spare = room - fitted.width as i32;
        let left = match (baseline, is_proportional) {
            (Some(_), false) => spare / 2,
            _ => (shape.left.max(0) + border).min(spare - border).max(0),
        };
        let advance = shape.advance as i32 + border - self.spec.settings.spacing;
        let width = advance.max(left + fitted.width as i32 + border).clamp(1, room) as u32;
        let is_squeezed = (fitted.width, fitted.height) != (shape.width, shape.height);
        let top = -rows.start.min(self.size.1 as i32 - 1);
        let picture = self.ink.cell(self.size, &Shape { left, top, ..fitted }, has_outline);
        self.cells[cell].set(picture, width);
        is_squeezed
    }

    /// The cells of a picture, in reading order, as a face with these characters.
    pub fn face_of_picture(&self, name: &str, picture: &Picture, characters: &str) -> Result<Face> {
        let (width, height) = self.size;
        let (columns, count) = (picture.width / width, characters.chars().count() as u32);
        if !picture.width.is_multiple_of(width)
            || !picture.height.is_multiple_of(height)
            || columns * (picture.height / height) < count
        {
            let size = format!("{}x{}", picture.width, picture.height);
            bail!(ArgsInvalid, "{name} has {size} pixels, which is no grid of {count} cells of {width}x{height}");
        }
        let ink = Ink::of(&[picture]);
        let shape = |index: u32| {
            let shape =
                ink.shape(&picture.part((index % columns * width, index / columns * height), width, height)).trimmed();
            let advance = if shape.width == 0 { width.div_ceil(3) } else { shape.left as u32 + shape.width + 1 };
            Shape { advance, ..shape }
        };
        Ok(Face::Bitmap(characters.chars().zip((0..).map(shape)).collect::<HashMap<_, _>>(), height))
    }
}
