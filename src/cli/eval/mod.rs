//! `emuprobe eval`: tasks for an agent, and gates that judge what it did.

mod card;
mod grade;
mod model;

use super::say;
use crate::error::{Error, Result};
use crate::mcp::client::{Client, own_command};
use card::Card;
use grade::Verdict;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the cards' tasks
    List { cards: Vec<String> },
    /// Prove the gates: each card's reference solution must pass, and its wrong one fail
    Check { cards: Vec<String> },
    /// Give the cards to a model
    Run {
        #[command(flatten)]
        model: model::Model,
        cards: Vec<String>,
    },
    /// Grade another agent from CARD.jsonl (its --evidence log) and CARD.txt (its answer) in a folder
    Grade { folder: PathBuf },
}

pub fn run(command: &Command) -> Result<bool> {
    let mut verdicts = Vec::new();
    match command {
        Command::List { cards } => {
            return card::chosen(cards)
                .map(|cards| cards.iter().for_each(|card| say(format!("{}: {}", card.id, card.task))))
                .map(|()| true);
        }
        Command::Check { cards } => {
            for card in card::chosen(cards)? {
                let [right, wrong] = [&card.solution, &card.wrong].map(|script| {
                    attempt(&card, |client| card::play(client, &script.calls).map(|()| script.answer.clone()))
                });
                let mut verdict = right?;
                verdict.failures.extend(wrong?.failures.is_empty().then(|| "the wrong solution passes".into()));
                verdicts.push(verdict.reported());
            }
        }
        Command::Run { model, cards } => {
            for card in card::chosen(cards)? {
                verdicts.push(attempt(&card, |client| model.solve(client, &card.task))?.reported());
            }
        }
        Command::Grade { folder } => {
            for card in card::chosen(&[])? {
                if let Some(answer) = crate::project::files::read_text(&folder.join(format!("{}.txt", card.id)))? {
                    verdicts.push(grade::grade(&card, &folder.join(format!("{}.jsonl", card.id)), &answer)?.reported());
                }
            }
        }
    }
    let passed = verdicts.iter().filter(|verdict| verdict.failures.is_empty()).count();
    say(format!("{passed} of {} cards pass ({}%)", verdicts.len(), 100 * passed / verdicts.len().max(1)));
    Ok(passed == verdicts.len() && passed > 0)
}

/// Gives `work` a server in an empty project, and the path of its evidence log.
fn with_server<T>(work: impl FnOnce(&mut Client, &Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir().map_err(Error::file(&std::env::temp_dir()))?;
    let evidence = folder.path().join("evidence.jsonl");
    work(
        &mut Client::start(own_command()?.arg("--project").arg(folder.path()).arg("--evidence").arg(&evidence))?,
        &evidence,
    )
}

fn attempt(card: &Card, agent: impl FnOnce(&mut Client) -> Result<String>) -> Result<Verdict> {
    with_server(|client, evidence| grade::grade(card, evidence, &agent(client)?))
}
