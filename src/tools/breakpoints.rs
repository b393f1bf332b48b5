//! Breakpoints that the user keeps.

use super::App;
use crate::call::Call;
use crate::contract::{Handle, Hex, wire as w};
use crate::debugger::{Breakpoint, Place, Watch};
use crate::error::Result;
use crate::psp::layout::canonical;
use crate::session::{Names, View};

impl Handle<w::BreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::BreakpointArgs) -> Result<w::BreakpointOutput> {
        use w::BreakpointArgsAction::*;
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let is_memory = matches!(args.action, MemSet | MemRemove | MemList | MemUpdate);
        let of_this_kind = |view: &mut View| -> Result<Vec<Breakpoint>> {
            Ok(view
                .cpu()?
                .breakpoints()?
                .into_iter()
                .filter(|it| matches!(it.place, Place::Memory { .. }) == is_memory)
                .collect())
        };
        let mut output = w::BreakpointOutput { action: args.action.to_string(), ..Default::default() };
        if !matches!(args.action, List | MemList) {
            let address = canonical(view.needed_address(&args.address)?);
            let size = args.size.filter(|_| is_memory).unwrap_or(4);
            let place = if is_memory { Place::Memory { address, size } } else { Place::Code(address) };
            // dfx's callers send size 4 whatever they set, so the address alone will do where it is clear.
            let here: Vec<_> =
                of_this_kind(&mut view)?.into_iter().filter(|it| it.place.range().start == address).collect();
            let existing = here.iter().find(|it| it.place == place || here.len() == 1).cloned();
            let existing = existing.ok_or_else(|| {
                error!(BreakpointError, "there is no such breakpoint at {}; {} start there", Hex(address), here.len())
            });
            output.address = Hex(address);
            match args.action {
                Remove | MemRemove => view.cpu()?.remove_breakpoint(existing?.place)?,
                Set if !address.is_multiple_of(4) => bail!(AddrInvalid, "{} is not a multiple of 4", Hex(address)),
                Set | MemSet => {
                    view.map()?.check_mapped(address, size)?;
                    // Naming one kind of access leaves the other out.
                    let (read, write) =
                        (args.write != Some(true) && args.change != Some(true), args.read != Some(true));
                    output.enabled =
                        configure(&mut view, Breakpoint::new(place, Watch { read, write, change: false }), &args)?;
                }
                _ => output.enabled = configure(&mut view, existing?, &args)?,
            }
        }
        let names = view.names()?;
        output.breakpoints = of_this_kind(&mut view)?.into_iter().map(|it| show(&names, it)).collect();
        Ok(output)
    }
}

/// Applies the arguments that were given, and arms the result. Returns whether it stops the game.
fn configure(view: &mut View, mut breakpoint: Breakpoint, args: &w::BreakpointArgs) -> Result<bool> {
    breakpoint.stops = args.enabled.unwrap_or(breakpoint.stops);
    breakpoint.logs = args.log.unwrap_or(breakpoint.logs || super::given(&args.log_format).is_some());
    if let Some(condition) = &args.condition {
        breakpoint.condition = Some(view.substitute_names(condition)?).filter(|condition| !condition.trim().is_empty());
    }
    if let Some(format) = &args.log_format {
        let parts = format
            .split_inclusive(['{', '}'])
            .map(|part| if part.ends_with('}') { view.substitute_names(part) } else { Ok(part.into()) });
        breakpoint.log_format = Some(parts.collect::<Result<String>>()?).filter(|format| !format.is_empty());
    }
    if let Place::Memory { .. } = breakpoint.place {
        let Watch { read, write, change } = breakpoint.watch;
        let change = args.change.unwrap_or(change);
        breakpoint.watch =
            Watch { read: args.read.unwrap_or(read), write: change || args.write.unwrap_or(write), change };
        if breakpoint.watch == Watch::default() {
            bail!(BreakpointError, "with neither `read` nor `write` it would never trip");
        }
    }
    let stops = breakpoint.stops;
    view.cpu()?.set_breakpoint(breakpoint).map(|()| stops)
}

fn show(names: &Names, breakpoint: Breakpoint) -> w::Breakpoint {
    let Breakpoint { place, stops, logs, condition, log_format, watch, hits, filtered, .. } = breakpoint;
    let (range, is_memory) = (place.range(), matches!(place, Place::Memory { .. }));
    let [read, write, change] = [watch.read, watch.write, watch.change].map(|flag| is_memory.then_some(flag));
    let (address, symbol, size) =
        (Hex(range.start), names.describe(range.start), is_memory.then_some(range.len() as u32));
    w::Breakpoint {
        address,
        symbol,
        enabled: stops,
        log: logs,
        condition,
        log_format,
        size,
        read,
        write,
        change,
        hits,
        filtered,
    }
}
