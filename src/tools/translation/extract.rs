//! Copies files out of the disc and its archives.

use super::{App, Family, Session};
use crate::call::Call;
use crate::contract::wire as w;
use crate::error::{Error, Result, excerpt};
use crate::media::disc::{Disc, File};
use crate::media::tree::Node;
use crate::project::files;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Four times the largest disc. More than this is a decompression bomb's doing.
const MOST_BYTES: u64 = 8 << 30;

struct Extraction<'a> {
    call: &'a Call,
    folder: &'a Path,
    /// By the path on the disc, for its own files.
    host_paths: HashMap<&'a str, String>,
    written: Vec<PathBuf>,
    renamed: Vec<String>,
    size: u64,
}

impl<F: Family> App<F> {
    /// Into a new folder, so that no earlier extraction is overwritten and no link in one is followed.
    pub(super) fn extract(
        &self,
        call: &Call,
        session: &Session<F>,
        path: &str,
        is_inside: bool,
    ) -> Result<w::DiscOutput> {
        let disc = session.disc()?;
        let nodes = disc.nodes_at(path)?;
        let parent = self.project.output_folder("disc");
        files::create_folder(&parent)?;
        let prefix = format!("{}-", files::safe_name(&session.game_id()));
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&parent).map_err(Error::file(&parent))?;
        // The whole disc decides, so that a file has one name however it is extracted, and in exported armips source.
        let paths = || disc.files.iter().map(|file| file.path.as_str());
        let host_paths = paths().zip(files::host_paths(paths())).collect();
        let (written, renamed) = Default::default();
        let mut extraction = Extraction { call, folder: folder.path(), host_paths, written, renamed, size: 0 };
        if is_inside {
            extraction.leaves(&disc, path)?;
        } else {
            extraction.nodes(&disc, &nodes)?;
        }
        let Extraction { written, renamed, .. } = extraction;
        if !renamed.is_empty() {
            let examples = excerpt(&renamed.join(", "), 1000);
            call.notice(format!("{} files have other names here, for Windows' sake: {examples}", renamed.len()));
        }
        let folder = folder.keep();
        let shown = if let [only] = &written[..] { only } else { &folder };
        Ok(w::DiscOutput {
            count: written.len() as u32,
            file_path: Some(shown.display().to_string()),
            ..Default::default()
        })
    }
}

impl Extraction<'_> {
    fn nodes(&mut self, disc: &Disc, nodes: &[Node]) -> Result<()> {
        for (node, done) in nodes.iter().zip(1..) {
            match node {
                Node::Outermost(file) => self.write(file)?,
                member => self.write(&disc.unpacked(member)?)?,
            }
            self.call.progress(done, nodes.len() as u64);
        }
        Ok(())
    }

    fn leaves(&mut self, disc: &Disc, path: &str) -> Result<()> {
        disc.visit(self.call, path, &mut |seen| match seen? {
            (file, None) => self.write(file),
            _ => Ok(()),
        })
    }

    fn write(&mut self, file: &File) -> Result<()> {
        self.size += file.size();
        if self.size > MOST_BYTES {
            let error = error!(
                ImageInvalid,
                "the files unpack to over {} GiB, as a decompression bomb would",
                MOST_BYTES >> 30
            );
            return Err(error.then("Extract fewer at a time."));
        }
        file.doubt().into_iter().for_each(|doubt| self.call.notice(doubt));
        let safe = || file.path.split('/').map(files::safe_name).collect::<Vec<_>>().join("/");
        let wanted = self.host_paths.get(file.path.as_str()).cloned().unwrap_or_else(safe);
        let path_of = |name: &str| name.split('/').fold(self.folder.to_owned(), |path, part| path.join(part));
        let mut names = std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}~{number}")));
        let name = names.find(|name| !path_of(name).exists()).unwrap_or_default();
        let path = path_of(&name);
        files::create_folder(path.parent().unwrap_or(self.folder))?;
        let mut out = std::fs::File::create(&path).map_err(Error::file(&path))?;
        for chunk in file.content.chunks() {
            self.call.check()?;
            out.write_all(&chunk.map_err(|error| file.blame(error))?).map_err(Error::file(&path))?;
        }
        self.renamed.extend((name != file.path).then(|| format!("{} as {name}", file.path)));
        self.written.push(path);
        Ok(())
    }
}
