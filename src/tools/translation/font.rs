//! Showing a game's font, and giving it the glyphs that a translation needs.

use super::proof::Proof;
use super::{App, Family, Session};
use crate::bytes::to_hex;
use crate::call::Call;
use crate::contract::Handle;
use crate::contract::wire as w;
use crate::error::{Result, excerpt, suggestion};
use crate::font::{Fitting, Glyph, Needs, PIXEL, Spec, Wishes, own_bytes};
use crate::media::Blob;
use crate::media::disc::File;
use crate::patch::{Patch, Sets};
use crate::picture::{Picture, colours, gallery};
use crate::project::{FOLDER, files};
use crate::text::Encoding;
use crate::tools::common::pictures;
use crate::translate::script::Part;
use crate::translate::typeset::{GameFont, Typesetting, painted_files};
use std::collections::HashSet;
use w::FontArgsAction as Action;

const PAGE: usize = 256;
const COLUMNS: usize = 16;
/// Of a list of characters in a result.
const LONGEST_LIST: usize = 300;

impl<F: Family> Handle<w::FontArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::FontArgs) -> Result<w::FontOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let output = match args.action {
            Action::Fit | Action::Add => self.fit_font(call, &session, &args)?,
            Action::Show | Action::Needs => {
                let mut proof = self.proof(call, &session, args.set.as_deref())?;
                let index = self.choose_font(&mut proof, args.font.as_deref())?;
                let font = &proof.typesetting.fonts[index];
                match args.action {
                    Action::Show => self.show_font(call, font, args.characters.as_deref(), args.cursor as usize)?,
                    _ => self.font_needs(call, &proof, font)?,
                }
            }
        };
        Ok(w::FontOutput { action: args.action, ..output })
    }
}

fn listed(characters: &str) -> Option<String> {
    (!characters.is_empty()).then(|| excerpt(characters, LONGEST_LIST))
}

fn summary(font: &GameFont) -> w::FontOutput {
    let (count, height) = (font.font.glyphs.len() as u32, Some(font.font.height));
    w::FontOutput { font: font.spec.name.clone(), count, height, ..Default::default() }
}

/// On black as far as it advances.
fn specimen(glyph: &Glyph, height: u32) -> Picture {
    let advance = glyph.advance.div_ceil(PIXEL).min(256);
    let width = glyph.picture.width.saturating_add_signed(glyph.corner.0).max(advance).max(1);
    let mut cell = Picture::from_fn(width, height, |x, _| [0, 0, 0, if x < advance { 255 } else { 0 }]);
    cell.draw(&glyph.picture, glyph.corner, colours::over);
    cell.zoomed(if height <= 24 { 2 } else { 1 })
}

impl<F: Family> App<F> {
    /// Its index. A PGF that is not described is added for this call.
    fn choose_font(&self, proof: &mut Proof, name: Option<&str>) -> Result<usize> {
        let fonts = &mut proof.typesetting.fonts;
        let names = Vec::from_iter(fonts.iter().map(|font| font.spec.name.as_str()));
        let Some(name) = name else {
            return match names.len() {
                1 => Ok(0),
                0 => Err(error!(ArgsInvalid, "no font is described")
                    .then("The format tool's help, with the name font, says how.")),
                _ => bail!(ArgsInvalid, "`font` must be one of {}", names.join(", ")),
            };
        };
        if let Some(index) = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim_end_matches(".yaml"))) {
            return Ok(index);
        }
        let file = match (
            proof.disc.as_ref().and_then(|disc| disc.find_unpacked(name).ok()),
            self.project.source_path(name),
        ) {
            (Some(file), _) => file,
            (None, Ok(path)) => File::new(name, Blob::of_file(&path)?),
            _ => bail!(
                ArgsInvalid,
                "no font `{name}` is described{}, and no file has that name",
                suggestion(name, names)
            ),
        };
        let spec = Spec::of_pgf(&file)?;
        fonts.push(GameFont { font: spec.font(&self.project, &|_| Ok(file.clone()), None)?, spec, additions: None });
        Ok(fonts.len() - 1)
    }

    fn encoding_of(&self, font: &GameFont) -> Result<Encoding> {
        font.additions.as_ref().map_or(Ok(font.spec.encoding.clone()), |it| self.project.encoding(&it.table))
    }

    pub(super) fn show_font(
        &self,
        call: &Call,
        font: &GameFont,
        only: Option<&str>,
        first: usize,
    ) -> Result<w::FontOutput> {
        let (encoding, glyphs) = (self.encoding_of(font)?, &font.font.glyphs);
        let code = |character: char| glyphs.get_key_value(&own_bytes(&encoding, character)?);
        let mut chosen: Vec<_> =
            only.map_or_else(|| glyphs.iter().collect(), |only| only.chars().filter_map(code).collect());
        chosen.sort_by_key(|(bytes, _)| only.is_none().then_some((bytes.len(), *bytes)));
        let page: Vec<_> = chosen.iter().copied().skip(first).take(PAGE).collect();
        let pixels = |glyph: &Glyph| f64::from(glyph.advance) / f64::from(PIXEL);
        let items = page.iter().map(|(bytes, it)| {
            (format!("{} {}", to_hex(bytes, ""), pixels(it).round()), specimen(it, font.font.height))
        });
        let sheet = (!page.is_empty()).then(|| gallery::sheet(&Vec::from_iter(items), COLUMNS as u32));
        let name = files::safe_name(&format!("{}-{first}", font.spec.name));
        let rows =
            page.chunks(COLUMNS).map(|row| row.iter().map(|(bytes, _)| encoding.decode(bytes)).collect::<String>());
        let asked = only.unwrap_or_default().chars();
        let truncated = first + PAGE < chosen.len();
        Ok(w::FontOutput {
            file_path: sheet
                .map(|sheet| pictures::show(&self.project, call, "fonts", &name, &sheet))
                .transpose()?
                .map(|it| it.0),
            characters: Some(rows.collect::<Vec<_>>().join("\n")),
            advances: asked
                .clone()
                .take(LONGEST_LIST)
                .filter_map(|it| Some((it.to_string(), pixels(code(it)?.1))))
                .collect(),
            lacks: listed(&asked.filter(|it| code(*it).is_none()).collect::<String>()),
            truncated,
            cursor: truncated.then_some((first + PAGE) as u32),
            ..summary(font)
        })
    }

    /// With a note on what was counted.
    fn needs_of(&self, call: &Call, proof: &Proof, font: &GameFont) -> Result<(Needs, String)> {
        let mut script = proof.script(call, None)?;
        let strays = script.parts.iter().map(|part| part.stray_parts(&self.project, &proof.journal));
        let strays = strays.collect::<Result<Vec<_>>>()?;
        script.parts.extend(strays.into_iter().flatten());
        let is_other =
            |part: &&Part| part.setter(&self.project, &proof.typesetting).is_ok_and(|it| !font.draws(&it.plain));
        if let Some(part) = script.parts.iter().find(is_other) {
            call.notice(format!("{} is in another encoding than the font, so no glyphs are added for it.", part.path));
        }
        let lines: usize = script.parts.iter().map(|part| part.rows.len()).sum();
        let note = format!(
            "This counts the {lines} lines of the project's sheets. Name what else the game shows in the description's `keep`."
        );
        Ok((script.needs(call, &self.project, &proof.typesetting, font)?, note))
    }

    fn font_needs(&self, call: &Call, proof: &Proof, font: &GameFont) -> Result<w::FontOutput> {
        let ((needs, note), encoding, glyphs) =
            (self.needs_of(call, proof, font)?, self.encoding_of(font)?, &font.font.glyphs);
        let lacks: String = needs
            .drawn
            .iter()
            .filter(|it| own_bytes(&encoding, **it).is_none_or(|it| !glyphs.contains_key(&it)))
            .collect();
        let used: HashSet<_> =
            needs.anywhere.iter().filter_map(|it| own_bytes(&encoding, *it)).chain(needs.kept).collect();
        let mut unused: Vec<_> = glyphs.keys().filter(|bytes| !used.contains(*bytes)).collect();
        unused.sort_unstable();
        Ok(w::FontOutput {
            lacks_count: Some(lacks.chars().count() as u32),
            lacks: listed(&lacks),
            unused_count: Some(unused.len() as u32),
            unused: listed(&unused.iter().map(|bytes| encoding.decode(bytes)).collect::<String>()),
            truncated: lacks.chars().count().max(unused.len()) > LONGEST_LIST,
            note: Some(note),
            ..summary(font)
        })
    }

    fn fit_font(&self, call: &Call, session: &Session<F>, args: &w::FontArgs) -> Result<w::FontOutput> {
        let set = Sets::one(args.set.as_deref())?;
        let mut journal = self.journal_to_edit(call, session, set.as_deref())?;
        let disc = session.disc_to_change(&journal.replacements())?;
        let mut proof = Proof::new(call, &self.project, Some(disc), &journal)?;
        let index = self.choose_font(&mut proof, args.font.as_deref())?;
        let (font, patches) = (&proof.typesetting.fonts[index], Vec::from_iter(journal.standing().cloned()));
        let (needs, note) = self.needs_of(call, &proof, font)?;
        let wishes = Wishes {
            characters: args
                .characters
                .as_ref()
                .filter(|_| args.action == Action::Add)
                .map(|it| it.replace(['\n', '\r'], "")),
            face: args.face.as_ref().map(|face| self.project.adopt_face(call, face)).transpose()?,
            size: args.size,
            baseline: args.baseline.map(|rows| rows as i32),
            outline: args.outline,
            wide: args.wide,
        };
        let of_set = |mark: &str| set.iter().map(|set| format!("{mark}{set}")).collect::<String>();
        let table =
            files::safe_name(&format!("fitted-{}{}", font.spec.encoding.name().trim_end_matches(".tbl"), of_set("-")));
        let source =
            format!("{FOLDER}/glyphs/{}", files::safe_name(&format!("{}{}.yaml", font.spec.name, of_set("."))));
        let Some(disc) = &proof.disc else { bail!(Internal, "the disc was lost") };
        let files = painted_files(call, &self.project, disc, &patches);
        let fitting = font.spec.fit((&self.project, &files), (font.additions.as_ref(), &table), &needs, &wishes)?;
        fitting.save(&self.project, &source)?;
        let earlier = journal.standing().find(|patch| patch.glyphs.as_ref() == Some(&source)).cloned();
        let patch = Patch { note: format!("glyphs: {source}"), set, glyphs: Some(source.clone()), ..Patch::default() };
        let patch_id = earlier.map_or_else(|| journal.add(call, patch), Ok)?.id;
        let fitted = Typesetting::load(
            call,
            &self.project,
            &disc.descriptions,
            Some(disc),
            &Vec::from_iter(journal.standing().cloned()),
        )?;
        drop(journal);
        session.note_original(call);
        warn_of(call, &fitting);
        let drawn: String = fitting.additions.draw.iter().map(|group| group.characters.as_str()).collect();
        let shown =
            self.show_font(call, &fitted.fonts[index], Some(wishes.characters.as_ref().unwrap_or(&drawn)), 0)?;
        let styles = fitting
            .additions
            .draw
            .iter()
            .take(4)
            .map(|it| format!("Drawn with {} at size {}, baseline {}. ", it.face, it.size, it.baseline));
        Ok(w::FontOutput {
            added: Some(drawn.chars().count() as u32),
            lacks_count: Some(fitting.still_lacks.chars().count() as u32),
            lacks: listed(&fitting.still_lacks),
            given_up: listed(&fitting.given_up),
            room: Some(fitting.spare as u32),
            encoding: Some(table),
            source: Some(source),
            patch_id: Some(patch_id),
            advances: Default::default(),
            cursor: None,
            note: Some(styles.collect::<String>() + &note),
            ..shown
        })
    }
}

fn warn_of(call: &Call, fitting: &Fitting) {
    if !fitting.still_lacks.is_empty() {
        call.notice("The face lacks what `lacks` lists. Fit again with a `face` file that has it.");
    }
    if !fitting.squeezed.is_empty() {
        call.notice(format!("These were squeezed into their cells: {}", excerpt(&fitting.squeezed, 40)));
    }
    if fitting.is_first_single_byte {
        call.notice("The font had no codes of one byte. If the built game garbles them, fit again with wide: true.");
    }
}
