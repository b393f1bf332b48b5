//! Where the game's time and memory go.

use super::wire as w;
use super::{App, cap, show};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::ppsspp::debugger::{FRAME_USEC, Reason};
use crate::ppsspp::target::{Driving, View};
use crate::psp::layout::{KERNEL, Named};
use std::collections::BTreeMap;
use std::time::Instant;

const SAMPLES: usize = 400;
const MOST_RECORDS: usize = 600;
const MOST_LISTED: usize = 60;

impl Handle<w::PerfArgs> for App {
    fn handle(&self, call: &Call, args: w::PerfArgs) -> Result<w::PerfOutput> {
        use w::PerfArgsAction::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let total = |blocks: &[Named]| blocks.iter().map(|block| u64::from(block.size)).sum::<u64>();
        let mut output = w::PerfOutput::default();
        match args.action {
            Frames => output = frames(call, &mut session.drive(call)?, args.frames)?,
            Profile => {
                session.allow_watches(call)?;
                output = profile(call, &mut session.drive(call)?, args.frames)?;
            }
            Allocations => {
                let blocks = allocations(&mut session.hold(call)?)?;
                output.blocks = blocks.iter().map(show::range).collect();
                output.total_bytes = Some(total(&blocks));
                output.handle = Some(session.target.allocations.lock().add(call, "allocations", blocks));
            }
            Diff => {
                let kept = |handle| {
                    let shelf = session.target.allocations.lock();
                    shelf.position(handle).map(|index| shelf.items[index].1.clone())
                };
                let before = kept(args.handle.as_deref())?;
                let after = if args.other.as_deref().is_some() {
                    kept(args.other.as_deref())?
                } else {
                    allocations(&mut session.hold(call)?)?
                };
                let only_in = |these: &[Named], those: &[Named]| {
                    these.iter().filter(|block| !those.contains(block)).map(show::range).collect()
                };
                output.added = only_in(&after, &before);
                output.freed = only_in(&before, &after);
                output.total_bytes = Some(total(&after));
                output.change_bytes = Some(total(&after) as i64 - total(&before) as i64);
            }
        }
        output.truncated |= [&mut output.blocks, &mut output.added, &mut output.freed]
            .map(|list| cap(list, MOST_LISTED))
            .contains(&true);
        Ok(w::PerfOutput { action: args.action, ..output })
    }
}

fn allocations(view: &mut View) -> Result<Vec<Named>> {
    let range = KERNEL.end..view.map()?.user_memory().end;
    let blocks = view.cpu()?.memory().tags(range, Some("alloc"))?.into_iter().filter(|extent| extent.allocated);
    Ok(blocks
        .map(|extent| Named { name: extent.tag, address: RamAddress(extent.address), size: extent.size })
        .collect())
}

fn frames(call: &Call, view: &mut Driving, count: u32) -> Result<w::PerfOutput> {
    let started = Instant::now();
    let mut output = w::PerfOutput::default();
    while output.busy_us.len() < count as usize && output.stop.is_none() {
        let stop = view.frames()?.advance(1)?;
        let busy = stop.usec.saturating_sub(view.cpu()?.clock().start_of(stop.frame) as u64);
        output.busy_us.extend((stop.reason == Reason::Frames).then_some(busy));
        output.stop = show::early_stop(view, &stop)?;
        call.progress(output.busy_us.len() as u64, count.into());
    }
    let mut sorted = output.busy_us.clone();
    sorted.sort_unstable();
    output.summary = sorted.last().map(|longest| w::FrameSummary {
        frames: sorted.len() as u32,
        mean_busy_us: sorted.iter().sum::<u64>() / sorted.len() as u64,
        median_busy_us: sorted[sorted.len() / 2],
        max_busy_us: *longest,
        overruns: sorted.iter().filter(|busy| **busy as f64 >= 0.9 * FRAME_USEC).count() as u32,
        host_ms: started.elapsed().as_millis() as f64,
    });
    output.truncated = cap(&mut output.busy_us, MOST_RECORDS);
    Ok(output)
}

fn profile(call: &Call, view: &mut Driving, count: u32) -> Result<w::PerfOutput> {
    // The first frame shows how busy the game is, and so how far apart the samples must be.
    let first = frames(call, view, 1)?;
    let Some(busy) = first.busy_us.first() else { return Ok(first) };
    let last_frame = view.frames()?.frame()? + u64::from(count) + 1;
    let samples = view.frames()?.sample(last_frame, (busy * u64::from(count)) as f64 / SAMPLES as f64, 8 * SAMPLES)?;
    let stop = view.cpu()?.stop()?;
    let names = view.names()?;
    let mut counts = BTreeMap::new();
    for pc in &samples {
        *counts
            .entry(names.enclosing(*pc).map_or((pc.align_down(0x100), "unknown"), |(name, start)| (start, name)))
            .or_insert(0) += 1;
    }
    let hot = |((address, name), count): ((RamAddress, &str), u32)| w::HotFunction {
        name: name.into(),
        address: Hex::of(address),
        samples: count,
        percent: (f64::from(count) * 1000.0 / samples.len() as f64).round() / 10.0,
    };
    let mut functions: Vec<_> = counts.into_iter().map(hot).collect();
    functions.sort_by_key(|function| std::cmp::Reverse(function.samples));
    let truncated = cap(&mut functions, 20) || stop.frame < last_frame;
    Ok(w::PerfOutput {
        functions,
        samples: Some(samples.len() as u32),
        truncated,
        stop: show::early_stop(view, &stop)?,
        ..Default::default()
    })
}
