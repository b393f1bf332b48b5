//! A paused PPSSPP spins, so one that nobody uses is suspended until the next call.

use super::{Debugger, State};
use std::time::{Duration, Instant};

const AFTER: Duration = Duration::from_secs(2);
/// An emulator that a person or another program may turn to gets a moment this often.
const STIR_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Dozing {
    used_at: Instant,
    asleep_since: Option<Instant>,
}

impl Default for Dozing {
    fn default() -> Self {
        Self { used_at: Instant::now(), asleep_since: None }
    }
}

impl Dozing {
    pub fn note_use(&mut self) {
        self.used_at = Instant::now();
    }
}

impl Debugger {
    /// For the monitor, between calls.
    pub(super) fn doze(&self, state: &mut State) {
        let Some(launcher) = &self.launcher else { return };
        match state.dozing.asleep_since {
            None if state.stop.is_some() && state.dozing.used_at.elapsed() > AFTER => {
                launcher.suspend(true);
                state.dozing.asleep_since = Some(Instant::now());
            }
            Some(since) if since.elapsed() > STIR_EVERY && launcher.has_other_users() => self.wake(state),
            _ => {}
        }
    }

    pub(super) fn wake(&self, state: &mut State) {
        if state.dozing.asleep_since.take().is_some() {
            self.launcher.iter().for_each(|launcher| launcher.suspend(false));
        }
    }
}
