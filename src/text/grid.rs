//! Tables of text as spreadsheets keep them: CSV and XLSX.

use crate::error::Result;
use calamine::{DataRef, Reader, Xlsx};
use rust_xlsxwriter::{Format, FormatAlign, Workbook};
use std::io::Cursor;

/// A title and some blank rows may come before the headings.
const LATEST_HEADINGS: usize = 30;
const MOST_COLUMNS: usize = 200;
const MOST_CELLS: usize = 20_000_000;
const DELIMITERS: [u8; 4] = *b",;\t|";
const FAILURES: [&str; 8] = ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#N/A", "#NUM!", "#NULL!", "#ERROR!"];

/// The names that a column may have, in lower case.
pub type Heading = &'static [&'static str];

/// One worksheet.
pub struct Grid {
    /// Of the file and the worksheet, for messages.
    name: String,
    pub headings: Vec<String>,
    /// None of them is blank.
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    /// From 1.
    pub number: u64,
    cells: Vec<String>,
    /// The columns whose text a spreadsheet has turned into something else, and into what.
    mangled: Vec<(usize, &'static str)>,
}

fn is_heading(cell: &str, heading: Heading) -> bool {
    heading.contains(&cell.trim().to_lowercase().replace([' ', '-'], "_").as_str())
}

impl Grid {
    /// `None` if no early row has the headings that are `needed`.
    fn below_headings(name: String, mut rows: Vec<Row>, needed: &[Heading]) -> Option<Self> {
        rows.retain(|row| !row.mangled.is_empty() || row.cells.iter().any(|cell| !cell.trim().is_empty()));
        let has_all = |row: &Row| needed.iter().all(|heading| row.cells.iter().any(|cell| is_heading(cell, heading)));
        let headings = rows.iter().take(LATEST_HEADINGS).position(has_all)?;
        let headings = rows.drain(..=headings).next_back()?.cells;
        // Two files may have been joined.
        rows.retain(|row| row.cells != headings);
        Some(Self { name, headings, rows })
    }

    pub fn column(&self, heading: Heading) -> Result<Option<usize>> {
        let mut found = (0..self.headings.len()).filter(|column| is_heading(&self.headings[*column], heading));
        match (found.next(), found.next()) {
            (Some(one), Some(other)) => {
                let (name, [one, other]) = (&self.name, [one, other].map(|column| &self.headings[column]));
                bail!(ConfigInvalid, "{name} has the columns `{one}` and `{other}`, which mean the same; rename one")
            }
            (only, _) => Ok(only),
        }
    }

    /// Fails if a spreadsheet has made something else of it.
    pub fn exact<'a>(&self, row: &'a Row, column: Option<usize>) -> Result<&'a str> {
        let Some(column) = column else { return Ok("") };
        let failure = FAILURES.into_iter().find(|failure| *failure == row.text(Some(column)));
        match row.mangled.iter().find(|(at, _)| *at == column).map(|(_, what)| *what).or(failure) {
            None => Ok(row.text(Some(column))),
            Some(what) => Err(self
                .wrong(row, &format!("its `{}` has become {what}", self.headings[column]))
                .then("Format the column as text, or begin the cell with an apostrophe, and type it again.")),
        }
    }

    pub fn wrong(&self, row: &Row, why: &str) -> crate::error::Error {
        error!(ConfigInvalid, "{} row {}: {why}", self.name, row.number)
    }
}

impl Row {
    pub fn text(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

/// Whether a workbook has a second tab, or comments. A ZIP stores its members' names as they are.
pub fn has_more_than_cells(bytes: &[u8]) -> bool {
    let count = |name: &str| memchr::memmem::find_iter(bytes, name).count();
    // Each name stands twice: before its member, and in the directory.
    is_workbook(bytes) && (count("xl/worksheets/sheet") > 2 || count("xl/comments") > 0)
}

fn lacks_headings(name: &str, needed: &[Heading]) -> crate::error::Error {
    let names: Vec<_> = needed.iter().map(|heading| heading[0]).collect();
    error!(ConfigInvalid, "{name} has no row of headings with {}", names.join(", ")).then("Put that row back.")
}

/// Whether a spreadsheet would take this for a formula, a number, a date or a truth value.
fn would_be_converted(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_of_number = |it: char| it.is_ascii_digit() || " .,/:%$()eE+-".contains(it);
    text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'])
        || text.chars().all(is_of_number) && text.contains(|it: char| it.is_ascii_digit())
        || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

pub fn read_csv(name: &str, text: &str, needed: &[Heading]) -> Result<Grid> {
    let rows = |delimiter: u8| {
        let mut builder = csv::ReaderBuilder::new();
        let records = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
        records.into_records().map_while(Result::ok).map(|record| {
            let unguarded =
                |cell: &str| cell.strip_prefix('\'').filter(|it| would_be_converted(it)).unwrap_or(cell).into();
            let number = record.position().map_or(0, |it| it.record() + 1);
            Row { number, cells: record.iter().map(unguarded).collect(), mangled: Vec::new() }
        })
    };
    let with =
        |delimiter: u8, most: usize| Grid::below_headings(name.into(), rows(delimiter).take(most).collect(), needed);
    let delimiter = DELIMITERS.into_iter().find(|delimiter| with(*delimiter, 4 * LATEST_HEADINGS).is_some());
    let grid =
        delimiter.and_then(|delimiter| with(delimiter, usize::MAX)).ok_or_else(|| lacks_headings(name, needed))?;
    // Some programs end every row with a delimiter.
    let is_too_long =
        |row: &&Row| row.cells.len() > grid.headings.len() + 1 || !row.text(Some(grid.headings.len())).is_empty();
    let have_one_more = grid.rows.iter().all(|row| row.cells.len() > grid.headings.len());
    match grid.rows.iter().find(|row| is_too_long(row) || !have_one_more && row.cells.len() > grid.headings.len()) {
        Some(row) => {
            Err(grid.wrong(row, "it has more cells than there are headings").then("Put text with a comma in quotes."))
        }
        None => Ok(grid),
    }
}

/// An apostrophe keeps a cell text. The mark at the start has Excel read UTF-8.
pub fn csv(rows: &[Vec<String>]) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{FEFF}"));
    let guarded = |cell: &String| if would_be_converted(cell) { format!("'{cell}") } else { cell.clone() };
    let written = rows.iter().try_for_each(|row| writer.write_record(row.iter().map(guarded)));
    written.ok().and_then(|()| writer.into_inner().ok()).ok_or_else(|| error!(Internal, "the rows differ in length"))
}

/// Each worksheet that has the headings.
pub fn read_xlsx(name: &str, bytes: &[u8], needed: &[Heading]) -> Result<Vec<Grid>> {
    let unreadable =
        |error| error!(ConfigInvalid, "{name} cannot be read as XLSX: {error}").then("Save it as XLSX or CSV.");
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut grids, mut count) = (Vec::new(), 0);
    for title in workbook.sheet_names() {
        let mut reader = match workbook.worksheet_cells_reader(&title) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            reader => reader.map_err(unreadable)?,
        };
        let mut rows: Vec<Row> = Vec::new();
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
            let (number, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
            let is_formula = cell.formula.is_some();
            let (text, mangled) = match &cell.value {
                _ if column >= MOST_COLUMNS => continue,
                DataRef::Empty if is_formula => (String::new(), Some("a formula with no saved value")),
                DataRef::Empty => continue,
                DataRef::String(text) => (text.replace("\r\n", "\n"), None),
                DataRef::SharedString(text) => (text.replace("\r\n", "\n"), None),
                // Some programs save 0 for every formula.
                DataRef::Float(number) if is_formula => (number.to_string(), Some("a formula that gives a number")),
                DataRef::Int(number) => (number.to_string(), None),
                DataRef::Float(number) => (number.to_string(), (number.fract() != 0.0).then_some("a number")),
                DataRef::Bool(value) => (value.to_string(), Some("a truth value")),
                DataRef::Error(error) => (error.to_string(), Some("a formula that fails")),
                _ => (String::new(), Some("a date or a time")),
            };
            rows.extend(rows.last().is_none_or(|row| row.number != number).then(|| Row { number, ..Row::default() }));
            let Some(row) = rows.last_mut() else { continue };
            count += (column + 1).saturating_sub(row.cells.len()) + text.len() / 32;
            if count > MOST_CELLS {
                bail!(ConfigInvalid, "{name} is over the limit of {MOST_CELLS} cells");
            }
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
            row.mangled.extend(mangled.map(|what| (column, what)));
        }
        grids.extend(Grid::below_headings(format!("{name}, {title},"), rows, needed));
    }
    if grids.is_empty() { Err(lacks_headings(name, needed)) } else { Ok(grids) }
}

/// The first row has the headings. Every column is formatted as text, so that what is typed stays as it is.
pub fn xlsx(rows: &[Vec<String>]) -> Result<Vec<u8>> {
    let write = || {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        let text = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
        let bold = text.clone().set_bold();
        for (column, heading) in (0..).zip(rows.first().into_iter().flatten()) {
            let is_wide = ["source", "translation", "notes", "old_source"].contains(&heading.as_str());
            sheet.set_column_format(column, &text)?.set_column_width(column, if is_wide { 50 } else { 16 })?;
        }
        for (number, row) in (0..).zip(rows) {
            for (column, cell) in (0..).zip(row).filter(|(_, cell)| !cell.is_empty()) {
                sheet.write_string_with_format(number, column, cell, if number == 0 { &bold } else { &text })?;
            }
        }
        sheet.set_freeze_panes(1, 0)?;
        workbook.save_to_buffer()
    };
    write().map_err(|error| error!(ArgsInvalid, "the lines do not go into an XLSX: {error}").then("Use CSV or JSON."))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEEDED: [Heading; 2] = [&["id"], &["text"]];

    fn texts(grid: &Grid) -> Result<Vec<&str>> {
        grid.rows.iter().map(|row| grid.exact(row, grid.column(NEEDED[1])?)).collect()
    }

    #[test]
    fn any_text_comes_back_as_it_was_and_none_is_a_formula() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["=", "'", "-", "1", "\"", ",", ";", "\n", " ", "あ", "_x000D_", "TRUE", "<&>", "@"];
        let mut text = || (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let lines: Vec<_> = (0..300).map(|_| text()).collect();
        let rows = ["text".to_owned()].into_iter().chain(lines.clone()).map(|line| vec!["id".into(), line]);
        let rows: Vec<_> = rows.collect();
        let saved = String::from_utf8(csv(&rows).unwrap()).unwrap();
        assert_eq!(texts(&read_csv("t", &saved[3..], &NEEDED).unwrap()).unwrap(), lines);
        assert!(!saved.contains("\nid,=") && !saved.contains("\nid,\"="));
        assert_eq!(texts(&read_xlsx("t", &xlsx(&rows).unwrap(), &NEEDED).unwrap()[0]).unwrap(), lines);
    }

    #[test]
    fn a_formula_counts_only_if_text_was_saved_with_it() {
        let read = |book: &[u8]| {
            let grids = read_xlsx("t", book, &NEEDED).unwrap();
            texts(&grids[0]).map(|texts| texts.concat()).unwrap_or_else(|error| error.cause)
        };
        let saved_with = |result: &str| {
            let mut book = Workbook::new();
            let sheet = book.add_worksheet().set_formula_result_default(result);
            sheet.write_row(0, 0, ["id", "text"]).unwrap().write(1, 0, "a").unwrap();
            sheet.write_formula(1, 1, "=A2").unwrap();
            read(&book.save_to_buffer().unwrap())
        };
        assert_eq!(["a", ""].map(saved_with), ["a", ""]);
        assert!(saved_with("0").ends_with("has become a formula that gives a number"));
        // The same cells, as openpyxl saves them.
        let unsaved = read(include_bytes!("../../tests/data/unsaved-formula.xlsx"));
        assert!(unsaved.ends_with("row 2: its `text` has become a formula with no saved value"));
    }

    #[test]
    fn a_table_is_found_below_a_title_and_what_cannot_be_trusted_is_named() {
        let read = |text: &str| read_csv("t", text, &NEEDED).and_then(|grid| Ok(texts(&grid)?.join("|")));
        assert_eq!(read("sep=;\nMy sheet\n;\nText ;ID\na, b;1\n\n'=c;2\n").unwrap(), "a, b|=c");
        for (text, cause) in
            [("id,text\n1,a\n2,b, c\n", "row 3: it has more cells"), ("id,text\n1,#NAME?", "become #NAME?")]
        {
            assert!(read(text).unwrap_err().cause.contains(cause));
        }
    }
}
