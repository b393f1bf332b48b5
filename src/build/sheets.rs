//! Sheets that have been edited since they were last written.

use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::patch::{Journal, Patch, Placing};
use crate::project::{Project, files};
use crate::translate::job::Job;
use crate::translate::sheet::Sheet;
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
    let mut absent = Vec::new();
    for patch in &latest {
        let Some((placing, earlier)) = patch.placing.as_ref().and_then(|it| Some((it, it.sheet.as_ref()?))) else {
            continue;
        };
        if !files::expand(&project.root, &earlier.path).exists() {
            absent.push(&earlier.path);
            continue;
        }
        let mut sheet = Sheet::load(&project.source_path(&earlier.path)?)?;
        let state = sheet.state(earlier.path.clone());
        // Someone who undoes a revision does not want it back from the sheet that still has it.
        let since = journal.patches()[patch.order..].iter().filter_map(|it| it.patch.placing.as_ref()?.sheet.as_ref());
        if since.filter(|it| it.path == state.path).any(|it| it.digest == state.digest) {
            continue;
        }
        sheet.take_back_emptied(earlier);
        let given = Placing { sheet: Some(state), force: placing.force, ..Placing::default() };
        let remembered = placing.clone();
        let job = Job { call, project, game, journal: &journal, sheet: &sheet, is_single: false, given, remembered };
        if job.entries().0.is_empty() {
            call.notice(format!("{} has no translations now, so those of patch {} are used.", earlier.path, patch.id));
            continue;
        }
        let revision = job.plan_on_disc(disc).map_err(|error| error.about(&earlier.path))?.patch;
        if !revision.lines.is_empty() {
            call.notice(format!(
                "{} lines of {} were edited since it was written, and are built as they are now.",
                revision.lines.len(),
                earlier.path
            ));
            journal.push(Patch { id: patch.id, set: patch.set.clone(), ..revision });
        }
    }
    if let Some(first) = absent.first() {
        call.notice(format!(
            "{} sheets, such as {first}, are missing; their lines are built as the journal has them.",
            absent.len()
        ));
    }
    Ok(journal.standing().cloned().collect())
}
