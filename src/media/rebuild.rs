//! Applies edits at the leaves, and rebuilds each layer outward. What was not edited keeps its bytes.

use super::archive::{Changes, Index, Stored};
use super::disc::{Disc, File};
use super::nested::Opened;
use super::pack::cache::Cache;
use super::{Blob, Splice, delta};
use crate::call::Call;
use crate::error::Result;
use parking_lot::Mutex;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::atomic::{AtomicU64, Ordering};

/// By the full path of each file.
pub type Edits = BTreeMap<String, Splice>;

struct Rebuilder<'a> {
    call: &'a Call,
    disc: &'a Disc,
    cache: &'a Cache,
    edits: &'a Edits,
    touched: BTreeSet<&'a str>,
    done: AtomicU64,
    outcome: Mutex<Outcome>,
}

#[derive(Default)]
pub struct Outcome {
    /// The new contents of the disc's own files.
    pub files: BTreeMap<String, Blob>,
    /// The old and new size of each file and member that has grown, unpacked and as stored.
    pub grown: BTreeMap<String, (u64, u64)>,
    /// What archives need changed in the files that hold their tables.
    pub indices: Vec<Index>,
}

impl Disc {
    pub fn rebuild(&self, call: &Call, edits: &Edits, cache: &Cache) -> Result<Outcome> {
        let touched = edits.keys().chain(self.replacements.keys()).map(String::as_str).collect();
        let rebuilder =
            Rebuilder { call, disc: self, cache, edits, touched, done: 0.into(), outcome: Mutex::default() };
        let is_touched =
            |file: &&File| rebuilder.touched.contains(&*file.path) || rebuilder.below(file).next().is_some();
        let rebuild = |file: &File| {
            let content = rebuilder.file(&self.with_replacement(file.clone()))?;
            Ok(content.map(|content| (file.path.clone(), content)))
        };
        let files = self.files.par_iter().filter(is_touched).map(rebuild).collect::<Result<Vec<_>>>()?;
        let mut outcome = rebuilder.outcome.into_inner();
        outcome.indices.sort_by(|one, other| (&one.path, &one.writes).cmp(&(&other.path, &other.writes)));
        Ok(Outcome { files: files.into_iter().flatten().collect(), ..outcome })
    }
}

impl<'a> Rebuilder<'a> {
    /// The rest of each touched path that leads into the file.
    fn below<'s>(&'s self, file: &File) -> impl Iterator<Item = &'s str> + use<'s, 'a> {
        let prefix = format!("{}/", file.path);
        let after = self.touched.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        after.map_while(move |path| path.strip_prefix(&prefix))
    }

    /// The new contents, unpacked. `None` if they are the old ones.
    fn file(&self, file: &File) -> Result<Option<Blob>> {
        self.call.check()?;
        let mut content = match &file.replaced {
            Some(old) if file.packings.is_empty() => delta::in_pieces_of(old, &file.content)?,
            _ => file.content.clone(),
        };
        if let Some(splice) = self.edits.get(&file.path) {
            content = splice.apply(&content).map_err(|error| file.blame(error))?;
        }
        if self.below(file).next().is_some() {
            content = self.archive(&File { content, ..file.clone() })?;
        }
        if self.touched.contains(&*file.path) {
            self.call.progress(self.done.fetch_add(1, Ordering::Relaxed), self.touched.len() as u64);
        }
        let old = file.replaced.as_ref().unwrap_or(&file.content);
        self.note_growth(file.path.clone(), old, &content);
        Ok((!content.equals(old)?).then_some(content))
    }

    fn note_growth(&self, path: String, old: &Blob, new: &Blob) {
        if new.size() > old.size() {
            self.outcome.lock().grown.insert(path, (old.size(), new.size()));
        }
    }

    fn archive(&self, file: &File) -> Result<Blob> {
        let lost = |what: &str| {
            error!(ConfigInvalid, "{} no longer has {what} that was changed", file.path)
                .then("Restore its description, or undo that change.")
        };
        let opened = self.disc.open_archive(file)?.ok_or_else(|| lost("the members"))?;
        let index = |rest| opened.step(rest).map(|(index, _)| index).ok_or_else(|| lost(&format!("the member {rest}")));
        let indices = self.below(file).map(index).collect::<Result<BTreeSet<_>>>()?;
        let changes = indices.into_par_iter().map(|index| Ok(self.member(file, &opened, index)?.map(|it| (index, it))));
        let changes: Changes = changes.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        if changes.is_empty() {
            return Ok(file.content.clone());
        }
        check_rebuilds(file, &opened)?;
        let rebuilt = opened.archive.rebuild(&changes).map_err(|error| file.blame(error))?;
        match rebuilt.index {
            Some(index) => self.outcome.lock().indices.push(index),
            None => self.check_members(file, &opened, &changes, &rebuilt.content)?,
        }
        Ok(rebuilt.content)
    }

    fn member(&self, parent: &File, opened: &Opened, index: usize) -> Result<Option<Stored>> {
        let file = self.disc.member(parent, opened, index)?;
        let Some(mut bytes) = self.file(&file)? else { return Ok(None) };
        file.doubt().into_iter().for_each(|doubt| self.call.notice(doubt));
        let plain_size = bytes.size();
        let mut before_archive = None;
        for packing in file.packings.iter().rev() {
            if packing.is_stated {
                before_archive = Some(bytes.clone());
            }
            // A CPK tells a compressed member by its two sizes, and CRILAYLA keeps 256 bytes as they are.
            let may_stay_plain = packing.is_stated && opened.archive.kind() == "cpk";
            if may_stay_plain && bytes.size() <= 256 {
                continue;
            }
            let packed = self.cache.pack(&packing.codec, &bytes.bytes()?, &packing.packed.bytes()?, packing.used);
            let packed = packed.map_err(|error| file.blame(error))?;
            if !may_stay_plain || packed.size() < bytes.size() {
                bytes = packed;
            }
        }
        if let Some(outermost) = file.packings.first() {
            self.note_growth(format!("{}/{}", file.path, super::nested::PACKED), &outermost.packed, &bytes);
        }
        let unpacked = before_archive.as_ref().unwrap_or(&bytes);
        let crc32 = if opened.archive.kind() == "zip" { unpacked.crc32()? } else { 0 };
        Ok(Some(Stored { size: unpacked.size(), crc32, plain_size, bytes }))
    }

    /// Reads the new archive as a stranger would.
    fn check_members(&self, file: &File, old: &Opened, changes: &Changes, content: &Blob) -> Result<()> {
        if self.disc.is_compressed(file, old) {
            return Ok(());
        }
        let new = self.disc.open_archive(&File { content: content.clone(), ..file.clone() })?;
        let new = new.as_ref().map_or(&[][..], |new| new.archive.members());
        let mut is_right = new.len() == old.steps.len();
        for (index, (old, new)) in old.archive.members().iter().zip(new).enumerate() {
            let kept = file.content.slice(old.range.clone().unwrap_or_default());
            let wanted = changes.get(&index).map_or(&kept, |stored| &stored.bytes);
            // Where an archive states no sizes, a member's padding reads as part of it.
            let found = content.slice(new.range.clone().unwrap_or_default());
            is_right &= found.slice(0..wanted.size()).equals(wanted)? && old.name == new.name;
        }
        if is_right { Ok(()) } else { Err(untrusted(file, "does not read back the same members once rebuilt")) }
    }
}

/// A layer is trusted only after it has rebuilt the original.
pub fn check_rebuilds(file: &File, opened: &Opened) -> Result<()> {
    let rebuilt = opened.archive.rebuild(&Changes::new()).map_err(|error| file.blame(error))?;
    if rebuilt.content.equals(&file.content)? {
        Ok(())
    } else {
        Err(untrusted(file, "does not rebuild to its own bytes"))
    }
}

fn untrusted(file: &File, why: &str) -> crate::error::Error {
    error!(ImageInvalid, "{} {why}, so it cannot be changed inside", file.path)
        .then("Correct its description if it has one, or replace the whole archive.")
}
