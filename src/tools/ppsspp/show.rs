//! How stops, code and stacks appear in results.

use super::wire as w;
use crate::contract::Hex;
use crate::error::Result;
use crate::memory::{Position, RamAddress, Span};
use crate::ppsspp::debugger::{Reason, Registers, StackFrame, Stop};
use crate::ppsspp::link::events as ev;
use crate::ppsspp::target::{Names, View};
use crate::psp::disassembly;
use crate::psp::layout::Named;
use crate::psp::mips::{Instruction, Jump, Target};
use std::collections::BTreeMap;

/// With the target's name in place of its address, and an import stub's after its `syscall`.
pub fn code(names: &Names, instruction: Instruction) -> String {
    let text = disassembly::text(instruction);
    match instruction.jump() {
        Some(Jump { target: Target::Fixed(target), .. }) => {
            names.exactly(target).map_or(text.clone(), |name| text.replace(&Hex::of(target).to_string(), &name))
        }
        _ if instruction.is_syscall() => names
            .layout
            .function(instruction.address)
            .and_then(Named::import)
            .map_or(text, |name| format!("syscall {name}")),
        _ => text,
    }
}

pub fn instruction(names: &Names, instruction: Instruction) -> w::Instruction {
    let address = instruction.address;
    let label = names.exactly(address);
    let comment = names.comments.get(&address).cloned();
    w::Instruction {
        address: Hex::of(address),
        text: code(names, instruction),
        encoding: Hex(instruction.word),
        label,
        comment,
    }
}

pub fn listing(view: &mut View, address: RamAddress, count: u32) -> Result<Vec<w::Instruction>> {
    let names = view.names()?;
    let address = address.align_down(4);
    let memory = Span { address, bytes: view.read_up_to(address, count * 4)? };
    Ok(memory.instructions().map(|it| instruction(&names, it)).collect())
}

pub fn stop(view: &mut View, stop: &Stop) -> Result<w::Stop> {
    view.forget_names();
    let names = view.names()?;
    Ok(w::Stop {
        pc: Hex::of(stop.cause().address),
        symbol: names.describe(stop.cause().address),
        instruction: code(&names, stop.cause()),
        reason: stop.reason.into(),
        related_address: stop.accessed.map(Hex::of),
        ticks: stop.ticks,
        frame: stop.frame,
    })
}

impl From<Reason> for w::StopReason {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Breakpoint => Self::CpuBreakpoint,
            Reason::Watchpoint | Reason::Traced => Self::MemoryBreakpoint,
            Reason::Pause | Reason::Passing => Self::Pause,
            Reason::Crash => Self::Crash,
            Reason::Exit => Self::Exit,
            Reason::External => Self::External,
            Reason::Timeout => Self::Timeout,
            Reason::Entry => Self::Entry,
            Reason::Step => Self::Step,
            Reason::Frames => Self::Frames,
            Reason::Condition => Self::Condition,
        }
    }
}

/// The stop, if it is not the one that a run of frames was meant to end with.
pub fn early_stop(view: &mut View, at: &Stop) -> Result<Option<w::Stop>> {
    (!matches!(at.reason, Reason::Frames | Reason::Condition)).then(|| stop(view, at)).transpose()
}

pub fn backtrace(view: &mut View, thread: Option<u32>) -> Result<Vec<w::StackFrame>> {
    let names = view.names()?;
    let frame = |it: StackFrame| w::StackFrame {
        pc: Hex::of(it.pc),
        symbol: names.describe(it.pc),
        entry: Hex::of(it.entry),
        sp: Hex(it.sp),
    };
    Ok(view.cpu()?.context().backtrace(thread)?.into_iter().map(frame).collect())
}

/// General registers in hex; the others as floats.
pub fn registers(registers: &Registers, category: usize) -> BTreeMap<String, String> {
    let shown = |value| if category == 0 { Hex(value).to_string() } else { format!("{:?}", f32::from_bits(value)) };
    registers.named(category).map(|(name, value)| (name.into(), shown(value))).collect()
}

pub fn range(named: &Named) -> w::NamedRange {
    w::NamedRange { name: named.name.clone(), address: Hex::of(named.address), size: named.size }
}

pub fn game(game: &ev::Game) -> w::Game {
    w::Game { id: game.id.clone(), version: game.version.clone(), title: game.title.clone() }
}
