//! Lists of names, as PPSSPP, armips, Ghidra, linkers and binutils write them.

use crate::error::{Result, excerpt};
use crate::memory::RamAddress;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Debug, PartialEq)]
pub struct Listed {
    /// If the file names one, the address counts from its start.
    pub module: Option<String>,
    pub address: u32,
    pub name: String,
}

/// The forms of a line, tried in this order. One with no `name` says nothing that we keep.
const FORMS: [&str; 15] = [
    // Remarks, headings, and what is not defined.
    r"^(?:[;#]|//|/\*|\*|[Uwv] \S+$|\S+ [Uwv]$|.*\*UND\*|.* UND\b|\S+:$|\S+: +file format|Symbol table|SYMBOL TABLE|Num: )",
    // A linker script, or splat's list.
    r"^(?:PROVIDE\w* *\( *)?(?<name>NAME) *= *0[xX](?<address>HEX) *\)? *;? *(?:(?://|/\*|#).*)?$",
    // armips
    r"^(?i:\.definelabel) +(?<name>NAME) *, *0[xX](?<address>HEX) *(?:(?:;|//).*)?$",
    r"^(?<name>NAME):? +(?i:\.?equ) +0[xX](?<address>HEX) *(?:(?:;|//).*)?$",
    // objdump -t
    r"^HEX [lgu! ].{4}d.",
    r"^(?<address>HEX) [lgu! ][w ].{5} \S+\s+HEX +(?:\.hidden |0x.. )?(?<name>.+)",
    // nm, whose `a` and `N` are files and debugging data.
    r"^(?:\S+:)?WORD (?:HEX )?[aN?-] ",
    r"^(?:\S+:)?(?<address>WORD) (?:WORD )?[A-Za-z] (?<name>[^\t]+)",
    r"^(?<name>NAME) [A-Za-z] (?<address>HEX)(?: HEX)?$",
    // readelf -s
    r"^\d+: (?<address>HEX) +\w+ (?:FUNC|OBJECT|NOTYPE) +\w+ +\w+ +(?:\[.*\] +)?\w+ (?<name>.+)",
    r"^\d+: HEX ",
    // Ghidra's symbol table, as CSV.
    r#"^"?Name"?,"?Location"#,
    r#"^"?(?<name>[^",]+)"?,"?(?:ram:)?(?<address>[0-9A-Fa-f]{8})"?(?:,|$)"#,
    // A map with each name's size, and perhaps its section and its file.
    r"^(?:0[xX])?(?<address>HEX)\s+(?:0[xX]HEX|\d[0-9A-Fa-f]{3,})\s+(?:\.\S+\s+)?(?<name>[^\s(]+)",
    // .sym, where a function's size may follow a comma.
    r"^(?:0[xX])?(?<address>HEX)\s+(?<name>[^;]+?)(?:, *HEX)?\s*(?:;.*)?$",
];
/// Most lines of a linker's map are of no use, so a heading tells it, and only lines of these forms count.
const MAPS: [(&str, &str); 2] = [
    (
        r"(?m)^(?:Linker script and memory map|Memory Configuration|\s?\.\w\S*\s+0xHEX\s+0xHEX)",
        r"^0x(?<address>HEX) {2,}(?:PROVIDE \()?(?<name>[A-Za-z_$][^=]*?)(?: = .*)?$",
    ),
    (r"(?m)^\s*VMA\s+LMA\s+Size\s+Align", r"^(?<address>HEX) +HEX +HEX +\d+ {17}(?<name>[^=]+)$"),
];
const PPSYM_ROW: &str = r"^(?<address>HEX) HEX (?<module>HEX) \d (?<name>.+)";
const PPSYM_MODULE: &str = r"^\.module (?<module>HEX) HEX HEX (?<name>.+)";

fn pattern(form: &str) -> Option<Regex> {
    Regex::new(
        &form
            .replace("WORD", "[0-9A-Fa-f]{8,16}")
            .replace("HEX", "[0-9A-Fa-f]+")
            .replace("NAME", r"[A-Za-z_.$@][\w.$@]*"),
    )
    .ok()
}

static LINES: LazyLock<Vec<Regex>> = LazyLock::new(|| FORMS.into_iter().filter_map(pattern).collect());

/// `None` for what only looks like a name: armips begins with `00000000 0`, and marks data with `.byt:0004`.
fn listed(address: &str, name: &str) -> Option<Listed> {
    // A 64-bit tool may have extended the sign.
    let address = u64::from_str_radix(address, 16).ok()? as u32;
    let name = name.split_whitespace().collect::<Vec<_>>().join("_");
    let is_name = !["", "0", "(null)"].contains(&name.as_str()) && !name.starts_with('.');
    is_name.then_some(Listed { module: None, address, name })
}

pub fn parse(file: &str, source: &str) -> Result<Vec<Listed>> {
    let lines = source.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    if source.trim_start().starts_with(".text\n") {
        return Ok(of_ppsspp(source));
    }
    let is_map = |(heading, _): &&(&str, &str)| pattern(heading).is_some_and(|heading| heading.is_match(source));
    if let Some(form) = MAPS.iter().find(is_map).and_then(|(_, form)| pattern(form)) {
        let found = lines.filter_map(|(line, _)| form.captures(line));
        return Ok(found.filter_map(|it| listed(&it["address"], &it["name"])).collect());
    }
    let mut names = Vec::new();
    for (line, number) in lines {
        // A linker script may have several on a line.
        let statements: Vec<_> = match line.contains('=') && !line.contains(['/', '#']) && !line.starts_with(';') {
            true => line.split_terminator(';').map(str::trim).collect(),
            false => vec![line],
        };
        for statement in statements {
            let Some(found) = LINES.iter().find_map(|form| form.captures(statement)) else {
                let error =
                    error!(ConfigInvalid, "{file} line {number}, `{}`: it has no address and name", excerpt(line, 60));
                return Err(error.then("Give a .sym or .ppsym, nm's output, a linker's map, or `name = 0x08804000;`."));
            };
            names.extend(found.name("name").and_then(|name| listed(&found["address"], name.as_str())));
        }
    }
    Ok(names)
}

/// A `.ppsym`. Before PPSSPP listed modules, their column held the address.
fn of_ppsspp(source: &str) -> Vec<Listed> {
    let matching = |form: &str| {
        let form = pattern(form);
        source.lines().filter_map(|line| form.as_ref()?.captures(line.trim())).collect::<Vec<_>>()
    };
    let modules: HashMap<_, _> =
        matching(PPSYM_MODULE).iter().map(|it| (it["module"].to_owned(), it["name"].to_owned())).collect();
    let row = |row: &regex::Captures| {
        let address = if modules.is_empty() && row["module"].len() > 2 { &row["module"] } else { &row["address"] };
        Some(Listed { module: modules.get(&row["module"]).cloned(), ..listed(address, &row["name"])? })
    };
    matching(PPSYM_ROW).iter().filter_map(row).collect()
}

/// A function's size, where known, lets PPSSPP and Ghidra declare it.
pub fn write(names: impl IntoIterator<Item = (RamAddress, String, Option<u32>)>) -> String {
    let line = |(address, name, size): (RamAddress, String, Option<u32>)| {
        format!("{address:08X} {name}{}\n", size.map(|size| format!(",{size:04X}")).unwrap_or_default())
    };
    names.into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_reads_alike() {
        assert_eq!(LINES.len(), FORMS.len());
        for source in [
            "00000000 0\n08804000 main,004C\n\n0880404c\t.byt:0004\n0x0880404c  bad ; a remark\n",
            "/* names */\nmain = 0x08804000; // type:func\nPROVIDE(bad = 0x880404C);",
            "main=0x08804000; bad=0x0880404c;",
            ".definelabel main, 0x08804000 ; entry\nbad equ 0x0880404C",
            "\ngame.o:\n00000000 a game.c\n         U puts\n08804000 0000004c T main\nffffffff0880404c b bad\n",
            "main T 8804000 4c\nputs U\nbad B 880404c",
            "a.elf:     file format elf32-littlemips\n\nSYMBOL TABLE:\n08804000 l    d  .text\t00000000 .text\n\
             00000000 l    df *ABS*\t00000000 game.c\n08804000 g     F .text\t0000004c main\n\
             0880404c l     O .bss\t00000004 bad\n00000000         *UND*\t00000000 puts",
            "Symbol table '.symtab' contains 3 entries:\n   Num:    Value  Size Type    Bind   Vis      Ndx Name\n\
             0: 00000000     0 FILE    LOCAL  DEFAULT  ABS game.c\n1: 08804000    76 FUNC    GLOBAL DEFAULT    1 main\n\
             2: 0880404c     4 OBJECT  LOCAL  DEFAULT    2 bad",
            "\"Name\",\"Location\",\"Type\"\n\"main\",\"08804000\",\"Function\"\n\"bad\",\"0880404c\",\"Data Label\"",
            "08804000 0000004C .text   main\t(game.o)\n0880404C 00000004 bad",
            "Linker script and memory map\n\nLOAD game.o\n.text           0x08804000       0x4c\n \
             .text          0x08804000       0x4c game.o\n                0x08804000                main\n \
             .bss.long_name\n                0x0880404c        0x4 game.o\n                0x0880404c                bad = .\n\
             0x08804050                . = ALIGN (0x10)\n *fill*         0x08804050        0x4",
            "     VMA      LMA     Size Align Out     In      Symbol\n 8804000  8804000       4c     4 .text\n \
             8804000  8804000       4c     4         game.o:(.text)\n 8804000  8804000       4c     1                 main\n \
             880404c  880404c        4     1                 bad",
            ".text\n08804000 0000004c 0 1 main\n0880404c 00000004 0 2 bad\n08804050 00000004 0 2 (null)",
        ] {
            let read = parse("a", source).unwrap().into_iter().map(|it| (it.address, it.name));
            assert_eq!(Vec::from_iter(read), [(0x0880_4000, "main".into()), (0x0880_404C, "bad".into())], "{source}");
        }
        assert!(parse("a.sym", "\nmain 08804000").unwrap_err().cause.contains("line 2"));
        assert_eq!(parse("a", "08804000 operator new").unwrap()[0].name, "operator_new");
    }
}
