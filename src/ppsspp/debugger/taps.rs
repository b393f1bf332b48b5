//! Watches system calls for the event log: the game's output, its file I/O, and its reads of the pad.

use super::arming::{Hook, in_thread};
use super::events::Kind;
use super::file_tap::OpenFiles;
use super::{Cpu, Stop};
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

impl Cpu<'_> {
    pub fn tapped(&self) -> Tapped {
        self.state.taps.tapped
    }

    pub fn set_tapped(&mut self, tapped: Tapped) -> Result<()> {
        self.layout()?;
        self.state.taps.tapped = tapped;
        self.arm(&[])
    }

    pub(super) fn expect_samples(&mut self, pressed: &[String], released: &[String]) -> Result<()> {
        let frame = self.state.clock.frame();
        self.has_hooks = true;
        for button in released {
            self.state.taps.unsampled.entry(button.clone()).and_modify(|(_, up)| *up = Some(frame));
        }
        if pressed.is_empty() {
            return Ok(());
        }
        self.layout()?;
        self.state
            .taps
            .unsampled
            .extend(pressed.iter().filter(|it| BUTTONS.contains(&it.as_str())).map(|it| (it.clone(), (frame, None))));
        // A thread that already waits for the pad gets the next sample, though we did not see its call.
        for thread in self.threads()?.iter().filter(|thread| thread.wait_type == WAITING_FOR_PAD) {
            let (name, arguments, path) = ("sceCtrlReadBuffer".into(), [0; 4], String::new());
            self.state.taps.calls.retain(|call| call.thread != thread.id);
            self.state.taps.calls.push(OpenCall {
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
        if self.state.taps.calls.iter().any(|call| call.returns_to == stop.pc) {
            let thread = self.evaluate("threadid")?;
            let finished =
                self.state.taps.calls.extract_if(.., |call| (call.returns_to, call.thread) == (stop.pc, thread)).last();
            match finished {
                Some(call) if is_pad_read(&call.name) => self.finish_pad_read(&call)?,
                Some(call) => self.finish_file_call(call)?,
                None => {}
            }
        }
        let is_missed = |_: &String, (down, up): &mut (u64, Option<u64>)| {
            stop.frame > up.map_or(*down + PATIENCE_FRAMES, |up| up + 2)
        };
        let missed: Vec<_> = self.state.taps.unsampled.extract_if(.., is_missed).collect();
        for (button, (down, _)) in missed {
            self.note(Kind::Input, format!("{button}, pressed in frame {down}, was not sampled by the game"));
        }
        let layout = self.known_layout();
        let Some(name) = layout.function(stop.pc).filter(|stub| stub.address == stop.pc).and_then(|stub| stub.import())
        else {
            return Ok(());
        };
        let prints = self.state.taps.tapped.output && name == "sceIoWrite";
        if !prints && !self.state.taps.follows(name) {
            return Ok(());
        }
        let general = self.registers()?.general;
        let arguments = [0, 1, 2, 3].map(|index| general[A0 + index]);
        if name == "sceIoWrite" && matches!(arguments[0], 1 | 2) {
            // Otherwise the emulator's log tells it.
            if prints {
                let text = readable(&self.read_up_to(RamAddress(arguments[1]), arguments[2].min(1024))?);
                self.note(Kind::Output, text.trim_end().into());
            }
        } else if self.state.taps.follows(name) && self.state.taps.calls.len() < 64 {
            let path = if name.starts_with("sceIoOpen") {
                readable(until_nul(&self.read_up_to(RamAddress(arguments[0]), 256)?))
            } else {
                String::new()
            };
            let call = OpenCall {
                name: name.into(),
                arguments,
                path,
                thread: self.evaluate("threadid")?,
                returns_to: RamAddress(general[RA]),
            };
            self.state.taps.calls.push(call);
        }
        Ok(())
    }

    fn finish_pad_read(&mut self, call: &OpenCall) -> Result<()> {
        let seen = if call.arguments[0] == 0 {
            !0
        } else if call.name.ends_with("Latch") {
            u32_at(&self.read_up_to(RamAddress(call.arguments[0]), 16)?, 8).unwrap_or(0)
        } else {
            let count = self.registers()?.general[V0].min(64);
            let samples = self.read_up_to(RamAddress(call.arguments[0]), 16 * count)?;
            let buttons = samples.chunks(16).filter_map(|sample| u32_at(sample, 4));
            buttons.fold(0, |all, bits| all | if call.name.ends_with("Negative") { !bits } else { bits })
        };
        for (_, button) in BUTTONS.iter().enumerate().filter(|(bit, _)| seen >> bit & 1 == 1) {
            if let Some((down, _)) = self.state.taps.unsampled.remove(*button) {
                let frame = self.state.clock.frame();
                self.note(
                    Kind::Input,
                    format!("{button}, pressed in frame {down}, was sampled in frame {frame} by {}", call.name),
                );
            }
        }
        Ok(())
    }

    fn finish_file_call(&mut self, call: OpenCall) -> Result<()> {
        let result = self.registers()?.general[V0];
        if ASYNC_RESULTS.contains(&call.name.as_str()) {
            let stored = u32_at(
                &self
                    .read_up_to(RamAddress(call.arguments[if call.name == "sceIoGetAsyncStat" { 2 } else { 1 }]), 4)?,
                0,
            );
            if let Some(stored) = stored.filter(|_| result == 0)
                && let Some(started) = self.state.taps.unfinished.remove(&call.arguments[0])
            {
                self.log_file_call(&started, stored);
            }
        } else if call.name.ends_with("Async") && result as i32 >= 0 {
            self.state.taps.unfinished.insert(if call.path.is_empty() { call.arguments[0] } else { result }, call);
        } else {
            self.log_file_call(&call, result);
        }
        Ok(())
    }

    fn log_file_call(&mut self, call: &OpenCall, result: u32) {
        let line = self.state.taps.files.describe(&call.name, call.arguments, &call.path, result);
        self.note(Kind::Io, line);
    }
}
