//! The glyphs that builds draw into a font. schema/formats/glyphs.yaml describes their file.

use super::codes::{character, own_bytes};
use super::stored::{Entry, Stored};
use super::{Files, Spec};
use crate::bytes::from_hex;
use crate::error::Result;
use crate::media::Blob;
use crate::picture::Picture;
use crate::picture::face::Face;
use crate::project::{Project, files};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Additions {
    pub font: String,
    /// The encoding that translations are written in from now on.
    pub table: String,
    /// ASCII letters have codes of two bytes.
    pub wide: bool,
    pub draw: Vec<Group>,
    /// The codes, in hex, whose entries a list gives up for new ones.
    pub dropped: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    pub face: String,
    pub size: u32,
    pub baseline: i32,
    pub outline: bool,
    /// They stay whether or not a translation has them.
    pub by_hand: bool,
    pub characters: String,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub lost: HashSet<Vec<u8>>,
    pub squeezed: String,
}

pub(super) fn is_picture(face: &str) -> bool {
    face.to_lowercase().ends_with(".png")
}

impl Stored<'_> {
    pub fn face(&self, project: &Project, name: &str, characters: &str) -> Result<Face> {
        if !is_picture(name) {
            return project.face(name);
        }
        let (picture, _) = Picture::from_png(name, &files::read(&project.source_path(name)?)?.unwrap_or_default())?;
        self.face_of_picture(name, &picture, characters)
    }
}

impl Additions {
    /// Those of each font among these files. A later file takes the place of an earlier one.
    pub fn by_font<'a>(project: &Project, sources: impl Iterator<Item = &'a String>) -> Result<HashMap<String, Self>> {
        let read = |source: &String| project.read_document::<Self>(source, "glyphs").map(|it| (it.font.clone(), it));
        sources.map(read).collect()
    }

    /// The new contents of the font's files.
    pub fn applied(&self, project: &Project, spec: &Spec, files: Files) -> Result<BTreeMap<String, Blob>> {
        let mut stored = Stored::read(spec, files)?;
        self.draw_into(project, &mut stored)?;
        stored.write()
    }

    pub(super) fn draw_into(&self, project: &Project, font: &mut Stored) -> Result<Drawn> {
        let encoding = project.encoding(&self.table)?;
        self.draw_with(project, font, &|character| own_bytes(&encoding, character))
    }

    /// `bytes_of` gives the bytes that a translation has for a character.
    pub(super) fn draw_with(
        &self,
        project: &Project,
        font: &mut Stored,
        bytes_of: &dyn Fn(char) -> Option<Vec<u8>>,
    ) -> Result<Drawn> {
        let spec = font.spec;
        let stale =
            |why: String| error!(ConfigInvalid, "the glyphs for {}: {why}", self.font).then("Fit the font again.");
        let mut by_bytes: HashMap<_, _> =
            font.entries.iter().enumerate().rev().map(|(at, it)| (it.bytes.clone(), at)).collect();
        let mut dropped = self.dropped.split_whitespace().filter_map(from_hex);
        let mut next_cell = font.entries.iter().map(|entry| entry.cell + 1).max().unwrap_or_default()..;
        let mut drawn = Drawn::default();
        for group in &self.draw {
            let face = font.face(project, &group.face, &group.characters)?;
            let pen = face.pen(group.size, font.ink.is_one_bit())?;
            for wanted in group.characters.chars() {
                let shape = pen.shape(wanted).ok_or_else(|| stale(format!("{} lacks {wanted:?}", group.face)))?;
                let bytes =
                    bytes_of(wanted).ok_or_else(|| stale(format!("{} has no code for {wanted:?}", self.table)))?;
                let index = match (by_bytes.get(&bytes), spec.code_of(&bytes).filter(|_| spec.settings.list.is_some()))
                {
                    (Some(index), _) => *index,
                    (None, Some(code)) if font.entries.len() < font.room => {
                        let record = vec![0; font.entries.first().map_or(0, |first| first.record.len())];
                        font.entries.push(Entry {
                            code,
                            bytes: bytes.clone(),
                            cell: next_cell.next().unwrap_or_default(),
                            record,
                        });
                        font.entries.len() - 1
                    }
                    (None, code) => {
                        let given_up = dropped.next().and_then(|old| by_bytes.remove_entry(&old));
                        let (code, (old, index)) =
                            code.zip(given_up).ok_or_else(|| stale(format!("no cell is left for {wanted:?}")))?;
                        (font.entries[index].code, font.entries[index].bytes) = (code, bytes.clone());
                        drawn.lost.insert(old);
                        index
                    }
                };
                if character(&spec.encoding, &bytes)
                    .is_none_or(|own| own != wanted && Some(own) != super::fit::full_width(wanted))
                {
                    drawn.lost.insert(bytes.clone());
                }
                by_bytes.insert(bytes, index);
                let baseline = (!is_picture(&group.face)).then_some(group.baseline);
                drawn.squeezed.extend(font.draw(index, &shape, baseline, group.outline).then_some(wanted));
            }
        }
        font.sort();
        Ok(drawn)
    }
}
