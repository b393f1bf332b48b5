//! BDF bitmap fonts.

use super::face::{FURTHEST, Face, Shape};
use crate::error::Result;
use std::collections::HashMap;

/// The registries whose codes are those of an EUC encoding, less the top bits.
const IN_EUC: [(&str, &encoding_rs::Encoding); 4] = [
    ("JISX0208", encoding_rs::EUC_JP),
    ("KSC5601", encoding_rs::EUC_KR),
    ("KSX1001", encoding_rs::EUC_KR),
    ("GB2312", encoding_rs::GBK),
];

pub(super) fn read(name: &str, source: &str) -> Result<Face> {
    let mut shapes = HashMap::new();
    let (mut shape, mut code, mut usual_advance) = (Shape::default(), None, 0);
    let (mut registry, mut part) = (String::new(), String::new());
    let (mut size, mut height) = (None, 1);
    let mut lines = source.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let wrong = |why: &str| error!(ConfigInvalid, "{name} line {number}: {why}").then("Give an intact BDF.");
        let (keyword, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
        let numbers: Vec<i32> = rest.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let is_in_reach = numbers.iter().all(|number| (-FURTHEST..FURTHEST).contains(number));
        match (keyword, &numbers[..]) {
            ("ENCODING", [given, ..]) => code = u32::try_from(*given).ok(),
            ("BBX" | "DWIDTH" | "FONTBOUNDINGBOX", _) if !is_in_reach => return Err(wrong("the glyph is too large")),
            ("CHARSET_REGISTRY", _) => registry = rest.trim().trim_matches('"').to_uppercase(),
            ("CHARSET_ENCODING", _) => part = rest.trim().trim_matches('"').into(),
            ("PIXEL_SIZE", [pixels @ (1..)]) => size = Some(*pixels as u32),
            ("FONTBOUNDINGBOX", [width @ (0..), tallest @ (1..), ..]) => {
                (usual_advance, height) = (*width as u32, *tallest as u32)
            }
            ("STARTCHAR", _) => (shape, code) = (Shape { advance: usual_advance, ..Shape::default() }, None),
            ("DWIDTH", [advance @ (0..), ..]) => shape.advance = *advance as u32,
            ("BBX", [width @ (0..), height @ (0..), left, bottom]) => {
                shape =
                    Shape { left: *left, top: bottom + height, width: *width as u32, height: *height as u32, ..shape }
            }
            ("BBX", _) => return Err(wrong("BBX needs four numbers")),
            ("BITMAP", _) => {
                shape.ink.clear();
                for _ in 0..if shape.width == 0 { 0 } else { shape.height } {
                    let row = lines.next().and_then(|(row, _)| hex::decode(row.trim()).ok());
                    let row = row.filter(|row| 8 * row.len() >= shape.width as usize);
                    let row = row.ok_or_else(|| wrong("the rows of this bitmap are not those of its BBX"))?;
                    shape.ink.extend((0..shape.width as usize).map(|x| (row[x / 8] >> (7 - x % 8) & 1) * 255));
                }
                let unknown = || wrong(&format!("its characters are those of {registry}-{part}, which is not known"));
                let character = code.map(|code| character(&registry, &part, code).ok_or_else(unknown)).transpose()?;
                shapes.extend(character.flatten().map(|character| (character, shape.trimmed())));
            }
            _ => {}
        }
    }
    if shapes.is_empty() {
        return Err(error!(ConfigInvalid, "{name} has no glyphs").then("Give an intact BDF."));
    }
    Ok(Face::Bitmap(shapes, size.unwrap_or(height)))
}

/// `None` for an unknown registry, and `Some(None)` for a code that means nothing in it.
fn character(registry: &str, part: &str, code: u32) -> Option<Option<char>> {
    let decode = |encoding: &'static encoding_rs::Encoding, bytes: &[u8]| {
        encoding.decode_without_bom_handling_and_without_replacement(bytes)?.chars().next()
    };
    if let Some((_, encoding)) = IN_EUC.iter().find(|(known, _)| registry.starts_with(known)) {
        return Some(decode(encoding, &(code as u16 | 0x8080).to_be_bytes()));
    }
    if registry.is_empty() || registry.starts_with("ISO10646") || code < 0x80 {
        return Some(char::from_u32(code));
    }
    let encoding = encoding_rs::Encoding::for_label(format!("{registry}-{part}").as_bytes())?;
    Some(decode(encoding, &[u8::try_from(code).ok()?]))
}
