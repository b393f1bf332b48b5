//! Clearing a rectangle of a picture, and writing in it. schema/formats/lettering.yaml explains each setting.

use super::colours::{self, WHITE};
use super::face::{Face, Pen, Shape};
use super::{Picture, Rgba};
use crate::error::{Result, excerpt};
use serde::{Deserialize, Serialize};

const SIZES: std::ops::RangeInclusive<u32> = 5..=400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Label {
    pub x: u32,
    pub y: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub face: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colour: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline_width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<Align>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smooth: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    Left,
    #[serde(alias = "center")]
    Centre,
    Right,
}

/// A line of text as one shape, from the start of its baseline.
pub(super) fn line(pen: &Pen, text: &str) -> Result<Shape> {
    let lacks = |it: char| {
        error!(TextUnencodable, "the face lacks {it:?} (U+{:04X})", u32::from(it))
            .then("Give a `face` file that has it.")
    };
    let shapes = text.chars().map(|it| pen.shape(it).ok_or_else(|| lacks(it))).collect::<Result<Vec<_>>>()?;
    let top = shapes.iter().map(|shape| shape.top).max().unwrap_or_default();
    let depth = shapes.iter().map(|shape| shape.height as i32 - shape.top).max().unwrap_or_default();
    let margin = shapes.iter().map(|shape| shape.width + shape.left.unsigned_abs()).max().unwrap_or_default();
    let advance = shapes.iter().map(|shape| shape.advance).sum();
    let mut picture = Picture::filled(advance + 2 * margin, (top + depth).max(0) as u32, colours::CLEAR);
    shapes.iter().fold(margin, |x, shape| {
        shape.paint(&mut picture, (x as i32, top), WHITE);
        x + shape.advance
    });
    let (ink, left) = (picture.pixels.iter().map(|pixel| pixel[3]).collect(), -(margin as i32));
    Ok(Shape { left, top, width: picture.width, height: picture.height, ink, advance }.trimmed())
}

fn colour(text: &str) -> Result<Rgba> {
    let wrong = || error!(ArgsInvalid, "`{}` is no colour such as #FFD060, #00000080 or white", excerpt(text, 40));
    colours::parse(text).ok_or_else(wrong)
}

/// The lines of a text, each with its baseline, and the size of all that they ink.
struct Block {
    lines: Vec<(Shape, i32)>,
    width: u32,
    height: u32,
}

impl Label {
    /// Its width and height, which reach to the picture's edges unless they are given.
    pub fn area(&self, picture: &Picture) -> Result<(u32, u32)> {
        let room = (picture.width.saturating_sub(self.x), picture.height.saturating_sub(self.y));
        let (width, height) = (self.width.unwrap_or(room.0), self.height.unwrap_or(room.1));
        if !(1..=room.0).contains(&width) || !(1..=room.1).contains(&height) {
            let (Self { x, y, .. }, Picture { width: across, height: down, .. }) = (self, picture);
            bail!(ArgsInvalid, "{width} by {height} pixels at {x}, {y} do not lie in the picture's {across} by {down}");
        }
        Ok((width, height))
    }

    /// Returns the size of its text.
    pub fn draw(&self, picture: &mut Picture, face: &Face) -> Result<u32> {
        let area = self.area(picture)?;
        let mut part = picture.part((self.x, self.y), area.0, area.1);
        if let Some(fill) = &self.fill {
            part = self.filled(picture, area, fill)?;
        }
        let size = if self.text.is_empty() { 0 } else { self.write(&mut part, face)? };
        picture.draw(&part, (self.x as i32, self.y as i32), |new, _| new);
        Ok(size)
    }

    /// `rows` and `columns` carry on what lies to each side, which suits a gradient.
    fn filled(&self, picture: &Picture, (width, height): (u32, u32), fill: &str) -> Result<Picture> {
        let sides = |start: u32, size: u32, all: u32| (start.saturating_sub(1), (start + size).min(all - 1));
        let ((left, right), (top, bottom)) =
            (sides(self.x, width, picture.width), sides(self.y, height, picture.height));
        let blend = |from, to, at: u32, size: u32| colours::between(from, to, (255 * (at + 1) / (size + 1)) as u8);
        Ok(match fill {
            "rows" => Picture::from_fn(width, height, |x, y| {
                blend(picture.at(left, self.y + y), picture.at(right, self.y + y), x, width)
            }),
            "columns" => Picture::from_fn(width, height, |x, y| {
                blend(picture.at(self.x + x, top), picture.at(self.x + x, bottom), y, height)
            }),
            _ => Picture::filled(width, height, colour(fill)?),
        })
    }

    fn border(&self) -> u32 {
        if self.outline.is_some() { self.outline_width.unwrap_or(1) } else { 0 }
    }

    fn block(&self, face: &Face, size: u32) -> Result<Block> {
        let pen = face.pen(size, self.smooth == Some(false))?;
        let shapes =
            crate::text::composed(&self.text).lines().map(|text| line(&pen, text)).collect::<Result<Vec<_>>>()?;
        let mut lines: Vec<_> = shapes.into_iter().zip((0..).step_by((size * 6).div_ceil(5) as usize)).collect();
        let top = lines.iter().map(|(shape, baseline)| baseline - shape.top).min().unwrap_or_default();
        lines.iter_mut().for_each(|(_, baseline)| *baseline -= top);
        let height = lines.iter().map(|(shape, baseline)| baseline - shape.top + shape.height as i32).max();
        let width = lines.iter().map(|(shape, _)| shape.width).max().unwrap_or_default();
        Ok(Block { lines, width: width + 2 * self.border(), height: height.unwrap_or(0) as u32 + 2 * self.border() })
    }

    fn write(&self, part: &mut Picture, face: &Face) -> Result<u32> {
        let fits = |block: &Block| block.width <= part.width && block.height <= part.height;
        let step = face.own_size().unwrap_or(1);
        // Letters that touch the edges look cramped.
        let sizes: Vec<_> =
            SIZES.filter(|size| size % step == 0 && *size <= (part.height * 7 / 8).max(step).max(8)).collect();
        let fitting = || sizes.partition_point(|size| self.block(face, *size).is_ok_and(|block| fits(&block)));
        let size = self.size.or_else(|| sizes.get(fitting().saturating_sub(1)).copied()).unwrap_or(step);
        let block = self.block(face, size)?;
        if !fits(&block) {
            let (text, Block { width, height, .. }) = (excerpt(&self.text, 40), block);
            let room = format!("{} by {}", part.width, part.height);
            let error =
                error!(TextOverflow, "{text:?} takes {width} by {height} pixels at size {size}, and has {room}");
            return Err(error.then("Leave out `size`, shorten it, or use the face condensed."));
        }
        let (border, across) = (self.border() as i32, part.width as i32);
        let top = (part.height - block.height) as i32 / 2 + border;
        let outline = self.outline.as_deref().map(colour).transpose()?.map(|colour| (colour, self.border()));
        for (colour, thicker) in outline.into_iter().chain([(self.colour.as_deref().map_or(Ok(WHITE), colour)?, 0)]) {
            for (shape, baseline) in &block.lines {
                let left = match self.align.unwrap_or(Align::Centre) {
                    Align::Left => border,
                    Align::Centre => (across - shape.width as i32) / 2,
                    Align::Right => across - border - shape.width as i32,
                };
                shape.grown(thicker).paint(part, (left - shape.left, top + baseline), colour);
            }
        }
        Ok(size)
    }
}
