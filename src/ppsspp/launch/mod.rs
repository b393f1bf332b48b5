//! Launches an emulator in a private home, so that the user's settings are never touched.

mod command;
pub mod program;
mod remote;
pub mod saves;

pub use remote::Remote;

use super::Game;
use crate::call::Call;
use crate::error::{Code, Error, Result};
use crate::platform::{self, HeldThread, PrivateNetwork, Process};
use crate::ppsspp::debugger::{Debugger, Driver, Launcher, Traits};
use crate::ppsspp::link::Endpoint;
use crate::project::{Project, files, settings};
use crate::session::registry::{self, Home};
use parking_lot::Mutex;
use program::Program;
use saves::{Saves, SharedSaves, read_saves};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

/// 2025-01-01. Games seed their randomness from the clock, so a fixed one makes runs repeat.
pub const DEFAULT_CLOCK: u32 = 1_735_689_600;
const KEPT_LOGS: usize = 50;
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// In the order of PPSSPP's setting.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Core {
    #[default]
    Interpreter,
    Jit,
    Ir,
}

/// What stays the same for a session's every boot.
pub struct Setup {
    pub program: Program,
    pub game: Game,
    /// The user's choice, if there was one.
    pub core: Option<Core>,
    pub is_software: bool,
}

impl Setup {
    /// The core for a run that would be best on `wanted`.
    pub fn core_for(&self, wanted: Core) -> Core {
        if self.program == Program::Simulator { Core::Interpreter } else { self.core.unwrap_or(wanted) }
    }

    pub fn start(&self, clock: u32) -> Start {
        Start { clock, core: self.core_for(Core::Jit), fixes_host: true, ..Default::default() }
    }
}

/// What a run begins with.
#[derive(Clone, Default)]
pub struct Start {
    pub clock: u32,
    pub core: Core,
    /// False only for a checkpoint of version 1, whose run had the host's file times.
    pub fixes_host: bool,
    /// A private set of saves, in place of the project's.
    pub saves: Option<Arc<Saves>>,
    pub state: Option<PathBuf>,
}

pub struct Emulator {
    pub session_id: String,
    pub created_at: SystemTime,
    pub setup: Setup,
    pub log: PathBuf,
    saves_folder: PathBuf,
    running: Mutex<Option<Running>>,
    /// Kept, with its start, until another has reached its scene.
    set_aside: Mutex<Option<(Running, Start)>>,
    /// With the saves as they were at boot, or none if they were too large to keep.
    start: Mutex<Start>,
    launches: AtomicU32,
}

struct Running {
    // Dropped in this order: the process, then its home.
    process: Process,
    network: Result<PrivateNetwork, String>,
    port: u16,
    /// `None` if its saves are private.
    shared_saves: Option<SharedSaves>,
    home: Home,
}

impl Running {
    /// If they are not, the project's are up to date afterwards.
    fn has_private_saves(&self) -> bool {
        self.shared_saves.as_ref().inspect(|saves| saves.write_back()).is_none()
    }
}

impl Emulator {
    pub fn new(project: &Project, session_id: &str, setup: Setup) -> Result<Self> {
        let stick =
            project.configured_path("MEMSTICK_DIR", "ppsspp_memstick_dir")?.unwrap_or(project.folder("memstick"));
        let logs = project.output_folder("logs");
        files::create_folder(&logs)?;
        logs_by_age(&logs).iter().rev().skip(KEPT_LOGS).for_each(|old| _ = std::fs::remove_file(old));
        let log = logs.join(format!("{session_id}.log"));
        let saves_folder = stick.join("PSP").join("SAVEDATA");
        let session_id = session_id.into();
        let created_at = SystemTime::now();
        Ok(Self {
            session_id,
            created_at,
            setup,
            log,
            saves_folder,
            running: Mutex::default(),
            set_aside: Mutex::default(),
            start: Mutex::default(),
            launches: AtomicU32::new(0),
        })
    }

    pub fn traits(&self, start: &Start) -> Traits {
        Traits {
            is_headless: self.setup.program.is_headless(),
            may_compile: start.core != Core::Interpreter,
            is_ir: start.core == Core::Ir,
            date: Some(start.clock),
            has_state: start.state.is_some(),
            fixes_host: start.fixes_host,
            ..Default::default()
        }
    }

    /// Ends any earlier process, and returns the new one stopped at the start.
    pub fn boot<'a>(&self, debugger: &'a Debugger, call: &Call, start: Start) -> Result<Driver<'a>> {
        let mut has_launched = false;
        let launch = || {
            has_launched = true;
            self.launch(call, &start)
        };
        let booted = debugger.boot(call, self.traits(&start), launch);
        self.forget_instance();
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
        drop(self.running.lock().take());
        let home = Home::new()?;
        let port = free_port()?;
        let (mut command, shared_saves) =
            self.setup.command(home.path(), port, start, &self.saves_folder).map_err(Error::file(home.path()))?;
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
        *self.running.lock() = Some(Running { process, network, port, shared_saves, home });
        self.launches.fetch_add(1, Ordering::Relaxed);
        self.register(call);
        Ok(())
    }

    fn register(&self, call: &Call) {
        let launch = registry::Launch {
            session_id: &self.session_id,
            game: self.setup.game.name(),
            pid: self.pid(),
            url: self.url(),
            created_at: self.created_at,
            home: self.home(),
            log: &self.log,
        };
        registry::record(launch, call);
    }

    /// A window counts itself in shared memory, and one that is killed would make the user's own PPSSPP a second instance.
    fn forget_instance(&self) {
        if !self.setup.program.is_headless() {
            platform::remove_shared_memory(c"/PPSSPP_ID");
        }
    }

    /// The start of the present run, with its saves made private unless the project's are still the same.
    fn same_start(&self, has_private_saves: bool) -> Option<Start> {
        let mut start = self.start();
        let saves = start.saves.clone()?;
        if !has_private_saves && *saves == read_saves(&self.saves_folder, &self.setup.game.id)? {
            start.saves = None;
        }
        Some(start)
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

    pub fn end(&self) {
        let running = self.running.lock().take();
        drop((running, self.set_aside.lock().take()));
        self.forget_instance();
    }

    pub fn start(&self) -> Start {
        self.start.lock().clone()
    }

    pub fn relaunches(&self) -> u32 {
        self.launches.load(Ordering::Relaxed).saturating_sub(1)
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
    fn relaunch(&self, call: &Call) -> bool {
        let began = Instant::now();
        while self.is_alive() && began.elapsed() < TIME_TO_EXIT {
            std::thread::sleep(Duration::from_millis(10));
        }
        let has_private_saves = self.running.lock().as_mut().and_then(|running| {
            let status = running.process.child.try_wait().ok()??;
            // A request that arrives while PPSSPP shuts down can crash it.
            (status.success() || platform::is_memory_fault(status)).then(|| running.has_private_saves())
        });
        // The game must find the saves that it began with, and the newer ones must not be lost.
        let start = has_private_saves.and_then(|had| self.same_start(had).filter(|it| it.saves.is_some() == had));
        start.is_some_and(|start| self.launch(call, &start).is_ok())
    }

    fn launch_beside(&self, call: &Call, is_ir: bool) -> Result<()> {
        let Some(running) = self.running.lock().take() else { bail!(SessionExpired, "the emulator was stopped") };
        let had_private_saves = running.has_private_saves();
        running.process.suspend(true);
        *self.set_aside.lock() = Some((running, self.start()));
        let Some(start) = self.same_start(had_private_saves) else {
            bail!(CheckpointUnavailable, "the game's saves were too large to keep (over 16 MiB)");
        };
        if start.saves.is_some() && !had_private_saves {
            call.notice("The game had saved. That save is kept, and until a reset new ones go to a private copy.");
        }
        self.launch(call, &Start { core: if is_ir { Core::Ir } else { Core::Interpreter }, ..start })?;
        // The game goes on, so this is no relaunch.
        self.launches.fetch_sub(1, Ordering::Relaxed);
        Ok(())
    }

    fn choose(&self, call: &Call, keeps_new: bool) {
        let set_aside = self.set_aside.lock().take();
        if let Some((running, start)) = set_aside.filter(|_| !keeps_new) {
            running.process.suspend(false);
            *self.running.lock() = Some(running);
            *self.start.lock() = start;
            self.register(call);
        }
    }

    fn suspend(&self, is_suspended: bool) {
        self.running.lock().iter().for_each(|running| running.process.suspend(is_suspended));
    }

    fn hold_main_thread(&self) -> Option<HeldThread> {
        // The simulator's main thread is the one that answers.
        let mut running = self.running.lock();
        let running = running.as_mut().filter(|_| self.setup.program != Program::Simulator)?;
        HeldThread::in_a_library(&mut running.process.child)
    }

    fn has_other_users(&self) -> bool {
        !self.setup.program.is_headless() || self.exposure().is_some()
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
