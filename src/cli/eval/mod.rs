//! `emuprobe eval`: tasks for an agent, and gates that judge what it did.

mod card;
mod grade;
mod job;
mod model;
mod pages;

use super::say;
use crate::error::{Error, Result};
use crate::mcp::client::{Client, own_command};
use crate::project::files;
use crate::tools::Family;
use card::Card;
use grade::Verdict;
use job::Job;
use std::path::{Path, PathBuf};

const CARD_TURNS: u32 = 30;
const JOB_TURNS: u32 = 150;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the cards' tasks
    List { cards: Vec<String> },
    /// Prove the gates: each card's reference solution must pass, and its wrong ones fail
    Check {
        #[command(flatten)]
        variant: Variant,
        cards: Vec<String>,
    },
    /// Give the cards to a model
    Run {
        #[command(flatten)]
        model: model::Model,
        #[command(flatten)]
        variant: Variant,
        cards: Vec<String>,
    },
    /// Grade another agent from CARD.jsonl (its --evidence log) and CARD.txt (its answer) or CARD/ (its project) in a folder
    Grade {
        #[command(flatten)]
        variant: Variant,
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Variant {
    /// For the whole job: the game that its `build.py --seed NUMBER FOLDER` wrote
    #[arg(long, value_name = "FOLDER")]
    seeded: Option<PathBuf>,
}

pub fn run<F: Family>(command: &Command) -> Result<bool> {
    let mut verdicts = Vec::new();
    match command {
        Command::List { cards } => {
            let (cards, job) = chosen::<F>(cards)?;
            let tasks =
                cards.iter().map(|card| (&card.id, &card.task)).chain(job.iter().map(|job| (&job.id, &job.task)));
            tasks.for_each(|(id, task)| say(format!("{id}: {task}")));
            return Ok(true);
        }
        Command::Check { variant, cards } => {
            let (cards, job) = chosen::<F>(cards)?;
            for card in cards {
                let [right, wrong] = [&card.solution, &card.wrong].map(|script| {
                    attempt::<F>(&card, |client| card::play(client, &script.calls).map(|()| script.answer.clone()))
                });
                let mut verdict = right?;
                verdict.failures.extend(wrong?.failures.is_empty().then(|| "the wrong solution passes".into()));
                verdicts.push(verdict.reported());
            }
            if let Some(job) = job {
                verdicts.push(job.check::<F>(variant.seeded.as_deref())?.reported());
            }
        }
        Command::Run { model, variant, cards } => {
            let (cards, job) = chosen::<F>(cards)?;
            for card in cards {
                verdicts.push(attempt::<F>(&card, |client| model.solve(client, &card.task, CARD_TURNS))?.reported());
            }
            if let Some(job) = job {
                let original = job.play_original::<F>(variant.seeded.as_deref())?;
                let verdict = with_server::<F, _>(|client, project, evidence| {
                    F::EXAMPLE.lay_out(project, variant.seeded.as_deref())?;
                    model.solve(client, &job.task, JOB_TURNS)?;
                    job.grade::<F>(&original, project, evidence)
                });
                verdicts.push(verdict?.reported());
            }
        }
        Command::Grade { variant, folder } => {
            let (cards, job) = chosen::<F>(&[])?;
            let evidence = |id: &str| folder.join(format!("{id}.jsonl"));
            for card in cards {
                if let Some(answer) = files::read_text(&folder.join(format!("{}.txt", card.id)))? {
                    verdicts.push(grade::grade::<F>(&card, &evidence(&card.id), &answer)?.reported());
                }
            }
            if let Some(job) = job.filter(|job| folder.join(&job.id).is_dir()) {
                let original = job.play_original::<F>(variant.seeded.as_deref())?;
                verdicts.push(job.grade::<F>(&original, &folder.join(&job.id), &evidence(&job.id))?.reported());
            }
        }
    }
    let passed = verdicts.iter().filter(|verdict| verdict.failures.is_empty()).count();
    say(format!("{passed} of {} cards pass ({}%)", verdicts.len(), 100 * passed / verdicts.len().max(1)));
    Ok(passed == verdicts.len() && passed > 0)
}

/// All of the target's if `ids` is empty.
fn chosen<F: Family>(ids: &[String]) -> Result<(Vec<Card>, Option<Job>)> {
    let (mut cards, job) = (card::all(F::catalog().family)?, Job::of::<F>()?);
    if let Some(unknown) = ids.iter().find(|id| job.id != **id && cards.iter().all(|card| card.id != **id)) {
        return Err(error!(ArgsInvalid, "there is no card `{unknown}`").then("See `emuprobe eval list`."));
    }
    let is_chosen = |id: &String| ids.is_empty() || ids.contains(id);
    cards.retain(|card| is_chosen(&card.id));
    Ok((cards, is_chosen(&job.id).then_some(job)))
}

fn server<F: Family>(project: &Path, evidence: Option<&Path>) -> Result<Client> {
    let mut command = own_command()?;
    command.args(["--target", F::catalog().family, "--project"]).arg(project);
    Client::start(command.args(evidence.into_iter().flat_map(|path| [Path::new("--evidence"), path])))
}

/// Gives `work` a server, its empty project, and the path of its evidence log.
fn with_server<F: Family, T>(work: impl FnOnce(&mut Client, &Path, &Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir().map_err(Error::file(&std::env::temp_dir()))?;
    let evidence = folder.path().join("evidence.jsonl");
    work(&mut server::<F>(folder.path(), Some(&evidence))?, folder.path(), &evidence)
}

fn attempt<F: Family>(card: &Card, agent: impl FnOnce(&mut Client) -> Result<String>) -> Result<Verdict> {
    with_server::<F, _>(|client, _, evidence| grade::grade::<F>(card, evidence, &agent(client)?))
}
