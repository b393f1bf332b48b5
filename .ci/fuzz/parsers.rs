//! Gives bytes to the group of parsers that PARSER names. Any error will do, but not a panic or `INTERNAL`.

use crate::call::{Call, FOREGROUND};
use crate::error::{Code, Result};
use crate::font::Spec;
use crate::media::described::DescribedFile;
use crate::media::disc::{Disc, File};
use crate::media::pack::cache::Cache;
use crate::media::rebuild::Edits;
use crate::media::{image, propose};
use crate::memory::RamAddress;
use crate::picture::face::Face;
use crate::picture::{Canvas, Header, Kind, Layout, Picture};
use crate::project::Project;
use crate::psp::executable::Executable;
use crate::psp::revise::Revision;
use crate::text::{Encoding, Table};
use crate::translate::sheet::Sheet;
use std::sync::{Arc, LazyLock};

type Parser = fn(&[u8]) -> Result<()>;

const PARSERS: [(&str, Parser); 8] = [
    ("layers", layers),
    ("disc", disc),
    ("proposal", proposal),
    ("variant", variant),
    ("picture", picture),
    ("face", face),
    ("sheet", sheet),
    ("program", program),
];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static PROJECT: LazyLock<Arc<Project>> = LazyLock::new(|| Project::locate(Some(FOLDER.path())).unwrap().into());
static CHOSEN: LazyLock<Parser> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    let found = PARSERS.iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("set PARSER to one of {:?}", PARSERS.map(|(name, _)| name))).1
});

pub fn run(bytes: &[u8]) {
    if let Err(error) = CHOSEN(bytes) {
        assert!(error.code != Code::Internal, "{error}");
    }
}

/// A file, which may follow a description that begins with `files: FILE` and ends with a zero byte.
fn layers(bytes: &[u8]) -> Result<()> {
    let end = memchr::memchr(0, bytes).filter(|_| bytes.starts_with(b"files:"));
    let yaml = end.map(|end| String::from_utf8_lossy(&bytes[..end]));
    let descriptions = PROJECT.descriptions(yaml.as_deref().map(|yaml| ("fuzzed.yaml", yaml)))?;
    let file = File::new("FILE", bytes[end.map_or(0, |end| end + 1)..].to_vec().into());
    let mut disc = Disc::of_files(vec![file.clone()]).with_descriptions(descriptions.clone());
    for spec in Spec::all(&PROJECT, &descriptions)?.into_iter().chain(Spec::of_pgf(&file)) {
        spec.font(&PROJECT, &|name| disc.find_unpacked(name), None)?;
    }
    if let Some(described) = DescribedFile::open(&disc, &file, |_| Ok(None))? {
        let longer = described.texts().map(|(text, old)| (text.range.start, [old, b"AB"].concat())).collect();
        described.splice(&longer)?.apply(&file.content)?;
    }
    let (call, mut last) = (Call::new(FOREGROUND), String::new());
    disc.visit(&call, "", &mut |seen| seen.map(|(file, _)| last.clone_from(&file.path)))?;
    disc.replace(&last, vec![7; 600].into());
    disc.rebuild(&call, &Edits::new(), &Cache::new(FOLDER.path().join("packed"))).map(drop)
}

fn disc(bytes: &[u8]) -> Result<()> {
    let disc = Disc::from_source(Box::new(std::io::Cursor::new(bytes.to_vec())), "image")?;
    let changed = disc.files.last().map(|file| (file.path.clone(), vec![7; 5000].into())).into_iter().collect();
    let rebuild = if bytes.starts_with(b"\0PBP") { image::pbp::rebuild } else { image::iso::rebuild };
    rebuild(&disc.image, &changed).map(drop)
}

fn proposal(bytes: &[u8]) -> Result<()> {
    let encodings = [Encoding::Cp932, Encoding::Utf16Le];
    propose::layouts(&Call::new(FOREGROUND), bytes, bytes.len() as u64, &[], &encodings).map(drop)
}

/// A packed copy and an unpacked one. Each try searches thousands of variants, so keep `-max_len` small.
fn variant(bytes: &[u8]) -> Result<()> {
    let (packed, plain) = bytes.split_at(bytes.len() / 3);
    propose::compression(&Call::new(FOREGROUND), packed, plain).map(drop)
}

fn picture(bytes: &[u8]) -> Result<()> {
    let Some(kind) = Kind::of(bytes) else { return Ok(()) };
    let header = Header::read(kind, bytes).map_err(|why| why.error(kind))?;
    let mut canvas = Canvas::of_file(header, &Layout::default(), bytes.into())?;
    let Picture { width, height, .. } = canvas.picture();
    canvas.paint(&Picture::from_fn(width, height, |x, y| [x as u8, y as u8, 9, 255]), bytes.len() % 2 == 0)?;
    canvas.bytes().map(drop)
}

fn face(bytes: &[u8]) -> Result<()> {
    let face = Face::read("face", bytes.into())?;
    let pen = face.pen(16, bytes.len() % 2 == 0)?;
    ('A'..='z').filter_map(|character| pen.shape(character)).for_each(|shape| drop(shape.squeezed(8, 8)));
    Ok(())
}

/// As a character table, and as a sheet of any format.
fn sheet(bytes: &[u8]) -> Result<()> {
    if let Ok(table) = Table::parse("t.tbl", &String::from_utf8_lossy(bytes), &|name| PROJECT.encoding(name)) {
        let encoding = Encoding::Table(table.into());
        encoding.encode(&encoding.decode(bytes))?;
    }
    let path = FOLDER.path().join("sheet");
    std::fs::write(&path, bytes).unwrap();
    Sheet::load(&PROJECT, &path)?.to_bytes().map(drop)
}

fn program(bytes: &[u8]) -> Result<()> {
    let program = Executable::load(bytes, RamAddress(0x0880_4000))?;
    program.functions();
    let mut revision = Revision::default();
    revision.bytes.write(program.room_start(), b"new text");
    revision.apply(&program, bytes).map(drop)
}
