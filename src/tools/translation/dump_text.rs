//! Dumping strings, inline and as a sheet to translate.

use super::{App, Family, HeldMemory};
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Handle, Hex, to_value};
use crate::error::Result;
use crate::memory::{FileOffset, Position};
use crate::patch::{Journal, Sets};
use crate::text::Encoding;
use crate::tools::common::hexes;
use crate::translate::dump::{self, Extent, FoundString};
use crate::translate::sheet::{Entry, Sheet};
use crate::translate::{FileSpace, Space, described, parse_offset, reads_well};

const MUCH_IS_NO_TEXT: &str =
    "Much of this is no text. The file may be a table, an archive or compressed: have format propose what it is.";
const INLINE_BYTES: usize = 7000;
/// Of a table that is saved. The sheet tool reads the rest.
const SAMPLE_BYTES: usize = 1200;
const LARGEST_WHOLE: u64 = 16 << 20;

impl<F: Family> Handle<w::DumpTextArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::DumpTextArgs) -> Result<w::DumpTextOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let view = args.file.is_none().then(|| F::hold(call, &session)).transpose()?;
        let mut journal = self.journals.read(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(args.set.as_deref()));
        let drafts = journal.drafts();
        if let Some(mut view) = view {
            return self.dump(call, &mut view.ram()?, &journal, (None, false), &args);
        }
        let name = args.file.as_deref().unwrap_or_default();
        let disc = session.disc_to_read(&drafts.replacements)?;
        if args.address.is_none()
            || args.pointers.is_none() && disc.descriptions.of_text(&disc.find_unpacked(name)?)?.is_some()
        {
            let found = described::dump(call, &self.project, (&disc, drafts), name, self.given_encoding(&args)?)?;
            if let Some((lines, encoding, is_guessed)) = found {
                let own_path = disc.find_unpacked(name).ok().map(|file| file.path);
                let output = self.dump_described((call, &journal), lines, &encoding, own_path, &args)?;
                return Ok(w::DumpTextOutput { encoding_guessed: is_guessed.then_some(true), ..output });
            }
        }
        if args.address.is_none()
            && (!disc.in_folder(name).is_empty() || disc.opened(&disc.find_unpacked(name)?)?.is_some())
        {
            let error = error!(ArgsInvalid, "no table or bytecode in {name} is described");
            return Err(error.then("Describe them with the format tool, or dump one file of it."));
        }
        let file = disc.find_unpacked(name)?;
        file.doubt().into_iter().for_each(|doubt| call.notice(doubt));
        let mut space = FileSpace::new(file, drafts).with_symbols(&*self.project.symbols(&session.game_id())?);
        let is_among_code = args.address.is_none() && F::mixes_code_and_text(&space.file);
        if is_among_code {
            call.notice("These are the words before each terminator; a dump of `address` and `size` has short strings too. For strings that end in $, add that to the encoding's name. For those of Pascal, have format propose the file.");
        }
        if space.file.path.ends_with("PARAM.SFO") {
            call.notice(
                "format proposes a description of this file, with which its title takes any length up to its field's.",
            );
        }
        let is_undescribed = args.address.is_none() && !is_among_code && !space.is_program();
        if is_undescribed {
            call.notice("This is all that lies between zeros. Once format has proposed its table, the dump is exact and lines take any length.");
        }
        let whole =
            w::DumpTextArgs { size: args.size.or(Some(space.size().min(LARGEST_WHOLE) as u32)), ..args.clone() };
        if args.address.is_none() && args.size.is_none() && space.size() > LARGEST_WHOLE {
            call.notice(format!(
                "Only its first {} MiB were dumped; give `address` and `size` for more.",
                LARGEST_WHOLE >> 20
            ));
        }
        let args = w::DumpTextArgs {
            file: Some(space.file.path.clone()),
            ..if args.address.is_none() { whole } else { args }
        };
        let mut output = self.dump(call, &mut space, &journal, (Some(FileOffset(0)), is_among_code), &args)?;
        if is_undescribed && 4 * output.entries.iter().filter(|it| !reads_well(&it.text)).count() > output.entries.len()
        {
            output.note = Some(MUCH_IS_NO_TEXT.into());
        }
        Ok(output)
    }
}

impl<F: Family> App<F> {
    fn given_encoding(&self, args: &w::DumpTextArgs) -> Result<Option<Encoding>> {
        args.encoding.as_deref().map(|name| self.project.encoding(name)).transpose()
    }

    fn dump<S: Space>(
        &self,
        call: &Call,
        space: &mut S,
        journal: &Journal,
        (usual_base, is_among_code): (Option<S::Address>, bool),
        args: &w::DumpTextArgs,
    ) -> Result<w::DumpTextOutput> {
        let start = space.resolve(args.address.as_ref().map_or("0", |address| &address.0))?;
        let base = args.base.as_ref().map(|base| space.resolve(&base.0)).transpose()?.or(usual_base);
        let extent = match (args.pointers, args.size) {
            (Some(count), _) => Extent::Table(count as usize),
            (None, Some(size)) if is_among_code => Extent::Among(size as usize),
            (None, Some(size)) => Extent::Bytes(size as usize),
            (None, None) => Extent::OneString,
        };
        let dump = dump::dump(call, space, journal.drafts(), (start, extent), base, self.given_encoding(args)?)?;
        let entries = inline_entries(
            args,
            dump.strings.iter().map(|string| w::TextEntry {
                address: Hex::of(string.address),
                text: string.text.clone(),
                budget: string.budget as u32,
                index: string.index.map(|index| index as u32),
                referrers: string.referrers.iter().copied().map(Hex::of).collect(),
                lookalikes: hexes(&string.lookalikes),
                ..Default::default()
            }),
        );
        let mut output = w::DumpTextOutput {
            encoding: dump.encoding.name().into(),
            encoding_guessed: args.encoding.is_none().then_some(true),
            count: dump.strings.len() as u32,
            truncated: dump.is_truncated || entries.len() < dump.strings.len(),
            entries,
            note: (!dump.notes.is_empty()).then(|| dump.notes.join(" ")),
            file_path: None,
        };
        if args.format != w::DumpTextArgsFormat::Inline || args.sheet.is_some() || output.truncated {
            let entries = dump.strings.into_iter().map(|string| sheet_entry(space, string)).collect::<Result<_>>()?;
            let sheet = Sheet {
                encoding: output.encoding.clone(),
                file: args.file.clone().unwrap_or_default(),
                base: base.map(|base| space.name(base)).transpose()?.unwrap_or_default(),
                table: args.pointers.map(|_| space.name(start)).transpose()?,
                pointers: args.pointers,
                ..Sheet::new(entries)
            };
            let name = match &args.address {
                None => sheet.file.clone(),
                Some(_) if is_table(args) && args.file.is_some() => format!("{}-{:X}", sheet.file, start.number()),
                Some(_) => format!("{:08X}", start.number()),
            };
            output.file_path = Some(self.save_sheet((call, journal), sheet, &name, args)?);
        }
        Ok(output)
    }

    /// `own_path` is that of the file that was asked for, unless it is a folder.
    fn dump_described(
        &self,
        context: (&Call, &Journal),
        mut lines: Vec<described::Line>,
        encoding: &Encoding,
        own_path: Option<String>,
        args: &w::DumpTextArgs,
    ) -> Result<w::DumpTextOutput> {
        if let Some(start) = args.address.as_ref().map(|address| parse_offset(&address.0)).transpose()? {
            let wanted = start.span(args.size.unwrap_or(1) as usize);
            lines
                .retain(|line| line.place.offset < wanted.end && line.place.offset.after(line.budget as usize) > start);
        }
        let mut last_file = own_path.as_ref();
        let entries = inline_entries(
            args,
            lines.iter().map(|line| w::TextEntry {
                address: Hex::of(line.place.offset),
                file: (last_file.replace(&line.place.file) != Some(&line.place.file)).then(|| line.place.file.clone()),
                text: line.text.clone(),
                translation: line.translation.clone(),
                speaker: Some(line.speaker.clone()).filter(|speaker| !speaker.is_empty()),
                budget: line.budget as u32,
                fixed: line.is_fixed.then_some(true),
                index: Some(line.label),
                referrers: line.referrers.iter().map(|at| Hex::of(FileOffset(*at))).collect(),
                lookalikes: Vec::new(),
            }),
        );
        let mut output = w::DumpTextOutput {
            encoding: encoding.name().into(),
            encoding_guessed: None,
            count: lines.len() as u32,
            truncated: entries.len() < lines.len(),
            entries,
            note: Some(
                "A translation may have any length, except where `fixed` says so. `index` is the record or the opcode."
                    .into(),
            ),
            file_path: None,
        };
        if args.format != w::DumpTextArgsFormat::Inline || args.sheet.is_some() || output.truncated {
            let entry = |line: described::Line| Entry {
                place: if own_path.as_ref() == Some(&line.place.file) {
                    line.place.offset.to_string()
                } else {
                    line.place.to_string()
                },
                budget: line.budget as u32,
                referrers: line.referrers.iter().map(|at| FileOffset(*at).to_string()).collect(),
                limit: line.is_fixed.then_some(line.budget as u32),
                speaker: line.speaker,
                context: line.context,
                text: line.text,
                translation: line.translation.unwrap_or_default(),
                ..Entry::default()
            };
            let entries = lines.into_iter().map(entry).collect();
            let file = own_path.clone().or(args.file.clone()).unwrap_or_default();
            let sheet = Sheet { encoding: output.encoding.clone(), file: file.clone(), ..Sheet::new(entries) };
            output.file_path = Some(self.save_sheet(context, sheet, &file, args)?);
        }
        Ok(output)
    }
}

pub(super) fn is_table(args: &w::DumpTextArgs) -> bool {
    matches!(args.format, w::DumpTextArgsFormat::Csv | w::DumpTextArgsFormat::Xlsx)
}

/// As many as fit in a result.
fn inline_entries(args: &w::DumpTextArgs, entries: impl Iterator<Item = w::TextEntry>) -> Vec<w::TextEntry> {
    let (mut size, room) = (0, if is_table(args) { SAMPLE_BYTES } else { INLINE_BYTES });
    let fits = |entry: &w::TextEntry| {
        size += to_value(entry).to_string().len();
        size <= room
    };
    entries.take_while(fits).collect()
}

fn sheet_entry<S: Space>(space: &mut S, string: FoundString<S::Address>) -> Result<Entry> {
    let (text, budget, translation) = match string.original {
        Some((own, size)) => (own, size, string.text),
        None => (string.text, string.budget, String::new()),
    };
    Ok(Entry {
        place: space.name(string.home)?,
        budget: budget as u32,
        referrers: string.referrers.iter().map(ToString::to_string).collect(),
        text,
        translation,
        ..Entry::default()
    })
}
