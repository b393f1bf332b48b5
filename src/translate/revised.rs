//! What a build makes of a sheet that was edited after it was written.

use super::script::Part;
use super::sheet::{Entry, Sheet};
use super::typeset::Typesetting;
use crate::call::Call;
use crate::error::Result;
use crate::patch::{Journal, Placing, Recorded};
use crate::project::Project;
use crate::text::Encoding;
use std::collections::HashSet;

impl Part {
    /// Its lines as they would ship, and the settings to place them with. `None` if the journal has just those.
    pub fn revised(
        &self,
        call: &Call,
        project: &Project,
        typesetting: &Typesetting,
        journal: &Journal,
    ) -> Result<Option<(Sheet, Placing)>> {
        let (path, written) = (&self.path, self.placing.clone().unwrap_or_default());
        let mut setter = self.setter(project, typesetting)?;
        let mut sheet = setter.set_all(call)?;
        let state = sheet.state(path.clone(), &setter.codes);
        if let Some(earlier) = &written.sheet {
            sheet.take_back_emptied(earlier, |text| setter.as_the_game_has_it(text));
        }
        let undone = undone_lines(project, journal, path)?;
        let is_undone = |entry: &&mut Entry| {
            !undone.is_empty() && undone.contains(&(entry.text.clone(), entry.translation.clone()))
        };
        let count = sheet.entries.iter_mut().filter(is_undone).map(|entry| entry.translation.clear()).count();
        if count > 0 {
            call.notice(format!(
                "{count} translations that {path} still has were undone, and are left out until it is written again."
            ));
        }
        let since = journal.last_of_sheet(path).map_or(&[][..], |latest| &journal.patches()[latest.order..]);
        let mut states = since.iter().filter_map(|it| it.patch.placing.as_ref()?.sheet.as_ref());
        let is_new = !states.any(|it| it.path == *path && it.digest == state.digest);
        if is_new {
            self.leave_out_overruled(call, project, journal, &mut sheet)?;
        }
        let given = Placing { sheet: Some(state), force: written.force, fitted: setter.fitted, ..Placing::default() };
        Ok(is_new.then_some((sheet, given)))
    }
}

/// Each text and translation that only undone patches of this sheet have.
fn undone_lines(project: &Project, journal: &Journal, path: &str) -> Result<HashSet<(String, String)>> {
    let of_sheet = journal.patches().iter().filter(|it| it.patch.sheet_path() == Some(path));
    let (undone, standing): (Vec<_>, Vec<_>) = of_sheet.partition(|it| it.is_undone);
    let lines_of = |patches: &[&Recorded]| {
        let mut pairs = HashSet::new();
        for (patch, placing) in patches.iter().filter_map(|it| Some((&it.patch, it.patch.placing.as_ref()?))) {
            let old = project.encoding(&placing.read_as)?;
            let new = project.encoding(placing.written_in().unwrap_or(&placing.read_as))?;
            let read = |encoding: &Encoding, bytes: &[u8]| encoding.decode(encoding.split_string(bytes).0);
            pairs.extend(
                patch
                    .lines
                    .iter()
                    .map(|it| (read(&old, it.original_text().unwrap_or_default()), read(&new, &it.text.new))),
            );
        }
        Result::<_>::Ok(pairs)
    };
    if undone.is_empty() { Ok(HashSet::new()) } else { Ok(&lines_of(&undone)? - &lines_of(&standing)?) }
}
