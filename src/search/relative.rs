//! Relative search: finds text in a private encoding by the distances between its letters.

use crate::error::Result;
use std::collections::BTreeMap;

const FEWEST_LETTERS: usize = 4;

fn alphabets() -> [Vec<char>; 6] {
    let plain_hiragana = "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをん";
    let katakana = plain_hiragana.chars().filter_map(|c| char::from_u32(u32::from(c) + 0x60)).collect();
    [
        ('A'..='Z').collect(),
        ('a'..='z').collect(),
        ('ぁ'..='ん').collect(),
        ('ァ'..='ヶ').collect(),
        plain_hiragana.chars().collect(),
        katakana,
    ]
}

#[derive(Clone)]
pub struct Search {
    text: Vec<char>,
    alphabet: Vec<char>,
    /// Position in the text and in the alphabet. Other characters match anything.
    letters: Vec<(usize, i32)>,
    unit_size: usize,
    is_big_endian: bool,
}

/// One search for each alphabet that the text has enough letters of, in each unit size.
pub fn searches(text: &str) -> Result<Vec<Search>> {
    let text: Vec<char> = text.chars().collect();
    let mut all = Vec::new();
    for alphabet in alphabets() {
        let rank = |(at, letter)| Some((at, alphabet.iter().position(|other| other == letter)? as i32));
        let letters: Vec<_> = text.iter().enumerate().filter_map(rank).collect();
        if letters.len() >= FEWEST_LETTERS && letters.iter().any(|letter| letter.1 != letters[0].1) {
            let search = Search { text: text.clone(), alphabet, letters, unit_size: 1, is_big_endian: false };
            all.extend([(1, false), (2, false), (2, true)].map(|(unit_size, is_big_endian)| Search {
                unit_size,
                is_big_endian,
                ..search.clone()
            }));
        }
    }
    if all.is_empty() {
        bail!(
            ArgsInvalid,
            "relative search needs {FEWEST_LETTERS} letters of one kind: capitals, small letters, hiragana or katakana"
        );
    }
    Ok(all)
}

impl Search {
    pub fn name(&self) -> String {
        let order = match (self.unit_size, self.is_big_endian) {
            (1, _) => "8-bit",
            (_, false) => "16-bit",
            (_, true) => "16-bit big-endian",
        };
        format!("relative {order} {}-{}", self.alphabet[0], self.alphabet[self.alphabet.len() - 1])
    }

    pub fn size(&self) -> usize {
        self.text.len() * self.unit_size
    }

    fn code(&self, window: &[u8], position: usize) -> i32 {
        match (self.unit_size, self.is_big_endian) {
            (1, _) => window[position].into(),
            (_, false) => u16::from_le_bytes([window[2 * position], window[2 * position + 1]]).into(),
            (_, true) => u16::from_be_bytes([window[2 * position], window[2 * position + 1]]).into(),
        }
    }

    pub fn offsets<'a>(&'a self, haystack: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let (first, rank) = self.letters[0];
        let (second, other_rank) = self.letters.iter().copied().find(|letter| letter.1 != rank).unwrap_or_default();
        // The low bytes of two different letters rule out nearly every offset, cheaply.
        let [a, b] = [first, second]
            .map(|at| haystack.get(at * self.unit_size + usize::from(self.is_big_endian)..).unwrap_or_default());
        let distance = (other_rank - rank) as u8;
        let candidates =
            a.iter().zip(b).enumerate().filter(move |(_, (a, b))| b.wrapping_sub(**a) == distance).map(|(at, _)| at);
        // Unaligned, 16-bit text would be found a second time in the other byte order.
        candidates.filter(|at| at % self.unit_size == 0).filter(move |at| {
            haystack.get(*at..at + self.size()).is_some_and(|window| {
                let base = self.code(window, first) - rank;
                base >= 0 && self.letters.iter().all(|(at, rank)| self.code(window, *at) == base + rank)
            })
        })
    }

    /// The `.tbl` that a hit implies: its whole alphabet, the other characters typed, and a terminator if one follows.
    pub fn table(&self, window: &[u8]) -> String {
        let base = self.code(window, self.letters[0].0) - self.letters[0].1;
        let mut entries: BTreeMap<i32, char> =
            (base..1 << (8 * self.unit_size)).zip(self.alphabet.iter().copied()).collect();
        for (at, character) in self.text.iter().enumerate().filter(|(_, character)| !character.is_control()) {
            entries.entry(self.code(window, at)).or_insert(*character);
        }
        let line = |(code, character): (i32, char)| match (self.unit_size, self.is_big_endian) {
            (1, _) => format!("{code:02X}={character}\n"),
            (_, false) => format!("{:04X}={character}\n", (code as u16).swap_bytes()),
            (_, true) => format!("{code:04X}={character}\n"),
        };
        let following = window
            .get(self.size()..self.size() + self.unit_size)
            .filter(|unit| matches!(unit, [0] | [0, 0] | [0xFF] | [0xFF, 0xFF]));
        let end = following
            .filter(|_| !entries.contains_key(&self.code(window, self.text.len())))
            .map(|unit| format!("/{}\n", crate::bytes::to_hex(unit, "")));
        entries.into_iter().map(line).chain(end).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Table;

    #[test]
    fn sixteen_bit_kana_give_a_table_that_reads_other_words() {
        // あ is 0x0120, in the order without voiced and small kana.
        let stored = |ranks: &[u16]| ranks.iter().flat_map(|rank| (0x120 + rank).to_le_bytes()).collect::<Vec<_>>();
        let memory = [vec![7; 10], stored(&[10, 37, 20, 38])].concat();
        let searches = searches("さよなら").unwrap();
        let hits: Vec<_> =
            searches.iter().flat_map(|search| search.offsets(&memory).map(move |at| (search, at))).collect();
        assert_eq!(
            hits.iter().map(|(search, at)| (search.name(), *at)).collect::<Vec<_>>(),
            [("relative 16-bit あ-ん".into(), 10)]
        );
        let table = Table::of(&hits[0].0.table(&memory[10..])).unwrap();
        assert_eq!(table.decode(&stored(&[2, 31])), "うみ");
    }
}
