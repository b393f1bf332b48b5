//! Watches system calls and their returns, and logs the game's output and its file I/O.

use super::Stop;
use super::arming::{Hook, in_thread};
use super::events::Kind;
use super::file_tap::OpenFiles;
use super::pad_tap::{Unread, is_pad_read};
use crate::bytes::{u32_at, until_nul};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::layout::{Layout, Named};
use crate::psp::mips::{A0, RA, V0};
use crate::text::readable;
use std::collections::HashMap;

const FILE_CALLS: [&str; 6] = ["sceIoOpen", "sceIoRead", "sceIoLseek", "sceIoLseek32", "sceIoWrite", "sceIoClose"];
const ASYNC_RESULTS: [&str; 4] = ["sceIoWaitAsync", "sceIoWaitAsyncCB", "sceIoPollAsync", "sceIoGetAsyncStat"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tapped {
    pub output: bool,
    pub files: bool,
}

#[derive(Default)]
pub(super) struct Taps {
    tapped: Tapped,
    pub unread: Unread,
    pub calls: Vec<OpenCall>,
    files: OpenFiles,
    /// Asynchronous operations by descriptor, until the game collects their results.
    unfinished: HashMap<u32, OpenCall>,
}

#[derive(Clone)]
pub(super) struct OpenCall {
    pub name: String,
    pub arguments: [u32; 4],
    pub path: String,
    pub thread: u32,
    pub returns_to: RamAddress,
}

impl Taps {
    pub fn prints(&self) -> bool {
        self.tapped.output
    }

    pub fn catch_prints(&mut self) {
        self.tapped.output = true;
    }

    pub fn new(tapped: Tapped) -> Self {
        Self { tapped, ..Default::default() }
    }

    fn follows(&self, name: &str) -> bool {
        let is_file_call = FILE_CALLS.contains(&name.trim_end_matches("Async")) || ASYNC_RESULTS.contains(&name);
        self.tapped.files && is_file_call || self.unread.follows(name)
    }

    pub fn forget_open_calls(&mut self) {
        *self = Self { unread: std::mem::take(&mut self.unread), ..Self::new(self.tapped) };
    }

    /// When the game may have read the pad unseen.
    pub fn forget_pad_reads(&mut self) {
        self.unread = Unread::default();
        self.calls.retain(|call| !is_pad_read(&call.name));
    }

    /// Before the game is left to run: whether it has read a release is asked again at the next press.
    pub fn let_go_of_releases(&mut self) {
        if !self.unread.has_presses() {
            self.calls.retain(|call| !is_pad_read(&call.name));
        }
    }

    pub fn hooks(&self, layout: &Layout, is_driven: bool) -> Vec<Hook> {
        let is_wanted =
            |name: &str| self.follows(name) && (is_driven || self.unread.has_presses() || !self.unread.follows(name));
        let hook = |stub: &Named| Hook::at(stub.address, stub.import().and_then(|name| self.unread.condition(name)));
        let mut hooks: Vec<_> = layout.stubs(is_wanted).map(hook).collect();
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
        let layout = self.cpu.known_layout();
        let import = layout.function(stop.pc).filter(|stub| stub.address == stop.pc).and_then(|stub| stub.import());
        self.serve_program_tap(stop, import)?;
        let is_served = self.serve_pad_tap(stop, import);
        let Some(name) = import.filter(|_| !is_served) else { return Ok(()) };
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
