//! Follows the game's reads of the pad, to know when it has seen a button go down or up.

use super::Stop;
use super::clock::VBLANK_USEC;
use super::events::Kind;
use super::taps::{OpenCall, Tapping};
use crate::bytes::u32_at;
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::BUTTONS;
use crate::psp::mips::V0;
use std::collections::BTreeMap;

const WAITING_FOR_PAD: i64 = 15;
/// A press or a release that the game has not seen after this many frames is given up on.
pub(super) const PATIENCE_FRAMES: u64 = 120;

#[derive(Default)]
pub(super) struct Unread {
    /// Buttons whose press the game has yet to see: the frame they went down, and the one they went up.
    presses: BTreeMap<String, (u64, Option<u64>)>,
    /// Buttons that it still takes to be down, and the frame they went up.
    releases: BTreeMap<String, u64>,
    /// A condition that holds from the pad's next sample on. A game may peek thousands of times before that.
    next_sample: Option<String>,
}

/// The system's dialogs read the pad themselves.
fn is_dialog_update(name: &str) -> bool {
    name.starts_with("sceUtility") && name.ends_with("Update")
}

pub(super) fn is_pad_read(name: &str) -> bool {
    name.starts_with("sceCtrlRead") || name.starts_with("sceCtrlPeek")
}

impl Unread {
    pub fn follows(&self, name: &str) -> bool {
        !(self.presses.is_empty() && self.releases.is_empty()) && (is_pad_read(name) || is_dialog_update(name))
    }

    pub fn condition(&self, name: &str) -> Option<&str> {
        self.next_sample.as_deref().filter(|_| is_pad_read(name) && !name.starts_with("sceCtrlReadBuffer"))
    }

    pub fn forget_next_sample(&mut self) {
        self.next_sample = None;
    }

    pub fn has_presses(&self) -> bool {
        !self.presses.is_empty()
    }

    pub fn has_press(&self, button: &str) -> bool {
        self.presses.contains_key(button)
    }

    pub fn has_release(&self, button: &str) -> bool {
        self.releases.contains_key(button)
    }
}

impl Tapping<'_, '_> {
    pub(super) fn expect_samples(&mut self, pressed: &[String], released: &[String]) -> Result<()> {
        let frame = self.cpu.state.clock.frame();
        self.cpu.has_hooks = true;
        let unread = &mut self.cpu.state.taps.unread;
        let is_sampled = |button: &&String| BUTTONS.contains(&button.as_str());
        for button in released.iter().filter(is_sampled) {
            match unread.presses.get_mut(button) {
                Some((_, up)) => *up = Some(frame),
                None => _ = unread.releases.insert(button.clone(), frame),
            }
        }
        unread.releases.retain(|button, _| !pressed.contains(button));
        unread.presses.extend(pressed.iter().filter(is_sampled).map(|button| (button.clone(), (frame, None))));
        unread.next_sample = None;
        self.cpu.modules().layout()?;
        // A thread that already waits for the pad gets the next sample, though we did not see its call.
        for thread in self.cpu.context().threads()?.iter().filter(|thread| thread.wait_type == WAITING_FOR_PAD) {
            self.cpu.state.taps.calls.retain(|call| call.thread != thread.id);
            self.cpu.state.taps.calls.push(OpenCall {
                name: "sceCtrlReadBuffer".into(),
                arguments: [0; 4],
                path: String::new(),
                thread: thread.id,
                returns_to: RamAddress(thread.pc),
            });
        }
        Ok(())
    }

    /// True if `import` is a call whose meaning for the pad is now dealt with.
    pub(super) fn serve_pad_tap(&mut self, stop: &Stop, import: Option<&str>) -> bool {
        let unread = &mut self.cpu.state.taps.unread;
        unread.releases.retain(|_, up| stop.frame <= *up + PATIENCE_FRAMES);
        let is_missed = |_: &String, (down, up): &mut (u64, Option<u64>)| {
            stop.frame > up.map_or(*down + PATIENCE_FRAMES, |up| up + 2)
        };
        for (button, (down, _)) in Vec::from_iter(unread.presses.extract_if(.., is_missed)) {
            self.cpu.note(Kind::Input, format!("{button}, pressed in frame {down}, was not sampled by the game"));
        }
        let Some(name) = import.filter(|name| is_dialog_update(name)) else { return false };
        // It reads the sample of the last vblank's end.
        let sampled = self.cpu.state.clock.frame_at(stop.usec.saturating_sub(VBLANK_USEC as u64));
        let unread = &mut self.cpu.state.taps.unread;
        unread.releases.retain(|_, up| *up >= sampled);
        let seen = unread.presses.iter().filter(|(_, (down, _))| *down < sampled).map(|(button, _)| button.clone());
        seen.collect::<Vec<_>>().iter().for_each(|button| self.note_sampled(button, name));
        true
    }

    pub(super) fn finish_pad_read(&mut self, call: &OpenCall) -> Result<()> {
        let buffer = RamAddress(call.arguments[0]);
        // The buttons that the game was told of as down, and as up.
        let (down, up) = if buffer.0 == 0 {
            (!0, !0)
        } else if call.name.ends_with("Latch") {
            let latch = self.cpu.memory().read_up_to(buffer, 16)?;
            (u32_at(&latch, 8).unwrap_or(0), u32_at(&latch, 12).unwrap_or(0))
        } else {
            let count = self.cpu.context().registers()?.general[V0].min(64);
            let samples = self.cpu.memory().read_up_to(buffer, 16 * count)?;
            let buttons = samples.chunks(16).filter_map(|sample| u32_at(sample, 4));
            let buttons = buttons.map(|bits| if call.name.ends_with("Negative") { !bits } else { bits });
            buttons.fold((0, 0), |(down, _), bits| (down | bits, !bits))
        };
        for (bit, button) in BUTTONS.iter().enumerate() {
            if down >> bit & 1 == 1 {
                self.note_sampled(button, &call.name);
            }
            if up >> bit & 1 == 1 {
                self.cpu.state.taps.unread.releases.remove(*button);
            }
        }
        let clock = &self.cpu.state.clock;
        let next = clock.frame_at(clock.usec().saturating_sub(VBLANK_USEC as u64)) + 1;
        self.cpu.state.taps.unread.next_sample = Some(clock.reached(clock.start_of(next)));
        Ok(())
    }

    fn note_sampled(&mut self, button: &str, call: &str) {
        if let Some((down, up)) = self.cpu.state.taps.unread.presses.remove(button) {
            self.cpu.state.taps.unread.releases.extend(up.map(|up| (button.into(), up)));
            let frame = self.cpu.state.clock.frame();
            self.cpu.note(
                Kind::Input,
                format!("{button}, pressed in frame {down}, was sampled in frame {frame} by {call}"),
            );
        }
    }
}
