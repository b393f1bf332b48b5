//! Environment variables. They keep dfx's prefix.

use crate::error::Result;
use std::str::FromStr;

pub fn name(setting: &str) -> String {
    format!("PPSSPP_DFX_{setting}")
}

pub fn variable(setting: &str) -> Option<String> {
    let value = std::env::var(name(setting)).ok()?;
    // `set NAME="..."` in cmd.exe keeps the quotes.
    Some(value.trim().trim_matches('"').to_owned()).filter(|value| !value.is_empty())
}

pub fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| !["0", "false", "no", "off"].contains(&value.to_lowercase().as_str()))
}

pub fn number<T: FromStr>(name: &str) -> Result<Option<T>> {
    let parse = |value: String| {
        value.parse().map_err(|_| error!(ConfigInvalid, "PPSSPP_DFX_{name} is `{value}`, not a number in range"))
    };
    variable(name).map(parse).transpose()
}
