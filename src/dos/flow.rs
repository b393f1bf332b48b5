//! Control-flow graphs of x86 code.

use super::instruction::Flow;
use super::{Far, Instruction, Memory};
use crate::error::Result;
use std::collections::{HashSet, VecDeque};

pub struct Block {
    pub instructions: Vec<Instruction>,
    pub successors: Vec<Far>,
    /// How it may leave for a place that is not among its successors.
    pub unresolved: Option<&'static str>,
}

/// The blocks nearest to `start`, and whether a limit has cut any off.
pub fn graph(memory: &mut impl Memory, start: Far, most_blocks: usize, longest: usize) -> Result<(Vec<Block>, bool)> {
    let mut leaders = HashSet::from([start.canonical()]);
    let mut waiting = VecDeque::from([start]);
    let mut starts = Vec::new();
    while let Some(at) = waiting.pop_front_if(|_| starts.len() < most_blocks) {
        let successors = block(memory, at, &leaders, longest)?.successors;
        waiting.extend(successors.into_iter().filter(|next| leaders.insert(next.canonical())));
        starts.push(at);
    }
    // Only now is it known where a jump lands in the middle of a block.
    let blocks: Vec<_> = starts.into_iter().map(|at| block(memory, at, &leaders, longest)).collect::<Result<_>>()?;
    Ok((blocks, !waiting.is_empty()))
}

fn block(memory: &mut impl Memory, start: Far, leaders: &HashSet<Far>, longest: usize) -> Result<Block> {
    const INDIRECT: Option<&str> = Some("indirect_or_far_transfer");
    let mut instructions: Vec<Instruction> = Vec::new();
    loop {
        let instruction = memory.instruction(instructions.last().map_or(start, Instruction::next))?;
        let (flow, next) = (instruction.flow(), instruction.next());
        instructions.push(instruction);
        let (successors, unresolved) = match flow {
            Flow::Next if instructions.len() < longest && !leaders.contains(&next.canonical()) => continue,
            Flow::Next => (vec![next], None),
            Flow::Jump(Some(target)) => (vec![target], None),
            Flow::Branch(target) | Flow::Call(Some(target)) => (vec![target, next], None),
            Flow::Jump(None) => (Vec::new(), INDIRECT),
            Flow::Call(None) => (vec![next], INDIRECT),
            Flow::Interrupt => {
                (Vec::from_iter((!ends_program(&instructions)).then_some(next)), Some("software_interrupt"))
            }
            Flow::Return => (Vec::new(), Some("return")),
            Flow::Invalid => (Vec::new(), Some("invalid_instruction")),
        };
        return Ok(Block { instructions, successors, unresolved });
    }
}

fn ends_program(block: &[Instruction]) -> bool {
    let function = |it: &Instruction| if let [0xB4, ah] | [0xB8, _, ah] = it.bytes[..] { Some(ah) } else { None };
    match block.last().and_then(Instruction::interrupt) {
        Some(0x21) => matches!(block.iter().rev().find_map(function), Some(0 | 0x31 | 0x4C)),
        vector => matches!(vector, Some(0x20 | 0x27)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_splits_its_block_and_an_exit_has_no_successor() {
        // mov cx,3; nop; loop 3; mov ax,4C00; int 21
        let mut code = b"\xB9\x03\x00\x90\xE2\xFD\xB8\x00\x4C\xCD\x21".to_vec();
        let (blocks, is_cut) = graph(&mut code, Far::default(), 9, 9).unwrap();
        let shape = |it: &Block| (it.instructions.len(), Vec::from_iter(it.successors.iter().map(|to| to.offset)));
        assert_eq!(Vec::from_iter(blocks.iter().map(shape)), [(1, vec![3]), (2, vec![3, 6]), (2, vec![])]);
        assert!(!is_cut && graph(&mut code, Far::default(), 2, 9).unwrap().1);
    }
}
