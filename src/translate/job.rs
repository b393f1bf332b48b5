//! Writing a sheet, with what the caller says now and what the project remembers of it.

use super::sheet::{Entry, Sheet};
use super::to_file::Mapping;
use super::write::{self, Plan, Pool, Request, Room};
use super::{FileSpace, Space, Tables, described};
use crate::call::Call;
use crate::error::{Result, excerpt};
use crate::media::disc::Disc;
use crate::memory::FileOffset;
use crate::patch::{FreeSpace, Journal, Placing};
use crate::project::Project;
use crate::text::Encoding;
use std::borrow::Borrow;

#[derive(Clone)]
pub struct Job<'a> {
    pub call: &'a Call,
    pub project: &'a Project,
    pub game: &'a str,
    pub journal: &'a Journal,
    pub sheet: &'a Sheet,
    /// It is one line, whose translation may be empty.
    pub is_single: bool,
    /// Its places are of the sheet's kind. It overrides what is remembered, as that does what the sheet says.
    pub given: Placing,
    pub remembered: Placing,
}

impl Job<'_> {
    /// The entries to write, and the others.
    pub fn entries(&self) -> (Vec<&Entry>, Vec<&Entry>) {
        self.sheet.entries.iter().partition(|entry| !entry.translation.is_empty() || self.is_single)
    }

    pub fn grows(&self) -> Option<bool> {
        self.given.grow.or(self.remembered.grow)
    }

    /// `file` is empty for RAM.
    pub(super) fn placing(&self, file: &str) -> Placing {
        let given = self.given.clone();
        let known = if self.remembered.file == file { self.remembered.clone() } else { Placing::default() };
        let (table, pointers) =
            if given.table.is_some() { (given.table, given.pointers) } else { (known.table, known.pointers) };
        let is_other = |pool: &FreeSpace| given.pools.iter().all(|it| it.start != pool.start);
        let older: Vec<_> = known.pools.into_iter().filter(is_other).collect();
        Placing {
            file: file.into(),
            encoding: given.encoding.or(self.remembered.encoding.clone()),
            base: given.base.or(known.base),
            table,
            pointers,
            pools: [given.pools, older].concat(),
            grow: self.grows(),
            ..given
        }
    }

    /// That of the game's text, and that of the translations.
    pub(super) fn encodings(&self, placing: &Placing) -> Result<(Option<Encoding>, Option<Encoding>)> {
        let named = |name: Option<&String>| name.map(|name| self.project.encoding(name)).transpose();
        let dumped = Some(&self.sheet.encoding).filter(|it| !it.is_empty());
        Ok((named(dumped.or(placing.encoding.as_ref()))?, named(placing.written_in())?))
    }

    pub fn plan_in_ram<S: Space>(
        &self,
        space: &mut S,
        open_disc: impl FnOnce() -> Option<Disc>,
    ) -> Result<Plan<S::Address>> {
        self.plan(space, self.placing(""), None, !self.is_single, open_disc)
    }

    /// A sheet of RAM addresses is written to the file that they are loaded from.
    pub fn plan_on_disc(&self, disc: &Disc) -> Result<Plan<FileOffset>> {
        if self.sheet.file.is_empty() {
            let mapping = Mapping::find(self, disc)?;
            let remembered = if self.remembered.file.is_empty() {
                mapping.placing(&self.remembered)?
            } else {
                self.remembered.clone()
            };
            let (sheet, given) = (&mapping.sheet(self.sheet)?, mapping.placing(&self.given)?);
            return Job { sheet, given, remembered, ..self.clone() }.plan_on_disc(disc);
        }
        if let Some(plan) = described::plan(self, disc)? {
            return Ok(plan);
        }
        let file = disc.find_unpacked(&self.sheet.file)?;
        let placing = self.placing(&file.path);
        let mut space = FileSpace::new(file, self.journal.drafts()).with_symbols(&*self.project.symbols(self.game)?);
        // A program that grows takes memory from the game's heap, so that is never done unasked.
        space.may_grow = placing.grow.unwrap_or(!self.is_single && placing.pools.is_empty() && !space.is_program());
        // An unseen reference to a line that has moved finds its old text, unless another has taken the slot.
        let reuses_slots = !(self.is_single || space.is_program() && space.may_grow);
        let plan = self.plan(&mut space, placing, Some(FileOffset(0)), reuses_slots, || Some(disc))?;
        let ends = plan.written.iter().filter_map(|line| Some(line.moved_to?.0 + line.size as u64));
        if let Some(growth) = ends.max().and_then(|end| (end + 1).checked_sub(space.file.size())).filter(|it| *it > 0) {
            let risk = match space.zeroed_size() {
                Some(zeros) => format!(
                    "They go after its {zeros} bytes of zeroed data, which the file then stores too, so `moved_to` is no \
                     final offset. A game that starts its heap or overlays at its old end would overwrite them"
                ),
                None => "A game that reads a fixed size would miss them".into(),
            };
            self.call.notice(format!(
                "{} grows by about {growth} bytes of text. {risk}, so play the build.",
                space.file.path
            ));
        }
        Ok(plan)
    }

    fn plan<S: Space, D: Borrow<Disc>>(
        &self,
        space: &mut S,
        placing: Placing,
        usual_base: Option<S::Address>,
        reuses_slots: bool,
        open_disc: impl FnOnce() -> Option<D>,
    ) -> Result<Plan<S::Address>> {
        let (translated, kept) = self.entries();
        let mut resolve =
            |text: Option<&String>| text.filter(|it| !it.is_empty()).map(|it| space.resolve(it)).transpose();
        let base = resolve(placing.base.as_ref().or(Some(&self.sheet.base)))?.or(usual_base);
        let named = match &placing.table {
            Some(table) => resolve(Some(table))?.zip(placing.pointers.or(Some(1))),
            None => resolve(self.sheet.table.as_ref())?.zip(self.sheet.pointers),
        };
        let mut pools = placing.pools.iter().map(|it| pool(space, it)).collect::<Result<Vec<_>>>()?;
        let given = (!self.given.pools.is_empty()).then(|| pools.remove(0));
        pools.extend(self.pools_of_others(space, &placing, translated[0])?);
        let (original_encoding, new_encoding) = self.encodings(&placing)?;
        let request = Request {
            translated: &translated,
            kept: &kept,
            original_encoding,
            new_encoding,
            tables: Tables { base, named: named.map(|(start, count)| (start, count as usize)) },
            room: Room { given, remembered: pools, reuses_slots },
            force: placing.force,
        };
        let mut plan = write::plan(self.call, space, self.journal, &request, open_disc)?;
        self.sign(&mut plan, placing, &translated);
        Ok(plan)
    }

    pub(super) fn sign<A>(&self, plan: &mut Plan<A>, placing: Placing, translated: &[&Entry]) {
        plan.patch.note = format!("write_text: {}", excerpt(&translated[plan.first_changed].translation, 60));
        plan.patch.placing = Some(Placing { read_as: plan.encodings.original.name().into(), ..placing });
    }

    /// Free space whose size was given is free for any line that is loaded with it.
    fn pools_of_others<S: Space>(
        &self,
        space: &mut S,
        placing: &Placing,
        first: &Entry,
    ) -> Result<Vec<Pool<S::Address>>> {
        let placings =
            self.journal.standing().filter_map(|patch| patch.placing.as_ref()).filter(|it| it.file == placing.file);
        let sized = placings.flat_map(|it| &it.pools).filter(|it| it.size.is_some());
        let sized: std::collections::BTreeMap<_, _> = sized.map(|it| (&it.start, it)).collect();
        let line = space.resolve(&first.place)?;
        let mut pools = Vec::new();
        for free in sized.into_values().filter(|it| placing.pools.iter().all(|own| own.start != it.start)) {
            if let Ok(pool) = pool(space, free)
                && space.site(pool.start)?.medium().0 == space.site(line)?.medium().0
            {
                pools.push(pool);
            }
        }
        Ok(pools)
    }
}

fn pool<S: Space>(space: &mut S, free: &FreeSpace) -> Result<Pool<S::Address>> {
    Ok(Pool {
        start: space.resolve(&free.start)?,
        size: free.size.map(|size| size as usize),
        is_forced: free.is_forced,
    })
}
