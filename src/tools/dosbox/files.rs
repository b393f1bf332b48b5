//! The log of the game's calls on files.

use super::wire as w;
use super::{App, alike};
use crate::call::Call;
use crate::contract::Handle;
use crate::contract::Hex;
use crate::dos::{Far, Memory};
use crate::dosbox::machine::Lease;
use crate::dosbox::machine::file_log::{Event, Filter, Operation, Paths};
use crate::dosbox::target::Session;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::tools::common::cap;

/// How many bytes are compared to tell whether memory still has what was read.
const COMPARED: u64 = 16;

impl Handle<w::ConfigureDosIoLogArgs> for App {
    fn handle(&self, call: &Call, args: w::ConfigureDosIoLogArgs) -> Result<w::ConfigureDosIoLogOutput> {
        let filter = Filter {
            is_enabled: args.enabled,
            operations: args.operations.iter().map(alike).collect::<Result<_>>()?,
            paths: Paths::new(&args.path_globs)?,
            keeps_failures: args.include_failed,
            most: args.max_events as usize,
        };
        self.using(call, &args.session_id, |mut machine, _| {
            machine.files.filter = filter;
            machine.files.trim();
            Ok(w::ConfigureDosIoLogOutput { enabled: args.enabled, max_events: args.max_events })
        })
    }
}

impl Handle<w::ClearDosIoLogArgs> for App {
    fn handle(&self, call: &Call, args: w::ClearDosIoLogArgs) -> Result<w::ClearDosIoLogOutput> {
        self.using(call, &args.session_id, |mut machine, _| {
            machine.files.events.clear();
            machine.files.dropped = 0;
            Ok(w::ClearDosIoLogOutput { cleared: true })
        })
    }
}

impl Handle<w::ListDosIoEventsArgs> for App {
    fn handle(&self, call: &Call, args: w::ListDosIoEventsArgs) -> Result<w::ListDosIoEventsOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let (disc, names) = (session.bare_disc()?, session.names()?);
        let (operation, paths) = (args.operation.map(alike::<Operation>).transpose()?, Paths::new(&args.path_glob)?);
        let mut machine = session.lease(call)?;
        let address = args.address.as_ref().map(|it| machine.address(&names, it)?.real()).transpose()?;
        let is_wanted = |event: &&Event| {
            event.id > args.after_event_id.unwrap_or(0)
                && operation.is_none_or(|operation| operation == event.operation)
                && paths.admit(event)
                && address.is_none_or(|at| event.offset_of(at.linear()).is_some())
        };
        let wanted = machine.files.events.iter().filter(is_wanted).take(args.limit as usize + 1);
        let mut events: Vec<_> = wanted.map(|event| show(&session, &disc, event)).collect::<Result<_>>()?;
        let truncated = cap(&mut events, args.limit as usize);
        let origin = address.map(|at| origin(&session, &disc, &mut machine, at)).transpose()?.flatten();
        Ok(w::ListDosIoEventsOutput { events, dropped_events: machine.files.dropped, truncated, origin })
    }
}

fn origin(session: &Session, disc: &Disc, machine: &mut Lease, at: Far) -> Result<Option<w::Origin>> {
    let Some(source) = session.source_of(machine, at.linear()) else { return Ok(None) };
    let file = disc.files.iter().find(|file| file.path.eq_ignore_ascii_case(&source.file));
    // The game may have written the file.
    let written = Disc::open(&machine.emulator.home.writable(), &|_| true).map(|it| it.files).unwrap_or_default();
    let current = written.iter().find(|file| file.path.eq_ignore_ascii_case(&source.file)).or(file);
    let stored = current.map(|file| file.read(source.offset, COMPARED)).transpose()?.unwrap_or_default();
    // The read may have ended sooner.
    let is_of_read = |distance: &usize| {
        let later = session.source_of(machine, at.linear() + *distance as u32);
        later.is_some_and(|it| it.file == source.file && it.offset.0 == source.offset.0 + *distance as u64)
    };
    let size = (0..stored.len()).take_while(is_of_read).count();
    Ok(Some(w::Origin {
        is_current: size > 0 && machine.read(at, size)? == stored[..size],
        file: file.map_or(source.file, |file| file.path.clone()),
        offset: Hex::of(source.offset),
    }))
}

fn show(session: &Session, disc: &Disc, event: &Event) -> Result<w::FileEvent> {
    let on_host = || {
        let path = event.path.as_ref()?.replace('\\', "/");
        let file = disc.files.iter().find(|file| file.path.eq_ignore_ascii_case(&path))?;
        Some(session.target.game.path.as_ref()?.join(&file.path).display().to_string())
    };
    let buffer = |(at, _): (Far, u16)| w::Buffer { segment: at.segment.into(), offset: at.offset, linear: at.linear() };
    Ok(w::FileEvent {
        event_id: event.id,
        emulated_ms: event.millis,
        operation: alike(event.operation)?,
        phase: "completed".into(),
        cs_ip: event.caller.map(|at| at.to_string()),
        process: w::Process { psp_segment: event.psp.into() },
        handle: event.handle.map(u32::from),
        path_dos: event.path.as_deref().map(String::from),
        path_host: on_host(),
        file_offset_before: event.position,
        requested_bytes: event.buffer.map(|(_, size)| size.into()),
        transferred_bytes: event.transferred().map(u32::from),
        buffer: event.buffer.map(buffer),
        result: w::DosResult {
            carry: event.has_failed,
            ax: event.ax.into(),
            dos_error: event.has_failed.then_some(event.ax.into()),
        },
    })
}
