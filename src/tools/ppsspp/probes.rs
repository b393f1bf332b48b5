//! Watching values: named probes, snapshots and changes over time.

use super::wire as w;
use super::{App, cap, show};
use crate::bytes::little_endian;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, suggestion};
use crate::ppsspp::debugger::{FRAME_USEC, Reason};
use crate::ppsspp::target::{Driving, View};
use crate::project::addresses::Probe;
use parking_lot::Mutex;
use std::collections::BTreeMap;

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
        let mut probes = self.project.addresses()?.probes;
        let registered = self.family.probes.0.lock();
        probes.retain(|probe| {
            !registered.cleared.contains(&probe.name) && registered.added.iter().all(|added| added.name != probe.name)
        });
        Ok([probes, registered.added.clone()].concat())
    }

    /// Of the probes that can be read.
    pub(super) fn probe_values(&self, view: &mut View) -> Result<BTreeMap<String, u32>> {
        let probes = self.all_probes()?;
        let values = read_probes(view, &probes, &mut blank_observations(&probes))?;
        Ok(probes.into_iter().zip(values).filter_map(|(probe, value)| Some((probe.name, value?))).collect())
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

fn blank_observations(probes: &[Probe]) -> Vec<w::Observation> {
    let blank = |probe: &Probe| w::Observation {
        name: probe.name.clone(),
        address: Hex::of(probe.address),
        size: probe.size,
        ..Default::default()
    };
    probes.iter().map(blank).collect()
}

/// Each probe's value now, or why it has none.
fn read_probes(view: &mut View, probes: &[Probe], observations: &mut [w::Observation]) -> Result<Vec<Option<u32>>> {
    let mut values = Vec::new();
    for (probe, observation) in probes.iter().zip(observations) {
        if let Err(unmapped) = view.map()?.check_mapped(probe.address, probe.size) {
            observation.error = unmapped.cause;
            values.push(None);
            continue;
        }
        let value = little_endian(&view.read(probe.address, probe.size)?);
        observation.value = Hex(value).to_string();
        values.push(Some(value));
    }
    Ok(values)
}

fn observe_once(view: &mut View, probes: &[Probe]) -> Result<w::StateObserverOutput> {
    let mut observations = blank_observations(probes);
    read_probes(view, probes, &mut observations)?;
    Ok(show_observations(observations, None))
}

fn observe_each_frame(view: &mut Driving, probes: &[Probe], samples: u32) -> Result<w::StateObserverOutput> {
    let mut observations = blank_observations(probes);
    let mut stop = None;
    for sample in 0..samples {
        if sample > 0 {
            let reached = view.frames()?.advance(1)?;
            stop = show::early_stop(view, &reached)?;
            if reached.reason != Reason::Frames {
                break;
            }
        }
        for (value, observation) in read_probes(view, probes, &mut observations)?.into_iter().zip(&mut observations) {
            observation.values.extend(value);
        }
    }
    Ok(show_observations(observations, stop))
}

fn show_observations(observations: Vec<w::Observation>, stop: Option<w::Stop>) -> w::StateObserverOutput {
    let count = observations.len() as u32;
    let failure_count = observations.iter().filter(|it| !it.error.is_empty()).count() as u32;
    w::StateObserverOutput {
        action: w::StateObserverArgsAction::Observe,
        observations,
        count,
        success_count: count - failure_count,
        failure_count,
        stop,
        ..Default::default()
    }
}

impl Handle<w::StateObserverArgs> for App {
    fn handle(&self, call: &Call, args: w::StateObserverArgs) -> Result<w::StateObserverOutput> {
        use w::StateObserverRequest::*;
        let mut output = w::StateObserverOutput { action: args.action, ..Default::default() };
        match args.request()? {
            Observe => {
                let probes = self.chosen_probes(args.names.as_deref())?;
                let session = self.sessions.get(call, &args.session_id)?;
                if args.samples > 1 {
                    // Sampling runs the game, which the policy must be asked about.
                    self.call(
                        &call.nested(),
                        "ppsspp_wait_frames",
                        serde_json::json!({"frames": 0, "session_id": session.id}),
                    )?;
                    return observe_each_frame(&mut session.drive(call)?, &probes, args.samples);
                }
                return observe_once(&mut session.hold(call)?, &probes);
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
        let stop = cpu.stop()?;
        let resumed = cpu.is_running();
        let registers = if args.want_registers { Some(show::registers(&*cpu.context().registers()?, 0)) } else { None };
        let probes = probes.map(|probes| observe_once(&mut view, &probes)).transpose()?;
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
        let address = view.address(&args.address)?;
        let size = 1 << args.mode as u32;
        let first_frame = view.frames()?.frame()?;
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
            let stop = view.frames()?.run_to_frame(first_frame + u64::from(done), None)?;
            let frame = stop.frame.saturating_sub(first_frame);
            let new = little_endian(&view.read(address, size)?);
            let t_s = (frame as f64 * FRAME_USEC / 1000.0).round() / 1000.0;
            output.changes.extend((new != output.last_value).then_some(w::ValueChange {
                frame,
                t_s,
                old: output.last_value,
                new,
            }));
            output.last_value = new;
            output.samples += 1;
            output.stop = show::early_stop(&mut view, &stop)?;
            call.progress(done.into(), args.duration_frames.into());
        }
        output.change_count = output.changes.len() as u32;
        output.truncated = cap(&mut output.changes, MOST_CHANGES);
        Ok(output)
    }
}
