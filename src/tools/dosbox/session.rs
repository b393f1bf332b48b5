//! Sessions, and the server itself.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::Handle;
use crate::dosbox::launch::Settings;
use crate::dosbox::machine::Reason;
use crate::dosbox::target::{Session, Start};
use crate::error::Result;

impl Handle<w::SessionArgs> for App {
    fn handle(&self, call: &Call, args: w::SessionArgs) -> Result<w::SessionOutput> {
        use w::SessionRequest::{self, Get, List, Open, Stop};
        let session = match args.request()? {
            List => {
                let entry = |it: &std::sync::Arc<Session>| {
                    Ok(w::SessionEntry {
                        session_id: it.id.clone(),
                        game: it.game_id(),
                        state: super::alike(state(call, it))?,
                    })
                };
                let sessions = self.sessions.list().iter().map(entry).collect::<Result<_>>()?;
                return Ok(w::SessionOutput { sessions, ..Default::default() });
            }
            Stop => {
                let session = self.sessions.peek(args.session_id.as_deref())?;
                self.stop(call, &session);
                let (session_id, state) = (Some(session.id.clone()), Some(w::SessionOutputState::Ended));
                return Ok(w::SessionOutput { session_id, state, ..Default::default() });
            }
            Get => self.sessions.get(call, &args.session_id)?,
            Open => self.sessions.open(args.folder.as_ref().or(args.program.as_ref()).map_or("", String::as_str))?,
            SessionRequest::Start { program } => self.start(call, &program, &args)?,
        };
        describe(call, &session)
    }
}

impl App {
    fn start(&self, call: &Call, program: &str, args: &w::SessionArgs) -> Result<std::sync::Arc<Session>> {
        let settings = Settings {
            has_window: args.window,
            is_turbo: args.turbo,
            cycles: args.cycles,
            has_loadfix: args.loadfix,
            wants_debugger: args.native_debugger,
        };
        let arguments = args.arguments.as_deref().unwrap_or_default();
        self.sessions.start(call, &Start { program, folder: args.folder.as_deref(), arguments, settings })
    }
}

fn state(call: &Call, session: &Session) -> w::SessionOutputState {
    match session.lease(call).as_ref().map(|machine| machine.stop().map(|stop| &stop.reason)) {
        _ if session.target.running.is_none() => w::SessionOutputState::Opened,
        Err(_) => w::SessionOutputState::Ended,
        Ok(None) => w::SessionOutputState::Running,
        Ok(Some(Reason::Exit(_))) => w::SessionOutputState::Exited,
        Ok(Some(_)) => w::SessionOutputState::Stopped,
    }
}

fn describe(call: &Call, session: &Session) -> Result<w::SessionOutput> {
    let output = w::SessionOutput {
        session_id: Some(session.id.clone()),
        game: Some(session.game_id()),
        folder: Some(session.target.game.name()),
        state: Some(state(call, session)),
        ..Default::default()
    };
    let Some(running) = &session.target.running else { return Ok(output) };
    let mut machine = match session.lease(call) {
        Ok(machine) => machine,
        Err(error) => return Ok(w::SessionOutput { notes: vec![error.cause], ..output }),
    };
    let note = match machine.has_native_debugger() {
        true => Some("DOSBox-X's own debugger gives stops, steps and watches in 32-bit protected mode."),
        false => running.program.has_extender.then_some(
            "It has a DOS extender, and this DOSBox-X has no debugger that can be used. In protected mode, pause, keys, \
             pictures, memory and the file log work.",
        ),
    };
    Ok(w::SessionOutput {
        emulator: Some(format!("DOSBox-X {}", machine.version)),
        pid: Some(machine.emulator.process.child.id()),
        psp: Some(format!("{:04X}", running.psp)),
        load_segment: Some(format!("{:04X}", running.program.load_segment(running.psp))),
        status: Some(show::status(&mut machine, &session.names()?)?),
        notes: Vec::from_iter(note.map(String::from)),
        ..output
    })
}

impl Handle<w::PingArgs> for App {
    fn handle(&self, _: &Call, _: w::PingArgs) -> Result<w::PingOutput> {
        Ok(w::PingOutput { result: "DOSBox-X AI Debugger is alive.".into() })
    }
}

impl Handle<w::GetProjectStatusArgs> for App {
    fn handle(&self, _: &Call, _: w::GetProjectStatusArgs) -> Result<w::GetProjectStatusOutput> {
        let running = self.sessions.list().iter().filter(|session| session.target.running.is_some()).count();
        Ok(w::GetProjectStatusOutput {
            project: "emuprobe".into(),
            phase: env!("CARGO_PKG_VERSION").into(),
            dosbox_bridge: format!("a resident monitor, in {running} sessions"),
            debugger: "monitor".into(),
            mcp: "online".into(),
        })
    }
}
