//! Keys and the mouse.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::keys::Key;
use crate::dosbox::machine::{Device, Lease, Pointing, Receipt};
use crate::error::Result;

fn shown(receipt: Receipt) -> w::Input {
    w::Input {
        queued: true,
        dispatched: receipt.dispatched_at.is_some(),
        dispatched_at_emulated_ms: receipt.dispatched_at,
        input_sequence: receipt.sequence,
        guest_observed: match (receipt.device, receipt.read_by) {
            (Device::Mouse, _) => w::InputGuestObserved::NotSupported,
            (_, Some(_)) => w::InputGuestObserved::Observed,
            (_, None) => w::InputGuestObserved::Pending,
        },
        ..Default::default()
    }
}

impl App {
    fn input(&self, call: &Call, id: &Option<String>, send: impl FnOnce(Lease) -> Result<Receipt>) -> Result<w::Input> {
        self.using(call, id, |machine, _| send(machine).map(shown))
    }

    fn hold_key(&self, call: &Call, id: &Option<String>, name: &str, is_down: bool) -> Result<w::Input> {
        let key = Key::named(name)?;
        Ok(w::Input {
            pressed: Some(is_down),
            ..self.input(call, id, |machine| machine.press_key(key, Some(is_down)))?
        })
    }
}

impl Handle<w::KeyDownArgs> for App {
    fn handle(&self, call: &Call, args: w::KeyDownArgs) -> Result<w::Input> {
        self.hold_key(call, &args.session_id, &args.key, true)
    }
}

impl Handle<w::KeyUpArgs> for App {
    fn handle(&self, call: &Call, args: w::KeyUpArgs) -> Result<w::Input> {
        self.hold_key(call, &args.session_id, &args.key, false)
    }
}

impl Handle<w::KeyTapArgs> for App {
    fn handle(&self, call: &Call, args: w::KeyTapArgs) -> Result<w::Input> {
        let output = match (args.key.as_deref().map(Key::named).transpose()?, &args.text) {
            (Some(key), None) => self.input(call, &args.session_id, |machine| machine.press_key(key, None)),
            (None, Some(text)) => self.input(call, &args.session_id, |machine| machine.type_text(text)),
            _ => bail!(ArgsInvalid, "give `key` or `text`, and not both"),
        };
        Ok(w::Input { tapped: Some(true), ..output? })
    }
}

impl Handle<w::ReleaseAllInputArgs> for App {
    fn handle(&self, call: &Call, args: w::ReleaseAllInputArgs) -> Result<w::ReleaseAllInputOutput> {
        self.using(call, &args.session_id, |machine, _| {
            machine.release_all().map(|()| w::ReleaseAllInputOutput { released: true })
        })
    }
}

impl Handle<w::GetInputReceiptArgs> for App {
    fn handle(&self, call: &Call, args: w::GetInputReceiptArgs) -> Result<w::GetInputReceiptOutput> {
        let receipt = self.using(call, &args.session_id, |mut machine, _| machine.receipt(args.input_sequence))?;
        let w::Input { queued, dispatched, dispatched_at_emulated_ms, input_sequence, guest_observed, .. } =
            shown(receipt);
        Ok(w::GetInputReceiptOutput {
            queued,
            dispatched,
            dispatched_at_emulated_ms,
            input_sequence,
            guest_observed: super::alike(guest_observed)?,
            device: match receipt.device {
                Device::Keyboard => w::GetInputReceiptOutputDevice::Keyboard,
                Device::Mouse => w::GetInputReceiptOutputDevice::Mouse,
            },
            guest_observation: w::Observation {
                kind: receipt.read_by.map(|_| "read_from_controller".into()),
                observed_at_emulated_ms: receipt.read_by,
            },
        })
    }
}

impl Handle<w::MoveMouseRelativeArgs> for App {
    fn handle(&self, call: &Call, args: w::MoveMouseRelativeArgs) -> Result<w::Input> {
        Ok(w::Input { moved: Some(true), ..self.input(call, &args.session_id, |it| it.nudge_mouse(args.dx, args.dy))? })
    }
}

impl Handle<w::SetMouseButtonArgs> for App {
    fn handle(&self, call: &Call, args: w::SetMouseButtonArgs) -> Result<w::Input> {
        let output = self.input(call, &args.session_id, |it| it.press_button(args.button as u8, Some(args.pressed)))?;
        Ok(w::Input { pressed: Some(args.pressed), ..output })
    }
}

impl Handle<w::ClickMouseArgs> for App {
    fn handle(&self, call: &Call, args: w::ClickMouseArgs) -> Result<w::Input> {
        Ok(w::Input {
            clicked: Some(true),
            ..self.input(call, &args.session_id, |it| it.press_button(args.button as u8, None))?
        })
    }
}

struct Point {
    x: f64,
    y: f64,
    space: Option<w::Space>,
    clamps: bool,
}

fn point(mut machine: Lease, Point { x, y, space, clamps }: Point, click: Option<u8>) -> Result<w::Input> {
    let Pointing { screen: (width, height), is_absolute, .. } = machine.pointing(None)?;
    if !is_absolute {
        bail!(AbsoluteMouseUnavailable, "the game has limited the mouse to no area");
    }
    let scaled = |at: f64, size: u32| if space == Some(w::Space::Normalized) { at * f64::from(size - 1) } else { at };
    let wanted = (scaled(x, width).round(), scaled(y, height).round());
    let pixel = ((wanted.0 as u32).min(width - 1), (wanted.1 as u32).min(height - 1));
    let is_clamped = wanted != (pixel.0.into(), pixel.1.into());
    if is_clamped && !clamps {
        bail!(ArgsInvalid, "{x}, {y} lies outside the screen of {width} by {height} pixels");
    }
    Ok(w::Input {
        guest_x: Some(pixel.0),
        guest_y: Some(pixel.1),
        coordinate_space: Some(w::Space::GuestPixels.to_string()),
        clamped: Some(is_clamped),
        clicked: click.map(|_| true),
        ..shown(machine.point_mouse(pixel, (width, height), click)?)
    })
}

impl Handle<w::MoveMouseAbsoluteArgs> for App {
    fn handle(&self, call: &Call, args: w::MoveMouseAbsoluteArgs) -> Result<w::Input> {
        let to = Point { x: args.x, y: args.y, space: args.coordinate_space, clamps: args.clamp };
        self.using(call, &args.session_id, |machine, _| point(machine, to, None))
    }
}

impl Handle<w::ClickAtArgs> for App {
    fn handle(&self, call: &Call, args: w::ClickAtArgs) -> Result<w::Input> {
        let to = Point { x: args.x, y: args.y, space: args.coordinate_space, clamps: args.clamp };
        self.using(call, &args.session_id, |machine, _| point(machine, to, Some(args.button as u8)))
    }
}

fn mouse_state(it: Pointing) -> w::MouseState {
    w::MouseState {
        captured: it.is_captured,
        autolock: false,
        mode: if it.is_absolute { w::MouseStateMode::Absolute } else { w::MouseStateMode::Relative },
        guest_width: it.screen.0,
        guest_height: it.screen.1,
        last_guest_x: it.last_position.map(|(x, _)| x),
        last_guest_y: it.last_position.map(|(_, y)| y),
    }
}

impl Handle<w::GetMouseCaptureArgs> for App {
    fn handle(&self, call: &Call, args: w::GetMouseCaptureArgs) -> Result<w::MouseState> {
        self.using(call, &args.session_id, |mut machine, _| machine.pointing(None).map(mouse_state))
    }
}

impl Handle<w::SetMouseCaptureArgs> for App {
    fn handle(&self, call: &Call, args: w::SetMouseCaptureArgs) -> Result<w::MouseState> {
        self.using(call, &args.session_id, |mut machine, _| machine.pointing(Some(args.captured)).map(mouse_state))
    }
}
