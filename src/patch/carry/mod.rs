//! Carries patches over to the files of an untouched disc.

mod files;
mod planner;

use super::latest::latest_drafts;
use super::locate::Locator;
use super::{Patch, Replacements, Skipped};
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::project::Project;
pub use files::FileEdits;
use planner::Planner;
use std::sync::Arc;

pub struct Plan {
    pub edits: FileEdits,
    pub skipped: Vec<Skipped>,
    /// How many of those were meant for the disc: translations, and writes to files.
    pub missing: usize,
}

/// What the patches come to: every write, and the latest translation of each line. The disc has their replacements.
pub fn plan(call: &Call, project: &Project, disc: &Disc, patches: &[Arc<Patch>]) -> Result<Plan> {
    let mut locator = Locator::new(disc);
    let lines = latest_drafts(call, patches, Some(&mut locator))?;
    let mut planner = Planner::new(call, project, locator, Replacements::of(patches));
    let homeless = lines.iter().filter(|line| line.draft.is_moved && line.home.is_none());
    planner.search_for(patches.iter().flat_map(|patch| &patch.writes).chain(homeless.map(|line| &line.draft.text)))?;
    let mut lines = lines.iter().peekable();
    for patch in patches {
        call.check()?;
        planner.carry_writes(patch)?;
        while let Some(line) = lines.next_if(|line| Arc::ptr_eq(&line.draft.patch, patch)) {
            call.check()?;
            planner.carry_line(line)?;
        }
    }
    Ok(planner.finish())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::FOREGROUND;
    use crate::fixtures::{DEMO_ISO, demo_disc};
    use crate::media::{Splice, image::iso};
    use crate::memory::{FileOffset, ModuleOffset, RamAddress};
    use crate::patch::fixtures::{SCRIPT, change_in_script, translation};
    use crate::patch::{LineId, Site, Source};
    use crate::project::symbols::Anchor;

    fn built(patches: Vec<Patch>) -> (Vec<u8>, Vec<Skipped>) {
        let numbered = patches.into_iter().enumerate().map(|(order, it)| Patch { order, id: order as u32 + 1, ..it });
        let (call, disc, project) = (Call::new(FOREGROUND), demo_disc(), Project::locate(None).unwrap());
        let plan = plan(&call, &project, &disc, &numbered.map(Arc::new).collect::<Vec<_>>()).unwrap();
        let edit = |(path, splice): (String, Splice)| {
            (path.clone(), splice.apply(&disc.find(&path).unwrap().content).unwrap())
        };
        let files = plan.edits.splices(&call, &disc).unwrap().into_iter().map(edit).collect();
        (iso::rebuild(&disc.image, &files).unwrap().bytes().unwrap(), plan.skipped)
    }

    fn in_ram(mut patch: Patch, address: u32, source: Option<(&str, u64)>) -> Patch {
        let line = &mut patch.lines[0];
        line.text.site = Site::Ram {
            place: Anchor { module: String::new(), offset: ModuleOffset(address) },
            address: RamAddress(address),
            source: source.map(|(file, offset)| Source { file: file.into(), offset: FileOffset(offset) }),
        };
        line.id = LineId::at(&line.text.site);
        patch
    }

    #[test]
    fn the_last_draft_of_each_line_ships_and_nothing_else_changes_however_each_was_loaded() {
        let disc = demo_disc();
        let script = disc.position(&disc.find(SCRIPT).unwrap().content).unwrap().0;
        let by_sector = format!("disc0:/sce_lbn0x{:x}_size0x400", script / 2048);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let mut expected = DEMO_ISO.to_vec();
            let mut patches = Vec::new();
            for draft in 0..random.usize(1..8) {
                let offset = [0x1C, 0x3F, 0x7C][random.usize(..3)];
                let patch = translation(offset, &format!("Draft {draft}"));
                expected[(script + offset) as usize..][..20].copy_from_slice(&patch.lines[0].text.new);
                let address = 0x0900_0000 + 0x100 * random.u32(..2);
                patches.push(match random.u8(..6) {
                    0 => patch,
                    1 => in_ram(patch, address, Some(("disc0:/PSP_GAME/USRDIR/SCRIPT.BIN", offset))),
                    2 => in_ram(patch, address, Some((&by_sector, offset))),
                    3 => in_ram(patch, address, Some(("umd0:", script + offset))),
                    // The buffer was last read into from another file.
                    4 => in_ram(patch, address, Some(("FONT.BIN", 0x500))),
                    _ => in_ram(patch, address, None),
                });
            }
            let (image, skipped) = built(patches);
            assert_eq!(skipped, []);
            assert!(image == expected);
        }
    }

    #[test]
    fn a_line_is_left_out_whole_if_its_place_is_taken_or_the_disc_is_another() {
        let moved = |offset: u64, pointer: u64| {
            let mut patch = translation(offset, "");
            let line = &mut patch.lines[0];
            line.is_moved = true;
            line.text = change_in_script(0x200, format!("Moved from {offset}\0").as_bytes());
            line.references.push(change_in_script(pointer, &0x200u32.to_le_bytes()));
            patch
        };
        let mut foreign = translation(0x65, "Other disc");
        foreign.lines[0].text.old.0.fill(b'x');
        let (image, skipped) = built(vec![moved(0x1C, 8), moved(0x3F, 12), foreign]);
        assert!(image == built(vec![moved(0x1C, 8)]).0);
        assert_eq!(skipped.iter().map(|it| it.patch_id).collect::<Vec<_>>(), [2, 3]);
        assert!(skipped[0].reason.contains("overlaps") && skipped[1].reason.contains("does not hold its old bytes"));
    }
}
