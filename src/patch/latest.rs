//! Which translation of each line is the latest.

use super::locate::Locator;
use super::{Draft, Journal, Line, LineId, Patch, Source};
use crate::bytes::until_nul;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Latest {
    pub draft: Draft,
    /// Where the disc has the line's original text.
    pub home: Option<Source>,
}

/// The latest draft of each line in these patches, oldest first. Without a disc, only drafts that were written to
/// the same place can be seen to be of one line.
pub(super) fn latest_drafts(call: &Call, patches: &[Arc<Patch>], locator: Option<&mut Locator>) -> Result<Vec<Latest>> {
    let mut seen: HashMap<&LineId, Vec<&Line>> = HashMap::new();
    let mut newest_first = Vec::new();
    for patch in patches.iter().rev() {
        for (draft, line) in Draft::all_of(patch).rev().zip(patch.lines.iter().rev()) {
            let later = seen.entry(&line.id).or_default();
            if !later.iter().any(|later| later.translates_same_text(line)) {
                later.push(line);
                newest_first.push(draft);
            }
        }
    }
    let homes = match locator {
        Some(locator) => locator.homes(call, &newest_first.iter().map(|draft| &**draft).collect::<Vec<_>>())?,
        None => vec![None; newest_first.len()],
    };
    let mut seen_homes = HashSet::new();
    let latest =
        newest_first.into_iter().zip(homes).filter(|(_, home)| home.clone().is_none_or(|it| seen_homes.insert(it)));
    let mut latest: Vec<_> = latest.map(|(draft, home)| Latest { draft, home }).collect();
    latest.reverse();
    Ok(latest)
}

/// The ranks of those of these standing drafts whose line has since been translated by another way: in RAM and not in
/// its file, say. The disc is opened only if some later draft could be of the same line.
pub fn outdated_drafts<D: Borrow<Disc>>(
    call: &Call,
    journal: &Journal,
    drafts: &[&Draft],
    open_disc: impl FnOnce() -> Option<D>,
) -> Result<HashSet<(usize, usize)>> {
    let Some(first_order) = drafts.iter().map(|draft| draft.patch.order).min() else { return Ok(HashSet::new()) };
    let ours: HashSet<_> = drafts.iter().map(|draft| draft.rank()).collect();
    let texts: HashSet<_> = drafts.iter().map(|draft| draft.original_text().map(until_nul)).collect();
    let are_all_in_files = drafts.iter().all(|draft| draft.id.place.is_none());
    let could_be_ours = |later: &Draft| {
        // A line that is laid out is known without its terminator.
        let has_our_text = later.original_text().is_none() || texts.contains(&later.original_text().map(until_nul));
        // Two places in files are two lines.
        let is_elsewhere = are_all_in_files && later.id.place.is_none();
        !is_elsewhere && (has_our_text || texts.contains(&None)) && !ours.contains(&later.rank())
    };
    let later_drafts = journal.patches()[first_order + 1..].iter().flat_map(|later| Draft::all_of(&later.patch));
    let rivals: Vec<_> = later_drafts
        .filter(|later| could_be_ours(later) && journal.drafts().standing(&later.id).contains(later))
        .collect();
    let Some(disc) = (!rivals.is_empty()).then(open_disc).flatten() else { return Ok(HashSet::new()) };

    let lines: Vec<&Line> = drafts.iter().copied().chain(&rivals).map(|draft| &**draft).collect();
    let homes = Locator::new(disc.borrow()).homes(call, &lines)?;
    let (our_homes, their_homes) = homes.split_at(drafts.len());
    let newest_at: HashMap<_, _> =
        their_homes.iter().zip(&rivals).filter_map(|(home, rival)| Some((home.as_ref()?, rival.rank()))).collect();
    let outdated = drafts.iter().zip(our_homes).filter(|(draft, home)| {
        home.as_ref().and_then(|home| newest_at.get(home)).is_some_and(|newest| *newest > draft.rank())
    });
    Ok(outdated.map(|(draft, _)| draft.rank()).collect())
}
