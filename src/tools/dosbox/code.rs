//! Instructions, flow graphs and stacks.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::{Instruction, Memory, flow, stack};
use crate::error::Result;
use crate::tools::common::cap;

impl Handle<w::GetCurrentInstructionArgs> for App {
    fn handle(&self, call: &Call, args: w::GetCurrentInstructionArgs) -> Result<w::Code> {
        self.using(call, &args.session_id, |mut machine, names| {
            let pc = machine.registers()?.pc();
            Ok(show::code(names, &machine.instruction(pc)?))
        })
    }
}

impl Handle<w::DisassembleArgs> for App {
    fn handle(&self, call: &Call, args: w::DisassembleArgs) -> Result<w::DisassembleOutput> {
        self.using(call, &args.session_id, |mut machine, names| {
            let start = machine.address(names, &args.address)?;
            let rebased = names.in_code_segment(start, &machine);
            let mut from = |mut at| {
                (0..args.count)
                    .map(|_| machine.instruction(at).inspect(|it| at = it.next()))
                    .collect::<Result<Vec<_>>>()
            };
            let mut instructions = from(start)?;
            if instructions.iter().any(Instruction::wraps_back) {
                instructions = from(rebased)?;
            }
            Ok(w::DisassembleOutput { result: instructions.iter().map(|it| show::code(names, it)).collect() })
        })
    }
}

impl Handle<w::BuildControlFlowGraphArgs> for App {
    fn handle(&self, call: &Call, args: w::BuildControlFlowGraphArgs) -> Result<w::BuildControlFlowGraphOutput> {
        self.using(call, &args.session_id, |mut machine, names| {
            let start = machine.address(names, &args.start_address)?;
            let start = names.in_code_segment(start, &machine);
            let (blocks, truncated) =
                flow::graph(&mut *machine, start, args.max_blocks as usize, args.max_instructions_per_block as usize)?;
            let block = |it: flow::Block| {
                let key = it.instructions[0].at.canonical().to_string();
                let instructions = it.instructions.iter().map(|it: &Instruction| show::code(names, it)).collect();
                let successors = it.successors.iter().map(|at| at.canonical().to_string()).collect();
                (key, w::Block { instructions, successors, unresolved_transfer: it.unresolved.map(String::from) })
            };
            Ok(w::BuildControlFlowGraphOutput { blocks: blocks.into_iter().map(block).collect(), truncated })
        })
    }
}

impl Handle<w::GetCallStackArgs> for App {
    fn handle(&self, call: &Call, args: w::GetCallStackArgs) -> Result<w::GetCallStackOutput> {
        self.using(call, &args.session_id, |mut machine, names| {
            let registers = machine.registers()?;
            machine.check_real_mode("its stack")?;
            let mut frames = stack::frames(&mut *machine, &registers, args.max_frames as usize + 1)?;
            let truncated = cap(&mut frames, args.max_frames as usize);
            let frame = |it: &stack::Frame| w::StackFrame {
                bp: it.base.to_string(),
                return_address: it.returns_to.to_string(),
                symbol: names.describe(it.returns_to),
            };
            let named = |at| names.describe(at).map_or(format!("{at}"), |name| format!("{at} {name}"));
            let likely = stack::likely_returns(&mut *machine, &registers)?.into_iter().take(args.max_frames as usize);
            Ok(w::GetCallStackOutput {
                frames: frames.iter().map(frame).collect(),
                likely_returns: likely.map(named).collect(),
                truncated,
            })
        })
    }
}
