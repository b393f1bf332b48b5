//! Brings a game back after headless PPSSPP 1.20 has quit by accident.
//!
//! Its main loop reads the CPU's state twice, and ends if a resume lands between the two reads. No request avoids
//! that, so the emulator is launched again and the journal is played up to the stop that it was resumed from.

use super::events::Kind;
use super::taps::Taps;
use super::{Clock, Cpu, State, Stop, Tapped};
use crate::call::Call;
use crate::error::{Code, Error, Result};
use crate::ppsspp::Link;
use std::time::{Duration, Instant};

/// An exit that comes later than this after a resume, in either kind of time, is the game's own.
const SOON: Duration = Duration::from_secs(2);
const SOON_CYCLES: u64 = 10_000;
/// The replay may have this long even if the call has less.
const LEAST_TIME: Duration = Duration::from_secs(20);

/// Whoever launched the emulator.
pub trait Launcher: Send + Sync {
    /// If the emulator has ended by itself and can begin as it did before, launches it and gives the date to set.
    fn relaunch(&self, call: &Call) -> Option<u32>;
    fn end(&self);
}

/// Where the CPU stood when it was resumed.
pub(super) struct Departure {
    stop: Stop,
    clock: Clock,
    journalled: usize,
    at: Instant,
}

#[derive(Default)]
pub(super) struct Recovery {
    pub departure: Option<Departure>,
    pub furthest_ticks: u64,
    /// While the journal is played nobody may visit, and nothing is news.
    pub is_under_way: bool,
    /// A second exit from the same stop is the game's own.
    last_ticks: Option<u64>,
}

impl State {
    pub(super) fn may_have_quit_by_accident(&self) -> bool {
        let (traits, recovery) = (self.traits, &self.recovery);
        let has_race = traits.is_headless && !traits.has_cpu_queue;
        let is_repeatable = !traits.may_compile && self.journal.is_whole();
        let is_recent = |departure: &Departure| {
            departure.at.elapsed() < SOON
                && recovery.furthest_ticks < departure.stop.ticks + SOON_CYCLES
                && recovery.last_ticks != Some(departure.stop.ticks)
        };
        has_race && is_repeatable && recovery.departure.as_ref().is_some_and(is_recent)
    }
}

impl Cpu<'_> {
    /// To be kept just before the CPU is resumed.
    pub(super) fn departure(&self) -> Option<Departure> {
        let State { stop, clock, journal, .. } = &*self.state;
        Some(Departure { stop: stop.clone()?, clock: clock.clone(), journalled: journal.len(), at: Instant::now() })
    }

    /// Does `work`, which resumes the CPU, and does it again if the emulator had to be brought back.
    pub(super) fn recovering<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        work(self).or_else(|error| self.recover(error).and_then(|()| work(self)))
    }

    /// Leaves the CPU stopped where it was last resumed, or gives the error back.
    pub(super) fn recover(&mut self, error: Error) -> Result<()> {
        let is_accident = error.code != Code::Cancelled && self.state.may_have_quit_by_accident();
        let departure = self.state.recovery.departure.take().filter(|_| is_accident);
        let Some((departure, launcher)) = departure.zip(self.debugger.launcher.as_deref()) else { return Err(error) };
        let Some(date) = launcher.relaunch(&self.call) else { return Err(error) };

        let patient = Call::new(self.call.time_left().max(LEAST_TIME));
        let (call, resumes) = (std::mem::replace(&mut self.call, patient), self.resumes);
        let mut fresh = State::new(Link::new(self.debugger.endpoint.clone()), self.state.traits);
        (fresh.taps, fresh.recovery.is_under_way) = (Taps::new(Tapped::default()), true);
        let lost = std::mem::replace(&mut *self.state, fresh);
        let outcome = self.play_again(&lost, &departure, date);
        (self.call, self.resumes) = (call, resumes);

        let state = &mut *self.state;
        (state.breakpoints.entries, state.taps, state.pad) = (lost.breakpoints.entries, lost.taps, lost.pad);
        state.recovery = Recovery {
            is_under_way: lost.recovery.is_under_way,
            last_ticks: Some(departure.stop.ticks),
            ..Default::default()
        };
        if let Err(failure) = outcome {
            launcher.end();
            self.link().close();
            bail!(SessionExpired, "the emulator quit as it was resumed, and the scene is lost: {}", failure.cause);
        }
        let notice = format!(
            "PPSSPP quit as it was resumed, which its headless 1.20 rarely does. It was launched again and played \
             back to the same cycle of frame {}.",
            departure.stop.frame
        );
        self.note(Kind::Session, notice.clone());
        self.state.debts.notices = lost.debts.notices;
        self.state.debts.notices.extend((!lost.recovery.is_under_way).then_some(notice));
        self.arm(&[])
    }

    fn play_again(&mut self, lost: &State, departure: &Departure, date: u32) -> Result<()> {
        self.await_entry(|_| true)?;
        self.set_date(date)?;
        self.play(lost.journal.first(departure.journalled), (&departure.stop).into(), &departure.clock)?;
        self.layout()?;
        let accessed = departure.stop.accessed;
        self.state.stop.iter_mut().for_each(|stop| (stop.reason, stop.accessed) = (departure.stop.reason, accessed));
        Ok(())
    }
}
