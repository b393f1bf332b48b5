//! PPSSPP's assembler, kept from the host's files and from memory that it was not given.

use super::memory::Memory;
use crate::error::{Code, Result};
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;

/// Marks the end of assembled code.
const END_MARK: [u32; 2] = [0x7E4D_5550, 0x1D0C_E0F5];
const DATA_DIRECTIVES: [&str; 14] = [
    ".word",
    ".halfword",
    ".byte",
    ".dw",
    ".dh",
    ".db",
    ".float",
    ".ascii",
    ".asciiz",
    ".align",
    ".sjis",
    ".sjisn",
    ".area",
    ".endarea",
];

impl Memory<'_, '_> {
    /// The bytes that `code` assembles to at `address`. Memory is as it was afterwards.
    ///
    /// PPSSPP can only assemble into memory and does not say how much it wrote, so an end mark tells.
    pub fn assemble(&mut self, address: RamAddress, code: &str) -> Result<Vec<u8>> {
        let lines: Vec<&str> = code.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        check_harmless(&lines)?;
        let before = self.read_up_to(address, code.len() as u32 * 4 + 64)?;
        let source =
            format!(".area {}\n{}\n.word {}, {}\n.endarea", before.len(), lines.join("\n"), END_MARK[0], END_MARK[1]);
        let outcome = self.cpu.link().ask(&ev::MemoryAssemble { address: address.0, code: source });
        let after = self.fetch(address, before.len() as u32)?;
        let changed = before.iter().zip(&after).rposition(|(before, after)| before != after).map_or(0, |last| last + 1);
        self.store(address, &before[..changed.next_multiple_of(4).min(before.len())])?;
        match (outcome, memchr::memmem::find(&after, END_MARK.map(u32::to_le_bytes).as_flattened())) {
            (Ok(_), Some(size @ 1..)) => Ok(after[..size].to_vec()),
            (Ok(_), _) => bail!(ArgsInvalid, "`code` holds no instruction"),
            (Err(error), _) if error.code == Code::PpssppProtocolError => {
                bail!(
                    ArgsInvalid,
                    "nothing was written: {}",
                    error.cause.trim_start_matches("memory.assemble was refused: ")
                )
            }
            (Err(error), _) => Err(error),
        }
    }
}

fn check_harmless(lines: &[&str]) -> Result<()> {
    // The assembler has functions that read the host's file of a given name.
    let is_plain_text = |line: &str| match line.split('"').collect::<Vec<_>>()[..] {
        [_] => true,
        [directive, _, ""] => {
            directive.split_whitespace().last().is_some_and(|word| word.starts_with('.'))
                && !directive.contains(['(', '\''])
        }
        _ => false,
    };
    if let Some(line) = lines.iter().find(|line| !is_plain_text(line)) {
        bail!(ArgsInvalid, "`{line}`: quoted text is allowed only as in `.asciiz \"text\"`");
    }
    // Ours is what keeps the code inside the memory that is put back.
    let mut depth = 0;
    for line in lines.iter().map(|line| line.to_lowercase()) {
        depth += line.matches(".area").count() as isize - line.matches(".endarea").count() as isize;
        if depth < 0 || line.contains(".area") && line.contains([',', ':']) {
            bail!(ArgsInvalid, "`{line}`: an area is `.area SIZE`, then its code, then `.endarea`");
        }
    }
    // Other directives could write elsewhere, or open the host's files.
    let words =
        lines.iter().flat_map(|line| line.split('"').step_by(2)).flat_map(|code| code.split([' ', '\t', ':', '/']));
    let is_allowed = |word: &str| {
        word.len() < 2 || word.as_bytes()[1].is_ascii_digit() || DATA_DIRECTIVES.contains(&word.to_lowercase().as_str())
    };
    if let Some(directive) = words.into_iter().find(|word| word.starts_with('.') && !is_allowed(word)) {
        bail!(ArgsInvalid, "`{directive}` is not allowed; the directives are {}", DATA_DIRECTIVES.join(" "));
    }
    Ok(())
}
