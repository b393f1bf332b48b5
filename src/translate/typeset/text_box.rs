//! The `box` section of a description. schema/formats/description.yaml explains each setting.

use super::GameFont;
use crate::error::{Result, suggestion};
use crate::media::described::{Description, Descriptions};
use globset::GlobSet;
use regex::Regex;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// With no space among the flags, since `50% off` is prose.
pub(super) const PLACEHOLDER: &str = r"%%|%(?:[0-9]+\$)?[-+0#]*(?:[0-9]+|\*)?(?:\.[0-9]+)?(?:hh?|ll?)?[diuxXfegcsp]";
pub(super) static PLACEHOLDERS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PLACEHOLDER).ok());

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Insert {
    Pixels(u32),
    Like(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextBox {
    font: Option<String>,
    #[serde(default)]
    pub(super) only: Vec<String>,
    pub width: Option<u32>,
    pub lines: Option<usize>,
    pub(super) line_height: Option<u32>,
    pub bytes: Option<u32>,
    #[serde(default = "line_feed")]
    pub(super) new_line: String,
    pub(super) new_page: Option<String>,
    pub(super) wrap: Option<bool>,
    #[serde(default)]
    pub(super) inserts: BTreeMap<String, Insert>,
    #[serde(default)]
    codes: Vec<String>,
    #[serde(default)]
    pub optional: Vec<String>,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub font_index: Option<usize>,
    #[serde(skip)]
    files: GlobSet,
    /// Finds all in a line that is not drawn letter by letter.
    #[serde(skip)]
    pub(super) markup: Option<Regex>,
}

fn line_feed() -> String {
    "\n".into()
}

impl TextBox {
    pub(super) fn all(descriptions: &Descriptions, fonts: &[GameFont]) -> Result<Vec<Self>> {
        descriptions.0.iter().filter_map(|description| Self::of(description, fonts).transpose()).collect()
    }

    fn of(description: &Description, fonts: &[GameFont]) -> Result<Option<Self>> {
        let Some(mut it) = description.section::<Self>("box")? else { return Ok(None) };
        let wrong = |key: &str, why: String| description.source.wrong(&["box", key], why);
        if let Some(name) = it.font.as_deref().map(|name| name.trim_end_matches(".yaml")) {
            let hint = || suggestion(name, fonts.iter().map(|font| font.spec.name.as_str()));
            let index = fonts.iter().position(|font| font.spec.name.eq_ignore_ascii_case(name));
            it.font_index =
                Some(index.ok_or_else(|| wrong("font", format!("no font `{name}` is described{}", hint())))?);
        }
        let mut literal: Vec<_> =
            it.inserts.keys().chain(&it.new_page).chain([&it.new_line]).chain(&it.optional).collect();
        literal.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let patterns =
            literal.into_iter().map(|text| regex::escape(text)).chain(it.codes.iter().map(|it| format!("(?:{it})")));
        let markup = Regex::new(&patterns.chain([PLACEHOLDER.into()]).collect::<Vec<_>>().join("|"));
        let markup =
            markup.map_err(|error| wrong("codes", error.to_string().lines().last().unwrap_or_default().into()))?;
        if markup.is_match("") {
            return Err(wrong("codes", "a code cannot be empty".into()));
        }
        Ok(Some(Self { name: description.name().into(), files: description.files.clone(), markup: Some(markup), ..it }))
    }

    pub(super) fn names(&self, path: &str) -> bool {
        // The contents of a file that is compressed as a whole go by that file's name.
        !path.is_empty()
            && (self.files.is_match(path) || path.strip_suffix("/0").is_some_and(|it| self.files.is_match(it)))
    }

    pub(super) fn takes(&self, context: &str) -> bool {
        let has = |wanted: &String| {
            context == wanted || context.split(',').any(|part| part.trim().eq_ignore_ascii_case(wanted))
        };
        self.only.is_empty() || self.only.iter().any(has)
    }
}
