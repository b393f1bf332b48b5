//! Finds PPSSPP and launches it in a private home, so that the user's settings are never touched.

use super::{DEMO_ID, DEMO_ISO, Game, registry};
use crate::call::Call;
use crate::debugger::{Cpu, Debugger, Launcher, Traits};
use crate::error::{Code, Error, Result};
use crate::platform::{self, PrivateNetwork, Process};
use crate::ppsspp::Endpoint;
use crate::project::script::find_program;
use crate::project::{Project, files, settings};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// 2025-01-01. Games seed their randomness from the clock, so a fixed one makes runs repeat.
pub const DEFAULT_CLOCK: u32 = 1_735_689_600;
pub const HOME_PREFIX: &str = "emuprobe-";
pub const SERVER_LOCK: &str = "server.lock";
const LARGEST_SAVES: u64 = 16 << 20;
const KEPT_LOGS: usize = 50;
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// Files by their path below SAVEDATA.
pub type Saves = BTreeMap<String, Vec<u8>>;

#[derive(Clone, PartialEq)]
pub enum Program {
    Ppsspp(PathBuf),
    Simulator,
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
            None => find_program(platform::EMULATOR_NAMES, &platform::emulator_folders()),
        };
        match path {
            Some(path) if !path.is_file() => {
                bail!(PpssppNotFound, "the configured emulator {} is not a program file", path.display())
            }
            path => Ok(path.map(Self::Ppsspp)),
        }
    }

    /// The stand-in is only ever chosen for the game that it can run.
    pub fn for_game(project: &Project, game: &Game) -> Result<Self> {
        match Self::find(project)? {
            Some(real @ Self::Ppsspp(_)) => Ok(real),
            _ if game.id == DEMO_ID => Ok(Self::Simulator),
            _ => bail!(PpssppNotFound, "PPSSPP was not found, and the built-in simulator runs only the demo game"),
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

#[derive(Clone, Copy, PartialEq)]
pub enum Core {
    Interpreter,
    Jit,
    Ir,
}

/// What stays the same for a session's every boot.
pub struct Setup {
    pub program: Program,
    pub game: Game,
    pub core: Core,
    pub is_software: bool,
}

/// What a run begins with.
#[derive(Clone, Default)]
pub struct Start {
    pub clock: u32,
    /// A private set of saves, in place of the project's.
    pub saves: Option<Arc<Saves>>,
    pub state: Option<PathBuf>,
}

impl Start {
    pub fn plain(clock: u32) -> Self {
        Self { clock, ..Default::default() }
    }
}

pub struct Emulator {
    pub session_id: String,
    pub created_at: SystemTime,
    pub setup: Setup,
    pub log: PathBuf,
    saves_folder: PathBuf,
    running: Mutex<Option<Running>>,
    /// With the saves as they were at boot, or none if they were too large to keep.
    start: Mutex<Start>,
}

struct Running {
    // Dropped in this order: the process, then its home.
    process: Process,
    network: Result<PrivateNetwork, String>,
    port: u16,
    has_private_saves: bool,
    _server_lock: File,
    home: tempfile::TempDir,
}

impl Emulator {
    pub fn new(project: &Project, session_id: &str, setup: Setup) -> Result<Self> {
        let stick =
            project.configured_path("MEMSTICK_DIR", "ppsspp_memstick_dir")?.unwrap_or(project.folder("memstick"));
        let logs = project.output_folder("logs");
        files::create_folder(&logs)?;
        logs_by_age(&logs).iter().rev().skip(KEPT_LOGS).for_each(|old| _ = std::fs::remove_file(old));
        let (log, saves_folder) = (logs.join(format!("{session_id}.log")), stick.join("PSP").join("SAVEDATA"));
        let (session_id, created_at) = (session_id.into(), SystemTime::now());
        Ok(Self {
            session_id,
            created_at,
            setup,
            log,
            saves_folder,
            running: Mutex::default(),
            start: Mutex::default(),
        })
    }

    pub fn traits(&self) -> Traits {
        Traits {
            is_headless: self.setup.program.is_headless(),
            may_compile: self.setup.core != Core::Interpreter,
            ..Default::default()
        }
    }

    /// Ends any earlier process, and returns the new one stopped at the start.
    pub fn boot<'a>(&self, debugger: &'a Debugger, call: &Call, start: Start) -> Result<Cpu<'a>> {
        let mut has_launched = false;
        let launch = || {
            has_launched = true;
            self.launch(call, &start)
        };
        let booted = debugger.boot(call, launch).and_then(|mut cpu| {
            if start.state.is_some() {
                cpu.await_state()?
            } else {
                cpu.set_date(start.clock)?
            }
            Ok(cpu)
        });
        booted.map_err(|mut error| {
            if has_launched {
                self.end();
            }
            let log = std::fs::read(&self.log).unwrap_or_default();
            if error.code == Code::BootTimeout && !log.is_empty() {
                error.cause += &format!(
                    "; its log ends: {}",
                    String::from_utf8_lossy(&log[log.len().saturating_sub(400)..]).trim()
                );
            }
            error
        })
    }

    fn launch(&self, call: &Call, start: &Start) -> Result<()> {
        self.end();
        let temp = std::env::temp_dir();
        let home = tempfile::Builder::new().prefix(HOME_PREFIX).tempdir().map_err(Error::file(&temp))?;
        let server_lock = files::lock(&home.path().join(SERVER_LOCK))?;
        let port = free_port()?;
        let mut command = self.prepare(home.path(), port, start).map_err(Error::file(home.path()))?;
        let saves = start.saves.clone().or_else(|| read_saves(&self.saves_folder, &self.setup.game.id).map(Arc::new));
        *self.start.lock() = Start { saves, ..start.clone() };

        let log = File::options().create(true).append(true).open(&self.log).map_err(Error::file(&self.log))?;
        platform::mark_while_inherited(&log);
        let private = self
            .reason_to_share_network()
            .map_or_else(|| PrivateNetwork::spawn(&command, &log).map_err(|error| error.to_string()), Err);
        let (process, network) = match private {
            Ok((process, network)) => (process, Ok(network)),
            Err(why) => {
                let program = command.get_program().to_string_lossy().into_owned();
                let cannot_run = |error| error!(PpssppNotFound, "cannot run {program}: {error}");
                command.stdin(Stdio::null()).stdout(log.try_clone().map_err(cannot_run)?).stderr(log);
                (Process::spawn(command).map_err(cannot_run)?, Err(why))
            }
        };
        let has_private_saves = start.saves.is_some();
        *self.running.lock() =
            Some(Running { process, network, port, has_private_saves, _server_lock: server_lock, home });
        registry::record(self, call);
        Ok(())
    }

    fn reason_to_share_network(&self) -> Option<String> {
        let has_remote_display =
            std::env::var("DISPLAY").is_ok_and(|display| !display.is_empty() && !display.starts_with([':', '/']));
        if std::env::var("EMUPROBE_NETWORK").is_ok_and(|mode| mode == "shared") {
            Some("EMUPROBE_NETWORK is `shared`".into())
        } else {
            (has_remote_display && !self.setup.program.is_headless())
                .then(|| "its window is on a display reached over the network".into())
        }
    }

    fn prepare(&self, home: &Path, port: u16, start: &Start) -> std::io::Result<Command> {
        let Setup { program, game, core, is_software } = &self.setup;
        let (mut command, stick) = match program {
            Program::Ppsspp(path) => platform::private_emulator(path, home)?,
            Program::Simulator => {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("sim").arg("--memstick").arg(home.join("stick"));
                (command, home.join("stick"))
            }
        };
        let (system, saves) = (stick.join("PSP").join("SYSTEM"), stick.join("PSP").join("SAVEDATA"));
        std::fs::create_dir_all(&system)?;
        match &start.saves {
            Some(private) => write_saves(&saves, private)?,
            None => std::fs::create_dir_all(&self.saves_folder)
                .and_then(|()| platform::link_folder(&self.saves_folder, &saves))?,
        }
        if program.is_headless() {
            let core = match core {
                Core::Interpreter => "-i",
                Core::Jit => "-j",
                Core::Ir => "--ir",
            };
            command
                .arg(format!("--debugger={port}"))
                .args([core, if *is_software { "--graphics=software" } else { "--graphics=gles" }]);
        } else {
            // A windowed build also shares the recent games with the network, unless given a folder to share instead.
            let nothing = home.join("empty");
            std::fs::create_dir(&nothing)?;
            let (shared, core, software) =
                (nothing.display(), *core as u8, if *is_software { "True" } else { "False" });
            let settings =
                format!(include_str!("ppsspp.ini"), port = port, shared = shared, core = core, software = software);
            std::fs::write(system.join("ppsspp.ini"), settings)?;
            std::fs::write(system.join("FailedGraphicsBackends.txt"), "IGNORE")?;
        }
        command.args(start.state.iter().map(|state| format!("--state={}", state.display())));
        match &game.path {
            Some(path) => command.arg(path),
            None => std::fs::write(home.join("demo.iso"), DEMO_ISO).map(|()| command.arg(home.join("demo.iso")))?,
        };
        Ok(command)
    }

    pub fn end(&self) {
        let running = self.running.lock().take();
        drop(running);
    }

    pub fn start(&self) -> Start {
        self.start.lock().clone()
    }

    pub fn is_alive(&self) -> bool {
        self.exit_status().is_none()
    }

    pub fn pid(&self) -> Option<u32> {
        self.running.lock().as_ref().map(|running| running.process.child.id())
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.running.lock().as_ref().map(|running| running.home.path().into())
    }

    pub fn url(&self) -> String {
        format!("ws://127.0.0.1:{}/debugger", self.running.lock().as_ref().map_or(0, |running| running.port))
    }

    /// Why the debugger can be reached by others, if it can.
    pub fn exposure(&self) -> Option<String> {
        self.running.lock().as_ref()?.network.as_ref().err().cloned()
    }
}

impl Launcher for Emulator {
    fn relaunch(&self, call: &Call) -> Option<u32> {
        let began = Instant::now();
        while self.is_alive() && began.elapsed() < TIME_TO_EXIT {
            std::thread::sleep(Duration::from_millis(10));
        }
        let has_private_saves = {
            let mut running = self.running.lock();
            let running = running.as_mut()?;
            let status = running.process.child.try_wait().ok()??;
            // A request that arrives while PPSSPP shuts down can crash it.
            (status.success() || platform::is_memory_fault(status)).then_some(running.has_private_saves)?
        };
        let mut start = self.start();
        // The game must find the saves that it began with, and the newer ones must not be lost.
        if !has_private_saves && *start.saves.take()? != read_saves(&self.saves_folder, &self.setup.game.id)? {
            return None;
        }
        self.launch(call, &start).ok().map(|()| start.clock)
    }

    fn end(&self) {
        Emulator::end(self);
    }
}

impl Endpoint for Emulator {
    fn connect(&self) -> Result<TcpStream> {
        let mut running = self.running.lock();
        let Some(Running { network, port, .. }) = running.as_mut() else {
            bail!(SessionExpired, "the emulator was stopped")
        };
        let stream = network
            .as_mut()
            .map_or_else(|_| TcpStream::connect((Ipv4Addr::LOCALHOST, *port)), |private| private.connect(*port));
        stream.map_err(|error| error!(WsConnectFailed, "cannot reach the emulator: {error}"))
    }

    fn exit_status(&self) -> Option<String> {
        match self.running.lock().as_mut() {
            Some(running) => running.process.child.try_wait().ok().flatten().map(|status| status.to_string()),
            None => Some("stopped".into()),
        }
    }
}

/// PPSSPP quietly takes another port when its own is in use, so that is checked first.
fn free_port() -> Result<u16> {
    let wanted = settings::number("WS_PORT")?.unwrap_or(0);
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).and_then(|listener| listener.local_addr());
    bound.map(|address| address.port()).map_err(|error| error!(PortConflict, "port {wanted} cannot be used: {error}"))
}

/// Oldest first.
pub fn logs_by_age(folder: &Path) -> Vec<PathBuf> {
    let mut logs: Vec<_> = files::names_in(folder).into_iter().map(|name| folder.join(name)).collect();
    logs.sort_by_cached_key(|log| log.metadata().and_then(|found| found.modified()).ok());
    logs
}

/// All saves if they are small, else this game's alone, else none.
fn read_saves(folder: &Path, game_id: &str) -> Option<Saves> {
    let in_slot =
        |slot: String| files::names_in(&folder.join(&slot)).into_iter().map(move |file| format!("{slot}/{file}"));
    let all: Vec<String> =
        files::names_in(folder).into_iter().flat_map(in_slot).filter(|name| folder.join(name).is_file()).collect();
    ["", game_id].into_iter().find_map(|prefix| {
        let names = || all.iter().filter(|name| name.starts_with(prefix));
        let size: u64 = names().filter_map(|name| folder.join(name).metadata().ok()).map(|found| found.len()).sum();
        (size <= LARGEST_SAVES)
            .then(|| names().map(|name| Some((name.clone(), std::fs::read(folder.join(name)).ok()?))).collect())?
    })
}

fn write_saves(folder: &Path, saves: &Saves) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    saves.iter().try_for_each(|(name, bytes)| {
        let (slot, file) = name.split_once('/').unwrap_or(("_", name));
        let slot = folder.join(files::safe_name(slot));
        std::fs::create_dir_all(&slot).and_then(|()| std::fs::write(slot.join(files::safe_name(file)), bytes))
    })
}
