//! Proposing, checking and saving descriptions of a game's private formats.

use super::disc::format_of;
use super::{App, Family, HeldMemory, Session};
use crate::call::Call;
use crate::contract::Handle;
use crate::contract::wire as w;
use crate::error::{Code, Result, excerpt};
use crate::media::described::Description;
use crate::media::described::survey::{self, Finding};
use crate::media::disc::{Disc, File};
use crate::media::propose::{self, Index, Proposal};
use crate::media::{Blob, LARGEST_UNPACKED};
use crate::project::{descriptions, files};
use crate::text::strings;
use crate::translate::script::Script;
use crate::translate::typeset::Typesetting;

const MOST_LISTED: usize = 12;
const DRAFT: &str = "draft.yaml";
/// How much of a file its table is looked for in, and how much of RAM its unpacked copy may take.
const LARGEST_STUDIED: u64 = 8 << 20;
/// Any byte before a string may pass for its length by chance.
const FEWEST_COUNTED: usize = 2;

impl<F: Family> Handle<w::FormatArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::FormatArgs) -> Result<w::FormatOutput> {
        use w::FormatRequest::*;
        let session = || self.sessions.get(call, &args.session_id);
        let file_name =
            |name: &str| files::plain_name(name.trim_end_matches(".yaml")).map(|name| format!("{name}.yaml"));
        let output = match args.request()? {
            Help => w::FormatOutput { yaml: Some(descriptions::reference(args.name.as_deref())), ..Default::default() },
            Propose { file } => self.propose(call, &*session()?, &file, &args)?,
            Check => {
                let name = args.name.as_deref().map(file_name).transpose()?;
                let draft = args.yaml.as_deref().map(|yaml| (name.as_deref().unwrap_or(DRAFT), yaml));
                self.check(call, &*session()?, draft, args.file.as_deref())?
            }
            Save { name, yaml } => {
                let name = file_name(&name)?;
                let output = self.check(call, &*session()?, Some((&name, &yaml)), args.file.as_deref())?;
                let path = self.project.folder("formats").join(name);
                files::replace(&path, format!("{}\n", yaml.trim_end()).as_bytes())?;
                w::FormatOutput { file_path: Some(path.display().to_string()), ..output }
            }
        };
        Ok(w::FormatOutput { action: args.action, ..output })
    }
}

impl<F: Family> App<F> {
    fn check(
        &self,
        call: &Call,
        session: &Session<F>,
        draft: Option<(&str, &str)>,
        below: Option<&str>,
    ) -> Result<w::FormatOutput> {
        let disc = session.bare_disc()?.with_descriptions(self.project.descriptions(draft)?);
        let all = &disc.descriptions.0[..];
        let wanted = if draft.is_some() { &all[all.len() - 1..] } else { all };
        if wanted.is_empty() {
            bail!(ArgsInvalid, "the project has no descriptions, and no `yaml` was given");
        }
        let mut output = self.check_fonts_and_boxes(call, session, &disc, wanted)?;
        let wanted = &Vec::from_iter(wanted.iter().filter(|it| it.has_layers()));
        if wanted.is_empty() {
            return Ok(output);
        }
        let encoding = |name: Option<&str>| name.map(|name| self.project.encoding(name)).transpose();
        let outcome = survey::survey(
            call,
            &disc,
            wanted,
            below,
            &encoding,
            &mut |Finding { file, count, sample, is_text, unreached }| {
                if let Some(offset) = unreached {
                    output.note.get_or_insert(format!(
                        "{}+0x{offset:X} reads as text that no record leads to: a column may be missing.",
                        file.path
                    ));
                }
                output.count += 1;
                *output.texts.get_or_insert(0) += count.filter(|_| is_text).unwrap_or_default() as u32;
                if output.files.len() < MOST_LISTED {
                    let sample = sample.iter().map(|text| excerpt(text, 60)).collect();
                    let (path, format, size) = (file.path.clone(), format_of(&disc, file), file.size());
                    output.files.push(w::DescribedFile {
                        path,
                        format,
                        size,
                        count: count.map(|it| it as u32),
                        sample,
                    });
                }
            },
        );
        output.truncated = output.count as usize > output.files.len();
        match outcome {
            Err(error) if error.code == Code::Cancelled && call.check_cancelled().is_ok() && output.count > 0 => {
                let note = Some("Time ran out, so not every file was checked; narrow the check with `file`.".into());
                Ok(w::FormatOutput { truncated: true, note, ..output })
            }
            outcome => outcome.map(|()| output),
        }
    }

    /// A font is read whole, and shown if it is all that is checked.
    fn check_fonts_and_boxes(
        &self,
        call: &Call,
        session: &Session<F>,
        disc: &Disc,
        wanted: &[Description],
    ) -> Result<w::FormatOutput> {
        let mut output = w::FormatOutput::default();
        if wanted.iter().all(Description::has_layers_alone) {
            return Ok(output);
        }
        let journal = self.journals.read(call, &self.project, &session.game_id())?.scratch();
        let typesetting = Typesetting::load(call, &self.project, &disc.descriptions, Some(disc), &[])?;
        let is_wanted = |name: &str| wanted.iter().any(|it| it.name() == name);
        let mut add = |path: &str, format: &str, count: usize, sample| {
            output.files.push(w::DescribedFile {
                path: path.into(),
                format: format.into(),
                size: 0,
                count: Some(count as u32),
                sample,
            });
        };
        for font in typesetting.fonts.iter().filter(|font| is_wanted(&font.spec.name)) {
            let shown = (wanted.len() == 1).then(|| self.show_font(call, font, None, 0)).transpose()?;
            add(
                &font.spec.name,
                "font",
                font.font.glyphs.len(),
                shown.into_iter().filter_map(|it| it.characters).collect(),
            );
        }
        let script = Script::load(call, &self.project, &journal)?;
        for text_box in typesetting.boxes.iter().filter(|it| is_wanted(&it.name)) {
            let mut lines = Vec::new();
            for part in &script.parts {
                let mut setter = part.setter(&self.project, &typesetting)?;
                for (_, entry) in part.entries() {
                    lines.extend(
                        setter.rulers(entry)?.text_box.filter(|it| it.name == text_box.name).map(|_| &entry.text),
                    );
                }
            }
            if lines.is_empty() {
                call.notice(format!("No line of the project's sheets is in the box {} yet.", text_box.name));
            }
            add(&text_box.name, "box", lines.len(), lines.iter().take(3).map(|text| excerpt(text, 60)).collect());
        }
        Ok(w::FormatOutput { count: output.files.len() as u32, ..output })
    }

    fn propose(&self, call: &Call, session: &Session<F>, name: &str, args: &w::FormatArgs) -> Result<w::FormatOutput> {
        let disc = session.disc()?;
        let (file, proposals) = match self.unpacked_copy(call, session, args)? {
            Some(copies) => {
                // A built-in guess at its compression may be what is to be corrected.
                let file = disc.find(name)?;
                let guessed = file.packings.last().filter(|packing| packing.is_fill_guessed);
                let packed = guessed.map_or(&file.content, |packing| &packing.packed).bytes()?;
                let found = copies.iter().find_map(|plain| propose::compression(call, &packed, plain).transpose());
                (file, Vec::from_iter(found.transpose()?))
            }
            None => {
                let file = disc.find_unpacked(name)?;
                let proposals = self.propose_layout(call, &disc, &file, args.encoding.as_deref())?;
                (file, proposals)
            }
        };
        let mut first_error = None;
        for Proposal { yaml, covered, mut notes, is_sure } in proposals {
            let named = args.encoding.iter().filter(|_| !yaml.starts_with("encoding:"));
            let encoding = named.map(|name| format!("encoding: {}\n", quoted(name))).collect::<String>();
            let yaml = format!("files: {}\n{encoding}{yaml}", quoted(&globset::escape(file.described_path())));
            match self.check(call, session, Some((DRAFT, &yaml)), Some(file.described_path())) {
                // A program is mostly code, and is never one of many.
                Ok(output) if F::mixes_code_and_text(&file) && args.address.is_none() && args.unpacked.is_none() => {
                    return Ok(w::FormatOutput { yaml: Some(yaml), note: Some(notes.join(" ")), ..output });
                }
                Ok(output) if 2 * covered < file.size() && has_broken_texts(&output) => {}
                Ok(output) => {
                    notes.push(format!(
                        "It accounts for {}% of the file.",
                        100 * covered.min(file.size()) / file.size().max(1)
                    ));
                    notes.extend((!is_sure).then(|| "It may fit by chance: check the samples. If they are broken, the file may be compressed: give `address`.".to_owned()));
                    notes.extend(output.note.clone());
                    notes.push("Widen `files` with * to the others of its kind, and save it.".into());
                    return Ok(w::FormatOutput { yaml: Some(yaml), note: Some(notes.join(" ")), ..output });
                }
                Err(error) if error.code == Code::Cancelled => return Err(error),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let note = match (first_error, args.address.is_some() || args.unpacked.is_some()) {
            (Some(error), _) => format!("What was found does not hold: {}.", error.cause),
            (None, true) => {
                "No known kind of LZSS or deflate turns the file into that copy. Check that it is this file's, \
                             and give its first byte; or read the game's unpacker and describe that."
                    .into()
            }
            (None, false) => {
                "No table of offsets was found. If the file is compressed, give `address`, where RAM has it \
                              unpacked. Bytecode and fonts are described by hand: see action help, for a font with name font."
                    .into()
            }
        };
        Ok(w::FormatOutput { note: Some(note), ..Default::default() })
    }

    /// The likeliest first.
    fn propose_layout(&self, call: &Call, disc: &Disc, file: &File, encoding: Option<&str>) -> Result<Vec<Proposal>> {
        if let Some(opened) = disc.opened(file)? {
            let error = error!(ArgsInvalid, "{} is read already, as {}", file.path, opened.archive.kind());
            return Err(error.then("List its members with the disc tool."));
        }
        let bytes = file.content.read(0, LARGEST_STUDIED)?;
        if F::mixes_code_and_text(file) {
            let named = encoding.unwrap_or("cp437");
            let counted = strings::counted_among_code(&bytes, &self.project.encoding(named)?);
            if counted.len() >= FEWEST_COUNTED && !named.ends_with('$') {
                let covered = counted.iter().map(|at| 1 + u64::from(bytes[*at])).sum();
                let yaml = format!("encoding: {}\ntable: {{length_prefix: u8, scattered: true}}\n", quoted(named));
                let notes = vec!["These have a byte of length, as in Pascal: check the samples, and save it. Another `encoding` finds others.".into()];
                return Ok(vec![Proposal { yaml, covered, notes, is_sure: false }]);
            }
        }
        if F::mixes_code_and_text(file) || file.as_program().is_some() {
            let error = error!(ArgsInvalid, "{} is a program, in whose code any table would fit by chance", file.path);
            return Err(error.then("dump_text gives its strings."));
        }
        let encodings = match encoding {
            Some(name) => vec![self.project.encoding(name)?],
            None => F::USUAL_ENCODINGS.iter().map(|name| self.project.encoding(name)).collect::<Result<_>>()?,
        };
        propose::layouts(call, &bytes, file.size(), &indexes_beside(disc, file)?, &encodings)
    }

    /// What the file may be once it is unpacked. An address need not be the copy's very start.
    fn unpacked_copy(&self, call: &Call, session: &Session<F>, args: &w::FormatArgs) -> Result<Option<Vec<Vec<u8>>>> {
        if let Some(path) = &args.unpacked {
            return Ok(Some(vec![Blob::of_file(&self.project.source_path(path)?)?.read(0, LARGEST_UNPACKED as u64)?]));
        }
        let Some(address) = &args.address else { return Ok(None) };
        let (memory, before) = F::hold(call, session)?.around(address, LARGEST_STUDIED as u32)?;
        let packed = session.disc()?.find(args.file.as_deref().unwrap_or_default())?.content.read(0, 256)?;
        let starts = propose::likely_starts(&packed, &memory, before);
        Ok(Some(starts.into_iter().map(|start| memory[start..].to_vec()).collect()))
    }
}

/// Smaller files of the same name, such as DATA.IDX beside DATA.BIN.
fn indexes_beside(disc: &Disc, file: &File) -> Result<Vec<Index>> {
    let stem = format!("{}.", file.path.rsplit_once('.').map_or(&*file.path, |(stem, _)| stem));
    let smaller = disc.files.iter().filter(|other| other.size() < file.size().min(LARGEST_STUDIED));
    let named = smaller.filter_map(|other| Some((format!("{{name}}.{}", other.path.strip_prefix(&stem)?), other)));
    named.map(|(name, other)| Ok(Index { name, bytes: other.content.read(0, LARGEST_STUDIED)? })).collect()
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn has_broken_texts(output: &w::FormatOutput) -> bool {
    let samples = Vec::from_iter(output.files.iter().filter(|it| it.format == "table").flat_map(|it| &it.sample));
    2 * samples.iter().filter(|text| text.contains('{') && !crate::translate::reads_well(text)).count()
        > samples.len().saturating_sub(1)
}
