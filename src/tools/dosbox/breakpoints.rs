//! Breakpoints and watches.

use super::wire as w;
use super::{App, hex};
use crate::call::Call;
use crate::contract::Handle;
use crate::dosbox::machine::{Breakpoint, Kind, Lease};
use crate::dosbox::target::Names;
use crate::error::Result;

fn show(id: u32, breakpoint: &Breakpoint) -> w::Breakpoint {
    let (type_, address, length) = match breakpoint.kind {
        Kind::Code(at) => (w::BreakpointType::Code, at.to_string(), None),
        Kind::Watch(at, size) if at.is_protected => {
            (w::BreakpointType::ProtectedMemory, at.to_string(), Some(size.into()))
        }
        Kind::Watch(at, size) => (w::BreakpointType::Memory, at.to_string(), Some(size.into())),
        Kind::Interrupt { vector, function } => {
            let function = function.map(|ah| format!(" ah={ah:02X}")).unwrap_or_default();
            (w::BreakpointType::Interrupt, format!("int {vector:02X}{function}"), None)
        }
    };
    let condition = breakpoint.condition.as_ref().map(|it| it.text.clone());
    w::Breakpoint { id, address, type_, enabled: true, length, condition }
}

fn add(machine: &mut Lease, names: &Names, kind: Kind, condition: &Option<String>) -> Result<w::Breakpoint> {
    let breakpoint =
        Breakpoint { kind, condition: condition.as_deref().map(|text| names.condition(text)).transpose()? };
    machine.add_breakpoint(breakpoint.clone()).map(|id| show(id, &breakpoint))
}

impl Handle<w::SetBreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::SetBreakpointArgs) -> Result<w::Breakpoint> {
        self.using(call, &args.session_id, |mut machine, names| {
            let byte = |name, text: &Option<String>| {
                text.as_deref().map(|it| hex(name, it, 0xFF).map(|it| it as u8)).transpose()
            };
            let kind = match (&args.address, byte("interrupt", &args.interrupt)?, byte("ah", &args.ah)?) {
                (Some(address), None, None) => Kind::Code(machine.address(names, address)?),
                (None, Some(vector), function) => Kind::Interrupt { vector, function },
                _ => bail!(ArgsInvalid, "give `address`, or `interrupt` with or without `ah`"),
            };
            add(&mut machine, names, kind, &args.condition)
        })
    }
}

impl Handle<w::SetRealMemoryBreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::SetRealMemoryBreakpointArgs) -> Result<w::Breakpoint> {
        self.using(call, &args.session_id, |mut machine, names| {
            let at = machine.address(names, &args.address)?.real()?;
            add(&mut machine, names, Kind::Watch(at, args.length as u16), &args.condition)
        })
    }
}

impl Handle<w::SetProtectedMemoryBreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::SetProtectedMemoryBreakpointArgs) -> Result<w::Breakpoint> {
        self.using(call, &args.session_id, |mut machine, names| {
            machine.hold(|_| Ok(()))?;
            let at = machine.address(names, &args.address)?;
            // In real mode a selector is a segment.
            let at = crate::dos::Far { is_protected: machine.is_protected, ..at };
            add(&mut machine, names, Kind::Watch(at, 1), &None)
        })
    }
}

impl Handle<w::DeleteBreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::DeleteBreakpointArgs) -> Result<w::DeleteBreakpointOutput> {
        self.using(call, &args.session_id, |mut machine, _| {
            machine.remove_breakpoint(args.breakpoint_id)?;
            Ok(w::DeleteBreakpointOutput { id: args.breakpoint_id, deleted: true })
        })
    }
}

impl Handle<w::ListBreakpointsArgs> for App {
    fn handle(&self, call: &Call, args: w::ListBreakpointsArgs) -> Result<w::ListBreakpointsOutput> {
        self.using(call, &args.session_id, |machine, _| {
            Ok(w::ListBreakpointsOutput {
                result: machine.breakpoints().iter().map(|(id, it)| show(*id, it)).collect(),
            })
        })
    }
}
