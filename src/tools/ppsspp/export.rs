//! Exports the journal's patches for armips and CWCheat.

use super::App;
use super::wire as w;
use crate::build::Build;
use crate::call::Call;
use crate::error::Result;
use crate::patch::{Skipped, export};
use crate::ppsspp::target::Session;
use crate::project::files;
use crate::tools::translation::build::Choice;

impl App {
    pub(super) fn export(
        &self,
        call: &Call,
        session: &Session,
        choice: Choice,
        format: w::PatchesArgsFormat,
    ) -> Result<(Option<String>, Vec<Skipped>)> {
        let id = session.game_id();
        let (extension, (text, skipped)) = match format {
            w::PatchesArgsFormat::Cwcheat => {
                let disc = session.disc().ok();
                // Homebrew goes by its file's name here, and by a shared id in PPSSPP.
                let stated = disc.as_ref().and_then(|disc| disc.parameters().remove("DISC_ID"));
                ("ini", export::cwcheat(call, stated.as_ref().unwrap_or(&id), disc.as_ref(), choice.0)?)
            }
            w::PatchesArgsFormat::Armips => {
                let game = session.original_game()?;
                let (disc, patches) = self.sources(call, &game, choice)?;
                let changes = Build { call, project: &self.project, game: &id, disc: &disc }.changes(&patches)?;
                ("asm", (export::armips(&disc, &changes.files, &patches, &changes.skipped)?, changes.skipped))
            }
        };
        let name = files::safe_name(&format!("{id}.{extension}"));
        Ok((Some(self.project.save("patches", &name, text.as_bytes())?), skipped))
    }
}
