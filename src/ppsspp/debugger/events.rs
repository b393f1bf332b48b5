//! A bounded log of what happened, in emulated time.

use super::Clock;
use parking_lot::Mutex;
use std::collections::VecDeque;

const CAPACITY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Stop,
    Log,
    Module,
    Output,
    Crash,
    Input,
    Io,
    Session,
}

#[derive(Clone)]
pub struct Event {
    /// From 1.
    pub sequence: u64,
    pub kind: Kind,
    pub frame: u64,
    pub usec: u64,
    pub text: String,
}

#[derive(Default)]
pub struct Log(Mutex<VecDeque<Event>>);

impl Log {
    pub fn push(&self, kind: Kind, clock: &Clock, text: String) {
        let mut events = self.0.lock();
        let sequence = events.back().map_or(1, |last| last.sequence + 1);
        if events.len() == CAPACITY {
            events.pop_front();
        }
        events.push_back(Event {
            sequence,
            kind,
            frame: clock.frame(),
            usec: clock.usec(),
            text: crate::error::excerpt(&text, 400),
        });
    }

    /// The events after `cursor`, and how many of them have already been dropped.
    pub fn since(&self, cursor: u64) -> (Vec<Event>, u64) {
        let events = self.0.lock();
        let dropped = events.front().map_or(0, |first| (first.sequence - 1).saturating_sub(cursor));
        (events.iter().filter(|event| event.sequence > cursor).cloned().collect(), dropped)
    }
}
