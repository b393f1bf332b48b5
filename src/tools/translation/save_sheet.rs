//! Saving a dump as a sheet, with the translations that the project has for its lines.

use super::dump_text::is_table;
use super::{App, Family};
use crate::call::Call;
use crate::contract::wire as w;
use crate::error::Result;
use crate::patch::{Journal, Sets};
use crate::project::files;
use crate::tools::common::alike;
use crate::translate::script::{self, Part};
use crate::translate::sheet::{Sheet, Update};

impl<F: Family> App<F> {
    /// Returns its path.
    pub(super) fn save_sheet(
        &self,
        (call, journal): (&Call, &Journal),
        mut sheet: Sheet,
        name: &str,
        args: &w::DumpTextArgs,
    ) -> Result<String> {
        let (project, set) = (&self.project, Sets::named(args.set.as_deref()).names().next().cloned());
        sheet.format =
            if args.format == w::DumpTextArgsFormat::Inline { Default::default() } else { alike(args.format)? };
        let name = name.rsplit("DIR/").next().unwrap_or(name).trim_matches('/').chars().take(60).collect::<String>();
        let name =
            [Some(if name.is_empty() { "disc".into() } else { name }), set.clone(), Some(sheet.format.to_string())];
        // A whole file's sheet, or a spreadsheet, is a source that people commit.
        let is_source = args.address.is_none() && args.format != w::DumpTextArgsFormat::Inline || is_table(args);
        let folder = if is_source { project.folder("sheets") } else { project.output_folder("text") };
        let usual = folder.join(files::safe_name(&name.into_iter().flatten().collect::<Vec<_>>().join(".")));
        let named = args.sheet.as_deref().map(|name| script::sheet_path(project, name)).transpose()?;
        let mut replaced = named.map(|path| Sheet::load(project, &path).map(|sheet| (path, sheet))).transpose()?;
        if let Some((path, other)) = replaced.as_ref().filter(|(_, old)| old.file.is_empty() != sheet.file.is_empty()) {
            bail!(
                ArgsInvalid,
                "{} is of {}, and this dump is not",
                path.display(),
                if other.file.is_empty() { "RAM" } else { &other.file }
            );
        }
        let mut others = Vec::new();
        let mut paths = script::sheet_paths(project, journal);
        paths.extend((!paths.contains(&usual)).then(|| usual.clone()));
        for path in paths.into_iter().filter(|path| path.exists()) {
            match Part::load(project, journal, &path) {
                _ if replaced.as_ref().is_some_and(|(own, _)| *own == path) => {}
                Ok(part) if is_source && path == usual && replaced.is_none() && part.sheet.file == sheet.file => {
                    replaced = Some((path, part.sheet))
                }
                Ok(part) => others.extend((part.set == set).then_some(part.sheet)),
                Err(error) => call.notice(format!("A sheet's translations were not taken over: {}.", error.cause)),
            }
        }
        let Update { kept, changed, orphans } =
            sheet.update_from(replaced.as_ref().map(|(_, it)| it), &Vec::from_iter(&others));
        if kept + changed > 0 {
            call.notice(format!("{kept} translations were kept, and {changed} more are marked in old_source, since their source has changed."));
        }
        let path = match replaced {
            Some((path, old)) if orphans == 0 => {
                sheet.format = old.format;
                sheet.save_over(call, project, &path).map(|()| path)?
            }
            replaced => {
                if let Some((path, _)) = replaced {
                    call.notice(format!(
                        "{orphans} translations in {} have no line in this dump, so that sheet is left as it is.",
                        path.display()
                    ));
                }
                let bytes = sheet.to_bytes()?;
                // Its translations may well be longer than its text.
                files::check_readable_size("the dump, once translated,", 3 * bytes.len())?;
                files::write_new(&usual, &bytes)?
            }
        };
        if args.format != w::DumpTextArgsFormat::Inline {
            sheet.remember(project, &path, set)?;
        }
        Ok(path.display().to_string())
    }
}
