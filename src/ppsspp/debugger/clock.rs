//! A model of emulated time, since no release reports the vblank count.

use serde::{Deserialize, Serialize};

pub const FRAME_USEC: f64 = 1_001_000.0 / 60.0;
pub(super) const VBLANK_USEC: f64 = 731.5;
/// PPSSPP's scan line, which is how finely a measured vblank is known.
pub(super) const LINE_USEC: f64 = 1_000_000.0 / 60.0 / 286.0;

/// How far a time may be off after it has been through whole cycles and whole microseconds.
pub(super) const ROUNDING_USEC: f64 = 2.0;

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
}

impl Default for Clock {
    fn default() -> Self {
        Self { anchor: (1, FRAME_USEC - VBLANK_USEC), megahertz: 222.0, ticks: 0, usec: 0, doubtful_from: None }
    }
}

impl Clock {
    /// PPSSPP cuts `usec` to 32 bits, which wrap after 71 minutes.
    pub(super) fn observe(&mut self, ticks: u64, usec_low: u32) {
        let cycles = ticks.saturating_sub(self.ticks) as f64;
        let expected = self.usec_at(ticks);
        let surprise = i64::from(usec_low.wrapping_sub(expected as u32) as i32);
        let usec = expected.checked_add_signed(surprise).unwrap_or(usec_low.into());
        let elapsed = usec.saturating_sub(self.usec) as f64;
        if surprise.abs() as f64 > 3.0 + elapsed / 2000.0 {
            self.doubtful_from.get_or_insert(usec);
            self.megahertz = (cycles / elapsed.max(1.0)).clamp(1.0, 1000.0);
        }
        self.ticks = ticks;
        self.usec = usec;
    }

    /// The game is about to set this speed.
    pub(super) fn change_speed(&mut self, megahertz: f64) {
        let next = self.frame() + 1;
        let vblank = self.usec as f64 + (self.start_of(next) - self.usec as f64) * self.megahertz / megahertz;
        if (megahertz - self.megahertz).abs() > 0.5 {
            self.anchor = (next as i64, vblank);
            self.megahertz = megahertz;
            self.doubtful_from = Some((vblank + VBLANK_USEC / 2.0) as u64);
        }
    }

    /// A new program has the display and the CPU's speed begin as they do at power-on.
    pub(super) fn restart_display(&mut self) {
        let vblank = self.usec as f64 + FRAME_USEC - VBLANK_USEC;
        self.anchor = (self.frame() as i64 + 1, vblank);
        self.megahertz = Self::default().megahertz;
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
        self.usec + (ticks.saturating_sub(self.ticks) as f64 / self.megahertz) as u64
    }

    /// A breakpoint condition that holds from `usec` on, across a wrap too.
    pub(super) fn reached(&self, usec: f64) -> String {
        let wait = (usec - self.usec as f64).clamp(0.0, f64::from(u32::MAX)).ceil() as u32;
        format!("usec - 0x{:X} >= 0x{wait:X}", self.usec as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_on_past_the_wrap_of_32_bits() {
        let mut clock = Clock::default();
        let usec = 5_000_000_000u64;
        clock.observe(usec * 222, usec as u32);
        assert_eq!((clock.usec(), clock.frame(), clock.wants_measuring()), (usec, 299_700, false));
    }

    #[test]
    fn an_unannounced_change_of_speed_is_noticed() {
        let mut clock = Clock::default();
        clock.observe(333_000_000, 1_000_000);
        assert!(clock.wants_measuring());
    }
}
