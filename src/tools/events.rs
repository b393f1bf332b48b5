//! What happened while the agent was not looking.

use super::{App, cap, given};
use crate::call::Call;
use crate::contract::{Handle, wire as w};
use crate::debugger::Tapped;
use crate::error::Result;

impl Handle<w::EventsArgs> for App {
    fn handle(&self, call: &Call, args: w::EventsArgs) -> Result<w::EventsOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let debugger = session.debugger()?;
        let wanted = |name: &str, now: bool| {
            (now || args.watch.iter().any(|it| it.to_string() == name))
                && !args.unwatch.iter().any(|it| it.to_string() == name)
        };
        let updated = debugger.hold(call).and_then(|mut cpu| {
            let tapped =
                Tapped { output: wanted("output", cpu.tapped().output), files: wanted("io", cpu.tapped().files) };
            cpu.set_tapped(tapped).map(|()| tapped)
        });
        let tapped = match updated {
            // The log matters most when the emulator has died.
            Err(error) if args.watch.is_empty() && args.unwatch.is_empty() => {
                call.notice(error.to_string());
                Tapped::default()
            }
            tapped => tapped?,
        };
        let (events, dropped) = debugger.events.since(args.cursor);
        let newest = events.last().map_or(args.cursor, |event| event.sequence);
        let kinds: Vec<_> = args.kinds.iter().map(ToString::to_string).collect();
        let shown = events.into_iter().map(|it| w::Event {
            sequence: it.sequence,
            kind: it.kind.name(),
            frame: it.frame,
            usec: it.usec,
            text: it.text,
        });
        let is_wanted = |event: &w::Event| {
            (kinds.is_empty() || kinds.contains(&event.kind))
                && event.text.contains(given(&args.contains).unwrap_or_default())
        };
        let mut events: Vec<_> = shown.filter(is_wanted).collect();
        let truncated = cap(&mut events, args.limit as usize);
        let cursor = events.last().filter(|_| truncated).map_or(newest, |event| event.sequence);
        let watching = [(tapped.output, "output"), (tapped.files, "io")]
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .map(|(_, name)| name.into())
            .collect();
        Ok(w::EventsOutput { events, cursor, dropped, truncated, watching })
    }
}
