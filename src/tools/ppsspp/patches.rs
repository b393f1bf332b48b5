//! The journal of writes: listing, undoing, applying again, exporting, and building a patched disc.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Result, excerpt};
use crate::media::disc::Kind;
use crate::patch::live::{self, Ram, State};
use crate::patch::{Journal, Patch, Recorded, Skipped, build, export};
use crate::ppsspp::target::Session;
use crate::project::files;
use std::collections::HashSet;
use std::sync::Arc;
use w::PatchesArgsAction as Action;

const MOST_LISTED: usize = 50;

impl Handle<w::PatchesArgs> for App {
    fn handle(&self, call: &Call, args: w::PatchesArgs) -> Result<w::PatchesOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let game = session.game_id();
        let mut view = session.hold(call)?;
        let mut ram = view.ram()?;
        let mut skipped = Vec::new();
        let (chosen, listed) = if matches!(args.action, Action::Undo | Action::Apply) {
            let mut journal = self.journals.edit(call, &self.project, &game)?;
            let mut chosen = choose(call, &journal, &args)?;
            let displaced = journal.drafts().displaced_count();
            if args.action == Action::Undo {
                chosen.drain(..chosen.len() - 1);
                live::undo(call, &mut journal, &mut ram, &chosen[0], args.force)?;
            } else {
                skipped = live::apply(call, &mut journal, &mut ram, &chosen, args.force)?;
            }
            if journal.drafts().displaced_count() > displaced {
                call.notice(
                    "This brought back a line whose place a later one had taken. A build leaves the later one out \
                     until it is written again with free_space.",
                );
            }
            let listed = list(&journal, &mut ram, &chosen)?;
            (chosen, listed)
        } else {
            let journal = self.journals.read(call, &self.project, &game)?;
            let chosen = choose(call, &journal, &args)?;
            if args.action != Action::List {
                warn_of_clashes(call, &journal);
            }
            let listed = list(&journal, &mut ram, &chosen)?;
            (chosen, listed)
        };
        // The game may run on while the disc is read.
        drop(view);
        let mut file_path = None;
        match (args.action, args.format) {
            (Action::Build, _) => (file_path, skipped) = self.build(call, &session, &chosen)?,
            (Action::Export, format) => (file_path, skipped) = self.export(call, &session, &chosen, format)?,
            _ => {}
        }
        let incomplete: HashSet<_> = skipped.iter().map(|it| it.patch_id).collect();
        Ok(w::PatchesOutput {
            action: args.action,
            count: (chosen.len() - incomplete.len()) as u32,
            patches: listed,
            truncated: skipped.len().max(chosen.len()) > MOST_LISTED,
            skipped: self.show_skipped(call, skipped)?,
            file_path,
        })
    }
}

/// The patch with the id, else all that the action is about. Empty only for a list.
fn choose(call: &Call, journal: &Journal, args: &w::PatchesArgs) -> Result<Vec<Arc<Patch>>> {
    let is_chosen =
        |it: &&Recorded| args.id.map_or(!it.is_undone || args.action == Action::List, |id| it.patch.id == id);
    let chosen: Vec<_> = journal.patches().iter().filter(is_chosen).map(|it| it.patch.clone()).collect();
    if chosen.is_empty() && (args.action != Action::List || args.id.is_some()) {
        let why = if args.id.is_some() { "there is no such patch" } else { "there is no patch, or all are undone" };
        return Err(error!(ArgsInvalid, "{why}").then("List them with action list."));
    }
    if let Some((old, new)) = journal.renumbered.iter().find(|(old, _)| args.id == Some(*old)) {
        call.notice(format!(
            "A merge brought two patches numbered {old}. This is the earlier; the later is now {new}."
        ));
    }
    Ok(chosen)
}

fn warn_of_clashes(call: &Call, journal: &Journal) {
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
        Ok(w::PatchEntry {
            id: patch.id,
            note: excerpt(&patch.note, 60),
            place: patch.place(),
            changes: patch.changes().count() as u32,
            size: patch.changes().map(|change| change.new.len() as u32).sum(),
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

/// The file that was made, and what it lacks.
type Product = (Option<String>, Vec<Skipped>);

impl App {
    fn build(&self, call: &Call, session: &Session, patches: &[Arc<Patch>]) -> Result<Product> {
        let mut disc = session.disc()?;
        disc.check_whole()?;
        let plan = build::plan(call, &mut disc, patches)?;
        if plan.edits.is_empty() {
            return Ok((None, plan.skipped));
        }
        let extension = match disc.kind {
            Kind::Iso => "iso",
            Kind::Pbp => "pbp",
            _ => "elf",
        };
        let name = files::safe_name(&format!("{}-patched.{extension}", session.game_id()));
        let path = build::write_copy(call, &mut disc, &plan.edits, &self.project.output_folder("discs").join(name))?;
        Ok((Some(path.display().to_string()), plan.skipped))
    }

    fn export(
        &self,
        call: &Call,
        session: &Session,
        patches: &[Arc<Patch>],
        format: w::PatchesArgsFormat,
    ) -> Result<Product> {
        let game = session.game_id();
        let (extension, (text, skipped)) = match format {
            w::PatchesArgsFormat::Cwcheat => {
                let mut disc = session.disc().ok();
                // Homebrew goes by its file's name here, and by a shared id in PPSSPP.
                let id = disc.as_mut().and_then(|disc| disc.parameters().remove("DISC_ID"));
                ("ini", export::cwcheat(call, id.as_ref().unwrap_or(&game), disc.as_mut(), patches)?)
            }
            w::PatchesArgsFormat::Armips => {
                let mut disc = session.disc()?;
                let plan = build::plan(call, &mut disc, patches)?;
                ("asm", (export::armips(&disc, &plan, patches), plan.skipped))
            }
        };
        let name = files::safe_name(&format!("{game}.{extension}"));
        Ok((Some(self.project.save("patches", &name, text.as_bytes())?), skipped))
    }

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
