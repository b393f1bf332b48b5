//! Exporting, importing and lettering one picture of the disc.

use super::disc::check_changeable;
use super::{App, Family, Session};
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Address, Handle, to_value};
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::patch::pictures::{Lettering, Painted, PictureEdit, Pictures, paint};
use crate::patch::{Journal, Patch, Sets};
use crate::picture::lettering::Label;
use crate::picture::{Alpha, Canvas, Format, Kind, Layout, Picture, Raw, Texture};
use crate::project::{FOLDER, files};
use crate::tools::common::pictures::show_zoomed;
use crate::translate::parse_offset;
use std::path::PathBuf;

impl<F: Family> Handle<w::PictureArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::PictureArgs) -> Result<w::PictureOutput> {
        use w::PictureRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let output = match args.request()? {
            List => self.list_pictures(call, &session, &args)?,
            OnScreen => F::pictures_on_screen(self, call, &session, args.cursor as usize)?,
            Export { file } => self.export_picture(call, &session, &file, &args)?,
            Letter { .. } if args.labels.is_empty() => bail!(ArgsInvalid, "action letter needs `labels`"),
            Import { file, .. } | Letter { file } => self.change_picture(call, &session, &file, &args)?,
        };
        Ok(w::PictureOutput { action: args.action, ..output })
    }
}

fn raw(args: &w::PictureArgs) -> Result<Option<Raw>> {
    let format = |name: String| Format::named(&name).ok_or_else(|| error!(Internal, "no pixel format {name}"));
    let Some(given) = args.format else { return Ok(None) };
    let Some((width, height)) = args.width.zip(args.height) else {
        bail!(ArgsInvalid, "raw pixels need `format`, `width` and `height`")
    };
    let (pixels, entries) = (format(given.to_string())?, format(args.palette_format.to_string())?);
    Ok(Some(Raw {
        format: pixels,
        width,
        height,
        row_bits: Texture::plain(pixels, width, height, args.stride.unwrap_or(width)).row_bits,
        high_bit_first: args.high_bit_first,
        tiles: args.tiles.map(|count| (count, None)),
        palette: offset(&args.palette)?.map(|at| (at, entries)),
    }))
}

fn offset(address: &Option<Address>) -> Result<Option<u64>> {
    address.as_ref().map(|address| Ok(parse_offset(&address.0)?.0)).transpose()
}

/// For the files that are made from it.
fn short_name(file: &File, layout: &Layout) -> String {
    let path = file.path.rsplit("USRDIR/").next().unwrap_or_default();
    let mut name: String = path.chars().skip(path.chars().count().saturating_sub(60)).collect();
    name.extend((layout.at > 0).then(|| format!("@{:X}", layout.at)));
    name.extend((layout.index > 0).then(|| format!("#{}", layout.index)));
    files::safe_name(&name)
}

pub fn format_name(kind: Kind, texture: &Texture) -> String {
    format!("{kind} {}", texture.format.name()).trim_start_matches("raw ").into()
}

impl<F: Family> App<F> {
    fn note_of_export(&self, file: &File, layout: &Layout) -> PathBuf {
        let key = crate::bytes::digest(format!("{} {} {}", file.path, layout.at, layout.index).as_bytes());
        self.project.output_folder("seen").join(format!("{}.picture", &key[..32]))
    }

    /// What the arguments leave open is as it was at the last export or change, so that a PNG goes back as it came.
    fn layout(&self, file: &File, args: &w::PictureArgs, pictures: &Pictures) -> Result<Layout> {
        let alpha = args.alpha.map(|alpha| match alpha {
            w::PictureArgsAlpha::Stored => Alpha::Stored,
            w::PictureArgsAlpha::Half => Alpha::Half,
            w::PictureArgsAlpha::Ignored => Alpha::Ignored,
        });
        let (at, index) = (offset(&args.address)?.unwrap_or(0), args.index);
        let given =
            Layout { at, index, raw: raw(args)?, swizzled: args.swizzled, alpha, flipped: args.flipped == Some(true) };
        let exported = || serde_json::from_slice(&std::fs::read(self.note_of_export(file, &given)).ok()?).ok();
        let changed = pictures.edits(&file.path, &given).last().map(|edit| edit.layout.clone());
        let earlier = if args.action == w::PictureArgsAction::Export { changed } else { exported().or(changed) };
        let Some(earlier) = earlier.filter(|it: &Layout| given.raw.is_none() || it.raw == given.raw) else {
            return Ok(given);
        };
        Ok(Layout {
            swizzled: given.swizzled.or(earlier.swizzled),
            alpha: given.alpha.or(earlier.alpha),
            flipped: args.flipped.unwrap_or(earlier.flipped),
            ..earlier
        })
    }

    fn shown(&self, call: &Call, name: &str, canvas: &Canvas, zoom: u32) -> Result<w::PictureOutput> {
        let picture = canvas.picture();
        canvas.guesses.iter().for_each(|guess| call.notice(*guess));
        Ok(w::PictureOutput {
            file_path: Some(show_zoomed(&self.project, call, "pictures", name, &picture, zoom)?),
            width: Some(picture.width),
            height: Some(picture.height),
            format: Some(format_name(canvas.kind, &canvas.stored.texture)),
            count: canvas.count as u32,
            ..Default::default()
        })
    }

    /// The disc, the edits that are yet to be painted on it, and all the project's edits.
    pub(super) fn pictures_to_show(
        &self,
        call: &Call,
        session: &Session<F>,
        args: &w::PictureArgs,
    ) -> Result<(Disc, Pictures, Pictures)> {
        let mut journal = self.journals.read(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(args.set.as_deref()));
        let disc = if args.original {
            session.disc_to_change(&Default::default())
        } else {
            session.disc_to_read(&journal.replacements())
        };
        // A built copy has its changes already.
        let is_pending = !args.original && !session.is_of_copy();
        Ok((disc?, Pictures::of(journal.standing().filter(|_| is_pending)), Pictures::of(journal.standing())))
    }

    fn export_picture(
        &self,
        call: &Call,
        session: &Session<F>,
        name: &str,
        args: &w::PictureArgs,
    ) -> Result<w::PictureOutput> {
        let (disc, pending, all) = self.pictures_to_show(call, session, args)?;
        let file = pending.painted(call, &self.project, disc.find_unpacked(name)?)?;
        let layout = self.layout(&file, args, &all)?;
        let canvas = file.picture(&layout)?.canvas;
        files::replace(
            &self.note_of_export(&file, &layout),
            to_value(&canvas.settled(&layout)).to_string().as_bytes(),
        )?;
        self.shown(call, &short_name(&file, &layout), &canvas, args.zoom)
    }

    fn change_picture(
        &self,
        call: &Call,
        session: &Session<F>,
        name: &str,
        args: &w::PictureArgs,
    ) -> Result<w::PictureOutput> {
        let set = Sets::one(args.set.as_deref())?;
        let mut journal = self.journal_to_edit(call, session, set.as_deref())?;
        let file = session.disc_to_change(&journal.replacements())?.find_unpacked(name)?;
        check_changeable(&file)?;
        let mut pictures = Pictures::of(journal.standing());
        let layout = self.layout(&file, args, &pictures)?;
        let original = file.picture(&layout)?.canvas;
        original.guesses.iter().for_each(|guess| call.notice(*guess));
        let (layout, new_palette) = (original.settled(&layout), args.new_palette);
        let source = args.source.clone().unwrap_or_default();
        let mut edit = PictureEdit { file: file.path.clone(), layout, source, is_lettering: false, new_palette };
        let earlier = pictures.edits(&file.path, &edit.layout).to_vec();
        let mut lettering = None;
        if args.action == w::PictureArgsAction::Letter {
            // Another set's lettering stays that set's.
            let own = earlier.last().filter(|last| last.is_lettering && holder(&journal, last, &set).is_some());
            edit.source = own.map_or_else(
                || self.new_lettering_name(&short_name(&file, &edit.layout), &set),
                |it| it.source.clone(),
            );
            (edit.is_lettering, edit.new_palette) = (true, new_palette || own.is_some_and(|it| it.new_palette));
            let read = own.map(|own| self.project.read_document(&own.source, "lettering")).transpose()?;
            lettering = Some(self.with_labels(call, read.unwrap_or_default(), &args.labels, &original.picture())?);
        } else {
            // Painting would advise as for a source that has gone missing.
            self.project.source_path(&edit.source)?;
            if earlier.iter().any(|it| it.is_lettering) {
                call.notice("This takes the place of the picture's lettering too, which an export includes.");
            }
        }
        pictures.add(edit.clone());
        let edits = pictures.edits(&file.path, &edit.layout);
        let Painted { opened, report, sizes, .. } = paint(call, &self.project, &file, edits, lettering.as_ref())?;
        if report.changed > 0 {
            file.with_picture(&opened)?;
        }
        match &lettering {
            Some(lettering) => self.project.write_document(&edit.source, lettering)?,
            None => edit.source = self.project.adopt_source(call, &edit.source)?,
        }
        let known = holder(&journal, &edit, &set).filter(|_| earlier.last() == Some(&edit));
        let patch =
            Patch { note: format!("picture: {}", edit.source), set, picture: Some(edit.clone()), ..Patch::default() };
        let patch_id = known.map_or_else(|| journal.add(call, patch).map(|patch| patch.id), Ok)?;
        drop(journal);
        session.note_original(call);
        let mean_error = report.total_error as f64 / f64::from(report.inexact.max(1));
        let has_palette = opened.canvas.stored.texture.palette.is_some() && !edit.new_palette;
        let advice =
            "The palette lacks some colours, and the nearest were taken. new_palette makes one that suits them.";
        let shown = self.shown(call, &format!("{}-new", short_name(&file, &edit.layout)), &opened.canvas, args.zoom)?;
        Ok(w::PictureOutput {
            patch_id: Some(patch_id),
            changed: Some(report.changed),
            inexact: Some(report.inexact),
            mean_error: Some((mean_error * 10.0).round() / 10.0),
            worst_error: Some(report.worst_error),
            sizes,
            note: (has_palette && report.worst_error > 24).then(|| advice.into()),
            source: Some(edit.source),
            ..shown
        })
    }

    fn new_lettering_name(&self, picture: &str, set: &Option<String>) -> String {
        let set: String = set.iter().map(|set| format!(".{}", files::safe_name(set))).collect();
        let numbers = std::iter::once(String::new()).chain((2..).map(|number: u32| format!("-{number}")));
        let mut names = numbers.map(|number| format!("{FOLDER}/lettering/{picture}{number}{set}.yaml"));
        names.find(|name| !files::expand(&self.project.root, name).exists()).unwrap_or_default()
    }

    /// A new label takes the place of those with the same rectangle, and an empty one removes them.
    fn with_labels(
        &self,
        call: &Call,
        mut lettering: Lettering,
        given: &[w::Label],
        picture: &Picture,
    ) -> Result<Lettering> {
        let mut new = Vec::new();
        for given in given {
            let mut label: Label =
                serde_json::from_value(to_value(given)).map_err(|error| error!(ArgsInvalid, "{error}"))?;
            label.face = label.face.map(|face| self.project.adopt_face(call, &face)).transpose()?;
            let area = label.area(picture)?;
            let is_same = |old: &Label| (old.x, old.y) == (label.x, label.y) && old.area(picture).ok() == Some(area);
            let old: Vec<_> = lettering.labels.extract_if(.., |old| is_same(old)).collect();
            let is_blank = label.text.is_empty() && label.fill.is_none();
            if is_blank && old.is_empty() {
                bail!(ArgsInvalid, "a label needs `text` or `fill`, unless it has the rectangle of one to remove");
            }
            // Without it, the game's own words would show again behind the new ones.
            label.fill = label.fill.or(old.into_iter().find_map(|old| old.fill));
            new.extend((!is_blank).then_some(label));
        }
        lettering.labels.extend(new);
        Ok(lettering)
    }
}

/// The id of the standing patch that has this edit in this set.
fn holder(journal: &Journal, edit: &PictureEdit, set: &Option<String>) -> Option<u32> {
    journal.standing().rfind(|patch| patch.picture.as_ref() == Some(edit) && patch.set == *set).map(|patch| patch.id)
}
