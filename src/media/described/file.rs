//! One file's text, as its description finds it.

use super::Description;
use super::texts::LONGEST;
use super::texts::{Speaker, Text, Texts};
use crate::error::{Result, excerpt};
use crate::media::Splice;
use crate::media::disc::{Disc, File};
use crate::text::{Encoding, guess, is_likely_text};
use std::collections::{BTreeMap, HashMap};

pub struct DescribedFile<'a> {
    pub description: &'a Description,
    pub encoding: Encoding,
    path: String,
    bytes: Vec<u8>,
    texts: Texts,
    by_start: HashMap<u64, usize>,
}

impl<'a> DescribedFile<'a> {
    /// `None` if no table or bytecode is described for it. `encoding` is given the name that the description has, and
    /// may leave the encoding to be guessed.
    pub fn open(
        disc: &'a Disc,
        file: &File,
        encoding: impl FnOnce(Option<&str>) -> Result<Option<Encoding>>,
    ) -> Result<Option<Self>> {
        let Some(description) = disc.descriptions.of_text(file)? else { return Ok(None) };
        let encoding = encoding(description.encoding.as_deref())?;
        let bytes = file.bytes()?;
        let mut texts = description.texts(&file.path, &bytes, encoding.as_ref().unwrap_or(&Encoding::Cp932))?;
        // Code would no longer find what had moved.
        if bytes.starts_with(b"MZ") || bytes.starts_with(b"\x7FELF") || file.path.to_uppercase().ends_with(".COM") {
            texts.pin_all();
        }
        let sample =
            |_: &Encoding| texts.texts.iter().take(1000).flat_map(|text| part(&bytes, text)).copied().collect();
        let encoding = encoding.unwrap_or_else(|| guess(sample));
        let by_start = texts.texts.iter().map(|text| text.range.start).zip(0..).collect();
        Ok(Some(Self { description, encoding, path: file.path.clone(), bytes, texts, by_start }))
    }

    pub fn texts(&self) -> impl Iterator<Item = (&Text, &[u8])> {
        self.texts.texts.iter().map(|text| (text, part(&self.bytes, text)))
    }

    pub fn text_at(&self, offset: u64) -> Option<(&Text, &[u8])> {
        let text = &self.texts.texts[*self.by_start.get(&offset)?];
        Some((text, part(&self.bytes, text)))
    }

    /// Empty if the description does not say.
    pub fn speaker(&self, text: &Text) -> String {
        match text.speaker {
            Some(Speaker::Number(number)) => self.description.speaker(number),
            Some(Speaker::Named(start)) => {
                self.text_at(start).map(|(_, name)| self.encoding.decode(name)).unwrap_or_default()
            }
            None => String::new(),
        }
    }

    /// What a translator can tell its use by.
    pub fn context(&self, text: &Text) -> String {
        match (self.description.text_kind(), text.column) {
            ("bytecode", _) => format!("op 0x{:02X}", text.label),
            (_, 0) => format!("record {}", text.label),
            (_, column) => format!("record {}, column {column}", text.label),
        }
    }

    /// The start of some text between a table's strings that is none of them.
    pub fn unreached_text(&self) -> Option<u64> {
        let pooled = self.texts.texts.iter().filter(|text| !text.referrers.is_empty());
        let mut taken: Vec<_> = pooled.map(|text| (text.whole.start as usize, text.whole.end as usize)).collect();
        taken.sort_unstable();
        let gaps = taken.windows(2).filter_map(|pair| Some((pair[0].1, self.bytes.get(pair[0].1..pair[1].0)?)));
        let mut texts = gaps.filter(|(_, gap)| {
            gap.iter().filter(|byte| **byte != 0).count() >= 6 && is_likely_text(&self.encoding, gap)
        });
        texts.next().filter(|_| self.description.text_kind() == "table").map(|(start, _)| start as u64)
    }

    /// The edits that give these texts, which are by the offsets of the old ones. Unless none can move, they have been read back.
    pub fn splice(&self, new: &BTreeMap<u64, Vec<u8>>) -> Result<Splice> {
        if let Some((offset, text)) = new.iter().find(|(_, text)| text.len() >= LONGEST) {
            let (path, size) = (&self.path, text.len());
            bail!(TextOverflow, "{path}: the text at 0x{offset:X} has {size} bytes, and must have under {LONGEST}");
        }
        let splice = self.texts.splice(&self.bytes, new).map_err(|error| error.about(&self.path))?;
        // The game finds each by its place, where a walk through the file would stumble on the padding.
        if self.texts.is_pinned {
            return Ok(splice);
        }
        let bytes = splice.apply(&self.bytes.clone().into())?.bytes()?;
        let found = self.description.texts(&self.path, &bytes, &self.encoding);
        let wanted =
            self.texts().map(|(text, old)| (text.range.start, new.get(&text.range.start).map_or(old, Vec::as_slice)));
        let read_back = found.iter().flat_map(|found| &found.texts).map(|text| Some(part(&bytes, text)));
        let mut wrong =
            wanted.zip(read_back.chain(std::iter::repeat(None))).filter(|((_, wanted), got)| Some(*wanted) != *got);
        let Some(((offset, _), _)) = wrong.next() else { return Ok(splice) };
        let ended = new.iter().find(|(_, text)| self.encoding.split_string(text).1.is_some());
        Err(match ended {
            Some((offset, text)) => {
                let text = excerpt(&self.encoding.decode(text), 40);
                error!(TextUnencodable, "{}+0x{offset:X}: {text:?} holds the code that ends a string", self.path)
                    .then("If that is a control code's argument, declare the code in a table.")
            }
            None => {
                error!(VerifyMismatch, "{}+0x{offset:X} does not read back once the file is laid out anew", self.path)
                    .then(format!("Correct {}.", self.description.source.name))
            }
        })
    }
}

fn part<'a>(bytes: &'a [u8], text: &Text) -> &'a [u8] {
    &bytes[text.range.start as usize..text.range.end as usize]
}
