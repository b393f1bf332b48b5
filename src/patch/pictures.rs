//! Pictures of the disc that a PNG takes the place of, or that are lettered.

use super::Patch;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::media::pictures::Opened;
use crate::picture::lettering::Label;
use crate::picture::{Layout, Picture, Report};
use crate::project::{Project, files};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PictureEdit {
    /// Its full path on the disc.
    pub file: String,
    pub layout: Layout,
    /// From the project's folder: a PNG, or a file of lettering.
    pub source: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_lettering: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_palette: bool,
}

/// schema/formats/lettering.yaml describes it.
#[derive(Default, Serialize, Deserialize)]
pub struct Lettering {
    pub labels: Vec<Label>,
}

/// By file, and then by picture: the latest PNG, and the lettering that came after it.
#[derive(Default)]
pub struct Pictures(BTreeMap<String, Vec<Vec<PictureEdit>>>);

pub struct Painted {
    pub opened: Opened,
    pub before: Picture,
    pub report: Report,
    /// Of the text of each label.
    pub sizes: Vec<u32>,
}

fn is_same_picture(one: &Layout, other: &Layout) -> bool {
    let shape = |it: &Layout| it.raw.as_ref().map(|raw| (raw.width, raw.height, raw.tiles));
    (one.at, one.index, shape(one)) == (other.at, other.index, shape(other))
}

impl Pictures {
    pub fn of<'a>(patches: impl IntoIterator<Item = &'a Arc<Patch>>) -> Self {
        let mut all = Self::default();
        patches.into_iter().filter_map(|patch| patch.picture.clone()).for_each(|edit| all.add(edit));
        all
    }

    pub fn add(&mut self, edit: PictureEdit) {
        let of_file = self.0.entry(edit.file.clone()).or_default();
        match of_file.iter_mut().find(|edits| is_same_picture(&edits[0].layout, &edit.layout)) {
            Some(edits) => {
                edits.retain(|earlier| edit.is_lettering && earlier.source != edit.source);
                edits.push(edit);
            }
            None => of_file.push(vec![edit]),
        }
    }

    /// Those of one picture.
    pub fn edits(&self, path: &str, layout: &Layout) -> &[PictureEdit] {
        let mut of_file = self.0.get(path).into_iter().flatten();
        of_file.find(|edits| is_same_picture(&edits[0].layout, layout)).map_or(&[], Vec::as_slice)
    }

    /// The edits of each picture.
    pub fn all(&self) -> impl Iterator<Item = &[PictureEdit]> {
        self.0.values().flatten().map(Vec::as_slice)
    }

    /// The file as a build has it.
    pub fn painted(&self, call: &Call, project: &Project, mut file: File) -> Result<File> {
        for edits in self.0.get(&file.path).into_iter().flatten() {
            call.check()?;
            let painted = paint(call, project, &file, edits, None)?;
            if painted.report.changed > 0 {
                file.content = file.with_picture(&painted.opened)?;
            }
        }
        Ok(file)
    }

    pub fn apply(&self, call: &Call, project: &Project, disc: &mut Disc) -> Result<()> {
        let paint = |path: &String| self.painted(call, project, disc.find(path)?);
        let files = Vec::from_iter(self.0.keys()).into_par_iter().map(paint).collect::<Vec<_>>();
        files.into_iter().try_for_each(|file| file.map(|file| disc.replace(&file.path, file.content)))
    }
}

/// One picture, with its edits. `unsaved` stands in for the last one's lettering.
pub fn paint(
    call: &Call,
    project: &Project,
    file: &File,
    edits: &[PictureEdit],
    unsaved: Option<&Lettering>,
) -> Result<Painted> {
    let Some(last) = edits.last() else { bail!(Internal, "a picture has no edits") };
    let mut opened = file.picture(&last.layout)?;
    let before = opened.canvas.picture();
    let (mut wanted, mut sizes) = (before.clone(), Vec::new());
    for edit in edits {
        if !edit.is_lettering {
            wanted = imported(call, project, &edit.source, &before)?;
            continue;
        }
        let labels = match unsaved.filter(|_| edit == last) {
            Some(lettering) => lettering.labels.clone(),
            None => project.read_document::<Lettering>(&edit.source, "lettering")?.labels,
        };
        for label in labels {
            call.check()?;
            let face = project.face(label.face.as_deref().unwrap_or("sans"))?;
            let size = label.draw(&mut wanted, &face);
            sizes.push(size.map_err(|error| if unsaved.is_some() { error } else { error.about(&edit.source) })?);
        }
    }
    let report =
        opened.canvas.paint(&wanted, edits.iter().any(|edit| edit.new_palette)).map_err(|it| it.about(&file.path))?;
    Ok(Painted { opened, before, report, sizes })
}

fn imported(call: &Call, project: &Project, source: &str, old: &Picture) -> Result<Picture> {
    let path = project.source_path(source).map_err(|error| error.then("Restore it, or undo the picture's import."))?;
    let (mut new, has_alpha) = Picture::from_png(source, &files::read(&path)?.unwrap_or_default())?;
    if (new.width, new.height) != (old.width, old.height) {
        let [given, wanted] = [&new, old].map(|it| format!("{}x{}", it.width, it.height));
        let error = error!(ArgsInvalid, "{source} has {given} pixels, and the game's picture has {wanted}");
        return Err(error.then("Keep the size of the exported picture."));
    }
    if has_alpha || old.is_opaque() {
        return Ok(new);
    }
    // An editor that only drops the channel leaves each colour as it was.
    let seen_through = new.pixels.iter_mut().zip(&old.pixels).filter(|(_, old)| old[3] < 255);
    let (same, other): (Vec<_>, Vec<_>) = seen_through.partition(|(new, old)| new[..3] == old[..3]);
    if same.len() > other.len() {
        same.into_iter().for_each(|(new, old)| *new = *old);
        call.notice(format!("{source} has no alpha, so each pixel whose colour is unchanged keeps its own."));
    } else {
        call.notice(format!("{source} has no alpha, so what was transparent in the picture is opaque now."));
    }
    Ok(new)
}
