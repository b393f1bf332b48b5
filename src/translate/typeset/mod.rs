//! How translations are set in the game's fonts and boxes: their codes, their widths and where their lines break.

mod draw;
mod ruler;
mod text_box;
mod wrap;

pub use ruler::{Fault, Kind, Piece, Ruler};
pub use text_box::TextBox;
pub use wrap::Paragraph;

use super::sheet::{Entry, Sheet};
use crate::bytes::to_hex;
use crate::call::Call;
use crate::error::Result;
use crate::font::{Additions, Font, Spec};
use crate::media::described::Descriptions;
use crate::media::disc::{Disc, File};
use crate::patch::Patch;
use crate::patch::pictures::Pictures;
use crate::project::{Project, files};
use crate::text::Encoding;
use std::collections::HashMap;
use std::sync::Arc;

pub struct GameFont {
    pub spec: Spec,
    pub additions: Option<Additions>,
    pub font: Font,
}

impl GameFont {
    /// Whether this is the table that gives the font's added letters their codes.
    pub fn is_fitted_by(&self, encoding: &Encoding) -> bool {
        self.additions.as_ref().is_some_and(|it| it.table == encoding.name().trim_end_matches(".tbl"))
    }

    pub fn draws(&self, encoding: &Encoding) -> bool {
        self.spec.encoding.covers(encoding) || self.is_fitted_by(encoding)
    }
}

/// The project's fonts and boxes, as some patches leave them.
#[derive(Default)]
pub struct Typesetting {
    pub fonts: Vec<GameFont>,
    pub boxes: Vec<TextBox>,
}

/// The glyphs that these patches add to each font. Those of a set take the place of those that are in none.
pub fn additions(project: &Project, patches: &[Arc<Patch>]) -> Result<HashMap<String, Additions>> {
    let (of_sets, common): (Vec<_>, Vec<_>) = patches.iter().partition(|patch| patch.set.is_some());
    Additions::by_font(project, common.into_iter().chain(of_sets).filter_map(|patch| patch.glyphs.as_ref()))
}

/// Gives the disc's files with their pictures changed, since a font's pixels may be one.
pub fn painted_files<'a>(
    call: &'a Call,
    project: &'a Project,
    disc: &'a Disc,
    patches: &[Arc<Patch>],
) -> impl Fn(&str) -> Result<File> + use<'a> {
    let pictures = Pictures::of(patches);
    move |path| pictures.painted(call, project, disc.find_unpacked(path)?)
}

impl Typesetting {
    /// With no disc, each font has the widths that were last noted, and no pictures.
    pub fn load(
        call: &Call,
        project: &Project,
        descriptions: &Descriptions,
        disc: Option<&Disc>,
        patches: &[Arc<Patch>],
    ) -> Result<Self> {
        let mut all = additions(project, patches)?;
        let mut fonts = Vec::new();
        for spec in Spec::all(project, descriptions)? {
            let additions = all.remove(&spec.name);
            let font = match disc {
                Some(disc) => spec.font(project, &painted_files(call, project, disc, patches), additions.as_ref())?,
                None => spec.noted_widths(project, additions.as_ref())?,
            };
            disc.inspect(|_| spec.note_widths(project, additions.as_ref(), &font));
            fonts.push(GameFont { spec, additions, font });
        }
        if let Some(name) = all.keys().min() {
            let error = error!(ConfigInvalid, "glyphs were added to the font {name}, which is no longer described");
            return Err(error.then("Restore its description, or undo that patch."));
        }
        Ok(Self { boxes: TextBox::all(descriptions, &fonts)?, fonts })
    }

    pub fn is_empty(&self) -> bool {
        self.fonts.is_empty() && self.boxes.is_empty()
    }

    /// For the lines of a sheet at `path`. `encoding` is that of its translations, if one was named.
    pub fn setter<'a>(
        &'a self,
        project: &Project,
        sheet: &'a Sheet,
        path: &str,
        encoding: Option<&String>,
    ) -> Result<Setter<'a>> {
        let named = |name: Option<&String>| name.filter(|it| !it.is_empty()).map(|it| project.encoding(it)).transpose();
        let (read_as, written_in) = (named(Some(&sheet.encoding))?, named(encoding)?);
        let is_known = read_as.is_some() || written_in.is_some();
        let read_as = read_as.or(written_in.clone()).unwrap_or(Encoding::Utf8);
        let plain = written_in.unwrap_or(read_as.clone());
        let covering: Vec<_> =
            (0..self.fonts.len()).filter(|at| is_known && self.fonts[*at].spec.encoding.covers(&plain)).collect();
        let fitted = covering.iter().find_map(|at| self.fonts[*at].additions.as_ref()).map(|it| it.table.clone());
        let codes = fitted.as_ref().map(|name| files::read_text(&project.folder("tables").join(format!("{name}.tbl"))));
        Ok(Setter {
            typesetting: self,
            sheet,
            path: path.into(),
            encoding: named(fitted.as_ref())?.unwrap_or(plain.clone()),
            codes: codes.transpose()?.flatten().unwrap_or_default(),
            usual_font: Some(&covering).filter(|all| all.len() == 1).map(|only| only[0]),
            read_as,
            plain,
            fitted,
            rulers: HashMap::new(),
            boxes_of_file: None,
        })
    }
}

/// Sets the lines of one sheet.
pub struct Setter<'a> {
    typesetting: &'a Typesetting,
    sheet: &'a Sheet,
    path: String,
    pub read_as: Encoding,
    /// That of the translations, before and after letters were added to a font.
    pub plain: Encoding,
    pub encoding: Encoding,
    /// The name and the text of the table that the second is.
    pub fitted: Option<String>,
    pub codes: String,
    /// For lines that no box claims.
    usual_font: Option<usize>,
    rulers: HashMap<Option<usize>, Rulers<'a>>,
    /// Those that name the file of the last line.
    boxes_of_file: Option<(String, Vec<usize>)>,
}

pub struct Rulers<'a> {
    pub source: Ruler<'a>,
    pub translation: Ruler<'a>,
    pub text_box: Option<&'a TextBox>,
    pub font: Option<&'a GameFont>,
}

impl<'a> Setter<'a> {
    /// The box that the line's own `box` column names, else one that names its context, else one that names its file.
    fn box_of(&mut self, entry: &Entry) -> Result<Option<usize>> {
        let (boxes, file) = (&self.typesetting.boxes, self.sheet.file_of(entry));
        let named =
            entry.other.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case("box")).and_then(|(_, it)| it.as_str());
        if let Some(name) = named.map(str::trim).filter(|name| !name.is_empty()) {
            let found = boxes.iter().position(|it| it.name.eq_ignore_ascii_case(name));
            let unknown = || error!(ConfigInvalid, "{}: no box `{name}` is described, for {}", self.path, entry.place);
            return if name == "none" { Ok(None) } else { found.map(Some).ok_or_else(unknown) };
        }
        let naming = match self.boxes_of_file.take().filter(|(last, _)| last == file) {
            Some(known) => known,
            None => (
                file.into(),
                (0..boxes.len()).filter(|at| boxes[*at].names(file) || boxes[*at].names(&self.path)).collect(),
            ),
        };
        let naming = self.boxes_of_file.insert(naming).1.iter().copied();
        Ok(naming.filter(|at| boxes[*at].takes(&entry.context)).min_by_key(|at| boxes[*at].only.is_empty()))
    }

    pub fn rulers(&mut self, entry: &Entry) -> Result<&mut Rulers<'a>> {
        let (index, typesetting) = (self.box_of(entry)?, self.typesetting);
        let text_box = index.map(|index| &typesetting.boxes[index]);
        let font = text_box.map_or(self.usual_font, |it| it.font_index).map(|index| &typesetting.fonts[index]);
        let ruler =
            |encoding: &Encoding, is_source| Ruler::new(encoding.clone(), font.map(|it| &it.font), text_box, is_source);
        let new =
            || Rulers { source: ruler(&self.read_as, true), translation: ruler(&self.encoding, false), text_box, font };
        Ok(self.rulers.entry(index).or_insert_with(new))
    }

    /// For lines whose bytes are final, and so have no codes that were given out since.
    pub fn for_final_bytes(self) -> Self {
        Self { encoding: self.plain.clone(), fitted: None, codes: String::new(), ..self }
    }

    /// The translation as it is to be encoded.
    pub fn set(&mut self, entry: &Entry) -> Result<String> {
        if self.typesetting.is_empty() {
            return Ok(entry.translation.clone());
        }
        let rulers = self.rulers(entry)?;
        let paragraph = rulers.translation.wrapped(&entry.translation, rulers.text_box);
        let spelled = |piece: &Piece| match piece.kind == Kind::Letter || self.codes.is_empty() {
            true => piece.text.to_owned(),
            false => self.as_the_game_has_it(piece.text),
        };
        Ok(paragraph.pieces.iter().map(spelled).collect())
    }

    /// Spelled so that it has the game's own bytes, whatever codes letters were given.
    pub fn as_the_game_has_it(&self, text: &str) -> String {
        match self.plain.encode(text) {
            Ok(bytes) if self.fitted.is_some() && self.encoding.encode(text).ok().as_ref() != Some(&bytes) => {
                format!("{{{}}}", to_hex(&bytes, ""))
            }
            _ => text.into(),
        }
    }

    /// The sheet as it is to be written: wrapped, and without the translations that wait to be checked.
    pub fn set_all(&mut self, call: &Call) -> Result<Sheet> {
        let is_marked = |entry: &&Entry| !entry.translation.is_empty() && !entry.is_translated();
        if let marked @ [first, ..] = &Vec::from_iter(self.sheet.entries.iter().filter(is_marked))[..] {
            let (count, place) = (marked.len(), &first.place);
            call.notice(format!(
                "{count} translations, the first at {place}, are marked fuzzy or have an old_source, and are left out."
            ));
        }
        let mut set = self.sheet.clone();
        for entry in &mut set.entries {
            call.check()?;
            entry.translation = if entry.is_translated() { self.set(entry)? } else { String::new() };
        }
        Ok(set)
    }
}
