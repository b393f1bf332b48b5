//! Finds and opens a PSP game.

use crate::bytes::digest;
use crate::error::Result;
use crate::media::Blob;
use crate::media::disc::{Disc, File, PBP_NAME};
use crate::memory::FileOffset;
use crate::project::{self, Project};
use crate::session::Game;
use std::path::{Path, PathBuf};

pub const DEMO_ISO: &[u8] = include_bytes!("../../examples/demo-game/demo.iso");
/// How the ids of the games in `examples/` begin.
pub const EXAMPLE_IDS: &str = "EMUP0000";
/// That of nearly all homebrew.
const SHARED_ID: &str = "UCJS10041";
/// An encrypted program's header holds a digest of the rest.
const ENCRYPTED_HEADER: u64 = 0x200;

impl Game {
    pub fn at(path: Option<PathBuf>, id: String) -> Self {
        Self { path, id, open: open_disc }
    }

    pub fn find(project: &Project, given: &str) -> Result<Self> {
        let path = (given != "demo").then(|| project.game_path(given)).transpose()?.map(game_in);
        let mut game = Self::at(path, String::new());
        let is_folder = game.path.as_deref().is_some_and(Path::is_dir);
        if let Some(path) = game.path.as_ref().filter(|path| is_folder && !path.join("PSP_GAME").is_dir()) {
            bail!(ImageInvalid, "{} is a folder with neither PSP_GAME nor {PBP_NAME}", path.display());
        }
        let disc = game.disc(project)?;
        let name = game.path.as_deref().map(own_name).unwrap_or_default();
        // The first release knew a folder by its name.
        let has_files = |name: &str| project.symbols_file(name).exists() || project.journal_file(name).exists();
        let stated = disc.parameters().remove("DISC_ID").filter(|id| !id.is_empty() && id != SHARED_ID);
        let is_unpacked = is_folder || project.game_path(given).is_ok_and(|path| path.is_dir());
        game.id = match stated.filter(|_| !(is_unpacked && has_files(&name))) {
            Some(id) => id,
            None => {
                let file_name = game.path.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
                project.identify(&disc.fingerprint(), &name, &file_name)?
            }
        };
        game.path.iter().for_each(|path| project.admit_folder_of(path));
        Ok(game)
    }

    /// Names what would only make the emulator hang.
    pub fn check_bootable(&self, project: &Project) -> Result<()> {
        match self.disc(project)?.executable() {
            Ok((file, program)) if program.is_linked_below_ram() => {
                let (path, start) = (file.path, program.memory.address);
                let error = error!(
                    ImageInvalid,
                    "{path} is linked at address {start} and has no relocations, so it cannot boot"
                );
                Err(error.then("Link it at 0x08804000 or as a PRX. Action open reads it as it is."))
            }
            _ => Ok(()),
        }
    }
}

/// An encrypted program reads as the plain one, once the project has that.
fn open_disc(path: Option<&Path>, project: &Project) -> Result<Disc> {
    let mut disc = match path {
        None => Disc::from_source(Box::new(std::io::Cursor::new(DEMO_ISO)), "demo.iso")?,
        Some(root) if root.is_dir() => {
            let is_of_disc =
                |path: &Path| ["PSP_GAME", "UMD_DATA.BIN"].iter().any(|it| path.starts_with(root.join(it)));
            Disc::open(root, &is_of_disc)?
        }
        Some(path) => Disc::open(path, &|path| !project::is_too_wide(path))?,
    };
    if let Some(program) = disc.encrypted_program()
        && let Ok(plain) = Blob::of_file(&decrypted_path(project, program)?)
    {
        disc.stand_in(program.path.clone(), plain);
    }
    Ok(disc)
}

pub fn decrypted_path(project: &Project, encrypted: &File) -> Result<PathBuf> {
    let name = digest(&encrypted.read(FileOffset(0), ENCRYPTED_HEADER)?);
    Ok(project.folder("decrypted").join(format!("{}.elf", &name[..16])))
}

/// A homebrew's folder stands for its EBOOT.PBP, and PSP_GAME for the folder that holds it.
fn game_in(path: PathBuf) -> PathBuf {
    let pbp = project::files::names_in(&path).into_iter().find(|name| name.eq_ignore_ascii_case(PBP_NAME));
    match (pbp, path.parent()) {
        (Some(name), _) => path.join(name),
        (None, Some(parent)) if path.ends_with("PSP_GAME") => parent.into(),
        _ => path,
    }
}

/// Without the names that every game's files have.
fn own_name(path: &Path) -> String {
    let shared = [PBP_NAME, "EBOOT.BIN", "BOOT.BIN", "SYSDIR", "PSP_GAME"];
    let own = path.ancestors().find(|part| !shared.iter().any(|name| part.ends_with(name)));
    let name = own.and_then(|own| if own == path { own.file_stem() } else { own.file_name() });
    name.unwrap_or_default().to_string_lossy().into()
}
