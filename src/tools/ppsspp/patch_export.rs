//! Patches as CWCheat codes and as armips source.

use super::carry;
use super::wire as w;
use crate::bytes::little_endian;
use crate::contract::Hex;
use crate::media::disc::Disc;
use crate::project::files;
use crate::project::patches::{Patch, outcome};
use crate::psp::layout::USER_RAM;

/// Game text must not end its comment, or its cheat's name.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn cwcheat(game: &str, patches: &[Patch], skipped: &mut Vec<w::Skipped>) -> String {
    let id = if game.len() == 9 && game.is_ascii() { format!("{}-{}", &game[..4], &game[4..]) } else { game.into() };
    let mut text = format!("_S {0}\n_G {0}\n", one_line(&id));
    for patch in &outcome(patches) {
        if let Some(change) =
            patch.changes.iter().find(|change| change.place.is_none() || change.address < USER_RAM.start)
        {
            skipped.push(w::Skipped {
                id: patch.id,
                place: change.location(),
                reason: "CWCheat reaches only user RAM".into(),
            });
            continue;
        }
        text += &format!("_C1 {} {}\n", patch.id, one_line(&patch.note));
        for change in &patch.changes {
            let (mut address, mut rest) = (change.address, &change.new[..]);
            while let Some(kind) = (0..3).rfind(|kind| address % (1 << kind) == 0 && rest.len() >= 1 << kind) {
                text += &format!(
                    "_L {} {}\n",
                    Hex(kind << 28 | (address - USER_RAM.start)),
                    Hex(little_endian(&rest[..1 << kind]))
                );
                (address, rest) = (address + (1 << kind), &rest[1 << kind..]);
            }
        }
    }
    text
}

/// Source that patches the extracted files as `build` patches the image.
pub fn armips(disc: &Disc, plan: &carry::Plan, patches: &[Patch]) -> String {
    let mut text = "; Assemble in the folder that holds the disc's extracted files.\n".to_owned();
    for patch in patches {
        let skipped = plan.skipped.iter().find(|it| it.id == patch.id).map(|it| format!(" (left out: {})", it.reason));
        text += &format!("; {}: {}{}\n", patch.id, one_line(&patch.note), skipped.unwrap_or_default());
    }
    text += ".psp\n";
    for file in &disc.files {
        let edits: Vec<_> = plan
            .edits
            .range(file.offset..file.offset + file.size)
            .map(|(at, byte)| (at - file.offset, *byte))
            .collect();
        if edits.is_empty() {
            continue;
        }
        text +=
            &format!("\n.open \"{}\", 0\n", file.path.split('/').map(files::safe_name).collect::<Vec<_>>().join("/"));
        for run in edits.chunk_by(|a, b| a.0 + 1 == b.0).flat_map(|run| run.chunks(16)) {
            text += &format!(
                ".orga 0x{:X}\n.byte {}\n",
                run[0].0,
                run.iter().map(|(_, byte)| format!("0x{byte:02X}")).collect::<Vec<_>>().join(", ")
            );
        }
        text += ".close\n";
    }
    text
}
