//! A game's files: those of an ISO 9660 disc, a PBP or a folder, or a lone executable or RAM dump.

use super::Blob;
use super::described::Descriptions;
use super::image::{Container, Source, folder, iso, pbp};
use super::nested::{Layers, Packing};
use crate::error::{Error, Result};
use crate::memory::{DiscPosition, FileOffset, RamAddress};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub const PBP_NAME: &str = "EBOOT.PBP";

const UNPACK: &str = "Unpack it, and give the image or the folder that it holds.";
const CONVERT: &str = "Convert it to ISO or CSO, with maxcso for one.";
/// What people keep games in, by its first bytes.
const UNREAD_FORMS: [(&[u8], &str, &str); 8] = [
    (b"PK\x03\x04", "a ZIP archive", UNPACK),
    (b"7z\xBC\xAF", "a 7z archive", UNPACK),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"\x1F\x8B\x08", "a gzip file", UNPACK),
    (b"ZISO", "a ZSO image", CONVERT),
    (b"DAX\0", "a DAX image", CONVERT),
    (b"JISO", "a JSO image", CONVERT),
    (b"\x7FPKG", "a store package", "Install it, and give its EBOOT.PBP."),
];

pub struct Disc {
    /// All of the image, as it is when unpacked. For a folder, its EBOOT.PBP or nothing.
    pub image: Blob,
    pub kind: Kind,
    pub compression: Option<&'static str>,
    /// Those in the image, in the order of their positions, and then the loose ones.
    pub files: Vec<File>,
    /// How many of them the image holds.
    in_image: usize,
    pub descriptions: Arc<Descriptions>,
    /// What stands in for the contents of some files, by their full paths.
    pub(super) replacements: BTreeMap<String, Blob>,
    /// The same, for files that can be read only so. A build stores these only if they are edited.
    pub(super) stand_ins: BTreeMap<String, Blob>,
    pub(super) layers: Layers,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Iso,
    Pbp,
    Folder,
    Executable,
    RamDump { address: RamAddress },
}

/// A file of the disc, or a member of an archive at any depth.
#[derive(Clone)]
pub struct File {
    pub path: String,
    pub content: Blob,
    /// What was taken off it to give `content`, outermost first.
    pub packings: Vec<Packing>,
    /// What it held, if it has been replaced.
    pub replaced: Option<Blob>,
    /// How many archives it lies in.
    pub(super) depth: usize,
    /// It is all that its parent holds, so descriptions of that apply.
    pub(super) is_whole_parent: bool,
}

impl File {
    pub fn is_dos_program(&self) -> bool {
        [".COM", ".EXE"].iter().any(|ending| self.path.to_uppercase().ends_with(ending))
    }

    pub fn new(path: impl Into<String>, content: Blob) -> Self {
        Self { path: path.into(), content, packings: Vec::new(), replaced: None, depth: 0, is_whole_parent: false }
    }

    pub fn size(&self) -> u64 {
        self.content.size()
    }

    /// Up to `size` bytes.
    pub fn read(&self, offset: FileOffset, size: u64) -> Result<Vec<u8>> {
        self.content.read(offset.0, size).map_err(|error| self.blame(error))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read(FileOffset(0), self.size())
    }

    pub fn blame(&self, error: Error) -> Error {
        error.about(&self.path)
    }

    /// The path that descriptions know it by.
    pub fn described_path(&self) -> &str {
        self.path.strip_suffix("/0").filter(|_| self.is_whole_parent).unwrap_or(&self.path)
    }
}

impl Disc {
    /// `is_of_game` chooses among the files of a folder, and those beside an EBOOT.PBP.
    pub fn open(path: &Path, is_of_game: &dyn Fn(&Path) -> bool) -> Result<Self> {
        let is_pbp = |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(PBP_NAME));
        if path.is_dir() {
            let mut entries = std::fs::read_dir(path).map_err(Error::file(path))?.flatten().map(|entry| entry.path());
            return match entries.find(|path| is_pbp(path) && path.is_file()) {
                Some(pbp) => Self::open(&pbp, is_of_game),
                None => {
                    Ok(Self::new(Blob::zeros(0), Kind::Folder, Vec::new()).with_loose(folder::files(path, is_of_game)?))
                }
            };
        }
        let file = std::fs::File::open(path).map_err(Error::file(path))?;
        let disc = Self::from_source(Box::new(file), &path.file_name().unwrap_or_default().to_string_lossy())?;
        match path.parent().filter(|folder| disc.kind == Kind::Pbp && is_pbp(path) && is_of_game(folder)) {
            Some(folder) => Ok(disc.with_loose(folder::files(folder, &|other| other != path && is_of_game(other))?)),
            None => Ok(disc),
        }
    }

    pub fn from_source(source: Box<dyn Source>, name: &str) -> Result<Self> {
        let container = Container::open(source)?;
        let compression = container.compression();
        let image = Blob::from(container);
        let size = image.size();
        let head = image.read(0, 4)?;
        let whole = vec![File::new(name, image.clone())];
        let (kind, files) = if head == b"\0PBP" {
            (Kind::Pbp, pbp::files(&image)?)
        } else if [&b"\x7FELF"[..], b"~PSP", b"~SCE"].contains(&&head[..]) {
            (Kind::Executable, whole)
        } else if iso::is_one(&image) {
            (Kind::Iso, iso::files(&image)?)
        } else if let Some((_, kind, advice)) = UNREAD_FORMS.iter().find(|(magic, ..)| head.starts_with(magic)) {
            return Err(error!(ImageInvalid, "{name} is {kind}, which is not opened as a game").then(*advice));
        } else if compression.is_none() && [24 << 20, 32 << 20, 56 << 20, 64 << 20].contains(&size) {
            let address = RamAddress(if size.is_power_of_two() { 0x0800_0000 } else { 0x0880_0000 });
            (Kind::RamDump { address }, whole)
        } else {
            bail!(
                ImageInvalid,
                "{name} ({size} bytes) is no disc, PBP or executable, nor a RAM dump of 24, 32, 56 or 64 MiB"
            );
        };
        Ok(Self { compression, ..Self::new(image, kind, files) })
    }

    fn new(image: Blob, kind: Kind, files: Vec<File>) -> Self {
        Self {
            image,
            kind,
            compression: None,
            in_image: files.len(),
            files,
            descriptions: Arc::default(),
            replacements: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            layers: Layers::default(),
        }
    }

    /// A loose file may have the name of one of the PBP's parts, and then goes by `./NAME`.
    fn with_loose(mut self, loose: Vec<File>) -> Self {
        for mut file in loose {
            if self.files[..self.in_image].iter().any(|part| part.path.eq_ignore_ascii_case(&file.path)) {
                file.path.insert_str(0, "./");
            }
            self.files.push(file);
        }
        self
    }

    /// A folder that holds only these files.
    pub fn of_files(files: Vec<File>) -> Self {
        Self::new(Blob::zeros(0), Kind::Folder, Vec::new()).with_loose(files)
    }

    pub fn with_descriptions(self, descriptions: Arc<Descriptions>) -> Self {
        Self { descriptions, layers: Layers::default(), ..self }
    }

    /// From now on the file reads as `content`, and a build stores that.
    pub fn replace(&mut self, path: &str, content: Blob) {
        self.replacements.insert(path.into(), content);
        self.layers.forget_below(path);
    }

    pub fn stand_in(&mut self, path: String, content: Blob) {
        self.stand_ins.insert(path, content);
    }

    pub fn loose_files(&self) -> &[File] {
        &self.files[self.in_image..]
    }

    pub fn format(&self) -> &'static str {
        self.compression.unwrap_or(match self.kind {
            Kind::Iso => "iso",
            Kind::Pbp => "pbp",
            Kind::Folder => "folder",
            Kind::Executable => "executable",
            Kind::RamDump { .. } => "ram",
        })
    }

    /// Where the image has these bytes, if it has them as they are.
    pub fn position(&self, content: &Blob) -> Option<DiscPosition> {
        content.slice(0..0).offset_in(&self.image.claimed(0, u64::MAX / 2)).map(DiscPosition)
    }

    /// The file that has this byte of the image, and the byte's offset in it.
    pub fn file_at(&self, position: DiscPosition) -> Option<(File, FileOffset)> {
        let stored = &self.files[..self.in_image];
        let start = |file: &File| self.position(&file.content).unwrap_or_default();
        let earlier = &stored[..stored.partition_point(|file| start(file) <= position)];
        let file = earlier.iter().rfind(|file| position - start(file) < file.size())?;
        Some((self.with_replacement(file.clone()), FileOffset(position - start(file))))
    }

    /// Fails if the image ends before its files do, as one does after a broken download or copy.
    pub fn check_whole(&self) -> Result<()> {
        let end = |file: &&File| self.position(&file.content).map(|start| start + file.size());
        let Some(last) = self.files[..self.in_image].iter().filter(|file| file.size() > 0).max_by_key(end) else {
            return Ok(());
        };
        if last.content.read(last.size() - 1, 1).is_err() {
            let error = error!(ImageInvalid, "the image is cut short: the end of {} is missing", last.path);
            return Err(error.then("Copy or dump the disc again."));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{DEMO_ISO, damaged};

    #[test]
    fn damaged_discs_are_refused_or_read_within_bounds() {
        let mut refused = 0;
        for hot in [0x8000..0x8100, 0xA000..0xA100, 0xA800..0xA900, 0xB000..0xB080, 0xC800..0xC880] {
            for copy in damaged(DEMO_ISO, hot, 100) {
                let read_all = |disc: Disc| disc.files.iter().try_for_each(|file| file.bytes().map(drop));
                if let Err(error) = Disc::from_source(Box::new(std::io::Cursor::new(copy)), "test").and_then(read_all) {
                    assert_eq!(error.code, crate::error::Code::ImageInvalid, "{error}");
                    refused += 1;
                }
            }
        }
        assert!(refused > 100);
    }
}
