//! Function bounds and control-flow graphs.

use super::layout::{Named, unnamed};
use super::mips::{self, Instruction, Target};
use crate::memory::{Position, RamAddress, RamRange, Span};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What linkers put between functions: `nop`, or a trap.
const PADDING: [u32; 2] = [0, 0x0417_0001];

const MOST_CASES: u32 = 1024;

pub struct Graph {
    pub blocks: Vec<Block>,
    /// The calling instruction and its target; `None` for a call through a register.
    pub calls: Vec<(RamAddress, Option<RamAddress>)>,
    pub jump_tables: Vec<JumpTable>,
}

pub struct Block {
    pub range: Range<RamAddress>,
    pub successors: Vec<RamAddress>,
}

pub struct JumpTable {
    pub jump: RamAddress,
    pub table: RamAddress,
    pub targets: Vec<RamAddress>,
}

/// Cuts `text` into functions: one ends at a jump that no earlier branch leaps over, or where another is called.
pub fn functions(memory: &Span, text: Range<RamAddress>) -> Vec<Named> {
    let code = || memory.instructions().skip_while(|it| it.address < text.start).take_while(|it| it.address < text.end);
    let called: BTreeSet<RamAddress> =
        code().filter(|it| it.opcode() == 3).filter_map(|it| fixed_target(it.jump()?)).collect();
    let mut found = Vec::new();
    let mut open: Option<(RamAddress, RamAddress)> = None;
    let mut close = |start: RamAddress, end| found.push(Named::new(unnamed(start), start..end));
    let mut resume_at = text.start;
    for instruction in code() {
        let address = instruction.address;
        if let Some((start, _)) =
            open.take_if(|(start, reach)| *start < address && *reach < address && called.contains(&address))
        {
            close(start, address);
        }
        if address < resume_at || open.is_none() && PADDING.contains(&instruction.word) {
            continue;
        }
        let (start, reach) = open.get_or_insert((address, address));
        let Some(jump) = instruction.jump().filter(|jump| !jump.is_call) else { continue };
        let targets = match jump.target {
            Target::Fixed(target) => vec![target],
            Target::Register(_) => jump_table(memory, instruction, &text).map_or(Vec::new(), |table| table.targets),
        };
        // A jump past the start of a called function is a tail call.
        let limit = called.range(address + 1..).next().map_or(text.end, |next| text.end.min(*next));
        *reach = targets.into_iter().filter(|target| *target < limit).fold(*reach, Ord::max);
        if !jump.is_conditional && *reach < address + 8 {
            resume_at = address + 8;
            close(*start, resume_at.min(text.end));
            open = None;
        }
    }
    if let Some((start, _)) = open {
        close(start, text.end);
    }
    found
}

/// Each `jal`, and its target.
pub fn calls(code: &Span) -> impl Iterator<Item = (RamAddress, RamAddress)> {
    code.instructions().filter(|it| it.opcode() == 3).filter_map(|it| Some((it.address, fixed_target(it.jump()?)?)))
}

/// Cuts each function that has `entries` inside it.
pub fn split_at(functions: &[Named], entries: &BTreeSet<RamAddress>) -> Vec<Named> {
    let mut all = Vec::new();
    for function in functions {
        let mut rest = function.clone();
        for entry in entries.range(function.address + 1..).take_while(|entry| **entry < function.range().end) {
            all.push(Named::new(rest.name, rest.address..*entry));
            rest = Named::new(unnamed(*entry), *entry..function.range().end);
        }
        all.push(rest);
    }
    all.sort_by_key(|function| function.address);
    all
}

pub fn graph(memory: &Span, bounds: &Range<RamAddress>) -> Graph {
    let mut calls = Vec::new();
    let mut jump_tables = Vec::new();
    let mut exits: BTreeMap<RamAddress, Vec<RamAddress>> = BTreeMap::new();
    for instruction in bounds.words().filter_map(|address| memory.instruction(address)) {
        let Some(jump) = instruction.jump() else { continue };
        let address = instruction.address;
        let target = fixed_target(jump);
        let leaves = target.is_some_and(|target| !bounds.contains(&target));
        if jump.is_call || leaves {
            calls.push((address, target));
        }
        if jump.is_call {
            continue;
        }
        let mut successors: Vec<RamAddress> = target.filter(|_| !leaves).into_iter().collect();
        if let Some(table) = jump_table(memory, instruction, bounds) {
            successors.extend(table.targets.iter().collect::<BTreeSet<_>>());
            jump_tables.push(table);
        }
        successors.extend(jump.is_conditional.then_some(address + 8).filter(|next| bounds.contains(next)));
        exits.insert(address + 8, successors);
    }
    let mut edges: BTreeSet<RamAddress> =
        exits.iter().flat_map(|(end, next)| next.iter().chain([end])).copied().collect();
    edges.extend([bounds.start, bounds.end]);
    let block = |(&start, &end): (&RamAddress, &RamAddress)| {
        let falls_through = || Some(end).filter(|end| bounds.contains(end)).into_iter().collect();
        Block { range: start..end, successors: exits.get(&end).cloned().unwrap_or_else(falls_through) }
    };
    Graph { blocks: edges.iter().zip(edges.iter().skip(1)).map(block).collect(), calls, jump_tables }
}

fn fixed_target(jump: mips::Jump) -> Option<RamAddress> {
    if let Target::Fixed(target) = jump.target { Some(target) } else { None }
}

/// Recognises `sltiu; ...; addu base, table, index; lw target, low(base); jr target`.
fn jump_table(memory: &Span, jump: Instruction, bounds: &Range<RamAddress>) -> Option<JumpTable> {
    let Target::Register(register) = jump.jump()?.target else { return None };
    let load =
        last_write(memory, jump.address, register).filter(|load| load.opcode() == mips::LW && register != mips::RA)?;
    let sum = last_write(memory, load.address, load.rs()).filter(|sum| sum.is_sum())?;
    let base = constant(memory, sum.address, sum.rs()).or_else(|| constant(memory, sum.address, sum.rt()))?;
    let table = RamAddress(base) + load.immediate();
    let limit = earlier(memory, jump.address).take(16).find(|it| it.opcode() == mips::SLTIU);
    let entries = (0..limit.map_or(MOST_CASES, Instruction::immediate).min(MOST_CASES))
        .map(|case| memory.word(table + case * 4).map(RamAddress));
    let targets: Vec<RamAddress> =
        entries.map_while(|entry| entry.filter(|target| bounds.contains(target) && target.is_aligned(4))).collect();
    (!targets.is_empty()).then_some(JumpTable { jump: jump.address, table, targets })
}

fn constant(memory: &Span, before: RamAddress, register: usize) -> Option<u32> {
    let last = last_write(memory, before, register)?;
    match last.opcode() {
        mips::LUI => Some(last.word << 16),
        mips::ADDIU | mips::ORI => {
            let lui = last_write(memory, last.address, last.rs()).filter(|lui| lui.opcode() == mips::LUI)?;
            last.with_high_half(lui.word << 16)
        }
        _ => None,
    }
}

fn last_write(memory: &Span, before: RamAddress, register: usize) -> Option<Instruction> {
    earlier(memory, before).find(|instruction| instruction.destination() == Some(register))
}

fn earlier(memory: &Span, before: RamAddress) -> impl Iterator<Item = Instruction> {
    (1..256).map_while(move |back| memory.instruction(before - back * 4))
}
