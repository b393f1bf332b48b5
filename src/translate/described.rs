//! Dumping and writing the text of files whose table or bytecode is described. The build makes room for any length.

use super::file_space::parse_offset;
use super::job::Job;
use super::line::Encodings;
use super::sheet::Entry;
use super::write::{Plan, Written, check_encodable, translated_twice};
use crate::call::Call;
use crate::error::Result;
use crate::media::described::DescribedFile;
use crate::media::described::texts::Room;
use crate::media::disc::{Disc, File};
use crate::memory::FileOffset;
use crate::patch::{self, Change, Draft, Drafts, LineId, Patch, Site, Source};
use crate::project::Project;
use crate::text::Encoding;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub struct Line {
    pub place: Source,
    pub text: String,
    /// The one that the journal has.
    pub translation: Option<String>,
    /// Its record's number, or its instruction's opcode.
    pub label: u32,
    pub speaker: String,
    pub context: String,
    /// The bytes that it has, or that its field holds.
    pub budget: u64,
    pub is_fixed: bool,
    pub referrers: Vec<u64>,
}

fn open<'a>(
    project: &Project,
    disc: &'a Disc,
    file: &File,
    encoding: Option<&Encoding>,
) -> Result<Option<DescribedFile<'a>>> {
    DescribedFile::open(disc, file, |named| match encoding {
        Some(encoding) => Ok(Some(encoding.clone())),
        None => named.map(|name| project.encoding(name)).transpose(),
    })
}

fn standing<'a>(drafts: &'a Drafts, site: &Site, old: &[u8]) -> Option<&'a Draft> {
    drafts.standing(&LineId::at(site)).iter().find(|draft| draft.is_laid_out && *draft.text.old == *old)
}

/// The lines of every described file at or below a path, their encoding, and whether that is a guess. `None` if there is no such file.
pub fn dump(
    call: &Call,
    project: &Project,
    (disc, drafts): (&Disc, &Drafts),
    name: &str,
    given: Option<Encoding>,
) -> Result<Option<(Vec<Line>, Encoding, bool)>> {
    let mut lines = Vec::new();
    let mut stored = Vec::new();
    let mut stated: Option<(Encoding, String)> = None;
    let (mut is_any_described, mut misnamed) = (false, BTreeSet::new());
    disc.visit(call, name, &mut |seen| {
        let (file, _) = match seen {
            Err(error) if error.code == crate::error::Code::ImageInvalid => {
                call.notice(format!("Left out: {error}"));
                return Ok(());
            }
            seen => seen?,
        };
        // What is compressed as a whole is described once it is unpacked.
        let opened = disc.opened(file)?;
        misnamed.extend(opened.iter().flat_map(|it| it.misnamed()).map(|step| format!("{}/{step}", file.path)));
        let Some(described) =
            opened.is_none().then(|| open(project, disc, file, given.as_ref())).transpose()?.flatten()
        else {
            return Ok(());
        };
        is_any_described = true;
        misnamed.remove(file.described_path());
        if given.is_some() || described.description.encoding.is_some() {
            let (first, path) = stated.get_or_insert((described.encoding.clone(), file.path.clone()));
            if first.name() != described.encoding.name() {
                bail!(
                    ArgsInvalid,
                    "{path} and {} have different encodings, so each needs a sheet of its own",
                    file.path
                );
            }
        }
        for (text, bytes) in described.texts().filter(|(_, bytes)| !bytes.is_empty()) {
            let place = Source { file: file.path.clone(), offset: FileOffset(text.range.start) };
            let draft = standing(drafts, &Site::File(place.clone()), bytes);
            let fixed = if let Room::Fixed(room) = text.room { Some(room) } else { None };
            let (budget, is_fixed) = (fixed.unwrap_or(bytes.len() as u64), fixed.is_some());
            let referrers = text.referrers.clone();
            lines.push(Line {
                place,
                text: String::new(),
                translation: None,
                label: text.label,
                speaker: described.speaker(text),
                context: described.context(text),
                budget,
                is_fixed,
                referrers,
            });
            stored.push((bytes.to_vec(), draft));
        }
        Ok(())
    })?;
    if let Some(first) = misnamed.first() {
        call.notice(format!(
            "{} members, such as {first}, share a name or have an odd one, so they go by their index. A description has \
             them only if its `files` match that.",
            misnamed.len()
        ));
    }
    let sample = |_: &Encoding| {
        stored.iter().filter(|(bytes, _)| !bytes.is_ascii()).take(1000).flat_map(|(bytes, _)| bytes).copied().collect()
    };
    let is_guessed = stated.is_none();
    let encoding = stated.map_or_else(|| crate::text::guess(sample), |(encoding, _)| encoding);
    let mut written_in = BTreeMap::new();
    for (line, (bytes, draft)) in lines.iter_mut().zip(stored) {
        line.text = encoding.decode(&bytes);
        let Some(draft) = draft else { continue };
        let name = draft.patch.placing.as_ref().and_then(|placing| placing.written_in().map(String::as_str));
        if let Some(name) = name.filter(|name| !written_in.contains_key(name)) {
            written_in.insert(name, project.encoding(name)?);
        }
        line.translation = Some(name.map_or(&encoding, |name| &written_in[name]).decode(&draft.text.new));
    }
    Ok(is_any_described.then_some((lines, encoding, is_guessed)))
}

/// `None` if the sheet is not of described text.
pub(super) fn plan(job: &Job, disc: &Disc) -> Result<Option<Plan<FileOffset>>> {
    let (translated, _) = job.entries();
    let mut by_file: BTreeMap<String, Vec<(usize, u64)>> = BTreeMap::new();
    let mut has_paths = false;
    for (index, entry) in translated.iter().enumerate() {
        let (file, offset) = entry.place.rsplit_once('+').unwrap_or((&job.sheet.file, &entry.place));
        has_paths |= entry.place.contains('+');
        by_file.entry(file.into()).or_default().push((index, parse_offset(offset)?.0));
    }
    let mut placing = job.placing(&job.sheet.file);
    let (original, new) = job.encodings(&placing)?;
    let mut encodings = None;
    let mut results = BTreeMap::new();
    for (name, entries) in by_file {
        job.call.check()?;
        let file = disc.find_unpacked(&name)?;
        let described = open(job.project, disc, &file, original.as_ref())?;
        let is_of_text = |described: &DescribedFile| {
            described.texts().any(|(text, _)| (text.range.start..=text.range.end).contains(&entries[0].1))
        };
        let Some(described) = described.filter(|it| has_paths || is_of_text(it)) else {
            return if has_paths {
                Err(error!(ConfigInvalid, "no description gives the text of {name} any more"))
            } else {
                Ok(None)
            };
        };
        let is_guessed = new.is_none() && original.is_none() && described.description.encoding.is_none();
        let new = new.as_ref().unwrap_or(&described.encoding);
        if encodings.is_none() {
            check_encodable(&translated, new)?;
            encodings = Some(Encodings { original: described.encoding.clone(), new: new.clone(), is_guessed });
        }
        let entries = entries.into_iter().map(|(index, offset)| (index, offset, translated[index]));
        results.extend(plan_file(job, &file.path, &described, new, entries)?);
    }
    let drafts: Vec<_> = results.values().filter_map(|(_, _, same)| *same).collect();
    let outdated = patch::outdated_drafts(job.call, job.journal, &drafts, || Some(disc))?;
    let Some(encodings) = encodings else { return Ok(None) };
    let mut plan = Plan {
        patch: Patch::default(),
        first_changed: 0,
        unchanged_since: None,
        bytes: Default::default(),
        written: Vec::new(),
        encodings,
    };
    let mut latest = None;
    for (index, (change, written, same)) in results {
        plan.written.push(written);
        match same.filter(|draft| !outdated.contains(&draft.rank())) {
            Some(draft) => latest = latest.max(Some((draft.patch.order, draft.patch.id))),
            None => {
                plan.first_changed = if plan.patch.lines.is_empty() { index } else { plan.first_changed };
                plan.patch.lines.push(patch::Line { is_laid_out: true, ..patch::Line::in_place(change) });
            }
        }
    }
    plan.unchanged_since = latest.map(|(_, id)| id);
    if !std::mem::take(&mut placing.pools).is_empty() {
        job.call.notice("The build makes room in a described file, so free_space was not used.");
    }
    job.sign(&mut plan, placing, &translated);
    Ok(Some(plan))
}

/// A line's change, its report, and its standing draft if that is the same.
type Planned<'a> = (Change, Written<FileOffset>, Option<&'a Draft>);

/// By each entry's index. The file is laid out once, to see that all of its translations fit.
fn plan_file<'a, 'b>(
    job: &Job<'a>,
    path: &str,
    described: &DescribedFile,
    new_encoding: &Encoding,
    entries: impl Iterator<Item = (usize, u64, &'b Entry)>,
) -> Result<Vec<(usize, Planned<'a>)>> {
    let drafts = job.journal.drafts();
    let site = |offset: u64| Site::in_file(path, FileOffset(offset));
    let earlier = described.texts().filter_map(|(text, old)| {
        Some((text.range.start, standing(drafts, &site(text.range.start), old)?.text.new.to_vec()))
    });
    let mut texts: BTreeMap<_, _> = earlier.collect();
    let mut seen = HashSet::new();
    let mut planned = Vec::new();
    for (index, offset, entry) in entries {
        let Some((text, old)) = described.text_at(offset) else {
            let error = error!(
                AddrInvalid,
                "{} finds no text that starts at {}",
                described.description.source.name,
                site(offset)
            );
            return Err(error.then("dump_text gives the places."));
        };
        if !seen.insert(offset) {
            return Err(translated_twice(site(offset)));
        }
        if !entry.text.is_empty() && !job.given.force && described.encoding.encode(&entry.text)? != old {
            return Err(entry.mismatch(&described.encoding.decode(old)).then("Dump it again, from the original disc."));
        }
        let new = new_encoding.encode_line(&entry.translation)?;
        let budget = if let Room::Fixed(room) = text.room { room as usize } else { old.len() };
        let written = Written {
            address: FileOffset(offset),
            size: new.len(),
            budget,
            moved_to: None,
            repointed: Vec::new(),
            left_alone: Vec::new(),
        };
        let same = standing(drafts, &site(offset), old).filter(|draft| *draft.text.new == new);
        texts.insert(offset, new.clone());
        planned.push((index, (Change::new(site(offset), old.into(), new), written, same)));
    }
    described.splice(&texts).map(|_| planned)
}
