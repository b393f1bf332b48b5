//! A copy of a game's saves, so that a run can begin with the same ones again.

use crate::project::files;
use std::collections::BTreeMap;
use std::path::Path;

const LARGEST_SAVES: u64 = 16 << 20;

/// Files by their path below SAVEDATA.
pub type Saves = BTreeMap<String, Vec<u8>>;

/// All saves if they are small, else this game's alone, else none.
pub fn read_saves(folder: &Path, game_id: &str) -> Option<Saves> {
    let in_slot =
        |slot: String| files::names_in(&folder.join(&slot)).into_iter().map(move |file| format!("{slot}/{file}"));
    let all: Vec<String> =
        files::names_in(folder).into_iter().flat_map(in_slot).filter(|name| folder.join(name).is_file()).collect();
    ["", game_id].into_iter().find_map(|prefix| {
        let names = || all.iter().filter(|name| name.starts_with(prefix));
        let size: u64 = names().filter_map(|name| folder.join(name).metadata().ok()).map(|found| found.len()).sum();
        (size <= LARGEST_SAVES)
            .then(|| names().map(|name| Some((name.clone(), std::fs::read(folder.join(name)).ok()?))).collect())?
    })
}

pub fn write_saves(folder: &Path, saves: &Saves) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    saves.iter().try_for_each(|(name, bytes)| {
        let (slot, file) = name.split_once('/').unwrap_or(("_", name));
        let slot = folder.join(files::safe_name(slot));
        std::fs::create_dir_all(&slot).and_then(|()| std::fs::write(slot.join(files::safe_name(file)), bytes))
    })
}
