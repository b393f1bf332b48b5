//! Tells the strings of a range from what only lies between two zeros, by what refers to them.

use super::dump::{Dump, FoundString};
use super::pointers::Matches;
use crate::memory::Position;
use crate::text::Encoding;
use std::collections::BTreeSet;

/// Fewer bytes than this before a string that is referred to belong to the data before it.
const SHORTEST_HEAD: usize = 4;

/// Adds a string wherever something has an address inside another, and returns their starts.
pub fn add_inner_strings<A: Position>(dump: &mut Dump<A>, matches: &mut Matches<A>) -> BTreeSet<A> {
    let outer = |start: A| {
        let before = dump.strings[..dump.strings.partition_point(|it| it.address < start)].last();
        before.filter(|it| start.since(it.address) < it.budget)
    };
    let starts = matches.adopt(|start| outer(start).is_some());
    let inner = |start: &A| {
        let outer = outer(*start)?;
        let stored = dump.encoding.encode(&outer.text).ok()?;
        let tail = stored.get(start.since(outer.address)..)?;
        let (referrers, lookalikes) = Default::default();
        let text = dump.encoding.decode(tail);
        Some(FoundString {
            address: *start,
            home: *start,
            original: None,
            text,
            budget: tail.len(),
            index: None,
            referrers,
            lookalikes,
        })
    };
    let inner: Vec<_> = starts.iter().filter_map(inner).collect();
    dump.strings.extend(inner);
    dump.strings.sort_by_key(|string| string.address);
    starts
}

/// Keeps those that have a referrer, and drops what lies before one if that is no string of its own.
pub fn settle_inner_strings<A: Position>(dump: &mut Dump<A>, inner: &BTreeSet<A>) {
    let mut kept: Vec<FoundString<A>> = Vec::new();
    for string in std::mem::take(&mut dump.strings) {
        if inner.contains(&string.address) {
            if string.referrers.is_empty() {
                continue;
            }
            kept.pop_if(|outer| {
                let head = outer.text.strip_suffix(&string.text);
                let is_stray =
                    string.address.since(outer.address) < SHORTEST_HEAD || head.is_none_or(|it| !reads_well(it));
                // Code also refers to the data just before a string, such as a table that runs on into it.
                let is_words = outer.address.is_aligned(4) && string.address.is_aligned(4);
                let is_table = |head: &str| head.contains('{') && (is_words || !has_letters(head));
                is_stray && (outer.referrers.is_empty() || head.is_none_or(is_table))
            });
        }
        kept.push(string);
    }
    dump.strings = kept;
}

/// How many letters, and how many escapes and characters that chance gives.
fn counts(text: &str) -> (usize, usize) {
    let mut is_escape = false;
    let (mut letters, mut odd) = (0, 0);
    for character in text.chars() {
        match character {
            '{' | '}' => {
                is_escape = character == '{';
                odd += usize::from(is_escape);
            }
            _ if is_escape => {}
            '\u{FF61}'..='\u{FF9F}' => odd += 1,
            _ => letters += usize::from(character.is_alphanumeric()),
        }
    }
    (letters, odd)
}

fn is_half_width_word(text: &str) -> bool {
    text.chars().count() >= 3 && text.chars().all(|it| matches!(it, ' ' | '\u{FF61}'..='\u{FF9F}'))
}

pub fn has_letters(text: &str) -> bool {
    counts(text).0 > 0 || is_half_width_word(text)
}

pub fn reads_well(text: &str) -> bool {
    let (letters, odd) = counts(text);
    letters > 0 && 2 * odd < letters || is_half_width_word(text)
}

/// Of a program's data, keeps what reads as text. Without a referrer it must read as words.
pub fn leave_out_noise<A: Position>(dump: &mut Dump<A>) {
    let before = dump.strings.len();
    dump.strings.retain(|string| {
        let (letters, odd) = counts(&string.text);
        let length = string.text.chars().count();
        let count =
            |script: std::ops::RangeInclusive<char>| string.text.chars().filter(|it| script.contains(it)).count();
        let is_chinese = matches!(dump.encoding, Encoding::Gbk | Encoding::Big5) && count('一'..='龥') >= 3;
        let is_asian = count('ぁ'..='ヶ') >= 2 || count('가'..='힣') >= 2 || is_chinese;
        let has_word = string.text.split(|it: char| !it.is_ascii_alphabetic()).any(is_word);
        let is_words = 8 * odd < letters && 2 * letters > length && (is_asian || has_word && length >= 5);
        if string.referrers.is_empty() { is_words } else { reads_well(&string.text) }
    });
    if dump.strings.len() < before {
        dump.notes.push(
            "Code, and data that does not read as text, are left out; dump a single address to see any of it.".into(),
        );
    }
}

fn is_word(letters: &str) -> bool {
    let rest = letters.get(1..).unwrap_or_default();
    let is_one_case =
        rest.bytes().all(|it| it.is_ascii_lowercase()) || letters.bytes().all(|it| it.is_ascii_uppercase());
    let vowels = letters.bytes().filter(|it| b"aeiouy".contains(&it.to_ascii_lowercase())).count();
    letters.len() >= 4
        && is_one_case
        && (1..letters.len()).contains(&vowels)
        && BTreeSet::from_iter(letters.bytes()).len() >= 3
}

/// A control code just before the end may have taken the zero for its argument.
pub fn note_cut_strings<A: Position>(dump: &mut Dump<A>) {
    let ends_with_code = |text: &str| {
        let code = text
            .strip_suffix('}')
            .and_then(|text| text.rsplit_once('{'))
            .map(|(before, code)| (before, u8::from_str_radix(code, 16)));
        // One that follows another code is likely its argument.
        matches!(code, Some((before, Ok(1..0x20))) if !before.ends_with(']'))
    };
    let mut cut = dump.strings.iter().filter(|string| ends_with_code(&string.text));
    if let Some(first) = cut.next() {
        dump.notes.push(format!(
            "{} strings end with a control code, the first at {}. If the zero after it is its argument, they are cut \
             short: declare the code in a table, such as `$02=[colour],1` after `@base=cp932`.",
            1 + cut.count(),
            first.address
        ));
    }
}
