//! Takes from a translation what a keyboard, an editor or a model has put in it and its writer did not mean.

use super::{Entry, Format, Sheet};
use crate::call::notice;
use crate::text::composed;

const TYPED_BREAK: &str = "\\n";

impl Entry {
    /// For a line that comes without its source, which would tell what the game's own text is like.
    pub fn tidied_alone(mut self) -> Self {
        self.translation = composed(&self.translation);
        if self.translation.contains('\r') {
            notice("The text has a carriage return, which was written as 0D. Most games break a line at 0A alone.");
        }
        if self.translation.contains(TYPED_BREAK) {
            notice("The text has a backslash and an n, which were written as two characters and not as a line break.");
        }
        self
    }

    /// Makes its line breaks and its accents like those of its source.
    pub fn tidy(&mut self) {
        if self.translation.contains('\r') && !self.text.contains("{0D}") {
            self.translation = self.translation.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !self.translation.is_ascii() && composed(&self.text) == self.text {
            self.translation = composed(&self.translation);
        }
    }
}

impl Sheet {
    pub(super) fn tidied(mut self, name: &str) -> Self {
        // Only there can a game's own text have its accents apart.
        let is_unicode = self.encoding.to_lowercase().starts_with("utf");
        for entry in &mut self.entries {
            // A dump spells a carriage return of the game's as {0D}.
            if entry.text.contains('\r') {
                entry.text = entry.text.replace("\r\n", "\n");
            }
            if !is_unicode {
                entry.text = composed(&entry.text);
            }
            entry.tidy();
        }
        self.read_typed_breaks(name);
        self.point_out_strange_keys(name);
        self
    }

    /// A line break is awkward to type in a cell, so people write `\n`. Some games do too.
    fn read_typed_breaks(&mut self, name: &str) {
        if self.entries.iter().any(|entry| entry.text.contains(TYPED_BREAK)) {
            return;
        }
        let has_cells = matches!(self.format, Format::Csv | Format::Xlsx);
        let mut typed: Vec<_> = self.entries.iter_mut().filter(|it| it.translation.contains(TYPED_BREAK)).collect();
        let Some(first) = typed.first() else { return };
        let taken = if has_cells { "a line break; `{5C}n` is not" } else { "two characters, and not as a line break" };
        notice(format!(
            "{name}: {} translations, the first at {}, have `\\n`. It was read as {taken}.",
            typed.len(),
            first.place
        ));
        for entry in typed.iter_mut().filter(|_| has_cells) {
            entry.translation = entry.translation.replace(TYPED_BREAK, "\n");
        }
    }

    /// A key or a column that only untranslated lines have may hold their translations.
    fn point_out_strange_keys(&self, name: &str) {
        let filled = |entry: &Entry| {
            let texts = entry.other.iter().filter(|(_, value)| value.as_str().is_some_and(|text| !text.is_empty()));
            texts.map(|(key, _)| key.clone()).collect::<Vec<_>>()
        };
        let (blank, translated): (Vec<_>, Vec<_>) = self.entries.iter().partition(|it| it.translation.is_empty());
        let usual: std::collections::HashSet<_> =
            translated.into_iter().flat_map(filled).chain(["box".into()]).collect();
        let strange =
            |entry: &Entry| Some((entry.place.clone(), filled(entry).into_iter().find(|key| !usual.contains(key))?));
        if let Some((place, key)) = blank.into_iter().find_map(strange) {
            notice(format!("{name}: the entry at {place} has no `translation`. Its `{key}` is not read."));
        }
    }
}
