//! Tries descriptions on every file that they name. Each layer must rebuild its file.

use super::{DescribedFile, Description};
use crate::call::Call;
use crate::error::{Code, Result};
use crate::media::disc::{Disc, File};
use crate::media::nested::Opened;
use crate::media::rebuild::check_rebuilds;
use crate::text::Encoding;
use std::collections::{BTreeMap, HashSet};

const SAMPLED: usize = 3;

pub struct Finding<'a> {
    pub file: &'a File,
    /// Of its members or texts.
    pub count: Option<usize>,
    pub sample: Vec<String>,
    pub is_text: bool,
    /// Where text lies between a table's strings, and is none of them.
    pub unreached: Option<u64>,
}

type EncodingNamed<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<Encoding>>;

/// Fails at the first file that does not fit, or if a description applies to none.
pub fn survey(
    call: &Call,
    disc: &Disc,
    wanted: &[&Description],
    below: Option<&str>,
    encoding: EncodingNamed,
    found: &mut dyn FnMut(Finding),
) -> Result<()> {
    let mut roots: Vec<String> = match below {
        Some(path) => vec![path.into()],
        None => wanted.iter().flat_map(|it| &it.patterns).map(|pattern| root_of(disc, pattern)).collect(),
    };
    roots.sort();
    roots.dedup_by(|later, earlier| earlier.is_empty() || later == earlier);
    let (mut seen, mut used) = (HashSet::new(), HashSet::new());
    for root in roots {
        disc.visit(call, &root, &mut |visited| {
            let (file, opened) = match visited {
                // Damage elsewhere on the disc is no fault of a description.
                Err(error) if error.code == Code::ImageInvalid => return Ok(()),
                visited => visited?,
            };
            let applying = disc.descriptions.applying(file)?;
            let ours: Vec<_> = wanted.iter().filter(|it| applying.contains(&it.source.name.as_str())).collect();
            // A file that is compressed as a whole is seen again once it is unpacked.
            if !ours.is_empty()
                && opened.is_none_or(|it| !disc.is_compressed(file, it))
                && seen.insert(file.path.clone())
            {
                used.extend(ours.iter().map(|it| &it.source.name));
                found(examine(disc, file, opened, encoding)?);
            }
            Ok(())
        })?;
    }
    match wanted.iter().find(|it| !used.contains(&it.source.name) && (below.is_none() || used.is_empty())) {
        Some(unused) => Err(unused
            .source
            .wrong(&["files"], "it applies to no file")
            .then("Check `files` and `magic` against the disc's list.")),
        None => Ok(()),
    }
}

/// The steps of a pattern before its first wildcard, if they lead to one place. Otherwise the whole disc.
fn root_of(disc: &Disc, pattern: &str) -> String {
    let steps: Vec<_> = pattern.split('/').take_while(|step| !step.contains(['*', '?', '[', '{'])).collect();
    Some(steps.join("/"))
        .filter(|path| {
            !disc.in_folder(path).is_empty()
                || disc.reach(path).is_ok_and(|(_, rest)| rest.is_empty())
                || disc.members(path).is_ok_and(|it| it.is_some())
        })
        .unwrap_or_default()
}

fn examine<'a>(disc: &Disc, file: &'a File, opened: Option<&Opened>, encoding: EncodingNamed) -> Result<Finding<'a>> {
    if let Some(packing) = file.packings.last() {
        packing
            .codec
            .pack(&file.bytes()?, &packing.packed.bytes()?, packing.used)
            .map_err(|error| file.blame(error))?;
    }
    if let Some(opened) = opened {
        check_rebuilds(file, opened)?;
        let sample = opened.indices().take(SAMPLED).map(|index| opened.steps[index].clone()).collect();
        return Ok(Finding { file, count: Some(opened.indices().count()), sample, is_text: false, unreached: None });
    }
    let Some(described) = DescribedFile::open(disc, file, encoding)? else {
        let start = crate::bytes::to_hex(&file.content.read(0, 16)?, " ");
        return Ok(Finding { file, count: None, sample: vec![start], is_text: false, unreached: None });
    };
    let own: BTreeMap<_, _> = described.texts().map(|(text, bytes)| (text.range.start, bytes.to_vec())).collect();
    if !described.splice(&own)?.apply(&file.content)?.equals(&file.content)? {
        let why = format!("{} does not rebuild to its own bytes", file.path);
        return Err(described.description.source.wrong(&[described.description.text_kind()], why));
    }
    let texts = || described.texts().filter(|(_, bytes)| !bytes.is_empty());
    let sample = texts().take(SAMPLED).map(|(_, bytes)| described.encoding.decode(bytes)).collect();
    Ok(Finding { file, count: Some(texts().count()), sample, is_text: true, unreached: described.unreached_text() })
}
