//! The command line.

mod build;
mod call;
mod eval;
mod host;
mod init;
mod install;

use crate::contract::diff::{self, Class};
use crate::contract::{Catalog, Evidence, Policy, surface};
use crate::error::{Error, Result};
use crate::mcp::client::{Client, own_command};
use crate::project::{Project, files, settings};
use crate::tools::{App, BuildRequest, CheckRequest, Family};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

/// Lets AI agents debug, reverse-engineer and translate PSP games in PPSSPP, and DOS games in DOSBox-X. With no command, serves MCP on stdio.
#[derive(Parser)]
#[command(version)]
struct Cli<Simulator: clap::Args> {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command<Simulator>>,
}

#[derive(clap::Args, Clone, Default)]
struct Options {
    /// The emulator whose tools are served
    #[arg(long, global = true, value_name = "NAME")]
    target: Option<String>,
    /// The project folder [default: PPSSPP_DFX_PROJECT_ROOT, else the nearest with .ppsspp-dfx/, else here]
    #[arg(long, global = true, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Append one JSON line for each call to this file
    #[arg(long, global = true, value_name = "FILE")]
    evidence: Option<PathBuf>,
    #[command(flatten)]
    policy: Policy,
}

#[derive(Subcommand)]
enum Command<Simulator: clap::Args> {
    /// Serve MCP on stdio (the default)
    Serve,
    /// Run one tool. A session started so lasts until it is stopped
    #[command(disable_help_flag = true)]
    Call(call::Arguments),
    /// Build the patched disc and its xdelta from the project, with no emulator
    Build(BuildRequest),
    /// List the lines that are untranslated or do not fit; fails if there are any
    Check(CheckRequest),
    /// Translate the built-in game, from its first line on screen to a patch, as an agent would
    Demo,
    /// Check the configuration and the emulator
    Doctor,
    /// Write configuration templates, and schemas for editors
    Init,
    /// Register the server with the MCP clients on this machine
    Install(install::Arguments),
    /// Print or compare what the server publishes
    #[command(subcommand)]
    Surface(Surface),
    /// Run or grade the agent evaluations
    #[command(subcommand)]
    Eval(eval::Command),
    #[command(hide = true)]
    Host,
    #[command(hide = true)]
    Sim(Simulator),
    #[command(hide = true)]
    Confine { emulator: Vec<std::ffi::OsString> },
}

#[derive(Subcommand)]
enum Surface {
    /// Print the surface as JSON
    Dump,
    /// Classify each change; fails on one that breaks clients or cannot be classified
    Diff { old: PathBuf, new: PathBuf },
}

/// Like `println!`, but a closed pipe is no reason to panic.
fn say(text: impl std::fmt::Display) {
    use std::io::Write;
    _ = writeln!(std::io::stdout(), "{text}");
}

/// `Usual` is the family that is served unless `--target` names `Other`.
pub fn main<Usual: Family, Other: Family, Simulator: clap::Args>(simulate: fn(&Simulator) -> Result<()>) -> ExitCode {
    let families = [Usual::catalog().family, Other::catalog().family];
    let parser = Cli::<Simulator>::command().mut_arg("target", |flag| flag.value_parser(families));
    let Cli { mut options, command } =
        Cli::from_arg_matches(&parser.get_matches()).unwrap_or_else(|error| error.exit());
    start_logging();
    options.target.take_if(|target| *target == families[0]);
    let command = command.unwrap_or(Command::Serve);
    let has_succeeded = match options.target {
        None => run::<Usual, _>(options, command, simulate),
        Some(_) => run::<Other, _>(options, command, simulate).map_err(|error| Other::catalog().in_own_terms(error)),
    };
    match has_succeeded.inspect_err(|error| eprintln!("{error}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn run<F: Family, Simulator: clap::Args>(
    options: Options,
    command: Command<Simulator>,
    simulate: fn(&Simulator) -> Result<()>,
) -> Result<bool> {
    let done = |outcome: Result<()>| outcome.map(|()| true);
    match command {
        Command::Serve => done(options.app::<F>().and_then(|app| crate::mcp::serve(&app))),
        Command::Call(arguments) => done(call::run::<F>(&options, &arguments)),
        Command::Build(request) => done(build::run::<F>(&options, &request)),
        Command::Check(request) => build::check::<F>(&options, &request),
        Command::Demo => done(demo::<F>(&options)),
        Command::Doctor => doctor::<F>(&options),
        Command::Init => done(init::run(&options)),
        Command::Install(arguments) => install::run(&options, &arguments),
        Command::Surface(Surface::Dump) => done(dump_surface(F::catalog(), &options.policy)),
        Command::Surface(Surface::Diff { old, new }) => compare_surfaces(&old, &new),
        Command::Eval(command) => eval::run::<F>(&command),
        Command::Host => done(options.app::<F>().and_then(|app| host::serve(&app, &options))),
        Command::Sim(options) => done(simulate(&options)),
        Command::Confine { emulator } => done(
            crate::platform::enter_private_network(&emulator)
                .map_err(Error::file("launching in a private network".as_ref())),
        ),
    }
}

impl Options {
    fn project(&self) -> Result<Project> {
        Project::locate(self.project.as_deref())
    }

    fn app<F: Family>(&self) -> Result<Arc<App<F>>> {
        let app =
            App::new(self.project()?, self.policy.clone(), self.evidence.as_deref().map(Evidence::open).transpose()?)?;
        let project = app.project.clone();
        std::thread::spawn(move || {
            crate::session::registry::reap();
            project.remove_abandoned_drafts();
        });
        Ok(app)
    }

    /// Tells this family's files and entries from the usual one's, which have no suffix.
    fn suffix(&self) -> String {
        self.target.iter().map(|target| format!("-{target}")).collect()
    }

    /// The flags that give another process these options.
    fn all_flags(&self) -> Result<Vec<String>> {
        let project = ["--project".into(), self.project()?.root.display().to_string()];
        let target = self.target.iter().flat_map(|target| ["--target".into(), target.clone()]);
        Ok(project.into_iter().chain(target).chain(self.flags()).collect())
    }

    /// Those of them that limit or record its calls.
    fn flags(&self) -> Vec<String> {
        let evidence =
            self.evidence.iter().flat_map(std::path::absolute).map(|path| format!("--evidence={}", path.display()));
        self.policy.flags().into_iter().chain(evidence).collect()
    }
}

fn start_logging() {
    use tracing_subscriber::prelude::*;
    let level = settings::variable("LOG_LEVEL")
        .map(|level| level.to_lowercase().replace("warning", "warn").replace("critical", "error"));
    let level = level.and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::INFO);
    let filter =
        tracing_subscriber::filter::Targets::new().with_target("emuprobe", level).with_default(tracing::Level::ERROR);
    let file = settings::variable("LOG_FILE")
        .and_then(|path| std::fs::File::options().create(true).append(true).open(path).ok());
    let writer = match file {
        Some(file) => tracing_subscriber::fmt::writer::BoxMakeWriter::new(Arc::new(file).and(std::io::stderr)),
        None => tracing_subscriber::fmt::writer::BoxMakeWriter::new(std::io::stderr),
    };
    let layer = tracing_subscriber::fmt::layer().log_internal_errors(false).with_writer(writer);
    let layer = if settings::variable("LOG_FORMAT").is_some_and(|format| format == "json") {
        layer.json().boxed()
    } else {
        layer.boxed()
    };
    tracing_subscriber::registry().with(layer.with_filter(filter)).init();
}

/// The demo is a client of a real server, as an agent is. It has a project of its own, to leave the user's alone.
fn demo<F: Family>(options: &Options) -> Result<()> {
    let project = options.project()?;
    let demos = project.output_folder("demo");
    files::create_folder(&demos)?;
    let folder = tempfile::Builder::new().prefix("").tempdir_in(&demos).map_err(Error::file(&demos))?.keep();
    let descriptions = F::EXAMPLE.lay_out(&folder, None)?;
    let flags = Options { project: Some(folder), ..options.clone() }.all_flags()?;
    let mut client = Client::start(own_command()?.args(flags).envs((F::EXAMPLE.emulator)(&project)))?;
    (F::EXAMPLE.translate)(
        &mut |tool, arguments| client.call(&F::catalog().full_name(tool), arguments),
        &descriptions,
        say,
    )
}

fn doctor<F: Family>(options: &Options) -> Result<bool> {
    let app = App::<F>::new(options.project()?, Policy::default(), None)?;
    let is_healthy = crate::tools::diagnose(&app, say);
    app.shut_down();
    Ok(is_healthy)
}

fn dump_surface(catalog: &'static Catalog, policy: &Policy) -> Result<()> {
    policy.check_names(catalog)?;
    say(format!("{:#}", surface::dump(catalog, policy)));
    Ok(())
}

fn compare_surfaces(old: &Path, new: &Path) -> Result<bool> {
    let load = |path: &Path| {
        let dump = serde_json::from_str::<serde_json::Value>(&files::read_text(path)?.unwrap_or_default())
            .ok()
            .filter(|dump| dump["tools"].is_array());
        dump.ok_or_else(|| {
            error!(ConfigInvalid, "{} is missing or is no surface", path.display())
                .then("Make one with `emuprobe surface dump`.")
        })
    };
    let changes = diff::compare(&load(old)?, &load(new)?);
    changes.iter().for_each(say);
    Ok(changes.iter().all(|change| matches!(change.class, Class::Compatible | Class::Wording)))
}
