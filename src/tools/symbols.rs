//! The user's names, comments and references.

use super::{App, cap, given, needed};
use crate::call::Call;
use crate::contract::{Handle, Hex, wire as w};
use crate::error::Result;
use crate::project::symbols::{Anchor, Note, Symbols};
use crate::project::{files, sym_file};
use crate::psp::layout::Layout;

const PAGE: usize = 60;

/// A place has one name and one comment, and a name has one place.
fn set(symbols: &mut Symbols, anchor: &Anchor, note: Note) {
    symbols.retain(|(place, old)| match (old, &note) {
        (Note::Name(old), Note::Name(new)) => place != anchor && old != new,
        (Note::Comment(_), Note::Comment(_)) => place != anchor,
        _ => true,
    });
    if note != Note::Comment(String::new()) {
        symbols.insert((anchor.clone(), note));
    }
}

fn show(symbols: &Symbols, layout: &Layout, is_wanted: impl Fn(&w::SymbolEntry) -> bool) -> Vec<w::SymbolEntry> {
    let mut entries: Vec<w::SymbolEntry> = Vec::new();
    for (anchor, note) in symbols {
        let earlier = entries.pop_if(|last| last.place == anchor.to_string() && last.refers_to.is_none());
        let mut entry = earlier.unwrap_or(w::SymbolEntry {
            place: anchor.to_string(),
            address: anchor.address(layout).map(Hex),
            ..Default::default()
        });
        match note {
            Note::Name(name) => entry.name = Some(name.clone()),
            Note::Comment(text) => entry.comment = Some(text.clone()),
            Note::Reference(target) => entry.refers_to = Some(target.to_string()),
        }
        entries.push(entry);
    }
    entries.into_iter().filter(is_wanted).collect()
}

impl Handle<w::SymbolsArgs> for App {
    fn handle(&self, call: &Call, args: w::SymbolsArgs) -> Result<w::SymbolsOutput> {
        use w::SymbolsArgsAction::*;
        let session = self.sessions.get(&args.session_id)?;
        let (mut view, game) = (session.hold(call)?, session.game_id());
        let layout = view.layout()?;
        let mut output = w::SymbolsOutput {
            action: args.action.to_string(),
            file_path: self.project.symbols_file(&game).display().to_string(),
            ..Default::default()
        };
        let name = given(&args.name);
        let anchor = view.optional_address(&args.address)?.map(|address| Anchor::new(&layout, address));
        match args.action {
            List => {
                let matches = |entry: &w::SymbolEntry| {
                    [&entry.name, &entry.comment]
                        .into_iter()
                        .flatten()
                        .any(|text| text.to_lowercase().contains(&name.unwrap_or_default().to_lowercase()))
                };
                let is_wanted = |entry: &w::SymbolEntry| {
                    (name.is_none() || matches(entry))
                        && anchor.as_ref().is_none_or(|anchor| anchor.to_string() == entry.place)
                };
                let all = show(&*self.project.symbols(&game)?, &layout, is_wanted);
                (output.count, output.symbols) =
                    (all.len() as u32, all.into_iter().skip(args.cursor as usize).collect());
                output.truncated = cap(&mut output.symbols, PAGE);
                output.cursor = output.truncated.then(|| args.cursor + PAGE as u32);
            }
            Set => {
                let anchor = needed(anchor, "address")?;
                if let Some(name) = name.filter(|name| {
                    name.starts_with(|c: char| c.is_ascii_digit())
                        || !name.chars().all(|c| c.is_alphanumeric() || "_.$@".contains(c))
                }) {
                    bail!(
                        ArgsInvalid,
                        "`{name}` cannot be a name: use letters, digits and _, and do not begin with a digit"
                    );
                }
                let reference =
                    view.optional_address(&args.refers_to)?.map(|target| Note::Reference(Anchor::new(&layout, target)));
                let notes: Vec<_> =
                    [name.map(|name| Note::Name(name.into())), args.comment.clone().map(Note::Comment), reference]
                        .into_iter()
                        .flatten()
                        .collect();
                needed(notes.first(), "name`, `comment` or `refers_to")?;
                output.symbols = self.project.edit_symbols(&game, |symbols| {
                    notes.into_iter().for_each(|note| set(symbols, &anchor, note));
                    Ok(show(symbols, &layout, |entry| entry.place == anchor.to_string()))
                })?;
                output.count = 1;
            }
            Remove => {
                let is_meant = |(place, note): &(Anchor, Note)| {
                    (anchor.is_some() || name.is_some())
                        && anchor.as_ref().is_none_or(|anchor| anchor == place)
                        && name.is_none_or(|name| *note == Note::Name(name.into()))
                };
                output.count =
                    self.project.edit_symbols(&game, |symbols| match symbols.extract_if(.., is_meant).count() {
                        0 => bail!(ArgsInvalid, "nothing is kept under that `address` or `name`"),
                        count => Ok(count as u32),
                    })?;
            }
            Import => {
                let path = self
                    .project
                    .input_path(needed(given(&args.path), "path")?, &self.project.output_folder("symbols"))?;
                let listed =
                    sym_file::parse(&path.display().to_string(), &files::read_text(&path)?.unwrap_or_default())?;
                // A program that Ghidra loaded at 0 has addresses that are offsets in the main module.
                let is_relative = listed.iter().all(|(address, _)| *address < crate::psp::layout::VRAM.start);
                let shift = layout.modules.first().filter(|_| is_relative).map_or(0, |module| module.address);
                let named = listed
                    .iter()
                    .filter(|(_, name)| !["z_un_", "zz_", "FUN_"].iter().any(|automatic| name.starts_with(automatic)));
                let imported: std::collections::BTreeMap<_, _> =
                    named.map(|(address, name)| (Anchor::new(&layout, address + shift), name.clone())).collect();
                (output.count, output.skipped) = (imported.len() as u32, Some((listed.len() - imported.len()) as u32));
                self.project.edit_symbols(&game, |symbols| {
                    let is_renamed = |(place, note): &&(Anchor, Note)| match (note, imported.get(place)) {
                        (Note::Name(old), Some(new)) => old != new,
                        _ => false,
                    };
                    if let count @ 1.. = symbols.iter().filter(is_renamed).count() {
                        call.notice(format!("{count} names were replaced by the file's."));
                    }
                    symbols.retain(|(place, note)| !matches!(note, Note::Name(_)) || !imported.contains_key(place));
                    symbols.extend(imported.into_iter().map(|(anchor, name)| (anchor, Note::Name(name))));
                    Ok(())
                })?;
            }
            Export => {
                let names = view.names()?;
                let size = |address: u32| {
                    layout
                        .function(address)
                        .filter(|function| function.address == address)
                        .map(|function| function.size)
                };
                let text = sym_file::write(
                    names.labels.iter().map(|(address, name)| (*address, name.clone(), size(*address))),
                );
                (output.count, output.file_path) = (
                    names.labels.len() as u32,
                    self.project.save("symbols", &files::safe_name(&format!("{game}.sym")), text.as_bytes())?,
                );
            }
        }
        Ok(output)
    }
}
