//! Operations on an emulator that confirm their effect. Every workaround for PPSSPP lives here.
//!
//! All of them go through a [`Cpu`], a lease whose drop puts the emulator back as it was found. It lends out one facet
//! for each purpose, such as `cpu.memory()`. The facets that run the game are lent only by a [`Driver`].

/// Declares a facet of the CPU, and the method that lends it.
macro_rules! facet {
    ($(#[$doc:meta])* $name:ident, $visibility:vis fn $lend:ident) => {
        $(#[$doc])*
        pub struct $name<'c, 'a> {
            pub(super) cpu: &'c mut super::Cpu<'a>,
        }

        impl<'a> super::Cpu<'a> {
            $visibility fn $lend(&mut self) -> $name<'_, 'a> {
                $name { cpu: self }
            }
        }
    };
}

mod arming;
mod assembler;
mod boot;
mod breakpoints;
mod capture;
mod clock;
mod compiled;
mod core_change;
mod cpu;
mod cpu_speed;
mod divergence;
mod dozing;
mod driver;
pub mod events;
mod examine;
mod file_tap;
mod frames;
mod host_facts;
pub mod journal;
mod layout;
mod log_feed;
mod log_format;
mod loose_playback;
mod memory;
mod pad;
mod pad_tap;
mod playback;
mod profile;
mod program_tap;
mod recovery;
mod registers;
mod replay;
mod resident;
mod run;
mod stack;
mod step;
mod stop;
mod system_call;
mod taps;
mod text_tap;
mod unseen_writes;

pub use breakpoints::{Breakpoint, Place, Watch};
pub use clock::{Clock, FRAME_USEC};
pub use cpu::Cpu;
pub use driver::{Driver, Lease};
pub use pad::Press;
pub use playback::Repeated;
pub use registers::Registers;
pub use replay::Replay;
pub use stack::StackFrame;
pub use step::Move;
pub use stop::{Reason, Stop};
pub use taps::Tapped;

use crate::call::{Call, FOREGROUND};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::platform::HeldThread;
use crate::ppsspp::link::{Endpoint, Link, events as ev};
use crate::psp::layout::Layout;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Whoever launched the emulator.
pub trait Launcher: Send + Sync {
    /// If the emulator has ended by itself and can begin as it did before, launches it.
    fn relaunch(&self, call: &Call) -> bool;
    /// Sets the emulator aside, and launches another that begins as it did, on the IR core or the interpreter.
    fn launch_beside(&self, call: &Call, is_ir: bool) -> Result<()>;
    /// Ends the emulator that was set aside, or else the new one.
    fn choose(&self, call: &Call, keeps_new: bool);
    fn suspend(&self, is_suspended: bool);
    /// Holds the emulator's main thread outside the emulator's own code, if that can be done here.
    fn hold_main_thread(&self) -> Option<HeldThread>;
    /// Whether it has a window, or a debugger that others can reach.
    fn has_other_users(&self) -> bool;
    fn end(&self);
}

pub struct Debugger {
    endpoint: Arc<dyn Endpoint>,
    /// `None` for someone else's emulator.
    launcher: Option<Arc<dyn Launcher>>,
    state: Mutex<State>,
    /// Held by the one call that moves the CPU. It lets `visitors` at the state between its runs.
    driver: Mutex<()>,
    visitors: AtomicUsize,
    seen: Mutex<Seen>,
    pub events: events::Log,
    pub text_tap: Mutex<text_tap::TextTap>,
}

/// What was last known, for those who must not wait or ask.
#[derive(Clone, Default)]
pub struct Seen {
    /// `None` while the CPU runs.
    pub stop: Option<Stop>,
    pub is_connected: bool,
    pub version: Option<ev::VersionReply>,
    pub game: Option<ev::Game>,
    pub traits: Traits,
}

struct State {
    link: Link,
    traits: Traits,
    version: Option<ev::VersionReply>,
    game: Option<ev::Game>,
    /// `None` while the CPU is believed to run.
    stop: Option<Stop>,
    previous_stop: Option<Stop>,
    registers: Option<Arc<Registers>>,
    heard: cpu::Heard,
    layout: Arc<Layout>,
    /// Where functions begin that the emulator's list has as the rest of another.
    hidden_entries: BTreeSet<RamAddress>,
    clock: Clock,
    breakpoints: arming::Table,
    pad: pad::Pad,
    taps: taps::Taps,
    system_calls: system_call::Cache,
    journal: journal::Journal,
    /// The emulated time at which the replay being played ends.
    replay_end_usec: u64,
    debts: cpu::Debts,
    recovery: recovery::Recovery,
    /// Counts the changes of modules and of the CPU's speed.
    upheavals: u64,
    /// Where the call that is starting another program returns to if it fails.
    loading_program: Option<RamAddress>,
    dozing: dozing::Dozing,
    /// A recording is being played, as fast as it can be.
    is_hurried: bool,
    /// The IR core's code was compiled while there was a watch.
    is_compiled_for_watches: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// Someone else's emulator, whose own breakpoints must be kept.
    pub is_shared: bool,
    /// Writes no log, so the game's output has to be caught at its system call.
    pub is_headless: bool,
    pub may_compile: bool,
    /// It compiles to code for an interpreter of its own, which can check each access as it runs.
    pub is_ir: bool,
    /// Newer than 1.20: requests run on the CPU thread, and it can run to a time. Probed, since a version text can say anything.
    pub has_cpu_queue: bool,
    /// The Unix time at power-on, if we set it.
    pub date: Option<u32>,
    /// A save state loads just after the boot.
    pub has_state: bool,
    /// Whether the times of files, and the date in every module, are fixed too.
    pub fixes_host: bool,
}

impl Traits {
    /// 1.20 tells its JIT of a watch only when it draws its window.
    pub fn is_blind_when_compiling(self) -> bool {
        self.is_headless && !self.has_cpu_queue
    }

    /// Whether the CPU's loads and stores pass a watch unseen.
    pub fn is_blind(self) -> bool {
        self.may_compile && !self.is_ir && self.is_blind_when_compiling()
    }
}

impl State {
    fn new(link: Link, traits: Traits) -> Self {
        Self {
            link,
            traits,
            version: None,
            game: None,
            stop: None,
            previous_stop: None,
            registers: None,
            heard: Default::default(),
            layout: Default::default(),
            hidden_entries: Default::default(),
            clock: Clock::new(traits.fixes_host && !traits.has_state),
            breakpoints: Default::default(),
            pad: Default::default(),
            taps: taps::Taps::new(Tapped { output: traits.is_headless, files: false }),
            system_calls: Default::default(),
            journal: Default::default(),
            replay_end_usec: 0,
            debts: Default::default(),
            recovery: Default::default(),
            upheavals: 0,
            loading_program: None,
            dozing: Default::default(),
            is_hurried: false,
            is_compiled_for_watches: false,
        }
    }
}

impl Debugger {
    pub fn new(endpoint: Arc<dyn Endpoint>, launcher: Option<Arc<dyn Launcher>>, traits: Traits) -> Arc<Self> {
        let state = Mutex::new(State::new(Link::new(endpoint.clone()), traits));
        let debugger = Arc::new(Self {
            endpoint,
            launcher,
            state,
            driver: Mutex::default(),
            visitors: AtomicUsize::new(0),
            seen: Mutex::default(),
            events: events::Log::default(),
            text_tap: Mutex::default(),
        });
        debugger.monitor();
        debugger
    }

    /// Serves the stops that happen between calls, for as long as the debugger lives.
    fn monitor(self: &Arc<Self>) {
        let debugger = Arc::downgrade(self);
        std::thread::spawn(move || {
            let mut last_attempt = Instant::now();
            while let Some(delay) = Weak::upgrade(&debugger).map(|debugger| debugger.serve(&mut last_attempt)) {
                std::thread::sleep(delay);
            }
        });
    }

    fn serve(&self, last_attempt: &mut Instant) -> Duration {
        let soon = Duration::from_millis(1);
        let later = Duration::from_millis(25);
        let Some(mut state) = self.state.try_lock().filter(|_| !self.is_driven()) else { return later };
        let wants_attention = match state.link.is_open() && state.link.listen().is_ok() {
            true => state.hear(&self.events) && !state.heard.is_known_stop(state.stop.as_ref()),
            false => state.debts.is_due && last_attempt.elapsed().as_secs() >= 2,
        };
        let expects_stops = state.stop.is_none() && state.breakpoints.is_anything_armed();
        self.seen.lock().is_connected = state.link.is_open();
        self.doze(&mut state);
        drop(state);
        if wants_attention {
            let call = Call::new(FOREGROUND);
            if let Err(error) = self.observe(&call) {
                tracing::debug!(%error, "cannot serve a stop");
            }
            // They are for the next caller.
            self.state.lock().debts.notices.extend(call.take_notices());
            *last_attempt = Instant::now();
        }
        if expects_stops { soon } else { later }
    }

    pub fn is_driven(&self) -> bool {
        self.driver.is_locked()
    }

    pub fn has_watches(&self) -> bool {
        self.state.lock().breakpoints.entries.iter().any(|entry| matches!(entry.place, Place::Memory { .. }))
    }

    pub fn seen(&self) -> Seen {
        self.seen.lock().clone()
    }
}
