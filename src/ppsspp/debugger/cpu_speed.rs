//! The speed that PPSSPP gives the CPU when a game asks for one, which is seldom just that.

use serde::{Deserialize, Serialize};

/// The oscillator, in hertz. The CPU runs at a whole number of 511ths of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Pll(u32);

impl Default for Pll {
    fn default() -> Self {
        Self(222_000_000)
    }
}

impl Pll {
    /// For the three speeds of `scePowerSetClockFrequency`. `None` if it refuses them.
    pub fn set_for([pll, cpu, bus]: [u32; 3]) -> Option<Self> {
        let steps = [(190, 190_285_721), (222, 222_000_000), (266, 266_399_994), (333, 333_000_000)];
        let step = steps.into_iter().find(|(most, _)| pll <= *most);
        step.filter(|_| pll >= 19 && (1..=pll).contains(&cpu) && (1..=166).contains(&bus)).map(|(_, hertz)| Self(hertz))
    }

    /// `None` if the call is refused.
    pub fn megahertz_for(self, wanted: u32) -> Option<f64> {
        let step = f64::from(self.0) / 511e6;
        match wanted {
            222 | 333 if self.0 >= wanted * 1_000_000 => Some(wanted.into()),
            1..=333 => Some(((f64::from(wanted) / step).ceil() - 1.0) * step),
            _ => None,
        }
    }
}
