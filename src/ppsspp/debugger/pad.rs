//! The pad. PPSSPP's own timed press counts host time and stays down if the client leaves.

use super::frames::Frames;
use super::journal::Act;
use super::pad_tap::{PATIENCE_FRAMES, Unread};
use super::{Reason, Stop};
use crate::error::Result;
use crate::ppsspp::link::events as ev;
use std::collections::BTreeSet;

const CENTRE: (u8, u8) = (128, 128);
const LONGEST_WAIT_FOR_A_READ: u32 = 60;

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

facet! {
    /// The buttons and the stick.
    Controls, pub fn controls
}

impl Controls<'_, '_> {
    pub fn hold_buttons(&mut self, buttons: BTreeSet<String>) -> Result<()> {
        self.cpu.state.pad.held = buttons;
        self.send_buttons()
    }

    /// Without the stops that would tell when the game has read them.
    pub(super) fn hold_buttons_unfollowed(&mut self, buttons: BTreeSet<String>) -> Result<()> {
        self.cpu.state.pad.held = buttons;
        self.send_changes().map(drop)
    }

    pub(super) fn end_press(&mut self) -> Result<()> {
        if self.cpu.state.pad.pressed.take().is_some() { self.send_buttons() } else { Ok(()) }
    }

    /// From 0 to 255, with 255 to the right and up.
    pub fn move_stick(&mut self, x: u8, y: u8) -> Result<()> {
        self.cpu.history().record(Act::Stick { x, y })?;
        self.cpu.state.pad.stick = Some((x, y)).filter(|stick| *stick != CENTRE);
        self.send_stick((x, y))
    }

    fn send_stick(&mut self, (x, y): (u8, u8)) -> Result<()> {
        // PPSSPP rounds up, so aim just below each step.
        let axis = |level: u8| ((f64::from(level) - 127.75) / 127.5).max(-1.0);
        let from_top = if y == CENTRE.1 { CENTRE.1 } else { 255 - y };
        self.cpu.link().ask(&ev::InputAnalogSend { x: axis(x), y: -axis(from_top), stick: None }).map(drop)
    }

    fn send_buttons(&mut self) -> Result<()> {
        self.send_changes()?.map_or(Ok(()), |[new, gone]| self.cpu.taps().expect_samples(&new, &gone))
    }

    /// The buttons that went down and those that went up, if any did.
    fn send_changes(&mut self) -> Result<Option<[Vec<String>; 2]>> {
        let pad = &self.cpu.state.pad;
        let wanted: BTreeSet<String> = pad.held.iter().chain(&pad.pressed).cloned().collect();
        if wanted == pad.down {
            return Ok(None);
        }
        self.cpu.history().record(Act::Buttons { down: wanted.clone() })?;
        let frame = self.cpu.state.clock.frame();
        let pad = &mut self.cpu.state.pad;
        let (new, gone): (Vec<_>, Vec<_>) =
            wanted.symmetric_difference(&pad.down).cloned().partition(|button| wanted.contains(button));
        if pad.released.0 != frame {
            pad.released = (frame, BTreeSet::new());
        }
        pad.released.1.extend(gone.iter().cloned());
        pad.ever_down.extend(new.iter().cloned());
        let buttons = new.iter().chain(&gone).map(|button| (button.clone(), wanted.contains(button))).collect();
        self.cpu.link().ask(&ev::InputButtonsSend { buttons })?;
        self.cpu.state.pad.down = wanted;
        Ok(Some([new, gone]))
    }

    /// After a new connection, when any request of the old one may have been lost.
    pub(super) fn resend_pad(&mut self) -> Result<()> {
        self.cpu.state.taps.forget_pad_reads();
        let pad = &mut self.cpu.state.pad;
        pad.down = pad.held.clone();
        let buttons = pad.ever_down.iter().map(|button| (button.clone(), pad.held.contains(button))).collect();
        self.cpu.link().ask(&ev::InputButtonsSend { buttons })?;
        self.cpu.state.pad.stick.map_or(Ok(()), |stick| self.send_stick(stick))
    }

    /// After the emulated system has started again, and forgotten the pad.
    pub(super) fn press_again(&mut self) -> Result<()> {
        let buttons = self.cpu.state.pad.down.iter().map(|button| (button.clone(), true)).collect();
        self.cpu.link().ask(&ev::InputButtonsSend { buttons })?;
        self.cpu.state.pad.stick.map_or(Ok(()), |stick| self.send_stick(stick))
    }

    pub(super) fn release_pad(&mut self) -> Result<()> {
        self.cpu.state.pad.held.clear();
        self.cpu.state.pad.stick = self.cpu.state.pad.stick.map(|_| CENTRE);
        self.resend_pad()
    }
}

pub struct Press {
    pub stop: Stop,
    /// How long the button was down.
    pub frames: u32,
    /// Whether the game read the pad meanwhile and found it down. `None` for a button that games cannot read.
    pub was_read: Option<bool>,
}

impl Frames<'_, '_> {
    /// Holds a button for `frames`, or without that until the game has read it.
    pub fn press(&mut self, button: &str, frames: Option<u32>) -> Result<Press> {
        if self.cpu.state.pad.held.contains(button) {
            self.cpu
                .call
                .notice(format!("{button} is held already, so the game sees no new press. Let go of it first."));
        }
        let began = self.frame()?;
        // Two presses are one to a game that has not seen the button up between them.
        let (frame, released) = &self.cpu.state.pad.released;
        let gap = u32::from(*frame == began && released.contains(button));
        let stop = self.advance_while(gap, |unread| frames.is_none() && unread.has_release(button))?;
        if stop.reason != Reason::Frames {
            return Ok(Press { stop, frames: 0, was_read: None });
        }
        let first = self.frame()?;
        self.cpu.state.pad.pressed = Some(button.into());
        self.cpu.controls().send_buttons()?;
        let is_followed = self.cpu.state.taps.unread.has_press(button);
        let stop = self.advance_while(frames.unwrap_or(1), |unread| frames.is_none() && unread.has_press(button))?;
        let frames = stop.frame.saturating_sub(first);
        let was_read = Some(!self.cpu.state.taps.unread.has_press(button));
        self.cpu.controls().end_press()?;
        // Past its patience the tap has given up, and cannot tell.
        Ok(Press {
            stop,
            frames: frames as u32,
            was_read: was_read.filter(|_| is_followed && frames <= PATIENCE_FRAMES),
        })
    }

    /// Runs `least` frames, and then on for as long as the game is yet to see something.
    fn advance_while(&mut self, least: u32, is_unseen: impl Fn(&Unread) -> bool) -> Result<Stop> {
        let mut stop = self.advance(least)?;
        for _ in least..LONGEST_WAIT_FOR_A_READ {
            if stop.reason != Reason::Frames || !is_unseen(&self.cpu.state.taps.unread) {
                break;
            }
            stop = self.advance(1)?;
        }
        Ok(stop)
    }
}
