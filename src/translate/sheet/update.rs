//! Carries translations from earlier sheets into a new dump.

use super::{Entry, Sheet};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Update {
    pub kept: usize,
    /// Their source is another now, so they are marked.
    pub changed: usize,
    /// Translations of the sheet that is replaced, which the new one has no line for.
    pub orphans: usize,
}

impl Entry {
    fn take_work(&mut self, earlier: &Self) {
        self.translation.clone_from(&earlier.translation);
        self.old_source.clone_from(&earlier.old_source);
        self.notes.clone_from(&earlier.notes);
        self.other.clone_from(&earlier.other);
        for (own, theirs) in [(&mut self.speaker, &earlier.speaker), (&mut self.context, &earlier.context)] {
            if own.is_empty() {
                own.clone_from(theirs);
            }
        }
    }
}

impl Sheet {
    /// `replaced` is the sheet that this one takes the place of. It counts before the others, blank lines included.
    pub fn update_from(&mut self, replaced: Option<&Self>, others: &[&Self]) -> Update {
        let ids: Vec<String> = self.entries.iter().map(|entry| self.id(entry).into()).collect();
        let present: HashSet<_> =
            ids.iter().zip(&self.entries).map(|(id, entry)| (id.clone(), entry.text.clone())).collect();
        let files: HashSet<_> = self.entries.iter().map(|entry| self.file_of(entry).to_owned()).collect();
        let (mut same, mut by_id) = (HashMap::new(), HashMap::new());
        // Lines that are no longer where they were, by their file and their text.
        let mut moved: HashMap<_, Vec<&Entry>> = HashMap::new();
        for (sheet, is_replaced) in
            replaced.into_iter().map(|it| (it, true)).chain(others.iter().map(|it| (*it, false)))
        {
            for entry in sheet.entries.iter().rev().filter(|entry| is_replaced || !entry.translation.is_empty()) {
                let key = (sheet.id(entry).into_owned(), entry.text.clone());
                // The same address holds another line in every scene.
                let is_comparable = is_replaced || !sheet.file.is_empty() && files.contains(sheet.file_of(entry));
                if present.contains(&key) {
                    same.entry(key.0).or_insert(entry);
                } else if is_comparable && !entry.translation.is_empty() {
                    moved.entry((sheet.file_of(entry).to_owned(), key.1)).or_default().push(entry);
                    by_id.entry(key.0).or_insert(entry);
                }
            }
        }
        let (mut update, mut used, mut unmatched) = (Update::default(), HashSet::new(), Vec::new());
        for (index, id) in ids.iter().enumerate() {
            let key = || (self.file_of(&self.entries[index]).to_owned(), self.entries[index].text.clone());
            match same.get(id).copied().or_else(|| moved.get_mut(&key())?.pop()) {
                Some(earlier) => {
                    self.entries[index].take_work(earlier);
                    used.insert(std::ptr::from_ref(earlier));
                    update.kept += usize::from(!earlier.translation.is_empty());
                }
                None => unmatched.push((index, id)),
            }
        }
        for (index, earlier) in unmatched.into_iter().filter_map(|(index, id)| Some((index, *by_id.get(id)?))) {
            let entry = &mut self.entries[index];
            // A dump that was made after a write has the translation for its source.
            if entry.translation != earlier.text && used.insert(std::ptr::from_ref(earlier)) {
                entry.take_work(earlier);
                entry.old_source =
                    Some(&earlier.old_source).filter(|it| !it.is_empty()).unwrap_or(&earlier.text).clone();
                update.changed += 1;
            }
        }
        let of_replaced =
            replaced.into_iter().flat_map(|sheet| &sheet.entries).filter(|entry| !entry.translation.is_empty());
        Update { orphans: of_replaced.filter(|entry| !used.contains(&std::ptr::from_ref(*entry))).count(), ..update }
    }
}
