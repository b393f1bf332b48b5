//! Running, stopping and stepping, and the registers.

use super::wire as w;
use super::{App, hex, show};
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::condition::Condition;
use crate::dos::{Registers, screen};
use crate::dosbox::machine::{Lease, Reason};
use crate::error::Result;
use crate::text::Encoding;

/// The program's course depends on them.
const GUARDED: [&str; 12] = ["ip", "eip", "sp", "esp", "flags", "eflags", "cs", "ds", "es", "ss", "fs", "gs"];

impl Handle<w::GetDebugStatusArgs> for App {
    fn handle(&self, call: &Call, args: w::GetDebugStatusArgs) -> Result<w::Status> {
        self.using(call, &args.session_id, |mut machine, names| show::status(&mut machine, names))
    }
}

impl Handle<w::ContinueExecutionArgs> for App {
    fn handle(&self, call: &Call, args: w::ContinueExecutionArgs) -> Result<w::Status> {
        self.using(call, &args.session_id, |mut machine, names| {
            machine.resume().and_then(|()| show::status(&mut machine, names))
        })
    }
}

impl Handle<w::PauseExecutionArgs> for App {
    fn handle(&self, call: &Call, args: w::PauseExecutionArgs) -> Result<w::Status> {
        self.using(call, &args.session_id, |mut machine, names| {
            machine.pause().and_then(|()| show::status(&mut machine, names))
        })
    }
}

impl Handle<w::StepIntoArgs> for App {
    fn handle(&self, call: &Call, args: w::StepIntoArgs) -> Result<w::Status> {
        self.step(call, &args.session_id, false)
    }
}

impl Handle<w::StepOverArgs> for App {
    fn handle(&self, call: &Call, args: w::StepOverArgs) -> Result<w::Status> {
        self.step(call, &args.session_id, true)
    }
}

impl App {
    fn step(&self, call: &Call, id: &Option<String>, is_over: bool) -> Result<w::Status> {
        let session = self.sessions.get(call, id)?;
        let _driving = session.running()?.debugger.drive()?;
        let mut machine = session.lease(call)?.step(is_over)?;
        show::status(&mut machine, &session.names()?)
    }
}

impl Handle<w::WaitFramesArgs> for App {
    fn handle(&self, call: &Call, args: w::WaitFramesArgs) -> Result<w::WaitFramesOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let (_driving, names) = (session.running()?.debugger.drive()?, session.names()?);
        let until = args.until.as_deref().map(|text| names.condition(text)).transpose()?;
        let has_condition = until.is_some() || args.until_text.is_some();
        let mut machine = session.lease(call)?;
        let (first, reckoned) = machine.hold(|machine| Ok((machine.clock.frames, machine.clock.reckoned)))?;
        let span = first..first.saturating_add(args.frames);
        let mut is_met = holds(&mut machine, &until, &args.until_text)?;
        let mut is_early = false;
        while !is_met && !is_early && (machine.stop().is_none() || machine.clock.frames < span.end) {
            let next = if has_condition { span.end.min(machine.clock.frames + 1) } else { span.end };
            machine = machine.run_to_frame(next, &span)?;
            is_early = machine.stop().is_none_or(|stop| stop.reason != Reason::Frames);
            is_met = holds(&mut machine, &until, &args.until_text)
                .or_else(|error| if is_early { Ok(false) } else { Err(error) })?;
        }
        if machine.stop().is_none() {
            machine.pause()?;
        }
        if call.is_overdue() && machine.clock.frames < span.end {
            call.notice("Time ran out. For a longer wait, use a background batch, or start with turbo.");
        }
        let status = show::status(&mut machine, &names)?;
        let usual = if is_met { w::Reason::Condition } else { w::Reason::Frames };
        Ok(w::WaitFramesOutput {
            frames: machine.clock.frames - first,
            exact: machine.clock.reckoned == reckoned && !machine.is_protected,
            reason: status.reason.filter(|_| is_early).unwrap_or(usual),
            condition_met: has_condition.then_some(is_met),
            status,
        })
    }
}

fn holds(machine: &mut Lease, condition: &Option<Condition>, text: &Option<String>) -> Result<bool> {
    if condition.is_none() && text.is_none() {
        return Ok(false);
    }
    machine.hold(|machine| {
        if let Some(condition) = condition {
            let registers = if condition.has_registers() { machine.registers()? } else { Registers::default() };
            if !condition.holds(machine, &registers)? {
                return Ok(false);
            }
        }
        let Some(text) = text else { return Ok(true) };
        Ok(screen::text(machine, &Encoding::Cp437)?
            .is_some_and(|screen| screen.rows.join("\n").contains(text.trim_end())))
    })
}

impl Handle<w::GetCpuStateArgs> for App {
    fn handle(&self, call: &Call, args: w::GetCpuStateArgs) -> Result<w::GetCpuStateOutput> {
        self.using(call, &args.session_id, |mut machine, _| {
            let registers = machine.hold(|machine| machine.registers())?;
            let [eax, ebx, ecx, edx, esi, edi, ebp, esp, eip, eflags] =
                ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp", "eip", "eflags"]
                    .map(|name| show::register(&registers, name));
            let [cs, ds, es, ss, fs, gs] = crate::dos::registers::SEGMENTS.map(|name| show::register(&registers, name));
            Ok(w::GetCpuStateOutput { eax, ebx, ecx, edx, esi, edi, ebp, esp, eip, eflags, cs, ds, es, ss, fs, gs })
        })
    }
}

impl Handle<w::WriteRegisterArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteRegisterArgs) -> Result<w::WriteRegisterOutput> {
        let (register, value) = (args.register.trim().to_lowercase(), hex("value", &args.value, u32::MAX)?);
        if Registers::default().get(&register).is_none() {
            bail!(ArgsInvalid, "there is no register `{register}`");
        }
        if GUARDED.contains(&register.as_str()) && !args.force {
            bail!(RegisterNotWritable, "the program's course depends on {register}");
        }
        self.using(call, &args.session_id, |mut machine, _| {
            let mut registers = machine.registers()?;
            registers.set(&register, value).ok_or_else(|| error!(ArgsInvalid, "{value:X} does not fit {register}"))?;
            machine.set_registers(registers)?;
            Ok(w::WriteRegisterOutput { value: show::register(&registers, &register), register })
        })
    }
}
