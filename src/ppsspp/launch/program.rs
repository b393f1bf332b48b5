//! Finds the emulator.

use crate::error::Result;
use crate::platform;
use crate::ppsspp::{EXAMPLE_IDS, Game};
use crate::project::script::find_program;
use crate::project::{Project, files, settings};
use std::path::PathBuf;

#[derive(Clone, PartialEq)]
pub enum Program {
    Ppsspp(PathBuf),
    Simulator,
}

/// Its name has its version in it.
fn app_image() -> Option<PathBuf> {
    let is_ppsspp = |name: &String| name.to_lowercase().starts_with("ppsspp") && name.ends_with(".AppImage");
    let in_folder = |folder: PathBuf| Some(folder.join(files::names_in(&folder).into_iter().filter(is_ppsspp).max()?));
    platform::emulator_folders().into_iter().find_map(in_folder)
}

impl Program {
    pub fn find(project: &Project) -> Result<Option<Self>> {
        if settings::variable("TEST_MODE").is_some_and(|mode| mode == "fake") {
            return Ok(Some(Self::Simulator));
        }
        let path = match project.configured_path("EXE_PATH", "ppsspp_exe")? {
            Some(folder) if folder.is_dir() => platform::EMULATOR_NAMES
                .iter()
                .map(|name| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
                .find(|path| path.is_file())
                .or(Some(folder)),
            Some(path) => Some(path),
            None => find_program(platform::EMULATOR_NAMES, &platform::emulator_folders()).or_else(app_image),
        };
        match path {
            Some(path) if !path.is_file() => {
                bail!(PpssppNotFound, "the configured emulator {} is not a program file", path.display())
            }
            path => Ok(path.map(Self::Ppsspp)),
        }
    }

    /// The stand-in is only ever chosen for the games that it can run.
    pub fn for_game(project: &Project, game: &Game) -> Result<Self> {
        match Self::find(project)? {
            Some(real @ Self::Ppsspp(_)) => Ok(real),
            _ if game.id.starts_with(EXAMPLE_IDS) => Ok(Self::Simulator),
            _ => bail!(PpssppNotFound, "PPSSPP was not found, and the built-in simulator runs only the example games"),
        }
    }

    pub fn is_headless(&self) -> bool {
        match self {
            Self::Ppsspp(path) => {
                path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().contains("headless")
            }
            Self::Simulator => true,
        }
    }
}
