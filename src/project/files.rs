//! Reading and writing that survives other servers, a kill and a full disk.

use crate::call::Call;
use crate::error::{Error, Result, excerpt};
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

const LARGEST_TEXT_FILE: u64 = 256 << 20;
/// A draft is named by this and six random characters.
const DRAFT_PREFIX: &str = ".tmp";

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

/// A relative path for each of a disc's paths, valid on Windows, and different from all the others in any case.
pub fn host_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut paths: Vec<_> = paths.enumerate().collect();
    let mut result = vec![String::new(); paths.len()];
    // Paths that are valid as they are get the first pick.
    paths.sort_by_cached_key(|(_, path)| path.split('/').any(|part| safe_name(part) != part));
    let mut taken = HashSet::new();
    let mut next_numbers = HashMap::new();
    let mut unused = |folder: &str, name: &str| {
        let wanted = format!("{folder}{}", safe_name(name));
        let number = next_numbers.entry(wanted.to_lowercase()).or_insert(1);
        let mut path = wanted.clone();
        while !taken.insert(path.to_lowercase()) {
            *number += 1;
            path = format!("{wanted}~{number}");
        }
        path
    };
    let mut folders: HashMap<&str, String> = HashMap::new();
    for (index, path) in paths {
        let mut host_folder = String::new();
        let mut start = 0;
        for (end, _) in path.match_indices('/') {
            host_folder =
                folders.entry(&path[..end]).or_insert_with(|| unused(&host_folder, &path[start..end]) + "/").clone();
            start = end + 1;
        }
        result[index] = unused(&host_folder, &path[start..]);
    }
    result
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
        Ok(found) if found.len() > LARGEST_TEXT_FILE => Err(too_large(path.display())),
        _ => std::fs::read(path).map(Some).map_err(Error::file(path)),
    }
}

fn too_large(what: impl std::fmt::Display) -> Error {
    error!(FileError, "{what} is over the limit of {} MiB", LARGEST_TEXT_FILE >> 20).then("Work on it in parts.")
}

/// Refuses to write what could not be read again.
pub fn check_readable_size(what: &str, size: usize) -> Result<()> {
    if size as u64 > LARGEST_TEXT_FILE { Err(too_large(what)) } else { Ok(()) }
}

/// For a file that a program writes. [`super::Project::read_text`] is for those that people do.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| crate::text::file::decode(&path.display().to_string(), &bytes, || Ok(None))).transpose()
}

pub fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(Error::file(folder))
}

/// A file beside `path` that disappears unless it is persisted. Its lock tells others that its writer lives.
pub fn draft(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let create = |name: &Path| File::options().read(true).write(true).create_new(true).open(name);
    let file = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, create).map_err(Error::file(path))?;
    // Where there are no locks, nobody can take one to find the draft abandoned either.
    _ = file.as_file().try_lock();
    Ok(file)
}

/// A folder that is removed with the draft, once that is abandoned.
pub fn draft_folder(draft: &Path) -> PathBuf {
    draft.with_extension("files")
}

/// Removes the drafts of servers that were killed.
pub fn remove_abandoned_drafts(folder: &Path) {
    let is_draft = |name: &String| {
        name.strip_prefix(DRAFT_PREFIX).is_some_and(|rest| rest.len() == 6 && rest.chars().all(char::is_alphanumeric))
    };
    for path in names_in(folder).into_iter().filter(is_draft).map(|name| folder.join(name)) {
        // A draft is locked before its first byte is written, so an empty one may be brand new.
        let has_bytes = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        if has_bytes && File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = std::fs::remove_dir_all(draft_folder(&path));
            _ = std::fs::remove_file(path);
        }
    }
}

/// Readers see the old file or the new one, whole.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes))
}

pub fn replace_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut file = draft(path)?;
    if let Ok(old) = std::fs::metadata(path) {
        file.as_file().set_permissions(old.permissions()).map_err(Error::file(path))?;
    }
    let mut writer = BufWriter::new(file.as_file_mut());
    let written = write(&mut writer).and_then(|()| writer.flush());
    drop(writer);
    written.and_then(|()| file.as_file().sync_data()).map_err(Error::file(path))?;
    file.persist(path).map(drop).map_err(|failed| Error::file(path)(failed.error))
}

/// Writes to `path` or a numbered sibling, never over anything.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let mut file = draft(path)?;
    file.write_all(bytes).map_err(Error::file(path))?;
    keep_as_new(file, path)
}

pub fn keep_as_new(mut file: NamedTempFile, path: &Path) -> Result<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut target = path.to_owned();
    let mut number = 1;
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
    lock_for_call(&Call::new(Duration::from_secs(10)), path)
}

/// Waits for as long as the call may.
pub fn lock_for_call(call: &Call, path: &Path) -> Result<File> {
    let side = path.with_extension("lock");
    create_folder(side.parent().unwrap_or(Path::new(".")))?;
    let file = File::options().create(true).append(true).read(true).open(&side).map_err(Error::file(&side))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(std::fs::TryLockError::WouldBlock) if !call.is_overdue() => call.check_cancelled()?,
            Err(error) => return Err(Error::file(&side)(error.into())),
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn newer_format(path: &Path, version: impl std::fmt::Display) -> Error {
    error!(ConfigInvalid, "{} has format version {version}, which this release does not know", path.display())
        .then("Update emuprobe.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_paths_of_a_disc_meet_on_the_host() {
        let paths = ["A?/X", "A:/X", "A_/X", "A_/x", "A_", "A_/X", "../X"];
        assert_eq!(host_paths(paths.into_iter()), ["A_~3/X", "A_~4/X", "A_/X", "A_/x~2", "A_~2", "A_/X~3", "_.._/X"]);
    }
}
