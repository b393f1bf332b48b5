//! Mixing, comparing and choosing colours.

use super::Rgba;
use std::collections::HashMap;

pub const WHITE: Rgba = [255; 4];
pub const CLEAR: Rgba = [0; 4];
/// How often a new palette's colours are moved to the middle of their pixels.
const REFINEMENTS: usize = 3;

/// `#RRGGBB`, `#RRGGBBAA`, or one of a few names.
pub fn parse(text: &str) -> Option<Rgba> {
    let digits = match text.trim().to_lowercase().as_str() {
        "white" => return Some(WHITE),
        "black" => return Some([0, 0, 0, 255]),
        "transparent" | "clear" => return Some(CLEAR),
        digits => hex::decode(digits.trim_start_matches('#')).ok()?,
    };
    match digits[..] {
        [red, green, blue] => Some([red, green, blue, 255]),
        _ => digits.try_into().ok(),
    }
}

/// What shows of a colour: the clearer it is, the less its hue counts.
fn shown([red, green, blue, alpha]: Rgba) -> [i32; 4] {
    let [red, green, blue] = [red, green, blue].map(|level| (i32::from(level) * i32::from(alpha) + 127) / 255);
    [red, green, blue, alpha.into()]
}

pub fn look_alike(one: Rgba, other: Rgba) -> bool {
    one == other || one[3] == 0 && other[3] == 0
}

fn squared(one: &[i32; 4], other: &[i32; 4]) -> i32 {
    one.iter().zip(other).map(|(one, other)| (one - other) * (one - other)).sum()
}

pub fn distance(one: Rgba, other: Rgba) -> f32 {
    (squared(&shown(one), &shown(other)) as f32).sqrt()
}

/// The largest difference in any channel, of 255.
pub fn error(one: Rgba, other: Rgba) -> u32 {
    shown(one).into_iter().zip(shown(other)).map(|(one, other)| one.abs_diff(other)).max().unwrap_or_default()
}

/// Of colours with their weights.
pub fn mean(colours: impl IntoIterator<Item = (Rgba, u32)>) -> Rgba {
    let (mut sums, mut alpha, mut total) = ([0u64; 3], 0, 0);
    for (colour, weight) in colours {
        let opacity = u64::from(colour[3]) * u64::from(weight);
        sums.iter_mut().zip(colour).for_each(|(sum, level)| *sum += u64::from(level) * opacity);
        (alpha, total) = (alpha + opacity, total + u64::from(weight));
    }
    let share = |sum: u64, of: u64| (sum + of / 2).checked_div(of).unwrap_or(0) as u8;
    [share(sums[0], alpha), share(sums[1], alpha), share(sums[2], alpha), share(alpha, total)]
}

/// `share` of 255 is all `to`.
pub fn between(from: Rgba, to: Rgba, share: u8) -> Rgba {
    match share {
        0 => from,
        _ => mean([(from, u32::from(255 - share)), (to, share.into())]),
    }
}

pub fn over(upper: Rgba, lower: Rgba) -> Rgba {
    between(lower, [upper[0], upper[1], upper[2], 255], upper[3])
}

/// Finds the nearest of some colours, and the first of equals.
pub struct Nearest {
    shown: Vec<[i32; 4]>,
    known: HashMap<Rgba, usize>,
}

impl Nearest {
    pub fn among(colours: &[Rgba]) -> Self {
        let known = colours.iter().copied().enumerate().rev().map(|(index, colour)| (colour, index)).collect();
        Self { shown: colours.iter().copied().map(shown).collect(), known }
    }

    pub fn index(&mut self, colour: Rgba) -> usize {
        let wanted = shown(colour);
        let nearest = || (0..self.shown.len()).min_by_key(|index| squared(&self.shown[*index], &wanted)).unwrap_or(0);
        *self.known.entry(colour).or_insert_with(nearest)
    }
}

/// Each colour with how many pixels have it, the commonest first. All that are clear count as one.
pub fn counted(pixels: impl IntoIterator<Item = Rgba>) -> Vec<(Rgba, u32)> {
    let mut counts: HashMap<Rgba, u32> = HashMap::new();
    pixels.into_iter().for_each(|pixel| *counts.entry(if pixel[3] == 0 { CLEAR } else { pixel }).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by_key(|(colour, count)| (std::cmp::Reverse(*count), *colour));
    counts
}

/// The pixels' own colours if they are few enough, else `most` that stand for them well.
pub(super) fn palette_for(pixels: &[Rgba], most: usize) -> Vec<Rgba> {
    let mut all = counted(pixels.iter().copied());
    if all.len() <= most {
        return all.into_iter().map(|(colour, _)| colour).collect();
    }
    // A background that is nearly clear would show as a box.
    let clear: Vec<_> = all.extract_if(.., |(colour, _)| *colour == CLEAR).map(|(colour, _)| colour).collect();
    let mut groups = vec![(spread(&all), all.clone())];
    while groups.len() + clear.len() < most {
        groups.sort_by_key(|((size, ..), _)| *size);
        let Some(((_, channel, middle), group)) = groups.pop_if(|((size, ..), _)| *size > 0) else { break };
        let (low, high): (Vec<_>, Vec<_>) = group.into_iter().partition(|(it, _)| shown(*it)[channel] <= middle);
        groups.extend([low, high].map(|half| (spread(&half), half)));
    }
    let mut palette: Vec<_> = groups.into_iter().map(|(_, group)| mean(group)).collect();
    for _ in 0..REFINEMENTS {
        let (mut nearest, mut groups) = (Nearest::among(&palette), vec![Vec::new(); palette.len()]);
        all.iter().for_each(|counted| groups[nearest.index(counted.0)].push(*counted));
        palette = groups.into_iter().filter(|group| !group.is_empty()).map(mean).collect();
    }
    [clear, palette].concat()
}

/// How far a group's colours lie apart, in the channel where that is furthest, and their middle in it.
fn spread(group: &[(Rgba, u32)]) -> (i64, usize, i32) {
    let of_channel = |channel: usize| {
        let levels = || group.iter().map(|(colour, count)| (i64::from(shown(*colour)[channel]), i64::from(*count)));
        let total = levels().map(|(_, count)| count).sum::<i64>().max(1);
        let middle = levels().map(|(level, count)| level * count).sum::<i64>() / total;
        (levels().map(|(level, count)| (level - middle).pow(2) * count).sum(), channel, middle as i32)
    };
    (0..4).map(of_channel).max().unwrap_or_default()
}
