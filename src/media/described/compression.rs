//! The `compression` section.

use super::Source;
use crate::error::Result;
use crate::media::field::Field;
use crate::media::pack::lzss::Variant;
use crate::media::pack::{Codec, External, Framing, Method};
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    method: Option<String>,
    lzss: Option<Variant>,
    script: Option<String>,
    fill: Option<u8>,
    header: Option<u16>,
    size: Option<Field>,
    packed_size: Option<Field>,
    #[serde(default)]
    counts_header: bool,
}

impl Settings {
    pub fn codec(
        self,
        source: &Source,
        keys: &[&str],
        script: &dyn Fn(&str) -> Result<Arc<dyn External>>,
    ) -> Result<Codec> {
        let wrong = |key: &str, why: &str| source.wrong(&[keys, &[key]].concat(), why);
        let method = match (self.method.as_deref(), self.lzss, &self.script) {
            (None, None, Some(name)) => {
                return script(name).map(Codec::External).map_err(|it| wrong("script", &it.cause));
            }
            (None, Some(variant), None) => Some(Method::Lzss(variant)),
            (Some("okumura"), None, None) => Variant::okumura(0).map(Method::Lzss),
            (Some("lz10"), None, None) => Variant::lz10().map(Method::Lzss),
            (Some(name), None, None) => Method::deserialize(serde_json::Value::from(name)).ok(),
            _ => None,
        };
        let mut method = method.ok_or_else(|| wrong("method", "give one of `method`, `lzss` and `script`"))?;
        if let Method::Lzss(variant) = &mut method {
            variant.fill = self.fill.unwrap_or(variant.fill);
            let lengths = variant.pattern.length.most();
            if variant.pattern.distance.most() < 3 || lengths == 0 && variant.min_length < 2 {
                return Err(wrong("match", "a match needs two bits of distance, and to be able to copy two bytes"));
            }
            if variant.long_match.is_some_and(|long| lengths == 0 || ![0, lengths].contains(&long.when.into())) {
                return Err(wrong("long_match", "`when` must be the lowest or the highest length that a match stores"));
            }
        }
        let fields_end = self.size.iter().chain(&self.packed_size).map(|field| field.end()).max().unwrap_or_default();
        let header = self.header.map_or(fields_end, u64::from);
        if fields_end > header || header > u16::MAX.into() {
            return Err(wrong("header", "the sizes must lie inside the header"));
        }
        let (size, packed_size, counts_header) = (self.size, self.packed_size, self.counts_header);
        Ok(Framing { method, header: header as usize, size, packed_size, counts_header }.into())
    }
}
