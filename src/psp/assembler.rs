//! Assembles the everyday part of armips' language, so that a build needs no emulator.

use super::mips::REGISTERS;
use crate::bytes::parse_integer;
use crate::memory::{Position, RamAddress};
use std::collections::HashMap;

/// Each instruction's name, its operands and its bits. Of the operands, d, s and t are registers, i a number of 16 bits,
/// u one without a sign, a a shift, m a place in memory, b a branch's target and j a jump's. Capitals are the FPU's.
const INSTRUCTIONS: &str = "nop - 0, sll dta 0, srl dta 2, sra dta 3, rotr dta 200002, sllv dts 4, srlv dts 6, srav dts 7, \
    jr s 8, jalr s F809, jalr ds 9, movz dst A, movn dst B, syscall - C, break - D, sync - F, mfhi d 10, mthi s 11, \
    mflo d 12, mtlo s 13, clz ds 16, clo ds 17, mult st 18, multu st 19, div st 1A, divu st 1B, madd st 1C, maddu st 1D, \
    add dst 20, addu dst 21, move ds 21, sub dst 22, subu dst 23, neg dt 22, negu dt 23, and dst 24, or dst 25, \
    xor dst 26, nor dst 27, not ds 27, slt dst 2A, sltu dst 2B, max dst 2C, min dst 2D, bltz sb 4000000, bgez sb 4010000, \
    bltzl sb 4020000, bgezl sb 4030000, bal b 4110000, j j 8000000, jal j C000000, b b 10000000, beq stb 10000000, \
    beqz sb 10000000, bne stb 14000000, bnez sb 14000000, blez sb 18000000, bgtz sb 1C000000, addi tsi 20000000, \
    addiu tsi 24000000, slti tsi 28000000, sltiu tsi 2C000000, andi tsu 30000000, ori tsu 34000000, xori tsu 38000000, \
    lui tu 3C000000, beql stb 50000000, beqzl sb 50000000, bnel stb 54000000, bnezl sb 54000000, blezl sb 58000000, \
    bgtzl sb 5C000000, seb dt 7C000420, seh dt 7C000620, wsbh dt 7C0000A0, lb tm 80000000, lh tm 84000000, \
    lwl tm 88000000, lw tm 8C000000, lbu tm 90000000, lhu tm 94000000, lwr tm 98000000, sb tm A0000000, sh tm A4000000, \
    swl tm A8000000, sw tm AC000000, swr tm B8000000, lwc1 Tm C4000000, swc1 Tm E4000000, mfc1 tS 44000000, \
    mtc1 tS 44800000, bc1f b 45000000, bc1t b 45010000, add.s DST 46000000, sub.s DST 46000001, mul.s DST 46000002, \
    div.s DST 46000003, abs.s DS 46000005, mov.s DS 46000006, neg.s DS 46000007, trunc.w.s DS 4600000D, \
    cvt.s.w DS 46800020, c.eq.s ST 46000032, c.lt.s ST 4600003C, c.le.s ST 4600003E";
const LARGEST_OUTPUT: usize = 16 << 20;

/// How a word holds an address, which a relocatable program must be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Word = 2,
    Jump = 4,
    High = 5,
    Low = 6,
}

#[derive(Default)]
pub struct Assembled {
    pub parts: Vec<(RamAddress, Vec<u8>)>,
    /// Each word that holds what may be an address, and that address.
    pub uses: Vec<(RamAddress, Use, RamAddress)>,
    pub labels: HashMap<String, u32>,
}

struct Pass<'a> {
    output: Assembled,
    here: Option<RamAddress>,
    /// Where `.org end` goes on.
    end: RamAddress,
    /// From the pass before; `None` in the first.
    labels: Option<HashMap<String, u32>>,
    symbol: &'a dyn Fn(&str) -> Option<u32>,
    size: usize,
    /// Where each open `.area` ends.
    areas: Vec<RamAddress>,
}

/// The code begins at `start`, if that is given. An error has its line's number.
pub fn assemble(
    source: &str,
    start: Option<RamAddress>,
    end: RamAddress,
    symbol: &dyn Fn(&str) -> Option<u32>,
) -> Result<Assembled, (usize, String)> {
    let mut labels = None;
    // A name's value can change how long `li` is, and so where later labels lie.
    for _ in 0..8 {
        let mut pass =
            Pass { output: Assembled::default(), here: start, end, labels, symbol, size: 0, areas: Vec::new() };
        for (line, number) in source.lines().zip(1..) {
            pass.line(line).map_err(|why| (number, why))?;
        }
        if pass.labels.as_ref() == Some(&pass.output.labels) {
            return Ok(pass.output);
        }
        labels = Some(pass.output.labels);
    }
    Err((1, "its labels do not settle".into()))
}

/// Code that was typed for `start`, with a statement on each line and without what only a whole file needs.
///
/// On a single line `;` parts statements. Among several it begins a comment, as in armips.
pub fn statements(code: &str, start: RamAddress) -> Result<Vec<&str>, String> {
    let mut all = Vec::new();
    let is_one_line = !code.trim().contains('\n');
    for line in code.lines() {
        let line = split_outside_quotes(line, |rest| rest.starts_with('#') || rest.starts_with("//"))[0];
        let parts = split_outside_quotes(line, |rest| rest.starts_with(';'));
        let is_code = |text: &&&str| {
            assemble(text, Some(start), start, &|_| None).is_ok_and(|it| it.parts.iter().any(|part| !part.1.is_empty()))
        };
        if let Some(comment) = parts.get(1).filter(|_| !is_one_line && !parts[0].is_empty()).filter(is_code) {
            crate::call::notice(format!("`{comment}` follows a `;` in code of several lines, and is a comment."));
        }
        all.extend(parts.into_iter().take(if is_one_line { usize::MAX } else { 1 }));
    }
    let mut kept = Vec::new();
    for statement in all {
        match statement.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [] | [".psp"] | [".set", "noreorder" | "noat"] => {}
            [".org", place] if kept.is_empty() && parse_integer(place) == Some(start.0.into()) => {}
            [".org", ..] => return Err(format!("`{statement}` is not the start of the code, {start}")),
            _ => kept.push(statement),
        }
    }
    Ok(kept)
}

/// Cuts at each `separator` that is not in quotes.
fn split_outside_quotes(text: &str, is_separator: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut parts, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, _) if is_separator(&text[at..]) => {
                parts.push(text[std::mem::replace(&mut start, at + 1)..at].trim())
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

fn register(text: &str) -> Result<u32, String> {
    let name = text.trim_start_matches('$').to_lowercase();
    let numbered = || {
        name.trim_start_matches('r').parse().ok().filter(|number| *number < 32 && name != text || text.starts_with('r'))
    };
    let found = REGISTERS.iter().position(|known| *known == name).or((name == "s8").then_some(30)).or_else(numbered);
    found.filter(|number| *number < 32).map(|number| number as u32).ok_or_else(|| format!("`{text}` is no register"))
}

fn float_register(text: &str) -> Result<u32, String> {
    let number = text.trim_start_matches('$').strip_prefix('f').and_then(|digits| digits.parse().ok());
    number.filter(|number| *number < 32).ok_or_else(|| format!("`{text}` is no FPU register"))
}

impl Pass<'_> {
    fn here(&self) -> Result<RamAddress, String> {
        self.here.ok_or_else(|| "code needs an `.org ADDRESS` or `.org end` before it".into())
    }

    fn line(&mut self, line: &str) -> Result<(), String> {
        let mut code = split_outside_quotes(line, |rest| rest.starts_with([';', '#']) || rest.starts_with("//"))[0];
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_@.".contains(it));
        while let Some((label, rest)) = code.split_once(':').filter(|(label, _)| is_name(label)) {
            self.define(label, self.here()?.0)?;
            code = rest.trim_start();
        }
        let (name, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        let mut operands = split_outside_quotes(rest, |rest| rest.starts_with(','));
        operands.retain(|_| !rest.trim().is_empty());
        match (name.to_lowercase().as_str(), &operands[..]) {
            ("" | ".psp", _) | (".set", ["noreorder" | "noat"]) => Ok(()),
            (".area", [size]) => {
                self.areas.push(self.here()?.after(self.value(size)? as usize));
                Ok(())
            }
            (".endarea", []) => match self.areas.pop().ok_or("no .area is open")? {
                end if self.here()? > end && self.labels.is_some() => {
                    Err(format!("the area overflowed by {} bytes", self.here()?.since(end)))
                }
                _ => Ok(()),
            },
            (".org", [place]) => {
                self.here = Some(if *place == "end" { self.end.align_up(4) } else { RamAddress(self.value(place)?) });
                Ok(())
            }
            (".definelabel", [name, value]) => self.define(name, self.value(value)?),
            (".align", _) => {
                let size = operands.first().map_or(Ok(4), |size| self.value(size))?.clamp(1, 4096);
                self.emit(&vec![0; self.here()?.align_up(size.into()).since(self.here()?)])
            }
            (".fill" | ".skip", [size]) => self.emit(&vec![0; (self.value(size)? as usize).min(LARGEST_OUTPUT + 1)]),
            (".word" | ".dw", _) => operands.iter().try_for_each(|it| self.data(it, 4)),
            (".halfword" | ".dh", _) => operands.iter().try_for_each(|it| self.data(it, 2)),
            (".byte" | ".db" | ".ascii", _) => operands.iter().try_for_each(|it| self.data(it, 1)),
            (".asciiz", _) => operands.iter().chain(&["0"]).try_for_each(|it| self.data(it, 1)),
            (name @ ("li" | "la"), [to, value]) => self.load_constant(name, to, value),
            (name @ ("ext" | "ins"), [to, from, low, size]) => {
                let (low, size) = (self.value(low)?, self.value(size)?);
                let high = Some(low.saturating_add(size))
                    .filter(|end| size > 0 && *end <= 32)
                    .ok_or("the bits lie outside a word")?
                    - 1;
                let field = if name == "ext" { (size - 1) << 11 } else { high << 11 | 4 };
                self.word(0x7C00_0000 | register(from)? << 21 | register(to)? << 16 | low << 6 | field)
            }
            (name, _) => self.instruction(name, &operands),
        }
    }

    fn define(&mut self, name: &str, value: u32) -> Result<(), String> {
        self.output.labels.insert(name.into(), value).map_or(Ok(()), |_| Err(format!("`{name}` is defined twice")))
    }

    /// Numbers, characters and names, added and subtracted.
    fn value(&self, text: &str) -> Result<u32, String> {
        let mut sum = 0u32;
        let mut rest = text.trim();
        loop {
            let is_negative = rest.starts_with('-');
            rest = rest.trim_start_matches(['+', '-']).trim_start();
            let quoted = if rest.starts_with('\'') { rest.len().min(3) } else { 0 };
            let length = rest.get(quoted..).and_then(|it| it.find(['+', '-'])).map_or(rest.len(), |at| at + quoted);
            let term = rest[..length].trim();
            let character = if let [b'\'', byte, b'\''] = term.as_bytes() { Some(u32::from(*byte)) } else { None };
            let label = || self.output.labels.get(term).or_else(|| self.labels.as_ref()?.get(term)).copied();
            let known =
                character.or(parse_integer(term).map(|it| it as u32)).or_else(label).or_else(|| (self.symbol)(term));
            let guess = self.labels.is_none().then(|| self.here.unwrap_or_default().0);
            let value = known.or(guess).ok_or_else(|| format!("`{term}` is no number, label or symbol"))?;
            sum = if is_negative { sum.wrapping_sub(value) } else { sum.wrapping_add(value) };
            rest = &rest[length..];
            if rest.is_empty() {
                return Ok(sum);
            }
        }
    }

    /// In the first pass, values are guesses and any will do.
    fn check(&self, is_in_range: bool, text: &str) -> Result<(), String> {
        if is_in_range || self.labels.is_none() { Ok(()) } else { Err(format!("`{text}` is out of range here")) }
    }

    fn note_use(&mut self, kind: Use, value: u32) -> Result<u32, String> {
        self.output.uses.push((self.here()?, kind, RamAddress(value)));
        Ok(value)
    }

    fn half(&mut self, text: &str, range: std::ops::RangeInclusive<i32>) -> Result<u32, String> {
        let inside = |name: &str| text.trim_start_matches('%').strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')');
        Ok(0xFFFF
            & match (inside("hi"), inside("lo")) {
                (Some(address), _) => self.note_use(Use::High, self.value(address)?)?.wrapping_add(0x8000) >> 16,
                (_, Some(address)) => self.note_use(Use::Low, self.value(address)?)?,
                _ => self
                    .value(text)
                    .and_then(|value| self.check(range.contains(&(value as i32)), text).map(|()| value))?,
            })
    }

    fn load_constant(&mut self, name: &str, to: &str, text: &str) -> Result<(), String> {
        match self.value(text)? as i32 {
            0..=0xFFFF if name == "li" => self.instruction("ori", &[to, "zero", text]),
            -0x8000..0 if name == "li" => self.instruction("addiu", &[to, "zero", text]),
            _ => {
                self.instruction("lui", &[to, &format!("hi({text})")])?;
                self.instruction("addiu", &[to, to, &format!("lo({text})")])
            }
        }
    }

    fn instruction(&mut self, name: &str, operands: &[&str]) -> Result<(), String> {
        let forms =
            INSTRUCTIONS.split(", ").filter_map(|form| form.strip_prefix(name)?.strip_prefix(' ')?.split_once(' '));
        let forms: Vec<_> = forms
            .map(|(kinds, bits)| (kinds.trim_matches('-'), u32::from_str_radix(bits, 16).unwrap_or_default()))
            .collect();
        let Some(&(kinds, mut word)) = forms.iter().find(|(kinds, _)| kinds.len() == operands.len()) else {
            return Err(forms.first().map_or(format!("`{name}` is no instruction or directive"), |(kinds, _)| {
                format!("`{name}` takes {} operands", kinds.len())
            }));
        };
        for (kind, text) in kinds.chars().zip(operands) {
            word |= match kind {
                'd' => register(text)? << 11,
                's' => register(text)? << 21,
                't' => register(text)? << 16,
                'D' => float_register(text)? << 6,
                'S' => float_register(text)? << 11,
                'T' => float_register(text)? << 16,
                'i' => self.half(text, -0x8000..=0x7FFF)?,
                'u' => self.half(text, 0..=0xFFFF)?,
                'a' => self.value(text).and_then(|shift| self.check(shift < 32, text).map(|()| (shift & 31) << 6))?,
                'm' => {
                    let parts = text.strip_suffix(')').and_then(|it| it.rsplit_once('('));
                    let (offset, base) = parts.ok_or_else(|| format!("`{text}` is no place such as 8(sp)"))?;
                    register(base.trim())? << 21
                        | if offset.is_empty() { 0 } else { self.half(offset.trim(), -0x8000..=0x7FFF)? }
                }
                'b' => {
                    let distance = self.value(text)?.wrapping_sub(self.here()?.0.wrapping_add(4)) as i32;
                    self.check(distance % 4 == 0 && i16::try_from(distance / 4).is_ok(), text)?;
                    (distance / 4) as u32 & 0xFFFF
                }
                _ => {
                    let target = self.note_use(Use::Jump, self.value(text)?)?;
                    self.check(target % 4 == 0, text)?;
                    target >> 2 & 0x03FF_FFFF
                }
            };
        }
        self.word(word)
    }

    fn word(&mut self, word: u32) -> Result<(), String> {
        if !self.here()?.is_aligned(4) {
            return Err("an instruction must lie on a multiple of 4; put `.align 4` before it".into());
        }
        self.emit(&word.to_le_bytes())
    }

    fn data(&mut self, text: &str, size: usize) -> Result<(), String> {
        if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| size == 1) {
            let parts: Vec<_> =
                quoted.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\\"", "\"")).collect();
            return self.emit(parts.join("\\").as_bytes());
        }
        let value = self.value(text)?;
        let limit = 1i64 << (8 * size);
        self.check(size == 4 || (-limit / 2..limit).contains(&(value as i32).into()), text)?;
        if size == 4 && self.here()?.is_aligned(4) {
            self.note_use(Use::Word, value)?;
        }
        self.emit(&value.to_le_bytes()[..size])
    }

    fn emit(&mut self, bytes: &[u8]) -> Result<(), String> {
        let here = self.here()?;
        self.size += bytes.len();
        if self.size > LARGEST_OUTPUT {
            return Err(format!("it comes to over {} MiB", LARGEST_OUTPUT >> 20));
        }
        match self.output.parts.last_mut().filter(|(start, part)| start.after(part.len()) == here) {
            Some((_, part)) => part.extend(bytes),
            None => self.output.parts.push((here, bytes.into())),
        }
        self.here = Some(here.after(bytes.len()));
        self.end = self.end.max(here.after(bytes.len()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::psp::{disassembly, mips::Instruction};

    fn words(source: &str) -> Result<Vec<u32>, (usize, String)> {
        let output = assemble(source, Some(RamAddress(0x0880_4000)), RamAddress(0x0890_0000), &|name| {
            (name == "known").then_some(0x0880_9000)
        })?;
        Ok(output.parts.iter().flat_map(|(_, bytes)| crate::bytes::words(bytes)).collect())
    }

    #[test]
    fn every_instruction_disassembles_to_its_own_name() {
        for form in INSTRUCTIONS.split(", ") {
            let [name, kinds, _] = form.split(' ').collect::<Vec<_>>()[..] else { panic!("{form}") };
            let samples = [
                ('d', "v0"),
                ('s', "a1"),
                ('t', "s2"),
                ('D', "f1"),
                ('S', "f2"),
                ('T', "f3"),
                ('m', "-8(sp)"),
                ('b', "known"),
                ('j', "known"),
            ];
            let operand = |kind| samples.iter().find(|(it, _)| *it == kind).map_or("5", |(_, text)| text);
            let operands: Vec<_> = kinds.trim_matches('-').chars().map(operand).collect();
            let word = words(&format!("{name} {}", operands.join(", "))).unwrap()[0];
            let text = disassembly::text(Instruction { address: RamAddress(0x0880_4000), word });
            let aliases = [("move", "addu"), ("beqzl", "beql"), ("bnezl", "bnel"), ("not", "nor"), ("bal", "bgezal")];
            let shown = text.split_whitespace().next().unwrap();
            assert!(shown == name || aliases.contains(&(name, shown)), "{form}: {text}");
            let registers = operands.iter().filter(|it| register(it).is_ok() || float_register(it).is_ok());
            let places: Vec<_> =
                registers.map(|it| text[shown.len()..].find(it).unwrap_or_else(|| panic!("{form}: {text}"))).collect();
            assert!(places.is_sorted(), "{form}: {text}");
        }
    }

    #[test]
    fn labels_halves_and_data_come_out_and_a_mistake_names_its_line() {
        let source = "top: la a0, known + 4 ; why\n bnez a0, top\n lw v0, lo(text)(a0)\n.org end\ntext: .asciiz \"a;b\"\n.word text";
        assert_eq!(
            words(source).unwrap(),
            [0x3C04_0881, 0x2484_9004, 0x1480_FFFD, 0x8C82_0000, 0x0062_3B61, 0x0890_0000]
        );
        for (wrong, why) in [
            ("addiu a0, a0, 0x8000", "out of range"),
            ("j nowhere", "no number"),
            ("lw a0", "2 operands"),
            ("addu a0, a0, 4", "no register"),
        ] {
            let (line, message) = words(&format!("nop\n{wrong}")).unwrap_err();
            assert!(line == 2 && message.contains(why), "{message}");
        }
    }
}
