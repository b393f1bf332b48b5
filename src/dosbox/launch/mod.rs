//! Finds and starts a private DOSBox-X.

use super::monitor::{self, Link};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::platform::{self, Process};
use crate::project::script::find_program;
use crate::project::{Project, files};
use crate::session::registry::{HOME_PREFIX, SERVER_LOCK};
use parking_lot::Mutex;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

const VARIABLE: &str = "EMUPROBE_DOSBOX";
/// It lies in the overlay, so it cannot start unless that protects the game's folder.
const MONITOR_NAME: &str = "EMUPROBE.COM";
const STARTS_WITHIN: Duration = Duration::from_secs(30);

pub fn find(project: &Project) -> Result<PathBuf> {
    let named = std::env::var(VARIABLE).ok().map(|path| path.trim().trim_matches('"').to_owned());
    let Some(path) = named.filter(|path| !path.is_empty()).map(|path| files::expand(&project.root, &path)) else {
        return find_program(&["dosbox-x"], &platform::dosbox_folders())
            .ok_or_else(|| error!(DosboxNotFound, "dosbox-x is not on the PATH, nor in the usual folders"));
    };
    let program = if path.is_dir() { path.join(format!("dosbox-x{}", std::env::consts::EXE_SUFFIX)) } else { path };
    if program.is_file() {
        Ok(program)
    } else {
        bail!(DosboxNotFound, "{VARIABLE} is {}, which is no file", program.display())
    }
}

pub struct Settings {
    pub has_window: bool,
    pub is_turbo: bool,
    pub cycles: u32,
    pub has_loadfix: bool,
}

/// A folder that only this user can enter, for all that the emulator writes.
pub struct Home {
    /// Tells another server that this one lives.
    _lock: File,
    folder: tempfile::TempDir,
}

impl Home {
    pub fn new() -> Result<Self> {
        let failed = Error::file("a temporary folder".as_ref());
        let folder = platform::private_home(HOME_PREFIX).map_err(&failed)?;
        let lock = File::create(folder.path().join(SERVER_LOCK)).and_then(|lock| lock.lock().map(|()| lock));
        let home = Self { _lock: lock.map_err(&failed)?, folder };
        files::create_folder(&home.path("captures")).and_then(|()| files::create_folder(&home.overlay()))?;
        Ok(home)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// What lies here is on drive C too, and the game's writes go here.
    pub fn overlay(&self) -> PathBuf {
        self.path("saves")
    }
}

/// It ends when this is dropped, before its home is removed.
pub struct Emulator {
    pub process: Process,
    pub home: Home,
    pub has_window: bool,
    last_words: Arc<Mutex<String>>,
}

impl Emulator {
    /// Returns once the emulator has connected its serial port.
    pub fn start(call: &Call, program: &Path, home: Home, drive: &Path, settings: &Settings) -> Result<(Self, Link)> {
        let root = home.path("");
        let failed = Error::file(&root);
        // The user's paths stay out of the emulator's command language.
        platform::link_folder(drive, &home.path("game")).map_err(Error::file(drive))?;
        std::fs::write(home.overlay().join(MONITOR_NAME), monitor::BINARY).map_err(&failed)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(&failed)?;
        listener.set_nonblocking(true).map_err(&failed)?;
        let configuration = include_str!("dosbox.conf")
            .replace("{cycles}", &settings.cycles.to_string())
            .replace("{turbo}", &settings.is_turbo.to_string())
            .replace("{port}", &listener.local_addr().map_err(&failed)?.port().to_string())
            .replace("{first_free}", if settings.has_loadfix { "1820" } else { "0" })
            .replace("{monitor}", MONITOR_NAME);
        std::fs::write(home.path("dosbox.conf"), configuration).map_err(&failed)?;

        let mut command = Command::new(program);
        command.args(["-conf", "dosbox.conf", "-fastlaunch", "-nopromptfolder", "-nomenu"]).current_dir(&root);
        platform::keep_settings_in(&mut command, &root);
        if !settings.has_window {
            command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
        }
        let log = File::create(home.path("log")).map_err(&failed)?;
        platform::mark_while_inherited(&log);
        command.stdin(Stdio::null()).stdout(log).stderr(Stdio::piped());
        let process =
            Process::spawn(command).map_err(|error| error!(DosboxNotFound, "{}: {error}", program.display()))?;
        let mut emulator = Self { process, home, has_window: settings.has_window, last_words: Arc::default() };
        emulator.follow_log();

        let began = Instant::now();
        loop {
            call.check()?;
            if let Ok((stream, _)) = listener.accept() {
                return Ok((emulator, Link::new(stream)));
            }
            if let Some(how) = emulator.how_it_ended() {
                bail!(BootTimeout, "{} ended before it had started ({how})", program.display());
            }
            if began.elapsed() > STARTS_WITHIN {
                bail!(BootTimeout, "{} did not connect its serial port; is it DOSBox-X?", program.display());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// It logs each of the monitor's thousand NMIs a second, so only the last other line is kept.
    fn follow_log(&mut self) {
        let (log, last_words) = (self.process.child.stderr.take(), self.last_words.clone());
        std::thread::spawn(move || {
            for line in log.into_iter().flat_map(|log| BufReader::new(log).split(b'\n').map_while(|line| line.ok())) {
                let line = String::from_utf8_lossy(&line);
                if !line.contains("Watchdog") && !line.trim().is_empty() {
                    *last_words.lock() = crate::error::excerpt(line.trim(), 200);
                }
            }
        });
    }

    /// `None` while it runs.
    pub fn how_it_ended(&mut self) -> Option<String> {
        let status = self.process.child.try_wait().ok()??;
        Some(format!("{status}; it last said: {}", self.last_words.lock()))
    }

    /// Takes the monitor's file off drive C, once it is loaded.
    pub fn hide_monitor(&self) {
        _ = std::fs::remove_file(self.home.overlay().join(MONITOR_NAME));
    }
}
