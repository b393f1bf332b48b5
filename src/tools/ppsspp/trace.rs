//! Running the game while noting accesses, instructions or calls.

use super::wire as w;
use super::{App, cap, show};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, excerpt};
use crate::memory::RamAddress;
use crate::ppsspp::debugger::{Move, Place, Reason, Stop, Watch};
use crate::ppsspp::target::{Driving, View};
use crate::psp::layout::{KERNEL, canonical};
use crate::psp::mips::{A0, RA, REGISTERS};
use std::collections::BTreeMap;
use std::time::Duration;

const ARGUMENT_REGISTERS: usize = 8;
const MOST_GROUPS: usize = 12;
const LONGEST_INLINE: usize = 7000;
/// An hour, which no call outlasts.
pub const ENDLESS_FRAMES: u32 = 216_000;
/// What a system call leaves in every temporary register.
const CLOBBERED: u32 = 0xDEAD_BEEF;

fn string_at(view: &mut View, address: RamAddress) -> Result<Option<String>> {
    let is_data = view.map()?.function(address).is_none() && address >= KERNEL.end;
    Ok(if is_data {
        crate::text::plausible_string(&view.read_up_to(address, 256)?).map(|text| excerpt(&text, 80))
    } else {
        None
    })
}

impl Handle<w::TraceMemoryAccessArgs> for App {
    fn handle(&self, call: &Call, args: w::TraceMemoryAccessArgs) -> Result<w::TraceMemoryAccessOutput> {
        use w::TraceMemoryAccessArgsAccess::*;
        let session = self.sessions.get(call, &args.session_id)?;
        super::breakpoints::prepare_watch(call, &session, &args.address, args.size)?;
        let mut view = session.drive(&call.within(Duration::from_secs_f64(args.timeout_s)))?;
        let address = canonical(view.address(&args.address)?);
        view.map()?.check_mapped(address, args.size)?;
        let already_paused = !view.cpu()?.is_running();
        let first_frame = view.frames()?.frame()?;
        let last_frame = first_frame + u64::from(args.frames.unwrap_or(ENDLESS_FRAMES));
        view.cpu()?.breakpoints().watch_temporarily(
            Place::Memory { address, size: args.size },
            Watch { read: args.access != Write, write: args.access != Read, change: false },
        )?;
        let is_comparable = args.access != Read && !view.cpu()?.stop()?.is_before_store();
        let before = is_comparable.then(|| view.read_up_to(address, args.size)).transpose()?;
        let mut hits = Vec::<w::AccessHit>::new();
        let mut total = 0;
        let end = loop {
            let stop = view.frames()?.finish_frame(last_frame, None)?;
            if stop.reason != Reason::Traced {
                break stop;
            }
            match hits.iter_mut().find(|hit| hit.pc == Hex::of(stop.cause().address)) {
                Some(known) => known.count += 1,
                None => hits.push(first_hit(&mut view, &stop, &args)?),
            }
            total += 1;
            call.progress(total, args.max_hits.into());
            if total == u64::from(args.max_hits) {
                break stop;
            }
        };
        let stop = end.reason.interrupts().then(|| show::stop(&mut view, &end)).transpose()?;
        let has_changed = match before.filter(|_| hits.is_empty()) {
            Some(before) => before != view.read_up_to(address, args.size)?,
            None => false,
        };
        let resumed = view.cpu()?.is_running();
        view.finish()?;
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.count));
        let truncated = cap(&mut hits, MOST_GROUPS * if args.want_registers || args.want_backtrace { 1 } else { 3 });
        let frames = end.frame.saturating_sub(first_frame);
        let note = match end.reason {
            Reason::Traced => Some(format!("It ended at max_hits, in frame {}.", end.frame)),
            _ if has_changed => Some(format!(
                "It changed in these {frames} frames, but no instruction wrote it. A system call did, such as a read of \
                 the pad, or the GPU. ppsspp_trace with mode calls shows which call is given its address."
            )),
            Reason::Timeout if hits.is_empty() => Some(format!(
                "Time ran out after {frames} frames, in which the CPU did not touch it. Call again to go on."
            )),
            _ if hits.is_empty() => Some(format!(
                "The CPU did not touch it in {frames} frames. The game may use a copy, need another scene, or leave \
                 it to the GPU or a system call."
            )),
            _ => None,
        };
        let hit = !hits.is_empty();
        let access = args.access;
        let timeout_s = args.timeout_s;
        Ok(w::TraceMemoryAccessOutput {
            hit,
            already_paused,
            address: Hex::of(address),
            access,
            timeout_s,
            hits,
            bp_removed: true,
            resumed,
            note,
            truncated,
            stop,
        })
    }
}

fn first_hit(view: &mut View, stop: &Stop, args: &w::TraceMemoryAccessArgs) -> Result<w::AccessHit> {
    let w::Stop { pc, symbol, instruction, reason, related_address, ticks, .. } = show::stop(view, stop)?;
    let registers = view.cpu()?.context().registers()?;
    let mut strings = BTreeMap::new();
    for (name, value) in REGISTERS.iter().zip(registers.general).skip(A0).take(ARGUMENT_REGISTERS) {
        strings.extend(string_at(view, RamAddress(value))?.map(|text| (name.to_string(), text)));
    }
    let backtrace =
        if args.want_backtrace { show::backtrace(view, None)?.into_iter().take(6).collect() } else { Vec::new() };
    let registers = if args.want_registers { show::registers(&registers, 0) } else { BTreeMap::new() };
    Ok(w::AccessHit {
        pc,
        symbol,
        instruction,
        count: 1,
        related_address: related_address.unwrap_or_default(),
        reason,
        ticks,
        registers,
        backtrace,
        strings,
    })
}

impl Handle<w::TraceArgs> for App {
    fn handle(&self, call: &Call, args: w::TraceArgs) -> Result<w::TraceOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.drive(call)?;
        let lines = match args.mode {
            w::TraceArgsMode::Instructions => instructions(call, &mut view, args.count)?,
            w::TraceArgsMode::Calls => calls(call, &mut view, &args)?,
        };
        let stop = view.cpu()?.stop()?;
        let stop = show::stop(&mut view, &stop)?;
        view.finish()?;
        let mut text = lines.join("\n");
        let file_path = (text.len() > LONGEST_INLINE)
            .then(|| self.project.save("traces", &format!("frame-{:06}.txt", stop.frame), text.as_bytes()))
            .transpose()?;
        if file_path.is_some() {
            text.truncate(text.as_bytes()[..LONGEST_INLINE].iter().rposition(|byte| *byte == b'\n').unwrap_or(0));
        }
        Ok(w::TraceOutput {
            text,
            count: lines.len() as u32,
            truncated: file_path.is_some() || call.is_overdue(),
            file_path,
            stop,
        })
    }
}

/// A line for each instruction. A branch shares its line with its delay slot, if that ran.
fn instructions(call: &Call, view: &mut Driving, count: u32) -> Result<Vec<String>> {
    let names = view.names()?;
    let mut lines = Vec::new();
    while lines.len() < count as usize && !call.is_overdue() {
        let from = view.cpu()?.stop()?;
        let before = view.cpu()?.context().registers()?;
        let (to, has_arrived) = view.stepper()?.step(Move::Into)?;
        let after = view.cpu()?.context().registers()?;
        let mut line = format!("{:08X} {}", from.pc, show::code(&names, from.instruction()));
        if let Some(slot) = from.delay_slot_run_before(&to, &before.general).filter(|_| has_arrived) {
            line += &format!("; {}", show::code(&names, slot));
        }
        let pairs = (0..3)
            .flat_map(|category| before.named(category).zip(after.named(category)).map(move |pair| (category, pair)));
        for (category, (_, (name, value))) in
            pairs.filter(|(_, (old, new))| old != new && new.0 != "pc" && new.1 != CLOBBERED)
        {
            line += &if category == 0 {
                format!(" | {name}=0x{value:X}")
            } else {
                format!(" | {name}={:?}", f32::from_bits(value))
            };
        }
        lines.push(names.exactly(from.pc).map_or(line.clone(), |name| format!("{line} <{name}>")));
        if to.reason != Reason::Step {
            break;
        }
        call.progress(lines.len() as u64, count.into());
    }
    Ok(lines)
}

fn calls(call: &Call, view: &mut Driving, args: &w::TraceArgs) -> Result<Vec<String>> {
    let names = view.names()?;
    let mut entries = Vec::new();
    for function in args.functions.iter().map(|it| it.0.as_str()).chain(args.functions.is_empty().then_some("*")) {
        match function.strip_suffix('*') {
            Some(prefix) => {
                entries.extend(names.layout.stubs(|name| name.starts_with(prefix)).map(|stub| stub.address))
            }
            None => entries.push(canonical(view.resolve(function)?)),
        }
    }
    if entries.is_empty() {
        bail!(ArgsInvalid, "the game imports no system call that `functions` names");
    }
    entries.iter().try_for_each(|entry| names.layout.check_mapped(*entry, 4))?;
    let last_frame = view.frames()?.frame()? + u64::from(args.frames);
    let mut lines = Vec::new();
    while lines.len() < args.count as usize && !call.is_overdue() {
        let (stop, has_arrived) = view.stepper()?.run_to_any(&entries, last_frame)?;
        if has_arrived {
            let general = view.cpu()?.context().registers()?.general;
            let mut arguments = Vec::new();
            // The PSP passes arguments five to eight in t0 to t3, which follow a3.
            for value in general[A0..A0 + ARGUMENT_REGISTERS].iter().copied().take_while(|value| *value != CLOBBERED) {
                let number = || if value < 10 { value.to_string() } else { format!("0x{value:X}") };
                arguments.push(
                    string_at(view, RamAddress(value))?
                        .map(|text| format!("{text:?}"))
                        .or(names.exactly(RamAddress(value)))
                        .unwrap_or_else(number),
                );
            }
            let name = |address: RamAddress| names.describe(address).unwrap_or(Hex::of(address).to_string());
            lines.push(format!(
                "frame {} {}({}) from {}",
                stop.frame,
                name(stop.pc),
                arguments.join(", "),
                name(RamAddress(general[RA]) - 8)
            ));
            call.progress(lines.len() as u64, args.count.into());
        }
        if stop.reason != Reason::Step {
            break;
        }
    }
    Ok(lines)
}
