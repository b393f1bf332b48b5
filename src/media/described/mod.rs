//! A game's private formats, as its project describes them. schema/formats/description.yaml explains each setting.

mod archive;
mod bytecode;
mod compression;
mod file;
mod operand;
pub mod survey;
mod table;
pub mod texts;

pub use file::DescribedFile;

use super::archive::Archive;
use super::disc::{Disc, File};
use super::pack::{Codec, External};
use crate::bytes::{from_hex, parse_integer, without_0x};
use crate::error::{Error, Result};
use crate::text::Encoding;
use globset::{GlobBuilder, GlobSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::sync::Arc;
use texts::Texts;

#[derive(Default)]
pub struct Descriptions(pub Vec<Description>);

pub struct Description {
    pub source: Arc<Source>,
    pub patterns: Vec<String>,
    /// For the sections that other layers read.
    document: Value,
    pub files: GlobSet,
    pub encoding: Option<String>,
    compression: Option<Layer<Codec>>,
    archive: Option<Layer<Arc<archive::Layout>>>,
    text: Option<Layer<TextLayout>>,
}

/// It applies only to files that begin with its magic.
struct Layer<T> {
    magic: Vec<u8>,
    layout: T,
}

enum TextLayout {
    Table(table::Layout),
    Bytecode(bytecode::Layout),
}

/// A description's file, for messages.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// The line on which the last of these nested keys stands, or else the nearest outer one.
    fn line(&self, keys: &[&str]) -> usize {
        let lines: Vec<&str> = self.text.lines().map(|line| line.split('#').next().unwrap_or_default()).collect();
        let has = |line: &str, key: &str| {
            let mut names = line.split(':').rev().skip(1).filter_map(|before| before.rsplit([' ', '{', ',']).next());
            names.any(|name| {
                let name = name.trim_matches(['"', '\'']);
                name == key || parse_integer(key).is_some_and(|number| parse_integer(name) == Some(number))
            })
        };
        1 + keys.iter().fold(0, |from, key| from + lines[from..].iter().position(|line| has(line, key)).unwrap_or(0))
    }

    pub fn wrong(&self, keys: &[&str], why: impl std::fmt::Display) -> Error {
        error!(ConfigInvalid, "{} line {}: {why}", self.name, self.line(keys))
    }
}

/// Where a file stops agreeing with its description.
struct Misfit {
    keys: Vec<String>,
    byte: u64,
    why: String,
}

impl Misfit {
    fn new(key: &str, byte: u64, why: impl Into<String>) -> Self {
        Self { keys: key.split('.').map(String::from).collect(), byte, why: why.into() }
    }

    fn explain(self, source: &Source, path: &str) -> Error {
        let Self { keys, byte, why } = self;
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        source.wrong(&keys, format!("{path} does not fit at byte 0x{byte:X}: {why}")).then("Correct the description.")
    }
}

fn one<T: From<u8>>() -> T {
    1.into()
}

/// Takes one value in place of a list of them.
fn one_or_more<'de, D: Deserializer<'de>, T: DeserializeOwned>(given: D) -> Result<Vec<T>, D::Error> {
    let items = match Value::deserialize(given)? {
        Value::Array(items) => items,
        one => vec![one],
    };
    items.into_iter().map(|item| T::deserialize(item).map_err(serde::de::Error::custom)).collect()
}

fn optional_list<'de, D: Deserializer<'de>, T: DeserializeOwned>(given: D) -> Result<Option<Vec<T>>, D::Error> {
    one_or_more(given).map(Some)
}

impl Description {
    /// `document` has been checked against the schema. `script` gives the program that a name stands for.
    pub fn new(source: Source, document: &Value, script: &dyn Fn(&str) -> Result<Arc<dyn External>>) -> Result<Self> {
        let source = Arc::new(source);
        let patterns: Vec<String> = one_or_more(&document["files"]).map_err(|error| source.wrong(&["files"], error))?;
        let glob = |pattern: &String| {
            let pattern = format!("**/{}", super::nested::plain_path(pattern));
            GlobBuilder::new(&pattern).case_insensitive(true).literal_separator(true).build()
        };
        let files = patterns.iter().map(glob).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        let files = files.map_err(|error| source.wrong(&["files"], error))?;
        let compression = section::<compression::Settings>(&source, document, "compression")?;
        let compression =
            compression.map(|it| it.try_map(|it| it.codec(&source, &["compression"], script))).transpose()?;
        let archive = section::<archive::Settings>(&source, document, "archive")?;
        let archive = archive.map(|it| it.try_map(|it| it.checked(&source, script).map(Arc::new))).transpose()?;
        let table = section(&source, document, "table")?.map(|it| it.try_map(|it| Ok(TextLayout::Table(it))));
        let bytecode = section(&source, document, "bytecode")?.map(|it| it.try_map(|it| Ok(TextLayout::Bytecode(it))));
        let text = table.or(bytecode).transpose()?;
        Ok(Self {
            encoding: document["encoding"].as_str().map(String::from),
            document: document.clone(),
            source,
            patterns,
            files,
            compression,
            archive,
            text,
        })
    }

    pub fn names(&self, file: &File) -> bool {
        self.files.is_match(file.described_path()) || self.files.is_match(&file.path)
    }

    /// That of its file, without the folder and the extension.
    pub fn name(&self) -> &str {
        let name = self.source.name.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub fn has_layers(&self) -> bool {
        self.compression.is_some() || self.archive.is_some() || self.text.is_some()
    }

    pub fn has_layers_alone(&self) -> bool {
        self.document["font"].is_null() && self.document["box"].is_null()
    }

    pub fn section<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(section(&self.source, &self.document, key)?.map(|layer| layer.layout))
    }

    /// The name that `speakers` has for this number, or else the number.
    pub fn speaker(&self, number: u64) -> String {
        let mut known = self.document["speakers"].as_object().into_iter().flatten();
        let found = known.find(|(key, _)| parse_integer(key) == Some(number as i64));
        found.and_then(|(_, name)| name.as_str()).map_or(number.to_string(), String::from)
    }

    /// The text in `bytes`, which are the contents of the file at `path`.
    pub fn texts(&self, path: &str, bytes: &[u8], encoding: &Encoding) -> Result<Texts> {
        let texts = match self.text.as_ref().map(|layer| &layer.layout) {
            Some(TextLayout::Table(layout)) => layout.read(bytes, encoding),
            Some(TextLayout::Bytecode(layout)) => layout.read(bytes, encoding),
            None => Ok(Texts::default()),
        };
        texts.map_err(|misfit| misfit.explain(&self.source, path))
    }

    pub fn text_kind(&self) -> &'static str {
        if matches!(self.text, Some(Layer { layout: TextLayout::Bytecode(_), .. })) { "bytecode" } else { "table" }
    }
}

impl<T> Layer<T> {
    fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Result<Layer<U>> {
        Ok(Layer { magic: self.magic, layout: convert(self.layout)? })
    }
}

fn section<T: DeserializeOwned>(source: &Source, document: &Value, key: &str) -> Result<Option<Layer<T>>> {
    let Some(mut settings) = document[key].as_object().cloned() else { return Ok(None) };
    let magic = settings.remove("magic").unwrap_or_default();
    let magic = magic.as_str().unwrap_or_default();
    let magic = without_0x(magic).map_or(Some(magic.into()), |_| from_hex(magic));
    let magic = magic
        .ok_or_else(|| source.wrong(&[key, "magic"], "a magic that begins with 0x must be pairs of hex digits"))?;
    let layout = serde_path_to_error::deserialize(Value::Object(settings)).map_err(|error| {
        let path = error.path().to_string();
        let keys: Vec<_> = std::iter::once(key).chain(path.split(['.', '['])).collect();
        source.wrong(&keys, error.inner())
    })?;
    Ok(Some(Layer { magic, layout }))
}

impl Descriptions {
    /// The one description that has this kind of layer for the file.
    fn only<'a, T>(
        &'a self,
        file: &File,
        layer: impl Fn(&'a Description) -> &'a Option<Layer<T>>,
    ) -> Result<Option<(&'a Description, &'a T)>> {
        let mut found: Option<(&Description, &T)> = None;
        for description in self.0.iter().filter(|it| layer(it).is_some() && it.names(file)) {
            let Some(Layer { magic, layout }) = layer(description) else { continue };
            if file.size() == 0 || file.content.read(0, magic.len() as u64)? != *magic {
                continue;
            }
            if let Some((earlier, _)) = found.replace((description, layout)) {
                let why = format!("{} describes {} too", earlier.source.name, file.path);
                return Err(description.source.wrong(&["files"], why).then("Narrow `files`, or give each a `magic`."));
            }
        }
        Ok(found)
    }

    pub(super) fn compression(&self, file: &File) -> Result<Option<Codec>> {
        Ok(self.only(file, |it| &it.compression)?.map(|(_, codec)| codec.clone()))
    }

    /// Says which description a failure to unpack this file comes from.
    pub(super) fn blame_compression(&self, file: &File, error: Error) -> Error {
        match self.only(file, |it| &it.compression) {
            Ok(Some((description, _))) if error.code == crate::error::Code::ImageInvalid => {
                let why = format!("{} does not fit: {}", file.path, error.cause);
                description.source.wrong(&["compression"], why).then("Correct the description.")
            }
            _ => error,
        }
    }

    pub(super) fn archive(&self, disc: &Disc, file: &File) -> Result<Option<Box<dyn Archive>>> {
        let Some((description, layout)) = self.only(file, |it| &it.archive)? else { return Ok(None) };
        Ok(Some(Box::new(archive::Described::open(layout.clone(), &description.source, disc, file)?)))
    }

    /// The names of those that have a layer for the file.
    fn applying(&self, file: &File) -> Result<Vec<&str>> {
        let mut all = vec![self.only(file, |it| &it.archive)?.map(|(it, _)| it), self.of_text(file)?];
        for packing in &file.packings {
            let mut packed = file.clone();
            packed.content = packing.packed.clone();
            all.push(self.only(&packed, |it| &it.compression)?.map(|(it, _)| it));
        }
        Ok(all.into_iter().flatten().map(|it| it.source.name.as_str()).collect())
    }

    /// The description of the file's table or bytecode.
    pub fn of_text(&self, file: &File) -> Result<Option<&Description>> {
        Ok(self.only(file, |it| &it.text)?.map(|(description, _)| description))
    }
}
