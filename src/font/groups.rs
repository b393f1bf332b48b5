//! Which face each added character is drawn with.

use super::Wishes;
use super::additions::{Group, is_picture};
use super::stored::Stored;
use super::style::is_square;
use crate::error::{Result, excerpt};
use crate::project::Project;
use std::collections::HashSet;

/// Leaves in the groups what is still wanted, and adds what is new. Returns what the face lacks of that.
pub(super) fn regroup(
    project: &Project,
    font: &Stored,
    groups: &mut Vec<Group>,
    lacking: &[char],
    wishes: &Wishes,
) -> Result<String> {
    let is_restyled = wishes.face.is_some() || wishes.size.is_some() || wishes.baseline.is_some() || wishes.outline;
    let is_fixed = font.cells.iter().all(|cell| cell.width.is_none());
    let automatic = || groups.iter().rev().filter(|group| !group.by_hand).map(|group| group.face.clone());
    let mut faces: Vec<_> =
        if wishes.face.is_none() && wishes.characters.is_none() { automatic().collect() } else { Vec::new() };
    faces.push(wishes.face.clone().unwrap_or(if is_fixed { "mono" } else { "sans" }.into()));
    let needed: HashSet<_> = lacking.iter().collect();
    if wishes.characters.is_none() {
        groups
            .iter_mut()
            .filter(|group| !group.by_hand)
            .for_each(|group| group.characters.retain(|it| needed.contains(&it)));
    }
    let placed = |by_hand_only: bool| {
        let counted = groups.iter().filter(|group| group.by_hand || !by_hand_only);
        counted.flat_map(|group| group.characters.chars()).collect::<HashSet<_>>()
    };
    let (drawn, staying) = (placed(false), placed(is_restyled));
    let mut rest: Vec<_> = match &wishes.characters {
        Some(characters) => characters.chars().collect(),
        None => lacking.iter().copied().filter(|it| !staying.contains(it)).collect(),
    };
    for name in faces {
        if is_picture(&name) && wishes.characters.is_none() {
            bail!(ArgsInvalid, "a PNG has no characters of its own, so add its glyphs by action add");
        }
        let face = font.face(project, &name, &String::from_iter(&rest))?;
        let pen = face.pen(face.own_size().unwrap_or(16), false)?;
        let found: Vec<_> = rest.extract_if(.., |it| pen.shape(*it).is_some()).collect();
        let moved: HashSet<_> = found.iter().collect();
        // A picture's cells go by their order, so its group stays whole, and a later one draws over it.
        groups
            .iter_mut()
            .filter(|it| !is_picture(&it.face))
            .for_each(|it| it.characters.retain(|it| !moved.contains(&it)));
        let (square, other): (Vec<char>, Vec<char>) =
            found.iter().partition(|it| is_square(**it) && !is_picture(&name));
        for characters in [other, square].into_iter().filter(|characters| !characters.is_empty()) {
            let by_hand = wishes.characters.is_some();
            let is_of_kind =
                |group: &Group| group.characters.chars().next().map(is_square) == Some(is_square(characters[0]));
            let alike = groups
                .iter()
                .rposition(|it| it.face == name && it.by_hand == by_hand && is_of_kind(it) && !is_picture(&name));
            if let Some(group) = alike.filter(|_| !is_restyled) {
                groups[group].characters.extend(characters);
                continue;
            }
            let (size, baseline) = font.matching_style(&face, &characters, wishes.size)?;
            let (face, baseline, characters) =
                (name.clone(), wishes.baseline.unwrap_or(baseline), String::from_iter(characters));
            groups.push(Group { face, size, baseline, outline: wishes.outline, by_hand, characters });
        }
    }
    groups.retain(|group| !group.characters.is_empty());
    if wishes.characters.is_some() && !rest.is_empty() {
        let error = error!(TextUnencodable, "the face lacks {}", excerpt(&String::from_iter(rest), 60));
        return Err(error.then("Give a `face` file that has them."));
    }
    Ok(rest.into_iter().filter(|it| !drawn.contains(it)).collect())
}
