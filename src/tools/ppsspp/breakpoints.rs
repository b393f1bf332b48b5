//! Breakpoints that the user keeps.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::{Address, Handle, Hex};
use crate::error::Result;
use crate::memory::{Position, RamRange};
use crate::ppsspp::debugger::{Breakpoint, Place, Watch};
use crate::ppsspp::target::{Names, Session, View};
use crate::psp::layout::canonical;

impl Handle<w::BreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::BreakpointArgs) -> Result<w::BreakpointOutput> {
        use w::BreakpointRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let request = args.request()?;
        let output = match request {
            Wait | Trace { .. } => self.await_hit(call, &session, &args)?,
            Stats => self.count_hits(call, &session, &args)?,
            MemSet { ref address } => {
                prepare_watch(call, &session, address, args.size.unwrap_or(4))?;
                return edit(&mut session.hold(call)?, &args);
            }
            _ => return edit(&mut session.hold(call)?, &args),
        };
        Ok(w::BreakpointOutput { action: args.action, ..output })
    }
}

fn edit(view: &mut View, args: &w::BreakpointArgs) -> Result<w::BreakpointOutput> {
    use w::BreakpointRequest::*;
    let request = args.request()?;
    let is_memory = matches!(request, MemSet { .. } | MemRemove { .. } | MemList | MemUpdate { .. });
    let place_at = |view: &mut View, address: &Address| -> Result<Place> {
        let address = canonical(view.nonzero_address(address)?);
        Ok(if is_memory { Place::Memory { address, size: args.size.unwrap_or(4) } } else { Place::Code(address) })
    };
    let (place, enabled) = match &request {
        List | MemList | Wait | Trace { .. } | Stats => (None, false),
        Set { address } | MemSet { address } => {
            let place = place_at(view, address)?;
            (Some(place), set(view, place, args)?)
        }
        Update { address } | MemUpdate { address } => {
            let place = place_at(view, address)?;
            let breakpoint = existing(view, place)?;
            (Some(place), configure(view, breakpoint, args)?)
        }
        Remove { address } | MemRemove { address } => {
            let place = place_at(view, address)?;
            let breakpoint = existing(view, place)?;
            view.cpu()?.breakpoints().remove(breakpoint.place)?;
            (Some(place), false)
        }
    };
    let names = view.names()?;
    Ok(w::BreakpointOutput {
        action: args.action,
        address: place.map(|place| Hex::of(place.range().start)).unwrap_or_default(),
        enabled,
        breakpoints: of_kind(view, is_memory)?.into_iter().map(|it| show(&names, it)).collect(),
        ..Default::default()
    })
}

fn of_kind(view: &mut View, is_memory: bool) -> Result<Vec<Breakpoint>> {
    let mut breakpoints = view.cpu()?.breakpoints().all()?;
    breakpoints.retain(|it| matches!(it.place, Place::Memory { .. }) == is_memory);
    Ok(breakpoints)
}

/// dfx's callers send size 4 whatever they set, so the address alone will do where it is clear.
fn existing(view: &mut View, place: Place) -> Result<Breakpoint> {
    let address = place.range().start;
    let mut here = of_kind(view, matches!(place, Place::Memory { .. }))?;
    here.retain(|it| it.place.range().start == address);
    here.iter().find(|it| it.place == place || here.len() == 1).cloned().ok_or_else(|| {
        error!(BreakpointError, "there is no such breakpoint at {}; {} start there", Hex::of(address), here.len())
    })
}

fn set(view: &mut View, place: Place, args: &w::BreakpointArgs) -> Result<bool> {
    let range = place.range();
    if matches!(place, Place::Code(_)) && !range.start.is_aligned(4) {
        bail!(AddrInvalid, "{} is not a multiple of 4", Hex::of(range.start));
    }
    view.map()?.check_mapped(range.start, range.size())?;
    // Naming one kind of access leaves the other out.
    let read = args.write != Some(true) && args.change != Some(true);
    let write = args.read != Some(true);
    configure(view, Breakpoint::new(place, Watch { read, write, change: false }), args)
}

/// Applies the arguments that were given, and arms the result. Returns whether it stops the game.
fn configure(view: &mut View, mut breakpoint: Breakpoint, args: &w::BreakpointArgs) -> Result<bool> {
    breakpoint.stops = args.enabled.unwrap_or(breakpoint.stops);
    breakpoint.logs = args.log.unwrap_or(breakpoint.logs || args.log_format.as_ref().is_some_and(|it| !it.is_empty()));
    for (name, old, new) in [
        ("condition", &breakpoint.condition, &args.condition),
        ("log_format", &breakpoint.log_format, &args.log_format),
    ] {
        if let (Some(old), Some("")) = (old, new.as_deref()) {
            crate::call::notice(format!("An empty `{name}` erases. It was `{old}`."));
        }
    }
    if let Some(condition) = &args.condition {
        breakpoint.condition = Some(view.expression(condition)?).filter(|condition| !condition.trim().is_empty());
    }
    if let Some(format) = &args.log_format {
        let parts = format
            .split_inclusive(['{', '}'])
            .map(|part| if part.ends_with('}') { view.expression(part) } else { Ok(part.into()) });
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
    view.cpu()?.breakpoints().set(breakpoint).map(|()| stops)
}

fn show(names: &Names, breakpoint: Breakpoint) -> w::Breakpoint {
    let Breakpoint { place, stops, logs, condition, log_format, watch, hits, filtered, .. } = breakpoint;
    let range = place.range();
    let is_memory = matches!(place, Place::Memory { .. });
    let [read, write, change] = [watch.read, watch.write, watch.change].map(|flag| is_memory.then_some(flag));
    let address = Hex::of(range.start);
    let symbol = names.describe(range.start);
    let size = is_memory.then_some(range.size());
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

/// A wrong address should not cost a change of core, so it is checked first.
pub fn prepare_watch(call: &Call, session: &Session, address: &Address, size: u32) -> Result<()> {
    let mut view = session.hold(call)?;
    let address = view.address(address)?;
    view.map()?.check_mapped(address, size)?;
    drop(view);
    session.allow_watches(call)
}
