//! Works out which glyphs a translation needs and which it has no use for, and gives each new one a code and a cell.
//!
//! A character keeps the code that it was once given, since saved games may hold it.

use super::additions::Additions;
use super::codes::{Span, character, own_bytes};
use super::groups::regroup;
use super::stored::{Entry, Stored};
use super::{Files, Spec};
use crate::bytes::{from_hex, to_hex};
use crate::error::Result;
use crate::project::{Project, files};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// The ASCII signs that are given up last, and only if no line has them. A game may print any letter or digit.
const RARE_SIGNS: &str = "`~^|_@#$&*<>[]{}+=";

#[derive(Default)]
pub struct Needs {
    /// The characters of the translations that this font draws.
    pub drawn: BTreeSet<char>,
    /// Those of all translations, since fonts share their codes.
    pub anywhere: BTreeSet<char>,
    /// The codes that untranslated lines have, or that translations spell out.
    pub kept: HashSet<Vec<u8>>,
}

#[derive(Default)]
pub struct Wishes {
    /// To be drawn whatever the translation needs. Without them, what it lacks is drawn.
    pub characters: Option<String>,
    pub face: Option<String>,
    pub size: Option<u32>,
    pub baseline: Option<i32>,
    pub outline: bool,
    pub wide: Option<bool>,
}

pub struct Fitting {
    pub additions: Additions,
    table: String,
    /// What the face lacks too.
    pub still_lacks: String,
    pub squeezed: String,
    /// The game's own characters whose glyphs have made way.
    pub given_up: String,
    /// How many more glyphs could be added.
    pub spare: usize,
    /// The font had no code of one byte before.
    pub is_first_single_byte: bool,
}

pub(super) fn full_width(character: char) -> Option<char> {
    match character {
        ' ' => Some('\u{3000}'),
        '!'..='~' => char::from_u32(u32::from(character) + 0xFEE0),
        _ => None,
    }
}

struct Planner<'a, 'b> {
    font: &'a Stored<'b>,
    entries: HashMap<&'a [u8], &'a Entry>,
    /// The characters whose bytes are not those of the game's encoding.
    codes: BTreeMap<char, Vec<u8>>,
    in_use: HashSet<Vec<u8>>,
    is_wide: bool,
}

impl Planner<'_, '_> {
    fn own(&self, character: char) -> Option<Vec<u8>> {
        own_bytes(&self.font.spec.encoding, character)
    }

    fn has(&self, bytes: &[u8]) -> bool {
        let is_given_space = self.font.spec.settings.space.is_some() && self.own(' ').as_deref() == Some(bytes);
        is_given_space || self.entries.get(bytes).is_some_and(|entry| self.font.is_drawn(entry))
    }

    fn can_list(&self, bytes: &[u8]) -> bool {
        let (spec, list) = (self.font.spec, self.font.spec.settings.list.as_ref());
        list.zip(spec.code_of(bytes)).is_some_and(|(list, code)| list.code.encode(code.into()).is_some())
    }

    /// Its own bytes, if text may have them.
    fn usable(&self, character: char) -> Option<Vec<u8>> {
        self.own(character).filter(|bytes| !self.is_wide || bytes.len() > 1)
    }

    fn twin(&self, character: char) -> Option<Vec<u8>> {
        self.own(full_width(character)?).filter(|bytes| self.has(bytes))
    }

    /// Whether the game's own glyphs serve for it. A fixed-width font's full-width letter does.
    fn is_served(&self, character: char) -> bool {
        let is_fixed = |bytes: &Vec<u8>| self.font.cells[self.entries[&bytes[..]].cell].width.is_none();
        let can_be_added =
            self.usable(character).is_some_and(|it| self.entries.contains_key(&it[..]) || self.can_list(&it));
        self.usable(character).is_some_and(|it| self.has(&it))
            || !can_be_added && self.twin(character).is_some_and(|it| is_fixed(&it))
    }

    /// The entries that may make way, the least missed last.
    fn spare(&self) -> Vec<Vec<u8>> {
        let (font, spec) = (self.font, self.font.spec);
        let mut sharers = vec![0; font.cells.len()];
        font.entries.iter().for_each(|entry| sharers[entry.cell] += 1);
        let rank = |entry: &Entry| {
            let is_blank = font.ink.is_blank(&font.cells[entry.cell].picture);
            match character(&spec.encoding, &entry.bytes) {
                _ if !spec.settings.spare.is_empty() => spec
                    .settings
                    .spare
                    .iter()
                    .any(|Span(span)| span.contains(&entry.code))
                    .then_some(u8::from(!is_blank)),
                Some(own) if own.is_whitespace() || own.is_ascii_alphanumeric() => None,
                Some(own) if own.is_ascii() => RARE_SIGNS.contains(own).then_some(3),
                _ if is_blank => (entry.code > 0x7F && entry.code & 0xFF != 0xFF).then_some(0),
                Some('\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}') => Some(1),
                Some(own) if own.is_alphabetic() && !('\u{FF01}'..='\u{FF5E}').contains(&own) => Some(2),
                // Punctuation, and what may be the picture of a button.
                _ => None,
            }
        };
        let is_free = |entry: &&Entry| {
            sharers[entry.cell] == 1
                && !self.in_use.contains(&entry.bytes)
                && (!self.is_wide || entry.bytes.len() > 1)
                && spec.encoding.is_one_code(&entry.bytes)
                && spec.encoding.control_arguments(&entry.bytes).is_none()
        };
        // Encodings put their rarest characters last.
        let ranked = self
            .entries
            .values()
            .copied()
            .filter(is_free)
            .filter_map(|it| Some((Reverse(rank(it)?), it.code, &it.bytes)));
        BTreeSet::from_iter(ranked).into_iter().map(|(.., bytes)| bytes.clone()).collect()
    }

    /// Codes that a list does not have yet, and that nothing else will want.
    fn fresh(&self) -> impl Iterator<Item = Vec<u8>> {
        let spec = self.font.spec;
        let is_rare = |bytes: &Vec<u8>| match character(&spec.encoding, bytes) {
            _ if matches!(spec.encoding, crate::text::Encoding::Ascii) => bytes.len() == 1,
            own => own.is_some_and(|own| ('\u{4E00}'..='\u{9FFF}').contains(&own)),
        };
        // Many games know no first byte above these.
        let doubles = (0x100..0xA000).rev().chain((0xA000..0xEB00).rev());
        let codes = (0x80..0xFF).chain(doubles).filter(|_| spec.settings.list.is_some());
        let unlisted = codes.filter_map(|code| spec.bytes_of(code)).filter(|it| !self.entries.contains_key(&it[..]));
        unlisted.filter(move |bytes| is_rare(bytes) && !self.in_use.contains(bytes) && self.can_list(bytes))
    }

    /// Gives each character its bytes. Returns the entries that a list drops, and how many more glyphs would fit.
    fn place(&mut self, characters: &BTreeSet<char>) -> Result<(Vec<Vec<u8>>, usize)> {
        let mut homeless = Vec::new();
        let mut unlisted = 0;
        for character in characters {
            let can_have = |bytes: &Vec<u8>| self.entries.contains_key(&bytes[..]) || self.can_list(bytes);
            let is_unused = |bytes: &Vec<u8>| !self.in_use.contains(bytes);
            let own = self.usable(*character).filter(can_have).or_else(|| self.twin(*character).filter(is_unused));
            let Some(bytes) = self.codes.get(character).cloned().filter(can_have).or(own) else {
                homeless.push(*character);
                continue;
            };
            unlisted += usize::from(!self.entries.contains_key(&bytes[..]));
            self.assign(*character, bytes);
        }
        let (mut spare, room) = (self.spare(), self.font.room - self.font.entries.len());
        let mut fresh: Vec<_> = self.fresh().take(room.saturating_sub(unlisted).min(homeless.len())).collect();
        let (needed, available) = (homeless.len() + unlisted, spare.len() + room.min(unlisted) + fresh.len());
        if needed > available {
            let error = error!(
                TextUnencodable,
                "{needed} glyphs are to be added to {}, which has room for {available}", self.font.spec.name
            );
            return Err(error.then(
                "Translate more lines so that their glyphs fall free, or widen `spare` or `room` in its description.",
            ));
        }
        let left = spare.len() + room - needed;
        fresh.reverse();
        for character in homeless {
            let bytes = fresh.pop().or_else(|| spare.pop()).unwrap_or_default();
            self.assign(character, bytes);
        }
        Ok((spare.into_iter().rev().take(unlisted.saturating_sub(room)).collect(), left))
    }

    fn assign(&mut self, character: char, bytes: Vec<u8>) {
        self.in_use.insert(bytes.clone());
        match self.own(character) == Some(bytes.clone()) {
            true => self.codes.remove(&character),
            false => self.codes.insert(character, bytes),
        };
    }
}

impl Spec {
    /// `table` is the name that the new encoding is to have. Nothing is written until `Fitting::save`.
    pub fn fit(
        &self,
        (project, files): (&Project, Files),
        (earlier, table): (Option<&Additions>, &str),
        needs: &Needs,
        wishes: &Wishes,
    ) -> Result<Fitting> {
        if self.pgf(project, files)?.is_some() {
            return Err(error!(ArgsInvalid, "{} is a PGF, which is read and not changed", self.name)
                .then("Keep to its characters."));
        }
        let mut font = Stored::read(self, files)?;
        let mut additions = earlier.cloned().unwrap_or_default();
        let is_wide = wishes.wide.unwrap_or(additions.wide);
        let entries = font.entries.iter().rev().map(|entry| (&entry.bytes[..], entry)).collect();
        let mut planner = Planner { font: &font, entries, codes: BTreeMap::new(), in_use: needs.kept.clone(), is_wide };
        let asked: BTreeSet<_> = wishes.characters.iter().flat_map(|it| it.chars()).collect();
        let by_hand = additions.draw.iter().filter(|group| group.by_hand).flat_map(|group| group.characters.chars());
        let wanted = &(&needs.anywhere | &asked) | &by_hand.collect();
        let own = wanted.iter().copied().chain(self.settings.keep.chars()).filter_map(|it| planner.own(it));
        planner.in_use.extend(own.collect::<Vec<_>>());
        let earlier_codes = earlier.map_or(table, |it| &it.table);
        for (character, bytes) in
            assignments(project, earlier_codes)?.into_iter().filter(|_| is_wide == additions.wide || earlier.is_none())
        {
            let is_twin = planner.twin(character) == Some(bytes.clone());
            if wanted.contains(&character) && (is_twin || !planner.in_use.contains(&bytes)) {
                planner.assign(character, bytes);
            }
        }
        let (served, lacking): (Vec<_>, Vec<_>) = needs.drawn.iter().partition(|it| planner.is_served(**it));
        for character in served {
            if let Some(twin) =
                planner.twin(character).filter(|_| planner.usable(character).is_none_or(|it| !planner.has(&it)))
            {
                planner.assign(character, twin);
            }
        }
        let still_lacks = regroup(project, &font, &mut additions.draw, &lacking, wishes)?;
        let (dropped, spare) =
            planner.place(&additions.draw.iter().flat_map(|group| group.characters.chars()).collect())?;
        let codes = planner.codes;
        let had_single_bytes = font.entries.iter().any(|entry| entry.bytes.len() == 1);
        let dropped = dropped.iter().map(|bytes| to_hex(bytes, "")).collect::<Vec<_>>().join(" ");
        let additions = Additions { font: self.name.clone(), table: table.into(), wide: is_wide, dropped, ..additions };
        let bytes_of =
            |character: char| codes.get(&character).cloned().or_else(|| own_bytes(&self.encoding, character));
        let was_drawn = font.font().glyphs;
        let drawn = additions.draw_with(project, &mut font, &bytes_of)?;
        font.write()?;
        let lost = drawn.lost.iter().filter(|bytes| was_drawn.contains_key(*bytes));
        let lines = codes.iter().map(|(character, bytes)| format!("{}={character}\n", to_hex(bytes, "")));
        Ok(Fitting {
            additions,
            table: format!(
                "# The font tool writes this file.\n@base={}\n{}",
                self.encoding.name(),
                lines.collect::<String>()
            ),
            still_lacks,
            squeezed: drawn.squeezed,
            given_up: BTreeSet::from_iter(lost.filter_map(|bytes| character(&self.encoding, bytes)))
                .into_iter()
                .collect(),
            spare,
            is_first_single_byte: !had_single_bytes && font.entries.iter().any(|entry| entry.bytes.len() == 1),
        })
    }
}

/// The codes that an earlier fitting gave out.
fn assignments(project: &Project, table: &str) -> Result<Vec<(char, Vec<u8>)>> {
    let text = files::read_text(&project.folder("tables").join(format!("{table}.tbl")))?.unwrap_or_default();
    let entry = |line: &str| line.split_once('=').and_then(|(code, text)| text.chars().next().zip(from_hex(code)));
    Ok(text.lines().filter_map(entry).collect())
}

impl Fitting {
    /// `source` is the name of the file of glyphs, from the project's folder.
    pub fn save(&self, project: &Project, source: &str) -> Result<()> {
        files::replace(&project.folder("tables").join(format!("{}.tbl", self.additions.table)), self.table.as_bytes())?;
        project.write_document(source, &self.additions)
    }
}
