//! Works out why the CPU stopped. 1.20 does not say, and no build filters exactly.

use super::breakpoints::{Breakpoint, Owner};
use super::events::Kind;
use super::step::successors;
use super::{Place, Reason, Stop};
use crate::bytes::u32_at;
use crate::error::{Code, Result};
use crate::memory::{Position, RamAddress, RamRange};
use crate::ppsspp::link::events as ev;
use crate::psp::mips::{self, Access, Instruction};
use std::ops::Range;

/// How the current stop touched armed memory.
enum Touch {
    Instruction(Instruction, Access),
    /// Somewhere in this range.
    SystemCall(Range<RamAddress>),
}

facet! {
    /// Finds out what a stop means.
    Examiner, pub(super) fn examiner
}

impl Examiner<'_, '_> {
    /// Records the stop. `otherwise` is its reason if no breakpoint explains it.
    pub(super) fn examine(&mut self, status: &ev::CpuStatusReply, otherwise: Reason) -> Result<Stop> {
        // After a bad jump the CPU may still be in the system call of its delay slot, which can change threads.
        let settled = if self.cpu.state.layout.room(status.pc()) < 4 { self.cpu.settle()? } else { None };
        let status = settled.as_ref().unwrap_or(status);
        self.cpu.state.registers = None;
        let is_watching = self.cpu.state.breakpoints.armed().any(|place| !matches!(place, Place::Code(_)));
        let counts = is_watching.then(|| self.cpu.link().send(&ev::MemoryBreakpointList {}));
        let mut stop = self.locate(status, otherwise)?;
        let counts =
            counts.map(|counts| self.cpu.link().wait(counts)).transpose()?.map_or(Vec::new(), |list| list.breakpoints);
        // A pause that came before anything ran must not count the same hit twice.
        let is_repeat =
            self.cpu.state.previous_stop.as_ref().is_some_and(|last| (last.pc, last.ticks) == (stop.pc, stop.ticks));
        self.cpu.state.stop = Some(stop.clone());
        if self.has_crashed(&stop) {
            stop.reason = Reason::Crash;
            self.cpu.note(Kind::Crash, format!("at 0x{:08X}", stop.pc));
        } else if stop.ticks == 0 && otherwise == Reason::External {
            stop.reason = Reason::Entry;
        } else if !is_repeat {
            let touch = self.touch(&stop, &counts)?;
            if let Some(Touch::SystemCall(_)) = touch
                && let Some(settled) = self.cpu.settle()?
            {
                stop = self.locate(&settled, otherwise)?;
                self.cpu.state.stop = Some(stop.clone());
                self.cpu.state.registers = None;
            }
            let is_armed = |address| self.cpu.state.breakpoints.armed().any(|place| place == Place::Code(address));
            let (is_armed_here, is_slot_armed) = (is_armed(stop.pc), is_armed(stop.pc + 4));
            let is_at_branch = self.cpu.state.traits.may_compile && stop.instruction().jump().is_some();
            let touches_in_slot = matches!(&touch, Some(Touch::Instruction(it, _)) if it.address != stop.pc);
            stop.is_for_slot = is_at_branch && (touches_in_slot || is_slot_armed && !is_armed_here);
            if self.cpu.state.traits.is_ir && matches!(touch, Some(Touch::Instruction(..))) {
                stop.past_access = successors(stop.instruction(), &self.cpu.context().registers()?.general);
            }
            if otherwise == Reason::External && (is_armed_here || stop.is_for_slot || touch.is_some()) {
                stop.reason = Reason::Passing;
                if !matches!(touch, Some(Touch::SystemCall(_))) {
                    self.cpu.history().record_stop(&stop, touch.is_some() || stop.is_for_slot)?;
                }
            }
            self.cpu.taps().serve_taps(&stop)?;
            self.judge_breakpoints(&mut stop, touch.as_ref())?;
            if self.cpu.state.is_exit(stop.pc) && stop.reason != Reason::Breakpoint {
                stop.reason = Reason::Exit;
            }
            if stop.reason.interrupts() {
                let accessed = stop.accessed.map(|address| format!(" on {address}")).unwrap_or_default();
                self.cpu.note(Kind::Stop, format!("{} at 0x{:08X}{accessed}", stop.reason, stop.cause().address));
            }
        }
        self.cpu.state.stop = Some(stop.clone());
        Ok(stop)
    }

    /// Reads the time and the code at a stop.
    pub(super) fn locate(&mut self, status: &ev::CpuStatusReply, reason: Reason) -> Result<Stop> {
        let pc = status.pc();
        let ticks = status.ticks as u64;
        let question = ev::CpuEvaluate { expression: "usec".into(), thread: None };
        let usec = self.cpu.state.clock.may_ask(ticks).then(|| self.cpu.link().send(&question));
        let first = if self.cpu.state.layout.room(pc - 4) > 0 { pc - 4 } else { pc };
        let size = self.cpu.state.layout.room(first).min(12);
        let bytes = self.cpu.memory().fetch(first, size)?;
        match usec.map(|usec| self.cpu.link().wait(usec)).transpose()? {
            Some(usec) => self.cpu.state.clock.observe(ticks, usec.uint_value),
            None => self.cpu.state.clock.reckon(ticks),
        }
        let code = [pc - 4, pc, pc + 4].map(|address| Instruction {
            address,
            word: u32_at(&bytes, (address - first) as usize).unwrap_or_default(),
        });
        Ok(Stop {
            pc,
            ticks,
            usec: self.cpu.state.clock.usec(),
            frame: self.cpu.state.clock.frame(),
            reason,
            accessed: None,
            is_for_slot: false,
            past_access: Vec::new(),
            code,
        })
    }

    fn has_crashed(&mut self, stop: &Stop) -> bool {
        self.cpu.state.hear(&self.cpu.debugger.events);
        let said = self.cpu.state.heard.last_stop.as_ref().filter(|heard| heard.ticks as u64 == stop.ticks);
        let is_fatal = |reason: &str| reason.contains("xception") || reason == "cpu.breakInstruction";
        self.cpu.state.layout.room(stop.pc) < 4
            || !stop.pc.is_aligned(4)
            || said.and_then(|heard| heard.reason.as_deref()).is_some_and(is_fatal)
            || stop.reason == Reason::External && stop.code[0].is_break() && !self.is_armed_for(stop)
    }

    /// Compilers guard each division with a `break` that is jumped over, so the place after one can be an ordinary stop.
    fn is_armed_for(&self, stop: &Stop) -> bool {
        let next = &stop.code[1..if stop.instruction().jump().is_some() { 3 } else { 2 }];
        self.cpu.state.breakpoints.armed().any(|place| match place {
            Place::Code(address) => next.iter().any(|it| it.address == address),
            Place::Memory { .. } => next.iter().any(|it| it.touches_memory()),
        })
    }

    fn touch(&mut self, stop: &Stop, counts: &[ev::MemoryBreakpoint]) -> Result<Option<Touch>> {
        let mut tripped = None;
        for count in counts {
            let place = Place::Memory { address: RamAddress(count.address), size: count.size };
            if self.cpu.state.breakpoints.counted.insert(place, count.hits).unwrap_or(0) < count.hits {
                tripped = tripped.or(Some(place.range()));
            }
        }
        // A compiled block stops at the branch for an access in its delay slot.
        let is_in_slot = self.cpu.state.traits.may_compile && tripped.is_some() && stop.code[1].jump().is_some();
        let instruction = stop.code[if is_in_slot { 2 } else { 1 }];
        if !counts.is_empty() && instruction.touches_memory() {
            let access = instruction.access(self.cpu.context().registers()?.general[instruction.rs()]);
            let words = |access: &Access| access.range.start.align_down(4)..access.range.end;
            let is_armed = |access: &Access| {
                self.cpu.state.breakpoints.armed().any(|place| place.range().overlaps(&words(access)))
            };
            if let Some(access) = access.filter(is_armed) {
                return Ok(Some(Touch::Instruction(instruction, access)));
            }
        }
        Ok(tripped.map(Touch::SystemCall))
    }

    fn judge_breakpoints(&mut self, stop: &mut Stop, touch: Option<&Touch>) -> Result<()> {
        for index in 0..self.cpu.state.breakpoints.entries.len() {
            let mut entry = self.cpu.state.breakpoints.entries[index].clone();
            let (reason, accessed) = match (entry.place, touch) {
                _ if !entry.is_active() => continue,
                (Place::Code(address), _) if stop.is_at(address) => (Some(Reason::Breakpoint), None),
                (Place::Memory { .. }, Some(touch)) if touch.is_near(&entry.place.range()) => {
                    let reason = if entry.owner == Owner::Temporary { Reason::Traced } else { Reason::Watchpoint };
                    let accessed = self.watched_access(&mut entry, touch)?;
                    (accessed.map(|_| reason), accessed)
                }
                _ => continue,
            };
            match reason {
                Some(reason) if self.holds(entry.condition.as_deref())? => {
                    entry.hits += 1;
                    if entry.logs {
                        let message = entry.log_format.as_deref().map(|format| self.format_log(format)).transpose()?;
                        let accessed = accessed.map(|address| format!(" on {address}")).unwrap_or_default();
                        self.cpu.note(
                            Kind::Log,
                            format!("0x{:08X}{accessed} {}", stop.cause().address, message.unwrap_or_default())
                                .trim_end()
                                .into(),
                        );
                    }
                    if entry.stops && !matches!(stop.reason, Reason::Breakpoint | Reason::Watchpoint) {
                        stop.reason = reason;
                        stop.accessed = accessed;
                    }
                }
                _ => entry.filtered += 1,
            }
            self.cpu.state.breakpoints.entries[index] = entry;
        }
        Ok(())
    }

    /// The address accessed, if the access is one that this watch wants.
    fn watched_access(&mut self, entry: &mut Breakpoint, touch: &Touch) -> Result<Option<RamAddress>> {
        let range = entry.place.range();
        let watch = entry.watch;
        let Touch::Instruction(instruction, access) = touch else {
            if entry.last_bytes.is_empty() || watch.read {
                return Ok(Some(range.start));
            }
            let now = self.cpu.memory().read(range.start, range.size())?;
            let changed = now.iter().zip(&entry.last_bytes).position(|(now, before)| now != before);
            entry.last_bytes = now;
            return Ok(changed.map(|offset| range.start + offset as u32));
        };
        if !range.overlaps(&access.range) || !if access.is_write { watch.write } else { watch.read } {
            return Ok(None);
        }
        let shared = range.start.max(access.range.start)..range.end.min(access.range.end);
        if access.is_write && watch.change {
            let stored = self.stored_bytes(*instruction, access)?;
            let new = &stored[(shared.start - access.range.start) as usize..][..shared.size() as usize];
            if let Some(copy) =
                entry.last_bytes.get_mut((shared.start - range.start) as usize..(shared.end - range.start) as usize)
            {
                copy.copy_from_slice(new);
            }
            if self.cpu.memory().read(shared.start, shared.size())? == new {
                return Ok(None);
            }
        }
        Ok(Some(shared.start))
    }

    /// What a store is about to write, as many bytes as it touches.
    fn stored_bytes(&mut self, store: Instruction, access: &Access) -> Result<Vec<u8>> {
        let registers = self.cpu.context().registers()?;
        let all = match store.opcode() {
            mips::SWC1 => registers.float[store.rt()].to_le_bytes().to_vec(),
            0x3A => registers.vector(store.rt() | (store.word as usize & 3) << 5, 1),
            0x3D | 0x3E => registers.vector(store.rt() | (store.word as usize & 1) << 5, 4),
            _ => registers.general[store.rt()].to_le_bytes().to_vec(),
        };
        // The "left" stores write a register's upper end.
        let is_left = store.opcode() == 0x2A || store.opcode() == 0x3D && store.word & 2 == 0;
        let size = access.range.size() as usize;
        Ok(all[if is_left { all.len() - size } else { 0 }..][..size].to_vec())
    }

    /// A condition that cannot be evaluated, say through a bad pointer, does not hold.
    pub(super) fn holds(&mut self, condition: Option<&str>) -> Result<bool> {
        match condition.map(|condition| self.cpu.context().evaluate(condition)) {
            None => Ok(true),
            Some(Err(error)) if error.code == Code::ArgsInvalid => Ok(false),
            Some(value) => Ok(value? != 0),
        }
    }
}

impl Touch {
    fn is_near(&self, watched: &Range<RamAddress>) -> bool {
        let words = watched.start.align_down(4)..watched.end.align_up(4);
        match self {
            Self::Instruction(_, access) => words.overlaps(&access.range),
            Self::SystemCall(range) => words.overlaps(range) && range.size() < 0x180_0000 || *range == words,
        }
    }
}
