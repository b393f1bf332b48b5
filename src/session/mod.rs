//! Sessions: a launched emulator, someone's running one, or an image opened without any.

pub mod checkpoint;
mod image;
pub mod jobs;
pub mod launch;
mod names;
pub mod origin;
pub mod registry;
mod remote;
mod sessions;
mod view;

pub use names::Names;
pub use sessions::Sessions;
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
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

pub const DEMO_ISO: &[u8] = include_bytes!("../../examples/demo-game/demo.iso");
pub const DEMO_ID: &str = "EMUP00001";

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
    /// The emulated time at which the replay being played ends.
    pub replay_end_usec: Mutex<u64>,
}

pub enum Target {
    Launched { debugger: Arc<Debugger>, emulator: Arc<launch::Emulator> },
    Attached { debugger: Arc<Debugger>, url: String },
    Image(Box<image::Image>),
}

pub struct Activity {
    pub last_at: SystemTime,
    pub calls: u64,
    pub relaunches: u32,
    pub is_restored: bool,
    /// What this emulator cannot do.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Game {
    /// `None` is the demo game.
    pub path: Option<PathBuf>,
    /// The disc's id, else the file's name. The project's files for the game are named by it.
    pub id: String,
}

impl Game {
    pub fn find(project: &Project, given: &str) -> Result<Self> {
        let mut game =
            Self { path: (given != "demo").then(|| project.game_path(given)).transpose()?, id: String::new() };
        // PPSSPP also boots an unpacked disc.
        let is_unpacked = game
            .path
            .as_ref()
            .is_some_and(|path| ["PSP_GAME", "EBOOT.PBP"].iter().any(|name| path.join(name).exists()));
        let id = if is_unpacked { None } else { game.disc()?.parameters().remove("DISC_ID") };
        // Homebrew shares one id.
        let id = id.filter(|id| !id.is_empty() && id != "UCJS10041");
        let named = game.path.as_ref().and_then(|path| {
            let shared = ["EBOOT.PBP", "EBOOT.BIN", "BOOT.BIN", "SYSDIR", "PSP_GAME"];
            let own = path.ancestors().find(|part| !shared.iter().any(|name| part.ends_with(name)))?;
            if own == path { own.file_stem() } else { own.file_name() }
        });
        game.id = id.unwrap_or(named.unwrap_or_default().to_string_lossy().into());
        game.path.iter().for_each(|path| project.admit_folder_of(path));
        Ok(game)
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("demo".into(), |path| path.display().to_string())
    }

    pub fn disc(&self) -> Result<Disc> {
        match &self.path {
            Some(path) if !path.is_file() => bail!(ImageInvalid, "{} is a folder, not an image file", path.display()),
            Some(path) => Disc::open(path),
            None => Disc::from_source(Box::new(std::io::Cursor::new(DEMO_ISO)), "demo.iso"),
        }
    }
}

impl Session {
    fn new(id: String, project: Arc<Project>, game: Option<Game>, target: Target) -> Self {
        let now = SystemTime::now();
        let activity =
            Mutex::new(Activity { last_at: now, calls: 0, relaunches: 0, is_restored: false, notes: Vec::new() });
        let (scans, snapshots, allocations, replay_end_usec) = Default::default();
        Self { id, project, game, target, created_at: now, activity, scans, snapshots, allocations, replay_end_usec }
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
                self.activity.lock().relaunches += 1;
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

/// The few latest of something large, by handle.
pub struct Shelf<T> {
    pub items: VecDeque<(String, T)>,
    added: u32,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), added: 0 }
    }
}

impl<T> Shelf<T> {
    pub const CAPACITY: usize = 8;

    pub fn add(&mut self, call: &Call, prefix: &str, item: T) -> String {
        if let Some((oldest, _)) = (self.items.len() == Self::CAPACITY).then(|| self.items.pop_front()).flatten() {
            call.notice(format!("{oldest} was dropped, since {} are kept.", Self::CAPACITY));
        }
        self.added += 1;
        let handle = format!("{prefix}-{}", self.added);
        self.items.push_back((handle.clone(), item));
        handle
    }

    /// No handle means the latest.
    pub fn position(&self, handle: Option<&str>) -> Result<usize> {
        self.items.iter().rposition(|(name, _)| handle.is_none_or(|handle| handle == name)).ok_or_else(|| {
            let known: Vec<_> = self.items.iter().map(|(name, _)| name.as_str()).collect();
            error!(
                ArgsInvalid,
                "there is no handle `{}`; this session has [{}]",
                crate::error::excerpt(handle.unwrap_or_default(), 40),
                known.join(", ")
            )
        })
    }
}
