//! The command line. A verb is one file: its `Args`, and a `run` that converts them, calls, and returns an `Output`.

mod ask;
mod completions;
mod debug;
mod doctor;
mod eval;
mod export;
mod github;
mod hook;
mod ingest;
mod init;
mod install;
mod lint;
mod output;
mod progress;
mod query;
mod read_index;
mod read_page;
#[cfg(test)]
mod reference;
mod serve;
mod shell;
mod terminal;
mod token;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::base::secrets;
use crate::snapshot::Location;
use crate::source::{self, Audience, documents};
use output::Output;
use shell::Shell;

const EXAMPLES: &str = "\
Examples:
  wikic read-index                          What is this project, and where do I start?
  wikic query \"how are requests retried?\"   Answer with current file:line references
  wikic init                                Save the wiki in wiki/
  wikic install                             Register the server with your coding agents

Exit codes: 0; 1 when lint finds errors or some sources or references failed; 2 when the call is refused or cannot run.";

/// Compiles a repository and its documents into a markdown wiki, and serves it to coding agents over MCP
#[derive(Parser)]
#[command(name = "wikic", bin_name = "wikic", version, max_term_width = 120, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// The project's folder [default: the nearest above with wikic.toml, a wiki, .obsidian or .git]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        help_heading = "Global options"
    )]
    root: Option<PathBuf>,
    /// The wiki's folder, inside the root [default: wiki]
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        help_heading = "Global options"
    )]
    wiki: Option<String>,
    /// Another repository or wiki to read, as @NAME/path; may be repeated [also: WIKIC_MOUNTS]
    #[arg(
        long,
        global = true,
        value_name = "NAME=DIR",
        help_heading = "Global options"
    )]
    mount: Vec<String>,
    /// The model for generate, ask and --judge [default: WIKIC_MODEL]
    #[arg(
        long,
        global = true,
        value_name = "NAME",
        help_heading = "Global options"
    )]
    model: Option<String>,
    /// Print one JSON object
    #[arg(
        long,
        global = true,
        overrides_with = "json",
        help_heading = "Global options"
    )]
    json: bool,
}

#[derive(Subcommand)]
enum Verb {
    ReadIndex(read_index::Args),
    ReadPage(read_page::Args),
    Query(query::Args),
    Ingest(Box<ingest::Args>),
    Lint(lint::Args),
    Init(init::Args),
    Serve(serve::Args),
    Token(token::Args),
    Install(install::Args),
    Hook(hook::Args),
    Doctor(doctor::Args),
    View(view::Args),
    Export(export::Args),
    Ask(ask::Args),
    Eval(eval::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Debug(debug::Args),
}

impl Verb {
    fn run(self, shell: &Shell) -> Result<Output> {
        match self {
            Self::ReadIndex(args) => args.run(shell),
            Self::ReadPage(args) => args.run(shell),
            Self::Query(args) => args.run(shell),
            Self::Ingest(args) => args.run(shell),
            Self::Lint(args) => args.run(shell),
            Self::Init(args) => args.run(shell),
            Self::Serve(args) => args.run(shell),
            Self::Token(args) => args.run(shell),
            Self::Install(args) => args.run(shell),
            Self::Hook(args) => args.run(shell),
            Self::Doctor(args) => args.run(shell),
            Self::View(args) => args.run(shell),
            Self::Export(args) => args.run(shell),
            Self::Ask(args) => args.run(shell),
            Self::Eval(args) => args.run(shell),
            Self::Completions(args) => args.run(),
            Self::Debug(args) => args.run(shell),
        }
    }
}

pub fn run() -> ExitCode {
    // wikic starts itself with this hidden verb, to convert a document in a process of its own.
    let words: Vec<_> = std::env::args_os().collect();
    if let [_, verb, name] = &words[..]
        && let Some(verb @ (documents::CONVERT_VERB | documents::UNPACK_VERB)) = verb.to_str()
    {
        return documents::run_as_child(verb, &name.to_string_lossy());
    }
    start_logging();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // To a client, an exit code of 2 means that it must refuse the prompt or the tool.
        Err(usage) if hook::is_asked_for(&words) => {
            let _ = usage.print();
            return ExitCode::SUCCESS;
        }
        Err(usage) => return output::print_usage(&usage, asks_for_json()),
    };
    let mounts = match &cli.verb {
        // A hook reads none, and may not fail.
        Verb::Hook(_) => Ok(Vec::new()),
        Verb::Install(_) if !cli.mount.is_empty() => Err(anyhow!(
            "`install` writes into the repository, whose files may add no mount: set WIKIC_MOUNTS, or list them under [mounts] in your own wikic/config.toml"
        )),
        Verb::Serve(args) if args.is_shared() => source::find_mounts(&cli.mount, Audience::Team),
        _ => source::find_mounts(&cli.mount, Audience::User),
    };
    let mounts = match mounts {
        Ok(mounts) => mounts,
        Err(error) => return output::print(Err(error), cli.json),
    };
    let shell = Shell::new(
        Location {
            root: cli.root,
            wiki: cli.wiki,
            mounts,
            is_shared: false,
        },
        cli.model,
    );
    let outcome = cli.verb.run(&shell);
    shell.clear_progress();
    // Freeing a large project takes longer than some commands do, and the process is about to end.
    std::mem::forget(shell);
    output::print(outcome, cli.json)
}

/// For a command line that could not be parsed.
fn asks_for_json() -> bool {
    std::env::args_os()
        .skip(1)
        .take_while(|word| word != "--")
        .any(|word| word == "--json")
}

fn start_logging() {
    let level = std::env::var("WIKIC_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
    // A panic's message may quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{}", terminal::inert(&secrets::mask(&panic.to_string())))
    }));
}
