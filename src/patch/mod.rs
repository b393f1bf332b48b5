//! The journal of changes to a game, and the three things done with it: applying it to RAM, exporting it, and carrying
//! it over to the disc's files.

pub mod carry;
mod change;
mod drafts;
pub mod export;
mod journal;
mod latest;
pub mod live;
pub mod locate;
pub mod pictures;
mod placing;
mod replacements;

pub use change::{Change, HexBytes, Line, LineId, Patch, Site, Source};
pub use drafts::{Draft, Drafts};
pub use journal::{Amendment, Journal, Journals, Recorded, Sets};
pub use latest::outdated_drafts;
pub use placing::{FreeSpace, Placing, SheetState};
pub use replacements::{Replacement, Replacements, is_within};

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
        let file = crate::fixtures::demo_disc().find(SCRIPT).unwrap();
        let old = file.read(FileOffset(offset), new.len() as u64).unwrap();
        Change::new(Site::in_file(SCRIPT, FileOffset(offset)), old, new.into())
    }

    pub fn translation(offset: u64, text: &str) -> Patch {
        let text = change_in_script(offset, format!("{text:\0<20}").as_bytes());
        Patch { lines: vec![Line::in_place(text)], ..Patch::default() }
    }
}
