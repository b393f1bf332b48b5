//! The instructions around each stop.

use super::wire as w;
use super::{App, show};
use crate::bytes::to_hex;
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::Instruction;
use crate::dosbox::machine::Reason;
use crate::dosbox::machine::traces::{REGISTERS, Record, Settings, Trace};
use crate::error::Result;

impl Handle<w::ConfigureExecutionTraceArgs> for App {
    fn handle(&self, call: &Call, args: w::ConfigureExecutionTraceArgs) -> Result<w::ConfigureExecutionTraceOutput> {
        let mut registers = Vec::from_iter(args.registers.iter().map(ToString::to_string));
        if registers.is_empty() {
            registers = REGISTERS.map(String::from).into();
        }
        let settings = Settings {
            before: args.before_instructions as usize,
            after: args.after_instructions as u16,
            registers: registers.clone(),
            has_disassembly: args.include_disassembly,
            most_bytes: args.max_trace_bytes as usize,
        };
        self.using(call, &args.session_id, |mut machine, _| {
            machine.configure_traces(args.enabled.then_some(settings))
        })?;
        let w::ConfigureExecutionTraceArgs {
            before_instructions,
            after_instructions,
            include_disassembly,
            max_trace_bytes,
            ..
        } = args;
        let configuration = w::TraceConfiguration {
            before_instructions,
            after_instructions,
            registers,
            include_disassembly,
            max_trace_bytes,
        };
        Ok(w::ConfigureExecutionTraceOutput { enabled: args.enabled, configuration })
    }
}

fn trigger(trace: &Trace) -> w::Trigger {
    w::Trigger {
        kind: match trace.reason {
            Reason::Watch(..) => w::TriggerKind::MemoryBreakpoint,
            Reason::Pause => w::TriggerKind::ManualPause,
            _ => w::TriggerKind::CodeBreakpoint,
        },
        breakpoint_id: show::breakpoint_id(&trace.reason),
        location: trace.at.to_string(),
        emulated_ms: trace.millis,
    }
}

impl Handle<w::ListExecutionTracesArgs> for App {
    fn handle(&self, call: &Call, args: w::ListExecutionTracesArgs) -> Result<w::ListExecutionTracesOutput> {
        self.using(call, &args.session_id, |machine, _| {
            let summary = |it: &Trace| w::TraceSummary {
                trace_id: it.id,
                trigger: trigger(it),
                before_count: it.before.len() as u32,
                after_count: it.after.len() as u32,
                complete_after: it.is_complete,
            };
            let later = machine.traces.kept.iter().filter(|it| it.id > args.after_trace_id.unwrap_or(0));
            Ok(w::ListExecutionTracesOutput {
                traces: later.take(args.limit as usize).map(summary).collect(),
                dropped_traces: machine.traces.dropped,
            })
        })
    }
}

impl Handle<w::GetExecutionTraceArgs> for App {
    fn handle(&self, call: &Call, args: w::GetExecutionTraceArgs) -> Result<w::GetExecutionTraceOutput> {
        self.using(call, &args.session_id, |machine, _| {
            let trace = machine.traces.kept.iter().find(|it| it.id == args.trace_id);
            let trace = trace.ok_or_else(|| error!(TraceNotFound, "there is no trace {}", args.trace_id))?;
            let shown = |((Record(values), instruction), ordinal): (&(Record, Instruction), u32)| {
                let registers =
                    REGISTERS.iter().zip(values).map(|(name, value)| (name.to_string(), format!("{value:04X}")));
                w::TracedInstruction {
                    ordinal,
                    location: instruction.at.to_string(),
                    bytes_hex: to_hex(&instruction.bytes, " "),
                    disassembly: trace.settings.has_disassembly.then(|| instruction.text()),
                    registers: registers.filter(|(name, _)| trace.settings.registers.contains(name)).collect(),
                }
            };
            Ok(w::GetExecutionTraceOutput {
                trace_id: trace.id,
                trigger: trigger(trace),
                before: trace.before.iter().zip(0..).map(shown).collect(),
                after: trace.after.iter().zip(0..).map(shown).collect(),
                complete_after: trace.is_complete,
                dropped_instruction_count: trace.dropped as u32,
            })
        })
    }
}
