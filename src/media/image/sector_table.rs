//! A game's own record of where its files lie on the disc, which must follow when they move or grow.
//!
//! A sector's number alone is too common a word to rewrite. It counts where the file's size lies beside it, or where
//! the numbers of other files stand around it at equal steps.

use super::SECTOR;
use super::iso::{Extent, Placed};
use crate::error::Result;
use crate::media::archive::too_large;
use crate::media::field::Field;
use aho_corasick::AhoCorasick;
use std::collections::{BTreeMap, HashMap};

/// How far from a sector's number its size may lie, in numbers.
const SIZE_PLACES: [i64; 8] = [1, -1, 2, -2, 3, -3, 4, -4];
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
        let forms =
            [(Field::little(4, 0), 1), (Field::big(4, 0), 1), (Field::little(4, 0), SECTOR), (Field::little(2, 0), 1)];
        for (kind, scale) in forms {
            let stored = moved.iter().filter_map(|(sector, file)| Some((kind.encode((sector * scale) as i64)?, *file)));
            let (needles, files): (Vec<_>, Vec<_>) = stored.unzip();
            let finder = AhoCorasick::new(needles).map_err(|error| error!(Internal, "{error}"))?;
            for hit in finder.find_overlapping_iter(bytes).filter(|hit| hit.start() % usize::from(kind.size) == 0) {
                updates.extend(self.entry_update(bytes, hit.start() as i64, (kind, scale), files[hit.pattern()])?);
            }
        }
        Ok(updates)
    }

    /// The entry holds the file's sector times `scale`, in a number of this kind.
    fn entry_update(
        &self,
        bytes: &[u8],
        at: i64,
        (kind, scale): (Field, u64),
        file: &'a Placed,
    ) -> Result<Option<Update<'a>>> {
        let word = |at: i64| kind.from(at.try_into().ok()?).unsigned(bytes);
        let sector = |at: i64| word(at).filter(|value| value % scale == 0).map(|value| value / scale);
        let other_at =
            |at: i64| self.0.get(&sector(at)?).filter(|other| other.path != file.path).map(|it| (at, it.old));
        let neighbours = |stride: i64| {
            let side = |step: i64| (1..=3).map_while(move |count| other_at(at + count * step));
            side(stride).chain(side(-stride)).collect::<Vec<_>>()
        };
        let is_narrow = kind.size < 4;
        let kinds = [Unit::Bytes, Unit::WholeSectorsInBytes, Unit::Sectors].into_iter();
        let sizes = kinds.flat_map(|unit| SIZE_PLACES.map(|place| (unit, place * i64::from(kind.size))));
        let sizes: Vec<_> = sizes.filter(|(unit, place)| word(at + place) == Some(unit.of(file.old))).collect();
        if is_narrow && sizes.is_empty() {
            return Ok(None);
        }
        let mut rows: Vec<_> = (4..=LONGEST_STRIDE).step_by(4).map(|stride| (stride, neighbours(stride))).collect();
        // Small numbers agree by chance.
        rows.retain(|(_, row)| {
            !is_narrow || row.len() >= 2 && are_distinct(row) && row.iter().any(|(_, it)| it.sectors() > 1)
        });
        let is_in_a_row = |(unit, place): &&(Unit, i64)| {
            let agrees = |(at, other): &(i64, Extent)| word(at + place) == Some(unit.of(*other));
            rows.iter().any(|(stride, row)| *stride > place.abs() && !row.is_empty() && row.iter().all(agrees))
        };
        let is_telling = |(unit, place): &&(Unit, i64)| {
            *unit == Unit::Bytes
                && !is_narrow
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
        let has_only_sectors = !is_narrow
            && scale == 1
            && rows.iter().any(|(_, row)| row.len() >= 3 && is_uneven(row) && are_distinct(row));
        if known.is_empty() && !has_only_sectors {
            return Ok(None);
        }
        let values = known
            .iter()
            .map(|(unit, place)| (at + place, unit.of(file.new)))
            .rev()
            .chain([(at, file.new.sector * scale)]);
        let too_far = |value| too_large(format_args!("the game's record of where {} lies", file.path), value);
        let writes =
            values.map(|(at, value)| Ok((at as u64, kind.encode(value as i64).ok_or_else(|| too_far(value))?)));
        Ok(Some(Update { of: file, writes: writes.collect::<Result<_>>()? }))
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
