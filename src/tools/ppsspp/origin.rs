//! Where on the disc some memory came from.

use super::App;
use super::disc::place;
use super::wire as w;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::media::container::SECTOR;
use crate::media::disc::File;
use crate::memory::FileOffset;
use crate::patch::locate::{self, FilePlace};
use crate::psp::layout::canonical;
use w::{OriginOutputConfidence as Confidence, OriginOutputMethod as Method};

const MOST_CANDIDATES: usize = 10;

impl Handle<w::OriginArgs> for App {
    fn handle(&self, call: &Call, args: w::OriginArgs) -> Result<w::OriginOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = canonical(view.address(&args.address)?);
        view.map()?.check_mapped(address, 1)?;
        let bytes = view.read_up_to(address, args.size)?;
        let tag = view.ram()?.source(address)?;
        let layout = view.layout()?;
        drop(view);

        let mut disc = session.disc()?;
        let answer =
            |file: &File, offset: FileOffset, method, (confidence, note): (Confidence, &str)| w::OriginOutput {
                address: Hex::of(address),
                file: Some(file.path.clone()),
                offset: Some(Hex::of(offset)),
                sector: Some(file.position(offset).0 / SECTOR),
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
        if let Some(tag) = &tag
            && let Some(FilePlace { file, offset }) = locate::resolve(&disc, tag)
        {
            let method = if locate::sector_read(&tag.file).is_some() { Method::SectorTag } else { Method::ReadTag };
            by_tag = Some(answer(&file, offset, method, judged(&disc.read(&file, offset, bytes.len() as u64)?)));
        } else if let Ok((file, program)) = disc.executable_as_loaded(&layout)
            && let Some(offset) = program.file_offset(address)
        {
            let loaded = program.memory.from(address);
            return Ok(answer(&file, offset, Method::Executable, judged(&loaded[..loaded.len().min(bytes.len())])));
        }
        if let Some(certain) = by_tag.take_if(|it| it.confidence == Confidence::Certain) {
            return Ok(certain);
        }

        let is_telling = bytes.iter().any(|byte| *byte != bytes[0]);
        let (found, is_complete) =
            if is_telling { disc.find_content(call, &bytes, MOST_CANDIDATES)? } else { (Vec::new(), true) };
        Ok(match (&found[..], by_tag) {
            ([(file, offset)], _) if is_complete => {
                answer(file, *offset, Method::Content, (Confidence::Likely, "These bytes occur once on the disc."))
            }
            (_, Some(by_tag)) => by_tag,
            ([(file, offset), ..], _) => {
                let doubt = (Confidence::Ambiguous, "The bytes may occur more than once; try a larger `size`.");
                let candidates = found.iter().map(|(file, offset)| place(file, *offset)).collect();
                w::OriginOutput { candidates, ..answer(file, *offset, Method::Content, doubt) }
            }
            _ => {
                let note = match tag {
                    Some(tag) => format!("Read from {} at 0x{:X}.", tag.file, tag.offset),
                    None => "Not found on the disc: the game computed or unpacked them. Trace the write.".into(),
                };
                let method = Method::None;
                let confidence = Confidence::None;
                w::OriginOutput { address: Hex::of(address), method, confidence, note, ..Default::default() }
            }
        })
    }
}
