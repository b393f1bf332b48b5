//! The game's image and its files.

use super::wire as w;
use super::{App, cap, scan};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Error, Result, excerpt};
use crate::media::container::SECTOR;
use crate::media::disc::{CHUNK, Disc, File};
use crate::media::search::Chunk;
use crate::memory::{FileOffset, Position};
use crate::ppsspp::target::Session;
use crate::project::files;
use crate::psp::elf::wrap_as_elf;
use std::collections::HashSet;
use std::io::Write;

const PAGE: usize = 80;
const MOST_SKIPPED: usize = 100_000;

pub fn place(file: &File, offset: FileOffset) -> w::DiscPlace {
    w::DiscPlace { file: file.path.clone(), offset: Hex::of(offset) }
}

impl Handle<w::DiscArgs> for App {
    fn handle(&self, call: &Call, args: w::DiscArgs) -> Result<w::DiscOutput> {
        use w::DiscRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let part = args.path.as_deref().unwrap_or_default().replace('\\', "/").trim_matches('/').to_lowercase();
        let mut output = match args.request()? {
            DumpModule => self.dump_module(call, &session, args.path.as_deref())?,
            Info => info(&mut session.disc()?),
            List => list(&session.disc()?, &part, args.cursor as usize),
            Search { pattern } => search(call, &mut session.disc()?, &part, &pattern, args.cursor as usize)?,
            Extract => {
                let mut disc = session.disc()?;
                let chosen = files_at(&disc, &part)?;
                let file_path = Some(self.extract(call, &mut disc, &chosen, &session.game_id())?);
                w::DiscOutput { count: chosen.len() as u32, file_path, ..Default::default() }
            }
        };
        if cap(&mut output.files, PAGE) | cap(&mut output.hits, PAGE) {
            output.truncated = true;
            output.cursor = Some(args.cursor + PAGE as u32);
        }
        Ok(w::DiscOutput { action: args.action, ..output })
    }
}

/// All that a folder holds, or one file.
fn files_at(disc: &Disc, path: &str) -> Result<Vec<File>> {
    let is_inside = |file: &&File| path.is_empty() || file.path.to_lowercase().starts_with(&format!("{path}/"));
    let inside: Vec<_> = disc.files.iter().filter(is_inside).cloned().collect();
    if inside.is_empty() { disc.find(path).map(|file| vec![file]) } else { Ok(inside) }
}

fn info(disc: &mut Disc) -> w::DiscOutput {
    let mut parameters = disc.parameters();
    let is_encrypted = disc.encrypted_program().is_some();
    let program = disc.executable();
    let note = match &program {
        Ok((file, _)) => is_encrypted.then(|| format!("EBOOT.BIN is encrypted; the plain {} stands in.", file.path)),
        Err(error) => Some(error.to_string()),
    };
    let notes: Vec<_> = disc.check_whole().err().map(|error| error.to_string()).into_iter().chain(note).collect();
    w::DiscOutput {
        id: parameters.remove("DISC_ID"),
        title: parameters.remove("TITLE"),
        version: parameters.remove("DISC_VERSION"),
        format: Some(disc.format().into()),
        size: Some(disc.container.size),
        count: disc.files.len() as u32,
        encrypted: Some(is_encrypted),
        executable: program.ok().map(|(file, _)| file.path),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        ..Default::default()
    }
}

fn list(disc: &Disc, part: &str, skipped: usize) -> w::DiscOutput {
    let chosen = disc.files.iter().filter(|file| file.path.to_lowercase().contains(part));
    let show = |file: &File| w::DiscFile { path: file.path.clone(), size: file.size, sector: file.start.0 / SECTOR };
    let files = chosen.clone().skip(skipped).take(PAGE + 1).map(show).collect();
    w::DiscOutput { count: chosen.count() as u32, files, ..Default::default() }
}

fn search(call: &Call, disc: &mut Disc, path: &str, pattern: &str, skipped: usize) -> Result<w::DiscOutput> {
    let chosen = files_at(disc, path)?;
    let pattern = scan::pattern(pattern, false)?;
    let most = skipped.min(MOST_SKIPPED) + PAGE + 1;
    let mut hits = Vec::new();
    let is_complete = disc.stream(call, &chosen, pattern.size(), |_, chunk| {
        let offsets = pattern.offsets(&chunk.bytes).take_while(|at| *at < Chunk::OWN_SIZE).take(most - hits.len());
        hits.extend(offsets.map(|at| place(chunk.file, chunk.start.after(at))));
        Ok(hits.len() < most)
    })?;
    hits.drain(..skipped.min(hits.len()));
    Ok(w::DiscOutput {
        count: hits.len().min(PAGE) as u32,
        hits,
        truncated: !is_complete,
        note: (!is_complete).then(|| "Time ran out; narrow the search with `path`.".into()),
        ..Default::default()
    })
}

impl App {
    fn dump_module(&self, call: &Call, session: &Session, name: Option<&str>) -> Result<w::DiscOutput> {
        let mut view = session.hold(call)?;
        let layout = view.layout()?;
        let Some(module) = layout.modules.iter().find(|it| name.is_none_or(|name| it.name.eq_ignore_ascii_case(name)))
        else {
            return Err(
                error!(ArgsInvalid, "no such module is loaded").then("List them with ppsspp_query action modules.")
            );
        };
        let elf = wrap_as_elf(&view.span(module.range())?, &module.name);
        Ok(w::DiscOutput {
            count: 1,
            file_path: Some(self.project.save("modules", &files::safe_name(&format!("{}.elf", module.name)), &elf)?),
            note: Some("It is relocated and linked as it lies in RAM: for a disassembler, not for booting.".into()),
            ..Default::default()
        })
    }

    /// Into a new folder, so that no earlier extraction is overwritten and no link in one is followed.
    fn extract(&self, call: &Call, disc: &mut Disc, chosen: &[File], game: &str) -> Result<String> {
        let parent = self.project.output_folder("disc");
        files::create_folder(&parent)?;
        let folder = tempfile::Builder::new()
            .prefix(&format!("{}-", files::safe_name(game)))
            .tempdir_in(&parent)
            .map_err(Error::file(&parent))?;
        // The whole disc decides, so that a file has one name however it is extracted, and in exported armips source.
        let host_paths = files::host_paths(disc.files.iter().map(|file| file.path.as_str()));
        let wanted: HashSet<_> = chosen.iter().map(|file| (&file.path, file.start)).collect();
        let all = disc.files.clone().into_iter().zip(host_paths);
        let chosen: Vec<_> = all.filter(|(file, _)| wanted.contains(&(&file.path, file.start))).collect();
        let renamed = chosen.iter().filter(|(file, name)| file.path != *name);
        let renamed: Vec<_> = renamed.map(|(file, name)| format!("{} as {name}", file.path)).collect();
        if !renamed.is_empty() {
            let examples = excerpt(&renamed.join(", "), 1000);
            call.notice(format!("{} files have other names here, for Windows' sake: {examples}", renamed.len()));
        }
        let path_of = |name: &str| name.split('/').fold(folder.path().to_owned(), |path, part| path.join(part));
        for ((file, name), done) in chosen.iter().zip(1..) {
            let path = path_of(name);
            files::create_folder(path.parent().unwrap_or(folder.path()))?;
            let mut out = std::fs::File::create(&path).map_err(Error::file(&path))?;
            for offset in (0..file.size).step_by(CHUNK as usize) {
                call.check()?;
                out.write_all(&disc.read(file, FileOffset(offset), CHUNK)?).map_err(Error::file(&path))?;
            }
            call.progress(done, chosen.len() as u64);
        }
        let shown = if let [(_, only)] = &chosen[..] { path_of(only) } else { folder.path().into() };
        _ = folder.keep();
        Ok(shown.display().to_string())
    }
}
