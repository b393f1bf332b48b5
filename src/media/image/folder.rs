//! A game that is a folder of files.

use super::MOST_FILES;
use crate::error::{Error, Result};
use crate::media::Blob;
use crate::media::disc::File;
use std::path::Path;

const DEEPEST: usize = 32;

/// Sorted by path. Hidden files, such as a project's and git's, are not the game's, and links are not followed.
pub fn files(root: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<File>> {
    let mut files = Vec::new();
    let mut folders = vec![(root.to_owned(), String::new(), 0)];
    while let Some((folder, prefix, depth)) = folders.pop() {
        for entry in std::fs::read_dir(&folder).map_err(Error::file(&folder))? {
            let entry = entry.map_err(Error::file(&folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let (path, kind) = (entry.path(), entry.file_type().map_err(Error::file(&folder))?);
            if name.starts_with('.') || !is_wanted(&path) {
                continue;
            }
            if files.len() + folders.len() >= MOST_FILES || depth > DEEPEST {
                bail!(ImageInvalid, "{} holds over {MOST_FILES} files or {DEEPEST} levels of folders", root.display());
            }
            if kind.is_dir() {
                folders.push((path, format!("{prefix}{name}/"), depth + 1));
            } else if kind.is_file() {
                files.push(File::new(format!("{prefix}{name}"), Blob::of_file(&path)?));
            }
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}
