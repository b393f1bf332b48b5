//! One HTML page on which a person can read a whole translation. It loads nothing and runs nothing.

use super::check::{Kind, Problem, Verdict};
use super::played::{Played, Row};
use super::script::Script;
use super::typeset::{Setter, Typesetting};
use crate::bytes::to_base64;
use crate::call::Call;
use crate::error::Result;
use crate::picture::Picture;
use crate::project::Project;
use std::collections::{BTreeMap, HashSet};

/// Beyond these, a line has its text alone and a picture its name, so that a browser can still open the page.
const MOST_DRAWN: usize = 1500;
const MOST_PICTURE_BYTES: usize = 48 << 20;
/// A browser lays out so many rows at a time, as they come into view.
const BLOCK: usize = 100;

pub struct Review<'a> {
    pub title: &'a str,
    pub script: &'a Script,
    pub verdict: &'a Verdict,
    pub played: Option<&'a Played<'a>>,
}

/// The name of a picture, and how it looks before and after.
pub type Changed = (String, Picture, Picture);

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn image(picture: &Picture, about: &str) -> Result<String> {
    let (Picture { width, height, .. }, data) = (picture, to_base64(&picture.png()?));
    Ok(format!(
        "<img alt=\"{}\" width={width} style=\"aspect-ratio:{width}/{height}\" src=\"data:image/png;base64,{data}\">",
        escaped(about)
    ))
}

fn section(id: &str, title: &str, headings: [&str; 3], class: &str, rows: &[String]) -> String {
    let blocks: String =
        rows.chunks(BLOCK).map(|rows| format!("<div class=rows>\n{}</div>\n", rows.concat())).collect();
    let headings: String = headings.iter().map(|heading| format!("<div>{heading}</div>")).collect();
    format!(
        "<section><h2 id={id}>{}</h2>\n<div class=\"row heading {class}\">{headings}</div>\n{blocks}</section>\n",
        escaped(title)
    )
}

impl Review<'_> {
    pub fn page(
        &self,
        call: &Call,
        project: &Project,
        typesetting: &Typesetting,
        pictures: impl Iterator<Item = Result<Changed>>,
    ) -> Result<String> {
        let Self { script, verdict, .. } = self;
        let mut setters =
            script.parts.iter().map(|part| part.setter(project, typesetting)).collect::<Result<Vec<_>>>()?;
        let mut by_row: BTreeMap<Row, Vec<&Problem>> = BTreeMap::new();
        verdict
            .problems
            .iter()
            .for_each(|problem| by_row.entry((problem.part, problem.row)).or_default().push(problem));
        let mut drawn = 0;
        let mut line = |row: Row| {
            call.check()?;
            self.line(row, &mut setters[row.0], by_row.get(&row).map_or(&[], Vec::as_slice), &mut drawn)
        };
        let mut seen = HashSet::new();
        let grave = verdict.problems.iter().filter(|it| it.kind != Kind::Untranslated).map(|it| (it.part, it.row));
        let problems = grave.filter(|row| seen.insert(*row)).map(&mut line).collect::<Result<Vec<_>>>()?;
        let headings = ["Line", "Source", "Translation"];
        let mut sections = vec![("problems".into(), format!("Problems ({})", problems.len()), headings, "", problems)];

        let (mut shown, mut size) = (Vec::new(), 0);
        for changed in pictures {
            let (name, before, after) = changed?;
            let both = match size < MOST_PICTURE_BYTES {
                true => format!("<div>{}</div><div>{}</div>", image(&before, "Before")?, image(&after, "After")?),
                false => "<p class=note>Left out, to keep the page small.</p>".into(),
            };
            size += both.len();
            shown.push(format!("<div class=\"row pair\"><small>{}</small>{both}</div>\n", escaped(&name)));
        }
        sections.push((
            "pictures".into(),
            format!("Pictures ({})", shown.len()),
            ["File", "Before", "After"],
            "pair",
            shown,
        ));
        for (index, part) in script.parts.iter().enumerate() {
            let rows = part.rows.iter().map(|row| line((index, *row))).collect::<Result<Vec<_>>>()?;
            let name = part.path.rsplit('/').next().unwrap_or_default();
            sections.push((format!("part{index}"), format!("{name} ({})", rows.len()), headings, "", rows));
        }
        sections.retain(|(.., rows)| !rows.is_empty());
        let links: String =
            sections.iter().map(|(id, title, ..)| format!("<a href=#{id}>{}</a>", escaped(title))).collect();
        let body: String = sections
            .iter()
            .map(|(id, title, headings, class, rows)| section(id, title, *headings, class, rows))
            .collect();
        Ok(format!("{}<nav>{links}</nav>\n{body}</body>\n</html>\n", self.opening(drawn == MOST_DRAWN)))
    }

    fn opening(&self, is_cut: bool) -> String {
        let (title, Verdict { lines, translated, .. }) = (escaped(self.title), self.verdict);
        let counts = self
            .verdict
            .counts()
            .into_iter()
            .map(|(kind, count)| format!("{}: {count}", kind.to_string().replace('_', " ")));
        let played = self.played.map(|played| format!("shown in play: {}", played.shown.len()));
        let cut = is_cut.then(|| format!("only {MOST_DRAWN} lines are drawn in the game's font"));
        let counts = Some(counts.chain(played).chain(cut).collect::<Vec<_>>().join(" · ")).filter(|it| !it.is_empty());
        format!(
            "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>{title}</h1>\n\
             <p><progress max={lines} value={translated}></progress> {}% translated: {translated} of {lines} lines</p>\n<p>{}</p>\n",
            include_str!("review.css"),
            self.verdict.percent(),
            counts.unwrap_or("No problems.".into()),
        )
    }

    fn line(&self, (index, row): Row, setter: &mut Setter, problems: &[&Problem], drawn: &mut usize) -> Result<String> {
        let part = &self.script.parts[index];
        let entry = &part.sheet.entries[row];
        let id = part.sheet.id(entry);
        let is_unseen = self.played.is_some_and(|played| !played.shown.contains(&(index, row)));
        let place = format!("row {}, {}", row + 1, id.rsplit("USRDIR/").next().unwrap_or(&id));
        let about = [&*place, &entry.context, if is_unseen { "never shown in play" } else { "" }];
        let about: String =
            about.iter().filter(|it| !it.is_empty()).map(|it| format!("<small>{}</small>", escaped(it))).collect();
        let mut own = format!("<p>{}</p>", escaped(&entry.translation));
        if entry.is_translated() && *drawn < MOST_DRAWN {
            let rulers = setter.rulers(entry)?;
            let paragraph = rulers.paragraph(entry, part.is_of_journal);
            if let Ok(picture) = rulers.draw(&paragraph, false) {
                own += &image(&picture, "As the game draws it")?;
                *drawn += 1;
            }
        }
        for Problem { kind, detail, .. } in problems {
            let detail = if *kind == Kind::Untranslated { String::new() } else { format!(": {}", escaped(detail)) };
            own += &format!("<p class=problem>{}{detail}</p>", kind.to_string().replace('_', " "));
        }
        own.extend((!entry.notes.is_empty()).then(|| format!("<p class=note>{}</p>", escaped(&entry.notes))));
        let (speaker, source) = (escaped(&entry.speaker), escaped(&entry.text));
        Ok(format!("<div class=row><div><b>{speaker}</b>{about}</div><p>{source}</p><div>{own}</div></div>\n"))
    }
}
