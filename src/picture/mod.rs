//! Pictures and faces: the forms that games store them in, and painting on them.

mod bdf;
mod bmp;
mod canvas;
pub mod colours;
mod dxt;
pub mod face;
mod format;
pub mod gallery;
mod gim;
pub mod lettering;
mod pcx;
mod png_file;
mod stored;
#[cfg(test)]
mod tests;
mod texture;
mod tim2;

pub use canvas::{Canvas, Header, Kind, Layout, MAGICS, Raw, Unreadable};
pub use format::{Format, Palette};
pub use stored::{Alpha, Report};
pub use texture::Texture;

pub type Rgba = [u8; 4];

/// 4096 by 4096. A texture of the GE has at most 512 a side.
pub const MOST_PIXELS: u64 = 1 << 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Rgba>,
}

impl Picture {
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> Rgba) -> Self {
        Self { width, height, pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect() }
    }

    pub fn filled(width: u32, height: u32, colour: Rgba) -> Self {
        Self { width, height, pixels: vec![colour; width as usize * height as usize] }
    }

    /// Transparent outside the picture.
    pub fn at(&self, x: u32, y: u32) -> Rgba {
        if x < self.width && y < self.height { self.pixels[(y * self.width + x) as usize] } else { [0; 4] }
    }

    pub fn at_mut(&mut self, x: i32, y: i32) -> Option<&mut Rgba> {
        let is_inside = (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y);
        is_inside.then(|| &mut self.pixels[(y * self.width as i32 + x) as usize])
    }

    pub fn part(&self, (left, top): (u32, u32), width: u32, height: u32) -> Self {
        Self::from_fn(width, height, |x, y| self.at(left + x, top + y))
    }

    /// Gives each pixel that `other` covers what `mix` makes of the upper and the lower one.
    pub fn draw(&mut self, other: &Self, (left, top): (i32, i32), mix: impl Fn(Rgba, Rgba) -> Rgba) {
        for (upper, at) in other.pixels.iter().zip(0..) {
            if let Some(lower) = self.at_mut(left + at % other.width as i32, top + at / other.width as i32) {
                *lower = mix(*upper, *lower);
            }
        }
    }

    pub fn zoomed(&self, factor: u32) -> Self {
        Self::from_fn(self.width * factor, self.height * factor, |x, y| self.at(x / factor, y / factor))
    }

    /// Each new pixel is the mean of those that it stands for.
    pub fn shrunk(&self, width: u32, height: u32) -> Self {
        let span = |at: u32, new: u32, old: u32| {
            let edge = |at: u32| (u64::from(at) * u64::from(old) / u64::from(new)) as u32;
            edge(at)..edge(at + 1).max(edge(at) + 1)
        };
        Self::from_fn(width, height, |x, y| {
            let row = |y| span(x, width, self.width).map(move |x| (self.at(x, y), 1));
            colours::mean(span(y, height, self.height).flat_map(row))
        })
    }

    /// Over dark grey, because a viewer may show white glyphs on a white page.
    pub fn flattened(&self) -> Self {
        Self { pixels: self.pixels.iter().map(|pixel| colours::over(*pixel, [48, 48, 48, 255])).collect(), ..*self }
    }

    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().all(|pixel| pixel[3] == 255)
    }
}
