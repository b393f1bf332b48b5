//! Writing one translation, or those of a sheet.

use super::disc::check_changeable;
use super::{App, Family, HeldMemory, Session};
use crate::bytes::until_nul;
use crate::call::Call;
use crate::contract::wire as w;
use crate::contract::{Address, Handle, Hex};
use crate::error::{Result, excerpt};
use crate::media::described::Description;
use crate::memory::{FileOffset, Position};
use crate::patch::live::{self, Ram};
use crate::patch::{Amendment, FreeSpace, Journal, Patch, Placing, Sets};
use crate::tools::common::hexes;
use crate::translate::Space;
use crate::translate::glossary::Glossary;
use crate::translate::job::Job;
use crate::translate::script::{Part, Script, sheet_path};
use crate::translate::sheet::{Entry, Sheet};
use crate::translate::typeset::Typesetting;
use crate::translate::write::{Plan, Written};
use std::collections::{BTreeSet, HashSet};

const MOST_LISTED: usize = 50;
const TRIAL: &str = "trial";

impl<F: Family> Handle<w::WriteTextArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::WriteTextArgs) -> Result<w::WriteTextOutput> {
        if args.pointers.is_some() && args.table.is_none() {
            bail!(ArgsInvalid, "`pointers` needs `table`");
        }
        let (mut sheet, path, mut given) = self.sheet_to_write(call, &args)?;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = sheet.file.is_empty().then(|| F::hold(call, &session)).transpose()?;
        if let Some(view) = &mut view {
            name_places(view, args.dump.is_none().then(|| &mut sheet.entries[0].place), &mut given);
        }
        let game = session.game_id();
        let mut journal = self.journals.edit(call, &self.project, &game)?;
        let earlier = path.as_ref().and_then(|path| journal.last_of_sheet(path)).cloned();
        let set = match (&args.set, &earlier) {
            (None, Some(earlier)) => earlier.set.clone(),
            (None, None) => path.as_ref().and_then(|path| Sheet::dumped_for(&self.project, path.as_ref())),
            _ => Sets::one(args.set.as_deref())?,
        };
        journal.choose(Sets::named(set.as_deref()));
        let name = args.name.clone().or(earlier.as_ref().and_then(|it| it.name.clone()));
        let remembered = earlier.and_then(|it| it.placing.clone()).unwrap_or_default();
        let is_single = args.dump.is_none();
        let typesetting = self.typesetting(call, &session, &journal)?;
        if typesetting.fonts.is_empty() {
            warn_of_new_letters(call, &sheet);
        }
        if !is_single {
            let placing = Some(Placing {
                encoding: given.encoding.clone().or(remembered.encoding.clone()),
                ..Placing::default()
            });
            let script = Script {
                parts: vec![Part { path: path.clone().unwrap_or_default(), placing, ..Part::unsaved(sheet) }],
            };
            self.warn_of_problems(call, &script, &typesetting, &journal)?;
            let mut setter = script.parts[0].setter(&self.project, &typesetting)?;
            sheet = setter.set_all(call)?;
            given =
                Placing { sheet: path.map(|path| sheet.state(path, &setter.codes)), fitted: setter.fitted, ..given };
        }
        let job = Job {
            call,
            project: &self.project,
            game: &game,
            journal: &journal,
            sheet: &sheet,
            is_single,
            given,
            remembered,
        };
        let skipped = job.entries().1.len();
        if skipped == sheet.entries.len() {
            bail!(ArgsInvalid, "none of the dump's {skipped} entries has a translation");
        }
        let is_live = F::is_live(&session) && job.grows() != Some(true);
        let (mut output, added) = match view.as_mut().filter(|_| is_live) {
            Some(view) => {
                let mut ram = view.ram()?;
                let plan = job.plan_in_ram(&mut ram, || session.disc().ok())?;
                check_guessed_end::<F>(&job, &plan)?;
                let output = report(&plan);
                // A revised sheet brings all its lines, and each write is a round trip to the emulator.
                let bytes = live::missing(&mut ram, &plan.bytes)?;
                let mut patch = Patch { name, set, ..plan.patch };
                if session.is_of_copy() && revises_built_text(&journal, &patch) {
                    call.notice(format!(
                        "This text is a translation that a build put here, so the change is only a trial, in the set \
                         `{TRIAL}`. To keep it, edit its sheet."
                    ));
                    patch.set = Some(TRIAL.into());
                }
                if patch.lines.is_empty() {
                    // After a reboot the lines are in the journal and not in RAM.
                    ram.write(&bytes)?;
                    (output, Err(patch))
                } else {
                    (output, Ok(live::commit(call, &mut journal, &mut ram, patch, &bytes)?))
                }
            }
            None => {
                let plan = plan_on_disc::<F>(&session, &job)?;
                let output = report(&plan);
                let patch = Patch { name, set, ..plan.patch };
                (output, if patch.lines.is_empty() { Err(patch) } else { Ok(journal.add(call, patch)?) })
            }
        };
        drop(view);
        match added {
            Ok(patch) => {
                output.patch_id = patch.id;
                // Only now is the game's own text known.
                let parts = is_single.then(|| Part::of_patch(&self.project, &patch, |_| true)).transpose()?.flatten();
                self.warn_of_problems(call, &Script { parts: Vec::from_iter(parts) }, &typesetting, &journal)?;
            }
            Err(unneeded) => keep_settings(call, &mut journal, output.patch_id, unneeded)?,
        }
        drop(journal);
        session.note_original(call);
        Ok(w::WriteTextOutput { skipped: skipped as u32, ..output })
    }
}

impl<F: Family> App<F> {
    fn typesetting(&self, call: &Call, session: &Session<F>, journal: &Journal) -> Result<Typesetting> {
        let descriptions = self.project.descriptions(None)?;
        if descriptions.0.iter().all(Description::has_layers_alone) && journal.standing().all(|it| it.glyphs.is_none())
        {
            return Ok(Typesetting::default());
        }
        let disc =
            session.game().is_ok().then(|| session.disc_to_change(&journal.drafts().replacements)).transpose()?;
        Typesetting::load(
            call,
            &self.project,
            &descriptions,
            disc.as_ref(),
            &Vec::from_iter(journal.standing().cloned()),
        )
    }

    fn warn_of_problems(
        &self,
        call: &Call,
        script: &Script,
        typesetting: &Typesetting,
        journal: &Journal,
    ) -> Result<()> {
        let glossary = Glossary::load(&self.project, journal.sets()).unwrap_or_else(|error| {
            call.notice(format!("The glossary was not used: {error}"));
            Glossary::default()
        });
        script
            .check(call, &self.project, typesetting, &glossary)?
            .warning(script)
            .inspect(|warning| call.notice(warning));
        Ok(())
    }

    /// With its path from the project's folder, if it has one.
    fn sheet_to_write(&self, call: &Call, args: &w::WriteTextArgs) -> Result<(Sheet, Option<String>, Placing)> {
        let text = |address: &Option<Address>| address.clone().map(|address| address.0);
        let pool = |start| FreeSpace { start, size: args.free_size, is_forced: args.force };
        let given = Placing {
            encoding: args.encoding.clone(),
            base: text(&args.base),
            table: text(&args.table),
            pointers: args.pointers,
            pools: Vec::from_iter(text(&args.free_space).map(pool)),
            grow: args.grow,
            force: args.force,
            ..Placing::default()
        };
        let Some(name) = &args.dump else {
            let entry = Entry {
                place: text(&args.address).unwrap_or_default(),
                translation: args.text.clone().unwrap_or_default(),
                ..Entry::default()
            };
            let entry = entry.tidied_alone();
            return Ok((Sheet { file: args.file.clone().unwrap_or_default(), ..Sheet::new(vec![entry]) }, None, given));
        };
        let path = sheet_path(&self.project, name)?;
        let sheet = Sheet::load(&self.project, &path)?;
        if let Some(file) = args.file.as_ref().filter(|file| !sheet.may_be_of(file)) {
            let error = error!(ArgsInvalid, "{name} is a dump of {}, and `file` is {file}", sheet.file);
            return Err(error.then("Leave `file` out, or dump that file."));
        }
        let has_text = args.text.as_ref().is_some_and(|text| !text.is_empty());
        if args.file.is_some() && sheet.file.is_empty() || args.address.is_some() || has_text {
            call.notice("A dump says itself what goes where, so `file`, `address` and `text` were not used.");
        }
        let name = self.project.source_name(&path);
        if name.is_none() {
            call.notice("The dump lies outside the project, so builds will not follow later edits to it.");
        }
        Ok((sheet, name, given))
    }
}

fn warn_of_new_letters(call: &Call, sheet: &Sheet) {
    let translated = || sheet.entries.iter().filter(|entry| entry.is_translated());
    let new = BTreeSet::from_iter(translated().flat_map(|it| it.translation.chars()).filter(|it| !it.is_ascii()));
    if !new.is_empty() && translated().all(|entry| !entry.text.is_empty() && entry.text.is_ascii()) {
        call.notice(format!(
            "These lines were all ASCII and no font is described, so look at {} in the game. It may lack them, or load \
             a letter's byte with its sign, as `lb` does where `lbu` is needed.",
            excerpt(&String::from_iter(new), 20)
        ));
    }
}

/// Writes the caller's addresses as a sheet would, so that they hold in another session. One that is wrong stays as it
/// is, for the plan to report.
fn name_places(view: &mut impl HeldMemory, line: Option<&mut String>, given: &mut Placing) {
    let Ok(mut ram) = view.ram() else { return };
    let pools = given.pools.iter_mut().map(|pool| &mut pool.start);
    for place in line.into_iter().chain(&mut given.base).chain(&mut given.table).chain(pools) {
        if let Ok(name) = ram.resolve(place).and_then(|address| ram.name(address)) {
            *place = name;
        }
    }
}

/// Whether a line's supposed original is another line's translation, which the original disc does not have.
fn revises_built_text(journal: &Journal, patch: &Patch) -> bool {
    let originals: HashSet<_> = patch.lines.iter().filter_map(|line| line.original_text().map(until_nul)).collect();
    let earlier = journal.patches().iter().flat_map(|it| &it.patch.lines);
    let mut translations =
        earlier.filter(|line| line.original_text().map(until_nul) != Some(until_nul(&line.text.new)));
    translations.any(|line| !until_nul(&line.text.new).is_empty() && originals.contains(until_nul(&line.text.new)))
}

/// A guess ends a string at a zero, and would have all between a `$` and that blanked.
fn check_guessed_end<F: Family>(job: &Job, plan: &Plan<impl Position>) -> Result<()> {
    let Some(likely) = F::USUAL_ENCODINGS.iter().find(|name| name.ends_with('$')) else { return Ok(()) };
    let mut originals = plan.patch.lines.iter().filter_map(|line| line.original_text());
    if job.is_single && plan.encodings.is_guessed && originals.any(|old| until_nul(old).contains(&b'$')) {
        return Err(error!(ArgsInvalid, "the string has a $ before its first zero, and either may be its end")
            .then(format!("Name its `encoding`, with a $ after the name if that ends it, as in {likely}.")));
    }
    Ok(())
}

fn plan_on_disc<F: Family>(session: &Session<F>, job: &Job) -> Result<Plan<FileOffset>> {
    let disc = session.disc_to_change(&job.journal.drafts().replacements)?;
    if let Ok(file) = disc.find_unpacked(&job.sheet.file) {
        check_changeable(&file)?;
        if job.is_single && session.is_of_copy() && disc.descriptions.of_text(&file)?.is_some() {
            let error = error!(
                ArgsInvalid,
                "this session's image is a built copy, in which the lines of {} have moved", file.path
            );
            return Err(error.then("Edit the sheet, or open the original."));
        }
    }
    let plan = job.plan_on_disc(&disc)?;
    check_guessed_end::<F>(job, &plan)?;
    let is_among_code = disc.find_unpacked(&job.sheet.file).is_ok_and(|file| F::mixes_code_and_text(&file));
    if let Some(line) =
        plan.written.iter().find(|line| line.size < line.budget).filter(|_| is_among_code && job.is_single)
    {
        let old = plan.patch.lines.first().and_then(|it| it.original_text()).unwrap_or_default();
        let is_control = |byte: &u8| *byte < b' ' && !byte.is_ascii_whitespace();
        if old.get(line.size..line.budget).is_some_and(|lost| lost.iter().any(is_control)) && !job.given.force {
            let error = error!(ArgsInvalid, "the {} bytes up to the next terminator are not all text", line.budget);
            return Err(error.then("Change single bytes with write_memory, or give force to blank them all."));
        }
    }
    if job.sheet.file.is_empty() {
        let file = plan.patch.placing.as_ref().map_or("", |placing| &placing.file);
        job.call.notice(format!(
            "The lines were written to {file}, for patches build, and their addresses here are offsets in it."
        ));
    }
    Ok(plan)
}

/// The lines are in the journal already, but their sheet, its settings or its name may be new.
fn keep_settings(call: &Call, journal: &mut Journal, holder: u32, unneeded: Patch) -> Result<()> {
    call.notice(format!("The journal has these translations already, up to patch {holder}; none was added."));
    let of_sheet =
        unneeded.sheet_path().and_then(|path| journal.last_of_sheet(path)).filter(|it| it.set == unneeded.set);
    let Some(patch) = of_sheet.or(journal.standing().find(|patch| patch.id == holder)).cloned() else { return Ok(()) };
    let placing = if unneeded.sheet_path().is_some() { unneeded.placing } else { patch.placing.clone() };
    let name = unneeded.name.or(patch.name.clone());
    if placing != patch.placing || name != patch.name {
        journal.amend(call, patch.order, Amendment { name, placing, set: patch.set.clone() })?;
    }
    Ok(())
}

/// With the id of the patch that already holds the lines, for the caller to replace if it adds one.
fn report(plan: &Plan<impl Position>) -> w::WriteTextOutput {
    w::WriteTextOutput {
        patch_id: plan.unchanged_since.unwrap_or_default(),
        encoding: plan.encodings.new.name().into(),
        encoding_guessed: plan.encodings.is_guessed.then_some(true),
        count: plan.written.len() as u32,
        unchanged: (plan.written.len() - plan.patch.lines.len()) as u32,
        written: plan.written.iter().take(MOST_LISTED).map(show).collect(),
        truncated: plan.written.len() > MOST_LISTED,
        skipped: 0,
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
