//! PNG: the files that people edit, and those that a game keeps.

use super::canvas::{Unreadable, check_size};
use super::stored::{Stored, StoredPalette};
use super::{Format, Picture, Texture};
use crate::error::Result;
use png::{BitDepth, ColorType, Transformations};
use std::io::Cursor;

/// An unpacked PNG begins with so many bytes for its palette.
const PALETTE_SIZE: usize = 1024;

/// How a game's PNG is written again. Its own loader may know no other kind.
pub(super) struct Form(ColorType, BitDepth);

fn damaged(error: png::DecodingError) -> Unreadable {
    Unreadable::Damaged(error.to_string())
}

fn reader(bytes: &[u8], transformations: Transformations) -> Result<png::Reader<Cursor<&[u8]>>, Unreadable> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations);
    let reader = decoder.read_info().map_err(damaged)?;
    check_size(reader.info().width, reader.info().height).map(|()| reader)
}

fn rows(reader: &mut png::Reader<Cursor<&[u8]>>) -> Result<Vec<u8>, Unreadable> {
    let mut rows = vec![0; reader.output_buffer_size().unwrap_or_default()];
    reader.next_frame(&mut rows).map(|_| rows).map_err(damaged)
}

fn decode(bytes: &[u8]) -> Result<(Picture, bool), Unreadable> {
    let mut reader = reader(bytes, Transformations::normalize_to_color8())?;
    let (rows, (width, height)) = (rows(&mut reader)?, reader.info().size());
    let samples = reader.output_color_type().0.samples();
    let pixels = rows.chunks_exact(samples).map(|pixel| match *pixel {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(255)],
    });
    Ok((Picture { width, height, pixels: pixels.collect() }, samples % 2 == 0))
}

impl Picture {
    /// With whether the file has alpha. `name` is for an error.
    pub fn from_png(name: &str, bytes: &[u8]) -> Result<(Self, bool)> {
        decode(bytes).map_err(|why| {
            let why = if let Unreadable::Damaged(why) = why { why } else { "it is cut short".into() };
            error!(ConfigInvalid, "{name} cannot be read as a PNG: {why}").then("Save it as a PNG.")
        })
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let stored = Stored::new(Texture::plain(Format::Rgba8888, self.width, self.height, self.width), 0);
        Form(ColorType::Rgba, BitDepth::Eight).write(&stored, self.pixels.as_flattened(), png::Compression::default())
    }
}

/// The kinds that are changed as they are stored. The rest become RGBA.
fn format_of(info: &png::Info) -> Option<Format> {
    match (info.color_type, info.bit_depth) {
        (_, BitDepth::Sixteen) => None,
        (ColorType::Indexed, depth) => Some(Format::Indexed(depth as u32)),
        _ if info.trns.is_some() => None,
        (ColorType::Grayscale, depth) => Some(Format::Indexed(depth as u32)),
        (ColorType::Rgb, _) => Some(Format::Rgb888),
        _ => None,
    }
}

fn stored(info: &png::Info) -> Stored {
    let plain = Texture::plain(format_of(info).unwrap_or(Format::Rgba8888), info.width, info.height, info.width);
    let colours = info.palette.as_ref().filter(|_| info.color_type == ColorType::Indexed).map(|it| it.len() / 3);
    let palette = colours.map(|count| StoredPalette::new(0, Format::Rgba8888, count.min(256)));
    Stored { palette, ..Stored::new(Texture { is_high_bit_first: true, ..plain }, PALETTE_SIZE) }
}

pub(super) fn read_header(bytes: &[u8]) -> Result<(Vec<Stored>, usize), Unreadable> {
    let mut end = 8;
    loop {
        let chunk = bytes.get(end..).and_then(<[u8]>::first_chunk::<8>).ok_or(Unreadable::CutShort)?;
        if !chunk[4..].iter().all(u8::is_ascii_alphabetic) {
            return Err(Unreadable::Damaged(format!("no chunk starts at byte 0x{end:X}")));
        }
        end += 12 + u32::from_be_bytes([chunk[0], chunk[1], chunk[2], chunk[3]]) as usize;
        if chunk.ends_with(b"IEND") {
            return Ok((vec![stored(reader(bytes, Transformations::IDENTITY)?.info())], end));
        }
    }
}

pub(super) fn unpack(bytes: &[u8]) -> Result<(Stored, Vec<u8>, Form), Unreadable> {
    let mut reader = reader(bytes, Transformations::IDENTITY)?;
    let info = reader.info();
    let alphas = info.trns.iter().flat_map(|alphas| alphas.iter()).chain(std::iter::repeat(&255));
    let entries = info.palette.iter().flat_map(|palette| palette.as_chunks::<3>().0).zip(alphas);
    let mut unpacked: Vec<_> = entries.flat_map(|([red, green, blue], alpha)| [*red, *green, *blue, *alpha]).collect();
    unpacked.resize(PALETTE_SIZE, 0);
    let (stored, form) = (stored(info), Form(info.color_type, info.bit_depth));
    if format_of(info).is_none() {
        unpacked.extend(decode(bytes)?.0.pixels.as_flattened());
        return Ok((stored, unpacked, Form(ColorType::Rgba, BitDepth::Eight)));
    }
    unpacked.extend(rows(&mut reader)?);
    Ok((stored, unpacked, form))
}

impl Form {
    pub fn pack(&self, stored: &Stored, unpacked: &[u8]) -> Result<Vec<u8>> {
        self.write(stored, &unpacked[PALETTE_SIZE..], png::Compression::High)
    }

    fn write(&self, stored: &Stored, rows: &[u8], compression: png::Compression) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, stored.texture.width, stored.texture.height);
        encoder.set_color(self.0);
        encoder.set_depth(self.1);
        encoder.set_compression(compression);
        if let Some(colours) = stored.texture.palette.as_ref().map(|palette| &palette.colours) {
            encoder.set_palette(Vec::from_iter(colours.iter().flat_map(|colour| &colour[..3]).copied()));
            if colours.iter().any(|colour| colour[3] < 255) {
                encoder.set_trns(Vec::from_iter(colours.iter().map(|colour| colour[3])));
            }
        }
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(rows));
        written.map_err(|error| error!(ImageInvalid, "the PNG cannot be written: {error}"))?;
        Ok(file)
    }
}
