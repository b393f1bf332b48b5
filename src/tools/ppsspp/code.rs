//! Disassembling, searching and assembling code.

use super::wire as w;
use super::{App, cap, show};
use crate::build::assemble_source;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Code, Result, excerpt};
use crate::memory::{Position, RamAddress};
use crate::patch::{Patch, Sets};
use crate::ppsspp::target::Session;
use crate::psp::assembler::statements;
use crate::psp::disassembly;
use crate::psp::layout::canonical;

const MOST_INSTRUCTIONS: u32 = 100;
const MOST_COMPACT: usize = 300;

impl Handle<w::DisassembleArgs> for App {
    fn handle(&self, call: &Call, args: w::DisassembleArgs) -> Result<w::DisassembleOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = view.address(&args.address)?.align_down(4);
        view.map()?.check_mapped(address, 4)?;
        let most = if args.compact { args.count } else { args.count.min(MOST_INSTRUCTIONS) };
        let mut output = w::DisassembleOutput { address: Hex::of(address), ..Default::default() };
        let instructions = show::listing(&mut view, address, most)?;
        output.count = instructions.len() as u32;
        if args.compact {
            let lines: Vec<_> = instructions.iter().map(compact_line).collect();
            output.count = lines.len().min(MOST_COMPACT) as u32;
            output.text = Some(lines[..output.count as usize].concat());
            if lines.len() > MOST_COMPACT {
                let name = format!("{address:08X}.txt");
                output.file_path = Some(self.project.save("listings", &name, lines.concat().as_bytes())?);
            }
        } else {
            output.instructions = instructions;
            if args.count > most {
                call.notice("`compact` shows three times as many, and puts them all in a file.");
            }
        }
        output.truncated = output.count < args.count;
        output.next = output.truncated.then_some(Hex::of(address + 4 * output.count));
        Ok(output)
    }
}

fn compact_line(instruction: &w::Instruction) -> String {
    let label = instruction.label.as_ref().map(|label| format!("{label}:\n")).unwrap_or_default();
    let comment = instruction.comment.as_ref().map(|comment| format!(" ; {comment}")).unwrap_or_default();
    format!("{label}{:08X} {}{comment}\n", instruction.address.0, instruction.text.replace(", ", ","))
}

impl Handle<w::ContextArgs> for App {
    fn handle(&self, call: &Call, args: w::ContextArgs) -> Result<w::ContextOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = view.address(&args.address)?;
        let names = view.names()?;
        view.map()?.check_mapped(address, 1)?;
        let layout = &names.layout;
        let before = (0..=args.window).rfind(|back| layout.room(address - 4 * back) > 4 * back).unwrap_or(0);
        let (backtrace, backtrace_note) = match args.include_backtrace.then(|| show::backtrace(&mut view, None)) {
            Some(Ok(frames)) => (frames, "The stack of the current thread, wherever it stands.".into()),
            Some(Err(error)) if error.code == Code::NeedsEmulator => (Vec::new(), error.cause),
            other => (other.transpose()?.unwrap_or_default(), String::new()),
        };
        let identity = |(name, start): (&str, RamAddress)| w::Identity {
            name: name.into(),
            start: Hex::of(start),
            offset: canonical(address) - start,
        };
        Ok(w::ContextOutput {
            address: Hex::of(address),
            identity: names.enclosing(address).map(identity),
            region: layout.module(address).or(layout.region(address)).map(|it| it.name.clone()).unwrap_or_default(),
            disasm: show::listing(&mut view, address - 4 * before, before + 1 + args.window)?,
            backtrace,
            backtrace_note,
        })
    }
}

impl Handle<w::SearchDisasmArgs> for App {
    fn handle(&self, call: &Call, args: w::SearchDisasmArgs) -> Result<w::SearchDisasmOutput> {
        let squeezed = |text: &str| text.to_lowercase().replace([' ', '\t', '$'], "");
        let wanted = squeezed(&args.match_);
        if wanted.is_empty() {
            bail!(ArgsInvalid, "`match` is empty");
        }
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let mut range = view.range(&Some(args.address), &args.end)?;
        let names = view.names()?;
        if let (None, Some(module)) = (view.optional_address(&args.end)?, names.layout.module(range.start)) {
            range.end = range.start + (module.range().end - canonical(range.start));
        }
        let memory = view.span(range.clone())?;
        drop(view);
        let mut results = Vec::new();
        let mut next = None;
        let wants_nop = "nop".contains(&wanted);
        for instruction in memory.instructions().filter(|it| it.word != 0 || wants_nop) {
            call.check()?;
            let is_named = instruction.jump().is_some() || instruction.is_syscall();
            if squeezed(&disassembly::text(instruction)).contains(&wanted)
                || is_named && squeezed(&show::code(&names, instruction)).contains(&wanted)
            {
                results.push(show::instruction(&names, instruction));
                if cap(&mut results, args.max_results as usize) {
                    next = Some(Hex::of(instruction.address));
                    break;
                }
            }
        }
        let text = format!("{} matches", results.len());
        Ok(w::SearchDisasmOutput {
            address: Hex::of(range.start),
            end: Hex::of(range.end),
            match_: args.match_,
            results,
            text,
            truncated: next.is_some(),
            next,
        })
    }
}

impl Handle<w::AssembleArgs> for App {
    fn handle(&self, call: &Call, args: w::AssembleArgs) -> Result<w::AssembleOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let patch = Patch { set: Sets::one(args.set.as_deref())?, ..Patch::default() };
        let (address, code) = match (&args.address, &args.code, &args.source) {
            (Some(address), Some(code), None) => (address, code),
            (None, None, Some(source)) => return self.add_assembly(call, &session, source, patch),
            _ => bail!(
                ArgsInvalid,
                "give `address` and `code`, or `source` alone, which says with .org where its code goes"
            ),
        };
        let mut view = session.hold(call)?;
        let address = view.address(address)?;
        view.map()?.check_mapped(address, 4)?;
        if !address.is_aligned(4) {
            bail!(AddrInvalid, "{} is not a multiple of 4", Hex::of(address));
        }
        let wrong = |why| error!(ArgsInvalid, "{why}").then("For several places, give a file as `source`.");
        let source = view.assembly(&statements(code, address).map_err(wrong)?.join("\n"))?;
        let bytes = view.cpu()?.memory().assemble(address, &source)?;
        let bytes_written = bytes.len() as u32;
        let patch = Patch { note: format!("assemble: {}", excerpt(code, 200)), ..patch };
        let summary = self.write(call, &mut view, address, bytes, patch, args.force)?;
        let lines = show::listing(&mut view, address, (bytes_written / 4).min(MOST_INSTRUCTIONS))?;
        let text = lines.iter().fold(summary, |text, line| format!("{text}\n{} {}", line.address, line.text));
        Ok(w::AssembleOutput { address: Hex::of(address), code: excerpt(code, 2000), bytes_written, text })
    }
}

impl App {
    fn add_assembly(&self, call: &Call, session: &Session, source: &str, patch: Patch) -> Result<w::AssembleOutput> {
        let mut journal = self.journal_to_edit(call, session, patch.set.as_deref())?;
        let (_, program) = session.disc_to_change(&journal.drafts().replacements)?.executable()?;
        let code = assemble_source(&self.project, &session.game_id(), &program, source, program.room_start())?;
        let source = self.project.adopt_source(call, source)?;
        let earlier = journal.standing().find(|it| it.assembly.as_ref() == Some(&source)).cloned();
        let patch = Patch { note: format!("assemble: {source}"), assembly: Some(source.clone()), ..patch };
        let id = earlier.map_or_else(|| journal.add(call, patch), Ok)?.id;
        session.note_original(call);
        Ok(w::AssembleOutput {
            address: Hex::of(code.parts.first().map(|(start, _)| *start).unwrap_or_default()),
            bytes_written: code.parts.iter().map(|(_, bytes)| bytes.len() as u32).sum(),
            text: format!("Every build assembles {source} as it then is, as patch {id}. RAM was not written."),
            code: source,
        })
    }
}
