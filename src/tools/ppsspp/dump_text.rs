//! Dumping strings, inline and as a sheet to translate.

use super::wire as w;
use super::{App, hexes};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value};
use crate::error::Result;
use crate::memory::{FileOffset, Position};
use crate::patch::Drafts;
use crate::project::files;
use crate::translate::dump::{self, Extent, FoundString};
use crate::translate::sheet::{Entry, Sheet};
use crate::translate::{FileSpace, Space};

const INLINE_BYTES: usize = 7000;

impl Handle<w::DumpTextArgs> for App {
    fn handle(&self, call: &Call, args: w::DumpTextArgs) -> Result<w::DumpTextOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let Some(file) = &args.file else {
            let mut view = session.hold(call)?;
            let journal = self.journals.read(call, &self.project, &session.game_id())?;
            return self.dump(call, &mut view.ram()?, journal.drafts(), None, &args);
        };
        let journal = self.journals.read(call, &self.project, &session.game_id())?;
        let mut space = FileSpace::open(session.disc()?, file, journal.drafts())?;
        self.dump(call, &mut space, journal.drafts(), Some(FileOffset(0)), &args)
    }
}

impl App {
    fn dump<S: Space>(
        &self,
        call: &Call,
        space: &mut S,
        drafts: &Drafts,
        usual_base: Option<S::Address>,
        args: &w::DumpTextArgs,
    ) -> Result<w::DumpTextOutput> {
        let start = space.resolve(&args.address.0)?;
        let base = args.base.as_ref().map(|base| space.resolve(&base.0)).transpose()?.or(usual_base);
        let extent = match (args.pointers, args.size) {
            (Some(count), _) => Extent::Table(count as usize),
            (None, Some(size)) => Extent::Bytes(size as usize),
            (None, None) => Extent::OneString,
        };
        let encoding = args.encoding.as_deref().map(|name| self.project.encoding(name)).transpose()?;
        let dump = dump::dump(call, space, drafts, (start, extent), base, encoding)?;

        let entries = inline_entries(&dump.strings);
        let mut output = w::DumpTextOutput {
            encoding: dump.encoding.name().into(),
            count: dump.strings.len() as u32,
            truncated: dump.is_truncated || entries.len() < dump.strings.len(),
            entries,
            note: (!dump.notes.is_empty()).then(|| dump.notes.join(" ")),
            file_path: None,
        };
        if args.format != w::DumpTextArgsFormat::Inline || output.truncated {
            let entries = dump.strings.into_iter().map(|string| sheet_entry(space, string)).collect::<Result<_>>()?;
            let sheet = Sheet {
                encoding: output.encoding.clone(),
                file: args.file.clone().unwrap_or_default(),
                base: base.map(|base| space.name(base)).transpose()?.unwrap_or_default(),
                table: args.pointers.map(|_| space.name(start)).transpose()?,
                pointers: args.pointers,
                ..Sheet::new(entries)
            };
            let (extension, text) = match args.format {
                w::DumpTextArgsFormat::Po => ("po", sheet.to_po()),
                _ => ("json", sheet.to_json()),
            };
            // Its translations may well be longer than its text.
            files::check_readable_size("the dump, once translated,", 3 * text.len())?;
            let name = format!("{:08X}.{extension}", start.number());
            output.file_path = Some(self.project.save("text", &name, text.as_bytes())?);
        }
        Ok(output)
    }
}

/// As many as fit in a result.
fn inline_entries(strings: &[FoundString<impl Position>]) -> Vec<w::TextEntry> {
    let mut size = 0;
    let entries = strings.iter().map(|string| w::TextEntry {
        address: Hex::of(string.address),
        text: string.text.clone(),
        budget: string.budget as u32,
        index: string.index.map(|index| index as u32),
        referrers: string.referrers.iter().copied().map(Hex::of).collect(),
        lookalikes: hexes(&string.lookalikes),
    });
    let fits = |entry: &w::TextEntry| {
        size += to_value(entry).to_string().len();
        size <= INLINE_BYTES
    };
    entries.take_while(fits).collect()
}

fn sheet_entry<S: Space>(space: &mut S, string: FoundString<S::Address>) -> Result<Entry> {
    Ok(Entry {
        place: space.name(string.home)?,
        budget: string.budget as u32,
        referrers: string.referrers.iter().map(ToString::to_string).collect(),
        text: string.text,
        translation: String::new(),
    })
}
