//! Keys and buttons. They wait in a queue, since a game must have time to see each.

use super::{Lease, Machine};
use crate::dos::keys::{Key, SHIFT};
use crate::dos::{Far, Memory};
use crate::dosbox::monitor::events as ev;
use crate::error::Result;
use std::collections::{BTreeSet, VecDeque};

pub(super) const INJECT: u32 = 0x80_4200;
const KEYBOARD_STATUS: u32 = 0x80_4201;
/// A byte is on its way to port 60, or lies there.
const HAS_UNREAD: u32 = 3 << 14;
const BUTTON: u32 = 0x800;
const PRESSED: u32 = 0x80;
/// Two frames, for a game that looks at the keys once in each.
const HOLD_MILLIS: u32 = 30;
/// The BIOS queues keys, and so sees even the shortest press.
const BRIEF_MILLIS: u32 = 3;
/// The keyboard controller loses what it cannot hold.
const LONGEST_BURST: usize = 12;
const MOST_WAITING: usize = 20_000;
const KEPT_RECEIPTS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Control {
    Key(Key),
    Button(u8),
}

#[derive(Clone, Copy)]
pub(super) enum Act {
    Set(Control, bool),
    /// A press that is to last long enough to be seen.
    Tap(Control),
    /// The same, once the BIOS has room for the character.
    Type(Key),
    /// In the driver's units.
    MoveTo(i32, i32),
    MoveBy(i32, i32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Keyboard,
    Mouse,
}

#[derive(Clone, Copy)]
pub struct Receipt {
    pub sequence: u32,
    pub device: Device,
    pub dispatched_at: Option<u32>,
    /// The first stop at which the guest had taken the key from the controller.
    pub read_by: Option<u32>,
}

#[derive(Default)]
pub(super) struct Input {
    /// Each with its receipt's number.
    queue: VecDeque<(Act, u32)>,
    next_at: u32,
    /// The keys sent since the clock last moved, and that time.
    burst: (usize, u32),
    /// As they will be once the queue is empty.
    held: BTreeSet<Control>,
    receipts: VecDeque<Receipt>,
    has_unread: bool,
    pub last_position: Option<(u32, u32)>,
    pub is_captured: bool,
}

impl Input {
    pub fn due(&self) -> Option<u32> {
        self.queue.front().map(|_| self.next_at)
    }

    pub fn waiting(&self) -> usize {
        self.queue.len()
    }
}

impl Machine {
    pub fn receipt(&mut self, sequence: u32) -> Result<Receipt> {
        if self.input.has_unread {
            self.hold(|_| Ok(()))?;
        }
        let found = self.input.receipts.iter().rfind(|receipt| receipt.sequence == sequence).copied();
        found.ok_or_else(|| error!(InputReceiptExpired, "there is no input numbered {sequence}"))
    }

    /// Sends what is due. The game is stopped.
    pub(super) fn feed_input(&mut self) -> Result<()> {
        let now = self.clock.millis;
        while let Some(&(act, sequence)) = self.input.queue.front().filter(|_| now >= self.input.next_at) {
            let sent = if self.input.burst.1 == now { self.input.burst.0 } else { 0 };
            if sent >= LONGEST_BURST || matches!(act, Act::Type(_)) && self.is_bios_buffer_full()? {
                self.input.next_at = now + HOLD_MILLIS / 2;
                break;
            }
            self.input.burst = (sent + 1, now);
            self.input.queue.pop_front();
            self.input.next_at = now + self.perform(act)?;
            let receipt = self.input.receipts.iter_mut().rfind(|receipt| receipt.sequence == sequence);
            receipt.into_iter().for_each(|receipt| _ = receipt.dispatched_at.get_or_insert(now));
        }
        Ok(())
    }

    /// Returns how long the next act must wait.
    fn perform(&mut self, act: Act) -> Result<u32> {
        let (control, is_down) = match act {
            Act::MoveTo(x, y) => return self.put_mouse(x, y).map(|()| 0),
            Act::MoveBy(x, y) => return self.push_mouse(x, y).map(|()| 0),
            Act::Set(control, is_down) => (control, is_down),
            Act::Tap(control) => (control, true),
            Act::Type(key) => (Control::Key(key), true),
        };
        let values = match control {
            Control::Key(key) => key.codes(is_down).into_iter().map(u32::from).collect(),
            Control::Button(button) => vec![BUTTON | if is_down { PRESSED } else { 0 } | u32::from(button)],
        };
        values.iter().try_for_each(|&value| self.link.send(&ev::DeviceWrite { register: INJECT, value }))?;
        values.iter().try_for_each(|_| self.link.answer().map(drop))?;
        let is_key = matches!(control, Control::Key(_));
        self.input.has_unread |= is_key;
        let is_queued_by_bios = is_key && self.handler_of(9)?.is_in_system();
        let comes_again = matches!(self.input.queue.front(), Some((Act::Tap(_) | Act::Type(_), _)));
        Ok(match act {
            Act::Set(..) if is_down || !comes_again => 0,
            _ if is_queued_by_bios && self.input.queue.len() > 1 => BRIEF_MILLIS,
            _ => HOLD_MILLIS,
        })
    }

    fn is_bios_buffer_full(&mut self) -> Result<bool> {
        let (head, tail) = (self.word(Far::new(0x40, 0x1A))?, self.word(Far::new(0x40, 0x1C))?);
        Ok(tail.wrapping_sub(head) % 32 >= 24 && self.handler_of(9)?.is_in_system())
    }

    pub(super) fn note_keys_read(&mut self) -> Result<()> {
        if self.input.has_unread && self.link.ask(&ev::DeviceRead { register: KEYBOARD_STATUS })? & HAS_UNREAD == 0 {
            self.input.has_unread = false;
            let sent =
                self.input.receipts.iter_mut().filter(|it| it.device == Device::Keyboard && it.dispatched_at.is_some());
            sent.for_each(|receipt| _ = receipt.read_by.get_or_insert(self.clock.millis));
        }
        Ok(())
    }
}

pub(super) fn tap(control: Control) -> [Act; 2] {
    [Act::Tap(control), Act::Set(control, false)]
}

impl Lease<'_> {
    pub(super) fn send(mut self, device: Device, acts: Vec<Act>) -> Result<Receipt> {
        if self.input.queue.len() + acts.len() > MOST_WAITING {
            return Err(error!(ArgsInvalid, "too much input waits for the game").then("Run it first."));
        }
        let sequence = self.input.receipts.back().map_or(1, |last| last.sequence + 1);
        self.visit(|machine| {
            machine.check_not_exited()?;
            let input = &mut machine.input;
            input.receipts.drain(..(input.receipts.len() + 1).saturating_sub(KEPT_RECEIPTS));
            input.receipts.push_back(Receipt { sequence, device, dispatched_at: None, read_by: None });
            for act in acts {
                match act {
                    Act::Set(control, true) => _ = input.held.insert(control),
                    Act::Set(control, false) => _ = input.held.remove(&control),
                    _ => {}
                }
                input.queue.push_back((act, sequence));
            }
            machine.feed_input()
        })?;
        let lease = self.deliver()?;
        let receipt = lease.input.receipts.iter().rfind(|receipt| receipt.sequence == sequence).copied();
        receipt.ok_or_else(|| error!(Internal, "the receipt was lost"))
    }

    /// `None` presses and releases.
    pub fn press_key(self, key: Key, is_down: Option<bool>) -> Result<Receipt> {
        self.press(Device::Keyboard, Control::Key(key), is_down)
    }

    pub fn press_button(self, button: u8, is_down: Option<bool>) -> Result<Receipt> {
        self.press(Device::Mouse, Control::Button(button), is_down)
    }

    fn press(self, device: Device, control: Control, is_down: Option<bool>) -> Result<Receipt> {
        self.send(device, is_down.map_or(tap(control).into(), |is_down| vec![Act::Set(control, is_down)]))
    }

    pub fn type_text(self, text: &str) -> Result<Receipt> {
        let mut acts = Vec::new();
        for character in text.replace("\r\n", "\n").replace('\r', "\n").chars() {
            let (key, is_shifted) = Key::typing(character)?;
            let shift = |is_down| is_shifted.then_some(Act::Set(Control::Key(SHIFT), is_down));
            acts.extend([shift(true), Some(Act::Type(key)), Some(Act::Set(Control::Key(key), false)), shift(false)]);
        }
        self.send(Device::Keyboard, acts.into_iter().flatten().collect())
    }

    pub fn release_all(self) -> Result<()> {
        let acts = Vec::from_iter(self.input.held.iter().map(|control| Act::Set(*control, false)));
        if acts.is_empty() { Ok(()) } else { self.send(Device::Keyboard, acts).map(drop) }
    }
}
