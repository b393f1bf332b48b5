//! Names, comments and references that the user keeps: one sorted text file for each game.

use super::{Project, files};
use crate::error::Result;
use crate::memory::{ModuleOffset, RamAddress};
use crate::psp::executable::Executable;
use crate::psp::layout::{Layout, canonical};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const HEADER: &str = "# emuprobe symbols, version ";
const VERSION: &str = "1";

/// A place that stays the same when its module loads elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Anchor {
    /// Empty outside any module, where the offset is the address.
    pub module: String,
    pub offset: ModuleOffset,
}

impl Anchor {
    pub fn new(layout: &Layout, address: RamAddress) -> Self {
        let module = layout.module(address);
        Self {
            module: module.map(|it| it.name.clone()).unwrap_or_default(),
            offset: ModuleOffset(canonical(address) - module.map(|it| it.address).unwrap_or_default()),
        }
    }

    /// `None` if it is in another module, or in none.
    pub fn in_program(&self, program: &Executable) -> Option<RamAddress> {
        (self.module == program.name).then(|| program.memory.address.0.checked_add(self.offset.0).map(RamAddress))?
    }

    /// The same, where one that is in no module stands for its address.
    pub fn beside_program(&self, program: &Executable) -> Option<RamAddress> {
        if self.module.is_empty() { Some(RamAddress(self.offset.0)) } else { self.in_program(program) }
    }

    /// `None` while the module is not loaded.
    pub fn address(&self, layout: &Layout) -> Option<RamAddress> {
        let loaded = || layout.modules.iter().find(|module| module.name == self.module).map(|module| module.address);
        let base = if self.module.is_empty() { RamAddress(0) } else { loaded()? };
        base.0.checked_add(self.offset.0).map(RamAddress)
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}0x{:08X}", self.module, if self.module.is_empty() { "" } else { ":" }, self.offset)
    }
}

impl From<Anchor> for String {
    fn from(anchor: Anchor) -> Self {
        anchor.to_string()
    }
}

impl TryFrom<String> for Anchor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (module, offset) = text.rsplit_once(':').unwrap_or(("", &text));
        let offset =
            crate::bytes::without_0x(offset).and_then(|hex| u32::from_str_radix(hex, 16).ok()).map(ModuleOffset);
        Ok(Self {
            module: module.into(),
            offset: offset.ok_or(format!("`{text}` is not module:0x1234 or 0x08804000"))?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    Name(String),
    Comment(String),
    /// To the place that this one refers to in a way that no search finds.
    Link(LinkKind, Anchor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum LinkKind {
    /// Of no stated kind.
    Reference,
    Call,
    Jump,
    Data,
    Other,
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || "_.$@".contains(character)
}

pub type Symbols = BTreeSet<(Anchor, Note)>;

/// Takes the place of that place's names or comment, and of the same name anywhere.
pub fn set(symbols: &mut Symbols, anchor: &Anchor, note: Note) {
    if let (Note::Comment(new), Some((_, Note::Comment(old)))) =
        (&note, symbols.iter().find(|(place, old)| place == anchor && matches!(old, Note::Comment(_))))
        && new.is_empty()
    {
        crate::call::notice(format!("An empty `comment` erases. It was {old:?}."));
    }
    symbols.retain(|(place, old)| match (old, &note) {
        (Note::Name(old), Note::Name(new)) => place != anchor && old != new,
        (Note::Comment(_), Note::Comment(_)) => place != anchor,
        _ => true,
    });
    if note != Note::Comment(String::new()) {
        symbols.insert((anchor.clone(), note));
    }
}

/// The last file that was parsed, with its text.
pub(super) type Cache = Mutex<(String, Arc<Symbols>)>;

impl Project {
    pub fn symbols_file(&self, game: &str) -> PathBuf {
        self.folder("symbols").join(format!("{}.txt", files::safe_name(game)))
    }

    pub fn symbols(&self, game: &str) -> Result<Arc<Symbols>> {
        let path = self.symbols_file(game);
        let text = self.read_text(&path)?.unwrap_or_default();
        let mut cache = self.symbol_cache.lock();
        if cache.0 != text {
            let symbols = parse(&path, &text)?;
            *cache = (text, Arc::new(symbols));
        }
        Ok(cache.1.clone())
    }

    /// Locks, reads again, changes and swaps the file, so that several servers lose nothing of each other's.
    pub fn edit_symbols<T>(&self, game: &str, edit: impl FnOnce(&mut Symbols) -> Result<T>) -> Result<T> {
        let path = self.symbols_file(game);
        let _lock = files::lock(&path)?;
        let mut symbols = Symbols::clone(&*self.symbols(game)?);
        let result = edit(&mut symbols)?;
        let line = |(anchor, note): &(Anchor, Note)| match note {
            Note::Name(name) => format!("{anchor}\tname\t{name}\n"),
            Note::Comment(text) => format!("{anchor}\tcomment\t{}\n", serde_json::Value::from(text.as_str())),
            Note::Link(kind, target) => format!("{anchor}\t{kind}\t{target}\n"),
        };
        let text = format!("{HEADER}{VERSION}\n{}", symbols.iter().map(line).collect::<String>());
        files::check_readable_size("the file of symbols", text.len())?;
        files::replace(&path, text.as_bytes())?;
        Ok(result)
    }
}

fn parse(path: &Path, source: &str) -> Result<Symbols> {
    let mut symbols = Symbols::new();
    for (line, number) in source.lines().map(str::trim_end).zip(1..).filter(|(line, _)| !line.is_empty()) {
        match line.strip_prefix(HEADER) {
            Some(VERSION) => {}
            Some(other) => return Err(files::newer_format(path, other)),
            None => drop(symbols.insert(
                parse_line(line).map_err(|why| error!(ConfigInvalid, "{} line {number}: {why}", path.display()))?,
            )),
        }
    }
    Ok(symbols)
}

fn parse_line(line: &str) -> Result<(Anchor, Note), String> {
    let (place, note) = match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
        [place, "name", name] => (place, Note::Name(name.into())),
        [place, "comment", quoted] => (place, Note::Comment(serde_json::from_str(quoted).unwrap_or(quoted.into()))),
        [place, kind, target] if let Ok(kind) = kind.parse() => {
            (place, Note::Link(kind, target.to_owned().try_into()?))
        }
        _ => return Err("a line is a place, then name, comment or reference, then the value, with tabs between".into()),
    };
    Ok((place.to_owned().try_into()?, note))
}
