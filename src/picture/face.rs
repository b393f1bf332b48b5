//! Typefaces, which give the shape of a character at a size.

use super::{Picture, Rgba, bdf, colours};
use crate::error::Result;
use skrifa::outline::{DrawSettings, Engine, HintingInstance, HintingOptions, OutlinePen, Target};
use skrifa::prelude::{FontRef, LocationRef, MetadataProvider, Size};
use std::borrow::Cow;
use std::collections::HashMap;
use zeno::{Command, Mask, PathBuilder};

type FontBytes = fn() -> &'static [u8];

/// DejaVu, which covers Latin, Greek and Cyrillic. docs/fonts.md has its credit.
pub const BUILT_IN: [(&str, FontBytes); 4] = [
    ("sans", dejavu::sans::regular),
    ("bold", dejavu::sans::bold),
    ("condensed", dejavu::sans_condensed::regular),
    ("mono", dejavu::sans_mono::regular),
];
/// In pixels, from a glyph's origin.
pub(super) const FURTHEST: i32 = 1024;

pub enum Face {
    Outline(Cow<'static, [u8]>),
    /// With the pixels of an em.
    Bitmap(HashMap<char, Shape>, u32),
}

/// How much ink each pixel of a glyph has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub left: i32,
    /// Above the baseline.
    pub top: i32,
    pub width: u32,
    pub height: u32,
    pub ink: Vec<u8>,
    pub advance: u32,
}

/// A face at one size.
pub enum Pen<'a> {
    Outline {
        font: FontRef<'a>,
        size: Size,
        hinting: Option<Box<HintingInstance>>,
        is_one_bit: bool,
    },
    /// With how many times it is enlarged.
    Bitmap(&'a HashMap<char, Shape>, u32),
}

impl Face {
    pub fn built_in(name: &str) -> Option<Self> {
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, bytes)| Self::Outline(bytes().into()))
    }

    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if memchr::memmem::find(&bytes[..bytes.len().min(1024)], b"STARTFONT").is_some() {
            return bdf::read(name, &String::from_utf8_lossy(&bytes));
        }
        match FontRef::from_index(&bytes, 0).map(|font| font.outline_glyphs().format().is_some()) {
            Ok(true) => Ok(Self::Outline(bytes.into())),
            _ => {
                Err(error!(ConfigInvalid, "{name} is no TTF or OTF with outlines, and no BDF")
                    .then("Give one that is."))
            }
        }
    }

    /// The size that a bitmap face was drawn at.
    pub fn own_size(&self) -> Option<u32> {
        if let Self::Bitmap(_, size) = self { Some(*size) } else { None }
    }

    pub fn pen(&self, size: u32, is_one_bit: bool) -> Result<Pen<'_>> {
        let bytes = match self {
            Self::Bitmap(shapes, own) => return Ok(Pen::Bitmap(shapes, (size / own).clamp(1, 16))),
            Self::Outline(bytes) => bytes,
        };
        let font =
            FontRef::from_index(bytes, 0).map_err(|error| error!(ConfigInvalid, "the face is damaged: {error}"))?;
        let (size, target) = (Size::new(size as f32), if is_one_bit { Target::Mono } else { Target::default() });
        // The automatic hinter would move the edges of a pixel font.
        let options = HintingOptions { engine: Engine::Interpreter, target };
        let hinting = HintingInstance::new(&font.outline_glyphs(), size, LocationRef::default(), options);
        Ok(Pen::Outline { font, size, hinting: hinting.ok().map(Box::new), is_one_bit })
    }
}

/// With y running down.
#[derive(Default)]
struct Path(Vec<Command>);

impl OutlinePen for Path {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to([x, -y]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to([x, -y]);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.0.quad_to([control_x, -control_y], [x, -y]);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.0.curve_to([first_x, -first_y], [second_x, -second_y], [x, -y]);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl Pen<'_> {
    /// `None` if the face lacks it.
    pub fn shape(&self, character: char) -> Option<Shape> {
        let (font, size, hinting, is_one_bit) = match self {
            Self::Bitmap(shapes, factor) => return shapes.get(&character).map(|shape| shape.enlarged(*factor)),
            Self::Outline { font, size, hinting, is_one_bit } => (font, *size, hinting, *is_one_bit),
        };
        let id = font.charmap().map(character)?;
        let settings = match hinting {
            Some(hinting) => DrawSettings::hinted(hinting, false),
            None => DrawSettings::unhinted(size, LocationRef::default()),
        };
        let mut path = Path::default();
        let metrics = font.outline_glyphs().get(id)?.draw(settings, &mut path).ok()?;
        let advance = metrics.advance_width.or(font.glyph_metrics(size, LocationRef::default()).advance_width(id))?;
        let bounds = zeno::bounds(&path.0, zeno::Fill::NonZero, None);
        let edges = [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y, advance];
        edges.iter().all(|edge| edge.abs() < FURTHEST as f32).then_some(())?;
        let (mut ink, place) = Mask::new(&path.0).render();
        if is_one_bit {
            // Under half of the darkest pixel, so that a thin stroke between two pixels is not lost.
            let least = ink.iter().max().map_or(0, |darkest| u32::from(*darkest) * 104 / 255).max(1);
            ink.iter_mut().for_each(|level| *level = if u32::from(*level) >= least { 255 } else { 0 });
        }
        let (width, height, advance) = (place.width, place.height, advance.round() as u32);
        Some(Shape { left: place.left, top: -place.top, width, height, ink, advance }.trimmed())
    }
}

impl Shape {
    pub fn at(&self, x: i32, y: i32) -> u8 {
        let is_inside = (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y);
        if is_inside { self.ink[(y * self.width as i32 + x) as usize] } else { 0 }
    }

    fn remade(&self, (left, top): (i32, i32), width: u32, height: u32, ink: impl Fn(i32, i32) -> u8) -> Self {
        let ink = (0..width * height).map(|at| ink((at % width) as i32, (at / width) as i32)).collect();
        Self { left, top, width, height, ink, advance: self.advance }
    }

    /// Without blank rows and columns around it.
    pub fn trimmed(&self) -> Self {
        let inked = || (0..).zip(&self.ink).filter(|(_, ink)| **ink > 0).map(|(at, _): (u32, _)| at);
        let [columns, rows]: [Vec<_>; 2] =
            [inked().map(|at| at % self.width).collect(), inked().map(|at| at / self.width).collect()];
        let span = |all: Vec<u32>| Some((*all.iter().min()? as i32, all.iter().max()? - all.iter().min()? + 1));
        let ((left, width), (top, height)) = span(columns).zip(span(rows)).unwrap_or_default();
        self.remade((self.left + left, self.top - top), width, height, |x, y| self.at(left + x, top + y))
    }

    fn enlarged(&self, factor: u32) -> Self {
        let times = factor as i32;
        let (corner, ink) = ((self.left * times, self.top * times), |x, y| self.at(x / times, y / times));
        Self { advance: self.advance * factor, ..self.remade(corner, self.width * factor, self.height * factor, ink) }
    }

    /// No larger than this. A stroke that would be lost is kept.
    pub fn squeezed(&self, width: u32, height: u32) -> Self {
        let (width, height) = (width.min(self.width), height.min(self.height));
        let span = |at: i32, new: u32, old: u32| at * old as i32 / new as i32..(at + 1) * old as i32 / new as i32;
        self.remade((self.left, self.top), width, height, |x, y| {
            let row = |y| span(x, width, self.width).map(move |x| self.at(x, y));
            span(y, height, self.height).flat_map(row).max().unwrap_or_default()
        })
    }

    /// Thicker by so many pixels all round, for an outline.
    pub fn grown(&self, by: u32) -> Self {
        let reach = by as i32;
        let around = || (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
        let near: Vec<_> = around().filter(|(x, y)| x * x + y * y <= reach * reach + reach).collect();
        self.remade((self.left - reach, self.top + reach), self.width + 2 * by, self.height + 2 * by, |x, y| {
            near.iter().map(|(right, down)| self.at(x - reach + right, y - reach + down)).max().unwrap_or_default()
        })
    }

    /// With its origin at this place on the baseline.
    pub fn paint(&self, picture: &mut Picture, (x, baseline): (i32, i32), colour: Rgba) {
        let tint = |ink: &u8| [colour[0], colour[1], colour[2], (u32::from(colour[3]) * u32::from(*ink) / 255) as u8];
        let own = Picture { width: self.width, height: self.height, pixels: self.ink.iter().map(tint).collect() };
        picture.draw(&own, (x + self.left, baseline - self.top), colours::over);
    }
}
