//! New bytes at scattered places, laid over old ones that are kept elsewhere.

use super::Position;
use std::collections::BTreeMap;
use std::ops::Range;

/// Its runs never overlap. A write costs its own size, however much was written before.
#[derive(Clone)]
pub struct Overlay<P> {
    runs: BTreeMap<P, Vec<u8>>,
}

impl<P> Default for Overlay<P> {
    fn default() -> Self {
        Self { runs: BTreeMap::new() }
    }
}

impl<P: Position> Overlay<P> {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Where the last of what was written ends.
    pub fn end(&self) -> Option<P> {
        self.runs.last_key_value().map(|(start, run)| start.after(run.len()))
    }

    pub fn write(&mut self, start: P, bytes: &[u8]) {
        let range = start.span(bytes.len());
        for gap in self.gaps(&range) {
            self.runs.insert(gap.start, vec![0; gap.end.since(gap.start)]);
        }
        for (run_start, run) in self.runs.range_mut(self.first_start(start)..range.end) {
            copy_overlap(start, bytes, *run_start, run);
        }
    }

    /// Changes `bytes`, which lie at `start`, wherever something was written over them.
    pub fn apply(&self, start: P, bytes: &mut [u8]) {
        for (run_start, run) in self.runs.range(self.first_start(start)..start.after(bytes.len())) {
            copy_overlap(*run_start, run, start, bytes);
        }
    }

    /// The parts of `range` where nothing was written.
    pub fn gaps(&self, range: &Range<P>) -> Vec<Range<P>> {
        let mut gaps = Vec::new();
        let mut next = range.start;
        for (start, run) in self.runs.range(self.first_start(range.start)..range.end) {
            if next < *start {
                gaps.push(next..*start);
            }
            next = next.max(start.after(run.len()));
        }
        if next < range.end {
            gaps.push(next..range.end);
        }
        gaps
    }

    /// What was written in `range`, in order, with runs that touch joined.
    pub fn runs_in(&self, range: &Range<P>) -> Vec<(P, Vec<u8>)> {
        let mut joined: Vec<(P, Vec<u8>)> = Vec::new();
        for (run_start, run) in self.runs.range(self.first_start(range.start)..range.end) {
            let start = range.start.max(*run_start);
            let inside = run.get(start.since(*run_start)..range.end.since(*run_start).min(run.len()));
            let Some(inside) = inside.filter(|inside| !inside.is_empty()) else { continue };
            match joined.last_mut().filter(|(earlier, bytes)| earlier.after(bytes.len()) == start) {
                Some((_, bytes)) => bytes.extend(inside),
                None => joined.push((start, inside.to_vec())),
            }
        }
        joined
    }

    pub fn runs(&self) -> Vec<(P, Vec<u8>)> {
        self.runs_in(&(P::from_number(0)..P::from_number(u64::MAX)))
    }

    /// Where the first run that can reach `position` starts.
    fn first_start(&self, position: P) -> P {
        self.runs.range(..=position).next_back().map_or(position, |(start, _)| *start)
    }
}

/// Copies the bytes that `from` and `to` have in common, given where each lies.
pub fn copy_overlap<P: Position>(from_start: P, from: &[u8], to_start: P, to: &mut [u8]) {
    let from = from.get(to_start.since(from_start)..).unwrap_or_default();
    let to = to.get_mut(from_start.since(to_start)..).unwrap_or_default();
    let size = from.len().min(to.len());
    to[..size].copy_from_slice(&from[..size]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::FileOffset;

    #[test]
    fn any_writes_read_back_as_they_would_from_an_array() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut overlay = Overlay::default();
            let mut array = [0u8; 80];
            for value in 1..random.u8(1..12) {
                let start = random.usize(..60);
                let bytes = vec![value; random.usize(..20)];
                array[start..][..bytes.len()].copy_from_slice(&bytes);
                overlay.write(FileOffset(start as u64), &bytes);
            }
            let start = random.usize(..40);
            let expected = &array[start..][..random.usize(..40)];
            let range = FileOffset(start as u64).span(expected.len());

            let mut applied = vec![0; expected.len()];
            overlay.apply(range.start, &mut applied);
            assert_eq!(applied, expected);

            let runs = overlay.runs_in(&range);
            let written: Vec<_> = expected.split(|byte| *byte == 0).filter(|run| !run.is_empty()).collect();
            assert_eq!(runs.iter().map(|(_, run)| &run[..]).collect::<Vec<_>>(), written);
            let unwritten: usize = overlay.gaps(&range).iter().map(|gap| gap.end.since(gap.start)).sum();
            assert_eq!(unwritten, expected.iter().filter(|byte| **byte == 0).count());
        }
    }
}
