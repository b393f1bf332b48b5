//! The JSON Schemas of the project's own files.

include!(concat!(env!("OUT_DIR"), "/formats.rs"));

pub fn all() -> &'static [(&'static str, &'static str)] {
    FORMATS
}

pub(super) fn named(name: &str) -> serde_json::Value {
    let text = FORMATS.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text);
    serde_json::from_str(text).unwrap_or_default()
}
