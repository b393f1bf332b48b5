//! Turns the original disc and the project's sources into the patched disc and a patch for players.

mod art;
mod assembly;
mod follow;
mod original;
mod output;
mod sheets;

pub use art::apply_art;
pub use assembly::assemble_source;
pub use original::Original;
pub use output::{Product, Target};
pub use sheets::with_edited_sheets;

use crate::call::Call;
use crate::error::Result;
use crate::media::Blob;
use crate::media::disc::Disc;
use crate::media::nested::PACKED;
use crate::media::pack::cache::Cache;
use crate::media::rebuild::Edits;
use crate::patch::{Patch, Skipped, carry};
use crate::project::Project;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Each with its share of the progress, in percent.
pub const STAGES: [(Range<u64>, &str); 4] =
    [(0..20, "checking the original"), (20..30, "placing the changes"), (30..60, "packing"), (60..100, "writing")];

pub struct Build<'a> {
    pub call: &'a Call,
    pub project: &'a Project,
    pub game: &'a str,
    /// The original, with the patches' replacements.
    pub disc: &'a Disc,
}

/// The new contents of the disc's own files.
pub type Files = BTreeMap<String, Blob>;

pub struct Changes {
    pub files: Files,
    /// The old and new size of each file and member that has grown.
    pub grown: BTreeMap<String, (u64, u64)>,
    pub skipped: Vec<Skipped>,
    /// How many of those were meant for the disc.
    pub missing: usize,
    /// How many files had to be compressed anew.
    pub packed: u32,
}

impl Build<'_> {
    fn stage(&self, index: usize) -> Call {
        self.call.stage(STAGES[index].0.clone())
    }

    /// What the patches do to the innermost files.
    pub fn edits(&self, patches: &[Arc<Patch>]) -> Result<(Edits, Vec<Skipped>, usize)> {
        let call = self.stage(1);
        let mut plan = carry::plan(&call, self.project, self.disc, patches)?;
        self.assemble(patches, &mut plan.edits)?;
        Ok((plan.edits.splices(&call, self.disc)?, plan.skipped, plan.missing))
    }

    pub fn changes(&self, patches: &[Arc<Patch>]) -> Result<Changes> {
        self.disc.check_whole()?;
        let (edits, skipped, missing) = self.edits(patches)?;
        let cache = Cache::new(self.project.output_folder("packed"));
        let outcome = self.disc.rebuild(&self.stage(2), &edits, &cache)?;
        cache.forget_unused();
        let files = self.follow(outcome.files, outcome.indices)?;
        Ok(Changes { files, grown: outcome.grown, skipped, missing, packed: cache.packed_count() })
    }

    pub fn warn_of_buffers(&self, changes: &Changes) -> Result<()> {
        let buffers = self.project.known_game(self.game)?.unwrap_or_default().buffers;
        let outgrown = changes.grown.iter().filter_map(|(path, (_, size))| {
            let name =
                path.strip_suffix(PACKED).map_or(path.clone(), |it| format!("{}, packed,", it.trim_end_matches('/')));
            buffers.get(path).filter(|room| size > room).map(|room| format!("{name} has {size} bytes for {room}"))
        });
        let outgrown: Vec<_> = outgrown.collect();
        if !outgrown.is_empty() {
            self.call.notice(format!(
                "{} files outgrow the buffer that the game was seen to give them: {}. Unless it sizes that by the file, \
                 shorten them or enlarge it.",
                outgrown.len(),
                outgrown[..outgrown.len().min(5)].join("; ")
            ));
        }
        Ok(())
    }
}
