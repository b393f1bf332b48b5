//! Patches as CWCheat codes and as armips source.

use super::latest::latest_drafts;
use super::locate::Locator;
use super::{Change, Patch, Skipped};
use crate::bytes::little_endian;
use crate::call::Call;
use crate::error::Result;
use crate::media::Blob;
use crate::media::disc::Disc;
use crate::memory::{Position, RamAddress};
use crate::project::files;
use crate::psp::layout::USER_RAM;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

const ONLY_RAM: &str = "CWCheat reaches only user RAM";
/// Of armips source. An archive whose members have moved differs all through.
const LONGEST_SOURCE: usize = 128 << 20;

/// Game text must not end its comment, or its cheat's name.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn cwcheat(call: &Call, game: &str, disc: Option<&Disc>, patches: &[Arc<Patch>]) -> Result<(String, Vec<Skipped>)> {
    let id = if game.len() == 9 && game.is_ascii() { format!("{}-{}", &game[..4], &game[4..]) } else { game.into() };
    let mut text = format!("_S {0}\n_G {0}\n", one_line(&id));
    let mut skipped = Vec::new();
    let latest = latest_drafts(call, patches, disc.map(Locator::new).as_mut())?;
    let mut latest = latest.iter().peekable();
    for patch in patches {
        let mut changes: Vec<&Change> = patch.writes.iter().collect();
        if patch.whole_file().is_some() {
            skipped.push(Skipped { patch_id: patch.id, place: patch.place(), reason: ONLY_RAM.into() });
        }
        while let Some(line) = latest.next_if(|line| Arc::ptr_eq(&line.draft.patch, patch)) {
            changes.extend(line.draft.parts());
        }
        let codes = changes.iter().map(|change| {
            let address = change.site.ram_address().filter(|address| *address >= USER_RAM.start);
            address.map(|address| cheat_codes(address, &change.new)).ok_or(change)
        });
        match codes.collect::<Result<String, _>>() {
            Ok(codes) if codes.is_empty() => {}
            Ok(codes) => text += &format!("_C1 {} {}\n{codes}", patch.id, one_line(&patch.note)),
            Err(change) => {
                skipped.push(Skipped { patch_id: patch.id, place: change.site.to_string(), reason: ONLY_RAM.into() })
            }
        }
    }
    Ok((text, skipped))
}

/// Code types 0, 1 and 2 write one, two and four aligned bytes.
fn cheat_codes(mut address: RamAddress, mut bytes: &[u8]) -> String {
    let mut codes = String::new();
    while let Some(kind) = (0..3u32).rfind(|kind| address.is_aligned(1 << kind) && bytes.len() >= 1 << kind) {
        let (value, rest) = bytes.split_at(1 << kind);
        codes += &format!("_L 0x{:08X} 0x{:08X}\n", kind << 28 | (address - USER_RAM.start), little_endian(value));
        address = address.after(value.len());
        bytes = rest;
    }
    codes
}

/// Source that patches the extracted files as a build patches the image.
pub fn armips(
    disc: &Disc,
    changed: &BTreeMap<String, Blob>,
    patches: &[Arc<Patch>],
    skipped: &[Skipped],
) -> Result<String> {
    let mut text = "; Assemble in the folder that holds the disc's extracted files.\n".to_owned();
    let mut omissions: HashMap<u32, String> = HashMap::new();
    for Skipped { patch_id, place, reason } in skipped {
        *omissions.entry(*patch_id).or_default() += &format!(";    left out: {}: {reason}\n", one_line(place));
    }
    for patch in patches {
        text +=
            &format!("; {}: {}\n{}", patch.id, one_line(&patch.note), omissions.remove(&patch.id).unwrap_or_default());
    }
    text += ".psp\n";
    let host_paths = files::host_paths(disc.files.iter().map(|file| file.path.as_str()));
    for (file, path) in disc.files.iter().zip(host_paths) {
        let Some(new) = changed.get(&file.path) else { continue };
        // A file that has shrunk cannot be written over.
        let is_new = new.size() < file.size();
        text += &format!("\n.{} \"{path}\", 0\n", if is_new { "create" } else { "open" });
        let mut start = 0;
        for piece in new.pieces() {
            if is_new || piece.offset_in(&file.content) != Some(start) {
                if text.len() + 7 * piece.size() as usize > LONGEST_SOURCE {
                    return Err(error!(ArgsInvalid, "too much of {} changes to be written as source", file.path)
                        .then("Build it."));
                }
                for (bytes, offset) in piece.bytes()?.chunks(16).zip((start..).step_by(16)) {
                    let bytes: Vec<_> = bytes.iter().map(|byte| format!("0x{byte:02X}")).collect();
                    text += &format!(".orga 0x{offset:X}\n.byte {}\n", bytes.join(", "));
                }
            }
            start += piece.size();
        }
        text += ".close\n";
    }
    Ok(text)
}
