//! The journal of writes: undoing, applying again, exporting, and building a patched disc.

use super::{App, cap, carry};
use crate::bytes::little_endian;
use crate::call::Call;
use crate::contract::{Handle, Hex, wire as w};
use crate::error::{Error, Result, excerpt};
use crate::project::files;
use crate::project::patches::{Change, Entry, Patch};
use crate::psp::disc::{Disc, Kind};
use crate::psp::layout::USER_RAM;
use crate::session::{Session, View};
use std::io::Write;

const MOST_LISTED: usize = 50;

pub fn place(change: &Change) -> String {
    let in_file = || change.source.as_ref().map(|source| format!("{}+0x{:X}", source.file, source.offset));
    change.place.as_ref().map(ToString::to_string).or_else(in_file).unwrap_or_default()
}

/// Where each change lies now; `None` if any is not in memory.
fn addresses(view: &mut View, patch: &Patch) -> Result<Option<Vec<u32>>> {
    let layout = view.layout()?;
    Ok(patch
        .changes
        .iter()
        .map(|change| {
            change.place.as_ref()?.address(&layout).filter(|at| layout.room(*at) as usize >= change.new.len())
        })
        .collect())
}

fn state(view: &mut View, patch: &Patch) -> Result<&'static str> {
    let Some(addresses) = addresses(view, patch)? else {
        return Ok(if patch.changes.iter().all(|change| change.place.is_none()) { "disc_only" } else { "not_loaded" });
    };
    let (mut is_new, mut is_known) = (true, true);
    for (address, change) in addresses.into_iter().zip(&patch.changes) {
        let now = view.read(address, change.new.len() as u32)?;
        is_new &= now == change.new;
        is_known &= now == change.new || now == change.old;
    }
    Ok(if is_new {
        "applied"
    } else if is_known {
        "absent"
    } else {
        "overwritten"
    })
}

impl Handle<w::PatchesArgs> for App {
    fn handle(&self, call: &Call, args: w::PatchesArgs) -> Result<w::PatchesOutput> {
        use w::PatchesArgsAction::*;
        let session = self.sessions.get(&args.session_id)?;
        let (game, mut view) = (session.game_id(), session.hold(call)?);
        let mut chosen = self.project.patches(&game)?;
        chosen.retain(|patch| args.id.map_or(!patch.is_undone || args.action == List, |id| patch.id == id));
        if chosen.is_empty() && (args.action != List || args.id.is_some()) {
            return Err(error!(ArgsInvalid, "there is no such patch").then("List them with action list."));
        }
        let mut output = w::PatchesOutput { action: args.action.to_string(), ..Default::default() };
        if matches!(args.action, Undo | Apply) {
            let is_undoing = args.action == Undo;
            chosen.drain(..if is_undoing { chosen.len() - 1 } else { 0 });
            for patch in &mut chosen {
                call.check()?;
                let now = state(&mut view, patch)?;
                if now == "overwritten" && !args.force && is_undoing {
                    return Err(error!(VerifyMismatch, "memory has changed since patch {}", patch.id)
                        .then("Undo later patches first, or pass force: true."));
                }
                match addresses(&mut view, patch)?.filter(|_| now != "overwritten" || args.force) {
                    Some(_) if is_undoing && now == "absent" && view.cpu().is_err() => {}
                    Some(addresses) => addresses
                        .into_iter()
                        .zip(&patch.changes)
                        .try_for_each(|(at, it)| view.cpu()?.write(at, if is_undoing { &it.old } else { &it.new }))?,
                    None if is_undoing => {}
                    None => output.skipped.push(w::Skipped {
                        id: patch.id,
                        place: patch.changes.first().map(place).unwrap_or_default(),
                        reason: now.into(),
                    }),
                }
                let is_refused = now == "overwritten" && !args.force;
                if !is_refused && std::mem::replace(&mut patch.is_undone, is_undoing) != is_undoing {
                    self.project.append_patch_entry(
                        &game,
                        if is_undoing { Entry::Undo(patch.id) } else { Entry::Redo(patch.id) },
                    )?;
                }
            }
        }
        for patch in &chosen[chosen.len().saturating_sub(MOST_LISTED)..] {
            output.patches.push(w::PatchEntry {
                id: patch.id,
                note: excerpt(&patch.note, 60),
                place: patch.changes.first().map(place).unwrap_or_default(),
                changes: patch.changes.len() as u32,
                size: patch.changes.iter().map(|change| change.new.len() as u32).sum(),
                state: if patch.is_undone { "undone" } else { state(&mut view, patch)? }.into(),
            });
        }
        drop(view);
        if (args.action, args.format) == (Export, w::PatchesArgsFormat::Cwcheat) {
            let text = cwcheat(&game, &chosen, &mut output.skipped);
            output.file_path =
                Some(self.project.save("patches", &files::safe_name(&format!("{game}.ini")), text.as_bytes())?);
        } else if matches!(args.action, Export | Build) {
            let mut disc = session.disc()?;
            let plan = carry::plan(call, &mut disc, &chosen)?;
            output.file_path = match args.action {
                Export => Some(self.project.save(
                    "patches",
                    &files::safe_name(&format!("{game}.asm")),
                    armips(&disc, &plan, &chosen).as_bytes(),
                )?),
                _ => (!plan.edits.is_empty()).then(|| self.build(call, &session, &mut disc, &plan)).transpose()?,
            };
            output.skipped = plan.skipped;
        }
        output.count = (chosen.len() - output.skipped.len()) as u32;
        output.truncated = cap(&mut output.skipped, MOST_LISTED) || chosen.len() > MOST_LISTED;
        Ok(output)
    }
}

impl App {
    /// An uncompressed copy, under a name that no file has yet.
    fn build(&self, call: &Call, session: &Session, disc: &mut Disc, plan: &carry::Plan) -> Result<String> {
        let extension = match disc.kind {
            Kind::Iso => "iso",
            Kind::Pbp => "pbp",
            _ => "elf",
        };
        let path = self
            .project
            .output_folder("discs")
            .join(files::safe_name(&format!("{}-patched.{extension}", session.game_id())));
        let (mut copy, size) = (files::draft(&path)?, disc.container.size);
        for offset in (0..size).step_by(1 << 22) {
            call.check()?;
            let mut chunk = disc.container.read(offset, (size - offset).min(1 << 22) as usize)?;
            plan.edits
                .range(offset..offset + chunk.len() as u64)
                .for_each(|(at, byte)| chunk[(at - offset) as usize] = *byte);
            copy.write_all(&chunk).map_err(Error::file(&path))?;
            call.progress(offset, size);
        }
        Ok(files::keep_as_new(copy, &path)?.display().to_string())
    }
}

/// Game text must not end its comment, or its cheat's name.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn cwcheat(game: &str, patches: &[Patch], skipped: &mut Vec<w::Skipped>) -> String {
    let id = if game.len() == 9 && game.is_ascii() { format!("{}-{}", &game[..4], &game[4..]) } else { game.into() };
    let mut text = format!("_S {0}\n_G {0}\n", one_line(&id));
    for patch in patches {
        if let Some(change) =
            patch.changes.iter().find(|change| change.place.is_none() || change.address < USER_RAM.start)
        {
            skipped.push(w::Skipped {
                id: patch.id,
                place: place(change),
                reason: "CWCheat reaches only user RAM".into(),
            });
            continue;
        }
        text += &format!("_C1 {} {}\n", patch.id, one_line(&patch.note));
        for change in &patch.changes {
            let (mut address, mut rest) = (change.address, &change.new[..]);
            while let Some(kind) = (0..3).rfind(|kind| address % (1 << kind) == 0 && rest.len() >= 1 << kind) {
                text += &format!(
                    "_L {} {}\n",
                    Hex(kind << 28 | (address - USER_RAM.start)),
                    Hex(little_endian(&rest[..1 << kind]))
                );
                (address, rest) = (address + (1 << kind), &rest[1 << kind..]);
            }
        }
    }
    text
}

/// Source that patches the extracted files as `build` patches the image.
fn armips(disc: &Disc, plan: &carry::Plan, patches: &[Patch]) -> String {
    let mut text = "; Assemble in the folder that holds the disc's extracted files.\n".to_owned();
    for patch in patches {
        let skipped = plan.skipped.iter().find(|it| it.id == patch.id).map(|it| format!(" (left out: {})", it.reason));
        text += &format!("; {}: {}{}\n", patch.id, one_line(&patch.note), skipped.unwrap_or_default());
    }
    text += ".psp\n";
    for file in &disc.files {
        let edits: Vec<_> = plan
            .edits
            .range(file.offset..file.offset + file.size)
            .map(|(at, byte)| (at - file.offset, *byte))
            .collect();
        if edits.is_empty() {
            continue;
        }
        text +=
            &format!("\n.open \"{}\", 0\n", file.path.split('/').map(files::safe_name).collect::<Vec<_>>().join("/"));
        for run in edits.chunk_by(|a, b| a.0 + 1 == b.0).flat_map(|run| run.chunks(16)) {
            text += &format!(
                ".orga 0x{:X}\n.byte {}\n",
                run[0].0,
                run.iter().map(|(_, byte)| format!("0x{byte:02X}")).collect::<Vec<_>>().join(", ")
            );
        }
        text += ".close\n";
    }
    text
}
