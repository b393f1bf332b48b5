//! A whole translation as a card. It is judged by building the agent's project again, and playing the result.

use super::card::Step;
use super::grade::{Log, Verdict};
use super::pages::{Pages, Screen};
use crate::error::Result;
use crate::picture::Picture;
use crate::project::files;
use crate::tools::{Caller, Family};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;

#[derive(Deserialize)]
pub struct Job {
    pub id: String,
    pub task: String,
    game: String,
    /// With GAME for the game to play.
    start: Vec<Step>,
    /// With KEY for the key.
    press: Vec<Step>,
    look: String,
    /// Keys, each with how often it is pressed.
    routes: Vec<Vec<(String, usize)>>,
    #[serde(flatten)]
    screen: Screen,
    wrong: Vec<Mistake>,
}

/// Turns the reference solution into a wrong one, by the JSON text of its calls.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Mistake {
    /// The gate that must catch it.
    fails: String,
    skips: Vec<String>,
    replaces: Vec<(String, String)>,
}

impl Job {
    pub fn of<F: Family>() -> Result<Self> {
        let mut jobs: HashMap<String, Self> = super::card::parse(include_str!("../../../evals/jobs.yaml"))?;
        jobs.remove(F::catalog().family).ok_or_else(|| error!(Internal, "this target has no whole job"))
    }

    /// The reference solution must pass. On the built-in game, each wrong one must also fail its gate.
    pub fn check<F: Family>(&self, seeded: Option<&Path>) -> Result<Verdict> {
        let original = self.play_original::<F>(seeded)?;
        let attempt = |mistake: &Mistake| {
            super::with_server::<F, _>(|client, project, evidence| {
                let descriptions = F::EXAMPLE.lay_out(project, seeded)?;
                let call = &mut |tool: &str, arguments: Value| {
                    let text = json!([tool, arguments]).to_string();
                    if mistake.skips.iter().any(|part| text.contains(part)) {
                        return Ok(Value::Null);
                    }
                    let text =
                        mistake.replaces.iter().fold(arguments.to_string(), |text, (old, new)| text.replace(old, new));
                    client.call(&F::catalog().full_name(tool), serde_json::from_str(&text).unwrap_or_default())
                };
                let outcome = (F::EXAMPLE.translate)(call, &descriptions, drop);
                let mut verdict = self.grade::<F>(&original, project, evidence)?;
                verdict.failures.extend(outcome.err().map(|error| error.to_string()));
                Ok(verdict)
            })
        };
        let mut verdict = attempt(&Mistake::default())?;
        for (number, mistake) in (1..).zip(self.wrong.iter().filter(|_| seeded.is_none())) {
            let failures = attempt(mistake)?.failures;
            if !failures.iter().any(|failure| failure.starts_with(&format!("{}:", mistake.fails))) {
                verdict.failures.push(format!("wrong solution {number} passes `{}` {failures:?}", mistake.fails));
            }
        }
        Ok(verdict)
    }

    pub fn play_original<F: Family>(&self, seeded: Option<&Path>) -> Result<Pages> {
        super::with_server::<F, _>(|client, project, _| {
            F::EXAMPLE.lay_out(project, seeded)?;
            self.play(&mut |tool, arguments| client.call(&F::catalog().full_name(tool), arguments), &self.game)
        })
    }

    pub fn grade<F: Family>(&self, original: &Pages, project: &Path, evidence: &Path) -> Result<Verdict> {
        let log = Log::read(evidence)?;
        let is_build = |line: &&Value| line["arguments"]["action"] == "build" && line.get("error").is_none();
        let Some(build) = log.lines.iter().rfind(is_build) else {
            return Ok(log.verdict(&self.id, vec!["ships: nothing was built".into()]));
        };
        let mut client = super::server::<F>(project, None)?;
        let call: Caller = &mut |tool, arguments| client.call(&F::catalog().full_name(tool), arguments);
        let failures = match self.build_again(call, &build["arguments"]).map(|built| self.play(call, &built)) {
            Ok(Ok(built)) => self.screen.faults(original, &built),
            Ok(Err(error)) => vec![format!("follows: {error}")],
            Err(error) => vec![format!("ships: {error}")],
        };
        Ok(log.verdict(&self.id, failures))
    }

    /// Returns the built game's path.
    fn build_again(&self, call: Caller, as_asked: &Value) -> Result<String> {
        run(call, &self.start, ("GAME", &self.game))?;
        let built = call("patches", json!({"action": "build", "set": as_asked["set"], "name": as_asked["name"]}))?;
        call("session", json!({"action": "stop"}))?;
        let has_patch = built["patch_path"].as_str().is_some_and(|path| Path::new(path).exists());
        let path = built["file_path"].as_str().filter(|_| has_patch);
        path.map(String::from).ok_or_else(|| error!(VerifyMismatch, "the build gave no game or no patch"))
    }

    fn play(&self, call: Caller, game: &str) -> Result<Pages> {
        let mut pages = Pages::new();
        for route in &self.routes {
            run(call, &self.start, ("GAME", game))?;
            let mut seen = vec![self.look(call)?];
            for key in route.iter().flat_map(|(key, times)| std::iter::repeat_n(key, *times)) {
                run(call, &self.press, ("KEY", key))?;
                seen.push(self.look(call)?);
            }
            call("session", json!({"action": "stop"}))?;
            pages.push(seen);
        }
        Ok(pages)
    }

    fn look(&self, call: Caller) -> Result<Picture> {
        let shot = call(&self.look, json!({}))?;
        let path = shot["file_path"].as_str().unwrap_or_default();
        Ok(self.screen.at_true_size(&Picture::from_png(path, &files::read(path.as_ref())?.unwrap_or_default())?.0))
    }
}

fn run(call: Caller, steps: &[Step], (blank, filling): (&str, &str)) -> Result<()> {
    for Step(tool, arguments, _) in steps {
        let mut arguments = arguments.clone();
        let values = arguments.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
        values.filter(|value| *value == blank).for_each(|value| *value = filling.into());
        call(tool, arguments)?;
    }
    Ok(())
}
