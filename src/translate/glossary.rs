//! The terms that a project always translates in the same way.

use crate::error::Result;
use crate::patch::Sets;
use crate::project::{Project, files};
use crate::text::grid::{self, Grid, Heading};
use aho_corasick::{AhoCorasick, MatchKind};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

const HEADINGS: [Heading; 2] = [&["source", "term", "original"], &["translation", "target"]];

#[derive(Default)]
pub struct Glossary {
    /// Each with the forms that its translation may take. A term with none only keeps a shorter one from matching.
    terms: Vec<(String, Vec<String>)>,
    finder: Option<AhoCorasick>,
}

/// In lower case, with one space for any run of them.
fn plain(text: &str) -> String {
    crate::text::composed(text).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// None if there is no such file.
fn grids(project: &Project, path: &Path) -> Result<Vec<Grid>> {
    let name = path.display().to_string();
    match files::read(path)? {
        None => Ok(Vec::new()),
        Some(bytes) if grid::is_workbook(&bytes) => grid::read_xlsx(&name, &bytes, &HEADINGS),
        Some(bytes) => Ok(vec![grid::read_csv(&name, &project.decode(path, &bytes)?, &HEADINGS)?]),
    }
}

impl Glossary {
    /// Each term has its source, translation and notes. Returns the file, and how many terms it now has.
    pub fn add(project: &Project, set: Option<&str>, terms: Vec<[String; 3]>) -> Result<(PathBuf, usize)> {
        let path =
            project.folder(&files::safe_name(&set.map_or("glossary.csv".into(), |set| format!("glossary.{set}.csv"))));
        let grid = grids(project, &path)?.pop();
        let mut rows: Vec<Vec<_>> = vec![
            grid.as_ref().map_or(["source", "translation", "notes"].map(String::from).into(), |it| it.headings.clone()),
        ];
        let mut columns = [Some(0), Some(1), Some(2)];
        if let Some(grid) = &grid {
            columns = [grid.column(HEADINGS[0])?, grid.column(HEADINGS[1])?, grid.column(&["notes"])?];
            let new: HashSet<_> = terms.iter().map(|[source, ..]| plain(source)).collect();
            let kept = grid.rows.iter().filter(|row| !new.contains(&plain(row.text(columns[0]))));
            rows.extend(kept.map(|row| (0..grid.headings.len()).map(|column| row.text(Some(column)).into()).collect()));
        }
        for term in terms {
            let cell = |column| columns.iter().position(|it| *it == Some(column)).map(|field| term[field].clone());
            rows.push((0..rows[0].len()).map(|column| cell(column).unwrap_or_default()).collect());
        }
        files::replace(&path, &grid::csv(&rows)?).map(|()| (path, rows.len() - 1))
    }

    /// `glossary.csv` or `.xlsx`, and over that those of the sets, such as `glossary.fr.csv`.
    pub fn load(project: &Project, sets: &Sets) -> Result<Self> {
        let stems = ["glossary".into()].into_iter().chain(sets.names().map(|set| format!("glossary.{set}")));
        let mut terms = BTreeMap::new();
        for path in stems.flat_map(|stem| ["csv", "xlsx"].map(|ending| project.folder(&format!("{stem}.{ending}")))) {
            for grid in grids(project, &path)? {
                let (source, translation) = (grid.column(HEADINGS[0])?, grid.column(HEADINGS[1])?);
                for row in &grid.rows {
                    let forms = grid.exact(row, translation)?.split('|').map(str::trim).filter(|form| !form.is_empty());
                    terms.insert(plain(grid.exact(row, source)?), forms.map(String::from).collect());
                }
            }
        }
        terms.remove("");
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(terms.keys());
        let finder = finder.map_err(|error| error!(ConfigInvalid, "the glossary is too large: {error}"))?;
        Ok(Self { finder: (!terms.is_empty()).then_some(finder), terms: terms.into_iter().collect() })
    }

    /// The first term of the source whose translation is missing, with the forms that would do.
    pub fn missed(&self, source: &str, translation: &str) -> Option<&(String, Vec<String>)> {
        let (finder, source) = (self.finder.as_ref()?, plain(source));
        // In a script with spaces, a term is a whole word.
        let is_letter = |it: char| it.is_alphanumeric() && it < '\u{1100}';
        let joins = |at: usize| source[..at].ends_with(is_letter) && source[at..].starts_with(is_letter);
        let found = finder.find_iter(&source).filter(|it| !joins(it.start()) && !joins(it.end()));
        let translation = std::cell::LazyCell::new(|| plain(translation));
        let is_missed = |(_, forms): &&(_, Vec<String>)| {
            !forms.is_empty() && !forms.iter().any(|it| translation.contains(&plain(it)))
        };
        found.map(|it| &self.terms[it.pattern().as_usize()]).find(is_missed)
    }
}
