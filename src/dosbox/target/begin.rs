//! Starts a session.

use super::game::{self, DEMO, DEMO_FILES, DEMO_PROGRAM};
use super::{Dos, Running, Session};
use crate::call::Call;
use crate::dos::program::Program;
use crate::dosbox::launch::{self, Emulator, Home, Settings};
use crate::dosbox::machine::{Debugger, Machine};
use crate::dosbox::monitor::layout::LONGEST_NAME;
use crate::error::{Error, Result};
use crate::memory::FileOffset;
use crate::project::files;
use crate::session::{Game, Sessions, new_id, registry};
use crate::text::Encoding;
use std::sync::Arc;
use std::time::SystemTime;

/// DOS itself loads no more than this of a program.
const LARGEST_LOADED: u64 = 1 << 20;

pub struct Start<'a> {
    pub program: &'a str,
    pub folder: Option<&'a str>,
    pub arguments: &'a str,
    pub settings: Settings,
}

/// Whether DOS can name it: eight characters and three, at each step.
fn is_short(path: &str) -> bool {
    let is_plain = |part: &str, most| {
        part.len() <= most && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-!#$&'()@^`{}~".contains(&it))
    };
    let fits = |step: &str| {
        let (stem, ending) = step.split_once('.').unwrap_or((step, ""));
        !stem.is_empty() && is_plain(stem, 8) && is_plain(ending, 3)
    };
    path.len() + 3 <= LONGEST_NAME && path.split('/').all(fits)
}

impl Sessions<Dos> {
    fn begin(&self, id: String, game: Game, running: Option<Running>) -> Arc<Session> {
        self.add(Session::new(id, self.project.clone(), Dos { game, running, scans: Default::default() }))
    }

    pub fn open(&self, given: &str) -> Result<Arc<Session>> {
        self.check_room()?;
        Ok(self.begin(new_id("dos"), game::find(&self.project, given)?, None))
    }

    pub fn start(&self, call: &Call, start: &Start) -> Result<Arc<Session>> {
        self.check_room()?;
        let game = game::find(&self.project, start.folder.unwrap_or(start.program))?;
        let path = self.program_in(&game, start.program)?;
        let file = game.disc(&self.project)?.files.into_iter().find(|file| file.path.eq_ignore_ascii_case(&path));
        let file = file.ok_or_else(|| error!(IsoNotFound, "{} has no {path}", game.name()))?;
        let program = Program::read(&path, &file.read(FileOffset(0), LARGEST_LOADED)?)?;
        let tail = Encoding::Cp437
            .encode(&format!(" {}", start.arguments))
            .map_err(|it| error!(ArgsInvalid, "`arguments`: {}", it.cause))?;

        let (emulator_path, home) = (launch::find(&self.project)?, Home::new()?);
        let drive = game.path.clone().unwrap_or(home.path(DEMO));
        if game.path.is_none() {
            DEMO_FILES.iter().try_for_each(|(name, bytes)| files::replace(&drive.join(name), bytes))?;
        }
        let mut name = path.to_uppercase();
        if !is_short(&name) {
            name = format!("PROGRAM.{}", if program.header_size.is_some() { "EXE" } else { "COM" });
            std::fs::copy(drive.join(&file.path), home.writable().join(&name)).map_err(Error::file(&drive))?;
            call.notice(format!("DOS cannot name {path}, so it runs as C:\\{name}."));
        }
        let settings =
            Settings { wants_debugger: start.settings.wants_debugger || program.has_extender, ..start.settings };
        let (emulator, link) = Emulator::start(call, &emulator_path, home, &drive, &settings)?;
        let (id, pid, home) = (new_id("dos"), emulator.process.child.id(), emulator.home.path(""));
        let launch = registry::Launch {
            session_id: &id,
            game: game.name(),
            pid: Some(pid),
            url: String::new(),
            created_at: SystemTime::now(),
            log: &home.join("log"),
            home: Some(home.clone()),
        };
        registry::record(launch, call);
        let tail = if start.arguments.is_empty() { &[] } else { &tail[..] };
        let machine = Machine::load(emulator, link, &format!("C:\\{}", name.replace('/', "\\")), tail);
        let machine = machine.inspect_err(|_| registry::remove(&id))?;
        let running = Running {
            session_id: id.clone(),
            path: file.path,
            program,
            psp: machine.psp,
            debugger: Debugger::new(machine),
        };
        Ok(self.begin(id, game, Some(running)))
    }

    /// Its path in the game's folder. It may be given from there.
    fn program_in(&self, game: &Game, given: &str) -> Result<String> {
        let Some(folder) = &game.path else { return Ok(DEMO_PROGRAM.into()) };
        let Ok(path) = self.project.game_path(given) else { return Ok(given.replace('\\', "/")) };
        if path.is_dir() {
            let programs = game.disc(&self.project)?.files.into_iter().filter(|file| file.is_dos_program());
            return match &Vec::from_iter(programs.map(|file| file.path).take(20))[..] {
                [only] => Ok(only.clone()),
                several => bail!(ArgsInvalid, "{given} is a folder; give one of its programs: {}", several.join(", ")),
            };
        }
        let inside =
            path.strip_prefix(folder).map_err(|_| error!(ArgsInvalid, "{given} is not in {}", folder.display()))?;
        Ok(Vec::from_iter(inside.iter().map(|step| step.to_string_lossy())).join("/"))
    }
}
