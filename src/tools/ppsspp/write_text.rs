//! Writing one translation, or those of a sheet.

use super::wire as w;
use super::{App, hexes};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, excerpt};
use crate::memory::{FileOffset, Position};
use crate::patch::Journal;
use crate::patch::live::{self, Ram};
use crate::ppsspp::target::Session;
use crate::translate::sheet::{Entry, Sheet};
use crate::translate::write::{self, Plan, Pool, Request, Written};
use crate::translate::{FileSpace, Space, Tables};

const MOST_LISTED: usize = 50;

/// What one call is to write.
struct Job<'a> {
    args: &'a w::WriteTextArgs,
    sheet: &'a Sheet,
    translated: Vec<&'a Entry>,
    skipped: Vec<&'a Entry>,
}

impl Handle<w::WriteTextArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteTextArgs) -> Result<w::WriteTextOutput> {
        let sheet = self.sheet_to_write(&args)?;
        if args.dump.is_some() && (args.file.is_some() || args.address.is_some() || args.text.is_some()) {
            call.notice("A dump says itself what goes where, so `file`, `address` and `text` were not used.");
        }
        let (translated, skipped): (Vec<_>, Vec<_>) =
            sheet.entries.iter().partition(|entry| !entry.translation.is_empty() || args.dump.is_none());
        if translated.is_empty() {
            bail!(ArgsInvalid, "none of the dump's {} entries has a translation", skipped.len());
        }
        let job = Job { args: &args, sheet: &sheet, translated, skipped };
        let session = self.sessions.get(call, &args.session_id)?;
        if sheet.file.is_empty() {
            self.write_to_ram(call, &session, &job)
        } else {
            self.write_to_file(call, &session, &job)
        }
    }
}

impl App {
    fn sheet_to_write(&self, args: &w::WriteTextArgs) -> Result<Sheet> {
        if let Some(path) = &args.dump {
            return Sheet::load(&self.project.input_path(path, &self.project.output_folder("text"))?);
        }
        let entry = Entry {
            place: args.address.clone().unwrap_or_default().0,
            translation: args.text.clone().unwrap_or_default(),
            ..Entry::default()
        };
        Ok(Sheet { file: args.file.clone().unwrap_or_default(), ..Sheet::new(vec![entry]) })
    }

    fn write_to_ram(&self, call: &Call, session: &Session, job: &Job) -> Result<w::WriteTextOutput> {
        let mut view = session.hold(call)?;
        let mut ram = view.ram()?;
        let mut journal = self.journals.edit(call, &self.project, &session.game_id())?;
        let plan = self.plan(call, session, &mut ram, &journal, None, job)?;
        let output = job.output(call, &plan);
        // A revised sheet brings all its lines, and each write is a round trip to the emulator.
        let bytes = live::missing(&mut ram, &plan.bytes)?;
        if plan.patch.lines.is_empty() {
            // After a reboot the lines are in the journal and not in RAM.
            ram.write(&bytes)?;
            return Ok(output);
        }
        let patch = live::commit(call, &mut journal, &mut ram, plan.patch, &bytes)?;
        Ok(w::WriteTextOutput { patch_id: patch.id, ..output })
    }

    fn write_to_file(&self, call: &Call, session: &Session, job: &Job) -> Result<w::WriteTextOutput> {
        let mut journal = self.journals.edit(call, &self.project, &session.game_id())?;
        let mut space = FileSpace::open(session.disc()?, &job.sheet.file, journal.drafts())?;
        let plan = self.plan(call, session, &mut space, &journal, Some(FileOffset(0)), job)?;
        let output = job.output(call, &plan);
        if plan.patch.lines.is_empty() {
            return Ok(output);
        }
        Ok(w::WriteTextOutput { patch_id: journal.add(call, plan.patch)?.id, ..output })
    }

    /// An argument overrides what the sheet says.
    fn plan<S: Space>(
        &self,
        call: &Call,
        session: &Session,
        space: &mut S,
        journal: &Journal,
        usual_base: Option<S::Address>,
        job: &Job,
    ) -> Result<Plan<S::Address>> {
        let Job { args, sheet, .. } = job;
        let mut resolve =
            |text: Option<&String>| text.filter(|it| !it.is_empty()).map(|it| space.resolve(it)).transpose();
        let base = resolve(args.base.as_ref().map(|it| &it.0).or(Some(&sheet.base)))?.or(usual_base);
        let named = match &args.table {
            Some(table) => resolve(Some(&table.0))?.zip(args.pointers.or(Some(1))),
            None if args.pointers.is_some() => bail!(ArgsInvalid, "`pointers` needs `table`"),
            None => resolve(sheet.table.as_ref())?.zip(sheet.pointers),
        };
        let pool = resolve(args.free_space.as_ref().map(|it| &it.0))?.map(|start| Pool {
            start,
            size: args.free_size.map(|size| size as usize),
            is_shared: args.dump.is_some() || args.free_size.is_some(),
            is_forced: args.force,
        });
        let encoding = |name: Option<&String>| name.map(|name| self.project.encoding(name)).transpose();
        let request = Request {
            translated: &job.translated,
            kept: &job.skipped,
            original_encoding: encoding(Some(&sheet.encoding).filter(|it| !it.is_empty()).or(args.encoding.as_ref()))?,
            new_encoding: encoding(args.encoding.as_ref())?,
            tables: Tables { base, named: named.map(|(start, count)| (start, count as usize)) },
            pool,
            force: args.force,
        };
        let mut plan = write::plan(call, space, journal, &request, || session.disc().ok())?;
        plan.patch.note = format!("write_text: {}", excerpt(&job.translated[plan.first_changed].translation, 60));
        Ok(plan)
    }
}

impl Job<'_> {
    /// With the id of the patch that already holds the lines, for the caller to replace if it adds one.
    fn output(&self, call: &Call, plan: &Plan<impl Position>) -> w::WriteTextOutput {
        let patch_id = plan.unchanged_since.unwrap_or_default();
        if plan.patch.lines.is_empty() {
            call.notice(format!("The journal has these translations already, up to patch {patch_id}; none was added."));
        }
        w::WriteTextOutput {
            patch_id,
            encoding: plan.encoding.name().into(),
            count: plan.written.len() as u32,
            unchanged: (plan.written.len() - plan.patch.lines.len()) as u32,
            written: plan.written.iter().take(MOST_LISTED).map(show).collect(),
            truncated: plan.written.len() > MOST_LISTED,
            skipped: self.skipped.len() as u32,
        }
    }
}

fn show(line: &Written<impl Position>) -> w::WrittenText {
    w::WrittenText {
        address: Hex::of(line.address),
        size: line.size as u32,
        budget: line.budget as u32,
        moved_to: line.moved_to.map(Hex::of),
        repointed: line.repointed.iter().copied().map(Hex::of).collect(),
        left_alone: hexes(&line.left_alone),
    }
}
