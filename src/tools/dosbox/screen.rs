//! The screen, and the VGA.

use super::wire as w;
use super::{App, hex};
use crate::bytes::to_base64;
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::screen;
use crate::dosbox::machine::PLANE_SIZE;
use crate::error::Result;
use crate::picture::Picture;
use crate::tools::common::pictures;

const LARGEST_RAW: usize = 4 << 20;
const VGA_PORTS: [u32; 18] = [
    0x3B4, 0x3B5, 0x3BA, 0x3C0, 0x3C1, 0x3C2, 0x3C3, 0x3C4, 0x3C5, 0x3C6, 0x3C7, 0x3C8, 0x3C9, 0x3CE, 0x3CF, 0x3D4,
    0x3D5, 0x3DA,
];

/// With the game's own colours, and its proportions.
fn within(picture: Picture, width: Option<u32>, height: Option<u32>) -> Picture {
    let share = |most: Option<u32>, size: u32| most.map_or(1.0, |most| f64::from(most) / f64::from(size));
    let scale = share(width, picture.width).min(share(height, picture.height));
    if scale >= 1.0 {
        return picture;
    }
    let [width, height] = [picture.width, picture.height].map(|size| ((f64::from(size) * scale + 1e-6) as u32).max(1));
    Picture::from_fn(width, height, |x, y| picture.at(x * picture.width / width, y * picture.height / height))
}

impl Handle<w::CaptureFrameArgs> for App {
    fn handle(&self, call: &Call, args: w::CaptureFrameArgs) -> Result<w::Frame> {
        self.using(call, &args.session_id, |mut machine, _| {
            if args.format == w::CaptureFrameArgsFormat::Text {
                let encoding = self.project.encoding(args.encoding.as_deref().unwrap_or("cp437"))?;
                let Some(screen) = screen::text(&mut *machine, &encoding)? else {
                    let error =
                        error!(CaptureEmpty, "the screen is in the graphics mode {:02X}", screen::mode(&mut *machine)?);
                    return Err(error.then("Take format png."));
                };
                machine.pictures_taken += 1;
                return Ok(w::Frame {
                    frame_id: machine.pictures_taken,
                    width: screen.columns as u32,
                    height: screen.rows.len() as u32,
                    captured_at_emulated_ms: machine.clock.millis,
                    text: Some(screen.rows.join("\n").trim_end().into()),
                    cursor: screen.cursor.map(u32::from).into(),
                    ..Default::default()
                });
            }
            let picture = within(machine.screenshot()?, args.max_width, args.max_height);
            let output = w::Frame {
                frame_id: machine.pictures_taken,
                width: picture.width,
                height: picture.height,
                captured_at_emulated_ms: machine.clock.millis,
                ..Default::default()
            };
            if args.format == w::CaptureFrameArgsFormat::Png {
                let name = format!("frame-{}", machine.clock.frames);
                let (path, _) = pictures::show(&self.project, call, "screenshots", &name, &picture)?;
                return Ok(w::Frame { file_path: Some(path), ..output });
            }
            let pixels = picture.pixels.as_flattened();
            if pixels.len() > LARGEST_RAW {
                bail!(
                    FrameTooLarge,
                    "{} by {} pixels take over {} MiB",
                    picture.width,
                    picture.height,
                    LARGEST_RAW >> 20
                );
            }
            Ok(w::Frame { pixel_format: Some("rgba8888".into()), rgba_base64: Some(to_base64(pixels)), ..output })
        })
    }
}

impl Handle<w::CaptureCompositeArgs> for App {
    fn handle(&self, _: &Call, _: w::CaptureCompositeArgs) -> Result<w::Frame> {
        bail!(
            CompositeUnsupportedBackend,
            "only a changed DOSBox-X can capture its window as it is scaled and filtered"
        )
    }
}

impl Handle<w::WriteIoPortArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteIoPortArgs) -> Result<w::WriteIoPortOutput> {
        if args.width == 3 {
            bail!(ArgsInvalid, "`width` is 1, 2 or 4");
        }
        let (port, value) =
            (hex("port", &args.port, 0xFFFF)?, hex("value", &args.value, u32::MAX >> (32 - 8 * args.width))?);
        if !VGA_PORTS.contains(&port) {
            bail!(PortNotWritable, "{port:X} is not a port of the VGA");
        }
        self.using(call, &args.session_id, |mut machine, _| machine.write_port(port, value, args.width))?;
        let digits = 2 * args.width as usize;
        Ok(w::WriteIoPortOutput { port: format!("{port:04X}"), value: format!("{value:0digits$X}"), width: args.width })
    }
}

impl Handle<w::VgaSnapshotArgs> for App {
    fn handle(&self, call: &Call, args: w::VgaSnapshotArgs) -> Result<w::VgaSnapshotOutput> {
        let region = |it: &w::PlaneRequest| {
            let start = hex("offset", &it.offset, u32::MAX)?;
            Ok((it.plane as u8, start.min(PLANE_SIZE)..start.saturating_add(it.length).min(PLANE_SIZE)))
        };
        let regions: Vec<_> = args.regions.iter().map(region).collect::<Result<_>>()?;
        let snapshot = self.using(call, &args.session_id, |mut machine, _| machine.planes(&regions))?;
        let listed = |(name, values): &(&str, Vec<u8>)| {
            (name.to_string(), values.iter().map(|it| format!("{it:02X}")).collect())
        };
        let shown = |(asked, bytes): (&w::PlaneRequest, &Vec<u8>)| {
            Ok(w::PlaneRegion {
                plane: asked.plane,
                offset: format!("{:04X}", hex("offset", &asked.offset, u32::MAX)?),
                requested_length: asked.length,
                returned_length: bytes.len() as u32,
                bytes_base64: to_base64(bytes),
            })
        };
        Ok(w::VgaSnapshotOutput {
            layout: "planar".into(),
            plane_size_bytes: PLANE_SIZE,
            latch: None,
            registers: snapshot.registers.iter().map(listed).collect(),
            regions: args.regions.iter().zip(&snapshot.regions).map(shown).collect::<Result<_>>()?,
        })
    }
}
