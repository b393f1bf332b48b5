//! This server's sessions, from their beginning to their end.

use super::checkpoint::Checkpoint;
use super::image::Image;
use super::launch::{Core, Emulator, Setup, Start};
use super::program::Program;
use super::remote::Remote;
use super::{Game, Session, Target, registry};
use crate::call::{Call, FOREGROUND};
use crate::debugger::{Debugger, Traits};
use crate::error::{Code, Result, excerpt};
use crate::project::Project;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::SystemTime;

const MOST_SESSIONS: usize = 32;
const COMPILING_CORE: &str = "The CPU core is not the interpreter: breakpoints, steps and frame counts can miss or be late. \
    Choose the interpreter (Settings > Tools > Developer tools > CPU core) for exact debugging.";
const HARDWARE: &str = "A hardware renderer is in use, so ppsspp_screenshot cannot see what the GE draws. Turn on Software rendering for that.";

pub struct Sessions {
    pub project: Arc<Project>,
    all: Mutex<Vec<Arc<Session>>>,
}

fn new_id() -> String {
    format!("psp-{:06x}", getrandom::u32().unwrap_or(std::process::id()) >> 8)
}

impl Sessions {
    pub fn new(project: Arc<Project>) -> Self {
        Self { project, all: Mutex::default() }
    }

    pub fn list(&self) -> Vec<Arc<Session>> {
        self.all.lock().clone()
    }

    /// The named session, or the only one.
    pub fn peek(&self, id: Option<&str>) -> Result<Arc<Session>> {
        let all = self.all.lock();
        let ids = || all.iter().map(|session| session.id.as_str()).collect::<Vec<_>>().join(", ");
        match (id.filter(|id| !id.is_empty()), &all[..]) {
            (None, [only]) => Ok(only.clone()),
            (None, []) => bail!(SessionNotFound, "there is no session"),
            (None, _) => bail!(SessionAmbiguous, "there are {} sessions: {}", all.len(), ids()),
            (Some(id), _) => {
                let found = all.iter().find(|session| session.id == id).cloned();
                found.ok_or_else(|| {
                    error!(SessionNotFound, "there is no session `{}`; this server has [{}]", excerpt(id, 60), ids())
                })
            }
        }
    }

    /// Like `peek`, and counts as a use.
    pub fn get(&self, id: &Option<String>) -> Result<Arc<Session>> {
        let session = self.peek(id.as_deref())?;
        let mut activity = session.activity.lock();
        (activity.last_at, activity.calls) = (SystemTime::now(), activity.calls + 1);
        drop(activity);
        Ok(session)
    }

    fn add(&self, session: Session) -> Arc<Session> {
        let session = Arc::new(session);
        self.all.lock().push(session.clone());
        session
    }

    fn check_room(&self) -> Result<()> {
        if self.all.lock().len() >= MOST_SESSIONS {
            return Err(error!(ArgsInvalid, "there are already {MOST_SESSIONS} sessions").then("Stop one first."));
        }
        Ok(())
    }

    /// Launches an emulator and leaves it stopped at the start, or at the checkpoint's scene.
    pub fn start(
        &self,
        call: &Call,
        setup: Setup,
        start: Start,
        checkpoint: Option<&Checkpoint>,
        attempts: u32,
    ) -> Result<Arc<Session>> {
        self.check_room()?;
        let (id, game) = (new_id(), setup.game.clone());
        let emulator = Arc::new(Emulator::new(&self.project, &id, setup)?);
        let debugger = Debugger::new(emulator.clone(), Some(emulator.clone()), emulator.traits());
        let session = Session::new(
            id,
            self.project.clone(),
            Some(game),
            Target::Launched { debugger: debugger.clone(), emulator: emulator.clone() },
        );
        for attempts_left in (0..attempts).rev() {
            let attempt = call.within(call.time_left() / (attempts_left + 1));
            let booted = match checkpoint {
                Some(checkpoint) => checkpoint.restore(&session, call).map(drop),
                None => emulator.boot(&debugger, &attempt, start.clone()).map(drop),
            };
            match booted.and_then(|()| call.check_cancelled()) {
                Err(error) if error.code == Code::BootTimeout && attempts_left > 0 => {}
                Err(error) => {
                    emulator.end();
                    registry::remove(&session.id);
                    return Err(error);
                }
                Ok(()) => break,
            }
        }
        let setup = &emulator.setup;
        let exposure = emulator.exposure().filter(|_| setup.program != Program::Simulator).map(|why| {
            format!("Exposed ({why}): PPSSPP's debugger listens on every network interface with no password, and PPSSPP reports this machine's address to its makers. Block it in the firewall.")
        });
        let notes = [
            (setup.program == Program::Simulator).then(|| {
                "This is the built-in simulator, which runs only the demo game. Install PPSSPP for anything else."
                    .into()
            }),
            (setup.core != Core::Interpreter).then(|| COMPILING_CORE.into()),
            (!setup.is_software).then(|| HARDWARE.into()),
            checkpoint.map(|_| "The game saves to a private copy, discarded at stop or reset.".into()),
            exposure,
        ];
        session.activity.lock().notes = notes.into_iter().flatten().collect();
        Ok(self.add(session))
    }

    /// `registered` names an entry of the registry, such as one that dfx left running.
    pub fn attach(
        &self,
        call: &Call,
        url: Option<&str>,
        registered: Option<&str>,
        game: Option<Game>,
    ) -> Result<Arc<Session>> {
        self.check_room()?;
        let entry = registered
            .filter(|_| url.is_none())
            .map(|id| {
                registry::read().shift_remove(id).ok_or_else(|| error!(SessionNotFound, "the registry has no `{id}`"))
            })
            .transpose()?;
        let field = |name: &str| entry.as_ref().and_then(|entry| entry[name].as_str());
        let remote = Remote::new(url.or(field("ws_url")))?;
        let url = remote.url.clone();
        // Two sessions would each take the other's breakpoints for the person's.
        if let Some(same) = self
            .list()
            .into_iter()
            .find(|session| matches!(session.target, Target::Attached { .. }) && session.url() == url)
        {
            return Ok(same);
        }
        let debugger =
            Debugger::new(Arc::new(remote), None, Traits { is_shared: true, may_compile: true, ..Default::default() });
        let mut notes = vec!["Exposed: a PPSSPP that you run yourself listens on every network interface with no password. Block it in the firewall.".to_owned()];
        let inspected = debugger.drive(call).and_then(|mut cpu| {
            cpu.spoil_journal("the session was attached to a game that was already running");
            notes.extend(cpu.shows_compiled_code()?.then(|| COMPILING_CORE.into()));
            notes.extend((!cpu.hardware_frame_buffers()?.is_empty()).then(|| HARDWARE.into()));
            cpu.finish()
        });
        match inspected {
            Err(error) if matches!(error.code, Code::CpuStateError | Code::PauseMenuOpen) => {
                notes.push(format!("{}, so its core and renderer are not known.", error.cause))
            }
            outcome => outcome?,
        }
        let game = game.or_else(|| Game::find(&self.project, field("iso_path")?).ok());
        let session = Session::new(
            field("session_id").map_or_else(new_id, String::from),
            self.project.clone(),
            game,
            Target::Attached { debugger, url },
        );
        session.activity.lock().notes = notes;
        Ok(self.add(session))
    }

    pub fn open(&self, game: Game) -> Result<Arc<Session>> {
        self.check_room()?;
        let image = Image::open(&game)?;
        let note = image.memory.as_ref().err().map(|error| format!("Only the disc's files can be read: {error}"));
        let session = Session::new(new_id(), self.project.clone(), Some(game), Target::Image(Box::new(image)));
        session.activity.lock().notes.extend(note);
        Ok(self.add(session))
    }

    /// Always ends the session. What could not be put back becomes a notice.
    pub fn stop(&self, call: &Call, session: &Session) {
        self.all.lock().retain(|other| other.id != session.id);
        match &session.target {
            Target::Launched { emulator, .. } => {
                emulator.end();
                registry::remove(&session.id);
            }
            Target::Attached { debugger, .. } => {
                // It must run to its end even if the caller has gone.
                if let Err(error) = debugger.detach(&Call::new(FOREGROUND)) {
                    call.notice(format!("Breakpoints or held buttons may remain in the emulator: {}.", error.cause));
                }
            }
            Target::Image(_) => {}
        }
    }
}
