//! A game's fonts: reading them as the project describes them, and giving them the letters that a translation needs.

mod additions;
mod codes;
mod fit;
mod groups;
mod ink;
mod pgf;
mod settings;
mod stored;
mod style;
mod widths;

pub use additions::Additions;
pub use codes::own_bytes;
pub use fit::{Fitting, Needs, Wishes};
pub use settings::Spec;

use crate::error::Result;
use crate::media::disc::File;
use crate::picture::Picture;
use crate::project::Project;
use std::collections::{HashMap, HashSet};

/// Advances are counted in these parts of a pixel.
pub const PIXEL: u32 = 64;

/// Gives a disc file as a build would have it before any glyphs are added.
pub type Files<'a> = &'a dyn Fn(&str) -> Result<File>;

/// A font as it is drawn.
#[derive(Default)]
pub struct Font {
    /// By the bytes that text has for each.
    pub glyphs: HashMap<Vec<u8>, Glyph>,
    /// The codes of the game's own glyphs that have made way for others.
    pub lost: HashSet<Vec<u8>>,
    /// 0 if only its widths are known.
    pub height: u32,
}

#[derive(Default)]
pub struct Glyph {
    pub advance: u32,
    pub picture: Picture,
    /// Of the picture, from the pen and the top of the line.
    pub corner: (i32, i32),
}

impl Spec {
    pub fn font(&self, project: &Project, files: Files, additions: Option<&Additions>) -> Result<Font> {
        let mut font = match self.pgf(project, files)? {
            Some(bytes) => pgf::read(&bytes, &self.encoding).map_err(|error| error.about(&self.paths[0]))?,
            None => {
                let mut stored = stored::Stored::read(self, files)?;
                let lost = additions.map(|it| it.draw_into(project, &mut stored)).transpose()?.unwrap_or_default().lost;
                Font { lost, ..stored.font() }
            }
        };
        if let Some((advance, space)) = self.settings.space.zip(self.encoding.encode(" ").ok()) {
            font.glyphs.insert(space, Glyph { advance: advance * PIXEL, ..Glyph::default() });
        }
        Ok(font)
    }

    /// The file's bytes, if it is a PGF.
    fn pgf(&self, project: &Project, files: Files) -> Result<Option<Vec<u8>>> {
        let content = match self.settings.local {
            true => crate::media::Blob::of_file(&project.source_path(&self.paths[0])?)?,
            false => files(&self.paths[0]).map_err(|error| self.wrong("files", error.cause))?.content,
        };
        match content.read(4, 4)? == pgf::MAGIC {
            false if self.settings.local => Err(self.wrong("local", "only a PGF can be a file of the project")),
            is_pgf => is_pgf.then(|| content.bytes()).transpose(),
        }
    }
}
