//! The lines of a sheet for which the journal says something else than its rows do.

use super::script::Part;
use super::sheet::{Entry, Sheet};
use super::typeset::Typesetting;
use crate::call::Call;
use crate::error::Result;
use crate::patch::{Journal, Line, LineId, Patch, Site};
use crate::project::Project;
use std::collections::{BTreeMap, HashMap, HashSet};

/// What a sheet last wrote to each line of a file.
type Written<'a> = HashMap<&'a LineId, (&'a Patch, &'a Line)>;

fn id_of(sheet: &Sheet, entry: &Entry) -> Option<LineId> {
    Some(LineId::at(&Site::in_file(sheet.file_of(entry), entry.offset()?)))
}

fn translated_ids(sheet: &Sheet) -> HashSet<LineId> {
    sheet.entries.iter().filter(|it| !it.translation.is_empty()).filter_map(|it| id_of(sheet, it)).collect()
}

impl Part {
    fn written<'a>(&self, journal: &'a Journal) -> Written<'a> {
        let own = journal.standing().filter(|patch| patch.sheet_path() == Some(&self.path));
        let lines = own.flat_map(|patch| patch.lines.iter().map(move |line| (&line.id, (&**patch, line))));
        lines.filter(|(id, _)| id.place.is_none()).collect()
    }

    /// Drops the rows that are as they were written, where something else has translated the line since.
    pub(super) fn leave_out_overruled(
        &self,
        call: &Call,
        project: &Project,
        journal: &Journal,
        sheet: &mut Sheet,
    ) -> Result<()> {
        let mut overruled = HashMap::new();
        for (id, (patch, line)) in self.written(journal) {
            let later = journal.drafts().standing(id).iter().find(|it| it.patch.order > patch.order);
            if let Some(placing) =
                patch.placing.as_ref().filter(|_| later.is_some_and(|it| it.text.new != line.text.new))
            {
                let encoding = project.encoding(placing.written_in().unwrap_or(&placing.read_as))?;
                overruled.insert(id, (encoding, line));
            }
        }
        if overruled.is_empty() {
            return Ok(());
        }
        let is_stale = |entry: &mut Entry| {
            id_of(&self.sheet, entry).and_then(|id| overruled.get(&id)).is_some_and(|(encoding, line)| {
                let written = encoding.split_string(&line.text.new).0;
                encoding.encode(&entry.translation).is_ok_and(|now| now == written)
            })
        };
        let stale = Vec::from_iter(sheet.entries.extract_if(.., is_stale));
        if let Some(first) = stale.first() {
            call.notice(format!(
                "{} lines of {}, the first at {}, have been translated elsewhere since, and that text is used.",
                stale.len(),
                self.path,
                first.place
            ));
        }
        Ok(())
    }

    /// The lines that this sheet wrote and that still ship, although no row has a translation for them now.
    fn strays<'a>(&self, journal: &'a Journal, written: &Written<'a>) -> Vec<&'a LineId> {
        let in_rows = translated_ids(&self.sheet);
        let is_own = |patch: &Patch| patch.sheet_path() == Some(&self.path);
        let stands = |id: &LineId| journal.drafts().standing(id).iter().any(|it| is_own(&it.patch));
        let is_changed = |line: &Line| line.original_text() != Some(&line.text.new);
        let lacking = written.iter().filter(|(id, (_, line))| !in_rows.contains(id) && stands(id) && is_changed(line));
        let mut strays = Vec::from_iter(lacking.map(|(id, _)| *id));
        if let Some(earlier) = self.placing.as_ref().and_then(|it| it.sheet.as_ref()).filter(|_| !strays.is_empty()) {
            let mut sheet = self.sheet.clone();
            sheet.take_back_emptied(earlier, str::to_owned);
            let taken_back = translated_ids(&sheet);
            strays.retain(|id| !taken_back.contains(id));
        }
        // A sheet of RAM, or one that spells its file in another way, has none of the journal's ids.
        let has_same_ids =
            || self.sheet.entries.iter().filter_map(|it| id_of(&self.sheet, it)).any(|id| written.contains_key(&id));
        if strays.is_empty() || has_same_ids() { strays } else { Vec::new() }
    }

    /// The lines that ship with no row, read back from the patches that have them.
    pub fn stray_parts(&self, project: &Project, journal: &Journal) -> Result<Vec<Self>> {
        let written = self.written(journal);
        let mut by_patch: BTreeMap<_, (&Patch, HashSet<_>)> = BTreeMap::new();
        for id in self.strays(journal, &written) {
            let (patch, _) = written[id];
            by_patch.entry(patch.order).or_insert((patch, HashSet::new())).1.insert(id);
        }
        let part = |(patch, ids): (&Patch, HashSet<_>)| Self::of_patch(project, patch, |line| ids.contains(&line.id));
        by_patch.into_values().map(part).filter_map(Result::transpose).collect()
    }

    /// Tells of lines that ship although no row has them, and of rows that do not ship.
    pub fn warn_of_lines_out_of_step(
        &self,
        call: &Call,
        project: &Project,
        typesetting: &Typesetting,
        journal: &Journal,
    ) -> Result<()> {
        let (path, written) = (&self.path, self.written(journal));
        let strays = self.strays(journal, &written);
        if let Some(first) = strays.iter().filter_map(|id| id.source.as_ref()).min_by_key(|it| (&it.file, it.offset)) {
            call.notice(format!(
                "{} lines, the first at {first}, have no translation in {path} now, but the one that it had still ships. \
                 To restore a line, give its original text as its translation.",
                strays.len()
            ));
        }
        let unplaced: HashSet<_> = written.keys().filter(|id| journal.drafts().standing(id).is_empty()).collect();
        let in_rows = if unplaced.is_empty() { HashSet::new() } else { translated_ids(&self.sheet) };
        let lost = unplaced.into_iter().filter(|id| in_rows.contains(id)).count();
        if lost > 0 && self.revised(&call.without_notices(), project, typesetting, journal)?.is_none() {
            call.notice(format!(
                "{lost} lines of {path} do not ship, since their file was replaced after they were written. Give the \
                 sheet to write_text again."
            ));
        }
        Ok(())
    }
}
