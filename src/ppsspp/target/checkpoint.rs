//! A scene kept as the way to it, since stock PPSSPP has no request that saves a state.

use super::Session;
use crate::bytes::{digest, from_base64, to_base64};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::ppsspp::Game;
use crate::ppsspp::debugger::journal::Recording;
use crate::ppsspp::debugger::{Repeated, Stop};
use crate::ppsspp::launch::saves::{SaveFile, Saves};
use crate::ppsspp::launch::{Core, Start};
use crate::project::{Project, files};
use crate::session::registry;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 2;
const LARGEST_HASHED: u64 = 64 << 20;
const IMAGE_DIFFERS: &str =
    "The image differs from the saved one, so only the input was replayed and RAM was not compared.";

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
    /// Version 1 has none of the next four: it ran on the interpreter, with the host's file times.
    #[serde(default)]
    save_times: BTreeMap<String, u64>,
    #[serde(default)]
    core: Core,
    #[serde(default)]
    fixes_host: bool,
    /// The name of the save state that the run began with, in this folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    pub recording: Recording,
}

pub struct Restored {
    pub stop: Stop,
    pub is_verified: bool,
    /// Why it is not.
    pub doubt: Option<String>,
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

/// Copies a save state into `folder`, named by its contents, since PPSSPP reuses the names of its own.
pub fn keep_state(state: &Path, folder: &Path) -> Result<PathBuf> {
    let bytes = files::read(state)?.ok_or_else(|| error!(ArgsInvalid, "there is no file {}", state.display()))?;
    let copy = folder.join(format!("{}.ppst", &digest(&bytes)[..16]));
    if copy.exists() { Ok(copy) } else { files::replace(&copy, &bytes).map(|()| copy) }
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
        let Some(emulator) = session.emulator() else {
            bail!(CheckpointUnavailable, "the session was not started here")
        };
        let Start { clock, core, fixes_host, saves: Some(saves), state } = emulator.start() else {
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
            saves: saves.iter().map(|(name, file)| (name.clone(), to_base64(&file.bytes))).collect(),
            save_times: saves.iter().filter_map(|(name, file)| Some((name.clone(), file.modified?))).collect(),
            core,
            fixes_host,
            state: state.map(|state| state.file_name().unwrap_or_default().to_string_lossy().into()),
            recording,
        };
        if let Some(state) = emulator.start().state {
            keep_state(&state, &session.project.folder("checkpoints"))?;
        }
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
            file if file["version"] == 1 || file["version"] == VERSION => Self::deserialize(file).map_err(wrong),
            file => Err(files::newer_format(&path, &file["version"])),
        }
    }

    /// Boots the session's game again and plays to the scene.
    pub fn restore(&self, session: &Session, call: &Call, is_for_watches: bool) -> Result<Restored> {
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
        let core = session.core_for_watches(emulator.setup.core_for(self.core), is_for_watches);
        let how = match fingerprint(&session.project, &emulator.setup.game)? == self.image {
            false => Repeated::OnAnotherImage,
            true if core != self.core => Repeated::OnAnotherCore,
            true => Repeated::Exactly,
        };
        let start = Start { core, ..self.start(&session.project)? };
        let mut cpu = emulator.boot(session.debugger()?, call, start)?;
        let difference = cpu.playback()?.repeat(&self.recording, how)?;
        session.target.is_restored.store(true, std::sync::atomic::Ordering::Relaxed);
        let state = self.state.as_ref().map(|_| " Its save state hides what the game had loaded before that.");
        let doubt = match how {
            Repeated::OnAnotherImage => Some(format!("{IMAGE_DIFFERS}{}", state.unwrap_or_default())),
            _ => difference
                .map(|it| format!("It was played frame by frame, on another core than it was saved on. {it}.")),
        };
        Ok(Restored { stop: cpu.stop()?, is_verified: doubt.is_none(), doubt })
    }

    fn start(&self, project: &Project) -> Result<Start> {
        let file = |(name, base64): (&String, &String)| {
            Some((name.clone(), SaveFile { bytes: from_base64(base64)?, modified: self.save_times.get(name).copied() }))
        };
        let saves: Option<Saves> = self.saves.iter().map(file).collect();
        let saves = saves.ok_or_else(|| error!(ConfigInvalid, "a save in the checkpoint is not base64"))?;
        let state =
            self.state.as_deref().map(files::plain_name).transpose()?.map(|it| project.folder("checkpoints").join(it));
        if let Some(missing) = state.as_ref().filter(|state| !state.is_file()) {
            bail!(CheckpointUnavailable, "it begins with the save state {}, which is gone", missing.display());
        }
        Ok(Start { clock: self.clock, core: self.core, fixes_host: self.fixes_host, saves: Some(saves.into()), state })
    }
}
