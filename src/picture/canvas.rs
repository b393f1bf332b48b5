//! A picture file of any kind, opened to be shown and changed.

use super::pcx::Pcx;
use super::png_file::{self, Form};
use super::stored::{Stored, StoredPalette};
use super::{Alpha, Format, MOST_PIXELS, Picture, Report, Texture, bmp, colours, gim, tim2};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// A BMP's is too short to be looked for inside other files.
pub const MAGICS: [(&[u8], Kind); 7] = [
    (b"MIG.00.1PSP", Kind::Gim),
    (b".GIM1.00", Kind::Gim),
    (b"TIM2", Kind::Tim2),
    (b"\x89PNG\r\n\x1A\n", Kind::Png),
    (b"BM", Kind::Bmp),
    (b"\x0A\x02\x01", Kind::Pcx),
    (b"\x0A\x05\x01", Kind::Pcx),
];
const MOST_PICTURES: usize = 10_000;
const LONGEST_SIDE: u32 = 65_535;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Gim,
    Tim2,
    Png,
    Bmp,
    Pcx,
    Raw,
}

/// Which picture of a file, and how it is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// Of raw pixels, or of a picture file inside this one.
    pub at: u64,
    pub index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<Raw>,
    /// These two are worked out if they are not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swizzled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<Alpha>,
    pub flipped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raw {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub row_bits: u32,
    pub high_bit_first: bool,
    /// How many, and the bytes from one to the next if they do not touch.
    pub tiles: Option<(u32, Option<u32>)>,
    pub palette: Option<(u64, Format)>,
}

pub enum Unreadable {
    /// More of the file may mend it.
    CutShort,
    Damaged(String),
}

impl Unreadable {
    pub fn error(self, kind: Kind) -> Error {
        let why = if let Self::Damaged(why) = self { why } else { "it is cut short".into() };
        error!(ImageInvalid, "the {} picture cannot be read: {why}", kind.to_string().to_uppercase())
            .then("Check the file, or give its pixels' format, width and height.")
    }
}

/// What a picture file holds.
pub struct Header {
    pub kind: Kind,
    pub pictures: Vec<Stored>,
    pub size: usize,
}

impl Kind {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        MAGICS.iter().find(|(magic, _)| bytes.starts_with(magic)).map(|(_, kind)| *kind)
    }
}

pub(super) fn check_size(width: u32, height: u32) -> Result<(), Unreadable> {
    match (1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) && width.max(height) <= LONGEST_SIDE {
        true => Ok(()),
        false => Err(Unreadable::Damaged(format!("it has {width} by {height} pixels, and the limit is 4096 by 4096"))),
    }
}

impl Header {
    pub fn read(kind: Kind, bytes: &[u8]) -> Result<Self, Unreadable> {
        let (pictures, size) = match kind {
            Kind::Gim => gim::read(bytes, MOST_PICTURES),
            Kind::Tim2 => tim2::read(bytes, MOST_PICTURES),
            Kind::Png => png_file::read_header(bytes),
            Kind::Bmp => bmp::read(bytes),
            Kind::Pcx => Pcx::read(bytes).map(|pcx| (vec![pcx.stored()], pcx.size())),
            Kind::Raw => Ok((Vec::new(), 0)),
        }?;
        let ends = pictures.iter().filter(|_| !matches!(kind, Kind::Png | Kind::Pcx)).map(Stored::end);
        match ends.fold(size, usize::max) {
            _ if pictures.is_empty() => Err(Unreadable::Damaged("it holds no pixels".into())),
            size if size > bytes.len() => Err(Unreadable::CutShort),
            size => Ok(Self { kind, pictures, size }),
        }
    }
}

impl Raw {
    /// With places that count from `origin`.
    fn stored(&self, layout: &Layout, origin: u64) -> Stored {
        let Self { format, width, height, row_bits, .. } = *self;
        let (is_swizzled, is_high_bit_first) = (layout.swizzled == Some(true), self.high_bit_first);
        let texture = Texture { format, width, height, row_bits, is_swizzled, palette: None, is_high_bit_first };
        let palette = self.palette.filter(|_| matches!(format, Format::Indexed(_)));
        Stored {
            tiles: self.tiles.map(|(count, step)| (count, step.map_or(texture.size_in_bytes(), |it| it as usize))),
            palette: palette.map(|(at, of)| StoredPalette::new((at - origin) as usize, of, 1 << format.bits().min(8))),
            ..Stored::new(texture, (layout.at - origin) as usize)
        }
    }

    /// The part of the file that has its pixels and its palette.
    pub fn extent(&self, layout: &Layout) -> Result<std::ops::Range<u64>> {
        let tiles = self.tiles.map_or(1, |(count, _)| count);
        let pixels = u64::from(self.width) * u64::from(self.height) * u64::from(tiles);
        if !(1..=MOST_PIXELS).contains(&pixels) {
            bail!(ArgsInvalid, "the picture would have {pixels} pixels, and the limit is 4096 by 4096");
        }
        if self.row_bits < self.width * self.format.bits() {
            bail!(ArgsInvalid, "the stride is less than the width, so the rows would overlap");
        }
        let start = self.palette.map_or(layout.at, |(at, _)| at.min(layout.at));
        Ok(start..start + self.stored(layout, start).end() as u64)
    }
}

pub struct Canvas {
    pub kind: Kind,
    pub stored: Stored,
    /// How many pictures its file has.
    pub count: usize,
    /// What was worked out and not stated.
    pub guesses: Vec<&'static str>,
    bytes: Vec<u8>,
    /// With this, `bytes` are the palette and the unpacked rows.
    packing: Option<Packing>,
}

enum Packing {
    Png(Form),
    Pcx(Pcx),
}

impl Canvas {
    /// `bytes` are those of `raw.extent()`, which starts at `origin`.
    pub fn of_raw(raw: &Raw, layout: &Layout, origin: u64, bytes: Vec<u8>) -> Self {
        Self::new(Kind::Raw, raw.stored(layout, origin), bytes, layout)
    }

    pub fn of_file(mut header: Header, layout: &Layout, mut bytes: Vec<u8>) -> Result<Self> {
        let (kind, count) = (header.kind, header.pictures.len());
        if layout.index as usize >= count {
            bail!(ArgsInvalid, "it has {count} pictures, numbered from 0, so none has the index {}", layout.index);
        }
        bytes.truncate(header.size);
        if kind == Kind::Png {
            let (stored, bytes, form) = png_file::unpack(&bytes).map_err(|why| why.error(kind))?;
            return Ok(Self { packing: Some(Packing::Png(form)), ..Self::new(kind, stored, bytes, layout) });
        }
        if kind == Kind::Pcx {
            let pcx = Pcx::read(&bytes).map_err(|why| why.error(kind))?;
            let canvas = Self::new(kind, pcx.stored(), pcx.unpack(), layout);
            return Ok(Self { packing: Some(Packing::Pcx(pcx)), ..canvas });
        }
        let mut stored = header.pictures.swap_remove(layout.index as usize);
        let unstated = kind == Kind::Tim2 && layout.swizzled.is_none();
        let is_guessed = unstated && seems_swizzled(&stored, &bytes);
        if is_guessed || layout.swizzled.is_some() {
            stored.set_swizzled(is_guessed || layout.swizzled == Some(true));
        }
        if stored.end() > bytes.len() {
            bail!(ArgsInvalid, "it is too short to be swizzled");
        }
        let mut canvas = Self { count, ..Self::new(kind, stored, bytes, layout) };
        canvas.guesses.extend(is_guessed.then_some("It looks swizzled and is read so; swizzled: false would not."));
        Ok(canvas)
    }

    fn new(kind: Kind, mut stored: Stored, bytes: Vec<u8>, layout: &Layout) -> Self {
        stored.read_palette(&bytes);
        stored.is_flipped ^= layout.flipped;
        let mut guesses = Vec::new();
        if layout.alpha.is_none() && stored.alpha == Alpha::Stored {
            let pixels = stored.decode(&bytes).pixels;
            match pixels.iter().map(|pixel| pixel[3]).max() {
                Some(0) if pixels.iter().any(|pixel| *pixel != pixels[0]) => {
                    stored.alpha = Alpha::Ignored;
                    guesses.push("Its alpha is 0 all over, and is ignored.");
                }
                Some(128) => guesses.push("Its alpha goes up to 128. If the game draws that opaque, pass alpha: half."),
                _ => {}
            }
        }
        stored.alpha = layout.alpha.unwrap_or(stored.alpha);
        Self { kind, stored, count: 1, guesses, bytes, packing: None }
    }

    /// The layout with nothing left to work out, so that a later release reads it alike.
    pub fn settled(&self, layout: &Layout) -> Layout {
        Layout { swizzled: Some(self.stored.texture.is_swizzled), alpha: Some(self.stored.alpha), ..layout.clone() }
    }

    pub fn picture(&self) -> Picture {
        self.stored.decode(&self.bytes)
    }

    /// `wanted` has the size of `picture()`.
    pub fn paint(&mut self, wanted: &Picture, new_palette: bool) -> Result<Report> {
        self.stored.paint(&mut self.bytes, wanted, new_palette)
    }

    /// What its file is to store. Only the size of a PNG or a PCX can change.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match &self.packing {
            Some(Packing::Png(form)) => form.pack(&self.stored, &self.bytes),
            Some(Packing::Pcx(pcx)) => Ok(pcx.pack(&self.bytes)),
            None => Ok(self.bytes.clone()),
        }
    }
}

impl Stored {
    fn set_swizzled(&mut self, is_swizzled: bool) {
        let mipmaps = self.smaller.iter_mut().map(|(texture, _)| texture).filter(|it| is_whole_tiles(it));
        mipmaps.chain([&mut self.texture]).for_each(|texture| texture.is_swizzled = is_swizzled);
    }
}

fn is_whole_tiles(texture: &Texture) -> bool {
    texture.row_bits.is_multiple_of(128) && texture.height.is_multiple_of(8)
}

/// Neighbours in a picture are alike, and far less so if it is read in the wrong order.
fn seems_swizzled(stored: &Stored, bytes: &[u8]) -> bool {
    let roughness = |is_swizzled: bool| {
        let mut stored = Stored { alpha: Alpha::Ignored, ..stored.clone() };
        stored.texture.is_swizzled = is_swizzled;
        stored.texture.height = stored.texture.height.min(256);
        stored.read_palette(bytes);
        let picture = stored.decode(bytes);
        let pairs = [1, picture.width as usize].map(|step| picture.pixels.iter().zip(picture.pixels.iter().skip(step)));
        pairs.into_iter().flatten().map(|(one, next)| u64::from(colours::error(*one, *next))).sum::<u64>()
    };
    is_whole_tiles(&stored.texture) && 4 * roughness(true) < 3 * roughness(false)
}
