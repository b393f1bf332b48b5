//! The call stack.

use super::Stop;
use super::registers::Context;
use crate::bytes::u32_at;
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::ppsspp::link::events as ev;
use crate::psp::mips::{FP, Instruction, RA, SP};
use crate::psp::unwind::{self, Frame};
use std::collections::HashMap;

const PAGE: u32 = 0x1000;
const DEEPEST_STACK: usize = 32;

pub struct StackFrame {
    pub pc: RamAddress,
    pub entry: RamAddress,
    pub sp: u32,
}

impl Context<'_, '_> {
    /// The innermost frames, and the current one first.
    pub fn backtrace(&mut self, thread: Option<u32>) -> Result<Vec<StackFrame>> {
        self.cpu.pause()?;
        let walked = self.cpu.link().ask(&ev::HleBacktrace { thread })?.frames.into_iter().take(DEEPEST_STACK);
        let mut frames: Vec<_> =
            walked.map(|it| StackFrame { pc: RamAddress(it.pc), entry: RamAddress(it.entry), sp: it.sp }).collect();
        if thread.is_some() || frames.is_empty() {
            return Ok(frames);
        }
        // PPSSPP's walk ends early where it has a function's start wrong, and ours in a function that never returns.
        let layout = self.cpu.modules().layout()?;
        let mut own = Vec::new();
        for Frame { pc, sp, .. } in self.callers(DEEPEST_STACK - 1)? {
            let call = pc - 8;
            let word = u32_at(&self.cpu.memory().read_up_to(call, 4)?, 0).unwrap_or_default();
            if !(Instruction { address: call, word }).jump().is_some_and(|jump| jump.is_call) {
                break;
            }
            own.push(StackFrame { pc, entry: layout.function(call).map_or(call, |it| it.address), sp });
        }
        if own.len() >= frames.len() {
            frames.splice(1.., own);
        }
        Ok(frames)
    }

    /// Where the current function will return to, and that one, and so on.
    pub(super) fn callers(&mut self, most: usize) -> Result<Vec<Frame>> {
        let Stop { pc, code: [previous, ..], .. } = self.cpu.stop()?;
        let general = self.registers()?.general;
        let pc = if previous.jump().is_some() { previous.address } else { pc };
        let mut pages = HashMap::new();
        let mut failure = None;
        let mut read = |address: RamAddress| {
            let page = pages.entry(address.0 / PAGE).or_insert_with(|| {
                let bytes = self.cpu.memory().read_up_to(address.align_down(PAGE.into()), PAGE);
                bytes.inspect_err(|error| failure = Some(error.clone())).unwrap_or_default()
            });
            u32_at(page, (address.0 % PAGE) as usize)
        };
        let mut frame = Frame { pc, sp: general[SP], fp: Some(general[FP]), ra: Some(general[RA]) };
        let mut callers = Vec::new();
        while callers.len() < most
            && let Some(caller) = unwind::caller(frame, &mut read)
        {
            callers.push(caller);
            frame = caller;
        }
        failure.map_or(Ok(callers), Err)
    }
}
