//! Fits pieces of given sizes into free ranges.

use crate::memory::Position;
use rangemap::RangeSet;
use std::collections::BTreeSet;

/// One after another. A range that the next piece does not fit is left behind.
pub fn in_order<A: Position>(free: &RangeSet<A>, sizes: &[usize], align: u64) -> Option<Vec<A>> {
    let mut ranges = free.iter().cloned();
    let mut rest = ranges.next();
    let place = |size: &usize| loop {
        let range = rest.as_mut()?;
        let start = range.start.align_up(align);
        if range.end.since(start) >= *size {
            range.start = start.after(*size);
            return Some(start);
        }
        rest = ranges.next();
    };
    sizes.iter().map(place).collect()
}

/// The largest first, each in the smallest range that holds it.
pub fn tightly<A: Position>(free: &RangeSet<A>, sizes: &[usize], align: u64) -> Option<Vec<A>> {
    let by_size = |start: A, end: A| (end.since(start.align_up(align)), start.align_up(align));
    let mut free: BTreeSet<_> = free.iter().map(|range| by_size(range.start, range.end)).collect();
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|index| std::cmp::Reverse(sizes[*index]));
    let mut places = vec![A::from_number(0); sizes.len()];
    for index in order {
        let (room, start) = *free.range((sizes[index], A::from_number(0))..).next()?;
        free.remove(&(room, start));
        free.insert(by_size(start.after(sizes[index]), start.after(room)));
        places[index] = start;
    }
    Some(places)
}
