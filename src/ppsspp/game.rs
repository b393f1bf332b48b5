//! The game that a session is of.

use crate::error::Result;
use crate::media::disc::Disc;
use crate::project::Project;
use std::path::PathBuf;

pub const DEMO_ISO: &[u8] = include_bytes!("../../examples/demo-game/demo.iso");
pub const DEMO_ID: &str = "EMUP00001";

#[derive(Clone)]
pub struct Game {
    /// `None` is the demo game.
    pub path: Option<PathBuf>,
    /// The disc's id, else the file's name. The project's files for the game are named by it.
    pub id: String,
}

impl Game {
    pub fn find(project: &Project, given: &str) -> Result<Self> {
        let mut game =
            Self { path: (given != "demo").then(|| project.game_path(given)).transpose()?, id: String::new() };
        // PPSSPP also boots an unpacked disc.
        let is_unpacked = game
            .path
            .as_ref()
            .is_some_and(|path| ["PSP_GAME", "EBOOT.PBP"].iter().any(|name| path.join(name).exists()));
        let id = if is_unpacked { None } else { game.disc()?.parameters().remove("DISC_ID") };
        // Homebrew shares one id.
        let id = id.filter(|id| !id.is_empty() && id != "UCJS10041");
        let named = game.path.as_ref().and_then(|path| {
            let shared = ["EBOOT.PBP", "EBOOT.BIN", "BOOT.BIN", "SYSDIR", "PSP_GAME"];
            let own = path.ancestors().find(|part| !shared.iter().any(|name| part.ends_with(name)))?;
            if own == path { own.file_stem() } else { own.file_name() }
        });
        let name = named.unwrap_or_default().to_string_lossy();
        // A patched copy is still the same game.
        let is_copy_number = |rest: &str| rest.trim_start_matches('-').bytes().all(|digit| digit.is_ascii_digit());
        let original = name.rsplit_once("-patched").filter(|(_, rest)| is_copy_number(rest));
        game.id = id.unwrap_or(original.map_or(&*name, |(original, _)| original).into());
        game.path.iter().for_each(|path| project.admit_folder_of(path));
        Ok(game)
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("demo".into(), |path| path.display().to_string())
    }

    pub fn disc(&self) -> Result<Disc> {
        match &self.path {
            Some(path) if !path.is_file() => bail!(ImageInvalid, "{} is a folder, not an image file", path.display()),
            Some(path) => Disc::open(path),
            None => Disc::from_source(Box::new(std::io::Cursor::new(DEMO_ISO)), "demo.iso"),
        }
    }
}
