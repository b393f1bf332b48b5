//! What happened while the agent was not looking.

use super::wire as w;
use super::{App, cap};
use crate::call::Call;
use crate::contract::Handle;
use crate::error::Result;
use crate::ppsspp::debugger::Tapped;
use crate::ppsspp::debugger::events::Kind;

impl Handle<w::EventsArgs> for App {
    fn handle(&self, call: &Call, args: w::EventsArgs) -> Result<w::EventsOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let debugger = session.debugger()?;
        let wanted = |tap: w::Tap, now: bool| (now || args.watch.contains(&tap)) && !args.unwatch.contains(&tap);
        let updated = debugger.hold(call).and_then(|mut cpu| {
            let tapped = Tapped {
                output: wanted(w::Tap::Output, cpu.taps().tapped().output),
                files: wanted(w::Tap::Io, cpu.taps().tapped().files),
            };
            cpu.taps().set_tapped(tapped).map(|()| tapped)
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
        let shown = events.into_iter().map(|it| w::Event {
            sequence: it.sequence,
            kind: it.kind.into(),
            frame: it.frame,
            usec: it.usec,
            text: it.text,
        });
        let is_wanted = |event: &w::Event| {
            (args.kinds.is_empty() || args.kinds.contains(&event.kind))
                && event.text.contains(args.contains.as_deref().unwrap_or_default())
        };
        let mut events: Vec<_> = shown.filter(is_wanted).collect();
        let truncated = cap(&mut events, args.limit as usize);
        let cursor = events.last().filter(|_| truncated).map_or(newest, |event| event.sequence);
        let watching = [(tapped.output, w::Tap::Output), (tapped.files, w::Tap::Io)]
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .map(|(_, tap)| tap)
            .collect();
        Ok(w::EventsOutput { events, cursor, dropped, truncated, watching })
    }
}

impl From<Kind> for w::EventKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Stop => Self::Stop,
            Kind::Log => Self::Log,
            Kind::Module => Self::Module,
            Kind::Output => Self::Output,
            Kind::Crash => Self::Crash,
            Kind::Input => Self::Input,
            Kind::Io => Self::Io,
            Kind::Session => Self::Session,
        }
    }
}
