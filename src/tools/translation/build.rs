//! Building the journal's patches.

use super::{App, Family, Session};
use crate::build::{Build, Changes, Product, Target, apply_art, with_edited_sheets};
use crate::call::Call;
use crate::contract::wire as w;
use crate::error::{Code, Error, Result};
use crate::media::checksum::Checksum;
use crate::media::disc::Disc;
use crate::patch::{Journal, Patch, Replacements, Skipped};
use crate::project::files;
use crate::session::Game;
use std::sync::Arc;

/// The patches and, unless they were picked by hand, a copy of their journal, so that edited sheets count too.
pub type Choice<'a> = (&'a [Arc<Patch>], Option<Journal>);

pub(super) struct Prepared {
    disc: Disc,
    pub changes: Changes,
    pub original: Checksum,
}

impl From<Checksum> for w::Checksum {
    fn from(Checksum { size, crc32, sha1 }: Checksum) -> Self {
        Self { size, crc32, sha1 }
    }
}

impl<F: Family> App<F> {
    pub(in crate::tools) fn sources(
        &self,
        call: &Call,
        game: &Game,
        (chosen, journal): Choice,
    ) -> Result<(Disc, Vec<Arc<Patch>>)> {
        let mut disc = game.disc_with(&self.project, &Replacements::of(chosen))?;
        let refreshed = journal.map(|journal| with_edited_sheets(call, &self.project, &game.id, &disc, journal));
        let patches = refreshed.unwrap_or_else(|| Ok(chosen.into()))?;
        apply_art(call, &self.project, &mut disc, &patches)?;
        Ok((disc, patches))
    }

    pub(super) fn prepare(&self, call: &Call, game: &Game, choice: Choice, force: bool) -> Result<Prepared> {
        let stored = game.disc(&self.project)?;
        stored.check_whole()?;
        let original = game.as_original(&self.project, &stored);
        let checksum = original.check(call, force)?;
        let (disc, patches) = self.sources(call, game, choice)?;
        let changes = Build { call, project: &self.project, game: &game.id, disc: &disc }.changes(&patches)?;
        if changes.missing == 0 && !changes.files.is_empty() {
            // A clone that cannot be written can still be built from.
            _ = original.remember(Some(checksum.clone()));
        }
        Ok(Prepared { disc, changes, original: checksum })
    }

    pub(super) fn finish(&self, call: &Call, game: &Game, prepared: &Prepared, target: &Target) -> Result<Product> {
        let build = Build { call, project: &self.project, game: &game.id, disc: &prepared.disc };
        build.warn_of_buffers(&prepared.changes)?;
        build.write(&prepared.changes.files, game.path.as_deref(), target)
    }

    pub(super) fn build(
        &self,
        call: &Call,
        session: &Session<F>,
        choice: Choice,
        args: &w::PatchesArgs,
    ) -> Result<(w::PatchesOutput, Vec<Skipped>)> {
        let advise = |error: Error| match error.code {
            Code::Cancelled if call.is_overdue() && !call.is_job => error.then("Build with background: true."),
            _ => error,
        };
        let game = session.original_game()?;
        let (folder, usual) = (self.project.output_folder("discs"), files::safe_name(&format!("{}-patched", game.id)));
        let target = match &args.output {
            Some(name) => Target::Named(folder.join(files::plain_name(name)?)),
            None => Target::New(folder.join(&usual)),
        };
        // Bytes that are written in place are each checked against the disc, so they may be tried on another.
        let is_in_place = |it: &Arc<Patch>| it.whole_file().is_none() && !it.lines.iter().any(|line| line.is_laid_out);
        let takes_other_disc = args.force || choice.0.iter().all(is_in_place);
        let has_sources = choice.0.iter().any(|patch| patch.whole_file().is_some());
        let prepared = self.prepare(call, &game, choice, takes_other_disc).map_err(advise)?;
        if prepared.changes.files.is_empty() && has_sources {
            call.notice("The sources change nothing, so the disc is a copy of the original.");
        } else if prepared.changes.files.is_empty() {
            call.notice("The patches change nothing on the disc, so none was written.");
            return Ok((Default::default(), prepared.changes.skipped));
        }
        if F::is_live(session) && !session.is_of_copy() && !prepared.changes.grown.is_empty() {
            // What is seen here only adds a warning.
            _ = F::note_buffers(call, session, &prepared.changes);
        }
        let product = self.finish(call, &game, &prepared, &target).map_err(advise)?;
        if args.output.is_none() && product.path.to_string_lossy().contains(&format!("{usual}-")) {
            call.notice("An earlier build has the usual name, and was kept. `output` writes over one.");
        }
        let output = w::PatchesOutput {
            file_path: Some(product.path.display().to_string()),
            patch_path: Some(product.patch.display().to_string()),
            original: Some(prepared.original.into()),
            built: Some(product.checksum.into()),
            files_changed: Some(prepared.changes.files.len() as u32),
            files_packed: Some(prepared.changes.packed),
            ..Default::default()
        };
        Ok((output, prepared.changes.skipped))
    }
}
