//! Contact sheets: of the disc's pictures.

use super::picture::format_name;
use super::{App, Family, Session};
use crate::call::Call;
use crate::contract::Hex;
use crate::contract::wire as w;
use crate::error::Result;
use crate::media::disc::File;
use crate::media::pictures::{Found, Listing};
use crate::picture::{Picture, gallery};
use crate::tools::common::pictures::show;
use parking_lot::Mutex;
use rayon::prelude::*;
use std::sync::Arc;

pub const PAGE: usize = 30;
const COLUMNS: u32 = 5;
pub const CELL: (u32, u32) = (256, 160);

/// The last listing, for its later pages, with the session and the path that it is of.
#[derive(Default)]
pub struct LastListing(Mutex<Option<(String, Arc<Listing>)>>);

pub fn entry(number: usize, found: &Found) -> w::DiscPicture {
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

fn small(file: &Result<File>, found: &Found) -> Result<Picture> {
    let file = file.as_ref().map_err(Clone::clone)?;
    Ok(gallery::thumbnail(&file.picture(&found.layout)?.canvas.picture(), CELL))
}

impl<F: Family> App<F> {
    /// `page` is a part of `count` pictures, from the number `first`.
    pub(in crate::tools) fn contact_sheet(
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
        let saved = sheet.map(|sheet| show(&self.project, call, "pictures", &format!("sheet-{first}"), &sheet));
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
        session: &Session<F>,
        args: &w::PictureArgs,
    ) -> Result<w::PictureOutput> {
        let (disc, pending, _) = self.pictures_to_show(call, session, args)?;
        let (path, first) = (args.file.as_deref().unwrap_or_default(), args.cursor as usize);
        let (key, last) = (format!("{} {path}", session.id), &self.last_listing.0);
        let known = last.lock().clone().filter(|(of, _)| *of == key && first > 0).map(|(_, listing)| listing);
        // Some time is left for drawing them.
        let listing =
            known.map_or_else(|| disc.pictures(&call.within(call.time_left() * 3 / 4), path).map(Arc::new), Ok)?;
        *last.lock() = Some((key, listing.clone()));
        let draw_file = |pictures: &[(usize, &Found)]| {
            let file = disc.find(&pictures[0].1.path).and_then(|file| pending.painted(call, &self.project, file));
            let draw = |(number, found): &(usize, &Found)| {
                let picture = small(&file, found).unwrap_or_else(|error| {
                    call.notice(format!("Number {number} is not shown: {}.", error.cause));
                    Picture::default()
                });
                (entry(*number, found), picture)
            };
            pictures.par_iter().map(draw).collect::<Vec<_>>()
        };
        let page = Vec::from_iter(listing.pictures.iter().enumerate().skip(first).take(PAGE));
        let drawn = page.par_chunk_by(|one, next| one.1.path == next.1.path).flat_map(draw_file).collect();
        let output = self.contact_sheet(call, drawn, first, listing.pictures.len())?;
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
}
