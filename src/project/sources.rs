//! The files that a build reads, which the journal names from the project's folder so that any clone finds them.

use super::{FOLDER, Project, files};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::media::Blob;
use std::path::{Path, PathBuf};

impl Project {
    pub fn source_path(&self, name: &str) -> Result<PathBuf> {
        self.input_path(name, &self.root)
    }

    /// `None` for a path outside the project.
    pub fn source_name(&self, path: &Path) -> Option<String> {
        let steps = path.strip_prefix(&self.root).ok()?.iter().map(|step| step.to_string_lossy());
        Some(steps.collect::<Vec<_>>().join("/"))
    }

    /// The name of a file argument as a source. One that a clone would lack is copied into the project.
    pub fn adopt_source(&self, call: &Call, given: &str) -> Result<String> {
        let path = self.source_path(given)?;
        if let Some(name) = self.source_name(&path).filter(|_| !path.starts_with(self.output_folder(""))) {
            return Ok(name);
        }
        let mut copy = self.folder("sources").join(path.file_name().unwrap_or_default());
        let content = Blob::of_file(&path)?;
        if !Blob::of_file(&copy).is_ok_and(|earlier| earlier.equals(&content).unwrap_or(false)) {
            let mut draft = files::draft(&copy)?;
            std::fs::File::open(&path)
                .and_then(|mut file| std::io::copy(&mut file, draft.as_file_mut()))
                .map_err(Error::file(&copy))?;
            copy = files::keep_as_new(draft, &copy)?;
        }
        let name = format!("{FOLDER}/sources/{}", copy.file_name().unwrap_or_default().to_string_lossy());
        call.notice(format!("{given} is no part of the project, so builds read the copy {name}. Edit that one."));
        Ok(name)
    }
}
