//! Pictures and GE dumps. PPSSPP's own `gpu.buffer.*` requests always fail from 1.19 on.

use super::Reason;
use super::frames::Frames;
use super::system_call::{LARGE_SCRATCH, System};
use crate::bytes::from_base64;
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::picture::{Format, Picture, Texture};
use crate::ppsspp::link::{Request, events as ev};
use crate::psp::layout::{VRAM, canonical};

const SCREEN: (u32, u32) = (480, 272);
const MOST_FRAMES_FOR_A_CAPTURE: u32 = 30;

impl System<'_, '_> {
    pub fn screenshot(&mut self) -> Result<Picture> {
        let Some([address, stride, format]) = self.frame_buffer()? else {
            bail!(CaptureEmpty, "the game does not use the display")
        };
        let Some(format) = Format::from_ge(format).filter(|_| address != 0 && (1..=4096).contains(&stride)) else {
            bail!(CaptureEmpty, "the game has turned the display off");
        };
        let mut address = RamAddress(address);
        // A hardware renderer leaves an old picture in VRAM, but fetches the real one for a copy that the game makes.
        if self.hardware_frame_buffers()?.iter().any(|range| range.contains(&canonical(address))) {
            if self.read_back()?.is_none() {
                bail!(HardwareRenderer, "PPSSPP draws with a hardware renderer, and would not hand over its picture");
            }
            address = LARGE_SCRATCH;
        }
        let texture = Texture::plain(format, SCREEN.0, SCREEN.1, stride);
        let mut picture = texture.decode(&self.cpu.memory().read_up_to(address, texture.size_in_bytes() as u32)?);
        // A frame buffer's alpha is the stencil.
        picture.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        Ok(picture)
    }

    /// The parts of VRAM whose real contents are on the host's GPU.
    pub fn hardware_frame_buffers(&mut self) -> Result<Vec<std::ops::Range<RamAddress>>> {
        let owned =
            self.cpu.memory().tags(VRAM, Some("alloc"))?.into_iter().filter(|extent| extent.tag.contains("FB_"));
        Ok(owned.map(|extent| canonical(extent.range().start).span(extent.size as usize)).collect())
    }
}

impl Frames<'_, '_> {
    /// One frame's GE commands, as a `.ppdmp` file.
    pub fn record_frame(&mut self) -> Result<Vec<u8>> {
        let uri = self.run_until_answered(&ev::GpuRecordDump {})?.uri;
        let dump = uri.split_once(',').and_then(|(_, base64)| from_base64(base64));
        dump.ok_or_else(|| error!(PpssppProtocolError, "gpu.record.dump sent no data"))
    }

    pub fn statistics(&mut self) -> Result<ev::GpuStatsGetReply> {
        self.run_until_answered(&ev::GpuStatsGet {})
    }

    fn run_until_answered<R: Request>(&mut self, request: &R) -> Result<R::Reply> {
        let mut pending = self.cpu.link().send(request);
        for _ in 0..MOST_FRAMES_FOR_A_CAPTURE {
            // The emulator may have been launched again.
            if !self.cpu.link().awaits(&pending) {
                pending = self.cpu.link().send(request);
            }
            let stop = self.advance(1)?;
            // A late reply is sent after the lap that follows its frame.
            self.cpu.status()?;
            if self.cpu.link().has_reply(&pending) {
                return self.cpu.link().wait(pending);
            }
            if stop.reason != Reason::Frames {
                return Err(error!(
                    CaptureEmpty,
                    "the game stopped ({}) at 0x{:08X} before a frame was drawn", stop.reason, stop.pc
                )
                .then("Disable the breakpoint and call again."));
            }
        }
        bail!(CaptureEmpty, "the game drew nothing through the GE in {MOST_FRAMES_FOR_A_CAPTURE} frames")
    }
}
