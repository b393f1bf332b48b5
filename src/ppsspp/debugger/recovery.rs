//! Keeps headless PPSSPP 1.20 from quitting by accident, and brings the game back if it has.
//!
//! Its main loop reads the CPU's state twice, and ends if a resume lands between the two reads. No request avoids
//! that, so its thread is held elsewhere meanwhile. Where it cannot be held, the emulator is launched again and the
//! journal is played up to the stop that it was resumed from.

use super::events::Kind;
use super::taps::Taps;
use super::{Clock, Cpu, State, Stop, Tapped, Traits};
use crate::error::{Code, Result};
use crate::ppsspp::link::{Link, events as ev};
use std::time::Duration;

/// A game that ran further than this before the emulator ended has quit by itself. It leaves room for a system call.
const STILL_CYCLES: u64 = 10_000;
/// The replay may have this long even if the call has less.
const LEAST_TIME: Duration = Duration::from_secs(20);
/// A resume may need a lock that the held thread has.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

/// Where the CPU stood when it was resumed.
struct Departure {
    stop: Stop,
    clock: Clock,
    journalled: usize,
}

#[derive(Default)]
pub(super) struct Recovery {
    /// The latest time that the emulator has reported.
    pub furthest_ticks: u64,
    /// While the journal is played nobody may visit, and nothing is news.
    pub is_under_way: bool,
}

impl State {
    pub(super) fn may_quit_on_resume(&self) -> bool {
        self.traits.is_headless && !self.traits.has_cpu_queue
    }

    /// `None` if there would be no need to return here, or no way.
    fn departure(&self) -> Option<Departure> {
        let stop = self.stop.clone().filter(|_| self.may_quit_on_resume() && self.journal.is_whole())?;
        Some(Departure { stop, clock: self.clock.clone(), journalled: self.journal.len() })
    }

    /// For a run that is played again unseen.
    pub(super) fn for_playing_again(link: Link, traits: Traits) -> Self {
        let recovery = Recovery { is_under_way: true, ..Default::default() };
        Self { taps: Taps::new(Tapped::default()), recovery, ..Self::new(link, traits) }
    }

    /// Takes over what the emulator never knew.
    pub(super) fn inherit(&mut self, lost: Self) {
        self.breakpoints.entries = lost.breakpoints.entries;
        self.taps = lost.taps;
        self.pad = lost.pad;
        self.debts.notices = lost.debts.notices;
        self.recovery.is_under_way = lost.recovery.is_under_way;
    }
}

facet! {
    /// Resumes the emulator, and brings it back if it quits at that.
    Recoverer, pub(super) fn recoverer
}

impl Recoverer<'_, '_> {
    /// Does not wait for the CPU to move.
    pub(super) fn resume(&mut self) {
        let launcher = self.cpu.debugger.launcher.as_deref().filter(|_| self.cpu.state.may_quit_on_resume());
        let held = launcher.and_then(|launcher| launcher.hold_main_thread());
        self.cpu.link().send(&ev::CpuResume {});
        if held.is_some() {
            self.cpu.link().catch_up(LONGEST_HOLD);
        }
    }

    /// Does `work`, which resumes the stopped CPU, and does it again if the emulator had to be brought back.
    pub(super) fn recovering<T>(&mut self, mut work: impl FnMut(&mut Cpu<'_>) -> Result<T>) -> Result<T> {
        let departure = self.cpu.state.departure();
        let outcome = work(self.cpu);
        let (Err(error), Some(departure), Some(launcher)) =
            (&outcome, departure, self.cpu.debugger.launcher.as_deref())
        else {
            return outcome;
        };
        let has_moved = self.cpu.state.recovery.furthest_ticks > departure.stop.ticks + STILL_CYCLES;
        if has_moved || error.code == Code::Cancelled {
            return outcome;
        }
        if !launcher.relaunch(&self.cpu.call) {
            return outcome;
        }
        if let Err(failure) = self.return_to(&departure) {
            launcher.end();
            self.cpu.link().close();
            bail!(SessionExpired, "the emulator quit as it was resumed, and the scene is lost: {}", failure.cause);
        }
        // If it quits here again, that is the game's own doing and no news of ours.
        let result = work(self.cpu)?;
        self.announce(departure.stop.frame);
        Ok(result)
    }

    fn return_to(&mut self, departure: &Departure) -> Result<()> {
        let fresh = State::for_playing_again(Link::new(self.cpu.debugger.endpoint.clone()), self.cpu.state.traits);
        let lost = std::mem::replace(&mut *self.cpu.state, fresh);
        let call = self.cpu.call.clone();
        let resumes = self.cpu.resumes;
        self.cpu.call = call.for_at_least(LEAST_TIME);
        self.cpu.resumes = false;
        let outcome = self.play_again(&lost, departure);
        self.cpu.call = call;
        self.cpu.resumes = resumes;
        self.cpu.state.inherit(lost);
        outcome
    }

    fn play_again(&mut self, lost: &State, departure: &Departure) -> Result<()> {
        self.cpu.lifetime().begin()?;
        self.cpu.playback().play(
            lost.journal.first(departure.journalled),
            (&departure.stop).into(),
            &departure.clock,
        )?;
        self.cpu.modules().layout()?;
        if let Some(stop) = &mut self.cpu.state.stop {
            stop.reason = departure.stop.reason;
            stop.accessed = departure.stop.accessed;
            stop.is_for_slot = departure.stop.is_for_slot;
            stop.past_access.clone_from(&departure.stop.past_access);
        }
        Ok(())
    }

    fn announce(&mut self, frame: u64) {
        let notice = format!(
            "PPSSPP quit as it was resumed, which its headless 1.20 rarely does. It was launched again and played \
             back to the same place in frame {frame}; RAM could not be compared."
        );
        self.cpu.note(Kind::Session, notice.clone());
        self.cpu.tell(notice);
    }
}
