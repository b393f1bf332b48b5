//! The pictures in a disc's files: a whole file, one inside another, or raw pixels.

use super::disc::{Disc, File};
use super::{Blob, CHUNK, LARGEST_UNPACKED, Splice};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::picture::{Canvas, Header, Kind, Layout, MAGICS, Texture, Unreadable};
use aho_corasick::AhoCorasick;
use std::ops::Range;
use std::sync::LazyLock;

/// Films and sounds, which are most of a disc and hold no picture files.
const STREAMS: [&[u8]; 3] = [b"PSMF", b"RIFF", b"OggS"];
const MOST_LISTED: usize = 200_000;

/// A picture that a file holds.
#[derive(Clone)]
pub struct Found {
    pub path: String,
    pub kind: Kind,
    pub layout: Layout,
    /// Without its palette.
    pub texture: Texture,
    /// Of its picture file, or of its pixels if it is one of several in that.
    pub extent: Range<u64>,
}

/// A picture, and the part of its file that a change replaces.
pub struct Opened {
    pub canvas: Canvas,
    extent: Range<u64>,
}

impl File {
    /// The picture file that starts here, with its bytes. Its size is not known before it has been read.
    fn picture_file(&self, kind: Kind, at: u64) -> Result<Result<(Header, Vec<u8>), Unreadable>> {
        let mut size = 1 << 12;
        loop {
            let bytes = self.content.read(at, size)?;
            let has_more = bytes.len() as u64 == size && size < LARGEST_UNPACKED as u64;
            match Header::read(kind, &bytes) {
                Err(Unreadable::CutShort) if has_more => size *= 8,
                Ok(header) if has_more && header.size == bytes.len() => size *= 8,
                header => return Ok(header.map(|header| (header, bytes))),
            }
        }
    }

    pub fn picture(&self, layout: &Layout) -> Result<Opened> {
        if let Some(raw) = &layout.raw {
            let extent = raw.extent(layout)?;
            if extent.end > self.size() {
                bail!(ArgsInvalid, "{} ends at 0x{:X}, and that picture at 0x{:X}", self.path, self.size(), extent.end);
            }
            let bytes = self.content.slice(extent.clone()).bytes()?;
            return Ok(Opened { canvas: Canvas::of_raw(raw, layout, extent.start, bytes), extent });
        }
        let Some(kind) = Kind::of(&self.content.read(layout.at, 16)?) else {
            let error = error!(ArgsInvalid, "no GIM, TIM2, PNG, BMP or PCX starts at {}+0x{:X}", self.path, layout.at);
            return Err(
                error.then("Action list gives the address of each. For raw pixels, give format, width and height.")
            );
        };
        let (header, bytes) = self.picture_file(kind, layout.at)?.map_err(|why| why.error(kind).about(&self.path))?;
        let extent = layout.at..layout.at + header.size as u64;
        Ok(Opened { canvas: Canvas::of_file(header, layout, bytes).map_err(|error| error.about(&self.path))?, extent })
    }

    /// Its contents with the picture as that is now.
    pub fn with_picture(&self, opened: &Opened) -> Result<Blob> {
        let (mut bytes, Range { start, end }) = (opened.canvas.bytes()?, opened.extent.clone());
        let room = (end - start) as usize;
        // Whatever else the file holds must stay where it is.
        if start > 0 || self.content.read(end, CHUNK)?.iter().any(|byte| *byte != 0) {
            if bytes.len() > room {
                let error = error!(
                    TextOverflow,
                    "the picture at {}+0x{start:X} would take {} bytes of {room}",
                    self.path,
                    bytes.len()
                );
                return Err(error.then("Describe that file as an archive, so that its members can grow."));
            }
            bytes.resize(room, 0);
        }
        let mut splice = Splice::default();
        splice.replace(start..end, bytes);
        splice.apply(&self.content)
    }

    /// Why a file that begins as a picture is none goes to `damaged`.
    pub fn pictures(&self, call: &Call, damaged: &mut Vec<String>) -> Result<Vec<Found>> {
        static FINDER: LazyLock<Option<AhoCorasick>> =
            LazyLock::new(|| AhoCorasick::new(MAGICS.iter().filter(|it| it.1 != Kind::Bmp).map(|it| it.0)).ok());
        let head = self.content.read(0, 16)?;
        let mut starts = Vec::from_iter(Kind::of(&head).map(|kind| (0, kind)));
        let searched = if STREAMS.iter().any(|magic| head.starts_with(magic)) { 0 } else { self.size() };
        for from in (1..searched).step_by(CHUNK as usize) {
            call.check()?;
            let chunk = self.content.read(from, CHUNK + 16)?;
            let hits = FINDER.iter().flat_map(|it| it.find_iter(&chunk)).filter(|hit| hit.start() < CHUNK as usize);
            starts.extend(hits.map(|hit| (from + hit.start() as u64, MAGICS[hit.pattern().as_usize()].1)));
        }
        let (mut found, mut next) = (Vec::new(), 0);
        for (at, kind) in starts {
            call.check()?;
            match (at >= next).then(|| self.picture_file(kind, at)).transpose()? {
                Some(Ok((header, _))) => {
                    next = at + header.size as u64;
                    let is_alone = header.pictures.len() == 1;
                    found.extend(header.pictures.into_iter().zip(0..).map(|(stored, index)| {
                        let pixels = at + stored.at as u64;
                        let extent =
                            if is_alone { at..next } else { pixels..pixels + stored.texture.size_in_bytes() as u64 };
                        let layout = Layout { at, index, ..Layout::default() };
                        Found { path: self.path.clone(), kind, layout, texture: stored.texture, extent }
                    }));
                }
                Some(Err(why)) if at == 0 && (kind != Kind::Bmp || self.path.to_lowercase().ends_with(".bmp")) => {
                    damaged.push(why.error(kind).about(&self.path).cause);
                }
                _ => {}
            }
        }
        Ok(found)
    }
}

/// Every picture at or below a path.
#[derive(Default)]
pub struct Listing {
    pub pictures: Vec<Found>,
    /// Why some files were left out.
    pub damaged: Vec<String>,
    pub is_cut_short: bool,
}

impl Disc {
    pub fn pictures(&self, call: &Call, path: &str) -> Result<Listing> {
        let mut listing = Listing::default();
        let outcome = self.visit(call, path, &mut |seen| {
            match seen {
                _ if listing.pictures.len() > MOST_LISTED => bail!(Cancelled, "there are too many pictures"),
                Ok((file, None)) => listing.pictures.extend(file.pictures(call, &mut listing.damaged)?),
                Ok(_) => {}
                Err(error) => listing.damaged.push(error.cause),
            }
            Ok(())
        });
        match outcome {
            Err(error) if error.code == Code::Cancelled && call.check_cancelled().is_ok() => {
                Ok(Listing { is_cut_short: true, ..listing })
            }
            outcome => outcome.map(|()| listing),
        }
    }
}
