//! The project's assembly, which each build puts into the program.

use super::Build;
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::patch::Patch;
use crate::patch::carry::FileEdits;
use crate::project::Project;
use crate::project::symbols::Note;
use crate::psp::assembler::{Assembled, assemble};
use crate::psp::executable::Executable;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// How far a program may grow. A PSP game has 24 MiB in all.
const MOST_GROWTH: usize = 16 << 20;

impl Build<'_> {
    /// New code goes after the text that was moved past the program's end.
    pub(super) fn assemble(&self, patches: &[Arc<Patch>], edits: &mut FileEdits) -> Result<()> {
        let mut seen = HashSet::new();
        let sources: Vec<_> =
            patches.iter().filter_map(|it| it.assembly.as_ref()).filter(|it| seen.insert(*it)).collect();
        if sources.is_empty() {
            return Ok(());
        }
        let (file, program) = self.disc.executable()?;
        let after_text = program.room_start().after(edits.room_taken(&file, &program));
        for source in sources {
            let end = edits.program.end(&program).max(after_text);
            edits.program.add(assemble_source(self.project, self.game, &program, source, end)?);
        }
        Ok(())
    }
}

/// `.org end` goes on from `end`.
pub fn assemble_source(
    project: &Project,
    game: &str,
    program: &Executable,
    source: &str,
    end: RamAddress,
) -> Result<Assembled> {
    let text = project.read_text(&project.source_path(source)?)?.unwrap_or_default();
    let mut names: HashMap<String, RamAddress> = HashMap::new();
    for function in program.functions() {
        names.insert(function.import().unwrap_or(&function.name).into(), function.address);
    }
    names.extend(project.addresses()?.names);
    for (anchor, note) in project.symbols(game)?.iter() {
        if let (Note::Name(name), Some(address)) = (note, anchor.beside_program(program)) {
            names.insert(name.clone(), address);
        }
    }
    let in_any_case = |name: &str| {
        let mut alike = names.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, address)| address);
        alike.next().filter(|first| alike.all(|other| other == *first))
    };
    let code = assemble(&text, None, end, &|name| names.get(name).or_else(|| in_any_case(name)).map(|it| it.0));
    let code = code.map_err(|(line, why)| error!(ConfigInvalid, "{source} line {line}: {why}").then("Correct it."))?;
    let room = program.room_start().span(MOST_GROWTH);
    for (start, bytes) in code.parts.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let ends = [*start, start.after(bytes.len() - 1)];
        if !ends.iter().all(|it| program.file_offset(*it).is_some()) && !ends.iter().all(|it| room.contains(it)) {
            let error = error!(AddrInvalid, "{source} puts bytes at {start}, which the program's file does not store");
            return Err(error.then("Put new code and data after `.org end`."));
        }
    }
    Ok(code)
}
