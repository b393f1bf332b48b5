//! Collects the strings that pass through the game's routine for drawing text.

use super::Stop;
use super::taps::Tapping;
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::psp::layout::canonical;
use crate::psp::mips::A0;
use crate::text::Encoding;
use std::collections::BTreeSet;
use std::ops::Range;

const LONGEST: u32 = 2048;
const MOST_STRINGS: usize = 500_000;

/// It outlasts a reset of the game, since a play-through may take several.
#[derive(Default)]
pub struct TextTap {
    pub watched: Option<(RamAddress, Encoding)>,
    pub strings: BTreeSet<Vec<u8>>,
    pub hits: u64,
    /// A routine that is given one letter at a time walks through these.
    last: Vec<Range<RamAddress>>,
}

impl TextTap {
    pub fn is_full(&self) -> bool {
        self.strings.len() >= MOST_STRINGS
    }
}

impl Tapping<'_, '_> {
    /// Begins anew at an address, or ends and keeps what was seen.
    pub fn watch_text(&mut self, watched: Option<(RamAddress, Encoding)>) -> Result<()> {
        let mut tap = self.cpu.debugger.text_tap.lock();
        *tap = TextTap {
            watched: watched.clone(),
            ..if watched.is_some() { TextTap::default() } else { std::mem::take(&mut tap) }
        };
        drop(tap);
        self.cpu.breakpoints().arm(&[])
    }

    pub(super) fn serve_text_tap(&mut self, stop: &Stop) -> Result<()> {
        let tap = &self.cpu.debugger.text_tap;
        let Some((_, encoding)) = tap.lock().watched.clone().filter(|(address, _)| stop.is_at(*address)) else {
            return Ok(());
        };
        let (general, instruction) = (self.cpu.context().registers()?.general, stop.cause());
        let reads_text = instruction.access(general[instruction.rs()]).filter(|access| !access.is_write);
        let pointers = reads_text
            .map_or(general[A0..A0 + 4].iter().map(|it| RamAddress(*it)).collect(), |it| vec![it.range.start]);
        let (user_memory, earlier) = (self.cpu.known_layout().user_memory(), std::mem::take(&mut tap.lock().last));
        let mut read = Vec::new();
        for start in pointers.into_iter().map(canonical).filter(|start| user_memory.contains(start)) {
            if let Some(known) = earlier.iter().find(|known| known.start < start && start <= known.end) {
                read.push(known.clone());
                continue;
            }
            let bytes = self.cpu.memory().read_up_to(start, LONGEST)?;
            let (mut tap, (text, terminator)) = (tap.lock(), encoding.split_string(&bytes));
            if terminator.is_some() && !text.is_empty() && !tap.is_full() {
                tap.strings.insert(text.into());
                read.push(start.span(text.len()));
            }
        }
        let mut tap = tap.lock();
        (tap.last, tap.hits) = (read, tap.hits + 1);
        Ok(())
    }
}
