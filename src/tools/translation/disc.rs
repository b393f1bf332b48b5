//! The game's image and its files.

use super::{App, Family, Session};
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Handle, Hex};
use crate::error::{Code, Result};
use crate::media::Blob;
use crate::media::disc::{Disc, File};
use crate::media::image::SECTOR;
use crate::media::nested::{PACKED, plain_path};
use crate::media::search::Reach;
use crate::media::tree::Node;
use crate::memory::{FileOffset, Position};
use crate::patch::{Patch, Replacement, Sets};
use crate::search::Pattern;
use crate::tools::common::cap;

const PAGE: usize = 80;
const MOST_SKIPPED: usize = 100_000;
const OUT_OF_TIME: &str = "Time ran out; narrow the search with `path`.";

pub fn place(file: &File, offset: FileOffset) -> w::DiscPlace {
    w::DiscPlace { file: file.path.clone(), offset: Hex::of(offset) }
}

pub fn reach(is_inside: bool) -> Reach {
    if is_inside { Reach::Inside } else { Reach::Stored }
}

/// All that a folder holds, or one file.
pub fn files_at(disc: &Disc, path: &str) -> Result<Vec<File>> {
    disc.nodes_at(path)?.iter().map(|node| disc.unpacked(node)).collect()
}

impl<F: Family> Handle<w::DiscArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::DiscArgs) -> Result<w::DiscOutput> {
        use w::DiscRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let path = args.path.as_deref().unwrap_or_default();
        let skipped = args.cursor as usize;
        let mut output = match args.request()? {
            Info | DumpModule | Decrypt => F::about_program(self, call, &session, &args)?,
            List if args.inside == Some(true) => list_all(call, &session.disc()?, path, skipped)?,
            List => list(&session.disc()?, path, skipped)?,
            Search { pattern } => search(call, &session.disc()?, &args, &pattern)?,
            Extract => self.extract(call, &session, path, args.inside == Some(true))?,
            Replace { path, source } => self.replace(call, &session, &path, &source, args.set.as_deref())?,
        };
        if cap(&mut output.files, PAGE) | cap(&mut output.hits, PAGE) {
            output.truncated = true;
            output.cursor = Some(args.cursor + PAGE as u32);
        }
        Ok(w::DiscOutput { action: args.action, ..output })
    }
}

/// Its compressions, and then what it is once they are off.
pub fn format_of(disc: &Disc, file: &File) -> String {
    let own = match disc.opened(file) {
        Ok(Some(opened)) => Some(opened.archive.kind()),
        Ok(None) => disc.descriptions.of_text(file).ok().flatten().map(|description| description.text_kind()),
        Err(_) => Some("unreadable"),
    };
    file.packings.iter().map(|packing| packing.codec.name()).chain(own).collect::<Vec<_>>().join(", ")
}

fn entry(disc: &Disc, file: &File) -> w::DiscFile {
    let packed = file.packings.first().map(|packing| &packing.packed);
    w::DiscFile {
        path: file.path.clone(),
        size: file.size(),
        sector: disc.position(packed.unwrap_or(&file.content)).unwrap_or_default().0 / SECTOR,
        format: Some(format_of(disc, file)).filter(|format| !format.is_empty()),
        stored_size: packed.map(|packed| packed.size()),
        id: None,
    }
}

/// An archive's members, or else the disc's own files that have `part` in their path.
fn list(disc: &Disc, part: &str, skipped: usize) -> Result<w::DiscOutput> {
    let lower = plain_path(part).to_lowercase();
    let mut nodes = disc.members(part)?.unwrap_or_default();
    if nodes.is_empty() {
        nodes.extend(
            disc.files.iter().filter(|file| file.path.to_lowercase().contains(&lower)).cloned().map(Node::Outermost),
        );
    }
    if nodes.is_empty() && disc.reach(part).is_ok() {
        nodes.push(Node::Outermost(disc.find(part)?));
    }
    let mut first_error = None;
    let mut show = |node: &Node| match node {
        Node::Outermost(file) => {
            first_error = first_error.take().or(disc.opened(file).err());
            entry(disc, file)
        }
        Node::Member(parent, index) => {
            let shown = disc.unpacked(node).map(|file| entry(disc, &file)).unwrap_or_else(|error| {
                first_error.get_or_insert(error);
                let stored = disc.stored_member(&parent.0, &parent.1, *index);
                w::DiscFile { format: Some("unreadable".into()), ..entry(disc, &stored) }
            });
            w::DiscFile { id: parent.1.archive.members()[*index].id, ..shown }
        }
    };
    let files = nodes.iter().skip(skipped).take(PAGE + 1).map(&mut show).collect();
    let note = first_error.map(|error| error.to_string());
    Ok(w::DiscOutput { count: nodes.len() as u32, files, note, ..Default::default() })
}

/// Every file at any depth that lies below `part`, or has it in its path.
fn list_all(call: &Call, disc: &Disc, part: &str, skipped: usize) -> Result<w::DiscOutput> {
    let (root, part) =
        if disc.nodes_at(part).is_ok() { (part, String::new()) } else { ("", plain_path(part).to_lowercase()) };
    let mut output = w::DiscOutput::default();
    let outcome = disc.visit(call, root, &mut |seen| {
        match seen {
            Ok((file, _)) if file.path.to_lowercase().contains(&part) => {
                let is_shown = (skipped..=skipped + PAGE).contains(&(output.count as usize));
                output.files.extend(is_shown.then(|| entry(disc, file)));
                output.count += 1;
            }
            Ok(_) => {}
            Err(error) => _ = output.note.get_or_insert(format!("Left out: {error}")),
        }
        Ok(())
    });
    match outcome {
        Err(error) if error.code == Code::Cancelled && call.check_cancelled().is_ok() => {
            Ok(w::DiscOutput { truncated: true, note: Some(OUT_OF_TIME.into()), ..output })
        }
        outcome => outcome.map(|()| output),
    }
}

fn search(call: &Call, disc: &Disc, args: &w::DiscArgs, pattern: &str) -> Result<w::DiscOutput> {
    let chosen = files_at(disc, args.path.as_deref().unwrap_or_default())?;
    let pattern = Pattern::parse(pattern)?;
    let skipped = args.cursor as usize;
    let most = skipped.min(MOST_SKIPPED) + PAGE + 1;
    let mut hits = Vec::new();
    let is_complete = disc.stream(call, (&chosen, reach(args.inside != Some(false))), pattern.size(), |chunk| {
        let offsets = pattern.offsets(&chunk.bytes).take_while(|at| *at < chunk.own_size).take(most - hits.len());
        hits.extend(offsets.map(|at| place(chunk.file, chunk.start.after(at))));
        Ok(hits.len() < most)
    })?;
    hits.drain(..skipped.min(hits.len()));
    Ok(w::DiscOutput {
        count: hits.len().min(PAGE) as u32,
        hits,
        truncated: !is_complete,
        note: (!is_complete).then(|| OUT_OF_TIME.into()),
        ..Default::default()
    })
}

/// A stored form is made by the build, from the member's contents.
pub fn check_changeable(file: &File) -> Result<()> {
    if let Some(member) = file.path.strip_suffix(PACKED) {
        bail!(ArgsInvalid, "a build packs {} itself, so change that path", member.trim_end_matches('/'));
    }
    Ok(())
}

impl<F: Family> App<F> {
    fn replace(
        &self,
        call: &Call,
        session: &Session<F>,
        path: &str,
        source: &str,
        set: Option<&str>,
    ) -> Result<w::DiscOutput> {
        let mut journal = self.journal_to_edit(call, session, set)?;
        let mut disc = session.disc_to_change(&journal.drafts().replacements.without_missing(&self.project))?;
        let content = Blob::of_file(&self.project.source_path(source)?)?;
        let mut file = disc.find(path)?;
        check_changeable(&file)?;
        // A file that is compressed as a whole may be given packed or unpacked.
        if let Some(inner) = disc.find_unpacked(path).ok().filter(|inner| inner.path != file.path)
            && !inner.packings[0].is_form_of(&content)?
        {
            file = inner;
        }
        let old_size = file.replaced.as_ref().unwrap_or(&file.content).size();
        if let Ok(Some(old)) = disc.opened(&file) {
            disc.replace(&file.path, content.clone());
            if !matches!(disc.opened(&disc.find(&file.path)?), Ok(Some(_))) {
                call.notice(format!(
                    "{} is of the kind {}, and its replacement does not open as one.",
                    file.path,
                    old.archive.kind()
                ));
            }
        }
        let replacement = Replacement { file: file.path.clone(), source: self.project.adopt_source(call, source)? };
        let note = format!("replace: {}", replacement.source);
        let patch = journal
            .add(call, Patch { note, set: Sets::one(set)?, replacement: Some(replacement), ..Patch::default() })?;
        session.note_original(call);
        Ok(w::DiscOutput {
            count: 1,
            size: Some(content.size()),
            patch_id: Some(patch.id),
            note: Some(format!(
                "Builds {} it at {}, which had {old_size} bytes.",
                if file.packings.is_empty() { "put" } else { "pack it and put" },
                file.path
            )),
            ..Default::default()
        })
    }
}
