//! The encodings that a name can mean: the built-in ones, and the project's tables.

use super::{FOLDER, Project, files};
use crate::call::notice;
use crate::error::{Code, Result};
use crate::text::{Encoding, Table};
use std::path::Path;
use std::sync::Arc;

const DEEPEST_BASE: usize = 4;

impl Project {
    /// A built-in encoding, or a `.tbl` file by name or path.
    pub fn encoding(&self, name: &str) -> Result<Encoding> {
        // DOS prints strings that end in a dollar sign.
        if let Some(base) = name.strip_suffix('$').filter(|base| Encoding::named(base).is_some()) {
            let table = Table::parse(name, &format!("@base={base}\n/24"), &|base| self.encoding(base))?;
            return Ok(Encoding::Table(Arc::new(table)));
        }
        let encoding = match (Encoding::named(name), self.table_file(name)) {
            (Some(built_in), None) => built_in,
            // Sheets record these names, and mean the built-in one by them.
            (Some(built_in), Some(file)) if built_in.name() == name && built_in.is_of_first_release() => {
                notice(format!("`{name}` is the built-in encoding. For the project's table, give `{file}`."));
                built_in
            }
            (_, file) => self.table(&file.unwrap_or(name.into()), 0)?,
        };
        encoding.doubts().iter().for_each(notice);
        Ok(encoding)
    }

    /// Each of the project's tables, or what is wrong with it.
    pub fn tables(&self) -> Vec<Result<Encoding>> {
        let names = files::names_in(&self.folder("tables")).into_iter().filter(|name| is_table(name));
        names.map(|name| self.load_table(&self.folder("tables").join(&name), &name, 0)).collect()
    }

    /// Windows does not mind a name's case, so neither do we.
    fn table_file(&self, name: &str) -> Option<String> {
        let wanted = with_ending(name);
        let mut names = files::names_in(&self.folder("tables"));
        names.retain(|file| file.eq_ignore_ascii_case(&wanted));
        let is_given = names.contains(&wanted) || self.root.join(&wanted).is_file();
        if is_given { Some(wanted) } else { names.pop() }
    }

    /// `depth` counts the tables that are based on this one.
    fn table(&self, name: &str, depth: usize) -> Result<Encoding> {
        let file = with_ending(name);
        match self.input_path(&file, &self.folder("tables")) {
            Err(error) if error.code == Code::FileError => {
                let standard = Encoding::STANDARD.map(|encoding| encoding.name().to_owned()).join(", ");
                bail!(ArgsInvalid, "`{name}` is none of {standard}, and {FOLDER}/tables has no {file}")
            }
            _ if depth > DEEPEST_BASE => bail!(ConfigInvalid, "{file} is its own base"),
            path => self.load_table(&path?, &file, depth),
        }
    }

    fn load_table(&self, path: &Path, name: &str, depth: usize) -> Result<Encoding> {
        let source = self.read_text(path)?.unwrap_or_default();
        let base = |base: &str| Encoding::named(base).map_or_else(|| self.table(base, depth + 1), Ok);
        Ok(Encoding::Table(Arc::new(Table::parse(name, &source, &base)?)))
    }
}

fn is_table(name: &str) -> bool {
    name.to_lowercase().ends_with(".tbl")
}

fn with_ending(name: &str) -> String {
    if is_table(name) { name.into() } else { format!("{name}.tbl") }
}
