//! A font's widths, kept in the project so that lines can be measured where the disc is not at hand.

use super::{Additions, Font, Glyph, Spec};
use crate::bytes::{digest, from_hex, to_hex};
use crate::error::Result;
use crate::project::{Project, files};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

const VERSION: u32 = 1;

/// schema/formats/widths.yaml describes it.
#[derive(Serialize, Deserialize)]
struct Widths {
    version: u32,
    digest: String,
    /// The codes that have each advance.
    advances: BTreeMap<u32, String>,
    lost: String,
}

fn listed<'a>(codes: impl IntoIterator<Item = &'a Vec<u8>>) -> String {
    BTreeSet::from_iter(codes).into_iter().map(|bytes| to_hex(bytes, "")).collect::<Vec<_>>().join(" ")
}

impl Spec {
    /// Its file, and a digest of all that the widths depend on apart from the disc.
    fn widths_file(&self, project: &Project, additions: Option<&Additions>) -> Result<(PathBuf, String)> {
        let table = additions.map_or("original", |it| &it.table);
        let codes = files::read_text(&project.folder("tables").join(format!("{table}.tbl")))?.unwrap_or_default();
        let sources = [self.source.text.trim_end(), &serde_json::to_string(&additions).unwrap_or_default(), &codes];
        let name = files::safe_name(&format!("{}.{table}.widths.json", self.name));
        Ok((project.folder("glyphs").join(name), digest(sources.concat().as_bytes())[..32].into()))
    }

    /// Only a record, so a failure is no error.
    pub fn note_widths(&self, project: &Project, additions: Option<&Additions>, font: &Font) {
        let Ok((path, digest)) = self.widths_file(project, additions) else { return };
        let mut by_advance: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        font.glyphs.iter().for_each(|(bytes, glyph)| by_advance.entry(glyph.advance).or_default().push(bytes));
        let advances = by_advance.into_iter().map(|(advance, codes)| (advance, listed(codes))).collect();
        let widths = Widths { version: VERSION, digest, advances, lost: listed(&font.lost) };
        let text = serde_json::to_string_pretty(&widths).unwrap_or_default() + "\n";
        if files::read_text(&path).ok().flatten().as_ref() != Some(&text) {
            _ = files::replace(&path, text.as_bytes());
        }
    }

    /// With no pictures.
    pub fn noted_widths(&self, project: &Project, additions: Option<&Additions>) -> Result<Font> {
        let (path, digest) = self.widths_file(project, additions)?;
        let widths = files::read_text(&path)?.and_then(|text| serde_json::from_str::<Widths>(&text).ok());
        let Some(widths) = widths.filter(|it| it.version == VERSION && it.digest == digest) else {
            let error =
                error!(ConfigInvalid, "{} is missing, or older than the font's description or glyphs", path.display());
            return Err(error.then("Check once with the disc, and commit that file."));
        };
        let codes = |listed: &str| listed.split_whitespace().filter_map(from_hex).collect::<Vec<_>>();
        let glyphs = widths.advances.iter().flat_map(|(advance, listed)| {
            codes(listed)
                .into_iter()
                .map(|bytes| (bytes, Glyph { advance: (*advance).min(1 << 20), ..Glyph::default() }))
        });
        Ok(Font { glyphs: glyphs.collect(), lost: codes(&widths.lost).into_iter().collect(), height: 0 })
    }
}
