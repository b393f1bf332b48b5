//! Sessions: a launched emulator, someone's running one, or an image opened without any.

pub mod checkpoint;
mod command;
mod game;
mod image;
pub mod jobs;
pub mod launch;
mod names;
pub mod origin;
mod patch;
pub mod program;
pub mod registry;
mod remote;
mod resolve;
mod saves;
mod sessions;
mod shelf;
mod view;

pub use game::{DEMO_ID, DEMO_ISO, Game};
pub use names::Names;
pub use sessions::Sessions;
pub use shelf::Shelf;
pub use view::View;

use crate::call::Call;
use crate::debugger::Debugger;
use crate::error::Result;
use crate::project::Project;
use crate::psp::Span;
use crate::psp::disc::Disc;
use crate::psp::layout::Named;
use crate::psp::scan::ValueScan;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::SystemTime;

pub struct Session {
    pub id: String,
    pub project: Arc<Project>,
    /// Unknown for an attached emulator, unless the user says.
    pub game: Option<Game>,
    pub target: Target,
    pub created_at: SystemTime,
    pub activity: Mutex<Activity>,
    pub scans: Mutex<Shelf<ValueScan>>,
    pub snapshots: Mutex<Shelf<Span>>,
    pub allocations: Mutex<Shelf<Vec<Named>>>,
}

pub enum Target {
    Launched { debugger: Arc<Debugger>, emulator: Arc<launch::Emulator> },
    Attached { debugger: Arc<Debugger>, url: String },
    Image(Box<image::Image>),
}

pub struct Activity {
    pub last_at: SystemTime,
    pub calls: u64,
    pub is_restored: bool,
    /// What this emulator cannot do.
    pub notes: Vec<String>,
}

impl Session {
    fn new(id: String, project: Arc<Project>, game: Option<Game>, target: Target) -> Self {
        let now = SystemTime::now();
        let activity = Mutex::new(Activity { last_at: now, calls: 0, is_restored: false, notes: Vec::new() });
        let (scans, snapshots, allocations) = Default::default();
        Self { id, project, game, target, created_at: now, activity, scans, snapshots, allocations }
    }

    pub fn debugger(&self) -> Result<&Debugger> {
        match &self.target {
            Target::Launched { debugger, .. } | Target::Attached { debugger, .. } => Ok(debugger),
            Target::Image(_) => bail!(NeedsEmulator, "session {} is an opened image", self.id),
        }
    }

    pub fn emulator(&self) -> Option<&launch::Emulator> {
        if let Target::Launched { emulator, .. } = &self.target { Some(emulator) } else { None }
    }

    pub fn url(&self) -> String {
        match &self.target {
            Target::Launched { emulator, .. } => emulator.url(),
            Target::Attached { url, .. } => url.clone(),
            Target::Image(_) => String::new(),
        }
    }

    pub fn game_id(&self) -> String {
        let running = || self.debugger().ok()?.seen().game.map(|game| game.id);
        self.game.as_ref().map(|game| game.id.clone()).or_else(running).unwrap_or("unknown".into())
    }

    pub fn disc(&self) -> Result<Disc> {
        let unknown = || {
            error!(ArgsInvalid, "this session does not know the game's image")
                .then("Attach again with iso_path, or use action open.")
        };
        self.game.as_ref().ok_or_else(unknown)?.disc()
    }

    /// Memory that holds still. A running game runs on when the view is dropped.
    pub fn hold(&self, call: &Call) -> Result<View<'_>> {
        match &self.target {
            Target::Image(image) => Ok(View::of_image(self, image)),
            _ => Ok(View::of_cpu(self, self.debugger()?.hold(call)?)),
        }
    }

    /// Like `hold`, with the right to run the CPU.
    pub fn drive(&self, call: &Call) -> Result<View<'_>> {
        Ok(View::of_cpu(self, self.debugger()?.drive(call)?))
    }

    /// Boots the game again, and returns it stopped at its entry point.
    pub fn reset(&self, call: &Call) -> Result<View<'_>> {
        let cpu = match &self.target {
            Target::Launched { debugger, emulator } => {
                let was_running = debugger.seen().stop.is_none() && emulator.is_alive();
                let mut cpu = emulator.boot(debugger, call, launch::Start::plain(emulator.start().clock))?;
                if was_running {
                    cpu.resume_afterwards()?;
                }
                cpu
            }
            _ => self.debugger()?.reset(call)?,
        };
        Ok(View::of_cpu(self, cpu))
    }
}
