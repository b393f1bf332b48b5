//! A scene kept as the way to it, since stock PPSSPP has no request that saves a state.

use super::Session;
use crate::bytes::{digest, from_base64, to_base64};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::ppsspp::Game;
use crate::ppsspp::debugger::Stop;
use crate::ppsspp::debugger::journal::Recording;
use crate::ppsspp::launch::saves::Saves;
use crate::ppsspp::launch::{Core, Start};
use crate::project::{Project, files};
use crate::session::registry;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

const VERSION: u32 = 1;
const LARGEST_HASHED: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    pub game_id: String,
    pub iso_path: String,
    image: String,
    pub saved_at: String,
    clock: u32,
    /// Base64, by their path below SAVEDATA.
    saves: BTreeMap<String, String>,
    pub recording: Recording,
}

pub fn path(project: &Project, name: &str) -> Result<PathBuf> {
    Ok(project.folder("checkpoints").join(format!("{}.json", files::plain_name(name.trim_end_matches(".json"))?)))
}

pub fn names(project: &Project) -> Vec<String> {
    files::names_in(&project.folder("checkpoints"))
        .iter()
        .filter_map(|name| name.strip_suffix(".json").map(String::from))
        .collect()
}

/// Tells a patched image from its original. A large one is known by its start, size and time, since hashing it is slow.
fn fingerprint(project: &Project, game: &Game) -> Result<String> {
    let Some(disc) = game.disc(project).ok().filter(|disc| disc.image.size() > 0) else { return Ok(game.name()) };
    let size = disc.image.size();
    let start = digest(&disc.image.read(0, if size > LARGEST_HASHED { 1 << 20 } else { size })?);
    let modified =
        game.path.as_ref().filter(|_| size > LARGEST_HASHED).and_then(|path| path.metadata().ok()?.modified().ok());
    Ok(modified.map_or(start.clone(), |time| format!("{start} {size} {}", registry::timestamp(time))))
}

impl Checkpoint {
    pub fn save(session: &Session, call: &Call, name: &str) -> Result<Self> {
        let path = path(&session.project, name)?;
        let recording = session.debugger()?.drive(call)?.history().recording()?;
        let Some(emulator) = session.emulator().filter(|emulator| emulator.setup.core == Core::Interpreter) else {
            bail!(
                CheckpointUnavailable,
                "only a session started on the interpreter core can be stopped at the same cycle again"
            );
        };
        let Start { clock, saves: Some(saves), .. } = emulator.start() else {
            bail!(CheckpointUnavailable, "the game's saves were too large to keep (over 16 MiB)");
        };
        let game = &emulator.setup.game;
        let checkpoint = Self {
            version: VERSION,
            game_id: game.id.clone(),
            iso_path: game.name(),
            image: fingerprint(&session.project, game)?,
            saved_at: registry::timestamp(std::time::SystemTime::now()),
            clock,
            saves: saves.iter().map(|(name, bytes)| (name.clone(), to_base64(bytes))).collect(),
            recording,
        };
        files::replace(&path, &serde_json::to_vec(&checkpoint).map_err(|error| Error::file(&path)(error.into()))?)?;
        Ok(checkpoint)
    }

    pub fn load(project: &Project, name: &str) -> Result<Self> {
        let path = path(project, name)?;
        let Some(text) = files::read_text(&path)? else {
            bail!(ArgsInvalid, "there is no checkpoint `{name}`; there are [{}]", names(project).join(", "));
        };
        let wrong = |error| error!(ConfigInvalid, "{}: {error}", path.display());
        match serde_json::from_str::<serde_json::Value>(&text).map_err(wrong)? {
            file if file["version"] == VERSION => Self::deserialize(file).map_err(wrong),
            file => Err(files::newer_format(&path, &file["version"])),
        }
    }

    /// Boots the session's game again and plays to the scene. True if RAM was verified, which a changed image rules out.
    pub fn restore(&self, session: &Session, call: &Call) -> Result<(Stop, bool)> {
        let Some(emulator) = session.emulator() else {
            bail!(CheckpointUnavailable, "only a started session can be booted again")
        };
        if emulator.setup.game.id != self.game_id {
            bail!(
                ArgsInvalid,
                "the checkpoint is of {}, and the session runs {}",
                self.game_id,
                emulator.setup.game.id
            );
        }
        let saves: Option<Saves> =
            self.saves.iter().map(|(name, base64)| Some((name.clone(), from_base64(base64)?))).collect();
        let saves = saves.ok_or_else(|| error!(ConfigInvalid, "a save in the checkpoint is not base64"))?;
        let is_same_image = fingerprint(&session.project, &emulator.setup.game)? == self.image;
        let mut cpu = emulator.boot(
            session.debugger()?,
            call,
            Start { saves: Some(saves.into()), ..Start::plain(self.clock) },
        )?;
        cpu.playback()?.repeat(&self.recording, is_same_image)?;
        session.activity.lock().is_restored = true;
        Ok((cpu.stop()?, is_same_image))
    }
}
