//! The mouse's position, which is set through its driver.

use super::input::{Act, Control, Device, INJECT, Receipt, tap};
use super::{Lease, Machine};
use crate::dos::{Far, Memory};
use crate::dosbox::monitor::{events as ev, layout};
use crate::error::Result;

/// A motion of nothing, which has the driver tell the game of the position that is set next.
const MOTION: u32 = 0x100_0900;
const GET_POSITION: u16 = 3;
const SET_POSITION: u16 = 4;
const GET_RANGE: u16 = 0x31;

pub struct Pointing {
    pub screen: (u32, u32),
    /// Whether the driver has a range to point in.
    pub is_absolute: bool,
    pub is_captured: bool,
    pub last_position: Option<(u32, u32)>,
}

impl Machine {
    /// Gives AX to DX.
    fn call_mouse(&mut self, function: u16, (cx, dx): (i32, i32)) -> Result<[i32; 4]> {
        let [cx, dx] = [cx, dx].map(|it| u32::from(it.clamp(i16::MIN.into(), i16::MAX.into()) as u16));
        self.link.ask(&ev::MouseCall { ax_bx: function.into(), cx_dx: cx | dx << 16 })?;
        let result = self.shared(layout::MOUSE_RESULT, 8)?;
        Ok(std::array::from_fn(|index| i16::from_le_bytes([result[2 * index], result[2 * index + 1]]).into()))
    }

    pub(super) fn put_mouse(&mut self, x: i32, y: i32) -> Result<()> {
        let [_, _, old_x, old_y] = self.call_mouse(GET_POSITION, (0, 0))?;
        self.move_mouse((x, y), (x - old_x, y - old_y))
    }

    pub(super) fn push_mouse(&mut self, dx: i32, dy: i32) -> Result<()> {
        let [_, _, x, y] = self.call_mouse(GET_POSITION, (0, 0))?;
        self.move_mouse((x + dx, y + dy), (dx, dy))
    }

    fn move_mouse(&mut self, to: (i32, i32), (dx, dy): (i32, i32)) -> Result<()> {
        self.link.ask(&ev::DeviceWrite { register: INJECT, value: MOTION })?;
        self.call_mouse(SET_POSITION, to)?;
        for (at, distance) in [(layout::MICKEYS, dx), (layout::MICKEYS + 2, dy)] {
            let counted = self.word(Far::new(self.segment, at))?.wrapping_add(distance as u16);
            self.share(at, &counted.to_le_bytes())?;
        }
        Ok(())
    }

    pub fn pointing(&mut self, is_captured: Option<bool>) -> Result<Pointing> {
        self.input.is_captured = is_captured.unwrap_or(self.input.is_captured);
        self.visit(|machine| {
            let [left, top, right, bottom] = machine.call_mouse(GET_RANGE, (0, 0))?;
            let (is_captured, last_position) = (machine.input.is_captured, machine.input.last_position);
            Ok(Pointing {
                screen: machine.screen_size()?,
                is_absolute: left < right && top < bottom,
                is_captured,
                last_position,
            })
        })
    }
}

impl Lease<'_> {
    pub fn nudge_mouse(self, dx: f64, dy: f64) -> Result<Receipt> {
        self.send(Device::Mouse, vec![Act::MoveBy((dx.round() as i16).into(), (dy.round() as i16).into())])
    }

    /// `pixel` is one of the screen's, whose size is `screen`.
    pub fn point_mouse(mut self, pixel: (u32, u32), screen: (u32, u32), click: Option<u8>) -> Result<Receipt> {
        let [left, top, right, bottom] = self.visit(|machine| machine.call_mouse(GET_RANGE, (0, 0)))?;
        // A range that starts at 0 spans the screen. Any other is a window in the driver's usual units.
        let usual = (screen.0.clamp(640, 1 << 14), if screen.1 == 400 { 200 } else { screen.1 });
        let units = |least: i32, most: i32, usual: u32| if least == 0 { most as u32 + 1 } else { usual };
        let x = pixel.0 * units(left, right.max(0), usual.0) / screen.0;
        let y = pixel.1 * units(top, bottom.max(0), usual.1) / screen.1;
        self.input.last_position = Some(pixel);
        let click = click.into_iter().flat_map(|button| tap(Control::Button(button)));
        self.send(Device::Mouse, [Act::MoveTo(x as i32, y as i32)].into_iter().chain(click).collect())
    }
}
