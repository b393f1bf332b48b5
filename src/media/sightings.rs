//! Finds the files that textures in memory came from: by their bytes, or else by how they look.

use super::disc::{Disc, File};
use super::pictures::Found;
use crate::call::Call;
use crate::error::Result;
use crate::picture::{Format, Palette, Picture, Texture, colours};

const NEEDLE: usize = 64;
/// Of each texture, since a part of it may have been drawn over or lie past the picture's end.
const NEEDLES: usize = 3;
const CANDIDATES: usize = 16;
const LEAST_LIKENESS: f32 = 0.9;

pub struct Sought<'a> {
    pub texture: &'a Texture,
    pub bytes: &'a [u8],
    /// From its pixels to its palette, in memory.
    pub palette_distance: i64,
}

pub enum Sighting {
    Picture(Found),
    /// With as many of its rows as the file has.
    Raw {
        path: String,
        at: u64,
        height: u32,
        palette: Option<(u64, Format)>,
    },
}

impl Sought<'_> {
    /// The offsets of stretches that are varied enough to be found in few files.
    fn needles(&self) -> Vec<usize> {
        let variety = |at: &usize| self.bytes[*at..*at + NEEDLE].windows(5).filter(|it| it[0] != it[4]).count();
        let places: Vec<_> = (0..self.bytes.len() / NEEDLE).map(|index| index * NEEDLE).collect();
        let parts = places.chunks(places.len().div_ceil(NEEDLES).max(1));
        parts.filter_map(|part| part.iter().rev().copied().max_by_key(variety).filter(|at| variety(at) > 0)).collect()
    }

    /// How many of its bytes other than zero the file has from here on, if that is a fair share of them.
    fn agreement(&self, file: &File, at: u64) -> Result<Option<usize>> {
        let stored = file.content.read(at, self.bytes.len() as u64)?;
        let pairs = stored.iter().zip(self.bytes).filter(|pair| *pair != (&0, &0));
        let same = pairs.clone().filter(|(stored, held)| stored == held).count();
        Ok((2 * same > pairs.count()).then_some(same))
    }

    fn in_file(&self, call: &Call, file: &File, at: u64) -> Result<Sighting> {
        if let Some(found) = file.pictures(call, &mut Vec::new())?.into_iter().find(|found| found.extent.contains(&at))
        {
            return Ok(Sighting::Picture(found));
        }
        let height = ((file.size() - at) * 8 / u64::from(self.texture.row_bits)).min(self.texture.height.into()) as u32;
        let palette = self.texture.palette.as_ref().zip(at.checked_add_signed(self.palette_distance));
        let palette = palette.and_then(|(palette, at)| {
            let format = Format::from_ge(palette.mode? & 3)?;
            let stored = Palette::new(&file.content.read(at, 16 * u64::from(format.bits()) / 8).ok()?, format, None);
            (stored.colours.len() == 16 && palette.colours.starts_with(&stored.colours)).then_some((at, format))
        });
        let height = if self.texture.is_swizzled { height / 8 * 8 } else { height };
        Ok(Sighting::Raw { path: file.path.clone(), at, height, palette })
    }
}

/// The share of a picture's visible pixels that lie at the same place in a texture, in nearly the same colour.
fn likeness(picture: &Picture, texture: &Picture) -> f32 {
    let opaque = |[red, green, blue, _]: [u8; 4]| [red, green, blue, 255];
    // A background would make any two pictures of a game alike.
    let background = picture.pixels.first().copied().unwrap_or_default();
    let telling = picture.pixels.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 128 && **pixel != background);
    let alike = |is_flipped: bool| {
        let row = |y: u32| if is_flipped { picture.height - 1 - y } else { y };
        let held = |at: u32| texture.at(at % picture.width, row(at / picture.width));
        telling.clone().filter(|(pixel, at)| colours::error(opaque(**pixel), opaque(held(*at))) <= 20).count()
    };
    alike(false).max(alike(true)) as f32 / telling.clone().count().max(16) as f32
}

impl Disc {
    pub fn sightings(&self, call: &Call, sought: &[Sought]) -> Result<Vec<Option<Sighting>>> {
        let offsets: Vec<_> = sought.iter().map(Sought::needles).collect();
        let needles =
            sought.iter().zip(&offsets).flat_map(|(it, offsets)| offsets.iter().map(|at| &it.bytes[*at..*at + NEEDLE]));
        let mut hits = self.find_each(call, &Vec::from_iter(needles), CANDIDATES)?.into_iter();
        let mut found = Vec::new();
        for (sought, offsets) in sought.iter().zip(offsets) {
            let mut best: Option<(usize, File, u64)> = None;
            for (offset, places) in offsets.into_iter().zip(&mut hits) {
                for (path, at) in
                    places.into_iter().filter_map(|(path, at)| Some((path, at.0.checked_sub(offset as u64)?)))
                {
                    let file = self.find(&path)?;
                    let same =
                        sought.agreement(&file, at)?.filter(|same| best.as_ref().is_none_or(|best| *same > best.0));
                    best = same.map(|same| (same, file, at)).or(best);
                }
            }
            found.push(best.map(|(_, file, at)| sought.in_file(call, &file, at)).transpose()?);
        }
        if found.iter().any(Option::is_none) {
            self.find_by_looks(&call.within(call.time_left() * 3 / 4), sought, &mut found)?;
        }
        Ok(found)
    }

    /// For what a game decodes, converts or swizzles as it loads it.
    fn find_by_looks(&self, call: &Call, sought: &[Sought], found: &mut [Option<Sighting>]) -> Result<()> {
        let lost = sought.iter().zip(found).filter(|(_, found)| found.is_none());
        let mut lost: Vec<_> = lost.map(|(it, found)| (it.texture.decode(it.bytes), found, LEAST_LIKENESS)).collect();
        let listing = self.pictures(call, "")?;
        for candidate in &listing.pictures {
            let fits = |texture: &Picture| {
                let [width, height] = [candidate.texture.width, candidate.texture.height].map(u32::next_power_of_two);
                width <= texture.width
                    && height <= texture.height
                    && 4 * width * height >= texture.width * texture.height
            };
            let opened = || self.find(&candidate.path).and_then(|file| file.picture(&candidate.layout)).ok();
            let is_wanted = !call.is_overdue() && lost.iter().any(|(texture, ..)| fits(texture));
            let Some(picture) = is_wanted.then(opened).flatten().map(|it| it.canvas.picture()) else { continue };
            for (texture, found, best) in lost.iter_mut().filter(|(texture, ..)| fits(texture)) {
                let likeness = likeness(&picture, texture);
                if likeness > *best {
                    (**found, *best) = (Some(Sighting::Picture(candidate.clone())), likeness);
                }
            }
        }
        if listing.is_cut_short || call.is_overdue() {
            call.notice("Time ran out before every picture of the disc was compared.");
        }
        Ok(())
    }
}
