//! Drive C: the game's folder, such that the game's writes never reach it.

use super::Home;
use crate::error::{Error, Result};
use crate::platform;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

const MOST_COPIED_BYTES: u64 = 256 << 20;
const MOST_COPIED_FILES: usize = 10_000;

/// Returns the commands that mount it. The user's paths stay out of them.
///
/// A copy is preferred, since outside Windows DOSBox-X's overlay cannot delete or rename a file that lies under it.
pub(super) fn prepare(home: &Home, folder: &Path) -> Result<&'static str> {
    let Some(entries) = entries_if_few(folder)? else {
        platform::link_folder(folder, &home.path("game")).map_err(Error::file(folder))?;
        return Ok("mount c game -q\nmount c saves -t overlay -q");
    };
    for (path, found) in entries {
        let (from, to) = (folder.join(&path), home.writable().join(&path));
        copy(&from, &to, &found).map_err(Error::file(&from))?;
    }
    Ok("mount c saves -q")
}

/// Each folder comes before what it holds. Hidden ones, such as the project's and git's, are not the game's.
fn entries_if_few(root: &Path) -> Result<Option<Vec<(PathBuf, Metadata)>>> {
    let (mut entries, mut folders, mut size) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(root.join(&folder)).map_err(Error::file(root))? {
            let entry = entry.map_err(Error::file(root))?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let found = entry.path().metadata().ok().filter(|it| !is_hidden && (it.is_dir() || it.is_file()));
            let Some(found) = found else { continue };
            size += found.len();
            if size > MOST_COPIED_BYTES || entries.len() == MOST_COPIED_FILES {
                return Ok(None);
            }
            let path = folder.join(entry.file_name());
            folders.extend(found.is_dir().then(|| path.clone()));
            entries.push((path, found));
        }
    }
    Ok(Some(entries))
}

fn copy(from: &Path, to: &Path, found: &Metadata) -> std::io::Result<()> {
    if found.is_dir() {
        return std::fs::create_dir(to);
    }
    let mut copy = File::create(to)?;
    std::io::copy(&mut File::open(from)?, &mut copy)?;
    copy.set_modified(found.modified()?)
}
