//! ISO 9660: listing its files, and giving them new contents of any size.

use super::{MOST_FILES, SECTOR};
use crate::bytes::u32_at;
use crate::error::Result;
use crate::media::disc::File;
use crate::media::{Blob, Splice, archive};
use std::collections::{BTreeMap, HashMap, HashSet};

const FIRST_DESCRIPTOR: u64 = 16;
const MOST_DESCRIPTORS: u64 = 16;
const PRIMARY: u8 = 1;
const SUPPLEMENTARY: u8 = 2;
const SECTOR_COUNT_AT: u64 = 80;
const ROOT_RECORD_AT: u64 = 156;
/// In a directory record: its first sector and then its size, each in both byte orders.
const EXTENT_AT: u64 = 2;
const LONGEST_PATH: usize = 512;
const LARGEST_FOLDER: u64 = 4 << 20;
const LARGEST_LISTING: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub sector: u64,
    pub size: u64,
}

impl Extent {
    pub fn sectors(self) -> u64 {
        self.size.div_ceil(SECTOR)
    }
}

struct Record {
    path: String,
    extent: Extent,
    at: u64,
}

pub fn is_one(image: &Blob) -> bool {
    image.read(FIRST_DESCRIPTOR * SECTOR, 6).is_ok_and(|magic| magic == b"\x01CD001")
}

pub fn files(image: &Blob) -> Result<Vec<File>> {
    let file = |Record { path, extent, .. }| File::new(path, image.claimed(extent.sector * SECTOR, extent.size));
    let mut records = records(image, FIRST_DESCRIPTOR * SECTOR)?;
    records.sort_by_key(|record| record.extent.sector);
    Ok(records.into_iter().map(file).collect())
}

fn records(image: &Blob, descriptor: u64) -> Result<Vec<Record>> {
    let extent = |record: &[u8]| {
        let [sector, size] = [2, 10].map(|at| u32_at(record, at).unwrap_or_default().into());
        Extent { sector, size }
    };
    let mut folders = vec![(String::new(), extent(&image.claimed(descriptor + ROOT_RECORD_AT, 34).bytes()?))];
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let mut listed_bytes = 0;
    while let Some((folder, Extent { sector, size })) = folders.pop() {
        listed_bytes += size;
        let is_too_large =
            size > LARGEST_FOLDER || listed_bytes > LARGEST_LISTING || files.len() + folders.len() > MOST_FILES;
        if !seen.insert(sector) || is_too_large || folder.len() > LONGEST_PATH {
            bail!(ImageInvalid, "the disc's folder `/{folder}` loops or is impossibly large");
        }
        for (block, number) in image.claimed(sector * SECTOR, size).bytes()?.chunks(SECTOR as usize).zip(sector..) {
            let mut rest = block;
            while let Some(length) = rest.first().map(|length| usize::from(*length)).filter(|length| *length > 0) {
                let name = rest.get(..length).and_then(|record| record.get(33..33 + usize::from(*record.get(32)?)));
                let Some(name) = name else {
                    bail!(ImageInvalid, "an entry of the disc's folder `/{folder}` is damaged")
                };
                let path = format!("{folder}{}", crate::text::readable(name).trim_end_matches(";1"));
                let at = number * SECTOR + (block.len() - rest.len()) as u64;
                match name {
                    [0] | [1] => {}
                    _ if rest[25] & 2 != 0 => folders.push((path + "/", extent(rest))),
                    _ => files.push(Record { path, extent: extent(rest), at }),
                }
                rest = &rest[length..];
            }
        }
    }
    Ok(files)
}

/// A file of the disc, before and after a build.
pub struct Placed {
    pub path: String,
    pub old: Extent,
    pub new: Extent,
}

/// A file stays where it is while it fits its sectors or nothing follows it. Otherwise it goes to the end of the
/// image, and no other file moves.
pub fn place(image: &Blob, changed: &BTreeMap<String, Blob>) -> Result<Vec<Placed>> {
    let mut records = records(image, FIRST_DESCRIPTOR * SECTOR)?;
    records.sort_by_key(|record| record.extent.sector);
    let end_of = |extent: Extent| extent.sector + extent.sectors();
    let mut is_shared = vec![false; records.len()];
    let mut furthest: Option<usize> = None;
    for (index, record) in records.iter().enumerate().filter(|(_, record)| record.extent.size > 0) {
        if let Some(other) = furthest.filter(|other| end_of(records[*other].extent) > record.extent.sector) {
            (is_shared[index], is_shared[other]) = (true, true);
        }
        furthest = furthest.filter(|other| end_of(records[*other].extent) > end_of(record.extent)).or(Some(index));
    }
    let mut end = image.size().div_ceil(SECTOR);
    let mut placed = Vec::new();
    let mut seen = HashSet::new();
    // The last file comes first, so that it can grow before others are put behind it.
    for (Record { path, extent: old, .. }, is_shared) in records.into_iter().zip(is_shared).rev() {
        let mut new = old;
        if let Some(content) = changed.get(&path).filter(|_| seen.insert(path.clone())) {
            new.size = content.size();
            let is_last = end_of(old) == end && old.size > 0;
            if is_shared || new.sectors() > old.sectors() && !is_last {
                new.sector = end;
            }
            end = end.max(end_of(new));
        }
        placed.push(Placed { path, old, new });
    }
    placed.reverse();
    Ok(placed)
}

pub fn rebuild(image: &Blob, changed: &BTreeMap<String, Blob>) -> Result<Blob> {
    let both_orders = |value: u64| -> Result<_> {
        let word = u32::try_from(value).map_err(|_| archive::too_large("a disc's directory", value))?;
        Ok([word.to_le_bytes(), word.to_be_bytes()].concat())
    };
    let mut splice = Splice::default();
    let mut moves = HashMap::new();
    let mut end = 0;
    let placed = place(image, changed)?;
    for Placed { path, old, new } in placed.iter().filter(|it| it.old != it.new || changed.contains_key(&it.path)) {
        let content = &changed[path];
        let padded = if old == new { new.size } else { new.sectors() * SECTOR };
        let start = new.sector * SECTOR;
        splice.replace(start..start + padded, Blob::join([content.clone(), Blob::zeros(padded - new.size)]));
        if old != new {
            moves.insert((path.to_lowercase(), *old), *new);
            end = end.max(new.sector + new.sectors());
        }
    }
    // Two descriptors may lead to the same folders.
    let mut updated = HashSet::new();
    for descriptor in (FIRST_DESCRIPTOR..FIRST_DESCRIPTOR + MOST_DESCRIPTORS).map(|sector| sector * SECTOR) {
        let head = image.read(descriptor, SECTOR_COUNT_AT + 4)?;
        if moves.is_empty() || head.get(1..6) != Some(b"CD001") || head[0] == 0xFF {
            break;
        }
        if ![PRIMARY, SUPPLEMENTARY].contains(&head[0]) {
            continue;
        }
        if u32_at(&head, SECTOR_COUNT_AT as usize).is_some_and(|count| u64::from(count) < end) {
            splice.write(descriptor + SECTOR_COUNT_AT, both_orders(end)?);
        }
        for Record { path, extent, at } in records(image, descriptor)?.into_iter().filter(|it| updated.insert(it.at)) {
            // A second listing, such as Joliet's, spells its names in another way.
            let by_extent = || moves.iter().find(|((_, old), _)| *old == extent && head[0] != PRIMARY && old.size > 0);
            if let Some(new) = moves.get(&(path.to_lowercase(), extent)).or_else(|| Some(by_extent()?.1)) {
                splice.write(at + EXTENT_AT, [both_orders(new.sector)?, both_orders(new.size)?].concat());
            }
        }
    }
    splice.apply(image)
}
