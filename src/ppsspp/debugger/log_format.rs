//! A breakpoint's log line, such as `{a0:s} {v0:d}`.

use super::examine::Examiner;
use crate::bytes::little_endian;
use crate::error::Result;
use crate::memory::RamAddress;

impl Examiner<'_, '_> {
    pub(super) fn format_log(&mut self, format: &str) -> Result<String> {
        let mut line = String::new();
        for part in placeholders(format)? {
            line += part.text;
            line += &match (part.expression.map(|expression| self.cpu.context().evaluate(expression)), part.style) {
                (None, _) => continue,
                (Some(Err(_)), _) => "?".into(),
                (Some(Ok(value)), 'd') => (value as i32).to_string(),
                (Some(Ok(value)), 'f') => f32::from_bits(value).to_string(),
                (Some(Ok(value)), 's') => crate::text::readable(crate::bytes::until_nul(
                    &self.cpu.memory().read_up_to(RamAddress(value), 200)?,
                )),
                (Some(Ok(value)), 'p') => {
                    format!("{value:08x}[{:08x}]", little_endian(&self.cpu.memory().read_up_to(RamAddress(value), 4)?))
                }
                (Some(Ok(value)), _) => format!("{value:08x}"),
            };
        }
        Ok(line)
    }
}

/// Literal text, and the `{expression:style}` that follows it.
pub(super) struct Placeholder<'a> {
    text: &'a str,
    pub expression: Option<&'a str>,
    style: char,
}

pub(super) fn placeholders(mut format: &str) -> Result<Vec<Placeholder<'_>>> {
    let mut parts = Vec::new();
    while let Some((text, rest)) = format.split_once('{') {
        let Some((inside, rest)) = rest.split_once('}') else {
            bail!(BreakpointError, "log_format has a {{ with no }}")
        };
        let style = ['d', 'f', 'p', 's', 'x'].into_iter().find(|style| inside.ends_with(&format!(":{style}")));
        let expression = &inside[..inside.len() - style.map_or(0, |_| 2)];
        parts.push(Placeholder { text, expression: Some(expression), style: style.unwrap_or('x') });
        format = rest;
    }
    parts.push(Placeholder { text: format, expression: None, style: 'x' });
    Ok(parts)
}
