//! Checking a whole translation and writing its page for a reviewer.

use super::{App, Family, Session};
use crate::call::Call;
use crate::error::{Code, Error, Result};
use crate::media::disc::Disc;
use crate::patch::pictures::{Pictures, paint};
use crate::patch::{Journal, Sets};
use crate::project::Project;
use crate::translate::check::{Kind, Problem, Verdict};
use crate::translate::glossary::Glossary;
use crate::translate::job::Job;
use crate::translate::played::Played;
use crate::translate::review::Review;
use crate::translate::script::{Part, Script};
use crate::translate::sheet::Entry;
use crate::translate::typeset::Typesetting;
use std::collections::HashMap;
use std::sync::Arc;

/// A described file seldom lacks room, and laying out a longer sheet would take longer than all the other checks.
const MOST_LAID_OUT: usize = 10_000;

/// A project's translation, with the patches of some sets.
pub struct Proof<'a> {
    project: &'a Project,
    pub disc: Option<Disc>,
    /// A copy.
    pub journal: Journal,
    pub typesetting: Typesetting,
}

impl<'a> Proof<'a> {
    pub fn new(call: &Call, project: &'a Arc<Project>, disc: Option<Disc>, journal: &Journal) -> Result<Self> {
        let descriptions =
            disc.as_ref().map_or_else(|| project.descriptions(None), |disc| Ok(disc.descriptions.clone()))?;
        let typesetting = Typesetting::load(
            call,
            project,
            &descriptions,
            disc.as_ref(),
            &Vec::from_iter(journal.standing().cloned()),
        )?;
        Ok(Self { project, disc, journal: journal.scratch(), typesetting })
    }

    /// All lines, or those of one sheet.
    pub fn script(&self, call: &Call, sheet: Option<&str>) -> Result<Script> {
        match sheet {
            Some(name) => Script::of_sheet(self.project, &self.journal, name),
            None => Script::load(call, self.project, &self.journal),
        }
    }

    pub fn check_lines(&self, call: &Call, script: &Script) -> Result<Verdict> {
        script.check(call, self.project, &self.typesetting, &Glossary::load(self.project, self.journal.sets())?)
    }

    pub fn check(&self, call: &Call, game: &str, script: &Script) -> Result<Verdict> {
        if script.parts.is_empty() {
            let sets = Some(self.journal.sets_left_out().join(", ")).filter(|it| !it.is_empty());
            let next = sets.map_or("Make a sheet with dump_text.".into(), |sets| format!("Name a set: {sets}."));
            return Err(error!(ConfigInvalid, "the project in {} has no lines", self.project.root.display()).then(next));
        }
        let mut verdict = self.check_lines(call, script)?;
        for (index, part) in
            script.parts.iter().enumerate().filter(|(_, part)| part.entries().any(|(_, it)| it.is_translated()))
        {
            if part.placing.is_none() {
                call.notice(format!("Builds leave out {} until write_text has been given it.", part.path));
            }
            part.warn_of_lines_out_of_step(call, self.project, &self.typesetting, &self.journal)?;
            let is_told = verdict.problems.iter().any(|it| it.part == index && it.kind == Kind::TooLong);
            if part.is_described() && (is_told || part.sheet.entries.len() > MOST_LAID_OUT) {
                continue;
            }
            if let Some(lack) = self.lack_of_room(call, game, part)? {
                let problem = |(row, detail)| Problem { kind: Kind::TooLong, part: index, row, detail };
                verdict.problems.extend(rows_at_fault(part, &lack).into_iter().map(problem));
            }
        }
        verdict.problems.sort_by_key(|problem| problem.kind);
        Ok(verdict)
    }

    /// Only placing the lines shows whether all have room, and whether their lengths and offsets fit their fields.
    pub fn lack_of_room(&self, call: &Call, game: &str, part: &Part) -> Result<Option<Error>> {
        let Some(disc) = self.disc.as_ref().filter(|_| !part.is_of_journal) else { return Ok(None) };
        // What placing has to say is for whoever writes the sheet.
        let (quiet, project, journal) = (&call.without_notices(), self.project, &self.journal);
        let Some((sheet, given)) = part.revised(quiet, project, &self.typesetting, journal)? else { return Ok(None) };
        let remembered = part.placing.clone().unwrap_or_default();
        let job = Job { call: quiet, project, game, journal, sheet: &sheet, is_single: false, given, remembered };
        if job.entries().0.is_empty() {
            return Ok(None);
        }
        match job.plan_on_disc(disc) {
            Err(error) if error.code == Code::TextOverflow => return Ok(Some(error)),
            Err(error) if error.code == Code::Cancelled => return Err(error),
            Err(error) if error.code != Code::TextUnencodable => {
                call.notice(format!("{} cannot be placed: {error}", part.path))
            }
            _ => {}
        }
        Ok(None)
    }

    pub fn review(
        &self,
        call: &Call,
        game: &str,
        script: &Script,
        verdict: &Verdict,
        played: Option<&Played>,
    ) -> Result<String> {
        let pictures = Pictures::of(self.journal.standing());
        let changed = self.disc.iter().flat_map(|disc| {
            pictures.all().map(|edits| {
                let painted = paint(call, self.project, &disc.find(&edits[0].file)?, edits, None)?;
                Ok((edits[0].file.clone(), painted.before, painted.opened.canvas.picture()))
            })
        });
        let title = self.disc.as_ref().and_then(|disc| disc.parameters().remove("TITLE")).unwrap_or(game.into());
        Review { title: &title, script, verdict, played }.page(call, self.project, &self.typesetting, changed)
    }
}

pub(super) fn without_code(lack: &Error) -> String {
    lack.to_string().replacen("[TEXT_OVERFLOW] ", "", 1)
}

/// A row for each line that found no room, or else the one that the error names.
fn rows_at_fault(part: &Part, lack: &Error) -> Vec<(usize, String)> {
    let rows: HashMap<_, _> = part.entries().map(|(row, entry)| (entry.place.as_str(), row)).collect();
    let of_culprit = |(place, excess): &(String, String)| {
        Some((*rows.get(place.as_str())?, format!("{excess}, with nowhere to move; shorten it, or write it with grow")))
    };
    let each: Option<Vec<_>> = lack.culprits.iter().map(of_culprit).collect();
    each.filter(|each| !each.is_empty()).unwrap_or_else(|| {
        let is_named = |entry: &Entry| {
            let is_at = |offset| lack.cause.contains(&format!("text at 0x{offset:X} "));
            lack.cause.contains(&entry.place)
                || entry.offset().is_some_and(is_at) && lack.cause.contains(part.sheet.file_of(entry))
        };
        let row = part.entries().find(|(_, entry)| is_named(entry)).map_or(0, |(row, _)| row);
        vec![(row, without_code(lack))]
    })
}

/// A line for each problem, as a compiler would give it.
pub(super) fn listing(script: &Script, verdict: &Verdict) -> String {
    let line = |Problem { kind, part, row, detail }: &Problem| {
        let (part, detail) = (&script.parts[*part], detail.replace(char::is_control, " "));
        format!("{} row {}: {kind}: {}: {detail}\n", part.path, row + 1, part.sheet.entries[*row].place)
    };
    verdict.problems.iter().map(line).collect()
}

impl<F: Family> App<F> {
    /// With the original disc, if the session knows it.
    pub(super) fn proof(&self, call: &Call, session: &Session<F>, sets: Option<&str>) -> Result<Proof<'_>> {
        let mut journal = self.journals.read(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(sets));
        let disc = session.game().is_ok().then(|| session.disc_to_change(&journal.replacements()));
        Proof::new(call, &self.project, disc.transpose()?, &journal)
    }
}
