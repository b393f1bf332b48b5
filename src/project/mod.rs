//! The user's files: configuration, symbols and scripts, under `.ppsspp-dfx/`.

pub mod addresses;
pub mod descriptions;
mod documents;
pub mod files;
pub mod games;
pub mod manifest;
pub mod schemas;
pub mod script;
pub mod settings;
mod sources;
pub mod sym_file;
pub mod symbols;
mod tables;
pub mod yaml;

use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

pub const FOLDER: &str = ".ppsspp-dfx";

pub struct Project {
    pub root: PathBuf,
    /// The folders of the games that were opened, where file arguments may point too.
    game_folders: Mutex<Vec<PathBuf>>,
    symbol_cache: symbols::Cache,
    /// Whether a description may name a script, which reading a file then runs.
    pub may_run_scripts: AtomicBool,
}

impl Project {
    /// The flag, else the environment, else the nearest folder upward that has a project, else here.
    pub fn locate(flag: Option<&Path>) -> Result<Self> {
        let here = std::env::current_dir().map_err(Error::file(".".as_ref()))?;
        // The home folder has one for the session registry alone.
        let is_project = |folder: &&Path| {
            folder
                .join(FOLDER)
                .join(if Some(*folder) == std::env::home_dir().as_deref() { "config" } else { "" })
                .is_dir()
        };
        let chosen =
            flag.map(PathBuf::from).or(settings::variable("PROJECT_ROOT").map(|root| files::expand(&here, &root)));
        let root = chosen.unwrap_or_else(|| here.ancestors().find(is_project).unwrap_or(&here).into());
        let root = files::resolve(&root)
            .map_err(|error| error!(ConfigInvalid, "the project folder {}: {error}", root.display()))?;
        Ok(Self {
            root,
            game_folders: Mutex::default(),
            symbol_cache: Default::default(),
            may_run_scripts: true.into(),
        })
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    pub fn config_file(&self, name: &str) -> PathBuf {
        settings::variable("CONFIG_DIR")
            .map_or(self.folder("config"), |folder| files::expand(&self.root, &folder))
            .join(name)
    }

    /// A path from the environment, else from project.yaml.
    pub fn configured_path(&self, variable: &str, key: &str) -> Result<Option<PathBuf>> {
        let path = settings::variable(variable).or(self.settings()?.text(key)?);
        Ok(path.filter(|path| !path.is_empty()).map(|path| files::expand(&self.root, &path)))
    }

    /// A game image may lie anywhere unless PPSSPP_DFX_ISO_ROOT confines it.
    pub fn game_path(&self, given: &str) -> Result<PathBuf> {
        let confined = settings::variable("ISO_ROOT").map(|root| files::expand(&self.root, &root));
        let mut candidates =
            [Some(&self.root), confined.as_ref()].into_iter().flatten().map(|base| files::expand(base, given));
        let path = candidates.find_map(|path| files::resolve(&path).ok()).ok_or_else(|| {
            error!(IsoNotFound, "there is no file {given}; a relative path starts at {}", self.root.display())
        })?;
        if let Some(root) = confined.as_ref().filter(|root| {
            !path.starts_with(&self.root) && !files::resolve(root).is_ok_and(|root| path.starts_with(root))
        }) {
            bail!(
                PathForbidden,
                "{} is outside the project and PPSSPP_DFX_ISO_ROOT ({})",
                path.display(),
                root.display()
            );
        }
        Ok(path)
    }

    /// Call it once `game` has proved to be one.
    pub fn admit_folder_of(&self, game: &Path) {
        let folder = if game.is_dir() { game } else { game.parent().unwrap_or(game) };
        let mut folders = self.game_folders.lock();
        if !is_too_wide(folder) && !folders.iter().any(|known| known == folder) {
            folders.push(folder.into());
        }
    }

    /// A file argument, looked for in the project and then in `usual`.
    pub fn input_path(&self, given: &str, usual: &Path) -> Result<PathBuf> {
        let path = self.input_file_or_folder(given, usual)?;
        if path.is_file() { Ok(path) } else { bail!(FileError, "{given} is not a file") }
    }

    pub fn input_file_or_folder(&self, given: &str, usual: &Path) -> Result<PathBuf> {
        let candidates = [files::expand(&self.root, given), files::expand(usual, given)];
        let path = files::resolve(candidates.iter().find(|path| path.exists()).unwrap_or(&candidates[0]))
            .map_err(Error::file(given.as_ref()))?;
        let iso_root =
            settings::variable("ISO_ROOT").and_then(|root| files::resolve(&files::expand(&self.root, &root)).ok());
        if !self.game_folders.lock().iter().chain(&iso_root).chain([&self.root]).any(|folder| path.starts_with(folder))
        {
            bail!(PathForbidden, "{given} leads outside the project and the game's folders");
        }
        Ok(path)
    }

    /// Removes what servers that were killed left half written.
    pub fn remove_abandoned_drafts(&self) {
        for parent in [self.folder(""), self.output_folder("")] {
            for name in files::names_in(&parent) {
                files::remove_abandoned_drafts(&parent.join(name));
            }
        }
    }

    pub fn output_folder(&self, kind: &str) -> PathBuf {
        self.folder("output").join(kind)
    }

    /// Saves a result as `name`, or as `name-2` and so on: an earlier file may hold someone's work by now.
    pub fn save(&self, kind: &str, name: &str, bytes: &[u8]) -> Result<String> {
        Ok(files::write_new(&self.output_folder(kind).join(files::plain_name(name)?), bytes)?.display().to_string())
    }

    /// A file that people edit. `None` if it does not exist.
    pub fn read_text(&self, path: &Path) -> Result<Option<String>> {
        files::read(path)?.map(|bytes| self.decode(path, &bytes)).transpose()
    }

    pub fn decode(&self, path: &Path, bytes: &[u8]) -> Result<String> {
        crate::text::file::decode(&path.display().to_string(), bytes, || {
            const KEY: &str = "text_encoding";
            let config = self.settings()?;
            let named = |name: String| {
                let wrong = || config.wrong(&[KEY], "is no encoding of text files, such as windows-1252 or gbk");
                crate::text::Encoding::of_files(&name).ok_or_else(wrong)
            };
            config.text(KEY)?.map(named).transpose()
        })
    }

    pub fn read_yaml(&self, path: &Path) -> Result<yaml::Document> {
        yaml::Document::parse(path, self.read_text(path)?.unwrap_or_default())
    }

    fn settings(&self) -> Result<yaml::Document> {
        let path = self.config_file("project.yaml");
        yaml::Document::parse(&path, files::read_text(&path)?.unwrap_or_default())
    }
}

/// A game lying in a home or root folder does not own all of that.
pub fn is_too_wide(folder: &Path) -> bool {
    folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home.starts_with(folder))
}
