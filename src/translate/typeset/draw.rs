//! Draws a line in the game's own glyphs.

use super::{Kind, Paragraph, Piece, Ruler, Rulers};
use crate::error::Result;
use crate::font::PIXEL;
use crate::picture::{MOST_PIXELS, Picture, Rgba, colours};

const INSIDE: Rgba = [16, 20, 44, 255];
/// Where the text leaves its box.
const OUTSIDE: Rgba = [112, 24, 24, 255];
/// For a glyph that the font lacks, and for an insert that has only a width.
const MISSING: Rgba = [255, 64, 64, 200];
const BLANK: Rgba = [255, 255, 255, 72];
const PAGE_GAP: u32 = 4;

impl Rulers<'_> {
    /// Its pages one below the other, with the box's corner at the picture's.
    pub fn draw(&self, paragraph: &Paragraph, is_source: bool) -> Result<Picture> {
        let Some(font) = self.font.map(|it| &it.font).filter(|font| font.height > 0) else {
            let error = error!(ArgsInvalid, "no font is known for that line, or the disc that has it is not at hand");
            return Err(error.then("Describe a font, and a box that names it, with the format tool."));
        };
        let (pages, (widest, _)) = (paragraph.pages(), paragraph.extent());
        let row_height = self.text_box.and_then(|it| it.line_height).unwrap_or(font.height);
        let (box_width, box_rows) = self.text_box.map_or((None, None), |it| (it.width, it.lines));
        let rows_of = |page: &Vec<_>| page.len().max(box_rows.unwrap_or(1)) as u32;
        let height_of = |rows: u32| (rows - 1) * row_height + row_height.max(font.height);
        let height: u64 = pages.iter().map(|page| u64::from(height_of(rows_of(page)) + PAGE_GAP)).sum();
        let width = widest.max(box_width.unwrap_or(1));
        if u64::from(width) * height > MOST_PIXELS {
            bail!(ArgsInvalid, "the line would take {width} by {height} pixels, which is too many to draw");
        }
        let mut picture = Picture::filled(width, height as u32 - PAGE_GAP, OUTSIDE);
        let mut top = 0;
        for page in &pages {
            let inside = Picture::filled(
                box_width.unwrap_or(width),
                height_of(box_rows.map_or(rows_of(page), |it| it as u32)),
                INSIDE,
            );
            picture.draw(&inside, (0, top), |upper, _| upper);
            for (row, y) in page.iter().zip((top..).step_by(row_height as usize)) {
                let ruler = if is_source { &self.source } else { &self.translation };
                row.iter().fold(0, |x, piece| {
                    draw_piece(&mut picture, ruler, piece, (x, y), font.height);
                    x + piece.width
                });
            }
            top += height_of(rows_of(page)) as i32;
            picture.draw(&Picture::filled(width, PAGE_GAP, [0, 0, 0, 255]), (0, top), |upper, _| upper);
            top += PAGE_GAP as i32;
        }
        Ok(picture)
    }
}

/// `x` is in parts of a pixel.
fn draw_piece(picture: &mut Picture, ruler: &Ruler, piece: &Piece, (mut x, y): (u32, i32), height: u32) {
    let text = if piece.kind == Kind::Letter { piece.text } else { ruler.stand_in(piece.text) };
    let letters = text.char_indices().map(|(at, letter)| ruler.glyph(&text[at..at + letter.len_utf8()]));
    let whole = ruler.glyph(text).filter(|_| piece.kind == Kind::Letter);
    let glyphs: Option<Vec<_>> = whole.map(|glyph| vec![glyph]).or_else(|| letters.collect());
    let Some(glyphs) = glyphs.filter(|glyphs| !glyphs.is_empty() && piece.width > 0 && piece.fault.is_none()) else {
        let colour = if piece.kind == Kind::Letter { MISSING } else { BLANK };
        let block = Picture::filled((piece.width / PIXEL).saturating_sub(1), height.saturating_sub(2), colour);
        return picture.draw(&block, ((x / PIXEL) as i32, y + 1), colours::over);
    };
    for glyph in glyphs {
        picture.draw(&glyph.picture, ((x / PIXEL) as i32 + glyph.corner.0, y + glyph.corner.1), colours::over);
        x += glyph.advance;
    }
}
