//! Names, comments and references.

use super::wire as w;
use super::{App, alike};
use crate::call::Call;
use crate::contract::Address;
use crate::contract::Handle;
use crate::dos::{Far, Registers};
use crate::dosbox::target::Names;
use crate::error::Result;
use crate::project::symbols::{self, Anchor, Note, Symbols};

/// What notes are kept under while there is no session.
const NO_GAME: &str = "dos";

impl App {
    /// The names, and where the addresses lead.
    fn places<const N: usize>(
        &self,
        call: &Call,
        id: &Option<String>,
        addresses: [&Address; N],
    ) -> Result<(Names, [Far; N])> {
        let session =
            (id.is_some() || !self.sessions.list().is_empty()).then(|| self.sessions.get(call, id)).transpose()?;
        let names =
            session.as_ref().map_or_else(|| Names::of(&self.project, NO_GAME.into()), |session| session.names())?;
        if session.as_ref().is_none_or(|session| session.target.running.is_none()) {
            call.notice("No game is loaded, so these are plain addresses, apart from the notes made while one runs.");
        }
        let mut machine = session.as_ref().and_then(|session| session.lease(call).ok());
        let mut places = [Far::default(); N];
        for (place, address) in places.iter_mut().zip(addresses) {
            *place = names.resolve(&address.0, machine.as_deref_mut())?.real()?.canonical();
        }
        Ok((names, places))
    }

    fn edit<T>(&self, names: &Names, at: Far, edit: impl FnOnce(&mut Symbols, Anchor) -> T) -> Result<T> {
        self.project.edit_symbols(&names.game, |symbols| Ok(edit(symbols, names.anchor(at.linear()))))
    }
}

impl Handle<w::SetSymbolArgs> for App {
    fn handle(&self, call: &Call, args: w::SetSymbolArgs) -> Result<w::Symbol> {
        let name = args.name.trim();
        if name.is_empty()
            || name.contains(char::is_control)
            || Registers::default().get(&name.to_lowercase()).is_some()
        {
            bail!(ArgsInvalid, "a name is one line of text, and not a register's");
        }
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        self.edit(&names, at, |all, anchor| symbols::set(all, &anchor, Note::Name(name.into())))?;
        Ok(w::Symbol { address: at.to_string(), name: Some(name.into()) })
    }
}

impl Handle<w::GetSymbolArgs> for App {
    fn handle(&self, call: &Call, args: w::GetSymbolArgs) -> Result<w::Symbol> {
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        Ok(w::Symbol { address: at.to_string(), name: names.name(at) })
    }
}

impl Handle<w::DeleteSymbolArgs> for App {
    fn handle(&self, call: &Call, args: w::DeleteSymbolArgs) -> Result<w::DeleteSymbolOutput> {
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        let remove = |all: &mut Symbols, anchor| {
            all.extract_if(.., |(place, note)| *place == anchor && matches!(note, Note::Name(_))).count()
        };
        Ok(w::DeleteSymbolOutput { address: at.to_string(), deleted: self.edit(&names, at, remove)? > 0 })
    }
}

/// A place in a program that is not loaded keeps the form that the project stores.
fn shown(names: &Names, anchor: &Anchor) -> String {
    names.address(anchor).map_or_else(|| anchor.to_string(), |at| at.canonical().to_string())
}

impl Handle<w::ListSymbolsArgs> for App {
    fn handle(&self, call: &Call, args: w::ListSymbolsArgs) -> Result<w::ListSymbolsOutput> {
        let (names, []) = self.places(call, &args.session_id, [])?;
        let symbol = |(anchor, note): &(Anchor, Note)| match note {
            Note::Name(name) => Some(w::Symbol { address: shown(&names, anchor), name: Some(name.clone()) }),
            _ => None,
        };
        Ok(w::ListSymbolsOutput { symbols: names.symbols.iter().filter_map(symbol).collect() })
    }
}

impl Handle<w::SetCommentArgs> for App {
    fn handle(&self, call: &Call, args: w::SetCommentArgs) -> Result<w::Comment> {
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        self.edit(&names, at, |all, anchor| symbols::set(all, &anchor, Note::Comment(args.text.clone())))?;
        Ok(w::Comment { address: at.to_string(), text: Some(args.text) })
    }
}

impl Handle<w::GetCommentArgs> for App {
    fn handle(&self, call: &Call, args: w::GetCommentArgs) -> Result<w::Comment> {
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        Ok(w::Comment { address: at.to_string(), text: names.comment(at) })
    }
}

impl Handle<w::AddXrefArgs> for App {
    fn handle(&self, call: &Call, args: w::AddXrefArgs) -> Result<w::Xref> {
        let (names, [from, to]) = self.places(call, &args.session_id, [&args.from_address, &args.to_address])?;
        let kind = args.kind.unwrap_or(w::XrefKind::Call);
        let note = Note::Link(alike(kind)?, names.anchor(to.linear()));
        self.edit(&names, from, |all, anchor| all.insert((anchor, note)))?;
        Ok(w::Xref { from: from.to_string(), to: to.to_string(), kind })
    }
}

impl Handle<w::ListXrefsArgs> for App {
    fn handle(&self, call: &Call, args: w::ListXrefsArgs) -> Result<w::ListXrefsOutput> {
        use w::ListXrefsArgsDirection::{From, To};
        let (names, [at]) = self.places(call, &args.session_id, [&args.address])?;
        let (anchor, mut xrefs) = (names.anchor(at.linear()), Vec::new());
        for (from, note) in names.symbols.iter() {
            if let Note::Link(kind, to) = note
                && (args.direction != From && *to == anchor || args.direction != To && *from == anchor)
            {
                let kind = alike(kind).unwrap_or(w::XrefKind::Other);
                xrefs.push(w::Xref { from: shown(&names, from), to: shown(&names, to), kind });
            }
        }
        Ok(w::ListXrefsOutput { address: at.to_string(), xrefs })
    }
}
