//! A session's disc, as it is and as the project has changed it.

use super::Session;
use crate::build::Original;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::memory::{RamAddress, RamRange};
use crate::patch::Replacements;
use crate::ppsspp::Game;
use crate::psp::layout::{Layout, Named};
use std::ops::Range;
use std::sync::Arc;

impl Session {
    pub fn game(&self) -> Result<&Game> {
        self.target.game.as_ref().ok_or_else(|| {
            error!(ArgsInvalid, "this session does not know the game's image")
                .then("Attach again with iso_path, or use action open.")
        })
    }

    /// Without the project's descriptions, for what must work while one of them is wrong.
    pub fn bare_disc(&self) -> Result<Disc> {
        self.game()?.disc(&self.project)
    }

    pub fn disc(&self) -> Result<Disc> {
        Ok(self.bare_disc()?.with_descriptions(self.project.descriptions(None)?))
    }

    /// The variables that the main program's symbol table names, while that program is loaded.
    pub(super) fn program_data(&self, layout: &Layout) -> Arc<[Named]> {
        let mut known = self.target.program_data.lock();
        if known.0.as_ref() != layout.modules.first() {
            let program = self.bare_disc().and_then(|disc| disc.executable_as_loaded(layout)).map(|(_, it)| it).ok();
            let loaded = program.filter(|program| layout.modules.iter().any(|module| module.name == program.name));
            *known = (layout.modules.first().cloned(), loaded.map(|program| program.data).unwrap_or_default().into());
        }
        known.1.clone()
    }

    /// What a save state that was just loaded keeps the user from seeing.
    pub(super) fn hidden_by_state(&self, call: &Call) -> Option<String> {
        let mut view = self.hold(call).ok()?;
        let (file, program) = self.bare_disc().ok()?.executable_as_loaded(&*view.layout().ok()?).ok()?;
        let differs = |code: &&Range<RamAddress>| {
            view.read(code.start, code.size()).is_ok_and(|held| !program.memory.from(code.start).starts_with(&held))
        };
        let changed = match program.text.iter().find(differs) {
            Some(_) => format!("the code in {} is not the state's", file.path),
            None if self.is_of_copy() => "this disc is a build".into(),
            None => return None,
        };
        Some(format!(
            "A state holds the RAM of the disc that it was saved with, and {changed}. A changed file shows only once \
             the game loads it again, and a changed program never does. Start from a `save` or a checkpoint to see them."
        ))
    }

    /// Whether the session's image is one that a build made.
    pub fn is_of_copy(&self) -> bool {
        self.game().is_ok_and(|game| game.original(&self.project).is_some())
    }

    /// The game that changes are made to, even while a built copy of it is played.
    pub fn original_game(&self) -> Result<Game> {
        let game = self.game()?;
        Ok(game.original(&self.project).unwrap_or(game.clone()))
    }

    pub fn disc_to_change(&self, replacements: &Replacements) -> Result<Disc> {
        let disc = self.original_game()?.disc(&self.project)?;
        let mut disc = disc.with_descriptions(self.project.descriptions(None)?);
        replacements.apply(&self.project, &mut disc).map(|()| disc)
    }

    /// A built copy has its replacements already.
    pub fn disc_to_read(&self, replacements: &Replacements) -> Result<Disc> {
        if self.is_of_copy() { self.disc() } else { self.disc_to_change(replacements) }
    }

    /// Has the project remember which disc its changes are to.
    pub fn note_original(&self, call: &Call) {
        let note = |game: Game| {
            let disc = game.disc(&self.project)?;
            Original { project: &self.project, game: &game.id, disc: &disc, path: game.path.as_deref() }.note(call)
        };
        // The change itself is safe in the journal, and a build tries again.
        _ = self.original_game().and_then(note);
    }
}
