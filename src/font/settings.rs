//! The `font` section of a description. schema/formats/description.yaml explains each setting.

use super::codes::Span;
use crate::error::{Error, Result};
use crate::media::described::{Description, Descriptions, Source};
use crate::media::disc::File;
use crate::media::field::{Field, Number};
use crate::picture::Format;
use crate::project::Project;
use crate::text::Encoding;
use serde::Deserialize;
use std::sync::Arc;

/// A described font.
pub struct Spec {
    pub name: String,
    /// Of the text that is drawn with it.
    pub encoding: Encoding,
    /// The files with its pixels. The first has its tables too, unless they name another.
    pub(super) paths: Vec<String>,
    pub(super) source: Arc<Source>,
    pub(super) settings: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub local: bool,
    pub cell: Option<(u32, u32)>,
    pub pixels: Pixels,
    pub origin: (u32, u32),
    pub step: Option<(u32, u32)>,
    pub columns: Option<u32>,
    pub ranges: Vec<Span>,
    pub range_table: Option<RangeTable>,
    pub trail: Vec<Span>,
    pub list: Option<List>,
    pub characters: String,
    pub unicode: bool,
    pub written_as: Option<Field>,
    pub widths: Option<Widths>,
    pub advance: Option<u32>,
    pub half_advance: Option<u32>,
    pub spacing: i32,
    pub space: Option<u32>,
    pub spare: Vec<Span>,
    pub keep: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pixels {
    pub at: Number,
    pub format: Option<Format>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub row_bits: Option<u32>,
    pub stride: Option<u32>,
    pub swizzled: Option<bool>,
    pub high_bit_first: bool,
    pub flipped: bool,
    pub palette: Option<Number>,
    pub palette_format: Option<Format>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    pub file: Option<String>,
    pub at: Number,
    pub count: Number,
    pub room: Option<u32>,
    pub stride: Option<u64>,
    pub code: Field,
    pub glyph: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RangeTable {
    pub file: Option<String>,
    pub at: Number,
    pub count: Number,
    pub stride: u64,
    pub first: Field,
    pub last: Field,
    pub glyph: Option<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Widths {
    pub file: Option<String>,
    pub at: Number,
    pub count: Option<u64>,
    pub stride: Option<u64>,
    pub width: Field,
}

impl List {
    pub fn stride(&self) -> u64 {
        self.stride.unwrap_or(0).max(self.code.end()).max(self.glyph.map_or(0, Field::end))
    }
}

impl Widths {
    pub fn stride(&self) -> u64 {
        self.stride.unwrap_or(0).max(self.width.end())
    }
}

impl Spec {
    pub fn all(project: &Project, descriptions: &Descriptions) -> Result<Vec<Self>> {
        descriptions.0.iter().filter_map(|description| Self::of(project, description).transpose()).collect()
    }

    pub fn of(project: &Project, description: &Description) -> Result<Option<Self>> {
        let Some(settings) = description.section("font")? else { return Ok(None) };
        let source = description.source.clone();
        let Some(encoding) = &description.encoding else {
            return Err(source.wrong(&["font"], "a font needs the `encoding` of the text that is drawn with it"));
        };
        let (name, paths) = (description.name().into(), description.patterns.clone());
        Ok(Some(Self { name, encoding: project.encoding(encoding)?, paths, source, settings }))
    }

    /// A PGF that no description names. Its glyphs go by their characters.
    pub fn of_pgf(file: &File) -> Result<Self> {
        let path = file.path.as_str();
        if file.content.read(4, 4)? != super::pgf::MAGIC {
            return Err(
                error!(ArgsInvalid, "{path} is no PGF").then("Describe it with the format tool, and give that name.")
            );
        }
        let source = Arc::new(Source { name: path.into(), text: String::new() });
        Ok(Self {
            name: path.into(),
            encoding: Encoding::Utf8,
            paths: vec![path.into()],
            source,
            settings: Settings::default(),
        })
    }

    pub(super) fn wrong(&self, key: &str, why: impl std::fmt::Display) -> Error {
        let keys: Vec<_> = (key != "files").then_some("font").into_iter().chain(key.split('.')).collect();
        self.source.wrong(&keys, why).then("Correct the description.")
    }
}
