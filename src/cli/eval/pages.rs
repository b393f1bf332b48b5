//! Compares what a translated game shows with what the original shows, from pixels alone.

use crate::picture::Picture;
use serde::Deserialize;
use std::collections::HashSet;

/// The side of a glyph in both example games.
const CELL: u32 = 16;
/// Their text has at least this much red, and nothing behind it does.
const INK_RED: u8 = 240;
/// A glyph with less ink, such as a comma, could be part of a Latin letter.
const TELLING_INK: u32 = 20;

/// For each route, the screen at its start and after each key.
pub type Pages = Vec<Vec<Picture>>;

/// Left, top, width and height.
#[derive(Clone, Copy, Deserialize)]
struct Area(u32, u32, u32, u32);

impl Area {
    fn of(self, page: &Picture) -> Picture {
        page.part((self.0, self.1), self.2, self.3)
    }

    fn holds(self, x: u32, y: u32) -> bool {
        (self.0..self.0 + self.2).contains(&x) && (self.1..self.1 + self.3).contains(&y)
    }
}

#[derive(Deserialize)]
pub struct Screen {
    width: u32,
    /// A picture with text, which is all that a route's first page has.
    title: Option<Area>,
    text: Vec<Area>,
}

/// Where an area's pixels are ink. Each item is the next `CELL` pixels of a row, as bits.
#[derive(Clone, Eq, Hash, PartialEq)]
struct Ink(Vec<Vec<u16>>);

impl Ink {
    fn of(picture: &Picture) -> Self {
        let row = |y| {
            let bits = (0..picture.width).map(|x| u16::from(picture.at(x, y)[0] >= INK_RED));
            let windows = bits.scan(0, |window, bit| Some(std::mem::replace(window, *window << 1 | bit) << 1 | bit));
            windows.skip(CELL as usize - 1).collect()
        };
        Self((0..picture.height).map(row).collect())
    }

    fn is_blank(&self) -> bool {
        self.0.iter().flatten().all(|bits| *bits == 0)
    }

    fn cells(&self, step: usize) -> impl Iterator<Item = Vec<u16>> {
        let bands = self.0.windows(CELL as usize).step_by(step);
        let cells = bands
            .flat_map(move |rows| (0..rows[0].len()).step_by(step).map(|x| rows.iter().map(|row| row[x]).collect()));
        cells.filter(|cell: &Vec<u16>| cell.iter().map(|bits| bits.count_ones()).sum::<u32>() >= TELLING_INK)
    }
}

impl Screen {
    /// An emulator may give each pixel several times.
    pub fn at_true_size(&self, shot: &Picture) -> Picture {
        let zoom = (shot.width / self.width).max(1);
        Picture::from_fn(shot.width / zoom, shot.height / zoom, |x, y| shot.at(x * zoom, y * zoom))
    }

    /// Each begins with its gate's name, and tells the first place that fails it.
    pub fn faults(&self, original: &Pages, built: &Pages) -> Vec<String> {
        let mut faults = Vec::<String>::new();
        let mut fail = |gate: &str, what: &str, (route, keys): (usize, usize)| {
            if !faults.iter().any(|fault| fault.starts_with(gate)) {
                faults.push(format!("{gate}: {what} after {keys} keys of route {}", route + 1));
            }
        };
        let mut texts = Vec::new();
        for (route, (original, built)) in original.iter().zip(built).enumerate() {
            for (keys, (old, new)) in original.iter().zip(built).enumerate() {
                let title = self.title.filter(|_| keys == 0);
                let areas = if title.is_some() { title.as_slice() } else { &self.text };
                let is_kept = |x, y| old.at(x, y) == new.at(x, y) || areas.iter().any(|area| area.holds(x, y));
                let has_same_size = (old.width, old.height) == (new.width, new.height);
                if !has_same_size || !(0..old.height).all(|y| (0..old.width).all(|x| is_kept(x, y))) {
                    fail("fits", "the screen differs outside the text's boxes", (route, keys));
                }
                match title {
                    _ if !has_same_size => {}
                    Some(area) if area.of(old) == area.of(new) => {
                        fail("title", "the title is as it was", (route, keys))
                    }
                    Some(_) => {}
                    None => texts
                        .extend(areas.iter().map(|area| ([old, new].map(|it| Ink::of(&area.of(it))), (route, keys)))),
                }
            }
        }
        let mut seen = HashSet::new();
        texts.retain(|(pair, _)| seen.insert(pair.clone()));
        let glyphs: HashSet<_> = texts.iter().flat_map(|([old, _], _)| old.cells(CELL as usize)).collect();
        let (mut olds, mut news) = (HashSet::new(), HashSet::new());
        for ([old, new], place) in &texts {
            if new.is_blank() && !old.is_blank() || new.cells(1).any(|cell| glyphs.contains(&cell)) {
                fail("translated", "a line is blank or has a glyph of the original", *place);
            }
            // Pairs are distinct by now, so a side that comes twice has met two partners.
            if !olds.insert(old) || !news.insert(new) {
                fail("follows", "the lines do not match the original's one for one", *place);
            }
        }
        faults
    }
}
