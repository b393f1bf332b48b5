//! `emuprobe init`: configuration templates, and the schemas that let an editor check the project's files.

use super::{Options, say};
use crate::error::Result;
use crate::project::{Project, files, schemas, settings};
use std::path::Path;

const TEMPLATES: [(&str, &str); 3] = [
    ("project.yaml", include_str!("../../examples/config/project.yaml")),
    ("addresses.yaml", include_str!("../../examples/config/addresses.yaml")),
    ("scripts.manifest.yaml", include_str!("../../examples/config/scripts.manifest.yaml")),
];

/// Makes a project of this folder, even inside another one.
pub fn run(options: &Options) -> Result<()> {
    let here = settings::variable("PROJECT_ROOT").is_none().then_some(Path::new("."));
    let project = Project::locate(options.project.as_deref().or(here))?;
    for (name, template) in TEMPLATES {
        let path = project.config_file(name);
        let is_there = path.exists();
        if !is_there {
            files::replace(&path, template.as_bytes())?;
        }
        say(format!("{} {}", if is_there { "kept " } else { "wrote" }, path.display()));
    }
    let folder = project.folder("schemas");
    for (name, schema) in schemas::all() {
        files::replace(&folder.join(format!("{name}.schema.json")), schema.as_bytes())?;
    }
    say(format!("Schemas for editors are in {}", folder.display()));
    Ok(())
}
