//! A session's game, and its disc as it is and as the project has changed it.

use super::{Session, Target};
use crate::build::Original;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::patch::Replacements;
use crate::project::Project;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct Game {
    /// `None` is the demo game.
    pub path: Option<PathBuf>,
    /// The project's files for the game are named by it.
    pub id: String,
    /// How its family reads `path`.
    pub open: fn(Option<&Path>, &Project) -> Result<Disc>,
}

impl Game {
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("demo".into(), |path| path.display().to_string())
    }

    pub fn disc(&self, project: &Project) -> Result<Disc> {
        (self.open)(self.path.as_deref(), project)
    }

    /// With the project's descriptions, and these files replaced.
    pub fn disc_with(&self, project: &Arc<Project>, replacements: &Replacements) -> Result<Disc> {
        let mut disc = self.disc(project)?.with_descriptions(project.descriptions(None)?);
        replacements.apply(project, &mut disc).map(|()| disc)
    }

    pub fn as_original<'a>(&'a self, project: &'a Project, disc: &'a Disc) -> Original<'a> {
        Original { project, game: &self.id, disc, path: self.path.as_deref() }
    }

    /// The game that a build made this one from, if that is still there.
    pub fn original(&self, project: &Project) -> Option<Self> {
        let path = project.seen_image(self.path.as_ref()?).built_from?;
        let is_demo = path.as_os_str().is_empty();
        (is_demo || path.exists()).then(|| Self { path: (!is_demo).then_some(path), ..self.clone() })
    }
}

impl<T: Target> Session<T> {
    pub fn game(&self) -> Result<&Game> {
        self.target.game().ok_or_else(|| {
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
        self.original_game()?.disc_with(&self.project, replacements)
    }

    /// A built copy has its replacements already.
    pub fn disc_to_read(&self, replacements: &Replacements) -> Result<Disc> {
        if self.is_of_copy() { self.disc() } else { self.disc_to_change(replacements) }
    }

    /// Has the project remember which disc its changes are to.
    pub fn note_original(&self, call: &Call) {
        let note = |game: Game| game.as_original(&self.project, &game.disc(&self.project)?).note(call);
        // The change itself is safe in the journal, and a build tries again.
        _ = self.original_game().and_then(note);
    }
}
