//! Turns what a caller wrote into addresses.

use super::{Names, View};
use crate::bytes::{marked_hex, parse_integer, without_0x};
use crate::error::{Result, excerpt, suggestion};
use crate::memory::RamAddress;
use crate::project::symbols::is_name_character;
use crate::psp::mips::REGISTERS;

impl View<'_> {
    /// `0x08804000`, a symbol, a register, `module:0x1234` or bare digits, each with an optional `+0x10`.
    pub fn resolve(&mut self, text: &str) -> Result<RamAddress> {
        let text = text.trim();
        let number = |text: &str| marked_hex(text).map(i64::from).or_else(|| parse_integer(text));
        let with_offset = text.rfind(['+', '-']).and_then(|at| {
            let (base, digits) = (text[..at].trim(), text[at + 1..].trim());
            Some((base, digits, number(digits)? * if text[at..].starts_with('-') { -1 } else { 1 }))
        });
        let (base, digits, offset) = with_offset.filter(|(base, ..)| !base.is_empty()).unwrap_or((text, "", 0));
        if marked_hex(base).is_some() && !is_register(base) && is_decimal_or_hex(digits) {
            let error = error!(AddrInvalid, "in `{text}`, the {digits} after a hex number could be decimal or hex");
            return Err(error.then(format!("Write 0x{:X} or 0x{digits}.", offset.abs())));
        }
        let address = i64::from(self.resolve_base(base)?.0) + offset;
        address
            .try_into()
            .map(RamAddress)
            .map_err(|_| error!(AddrInvalid, "`{text}` is outside the 32-bit address space"))
    }

    fn resolve_base(&mut self, text: &str) -> Result<RamAddress> {
        let shown = excerpt(text, 60);
        match marked_hex(text) {
            Some(address) if !is_register(text) => return Ok(RamAddress(address)),
            None if without_0x(text).is_some() => bail!(AddrInvalid, "`{shown}` is not a 32-bit hex number"),
            _ => {}
        }
        let names = self.names()?;
        // A register's name hides a symbol only if that is spelled otherwise.
        let is_hidden = is_register(text) && !names.all().any(|name| name == text);
        if let Some(address) = if is_hidden { None } else { self.address_of(&names, text)? } {
            return Ok(address);
        }
        if let Some((module, offset)) = text.rsplit_once(':') {
            let offset = u32::from_str_radix(without_0x(offset).unwrap_or(offset), 16).ok();
            let found = names.layout.modules.iter().find(|it| it.name.eq_ignore_ascii_case(module));
            let loaded: Vec<_> = names.layout.modules.iter().map(|it| it.name.as_str()).collect();
            let address =
                found.zip(offset).and_then(|(module, offset)| module.address.0.checked_add(offset)).map(RamAddress);
            return address.ok_or_else(|| {
                error!(
                    AddrInvalid,
                    "`{shown}` is not a loaded module and a hex offset; loaded are [{}]",
                    loaded.join(", ")
                )
            });
        }
        if is_register(text) {
            return Ok(RamAddress(self.cpu()?.context().registers()?.find(text)?.2));
        }
        let [hex, decimal] = [16, 10].map(|radix| {
            u32::from_str_radix(text, radix).ok().map(RamAddress).filter(|address| names.layout.room(*address) > 0)
        });
        match (hex, decimal) {
            (Some(hex), Some(decimal)) => {
                bail!(AddrInvalid, "`{shown}` could be {hex} or, in decimal, {decimal}")
            }
            (Some(address), None) | (None, Some(address)) => Ok(address),
            _ if !text.is_empty() && text.bytes().all(|c| c.is_ascii_hexdigit()) => {
                bail!(AddrInvalid, "`{shown}` is not mapped, read as hex or as decimal")
            }
            _ => bail!(AddrInvalid, "`{shown}` is no address or known symbol{}", suggestion(text, names.all())),
        }
    }

    fn address_of(&self, names: &Names, name: &str) -> Result<Option<RamAddress>> {
        match names.address_of(name)? {
            None if name.contains('_') => Ok(self.session.project.addresses()?.of_made_up_name(name)),
            known => Ok(known),
        }
    }

    /// An expression as the emulator can evaluate it.
    pub fn expression(&mut self, source: &str) -> Result<String> {
        if let Some(number) = source.split(|c| !is_name_character(c)).find(|word| is_decimal_or_hex(word)) {
            crate::call::notice(format!("In an expression a bare number is hex, so {number} is 0x{number}."));
        }
        self.substitute_names(source, false)
    }

    /// Assembly, with one statement on each line.
    pub fn assembly(&mut self, source: &str) -> Result<String> {
        self.substitute_names(source, true)
    }

    /// Puts addresses in place of the names that only we know.
    fn substitute_names(&mut self, source: &str, has_mnemonics: bool) -> Result<String> {
        let names = self.names()?;
        let is_builtin = |word: &str| {
            let lower = word.to_lowercase();
            let is_numbered = lower.starts_with(['f', 's', 'c', 'r', 'm', 'e']) && lower[1..].parse::<u16>().is_ok();
            is_register(word) || is_numbered || ["hi", "lo", "usec", "ticks", "threadid"].contains(&lower.as_str())
        };
        let is_label = |word: &str| source.contains(&format!("{word}:\n")) || source.contains(&format!("{word}: "));
        let mut substituted = String::new();
        for (index, part) in source.split_inclusive('"').enumerate() {
            let is_quoted = index % 2 == 1;
            for piece in part.split_inclusive(|c| !is_name_character(c)) {
                let word = piece.trim_end_matches(|c| !is_name_character(c));
                let before = substituted.trim_end_matches([' ', '\t']);
                let is_mnemonic = has_mnemonics && (before.is_empty() || before.ends_with(['\n', ':']));
                let address = match marked_hex(word) {
                    _ if word.is_empty() || is_quoted || is_mnemonic || is_builtin(word) || is_label(word) => None,
                    Some(number) => (word.len() > 6).then_some(RamAddress(number)),
                    None => self.address_of(&names, word)?,
                };
                substituted += &address.map_or(piece.into(), |address| format!("{address}{}", &piece[word.len()..]));
            }
        }
        Ok(substituted)
    }
}

fn is_register(word: &str) -> bool {
    let name = word.trim_start_matches('$').to_lowercase();
    name == "pc" || REGISTERS.contains(&name.as_str()) || word.starts_with('$') && name.len() <= 2
}

/// Whether it has one value in decimal and another in hex.
fn is_decimal_or_hex(word: &str) -> bool {
    word.parse::<u32>().is_ok_and(|number| number > 9) && !word.starts_with('0')
}
