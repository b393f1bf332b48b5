//! Who refers to an address, and what a function does.

use super::space::Space;
use super::{App, cap, show, trace};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value, wire as w};
use crate::error::Result;
use crate::psp::layout::{Named, canonical};
use crate::psp::xrefs::{self, Kind};
use crate::psp::{Span, flow, mips};
use crate::session::Names;

/// How far back a function's start is looked for where none is known.
const LOOK_AROUND: u32 = 0x4000;
const MOST_LISTED: usize = 40;

impl Handle<w::XrefsArgs> for App {
    fn handle(&self, call: &Call, args: w::XrefsArgs) -> Result<w::XrefsOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let (address, base, names) =
            (canonical(view.address(&args.address)?), view.optional_address(&args.base)?, view.names()?);
        let mut space = Space::Memory(view);
        let memory = space.everything()?;
        let found = space.references(&memory, &(address..address + args.size), base)?;
        let show = |it: &xrefs::Reference| {
            let (lui, shared) = if let Kind::Pair { lui, is_shared } = it.kind {
                (Some(Hex(lui)), Some(is_shared))
            } else {
                (None, None)
            };
            let is_code = lui.is_some() || matches!(it.kind, Kind::Call | Kind::Branch);
            let instruction =
                memory.instruction(it.from).filter(|_| is_code).map(|instruction| show::code(&names, instruction));
            w::Reference {
                from: Hex(it.from),
                to: Hex(it.to),
                kind: it.kind.name().into(),
                symbol: names.describe(it.from),
                instruction,
                lui,
                shared,
            }
        };
        let references = found.iter().take(args.max_results as usize).map(show).collect();
        Ok(w::XrefsOutput {
            address: Hex(address),
            references,
            count: found.len() as u32,
            truncated: found.len() > args.max_results as usize,
        })
    }
}

impl Handle<w::FunctionArgs> for App {
    fn handle(&self, call: &Call, args: w::FunctionArgs) -> Result<w::FunctionOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let (address, names) = (canonical(view.address(&args.address)?) & !3, view.names()?);
        view.map()?.check_mapped(address, 4)?;
        let (layout, known) = (&names.layout, names.layout.function(address));
        let home = layout.module(address).or(layout.region(address)).map_or(address..address + 4, Named::range);
        let memory = view.span(home.start..home.end.min(home.start + layout.room(home.start)))?;
        // PPSSPP joins a function to one before it that never returns, so its bounds are cut again.
        let around = known.map_or(
            address.saturating_sub(LOOK_AROUND).max(home.start)..home.end.min(address + LOOK_AROUND),
            Named::range,
        );
        let bounds =
            flow::functions(&memory, around).into_iter().map(|it| it.range()).find(|range| range.contains(&address));
        let is_data = known.is_none() && layout.module(address).is_some();
        let bounds =
            bounds.filter(|_| !is_data).ok_or_else(|| error!(FuncNotFound, "{} is in no function", Hex(address)))?;
        let graph = flow::graph(&memory, &bounds);
        let hexes = |addresses: &[u32]| addresses.iter().copied().map(Hex).collect();
        let callee = |&(from, to): &(u32, Option<u32>)| w::Callee {
            from: Hex(from),
            to: to.map(Hex),
            name: to.map_or("(register)".into(), |to| names.describe(to).unwrap_or_default()),
        };
        let mut output = w::FunctionOutput {
            name: names.exactly(bounds.start).unwrap_or(format!("z_un_{:08x}", bounds.start)),
            start: Hex(bounds.start),
            end: Hex(bounds.end),
            blocks: graph
                .blocks
                .iter()
                .map(|it| w::Block {
                    start: Hex(it.range.start),
                    end: Hex(it.range.end),
                    successors: hexes(&it.successors),
                })
                .collect(),
            jump_tables: graph
                .jump_tables
                .iter()
                .map(|it| w::JumpTable { jump: Hex(it.jump), table: Hex(it.table), targets: hexes(&it.targets) })
                .collect(),
            calls: graph.calls.iter().map(callee).collect(),
            system_calls: graph
                .calls
                .iter()
                .filter_map(|(_, to)| layout.function((*to)?)?.import().map(String::from))
                .collect(),
            mermaid: args.mermaid.then(|| mermaid(&graph, &memory, &names)),
            ..Default::default()
        };
        output.system_calls.sort();
        output.system_calls.dedup();
        let luis =
            bounds.clone().step_by(4).filter_map(|at| memory.instruction(at)).filter(|it| it.opcode() == mips::LUI);
        for address in luis
            .flat_map(|lui| xrefs::low_halves(&memory, lui))
            .map(|(_, to)| to)
            .collect::<std::collections::BTreeSet<_>>()
        {
            output
                .strings
                .extend(trace::string_at(&mut view, address)?.map(|text| w::StringHit { address: Hex(address), text }));
        }
        let whole = to_value(&output).to_string();
        if whole.len() > 8000 {
            output.file_path =
                Some(self.project.save("functions", &format!("{:08X}.json", bounds.start), whole.as_bytes())?);
            output.mermaid.take_if(|diagram| diagram.len() > 4000);
            output.truncated = true;
            _ = (
                cap(&mut output.blocks, MOST_LISTED),
                cap(&mut output.calls, MOST_LISTED),
                cap(&mut output.strings, MOST_LISTED),
            );
        }
        Ok(output)
    }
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
        let jumps =
            block.range.clone().step_by(4).filter_map(|at| memory.instruction(at)).filter(|it| it.jump().is_some());
        let label: String = jumps.map(|jump| format!("<br>{}", escaped(show::code(names, jump)))).collect();
        diagram += &format!("  b{0:X}[\"{0:08X}{label}\"]\n", block.range.start);
        diagram.extend(block.successors.iter().map(|next| format!("  b{:X} --> b{next:X}\n", block.range.start)));
    }
    diagram
}
