//! The journal of each game: a file of JSON lines that is only ever appended to, and that git can merge.
//!
//! Every entry has a random key and a time. Entries are read in the order of their times, and an undo names a key, so
//! neither the order of the lines nor a repeated line changes what the file means.

mod entry;
mod file;
mod sets;
mod version1;

pub use entry::Amendment;
pub use sets::Sets;

use super::{Drafts, Patch};
use crate::call::Call;
use crate::error::Result;
use crate::project::{Project, files};
use entry::{Action, Entry};
use file::JournalFile;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// The journals that this server has read. Each is read again only when someone else has changed its file.
#[derive(Default)]
pub struct Journals(Mutex<HashMap<PathBuf, Journal>>);

impl Journals {
    /// Only the patches with no set stand in it, until `choose` says otherwise.
    pub fn read(
        &self,
        call: &Call,
        project: &Project,
        game: &str,
    ) -> Result<impl DerefMut<Target = Journal> + use<'_>> {
        let mut journal = self.lock(call, project, game)?;
        journal.refresh(call)?;
        Ok(journal)
    }

    /// Keeps every other call and server out until it is dropped, so that what was read is still true when the
    /// next entry is written.
    pub fn edit(
        &self,
        call: &Call,
        project: &Project,
        game: &str,
    ) -> Result<impl DerefMut<Target = Journal> + use<'_>> {
        let mut journal = self.lock(call, project, game)?;
        let _lock = files::lock_for_call(call, journal.file.path())?;
        journal.refresh(call)?;
        Ok(Editing { _lock, journal })
    }

    fn lock(&self, call: &Call, project: &Project, game: &str) -> Result<MappedMutexGuard<'_, Journal>> {
        let path = project.journal_file(game);
        loop {
            if let Some(all) = self.0.try_lock_for(Duration::from_millis(50)) {
                return Ok(MutexGuard::map(all, |all| all.entry(path.clone()).or_insert_with(|| Journal::empty(path))));
            }
            call.check()?;
        }
    }
}

struct Editing<'a> {
    _lock: std::fs::File,
    journal: MappedMutexGuard<'a, Journal>,
}

impl Deref for Editing<'_> {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.journal
    }
}

impl DerefMut for Editing<'_> {
    fn deref_mut(&mut self) -> &mut Journal {
        &mut self.journal
    }
}

#[derive(Clone)]
pub struct Recorded {
    pub patch: Arc<Patch>,
    pub is_undone: bool,
}

pub struct Journal {
    file: JournalFile,
    patches: Vec<Recorded>,
    /// Made when first wanted, and again after an undo or for other sets.
    drafts: std::cell::OnceCell<Drafts>,
    /// Patches of other sets count as undone.
    sets: Sets,
    last_number: u32,
    last_time: u64,
    /// The patches that a merge gave a new id: the old one and the new one.
    pub renumbered: Vec<(u32, u32)>,
}

impl Journal {
    fn empty(path: PathBuf) -> Self {
        Self {
            file: JournalFile::unread(path),
            patches: Vec::new(),
            drafts: Default::default(),
            sets: Sets::default(),
            last_number: 0,
            last_time: 0,
            renumbered: Vec::new(),
        }
    }

    fn refresh(&mut self, call: &Call) -> Result<()> {
        if self.file.is_as_last_seen() {
            self.choose(Sets::default());
            return Ok(());
        }
        *self = Self::empty(self.file.path().into());
        let entries = self.file.read(call)?;
        let mut ids = Ids::among(&entries);
        let mut order_by_key = HashMap::new();
        for entry in entries {
            self.last_time = entry.time;
            self.last_number = self.last_number.max(entry.number);
            match entry.action {
                Action::Patch(patch) => {
                    let id = ids.claim(entry.number);
                    if id != entry.number {
                        self.renumbered.push((entry.number, id));
                    }
                    order_by_key.insert(entry.key.clone(), self.patches.len());
                    self.push(Patch { id, key: entry.key, ..patch });
                }
                Action::Undo(ref key) | Action::Redo(ref key) => match order_by_key.get(key) {
                    Some(order) => self.patches[*order].is_undone = matches!(entry.action, Action::Undo(_)),
                    None => call.notice("The journal undoes or redoes a patch that it does not hold."),
                },
                Action::Amend(key, amendment) => match order_by_key.get(&key) {
                    Some(order) => amendment.apply(Arc::make_mut(&mut self.patches[*order].patch)),
                    None => call.notice("The journal amends a patch that it does not hold."),
                },
            }
        }
        Ok(())
    }

    /// A copy to `push` to, whose file is never written.
    pub fn scratch(&self) -> Self {
        Self { patches: self.patches.clone(), sets: self.sets.clone(), ..Self::empty(PathBuf::new()) }
    }

    /// Adds a patch in memory only.
    pub fn push(&mut self, patch: Patch) -> Arc<Patch> {
        let patch = Arc::new(Patch { order: self.patches.len(), ..patch });
        self.last_number = self.last_number.max(patch.id);
        self.patches.push(Recorded { patch: patch.clone(), is_undone: false });
        if let Some(drafts) = self.drafts.get_mut() {
            drafts.add(&patch, !self.sets.include(&patch));
        }
        patch
    }

    /// Oldest first.
    pub fn patches(&self) -> &[Recorded] {
        &self.patches
    }

    pub fn sets(&self) -> &Sets {
        &self.sets
    }

    pub fn choose(&mut self, sets: Sets) {
        if self.sets != sets {
            self.sets = sets;
            self.drafts.take();
        }
    }

    /// The patches of the chosen sets that are not undone, oldest first.
    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &Arc<Patch>> {
        self.patches.iter().filter(|it| !it.is_undone && self.sets.include(&it.patch)).map(|it| &it.patch)
    }

    /// The latest patch of any set that is not undone and came from this sheet.
    pub fn last_of_sheet(&self, path: &str) -> Option<&Arc<Patch>> {
        self.patches.iter().rfind(|it| !it.is_undone && it.patch.sheet_path() == Some(path)).map(|it| &it.patch)
    }

    /// The same as those of `drafts`, without the cost of indexing every line.
    pub fn replacements(&self) -> super::Replacements {
        super::Replacements::of(&Vec::from_iter(self.standing().cloned()))
    }

    pub fn drafts(&self) -> &Drafts {
        self.drafts.get_or_init(|| {
            let mut drafts = Drafts::default();
            for Recorded { patch, is_undone } in &self.patches {
                drafts.add(patch, *is_undone || !self.sets.include(patch));
            }
            drafts
        })
    }

    pub fn add(&mut self, call: &Call, mut patch: Patch) -> Result<Arc<Patch>> {
        if !patch.lines.is_empty() {
            let replaced = patch.lines.iter().flat_map(|line| self.drafts().overruled(&line.id));
            let keys: BTreeSet<&String> = replaced.map(|draft| &draft.patch.key).collect();
            patch.replaces = Some(keys.into_iter().cloned().collect());
        }
        let entry = self.append(call, Action::Patch(&patch))?;
        let id = entry.number;
        let key = entry.key;
        Ok(self.push(Patch { id, key, ..patch }))
    }

    pub fn set_undone(&mut self, call: &Call, patch: &Patch, is_undone: bool) -> Result<()> {
        if self.patches[patch.order].is_undone != is_undone {
            let key = patch.key.clone();
            self.append(call, if is_undone { Action::Undo(key) } else { Action::Redo(key) })?;
            self.patches[patch.order].is_undone = is_undone;
            self.drafts.take();
        }
        Ok(())
    }

    pub fn amend(&mut self, call: &Call, order: usize, amendment: Amendment) -> Result<()> {
        self.append(call, Action::Amend(self.patches[order].patch.key.clone(), amendment.clone().into()))?;
        self.drafts.take();
        amendment.apply(Arc::make_mut(&mut self.patches[order].patch));
        Ok(())
    }

    fn append<'a>(&mut self, call: &Call, action: Action<&'a Patch>) -> Result<Entry<&'a Patch>> {
        let entry = Entry::after(self.last_number, self.last_time, action)?;
        self.file.append(call, &entry)?;
        self.last_number = entry.number;
        self.last_time = entry.time;
        Ok(entry)
    }
}

/// Two clones count on from the same number, so after a merge two patches may want the same id.
struct Ids {
    unclaimed: BTreeSet<u32>,
    /// The numbers of all entries, and the spare ones that were given out.
    numbers: BTreeSet<u32>,
    /// Where the search for a spare number goes on.
    spare: u32,
}

impl Ids {
    fn among(entries: &[Entry<Patch>]) -> Self {
        let numbers: BTreeSet<u32> = entries.iter().map(|entry| entry.number).collect();
        Self { unclaimed: numbers.clone(), numbers, spare: 1 }
    }

    /// The earlier patch keeps its number. The later one gets the lowest that no entry has, which stays so as the
    /// journal grows, since new entries are numbered above every id.
    fn claim(&mut self, number: u32) -> u32 {
        if self.unclaimed.remove(&number) {
            return number;
        }
        while !self.numbers.insert(self.spare) {
            self.spare += 1;
        }
        self.spare
    }
}

#[cfg(test)]
mod tests;
