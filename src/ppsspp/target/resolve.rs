//! Turns what a caller wrote into addresses.

use super::View;
use crate::bytes::without_0x;
use crate::error::{Result, excerpt, suggestion};
use crate::memory::RamAddress;
use crate::project::symbols::is_name_character;
use crate::psp::mips::REGISTERS;

impl View<'_> {
    /// `0x08804000`, a symbol, a register, `module:0x1234` or bare digits, each with an optional `+0x10`.
    pub fn resolve(&mut self, text: &str) -> Result<RamAddress> {
        let text = text.trim();
        let with_offset = text.rfind(['+', '-']).and_then(|at| {
            Some((text[..at].trim(), crate::bytes::parse_integer(&text[at..].replace([' ', '+'], ""))?))
        });
        let (base, offset) = with_offset.filter(|(base, _)| !base.is_empty()).unwrap_or((text, 0));
        let address = i64::from(self.resolve_base(base)?.0) + offset;
        address
            .try_into()
            .map(RamAddress)
            .map_err(|_| error!(AddrInvalid, "`{text}` is outside the 32-bit address space"))
    }

    fn resolve_base(&mut self, text: &str) -> Result<RamAddress> {
        let shown = excerpt(text, 60);
        if let Some(digits) = without_0x(text) {
            return u32::from_str_radix(digits, 16)
                .map(RamAddress)
                .map_err(|_| error!(AddrInvalid, "`{shown}` is not a 32-bit hex number"));
        }
        let names = self.names()?;
        if let Some(address) = names.address_of(text)? {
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
        if text == "pc" || REGISTERS.contains(&text.trim_start_matches('$')) {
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

    /// Puts addresses in place of the names that only we know, for the emulator to evaluate or assemble.
    pub fn substitute_names(&mut self, source: &str) -> Result<String> {
        let names = self.names()?;
        let is_builtin =
            |word: &str| REGISTERS.contains(&word) || ["pc", "hi", "lo", "usec", "ticks", "threadid"].contains(&word);
        let is_label = |word: &str| source.contains(&format!("{word}:\n")) || source.contains(&format!("{word}: "));
        let mut substituted = String::new();
        for (index, part) in source.split_inclusive('"').enumerate() {
            let is_quoted = index % 2 == 1;
            for piece in part.split_inclusive(|c| !is_name_character(c)) {
                let word = piece.trim_end_matches(|c| !is_name_character(c));
                let address = if is_quoted || is_builtin(word) { Ok(None) } else { names.address_of(word) };
                match address.transpose().filter(|_| !is_label(word)) {
                    Some(address) => substituted += &format!("{}{}", address?, &piece[word.len()..]),
                    None => substituted += piece,
                }
            }
        }
        Ok(substituted)
    }
}
