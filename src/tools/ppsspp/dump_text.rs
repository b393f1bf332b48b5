//! Dumping strings with all that a translator needs to put them back.

use super::App;
use super::dump_file::{Dump, Entry};
use super::space::Space;
use super::wire as w;
use crate::bytes::words;
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value};
use crate::error::{Code, Result, excerpt};
use crate::psp::layout::canonical;
use crate::psp::xrefs::Kind;
use crate::text::{Encoding, guess};
use std::collections::{BTreeMap, HashMap};

pub const LONGEST_STRING: u32 = 16 * 1024;
/// What is read at first of each string in a table.
const USUAL_STRING: u32 = 2048;
const INLINE_BYTES: usize = 7000;
const MOST_STRINGS: usize = 100_000;

/// The bytes at each place where strings begin.
struct Pieces {
    bytes: BTreeMap<u32, Vec<u8>>,
    /// In the pointer table, by address.
    indices: HashMap<u32, u32>,
    /// How much of a piece holds strings; `None` for just one.
    size: Option<usize>,
    note: Option<String>,
}

impl Handle<w::DumpTextArgs> for App {
    fn handle(&self, call: &Call, args: w::DumpTextArgs) -> Result<w::DumpTextOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let mut space = Space::open(&session, call, args.file.as_deref())?;
        let address = space.address(&args.address)?;
        let base = space.optional_address(&args.base)?.or(args.file.as_deref().map(|_| 0));
        let mut pieces = match args.pointers {
            Some(count) => Pieces::of_table(call, &mut space, address, count, base.unwrap_or(0))?,
            None => Pieces::of_range(&mut space, address, args.size)?,
        };
        let encoding = match args.encoding.as_deref() {
            Some(name) => self.project.encoding(name)?,
            None => guess(|encoding| pieces.sample(encoding)),
        };
        let mut entries = pieces.split(call, &mut space, &encoding)?;
        let referrers = referrers(&mut space, &entries, base)?;
        for entry in &mut entries {
            if pieces.size.is_some() {
                skip_leading_data(entry, &encoding, &referrers)?;
            }
            entry.referrers = referrers.get(&entry.address.0).cloned().unwrap_or_default();
        }

        let shown = &entries[..how_many_fit(&entries)];
        let mut output = w::DumpTextOutput {
            encoding: encoding.name().into(),
            count: entries.len() as u32,
            entries: shown.to_vec(),
            truncated: shown.len() < entries.len() || entries.len() == MOST_STRINGS,
            note: pieces.note,
            file_path: None,
        };
        if args.format != w::DumpTextArgsFormat::Inline || output.truncated {
            let base = base.map(|base| space.place(base)).transpose()?.unwrap_or_default();
            let entries = entries.into_iter().map(|entry| to_file(&mut space, entry)).collect::<Result<_>>()?;
            let dump = Dump::new(encoding.name().into(), args.file.unwrap_or_default(), base, entries);
            let (extension, text) = match args.format {
                w::DumpTextArgsFormat::Po => ("po", dump.to_po()),
                _ => ("json", format!("{:#}\n", to_value(&dump))),
            };
            output.file_path =
                Some(self.project.save("text", &format!("{address:08X}.{extension}"), text.as_bytes())?);
        }
        Ok(output)
    }
}

impl Pieces {
    fn of_range(space: &mut Space, address: u32, size: Option<u32>) -> Result<Self> {
        let bytes = space.read_some(address, size.unwrap_or(0) + LONGEST_STRING)?;
        Ok(Self {
            bytes: [(address, bytes)].into(),
            indices: HashMap::new(),
            size: size.map(|size| size as usize),
            note: None,
        })
    }

    fn of_table(call: &Call, space: &mut Space, address: u32, count: u32, base: u32) -> Result<Self> {
        let table = space.read_some(address, 4 * count)?;
        let (mut bytes, mut indices, mut unusable) = (BTreeMap::new(), HashMap::new(), Vec::new());
        for (word, index) in words(&table).zip(0..) {
            call.check()?;
            let target = canonical(word.wrapping_add(base));
            indices.entry(target).or_insert(index);
            match space.read_some(target, USUAL_STRING) {
                Err(error) if error.code == Code::AddrInvalid => unusable.push(index),
                read => drop(bytes.insert(target, read?)),
            }
        }
        unusable.extend(table.len() as u32 / 4..count);
        let note = (!unusable.is_empty()).then(|| {
            let (count, indices) = (unusable.len(), excerpt(&format!("{unusable:?}"), 80));
            format!("{count} of the words point nowhere, at indices {indices}; check `pointers` and `base`.")
        });
        Ok(Self { bytes, indices, size: None, note })
    }

    fn sample(&self, encoding: &Encoding) -> Vec<u8> {
        let strings = self.bytes.values().flat_map(|bytes| match self.size {
            Some(size) => &bytes[..size.min(bytes.len())],
            None => encoding.split_string(bytes).0,
        });
        strings.copied().collect()
    }

    fn split(&mut self, call: &Call, space: &mut Space, encoding: &Encoding) -> Result<Vec<w::TextEntry>> {
        let mut entries = Vec::new();
        for (start, bytes) in &mut self.bytes {
            if self.size.is_none() && encoding.split_string(bytes).1.is_none() {
                *bytes = space.read_some(*start, LONGEST_STRING)?;
            }
            let mut offset = 0;
            while offset < self.size.unwrap_or(1).min(bytes.len()) && entries.len() < MOST_STRINGS {
                call.check()?;
                let address = Hex(start + offset as u32);
                let (stored, Some(end)) = encoding.split_string(&bytes[offset..]) else {
                    self.note = Some(format!("The string at {address} has no terminator, and is left out."));
                    break;
                };
                if !stored.is_empty() {
                    let (text, budget) = (encoding.decode(stored), stored.len() as u32);
                    let index = self.indices.get(start).copied();
                    entries.push(w::TextEntry { address, text, budget, index, referrers: Vec::new() });
                }
                offset += stored.len() + end.len();
            }
        }
        Ok(entries)
    }
}

/// By the address that they refer to.
fn referrers(space: &mut Space, entries: &[w::TextEntry], base: Option<u32>) -> Result<BTreeMap<u32, Vec<Hex>>> {
    let mut referrers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    if let (Some(first), Some(last)) = (entries.first(), entries.last()) {
        let memory = space.everything()?;
        let references = space.references(&memory, &(first.address.0..last.address.0 + last.budget), base)?;
        for reference in references.into_iter().filter(|it| it.kind != Kind::Stack) {
            referrers.entry(reference.to).or_default().push(Hex(reference.from));
        }
    }
    Ok(referrers)
}

/// A pointer table has no zeros to part it from the first string, whose translation would then overwrite it.
fn skip_leading_data(entry: &mut w::TextEntry, encoding: &Encoding, referrers: &BTreeMap<u32, Vec<Hex>>) -> Result<()> {
    let range = entry.address.0..entry.address.0 + entry.budget;
    let is_just_before = |to: u32, from: &[Hex]| from.iter().any(|from| (range.start..to).contains(&from.0));
    if let Some((start, _)) = referrers.range(range.clone()).find(|(to, from)| is_just_before(**to, from)) {
        let stored = encoding.encode(&entry.text)?;
        entry.text = encoding.decode(&stored[(start - range.start) as usize..]);
        entry.address = Hex(*start);
        entry.budget = range.end - start;
    }
    Ok(())
}

fn how_many_fit(entries: &[w::TextEntry]) -> usize {
    let mut size = 0;
    for (count, entry) in entries.iter().enumerate() {
        size += to_value(entry).to_string().len();
        if size > INLINE_BYTES {
            return count;
        }
    }
    entries.len()
}

fn to_file(space: &mut Space, entry: w::TextEntry) -> Result<Entry> {
    Ok(Entry {
        place: space.place(entry.address.0)?,
        budget: entry.budget,
        referrers: entry.referrers.iter().map(Hex::to_string).collect(),
        text: entry.text,
        translation: String::new(),
    })
}
