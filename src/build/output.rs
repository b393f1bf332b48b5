//! Writes the new disc and its patch. Nothing has its name until all of it is written.

use super::{Build, Files};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::media::checksum::Checksum;
use crate::media::disc::{Disc, Kind, PBP_NAME};
use crate::media::image::{iso, pbp};
use crate::media::{Blob, delta};
use crate::project::files;
use crate::project::games::SeenImage;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const PATCH_EXTENSION: &str = "xdelta";

pub enum Target {
    /// Takes the place of what is there.
    Named(PathBuf),
    /// This path with the disc's extension, or a numbered sibling.
    New(PathBuf),
}

pub struct Product {
    /// What to boot.
    pub path: PathBuf,
    /// A folder of patches, if several loose files have changed.
    pub patch: PathBuf,
    pub checksum: Checksum,
}

/// A hidden folder beside the output, which goes when it is dropped or its server is found dead.
struct Staging {
    folder: PathBuf,
    _draft: tempfile::NamedTempFile,
}

impl Staging {
    fn beside(path: &Path) -> Result<Self> {
        path.parent().into_iter().for_each(files::remove_abandoned_drafts);
        let mut draft = files::draft(path)?;
        draft.write_all(b"A build is under way.\n").map_err(Error::file(path))?;
        Ok(Self { folder: files::draft_folder(draft.path()), _draft: draft })
    }

    fn create(&self, name: &str) -> Result<File> {
        let path = self.folder.join(name);
        files::create_folder(path.parent().unwrap_or(&self.folder))?;
        File::create(&path).map_err(Error::file(&path))
    }

    /// Writes `new` under one name and, if `patch` is given, the patch that makes it from `old` under the other.
    fn write(&self, call: &Call, (old, new): (&Blob, &Blob), name: &str, patch: Option<&str>) -> Result<Checksum> {
        let failed = Error::file(self.folder.parent().unwrap_or(&self.folder));
        let mut image = self.create(name)?;
        let mut patch = patch.map(|name| self.create(name)).transpose()?;
        patch.iter_mut().try_for_each(|patch| patch.write_all(delta::HEADER)).map_err(&failed)?;
        Checksum::while_reading(call, &delta::windows(old, new), |window, bytes| {
            let mut patch = patch.iter_mut();
            let patched = patch.try_for_each(|patch| patch.write_all(&delta::encode_window(old, window, bytes)));
            patched.and_then(|()| image.write_all(bytes)).map_err(&failed)
        })
    }

    fn keep(&self, name: &str, path: &Path) -> Result<()> {
        files::create_folder(path.parent().unwrap_or(path))?;
        let in_use = "Check the folder, and stop any emulator that is running the last build.";
        std::fs::rename(self.folder.join(name), path).map_err(|error| Error::file(path)(error).then(in_use))
    }

    /// The old patch goes first: wherever this is cut short, no file lies beside a patch that makes another.
    fn keep_with_patch(&self, (name, path): (&str, &Path), (patch, patch_path): (Option<&str>, &Path)) -> Result<()> {
        let aside = self.folder.join("old patch");
        let had_patch = patch_path.is_file();
        if had_patch {
            std::fs::rename(patch_path, &aside).map_err(Error::file(patch_path))?;
        }
        self.keep(name, path).inspect_err(|_| _ = had_patch && std::fs::rename(&aside, patch_path).is_ok())?;
        patch.map_or(Ok(()), |patch| self.keep(patch, patch_path))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}

impl Build<'_> {
    /// `original` is where the disc lies, unless it is built in.
    pub fn write(&self, changed: &Files, original: Option<&Path>, target: &Target) -> Result<Product> {
        let disc = self.disc;
        let image = match disc.kind {
            Kind::Iso => iso::rebuild(&disc.image, changed)?,
            Kind::Pbp => pbp::rebuild(&disc.image, changed)?,
            Kind::Folder => disc.image.clone(),
            Kind::Executable | Kind::RamDump { .. } => changed.values().next().unwrap_or(&disc.image).clone(),
        };
        let is_named_pbp = matches!(target, Target::Named(path) if has_extension(path, "pbp"));
        let has_loose_changes = disc.loose_files().iter().any(|file| changed.contains_key(&file.path));
        let is_folder = !disc.loose_files().is_empty() && (has_loose_changes || !is_named_pbp);
        let path = self.output_path(target, is_folder)?;
        if let Some(original) = original {
            check_apart(&path, original, is_folder || !disc.loose_files().is_empty())?;
        }
        let product =
            if is_folder { self.write_folder(&image, changed, &path)? } else { self.write_file(&image, &path)? };
        if disc.kind == Kind::Pbp && !product.path.ends_with(PBP_NAME) {
            self.call.notice(format!("A PSP starts it only under the name {PBP_NAME}."));
        }
        if let Some(compression) = disc.compression {
            self.call
                .notice(format!("The patch and the checksums are of the plain ISO that the {compression} file holds."));
        }
        let built_from = Some(original.map(Path::to_owned).unwrap_or_default());
        self.project.note_image(&product.path, &SeenImage { checksum: Some(product.checksum.clone()), built_from });
        if let Ok(built) = Disc::open(&product.path, &|_| true) {
            _ = self.project.note_copy(&built.fingerprint(), self.game);
        }
        Ok(product)
    }

    fn output_path(&self, target: &Target, is_folder: bool) -> Result<PathBuf> {
        let stem = match target {
            Target::New(stem) => stem,
            Target::Named(path) => {
                let is_pbp = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(PBP_NAME));
                if let Some(kind) = [PATCH_EXTENSION, "cso", "chd"].into_iter().find(|kind| has_extension(path, kind)) {
                    bail!(ArgsInvalid, "the output is a plain image, and must not be named .{kind}");
                }
                if path.exists() && path.is_dir() != is_folder && !is_pbp {
                    let kind = if is_folder { "folder" } else { "file" };
                    bail!(ArgsInvalid, "this game is built as a {kind}, and {} is none", path.display());
                }
                return Ok(path.parent().filter(|_| is_folder && is_pbp).unwrap_or(path).into());
            }
        };
        let extension = match self.disc.kind {
            _ if is_folder => "",
            Kind::Iso => ".iso",
            Kind::Pbp => ".pbp",
            _ => ".elf",
        };
        let numbered = |number: u32| if number == 1 { String::new() } else { format!("-{number}") };
        let name = stem.file_name().unwrap_or_default().to_string_lossy();
        let paths = (1..).map(|number| stem.with_file_name(format!("{name}{}{extension}", numbered(number))));
        Ok(paths.into_iter().find(|path| !path.exists()).unwrap_or_default())
    }

    fn write_file(&self, image: &Blob, path: &Path) -> Result<Product> {
        let staging = Staging::beside(path)?;
        let checksum = staging.write(&self.stage(3), (&self.disc.image, image), "image", Some("patch"))?;
        let patch = path.with_extension(PATCH_EXTENSION);
        self.call.check_cancelled()?;
        staging.keep_with_patch(("image", path), (Some("patch"), &patch))?;
        Ok(Product { path: path.into(), patch, checksum })
    }

    /// Other files that the folder has, such as the game's saves, are left alone.
    fn write_folder(&self, image: &Blob, changed: &Files, folder: &Path) -> Result<Product> {
        let pbp = (self.disc.kind == Kind::Pbp).then_some((PBP_NAME, &self.disc.image, image));
        let loose = self.disc.loose_files().iter();
        let loose = loose
            .map(|it| (it.path.trim_start_matches("./"), &it.content, changed.get(&it.path).unwrap_or(&it.content)));
        let all: Vec<_> = pbp.into_iter().chain(loose).collect();
        let staging = Staging::beside(folder)?;
        let writing = self.stage(3);
        let mut patched = Vec::new();
        for ((name, old, new), done) in all.iter().zip(0..) {
            writing.progress(done, all.len() as u64);
            let patch = (!new.equals(old)?).then(|| format!("patches/{name}.{PATCH_EXTENSION}"));
            staging.write(&writing.nested(), (old, new), &format!("game/{name}"), patch.as_deref())?;
            patched.push(patch);
        }
        let whole = pbp.map_or_else(|| Blob::join(all.iter().map(|(.., new)| (*new).clone())), |_| image.clone());
        let checksum = Checksum::of(&writing.nested(), &whole)?;

        let patches =
            folder.with_file_name(format!("{}-patches", folder.file_name().unwrap_or_default().to_string_lossy()));
        let mut kept = Vec::new();
        for ((name, ..), patch) in all.iter().zip(patched) {
            let path = below(&patches, &format!("{name}.{PATCH_EXTENSION}"));
            staging.keep_with_patch((&format!("game/{name}"), &below(folder, name)), (patch.as_deref(), &path))?;
            kept.extend(patch.map(|_| path));
        }
        let patch = kept.pop().filter(|_| kept.is_empty()).unwrap_or(patches);
        Ok(Product { path: pbp.map_or(folder.into(), |(name, ..)| folder.join(name)), patch, checksum })
    }
}

fn below(folder: &Path, name: &str) -> PathBuf {
    name.split('/').fold(folder.into(), |path, step| path.join(step))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// An output in the game's own folder would be taken for a part of the game by the next build.
fn check_apart(output: &Path, original: &Path, has_folder: bool) -> Result<()> {
    let existing =
        output.ancestors().find_map(|part| Some((files::resolve(part).ok()?, output.strip_prefix(part).ok()?)));
    let output = existing.map_or(output.into(), |(start, rest)| start.join(rest));
    let folder = original.parent().filter(|_| original.is_file()).unwrap_or(original);
    let is_shown = |rest: &Path| rest.iter().all(|step| !step.to_string_lossy().starts_with('.'));
    if original.starts_with(&output) || has_folder && output.strip_prefix(folder).is_ok_and(is_shown) {
        let error = error!(PathForbidden, "{} is the original, or lies among its files", output.display());
        return Err(error.then("Name another output."));
    }
    Ok(())
}
