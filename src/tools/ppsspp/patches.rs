//! The journal of writes: undoing, applying again, exporting, and building a patched disc.

use super::patch_export::{armips, cwcheat};
use super::wire as w;
use super::{App, cap, carry};
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Error, Result, excerpt};
use crate::media::disc::{Disc, Kind};
use crate::ppsspp::target::origin::CHUNK;
use crate::ppsspp::target::{Session, View};
use crate::project::files;
use crate::project::patches::{Change, Entry, Patch, Role};
use std::collections::{HashMap, HashSet};
use std::io::Write;

const MOST_LISTED: usize = 50;

/// Where each change lies now; `None` if any is not in memory.
fn addresses(view: &mut View, patch: &Patch) -> Result<Option<Vec<u32>>> {
    let layout = view.layout()?;
    Ok(patch
        .changes
        .iter()
        .map(|change| {
            change.place.as_ref()?.address(&layout).filter(|at| layout.room(*at) as usize >= change.new.len())
        })
        .collect())
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Applied,
    /// Wholly or in part.
    Absent,
    Overwritten,
    NotLoaded,
    DiscOnly,
}

impl State {
    fn of(view: &mut View, patch: &Patch) -> Result<Self> {
        let Some(addresses) = addresses(view, patch)? else {
            let is_disc_only = patch.changes.iter().all(|change| change.place.is_none());
            return Ok(if is_disc_only { Self::DiscOnly } else { Self::NotLoaded });
        };
        let mut state = Self::Applied;
        for (address, change) in addresses.into_iter().zip(&patch.changes) {
            match view.read(address, change.new.len() as u32)? {
                now if now == change.new => {}
                now if now == change.old || now == change.original() => state = Self::Absent,
                _ => return Ok(Self::Overwritten),
            }
        }
        Ok(state)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Absent => "absent",
            Self::Overwritten => "overwritten",
            Self::NotLoaded => "not_loaded",
            Self::DiscOnly => "disc_only",
        }
    }
}

fn location(patch: &Patch) -> String {
    patch
        .changes
        .iter()
        .find(|change| !matches!(change.role, Some(Role::TakingBack)))
        .map(Change::location)
        .unwrap_or_default()
}

/// Empty if any is not in memory.
fn placed<'a>(view: &mut View, patch: &'a Patch) -> Result<Vec<(u32, &'a Change)>> {
    Ok(addresses(view, patch)?.into_iter().flatten().zip(&patch.changes).collect())
}

fn show(view: &mut View, patch: &Patch) -> Result<w::PatchEntry> {
    Ok(w::PatchEntry {
        id: patch.id,
        note: excerpt(&patch.note, 60),
        place: location(patch),
        changes: patch.changes.len() as u32,
        size: patch.changes.iter().map(|change| change.new.len() as u32).sum(),
        state: if patch.is_undone { "undone" } else { State::of(view, patch)?.name() }.parse().unwrap_or_default(),
    })
}

impl Handle<w::PatchesArgs> for App {
    fn handle(&self, call: &Call, args: w::PatchesArgs) -> Result<w::PatchesOutput> {
        use w::PatchesArgsAction::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let mut chosen = self.project.patches(&session.game_id())?;
        chosen.retain(|patch| args.id.map_or(!patch.is_undone || args.action == List, |id| patch.id == id));
        if chosen.is_empty() && (args.action != List || args.id.is_some()) {
            return Err(error!(ArgsInvalid, "there is no such patch").then("List them with action list."));
        }
        let mut output = w::PatchesOutput { action: args.action, ..Default::default() };
        match args.action {
            Undo => {
                chosen.drain(..chosen.len() - 1);
                self.undo(&mut view, &mut chosen[0], args.force)?;
            }
            Apply => output.skipped = self.apply(call, &mut view, &mut chosen, args.force)?,
            List | Export | Build => {}
        }
        let latest = &chosen[chosen.len().saturating_sub(MOST_LISTED)..];
        output.patches = latest.iter().map(|patch| show(&mut view, patch)).collect::<Result<_>>()?;
        drop(view);
        if matches!(args.action, Export | Build) {
            output.file_path = self.produce(call, &session, &args, &chosen, &mut output.skipped)?;
        }
        output.count = (chosen.len() - output.skipped.len()) as u32;
        output.truncated = cap(&mut output.skipped, MOST_LISTED) || chosen.len() > MOST_LISTED;
        Ok(output)
    }
}

impl App {
    fn undo(&self, view: &mut View, patch: &mut Patch, force: bool) -> Result<()> {
        if State::of(view, patch)? == State::Overwritten && !force {
            return Err(error!(VerifyMismatch, "memory has changed since patch {}", patch.id)
                .then("Undo later patches first, or pass force: true."));
        }
        for (address, change) in placed(view, patch)? {
            // After a reboot there is nothing to take back, and the old bytes may be of a draft that is not there.
            let now = view.read(address, change.new.len() as u32)?;
            if now != change.old && (now == change.new || now != change.original()) {
                view.cpu()?.write(address, &change.old)?;
            }
        }
        self.mark(view, patch, true)
    }

    fn apply(&self, call: &Call, view: &mut View, patches: &mut [Patch], force: bool) -> Result<Vec<w::Skipped>> {
        // Patches made in different boots did not see each other, so each may meet another's bytes.
        let mut ours: HashMap<_, HashSet<(u32, u8)>> = HashMap::new();
        for patch in patches.iter() {
            for (address, change) in placed(view, patch)? {
                ours.entry(change.loaded_from()).or_default().extend((address..).zip(change.new.iter().copied()));
            }
        }
        let mut skipped = Vec::new();
        for patch in patches {
            call.check()?;
            let changes = placed(view, patch)?;
            let mut is_expected = true;
            for (address, change) in &changes {
                let (now, ours) = (view.read(*address, change.new.len() as u32)?, &ours[&change.loaded_from()]);
                let known = change.old.iter().zip(change.original());
                is_expected &= (*address..).zip(now).zip(known).all(|((at, byte), (old, original))| {
                    byte == *old || byte == *original || ours.contains(&(at, byte))
                });
            }
            let is_refused = !is_expected && !force;
            if is_refused || changes.is_empty() {
                let reason = State::of(view, patch)?.name().into();
                skipped.push(w::Skipped { id: patch.id, place: location(patch), reason });
            }
            if !is_refused {
                changes.into_iter().try_for_each(|(address, change)| view.cpu()?.write(address, &change.new))?;
                self.mark(view, patch, false)?;
            }
        }
        Ok(skipped)
    }

    fn mark(&self, view: &View, patch: &mut Patch, is_undone: bool) -> Result<()> {
        if patch.is_undone != is_undone {
            let entry = if is_undone { Entry::Undo(patch.id) } else { Entry::Redo(patch.id) };
            self.project.append_patch_entry(&view.session.game_id(), entry)?;
            patch.is_undone = is_undone;
        }
        Ok(())
    }

    /// The exported or built file.
    fn produce(
        &self,
        call: &Call,
        session: &Session,
        args: &w::PatchesArgs,
        patches: &[Patch],
        skipped: &mut Vec<w::Skipped>,
    ) -> Result<Option<String>> {
        let game = session.game_id();
        let save = |extension: &str, text: String| {
            self.project.save("patches", &files::safe_name(&format!("{game}.{extension}")), text.as_bytes()).map(Some)
        };
        let is_export = args.action == w::PatchesArgsAction::Export;
        if is_export && args.format == w::PatchesArgsFormat::Cwcheat {
            // Homebrew goes by its file's name here, and by a shared id in PPSSPP.
            let id = session.disc().ok().and_then(|mut disc| disc.parameters().remove("DISC_ID"));
            return save("ini", cwcheat(id.as_ref().unwrap_or(&game), patches, skipped));
        }
        let mut disc = session.disc()?;
        let plan = carry::plan(call, &mut disc, patches)?;
        skipped.clone_from(&plan.skipped);
        if is_export {
            return save("asm", armips(&disc, &plan, patches));
        }
        (!plan.edits.is_empty()).then(|| self.build(call, session, &mut disc, &plan)).transpose()
    }

    /// An uncompressed copy, under a name that no file has yet.
    fn build(&self, call: &Call, session: &Session, disc: &mut Disc, plan: &carry::Plan) -> Result<String> {
        let extension = match disc.kind {
            Kind::Iso => "iso",
            Kind::Pbp => "pbp",
            _ => "elf",
        };
        let path = self
            .project
            .output_folder("discs")
            .join(files::safe_name(&format!("{}-patched.{extension}", session.game_id())));
        let (mut copy, size) = (files::draft(&path)?, disc.container.size);
        for offset in (0..size).step_by(CHUNK as usize) {
            call.check()?;
            let mut chunk = disc.container.read(offset, (size - offset).min(CHUNK) as usize)?;
            plan.edits
                .range(offset..offset + chunk.len() as u64)
                .for_each(|(at, byte)| chunk[(at - offset) as usize] = *byte);
            copy.write_all(&chunk).map_err(Error::file(&path))?;
            call.progress(offset, size);
        }
        Ok(files::keep_as_new(copy, &path)?.display().to_string())
    }
}
