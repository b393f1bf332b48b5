//! The files in a game image: an ISO 9660 disc, a PBP, or a lone executable or RAM dump.

use super::container::{Container, SECTOR, Source};
use crate::bytes::u32_at;
use crate::error::{Error, Result, suggestion};
use crate::memory::{DiscPosition, FileOffset, RamAddress};
use std::collections::HashSet;
use std::path::Path;

/// How much of an image is held at a time.
pub const CHUNK: u64 = 4 << 20;
const MOST_FILES: usize = 200_000;
const LONGEST_PATH: usize = 512;
const LARGEST_FOLDER: u32 = 4 << 20;
const LARGEST_LOADED_FILE: u64 = 64 << 20;
const PBP_PARTS: [&str; 8] =
    ["PARAM.SFO", "ICON0.PNG", "ICON1.PMF", "PIC0.PNG", "PIC1.PNG", "SND0.AT3", "DATA.PSP", "DATA.PSAR"];

pub struct Disc {
    pub container: Container,
    pub kind: Kind,
    /// In the order of their positions.
    pub files: Vec<File>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Iso,
    Pbp,
    Executable,
    RamDump { address: RamAddress },
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub path: String,
    pub start: DiscPosition,
    pub size: u64,
}

impl File {
    pub fn position(&self, offset: FileOffset) -> DiscPosition {
        self.start + offset.0
    }

    pub fn range(&self) -> std::ops::Range<DiscPosition> {
        self.start..self.start + self.size
    }
}

impl Disc {
    pub fn open(path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path).map_err(Error::file(path))?;
        Self::from_source(Box::new(file), &path.file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn from_source(source: Box<dyn Source>, name: &str) -> Result<Self> {
        let mut container = Container::open(source)?;
        let size = container.size;
        let head = container.read(DiscPosition(0), size.min(40) as usize)?;
        let whole = vec![File { path: name.into(), start: DiscPosition(0), size }];
        let (kind, mut files) = if head.starts_with(b"\0PBP") {
            (Kind::Pbp, pbp_files(&head, size)?)
        } else if head.starts_with(b"\x7FELF") || head.starts_with(b"~PSP") || head.starts_with(b"~SCE") {
            (Kind::Executable, whole)
        } else if container.read(DiscPosition(16 * SECTOR), 6).is_ok_and(|magic| magic == b"\x01CD001") {
            (Kind::Iso, iso_files(&mut container)?)
        } else if container.compression().is_none() && [24 << 20, 32 << 20, 56 << 20, 64 << 20].contains(&size) {
            (
                Kind::RamDump { address: RamAddress(if size.is_power_of_two() { 0x0800_0000 } else { 0x0880_0000 }) },
                whole,
            )
        } else {
            bail!(
                ImageInvalid,
                "{name} ({size} bytes) is no disc, PBP or executable, nor a RAM dump of 24, 32, 56 or 64 MiB"
            );
        };
        files.sort_by_key(|file| file.start);
        Ok(Self { container, kind, files })
    }

    pub fn format(&self) -> &'static str {
        self.container.compression().unwrap_or(match self.kind {
            Kind::Iso => "iso",
            Kind::Pbp => "pbp",
            Kind::Executable => "executable",
            Kind::RamDump { .. } => "ram",
        })
    }

    /// By its path in any case, with or without a device, or by an ending that only one file has.
    pub fn find(&self, name: &str) -> Result<File> {
        let wanted = name.rsplit(':').next().unwrap_or(name).replace('\\', "/").trim_matches('/').to_lowercase();
        if let Some(exact) = self.files.iter().find(|file| file.path.to_lowercase() == wanted) {
            return Ok(exact.clone());
        }
        let ending = format!("/{wanted}");
        match self.files.iter().filter(|file| file.path.to_lowercase().ends_with(&ending)).collect::<Vec<_>>()[..] {
            [only] => Ok(only.clone()),
            [first, second, ..] => bail!(ArgsInvalid, "`{name}` could be {} or {}", first.path, second.path),
            [] => {
                let hint = suggestion(name, self.files.iter().filter_map(|file| file.path.rsplit('/').next()));
                Err(error!(ArgsInvalid, "the disc has no file `{name}`{hint}").then("List them with the disc tool."))
            }
        }
    }

    pub fn file_at(&self, position: DiscPosition) -> Option<&File> {
        let earlier = &self.files[..self.files.partition_point(|file| file.start <= position)];
        earlier.iter().rfind(|file| file.range().contains(&position))
    }

    /// Fails if the image ends before its files do, as one does after a broken download or copy.
    pub fn check_whole(&mut self) -> Result<()> {
        let Some(last) = self.files.iter().filter(|file| file.size > 0).max_by_key(|file| file.range().end) else {
            return Ok(());
        };
        if self.container.read(last.range().end - 1, 1).is_err() {
            let error = error!(ImageInvalid, "the image is cut short: the end of {} is missing", last.path);
            return Err(error.then("Copy or dump the disc again."));
        }
        Ok(())
    }

    /// Up to `size` bytes of a file.
    pub fn read(&mut self, file: &File, offset: FileOffset, size: u64) -> Result<Vec<u8>> {
        let size = size.min(file.size.saturating_sub(offset.0));
        if size > LARGEST_LOADED_FILE {
            bail!(ImageInvalid, "{} is too large to load ({size} bytes)", file.path);
        }
        self.container.read(file.start + offset.0.min(file.size), size as usize)
    }
}

fn pbp_files(head: &[u8], size: u64) -> Result<Vec<File>> {
    let offsets: Vec<u64> = crate::bytes::words(head).skip(2).map(u64::from).chain([size]).collect();
    if offsets.len() != 9 || !offsets.is_sorted() {
        bail!(ImageInvalid, "the PBP is cut short or its header is damaged");
    }
    let file = |(name, ends): (&&str, &[u64])| File {
        path: (*name).into(),
        start: DiscPosition(ends[0]),
        size: ends[1] - ends[0],
    };
    Ok(PBP_PARTS.iter().zip(offsets.windows(2)).map(file).filter(|file| file.size > 0).collect())
}

fn iso_files(container: &mut Container) -> Result<Vec<File>> {
    let extent = |record: &[u8]| u32_at(record, 2).zip(u32_at(record, 10)).unwrap_or_default();
    let mut folders = vec![(String::new(), extent(&container.read(DiscPosition(16 * SECTOR + 156), 34)?))];
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let mut listed_bytes = 0;
    while let Some((folder, (sector, size))) = folders.pop() {
        listed_bytes += u64::from(size);
        let is_too_large =
            size > LARGEST_FOLDER || listed_bytes > LARGEST_LOADED_FILE || files.len() + folders.len() > MOST_FILES;
        if !seen.insert(sector) || is_too_large || folder.len() > LONGEST_PATH {
            bail!(ImageInvalid, "the disc's folder `/{folder}` loops or is impossibly large");
        }
        for mut rest in container.read(DiscPosition(u64::from(sector) * SECTOR), size as usize)?.chunks(SECTOR as usize)
        {
            while let Some(length) = rest.first().map(|length| usize::from(*length)).filter(|length| *length > 0) {
                let name = rest.get(..length).and_then(|record| record.get(33..33 + usize::from(*record.get(32)?)));
                let Some(name) = name else {
                    bail!(ImageInvalid, "an entry of the disc's folder `/{folder}` is damaged")
                };
                let (sector, size) = extent(rest);
                let path = format!("{folder}{}", crate::text::readable(name).trim_end_matches(";1"));
                match name {
                    [0] | [1] => {}
                    _ if rest[25] & 2 != 0 => folders.push((path + "/", (sector, size))),
                    _ => files.push(File { path, start: DiscPosition(u64::from(sector) * SECTOR), size: size.into() }),
                }
                rest = &rest[length..];
            }
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{DEMO_ISO, damaged};
    use std::io::Cursor;

    fn open(bytes: Vec<u8>) -> Result<Disc> {
        Disc::from_source(Box::new(Cursor::new(bytes)), "test")
    }

    #[test]
    fn damaged_discs_are_refused_or_read_within_bounds() {
        let mut refused = 0;
        for hot in [0x8000..0x8100, 0xA000..0xA100, 0xA800..0xA900, 0xB000..0xB080, 0xC800..0xC880] {
            for copy in damaged(DEMO_ISO, hot, 100) {
                let read_all = |mut disc: Disc| {
                    disc.files.clone().iter().try_for_each(|file| disc.read(file, FileOffset(0), file.size).map(drop))
                };
                if let Err(error) = open(copy).and_then(read_all) {
                    assert_eq!(error.code, crate::error::Code::ImageInvalid, "{error}");
                    refused += 1;
                }
            }
        }
        assert!(refused > 100);
    }
}
