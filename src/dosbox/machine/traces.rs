//! The instructions before and after each stop.

use super::{Machine, Plan, Reason, Stop};
use crate::bytes::u16_at;
use crate::dos::registers::TRAP_FLAG;
use crate::dos::{Far, Instruction, Memory, Registers};
use crate::error::Result;
use std::collections::VecDeque;

/// In the order of the monitor's records.
pub const REGISTERS: [&str; 11] = ["ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip", "cs", "flags"];
const KEPT_TRACES: usize = 100;
const LONGEST: usize = 4096;
/// The instructions after a stop may wait for a key.
const AFTER_MILLIS: u32 = 1000;
/// About what one instruction takes in a result.
const BYTES_EACH: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub struct Record(pub [u16; 11]);

#[derive(Clone, Default)]
pub struct Settings {
    pub before: usize,
    pub after: u16,
    pub registers: Vec<String>,
    pub has_disassembly: bool,
    pub most_bytes: usize,
}

pub struct Trace {
    pub id: u32,
    pub reason: Reason,
    pub at: Far,
    pub millis: u32,
    /// The last is the instruction at the stop. Each is as memory had it when the trace was taken.
    pub before: Vec<(Record, Instruction)>,
    pub after: Vec<(Record, Instruction)>,
    pub is_complete: bool,
    pub dropped: usize,
    pub settings: Settings,
}

#[derive(Default)]
pub struct Traces {
    settings: Option<Settings>,
    records: VecDeque<Record>,
    /// The one whose later instructions are running.
    open: Option<Trace>,
    pub kept: VecDeque<Trace>,
    pub dropped: u32,
}

impl Traces {
    pub(super) fn is_recording(&self) -> bool {
        self.open.is_some() || self.settings.as_ref().is_some_and(|it| it.before > 0)
    }

    /// Keeps a trace whose later instructions cannot run.
    pub(super) fn abandon(&mut self) {
        self.open.take().into_iter().for_each(|trace| self.keep(Trace { is_complete: false, ..trace }));
    }

    pub(super) fn add(&mut self, records: Vec<Vec<u8>>) {
        for bytes in records {
            self.push(std::array::from_fn(|index| u16_at(&bytes, 2 * index).unwrap_or_default()));
        }
    }

    /// The instruction at a stop, which the monitor may not have seen begin.
    pub(super) fn note(&mut self, registers: &Registers) {
        let values = REGISTERS.map(|name| registers.word(name));
        if self.is_recording() && self.records.back() != Some(&Record(values)) {
            self.push(values);
        }
    }

    fn push(&mut self, mut values: [u16; 11]) {
        values[10] &= !TRAP_FLAG;
        self.records.drain(..self.records.len().saturating_sub(LONGEST));
        self.records.push_back(Record(values));
    }

    fn keep(&mut self, mut trace: Trace) {
        let room = (trace.settings.most_bytes / BYTES_EACH).saturating_sub(trace.after.len());
        trace.dropped = trace.before.drain(..trace.before.len().saturating_sub(room)).count();
        self.dropped += self.kept.drain(..(self.kept.len() + 1).saturating_sub(KEPT_TRACES)).count() as u32;
        self.kept.push_back(trace);
    }
}

impl Machine {
    pub fn configure_traces(&mut self, settings: Option<Settings>) -> Result<()> {
        self.hold(|machine| {
            if settings.is_some() {
                machine.check_real_mode("a trace").and_then(|()| machine.check_traceable("a trace"))?;
            }
            machine.traces.records.clear();
            machine.traces.settings = settings;
            Ok(())
        })
    }

    fn decoded(&mut self, records: Vec<Record>) -> Result<Vec<(Record, Instruction)>> {
        records.into_iter().map(|it| Ok((it, self.instruction(Far::new(it.0[9], it.0[8]))?))).collect()
    }

    /// Takes or finishes a trace. True if the game must first run on, by the plan that this has made.
    pub(super) fn trace_around(&mut self, stop: &mut Stop) -> Result<bool> {
        if let Some(mut trace) = self.traces.open.take() {
            let records = Vec::from_iter(self.traces.records.iter().skip(1).take(trace.settings.after.into()).copied());
            trace.is_complete = stop.reason == Reason::Step;
            trace.after = self.decoded(records)?;
            if matches!(stop.reason, Reason::Step | Reason::Pause) {
                stop.reason = trace.reason.clone();
            }
            self.traces.keep(trace);
            return Ok(false);
        }
        let is_trigger =
            matches!(stop.reason, Reason::Breakpoint(_) | Reason::Watch(..) | Reason::Interrupt(..) | Reason::Pause);
        let Some(settings) = self.traces.settings.clone().filter(|_| is_trigger && !self.has_extender) else {
            return Ok(false);
        };
        self.traces.note(&stop.registers);
        let before = self.traces.records.iter().skip(self.traces.records.len().saturating_sub(settings.before));
        let trace = Trace {
            id: self.traces.dropped + self.traces.kept.len() as u32 + 1,
            reason: stop.reason.clone(),
            at: stop.registers.pc(),
            millis: self.clock.millis,
            before: self.decoded(before.copied().collect())?,
            after: Vec::new(),
            is_complete: true,
            dropped: 0,
            settings,
        };
        let steps = trace.settings.after;
        if steps == 0 {
            self.traces.keep(trace);
            return Ok(false);
        }
        self.traces.open = Some(trace);
        self.traces.records.clear();
        self.traces.note(&stop.registers);
        self.plan = Plan { steps, until_millis: Some(self.clock.millis + AFTER_MILLIS), ..Plan::default() };
        Ok(true)
    }
}
