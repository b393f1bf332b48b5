//! One translation, measured against the line that it replaces.

use super::Space;
use super::original::Original;
use super::sheet::Entry;
use crate::error::Result;
use crate::memory::Position;
use crate::patch::{Draft, LineId};
use crate::text::Encoding;

/// How many of a line's earlier translations a running game is checked for.
const DRAFTS_LOOKED_FOR: usize = 16;

pub struct Encodings {
    pub original: Encoding,
    pub new: Encoding,
    /// Nobody has named that of the translations.
    pub is_guessed: bool,
}

/// A line's own place, with its earlier translations taken back.
pub struct Home<A> {
    pub address: A,
    pub id: LineId,
    /// The translation that the journal has for it.
    pub draft: Option<Draft>,
    /// The game's text, where other lines may have taken its place since it moved.
    remembered_text: Option<Vec<u8>>,
    /// What was put back: the address and size of each part.
    pub taken_back: Vec<(A, usize)>,
}

impl<A: Position> Home<A> {
    /// A translation stands for its line, also where it was moved to.
    pub fn of<S: Space<Address = A>>(original: &mut Original<S>, entry: &Entry) -> Result<Self> {
        let given = original.space.resolve(&entry.place)?;
        original.space.read(given, 1)?;
        let mut address = line_translated_at(original, given)?.unwrap_or(given);
        if address != given && !original.drafts.standing(&LineId::at(&original.space.site(given)?)).is_empty() {
            // A sheet always names a line by its own place.
            if entry.text.is_empty() {
                let error =
                    error!(ArgsInvalid, "{given} is one line's own place, and holds the line from {address} now");
                return Err(error.then("Revise either through a sheet."));
            }
            address = given;
        }
        let id = LineId::at(&original.space.site(address)?);
        let mut home = Self { address, id, draft: None, remembered_text: None, taken_back: Vec::new() };

        // Another session or a merge may have revised the line since this game was written to.
        let drafts = original.drafts;
        let mut held = None;
        for earlier in drafts.history(&home.id).take(DRAFTS_LOOKED_FOR) {
            if original.holds(earlier)? {
                home.taken_back = original.take_back(earlier)?;
                home.remembered_text = earlier.moved_from.as_deref().map(Vec::from);
                held = Some(earlier);
                break;
            }
        }
        for standing in drafts.standing(&home.id) {
            let text = standing.original_text().unwrap_or_default();
            let is_held = held == Some(standing) || home.remembered_text.as_deref() == Some(text);
            if text.is_empty() || is_held || original.read(address, text.len())? == text {
                home.taken_back.extend(original.take_back(standing)?);
                home.draft = Some(standing.clone());
            }
        }
        home.taken_back.sort_unstable();
        home.taken_back.dedup();
        Ok(home)
    }
}

/// The address of the line whose translation starts at `address` and is there now.
pub fn line_translated_at<S: Space>(original: &mut Original<S>, address: S::Address) -> Result<Option<S::Address>> {
    let site = original.space.site(address)?;
    let Some((_, draft)) = original.drafts.taken(&site, 1).next() else { return Ok(None) };
    let is_here = original.address_of(&draft.text) == Some(address)
        && original.space.read(address, draft.text.new.len())? == *draft.text.new;
    Ok(original.space.find(draft.id.place.as_ref(), draft.id.source.as_ref()).filter(|_| is_here))
}

pub struct Line<A> {
    pub home: Home<A>,
    /// The game's text and the translation, each with its terminator.
    pub original: Vec<u8>,
    pub stored: Vec<u8>,
    terminator_size: usize,
}

impl<A: Position> Line<A> {
    pub fn measure<S: Space<Address = A>>(
        original: &mut Original<S>,
        home: Home<A>,
        entry: &Entry,
        encodings: &Encodings,
        force: bool,
    ) -> Result<Self> {
        let old_encoding = &encodings.original;
        let bytes = match &home.remembered_text {
            Some(text) => text.clone(),
            None => original.read_string(home.address, old_encoding)?,
        };
        let old_encoding = &old_encoding.as_dumped(&entry.text, old_encoding.split_string(&bytes).0);
        let (old, Some(terminator)) = old_encoding.split_string(&bytes) else {
            bail!(ArgsInvalid, "the string at {} has no terminator in {}", home.address, old_encoding.name())
        };
        if let Some(label) = old_encoding.unmarked_end(old).filter(|_| !force) {
            let error = error!(ArgsInvalid, "the string at {} runs on past {label}, which may end it", home.address);
            return Err(error.then("Mark the end in the table, or give force."));
        }
        let drafts = original.drafts.history(&home.id);
        let original = [old, terminator].concat();
        // A dump that was made later knows the line by one of its translations.
        let translations = drafts.filter(|draft| draft.original_text().is_none_or(|text| text == original));
        let mut known = std::iter::once(old).chain(translations.map(|it| old_encoding.split_string(&it.text.new).0));
        let dumped = (!entry.text.is_empty() && !force).then(|| old_encoding.encode(&entry.text)).transpose()?;
        if dumped.is_some_and(|dumped| !known.any(|text| text == dumped)) {
            return Err(entry.mismatch(&old_encoding.decode(old)));
        }
        let is_same_encoding = old_encoding.name() == encodings.new.name();
        let terminator = if is_same_encoding { terminator.to_vec() } else { encodings.new.terminator() };
        let terminator_size = terminator.len().min(original.len());
        let new_encoding = if is_same_encoding { old_encoding } else { &encodings.new };
        let stored = [new_encoding.encode_line(&entry.translation)?, terminator].concat();
        Ok(Self { home, original, stored, terminator_size })
    }

    /// Where the user names a place that holds nothing, the text takes as many of its zeros as it needs.
    pub fn take_empty_space<S: Space<Address = A>>(&mut self, original: &mut Original<S>) -> Result<()> {
        // The first zero after some text ends that text.
        let start = self.address().before(1).unwrap_or(self.address());
        let size = self.address().since(start) + self.stored.len();
        if self.budget() == 0 && original.read_if_there(start, size)? == vec![0; size] {
            self.original = vec![0; self.stored.len()];
        }
        Ok(())
    }

    pub fn terminator(&self) -> &[u8] {
        &self.stored[self.size()..]
    }

    pub fn slot(&self) -> std::ops::Range<A> {
        self.address().span(self.original.len())
    }

    pub fn address(&self) -> A {
        self.home.address
    }

    pub fn fits(&self) -> bool {
        self.stored.len() <= self.original.len()
    }

    /// Without the terminator, like the budget.
    pub fn size(&self) -> usize {
        self.stored.len() - self.terminator_size
    }

    pub fn budget(&self) -> usize {
        self.original.len() - self.terminator_size
    }

    /// The draft that was moved out of this line's place.
    pub fn moved_draft(&self) -> Option<&Draft> {
        self.home.draft.as_ref().filter(|draft| draft.is_moved)
    }
}
