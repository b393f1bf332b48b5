//! One picture among a file's bytes, read and painted where it lies.

use super::colours::{self, CLEAR, Nearest, look_alike};
use super::{Format, Palette, Picture, Rgba, Texture, dxt};
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// Tiles are shown so many to a row.
const TILE_COLUMNS: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alpha {
    #[default]
    Stored,
    /// 128 is opaque, as on the PS2.
    Half,
    Ignored,
}

#[derive(Clone)]
pub(super) struct StoredPalette {
    pub at: usize,
    pub format: Format,
    pub count: usize,
    /// Entries 8 to 15 of every 32 have changed places with 16 to 23.
    pub is_interleaved: bool,
    /// Other pictures use it, or this one is also drawn with others.
    pub is_shared: bool,
}

#[derive(Clone)]
pub struct Stored {
    pub texture: Texture,
    pub at: usize,
    pub(super) palette: Option<StoredPalette>,
    /// Its mipmaps, each with its start.
    pub(super) smaller: Vec<(Texture, usize)>,
    /// For many pictures of the texture's size: how many, and the bytes from one to the next.
    pub(super) tiles: Option<(u32, usize)>,
    pub(super) is_flipped: bool,
    pub(super) is_blue_first: bool,
    pub alpha: Alpha,
}

/// What painting did. An error is the largest difference in a pixel's channels, of 255.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Report {
    pub changed: u32,
    /// Pixels whose colour cannot be stored as it is.
    pub inexact: u32,
    pub worst_error: u32,
    pub total_error: u64,
}

impl StoredPalette {
    pub fn new(at: usize, format: Format, count: usize) -> Self {
        Self { at, format, count, is_interleaved: false, is_shared: false }
    }

    fn entry(&self, index: usize) -> std::ops::Range<usize> {
        let is_exchanged = self.is_interleaved && (8..24).contains(&(index % 32)) && index ^ 24 < self.count;
        let size = self.format.bits() as usize / 8;
        let start = self.at + if is_exchanged { index ^ 24 } else { index } * size;
        start..start + size
    }

    fn read(&self, bytes: &[u8]) -> Palette {
        let entries = (0..self.count).flat_map(|index| bytes.get(self.entry(index)).unwrap_or_default());
        Palette::new(&Vec::from_iter(entries.copied()), self.format, None)
    }
}

impl Stored {
    pub(super) fn new(texture: Texture, at: usize) -> Self {
        let alpha = Alpha::Stored;
        Self {
            texture,
            at,
            palette: None,
            smaller: vec![],
            tiles: None,
            is_flipped: false,
            is_blue_first: false,
            alpha,
        }
    }

    pub fn size(&self) -> (u32, u32) {
        let count = self.tiles.map_or(1, |(count, _)| count);
        (self.texture.width * count.min(TILE_COLUMNS), self.texture.height * count.div_ceil(TILE_COLUMNS))
    }

    /// Of the last byte that it takes.
    pub(super) fn end(&self) -> usize {
        let last_tile = self.tiles.map_or(0, |(count, step)| (count as usize - 1) * step);
        let levels = self.smaller.iter().map(|(texture, at)| at + texture.size_in_bytes());
        let palette = self.palette.iter().map(|it| it.at + it.count * it.format.bits() as usize / 8);
        levels.chain(palette).fold(self.at + last_tile + self.texture.size_in_bytes(), usize::max)
    }

    pub(super) fn read_palette(&mut self, bytes: &[u8]) {
        self.texture.palette = self.palette.as_ref().map(|palette| palette.read(bytes));
    }

    /// Where a pixel's tile starts, and its place in that.
    fn locate(&self, x: u32, y: u32) -> Option<(usize, u32, u32)> {
        let (Texture { width, height, .. }, (count, step)) = (&self.texture, self.tiles.unwrap_or((1, 0)));
        let tile = y / height * TILE_COLUMNS + x / width;
        let y = if self.is_flipped { height - 1 - y % height } else { y % height };
        (tile < count).then_some((self.at + tile as usize * step, x % width, y))
    }

    fn shown(&self, [red, green, blue, alpha]: Rgba) -> Rgba {
        let alpha = match self.alpha {
            Alpha::Stored => alpha,
            Alpha::Half => alpha.saturating_mul(2),
            Alpha::Ignored => 255,
        };
        if self.is_blue_first { [blue, green, red, alpha] } else { [red, green, blue, alpha] }
    }

    /// The opposite, in place of the stored colour `old`.
    fn to_store(&self, [red, green, blue, alpha]: Rgba, old: Rgba) -> Rgba {
        let alpha = match self.alpha {
            Alpha::Stored => alpha,
            Alpha::Half => alpha.div_ceil(2),
            Alpha::Ignored => old[3],
        };
        if self.is_blue_first { [blue, green, red, alpha] } else { [red, green, blue, alpha] }
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> Picture {
        let (width, height) = self.size();
        let pixel = |(at, x, y)| self.shown(self.texture.pixel(bytes.get(at..).unwrap_or_default(), x, y));
        Picture::from_fn(width, height, |x, y| self.locate(x, y).map_or(CLEAR, pixel))
    }

    /// Makes the bytes show `wanted`, which has this picture's size. A pixel that has not changed keeps its bits.
    pub(super) fn paint(&mut self, bytes: &mut [u8], wanted: &Picture, new_palette: bool) -> Result<Report> {
        let old = self.decode(bytes);
        let is_changed = |(old, new): (&Rgba, &Rgba)| !look_alike(*old, *new);
        let changed = old.pixels.iter().zip(&wanted.pixels).filter(|pair| is_changed(*pair)).count() as u32;
        if changed == 0 {
            return Ok(Report::default());
        }
        let level = |texture: &Texture, at: usize, like: &Self| {
            let texture = Texture { palette: like.texture.palette.clone(), ..texture.clone() };
            Self { texture, at, smaller: Vec::new(), ..like.clone() }
        };
        let mut mipmaps = Vec::new();
        for (texture, at) in &self.smaller {
            let mut picture = level(texture, *at, self).decode(bytes);
            let [before, after] = [&old, wanted].map(|it| it.shrunk(texture.width, texture.height));
            let pixels = picture.pixels.iter_mut().zip(before.pixels.iter().zip(&after.pixels));
            pixels.filter(|(_, pair)| is_changed(*pair)).for_each(|(pixel, (_, after))| *pixel = *after);
            mipmaps.push(picture);
        }
        if new_palette && matches!(self.texture.format, Format::Indexed(_)) {
            self.write_palette(bytes, wanted)?;
        }
        self.write(bytes, wanted)?;
        for ((texture, at), picture) in self.smaller.iter().zip(mipmaps) {
            level(texture, *at, self).write(bytes, &picture)?;
        }
        let got = self.decode(bytes);
        let errors = got.pixels.iter().zip(&wanted.pixels).map(|(got, wanted)| colours::error(*got, *wanted));
        Ok(errors.filter(|error| *error > 0).fold(Report { changed, ..Report::default() }, |report, error| Report {
            inexact: report.inexact + 1,
            worst_error: report.worst_error.max(error),
            total_error: report.total_error + u64::from(error),
            ..report
        }))
    }

    /// How many indices have a colour.
    fn index_count(&self) -> usize {
        let entries = self.texture.palette.as_ref().map_or(usize::MAX, |palette| palette.colours.len());
        entries.min(1 << self.texture.format.bits().min(16))
    }

    fn write_palette(&mut self, bytes: &mut [u8], wanted: &Picture) -> Result<()> {
        let Some(palette) = self.palette.as_ref().filter(|palette| !palette.is_shared) else {
            let why = if self.palette.is_some() { "other pictures or palettes go with it" } else { "it has none" };
            return Err(error!(ArgsInvalid, "this picture cannot get a new palette: {why}").then("Keep the palette."));
        };
        let rounded =
            |pixel: &Rgba| self.shown(palette.format.colour(palette.format.value(self.to_store(*pixel, CLEAR))));
        let storable: Vec<_> = wanted.pixels.iter().map(rounded).collect();
        for (index, colour) in colours::palette_for(&storable, self.index_count().min(256)).into_iter().enumerate() {
            let value = palette.format.value(self.to_store(colour, self.texture.colour(index as u32)));
            let entry = &mut bytes[palette.entry(index)];
            entry.copy_from_slice(&value.to_le_bytes()[..entry.len()]);
        }
        self.read_palette(bytes);
        Ok(())
    }

    fn write(&self, bytes: &mut [u8], wanted: &Picture) -> Result<()> {
        let (texture, old) = (&self.texture, self.decode(bytes));
        let mut nearest = match texture.format {
            Format::Indexed(bits) if bits > 8 && texture.palette.is_none() => {
                bail!(ArgsInvalid, "indices of {bits} bits can be changed only with their `palette`")
            }
            Format::Indexed(_) => {
                let indices = 0..self.index_count().min(4096) as u32;
                Some(Nearest::among(&Vec::from_iter(indices.map(|index| self.shown(texture.colour(index))))))
            }
            Format::Dxt(kind) => {
                self.write_blocks(bytes, kind, &old, wanted);
                return Ok(());
            }
            _ => None,
        };
        for ((old, new), index) in old.pixels.iter().zip(&wanted.pixels).zip(0..) {
            let place = (!look_alike(*old, *new)).then(|| self.locate(index % wanted.width, index / wanted.width));
            let Some((at, x, y)) = place.flatten() else { continue };
            let value = match &mut nearest {
                Some(nearest) => nearest.index(*new) as u32,
                None => texture.format.value(self.to_store(*new, texture.pixel(&bytes[at..], x, y))),
            };
            texture.set_value(&mut bytes[at..], x, y, value);
        }
        Ok(())
    }

    /// Compresses anew each block in which a pixel has changed.
    fn write_blocks(&self, bytes: &mut [u8], kind: u32, old: &Picture, wanted: &Picture) {
        let mut blocks = std::collections::HashMap::new();
        for ((old, new), index) in old.pixels.iter().zip(&wanted.pixels).zip(0..) {
            let Some((at, x, y)) = self.locate(index % wanted.width, index / wanted.width) else { continue };
            let start = at + self.texture.place(x, y).0.start;
            let (pixels, mask, is_changed) = blocks.entry(start).or_insert(([CLEAR; 16], 0, false));
            pixels[(y % 4 * 4 + x % 4) as usize] = self.to_store(*new, colours::WHITE);
            *mask |= 1 << (y % 4 * 4 + x % 4);
            *is_changed |= !look_alike(*old, *new);
        }
        for (start, (pixels, mask, _)) in blocks.into_iter().filter(|(_, (.., is_changed))| *is_changed) {
            let block = dxt::block(kind, pixels, mask);
            bytes[start..][..block.len()].copy_from_slice(&block);
        }
    }
}
