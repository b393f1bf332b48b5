//! Searching memory for bytes, text and values.

use super::wire as w;
use super::{App, alike, hex};
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::{Far, Memory};
use crate::dosbox::machine::Lease;
use crate::dosbox::target::Session;
use crate::error::Result;
use crate::memory::{RamAddress, Span};
use crate::search::{Op, Pattern, ValueScan, Width};
use crate::tools::common::cap;

/// The first of many more would tell nothing.
const MOST_CANDIDATES: usize = 50;

impl Handle<w::MemorySearchArgs> for App {
    fn handle(&self, call: &Call, args: w::MemorySearchArgs) -> Result<w::MemorySearchOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let is_scan = args.value.is_some() || args.op.is_some() || args.scan_handle.is_some();
        if [is_scan, !args.pattern.is_empty(), args.text.is_some()].into_iter().filter(|is_given| *is_given).count() > 1
        {
            bail!(ArgsInvalid, "give only one of `pattern`, `text` and a value");
        }
        let (mut machine, names) = (session.lease(call)?, session.names()?);
        let start = args.start_address.as_ref().map(|it| machine.address(&names, it)).transpose()?.unwrap_or_default();
        if is_scan {
            return scan(call, &session, &mut machine, start, &args);
        }
        let folds_case = args.text.is_some() && !args.case_sensitive;
        let fold = |mut bytes: Vec<u8>| {
            bytes.iter_mut().filter(|_| folds_case).for_each(u8::make_ascii_lowercase);
            bytes
        };
        let pattern = match &args.text {
            Some(text) => Pattern::exact(&fold(
                self.project.encoding(args.encoding.as_deref().unwrap_or("cp437"))?.encode(text)?,
            ))?,
            None => {
                let byte = |it: &String| {
                    (!["?", "??"].contains(&it.trim())).then(|| hex("pattern", it, 0xFF).map(|it| it as u8))
                };
                Pattern::new(args.pattern.iter().map(|it| byte(it).transpose()).collect::<Result<_>>()?)?
            }
        };
        let mut output = w::MemorySearchOutput::default();
        for (at, size, is_searched) in machine.searched_parts(start, args.length)? {
            if !is_searched {
                output.unreadable_regions.push(w::Gap { address: at.to_string(), length: size });
                continue;
            }
            let bytes = fold(machine.read(at, size as usize)?);
            // The monitor's buffers hold copies of the game's bytes.
            let found = pattern.offsets(&bytes).map(|offset| at.after(offset as u32));
            let found = found.filter(|it| it.is_protected || !machine.monitor_range().contains(&it.linear()));
            output.matches.extend(found.take(args.max_matches as usize + 1).map(|it| it.to_string()));
            output.scanned_bytes += size;
        }
        output.truncated = cap(&mut output.matches, args.max_matches as usize);
        Ok(output)
    }
}

fn scan(
    call: &Call,
    session: &Session,
    machine: &mut Lease,
    start: Far,
    args: &w::MemorySearchArgs,
) -> Result<w::MemorySearchOutput> {
    let op = args.op.map_or(Ok(Op::Eq), alike)?;
    let mut scans = session.target.scans.lock();
    let index = match &args.scan_handle {
        Some(handle) => {
            let index = scans.position(Some(handle))?;
            let (_, scan) = &mut scans.items[index];
            let Span { address, bytes } = &scan.memory;
            let now = Span { address: *address, bytes: machine.read(Far::of(address.0), bytes.len())? };
            scan.narrow(now, op.test(args.value, scan.width, false)?);
            index
        }
        None if args.width == 3 => bail!(ArgsInvalid, "`width` is 1, 2 or 4"),
        None => {
            let (width, address) = (Width::Bytes(args.width as usize), RamAddress(start.real()?.linear()));
            let test = op.test(args.value, width, true)?;
            let parts = machine.searched_parts(start, args.length)?;
            let size: u32 = parts.iter().take_while(|(.., is_searched)| *is_searched).map(|(_, size, _)| size).sum();
            if size < args.length {
                call.notice(format!("A scan ends at the first memory that is not searched, {}.", start.after(size)));
            }
            let memory = Span { address, bytes: machine.read(start, size as usize)? };
            scans.add(call, "scan", ValueScan::unaligned(width, memory, test));
            scans.position(None)?
        }
    };
    let (handle, scan) = &scans.items[index];
    let shown = scan.candidates().take(MOST_CANDIDATES.min(args.max_matches as usize));
    let candidates = Vec::from_iter(
        shown.map(|(at, value)| w::Candidate { address: Far::of(at.0).to_string(), value: value as u32 }),
    );
    Ok(w::MemorySearchOutput {
        matches: candidates.iter().map(|it| it.address.clone()).collect(),
        scanned_bytes: scan.memory.bytes.len() as u32,
        unreadable_regions: Vec::new(),
        truncated: scan.count() as usize > candidates.len(),
        scan_handle: Some(handle.clone()),
        count: Some(scan.count()),
        candidates,
    })
}
