//! A DOS game under the monitor. Nothing above this sends the monitor a request.

mod arrival;
mod breakpoints;
mod debugger;
mod departure;
pub mod file_log;
mod input;
mod interrupts;
mod load;
mod memory;
mod mouse;
mod native;
mod run;
pub mod traces;
mod video;

pub use breakpoints::{Breakpoint, Kind};
pub use debugger::{Debugger, Lease};
pub use input::{Device, Receipt};
pub use mouse::Pointing;
pub use video::PLANE_SIZE;

use super::launch::Emulator;
use super::monitor::Link;
use crate::dos::paging::Tables;
use crate::dos::{Far, Registers};
use crate::error::Error;
use std::time::Instant;

pub struct Machine {
    /// First, so that it is closed before the emulator's folder is removed.
    ram: std::fs::File,
    ram_size: u32,
    link: Link,
    pub emulator: Emulator,
    /// The monitor's.
    segment: u16,
    pub psp: u16,
    pub version: String,
    /// What vectors 0 to 0B were once the monitor had hooked its own.
    own_vectors: Vec<Far>,
    /// `None` while the game runs.
    stop: Option<Stop>,
    plan: Plan,
    leg: Leg,
    /// As of the last stop.
    pub clock: Clock,
    tables: Tables,
    /// The game has looked for a DOS extender's services, and may leave real mode at any time.
    has_extender: bool,
    pub is_protected: bool,
    breakpoints: breakpoints::Table,
    native: native::Native,
    slots: Vec<interrupts::Slot>,
    input: input::Input,
    pub files: file_log::FileLog,
    pub traces: traces::Traces,
    pub pictures_taken: u32,
    /// What spoiled the run, for whoever waits for it.
    trouble: Option<Error>,
    /// For the next call.
    notices: Vec<String>,
}

#[derive(Clone)]
pub struct Stop {
    pub reason: Reason,
    pub registers: Registers,
    /// Where the `int` at which the game stands is to lead, since it has passed our filter already.
    handler: Option<Far>,
    /// A breakpoint here has been dealt with.
    is_leaving: bool,
    /// It is the emulator's own debugger that holds the game.
    is_native: bool,
}

#[derive(Clone, PartialEq)]
pub enum Reason {
    Entry,
    Pause,
    Step,
    Frames,
    Breakpoint(u32),
    Watch(u32, Change),
    /// With the vector.
    Interrupt(u32, u8),
    ProtectedMode,
    Exit(u8),
    /// One of our own, after which the game runs on.
    Passing,
}

#[derive(Clone, PartialEq)]
pub struct Change {
    pub at: Far,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    pub writer: Writer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Instruction(Far),
    /// The one before the stop.
    Last,
    Handler,
    System,
}

/// What a run is for. It lasts through the stops that we make in passing.
#[derive(Default)]
struct Plan {
    until_frame: Option<u32>,
    until_millis: Option<u32>,
    steps: u16,
    /// The end of a step over, and the top of the stack when it began.
    arrival: Option<(Far, Far)>,
    is_pause_wanted: bool,
    /// A call waits to use the stopped game.
    is_visited: bool,
    /// The game only spins, so that the monitor can be used.
    is_parked: bool,
}

/// The stretch from one stop to the next.
struct Leg {
    steps: u16,
    /// How it gets past a breakpoint.
    leaving: Option<Leaving>,
    /// When the stop was first asked for, and when last.
    asked: Option<(Instant, Instant)>,
    /// The guest's time at the last NMI that we saw, and when that was.
    beat: (u32, Instant),
    vectors_needed: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Leaving {
    ByStep,
    /// A repeated instruction would trap at each round.
    ByTrap {
        from: Far,
    },
}

impl Leg {
    fn new(last_beat: u32) -> Self {
        Self { steps: 0, leaving: None, asked: None, beat: (last_beat, Instant::now()), vectors_needed: Vec::new() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub millis: u32,
    pub frames: u32,
    /// How many of those were reckoned from the time, because no NMI came to count them.
    pub reckoned: u32,
    last_beat: u32,
}

impl Machine {
    pub fn stop(&self) -> Option<&Stop> {
        self.stop.as_ref().filter(|stop| stop.reason != Reason::Passing)
    }

    fn notice(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }
}
