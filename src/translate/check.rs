//! Finds what is wrong with each line of a translation.

use super::glossary::Glossary;
use super::script::{Part, Script};
use super::sheet::Entry;
use super::typeset::{Fault, Kind as PieceKind, Paragraph, Piece, Rulers, Typesetting};
use crate::call::Call;
use crate::error::{Result, excerpt};
use crate::project::Project;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// How many lines are checked together on one core.
const BATCH: usize = 4096;

/// The gravest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Placeholders,
    TooLong,
    ControlCodes,
    MissingGlyph,
    TooWide,
    TooManyLines,
    Glossary,
    ChangedSource,
    Untranslated,
}

pub struct Problem {
    pub kind: Kind,
    /// The indices of its part and its entry.
    pub part: usize,
    pub row: usize,
    pub detail: String,
}

#[derive(Default)]
pub struct Verdict {
    /// By kind, and then in the order of the lines.
    pub problems: Vec<Problem>,
    pub lines: usize,
    pub translated: usize,
}

impl Verdict {
    /// Rounded down, so that 100 means all.
    pub fn percent(&self) -> f64 {
        (1000 * self.translated).checked_div(self.lines).unwrap_or(0) as f64 / 10.0
    }

    pub fn counts(&self) -> BTreeMap<Kind, usize> {
        self.problems.chunk_by(|one, next| one.kind == next.kind).map(|same| (same[0].kind, same.len())).collect()
    }

    /// A sentence on the translations that have problems, if any has.
    pub fn warning(&self, script: &Script) -> Option<String> {
        let grave: Vec<_> = self.problems.iter().filter(|problem| problem.kind < Kind::ChangedSource).collect();
        let Problem { kind, part, row, detail } = grave.first()?;
        let place = &script.parts[*part].sheet.entries[*row].place;
        let rest = if grave.len() > 1 {
            format!(" The sheet tool's check lists all {} problems.", grave.len())
        } else {
            String::new()
        };
        Some(format!("The line at {place} has a problem, {kind}: {detail}.{rest}"))
    }
}

impl Script {
    pub fn check(
        &self,
        call: &Call,
        project: &Project,
        typesetting: &Typesetting,
        glossary: &Glossary,
    ) -> Result<Verdict> {
        let batches = self
            .parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| part.rows.chunks(BATCH).map(move |rows| (index, part, rows)));
        let check = |(index, part, rows): (usize, &Part, &[usize])| {
            call.check()?;
            let (mut setter, mut problems) = (part.setter(project, typesetting)?, Vec::new());
            for row in rows {
                let entry = &part.sheet.entries[*row];
                let found = problems_of(entry, setter.rulers(entry)?, glossary, part.is_of_journal);
                problems.extend(found.into_iter().map(|(kind, detail)| Problem {
                    kind,
                    part: index,
                    row: *row,
                    detail,
                }));
            }
            Ok(problems)
        };
        let found = Vec::from_iter(batches).into_par_iter().map(check).collect::<Result<Vec<_>>>()?;
        let mut problems: Vec<_> = found.into_iter().flatten().collect();
        problems.sort_by_key(|problem| problem.kind);
        let entries = || self.parts.iter().flat_map(Part::entries);
        Ok(Verdict {
            problems,
            lines: entries().count(),
            translated: entries().filter(|(_, it)| it.is_translated()).count(),
        })
    }
}

impl<'a> Rulers<'a> {
    /// A translation whose bytes are final is not wrapped.
    pub fn paragraph<'t>(&mut self, entry: &'t Entry, is_final: bool) -> Paragraph<'t>
    where
        'a: 't,
    {
        match (entry.is_translated(), is_final) {
            (false, _) => Paragraph { pieces: self.source.pieces(&entry.text) },
            (true, true) => Paragraph { pieces: self.translation.pieces(&entry.translation) },
            (true, false) => self.translation.wrapped(&entry.translation, self.text_box),
        }
    }
}

pub fn problems_of(entry: &Entry, rulers: &mut Rulers, glossary: &Glossary, is_final: bool) -> Vec<(Kind, String)> {
    let paragraph = rulers.paragraph(entry, is_final);
    let mut problems = Vec::from_iter(missing_glyphs(&paragraph.pieces).map(|detail| (Kind::MissingGlyph, detail)));
    if !entry.is_translated() {
        problems.push(match entry.translation.is_empty() {
            true => (Kind::Untranslated, excerpt(&entry.text, 40)),
            false => (
                Kind::ChangedSource,
                format!("it was translated from {:?}; clear old_source", excerpt(&entry.old_source, 40)),
            ),
        });
        return problems;
    }
    let (text_box, (width, rows)) = (rulers.text_box, paragraph.extent());
    let unit = if rulers.font.is_some() { "pixels" } else { "letters" };
    if let Some(most) = text_box.and_then(|it| it.width).filter(|most| width > *most) {
        problems.push((Kind::TooWide, format!("{width} {unit} of {most}")));
    }
    if let Some(most) = text_box.and_then(|it| it.lines).filter(|most| rows > *most) {
        problems.push((Kind::TooManyLines, format!("{rows} lines of {most}")));
    }
    let filled: u32 = paragraph.pieces.iter().map(|piece| piece.size).sum();
    let stored = || rulers.translation.encoding.encode(&paragraph.text()).map_or(filled, |bytes| bytes.len() as u32);
    let limits =
        [entry.limit.map(|most| (stored(), most)), text_box.and_then(|it| it.bytes).map(|most| (filled, most))];
    let over = limits.into_iter().flatten().find(|(size, most)| size > most);
    problems.extend(over.map(|(size, most)| (Kind::TooLong, format!("{size} bytes of {most}"))));

    let source = rulers.source.pieces(&entry.text);
    if !source.is_empty() {
        problems.extend(changed_placeholders(&source, &paragraph.pieces).map(|detail| (Kind::Placeholders, detail)));
        let optional = text_box.map_or(&[][..], |it| &it.optional);
        problems.extend(changed_codes(&source, &paragraph.pieces, optional).map(|detail| (Kind::ControlCodes, detail)));
    }
    let missed = glossary.missed(&entry.text, &entry.translation);
    problems.extend(missed.map(|(term, forms)| (Kind::Glossary, format!("{term} is to be {}", forms.join(" or ")))));
    problems
}

fn missing_glyphs(pieces: &[Piece]) -> Option<String> {
    let causes = [
        (Fault::NoCode, "the encoding lacks"),
        (Fault::NoGlyph, "the font lacks"),
        (Fault::GivenUp, "the font has given up"),
    ];
    pieces.iter().any(|piece| piece.fault.is_some()).then_some(())?;
    let listed = |(fault, cause): (Fault, &str)| {
        let mut letters: Vec<_> =
            pieces.iter().filter(|piece| piece.fault == Some(fault)).map(|piece| piece.text).collect();
        letters.sort_unstable();
        letters.dedup();
        (!letters.is_empty()).then(|| format!("{cause} {:?}", excerpt(&letters.concat(), 40)))
    };
    Some(causes.into_iter().filter_map(listed).collect::<Vec<_>>().join(", "))
}

fn of_kind<'t>(pieces: &[Piece<'t>], kind: PieceKind) -> Vec<&'t str> {
    pieces
        .iter()
        .filter(|piece| piece.kind == kind && !["%%", "{}"].contains(&piece.text))
        .map(|piece| piece.text)
        .collect()
}

fn compared(source: &[&str], translation: &[&str]) -> String {
    let [source, translation] =
        [source, translation].map(|all| if all.is_empty() { "none".into() } else { excerpt(&all.join(" "), 80) });
    format!("the source has {source}, and the translation {translation}")
}

/// Their order matters unless each says which argument it takes.
fn changed_placeholders(source: &[Piece], translation: &[Piece]) -> Option<String> {
    let [old, new] = [source, translation].map(|pieces| of_kind(pieces, PieceKind::Placeholder));
    let arguments = |all: &[&str]| {
        let argument = |(index, text): (usize, &&str)| {
            let number = text[1..].split_once('$').and_then(|(number, _)| number.parse().ok()).unwrap_or(index + 1);
            let kind = ["diuxX", "feg"].into_iter().find(|kinds| text.ends_with(|it| kinds.contains(it)));
            (number, kind.unwrap_or(&text[text.len() - 1..]).to_owned(), text.contains('*'), text.contains("ll"))
        };
        std::collections::BTreeSet::from_iter(all.iter().enumerate().map(argument))
    };
    let has_lone_sign = |pieces: &[Piece]| pieces.iter().any(|piece| piece.text == "%");
    match arguments(&old) == arguments(&new) {
        true if !old.is_empty() && has_lone_sign(translation) && !has_lone_sign(source) => {
            Some("beside placeholders, a percent sign is written %%".into())
        }
        is_same => (!is_same).then(|| compared(&old, &new)),
    }
}

/// Codes keep their order, while names may change places.
fn changed_codes(source: &[Piece], translation: &[Piece], optional: &[String]) -> Option<String> {
    let [old, new] = [source, translation].map(|pieces| {
        let mut inserts = of_kind(pieces, PieceKind::Insert);
        inserts.sort_unstable();
        let all = of_kind(pieces, PieceKind::Code).into_iter().chain(inserts);
        all.filter(|code| !optional.iter().any(|it| code.starts_with(it.as_str()))).collect::<Vec<_>>()
    });
    // `{0102}` is `{01}{02}`, in either case.
    let spelled = |all: &[&str]| all.concat().replace("}{", "").to_uppercase();
    (old != new && spelled(&old) != spelled(&new)).then(|| compared(&old, &new))
}
