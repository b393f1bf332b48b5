//! Where on the disc some memory came from.

use super::App;
use super::disc::place;
use super::wire as w;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::media::container::SECTOR;
use crate::media::disc::File;
use crate::ppsspp::target::origin;
use crate::psp::layout::canonical;
use w::{OriginOutputConfidence as Confidence, OriginOutputMethod as Method};

impl Handle<w::OriginArgs> for App {
    fn handle(&self, call: &Call, args: w::OriginArgs) -> Result<w::OriginOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?);
        view.map()?.check_mapped(address, 1)?;
        let (bytes, tag, layout) = (view.read_up_to(address, args.size)?, view.tagged_source(address)?, view.layout()?);
        drop(view);
        let mut disc = session.disc()?;
        let answer = |file: &File, offset: u64, method, confidence, note: &str| w::OriginOutput {
            address: Hex(address),
            file: Some(file.path.clone()),
            offset: Some(Hex(offset as u32)),
            sector: Some((file.offset + offset) / SECTOR),
            method,
            confidence,
            note: note.into(),
            ..Default::default()
        };
        let judged = |stored: &[u8]| match !stored.is_empty() && bytes.starts_with(stored) {
            true => (Confidence::Certain, "The bytes match."),
            false => (Confidence::Likely, "The bytes differ now: fixed up after loading, patched, or overwritten."),
        };
        let mut by_tag = None;
        if let Some((file, offset, by_sector)) = tag.as_ref().and_then(|tag| origin::locate(&disc, tag)) {
            let (confidence, note) = judged(&disc.read(&file, offset, bytes.len() as u64)?);
            by_tag = Some(answer(
                &file,
                offset,
                if by_sector { Method::SectorTag } else { Method::ReadTag },
                confidence,
                note,
            ));
        } else if let Ok((file, program)) = origin::loaded_executable(&mut disc, &layout)
            && let Some(offset) = program.file_offset(address)
        {
            let loaded = program.memory.from(address);
            let (confidence, note) = judged(&loaded[..loaded.len().min(bytes.len())]);
            return Ok(answer(&file, offset.into(), Method::Executable, confidence, note));
        }
        if let Some(certain) = by_tag.take_if(|it| it.confidence == Confidence::Certain) {
            return Ok(certain);
        }
        let is_telling = bytes.iter().any(|byte| *byte != bytes[0]);
        let (found, is_complete) =
            if is_telling { origin::find_content(call, &mut disc, &bytes, 10)? } else { (Vec::new(), true) };
        Ok(match (&found[..], by_tag) {
            ([(file, offset)], _) if is_complete => {
                answer(file, *offset, Method::Content, Confidence::Likely, "These bytes occur once on the disc.")
            }
            (_, Some(by_tag)) => by_tag,
            ([(file, offset), ..], _) => w::OriginOutput {
                candidates: found.iter().map(|(file, offset)| place(file, *offset)).collect(),
                ..answer(
                    file,
                    *offset,
                    Method::Content,
                    Confidence::Ambiguous,
                    "The bytes may occur more than once; try a larger `size`.",
                )
            },
            _ => {
                let note = tag.map_or(
                    "Not found on the disc: the game computed or unpacked them. Trace the write.".into(),
                    |tag| format!("Read from {} at 0x{:X}.", tag.file, tag.offset),
                );
                w::OriginOutput {
                    address: Hex(address),
                    method: Method::None,
                    confidence: Confidence::None,
                    note,
                    ..Default::default()
                }
            }
        })
    }
}
