//! The disc tool's actions on a PSP game's program.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::ppsspp::target::Session;
use crate::project::files;
use crate::psp::elf::wrap_as_elf;

pub fn info(disc: &Disc) -> w::DiscOutput {
    let mut parameters = disc.parameters();
    let encrypted = disc.encrypted_program();
    let program = disc.executable();
    let note = match (&program, encrypted) {
        (Ok((file, _)), Some(stored)) if file.path == stored.path => {
            Some(format!("{} reads as PPSSPP decrypted it.", file.path))
        }
        (Ok((file, _)), Some(_)) => Some(format!("EBOOT.BIN is encrypted; the plain {} stands in.", file.path)),
        (program, _) => program.as_ref().err().map(ToString::to_string),
    };
    let notes: Vec<_> = disc.check_whole().err().map(|error| error.to_string()).into_iter().chain(note).collect();
    w::DiscOutput {
        id: parameters.remove("DISC_ID"),
        title: parameters.remove("TITLE"),
        version: parameters.remove("DISC_VERSION"),
        format: Some(disc.format().into()),
        size: Some(disc.image.size() + disc.loose_files().iter().map(File::size).sum::<u64>()),
        count: disc.files.len() as u32,
        encrypted: Some(encrypted.is_some()),
        executable: program.ok().map(|(file, _)| file.path),
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        ..Default::default()
    }
}

impl App {
    pub(super) fn decrypt(&self, call: &Call, session: &Session) -> Result<w::DiscOutput> {
        let path = session.game()?.decrypt(call, &self.project)?;
        let note =
            if path.is_some() { "The disc's EBOOT.BIN now reads as this." } else { "The program is not encrypted." };
        let file_path = path.map(|path| path.display().to_string());
        Ok(w::DiscOutput {
            count: file_path.is_some().into(),
            file_path,
            note: Some(note.into()),
            ..Default::default()
        })
    }

    pub(super) fn dump_module(&self, call: &Call, session: &Session, name: Option<&str>) -> Result<w::DiscOutput> {
        let mut view = session.hold(call)?;
        let layout = view.layout()?;
        let Some(module) = layout.modules.iter().find(|it| name.is_none_or(|name| it.name.eq_ignore_ascii_case(name)))
        else {
            return Err(
                error!(ArgsInvalid, "no such module is loaded").then("List them with ppsspp_query action modules.")
            );
        };
        let elf = wrap_as_elf(&view.span(module.range())?, &module.name);
        Ok(w::DiscOutput {
            count: 1,
            file_path: Some(self.project.save("modules", &files::safe_name(&format!("{}.elf", module.name)), &elf)?),
            note: Some("It is relocated and linked as it lies in RAM: for a disassembler, not for booting.".into()),
            ..Default::default()
        })
    }
}
