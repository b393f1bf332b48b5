//! The pad. PPSSPP's own timed press counts host time and stays down if the client leaves.

use super::journal::Act;
use super::{Cpu, Reason, Stop};
use crate::error::Result;
use crate::ppsspp::link::events as ev;
use std::collections::BTreeSet;

const CENTRE: (u8, u8) = (128, 128);

#[derive(Default)]
pub(super) struct Pad {
    held: BTreeSet<String>,
    /// Down for the current lease only.
    pressed: Option<String>,
    /// What the emulator was last told.
    down: BTreeSet<String>,
    ever_down: BTreeSet<String>,
    /// Buttons that went up in this frame, which the game cannot have seen yet.
    released: (u64, BTreeSet<String>),
    stick: Option<(u8, u8)>,
}

impl Pad {
    pub fn has_pressed(&self, button: &str) -> bool {
        self.ever_down.contains(button)
    }
}

impl Cpu<'_> {
    pub fn hold_buttons(&mut self, buttons: BTreeSet<String>) -> Result<()> {
        self.state.pad.held = buttons;
        self.send_buttons()
    }

    /// The stop, and how many frames the button was down.
    pub fn press(&mut self, button: &str, frames: u32) -> Result<(Stop, u32)> {
        let frame = self.frame()?;
        // Two presses with no frame between them would be one to the game.
        if self.state.pad.released.0 == frame && self.state.pad.released.1.contains(button) {
            let stop = self.advance(1)?;
            if stop.reason != Reason::Frames {
                return Ok((stop, 0));
            }
        }
        let first = self.frame()?;
        self.state.pad.pressed = Some(button.into());
        self.send_buttons()?;
        let stop = self.advance(frames)?;
        self.end_press()?;
        let frames = stop.frame.saturating_sub(first) as u32;
        Ok((stop, frames))
    }

    pub(super) fn end_press(&mut self) -> Result<()> {
        if self.state.pad.pressed.take().is_some() { self.send_buttons() } else { Ok(()) }
    }

    /// From 0 to 255, with 255 to the right and up.
    pub fn move_stick(&mut self, x: u8, y: u8) -> Result<()> {
        self.record(Act::Stick { x, y })?;
        self.state.pad.stick = Some((x, y)).filter(|stick| *stick != CENTRE);
        self.send_stick((x, y))
    }

    fn send_stick(&mut self, (x, y): (u8, u8)) -> Result<()> {
        // PPSSPP rounds up, so aim just below each step.
        let axis = |level: u8| ((f64::from(level) - 127.75) / 127.5).max(-1.0);
        let from_top = if y == CENTRE.1 { CENTRE.1 } else { 255 - y };
        self.link().ask(&ev::InputAnalogSend { x: axis(x), y: -axis(from_top), stick: None }).map(drop)
    }

    fn send_buttons(&mut self) -> Result<()> {
        let pad = &self.state.pad;
        let wanted: BTreeSet<String> = pad.held.iter().chain(&pad.pressed).cloned().collect();
        if wanted == pad.down {
            return Ok(());
        }
        self.record(Act::Buttons { down: wanted.clone() })?;
        let (frame, pad) = (self.state.clock.frame(), &mut self.state.pad);
        let (new, gone): (Vec<_>, Vec<_>) =
            wanted.symmetric_difference(&pad.down).cloned().partition(|button| wanted.contains(button));
        if pad.released.0 != frame {
            pad.released = (frame, BTreeSet::new());
        }
        pad.released.1.extend(gone.iter().cloned());
        pad.ever_down.extend(new.iter().cloned());
        let buttons = new.iter().chain(&gone).map(|button| (button.clone(), wanted.contains(button))).collect();
        self.link().ask(&ev::InputButtonsSend { buttons })?;
        self.state.pad.down = wanted;
        self.expect_samples(&new, &gone)
    }

    /// After a new connection, when any request of the old one may have been lost.
    pub(super) fn resend_pad(&mut self) -> Result<()> {
        let pad = &mut self.state.pad;
        pad.down = pad.held.clone();
        let buttons = pad.ever_down.iter().map(|button| (button.clone(), pad.held.contains(button))).collect();
        self.link().ask(&ev::InputButtonsSend { buttons })?;
        self.state.pad.stick.map_or(Ok(()), |stick| self.send_stick(stick))
    }

    pub(super) fn release_pad(&mut self) -> Result<()> {
        self.state.pad.held.clear();
        self.state.pad.stick = self.state.pad.stick.map(|_| CENTRE);
        self.resend_pad()
    }
}
