//! Dumping strings with all that a translator needs to put them back.

use super::dump_file::{Dump, Entry};
use super::space::Space;
use super::{App, given};
use crate::bytes::{until_nul, words};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value, wire as w};
use crate::error::{Code, Result, excerpt};
use crate::psp::layout::canonical;
use crate::psp::xrefs::Kind;
use crate::text::{Encoding, recognise};
use std::collections::BTreeMap;

pub const LONGEST_STRING: u32 = 16 * 1024;
const INLINE_BYTES: usize = 7000;
const MOST_STRINGS: usize = 100_000;

/// The standard encoding of these strings. Plain ASCII says nothing about the rest of the game's.
pub fn guess_encoding(strings: &[u8]) -> Encoding {
    if strings.is_ascii() { Encoding::Ascii } else { recognise(strings) }
}

impl Handle<w::DumpTextArgs> for App {
    fn handle(&self, call: &Call, args: w::DumpTextArgs) -> Result<w::DumpTextOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let mut space = Space::open(&session, call, given(&args.file))?;
        let address = space.address(&args.address)?;
        let base = space.optional_address(&args.base)?.or(given(&args.file).map(|_| 0));
        let named = given(&args.encoding).map(|name| self.project.encoding(name)).transpose()?;
        let (mut pieces, mut note) = (BTreeMap::new(), None);
        if let Some(count) = args.pointers {
            let table = space.read_some(address, 4 * count)?;
            let mut unusable = Vec::new();
            for (word, index) in words(&table).zip(0..) {
                let target = canonical(word.wrapping_add(base.unwrap_or(0)));
                call.check()?;
                match space.read_some(target, 2048) {
                    Err(error) if error.code == Code::AddrInvalid => unusable.push(index),
                    bytes => drop(pieces.insert(target, bytes?)),
                }
            }
            unusable.extend(table.len() as u32 / 4..count);
            note = (!unusable.is_empty()).then(|| {
                let (count, indices) = (unusable.len(), excerpt(&format!("{unusable:?}"), 80));
                format!("{count} of the words point nowhere, at indices {indices}; check `pointers` and `base`.")
            });
        } else {
            pieces.insert(address, space.read_some(address, args.size.unwrap_or(0) + LONGEST_STRING)?);
        }
        let size = args.size.filter(|_| args.pointers.is_none()).map(|size| size as usize);
        let sample =
            pieces.values().flat_map(|bytes| size.map_or(until_nul(bytes), |size| &bytes[..size.min(bytes.len())]));
        let encoding = named.unwrap_or_else(|| guess_encoding(&sample.copied().collect::<Vec<_>>()));

        let mut entries = Vec::new();
        for (start, mut bytes) in pieces {
            if encoding.split_string(&bytes).1.is_none() && size.is_none() {
                bytes = space.read_some(start, LONGEST_STRING)?;
            }
            let mut offset = 0;
            while offset < size.unwrap_or(1).min(bytes.len()) && entries.len() < MOST_STRINGS {
                call.check()?;
                let (stored, Some(end)) = encoding.split_string(&bytes[offset..]) else {
                    note = Some(format!(
                        "The string at {} has no terminator, and is left out.",
                        Hex(start + offset as u32)
                    ));
                    break;
                };
                if !stored.is_empty() {
                    entries.push(w::TextEntry {
                        address: Hex(start + offset as u32),
                        text: encoding.decode(stored),
                        budget: stored.len() as u32,
                        referrers: Vec::new(),
                    });
                }
                offset += stored.len() + end.len();
            }
        }
        if let Some(wanted) =
            entries.first().zip(entries.last()).map(|(first, last)| first.address.0..last.address.0 + 1)
        {
            let memory = space.everything()?;
            for reference in space.references(&memory, &wanted, base)?.into_iter().filter(|it| it.kind != Kind::Stack) {
                if let Ok(index) = entries.binary_search_by_key(&reference.to, |entry| entry.address.0) {
                    entries[index].referrers.push(Hex(reference.from));
                }
            }
        }

        let count = entries.len();
        let mut output =
            w::DumpTextOutput { encoding: encoding.name().into(), count: count as u32, note, ..Default::default() };
        let mut room = INLINE_BYTES;
        output.entries = entries
            .iter()
            .take_while(|entry| room.checked_sub(to_value(entry).to_string().len()).map(|left| room = left).is_some())
            .cloned()
            .collect();
        output.truncated = output.entries.len() < count || count == MOST_STRINGS;
        if args.format != w::DumpTextArgsFormat::Inline || output.truncated {
            let base = base.map(|base| space.place(base)).transpose()?.unwrap_or_default();
            let mut filed = Vec::new();
            for w::TextEntry { address, text, budget, referrers } in entries {
                filed.push(Entry {
                    place: space.place(address.0)?,
                    budget,
                    referrers: referrers.iter().map(Hex::to_string).collect(),
                    text,
                    translation: String::new(),
                });
            }
            let dump = Dump::new(encoding.name().into(), args.file.unwrap_or_default(), base, filed);
            let (extension, text) = if args.format == w::DumpTextArgsFormat::Po {
                ("po", dump.to_po())
            } else {
                ("json", format!("{:#}\n", to_value(&dump)))
            };
            output.file_path =
                Some(self.project.save("text", &format!("{address:08X}.{extension}"), text.as_bytes())?);
        }
        Ok(output)
    }
}
