//! Reading and writing that survives other servers, a kill and a full disk.

use crate::error::{Error, Result, excerpt};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const LARGEST_TEXT_FILE: u64 = 128 << 20;

/// Expands `~`, takes either kind of slash, and starts a relative path at `base`.
pub fn expand(base: &Path, given: &str) -> PathBuf {
    let given = given.replace(['\\', '/'], std::path::MAIN_SEPARATOR_STR);
    match (Path::new(&given).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(given),
    }
}

/// Follows links. Windows' `\\?\` prefix is dropped, since emulators do not take it.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// `name`, if it can only be a file in the folder that it is joined to.
pub fn plain_name(name: &str) -> Result<&str> {
    if name != safe_name(name) {
        return Err(error!(PathForbidden, "`{}` is not a plain file name", excerpt(name, 80))
            .then("Give a name with no folder; the result says where it went."));
    }
    Ok(name)
}

/// A file name for any text, valid on Windows too.
pub fn safe_name(text: &str) -> String {
    let name: String =
        text.chars().take(100).map(|c| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '_' } else { c }).collect();
    let stem = name.split('.').next().unwrap_or_default().to_uppercase();
    let is_device = ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
        || stem.len() == 4 && ["COM", "LPT"].contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    if name.is_empty() || name.ends_with(['.', ' ']) || is_device { format!("_{name}_") } else { name }
}

/// Sorted; empty if the folder does not exist.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}

/// `None` if the file does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(found) if found.len() > LARGEST_TEXT_FILE => {
            bail!(FileError, "{} is over {} MiB", path.display(), LARGEST_TEXT_FILE >> 20)
        }
        _ => std::fs::read(path).map(Some).map_err(Error::file(path)),
    }
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| crate::text::file::decode(&path.display().to_string(), &bytes)).transpose()
}

pub fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::file(folder))
}

/// A file beside `path` that disappears unless it is persisted.
pub fn draft(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let create = |name: &Path| File::options().read(true).write(true).create_new(true).open(name);
    tempfile::Builder::new().make_in(folder, create).map_err(Error::file(path))
}

/// Readers see the old file or the new one, whole.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = draft(path)?;
    if let Ok(old) = std::fs::metadata(path) {
        file.as_file().set_permissions(old.permissions()).map_err(Error::file(path))?;
    }
    file.write_all(bytes).and_then(|()| file.as_file().sync_data()).map_err(Error::file(path))?;
    file.persist(path).map(drop).map_err(|failed| Error::file(path)(failed.error))
}

/// Writes to `path` or a numbered sibling, never over anything.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let mut file = draft(path)?;
    file.write_all(bytes).map_err(Error::file(path))?;
    keep_as_new(file, path)
}

pub fn keep_as_new(mut file: NamedTempFile, path: &Path) -> Result<PathBuf> {
    let (stem, extension) = (
        path.file_stem().unwrap_or_default().to_string_lossy(),
        path.extension().unwrap_or_default().to_string_lossy(),
    );
    let (mut target, mut number) = (path.to_owned(), 1);
    loop {
        match file.persist_noclobber(&target) {
            Ok(_) => return Ok(target),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(failed) => return Err(Error::file(path)(failed.error)),
        }
        number += 1;
        target = path.with_file_name(format!("{stem}-{number}.{extension}").trim_end_matches('.'));
    }
}

/// Excludes other servers until dropped. It is a side file, because a rename swaps the data file.
pub fn lock(path: &Path) -> Result<File> {
    let side = path.with_extension("lock");
    create_folder(side.parent().unwrap_or(Path::new(".")))?;
    let file = File::options().create(true).append(true).read(true).open(&side).map_err(Error::file(&side))?;
    let started = std::time::Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(std::fs::TryLockError::WouldBlock) if started.elapsed().as_secs() < 10 => {
                std::thread::sleep(std::time::Duration::from_millis(1))
            }
            Err(error) => return Err(Error::file(&side)(error.into())),
        }
    }
}

pub fn newer_format(path: &Path, version: impl std::fmt::Display) -> Error {
    error!(ConfigInvalid, "{} has format version {version}, which this release does not know", path.display())
        .then("Update emuprobe.")
}
