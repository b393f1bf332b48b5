//! The game's image, and where on it some memory came from.

use super::{App, cap, given, scan};
use crate::call::Call;
use crate::contract::{Handle, Hex, wire as w};
use crate::error::{Error, Result};
use crate::project::files;
use crate::psp::container::SECTOR;
use crate::psp::disc::{Disc, File};
use crate::psp::executable::wrap_as_elf;
use crate::psp::layout::canonical;
use crate::session::origin;
use std::io::Write;

const PAGE: usize = 80;

fn place(file: &File, offset: u64) -> w::DiscPlace {
    w::DiscPlace { file: file.path.clone(), offset: Hex(offset as u32) }
}

impl Handle<w::DiscArgs> for App {
    fn handle(&self, call: &Call, args: w::DiscArgs) -> Result<w::DiscOutput> {
        use w::DiscArgsAction::*;
        let session = self.sessions.get(&args.session_id)?;
        let mut output = w::DiscOutput { action: args.action.to_string(), ..Default::default() };
        if args.action == DumpModule {
            let mut view = session.hold(call)?;
            let layout = view.layout()?;
            let module = layout
                .modules
                .iter()
                .find(|it| given(&args.path).is_none_or(|name| it.name.eq_ignore_ascii_case(name)));
            let module = module.ok_or_else(|| {
                error!(ArgsInvalid, "no such module is loaded").then("List them with ppsspp_query action modules.")
            })?;
            let path = self.project.save(
                "modules",
                &files::safe_name(&format!("{}.elf", module.name)),
                &wrap_as_elf(&view.span(module.range())?),
            )?;
            return Ok(w::DiscOutput {
                count: 1,
                file_path: Some(path),
                note: Some("It is relocated and linked as it lies in RAM: for a disassembler, not for booting.".into()),
                ..output
            });
        }
        let mut disc = session.disc()?;
        let (part, skipped) = (
            given(&args.path).unwrap_or_default().replace('\\', "/").trim_matches('/').to_lowercase(),
            args.cursor as usize,
        );
        let in_folder = |file: &&File| {
            if args.action == List {
                file.path.to_lowercase().contains(&part)
            } else {
                part.is_empty() || file.path.to_lowercase().starts_with(&format!("{part}/"))
            }
        };
        let mut chosen: Vec<File> = disc.files.iter().filter(in_folder).cloned().collect();
        if chosen.is_empty() && matches!(args.action, Search | Extract) {
            chosen.push(disc.find(&part)?);
        }
        output.count = chosen.len() as u32;
        match args.action {
            Search => {
                let (pattern, mut hits) = (scan::pattern(&args.pattern, false)?, Vec::new());
                let most = PAGE + 1 + skipped.min(100_000);
                let is_complete =
                    origin::stream(call, &mut disc, &chosen, pattern.size() as u64, |file, chunk, bytes, limit| {
                        hits.extend(
                            pattern
                                .offsets(bytes)
                                .take_while(|at| *at < limit)
                                .take(most - hits.len())
                                .map(|at| place(file, chunk + at as u64)),
                        );
                        hits.len() < most
                    })?;
                output.hits = hits.into_iter().skip(skipped).collect();
                (output.truncated, output.note) =
                    (!is_complete, (!is_complete).then(|| "Time ran out; narrow the search with `path`.".into()));
                output.count = output.hits.len().min(PAGE) as u32;
            }
            List => {
                output.files = chosen
                    .iter()
                    .skip(skipped)
                    .take(PAGE + 1)
                    .map(|it| w::DiscFile { path: it.path.clone(), size: it.size, sector: it.offset / SECTOR })
                    .collect()
            }
            Extract => output.file_path = Some(self.extract(call, &mut disc, &chosen, &session.game_id())?),
            _ => {
                let mut parameters = disc.parameters();
                (output.id, output.title, output.version) =
                    (parameters.remove("DISC_ID"), parameters.remove("TITLE"), parameters.remove("DISC_VERSION"));
                (output.format, output.size) = (Some(disc.format().into()), Some(disc.container.size));
                let program = disc.executable();
                output.encrypted = Some(program.as_ref().is_err_and(|error| error.cause.contains("encrypted")));
                (output.note, output.executable) =
                    (program.as_ref().err().map(Error::to_string), program.ok().map(|(file, _)| file.path));
            }
        }
        let has_more = cap(&mut output.files, PAGE) | cap(&mut output.hits, PAGE);
        Ok(w::DiscOutput {
            truncated: output.truncated || has_more,
            cursor: has_more.then(|| args.cursor + PAGE as u32),
            ..output
        })
    }
}

impl App {
    /// Into a new folder, so that no earlier extraction is overwritten and no link in one is followed.
    fn extract(&self, call: &Call, disc: &mut Disc, chosen: &[File], game: &str) -> Result<String> {
        let parent = self.project.output_folder("disc");
        files::create_folder(&parent)?;
        let folder = tempfile::Builder::new()
            .prefix(&format!("{}-", files::safe_name(game)))
            .tempdir_in(&parent)
            .map_err(Error::file(&parent))?;
        let path_of = |file: &File| {
            file.path.split('/').fold(folder.path().to_owned(), |path, part| path.join(files::safe_name(part)))
        };
        for (file, done) in chosen.iter().zip(1..) {
            let path = path_of(file);
            files::create_folder(path.parent().unwrap_or(folder.path()))?;
            let mut out = std::fs::File::create(&path).map_err(Error::file(&path))?;
            for offset in (0..file.size).step_by(1 << 22) {
                call.check()?;
                out.write_all(&disc.read(file, offset, 1 << 22)?).map_err(Error::file(&path))?;
            }
            call.progress(done, chosen.len() as u64);
        }
        let shown = if let [only] = chosen { path_of(only) } else { folder.path().into() };
        _ = folder.keep();
        Ok(shown.display().to_string())
    }
}

impl Handle<w::OriginArgs> for App {
    fn handle(&self, call: &Call, args: w::OriginArgs) -> Result<w::OriginOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?);
        view.map()?.check_mapped(address, 1)?;
        let (bytes, tag, layout) = (view.read_up_to(address, args.size)?, view.tagged_source(address)?, view.layout()?);
        drop(view);
        let mut disc = session.disc()?;
        let answer = |file: &File, offset: u64, method: &str, confidence: &str, note: &str| w::OriginOutput {
            address: Hex(address),
            file: Some(file.path.clone()),
            offset: Some(Hex(offset as u32)),
            sector: Some((file.offset + offset) / SECTOR),
            method: method.into(),
            confidence: confidence.into(),
            note: note.into(),
            ..Default::default()
        };
        let judged = |stored: &[u8]| match !stored.is_empty() && bytes.starts_with(stored) {
            true => ("certain", "The bytes match."),
            false => ("likely", "The bytes differ now: fixed up after loading, patched, or overwritten."),
        };
        let mut by_tag = None;
        if let Some((file, offset, by_sector)) = tag.as_ref().and_then(|tag| origin::locate(&disc, tag)) {
            let (confidence, note) = judged(&disc.read(&file, offset, bytes.len() as u64)?);
            by_tag = Some(answer(&file, offset, if by_sector { "sector_tag" } else { "read_tag" }, confidence, note));
        } else if let Ok((file, program)) = origin::loaded_executable(&mut disc, &layout)
            && let Some(offset) = program.file_offset(address)
        {
            let loaded = program.memory.from(address);
            let (confidence, note) = judged(&loaded[..loaded.len().min(bytes.len())]);
            return Ok(answer(&file, offset.into(), "executable", confidence, note));
        }
        if let Some(certain) = by_tag.take_if(|it| it.confidence == "certain") {
            return Ok(certain);
        }
        let is_telling = bytes.iter().any(|byte| *byte != bytes[0]);
        let (found, is_complete) =
            if is_telling { origin::find_content(call, &mut disc, &bytes, 10)? } else { (Vec::new(), true) };
        Ok(match (&found[..], by_tag) {
            ([(file, offset)], _) if is_complete => {
                answer(file, *offset, "content", "likely", "These bytes occur once on the disc.")
            }
            (_, Some(by_tag)) => by_tag,
            ([(file, offset), ..], _) => w::OriginOutput {
                candidates: found.iter().map(|(file, offset)| place(file, *offset)).collect(),
                ..answer(
                    file,
                    *offset,
                    "content",
                    "ambiguous",
                    "The bytes may occur more than once; try a larger `size`.",
                )
            },
            _ => {
                let note = tag.map_or(
                    "Not found on the disc: the game computed or unpacked them. Trace the write.".into(),
                    |tag| format!("Read from {} at 0x{:X}.", tag.file, tag.offset),
                );
                w::OriginOutput {
                    address: Hex(address),
                    method: "none".into(),
                    confidence: "none".into(),
                    note,
                    ..Default::default()
                }
            }
        })
    }
}
