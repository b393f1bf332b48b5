//! Contact sheets: of the disc's pictures, and of the textures on screen with their files.

use super::picture::format_name;
use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::Hex;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::media::pictures::{Found, Listing};
use crate::media::sightings::{self, Sighting};
use crate::patch::Sets;
use crate::picture::{Picture, gallery};
use crate::ppsspp::target::Session;
use crate::psp::ge_dump::{self, Drawn};
use parking_lot::Mutex;
use rayon::prelude::*;
use std::sync::Arc;

const PAGE: usize = 30;
const COLUMNS: u32 = 5;
const CELL: (u32, u32) = (256, 160);

/// The last listing, for its later pages, with the session and the path that it is of.
#[derive(Default)]
pub struct LastListing(Mutex<Option<(String, Arc<Listing>)>>);

fn entry(number: usize, found: &Found) -> w::DiscPicture {
    w::DiscPicture {
        number: number as u32,
        file: Some(found.path.clone()),
        index: Some(found.layout.index).filter(|index| *index > 0),
        address: Some(Hex(found.layout.at as u32)).filter(|address| address.0 > 0),
        width: found.texture.width,
        height: found.texture.height,
        format: format_name(found.kind, &found.texture),
        ..Default::default()
    }
}

fn small(disc: &Disc, found: &Found) -> Result<Picture> {
    Ok(gallery::thumbnail(&disc.find(&found.path)?.picture(&found.layout)?.canvas.picture(), CELL))
}

impl App {
    /// `page` is a part of `count` pictures, from the number `first`.
    fn contact_sheet(
        &self,
        call: &Call,
        page: Vec<(w::DiscPicture, Picture)>,
        first: usize,
        count: usize,
    ) -> Result<w::PictureOutput> {
        let caption = |it: &w::DiscPicture| format!("{}:  {} x {}", it.number, it.width, it.height);
        let (pictures, items): (Vec<_>, Vec<_>) =
            page.into_iter().map(|(it, picture)| (it.clone(), (caption(&it), picture))).unzip();
        let sheet = (!items.is_empty()).then(|| gallery::sheet(&items, COLUMNS));
        let saved =
            sheet.map(|sheet| show::picture(&self.project, call, "pictures", &format!("sheet-{first}"), &sheet));
        let truncated = first + PAGE < count;
        Ok(w::PictureOutput {
            file_path: saved.transpose()?.map(|(path, _)| path),
            pictures,
            count: count as u32,
            truncated,
            cursor: truncated.then_some((first + PAGE) as u32),
            ..Default::default()
        })
    }

    pub(super) fn list_pictures(
        &self,
        call: &Call,
        session: &Session,
        args: &w::PictureArgs,
    ) -> Result<w::PictureOutput> {
        let mut journal = self.journals.read(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(args.set.as_deref()));
        let disc = session.disc_to_read(&journal.replacements())?;
        drop(journal);
        let (path, first) = (args.file.as_deref().unwrap_or_default(), args.cursor as usize);
        let (key, last) = (format!("{} {path}", session.id), &self.family.last_listing.0);
        let known = last.lock().clone().filter(|(of, _)| *of == key && first > 0).map(|(_, listing)| listing);
        // Some time is left for drawing them.
        let listing =
            known.map_or_else(|| disc.pictures(&call.within(call.time_left() * 3 / 4), path).map(Arc::new), Ok)?;
        *last.lock() = Some((key, listing.clone()));
        let draw = |(number, found): (usize, &Found)| {
            let picture = small(&disc, found).unwrap_or_else(|error| {
                call.notice(format!("Number {number} is not shown: {}.", error.cause));
                Picture::default()
            });
            (entry(number, found), picture)
        };
        let page = Vec::from_iter(listing.pictures.iter().enumerate().skip(first).take(PAGE));
        let output =
            self.contact_sheet(call, page.into_par_iter().map(draw).collect(), first, listing.pictures.len())?;
        let damaged =
            listing.damaged.first().map(|why| format!("{} files were left out, such as {why}.", listing.damaged.len()));
        let cut = listing
            .is_cut_short
            .then(|| "Time ran out before all files were seen; narrow the list with `file`.".to_owned());
        let none = listing
            .pictures
            .is_empty()
            .then(|| "Raw pixels have no header to be found by; see action on_screen.".to_owned());
        let notes: Vec<_> = [cut, damaged, none].into_iter().flatten().collect();
        let note = (!notes.is_empty()).then(|| notes.join(" "));
        Ok(w::PictureOutput { truncated: output.truncated || listing.is_cut_short, note, ..output })
    }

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
