//! `emuprobe build` and `emuprobe check`, which need no session.

use super::patches::{check_choice, warn_of_clashes};
use super::proof::{Proof, listing};
use super::{App, Family};
use crate::build::{Changes, Target};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::patch::{Sets, Skipped};
use crate::project::files;
use crate::session::Game;
use crate::translate::check::{Kind, Verdict};

const MOST_PRINTED: usize = 20;

#[derive(clap::Args)]
pub struct BuildRequest {
    /// The original disc, game folder or EBOOT.PBP
    pub disc: String,
    /// The disc or folder to write. The xdelta patch goes beside it
    #[arg(long, short, value_name = "FILE")]
    pub output: std::path::PathBuf,
    /// The sets of patches to include, beside the patches that are in none
    #[arg(long, value_name = "LIST")]
    pub set: Option<String>,
    /// Build even from another disc, or if lines must be left out
    #[arg(long)]
    pub force: bool,
}

#[derive(clap::Args)]
pub struct CheckRequest {
    /// The original disc. Without it, fonts have the widths that the project last noted
    pub disc: Option<String>,
    /// The sets of patches to include, beside the patches that are in none
    #[arg(long, value_name = "LIST")]
    pub set: Option<String>,
    /// Kinds of problem that are not listed and do not fail the check
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = kind_of_problem())]
    pub ignore: Vec<Kind>,
    /// Also write a page for a reviewer
    #[arg(long, value_name = "FILE")]
    pub html: Option<std::path::PathBuf>,
}

fn kind_of_problem() -> impl clap::builder::TypedValueParser<Value = Kind> {
    use clap::builder::TypedValueParser;
    clap::builder::PossibleValuesParser::new(<Kind as strum::VariantNames>::VARIANTS)
        .try_map(|name| name.parse::<Kind>())
}

impl<F: Family> App<F> {
    /// A relative path starts at the working directory.
    fn game_on_command_line(&self, name: &str) -> Result<Game> {
        let here = std::path::absolute(name).ok().filter(|path| path.exists());
        F::find_game(&self.project, &here.map_or(name.into(), |path| path.display().to_string()))
    }

    pub fn build_without_session(&self, call: &Call, request: &BuildRequest) -> Result<String> {
        if self.gate.policy().read_only {
            bail!(PolicyDenied, "--read-only forbids a build");
        }
        let absolute = |path: &std::path::Path| std::path::absolute(path).map_err(Error::file(path));
        let game = self.game_on_command_line(&request.disc)?;
        let mut journal = self.journals.read(call, &self.project, &game.id)?;
        if journal.patches().is_empty() {
            let disc = game.disc(&self.project)?;
            let original = game.as_original(&self.project, &disc);
            original.check_is_of_project(call, |id| self.project.journal_file(id).exists())?;
            let error =
                error!(ConfigInvalid, "the project in {} has no patches for {}", self.project.root.display(), game.id);
            return Err(error.then("Run it in the project's folder, or give --project."));
        }
        journal.choose_known(Sets::named(request.set.as_deref()))?;
        let chosen: Vec<_> = journal.standing().cloned().collect();
        check_choice(call, &journal, &chosen, true)?;
        warn_of_clashes(call, &journal);
        let scratch = journal.scratch();
        drop(journal);
        F::make_readable(call, &game, &self.project).unwrap_or_else(|error| call.notice(error.to_string()));

        let prepared = self.prepare(call, &game, (&chosen, Some(scratch)), request.force)?;
        let Changes { skipped, missing, files, packed, .. } = &prepared.changes;
        for Skipped { patch_id, place, reason } in skipped.iter().take(MOST_PRINTED) {
            call.notice(format!("Left out of patch {patch_id}: {place}: {reason}."));
        }
        if *missing > 0 && !request.force {
            let error = error!(VerifyMismatch, "{missing} lines or writes cannot go on the disc");
            return Err(error.then("Mend or undo them, or pass --force to build without them."));
        }
        let product = self.finish(call, &game, &prepared, &Target::Named(absolute(&request.output)?))?;
        Ok(format!(
            "{} files changed, {packed} packed, {} changes left out\nDisc:     {}\nPatch:    {}\nOriginal: {}\nBuilt:    {}",
            files.len(),
            skipped.len(),
            product.path.display(),
            product.patch.display(),
            prepared.original,
            product.checksum
        ))
    }

    /// The report, and whether there was no problem.
    pub fn check_without_session(&self, call: &Call, request: &CheckRequest) -> Result<(String, bool)> {
        let game = request.disc.as_deref().map(|disc| self.game_on_command_line(disc)).transpose()?;
        let journals = files::names_in(&self.project.folder("patches"));
        let id = match (&game, &Vec::from_iter(journals.iter().filter_map(|name| name.strip_suffix(".jsonl")))[..]) {
            (Some(Game { id, .. }), _) => id.as_str(),
            (None, []) => "",
            (None, [only]) => only,
            (None, several) => {
                bail!(ArgsInvalid, "the project has patches for {}, so name the disc", several.join(" and "))
            }
        };
        let mut journal = self.journals.read(call, &self.project, id)?;
        journal.choose_known(Sets::named(request.set.as_deref()))?;
        if !journal.sets_left_out().is_empty() {
            call.notice(format!("These sets were left out: {}.", journal.sets_left_out().join(", ")));
        }
        let disc = game.as_ref().map(|game| game.disc_with(&self.project, &journal.replacements()));
        let proof = Proof::new(call, &self.project, disc.transpose()?, &journal)?;
        let script = proof.script(call, None)?;
        let mut verdict = proof.check(call, id, &script)?;
        if let Some(path) = &request.html {
            let path = std::path::absolute(path).map_err(Error::file(path))?;
            files::replace(&path, proof.review(call, id, &script, &verdict, None)?.as_bytes())?;
        }
        verdict.problems.retain(|problem| !request.ignore.contains(&problem.kind));
        let counts: String = verdict.counts().iter().map(|(kind, count)| format!(", {count} {kind}")).collect();
        let Verdict { lines, translated, .. } = verdict;
        let summary = format!("{}% done: {translated} of {lines} lines translated{counts}", verdict.percent());
        Ok((listing(&script, &verdict) + &summary, verdict.problems.is_empty()))
    }
}
