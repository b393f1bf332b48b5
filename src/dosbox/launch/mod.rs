//! Finds and starts a private DOSBox-X.

mod drive;
mod terminal;

pub use terminal::Terminal;

use super::monitor::{self, Link};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::platform::{self, Process};
use crate::project::script::find_program;
use crate::project::{Project, files};
use crate::session::registry;
use parking_lot::Mutex;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A byte of the area that the BIOS leaves for programs to talk in.
pub const DOORBELL: u32 = 0x4F0;
pub const VARIABLE: &str = "EMUPROBE_DOSBOX";
/// It lies in the writable folder, so it cannot start unless that is mounted and protects the game's.
const MONITOR_NAME: &str = "EMUPROBE.COM";
const DEBUGGER_LOG: &str = "debugger.log";
const STARTS_WITHIN: Duration = Duration::from_secs(20);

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
    /// Use the emulator's own debugger too, if it has one.
    pub wants_debugger: bool,
}

pub struct Home(registry::Home);

impl Home {
    pub fn new() -> Result<Self> {
        let home = Self(registry::Home::new()?);
        files::create_folder(&home.path("captures")).and_then(|()| files::create_folder(&home.writable()))?;
        Ok(home)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What lies here is on drive C too, and the game's writes go here.
    pub fn writable(&self) -> PathBuf {
        self.path("saves")
    }
}

/// It ends when this is dropped, before its home is removed.
pub struct Emulator {
    pub process: Process,
    pub home: Home,
    pub has_window: bool,
    pub terminal: Option<Terminal>,
    last_words: Arc<Mutex<String>>,
}

impl Emulator {
    /// Returns once the emulator has started the monitor.
    pub fn start(call: &Call, program: &Path, home: Home, drive: &Path, settings: &Settings) -> Result<(Self, Link)> {
        let root = home.path("");
        let failed = Error::file(&root);
        let mounts = drive::prepare(&home, drive)?;
        std::fs::write(home.writable().join(MONITOR_NAME), monitor::BINARY).map_err(&failed)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(&failed)?;
        listener.set_nonblocking(true).map_err(&failed)?;
        let mut command = Command::new(program);
        let log = File::create(home.path("log")).map_err(&failed)?;
        platform::mark_while_inherited(&log);
        let keyboard = settings.wants_debugger.then(|| platform::attach_terminal(&mut command, &log).ok()).flatten();
        let configuration = include_str!("dosbox.conf")
            .replace("{cycles}", &settings.cycles.to_string())
            .replace("{turbo}", &settings.is_turbo.to_string())
            .replace("{port}", &listener.local_addr().map_err(&failed)?.port().to_string())
            .replace("{first_free}", if settings.has_loadfix { "1820" } else { "0" })
            .replace("{log}", if keyboard.is_some() { DEBUGGER_LOG } else { "" })
            .replace("{mounts}", mounts)
            .replace("{monitor}", MONITOR_NAME);
        std::fs::write(home.path("dosbox.conf"), configuration).map_err(&failed)?;

        command.args(["-conf", "dosbox.conf", "-fastlaunch", "-nopromptfolder", "-nomenu"]).current_dir(&root);
        platform::keep_settings_in(&mut command, &root);
        if !settings.has_window {
            command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
        }
        match keyboard {
            Some(_) => command.arg("-break-start"),
            None => command.stdin(Stdio::null()).stdout(log).stderr(Stdio::piped()),
        };
        let terminal = keyboard.map(|keyboard| Terminal::new(keyboard, home.path(DEBUGGER_LOG)));
        let process =
            Process::spawn(command).map_err(|error| error!(DosboxNotFound, "{}: {error}", program.display()))?;
        let mut emulator =
            Self { process, home, has_window: settings.has_window, terminal, last_words: Arc::default() };
        emulator.follow_log();

        let (began, mut stream, mut is_powered) = (Instant::now(), None, false);
        loop {
            call.check()?;
            stream = stream.or_else(|| listener.accept().ok().map(|(stream, _)| stream));
            is_powered = is_powered || emulator.power_on()?;
            let has_spoken = |it: &mut TcpStream| {
                it.set_nonblocking(true).and_then(|()| it.peek(&mut [0])).is_ok_and(|size| size > 0)
            };
            if let Some(stream) = stream.take_if(has_spoken) {
                // A build with no debugger has not stopped at power-on.
                emulator.terminal.take_if(|_| !is_powered);
                return Ok((emulator, Link::new(stream)));
            }
            if let Some(how) = emulator.how_it_ended() {
                bail!(BootTimeout, "{} ended before it had started ({how})", program.display());
            }
            if began.elapsed() > STARTS_WITHIN {
                bail!(BootTimeout, "the monitor did not start in {}; is it DOSBox-X?", program.display());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Lets the debugger's first stop go, if that has come. True if it can be stopped again, by a change at `DOORBELL`.
    fn power_on(&mut self) -> Result<bool> {
        let Some(terminal) = &mut self.terminal else { return Ok(false) };
        if !terminal.has_stopped()? {
            return Ok(false);
        }
        let can_watch = terminal.ask(&[format!("BPLM {DOORBELL:X}")])?.contains("Set linear memory breakpoint");
        terminal.run().map(|()| can_watch)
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
        _ = std::fs::remove_file(self.home.writable().join(MONITOR_NAME));
    }
}
