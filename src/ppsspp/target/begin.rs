//! The three ways in which a session begins: launching, attaching and opening.

use super::checkpoint::Checkpoint;
use super::image::Image;
use super::{Machine, Psp, Session};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::ppsspp::Game;
use crate::ppsspp::debugger::{Debugger, Traits};
use crate::ppsspp::launch::program::Program;
use crate::ppsspp::launch::{Emulator, Remote, Setup, Start};
use crate::session::{Sessions, new_id, registry};
use std::sync::Arc;

const ID_PREFIX: &str = "psp";

impl Sessions<Psp> {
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
        let id = new_id(ID_PREFIX);
        let game = setup.game.clone();
        let unreadable = game.make_readable(&call.within(call.time_left() / 2), &self.project).err();
        let emulator = Arc::new(Emulator::new(&self.project, &id, setup)?);
        let debugger = Debugger::new(emulator.clone(), Some(emulator.clone()), emulator.traits(&start));
        let machine = Machine::Launched { debugger: debugger.clone(), emulator: emulator.clone() };
        let session = Session::new(id, self.project.clone(), Psp::new(Some(game), machine));
        let mut divergence = None;
        for attempts_left in (0..attempts).rev() {
            let attempt = call.within(call.time_left() / (attempts_left + 1));
            let booted = match checkpoint {
                Some(checkpoint) => checkpoint
                    .restore(&session, call, false)
                    .map(|it| it.doubt.into_iter().for_each(|doubt| call.notice(doubt))),
                None => emulator.boot(&debugger, &attempt, start.clone()).map(drop),
            };
            match booted.and_then(|()| call.check_cancelled()) {
                Err(error) if error.code == Code::BootTimeout && attempts_left > 0 => {}
                Err(error) if error.code == Code::CheckpointDiverged => {
                    divergence = Some(error);
                    break;
                }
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
                "This is the built-in simulator, which runs only the example games. Install PPSSPP for anything else."
                    .into()
            }),
            (checkpoint.is_some() || start.saves.is_some())
                .then(|| "The game saves to a private copy, discarded at stop or reset.".into()),
            emulator.start().state.and_then(|_| session.hidden_by_state(call)),
            exposure,
            unreadable.map(|error| format!("The disc's program cannot be read or changed: {error}")),
        ];
        *session.target.notes.lock() = notes.into_iter().flatten().collect();
        let session = self.add_with_warnings(session);
        match divergence {
            Some(mut error) => {
                error.cause += &format!(", as session {}", session.id);
                Err(error)
            }
            None => Ok(session),
        }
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
            .find(|session| matches!(session.target.machine, Machine::Attached { .. }) && session.url() == url)
        {
            return Ok(same);
        }
        let debugger =
            Debugger::new(Arc::new(remote), None, Traits { is_shared: true, may_compile: true, ..Default::default() });
        let mut notes = vec!["Exposed: a PPSSPP that you run yourself listens on every network interface with no password. Block it in the firewall.".to_owned()];
        let inspected = debugger.drive(call).and_then(|mut cpu| {
            cpu.history().spoil_journal("the session was attached to a game that was already running");
            cpu.breakpoints().learn_core()?;
            cpu.finish()
        });
        match inspected {
            Err(error) if matches!(error.code, Code::CpuStateError | Code::PauseMenuOpen) => {
                notes.push(format!("{}, so nothing can be done until the game runs.", error.cause))
            }
            outcome => outcome?,
        }
        let told = debugger.seen().version.and_then(|version| version.path);
        let paths = field("iso_path").into_iter().chain(told.as_deref());
        let game = game.or_else(|| paths.filter_map(|path| Game::find(&self.project, path).ok()).next());
        let session = Session::new(
            field("session_id").map_or_else(|| new_id(ID_PREFIX), String::from),
            self.project.clone(),
            Psp::new(game, Machine::Attached { debugger, url }),
        );
        *session.target.notes.lock() = notes;
        Ok(self.add_with_warnings(session))
    }

    pub fn open(&self, call: &Call, game: Game) -> Result<Arc<Session>> {
        self.check_room()?;
        let undecrypted = game.make_readable(call, &self.project).err();
        let image = Image::open(&game.disc(&self.project)?)?;
        let note = undecrypted
            .as_ref()
            .or(image.memory.as_ref().err())
            .map(|error| format!("Only the disc's files can be read: {error}"));
        let session = Session::new(
            new_id(ID_PREFIX),
            self.project.clone(),
            Psp::new(Some(game), Machine::Image(Box::new(image))),
        );
        session.target.notes.lock().extend(note);
        Ok(self.add_with_warnings(session))
    }

    fn add_with_warnings(&self, session: Session) -> Arc<Session> {
        let damage = session.bare_disc().ok().and_then(|disc| disc.check_whole().err());
        session.target.notes.lock().extend(damage.map(|error| error.to_string()));
        self.add(session)
    }
}
