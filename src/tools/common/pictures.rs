//! Saves a picture, and attaches it to the result.

use crate::call::Call;
use crate::error::Result;
use crate::picture::{Picture, gallery};
use crate::project::Project;

/// Of a side of a picture. Clients refuse or shrink larger ones.
const LARGEST_SHOWN: u32 = 2000;

/// Saves a PNG with its alpha and shows it without. Returns the file's path and size.
pub fn show(project: &Project, call: &Call, kind: &str, name: &str, picture: &Picture) -> Result<(String, u32)> {
    let png = picture.png()?;
    let saved = (project.save(kind, &format!("{name}.png"), &png)?, png.len() as u32);
    if picture.pixels.iter().all(|pixel| pixel[3] == 255) {
        call.attach_png(png);
    } else {
        // White glyphs on nothing look blank in most viewers.
        let on_grey = picture.flattened().png()?;
        let path = project.save(kind, &format!("{name}-on-grey.png"), &on_grey)?;
        call.notice(format!("The picture has transparency; {path} shows it on grey."));
        call.attach_png(on_grey);
    }
    Ok(saved)
}

/// Saves a PNG at its true size, and shows it enlarged. Returns the file's path.
pub fn show_zoomed(
    project: &Project,
    call: &Call,
    kind: &str,
    name: &str,
    picture: &Picture,
    zoom: u32,
) -> Result<String> {
    let zoom = zoom.min(LARGEST_SHOWN / picture.width.max(picture.height).max(1));
    let shown =
        if zoom > 0 { picture.zoomed(zoom) } else { gallery::thumbnail(picture, (LARGEST_SHOWN, LARGEST_SHOWN)) };
    let shown = shown.flattened().png()?;
    if zoom > 1 {
        // A caller at a shell gets no attachment.
        call.notice(format!("{} shows it enlarged.", project.save(kind, &format!("{name}-x{zoom}.png"), &shown)?));
    }
    call.attach_png(shown);
    project.save(kind, &format!("{name}.png"), &picture.png()?)
}
