//! Sheets that have been edited since they were last written.

use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::patch::{Journal, Patch, Placing, Recorded, Sets};
use crate::project::{Project, files};
use crate::text::Encoding;
use crate::translate::glossary::Glossary;
use crate::translate::job::Job;
use crate::translate::script::{Part, Script, sheet_paths};
use crate::translate::sheet::Entry;
use crate::translate::typeset::Typesetting;
use std::collections::{HashMap, HashSet};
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
            let revision = revision(call, (project, game, disc), &typesetting, &journal, patch)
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
    latest: &Patch,
) -> Result<Option<Patch>> {
    let Some((placing, earlier)) = latest.placing.as_ref().and_then(|it| Some((it, it.sheet.as_ref()?))) else {
        return Ok(None);
    };
    let path = &earlier.path;
    let script = Script { parts: vec![Part::load(project, journal, &project.source_path(path)?)?] };
    if !typesetting.is_empty() {
        script.check(call, project, typesetting, &Glossary::default())?.warning(&script).inspect(|it| call.notice(it));
    }
    let mut setter = script.parts[0].setter(project, typesetting)?;
    let mut sheet = setter.set_all(call)?;
    let state = sheet.state(path.clone(), &setter.codes);
    sheet.take_back_emptied(earlier, |text| setter.as_the_game_has_it(text));
    let undone = undone_lines(project, journal, path)?;
    let is_undone =
        |entry: &&mut Entry| !undone.is_empty() && undone.contains(&(entry.text.clone(), entry.translation.clone()));
    let count = sheet.entries.iter_mut().filter(is_undone).map(|entry| entry.translation.clear()).count();
    if count > 0 {
        call.notice(format!(
            "{count} translations that {path} still has were undone, and are left out until it is written again."
        ));
    }
    let since = journal.patches()[latest.order..].iter().filter_map(|it| it.patch.placing.as_ref()?.sheet.as_ref());
    if since.filter(|it| it.path == *path).any(|it| it.digest == state.digest) {
        return Ok(None);
    }
    call.notice(format!(
        "{path} has been edited since it was written, or its box or font has, and is built as it is now."
    ));
    let given = Placing { sheet: Some(state), force: placing.force, fitted: setter.fitted, ..Placing::default() };
    let job = Job { call, project, game, journal, sheet: &sheet, is_single: false, given, remembered: placing.clone() };
    if job.entries().0.is_empty() {
        call.notice(format!("{path} has no translations now, so those of patch {} are used.", latest.id));
        return Ok(None);
    }
    Ok(Some(Patch { id: latest.id, set: latest.set.clone(), ..job.plan_on_disc(disc)?.patch }))
}

/// Each text and translation that only undone patches of this sheet have.
fn undone_lines(project: &Project, journal: &Journal, path: &str) -> Result<HashSet<(String, String)>> {
    let of_sheet = journal.patches().iter().filter(|it| it.patch.sheet_path() == Some(path));
    let (undone, standing): (Vec<_>, Vec<_>) = of_sheet.partition(|it| it.is_undone);
    let lines_of = |patches: &[&Recorded]| {
        let mut pairs = HashSet::new();
        for (patch, placing) in patches.iter().filter_map(|it| Some((&it.patch, it.patch.placing.as_ref()?))) {
            let old = project.encoding(&placing.read_as)?;
            let new = project.encoding(placing.written_in().unwrap_or(&placing.read_as))?;
            let read = |encoding: &Encoding, bytes: &[u8]| encoding.decode(encoding.split_string(bytes).0);
            pairs.extend(
                patch
                    .lines
                    .iter()
                    .map(|it| (read(&old, it.original_text().unwrap_or_default()), read(&new, &it.text.new))),
            );
        }
        Result::<_>::Ok(pairs)
    };
    if undone.is_empty() { Ok(HashSet::new()) } else { Ok(&lines_of(&undone)? - &lines_of(&standing)?) }
}
