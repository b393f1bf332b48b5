//! `emuprobe doctor`: what works here, and how to fix the rest.

use super::{App, Family};
use crate::call::{Call, FOREGROUND};
use crate::error::Result;
use serde_json::Value;

pub struct Doctor<'a, F: Family> {
    pub app: &'a App<F>,
    say: fn(String),
    is_healthy: bool,
}

/// True if nothing failed. Warnings do not count.
pub fn diagnose<F: Family>(app: &App<F>, say: fn(String)) -> bool {
    let (mut doctor, project) = (Doctor { app, say, is_healthy: true }, &app.project);
    doctor.report("project", Ok(project.root.display().to_string()));
    doctor.report("scripts", project.scripts().map(|scripts| format!("{} in the manifest", scripts.len())));
    let tables = project.tables().into_iter().collect::<Result<Vec<_>>>();
    doctor.report("tables", tables.map(|all| format!("{} files", all.len())));
    F::doctor(&mut doctor);
    doctor.is_healthy
}

impl<F: Family> Doctor<'_, F> {
    /// True if the check passed.
    pub fn report(&mut self, subject: &str, outcome: Result<String>) -> bool {
        self.is_healthy &= outcome.is_ok();
        (self.say)(match &outcome {
            Ok(detail) => format!("ok    {subject}: {detail}"),
            Err(error) => format!("FAIL  {subject}: {error}"),
        });
        outcome.is_ok()
    }

    pub fn warn(&self, text: &str) {
        (self.say)(format!("warn  {text}"));
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.app.call(&Call::new(FOREGROUND), &F::catalog().full_name(tool), arguments)
    }

    /// Reports whether a call's result has this value in this field.
    pub fn expect(
        &mut self,
        subject: &str,
        (tool, arguments): (&str, Value),
        (field, value): (&str, Value),
        detail: &str,
    ) {
        let judge = |result: Value| match &result[field] {
            found if *found == value => Ok(detail.to_owned()),
            found => Err(error!(VerifyMismatch, "expected {detail}, and got {found}").then("Try a newer emulator.")),
        };
        self.report(subject, self.call(tool, arguments).and_then(judge));
    }
}
