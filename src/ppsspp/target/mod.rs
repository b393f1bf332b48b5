//! A PSP game as a session's target: in a launched PPSSPP, in someone's running one, or opened with none.

mod begin;
mod buffers;
pub mod checkpoint;
mod decrypt;
mod image;
mod names;
mod program;
mod ram;
mod resolve;
mod view;

pub use names::Names;
pub use view::{Driving, View};

use super::debugger::Debugger;
use super::{Game, launch};
use crate::call::{Call, FOREGROUND};
use crate::error::Result;
use crate::memory::Span;
use crate::psp::layout::Named;
use crate::search::ValueScan;
use crate::session::{Shelf, Target, registry};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub type Session = crate::session::Session<Psp>;

pub struct Psp {
    /// Unknown for an attached emulator, unless the user says.
    pub game: Option<Game>,
    pub machine: Machine,
    pub is_restored: AtomicBool,
    /// What this emulator cannot do.
    pub notes: Mutex<Vec<String>>,
    pub scans: Mutex<Shelf<ValueScan>>,
    pub snapshots: Mutex<Shelf<Span>>,
    pub allocations: Mutex<Shelf<Vec<Named>>>,
    /// With the module that they were read for.
    program_data: Mutex<(Option<Named>, Arc<[Named]>)>,
}

pub enum Machine {
    Launched { debugger: Arc<Debugger>, emulator: Arc<launch::Emulator> },
    Attached { debugger: Arc<Debugger>, url: String },
    Image(Box<image::Image>),
}

impl Psp {
    fn new(game: Option<Game>, machine: Machine) -> Self {
        Self {
            game,
            machine,
            is_restored: false.into(),
            notes: Mutex::default(),
            scans: Mutex::default(),
            snapshots: Mutex::default(),
            allocations: Mutex::default(),
            program_data: Mutex::default(),
        }
    }

    fn debugger(&self) -> Option<&Debugger> {
        match &self.machine {
            Machine::Launched { debugger, .. } | Machine::Attached { debugger, .. } => Some(debugger),
            Machine::Image(_) => None,
        }
    }
}

impl Target for Psp {
    fn game(&self) -> Option<&Game> {
        self.game.as_ref()
    }

    fn game_id(&self) -> String {
        let running = || self.debugger()?.seen().game.map(|game| game.id);
        self.game.as_ref().map(|game| game.id.clone()).or_else(running).unwrap_or("unknown".into())
    }

    fn cpu_state(&self) -> Value {
        match self.debugger().map(|debugger| debugger.seen().stop) {
            Some(Some(stop)) => {
                json!({"state": "paused", "pc": stop.pc.to_string(), "ticks": stop.ticks, "frame": stop.frame})
            }
            Some(None) => json!({"state": "running"}),
            None => json!({"state": "static"}),
        }
    }

    fn end(&self, call: &Call) {
        match &self.machine {
            Machine::Launched { emulator, .. } => {
                emulator.end();
                registry::remove(&emulator.session_id);
            }
            Machine::Attached { debugger, .. } => {
                // It must run to its end even if the caller has gone.
                if let Err(error) = debugger.detach(&Call::new(FOREGROUND)) {
                    call.notice(format!("Breakpoints or held buttons may remain in the emulator: {}.", error.cause));
                }
            }
            Machine::Image(_) => {}
        }
    }
}

impl Session {
    pub fn debugger(&self) -> Result<&Debugger> {
        self.target.debugger().ok_or_else(|| error!(NeedsEmulator, "session {} is an opened image", self.id))
    }

    pub fn emulator(&self) -> Option<&launch::Emulator> {
        if let Machine::Launched { emulator, .. } = &self.target.machine { Some(emulator) } else { None }
    }

    pub fn url(&self) -> String {
        match &self.target.machine {
            Machine::Launched { emulator, .. } => emulator.url(),
            Machine::Attached { url, .. } => url.clone(),
            Machine::Image(_) => String::new(),
        }
    }

    /// Memory that holds still. A running game runs on when the view is dropped.
    pub fn hold(&self, call: &Call) -> Result<View<'_>> {
        match &self.target.machine {
            Machine::Image(image) => Ok(View::of_image(self, image)),
            _ => Ok(View::of_cpu(self, self.debugger()?.hold(call)?)),
        }
    }

    /// Like `hold`, with the right to run the CPU.
    pub fn drive(&self, call: &Call) -> Result<Driving<'_>> {
        Ok(self.debugger()?.drive(call)?.wrap(|cpu| View::of_cpu(self, cpu)))
    }

    /// Makes sure that a watch will see the CPU's loads and stores. It may take as long as playing the scene again.
    pub fn allow_watches(&self, call: &Call) -> Result<()> {
        match self.target.debugger().filter(|debugger| debugger.seen().traits.is_blind()) {
            Some(debugger) => debugger.drive(call)?.playback()?.allow_watches(),
            None => Ok(()),
        }
    }

    /// `usual`, unless that would be blind to the watches that are set or planned.
    fn core_for_watches(&self, usual: launch::Core, are_planned: bool) -> launch::Core {
        let would_miss =
            |it: &Debugger| it.seen().traits.is_blind_when_compiling() && (are_planned || it.has_watches());
        if usual == launch::Core::Jit && self.target.debugger().is_some_and(would_miss) {
            launch::Core::Ir
        } else {
            usual
        }
    }

    /// Boots the game again, and returns it stopped at its entry point.
    pub fn reset(&self, call: &Call) -> Result<Driving<'_>> {
        let cpu = match &self.target.machine {
            Machine::Launched { debugger, emulator } => {
                let was_running = debugger.seen().stop.is_none() && emulator.is_alive();
                let start = emulator.setup.start(emulator.start().clock);
                let core = self.core_for_watches(start.core, false);
                let mut cpu = emulator.boot(debugger, call, launch::Start { core, ..start })?;
                if was_running {
                    cpu.resume_afterwards()?;
                }
                cpu
            }
            _ => self.debugger()?.reset(call)?,
        };
        Ok(cpu.wrap(|cpu| View::of_cpu(self, cpu)))
    }
}
