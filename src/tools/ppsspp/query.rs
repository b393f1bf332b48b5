//! The CPU's registers, and the emulator's lists of threads, modules and functions.

use super::wire as w;
use super::{App, cap, show};
use crate::call::Call;
use crate::contract::{Address, Handle, Hex, to_value};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::ppsspp::target::View;
use crate::psp::layout::unnamed;
use std::ops::Range;

const SCAN_SIZE: u32 = 0x1_0000;
const MOST_FUNCTIONS: u32 = 1000;

impl Handle<w::GetPcArgs> for App {
    fn handle(&self, call: &Call, args: w::GetPcArgs) -> Result<w::GetPcOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let stop = view.cpu()?.stop()?;
        let paused = !view.cpu()?.is_running();
        let w::Stop { pc, symbol, instruction, ticks, frame, .. } = show::stop(&mut view, &stop)?;
        Ok(w::GetPcOutput { pc, trust_level: w::TrustLevel::High, symbol, instruction, paused, ticks, frame })
    }
}

impl Handle<w::QueryArgs> for App {
    fn handle(&self, call: &Call, args: w::QueryArgs) -> Result<w::QueryOutput> {
        use w::QueryRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let output =
            |data, text| Ok(w::QueryOutput { action: args.action, data, trust_level: Some(w::TrustLevel::High), text });
        let mut data = w::QueryData::default();
        let text = match args.request()? {
            GameState => {
                let cpu = view.cpu()?;
                data.game = cpu.game().map(show::game);
                data.paused = Some(false);
                data.stepping = Some(!cpu.is_running());
                data.frame = Some(cpu.stop()?.frame);
                data.game.as_ref().map_or("no game".into(), |game| format!("{} {}", game.id, game.title))
            }
            Registers => {
                let name = args.name.as_deref().unwrap_or("gpr").to_lowercase();
                let category = ["gpr", "fpu", "vfpu"].iter().position(|it| *it == name);
                let category = category.ok_or_else(|| {
                    error!(ArgsInvalid, "`name` takes gpr, fpu or vfpu here; action register reads one register")
                })?;
                data.registers = show::registers(&view.cpu()?.context().registers_of(args.thread)?, category);
                format!("{} registers", data.registers.len())
            }
            Register { name } => {
                let (.., value) = view.cpu()?.context().registers_of(args.thread)?.find(&name)?;
                data.uint_value = Some(value);
                data.hex = Some(Hex(value));
                data.float_value = Some(format!("{:?}", f32::from_bits(value)));
                format!("{name} = {}", Hex(value))
            }
            Backtrace => {
                data.frames = show::backtrace(&mut view, args.thread)?;
                let names: Vec<_> =
                    data.frames.iter().map(|frame| frame.symbol.clone().unwrap_or(frame.pc.to_string())).collect();
                if names.is_empty() {
                    "This thread has no frames; pass another's id as `thread`.".into()
                } else {
                    names.join(" < ")
                }
            }
            Threads => {
                let thread = |ev::Thread { id, name, statuses, pc, entry, priority, is_current, .. }| w::Thread {
                    id,
                    name,
                    status: statuses.join(" "),
                    pc: Hex(pc),
                    entry: Hex(entry),
                    priority,
                    is_current,
                };
                let threads: Vec<_> = view.cpu()?.context().threads()?.into_iter().map(thread).collect();
                return output(to_value(&threads), format!("{} threads", threads.len()));
            }
            Modules => {
                data.modules = view.layout()?.modules.iter().map(show::range).collect();
                format!("{} modules", data.modules.len())
            }
            Funcs => {
                let start = view.optional_address(&args.address)?.unwrap_or_default();
                list_functions(&mut view, start..RamAddress(u32::MAX), &args, &mut data)?
            }
            FuncScan { address } => {
                let start = address_in_module(&mut view, &address)?;
                let range = start..start + view.map()?.room(start).min(SCAN_SIZE);
                view.cpu()?.modules().scan_functions(range.clone())?;
                list_functions(&mut view, range, &args, &mut data)?
            }
            FuncAdd { address } => {
                let start = address_in_module(&mut view, &address)?;
                view.cpu()?.modules().add_function(start, args.name.clone().unwrap_or(unnamed(start)), args.size)?;
                list_functions(&mut view, start..start + 4, &args, &mut data)?
            }
            FuncRemove { address } => {
                let start = view.nonzero_address(&address)?;
                view.layout()?.check_mapped(start, 4)?;
                view.cpu()?.modules().remove_function(start)?;
                list_functions(&mut view, start..start + 4, &args, &mut data)?
            }
        };
        output(to_value(&data), text)
    }
}

fn address_in_module(view: &mut View, address: &Address) -> Result<RamAddress> {
    let address = view.nonzero_address(address)?;
    let layout = view.layout()?;
    layout.check_mapped(address, 4)?;
    if !layout.modules.iter().any(|module| module.range().contains(&address)) {
        let error =
            error!(AddrInvalid, "PPSSPP keeps functions only inside a module, and none holds {}", Hex::of(address));
        return Err(error.then("Name the address with ppsspp_symbols instead."));
    }
    Ok(address)
}

fn list_functions(
    view: &mut View,
    shown: Range<RamAddress>,
    args: &w::QueryArgs,
    data: &mut w::QueryData,
) -> Result<String> {
    view.forget_names();
    let names = view.names()?;
    let filter =
        args.name.as_deref().filter(|_| args.action == w::QueryArgsAction::Funcs).unwrap_or_default().to_lowercase();
    let named = |it: &crate::psp::layout::Named| w::NamedRange {
        name: names.labels.get(&it.address).unwrap_or(&it.name).clone(),
        ..show::range(it)
    };
    let listed = names.layout.functions.iter().filter(|it| shown.contains(&it.address)).map(named);
    data.functions = listed.filter(|it| it.name.to_lowercase().contains(&filter)).collect();
    let total = data.functions.len() as u32;
    let most = if args.top_n == 0 { MOST_FUNCTIONS } else { args.top_n.min(MOST_FUNCTIONS) };
    data.total = Some(total);
    data.truncated = Some(cap(&mut data.functions, most as usize));
    Ok(format!(
        "{total} functions{}",
        if data.truncated == Some(true) { "; `address` lists from there on" } else { "" }
    ))
}

impl Handle<w::EvaluateArgs> for App {
    fn handle(&self, call: &Call, args: w::EvaluateArgs) -> Result<w::EvaluateOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let expression = view.expression(&args.expression)?;
        let value = view.cpu()?.context().evaluate_for_user(&expression)?;
        let symbol = view.names()?.describe(RamAddress(value)).map(|name| format!(" ({name})")).unwrap_or_default();
        Ok(w::EvaluateOutput {
            text: format!("{} = {value}{symbol}", Hex(value)),
            expression: args.expression,
            value,
            hex: Hex(value),
        })
    }
}

impl Handle<w::WriteRegisterArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteRegisterArgs) -> Result<w::WriteRegisterOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let (category, _, old) = view.cpu()?.context().registers()?.find(&args.name)?;
        // "1" is 1.0 for a float register; its bits can be given in hex.
        let float = args.value.trim().parse::<f32>().ok().filter(|_| category > 0 || args.value.contains('.'));
        let value = match float.map(f32::to_bits).or(crate::bytes::parse_integer(&args.value).map(|value| value as u32))
        {
            Some(value) => value,
            None => view.resolve(&args.value)?.0,
        };
        view.cpu()?.context().write_register(&args.name, value)?;
        Ok(w::WriteRegisterOutput {
            text: format!("{} was {} and is {}", args.name, Hex(old), Hex(value)),
            name: args.name,
            value: Hex(value),
        })
    }
}
