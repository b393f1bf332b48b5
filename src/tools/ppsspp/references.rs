//! Who refers to an address, and what a function does.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value};
use crate::error::{Result, excerpt};
use crate::memory::{Position, RamAddress, RamRange, Span};
use crate::ppsspp::target::{Names, View};
use crate::psp::layout::{Layout, Named, canonical, unnamed};
use crate::psp::xrefs::{self, Kind};
use crate::psp::{flow, mips};
use crate::text::plausible_string;
use crate::translate::dump::offsets_into;
use std::collections::BTreeSet;
use std::ops::Range;

/// How far back a function's start is looked for where none is known.
const LOOK_AROUND: u32 = 0x4000;
/// Functions further apart than this have data between them.
const WIDEST_GAP: u32 = 256;
const LONGEST_INLINE: usize = 8000;
const MOST_LISTED: usize = 40;

impl Handle<w::XrefsArgs> for App {
    fn handle(&self, call: &Call, args: w::XrefsArgs) -> Result<w::XrefsOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?);
        let base = view.optional_address(&args.base)?;
        let names = view.names()?;
        let wanted = address.span(args.size as usize);
        let mut ram = view.ram()?;
        let memory = ram.snapshot()?;
        let mut found = ram.cross_references(&memory, &wanted)?;
        if let Some(base) = base {
            let offsets = offsets_into(call, &mut ram, canonical(base), &wanted)?;
            found.extend(offsets.iter().map(|it| xrefs::Reference { from: it.from, to: it.to, kind: Kind::Offset }));
        }
        let show = |it: &xrefs::Reference| {
            let (lui, shared) = if let Kind::Pair { lui, is_shared } = it.kind {
                (Some(Hex::of(lui)), Some(is_shared))
            } else {
                (None, None)
            };
            let is_code = lui.is_some() || matches!(it.kind, Kind::Call | Kind::Branch);
            let instruction =
                memory.instruction(it.from).filter(|_| is_code).map(|instruction| show::code(&names, instruction));
            w::Reference {
                from: Hex::of(it.from),
                to: Hex::of(it.to),
                kind: (&it.kind).into(),
                symbol: names.describe(it.from),
                instruction,
                lui,
                shared,
            }
        };
        let references = found.iter().take(args.max_results as usize).map(show).collect();
        Ok(w::XrefsOutput {
            address: Hex::of(address),
            references,
            count: found.len() as u32,
            truncated: found.len() > args.max_results as usize,
        })
    }
}

impl From<&Kind> for w::ReferenceKind {
    fn from(kind: &Kind) -> Self {
        match kind {
            Kind::Call => Self::Call,
            Kind::Branch => Self::Branch,
            Kind::Pointer => Self::Pointer,
            Kind::Stack => Self::Stack,
            Kind::Offset => Self::Offset,
            Kind::Manual => Self::Manual,
            Kind::Pair { .. } => Self::LuiPair,
        }
    }
}

impl Handle<w::FunctionArgs> for App {
    fn handle(&self, call: &Call, args: w::FunctionArgs) -> Result<w::FunctionOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?).align_down(4);
        view.map()?.check_mapped(address, 4)?;
        let names = view.names()?;
        let layout = &names.layout;
        let home = layout.module(address).or(layout.region(address)).map_or(address..address + 4, Named::range);
        let memory = view.span(home.start..home.end.min(home.start + layout.room(home.start)))?;
        let bounds = bounds_around(address, &memory, layout)
            .ok_or_else(|| error!(FuncNotFound, "{} is in no function", Hex::of(address)))?;
        let graph = flow::graph(&memory, &bounds);
        let mut output = w::FunctionOutput {
            name: names.exactly(bounds.start).unwrap_or(unnamed(bounds.start)),
            start: Hex::of(bounds.start),
            end: Hex::of(bounds.end),
            strings: strings_used(&mut view, &memory, &bounds)?,
            mermaid: args.mermaid.then(|| mermaid(&graph, &memory, &names)),
            ..show_graph(&graph, &names)
        };
        let whole = to_value(&output).to_string();
        if whole.len() > LONGEST_INLINE {
            let name = format!("{:08X}.json", bounds.start);
            output.file_path = Some(self.project.save("functions", &name, whole.as_bytes())?);
            output.truncated = true;
            output.mermaid.take_if(|diagram| diagram.len() > LONGEST_INLINE / 2);
            output.blocks.truncate(MOST_LISTED);
            output.calls.truncate(MOST_LISTED);
            output.strings.truncate(MOST_LISTED);
        }
        drop(view);
        output.returned = args.call.map(|routine| self.call_routine(call, &session, address, &routine)).transpose()?;
        Ok(output)
    }
}

/// PPSSPP cuts a function at a switch and joins one to a neighbour that never returns, so its bounds are cut again.
fn bounds_around(address: RamAddress, memory: &Span, layout: &Layout) -> Option<Range<RamAddress>> {
    let is_run =
        |a: &Named, b: &Named| b.address <= a.range().end + WIDEST_GAP && a.import().is_none() && b.import().is_none();
    let runs = layout.functions.chunk_by(is_run).map(|run| run[0].address..run[run.len() - 1].range().end);
    let code = match runs.chain(layout.function(address).map(Named::range)).find(|run| run.contains(&address)) {
        Some(code) => code,
        // A module's code is all known, so this is data.
        None if layout.module(address).is_some() => return None,
        None => {
            RamAddress(address.0.saturating_sub(LOOK_AROUND)).max(memory.address)
                ..memory.end().min(address + LOOK_AROUND)
        }
    };
    flow::functions(memory, code).iter().map(Named::range).find(|range| range.contains(&address))
}

fn show_graph(graph: &flow::Graph, names: &Names) -> w::FunctionOutput {
    let hexes = |addresses: &[RamAddress]| addresses.iter().copied().map(Hex::of).collect();
    let block = |it: &flow::Block| w::Block {
        start: Hex::of(it.range.start),
        end: Hex::of(it.range.end),
        successors: hexes(&it.successors),
    };
    let table = |it: &flow::JumpTable| w::JumpTable {
        jump: Hex::of(it.jump),
        table: Hex::of(it.table),
        targets: hexes(&it.targets),
    };
    let callee = |&(from, to): &(RamAddress, Option<RamAddress>)| w::Callee {
        from: Hex::of(from),
        to: to.map(Hex::of),
        name: to.map_or("(register)".into(), |to| names.describe(to).unwrap_or_default()),
    };
    let imports: BTreeSet<_> =
        graph.calls.iter().filter_map(|(_, to)| names.layout.function((*to)?)?.import()).collect();
    w::FunctionOutput {
        blocks: graph.blocks.iter().map(block).collect(),
        jump_tables: graph.jump_tables.iter().map(table).collect(),
        calls: graph.calls.iter().map(callee).collect(),
        system_calls: imports.into_iter().map(String::from).collect(),
        ..Default::default()
    }
}

fn strings_used(view: &mut View, memory: &Span, bounds: &Range<RamAddress>) -> Result<Vec<w::StringHit>> {
    let luis = bounds.words().filter_map(|at| memory.instruction(at)).filter(|it| it.opcode() == mips::LUI);
    let addresses: BTreeSet<_> = luis.flat_map(|lui| xrefs::low_halves(memory, lui)).map(|(_, to)| to).collect();
    let mut strings = Vec::new();
    for address in addresses {
        // In a program with no sections, strings may have been taken for code.
        let is_code = view.map()?.function(address).is_some_and(|it| it.address < bounds.end);
        let text = plausible_string(&view.read_up_to(address, 256)?).filter(|_| !is_code);
        strings.extend(text.map(|text| w::StringHit { address: Hex::of(address), text: excerpt(&text, 80) }));
    }
    Ok(strings)
}

fn mermaid(graph: &flow::Graph, memory: &Span, names: &Names) -> String {
    // Names come from games and users, so all but plain characters become entities.
    let escaped = |text: String| {
        text.chars()
            .map(|c| if c.is_alphanumeric() || " ,_".contains(c) { c.into() } else { format!("#{};", u32::from(c)) })
            .collect::<String>()
    };
    let mut diagram = "flowchart TD\n".to_owned();
    for block in &graph.blocks {
        let jumps = block.range.words().filter_map(|at| memory.instruction(at)).filter(|it| it.jump().is_some());
        let label: String = jumps.map(|jump| format!("<br>{}", escaped(show::code(names, jump)))).collect();
        diagram += &format!("  b{0:X}[\"{0:08X}{label}\"]\n", block.range.start);
        diagram.extend(block.successors.iter().map(|next| format!("  b{:X} --> b{next:X}\n", block.range.start)));
    }
    diagram
}
