//! What a PSP finds on a disc: its parameters, and the program that it boots.

use super::executable::{Executable, is_encrypted};
use super::layout::Layout;
use crate::bytes::{u16_at, u32_at, until_nul};
use crate::error::{Code, Error, Result};
use crate::media::disc::{Disc, File, Kind};
use crate::memory::FileOffset;
use std::collections::BTreeMap;

impl Disc {
    /// The text fields of PARAM.SFO; empty if there is none.
    pub fn parameters(&mut self) -> BTreeMap<String, String> {
        let file = self.find("PSP_GAME/PARAM.SFO").or_else(|_| self.find("PARAM.SFO"));
        file.and_then(|file| self.read(&file, FileOffset(0), 0x10000))
            .ok()
            .and_then(|sfo| sfo_fields(&sfo))
            .unwrap_or_default()
    }

    /// The program that would boot, if that one is encrypted.
    pub fn encrypted_program(&mut self) -> Option<File> {
        let file = self.programs().into_iter().next()?;
        is_encrypted(&self.read(&file, FileOffset(0), 4).ok()?).then_some(file)
    }

    /// Some discs carry a plain BOOT.BIN beside the encrypted EBOOT.BIN.
    fn programs(&self) -> Vec<File> {
        match self.kind {
            Kind::Iso => ["PSP_GAME/SYSDIR/EBOOT.BIN", "PSP_GAME/SYSDIR/BOOT.BIN"]
                .iter()
                .filter_map(|path| self.find(path).ok())
                .collect(),
            Kind::Pbp => self.find("DATA.PSP").into_iter().collect(),
            Kind::Executable => self.files.clone(),
            Kind::RamDump { .. } => Vec::new(),
        }
    }

    /// The main program, relocated to where `layout` has it.
    pub fn executable_as_loaded(&mut self, layout: &Layout) -> Result<(File, Executable)> {
        let (file, program) = self.executable()?;
        let loaded = layout.modules.iter().find(|module| module.name == program.name);
        match loaded.filter(|module| program.is_relocatable && module.address != program.memory.address) {
            Some(moved) => {
                let program = Executable::load(&self.read(&file, FileOffset(0), file.size)?, moved.address)?;
                Ok((file, program))
            }
            None => Ok((file, program)),
        }
    }

    /// The first program that can be loaded.
    pub fn executable(&mut self) -> Result<(File, Executable)> {
        let mut first_error = None;
        for file in self.programs() {
            match self
                .read(&file, FileOffset(0), file.size)
                .and_then(|bytes| Executable::load(&bytes, super::layout::MODULE_BASE))
            {
                Ok(executable) => return Ok((file, executable)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(Error::new(Code::ImageInvalid, "the image holds no executable".into())))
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
        let mut iso = open(DEMO_ISO.to_vec()).unwrap();
        let [sfo, program] = ["PARAM.SFO", "umd0:/psp_game/sysdir/eboot.bin"].map(|name| {
            let file = iso.find(name).unwrap();
            iso.read(&file, FileOffset(0), file.size).unwrap()
        });
        let middle = 40 + sfo.len() as u32;
        let offsets = [0x10000, 40, middle, middle, middle, middle, middle, middle, middle + program.len() as u32];
        let mut pbp = open([b"\0PBP".to_vec(), offsets.map(u32::to_le_bytes).concat(), sfo, program].concat()).unwrap();
        assert_eq!(pbp.parameters()["DISC_ID"], "EMUP00001");
        assert_eq!(pbp.executable().unwrap().1.name, "Lighthouse");
    }

    #[test]
    fn damaged_parameters_are_read_or_left_out() {
        let start = memchr::memmem::find(DEMO_ISO, b"\0PSF").unwrap();
        let discs = damaged(DEMO_ISO, start..start + 0x80, 100).filter_map(|copy| open(copy).ok());
        let counts: Vec<_> = discs.map(|mut disc| disc.parameters().len()).collect();
        assert!(counts.contains(&0) && counts.iter().any(|count| *count > 0));
    }
}
