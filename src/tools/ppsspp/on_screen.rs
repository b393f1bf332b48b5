//! The textures that a frame draws, with their files.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::Hex;
use crate::error::Result;
use crate::media::sightings::{self, Sighting};
use crate::picture::gallery;
use crate::ppsspp::target::Session;
use crate::psp::ge_dump::{self, Drawn};
use crate::tools::translation::gallery::{CELL, PAGE, entry};

impl App {
    pub(super) fn pictures_on_screen(&self, call: &Call, session: &Session, first: usize) -> Result<w::PictureOutput> {
        let drawn = ge_dump::textures(&self.record(call, &Some(session.id.clone()))?.0, 0)?;
        if drawn.is_empty() {
            bail!(CaptureEmpty, "the frame used no texture");
        }
        let page: Vec<_> = drawn.iter().skip(first).take(PAGE).collect();
        let sought = page.iter().map(|it| sightings::Sought {
            texture: &it.texture,
            bytes: &it.bytes,
            palette_distance: i64::from(it.palette_address.0) - i64::from(it.address.0),
        });
        let found = session.disc()?.sightings(call, &Vec::from_iter(sought))?;
        let is_any_lost = found.iter().any(Option::is_none);
        let show = |((drawn, sighting), number): ((&Drawn, Option<Sighting>), usize)| {
            let (texture, format) = (&drawn.texture, drawn.texture.format.name());
            let own = w::DiscPicture {
                number: number as u32,
                width: texture.width,
                height: texture.height,
                format,
                ..Default::default()
            };
            let listed = match sighting {
                Some(Sighting::Picture(found)) => entry(number, &found),
                Some(Sighting::Raw { path, at, height, palette }) => w::DiscPicture {
                    file: Some(path),
                    address: Some(Hex(at as u32)),
                    height,
                    stride: Some(texture.row_bits / texture.format.bits()).filter(|stride| *stride != texture.width),
                    swizzled: texture.is_swizzled.then_some(true),
                    palette: palette.map(|(at, _)| Hex(at as u32)),
                    palette_format: palette.map(|(_, format)| format.name()),
                    ..own
                },
                None => own,
            };
            (
                w::DiscPicture { texture: Some(Hex::of(drawn.address)), ..listed },
                gallery::thumbnail(&drawn.picture(), CELL),
            )
        };
        let output =
            self.contact_sheet(call, page.into_iter().zip(found).zip(first..).map(show).collect(), first, drawn.len())?;
        let lost = "One with no file is drawn by the game, or lies in an archive or compression that is not described.";
        Ok(w::PictureOutput { note: is_any_lost.then(|| lost.into()), ..output })
    }
}
