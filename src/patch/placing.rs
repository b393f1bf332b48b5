//! How a patch's lines were placed, so that its sheet can be placed again without being told.

use serde::{Deserialize, Serialize};

/// Places are written as a sheet writes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Placing {
    /// The disc file that the places are offsets in. Empty for RAM.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// The encoding of the game's text.
    pub read_as: String,
    /// That of the translations, if it was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The table that stood in for that, since letters were added to a font.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fitted: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointers: Option<u32>,
    /// Newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pools: Vec<FreeSpace>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grow: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub force: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<SheetState>,
}

impl Placing {
    /// The name of the translations' encoding, if it is not the game's.
    pub fn written_in(&self) -> Option<&String> {
        self.fitted.as_ref().or(self.encoding.as_ref())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FreeSpace {
    pub start: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// It may hold anything, and not only zeros or FF.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_forced: bool,
}

/// A sheet as it was when it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetState {
    /// From the project's folder.
    pub path: String,
    /// Of its translations, so that saving it in another way changes nothing.
    pub digest: String,
    pub entries: usize,
    /// The ranges of the entries that had a translation, in the order of their places.
    pub filled: Vec<(usize, usize)>,
}
