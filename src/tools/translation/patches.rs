//! The journal of writes: listing, labelling, undoing and applying again, and choosing what to export or build.

use super::{App, Family, HeldMemory};
use crate::call::Call;
use crate::contract::Handle;
use crate::contract::wire as w;
use crate::error::{Result, excerpt, suggestion};
use crate::patch::live::{self, Ram, State};
use crate::patch::{Amendment, Journal, Patch, Recorded, Sets, Skipped};
use std::collections::HashSet;
use std::sync::Arc;
use w::PatchesArgsAction as Action;

const MOST_LISTED: usize = 50;

impl<F: Family> Handle<w::PatchesArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::PatchesArgs) -> Result<w::PatchesOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        if args.action == Action::Build && args.background && !call.is_job {
            let batch_id = Some(self.submit(&session.id, 100, &args)?);
            return Ok(w::PatchesOutput { action: args.action, batch_id, ..Default::default() });
        }
        let game = session.game_id();
        let mut view = F::hold(call, &session)?;
        let mut ram = view.ram()?;
        let mut skipped = Vec::new();
        let (chosen, listed, scratch) = if matches!(args.action, Action::Undo | Action::Apply | Action::Label) {
            let mut journal = self.journals.edit(call, &self.project, &game)?;
            let mut chosen = choose(call, &mut journal, &args)?;
            skipped = change(call, &mut journal, &mut ram, &mut chosen, &args)?;
            let listed = list(&journal, &mut ram, &chosen)?;
            (chosen, listed, None)
        } else {
            let mut journal = self.journals.read(call, &self.project, &game)?;
            let chosen = choose(call, &mut journal, &args)?;
            if args.action != Action::List {
                warn_of_clashes(call, &journal);
            }
            let listed = list(&journal, &mut ram, &chosen)?;
            (chosen, listed, (args.id.is_none() && args.name.is_none()).then(|| journal.scratch()))
        };
        // The game may run on while the disc is read.
        drop(ram);
        drop(view);
        let mut output = w::PatchesOutput::default();
        match args.action {
            Action::Build => (output, skipped) = self.build(call, &session, (&chosen, scratch), &args)?,
            Action::Export => {
                (output.file_path, skipped) = F::export(self, call, &session, (&chosen, scratch), args.format)?
            }
            _ => {}
        }
        let incomplete: HashSet<_> = skipped.iter().map(|it| it.patch_id).collect();
        Ok(w::PatchesOutput {
            action: args.action,
            count: (chosen.len() - incomplete.len()) as u32,
            patches: listed,
            truncated: skipped.len().max(chosen.len()) > MOST_LISTED,
            skipped: self.show_skipped(call, skipped)?,
            ..output
        })
    }
}

/// Undoes, applies or labels. Leaves in `chosen` the patches that it was done to.
fn change(
    call: &Call,
    journal: &mut Journal,
    ram: &mut impl Ram,
    chosen: &mut Vec<Arc<Patch>>,
    args: &w::PatchesArgs,
) -> Result<Vec<Skipped>> {
    if args.action == Action::Label || args.action == Action::Undo && args.name.is_none() {
        chosen.drain(..chosen.len() - 1);
    }
    let displaced = journal.drafts().displaced_count();
    let mut skipped = Vec::new();
    match args.action {
        Action::Undo => chosen.iter().rev().try_for_each(|patch| live::undo(call, journal, ram, patch, args.force))?,
        Action::Apply => skipped = live::apply(call, journal, ram, chosen, args.force)?,
        _ => {
            let old = Amendment::of(&chosen[0]);
            let set = if args.set.is_some() { Sets::one(args.set.as_deref())? } else { old.set };
            journal.amend(call, chosen[0].order, Amendment { name: args.name.clone().or(old.name), set, ..old })?;
            chosen[0] = journal.patches()[chosen[0].order].patch.clone();
        }
    }
    if journal.drafts().displaced_count() > displaced {
        call.notice(
            "This brought back a line whose place a later one had taken. A build leaves the later one out until it is \
             written again with free_space.",
        );
    }
    Ok(skipped)
}

/// The patch with the id, else those with the name, else all that the action is about. Empty only for a list.
fn choose(call: &Call, journal: &mut Journal, args: &w::PatchesArgs) -> Result<Vec<Arc<Patch>>> {
    let is_label = args.action == Action::Label;
    let (name, sets) =
        if is_label { (None, Sets::default()) } else { (args.name.as_deref(), Sets::named(args.set.as_deref())) };
    journal.choose_known(sets.clone())?;
    let takes_any_set = sets.is_empty() && matches!(args.action, Action::List | Action::Undo | Action::Label);
    let is_chosen = |it: &&Recorded| match (args.id, name) {
        (Some(id), _) => it.patch.id == id,
        (None, Some(name)) => {
            it.patch.name.as_deref() == Some(name)
                && (!it.is_undone || matches!(args.action, Action::List | Action::Apply))
        }
        _ if it.is_undone && args.action != Action::List => false,
        _ => takes_any_set || sets.include(&it.patch) && (args.action != Action::Undo || it.patch.set.is_some()),
    };
    let chosen: Vec<_> = journal.patches().iter().filter(is_chosen).map(|it| it.patch.clone()).collect();
    if chosen.is_empty() && (args.id.is_some() || name.is_some()) {
        let names = journal.patches().iter().filter_map(|it| it.patch.name.as_deref());
        let error = error!(ArgsInvalid, "there is no such patch{}", suggestion(name.unwrap_or_default(), names));
        return Err(error.then("List them with action list."));
    }
    if args.id.is_none() && name.is_none() && args.action != Action::List {
        check_choice(call, journal, &chosen, !takes_any_set && args.action != Action::Undo)?;
    }
    if let Some((old, new)) = journal.renumbered.iter().find(|(old, _)| args.id == Some(*old)) {
        call.notice(format!(
            "A merge brought two patches numbered {old}. This is the earlier; the later is now {new}."
        ));
    }
    Ok(chosen)
}

/// Fails if nothing was chosen, and names the sets that were not.
pub(super) fn check_choice(call: &Call, journal: &Journal, chosen: &[Arc<Patch>], goes_by_sets: bool) -> Result<()> {
    let left_out = journal.sets_left_out().join(", ");
    match (chosen.is_empty(), goes_by_sets && !left_out.is_empty()) {
        (true, true) => {
            return Err(error!(ArgsInvalid, "every patch is in a set: {left_out}").then("Name those that you want."));
        }
        (true, false) => {
            return Err(error!(ArgsInvalid, "there is no patch, or all are undone").then("List them with action list."));
        }
        (false, true) => call.notice(format!("These sets were left out: {left_out}.")),
        (false, false) => {}
    }
    Ok(())
}

pub(super) fn warn_of_clashes(call: &Call, journal: &Journal) {
    let clashes = journal.drafts().clashes();
    if let Some((later, earlier)) = clashes.first() {
        call.notice(format!(
            "{} lines were translated twice by writers who had not seen each other's work, and the later text is used. \
             The first is at {}, in patches {} and {}.",
            clashes.len(),
            later.text.site,
            earlier.patch.id,
            later.patch.id
        ));
    }
}

/// The latest few.
fn list(journal: &Journal, ram: &mut impl Ram, patches: &[Arc<Patch>]) -> Result<Vec<w::PatchEntry>> {
    let show = |patch: &Arc<Patch>| {
        let is_undone = journal.patches()[patch.order].is_undone;
        let parts = || patch.changes().chain(patch.lines.iter().filter(|line| line.is_laid_out).map(|line| &line.text));
        let is_source = patch.picture.is_some()
            || patch.replacement.is_some()
            || patch.assembly.is_some()
            || patch.glyphs.is_some();
        Ok(w::PatchEntry {
            id: patch.id,
            name: patch.name.clone(),
            set: patch.set.clone(),
            note: excerpt(&patch.note, 60),
            place: patch.place(),
            changes: parts().count() as u32 + u32::from(is_source),
            size: parts().map(|change| change.new.len() as u32).sum(),
            state: if is_undone { w::PatchEntryState::Undone } else { live::state(ram, patch)?.into() },
        })
    };
    patches[patches.len().saturating_sub(MOST_LISTED)..].iter().map(show).collect()
}

impl From<State> for w::PatchEntryState {
    fn from(state: State) -> Self {
        match state {
            State::Applied => Self::Applied,
            State::Absent => Self::Absent,
            State::Overwritten => Self::Overwritten,
            State::NotLoaded => Self::NotLoaded,
            State::DiscOnly => Self::DiscOnly,
        }
    }
}

impl<F: Family> App<F> {
    /// The first few. A longer list goes to a file, so that nothing is left out unseen.
    fn show_skipped(&self, call: &Call, skipped: Vec<Skipped>) -> Result<Vec<w::Skipped>> {
        if skipped.len() > MOST_LISTED {
            let text: String =
                skipped.iter().map(|it| format!("{}\t{}\t{}\n", it.patch_id, it.place, it.reason)).collect();
            let path = self.project.save("patches", "skipped.txt", text.as_bytes())?;
            call.notice(format!("{} changes and lines were left out; {path} lists them all.", skipped.len()));
        }
        let show = |it: Skipped| w::Skipped { id: it.patch_id, place: it.place, reason: it.reason };
        Ok(skipped.into_iter().take(MOST_LISTED).map(show).collect())
    }
}
