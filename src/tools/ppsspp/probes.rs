//! Watching values: named probes, snapshots and changes over time.

use super::wire as w;
use super::{App, cap, show};
use crate::bytes::little_endian;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, suggestion};
use crate::memory::RamAddress;
use crate::ppsspp::debugger::{FRAME_USEC, Reason};
use crate::ppsspp::target::View;
use crate::project::addresses::Probe;
use parking_lot::Mutex;

const MOST_PROBES: usize = 256;
const MOST_CHANGES: usize = 150;

#[derive(Default)]
pub struct Probes(Mutex<Registered>);

#[derive(Default)]
struct Registered {
    added: Vec<Probe>,
    /// Those of addresses.yaml that `clear` has hidden.
    cleared: Vec<String>,
}

impl App {
    fn all_probes(&self) -> Result<Vec<Probe>> {
        let (mut probes, registered) = (self.project.addresses()?.probes, self.family.probes.0.lock());
        probes.retain(|probe| {
            !registered.cleared.contains(&probe.name) && registered.added.iter().all(|added| added.name != probe.name)
        });
        Ok([probes, registered.added.clone()].concat())
    }

    fn chosen_probes(&self, names: Option<&str>) -> Result<Vec<Probe>> {
        let all = self.all_probes()?;
        let find = |name: &str| {
            let hint = || suggestion(name, all.iter().map(|probe| probe.name.as_str()));
            all.iter()
                .find(|probe| probe.name == name)
                .cloned()
                .ok_or_else(|| error!(ArgsInvalid, "there is no probe `{name}`{}", hint()))
        };
        match names {
            Some(names) => names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(find).collect(),
            None if all.is_empty() => {
                Err(error!(ArgsInvalid, "there are no probes")
                    .then("Register one, or add state_probes to addresses.yaml."))
            }
            None => Ok(all.clone()),
        }
    }
}

fn show_probe(probe: &Probe) -> w::Probe {
    w::Probe {
        name: probe.name.clone(),
        address: Hex::of(probe.address),
        size: probe.size,
        description: probe.description.clone(),
    }
}

fn observe(view: &mut View, probes: &[Probe], samples: u32) -> Result<w::StateObserverOutput> {
    let blank = |probe: &Probe| w::Observation {
        name: probe.name.clone(),
        address: Hex::of(probe.address),
        size: probe.size,
        ..Default::default()
    };
    let mut observations: Vec<_> = probes.iter().map(blank).collect();
    let mut stop = None;
    for sample in 0..samples {
        if sample > 0 {
            let reached = view.cpu()?.advance(1)?;
            stop = super::show::early_stop(view, &reached)?;
            if reached.reason != Reason::Frames {
                break;
            }
        }
        for observation in &mut observations {
            if let Err(unmapped) = view.map()?.check_mapped(RamAddress(observation.address.0), observation.size) {
                observation.error = unmapped.cause;
                continue;
            }
            let value = little_endian(&view.read(RamAddress(observation.address.0), observation.size)?);
            observation.value = Hex(value).to_string();
            observation.values.extend((samples > 1).then_some(value));
        }
    }
    let (count, failure_count) =
        (observations.len() as u32, observations.iter().filter(|it| !it.error.is_empty()).count() as u32);
    Ok(w::StateObserverOutput {
        action: w::StateObserverArgsAction::Observe,
        observations,
        count,
        success_count: count - failure_count,
        stop,
        failure_count,
        ..Default::default()
    })
}

impl Handle<w::StateObserverArgs> for App {
    fn handle(&self, call: &Call, args: w::StateObserverArgs) -> Result<w::StateObserverOutput> {
        use w::StateObserverRequest::*;
        let mut output = w::StateObserverOutput { action: args.action, ..Default::default() };
        match args.request()? {
            Observe => {
                let (probes, session) =
                    (self.chosen_probes(args.names.as_deref())?, self.sessions.get(call, &args.session_id)?);
                if args.samples > 1 {
                    // Sampling runs the game, which the policy must be asked about.
                    self.call(
                        &call.nested(),
                        "ppsspp_wait_frames",
                        serde_json::json!({"frames": 0, "session_id": session.id}),
                    )?;
                    return observe(&mut session.drive(call)?, &probes, args.samples);
                }
                return observe(&mut session.hold(call)?, &probes, 1);
            }
            Register { .. } if args.size == 3 => bail!(ArgsInvalid, "`size` takes 1, 2 or 4"),
            Register { name, address } => {
                let address = self.sessions.get(call, &args.session_id)?.hold(call)?.nonzero_address(&address)?;
                let probe = Probe { name, address, size: args.size, description: args.description.unwrap_or_default() };
                let added = &mut self.family.probes.0.lock().added;
                added.retain(|old| old.name != probe.name);
                if added.len() >= MOST_PROBES {
                    bail!(ArgsInvalid, "there are already {MOST_PROBES} probes");
                }
                output.registered = Some(show_probe(&probe));
                added.push(probe);
            }
            Clear => {
                let cleared = self.project.addresses()?.probes.into_iter().map(|probe| probe.name).collect();
                *self.family.probes.0.lock() = Registered { added: Vec::new(), cleared };
            }
            List => output.probes = self.all_probes()?.iter().map(show_probe).collect(),
        }
        Ok(w::StateObserverOutput { count: self.all_probes()?.len() as u32, ..output })
    }
}

impl Handle<w::FrameSnapshotArgs> for App {
    fn handle(&self, call: &Call, args: w::FrameSnapshotArgs) -> Result<w::FrameSnapshotOutput> {
        let probes = args.probes.as_deref().map(|names| self.chosen_probes(Some(names))).transpose()?;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let cpu = view.cpu()?;
        let (stop, resumed) = (cpu.stop()?, cpu.is_running());
        let registers = if args.want_registers { Some(show::registers(&*cpu.registers()?, 0)) } else { None };
        let probes = probes.map(|probes| observe(&mut view, &probes, 1)).transpose()?;
        view.finish()?;
        Ok(w::FrameSnapshotOutput {
            was_stepping: !resumed,
            resumed,
            pc: Hex::of(stop.pc),
            trust_level: w::TrustLevel::High,
            registers,
            probes,
            frame: stop.frame,
        })
    }
}

impl Handle<w::WatchValueArgs> for App {
    fn handle(&self, call: &Call, args: w::WatchValueArgs) -> Result<w::WatchValueOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.drive(call)?;
        let (address, size, first_frame) = (view.address(&args.address)?, 1 << args.mode as u32, view.cpu()?.frame()?);
        let value = little_endian(&view.read(address, size)?);
        let mut output = w::WatchValueOutput {
            address: Hex::of(address),
            size,
            mode: args.mode,
            samples: 1,
            first_value: value,
            last_value: value,
            ..Default::default()
        };
        let mut done = 0;
        while done < args.duration_frames && output.stop.is_none() {
            done = args.duration_frames.min(done + args.interval_frames);
            let stop = view.cpu()?.run_to_frame(first_frame + u64::from(done), None)?;
            let (frame, new) = (stop.frame.saturating_sub(first_frame), little_endian(&view.read(address, size)?));
            let t_s = (frame as f64 * FRAME_USEC / 1000.0).round() / 1000.0;
            output.changes.extend((new != output.last_value).then_some(w::ValueChange {
                frame,
                t_s,
                old: output.last_value,
                new,
            }));
            (output.last_value, output.samples, output.stop) =
                (new, output.samples + 1, show::early_stop(&mut view, &stop)?);
            call.progress(done.into(), args.duration_frames.into());
        }
        output.change_count = output.changes.len() as u32;
        output.truncated = cap(&mut output.changes, MOST_CHANGES);
        Ok(output)
    }
}
