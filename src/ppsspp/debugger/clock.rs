//! A model of emulated time, since no release reports the vblank count.
//!
//! Asking PPSSPP the time can change it. The first question after each 2^32 cycles rounds its clock down to a whole
//! microsecond, and if that question is ours, the game's times depend on what was being debugged. So a run that is to be
//! repeated is timed in cycles, and `usec` is asked for only when the game has surely asked first.

use super::cpu_speed::Pll;
use serde::{Deserialize, Serialize};

pub const FRAME_USEC: f64 = 1_001_000.0 / 60.0;
const FIRST_MEGAHERTZ: f64 = 222.0;
pub(super) const VBLANK_USEC: f64 = 731.5;
/// PPSSPP's scan line, which is how finely a measured vblank is known.
pub(super) const LINE_USEC: f64 = 1_000_000.0 / 60.0 / 286.0;

/// How far a time may be off after it has been through whole cycles and whole microseconds.
pub(super) const ROUNDING_USEC: f64 = 2.0;
/// The game's system asks the time in every frame, so each rounding comes at most this many cycles after it was due.
const LATEST_ROUNDING: u64 = 12_000_000;
/// `ticks` is cut to 32 bits, and a condition must still hold for a while once it does.
const LONGEST_LEG: f64 = (1u64 << 31) as f64;

/// Vblanks are evenly spaced, but changing the CPU's speed shifts them, because the next one is scheduled in cycles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clock {
    /// A frame, and the time of the vblank that began it.
    anchor: (i64, f64),
    megahertz: f64,
    ticks: u64,
    usec: u64,
    /// The time from which the anchor should be measured again.
    doubtful_from: Option<u64>,
    #[serde(default)]
    pll: Pll,
    /// The cycle on which the emulator last set its clock. `None` if that is unknown, and time is then always asked for.
    #[serde(default)]
    set_at: Option<u64>,
    /// The cycle and the time that the emulator last told, if the present ones are reckoned from those.
    #[serde(default)]
    last_told: Option<(u64, u64)>,
}

impl Clock {
    /// `is_followed` if every change of speed since power-on will be seen.
    pub(super) fn new(is_followed: bool) -> Self {
        Self {
            anchor: (1, FRAME_USEC - VBLANK_USEC),
            megahertz: FIRST_MEGAHERTZ,
            ticks: 0,
            usec: 0,
            doubtful_from: None,
            pll: Pll::default(),
            set_at: is_followed.then_some(0),
            last_told: None,
        }
    }

    /// Whether asking for `usec` on this cycle is sure to change nothing, or the only way to know it.
    pub(super) fn may_ask(&self, ticks: u64) -> bool {
        let since = self.set_at.map_or(0, |set_at| ticks.saturating_sub(set_at));
        since & 0xFFFF_FFFF >= (since >> 32) * LATEST_ROUNDING
    }

    /// In place of `observe`, when the time may not be asked for.
    pub(super) fn reckon(&mut self, ticks: u64) {
        self.last_told.get_or_insert((self.ticks, self.usec));
        (self.usec, self.ticks) = (self.usec_at(ticks), ticks);
    }

    /// PPSSPP cuts `usec` to 32 bits, which wrap after 71 minutes.
    pub(super) fn observe(&mut self, ticks: u64, usec_low: u32) {
        let expected = self.usec_at(ticks);
        (self.ticks, self.usec) = self.last_told.take().unwrap_or((self.ticks, self.usec));
        let cycles = ticks.saturating_sub(self.ticks) as f64;
        let surprise = i64::from(usec_low.wrapping_sub(expected as u32) as i32);
        let usec = expected.checked_add_signed(surprise).unwrap_or(usec_low.into());
        let elapsed = usec.saturating_sub(self.usec) as f64;
        if surprise.abs() as f64 > 3.0 + elapsed / 2000.0 {
            self.doubtful_from.get_or_insert(usec);
            self.set_at = None;
            self.megahertz = (cycles / elapsed.max(1.0)).clamp(1.0, 1000.0);
        }
        self.ticks = ticks;
        self.usec = usec;
    }

    /// The game is about to ask for this speed. `sets_unchanged` if the emulator sets its clock even for the present one.
    pub(super) fn change_speed(&mut self, pll: Option<Pll>, wanted: u32, sets_unchanged: bool) {
        self.pll = pll.unwrap_or(self.pll);
        let Some(megahertz) = self.pll.megahertz_for(wanted).filter(|it| *it >= 1.0) else { return };
        let is_new = (megahertz - self.megahertz).abs() > 0.01;
        if is_new || sets_unchanged {
            self.set_at = self.set_at.and(Some(self.ticks));
        }
        if is_new {
            let next = self.frame() + 1;
            let vblank = self.usec as f64 + (self.start_of(next) - self.usec as f64) * self.megahertz / megahertz;
            self.anchor = (next as i64, vblank);
            (self.megahertz, self.last_told) = (megahertz, None);
            self.doubtful_from = Some((vblank + VBLANK_USEC / 2.0) as u64);
        }
    }

    /// A new program has the display and the CPU's speed begin as they do at power-on.
    pub(super) fn restart_display(&mut self) {
        let vblank = self.usec as f64 + FRAME_USEC - VBLANK_USEC;
        self.anchor = (self.frame() as i64 + 1, vblank);
        (self.megahertz, self.pll, self.set_at, self.last_told) = (FIRST_MEGAHERTZ, Pll::default(), None, None);
        self.doubtful_from = Some((vblank + VBLANK_USEC / 2.0) as u64);
    }

    pub(super) fn wants_measuring(&self) -> bool {
        self.doubtful_from.is_some_and(|from| self.usec >= from)
    }

    /// `line` counts from 1, so the anchor errs early: a stop just after a vblank is never counted before it.
    pub(super) fn measure(&mut self, line: Option<u32>) {
        self.doubtful_from = None;
        if let Some(line) = line {
            let vblank = self.usec as f64 - f64::from(line) * LINE_USEC - 1.0;
            self.anchor = (self.anchor.0 + ((vblank - self.anchor.1) / FRAME_USEC).round() as i64, vblank);
        }
    }

    pub fn frame(&self) -> u64 {
        self.frame_at(self.usec)
    }

    pub fn frame_at(&self, usec: u64) -> u64 {
        (self.anchor.0 + ((usec as f64 - self.anchor.1) / FRAME_USEC).floor() as i64).max(0) as u64
    }

    pub fn start_of(&self, frame: u64) -> f64 {
        self.anchor.1 + (frame as i64 - self.anchor.0) as f64 * FRAME_USEC
    }

    pub fn usec(&self) -> u64 {
        self.usec
    }

    pub(super) fn ticks(&self) -> u64 {
        self.ticks
    }

    pub(super) fn megahertz(&self) -> f64 {
        self.megahertz
    }

    pub(super) fn usec_at(&self, ticks: u64) -> u64 {
        let (told_ticks, told_usec) = self.last_told.unwrap_or((self.ticks, self.usec));
        told_usec + (ticks.saturating_sub(told_ticks) as f64 / self.megahertz) as u64
    }

    /// A breakpoint condition that holds from `usec` on, across a wrap too. It must be made anew when the speed changes,
    /// and for a time that is seconds away it may hold sooner.
    pub(super) fn reached(&self, usec: f64) -> String {
        if self.set_at.is_some() {
            let wait = ((usec - self.usec as f64).ceil() * self.megahertz).clamp(0.0, LONGEST_LEG).ceil() as u32;
            return format!("ticks - 0x{:X} >= 0x{wait:X}", self.ticks as u32);
        }
        let wait = (usec - self.usec as f64).clamp(0.0, f64::from(u32::MAX)).ceil() as u32;
        format!("usec - 0x{:X} >= 0x{wait:X}", self.usec as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_on_past_the_wrap_of_32_bits() {
        let mut clock = Clock::new(true);
        let usec = 5_000_000_000u64;
        clock.observe(usec * 222, usec as u32);
        assert_eq!((clock.usec(), clock.frame(), clock.wants_measuring()), (usec, 299_700, false));
    }

    #[test]
    fn the_time_is_reckoned_without_drift_where_asking_could_change_it() {
        let (mut clock, lap) = (Clock::new(true), 1 << 32);
        let ticks = [lap - 1, lap, lap + LATEST_ROUNDING, 2 * lap + LATEST_ROUNDING];
        assert_eq!(ticks.map(|ticks| clock.may_ask(ticks)), [true, false, true, false]);
        (0..10_000).for_each(|stop| clock.reckon(lap + 333 * stop));
        assert_eq!(clock.usec(), (lap + 333 * 9999) / 222);
    }

    #[test]
    fn an_unannounced_change_of_speed_is_noticed() {
        let mut clock = Clock::new(true);
        clock.observe(333_000_000, 1_000_000);
        assert!(clock.wants_measuring());
    }
}
