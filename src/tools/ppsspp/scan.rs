//! Searching and comparing all of RAM. It is read once and searched here.

use super::wire as w;
use super::{App, cap};
use crate::bytes::{digest, to_hex};
use crate::call::Call;
use crate::contract::{Handle, Hex, Number};
use crate::error::{Result, excerpt};
use crate::memory::{Position, RamAddress, Span};
use crate::ppsspp::target::Session;
use crate::search::{Op, Pattern, Test, ValueScan, Width};
use crate::session::Shelf;
use crate::text::{Encoding, strings};

const MOST_CHANGES: usize = 128;

pub fn pattern(text: &str, is_ascii: bool) -> Result<Pattern> {
    if is_ascii { Pattern::exact(text.as_bytes()) } else { Pattern::parse(text) }
}

/// The hits, and whether there are more.
pub fn pattern_hits(memory: &Span, pattern: &Pattern, most: u32) -> (Vec<w::PatternHit>, bool) {
    let context = |at: usize| to_hex(&memory.bytes[at..memory.bytes.len().min(at + pattern.size().clamp(12, 64))], "");
    let hit = |at: usize| w::PatternHit { address: Hex::of(memory.address + at as u32), context: context(at) };
    let mut hits = pattern.offsets(&memory.bytes).take(most as usize + 1).map(hit).collect();
    let truncated = cap(&mut hits, most as usize);
    (hits, truncated)
}

impl Handle<w::ScanArgs> for App {
    fn handle(&self, call: &Call, args: w::ScanArgs) -> Result<w::ScanOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        if call.is_job || !args.background {
            return scan(call, &session, &args).inspect(|_| call.progress(1, 1));
        }
        Ok(w::ScanOutput {
            mode: args.mode,
            action: w::ScanOutputAction::Submitted,
            batch_id: Some(self.submit(&session.id, 1, &args)?),
            session_id: Some(session.id.clone()),
            estimated_s: Some(1.0),
            hint: Some("Poll ppsspp_batch_status.".into()),
            ..Default::default()
        })
    }
}

fn read_range(call: &Call, session: &Session, args: &w::ScanArgs) -> Result<Span> {
    let mut view = session.hold(call)?;
    let range = view.range(&args.start_addr, &args.end_addr)?;
    view.span(range)
}

fn scan(call: &Call, session: &Session, args: &w::ScanArgs) -> Result<w::ScanOutput> {
    let output = match args.request()? {
        w::ScanRequest::Pattern { pattern: text } => {
            let pattern = pattern(&text, args.pattern_type == w::ScanArgsPatternType::Ascii)?;
            let memory = read_range(call, session, args)?;
            let (value, truncated) = pattern_hits(&memory, &pattern, args.max_results);
            let count = value.len() as u32;
            w::ScanOutput {
                action: w::ScanOutputAction::Scan,
                address: Hex::of(memory.address),
                size: count,
                count,
                value,
                truncated,
                ..Default::default()
            }
        }
        w::ScanRequest::Strings => {
            let encoding = session.project.encoding(&args.charset)?;
            harvest(&read_range(call, session, args)?, encoding, args)
        }
        w::ScanRequest::Value => value_scan(call, session, args)?,
    };
    Ok(w::ScanOutput { mode: args.mode, ..output })
}

fn harvest(memory: &Span, encoding: Encoding, args: &w::ScanArgs) -> w::ScanOutput {
    let charset = match encoding {
        Encoding::Cp932 => w::ScanOutputCharset::ShiftJis,
        Encoding::Utf8 => w::ScanOutputCharset::Utf8,
        Encoding::Ascii => w::ScanOutputCharset::Ascii,
        Encoding::Utf16Le => w::ScanOutputCharset::Utf16,
        _ => Default::default(),
    };
    let is_good = |run: &[u8]| !matches!(encoding, Encoding::Cp932) || strings::japanese_share(run) >= args.quality;
    let runs = strings::runs(&memory.bytes, &encoding, args.min_len as usize)
        .filter(|run| is_good(&memory.bytes[run.clone()]));
    let hit = |run: std::ops::Range<usize>| w::StringHit {
        address: Hex::of(memory.address + run.start as u32),
        text: excerpt(&encoding.decode(&memory.bytes[run.start..run.end.min(run.start + 400)]), 80),
    };
    let mut strings: Vec<_> = runs.take(args.max_results as usize + 1).map(hit).collect();
    let truncated = cap(&mut strings, args.max_results as usize);
    w::ScanOutput {
        address: Hex::of(memory.address),
        charset,
        count: strings.len() as u32,
        strings,
        truncated,
        ..Default::default()
    }
}

fn test(args: &w::ScanArgs, width: Width, is_first: bool) -> Result<Test> {
    crate::tools::common::alike::<Op>(args.op)?.test(args.value, width, is_first)
}

fn value_scan(call: &Call, session: &Session, args: &w::ScanArgs) -> Result<w::ScanOutput> {
    use w::ScanArgsPhase::*;
    let phase = args.phase.unwrap_or(if args.scan_handle.as_deref().is_some() { Narrow } else { Initial });
    let mut scans = session.target.scans.lock();
    if phase == Initial {
        let width = [Width::Bytes(1), Width::Bytes(2), Width::Bytes(4), Width::Float][args.width as usize];
        let test = test(args, width, true)?;
        let mut memory = read_range(call, session, args)?;
        let misalignment =
            (memory.address.align_up(width.size() as u64) - memory.address).min(memory.bytes.len() as u32);
        memory.bytes.drain(..misalignment as usize);
        memory.address += misalignment;
        scans.add(call, "scan", ValueScan::new(width, memory, test));
    }
    let index = scans.position(args.scan_handle.as_deref().filter(|_| phase != Initial))?;
    let (handle, scan) = &mut scans.items[index];
    if phase == Narrow {
        let test = test(args, scan.width, false)?;
        scan.narrow(session.hold(call)?.span(scan.memory.address..scan.memory.end())?, test);
    }
    // The first hundred of a million would tell nothing.
    let are_too_many = phase != List && scan.count() > 10 * args.max_results;
    let shown = if are_too_many { 0 } else { args.max_results as usize };
    let (addresses, values): (Vec<_>, Vec<f64>) =
        scan.candidates().take(shown).map(|(at, value)| (Hex::of(at), value)).unzip();
    let output = w::ScanOutput {
        action: match phase {
            Initial => w::ScanOutputAction::Initial,
            Narrow => w::ScanOutputAction::Narrow,
            List => w::ScanOutputAction::List,
            Drop => w::ScanOutputAction::Drop,
        },
        address: Hex::of(scan.memory.address),
        scan_handle: handle.clone(),
        width: match scan.width {
            Width::Bytes(1) => w::ScanOutputWidth::U8,
            Width::Bytes(2) => w::ScanOutputWidth::U16,
            Width::Bytes(_) => w::ScanOutputWidth::U32,
            Width::Float => w::ScanOutputWidth::F32,
        },
        candidates: scan.count(),
        count: scan.count(),
        passes: scan.passes,
        truncated: scan.count() as usize > addresses.len(),
        addresses,
        values: values.into_iter().map(Number).collect(),
        dropped: phase == Drop,
        hint: are_too_many.then(|| "There are too many to list. Play, then narrow; phase list shows the first.".into()),
        ..Default::default()
    };
    if phase == Drop {
        scans.items.remove(index);
    }
    Ok(output)
}

impl Handle<w::DiffMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::DiffMemoryArgs) -> Result<w::DiffMemoryOutput> {
        use w::DiffMemoryArgsAction::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut snapshots = session.target.snapshots.lock();
        let summary = |(handle, memory): &(String, Span)| w::Snapshot {
            handle: handle.clone(),
            start: Hex::of(memory.address),
            size_bytes: memory.bytes.len() as u32,
            checksum: digest(&memory.bytes)[..16].into(),
        };
        if args.action == List {
            let (handles, max_snapshots): (Vec<_>, _) =
                (snapshots.items.iter().map(summary).collect(), Some(Shelf::<Span>::CAPACITY as u32));
            return Ok(w::DiffMemoryOutput {
                count: Some(handles.len() as u32),
                handles,
                max_snapshots,
                ..Default::default()
            });
        }
        if args.action == Snapshot {
            let mut view = session.hold(call)?;
            let range = view.range(if args.start.is_some() { &args.start } else { &args.address }, &args.end)?;
            let memory = view.span(args.size.map_or(range.clone(), |size| range.start.span(size as usize)))?;
            snapshots.add(call, "snapshot", memory);
        }
        let index = snapshots.position(args.handle.as_deref().filter(|_| args.action != Snapshot))?;
        let (handle, before) = &snapshots.items[index];
        let handle = Some(handle.clone());
        let start = Some(Hex::of(before.address));
        let size_bytes = Some(before.bytes.len() as u32);
        let mut output = w::DiffMemoryOutput { handle, start, size_bytes, ..Default::default() };
        match args.action {
            Compare => {
                let now = session.hold(call)?.span(before.address..before.end())?;
                let blocks = before
                    .bytes
                    .chunks(256)
                    .zip(now.bytes.chunks(256))
                    .zip(before.address.onward(256))
                    .filter(|((old, new), _)| old != new);
                let mut changes = blocks
                    .flat_map(|((old, new), at)| old.iter().zip(new).zip(at.onward(1)))
                    .filter(|((old, new), _)| old != new);
                let change = |((old, new), at): ((&u8, &u8), RamAddress)| w::ByteChange {
                    address: Hex::of(at),
                    old: (*old).into(),
                    new: (*new).into(),
                };
                output.changes = changes.by_ref().take(MOST_CHANGES).map(change).collect();
                let more = changes.count();
                output.changed_count = Some((output.changes.len() + more) as u32);
                output.truncated = Some(more > 0);
            }
            Drop => output.dropped = Some(snapshots.items.remove(index).is_some()),
            _ => output.checksum = Some(summary(&snapshots.items[index]).checksum),
        }
        Ok(output)
    }
}
