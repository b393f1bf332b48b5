//! Moves a scene to the interpreter, for an emulator whose compiled code cannot be watched.
//!
//! No request changes the core. So a second emulator plays the journal, and takes over only if it gets there.

use super::events::Kind;
use super::playback::Playback;
use super::{Reason, State, Traits};
use crate::error::{Code, Result};
use crate::ppsspp::link::Link;

const BY_HAND: &str =
    "The session is as it was. Save a checkpoint, restore it with for_watches and background, and call again.";

impl Playback<'_, '_> {
    /// Makes sure that watches will see the CPU's loads and stores.
    pub fn allow_watches(&mut self) -> Result<()> {
        let traits = self.cpu.state.traits;
        let Some(launcher) = self.cpu.debugger.launcher.as_deref().filter(|_| traits.is_blind()) else { return Ok(()) };
        let cannot = |why: &str| {
            error!(BreakpointError, "this PPSSPP sees memory accesses only on its slow interpreter, and {why}")
        };
        let recording = self.cpu.history().recording().map_err(|error| match error.code {
            Code::CheckpointUnavailable => cannot(&error.cause).then("Start the session with core interpreter."),
            _ => error,
        })?;
        let (reason, resumes) = (self.cpu.stop()?.reason, std::mem::take(&mut self.cpu.resumes));
        let link = Link::new(self.cpu.debugger.endpoint.clone());
        let fresh = State::for_playing_again(link, Traits { may_compile: false, ..traits });
        let compiled = std::mem::replace(&mut *self.cpu.state, fresh);
        let outcome = launcher.launch_interpreter(&self.cpu.call).and_then(|()| {
            self.cpu.lifetime().begin()?;
            self.repeat_loosely(&recording, 0, true)?;
            self.cpu.history().difference_from(&recording)
        });
        launcher.choose(&self.cpu.call, outcome.is_ok());
        self.cpu.resumes = resumes;
        let difference = match outcome {
            Ok(difference) => difference,
            Err(error) => {
                *self.cpu.state = compiled;
                self.cpu.call.check_cancelled()?;
                return Err(
                    cannot(&format!("the scene could not be played again there: {}", error.cause)).then(BY_HAND)
                );
            }
        };
        self.cpu.state.inherit(compiled);
        self.cpu.has_hooks = true;
        self.cpu.set_reason(if self.cpu.state.stop.as_ref().is_some_and(|it| it.pc == recording.end.pc) {
            reason
        } else {
            Reason::Pause
        });
        let notice = format!(
            "This PPSSPP sees memory accesses only on its interpreter, so the game was played again there to frame {}, \
             and is slower until it is reset with no watch set. {}.",
            self.cpu.stop()?.frame,
            difference.unwrap_or("RAM is the same".into())
        );
        self.cpu.note(Kind::Session, notice.clone());
        self.cpu.tell(notice);
        Ok(())
    }
}
