//! A DOS game as a session's target: in a launched DOSBox-X, or opened with none.

mod begin;
pub mod game;
mod names;
mod ram;

pub use begin::Start;
pub use names::Names;
pub use ram::Ram;

use super::machine::{Debugger, Lease};
use crate::call::Call;
use crate::dos::program::Program;
use crate::error::Result;
use crate::search::ValueScan;
use crate::session::{Game, Shelf, Target, registry};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub type Session = crate::session::Session<Dos>;

pub struct Dos {
    pub game: Game,
    pub running: Option<Running>,
    pub scans: Mutex<Shelf<ValueScan>>,
}

pub struct Running {
    session_id: String,
    pub debugger: Debugger,
    /// In the game's folder, with `/`.
    pub path: String,
    pub program: Program,
    pub psp: u16,
}

impl Target for Dos {
    fn game(&self) -> Option<&Game> {
        Some(&self.game)
    }

    fn game_id(&self) -> String {
        self.game.id.clone()
    }

    fn cpu_state(&self) -> Value {
        let Some(running) = &self.running else { return json!({"state": "static"}) };
        match running.debugger.last_stop() {
            Some((pc, frame)) => json!({"state": "paused", "pc": pc.map(|pc| pc.to_string()), "frame": frame}),
            None => json!({"state": "running"}),
        }
    }

    fn end(&self, _: &Call) {
        if let Some(running) = &self.running {
            running.debugger.end();
            registry::remove(&running.session_id);
        }
    }
}

impl Session {
    pub fn running(&self) -> Result<&Running> {
        self.target
            .running
            .as_ref()
            .ok_or_else(|| error!(NeedsEmulator, "session {} has only the game's files", self.id))
    }

    pub fn lease(&self, call: &Call) -> Result<Lease<'_>> {
        self.running()?.debugger.lease(call)
    }
}
