//! Watches system calls for the event log: the game's output, its file I/O, and its reads of the pad.

use super::Stop;
use super::arming::{Hook, in_thread};
use super::events::Kind;
use super::file_tap::OpenFiles;
use crate::bytes::{u32_at, until_nul};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::BUTTONS;
use crate::psp::layout::Layout;
use crate::psp::mips::{A0, RA, V0};
use crate::text::readable;
use std::collections::{BTreeMap, HashMap};

const FILE_CALLS: [&str; 6] = ["sceIoOpen", "sceIoRead", "sceIoLseek", "sceIoLseek32", "sceIoWrite", "sceIoClose"];
const ASYNC_RESULTS: [&str; 4] = ["sceIoWaitAsync", "sceIoWaitAsyncCB", "sceIoPollAsync", "sceIoGetAsyncStat"];
const WAITING_FOR_PAD: i64 = 15;
/// A press that the game has not seen after this many frames is given up on.
const PATIENCE_FRAMES: u64 = 120;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tapped {
    pub output: bool,
    pub files: bool,
}

#[derive(Default)]
pub(super) struct Taps {
    tapped: Tapped,
    /// Buttons whose press the game has yet to see: the frame they went down, and the one they went up.
    unsampled: BTreeMap<String, (u64, Option<u64>)>,
    calls: Vec<OpenCall>,
    files: OpenFiles,
    /// Asynchronous operations by descriptor, until the game collects their results.
    unfinished: HashMap<u32, OpenCall>,
}

#[derive(Clone)]
struct OpenCall {
    name: String,
    arguments: [u32; 4],
    path: String,
    thread: u32,
    returns_to: RamAddress,
}

fn is_pad_read(name: &str) -> bool {
    name.starts_with("sceCtrlRead") || name.starts_with("sceCtrlPeek")
}

impl Taps {
    pub fn prints(&self) -> bool {
        self.tapped.output
    }

    pub fn new(tapped: Tapped) -> Self {
        Self { tapped, ..Default::default() }
    }

    fn follows(&self, name: &str) -> bool {
        let is_file_call = FILE_CALLS.contains(&name.trim_end_matches("Async")) || ASYNC_RESULTS.contains(&name);
        self.tapped.files && is_file_call || !self.unsampled.is_empty() && is_pad_read(name)
    }

    pub fn hooks(&self, layout: &Layout) -> Vec<Hook> {
        let mut hooks: Vec<_> =
            layout.stubs(|name| self.follows(name)).map(|stub| Hook::at(stub.address, None)).collect();
        let writes = layout.stubs(|name| self.tapped.output && name == "sceIoWrite");
        hooks.extend(writes.map(|stub| Hook::at(stub.address, Some("a0 == 1 || a0 == 2"))));
        hooks.extend(self.calls.iter().map(|call| Hook::at(call.returns_to, Some(&in_thread(call.thread)))));
        hooks
    }
}

facet! {
    /// The system calls that are followed for the event log.
    Tapping, pub fn taps
}

impl Tapping<'_, '_> {
    pub fn tapped(&self) -> Tapped {
        self.cpu.state.taps.tapped
    }

    pub fn set_tapped(&mut self, tapped: Tapped) -> Result<()> {
        self.cpu.modules().layout()?;
        self.cpu.state.taps.tapped = tapped;
        self.cpu.breakpoints().arm(&[])
    }

    pub(super) fn expect_samples(&mut self, pressed: &[String], released: &[String]) -> Result<()> {
        let frame = self.cpu.state.clock.frame();
        self.cpu.has_hooks = true;
        for button in released {
            self.cpu.state.taps.unsampled.entry(button.clone()).and_modify(|(_, up)| *up = Some(frame));
        }
        if pressed.is_empty() {
            return Ok(());
        }
        self.cpu.modules().layout()?;
        self.cpu
            .state
            .taps
            .unsampled
            .extend(pressed.iter().filter(|it| BUTTONS.contains(&it.as_str())).map(|it| (it.clone(), (frame, None))));
        // A thread that already waits for the pad gets the next sample, though we did not see its call.
        for thread in self.cpu.context().threads()?.iter().filter(|thread| thread.wait_type == WAITING_FOR_PAD) {
            let name = "sceCtrlReadBuffer".into();
            let arguments = [0; 4];
            let path = String::new();
            self.cpu.state.taps.calls.retain(|call| call.thread != thread.id);
            self.cpu.state.taps.calls.push(OpenCall {
                name,
                arguments,
                path,
                thread: thread.id,
                returns_to: RamAddress(thread.pc),
            });
        }
        Ok(())
    }

    pub(super) fn serve_taps(&mut self, stop: &Stop) -> Result<()> {
        self.serve_text_tap(stop)?;
        if self.cpu.state.taps.calls.iter().any(|call| call.returns_to == stop.pc) {
            let thread = self.cpu.context().evaluate("threadid")?;
            let finished = self
                .cpu
                .state
                .taps
                .calls
                .extract_if(.., |call| (call.returns_to, call.thread) == (stop.pc, thread))
                .last();
            match finished {
                Some(call) if is_pad_read(&call.name) => self.finish_pad_read(&call)?,
                Some(call) => self.finish_file_call(call)?,
                None => {}
            }
        }
        let is_missed = |_: &String, (down, up): &mut (u64, Option<u64>)| {
            stop.frame > up.map_or(*down + PATIENCE_FRAMES, |up| up + 2)
        };
        let missed: Vec<_> = self.cpu.state.taps.unsampled.extract_if(.., is_missed).collect();
        for (button, (down, _)) in missed {
            self.cpu.note(Kind::Input, format!("{button}, pressed in frame {down}, was not sampled by the game"));
        }
        let layout = self.cpu.known_layout();
        let Some(name) = layout.function(stop.pc).filter(|stub| stub.address == stop.pc).and_then(|stub| stub.import())
        else {
            return Ok(());
        };
        let prints = self.cpu.state.taps.tapped.output && name == "sceIoWrite";
        if !prints && !self.cpu.state.taps.follows(name) {
            return Ok(());
        }
        let general = self.cpu.context().registers()?.general;
        let arguments = [0, 1, 2, 3].map(|index| general[A0 + index]);
        if name == "sceIoWrite" && matches!(arguments[0], 1 | 2) {
            // Otherwise the emulator's log tells it.
            if prints {
                let text = readable(&self.cpu.memory().read_up_to(RamAddress(arguments[1]), arguments[2].min(1024))?);
                self.cpu.note(Kind::Output, text.trim_end().into());
            }
        } else if self.cpu.state.taps.follows(name) && self.cpu.state.taps.calls.len() < 64 {
            let path = if name.starts_with("sceIoOpen") {
                readable(until_nul(&self.cpu.memory().read_up_to(RamAddress(arguments[0]), 256)?))
            } else {
                String::new()
            };
            let call = OpenCall {
                name: name.into(),
                arguments,
                path,
                thread: self.cpu.context().evaluate("threadid")?,
                returns_to: RamAddress(general[RA]),
            };
            self.cpu.state.taps.calls.push(call);
        }
        Ok(())
    }

    fn finish_pad_read(&mut self, call: &OpenCall) -> Result<()> {
        let seen = if call.arguments[0] == 0 {
            !0
        } else if call.name.ends_with("Latch") {
            u32_at(&self.cpu.memory().read_up_to(RamAddress(call.arguments[0]), 16)?, 8).unwrap_or(0)
        } else {
            let count = self.cpu.context().registers()?.general[V0].min(64);
            let samples = self.cpu.memory().read_up_to(RamAddress(call.arguments[0]), 16 * count)?;
            let buttons = samples.chunks(16).filter_map(|sample| u32_at(sample, 4));
            buttons.fold(0, |all, bits| all | if call.name.ends_with("Negative") { !bits } else { bits })
        };
        for (_, button) in BUTTONS.iter().enumerate().filter(|(bit, _)| seen >> bit & 1 == 1) {
            if let Some((down, _)) = self.cpu.state.taps.unsampled.remove(*button) {
                let frame = self.cpu.state.clock.frame();
                self.cpu.note(
                    Kind::Input,
                    format!("{button}, pressed in frame {down}, was sampled in frame {frame} by {}", call.name),
                );
            }
        }
        Ok(())
    }

    fn finish_file_call(&mut self, call: OpenCall) -> Result<()> {
        let result = self.cpu.context().registers()?.general[V0];
        if ASYNC_RESULTS.contains(&call.name.as_str()) {
            let stored = u32_at(
                &self
                    .cpu
                    .memory()
                    .read_up_to(RamAddress(call.arguments[if call.name == "sceIoGetAsyncStat" { 2 } else { 1 }]), 4)?,
                0,
            );
            if let Some(stored) = stored.filter(|_| result == 0)
                && let Some(started) = self.cpu.state.taps.unfinished.remove(&call.arguments[0])
            {
                self.log_file_call(&started, stored);
            }
        } else if call.name.ends_with("Async") && result as i32 >= 0 {
            self.cpu.state.taps.unfinished.insert(if call.path.is_empty() { call.arguments[0] } else { result }, call);
        } else {
            self.log_file_call(&call, result);
        }
        Ok(())
    }

    fn log_file_call(&mut self, call: &OpenCall, result: u32) {
        let line = self.cpu.state.taps.files.describe(&call.name, call.arguments, &call.path, result);
        self.cpu.note(Kind::Io, line);
    }
}
