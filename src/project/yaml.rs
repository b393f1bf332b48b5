//! YAML as people save it. A broken file is an error with its line, never an empty one.

use crate::bytes::{parse_integer, without_0x};
use crate::error::{Code, Error, Result};
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

const PATH_KEYS: [&str; 3] = ["ppsspp_exe", "ppsspp_memstick_dir", "path"];
/// The parser's time grows with the square of the depth.
const DEEPEST_NESTING: usize = 128;
const LARGEST_FILE: usize = 16 << 20;

pub struct Document {
    pub root: Map<String, Value>,
    path: PathBuf,
    source: String,
}

impl Document {
    pub fn parse(path: &Path, source: String) -> Result<Self> {
        let mut document = Self { root: Map::new(), path: path.into(), source };
        if document.source.len() > LARGEST_FILE {
            return Err(document.wrong_at(1, &format!("the file is over the limit of {} MiB", LARGEST_FILE >> 20)));
        }
        if let Some(line) = line_nested_too_deep(&document.source) {
            return Err(document.wrong_at(line, &format!("it nests more than {DEEPEST_NESTING} brackets deep")));
        }
        let prepared: Vec<String> = document.source.lines().map(unescape_windows_path).map(quote_bare_hex).collect();
        let parsed = serde_yaml::from_str::<serde_yaml::Value>(&prepared.join("\n"))
            .and_then(|mut value| value.apply_merge().map(|()| value));
        match parsed.map(|value| to_json(&value)) {
            Ok(Value::Object(root)) => document.root = root,
            Ok(Value::Null) => {}
            Ok(_) => return Err(document.wrong_at(1, "the file must be `key: value` lines")),
            Err(error) => return Err(document.wrong_at(error.location().map_or(1, |at| at.line()), &error.to_string())),
        }
        Ok(document)
    }

    fn wrong_at(&self, line: usize, why: &str) -> Error {
        Error::new(Code::ConfigInvalid, format!("{} line {line}: {why}", self.path.display()))
    }

    /// Names the line on which the last of these nested keys stands.
    pub fn wrong(&self, keys: &[&str], why: &str) -> Error {
        let lines: Vec<&str> = self.source.lines().map(|line| line.split('#').next().unwrap_or_default()).collect();
        let line = keys
            .iter()
            .fold(0, |from, key| from + lines[from..].iter().position(|line| line.contains(key)).unwrap_or(0));
        self.wrong_at(line + 1, &format!("`{}` {why}", keys.join(".")))
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.root.get(*first)?, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.get(&[key])
            .map(|value| value.as_str().map(String::from).ok_or_else(|| self.wrong(&[key], "must be text")))
            .transpose()
    }

    pub fn number(&self, keys: &[&str]) -> Result<Option<u32>> {
        self.get(keys)
            .map(|value| as_number(value).ok_or_else(|| self.wrong(keys, "must be a number such as 0x08804000")))
            .transpose()
    }

    pub fn keys(&self, section: &str) -> Result<Vec<&str>> {
        match self.get(&[section]) {
            None => Ok(Vec::new()),
            Some(Value::Object(entries)) => Ok(entries.keys().map(String::as_str).collect()),
            Some(_) => Err(self.wrong(&[section], "must hold indented `name: value` lines")),
        }
    }
}

/// Bare or quoted, and eight digits with a leading zero as a debugger shows them.
pub fn as_number(value: &Value) -> Option<u32> {
    match value.as_str().map(str::trim) {
        Some(text) if text.len() == 8 && text.starts_with('0') && without_0x(text).is_none() => {
            u32::from_str_radix(text, 16).ok()
        }
        Some(text) => parse_integer(&text.replace('_', ""))?.try_into().ok(),
        None => value.as_u64()?.try_into().ok(),
    }
}

/// Brackets in quotes and comments do not count. A quote or a comment begins only where a value can.
fn line_nested_too_deep(source: &str) -> Option<usize> {
    let mut depth = 0usize;
    for (line, number) in source.lines().zip(1..) {
        let mut can_begin = true;
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            match character {
                '#' if can_begin => break,
                '"' | '\'' if can_begin => _ = characters.find(|closing| *closing == character),
                '[' | '{' if depth == DEEPEST_NESTING => return Some(number),
                '[' | '{' if can_begin || depth > 0 => depth += 1,
                ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            can_begin = " \t[{,".contains(character);
        }
    }
    None
}

/// In double quotes YAML reads `\t` of `C:\tools` as a tab, which nobody means.
fn unescape_windows_path(line: &str) -> String {
    let is_path = |key: &str| PATH_KEYS.contains(&key.trim_start_matches([' ', '-']).trim_end());
    match line.split_once(':') {
        Some((key, value))
            if is_path(key) && value.trim_start().starts_with('"') && value.replace(r"\\", "").contains('\\') =>
        {
            line.replace('\\', "/")
        }
        _ => line.into(),
    }
}

/// YAML reads `08804E10` as a float.
fn quote_bare_hex(line: String) -> String {
    let is_bare_hex = |word: &&str| {
        word.len() == 8
            && word.starts_with('0')
            && word.contains(['E', 'e'])
            && word.parse::<f64>().is_ok()
            && word.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let values = line.split(": ").skip(1).filter_map(|rest| rest.trim_start().split([' ', ',', '}']).next());
    values
        .filter(is_bare_hex)
        .fold(line.clone(), |line, word| line.replacen(&format!(" {word}"), &format!(" '{word}'"), 1))
}

fn to_json(value: &serde_yaml::Value) -> Value {
    match value {
        serde_yaml::Value::Mapping(entries) => {
            let key = |key| match to_json(key) {
                Value::String(text) => text,
                other => other.to_string(),
            };
            entries.iter().map(|(name, value)| (key(name), to_json(value))).collect()
        }
        serde_yaml::Value::Sequence(items) => items.iter().map(to_json).collect(),
        serde_yaml::Value::Tagged(tagged) => to_json(&tagged.value),
        scalar => serde_json::to_value(scalar).unwrap_or_default(),
    }
}
