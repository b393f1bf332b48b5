//! The lines of a `.tbl` file, in the dialects of Thingy, Atlas, Cartographer and abcde.

use crate::bytes::from_hex;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Plain,
    /// `/FF`
    End,
    /// `*FE`
    LineBreak,
    /// `$F0=[colour],1` or `!F0=<[colour]>,1`
    Code,
}

pub(super) enum Line<'a> {
    Entry {
        kind: Kind,
        key: Vec<u8>,
        text: &'a str,
        arguments: usize,
    },
    Base(&'a str),
    /// It goes on in another table.
    Switch,
    Nothing,
}

fn is_remark(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', ';', '(', '[', '{', '@']) || line.starts_with("//")
}

/// Each line without the spaces that an editor has put after every one. `20= ` and `80=e ` keep their own.
pub(super) fn unpadded(source: &str) -> Vec<&str> {
    let lines: Vec<_> = source.lines().map(str::trim_start).collect();
    let padding = |line: &str| line.len() - line.trim_end_matches([' ', '\t']).len();
    let is_blank = |line: &str| line.split_once('=').is_some_and(|(_, text)| text.trim_matches([' ', '\t']).is_empty());
    let mut paddings: Vec<_> =
        lines.iter().filter(|it| !is_remark(it) && !is_blank(it)).map(|it| padding(it)).collect();
    // The last line of a file may have escaped it.
    let has_several = paddings.len() > 2 && !source.ends_with('\n');
    paddings.pop_if(|last| *last == 0 && has_several);
    let least = paddings.iter().copied().min().unwrap_or(0);
    if least == 0 {
        return lines;
    }
    let is_uneven = 2 * paddings.iter().filter(|it| **it > least).count() > paddings.len();
    let has_space = lines.iter().any(|line| is_blank(line) && padding(line) > least);
    let kept = |line: &str| match padding(line) {
        own if is_blank(line) => own.min(usize::from(is_uneven || own > least || !has_space)),
        _ if is_uneven => 0,
        own => own.saturating_sub(least),
    };
    lines.iter().map(|line| &line[..line.len() - padding(line) + kept(line)]).collect()
}

pub(super) fn parse(line: &str) -> Result<Line<'_>, &'static str> {
    if let Some(base) = line.strip_prefix("@base=") {
        return Ok(Line::Base(base.trim()));
    } else if is_remark(line) {
        return Ok(Line::Nothing);
    }
    let (kind, body) = match line.split_at_checked(1) {
        Some(("/", body)) => (Kind::End, body),
        Some(("*", body)) => (Kind::LineBreak, body),
        Some(("$" | "!", body)) => (Kind::Code, body),
        _ => (Kind::Plain, line),
    };
    let (digits, text) = match body.split_once('=') {
        Some(parts) => parts,
        // Atlas names an end that has no bytes.
        None if kind == Kind::End && body.starts_with(['[', '<', '{', '(']) => return Ok(Line::Nothing),
        None if kind == Kind::Plain => return Err("an entry is HEX=text"),
        None => (body, ""),
    };
    if digits.ends_with(' ') && text.len() > 1 && text.starts_with(' ') {
        return Err("spaces around = could be part of the text; remove them");
    }
    let key = key(digits).ok_or("the key is not 1 to 8 bytes, in pairs of hex digits or after % in bits")?;
    let (text, parameters) = if kind == Kind::Code { label_and_parameters(text) } else { (text, Vec::new()) };
    let is_of_abcde = line.starts_with('!');
    let arguments = match parameters.iter().map(|it| it.parse::<u8>().ok().map(usize::from)).sum::<Option<usize>>() {
        Some(count) if is_of_abcde || parameters.len() == 1 => count,
        None if is_of_abcde => return Ok(Line::Switch),
        // Each name stands for a byte.
        _ => parameters.len(),
    };
    let unwrapped = text.strip_prefix('<').and_then(|it| it.strip_suffix('>')).filter(|_| is_of_abcde);
    Ok(Line::Entry { kind, key, text: unwrapped.unwrap_or(text), arguments })
}

fn key(digits: &str) -> Option<Vec<u8>> {
    // abcde's weight tells how many matches an entry counts as.
    let digits = digits.strip_suffix('>').and_then(|it| it.split_once('<')).map_or(digits, |(digits, _)| digits);
    let byte = |bits: &[u8]| u8::from_str_radix(std::str::from_utf8(bits).ok()?, 2).ok().filter(|_| bits.len() == 8);
    let key =
        digits.strip_prefix('%').map_or_else(|| from_hex(digits), |bits| bits.as_bytes().chunks(8).map(byte).collect());
    key.filter(|key| (1..=8).contains(&key.len()))
}

fn label_and_parameters(text: &str) -> (&str, Vec<&str>) {
    // A label in brackets may hold a comma.
    let closed = ["],", ">,", "},"].into_iter().filter_map(|end| text.find(end)).min().map(|at| at + 1);
    let is_whole = text.starts_with(['[', '<', '{']) && text.ends_with([']', '>', '}']);
    match closed.or(text.find(',').filter(|_| !is_whole)) {
        Some(end) => (&text[..end], text[end + 1..].split(',').map(str::trim).filter(|it| !it.is_empty()).collect()),
        None => (text, Vec::new()),
    }
}
