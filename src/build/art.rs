//! The changes that are made to whole files before any text: pictures, and the glyphs of fonts.

use crate::call::Call;
use crate::error::Result;
use crate::font::Spec;
use crate::media::disc::Disc;
use crate::patch::Patch;
use crate::patch::pictures::Pictures;
use crate::project::Project;
use crate::translate::typeset;
use std::sync::Arc;

pub fn apply_art(call: &Call, project: &Project, disc: &mut Disc, patches: &[Arc<Patch>]) -> Result<()> {
    Pictures::of(patches).apply(call, project, disc)?;
    let additions = typeset::additions(project, patches)?;
    for spec in Spec::all(project, &disc.descriptions)? {
        let Some(additions) = additions.get(&spec.name) else { continue };
        for (path, content) in additions.applied(project, &spec, &|path| disc.find_unpacked(path))? {
            if !disc.find(&path)?.content.equals(&content)? {
                disc.replace(&path, content);
            }
        }
    }
    Ok(())
}
