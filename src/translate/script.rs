//! All the lines of a translation: its sheets, and what was written without one.

use super::sheet::{Entry, Format, Sheet};
use super::typeset::{Fault, GameFont, Kind, Setter, Typesetting};
use crate::call::Call;
use crate::error::Result;
use crate::font::Needs;
use crate::patch::{Journal, Patch, Placing};
use crate::project::{FOLDER, Project, files};
use crate::text::Encoding;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Part {
    /// From the project's folder.
    pub path: String,
    pub sheet: Sheet,
    pub set: Option<String>,
    /// How it was last written. `None` if it never was, so that builds leave it out.
    pub placing: Option<Placing>,
    /// It stands for lines of the journal, whose bytes are final.
    pub is_of_journal: bool,
    /// The indices of the entries that no part before it has too.
    pub rows: Vec<usize>,
}

pub struct Script {
    pub parts: Vec<Part>,
}

/// A sheet that an argument names.
pub fn sheet_path(project: &Project, name: &str) -> Result<PathBuf> {
    let in_sheets = |error| project.input_path(name, &project.folder("sheets")).map_err(|_| error);
    project.input_path(name, &project.output_folder("text")).or_else(in_sheets)
}

impl Part {
    pub fn load(project: &Project, journal: &Journal, path: &Path) -> Result<Self> {
        let name = project.source_name(path).unwrap_or(path.display().to_string());
        let (sheet, written) = (Sheet::load(project, path)?, journal.last_of_sheet(&name));
        Ok(Self {
            set: written.map_or_else(|| Sheet::dumped_for(project, path), |patch| patch.set.clone()),
            placing: written.and_then(|patch| patch.placing.clone()),
            rows: (0..sheet.entries.len()).collect(),
            path: name,
            sheet,
            is_of_journal: false,
        })
    }

    /// For lines that are in no file.
    pub fn unsaved(sheet: Sheet) -> Self {
        Self {
            path: String::new(),
            rows: (0..sheet.entries.len()).collect(),
            sheet,
            set: None,
            placing: None,
            is_of_journal: false,
        }
    }

    pub fn setter<'a>(&'a self, project: &Project, typesetting: &'a Typesetting) -> Result<Setter<'a>> {
        let encoding = self
            .placing
            .as_ref()
            .and_then(|it| if self.is_of_journal { it.written_in() } else { it.encoding.as_ref() });
        let setter = typesetting.setter(project, &self.sheet, &self.path, encoding)?;
        Ok(if self.is_of_journal { setter.for_final_bytes() } else { setter })
    }

    /// The lines of a patch that `is_wanted`, read back from their bytes.
    pub fn of_patch(
        project: &Project,
        patch: &Patch,
        is_wanted: impl Fn(&crate::patch::Line) -> bool,
    ) -> Result<Option<Self>> {
        let Some(placing) = &patch.placing else { return Ok(None) };
        let (old, new) =
            (project.encoding(&placing.read_as)?, project.encoding(placing.written_in().unwrap_or(&placing.read_as))?);
        let read = |encoding: &Encoding, bytes: &[u8]| encoding.decode(encoding.split_string(bytes).0);
        let entry = |line: &crate::patch::Line| Entry {
            place: line
                .id
                .place
                .as_ref()
                .map_or_else(|| line.id.source.iter().map(|it| it.to_string()).collect(), |it| it.to_string()),
            text: read(&old, line.original_text().unwrap_or_default()),
            translation: read(&new, &line.text.new),
            ..Entry::default()
        };
        let entries: Vec<_> =
            patch.lines.iter().filter(|it| is_wanted(it)).map(entry).filter(Entry::is_translated).collect();
        Ok((!entries.is_empty()).then(|| Self {
            path: format!("patch {}", patch.id),
            rows: (0..entries.len()).collect(),
            sheet: Sheet { encoding: placing.read_as.clone(), file: placing.file.clone(), ..Sheet::new(entries) },
            set: patch.set.clone(),
            placing: Some(placing.clone()),
            is_of_journal: true,
        }))
    }

    /// Only a description gives lines a context.
    pub fn is_described(&self) -> bool {
        self.sheet.entries.iter().all(|entry| !entry.context.is_empty())
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.rows.iter().map(|row| (*row, &self.sheet.entries[*row]))
    }
}

/// The sheets that the journal's chosen sets have, the latest first, and then those in `sheets/` that it lacks.
pub fn sheet_paths(project: &Project, journal: &Journal) -> Vec<PathBuf> {
    let written = journal.standing().rev().filter_map(|patch| patch.sheet_path()).map(String::from);
    let is_sheet = |name: &String| {
        let is_hidden = name.starts_with(['.', '~']);
        !is_hidden
            && name
                .rsplit_once('.')
                .is_some_and(|(_, it)| it.parse::<Format>().is_ok() || it.eq_ignore_ascii_case("tsv"))
    };
    let loose = files::names_in(&project.folder("sheets"))
        .into_iter()
        .filter(is_sheet)
        .map(|it| format!("{FOLDER}/sheets/{it}"));
    let is_chosen = |name: &String| {
        let set = Sheet::dumped_for(project, Path::new(name));
        journal.last_of_sheet(name).is_none() && set.is_none_or(|set| journal.sets().names().any(|it| *it == set))
    };
    let mut seen = HashSet::new();
    let all = written.chain(loose.filter(is_chosen)).filter(|name| seen.insert(name.clone()));
    all.map(|name| files::expand(&project.root, &name)).collect()
}

impl Script {
    pub fn of_sheet(project: &Project, journal: &Journal, name: &str) -> Result<Self> {
        Ok(Self { parts: vec![Part::load(project, journal, &sheet_path(project, name)?)?] })
    }

    pub fn load(call: &Call, project: &Project, journal: &Journal) -> Result<Self> {
        let mut parts = Vec::new();
        let mut missing = HashSet::new();
        for path in sheet_paths(project, journal) {
            call.check()?;
            match path.exists() {
                true => parts.push(Part::load(project, journal, &project.source_path(&path.to_string_lossy())?)?),
                false => _ = missing.insert(project.source_name(&path).unwrap_or_default()),
            }
        }
        let has_no_sheet = |patch: &&Arc<Patch>| patch.sheet_path().is_none_or(|path| missing.contains(path));
        for patch in journal.standing().rev().filter(|patch| !patch.lines.is_empty()).filter(has_no_sheet) {
            let stands = |line: &crate::patch::Line| {
                journal.drafts().standing(&line.id).iter().any(|it| it.patch.order == patch.order)
            };
            parts.extend(Part::of_patch(project, patch, stands)?);
        }
        parts.sort_by_key(|part| (part.set.is_none(), !part.is_of_journal, part.placing.is_none()));
        if parts.len() > 1 {
            leave_out_repeats(&mut parts);
        }
        Ok(Self { parts })
    }

    /// What this font must have, and what no font may lose.
    pub fn needs(&self, call: &Call, project: &Project, typesetting: &Typesetting, font: &GameFont) -> Result<Needs> {
        let (mut needs, spec) = (Needs::default(), &font.spec);
        for part in &self.parts {
            let mut setter = part.setter(project, typesetting)?;
            let (is_covered, plain, read_as) =
                (font.draws(&setter.plain), setter.plain.clone(), setter.read_as.clone());
            // A later fit keeps its code, which is no glyph of the game's to be given back.
            let is_added = |letter: &str| {
                font.is_fitted_by(&plain) && plain.encode(letter).ok() != spec.encoding.encode(letter).ok()
            };
            let (mut letters, mut kept) = (BTreeMap::new(), HashSet::new());
            for (_, entry) in part.entries() {
                call.check()?;
                let rulers = setter.rulers(entry)?;
                let is_drawn = rulers.text_box.is_none() || rulers.font.is_some_and(|it| it.spec.name == spec.name);
                if !entry.is_translated() {
                    kept.extend(rulers.source.pieces(&entry.text).into_iter().map(|piece| (piece.text, true)));
                    continue;
                }
                for piece in rulers.translation.pieces(&entry.translation) {
                    let spelled = match piece.kind {
                        Kind::Letter if !piece.text.starts_with('{') || piece.text == "{" => piece.text,
                        Kind::Placeholder if piece.text == "%%" => "%",
                        Kind::Placeholder if !piece.text.ends_with(['s', 'c']) => "0123456789",
                        _ => "",
                    };
                    // Bytes that are final stay what they are.
                    let is_final = spelled != piece.text || part.is_of_journal && !is_added(spelled) || !is_covered;
                    kept.extend((is_final && piece.fault != Some(Fault::NoCode)).then_some((piece.text, false)));
                    *letters.entry(spelled).or_insert(false) |= is_drawn;
                }
            }
            let bytes = |(text, is_source): (&str, bool)| if is_source { &read_as } else { &plain }.encode(text).ok();
            needs.kept.extend(kept.into_iter().filter_map(bytes));
            for (text, is_drawn) in letters.into_iter().filter(|_| is_covered) {
                needs.anywhere.extend(text.chars());
                needs.drawn.extend(text.chars().filter(|_| is_drawn));
            }
        }
        Ok(needs)
    }
}

/// A line that several parts have counts once, where it is first translated.
fn leave_out_repeats(parts: &mut [Part]) {
    let mut seen = HashSet::new();
    let mut rows = vec![Vec::new(); parts.len()];
    for wants_translated in [true, false] {
        for (part, rows) in parts.iter().zip(&mut rows) {
            let of_kind = part.entries().filter(|(_, entry)| entry.is_translated() == wants_translated);
            let key = |entry: &Entry| (part.sheet.id(entry).to_uppercase(), entry.text.clone());
            rows.extend(of_kind.filter(|(_, entry)| seen.insert(key(entry))).map(|(row, _)| row));
        }
    }
    for (part, mut rows) in parts.iter_mut().zip(rows) {
        rows.sort_unstable();
        part.rows = rows;
    }
}
