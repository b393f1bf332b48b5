//! A sheet as the rows of a spreadsheet. Its settings stay with the project, and each id names its file.

use super::{Entry, Format, Sheet};
use crate::error::Result;
use crate::text::grid::{Grid, Heading, Row};
use serde_json::Value;
use std::sync::LazyLock;

const ID: Heading = &["id", "place", "key"];
const SOURCE: Heading = &["source", "original", "text"];
const TRANSLATION: Heading = &["translation", "translated", "target"];
pub(super) const NEEDED: [Heading; 3] = [ID, SOURCE, TRANSLATION];
/// In the order in which they are written. The last two are left out where no line has them.
const COLUMNS: [Heading; 8] =
    [ID, &["speaker"], &["context"], SOURCE, TRANSLATION, &["notes", "note"], &["limit"], &["old_source"]];

/// The start of another row, which an unclosed quote has drawn into a cell.
static SWALLOWED_ROW: LazyLock<Option<regex::Regex>> =
    LazyLock::new(|| regex::Regex::new("\n[^\n,;\t]*0x[0-9A-F]+[,;\t]").ok());

pub(super) fn is_like_translation(key: &str) -> bool {
    let key = key.trim().to_lowercase();
    TRANSLATION.contains(&key.as_str()) || key == "msgstr" || strsim::levenshtein(&key, TRANSLATION[0]) <= 2
}

impl Sheet {
    pub(super) fn to_rows(&self) -> Vec<Vec<String>> {
        let mut others: Vec<&String> = Vec::new();
        for key in self.entries.iter().flat_map(|entry| entry.other.keys()) {
            others.extend((!others.contains(&key)).then_some(key));
        }
        let has_limits = self.entries.iter().any(|entry| entry.limit.is_some());
        let has_changes = self.entries.iter().any(|entry| !entry.old_source.is_empty());
        let shown = |row: [String; 8]| {
            let is_shown = [true; 6].into_iter().chain([has_limits, has_changes]);
            row.into_iter().zip(is_shown).filter(|(_, is_shown)| *is_shown).map(|(cell, _)| cell)
        };
        let row = |entry: &Entry| {
            let Entry { speaker, context, text, translation, notes, old_source, .. } = entry.clone();
            let limit = entry.limit.map(|limit| format!("{limit} bytes")).unwrap_or_default();
            let own = [self.id(entry).into(), speaker, context, text, translation, notes, limit, old_source];
            let other = |key: &&String| match entry.other.get(*key) {
                Some(Value::String(text)) => text.clone(),
                value => value.filter(|it| !it.is_null()).map(Value::to_string).unwrap_or_default(),
            };
            shown(own).chain(others.iter().map(other)).collect()
        };
        let headings = shown(COLUMNS.map(|heading| heading[0].into())).chain(others.iter().map(|key| key.to_string()));
        std::iter::once(headings.collect()).chain(self.entries.iter().map(row)).collect()
    }

    pub(super) fn from_grids(grids: &[Grid], format: Format) -> Result<Self> {
        let mut entries = Vec::new();
        for grid in grids {
            let columns = COLUMNS.iter().map(|heading| grid.column(heading)).collect::<Result<Vec<_>>>()?;
            let is_other = |column: &usize| !columns.contains(&Some(*column));
            let others: Vec<_> = (0..grid.headings.len()).filter(is_other).collect();
            for row in &grid.rows {
                entries.extend(entry(grid, row, &columns, &others)?);
            }
        }
        Ok(Self { entries, format, ..Self::default() })
    }
}

/// `None` for a row that is only a heading or a remark.
fn entry(grid: &Grid, row: &Row, columns: &[Option<usize>], others: &[usize]) -> Result<Option<Entry>> {
    let text = |index: usize| row.text(columns[index]).to_owned();
    let (place, translation) = (row.text(columns[0]).trim(), grid.exact(row, columns[4])?);
    let may_swallow = |cell: &&str| cell.contains('\n') && SWALLOWED_ROW.iter().any(|it| it.is_match(cell));
    if (0..grid.headings.len()).map(|column| row.text(Some(column))).any(|cell| may_swallow(&cell)) {
        return Err(grid
            .wrong(row, "a quote is not closed, so a cell runs on into the next row")
            .then("Double the quote."));
    }
    let source = grid.exact(row, columns[3])?;
    match (place.contains("0x"), source.is_empty(), translation.is_empty()) {
        (false, _, true) => return Ok(None),
        (false, ..) => {
            return Err(grid.wrong(row, "it has a translation and no id").then("Take the id from a new dump."));
        }
        // Without it, nothing would show that the rows have slipped against their ids.
        (true, true, false) => return Err(grid.wrong(row, "its source is empty").then("Take it from a new dump.")),
        _ => {}
    }
    let other = |column: &usize| {
        let heading = Some(grid.headings[*column].clone()).filter(|it| !it.is_empty());
        (heading.unwrap_or_else(|| format!("column {}", column + 1)), row.text(Some(*column)).into())
    };
    Ok(Some(Entry {
        place: place.into(),
        speaker: text(1),
        context: text(2),
        text: source.into(),
        translation: translation.into(),
        notes: text(5),
        limit: text(6).trim().trim_end_matches(" bytes").parse().ok(),
        old_source: text(7).trim().into(),
        other: others.iter().filter(|column| !row.text(Some(**column)).is_empty()).map(other).collect(),
        ..Entry::default()
    }))
}
