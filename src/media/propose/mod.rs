//! Works out descriptions from a file's bytes. Each proposal is the YAML of one section, to be checked like any other.

mod archive;
mod chain;
mod compression;
mod parameters;
mod table;

pub use compression::{compression, likely_starts};

use super::field::Field;
use crate::call::Call;
use crate::error::Result;
use crate::text::Encoding;
use std::cmp::Reverse;

/// How far into a file its header's fields are looked for.
const HEADER: u64 = 64;

pub struct Proposal {
    pub yaml: String,
    /// How many of the file's bytes it accounts for.
    pub covered: u64,
    pub notes: Vec<String>,
    /// The file itself bears it out, as with a count in its header. Otherwise it only fits.
    pub is_sure: bool,
}

/// A file that may list the members of another.
pub struct Index {
    /// As a description's `index` names it.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What a file of `size` bytes that begins with `bytes` may be, the likeliest first.
pub fn layouts(
    call: &Call,
    bytes: &[u8],
    size: u64,
    indexes: &[Index],
    encodings: &[Encoding],
) -> Result<Vec<Proposal>> {
    if let Some(titles) = parameters::titles(bytes) {
        return Ok(vec![titles]);
    }
    let is_whole = bytes.len() as u64 == size;
    let mut archives = Vec::from_iter(archive::own_table(call, bytes, size)?);
    archives.extend(is_whole.then(|| chain::members(bytes)).flatten());
    for index in indexes {
        archives.extend(archive::from_index(call, index, size)?);
    }
    archives.sort_by_key(|archive| !archive.is_sure);
    let mut tables = Vec::new();
    for encoding in encodings.iter().filter(|_| is_whole) {
        let stated = |table: Proposal| match encodings.len() > 1 && encoding.unit_size() > 1 {
            true => Proposal { yaml: format!("encoding: {}\n{}", encoding.name(), table.yaml), ..table },
            false => table,
        };
        let found = table::table(call, bytes, encoding)?.into_iter().chain(chain::strings(bytes, encoding));
        tables.extend(found.map(stated));
    }
    let filled = bytes.iter().rposition(|byte| *byte != 0).unwrap_or_default() as u64;
    let is_most = |table: &Proposal| 2 * table.covered >= filled;
    tables.sort_by_key(|table| Reverse((table.is_sure && is_most(table), table.covered)));
    // Any table of strings could pass for an archive, and few archives for text.
    let is_all = |table: &Proposal| table.is_sure && 10 * table.covered >= 8 * filled;
    let has_rival = archives.first().is_some_and(|archive| archive.is_sure);
    let is_text = tables.first().is_some_and(|table| if has_rival { is_all(table) } else { is_most(table) });
    tables.splice(if is_text { 1..1 } else { 0..0 }, archives);
    Ok(tables)
}

/// The fields before `end`, the likeliest kinds first.
fn header_fields(end: u64) -> impl Iterator<Item = Field> + Clone {
    let kinds = [Field::little(4, 0), Field::big(4, 0), Field::little(2, 0), Field::big(2, 0)];
    let placed = kinds.into_iter().flat_map(|kind| (0..HEADER).step_by(kind.size.into()).map(move |at| kind.from(at)));
    placed.filter(move |field| field.end() <= end)
}

/// The field before `end` that holds this number, or else the number.
fn stored_or_given(bytes: &[u8], end: u64, value: u64) -> String {
    header_fields(end).find(|field| field.unsigned(bytes) == Some(value)).map_or(value.to_string(), |it| it.to_string())
}

/// The line for a file that begins with a few capitals or digits.
fn magic_line(bytes: &[u8], header: u64) -> String {
    let start = bytes.iter().take(header.min(4) as usize).take_while(|byte| byte.is_ascii_alphanumeric());
    let magic: String = start.map(|byte| char::from(*byte)).collect();
    if magic.len() >= 3 && !magic.starts_with("0x") { format!("  magic: '{magic}'\n") } else { String::new() }
}
