//! The colours that a font's own glyphs are drawn in, which new ones must keep to.

use crate::picture::colours::{self, CLEAR, Nearest, WHITE};
use crate::picture::face::Shape;
use crate::picture::{Picture, Rgba};

/// How many glyphs are looked at.
const SAMPLED: usize = 600;

pub(super) struct Ink {
    pub background: Rgba,
    colour: Rgba,
    /// The commonest colour beside the background, which is the outline's in a font that has one.
    edge: Rgba,
    levels: Vec<Rgba>,
}

impl Ink {
    pub fn of(cells: &[&Picture]) -> Self {
        let sample = || cells.iter().step_by(cells.len() / SAMPLED + 1);
        let mut counts = colours::counted(sample().flat_map(|cell| cell.pixels.iter().copied()));
        counts.truncate(256);
        let background = counts.first().map_or(CLEAR, |(colour, _)| *colour);
        let inked: u32 = counts.iter().skip(1).map(|(_, count)| count).sum();
        let usual = counts.iter().skip(1).filter(|(_, count)| 100 * count >= inked).map(|(colour, _)| *colour);
        let furthest = usual.max_by_key(|colour| colours::distance(*colour, background) as u32);
        let colour = furthest.or(counts.get(1).map(|(colour, _)| *colour)).unwrap_or(WHITE);
        let pairs = sample().flat_map(|cell| cell.pixels.windows(2));
        let edges =
            pairs.filter(|pair| colours::look_alike(pair[0], background) && !colours::look_alike(pair[1], background));
        let edge = colours::counted(edges.map(|pair| pair[1])).first().map_or(colour, |(edge, _)| *edge);
        Self {
            background,
            colour,
            edge,
            levels: counts.into_iter().map(|(colour, _)| colour).chain([colour]).collect(),
        }
    }

    pub fn is_one_bit(&self) -> bool {
        self.levels.iter().all(|level| [self.background, self.colour].contains(level))
    }

    pub fn is_blank(&self, cell: &Picture) -> bool {
        cell.pixels.iter().all(|pixel| colours::look_alike(*pixel, self.background))
    }

    fn coverage(&self, pixel: Rgba) -> u8 {
        let full = colours::distance(self.colour, self.background).max(1.0);
        (255.0 * colours::distance(pixel, self.background) / full) as u8
    }

    /// With its origin in the top left corner.
    pub fn shape(&self, cell: &Picture) -> Shape {
        let ink = cell.pixels.iter().map(|pixel| self.coverage(*pixel)).collect();
        Shape { width: cell.width, height: cell.height, ink, ..Shape::default() }
    }

    /// As the game would draw it. A font with no alpha is taken to be a mask.
    pub fn shown(&self, cell: &Picture) -> Picture {
        let tinted =
            |pixel: &Rgba| if self.background[3] == 0 { *pixel } else { [255, 255, 255, self.coverage(*pixel)] };
        Picture { pixels: cell.pixels.iter().map(tinted).collect(), ..*cell }
    }

    /// `shape` has its origin in the cell's top left corner.
    pub fn cell(&self, (width, height): (u32, u32), shape: &Shape, has_outline: bool) -> Picture {
        let mut nearest = Nearest::among(&self.levels);
        let outline = if has_outline { shape.grown(1) } else { Shape::default() };
        let at = |shape: &Shape, x: u32, y: u32| shape.at(x as i32 - shape.left, y as i32 + shape.top);
        Picture::from_fn(width, height, |x, y| {
            let behind = colours::between(self.background, self.edge, at(&outline, x, y));
            match at(shape, x, y) {
                ink if self.is_one_bit() => {
                    if ink >= 128 {
                        self.colour
                    } else {
                        self.background
                    }
                }
                ink => self.levels[nearest.index(colours::between(behind, self.colour, ink))],
            }
        })
    }
}
