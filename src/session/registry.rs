//! sessions.json: dfx's list of sessions, shared by all servers. It lets one clean up after a killed one.

use crate::call::Call;
use crate::error::{Error, Result};
use crate::project::{FOLDER, files, settings};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What the name of a launched emulator's private home begins with.
const HOME_PREFIX: &str = "emuprobe-";
/// A file in that home, which its server keeps locked for as long as it lives.
const SERVER_LOCK: &str = "server.lock";

/// A folder that only this user can enter, for all that an emulator writes. It is removed when this is dropped.
pub struct Home {
    _lock: std::fs::File,
    folder: tempfile::TempDir,
}

impl Home {
    pub fn new() -> Result<Self> {
        let folder = crate::platform::private_home(HOME_PREFIX).map_err(Error::file(&std::env::temp_dir()))?;
        Ok(Self { _lock: files::lock(&folder.path().join(SERVER_LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub struct Launch<'a> {
    pub session_id: &'a str,
    pub game: String,
    pub pid: Option<u32>,
    pub url: String,
    pub created_at: SystemTime,
    pub home: Option<PathBuf>,
    pub log: &'a Path,
}

pub type Entries = Map<String, Value>;

fn path() -> PathBuf {
    let default = || std::env::home_dir().unwrap_or_else(std::env::temp_dir).join(FOLDER).join("sessions.json");
    settings::variable("SESSIONS_PATH").map_or_else(default, |path| files::expand(".".as_ref(), &path))
}

pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string().replace('Z', "+00:00")
}

/// Empty if the file is missing or unreadable.
pub fn read() -> Entries {
    parse(&path()).unwrap_or_default()
}

fn parse(path: &Path) -> Option<Entries> {
    serde_json::from_str(&files::read_text(path).ok()?.filter(|text| !text.trim().is_empty()).unwrap_or("{}".into()))
        .ok()
}

fn edit(change: impl FnOnce(&mut Entries)) -> Result<()> {
    let path = path();
    let _lock = files::lock(&path)?;
    let mut entries = match parse(&path) {
        Some(entries) => entries,
        // Someone may want what is in it.
        None => files::write_new(&path.with_extension("damaged"), &files::read(&path)?.unwrap_or_default())
            .map(|_| Entries::new())?,
    };
    change(&mut entries);
    files::replace(&path, format!("{:#}\n", Value::Object(entries)).as_bytes())
}

/// Only a launched emulator can be left behind, so only it is listed.
pub fn record(launch: Launch, call: &Call) {
    let entry = json!({
        "session_id": launch.session_id,
        "iso_path": launch.game,
        "pid": launch.pid,
        "ws_url": launch.url,
        "created_at": timestamp(launch.created_at),
        "last_active_at": timestamp(SystemTime::now()),
        "exec_count": 0,
        "ws_connected": true,
        "extra": {"emuprobe": {"version": 1, "home": launch.home, "log": launch.log}},
    });
    if let Err(error) = edit(|entries| drop(entries.insert(launch.session_id.into(), entry))) {
        call.notice(format!("The session is not in the registry: {}.", error.cause));
    }
}

pub fn remove(id: &str) {
    if let Err(error) = edit(|entries| drop(entries.shift_remove(id))) {
        tracing::warn!(%error, "cannot update the session registry");
    }
}

/// Ends the emulators of servers that were killed, and removes their homes. dfx's entries are left alone.
pub fn reap() {
    for (id, entry) in read() {
        let ours = &entry["extra"]["emuprobe"];
        let (Some(home), Some(log)) = (ours["home"].as_str().map(Path::new), ours["log"].as_str()) else { continue };
        if std::fs::File::open(home.join(SERVER_LOCK)).is_ok_and(|lock| lock.try_lock().is_err()) {
            continue;
        }
        // A live server that is between two boots has removed the home; a killed one has not.
        if home.join(SERVER_LOCK).exists()
            && home.file_name().is_some_and(|name| name.to_string_lossy().starts_with(HOME_PREFIX))
        {
            tracing::info!(id, "cleaning up after a server that was killed");
            crate::platform::end_orphan(entry["pid"].as_u64().unwrap_or(0) as u32, log.as_ref());
            _ = std::fs::remove_dir_all(home);
        }
        _ = edit(|entries| entries.retain(|_, other| *other != entry));
    }
}
