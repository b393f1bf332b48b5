//! The user's names, comments and references.

use super::wire as w;
use super::{App, cap};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::media::pack::{Codec, Method};
use crate::memory::{ModuleOffset, RamAddress};
use crate::ppsspp::target::Names;
use crate::project::symbols::{Anchor, Note, Symbols, is_name_character, set};
use crate::project::{files, sym_file};
use crate::psp::elf::Elf;
use crate::psp::layout::{Layout, Named, VRAM};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

const PAGE: usize = 60;
/// Of the names that PPSSPP and Ghidra make up.
const AUTOMATIC_PREFIXES: [&str; 3] = ["z_un_", "zz_", "FUN_"];

fn show(symbols: &Symbols, layout: &Layout, is_wanted: impl Fn(&w::SymbolEntry) -> bool) -> Vec<w::SymbolEntry> {
    let mut entries: Vec<w::SymbolEntry> = Vec::new();
    for (anchor, note) in symbols {
        let has_room =
            |last: &w::SymbolEntry| last.refers_to.is_none() && !(last.name.is_some() && matches!(note, Note::Name(_)));
        let earlier = entries.pop_if(|last| last.place == anchor.to_string() && has_room(last));
        let mut entry = earlier.unwrap_or(w::SymbolEntry {
            place: anchor.to_string(),
            address: anchor.address(layout).map(Hex::of),
            ..Default::default()
        });
        match note {
            Note::Name(name) => entry.name = Some(name.clone()),
            Note::Comment(text) => entry.comment = Some(text.clone()),
            Note::Link(_, target) => entry.refers_to = Some(target.to_string()),
        }
        entries.push(entry);
    }
    entries.into_iter().filter(is_wanted).collect()
}

impl Handle<w::SymbolsArgs> for App {
    fn handle(&self, call: &Call, args: w::SymbolsArgs) -> Result<w::SymbolsOutput> {
        use w::SymbolsRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let game = session.game_id();
        let layout = view.layout()?;
        let mut anchor_of =
            |address| -> Result<_> { Ok(view.optional_address(address)?.map(|at| Anchor::new(&layout, at))) };
        let anchor = anchor_of(&args.address)?;
        let mut output = match args.request()? {
            List => w::SymbolsOutput {
                program_data: program_data(call, &*view.names()?, &args),
                ..list(&*self.project.symbols(&game)?, &layout, anchor, &args)
            },
            Set { address } => {
                let notes = notes(&args, anchor_of(&args.refers_to)?)?;
                let anchor = Anchor::new(&layout, view.nonzero_address(&address)?);
                let symbols = self.project.edit_symbols(&game, |symbols| {
                    notes.into_iter().for_each(|note| set(symbols, &anchor, note));
                    Ok(show(symbols, &layout, |entry| entry.place == anchor.to_string()))
                })?;
                w::SymbolsOutput { count: 1, symbols, ..Default::default() }
            }
            Remove => {
                let count =
                    self.project.edit_symbols(&game, |symbols| remove(symbols, anchor, args.name.as_deref()))?;
                w::SymbolsOutput { count, ..Default::default() }
            }
            Import { path } => self.import_symbols(call, &game, &layout, &path)?,
            Export => self.export_symbols(&game, &*view.names()?)?,
        };
        if args.action != w::SymbolsArgsAction::Export {
            output.file_path = self.project.symbols_file(&game).display().to_string();
        }
        Ok(w::SymbolsOutput { action: args.action, ..output })
    }
}

fn list(symbols: &Symbols, layout: &Layout, anchor: Option<Anchor>, args: &w::SymbolsArgs) -> w::SymbolsOutput {
    let part = args.name.as_deref().map(str::to_lowercase);
    let is_wanted = |entry: &w::SymbolEntry| {
        let mut texts = [&entry.name, &entry.comment].into_iter().flatten();
        part.as_ref().is_none_or(|part| texts.any(|text| text.to_lowercase().contains(part)))
            && anchor.as_ref().is_none_or(|anchor| anchor.to_string() == entry.place)
    };
    let all = show(symbols, layout, is_wanted);
    let count = all.len() as u32;
    let mut symbols = all.into_iter().skip(args.cursor as usize).collect();
    let truncated = cap(&mut symbols, PAGE);
    let cursor = truncated.then(|| args.cursor + PAGE as u32);
    w::SymbolsOutput { count, symbols, truncated, cursor, ..Default::default() }
}

fn program_data(call: &Call, names: &Names, args: &w::SymbolsArgs) -> Vec<w::NamedRange> {
    let part = args.name.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted = |it: &&Named| args.address.is_none() && args.cursor == 0 && it.name.to_lowercase().contains(&part);
    let wanted: Vec<_> = names.data.iter().filter(is_wanted).collect();
    if wanted.len() > PAGE {
        call.notice(format!("`program_data` has {PAGE} of the program's {} names; `name` filters.", wanted.len()));
    }
    wanted.into_iter().take(PAGE).map(super::show::range).collect()
}

fn notes(args: &w::SymbolsArgs, refers_to: Option<Anchor>) -> Result<Vec<Note>> {
    let name = args.name.as_deref();
    let is_legal = |name: &&str| !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(is_name_character);
    if let Some(name) = name.filter(|name| !is_legal(name)) {
        bail!(ArgsInvalid, "`{name}` cannot be a name: use letters, digits and _, and do not begin with a digit");
    }
    let notes = [
        name.map(|name| Note::Name(name.into())),
        args.comment.clone().map(Note::Comment),
        refers_to.map(|to| Note::Link(crate::project::symbols::LinkKind::Reference, to)),
    ];
    Ok(notes.into_iter().flatten().collect())
}

fn remove(symbols: &mut Symbols, anchor: Option<Anchor>, name: Option<&str>) -> Result<u32> {
    let is_meant = |(place, note): &(Anchor, Note)| {
        (anchor.is_some() || name.is_some())
            && anchor.as_ref().is_none_or(|anchor| anchor == place)
            && name.is_none_or(|name| *note == Note::Name(name.into()))
    };
    match symbols.extract_if(.., is_meant).count() {
        0 => bail!(ArgsInvalid, "nothing is kept under that `address` or `name`"),
        count => Ok(count as u32),
    }
}

fn warn_of_shared_names(call: &Call, symbols: &Symbols) {
    let mut seen = HashSet::new();
    let names = symbols.iter().filter_map(|(_, note)| if let Note::Name(name) = note { Some(name) } else { None });
    let shared: BTreeSet<_> = names.filter(|name| !seen.insert(*name)).collect();
    if !shared.is_empty() {
        let examples: Vec<_> = shared.iter().take(10).map(|name| format!("`{name}`")).collect();
        call.notice(format!(
            "{} names are each at several addresses, and cannot stand for one until the others are renamed: {}",
            shared.len(),
            examples.join(", ")
        ));
    }
}

/// Without the names that tools make up, and the constants that a linker lists among addresses.
fn placed(listed: &[sym_file::Listed], layout: &Layout) -> Symbols {
    let is_low = |it: &&sym_file::Listed| it.address < VRAM.start.0;
    // A program that is linked or was loaded at 0 has addresses that are offsets in the main module.
    let is_relative = 10 * listed.iter().filter(is_low).count() > 9 * listed.len();
    let shift = layout.modules.first().map_or(0, |module| module.address.0);
    let anchor = |it: &sym_file::Listed| match (&it.module, RamAddress(it.address)) {
        (Some(module), _) => Some(Anchor { module: module.clone(), offset: ModuleOffset(it.address) }),
        (None, address) if is_low(&it) && is_relative => Some(Anchor::new(layout, address + shift)),
        (None, address) => (!is_low(&it) || layout.room(address) > 0).then(|| Anchor::new(layout, address)),
    };
    let named = listed.iter().filter(|it| !AUTOMATIC_PREFIXES.iter().any(|prefix| it.name.starts_with(prefix)));
    named.filter_map(|it| Some((anchor(it)?, Note::Name(it.name.clone())))).collect()
}

impl App {
    fn import_symbols(&self, call: &Call, game: &str, layout: &Layout, path: &str) -> Result<w::SymbolsOutput> {
        let path = self.project.input_path(path, &self.project.output_folder("symbols"))?;
        let listed = self.read_symbols(&path)?;
        if listed.is_empty() {
            call.notice(format!("{} has no symbols: it is empty, or has only remarks.", path.display()));
        }
        let imported = placed(&listed, layout);
        let (count, skipped) = (imported.len() as u32, (listed.len() - imported.len()) as u32);
        self.project.edit_symbols(game, |symbols| {
            let places: HashSet<_> = imported.iter().map(|(place, _)| place).collect();
            let old = symbols.extract_if(.., |(place, note)| matches!(note, Note::Name(_)) && places.contains(place));
            if let replaced @ 1.. = old.filter(|old| !imported.contains(old)).count() {
                call.notice(format!("{replaced} names were replaced by the file's."));
            }
            symbols.extend(imported.iter().cloned());
            warn_of_shared_names(call, symbols);
            Ok(())
        })?;
        Ok(w::SymbolsOutput { count, skipped: Some(skipped), ..Default::default() })
    }

    /// PPSSPP packs its own lists with gzip.
    fn read_symbols(&self, path: &Path) -> Result<Vec<sym_file::Listed>> {
        let mut bytes = files::read(path)?.unwrap_or_default();
        if bytes.starts_with(b"\x1F\x8B") {
            bytes =
                Codec::bare(Method::Gzip).unpack(&bytes, None).map_err(|it| it.about(&path.to_string_lossy()))?.bytes;
        }
        if let Some(elf) = Elf::parse(&bytes).filter(|_| bytes.starts_with(b"\x7FELF")) {
            let listed = |(it, _): (Named, _)| sym_file::Listed { module: None, address: it.address.0, name: it.name };
            return Ok(elf.names().into_iter().flatten().map(listed).collect());
        }
        sym_file::parse(&path.display().to_string(), &self.project.decode(path, &bytes)?)
    }

    fn export_symbols(&self, game: &str, names: &Names) -> Result<w::SymbolsOutput> {
        let size = |address| names.layout.function(address).filter(|it| it.address == address).map(|it| it.size);
        let all = names.of_user();
        let text = sym_file::write(all.iter().map(|(address, name)| (*address, name.to_string(), size(*address))));
        let file_path = self.project.save("symbols", &files::safe_name(&format!("{game}.sym")), text.as_bytes())?;
        Ok(w::SymbolsOutput { count: all.len() as u32, file_path, ..Default::default() })
    }
}
