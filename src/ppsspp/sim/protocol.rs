//! The debugger's requests, answered as PPSSPP 1.20.4 headless answers them.

use super::breakpoints::Breakpoint;
use super::expression::Expression;
use super::kernel::{IDLE_LOOP, IDLE_THREAD, MAIN_THREAD, ROOT_THREAD, Replay, Wait};
use super::machine::Machine;
use crate::bytes::{from_base64, to_base64, until_nul};
use crate::memory::{RamAddress, Span};
use crate::psp::assembler::assemble;
use crate::psp::cpu::Context;
use crate::psp::layout::Named;
use crate::psp::mips::{FP, Instruction, RA, REGISTERS, SP};
use crate::psp::unwind::{self, Frame};
use crate::psp::{BUTTONS, disassembly, flow};
use serde_json::{Value, json};

/// `None` for a request whose success is silent.
type Answer = Result<Option<Value>, String>;

#[derive(Default)]
pub struct Client {
    stops_told: u64,
    was_stepping: bool,
    /// Requests that are answered once this many display lists have run.
    late: Vec<(Value, u64)>,
}

impl Client {
    pub fn handle(&mut self, machine: &mut Machine, request: &Value) -> Option<Vec<u8>> {
        let event = text(request, "event");
        if event == "gpu.record.dump" || event == "gpu.stats.get" {
            self.late.push((request.clone(), machine.gpu.lists_run + 2));
            return None;
        }
        let answer = match event.split('.').next().unwrap_or_default() {
            _ if event.contains(".breakpoint.") => breakpoint(machine, event, request),
            "cpu" => cpu(machine, event, request),
            "memory" => memory(machine, event, request),
            "hle" => hle(machine, event, request),
            _ => other(machine, event, request),
        };
        let mut reply =
            answer.unwrap_or_else(|message| Some(json!({"event": "error", "message": message, "level": 2})))?;
        reply["event"] = reply.get("event").cloned().unwrap_or(event.into());
        reply["ticket"] = request["ticket"].clone();
        let mut bytes = reply.to_string().into_bytes();
        if event == "memory.readString" && reply["event"] == event {
            // The game's bytes go out as they are, valid UTF-8 or not.
            bytes.pop();
            bytes
                .extend([b",\"value\":\"", until_nul(machine.bytes(number(request, "address"), 256)), b"\"}"].concat());
        }
        Some(bytes)
    }

    /// Broadcasts and late replies. A stop gives no reason.
    pub fn news(&mut self, machine: &mut Machine) -> Vec<Value> {
        let mut news = Vec::new();
        if machine.is_stepping && self.stops_told != machine.stops {
            news.push(json!({"event": "cpu.stepping", "pc": machine.cpu.pc, "ticks": machine.ticks}));
        } else if self.was_stepping && !machine.is_stepping {
            news.push(json!({"event": "cpu.resume"}));
        }
        self.stops_told = machine.stops;
        self.was_stepping = machine.is_stepping;
        for (mut reply, _) in self.late.extract_if(.., |(_, due)| machine.gpu.lists_run >= *due) {
            if reply["event"] == "gpu.record.dump" {
                reply["uri"] = format!("data:application/octet-stream;base64,{}", to_base64(&machine.dump())).into();
            } else {
                // Headless PPSSPP measures no rates either.
                reply["fps"] = json!({"actual": 0, "target": 0});
                reply["vblanksPerSecond"] = json!({"actual": 0, "target": 60.0 / 1.001});
                reply["info"] = format!("Display lists: {}", machine.gpu.lists_run).into();
                reply["timing"] = json!({"frames": [], "sleep": [], "pos": 0});
            }
            news.push(reply);
        }
        news
    }
}

fn number(request: &Value, name: &str) -> u32 {
    request[name].as_u64().unwrap_or_default() as u32
}

fn text<'a>(request: &'a Value, name: &str) -> &'a str {
    request[name].as_str().unwrap_or_default()
}

fn range(request: &Value) -> std::ops::Range<u32> {
    number(request, "address")..number(request, "address").saturating_add(number(request, "size"))
}

fn unknown() -> Answer {
    Err("Bad message: unknown event".into())
}

fn register(context: &mut Context, category: usize, index: usize) -> Result<(String, &mut u32), String> {
    match (category, index) {
        (0, 0..32) => Ok((REGISTERS[index].into(), &mut context.general[index])),
        (0, 32) => Ok(("pc".into(), &mut context.pc)),
        (0, 33) => Ok(("hi".into(), &mut context.hi)),
        (0, 34) => Ok(("lo".into(), &mut context.lo)),
        (1, 0..32) => Ok((format!("f{index}"), &mut context.float[index])),
        _ => Err("Invalid 'register' parameter".into()),
    }
}

fn as_float(bits: u32) -> String {
    format!("{:.6}", f32::from_bits(bits))
}

fn context_of(machine: &Machine, request: &Value) -> Result<Context, String> {
    match (request["thread"].as_u64().map_or(machine.kernel.current_thread, |id| id as u32), &machine.kernel.sleeper) {
        (id, _) if id == machine.kernel.current_thread => Ok(machine.cpu.clone()),
        (MAIN_THREAD, Some((context, _))) => Ok(context.clone()),
        (IDLE_THREAD, _) => Ok(Context { pc: IDLE_LOOP, ..Default::default() }),
        _ => Err("Thread could not be found".into()),
    }
}

fn cpu(machine: &mut Machine, event: &str, request: &Value) -> Answer {
    let category = number(request, "category") as usize;
    let index = number(request, "register") as usize;
    match event {
        "cpu.status" => {
            return Ok(Some(
                json!({"stepping": machine.is_stepping, "paused": machine.fault["kind"] == "menu", "pc": machine.cpu.pc, "ticks": machine.ticks}),
            ));
        }
        "cpu.getAllRegs" => {
            let mut context = context_of(machine, request)?;
            let categories = [(0, "GPR"), (1, "FPU")].map(|(id, name)| {
                let (names, values): (Vec<_>, Vec<u32>) = (0..)
                    .map_while(|index| register(&mut context, id, index).ok().map(|(name, value)| (name, *value)))
                    .unzip();
                let floats: Vec<_> = values.iter().map(|bits| as_float(*bits)).collect();
                json!({"id": id, "name": name, "registerNames": names, "uintValues": values, "floatValues": floats})
            });
            return Ok(Some(json!({"categories": categories})));
        }
        "cpu.getReg" | "cpu.setReg" => {
            let (_, place) = register(&mut machine.cpu, category, index)?;
            *place = request["value"].as_u64().map_or(*place, |value| value as u32);
            return Ok(Some(
                json!({"category": category, "register": index, "uintValue": *place, "floatValue": as_float(*place)}),
            ));
        }
        "cpu.evaluate" => {
            let expression = Expression::parse(text(request, "expression"))
                .map_err(|why| format!("Could not parse expression syntax: {why}"))?;
            let value = expression.value(machine).map_err(|why| format!("Could not evaluate expression: {why}"))?;
            return Ok(Some(json!({"uintValue": value, "floatValue": as_float(value)})));
        }
        "cpu.stepping" => {
            // PPSSPP drops a pause that comes between frames.
            machine.pause_requests += 1;
            if !machine.is_stepping && machine.pause_requests % 3 != 1 && machine.fault["kind"] != "frozen" {
                machine.stop();
            }
        }
        // Reports a stop and executes nothing.
        "cpu.stepInto" => machine.stop(),
        "cpu.resume" if !machine.is_stepping => return Err("CPU not stepping".into()),
        "cpu.resume" => machine.resume(),
        "cpu.runUntil" => {
            machine.breakpoints.code.push(Breakpoint {
                range: range(request),
                is_enabled: true,
                is_temporary: true,
                ..Default::default()
            });
            machine.resume();
        }
        _ => return unknown(),
    }
    Ok(None)
}

fn breakpoint(machine: &mut Machine, event: &str, request: &Value) -> Answer {
    let is_memory = event.starts_with("memory");
    let range = range(request);
    let list = if is_memory { &mut machine.breakpoints.memory } else { &mut machine.breakpoints.code };
    match event.rsplit('.').next() {
        Some("list") => {
            let listed = |it: &Breakpoint| {
                let mut entry = json!({"address": it.range.start, "enabled": it.is_enabled, "log": it.logs, "condition": it.condition.as_ref().map(|it| &it.0), "logFormat": null});
                let more = json!({"size": it.range.len(), "read": it.on_read, "write": it.on_write, "change": false, "hits": it.hits});
                more.as_object()
                    .into_iter()
                    .flatten()
                    .filter(|_| is_memory)
                    .for_each(|(name, value)| entry[name] = value.clone());
                entry
            };
            return Ok(Some(
                json!({"breakpoints": list.iter().filter(|it| !it.is_temporary).map(listed).collect::<Vec<_>>()}),
            ));
        }
        Some("add") => {
            let parse = |source: &str| Expression::parse(source).map(|parsed| (source.to_owned(), parsed));
            let condition = request["condition"]
                .as_str()
                .map(parse)
                .transpose()
                .map_err(|why| format!("Could not parse expression syntax: {why}"))?;
            let is_enabled = request["enabled"] != false;
            let logs = request["log"].as_bool().unwrap_or(is_memory);
            let on_read = request["read"] == true;
            let on_write = request["write"] == true;
            list.retain(|it| it.range != range);
            list.push(Breakpoint { range, is_enabled, logs, on_read, on_write, condition, ..Default::default() });
        }
        Some("remove") => list.retain(|it| it.range != range),
        _ => return unknown(),
    }
    Ok(Some(json!({})))
}

fn memory(machine: &mut Machine, event: &str, request: &Value) -> Answer {
    let address = number(request, "address");
    let size = number(request, "size");
    Ok(Some(match event {
        "memory.read" => json!({"base64": to_base64(machine.inspect(address, size)?)}),
        "memory.read_u32" => json!({"value": crate::bytes::little_endian(machine.inspect(address, 4)?)}),
        "memory.readString" => machine.inspect(address, 1).map(|_| json!({}))?,
        "memory.write" => {
            let bytes = from_base64(text(request, "base64")).unwrap_or_default();
            machine.inspect(address, bytes.len() as u32)?;
            machine.draw_pending();
            machine.store(address, &bytes);
            json!({})
        }
        "memory.assemble" => {
            let code = assemble(text(request, "code"), Some(RamAddress(address)), RamAddress(address), &|_| None);
            let code = code.map_err(|(_, why)| format!("Could not assemble: error: {why}"))?;
            code.parts.iter().for_each(|(start, bytes)| machine.store(start.0, bytes));
            json!({"encoding": machine.word(address)})
        }
        "memory.disasm" => {
            let line = |address: u32| {
                let encoding = machine.word(address);
                let called = machine
                    .kernel
                    .call_names
                    .get(&(encoding >> 6))
                    .filter(|_| encoding & 63 == 0x0C)
                    .map(|name| format!("syscall \t{name}"));
                let shown = called
                    .unwrap_or_else(|| disassembly::text(Instruction { address: RamAddress(address), word: encoding }));
                let (name, params) = shown.split_once(' ').unwrap_or((&shown, ""));
                json!({"type": "opcode", "address": address, "addressSize": 4, "encoding": encoding, "name": name, "params": params})
            };
            json!({"lines": (0..number(request, "count").min(10_000)).map(|index| line(address.wrapping_add(4 * index))).collect::<Vec<_>>()})
        }
        "memory.mapping" => {
            let range = |it: &Named| json!({"type": "ram", "subtype": "primary", "name": it.name, "address": it.address, "size": it.size});
            json!({"ranges": machine.layout.regions.iter().map(range).collect::<Vec<_>>()})
        }
        "memory.info.set" => {
            machine.tag(text(request, "type"), address, size, text(request, "tag").into());
            json!({})
        }
        "memory.info.list" => {
            let is_wanted = |tag: &&Value| {
                range(tag).start < range(request).end
                    && range(request).start < range(tag).end
                    && request.get("type").is_none_or(|kind| tag["type"] == *kind)
            };
            json!({"extents": machine.kernel.tags.iter().filter(is_wanted).collect::<Vec<_>>()})
        }
        _ => return unknown(),
    }))
}

fn hle(machine: &mut Machine, event: &str, request: &Value) -> Answer {
    let address = number(request, "address");
    let size = number(request, "size");
    let named = |it: &Named| json!({"name": it.name, "address": it.address, "size": it.size});
    Ok(Some(match event {
        "hle.func.list" => json!({"functions": machine.layout.functions.iter().map(named).collect::<Vec<_>>()}),
        "hle.module.list" => {
            let mut module = named(&machine.layout.modules[0]);
            module["isActive"] = true.into();
            json!({"modules": [module]})
        }
        "hle.func.add" | "hle.func.scan" => {
            let memory = Span { address: RamAddress(address), bytes: machine.inspect(address, size)?.to_vec() };
            let declared = Named { name: text(request, "name").into(), address: RamAddress(address), size };
            let mut found = if event == "hle.func.add" {
                vec![declared.clone()]
            } else {
                flow::functions(&memory, RamAddress(address)..memory.end())
            };
            let functions = &mut machine.layout.functions;
            found.retain(|new| functions.iter().all(|old| old.address != new.address));
            functions.extend(found);
            functions.sort_by_key(|function| function.address);
            named(&declared)
        }
        "hle.func.rename" | "hle.func.remove" => {
            let functions = &mut machine.layout.functions;
            let index = functions
                .iter()
                .position(|it| it.range().contains(&RamAddress(address)))
                .ok_or("No function found at 'address'")?;
            functions[index].name = text(request, "name").into();
            named(&if event == "hle.func.remove" { functions.remove(index) } else { functions[index].clone() })
        }
        "hle.thread.list" => {
            let kernel = &machine.kernel;
            let thread = |id: u32, name: &str, pc: u32, entry: u32, priority: u32, wait_type: u32| {
                let is_current = id == kernel.current_thread;
                let (status, said) = if is_current {
                    (1, "running")
                } else if wait_type > 0 {
                    (4, "wait")
                } else {
                    (2, "ready")
                };
                json!({"id": id, "name": name, "status": status, "statuses": [said], "pc": if is_current { machine.cpu.pc } else { pc },
                       "entry": entry, "currentStackSize": 0x4000, "priority": priority, "waitType": wait_type, "isCurrent": is_current})
            };
            let (pc, wait_type) = kernel
                .sleeper
                .as_ref()
                .map_or((0, 0), |(context, wait)| (context.pc, if matches!(wait, Wait::Pad(_)) { 15 } else { 12 }));
            let game = match kernel.current_thread {
                ROOT_THREAD => thread(ROOT_THREAD, "root", 0, machine.layout.modules[0].address.0, 32, 0),
                _ => thread(MAIN_THREAD, "user_main", pc, kernel.main_entry, 24, wait_type),
            };
            json!({"threads": [thread(IDLE_THREAD, "idle0", IDLE_LOOP, IDLE_LOOP, 127, 0), game]})
        }
        "hle.backtrace" => {
            let Context { pc, general, .. } = context_of(machine, request)?;
            let innermost = Frame { pc: RamAddress(pc), sp: general[SP], fp: Some(general[FP]), ra: Some(general[RA]) };
            let frames = std::iter::successors(Some(innermost), |frame| {
                unwind::caller(*frame, &mut |address| Some(machine.word(address.0)))
            });
            let listed = |frame: Frame| {
                Some(
                    json!({"entry": machine.layout.function(frame.pc)?.address, "pc": frame.pc, "sp": frame.sp, "stackSize": 0, "code": ""}),
                )
            };
            json!({"frames": frames.take(64).map_while(listed).collect::<Vec<_>>()})
        }
        _ => return unknown(),
    }))
}

fn other(machine: &mut Machine, event: &str, request: &Value) -> Answer {
    let kernel = &mut machine.kernel;
    match event {
        "version" => return Ok(Some(json!({"name": "emuprobe simulator", "version": env!("CARGO_PKG_VERSION")}))),
        "game.status" => {
            let game = (machine.fault["no_game"] != true).then_some(&machine.game);
            return Ok(Some(json!({"game": game, "paused": machine.fault["kind"] == "menu"})));
        }
        "replay.status" => {
            return Ok(Some(json!({"executing": kernel.replay.is_playing, "saving": kernel.replay.is_recording})));
        }
        "replay.time.get" => return Ok(Some(json!({"value": kernel.power_on}))),
        "replay.flush" => {
            return Ok(Some(
                json!({"version": 1, "base64": to_base64(&kernel.replay.records.drain(..).flatten().collect::<Vec<_>>())}),
            ));
        }
        _ if event.starts_with("gpu.buffer.") => return Err("Could not download output".into()),
        // Answers and does nothing.
        "game.reset" => {}
        "sim.fault" => machine.fault = request.clone(),
        "replay.time.set" => kernel.power_on = number(request, "value"),
        "replay.begin" | "replay.abort" => {
            kernel.replay = Replay { is_recording: event == "replay.begin", ..Default::default() }
        }
        "replay.execute" => {
            let records =
                from_base64(text(request, "base64")).unwrap_or_default().as_chunks().0.iter().copied().collect();
            kernel.replay = Replay { is_playing: true, records, ..Default::default() };
        }
        "input.analog.send" => {
            let level =
                |name, sign: f64| (sign * request[name].as_f64().unwrap_or_default() * 127.5 + 127.5).ceil() as u8;
            kernel.pad.stick = [level("x", 1.0), level("y", -1.0)];
        }
        "input.buttons.send" => {
            for (bit, is_down) in
                BUTTONS.iter().enumerate().filter_map(|(bit, name)| Some((bit, request["buttons"][name].as_bool()?)))
            {
                kernel.pad.buttons = kernel.pad.buttons & !(1 << bit) | u32::from(is_down) << bit;
            }
        }
        _ => return unknown(),
    }
    Ok(Some(json!({})))
}
