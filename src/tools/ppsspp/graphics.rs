//! Screenshots, textures, palettes and any bytes as a picture.

use super::wire as w;
use super::{App, cap};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::memory::Position;
use crate::picture::{Format, Palette, Picture, Texture};
use crate::psp::ge_dump::{self, Drawn};
use crate::tools::common::pictures;
use crate::tools::translation::file_memory::file_to_read;
use crate::translate::Space;

const MOST_TEXTURES: usize = 50;
const LARGEST_SIDE: u32 = 4096;
const GRID_COLUMNS: u32 = 16;
const GRID_LINE: [u8; 4] = [0, 90, 160, 255];

impl Handle<w::ScreenshotArgs> for App {
    fn handle(&self, call: &Call, args: w::ScreenshotArgs) -> Result<w::ScreenshotOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut cpu = session.debugger()?.hold(call)?;
        let picture = cpu.system().screenshot()?;
        let frame = cpu.stop()?.frame;
        cpu.finish()?;
        let name = crate::project::files::safe_name(&format!("{}-{frame:06}", session.id));
        let (file_path, size_bytes) = pictures::show(&self.project, call, "screenshots", &name, &picture)?;
        let width = picture.width;
        let height = picture.height;
        let empty = picture.pixels.iter().all(|pixel| *pixel == picture.pixels[0]);
        Ok(w::ScreenshotOutput {
            mode: w::ScreenshotOutputMode::Vram,
            source: w::ScreenshotOutputSource::Render,
            size_bytes,
            width,
            height,
            file_path,
            format: w::PictureFormat::Png,
            empty,
            frame,
        })
    }
}

impl App {
    /// A GE dump and the frame in which it ended.
    pub(super) fn record(&self, call: &Call, session_id: &Option<String>) -> Result<(Vec<u8>, u64)> {
        let session = self.sessions.get(call, session_id)?;
        let mut cpu = session.debugger()?.drive(call)?;
        Ok((cpu.frames()?.record_frame()?, cpu.stop()?.frame))
    }
}

/// The texture at `index`, else the last that `is_suitable`.
fn choose(drawn: &[Drawn], index: Option<u32>, what: &str, is_suitable: impl Fn(&Drawn) -> bool) -> Result<usize> {
    match index.map(|index| index as usize) {
        None => drawn.iter().rposition(is_suitable).ok_or_else(|| error!(CaptureEmpty, "the frame used no {what}")),
        Some(index) if drawn.get(index).is_some_and(is_suitable) => Ok(index),
        Some(index) => {
            bail!(ArgsInvalid, "there is no {what} at index {index}; the frame used {} textures", drawn.len())
        }
    }
}

impl Handle<w::DumpTextureArgs> for App {
    fn handle(&self, call: &Call, args: w::DumpTextureArgs) -> Result<w::DumpTextureOutput> {
        let (dump, frame) = self.record(call, &args.session_id)?;
        let drawn = ge_dump::textures(&dump, args.level as u8)?;
        let index = choose(&drawn, args.index, &format!("texture with level {}", args.level), |_| true)?;
        let name = format!("{:08X}-{frame:06}", drawn[index].address);
        let (file_path, size_bytes) = pictures::show(&self.project, call, "textures", &name, &drawn[index].picture())?;
        let listed = |(it, index): (&Drawn, u32)| w::Texture {
            index,
            address: Hex::of(it.address),
            width: it.texture.width,
            height: it.texture.height,
            pixel_format: it.texture.format.name(),
            swizzled: it.texture.is_swizzled,
            palette_address: it.texture.palette.as_ref().map(|_| Hex::of(it.palette_address)),
            draws: it.draws,
        };
        // Of a long list, those from the chosen one on.
        let first = index.min(drawn.len().saturating_sub(MOST_TEXTURES));
        let mut textures = drawn.iter().zip(0..).skip(first).map(listed).collect();
        let truncated = cap(&mut textures, MOST_TEXTURES) || first > 0;
        Ok(w::DumpTextureOutput {
            level: args.level,
            size_bytes,
            file_path,
            format: w::PictureFormat::Png,
            index: index as u32,
            textures,
            truncated,
            frame,
        })
    }
}

impl Handle<w::DumpClutArgs> for App {
    fn handle(&self, call: &Call, args: w::DumpClutArgs) -> Result<w::DumpClutOutput> {
        let (dump, frame) = self.record(call, &args.session_id)?;
        let drawn = ge_dump::textures(&dump, 0)?;
        let colours = |it: &Drawn| it.texture.palette.clone().unwrap_or_default().colours;
        let chosen = &drawn[choose(&drawn, args.index, "palette", |it| !colours(it).is_empty())?];
        let colours = colours(chosen);
        let swatches = Picture::from_fn(16, (colours.len() as u32).div_ceil(16), |x, y| {
            colours.get((y * 16 + x) as usize).copied().unwrap_or_default()
        });
        let (file_path, size_bytes) = pictures::show(
            &self.project,
            call,
            "cluts",
            &format!("{:08X}-{frame:06}", chosen.palette_address),
            &swatches.zoomed(16),
        )?;
        let colours = colours.iter().map(|colour| crate::bytes::to_hex(colour, "")).collect::<Vec<_>>().join(" ");
        Ok(w::DumpClutOutput {
            file_path,
            size_bytes,
            format: w::PictureFormat::Png,
            address: Hex::of(chosen.palette_address),
            colours,
            frame,
        })
    }
}

impl Handle<w::GpuRecordArgs> for App {
    fn handle(&self, call: &Call, args: w::GpuRecordArgs) -> Result<w::GpuRecordOutput> {
        let (dump, frame) = self.record(call, &args.session_id)?;
        let file_path = self.project.save("gpu_dumps", &format!("frame-{frame:06}.ppdmp"), &dump)?;
        Ok(w::GpuRecordOutput {
            size_bytes: dump.len() as u32,
            file_path,
            text: format!("A frame with {} textures", ge_dump::textures(&dump, 0)?.len()),
            frame,
        })
    }
}

impl Handle<w::GpuStatsArgs> for App {
    fn handle(&self, call: &Call, args: w::GpuStatsArgs) -> Result<w::GpuStatsOutput> {
        let statistics = self.sessions.get(call, &args.session_id)?.debugger()?.drive(call)?.frames()?.statistics()?;
        let info = statistics
            .info
            .lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(name, value)| (name.trim().into(), value.trim().into()))
            .collect();
        let fps = statistics.fps.actual;
        let vblanks_per_second = statistics.vblanks_per_second.actual;
        // Both histories are rings, whose newest entry is just before `pos`.
        let latest = |mut ring: Vec<f64>| {
            let newest = (statistics.timing.pos as usize).min(ring.len());
            ring.rotate_left(newest);
            ring.iter().skip(ring.len().saturating_sub(60)).map(|seconds| (seconds * 1e6).round() / 1e6).collect()
        };
        let timing = w::FrameTimes {
            frames: latest(statistics.timing.frames.clone()),
            sleep: latest(statistics.timing.sleep.clone()),
        };
        let text = match vblanks_per_second > 0.0 {
            true => format!("{fps:.1} frames and {vblanks_per_second:.1} vblanks a second of host time"),
            false => {
                "The emulator has measured no rates; headless never does. ppsspp_perf works in emulated time.".into()
            }
        };
        Ok(w::GpuStatsOutput { fps, vblanks_per_second, info, timing, text })
    }
}

impl Handle<w::ViewImageArgs> for App {
    fn handle(&self, call: &Call, args: w::ViewImageArgs) -> Result<w::ViewImageOutput> {
        let format = |name: String| Format::named(&name).ok_or_else(|| error!(Internal, "no pixel format {name}"));
        let mut tile = Texture::plain(
            format(args.format.to_string())?,
            args.width,
            args.height,
            args.stride.unwrap_or(args.width),
        );
        tile.is_swizzled = args.swizzled;
        tile.is_high_bit_first = args.high_bit_first;
        let tiles = args.tiles.unwrap_or(1);
        let gap = u32::from(args.tiles.is_some());
        let cell_width = args.width + gap;
        let cell_height = args.height + gap;
        let width = cell_width * tiles.min(GRID_COLUMNS);
        let height = cell_height * tiles.div_ceil(GRID_COLUMNS);
        if width.max(height) * args.zoom > LARGEST_SIDE {
            bail!(
                ArgsInvalid,
                "the picture would be {} by {} pixels; a side is at most {LARGEST_SIDE}",
                width * args.zoom,
                height * args.zoom
            );
        }
        let wanted = (tile.size_in_bytes() as u32).checked_mul(tiles).filter(|size| *size <= 64 << 20);
        let wanted = wanted.ok_or_else(|| error!(ArgsInvalid, "the tiles would take more than 64 MiB"))?;
        let session = self.sessions.get(call, &args.session_id)?;
        let palette_format = format(args.palette_format.to_string())?;
        let palette_size = (palette_format.bits() / 8) << tile.format.bits().min(8);
        let (name, bytes, palette) = match &args.file {
            None => read_pixels(&mut session.hold(call)?.ram()?, &args, wanted, palette_size)?,
            Some(file) => {
                let journal = self.journals.read(call, &self.project, &session.game_id())?;
                read_pixels(&mut file_to_read(&session, &journal, file)?, &args, wanted, palette_size)?
            }
        };
        tile.palette = palette.map(|bytes| Palette::new(&bytes, palette_format, None));
        let mut picture = Picture::from_fn(width, height, |x, y| {
            let index = y / cell_height * GRID_COLUMNS + x / cell_width;
            match (x % cell_width, y % cell_height) {
                (x, y) if x >= args.width || y >= args.height => GRID_LINE,
                (x, y) => {
                    let y = if args.flipped { args.height - 1 - y } else { y };
                    tile.pixel(bytes.get(index as usize * tile.size_in_bytes()..).unwrap_or_default(), x, y)
                }
            }
        });
        let mut own = picture.pixels.iter().filter(|pixel| **pixel != GRID_LINE);
        let is_blank = own.clone().all(|pixel| pixel[3] == 0) && own.any(|pixel| *pixel != [0; 4]);
        if is_blank && args.ignore_alpha.is_none() {
            call.notice("Its alpha is 0 all over, and is ignored.");
        }
        if args.ignore_alpha.unwrap_or(is_blank) {
            picture.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        }
        let picture = picture.zoomed(args.zoom);
        let (file_path, _) = pictures::show(&self.project, call, "images", &name, &picture)?;
        Ok(w::ViewImageOutput {
            file_path,
            width: picture.width,
            height: picture.height,
            bytes_read: bytes.len() as u32,
            truncated: (bytes.len() as u32) < wanted,
        })
    }
}

/// A name for the picture, its bytes, and its palette's.
fn read_pixels(
    space: &mut impl Space,
    args: &w::ViewImageArgs,
    size: u32,
    palette_size: u32,
) -> Result<(String, Vec<u8>, Option<Vec<u8>>)> {
    let address = space.resolve(&args.address.0)?;
    let palette = args.palette.as_ref().map(|palette| space.resolve(&palette.0)).transpose()?;
    let palette = palette.map(|palette| space.read(palette, palette_size as usize)).transpose()?;
    Ok((format!("{:08X}", address.number()), space.read(address, size as usize)?, palette))
}
