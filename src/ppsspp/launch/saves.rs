//! A copy of a game's saves, so that a run can begin with the same ones again.

use crate::call::Call;
use crate::error::{Error, Result};
use crate::media::Blob;
use crate::media::disc::{Disc, File};
use crate::project::files;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

const LARGEST_SAVES: u64 = 16 << 20;
/// Every save has one.
const SAVE_HEADER: &str = "PARAM.SFO";

#[derive(PartialEq)]
pub struct SaveFile {
    pub bytes: Vec<u8>,
    /// Unix time. The save dialog shows it, and begins at the latest.
    pub modified: Option<u64>,
}

/// Files by their path below SAVEDATA.
pub type Saves = BTreeMap<String, SaveFile>;

/// The project's saves, as an emulator's own.
pub struct SharedSaves {
    folder: PathBuf,
    link: PathBuf,
}

impl SharedSaves {
    pub fn link(folder: &Path, link: PathBuf) -> std::io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        crate::platform::link_folder(folder, &link).map(|()| Self { folder: folder.into(), link })
    }

    pub fn write_back(&self) {
        if let Err(error) = crate::platform::write_back(&self.folder, &self.link) {
            crate::call::notice(format!("The game's saves could not be kept in {}: {error}.", self.folder.display()));
        }
    }
}

impl Drop for SharedSaves {
    fn drop(&mut self) {
        self.write_back();
    }
}

fn read_file(path: &Path) -> Option<SaveFile> {
    let modified = path.metadata().ok()?.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Some(SaveFile { bytes: std::fs::read(path).ok()?, modified: modified.map(|age| age.as_secs()) })
}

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
            .then(|| names().map(|name| Some((name.clone(), read_file(&folder.join(name))?))).collect())?
    })
}

pub fn write_saves(folder: &Path, saves: &Saves) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    saves.iter().try_for_each(|(name, save)| {
        let (slot, file) = name.split_once('/').unwrap_or(("_", name));
        let slot = folder.join(files::safe_name(slot));
        std::fs::create_dir_all(&slot)?;
        let mut written = std::fs::File::create(slot.join(files::safe_name(file)))?;
        written.write_all(&save.bytes)?;
        let modified = save.modified.and_then(|seconds| UNIX_EPOCH.checked_add(Duration::from_secs(seconds)));
        modified.map_or(Ok(()), |time| written.set_modified(time))
    })
}

/// The saves in a folder or a ZIP, at whatever depth they lie.
pub fn import_saves(call: &Call, path: &Path) -> Result<Saves> {
    let path = if path.ends_with(SAVE_HEADER) { path.parent().unwrap_or(path) } else { path };
    let own_name =
        if path.is_dir() { path.file_name() } else { path.file_stem() }.unwrap_or_default().to_string_lossy();
    let mut found = Vec::new();
    if path.is_dir() {
        let files = Disc::open(path, &|_| true)?.files.into_iter();
        found.extend(files.map(|file| (format!("{own_name}/{}", file.path), file.content)));
    } else {
        let disc = Disc::of_files(vec![File::new(own_name, Blob::of_file(path)?)]);
        let archive = &disc.files[0];
        if let Some(opened) = disc.opened(archive)? {
            for index in opened.indices() {
                call.check()?;
                let member = disc.member(archive, &opened, index)?;
                check_size(path, found.iter().map(|(_, it): &(_, Blob)| it.size()).sum::<u64>() + member.size())?;
                found.push((member.path, member.content));
            }
        }
    }
    let folder_of = |name: &str| name.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let headers = found.iter().filter(|(name, _)| name.to_uppercase().ends_with(&format!("/{SAVE_HEADER}")));
    let slots: Vec<_> = headers.filter_map(|(name, _)| folder_of(name)).collect();
    found.retain(|(name, _)| folder_of(name).is_some_and(|folder| slots.contains(&folder)));
    if found.is_empty() {
        return Err(error!(ArgsInvalid, "{} holds no save", path.display())
            .then(format!("Give the save's folder, which has a {SAVE_HEADER}, or a ZIP of it.")));
    }
    check_size(path, found.iter().map(|(_, content)| content.size()).sum())?;
    let save = |(name, content): (String, Blob)| {
        let parts: Vec<_> = name.rsplit('/').take(2).collect();
        let modified = Some(super::DEFAULT_CLOCK.into());
        Ok::<_, Error>((format!("{}/{}", parts[1], parts[0]), SaveFile { bytes: content.bytes()?, modified }))
    };
    found.into_iter().map(save).collect()
}

fn check_size(path: &Path, size: u64) -> Result<()> {
    if size > LARGEST_SAVES {
        bail!(ArgsInvalid, "the saves in {} are larger than {} MiB", path.display(), LARGEST_SAVES >> 20);
    }
    Ok(())
}
