//! Makes room in an archive for members that have changed size.
//!
//! Members keep their order, their alignment and the gaps between them, since some games never read the offsets and
//! add up the sizes instead.

use crate::error::Result;
use crate::media::{Blob, Splice};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Layout {
    pub splice: Splice,
    /// Where each part now lies.
    pub ranges: Vec<Range<u64>>,
}

/// The largest power of two, up to a sector, that every offset is a multiple of.
pub fn alignment(offsets: impl Iterator<Item = u64>) -> u64 {
    1 << offsets.fold(2048, |all, offset| all | offset).trailing_zeros()
}

/// `changes` are by the index of their part.
pub fn lay_out(content: &Blob, parts: &[Range<u64>], align: u64, changes: &BTreeMap<usize, Blob>) -> Result<Layout> {
    let mut order = Vec::from_iter(0..parts.len());
    order.sort_by_key(|index| (parts[*index].start, parts[*index].end));
    let mut layout = Layout { splice: Splice::default(), ranges: parts.to_vec() };
    let mut shift = 0i64;
    let mut rest = &order[..];
    while let Some(first) = rest.first().map(|index| &parts[*index]) {
        // Packers store equal files once, so parts may share bytes.
        let mut end = first.end;
        let overlaps = |index: &&usize| {
            let is_inside = parts[**index].start < end;
            end = if is_inside { end.max(parts[**index].end) } else { end };
            is_inside
        };
        let (group, later) = rest.split_at(1 + rest[1..].iter().take_while(overlaps).count());
        rest = later;
        let moved = |offset: u64, shift: i64| offset.saturating_add_signed(shift);
        for index in group {
            layout.ranges[*index] = moved(parts[*index].start, shift)..moved(parts[*index].end, shift);
        }
        let changed = group.iter().filter_map(|index| Some((*index, changes.get(index)?)));
        let next = later.first().map_or(content.size(), |index| parts[*index].start);
        for (index, new) in changed {
            let slot = match group {
                [_] if new.size() == end - first.start => first.clone(),
                [_] => first.start..end + padding(content, end..next.min(end.next_multiple_of(align)))?,
                _ => end..end,
            };
            let start = moved(slot.start, shift);
            let lead = if group.len() > 1 { start.next_multiple_of(align) - start } else { 0 };
            let (room, size) = (slot.end - slot.start, lead + new.size());
            let ends_the_file = slot.end == content.size() && later.is_empty() && !slot.end.is_multiple_of(align);
            let spare = if ends_the_file { 0 } else { (room as i64 - size as i64).rem_euclid(align as i64) as u64 };
            layout.splice.replace(slot, Blob::join([Blob::zeros(lead), new.clone(), Blob::zeros(spare)]));
            layout.ranges[index] = start + lead..start + size;
            shift += (size + spare) as i64 - room as i64;
        }
    }
    Ok(layout)
}

/// The size of the gap, if it holds one byte over and over.
fn padding(content: &Blob, gap: Range<u64>) -> Result<u64> {
    let bytes = content.slice(gap).bytes()?;
    let is_filler = bytes.iter().all(|byte| *byte == bytes[0]) && (bytes.len() > 3 || bytes.first() == Some(&0));
    Ok(if is_filler { bytes.len() as u64 } else { 0 })
}
