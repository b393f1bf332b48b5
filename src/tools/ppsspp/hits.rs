//! The actions of `breakpoint` that run the game: waiting for a hit, and counting hits.

use super::wire as w;
use super::{App, cap};
use crate::call::Call;
use crate::contract::{Hex, to_value};
use crate::error::Result;
use crate::ppsspp::debugger::Reason;
use crate::ppsspp::target::Session;
use serde_json::json;
use std::collections::BTreeMap;
use std::time::{Duration, Instant, UNIX_EPOCH};

const USUAL_WINDOW_S: f64 = 30.0;
const MOST_LISTED: usize = 60;

fn now() -> f64 {
    (UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() / 100) as f64 / 10.0
}

impl App {
    /// As a call of the tool that the action stands for, so that it meets the same policy.
    pub(super) fn await_hit(
        &self,
        call: &Call,
        session: &Session,
        args: &w::BreakpointArgs,
    ) -> Result<w::BreakpointOutput> {
        let access = match (args.read, args.write) {
            (Some(false), Some(false)) => bail!(ArgsInvalid, "with neither `read` nor `write` it would never trip"),
            (Some(false), _) | (None, Some(true)) => "write",
            (_, Some(false)) | (Some(true), None) => "read",
            _ => "read_write",
        };
        let (tool, mut arguments) = match args.action {
            w::BreakpointArgsAction::Wait => ("ppsspp_wait_breakpoint", json!({"timeout_s": args.timeout_s})),
            _ => (
                "ppsspp_trace_memory_access",
                json!({"address": args.address, "access": access, "size": args.size, "frames": args.frames,
                    "timeout_s": args.timeout_s, "want_registers": args.want_registers, "want_backtrace": args.want_backtrace}),
            ),
        };
        arguments["session_id"] = session.id.as_str().into();
        let mut output = to_value(&w::BreakpointOutput::default());
        for (name, value) in self.call(&call.nested(), tool, arguments)?.as_object().into_iter().flatten() {
            output[name] = value.clone();
        }
        serde_json::from_value(output).map_err(|error| error!(Internal, "{error}"))
    }

    pub(super) fn count_hits(
        &self,
        call: &Call,
        session: &Session,
        args: &w::BreakpointArgs,
    ) -> Result<w::BreakpointOutput> {
        let started = Instant::now();
        let mut view =
            session.drive(&call.within(Duration::from_secs_f64(args.timeout_s.unwrap_or(USUAL_WINDOW_S))))?;
        let was_running = view.cpu()?.is_running();
        let before = self.probe_values(&mut view)?;
        let first = view.frames()?.frame()?;
        let last = first + u64::from(args.frames.unwrap_or(super::trace::ENDLESS_FRAMES));
        let mut counts = BTreeMap::new();
        let end = loop {
            let stop = view.frames()?.finish_frame(last, None)?;
            if !matches!(stop.reason, Reason::Breakpoint | Reason::Watchpoint) {
                break stop;
            }
            let pc = stop.cause().address;
            let first_hit = || w::HitCount { pc: Hex::of(pc), first_seen: now(), ..Default::default() };
            let hits = counts.entry(pc).or_insert_with(first_hit);
            hits.count += 1;
            hits.last_seen = now();
        };
        let names = view.names()?;
        let mut by_pc: Vec<_> =
            counts.into_iter().map(|(pc, hits)| w::HitCount { symbol: names.describe(pc), ..hits }).collect();
        by_pc.sort_by_key(|hits| std::cmp::Reverse(hits.count));
        let changes = self.probe_values(&mut view)?.into_iter().filter_map(|(probe, new)| {
            let old = *before.get(&probe)?;
            (old != new).then(|| w::ProbeChange { probe, old, new, ts: now() })
        });
        let has_breakpoints = view.cpu()?.breakpoints().all()?.iter().any(|it| it.stops);
        let note = match end.reason.interrupts() {
            true => Some(format!("The game stopped ({}) in frame {}.", end.reason, end.frame)),
            false => (!has_breakpoints).then(|| "No breakpoint is enabled, so nothing was counted.".into()),
        };
        if was_running && !end.reason.interrupts() {
            view.resume_afterwards()?;
        }
        view.finish()?;
        Ok(w::BreakpointOutput {
            mode: Some(w::BreakpointOutputMode::Stats),
            window_s: Some((started.elapsed().as_millis() / 100) as f64 / 10.0),
            frames: Some(end.frame.saturating_sub(first)),
            total_hits: Some(by_pc.iter().map(|hits| hits.count).sum()),
            truncated: Some(cap(&mut by_pc, MOST_LISTED)),
            by_pc: Some(by_pc),
            probe_changes: Some(changes.collect()),
            note,
            ..Default::default()
        })
    }
}
