//! Moves a scene to a slower core, for an emulator whose JIT cannot be watched.
//!
//! No request changes the core. So a second emulator plays the journal, and takes over only if it gets there.

use super::events::Kind;
use super::journal::Recording;
use super::playback::Playback;
use super::{Launcher, Reason, State, Traits};
use crate::error::{Code, Result};
use crate::ppsspp::link::Link;

const BY_HAND: &str =
    "The session is as it was. Save a checkpoint, restore it with for_watches and background, and call again.";

impl Playback<'_, '_> {
    /// Makes sure that watches will see the CPU's loads and stores.
    pub fn allow_watches(&mut self) -> Result<()> {
        let is_blind = self.cpu.state.traits.is_blind();
        let Some(launcher) = self.cpu.debugger.launcher.as_deref().filter(|_| is_blind) else { return Ok(()) };
        let cannot =
            |why: &str| error!(BreakpointError, "this PPSSPP sees memory accesses only on a slower core, and {why}");
        let recording = self.cpu.history().recording().map_err(|error| match error.code {
            Code::CheckpointUnavailable => cannot(&error.cause).then("Start the session with core ir."),
            _ => error,
        })?;
        let (reason, resumes) = (self.cpu.stop()?.reason, std::mem::take(&mut self.cpu.resumes));
        // The IR core is many times faster than the interpreter, but a game's stray access ends it.
        let outcome = self.move_scene(launcher, &recording, true).or_else(|error| match error.code {
            Code::SessionExpired => self.move_scene(launcher, &recording, false),
            _ => Err(error),
        });
        self.cpu.resumes = resumes;
        self.cpu.call.check_cancelled()?;
        let difference = outcome.map_err(|error| {
            cannot(&format!("the scene could not be played again there: {}", error.cause)).then(BY_HAND)
        })?;
        let stop = self.cpu.stop()?;
        self.cpu.set_reason(if stop.pc == recording.end.pc { reason } else { Reason::Pause });
        let notice = format!(
            "This PPSSPP sees memory accesses only on a slower core, so the game was played again there to frame {}. \
             It stays slower until it is reset with no watch set. {}.",
            stop.frame,
            difference.unwrap_or("RAM is the same".into())
        );
        self.cpu.note(Kind::Session, notice.clone());
        self.cpu.tell(notice);
        Ok(())
    }

    /// Tells how RAM differs from what it was.
    fn move_scene(&mut self, launcher: &dyn Launcher, recording: &Recording, is_ir: bool) -> Result<Option<String>> {
        let traits = Traits { may_compile: is_ir, is_ir, ..self.cpu.state.traits };
        let fresh = State::for_playing_again(Link::new(self.cpu.debugger.endpoint.clone()), traits);
        let old = std::mem::replace(&mut *self.cpu.state, fresh);
        let outcome = launcher.launch_beside(&self.cpu.call, is_ir).and_then(|()| {
            self.cpu.lifetime().begin()?;
            self.repeat_loosely(recording, 0, true)?;
            self.cpu.history().difference_from(recording)
        });
        launcher.choose(&self.cpu.call, outcome.is_ok());
        match outcome {
            Ok(_) => self.cpu.state.inherit(old),
            Err(_) => *self.cpu.state = old,
        }
        self.cpu.has_hooks = true;
        outcome
    }
}
