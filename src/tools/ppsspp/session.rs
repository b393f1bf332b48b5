//! Health, and the life of sessions.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value};
use crate::error::{Code, Result};
use crate::ppsspp::Game;
use crate::ppsspp::debugger::Reason;
use crate::ppsspp::launch::program::Program;
use crate::ppsspp::launch::saves::import_saves;
use crate::ppsspp::launch::{Core, DEFAULT_CLOCK, Setup, Start};
use crate::ppsspp::target::checkpoint::{Checkpoint, keep_state};
use crate::ppsspp::target::{Machine, Session};
use crate::project::settings;
use crate::session::registry;
use std::sync::Arc;
use std::time::{Duration, Instant};
use w::{SessionInfoEmulator as EmulatorKind, SessionInfoState as State};

const RESILIENT_ATTEMPTS: u32 = 3;

impl Handle<w::HealthArgs> for App {
    fn handle(&self, call: &Call, args: w::HealthArgs) -> Result<w::HealthOutput> {
        let smoke_test = args
            .session_id
            .as_deref()
            .map(|id| self.handle(call, w::SmokeTestArgs { session_id: Some(id.into()), checks: Vec::new() }))
            .transpose()?;
        let program = Program::find(&self.project);
        let problem = program.as_ref().err().cloned().or(self.project.addresses().err());
        Ok(w::HealthOutput {
            status: if problem.is_some() { w::HealthOutputStatus::Degraded } else { w::HealthOutputStatus::Ok },
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_s: self.started.elapsed().as_millis() as f64 / 1000.0,
            tool_count: self.tools().len() as u32,
            session_count: self.sessions.list().len() as u32,
            session_error: problem.map(|error| error.to_string()),
            session_checks: smoke_test.map(|test| test.checks).unwrap_or_default(),
            project_root: self.project.root.display().to_string(),
            ppsspp_exe: if let Ok(Some(Program::Ppsspp(path))) = program {
                Some(path.display().to_string())
            } else {
                None
            },
            ..Default::default()
        })
    }
}

impl Handle<w::SessionArgs> for App {
    fn handle(&self, call: &Call, args: w::SessionArgs) -> Result<w::SessionInfo> {
        use w::SessionArgsAction::*;
        let started = Instant::now();
        let game = || args.iso_path.as_deref().map(|path| Game::find(&self.project, path)).transpose();
        let session = match args.request()? {
            w::SessionRequest::List => return Ok(self.list_sessions()),
            w::SessionRequest::Start => self.start(call, &args)?,
            w::SessionRequest::Attach => {
                self.sessions.attach(call, args.url.as_deref(), args.session_id.as_deref(), game()?)?
            }
            w::SessionRequest::Open { iso_path } => self.sessions.open(call, Game::find(&self.project, &iso_path)?)?,
            _ => self.sessions.get(call, &args.session_id)?,
        };
        if args.action == Stop {
            let info = describe(&session);
            self.stop(call, &session);
            return Ok(w::SessionInfo { state: State::Stopped, ws_connected: false, notes: Vec::new(), ..info });
        }
        if args.action != WaitReady && !args.wait_ready {
            return inspect(call, &session);
        }
        // A started game is loaded already; an attached emulator may be waiting for its user to choose one.
        let waiting = call.within(Duration::from_secs_f64(args.timeout_s));
        let mut view = loop {
            match session.hold(call) {
                Err(error) if error.code == Code::CpuStateError && waiting.is_overdue() => {
                    bail!(BootTimeout, "no game was loaded in time")
                }
                Err(error) if error.code == Code::CpuStateError => std::thread::sleep(Duration::from_millis(100)),
                view => break view?,
            }
        };
        let probe = view.optional_address(&args.probe_addr)?.unwrap_or(crate::psp::layout::MODULE_BASE);
        let value = crate::bytes::little_endian(&view.read(probe, 4)?);
        drop(view);
        let action = Some(args.action);
        let elapsed_s = Some(started.elapsed().as_secs_f64());
        Ok(w::SessionInfo {
            action,
            elapsed_s,
            ready: Some(true),
            probe_addr: Some(Hex::of(probe)),
            probe_value: Some(Hex(value)),
            ..inspect(call, &session)?
        })
    }
}

impl App {
    /// The result's own fields are those of the latest session.
    fn list_sessions(&self) -> w::SessionInfo {
        let all: Vec<_> = self.sessions.list().iter().map(|session| describe(session)).collect();
        let none = w::SessionInfo { state: State::Stopped, ..Default::default() };
        w::SessionInfo {
            action: Some(w::SessionArgsAction::List),
            count: Some(all.len() as u32),
            sessions: Some(all.iter().filter_map(|info| to_value(info).as_object().cloned()).collect()),
            ..all.last().cloned().unwrap_or(none)
        }
    }

    fn start(&self, call: &Call, args: &w::SessionArgs) -> Result<Arc<Session>> {
        let checkpoint = args.checkpoint.as_deref().map(|name| Checkpoint::load(&self.project, name)).transpose()?;
        checkpoint.iter().try_for_each(|checkpoint| self.check_replayable(checkpoint))?;
        let image = args.iso_path.as_deref().or(checkpoint.as_ref().map(|checkpoint| checkpoint.iso_path.as_str()));
        let game = Game::find(&self.project, image.unwrap_or_default())?;
        game.check_bootable(&self.project)?;
        let program = Program::for_game(&self.project, &game)?;
        let core = match args.core {
            Some(w::SessionArgsCore::Jit) => Some(Core::Jit),
            Some(w::SessionArgsCore::Ir) => Some(Core::Ir),
            Some(w::SessionArgsCore::Interpreter) => Some(Core::Interpreter),
            None => (settings::variable("IR").is_some() && program != Program::Simulator).then_some(Core::Ir),
        };
        let is_software = args.renderer != Some(w::SessionArgsRenderer::Hardware);
        let state = args.state.as_deref().map(|path| self.project.input_path(path, &self.project.root)).transpose()?;
        let save =
            args.save.as_deref().map(|path| self.project.input_file_or_folder(path, &self.project.root)).transpose()?;
        if checkpoint.is_some() && (state.is_some() || save.is_some()) {
            bail!(ArgsInvalid, "a `checkpoint` has its own beginning; give no `state` or `save` with it");
        }
        let has_other_core = core.is_some_and(|core| core != Core::Interpreter);
        if program == Program::Simulator && (has_other_core || !is_software || state.is_some()) {
            bail!(PpssppNotFound, "the simulator has no other core or renderer, and no save states");
        }
        let stays_paused = args.paused.unwrap_or(program.is_headless() || checkpoint.is_some());
        let setup = Setup { program, game, core, is_software };
        let start = Start {
            state: state.map(|state| keep_state(&state, &self.project.output_folder("states"))).transpose()?,
            saves: save.map(|save| import_saves(call, &save)).transpose()?.map(Arc::new),
            ..setup.start(args.clock.unwrap_or(DEFAULT_CLOCK))
        };
        let booting = call.within(Duration::from_secs_f64(args.timeout_s));
        let attempts = if args.resilient { RESILIENT_ATTEMPTS } else { 1 };
        let session = self.sessions.start(&booting, setup, start, checkpoint.as_ref(), attempts)?;
        if !stays_paused {
            session.debugger()?.drive(call)?.resume_afterwards()?;
        }
        Ok(session)
    }
}

impl Handle<w::SessionListArgs> for App {
    fn handle(&self, _: &Call, _: w::SessionListArgs) -> Result<w::SessionListOutput> {
        let sessions: Vec<_> = self.sessions.list().iter().map(|session| describe(session)).collect();
        let elsewhere = registry::read()
            .into_iter()
            .map(|(id, _)| id)
            .filter(|id| sessions.iter().all(|ours| ours.session_id != *id))
            .take(50)
            .collect();
        Ok(w::SessionListOutput { count: sessions.len() as u32, sessions, elsewhere })
    }
}

/// From what was last seen, without asking the emulator.
fn describe(session: &Session) -> w::SessionInfo {
    let seen = session.debugger().map(|debugger| debugger.seen()).unwrap_or_default();
    let state = match (&session.target.machine, &seen.stop) {
        (Machine::Image(_), _) => State::Static,
        (Machine::Launched { emulator, .. }, _) if !emulator.is_alive() => State::Exited,
        _ if !seen.is_connected => State::Unreachable,
        (_, Some(stop)) if stop.reason == Reason::Crash => State::Crashed,
        (_, Some(stop)) if stop.reason == Reason::Exit => State::Finished,
        (_, Some(_)) => State::Paused,
        (_, None) => State::Running,
    };
    let emulator = seen.version.as_ref().map_or(EmulatorKind::None, |version| {
        if version.name.contains("simulator") { EmulatorKind::Simulator } else { EmulatorKind::Ppsspp }
    });
    let activity = session.activity.lock();
    w::SessionInfo {
        session_id: session.id.clone(),
        iso_path: session.target.game.as_ref().map(Game::name).unwrap_or_default(),
        pid: session.emulator().and_then(|emulator| emulator.pid()),
        ws_url: session.url(),
        created_at: registry::timestamp(session.created_at),
        last_active_at: registry::timestamp(activity.last_at),
        exec_count: activity.calls,
        ws_connected: seen.is_connected && state != State::Exited,
        recovered: session.emulator().map_or(0, |emulator| emulator.relaunches()),
        restored: session.target.is_restored.load(std::sync::atomic::Ordering::Relaxed).into(),
        emulator,
        ppsspp_version: seen.version.map(|it| w::EmulatorVersion { name: it.name, version: it.version }),
        state,
        game: seen.game.as_ref().map(show::game),
        frame: seen.stop.map(|stop| stop.frame),
        notes: session.target.notes.lock().clone(),
        ..Default::default()
    }
}

/// Asks the emulator, and names any trouble with its next step.
fn inspect(call: &Call, session: &Session) -> Result<w::SessionInfo> {
    let Ok(debugger) = session.debugger() else { return Ok(describe(session)) };
    let trouble = debugger.hold(call).and_then(|cpu| cpu.check_runnable()).err();
    let state = match trouble.as_ref().map(|error| error.code) {
        None => return Ok(describe(session)),
        Some(Code::Cancelled) => bail!(Cancelled, "the call was cancelled"),
        Some(Code::PauseMenuOpen | Code::CpuStateError) => State::Menu,
        Some(Code::GameCrashed) => State::Crashed,
        Some(Code::GameExited) => State::Finished,
        Some(Code::CpuFreezeSuspected) => State::Frozen,
        Some(Code::SessionExpired) => State::Exited,
        Some(_) => State::Unreachable,
    };
    Ok(w::SessionInfo { state, note: trouble.map(|error| error.to_string()), ..describe(session) })
}

impl Handle<w::SmokeTestArgs> for App {
    fn handle(&self, call: &Call, args: w::SmokeTestArgs) -> Result<w::SmokeTestOutput> {
        use w::CheckName::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let info = inspect(call, &session)?;
        let game_mode = self.project.addresses()?.game_mode;
        let usual = [IsoLoaded, CpuRunning, WsConnected].into_iter().chain(game_mode.map(|_| GameModeValid));
        let check = |name: w::CheckName| {
            let (passed, detail) = match name {
                IsoLoaded => (
                    info.game.is_some(),
                    info.game.as_ref().map_or("no game".into(), |game| format!("{} {}", game.id, game.title)),
                ),
                // A game that we keep paused is as healthy as one that runs.
                CpuRunning => (
                    [State::Running, State::Paused].contains(&info.state),
                    info.note.clone().unwrap_or(info.state.to_string()),
                ),
                WsConnected => (info.ws_connected, info.ws_url.clone()),
                GameModeValid => match game_mode.map(|address| session.hold(call)?.read(address, 4)) {
                    Some(Ok(bytes)) => {
                        (bytes != [0; 4], format!("game_mode={}", Hex(crate::bytes::little_endian(&bytes))))
                    }
                    Some(Err(error)) => (false, error.to_string()),
                    None => (false, "addresses.yaml has no game_mode_addr".into()),
                },
            };
            w::Check { name, passed, detail }
        };
        let checks: Vec<_> = if args.checks.is_empty() {
            usual.map(check).collect()
        } else {
            args.checks.iter().copied().map(check).collect()
        };
        Ok(w::SmokeTestOutput {
            overall_status: if checks.iter().all(|check| check.passed) {
                w::SmokeTestOutputOverallStatus::Pass
            } else {
                w::SmokeTestOutputOverallStatus::Fail
            },
            checks,
        })
    }
}
