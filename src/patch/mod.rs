//! The journal of changes to a game, and the three things done with it: applying it to RAM, exporting it, and building
//! a disc from it.

pub mod build;
mod change;
mod drafts;
pub mod export;
mod journal;
mod latest;
pub mod live;
pub mod locate;

pub use change::{Change, HexBytes, Line, LineId, Patch, Site, Source};
pub use drafts::{Draft, Drafts};
pub use journal::{Journal, Journals, Recorded};
pub use latest::outdated_drafts;

/// A part of a patch that was left out.
#[derive(Debug, PartialEq)]
pub struct Skipped {
    pub patch_id: u32,
    pub place: String,
    pub reason: String,
}

#[cfg(test)]
pub mod fixtures {
    use super::*;
    use crate::memory::FileOffset;

    pub const SCRIPT: &str = "PSP_GAME/USRDIR/SCRIPT.BIN";

    /// A change to the demo's script, of bytes that it really has.
    pub fn change_in_script(offset: u64, new: &[u8]) -> Change {
        let mut disc = crate::fixtures::demo_disc();
        let file = disc.find(SCRIPT).unwrap();
        let old = disc.read(&file, FileOffset(offset), new.len() as u64).unwrap();
        Change::new(Site::File(Source { file: SCRIPT.into(), offset: FileOffset(offset) }), old, new.into())
    }

    pub fn translation(offset: u64, text: &str) -> Patch {
        let text = change_in_script(offset, format!("{text:\0<20}").as_bytes());
        let line = Line { id: LineId::at(&text.site), is_moved: false, moved_from: None, text, references: Vec::new() };
        Patch { lines: vec![line], ..Patch::default() }
    }
}
