//! Reading, filling in, checking and drawing the lines of sheets.

use super::proof::{Proof, listing, without_code};
use super::{App, Family};
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Handle, to_value};
use crate::error::{Result, excerpt, suggestion};
use crate::patch::Sets;
use crate::project::files;
use crate::tools::common::pictures;
use crate::translate::check::{Kind, Verdict, problems_of};
use crate::translate::glossary::Glossary;
use crate::translate::played::Row;
use crate::translate::script::{Part, Script, sheet_path};
use crate::translate::sheet::{Entry, Sheet};
use serde::Serialize;
use std::collections::{BTreeSet, HashMap};
use w::SheetArgsAction as Action;

const PAGE_BYTES: usize = 6000;
/// Finding room for a longer sheet would slow down each call that fills in a few of its lines.
const MOST_PLACED_AT_ONCE: usize = 2000;

impl<F: Family> Handle<w::SheetArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::SheetArgs) -> Result<w::SheetOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let game = session.game_id();
        // A sheet's own set has its glyphs and its glossary.
        let own_set = |name: &String| {
            let path = sheet_path(&self.project, name).ok()?;
            let written = self
                .journals
                .read(call, &self.project, &game)
                .ok()?
                .last_of_sheet(&self.project.source_name(&path)?)
                .cloned();
            written.map_or_else(|| Sheet::dumped_for(&self.project, &path), |patch| patch.set.clone())
        };
        let proof =
            self.proof(call, &session, args.set.clone().or_else(|| own_set(args.sheet.as_ref()?)).as_deref())?;
        let is_edit = matches!(args.action, Action::Translate | Action::Glossary);
        if is_edit && args.lines.is_empty() && !args.remove_rest {
            bail!(ArgsInvalid, "action {} needs `lines`", args.action);
        }
        // Two calls must not each fill in their own copy of a sheet.
        let _lock = is_edit
            .then(|| files::lock_for_call(call, &self.project.output_folder("seen").join("sheets")))
            .transpose()?;
        let script = || proof.script(call, args.sheet.as_deref());
        let output = match args.action {
            Action::Read => to_translate(&script()?, args.all, args.cursor as usize),
            Action::Translate => self.translate(call, (&proof, &game), script()?, &args)?,
            Action::Glossary => self.add_terms(&args)?,
            Action::Draw => self.draw_line(call, &proof, &args)?,
            Action::Watch | Action::Seen => F::follow_text(self, call, &session, (&proof, &script()?), &args)?,
            Action::Check | Action::Review => {
                let script = script()?;
                let verdict = proof.check(call, &game, &script)?;
                let mut output = with_share(&verdict, problems(&script, &verdict, args.only, args.cursor as usize));
                if args.action == Action::Review {
                    let strings = F::strings_shown(&session);
                    let played =
                        (!strings.is_empty()).then(|| script.played(call, &self.project, &proof.typesetting, &strings));
                    let page = proof.review(call, &game, &script, &verdict, played.transpose()?.as_ref())?;
                    let file_path = Some(self.project.save(
                        "reviews",
                        &files::safe_name(&format!("{game}.html")),
                        page.as_bytes(),
                    )?);
                    output =
                        with_share(&verdict, w::SheetOutput { file_path, count: output.count, ..Default::default() });
                } else if output.truncated && args.cursor == 0 {
                    output.file_path =
                        Some(self.project.save("reviews", "problems.txt", listing(&script, &verdict).as_bytes())?);
                }
                output
            }
        };
        Ok(w::SheetOutput { action: args.action, ..output })
    }
}

impl From<Kind> for w::ProblemKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Placeholders => Self::Placeholders,
            Kind::TooLong => Self::TooLong,
            Kind::ControlCodes => Self::ControlCodes,
            Kind::MissingGlyph => Self::MissingGlyph,
            Kind::TooWide => Self::TooWide,
            Kind::TooManyLines => Self::TooManyLines,
            Kind::Glossary => Self::Glossary,
            Kind::ChangedSource => Self::ChangedSource,
            Kind::Untranslated => Self::Untranslated,
        }
    }
}

fn with_share(verdict: &Verdict, output: w::SheetOutput) -> w::SheetOutput {
    w::SheetOutput {
        counts: verdict.counts().into_iter().map(|(kind, count)| (kind.to_string(), count as u32)).collect(),
        total: Some(verdict.lines as u32),
        translated: Some(verdict.translated as u32),
        percent: Some(verdict.percent()),
        ..output
    }
}

/// As many as fit in a result, and at least one.
fn page<T: Serialize>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut size = 0;
    let has_room = |item: &T| {
        let before = size;
        size += to_value(item).to_string().len();
        before < PAGE_BYTES
    };
    items.take_while(has_room).collect()
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

fn paged(shown: usize, first: usize, count: usize) -> w::SheetOutput {
    let truncated = first + shown < count;
    w::SheetOutput {
        count: count as u32,
        truncated,
        cursor: truncated.then_some((first + shown) as u32),
        ..Default::default()
    }
}

fn problems(script: &Script, verdict: &Verdict, only: Option<w::ProblemKind>, first: usize) -> w::SheetOutput {
    let chosen: Vec<_> = verdict.problems.iter().filter(|it| only.is_none_or(|only| only == it.kind.into())).collect();
    let (mut last, sheet) = (None, chosen.get(first).map(|problem| script.parts[problem.part].path.clone()));
    let problems = page(chosen.iter().skip(first).map(|problem| {
        let part = &script.parts[problem.part];
        w::Problem {
            kind: problem.kind.into(),
            sheet: (last.replace(problem.part) != Some(problem.part)).then(|| part.path.clone()),
            row: problem.row as u32 + 1,
            place: part.sheet.entries[problem.row].place.rsplit("USRDIR/").next().unwrap_or_default().into(),
            detail: excerpt(&problem.detail, 400),
            translation: given(&excerpt(&part.sheet.entries[problem.row].translation, 60)),
        }
    }));
    let output = paged(problems.len(), first, chosen.len());
    w::SheetOutput { sheet, problems, ..output }
}

/// A page of these lines.
pub fn lines(script: &Script, rows: &[Row], first: usize) -> w::SheetOutput {
    let (mut last, sheet) = (None, rows.get(first).map(|(part, _)| script.parts[*part].path.clone()));
    let lines = page(rows.iter().skip(first).map(|(part, row)| {
        let entry = &script.parts[*part].sheet.entries[*row];
        w::SheetLine {
            sheet: (last.replace(*part) != Some(*part)).then(|| script.parts[*part].path.clone()),
            row: *row as u32 + 1,
            speaker: given(&entry.speaker),
            context: given(&entry.context),
            source: entry.text.clone(),
            translation: given(&entry.translation),
            old_source: given(&entry.old_source),
            notes: given(&entry.notes),
            limit: entry.limit,
        }
    }));
    let output = paged(lines.len(), first, rows.len());
    w::SheetOutput { sheet, lines, ..output }
}

pub fn rows_where(script: &Script, is_wanted: impl Fn(Row, &Entry) -> bool) -> Vec<Row> {
    let all = script
        .parts
        .iter()
        .enumerate()
        .flat_map(|(index, part)| part.entries().map(move |(row, it)| ((index, row), it)));
    all.filter(|(row, entry)| is_wanted(*row, entry)).map(|(row, _)| row).collect()
}

fn to_translate(script: &Script, all: bool, first: usize) -> w::SheetOutput {
    lines(script, &rows_where(script, |_, entry| all || !entry.is_translated()), first)
}

/// The index of the sheet that `argument` means.
fn only_sheet(script: &Script, argument: &str) -> Result<usize> {
    match Vec::from_iter((0..script.parts.len()).filter(|index| !script.parts[*index].is_of_journal))[..] {
        [only] => Ok(only),
        [] => Err(error!(ArgsInvalid, "the project has no sheet").then("Make one with dump_text.")),
        _ => bail!(ArgsInvalid, "the project has several sheets, so `{argument}` needs `sheet`"),
    }
}

/// The line that a `row` means.
fn row_in(script: &Script, row: u32) -> Result<Row> {
    let index = only_sheet(script, "row")?;
    match &script.parts[index] {
        part if row as usize <= part.sheet.entries.len() => Ok((index, row as usize - 1)),
        part => bail!(ArgsInvalid, "{} has {} rows, and so no row {row}", part.path, part.sheet.entries.len()),
    }
}

impl<F: Family> App<F> {
    fn translate(
        &self,
        call: &Call,
        (proof, game): (&Proof, &str),
        mut script: Script,
        args: &w::SheetArgs,
    ) -> Result<w::SheetOutput> {
        let mut by_source: HashMap<String, Vec<Row>> = HashMap::new();
        for (part, row) in rows_where(&script, |(part, _), _| !script.parts[part].is_of_journal) {
            by_source.entry(script.parts[part].sheet.entries[row].text.clone()).or_default().push((part, row));
        }
        let (mut touched, mut removed) = (BTreeSet::new(), BTreeSet::new());
        for line in &args.lines {
            let unknown = |source: &str| {
                error!(ArgsInvalid, "no line has the source {:?}, so none was changed", excerpt(source, 60))
            };
            let rows = match (line.row, &line.source) {
                (Some(row), source) => {
                    let (part, row) = row_in(&script, row)?;
                    let own = &script.parts[part].sheet.entries[row].text;
                    if source.as_ref().is_some_and(|source| source != own) {
                        bail!(
                            ArgsInvalid,
                            "row {} has the source {:?}, so no line was changed",
                            row + 1,
                            excerpt(own, 60)
                        );
                    }
                    vec![(part, row)]
                }
                (None, Some(source)) => by_source.get(source).cloned().ok_or_else(|| unknown(source))?,
                (None, None) => bail!(ArgsInvalid, "each of `lines` needs `row` or `source`"),
            };
            if line.translation.is_none() && line.notes.is_none() && line.remove != Some(true) {
                bail!(ArgsInvalid, "each of `lines` needs `translation`, `notes` or `remove`");
            }
            for (part, row) in rows {
                let entry = &mut script.parts[part].sheet.entries[row];
                if let Some(translation) = &line.translation {
                    (entry.translation, entry.old_source) = (translation.clone(), String::new());
                    entry.tidy();
                }
                line.notes.iter().for_each(|notes| entry.notes.clone_from(notes));
                touched.insert((part, row));
                removed.extend((line.remove == Some(true)).then_some((part, row)));
            }
        }
        if args.remove_rest {
            let only = only_sheet(&script, "remove_rest")?;
            removed.extend(rows_where(&script, |(part, _), entry| part == only && entry.translation.is_empty()));
            touched.extend(&removed);
        }
        let changed = BTreeSet::from_iter(touched.iter().map(|(part, _)| *part));
        let moved_up = |(part, row): Row| (part, row - removed.range((part, 0)..(part, row)).count());
        let touched = BTreeSet::from_iter(touched.difference(&removed).copied().map(moved_up));
        for (index, part) in script.parts.iter_mut().enumerate().filter(|_| !removed.is_empty()) {
            let mut rows = (0..).map(|row| (index, row));
            part.sheet.entries.retain(|_| rows.next().is_some_and(|row| !removed.contains(&row)));
            part.rows = part
                .rows
                .iter()
                .filter(|row| !removed.contains(&(index, **row)))
                .map(|row| moved_up((index, *row)).1)
                .collect();
        }
        let mut verdict = proof.check_lines(call, &script)?;
        for part in changed.into_iter().map(|part| &script.parts[part]) {
            if !part.is_described()
                && part.sheet.entries.len() <= MOST_PLACED_AT_ONCE
                && part.sheet.entries.iter().any(Entry::is_translated)
            {
                let lack = proof.lack_of_room(&call.without_notices(), game, part)?.as_ref().map(without_code);
                lack.inspect(|cause| call.notice(format!("As it is, {} cannot be written: {cause}", part.path)));
            }
            part.sheet.save_over(call, &self.project, &self.project.source_path(&part.path)?)?;
            if part.placing.is_none() {
                call.notice(format!("Builds leave out {} until write_text has been given it once.", part.path));
            }
        }
        let next = with_share(&verdict, to_translate(&script, false, 0));
        // Until the font has been fitted, every line would be listed for its letters.
        let is_unfitted = proof.typesetting.fonts.iter().all(|font| font.additions.is_none());
        verdict
            .problems
            .retain(|it| touched.contains(&(it.part, it.row)) && !(is_unfitted && it.kind == Kind::MissingGlyph));
        let found = problems(&script, &verdict, None, 0);
        Ok(w::SheetOutput {
            cursor: None,
            truncated: next.truncated || found.truncated,
            problems: found.problems,
            ..next
        })
    }

    fn add_terms(&self, args: &w::SheetArgs) -> Result<w::SheetOutput> {
        let term = |line: &w::NewLine| {
            Some([
                line.source.clone()?,
                line.translation.clone().unwrap_or_default(),
                line.notes.clone().unwrap_or_default(),
            ])
        };
        let terms = args.lines.iter().map(term).collect::<Option<Vec<_>>>();
        let terms = terms.ok_or_else(|| error!(ArgsInvalid, "each of `lines` needs `source`, the term"))?;
        let (path, count) = Glossary::add(&self.project, Sets::one(args.set.as_deref())?.as_deref(), terms)?;
        Ok(w::SheetOutput { file_path: Some(path.display().to_string()), count: count as u32, ..Default::default() })
    }

    fn draw_line(&self, call: &Call, proof: &Proof, args: &w::SheetArgs) -> Result<w::SheetOutput> {
        let (boxes, fonts) = (&proof.typesetting.boxes, &proof.typesetting.fonts);
        let names = || boxes.iter().map(|it| it.name.as_str());
        let unknown = |name: &str| error!(ArgsInvalid, "no box `{name}` is described{}", suggestion(name, names()));
        let text_box = match (&args.box_, &boxes[..]) {
            (Some(name), _) => {
                Some(boxes.iter().find(|it| it.name.eq_ignore_ascii_case(name)).ok_or_else(|| unknown(name))?)
            }
            _ if args.row.is_some() => None,
            (None, [] | [_]) => boxes.first(),
            _ => bail!(ArgsInvalid, "`box` must be one of {}", Vec::from_iter(names()).join(", ")),
        };
        let (part, mut entry) = match args.row {
            Some(row) => {
                let mut script = proof.script(call, args.sheet.as_deref())?;
                let (part, row) = row_in(&script, row)?;
                let entry = script.parts[part].sheet.entries[row].clone();
                (script.parts.swap_remove(part), entry)
            }
            None => {
                let font = fonts.get(text_box.and_then(|it| it.font_index).unwrap_or(0));
                let encoding = font.map(|it| it.spec.encoding.name().into()).unwrap_or_default();
                (Part::unsaved(Sheet { encoding, ..Sheet::default() }), Entry::default())
            }
        };
        if let Some(text_box) = text_box {
            entry.other = [("box".into(), text_box.name.clone().into())].into_iter().collect();
        }
        if let Some(text) = &args.text {
            (entry.translation, entry.old_source) = (text.clone(), String::new());
        }
        let mut setter = part.setter(&self.project, &proof.typesetting)?;
        let rulers = setter.rulers(&entry)?;
        let paragraph = rulers.paragraph(&entry, false);
        let picture = rulers.draw(&paragraph, !entry.is_translated())?;
        let problem = |(kind, detail): (Kind, String)| {
            let (kind, row) = (kind.into(), args.row.unwrap_or_default());
            w::Problem { kind, row, place: entry.place.clone(), detail, ..Default::default() }
        };
        let found = problems_of(&entry, rulers, &Glossary::load(&self.project, proof.journal.sets())?, false);
        Ok(w::SheetOutput {
            count: found.len() as u32,
            problems: found.into_iter().map(problem).collect(),
            text: Some(paragraph.text()),
            width: Some(paragraph.extent().0),
            file_path: Some(pictures::show_zoomed(&self.project, call, "lines", "line", &picture, args.zoom)?),
            ..Default::default()
        })
    }
}
