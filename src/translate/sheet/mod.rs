//! A dump as a file to translate. schema/formats/dump.yaml describes the JSON.

mod known;
mod po;
mod rows;
mod typed;
mod update;

pub use update::Update;

use crate::call::Call;
use crate::error::{Error, Result, excerpt};
use crate::media::nested::plain_path;
use crate::memory::FileOffset;
use crate::patch::SheetState;
use crate::project::{Project, files};
use crate::text::grid;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::path::Path;

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    #[default]
    Json,
    Po,
    Csv,
    Xlsx,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    pub version: u32,
    #[serde(deserialize_with = "or_default")]
    pub encoding: String,
    /// The disc file, if places are offsets in one. For a folder or an archive, each place is `PATH+0x1C`.
    #[serde(deserialize_with = "or_default")]
    pub file: String,
    #[serde(deserialize_with = "or_default")]
    pub base: String,
    /// Where the table that was dumped lies, and how many words it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointers: Option<u32>,
    pub entries: Vec<Entry>,
    #[serde(skip)]
    pub format: Format,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub place: String,
    #[serde(deserialize_with = "unchecked")]
    pub budget: u32,
    #[serde(deserialize_with = "unchecked")]
    pub referrers: Vec<String>,
    /// The most bytes that a translation may have, where its field has a fixed size.
    #[serde(deserialize_with = "unchecked", skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
    #[serde(deserialize_with = "unchecked", skip_serializing_if = "String::is_empty")]
    pub speaker: String,
    #[serde(deserialize_with = "unchecked", skip_serializing_if = "String::is_empty")]
    pub context: String,
    #[serde(deserialize_with = "or_default")]
    pub text: String,
    #[serde(deserialize_with = "or_default")]
    pub translation: String,
    #[serde(deserialize_with = "unchecked", skip_serializing_if = "String::is_empty")]
    pub notes: String,
    /// What the translation was made for, if that is not `text`. Until this is cleared, the line is not built.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "String::is_empty")]
    pub old_source: String,
    /// What its translators have added, such as a column of their own.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(given: D) -> Result<T, D::Error> {
    Option::deserialize(given).map(Option::unwrap_or_default)
}

/// For what only informs the translator.
fn unchecked<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned + Default>(given: D) -> Result<T, D::Error> {
    Value::deserialize(given).map(|value| T::deserialize(value).unwrap_or_default())
}

/// The end of a place, spelled in one way whatever was dumped with it.
fn short_offset(place: &str) -> String {
    let offset = place.rsplit('+').next().unwrap_or_default();
    super::parse_offset(offset).map_or(offset.into(), |offset| format!("0x{:X}", offset.0))
}

impl Entry {
    /// In its file, for a sheet of the disc.
    pub fn offset(&self) -> Option<FileOffset> {
        super::parse_offset(self.place.rsplit('+').next()?).ok()
    }

    pub(super) fn mismatch(&self, found: &str) -> Error {
        let [found, expected] = [found, &self.text].map(|text| excerpt(text, 40));
        error!(VerifyMismatch, "{} holds {found:?}, not the dump's {expected:?}", self.place)
            .then("Go to the scene where it was dumped, or dump it again.")
    }

    pub fn is_translated(&self) -> bool {
        !self.translation.is_empty() && self.old_source.is_empty()
    }
}

impl Sheet {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { version: VERSION, entries, ..Self::default() }
    }

    /// What tells a line from all others of its game.
    pub fn id<'a>(&self, entry: &'a Entry) -> Cow<'a, str> {
        match self.file.is_empty() || entry.place.contains('+') {
            true => Cow::from(&entry.place),
            false => format!("{}+{}", self.file, short_offset(&entry.place)).into(),
        }
    }

    /// Either path may be only the end of the other, or lead to what holds it. Lines in RAM may be of any file.
    pub fn may_be_of(&self, file: &str) -> bool {
        let [own, other] = [&self.file, file].map(|path| format!("/{}/", plain_path(path).to_uppercase()));
        self.file.is_empty() || own.contains(&other) || other.contains(&own)
    }

    /// Empty for a line in RAM.
    pub fn file_of<'a>(&'a self, entry: &'a Entry) -> &'a str {
        entry.place.rsplit_once('+').filter(|_| !self.file.is_empty()).map_or(&self.file, |(file, _)| file)
    }

    /// The indices of its entries, in an order that sorting its rows does not change.
    fn by_place(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.entries.len());
        order.sort_by_key(|index| &self.entries[*index].place);
        order
    }

    /// `settings` is whatever else decides the bytes of its translations.
    pub fn state(&self, path: String, settings: &str) -> SheetState {
        let mut filled: Vec<(usize, usize)> = Vec::new();
        let mut translations = Vec::from(settings);
        let in_order = self.by_place().into_iter().map(|index| &self.entries[index]);
        for (index, entry) in in_order.enumerate().filter(|(_, entry)| !entry.translation.is_empty()) {
            match filled.last_mut().filter(|(_, end)| *end == index) {
                Some((_, end)) => *end += 1,
                None => filled.push((index, index + 1)),
            }
            translations.extend([&entry.place, "\0", &entry.translation, "\0"].concat().bytes());
        }
        SheetState {
            path,
            digest: crate::bytes::digest(&translations)[..32].into(),
            entries: self.entries.len(),
            filled,
        }
    }

    /// Gives their own text again, as `restored` spells it, to the entries that were filled in that state.
    pub fn take_back_emptied(&mut self, earlier: &SheetState, restored: impl Fn(&str) -> String) {
        let order = if earlier.entries == self.entries.len() { self.by_place() } else { Vec::new() };
        for index in earlier.filled.iter().flat_map(|(start, end)| order.iter().take(*end).skip(*start)) {
            let entry = &mut self.entries[*index];
            if entry.translation.is_empty() {
                entry.translation = restored(&entry.text);
            }
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self.format {
            // Only a map whose keys are not strings can fail.
            Format::Json => Ok((serde_json::to_string_pretty(self).unwrap_or_default() + "\n").into()),
            Format::Po => Ok(self.to_po().into()),
            Format::Csv => grid::csv(&self.to_rows()),
            Format::Xlsx => grid::xlsx(&self.to_rows()),
        }
    }

    pub fn load(project: &Project, path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = files::read(path)?.unwrap_or_default();
        let sheet = match grid::is_workbook(&bytes) {
            true => Self::from_grids(&grid::read_xlsx(&name, &bytes, &rows::NEEDED)?, Format::Xlsx)?,
            false => Self::from_text(&name, &project.decode(path, &bytes)?)?,
        };
        let sheet = match sheet.version {
            VERSION => sheet,
            0 => sheet.with_known_settings(project, path)?,
            other => return Err(files::newer_format(path, other)),
        };
        Ok(sheet.tidied(&name))
    }

    fn from_text(name: &str, text: &str) -> Result<Self> {
        let is_po = |line: &str| line.trim_start().starts_with("msgid \"");
        // A model may leave the fence of a code block around it.
        let unfenced = text.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
        let text = unfenced.unwrap_or(text);
        let wrong = |error| error!(ConfigInvalid, "{name} is not JSON as dump_text writes it: {error}");
        let sheet: Self = match text.trim_start().chars().next() {
            Some('{') => serde_json::from_str(text).map_err(wrong)?,
            Some('[') => Self { entries: serde_json::from_str(text).map_err(wrong)?, ..Self::default() },
            _ if name.to_lowercase().ends_with(".po")
                || !name.to_lowercase().ends_with("sv") && text.lines().any(is_po) =>
            {
                return Self::from_po(name, text);
            }
            _ => return Self::from_grids(&[grid::read_csv(name, text, &rows::NEEDED)?], Format::Csv),
        };
        let is_misnamed = |key: &&String| rows::is_like_translation(key);
        let blank = sheet.entries.iter().filter(|entry| entry.translation.is_empty());
        match blank.filter_map(|entry| Some((&entry.place, entry.other.keys().find(is_misnamed)?))).next() {
            Some((place, key)) => {
                bail!(ConfigInvalid, "{name}: the entry at {place} has `{key}`, which must be `translation`")
            }
            None => Ok(sheet),
        }
    }

    /// Writes over `path`, after keeping what it held among the results.
    pub fn save_over(&self, call: &Call, project: &Project, path: &Path) -> Result<()> {
        let bytes = self.to_bytes()?;
        files::check_readable_size("the sheet", bytes.len())?;
        if let Some(old) = files::read(path)? {
            let copy = project.output_folder("text").join("before").join(path.file_name().unwrap_or_default());
            if grid::has_more_than_cells(&old) {
                let kept = files::write_new(&copy.with_extension("whole.xlsx"), &old)?;
                call.notice(format!("The new sheet lacks the other tabs and comments; {} has them.", kept.display()));
            }
            files::replace(&copy, &old)?;
        }
        files::replace(path, &bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_keeps_the_table_and_all_that_a_line_has() {
        let entry = Entry {
            place: "0x0000001C".into(),
            limit: Some(7),
            speaker: "Mina".into(),
            context: "op 0x01".into(),
            text: "あ\n\"".into(),
            translation: "=A".into(),
            notes: "two\nlines".into(),
            old_source: "い".into(),
            ..Entry::default()
        };
        let folder = tempfile::tempdir().unwrap();
        let project = Project::locate(Some(folder.path())).unwrap();
        for format in [Format::Json, Format::Po, Format::Csv, Format::Xlsx] {
            let (file, table) = ("A.BIN".into(), Some("0x8".into()));
            let sheet = Sheet { file, table, pointers: Some(5), format, ..Sheet::new(vec![entry.clone()]) };
            let path = files::write_new(&folder.path().join("sheet"), &sheet.to_bytes().unwrap()).unwrap();
            sheet.remember(&project, &path, None).unwrap();
            assert_eq!(Sheet::load(&project, &path).unwrap(), sheet);
        }
    }
}
