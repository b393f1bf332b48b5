//! Sheets that have been edited since they were last written.

use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::patch::{Journal, Patch, Sets};
use crate::project::{Project, files};
use crate::translate::glossary::Glossary;
use crate::translate::job::Job;
use crate::translate::script::{Part, Script, sheet_paths};
use crate::translate::typeset::Typesetting;
use std::collections::HashMap;
use std::sync::Arc;

/// The standing patches, and after them what each edited sheet now says. `journal` is a scratch copy.
pub fn with_edited_sheets(
    call: &Call,
    project: &Project,
    game: &str,
    disc: &Disc,
    mut journal: Journal,
) -> Result<Vec<Arc<Patch>>> {
    let by_sheet: HashMap<_, _> = journal.standing().filter_map(|it| Some((it.sheet_path()?, it.clone()))).collect();
    let mut latest = Vec::from_iter(by_sheet.into_values());
    latest.sort_by_key(|patch| patch.order);
    let sets = journal.sets().clone();
    let patches: Vec<_> = journal.standing().cloned().collect();
    let typesetting = Typesetting::load(call, project, &disc.descriptions, Some(disc), &patches)?;
    let mut absent = Vec::new();
    for patch in &latest {
        let Some(path) = patch.sheet_path() else { continue };
        if files::expand(&project.root, path).exists() {
            // Another language's lines must not make this one's look new.
            journal.choose(Sets::named(patch.set.as_deref()));
            let revision = revision(call, (project, game, disc), &typesetting, &journal, (path, patch))
                .map_err(|error| error.about(path))?;
            revision.into_iter().for_each(|revision| _ = journal.push(revision));
        } else {
            absent.push(path);
        }
    }
    if let Some(first) = absent.first() {
        call.notice(format!(
            "{} sheets, such as {first}, are missing. Their lines are built as they were last written, without any edits \
             made since.",
            absent.len()
        ));
    }
    journal.choose(sets);
    for path in sheet_paths(project, &journal) {
        let is_unwritten = project.source_name(&path).is_some_and(|name| journal.last_of_sheet(&name).is_none());
        let part = is_unwritten.then(|| Part::load(project, &journal, &path).ok()).flatten();
        if let Some(part) = part.filter(|part| part.entries().any(|(_, entry)| entry.is_translated())) {
            call.notice(format!("{} has translations, but is left out until write_text is given it.", part.path));
        }
    }
    Ok(journal.standing().cloned().collect())
}

/// What a sheet says now that its latest patch does not.
fn revision(
    call: &Call,
    (project, game, disc): (&Project, &str, &Disc),
    typesetting: &Typesetting,
    journal: &Journal,
    (path, latest): (&str, &Patch),
) -> Result<Option<Patch>> {
    let script = Script { parts: vec![Part::load(project, journal, &project.source_path(path)?)?] };
    if !typesetting.is_empty() {
        script.check(call, project, typesetting, &Glossary::default())?.warning(&script).inspect(|it| call.notice(it));
    }
    script.parts[0].warn_of_lines_out_of_step(call, project, typesetting, journal)?;
    let Some((sheet, given)) = script.parts[0].revised(call, project, typesetting, journal)? else { return Ok(None) };
    call.notice(format!(
        "{path} has been edited since it was written, or its box or font has, and is built as it is now."
    ));
    let remembered = latest.placing.clone().unwrap_or_default();
    let job = Job { call, project, game, journal, sheet: &sheet, is_single: false, given, remembered };
    if job.entries().0.is_empty() {
        call.notice(format!("{path} has no translations now, so those of patch {} are used.", latest.id));
        return Ok(None);
    }
    Ok(Some(Patch { id: latest.id, set: latest.set.clone(), ..job.plan_on_disc(disc)?.patch }))
}
