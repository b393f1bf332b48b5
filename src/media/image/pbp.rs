//! A PBP: eight parts, one after another, behind a table of their offsets.

use crate::error::Result;
use crate::media::disc::File;
use crate::media::{Blob, archive};
use std::collections::BTreeMap;

const PARTS: [&str; 8] =
    ["PARAM.SFO", "ICON0.PNG", "ICON1.PMF", "PIC0.PNG", "PIC1.PNG", "SND0.AT3", "DATA.PSP", "DATA.PSAR"];
const HEADER: u64 = 40;

fn parts(image: &Blob) -> Result<Vec<File>> {
    let head = image.read(0, HEADER)?;
    let offsets: Vec<u64> = crate::bytes::words(&head).skip(2).map(u64::from).chain([image.size()]).collect();
    if offsets.len() != PARTS.len() + 1 || !offsets.is_sorted() || offsets[0] < HEADER {
        bail!(ImageInvalid, "the PBP is cut short or its header is damaged");
    }
    Ok(PARTS
        .iter()
        .zip(offsets.windows(2))
        .map(|(name, ends)| File::new(*name, image.slice(ends[0]..ends[1])))
        .collect())
}

pub fn files(image: &Blob) -> Result<Vec<File>> {
    Ok(parts(image)?.into_iter().filter(|part| part.size() > 0).collect())
}

pub fn rebuild(image: &Blob, changed: &BTreeMap<String, Blob>) -> Result<Blob> {
    let parts = parts(image)?;
    let start = parts[0].content.offset_in(image).unwrap_or(HEADER);
    let contents: Vec<_> = parts.iter().map(|part| changed.get(&part.path).unwrap_or(&part.content).clone()).collect();
    let mut offsets = Vec::new();
    let mut next = start;
    for content in &contents {
        offsets.extend(u32::try_from(next).map_err(|_| archive::too_large("a PBP's header", next))?.to_le_bytes());
        next += content.size();
    }
    Ok(Blob::join([image.slice(0..8), offsets.into(), image.slice(HEADER..start)].into_iter().chain(contents)))
}
