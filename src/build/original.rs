//! Makes sure that a disc is the one that the project was made from.

use super::STAGES;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::media::Blob;
use crate::media::checksum::Checksum;
use crate::media::disc::{Disc, Kind};
use crate::project::Project;
use crate::project::games::{KnownGame, SeenImage};
use std::path::Path;
use std::time::Duration;

/// How long a write may spend on a checksum. A build makes up for one that was not finished.
const TIME_TO_NOTE: Duration = Duration::from_secs(10);

pub struct Original<'a> {
    pub project: &'a Project,
    pub game: &'a str,
    pub disc: &'a Disc,
    /// `None` for a built-in game.
    pub path: Option<&'a Path>,
}

impl Original<'_> {
    fn name(&self) -> String {
        self.path.and_then(Path::file_name).map_or(self.game.into(), |name| name.to_string_lossy().into())
    }

    /// A folder's is that of its files, one after another.
    fn checksum(&self, call: &Call) -> Result<Checksum> {
        if self.disc.kind == Kind::Folder {
            return Checksum::of(call, &Blob::join(self.disc.files.iter().map(|file| file.content.clone())));
        }
        let Some(path) = self.path.filter(|path| path.is_file()) else { return Checksum::of(call, &self.disc.image) };
        let seen = self.project.seen_image(path);
        let checksum = seen.checksum.map_or_else(|| Checksum::of(call, &self.disc.image), Ok)?;
        self.project.note_image(path, &SeenImage { checksum: Some(checksum.clone()), ..seen });
        Ok(checksum)
    }

    /// Takes this disc for the original, unless the project knows one.
    pub fn note(&self, call: &Call) -> Result<()> {
        if self.project.known_game(self.game)?.is_some_and(|known| known.checksum.is_some()) {
            return Ok(());
        }
        let hurried = call.nested().within(TIME_TO_NOTE.min(call.time_left() / 2));
        self.remember(self.checksum(&hurried).ok())
    }

    pub fn remember(&self, checksum: Option<Checksum>) -> Result<()> {
        let fingerprint = self.disc.fingerprint();
        let edit = |known: &mut KnownGame| {
            if known.checksum.is_none() && [&fingerprint, ""].contains(&known.fingerprint.as_str()) {
                (known.name, known.fingerprint, known.checksum) = (self.name(), fingerprint.clone(), checksum);
            }
        };
        self.project.edit_game(self.game, edit).map(drop)
    }

    /// Returns the checksum. With `force`, a wrong disc is only named in a notice.
    pub fn check(&self, call: &Call, force: bool) -> Result<Checksum> {
        let checksum = self.checksum(&call.stage(STAGES[0].0.clone()))?;
        let Some(known) = self.project.known_game(self.game)? else { return Ok(checksum) };
        // The same game as a folder and as an image has two checksums.
        let is_other_form = |wanted: &Checksum| {
            let stored: u64 = self.disc.files.iter().map(|file| file.size()).sum();
            (self.disc.kind == Kind::Folder) != (wanted.size == stored)
                && matches!(self.disc.kind, Kind::Folder | Kind::Iso)
        };
        let is_right = match &known.checksum {
            Some(wanted) => {
                *wanted == checksum || is_other_form(wanted) && known.fingerprint == self.disc.fingerprint()
            }
            None => true,
        };
        match (is_right, self.refusal(&checksum, &[known])) {
            (true, _) => {}
            (false, error) if force => call.notice(format!("Built although {}.", error.cause)),
            (false, error) => return Err(error),
        }
        Ok(checksum)
    }

    /// For a disc that has no patches: the error, if the project has them for other games.
    pub fn check_is_of_project(&self, call: &Call, has_patches: impl Fn(&str) -> bool) -> Result<()> {
        let others = self.project.known_games()?.into_iter().filter(|(id, _)| id != self.game && has_patches(id));
        let others: Vec<_> = others.map(|(_, known)| known).collect();
        match others.is_empty() {
            true => Ok(()),
            false => Err(self
                .refusal(&self.checksum(&call.stage(STAGES[0].0.clone()))?, &others)
                .then("Give that original.")),
        }
    }

    fn refusal(&self, checksum: &Checksum, wanted: &[KnownGame]) -> Error {
        let describe =
            |it: &KnownGame| it.checksum.as_ref().map_or(it.name.clone(), |sum| format!("{} ({sum})", it.name));
        let wanted = wanted.iter().map(describe).collect::<Vec<_>>().join(" or ");
        error!(WrongDisc, "{} ({checksum}) is not the project's original, {wanted}", self.name())
    }
}
