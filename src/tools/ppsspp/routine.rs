//! Calling one of the game's routines on a copy of its memory.

use super::App;
use super::wire as w;
use crate::build::Build;
use crate::bytes::{from_hex, parse_integer, to_hex};
use crate::call::Call;
use crate::contract::Hex;
use crate::error::Result;
use crate::memory::{RamAddress, Span};
use crate::patch::Sets;
use crate::ppsspp::target::{Session, View};
use crate::psp::layout::SCRATCHPAD;
use crate::psp::routine::Sandbox;

const SHOWN_BYTES: usize = 64;

enum Argument {
    Value(u32),
    Buffer(Vec<u8>),
    SizeOf(usize),
}

impl App {
    pub(super) fn call_routine(
        &self,
        call: &Call,
        session: &Session,
        entry: RamAddress,
        args: &w::RoutineCall,
    ) -> Result<w::Returned> {
        let mut expected = None;
        let mut arguments = Vec::new();
        for given in &args.arguments {
            arguments.push(self.argument(call, session, given, args, &mut expected)?);
        }
        if let Some(path) = &args.expect {
            expected = Some(session.disc()?.find_unpacked(path)?.bytes()?);
        }
        let mut view = session.hold(call)?;
        let layout = view.layout()?;
        let (memory, gp) = copy_of_memory(&mut view)?;
        drop(view);

        let mut sandbox = Sandbox::new(&layout, memory, gp)?;
        let mut values = Vec::new();
        let mut buffers = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let value = match argument {
                Argument::Value(value) => *value,
                Argument::Buffer(bytes) => {
                    buffers.push((index, sandbox.add_buffer(bytes.clone())?, bytes));
                    buffers[buffers.len() - 1].1.0
                }
                Argument::SizeOf(other) => match arguments.get(*other) {
                    Some(Argument::Buffer(bytes)) => bytes.len() as u32,
                    _ => bail!(ArgsInvalid, "`size_of` names argument {other}, which is no buffer"),
                },
            };
            values.push(value.wrapping_add_signed(args.arguments[index].offset.unwrap_or_default()));
        }
        let returned = sandbox.run(call, entry, &values)?;
        let mut output = w::Returned {
            v0: Hex(returned.v0),
            v1: Hex(returned.v1),
            instructions: returned.instructions,
            ..Default::default()
        };
        let mut notes = Vec::new();
        for (index, address, before) in &buffers {
            let after = sandbox.bytes_from(*address);
            let old = |at: usize| before.get(at).copied().unwrap_or_default();
            let Some(size) = (0..after.len()).rfind(|at| after[*at] != old(*at)).map(|last| last + 1) else { continue };
            if size > before.len() {
                notes.push(format!("It wrote {} bytes past the end of argument {index}.", size - before.len()));
            }
            let file_path =
                self.project.save("calls", &format!("{entry:08X}-{index}.bin"), &after[..size.max(before.len())])?;
            let hex = to_hex(&after[..size.min(SHOWN_BYTES)], " ");
            output.buffers.push(w::CallBuffer { argument: *index as u32, size: size as u32, hex, file_path });
        }
        if let Some(expected) = expected {
            let places = buffers
                .iter()
                .map(|(_, address, _)| *address)
                .chain(values.iter().chain([&returned.v0]).map(|it| RamAddress(*it)));
            let written = places.filter(|at| sandbox.has_written(*at, expected.len()));
            let agreed = written
                .map(|at| {
                    sandbox.bytes_from(at).iter().zip(&expected).take_while(|(got, wanted)| got == wanted).count()
                })
                .max();
            output.matches = Some(agreed == Some(expected.len()));
            notes.extend(match agreed {
                Some(count) if count < expected.len() => {
                    Some(format!("The output differs from the {} expected bytes at 0x{count:X}.", expected.len()))
                }
                Some(_) => None,
                None => Some("It wrote to none of its arguments, nor where it points on return.".into()),
            });
        }
        Ok(w::Returned { note: (!notes.is_empty()).then(|| notes.join(" ")), ..output })
    }

    fn argument(
        &self,
        call: &Call,
        session: &Session,
        given: &w::CallArgument,
        args: &w::RoutineCall,
        expected: &mut Option<Vec<u8>>,
    ) -> Result<Argument> {
        let w::CallArgument { value, size, hex, file, repacked, size_of, .. } = given;
        let mut bytes = match (value, hex, file, repacked, size_of) {
            (Some(text), None, None, None, None) if size.is_none() => {
                let number = parse_integer(text).filter(|number| (i32::MIN.into()..=u32::MAX.into()).contains(number));
                let value = number
                    .map_or_else(|| session.hold(call)?.resolve(text).map(|address| address.0), |it| Ok(it as u32));
                return value.map(Argument::Value);
            }
            (None, None, None, None, Some(index)) if size.is_none() => return Ok(Argument::SizeOf(*index as usize)),
            (None, Some(hex), None, None, None) => {
                from_hex(hex).ok_or_else(|| error!(ArgsInvalid, "`hex` takes pairs of hex digits"))?
            }
            (None, None, Some(path), None, None) => session.disc()?.find(path)?.bytes()?,
            (None, None, None, Some(path), None) => {
                let (plain, packed) = self.repack(call, session, path, args.set.as_deref())?;
                *expected = Some(plain);
                packed
            }
            (None, None, None, None, None) if size.is_some() => Vec::new(),
            _ => bail!(ArgsInvalid, "an argument has one of value, size, hex, file, repacked and size_of"),
        };
        bytes.resize(bytes.len().max(size.unwrap_or_default() as usize), 0);
        Ok(Argument::Buffer(bytes))
    }

    /// A file with its edits, before and after our packer. Only its innermost compression is put on.
    fn repack(&self, call: &Call, session: &Session, path: &str, sets: Option<&str>) -> Result<(Vec<u8>, Vec<u8>)> {
        let game = session.original_game()?;
        let mut journal = self.journals.read(call, &self.project, &game.id)?;
        journal.choose_known(Sets::named(sets))?;
        let chosen: Vec<_> = journal.standing().cloned().collect();
        let (disc, patches) = self.sources(call, &game, (&chosen, Some(journal.scratch())))?;
        let file = disc.find_unpacked(path)?;
        let Some(packing) = file.packings.last() else {
            return Err(error!(ArgsInvalid, "{} is not compressed in a known way", file.path)
                .then("Describe it with the format tool."));
        };
        let (edits, ..) = Build { call, project: &self.project, game: &game.id, disc: &disc }.edits(&patches)?;
        let plain =
            edits.get(&file.path).map_or(Ok(file.content.clone()), |splice| splice.apply(&file.content))?.bytes()?;
        let packed = packing.codec.pack(&plain, &packing.packed.bytes()?, packing.used)?;
        Ok((plain, packed))
    }
}

/// With the value that the game's code expects in `gp`.
fn copy_of_memory(view: &mut View) -> Result<(Vec<Span>, u32)> {
    let layout = view.layout()?;
    let program = view.session.bare_disc().and_then(|disc| disc.executable_as_loaded(&layout));
    let gp = match (program, view.cpu()) {
        (Ok((_, program)), _) => program.gp,
        (_, Ok(cpu)) => cpu.context().registers()?.find("gp")?.2,
        _ => 0,
    };
    let mut memory = vec![view.ram()?.snapshot()?];
    memory.extend(view.span(SCRATCHPAD).ok());
    Ok((memory, gp))
}
