//! The pad, and waiting in emulated time.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Result, excerpt, suggestion};
use crate::ppsspp::debugger::{Press, Reason};
use std::collections::BTreeSet;
use std::time::Instant;

impl Handle<w::PressButtonArgs> for App {
    fn handle(&self, call: &Call, args: w::PressButtonArgs) -> Result<w::PressButtonOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.drive(call)?;
        // No time at all would be no press.
        let Press { stop, frames: duration, was_read } =
            view.frames()?.press(&args.button.to_string(), args.duration.map(|frames| frames.max(1)))?;
        if was_read == Some(false) && stop.reason == Reason::Frames {
            let advice = match args.duration {
                Some(_) => "Leave out `duration` to hold it until it does.",
                None => "It may be loading, or showing something that cannot be skipped.",
            };
            call.notice(format!(
                "The game did not read {} in the {duration} frames that it was down. {advice}",
                args.button
            ));
        }
        let output = w::PressButtonOutput {
            button: args.button,
            duration,
            read: was_read,
            frame: stop.frame,
            stop: show::early_stop(&mut view, &stop)?,
        };
        view.finish().map(|()| output)
    }
}

impl Handle<w::HoldButtonsArgs> for App {
    fn handle(&self, call: &Call, args: w::HoldButtonsArgs) -> Result<w::HoldButtonsOutput> {
        let names = args.buttons.split(['|', ',', '+', ' ']).filter(|name| !name.is_empty());
        let buttons: BTreeSet<String> = names.map(str::to_lowercase).collect();
        if let Some(name) = buttons.iter().find(|name| name.parse::<w::Button>().is_err()) {
            bail!(ArgsInvalid, "`{}` is not a button{}", excerpt(name, 30), suggestion(name, crate::psp::BUTTONS));
        }
        let output = w::HoldButtonsOutput { buttons: buttons.iter().cloned().collect::<Vec<_>>().join("|") };
        self.sessions
            .get(call, &args.session_id)?
            .debugger()?
            .hold(call)?
            .controls()
            .hold_buttons(buttons)
            .map(|()| output)
    }
}

impl Handle<w::SendAnalogArgs> for App {
    fn handle(&self, call: &Call, args: w::SendAnalogArgs) -> Result<w::SendAnalogOutput> {
        self.sessions
            .get(call, &args.session_id)?
            .debugger()?
            .hold(call)?
            .controls()
            .move_stick(args.x as u8, args.y as u8)?;
        Ok(w::SendAnalogOutput { x: args.x, y: args.y })
    }
}

impl Handle<w::WaitFramesArgs> for App {
    fn handle(&self, call: &Call, args: w::WaitFramesArgs) -> Result<w::WaitFramesOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let started = Instant::now();
        let mut view = session.drive(call)?;
        let until = args.until.as_deref().map(|until| view.expression(until)).transpose()?;
        let first = view.frames()?.frame()?;
        let stop = view.frames()?.run_to_frame(first + u64::from(args.frames), until.as_deref())?;
        let output = w::WaitFramesOutput {
            frames: stop.frame.saturating_sub(first) as u32,
            elapsed_s: started.elapsed().as_millis() as f64 / 1000.0,
            condition_met: until.map(|_| stop.reason == Reason::Condition),
            frame: stop.frame,
            stop: show::early_stop(&mut view, &stop)?,
        };
        view.finish().map(|()| output)
    }
}
