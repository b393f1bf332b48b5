//! How stops and code appear in results.

use super::wire as w;
use crate::bytes::to_hex;
use crate::dos::registers::{GENERAL, SEGMENTS};
use crate::dos::{Far, Instruction, Memory, Registers, calls, stack};
use crate::dosbox::machine::{Change, Lease, Reason, Writer};
use crate::dosbox::target::Names;
use crate::error::Result;
use std::collections::BTreeMap;

pub fn code(names: &Names, instruction: &Instruction) -> w::Code {
    w::Code {
        address: instruction.at.to_string(),
        bytes: to_hex(&instruction.bytes, " "),
        instruction: instruction.text(),
        label: names.name(instruction.at),
        comment: names.comment(instruction.at),
        target: instruction.target().and_then(|target| names.name(target)),
    }
}

/// With as many digits as the register has.
pub fn register(registers: &Registers, name: &str) -> String {
    let digits = match name {
        "eip" if !registers.is_protected => 4,
        _ if name.starts_with('e') && name != "es" => 8,
        _ if name.ends_with(['l', 'h']) => 2,
        _ => 4,
    };
    format!("{:0digits$X}", registers.get(name).unwrap_or_default())
}

pub fn reason(reason: &Reason) -> w::Reason {
    match reason {
        Reason::Entry => w::Reason::Entry,
        Reason::Pause | Reason::Passing => w::Reason::Pause,
        Reason::Step => w::Reason::Step,
        Reason::Frames => w::Reason::Frames,
        Reason::Breakpoint(_) => w::Reason::Breakpoint,
        Reason::Watch(..) => w::Reason::Watch,
        Reason::Interrupt(..) => w::Reason::Interrupt,
        Reason::ProtectedMode => w::Reason::ProtectedMode,
        Reason::Exit(_) => w::Reason::Exit,
    }
}

pub fn breakpoint_id(reason: &Reason) -> Option<u32> {
    if let Reason::Breakpoint(id) | Reason::Watch(id, _) | Reason::Interrupt(id, _) = reason { Some(*id) } else { None }
}

fn change(machine: &mut Lease, Change { at, old, new, writer }: &Change) -> Result<w::Change> {
    let writer = match *writer {
        Writer::Instruction(at) => {
            let instruction = machine.instruction(at)?;
            let doubt = instruction.interrupt().map_or("", |_| ", or the instruction after it");
            format!("{at} {}{doubt}", instruction.text())
        }
        Writer::Last => "the instruction before the stop".into(),
        Writer::Handler => "an interrupt handler".into(),
        Writer::System => "DOS, the BIOS or an interrupt handler".into(),
    };
    Ok(w::Change { address: at.to_string(), old: to_hex(old, " "), new: to_hex(new, " "), writer })
}

pub fn status(machine: &mut Lease, names: &Names) -> Result<w::Status> {
    let (frame, protected_mode) = (machine.frame()?, machine.is_protected.then_some(true));
    let Some(why) = machine.stop().map(|stop| stop.reason.clone()) else {
        return Ok(w::Status { running: true, frame, protected_mode, ..Default::default() });
    };
    let status = w::Status {
        stopped: true,
        frame,
        protected_mode,
        reason: Some(reason(&why)),
        breakpoint_id: breakpoint_id(&why),
        exit_code: if let Reason::Exit(code) = why { Some(code.into()) } else { None },
        change: if let Reason::Watch(_, it) = &why { Some(change(machine, it)?) } else { None },
        ..Default::default()
    };
    let Ok(registers) = machine.registers() else { return Ok(status) };
    let (pc, instruction) = (registers.pc(), machine.instruction(registers.pc())?);
    let named =
        |names: &[&str]| BTreeMap::from_iter(names.iter().map(|name| (name.to_string(), register(&registers, name))));
    let mut flags = named(&["eflags"]);
    let set = registers.named_flags().filter(|(_, is_set)| *is_set).map(|(name, _)| name);
    flags.insert("set".into(), Vec::from_iter(set).join(" "));
    let vector = if let Reason::Interrupt(_, vector) = why { Some(vector) } else { instruction.interrupt() };
    let caller: Option<Far> =
        if pc.is_in_system() { stack::system_call(&mut **machine, &registers)?.map(|it| it.returns_to) } else { None };
    Ok(w::Status {
        location: Some(w::Location { cs: register(&registers, "cs"), eip: register(&registers, "eip") }),
        instruction: Some(w::CurrentCode { bytes: to_hex(&instruction.bytes, " "), text: instruction.text() }),
        registers: named(&GENERAL),
        segments: named(&SEGMENTS),
        flags,
        symbol: names.describe(caller.unwrap_or(pc)),
        caller: caller.map(|at| at.to_string()),
        call: vector
            .filter(|_| !pc.is_protected)
            .map(|vector| calls::describe(&mut **machine, vector, &registers))
            .transpose()?,
        ..status
    })
}
