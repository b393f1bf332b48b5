//! What a PSP finds on a disc: its parameters, and the program that it boots.

use super::executable::{Executable, is_encrypted};
use super::layout::{Layout, MODULE_BASE};
use crate::bytes::{digest, u16_at, u32_at, until_nul};
use crate::error::{Code, Error, Result};
use crate::media::disc::{Disc, File, Kind};
use crate::memory::FileOffset;
use std::collections::BTreeMap;

/// What a PSP boots, and what some loaders boot in its place.
pub const PROGRAMS: [&str; 2] = ["PSP_GAME/SYSDIR/EBOOT.BIN", "PSP_GAME/SYSDIR/BOOT.BIN"];
/// Where some fan translations keep the real program. PPSSPP boots the last of these that the disc has.
const RENAMED_PROGRAMS: &str = "EBOOT.OLD EBOOT.DAT EBOOT.BI EBOOT.LLD EBOOT.123 BOOT0.OLD BOOT1.OLD BINOT.BIN EBOOT.FRY \
                                EBOOT.Z.Y EBOOT.LEI EBOOT.DNR DBZ2.BIN";

impl Disc {
    /// The text fields of PARAM.SFO; empty if there is none.
    pub fn parameters(&self) -> BTreeMap<String, String> {
        let file = self.find("PSP_GAME/PARAM.SFO").or_else(|_| self.find("PARAM.SFO"));
        file.and_then(|file| file.read(FileOffset(0), 0x10000))
            .ok()
            .and_then(|sfo| sfo_fields(&sfo))
            .unwrap_or_default()
    }

    /// The program that would boot, as the disc stores it, if that one is encrypted.
    pub fn encrypted_program(&self) -> Option<&File> {
        let path = self.programs().into_iter().next()?.path;
        let file = self.files.iter().find(|file| file.path == path)?;
        is_encrypted(&file.read(FileOffset(0), 4).ok()?).then_some(file)
    }

    /// Some discs carry a plain BOOT.BIN beside the encrypted EBOOT.BIN.
    pub fn programs(&self) -> Vec<File> {
        let is_program =
            |file: &File| file.read(FileOffset(0), 4).is_ok_and(|magic| is_encrypted(&magic) || magic == b"\x7FELF");
        let names = match self.kind {
            Kind::Iso | Kind::Folder => match self.renamed_program() {
                Some(file) if is_program(&file) => return vec![file],
                Some(_) => &PROGRAMS[1..],
                None => &PROGRAMS[..],
            },
            Kind::Pbp => &["DATA.PSP"],
            Kind::Executable => &[&*self.files[0].path],
            Kind::RamDump { .. } => &[],
        };
        names.iter().filter_map(|path| self.find(path).ok()).collect()
    }

    fn renamed_program(&self) -> Option<File> {
        let paths = RENAMED_PROGRAMS.split_whitespace().rev().map(|name| format!("PSP_GAME/SYSDIR/{name}"));
        let mut stored = paths.filter(|path| self.files.iter().any(|file| file.path.eq_ignore_ascii_case(path)));
        self.find(&stored.next()?).ok()
    }

    /// A PBP from the PlayStation Store holds a whole disc, encrypted, and no program of its own.
    pub fn check_not_store_title(&self) -> Result<()> {
        let archive = self.files.iter().find(|file| self.kind == Kind::Pbp && file.path == "DATA.PSAR");
        match archive.map(|file| file.read(FileOffset(0), 8)).transpose()?.as_deref() {
            Some(b"NPUMDIMG") => {
                Err(error!(ImageInvalid, "this is a store title, whose disc lies encrypted in the PBP (NPUMDIMG)")
                    .then(
                        "It can be started as it is. For its files, have PPSSPP dump the ISO (Developer tools > \
                     ISO from PBP), and use that.",
                    ))
            }
            Some(b"PSISOIMG" | b"PSTITLEI") => bail!(ImageInvalid, "this PBP holds a PlayStation 1 game"),
            _ => Ok(()),
        }
    }

    /// The main program, relocated to where `layout` has it.
    pub fn executable_as_loaded(&self, layout: &Layout) -> Result<(File, Executable)> {
        let (file, program) = self.executable()?;
        let loaded = layout.modules.iter().find(|module| module.name == program.name);
        match loaded.filter(|module| program.is_relocatable && module.address != program.memory.address) {
            Some(moved) => Executable::load(&file.bytes()?, moved.address).map(|program| (file, program)),
            None => Ok((file, program)),
        }
    }

    /// The first program that can be loaded.
    pub fn executable(&self) -> Result<(File, Executable)> {
        self.check_not_store_title()?;
        let mut first_error = None;
        for file in self.programs() {
            match file.bytes().and_then(|bytes| Executable::load(&bytes, MODULE_BASE)) {
                Ok(executable) => return Ok((file, executable)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(Error::new(Code::ImageInvalid, "the image holds no executable".into())))
    }

    /// Tells one game from another without reading all of it: its parameters, its program, and its files' sizes and starts.
    pub fn fingerprint(&self) -> String {
        let own = &self.files[..self.files.len() - if self.kind == Kind::Pbp { self.loose_files().len() } else { 0 }];
        let is_named = matches!(self.kind, Kind::Iso | Kind::Folder | Kind::Pbp);
        let program = self.programs().into_iter().next().map(|program| program.path);
        // A DOS game keeps its saves and settings beside its programs.
        let is_of_dos = program.is_none() && self.kind == Kind::Folder && own.iter().any(File::is_dos_program);
        let telling = own.iter().filter(|file| !is_of_dos || file.is_dos_program());
        let by_path: BTreeMap<_, _> = telling.map(|file| (is_named.then(|| file.path.to_uppercase()), file)).collect();
        let mut facts = format!("{:?}", self.parameters());
        for (index, (path, file)) in by_path.into_iter().enumerate() {
            let is_whole = program.as_ref() == Some(&file.path) || !matches!(self.kind, Kind::Iso | Kind::Folder);
            let size = if is_whole {
                64 << 20
            } else if index < 256 {
                4096
            } else {
                0
            };
            facts += &format!("\n{path:?} {} {}", file.size(), digest(&file.content.read(0, size).unwrap_or_default()));
        }
        digest(facts.as_bytes())[..32].into()
    }
}

impl File {
    /// As it would be loaded, if it is a plain executable.
    pub fn as_program(&self) -> Option<Executable> {
        let bytes = (self.read(FileOffset(0), 4).ok()? == b"\x7FELF").then(|| self.bytes().ok())??;
        Executable::load(&bytes, MODULE_BASE).ok()
    }
}

fn sfo_fields(sfo: &[u8]) -> Option<BTreeMap<String, String>> {
    let [keys, values, count] = [u32_at(sfo, 8)?, u32_at(sfo, 12)?, u32_at(sfo, 16)?].map(|number| number as usize);
    let text_at = |offset: usize| Some(String::from_utf8_lossy(until_nul(sfo.get(offset..)?)).into_owned());
    let texts = sfo.get(20..)?.chunks_exact(16).take(count.min(256)).filter(|entry| u16_at(entry, 2) == Some(0x204));
    texts
        .map(|entry| text_at(keys + usize::from(u16_at(entry, 0)?)).zip(text_at(values + u32_at(entry, 12)? as usize)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{DEMO_ISO, damaged};

    fn open(bytes: Vec<u8>) -> Result<Disc> {
        Disc::from_source(Box::new(std::io::Cursor::new(bytes)), "test")
    }

    #[test]
    fn a_pbp_gives_its_parameters_and_program() {
        let iso = open(DEMO_ISO.to_vec()).unwrap();
        let [sfo, program] =
            ["PARAM.SFO", "umd0:/psp_game/sysdir/eboot.bin"].map(|name| iso.find(name).unwrap().bytes().unwrap());
        let middle = 40 + sfo.len() as u32;
        let offsets = [0x10000, 40, middle, middle, middle, middle, middle, middle, middle + program.len() as u32];
        let pbp = open([b"\0PBP".to_vec(), offsets.map(u32::to_le_bytes).concat(), sfo, program].concat()).unwrap();
        assert_eq!(pbp.parameters()["DISC_ID"], "EMUP00001");
        assert_eq!(pbp.executable().unwrap().1.name, "Lighthouse");
    }

    #[test]
    fn a_store_title_is_named_as_one() {
        let offsets = [0x10000, 40, 40, 40, 40, 40, 40, 40, 44].map(u32::to_le_bytes).concat();
        let pbp = open([b"\0PBP", &offsets[..], b"\x01\x02\x03\x04NPUMDIMG"].concat()).unwrap();
        assert!(pbp.executable().err().unwrap().cause.contains("store title"));
    }

    #[test]
    fn a_program_that_was_renamed_is_the_one_that_boots() {
        let program = open(DEMO_ISO.to_vec()).unwrap().find("EBOOT.BIN").unwrap().content;
        let files =
            ["EBOOT.BIN", "EBOOT.OLD"].map(|name| File::new(format!("PSP_GAME/SYSDIR/{name}"), program.clone()));
        let disc = Disc::of_files(files.into());
        assert_eq!(disc.executable().unwrap().0.path, "PSP_GAME/SYSDIR/EBOOT.OLD");
    }

    #[test]
    fn damaged_parameters_are_read_or_left_out() {
        let start = memchr::memmem::find(DEMO_ISO, b"\0PSF").unwrap();
        let discs = damaged(DEMO_ISO, start..start + 0x80, 100).filter_map(|copy| open(copy).ok());
        let counts: Vec<_> = discs.map(|disc| disc.parameters().len()).collect();
        assert!(counts.contains(&0) && counts.iter().any(|count| *count > 0));
    }
}
