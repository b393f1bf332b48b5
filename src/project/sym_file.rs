//! The `.sym` files of PPSSPP, armips and ghidra-allegrex: an address in hex, then a name.

use crate::bytes::without_0x;
use crate::error::{Result, excerpt};
use crate::memory::RamAddress;

pub fn parse(file: &str, source: &str) -> Result<Vec<(RamAddress, String)>> {
    let mut names = Vec::new();
    for (line, number) in source.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//") {
            continue;
        }
        let wrong = |why| error!(ConfigInvalid, "{file} line {number}, `{}`: {why}", excerpt(line, 60));
        let (digits, rest) =
            line.split_once(char::is_whitespace).ok_or_else(|| wrong("a line is an address in hex and a name"))?;
        let address = u32::from_str_radix(without_0x(digits).unwrap_or(digits), 16)
            .map_err(|_| wrong("the address is not hex"))?;
        let name = rest.split(';').next().unwrap_or_default().trim();
        // A function's size may follow a comma.
        let name = name
            .rsplit_once(',')
            .filter(|(_, size)| u32::from_str_radix(size.trim(), 16).is_ok())
            .map_or(name, |(name, _)| name);
        // armips begins with `00000000 0`, and marks data with lines such as `.byt:0004`.
        if !name.is_empty() && name != "0" && !name.starts_with('.') {
            names.push((RamAddress(address), name.split_whitespace().collect::<Vec<_>>().join("_")));
        }
    }
    Ok(names)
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
    fn the_three_dialects_read_alike() {
        let source = "00000000 0\n08804000 main,004C\n\n0880404c\t.byt:0004\n0x0880404c  operator new ; a remark\n";
        assert_eq!(
            parse("a.sym", source).unwrap(),
            [(RamAddress(0x0880_4000), "main".into()), (RamAddress(0x0880_404C), "operator_new".into())]
        );
        assert!(parse("a.sym", "\nmain 08804000").unwrap_err().cause.contains("line 2"));
    }
}
