//! Finding typed text, in every encoding at once.

use super::{App, Family, HeldMemory, disc};
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Handle, Hex};
use crate::error::{Error, Result, excerpt};
use crate::memory::Position;
use crate::project::files;
use crate::search::relative;
use crate::text::{Encoding, Table, composed};
use crate::tools::common::cap;

/// How far around a match its string is looked for.
const CONTEXT: usize = 200;

enum Needle {
    Exact(Encoding, Vec<u8>),
    Relative(relative::Search),
}

struct Found {
    offset: usize,
    start: usize,
    encoding: String,
    text: String,
    table: Option<String>,
}

impl Needle {
    fn name(&self) -> String {
        match self {
            Self::Exact(encoding, _) => encoding.name().into(),
            Self::Relative(search) => search.name(),
        }
    }

    /// The first `most` matches that start before `limit`.
    fn find(&self, bytes: &[u8], limit: usize, most: usize) -> Vec<Found> {
        match self {
            Self::Exact(encoding, needle) => {
                let offsets = memchr::memmem::find_iter(bytes, needle).filter(|at| at % encoding.unit_size() == 0);
                offsets
                    .take_while(|at| *at < limit)
                    .take(most)
                    .map(|offset| self.around(bytes, offset, encoding, None))
                    .collect()
            }
            Self::Relative(search) => {
                let found = |offset: usize| {
                    let table = search.table(&bytes[offset..]);
                    Some(self.around(
                        bytes,
                        offset,
                        &Encoding::Table(Table::parse("", &table, &|_| Ok(Encoding::Ascii)).ok()?.into()),
                        Some(table),
                    ))
                };
                search.offsets(bytes).take_while(|at| *at < limit).take(most).filter_map(found).collect()
            }
        }
    }

    /// The string begins as far back as the bytes still read as whole characters.
    fn around(&self, bytes: &[u8], offset: usize, encoding: &Encoding, table: Option<String>) -> Found {
        let unit = encoding.unit_size();
        let end = encoding.terminator();
        let earlier = (1..=CONTEXT.min(offset) / unit)
            .map(|back| offset - back * unit)
            .take_while(|at| end.is_empty() || !bytes[*at..].starts_with(&end));
        let is_clean = |start: &usize| !encoding.decode(&bytes[*start..offset]).contains('{');
        let start = earlier.collect::<Vec<_>>().into_iter().rev().find(is_clean).unwrap_or(offset);
        // Strings are often aligned, and the top byte of a number before one can pass for a letter.
        let follows_data = start > 0 && !bytes[..start].ends_with(&end);
        let start = start + usize::from(follows_data && start % 4 == 3 && start < offset && bytes[start].is_ascii());
        let (stored, _) = encoding.split_string(&bytes[start..bytes.len().min(offset + CONTEXT)]);
        Found { offset, start, encoding: self.name(), text: excerpt(&encoding.decode(stored), 100), table }
    }
}

impl<F: Family> App<F> {
    fn needles(&self, call: &Call, args: &w::FindTextArgs) -> Result<Vec<Needle>> {
        if args.text.is_empty() {
            bail!(ArgsInvalid, "`text` is empty");
        }
        if args.relative {
            return Ok(relative::searches(&args.text)?.into_iter().map(Needle::Relative).collect());
        }
        let (text, mut needles) = (composed(&args.text), Vec::new());
        let encodings = match args.encoding.as_deref().map(|name| self.project.encoding(name)).transpose()? {
            Some(named) => named.encode(&text).or_else(|_| named.encode(&args.text)).map(|_| vec![named])?,
            None => {
                let skip = |error: &Error| call.notice(format!("A table was skipped: {}.", error.cause));
                let tables = self.project.tables().into_iter().filter_map(|table| table.inspect_err(skip).ok());
                Encoding::STANDARD.into_iter().chain(tables).collect()
            }
        };
        for encoding in encodings {
            for bytes in [&text, &args.text].into_iter().filter_map(|text| encoding.encode(text).ok()) {
                if !bytes.is_empty()
                    && !needles.iter().any(|it| matches!(it, Needle::Exact(_, known) if *known == bytes))
                {
                    needles.push(Needle::Exact(encoding.clone(), bytes));
                }
            }
        }
        Ok(needles)
    }
}

impl<F: Family> Handle<w::FindTextArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::FindTextArgs) -> Result<w::FindTextOutput> {
        let needles = self.needles(call, &args)?;
        let session = self.sessions.get(call, &args.session_id)?;
        let most = args.max_results as usize + 1;
        let mut output = w::FindTextOutput { tried: needles.iter().map(Needle::name).collect(), ..Default::default() };
        let mut search = |bytes: &[u8], limit: usize, place: &dyn Fn(&Found) -> w::TextHit| {
            for found in needles.iter().flat_map(|needle| needle.find(bytes, limit, most)) {
                output.hits.push(w::TextHit {
                    encoding: found.encoding.clone(),
                    text: found.text.clone(),
                    ..place(&found)
                });
                output.table = output.table.take().or(found.table);
            }
            output.hits.len() < most
        };
        let mut is_complete = true;
        if args
            .where_
            .map_or(F::has_only_files(&session) || args.file.is_some(), |place| place == w::FindTextArgsWhere::Disc)
        {
            let disc = session.disc()?;
            let files = disc::files_at(&disc, args.file.as_deref().unwrap_or_default())?;
            is_complete =
                disc.stream(call, (&files, disc::reach(args.inside)), 8 * args.text.len() + CONTEXT, |chunk| {
                    let at = |offset: usize| Some(Hex::of(chunk.start.after(offset)));
                    Ok(search(&chunk.bytes, chunk.own_size, &|found| w::TextHit {
                        file: Some(chunk.file.path.clone()),
                        offset: at(found.offset),
                        start: at(found.start),
                        ..Default::default()
                    }))
                })?;
            F::add_addresses(call, &session, &disc, &mut output.hits);
        } else {
            let memory = F::hold(call, &session)?.searched(&args.start, &args.end)?;
            let at = |offset: usize| Some(Hex::of(memory.address + offset as u32));
            search(&memory.bytes, usize::MAX, &|found| w::TextHit {
                address: at(found.offset),
                start: at(found.start),
                ..Default::default()
            });
        }
        output.truncated = cap(&mut output.hits, most - 1) || !is_complete;
        output.count = output.hits.len() as u32;
        if let Some((name, table)) = args.save_table.as_deref().zip(output.table.as_ref()) {
            let path = self
                .project
                .folder("tables")
                .join(format!("{}.tbl", files::plain_name(name.trim_end_matches(".tbl"))?));
            output.table_file = Some(files::write_new(&path, table.as_bytes())?.display().to_string());
        }
        output.note = match (is_complete, output.count, args.relative) {
            (false, ..) => Some("Time ran out; narrow the search with `file`.".into()),
            (_, 0, false) => Some(
                "Try a shorter part, `relative: true`, or the other `where`. The text may be a picture, or in a private compression: if RAM has it, format propose finds that."
                    .into(),
            ),
            (_, 1.., true) => Some(
                "The table is the first hit's. Letters that you did not type are inferred from their order.".into(),
            ),
            _ => None,
        };
        Ok(output)
    }
}
