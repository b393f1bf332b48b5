//! Many pictures on one sheet, each with a caption.

use super::colours;
use super::face::Face;
use super::{Picture, Rgba, lettering};

const PAPER: Rgba = [24, 24, 32, 255];
const CAPTION: Rgba = [255, 220, 110, 255];
/// Neither white nor black letters vanish on it.
const BEHIND: Rgba = [92, 100, 116, 255];
const CAPTION_SIZE: u32 = 11;
const CAPTION_ROOM: u32 = 15;
const GAP: u32 = 4;

/// A picture that is larger than a cell is shrunk, and one that is much smaller is enlarged.
pub fn thumbnail(picture: &Picture, (width, height): (u32, u32)) -> Picture {
    match (width / picture.width.max(1)).min(height / picture.height.max(1)) {
        0 if u64::from(picture.width) * u64::from(height) > u64::from(picture.height) * u64::from(width) => {
            picture.shrunk(width, (picture.height * width / picture.width).max(1))
        }
        0 => picture.shrunk((picture.width * height / picture.height).max(1), height),
        factor => picture.zoomed(factor.min(2)),
    }
}

pub fn sheet(items: &[(String, Picture)], columns: u32) -> Picture {
    let face = Face::built_in("condensed");
    let pen = face.as_ref().and_then(|face| face.pen(CAPTION_SIZE, false).ok());
    let written = |caption: &str| lettering::line(pen.as_ref()?, caption).ok();
    let captions: Vec<_> = items.iter().map(|(caption, _)| written(caption).unwrap_or_default()).collect();
    let widths = items.iter().map(|(_, picture)| picture.width).chain(captions.iter().map(|shape| shape.advance));
    let across = widths.max().unwrap_or_default() + GAP;
    let rows = items.chunks(columns as usize);
    let heights = rows.map(|row| row.iter().map(|(_, it)| it.height).max().unwrap_or_default() + CAPTION_ROOM + GAP);
    let tops = heights.fold(vec![0], |tops, height| [&tops[..], &[tops[tops.len() - 1] + height]].concat());
    let mut sheet = Picture::filled(across * columns.min(items.len() as u32) + GAP, tops[tops.len() - 1] + 1, PAPER);
    for (((_, picture), caption), index) in items.iter().zip(captions).zip(0..) {
        let (x, y) =
            ((GAP + index % columns * across) as i32, (tops[(index / columns) as usize] + CAPTION_ROOM) as i32);
        caption.paint(&mut sheet, (x, y - 3), CAPTION);
        sheet.draw(picture, (x, y), |upper, _| colours::over(upper, BEHIND));
    }
    sheet
}
