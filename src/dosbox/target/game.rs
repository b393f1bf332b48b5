//! Finds and opens a DOS game, which is a folder.

use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::project::{self, Project};
use crate::session::Game;
use std::path::Path;

pub const DEMO: &str = "demo";
pub const DEMO_PROGRAM: &str = "CELLAR.COM";
const DEMO_ID: &str = "cellar";
pub const DEMO_FILES: [(&str, &[u8]); 3] = [
    (DEMO_PROGRAM, include_bytes!("../../../examples/dos-game/game/CELLAR.COM")),
    ("FONT.DAT", include_bytes!("../../../examples/dos-game/game/FONT.DAT")),
    ("STORY.DAT", include_bytes!("../../../examples/dos-game/game/STORY.DAT")),
];

/// `given` is the folder, or a program in it.
pub fn find(project: &Project, given: &str) -> Result<Game> {
    if given == DEMO {
        return Ok(Game { path: None, id: DEMO_ID.into(), open });
    }
    let path = project.game_path(given).map_err(|error| error.about(given))?;
    let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
    if project::is_too_wide(folder) {
        let error = error!(PathForbidden, "the game's folder would be all of {}", folder.display());
        return Err(error.then("Put the game in a folder of its own."));
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let disc = open(Some(folder), project)?;
    if !disc.files.iter().any(File::is_dos_program) {
        bail!(ImageInvalid, "{} holds no COM or EXE file", folder.display());
    }
    project.admit_folder_of(folder);
    Ok(Game { path: Some(folder.into()), id: project.identify(&disc.fingerprint(), &name, &name)?, open })
}

fn open(folder: Option<&Path>, _: &Project) -> Result<Disc> {
    match folder {
        None => Ok(Disc::of_files(DEMO_FILES.map(|(name, bytes)| File::new(name, bytes.to_vec().into())).into())),
        Some(folder) => Disc::open(folder, &|_| true),
    }
}
