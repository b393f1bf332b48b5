//! Which lines a play-through has shown.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::error::{Result, excerpt};
use crate::ppsspp::target::Session;
use crate::psp::layout::canonical;
use crate::text::{Encoding, grid, is_likely_text};
use crate::tools::translation::proof::Proof;
use crate::tools::translation::sheet::{lines, rows_where};
use crate::translate::played::Row;
use crate::translate::script::Script;

const MOST_UNKNOWN: usize = 20;

/// Those that the watched routine has been given.
pub(super) fn strings(session: &Session) -> Vec<Vec<u8>> {
    session.debugger().map(|debugger| debugger.text_tap.lock().strings.iter().cloned().collect()).unwrap_or_default()
}

impl App {
    /// That of the sheet with the most lines, which says where a string ends.
    fn main_encoding(&self, script: &Script) -> Result<Encoding> {
        let named =
            script.parts.iter().filter(|part| !part.sheet.encoding.is_empty()).max_by_key(|part| part.rows.len());
        named.map_or(Ok(Encoding::Cp932), |part| self.project.encoding(&part.sheet.encoding))
    }

    pub(super) fn watch_text(
        &self,
        call: &Call,
        session: &Session,
        script: &Script,
        args: &w::SheetArgs,
    ) -> Result<w::SheetOutput> {
        let mut view = session.hold(call)?;
        let address = view.optional_address(&args.address)?.map(canonical);
        if let Some(address) = address {
            view.map()?.check_mapped(address, 4)?;
            if !address.0.is_multiple_of(4) {
                bail!(AddrInvalid, "no instruction starts at {address}");
            }
        }
        let watched = address.zip(Some(self.main_encoding(script)?));
        view.cpu()?.taps().watch_text(watched)?;
        let note = match address {
            Some(_) => "Play, and then ask action seen. The watch outlasts a reset.",
            None => {
                "No routine is watched now. To begin, give one that is passed the text; trace_memory_access on a line finds it."
            }
        };
        Ok(w::SheetOutput { note: Some(note.into()), ..Default::default() })
    }

    pub(super) fn lines_seen(
        &self,
        call: &Call,
        session: &Session,
        proof: &Proof,
        script: &Script,
        first: usize,
    ) -> Result<w::SheetOutput> {
        let tap = session.debugger()?.text_tap.lock();
        let (is_watched, hits, is_full) = (tap.watched.is_some(), tap.hits, tap.is_full());
        drop(tap);
        let strings = strings(session);
        if strings.is_empty() {
            let why = if is_watched {
                format!("the watched routine has run {hits} times and was given no text")
            } else {
                "no routine is watched".into()
            };
            return Err(error!(ArgsInvalid, "{why}").then("Watch one that is passed the text, and play."));
        }
        let played = script.played(call, &self.project, &proof.typesetting, &strings)?;
        let all = rows_where(script, |_, _| true);
        let row = |at: &Row| {
            let (part, entry) = (&script.parts[at.0], &script.parts[at.0].sheet.entries[at.1]);
            let shown = if played.doubtful.contains(at) {
                "perhaps"
            } else if played.shown.contains(at) {
                "yes"
            } else {
                "no"
            };
            vec![
                shown.into(),
                part.path.clone(),
                part.sheet.id(entry).into(),
                entry.text.clone(),
                entry.translation.clone(),
            ]
        };
        let encoding = self.main_encoding(script)?;
        let unknown: Vec<_> =
            played.unknown.iter().filter(|it| is_likely_text(&encoding, it)).map(|it| encoding.decode(it)).collect();
        let strays = unknown.iter().map(|text| ["yes", "", "", text, ""].map(String::from).into());
        let headings = ["shown", "sheet", "id", "source", "translation"].map(String::from).into();
        let table = grid::csv(&std::iter::once(headings).chain(all.iter().map(row)).chain(strays).collect::<Vec<_>>())?;
        let doubt =
            format!("{} of the lines that count as shown have the same text as another.", played.doubtful.len());
        let notes = [
            (!played.doubtful.is_empty()).then_some(&*doubt),
            is_full.then_some("The watch is full, and notes no more."),
        ];
        let output = lines(script, &rows_where(script, |row, _| !played.shown.contains(&row)), first);
        Ok(w::SheetOutput {
            total: Some(all.len() as u32),
            shown: Some(played.shown.len() as u32),
            truncated: output.truncated || unknown.len() > MOST_UNKNOWN,
            unknown: unknown.iter().take(MOST_UNKNOWN).map(|text| excerpt(text, 60)).collect(),
            file_path: (first == 0).then(|| self.project.save("reviews", "shown.csv", &table)).transpose()?,
            note: Some(notes.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|note| !note.is_empty()),
            ..output
        })
    }
}
