//! PARAM.SFO, whose titles a PSP shows in its menu.

use super::Proposal;
use crate::bytes::{u16_at, u32_at};

const FIRST_RECORD: usize = 20;
const RECORD_SIZE: usize = 16;

pub fn titles(bytes: &[u8]) -> Option<Proposal> {
    let (keys, count) = (u32_at(bytes.strip_prefix(b"\0PSF")?, 4)? as usize, u32_at(bytes, 16)? as usize);
    let is_title = |record: &usize| {
        let key = u16_at(bytes, *record).and_then(|key| bytes.get(keys + usize::from(key)..));
        key.is_some_and(|key| key.starts_with(b"TITLE"))
    };
    // Keys are sorted, so the titles in other languages follow the first.
    let records = (FIRST_RECORD..bytes.len()).step_by(RECORD_SIZE).take(count);
    let titles = Vec::from_iter(records.skip_while(|it| !is_title(it)).take_while(is_title));
    let yaml = format!(
        "encoding: utf-8\ntable:\n  start: 0x{:X}\n  count: {}\n  stride: {RECORD_SIZE}\n  offset: u32 at 12\n  \
         base: u32 at 12\n  length: u32 at 4\n  room: u32 at 8\n",
        titles.first()?,
        titles.len()
    );
    let notes = vec!["These are the game's titles in the PSP's menu.".into()];
    Some(Proposal { yaml, covered: bytes.len() as u64, notes, is_sure: true })
}
