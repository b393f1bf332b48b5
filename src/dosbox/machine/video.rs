//! The screen, and the VGA's ports and planes.

use super::Machine;
use crate::dos::{Far, Memory};
use crate::dosbox::monitor::events as ev;
use crate::error::{Error, Result};
use crate::picture::Picture;
use crate::project::files;
use std::ops::Range;
use std::time::{Duration, Instant};

pub const PLANE_SIZE: u32 = 0x1_0000;
const SCREENSHOT: u32 = 0xC5_4010;
const SCREEN_SIZE: u32 = 0x68_45C0;
const TAKEN_WITHIN: Duration = Duration::from_secs(5);
const SEQUENCER: u32 = 0x3C4;
const GRAPHICS: u32 = 0x3CE;
const PLANES: u32 = 0xA_0000;

pub struct Snapshot {
    pub registers: [(&'static str, Vec<u8>); 3],
    pub regions: Vec<Vec<u8>>,
}

impl Machine {
    pub fn screenshot(&mut self) -> Result<Picture> {
        self.visit(|machine| {
            machine.link.ask(&ev::DeviceWrite { register: SCREENSHOT, value: 1 })?;
            let began = Instant::now();
            while machine.link.ask(&ev::DeviceRead { register: SCREENSHOT })? & 1 == 1 {
                if began.elapsed() > TAKEN_WITHIN {
                    bail!(CaptureEmpty, "the emulator has drawn no frame for {} s", TAKEN_WITHIN.as_secs());
                }
                std::thread::sleep(Duration::from_millis(2));
            }
            Ok(())
        })?;
        let folder = self.emulator.home.path("captures");
        let mut picture = Err(error!(CaptureEmpty, "this build of DOSBox-X takes no screenshots").then("Use another."));
        for path in files::names_in(&folder).iter().filter(|name| name.ends_with(".png")).map(|name| folder.join(name))
        {
            picture = Picture::from_png("the screenshot", &files::read(&path)?.unwrap_or_default()).map(|(it, _)| it);
            std::fs::remove_file(&path).map_err(Error::file(&path))?;
        }
        self.pictures_taken += 1;
        picture
    }

    pub(super) fn screen_size(&mut self) -> Result<(u32, u32)> {
        self.link
            .ask(&ev::DeviceRead { register: SCREEN_SIZE })
            .map(|size| ((size & 0xFFFF).max(1), (size >> 16).max(1)))
    }

    pub fn write_port(&mut self, port: u32, value: u32, size: u32) -> Result<()> {
        self.visit(|machine| machine.link.ask(&ev::PortWrite { port, value, size }).map(drop))
    }

    /// The port's index, and its first `count` registers.
    fn indexed(&mut self, port: u32, count: u32) -> Result<(u32, Vec<u8>)> {
        let index = self.link.ask(&ev::PortRead { port })? & 0xFF;
        for value in 0..count {
            self.link.send(&ev::PortWrite { port, value, size: 1 })?;
            self.link.send(&ev::PortRead { port: port + 1 })?;
        }
        let values = (0..count).map(|_| self.link.answer().and_then(|_| self.link.answer()).map(|it| it as u8));
        let values = values.collect::<Result<_>>()?;
        self.write_port(port, index, 1).map(|()| (index, values))
    }

    fn set_indexed(&mut self, settings: &[(u32, u32, u8)]) -> Result<()> {
        for &(port, index, value) in settings {
            self.link.send(&ev::PortWrite { port, value: index | u32::from(value) << 8, size: 2 })?;
        }
        settings.iter().try_for_each(|_| self.link.answer().map(drop))
    }

    /// Each region is a plane and a range of it. The registers are left as they were.
    pub fn planes(&mut self, regions: &[(u8, Range<u32>)]) -> Result<Snapshot> {
        self.visit(|machine| {
            let crtc_port = machine.word(Far::new(0x40, 0x63))?.into();
            let ((sequencer_index, sequencer), (graphics_index, graphics)) =
                (machine.indexed(SEQUENCER, 5)?, machine.indexed(GRAPHICS, 9)?);
            let (_, crtc) = machine.indexed(crtc_port, 0x19)?;
            let found = [
                (SEQUENCER, 4, sequencer[4]),
                (GRAPHICS, 5, graphics[5]),
                (GRAPHICS, 6, graphics[6]),
                (GRAPHICS, 4, graphics[4]),
            ];
            // One plane at a time at A000, with no chaining, no odd and even, and no comparing of colours.
            let plain = [(SEQUENCER, 4, 6), (GRAPHICS, 5, graphics[5] & !0x18), (GRAPHICS, 6, graphics[6] & 1 | 4)];
            machine.set_indexed(&plain)?;
            let read = |(plane, range): &(u8, Range<u32>)| {
                machine.set_indexed(&[(GRAPHICS, 4, *plane)])?;
                machine.fetch(PLANES + range.start..PLANES + range.end)
            };
            let regions = regions.iter().map(read).collect::<Result<_>>();
            machine.set_indexed(&found)?;
            machine.write_port(SEQUENCER, sequencer_index, 1)?;
            machine.write_port(GRAPHICS, graphics_index, 1)?;
            Ok(Snapshot {
                registers: [("sequencer", sequencer), ("graphics_controller", graphics), ("crtc", crtc)],
                regions: regions?,
            })
        })
    }
}
