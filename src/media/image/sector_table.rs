//! A game's own record of where its files lie on the disc, which must follow when they move or grow.
//!
//! A sector's number alone is too common a word to rewrite. It counts where the file's size lies beside it, or where
//! the numbers of other files stand around it at equal steps.

use super::SECTOR;
use super::iso::{Extent, Placed};
use crate::bytes::u32_at;
use crate::error::Result;
use std::collections::{BTreeMap, HashMap};

/// How far from a sector's number its size may lie.
const SIZE_PLACES: [i64; 8] = [4, -4, 8, -8, 12, -12, 16, -16];
const LONGEST_STRIDE: i64 = 272;
/// A size below this is too common a number to vouch for a sector by itself.
const TELLING_SIZE: u64 = 256;
const SECTOR_PATH: &str = "sce_lbn";

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Bytes,
    Sectors,
    WholeSectorsInBytes,
}

impl Unit {
    fn of(self, extent: Extent) -> u64 {
        match self {
            Self::Bytes => extent.size,
            Self::Sectors => extent.sectors(),
            Self::WholeSectorsInBytes => extent.sectors() * SECTOR,
        }
    }
}

/// The disc's files that are not empty, by their old sector.
pub struct Files<'a>(HashMap<u64, &'a Placed>);

pub struct Update<'a> {
    pub of: &'a Placed,
    pub writes: BTreeMap<u64, Vec<u8>>,
}

impl<'a> Files<'a> {
    pub fn new(placed: &'a [Placed]) -> Self {
        let mut files = HashMap::new();
        for file in placed.iter().filter(|file| file.old.size > 0) {
            // Two files that share their sectors cannot be told apart, and the one that stays keeps the entry.
            files
                .entry(file.old.sector)
                .and_modify(|it: &mut &Placed| *it = if it.old == it.new { it } else { file })
                .or_insert(file);
        }
        Self(files)
    }

    /// The writes that bring up to date the entries and sector paths in `bytes`.
    pub fn updates(&self, bytes: &[u8]) -> Result<Vec<Update<'a>>> {
        let mut updates = self.path_updates(bytes)?;
        let moved: BTreeMap<_, _> =
            self.0.iter().filter(|(_, it)| it.old != it.new).map(|(at, it)| (*at, *it)).collect();
        for (word, at) in crate::bytes::words(bytes).zip((0..).step_by(4)) {
            if let Some(file) = moved.get(&word.into()) {
                updates.extend(self.entry_update(bytes, at, file));
            }
        }
        Ok(updates)
    }

    fn entry_update(&self, bytes: &[u8], at: i64, file: &'a Placed) -> Option<Update<'a>> {
        let word = |at: i64| u32_at(bytes, at.try_into().ok()?).map(u64::from);
        let other_at = |at: i64| self.0.get(&word(at)?).filter(|other| other.path != file.path).map(|it| (at, it.old));
        let neighbours = |stride: i64| {
            let side = |step: i64| (1..=3).map_while(move |count| other_at(at + count * step));
            side(stride).chain(side(-stride)).collect::<Vec<_>>()
        };
        let rows: Vec<_> = (4..=LONGEST_STRIDE).step_by(4).map(|stride| (stride, neighbours(stride))).collect();
        let kinds = [Unit::Bytes, Unit::WholeSectorsInBytes, Unit::Sectors].into_iter();
        let sizes = kinds.flat_map(|unit| SIZE_PLACES.map(|place| (unit, place)));
        let sizes: Vec<_> = sizes.filter(|(unit, place)| word(at + place) == Some(unit.of(file.old))).collect();
        let is_in_a_row = |(unit, place): &&(Unit, i64)| {
            let agrees = |(at, other): &(i64, Extent)| word(at + place) == Some(unit.of(*other));
            rows.iter().any(|(stride, row)| *stride > place.abs() && !row.is_empty() && row.iter().all(agrees))
        };
        let is_telling = |(unit, place): &&(Unit, i64)| {
            *unit == Unit::Bytes
                && place.abs() == 4
                && file.old.size >= TELLING_SIZE
                && !file.old.size.is_power_of_two()
        };
        let mut known: Vec<_> = sizes.iter().filter(is_in_a_row).collect();
        if known.is_empty() {
            known.extend(sizes.iter().find(is_telling));
        }
        // Files of a sector each have numbers that count up, as many other tables do.
        let is_uneven =
            |row: &Vec<(i64, Extent)>| row.iter().any(|(_, other)| other.sector.abs_diff(file.old.sector) > 6);
        let has_only_sectors = rows.iter().any(|(_, row)| row.len() >= 3 && is_uneven(row) && are_distinct(row));
        let mut writes = BTreeMap::from([(at as u64, (file.new.sector as u32).to_le_bytes().to_vec())]);
        for (unit, place) in &known {
            writes.entry((at + place) as u64).or_insert((unit.of(file.new) as u32).to_le_bytes().to_vec());
        }
        (!known.is_empty() || has_only_sectors).then_some(Update { of: file, writes })
    }

    /// Of names such as `disc0:/sce_lbn0x42_size0x400`.
    fn path_updates(&self, bytes: &[u8]) -> Result<Vec<Update<'a>>> {
        let mut updates = Vec::new();
        for start in memchr::memmem::find_iter(bytes, SECTOR_PATH).map(|at| at + SECTOR_PATH.len()) {
            let old = crate::bytes::until_nul(&bytes[start..bytes.len().min(start + 64)]);
            let number = |text: &str| u64::from_str_radix(crate::bytes::without_0x(text).unwrap_or(text), 16).ok();
            let numbers = std::str::from_utf8(old).ok().and_then(|text| text.split_once("_size"));
            let Some((sector, size)) = numbers.and_then(|(sector, size)| number(sector).zip(number(size))) else {
                continue;
            };
            let Some(file) = self.0.get(&sector).filter(|file| file.old != file.new) else { continue };
            let unit = [Unit::Bytes, Unit::WholeSectorsInBytes].into_iter().find(|unit| unit.of(file.old) == size);
            let (sector, size) = (file.new.sector, unit.map_or(size, |unit| unit.of(file.new)));
            let padding = bytes[start + old.len()..].iter().take_while(|byte| **byte == 0).count();
            let room = old.len() + padding.min(4 - (start + old.len()) % 4).saturating_sub(1);
            // The system reads the numbers as hex with or without their 0x.
            let spellings = [format!("0x{sector:x}_size0x{size:x}"), format!("{sector:x}_size{size:x}")];
            let Some(mut new) = spellings.into_iter().map(String::into_bytes).find(|new| new.len() <= room) else {
                let error = error!(
                    TextOverflow,
                    "the game opens {} by a sector path with no room for its new place", file.path
                );
                return Err(error.then("Keep that file within its old sectors."));
            };
            new.resize(new.len().max(old.len()), 0);
            updates.push(Update { of: file, writes: BTreeMap::from([(start as u64, new)]) });
        }
        Ok(updates)
    }
}

fn are_distinct(row: &[(i64, Extent)]) -> bool {
    row.iter().enumerate().all(|(index, (_, one))| row[..index].iter().all(|(_, other)| one != other))
}
