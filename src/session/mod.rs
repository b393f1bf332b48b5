//! Sessions and their jobs. A session holds a target, and does not know what kind.

mod discs;
pub mod jobs;
pub mod registry;
mod sessions;
mod shelf;

pub use discs::Game;
pub use sessions::{Sessions, new_id};
pub use shelf::Shelf;

use crate::call::{Call, CallHandle};
use crate::project::Project;
use parking_lot::Mutex;
use serde_json::Value;
use std::sync::Arc;
use std::time::SystemTime;

/// What a session is of: a game in some emulator, or one that is only opened.
pub trait Target: Send + Sync + 'static {
    /// `None` if it is not known where the game's files are.
    fn game(&self) -> Option<&Game>;
    /// What the project's files for the game are named by.
    fn game_id(&self) -> String;
    /// The CPU's last known state for the evidence log, without asking the emulator.
    fn cpu_state(&self) -> Value;
    /// Ends or lets go of the emulator. What cannot be put back becomes a notice.
    fn end(&self, call: &Call);
}

pub struct Session<T> {
    pub id: String,
    pub project: Arc<Project>,
    pub target: T,
    pub created_at: SystemTime,
    pub activity: Mutex<Activity>,
}

pub struct Activity {
    pub last_at: SystemTime,
    pub calls: u64,
    running_calls: Vec<CallHandle>,
}

impl<T: Target> Session<T> {
    pub fn new(id: String, project: Arc<Project>, target: T) -> Self {
        let now = SystemTime::now();
        let activity = Activity { last_at: now, calls: 0, running_calls: Vec::new() };
        Self { id, project, target, created_at: now, activity: Mutex::new(activity) }
    }

    pub fn game_id(&self) -> String {
        self.target.game_id()
    }
}
