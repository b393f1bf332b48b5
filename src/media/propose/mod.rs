//! Works out descriptions from a file's bytes. Each proposal is the YAML of one section, to be checked like any other.

mod archive;
mod compression;
mod table;

pub use archive::archive;
pub use compression::{compression, likely_starts};
pub use table::table;

use super::field::Field;

/// How far into a file its header's fields are looked for.
const HEADER: u64 = 64;

pub struct Proposal {
    pub yaml: String,
    /// How many of the file's bytes it accounts for.
    pub covered: u64,
    pub notes: Vec<String>,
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
