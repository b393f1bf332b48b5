//! Which game a project is of, by content: `games/ID.json`, which people commit, and what this machine has seen.

use super::{Project, files};
use crate::bytes::digest;
use crate::error::{Error, Result};
use crate::media::checksum::Checksum;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// schema/formats/game.yaml describes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KnownGame {
    version: u32,
    pub name: String,
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<Checksum>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buffers: BTreeMap<String, u64>,
}

/// An image on this machine, for as long as its size and time stay the same.
#[derive(Default, Serialize, Deserialize)]
pub struct SeenImage {
    pub checksum: Option<Checksum>,
    /// The original, if a build made this image. Empty for a built-in game.
    pub built_from: Option<PathBuf>,
}

impl Project {
    pub fn journal_file(&self, id: &str) -> PathBuf {
        self.folder("patches").join(format!("{}.jsonl", files::safe_name(id)))
    }

    fn game_file(&self, id: &str) -> PathBuf {
        self.folder("games").join(format!("{}.json", files::safe_name(id)))
    }

    pub fn known_game(&self, id: &str) -> Result<Option<KnownGame>> {
        let path = self.game_file(id);
        let Some(text) = files::read_text(&path)? else { return Ok(None) };
        let wrong = |error| error!(ConfigInvalid, "{}: {error}", path.display());
        match serde_json::from_str::<serde_json::Value>(&text).map_err(wrong)? {
            file if file["version"] == VERSION => KnownGame::deserialize(file).map(Some).map_err(wrong),
            file => Err(files::newer_format(&path, &file["version"])),
        }
    }

    /// Each with its id.
    pub fn known_games(&self) -> Result<Vec<(String, KnownGame)>> {
        let names = files::names_in(&self.folder("games"));
        let ids = names.iter().filter_map(|name| name.strip_suffix(".json"));
        ids.map(|id| Ok((id.into(), self.known_game(id)?.unwrap_or_default()))).collect()
    }

    pub fn edit_game(&self, id: &str, edit: impl FnOnce(&mut KnownGame)) -> Result<KnownGame> {
        let path = self.game_file(id);
        let _lock = files::lock(&self.output_folder("seen").join("games"))?;
        let old = self.known_game(id)?.unwrap_or_default();
        let mut game = old.clone();
        edit(&mut game);
        if game != old {
            game.version = VERSION;
            let text = serde_json::to_string_pretty(&game).map_err(|error| Error::file(&path)(error.into()))?;
            files::replace(&path, format!("{text}\n").as_bytes())?;
        }
        Ok(game)
    }

    /// The id of a game that has none of its own: the one that it had before, else its name unless another has that.
    pub fn identify(&self, fingerprint: &str, name: &str, file_name: &str) -> Result<String> {
        if let Some((id, _)) = self.known_games()?.into_iter().find(|(_, game)| game.fingerprint == fingerprint) {
            return Ok(id);
        }
        if let Ok(id) = std::fs::read_to_string(self.output_folder("seen").join(fingerprint)) {
            return Ok(id);
        }
        // A patched copy is still the same game.
        let is_copy_number = |rest: &str| rest.trim_start_matches('-').bytes().all(|digit| digit.is_ascii_digit());
        if let Some((original, _)) = name.rsplit_once("-patched").filter(|(_, rest)| is_copy_number(rest)) {
            return Ok(original.into());
        }
        let claim = |game: &mut KnownGame| {
            if game.fingerprint.is_empty() {
                (game.fingerprint, game.name) = (fingerprint.into(), file_name.into());
            }
        };
        // In a folder that cannot be written, nothing can be mixed up either.
        if self.edit_game(name, claim).is_ok_and(|game| game.fingerprint != fingerprint) {
            let id = format!("{}-{}", name.chars().take(80).collect::<String>(), &fingerprint[..8]);
            return self.edit_game(&id, claim).map(|_| id);
        }
        Ok(name.into())
    }

    pub fn note_copy(&self, fingerprint: &str, id: &str) -> Result<()> {
        files::replace(&self.output_folder("seen").join(fingerprint), id.as_bytes())
    }

    fn seen_file(&self, image: &Path) -> Option<PathBuf> {
        let found = image.metadata().ok()?;
        let stamp = format!("{:?} {} {:?}", files::resolve(image).ok()?, found.len(), found.modified().ok()?);
        Some(self.output_folder("seen").join(format!("{}.json", &digest(stamp.as_bytes())[..32])))
    }

    pub fn seen_image(&self, image: &Path) -> SeenImage {
        let bytes = self.seen_file(image).and_then(|path| std::fs::read(path).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Only a cache, so a failure is no error.
    pub fn note_image(&self, image: &Path, seen: &SeenImage) {
        if let Some((path, bytes)) = self.seen_file(image).zip(serde_json::to_vec(seen).ok()) {
            _ = files::replace(&path, &bytes);
        }
    }
}
