//! `wikic ingest`.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Output, Shell};
use crate::base::text::{clip, nearest};
use crate::base::{encoding, limits};
use crate::mcp;
use crate::ops::{Action, Ingest, Request};

const EXAMPLES: &str = "\
Examples:
  wikic ingest remember 'Only GET is retried.' --cite src/http.py#Client.fetch
  wikic ingest                                  Bring the saved wiki up to date
  wikic ingest add notes.pdf
  wikic ingest write concepts/retry < text.md
  wikic ingest batch < changes.json
  wikic ingest move concepts/retry concepts/retries --dry-run

A batch is a JSON list. Each change has an action, and that action's options as its keys:
  [{\"action\": \"append\", \"page\": \"concepts/retry\", \"content\": \"Only GET is retried.\"},
   {\"action\": \"supersede\", \"page\": \"concepts/retry\", \"old\": \"Every call\"}]";

/// An argument that may be given without its flag.
#[derive(Clone, Copy)]
enum Operand {
    Fact,
    Source,
    Page,
    To,
    Task,
}

use Operand::{Fact, Page, Source, Task, To};

/// An action as the command line spells it.
struct Subcommand {
    name: &'static str,
    action: Action,
    operands: &'static [Operand],
    help: &'static str,
}

const SUBCOMMANDS: [Subcommand; 19] = [
    Subcommand {
        name: "remember",
        action: Action::Remember,
        operands: &[Fact],
        help: "Save one fact where it belongs, with its evidence as --cite",
    },
    Subcommand {
        name: "sync",
        action: Action::Sync,
        operands: &[Source],
        help: "Save compiled facts and indexes; SOURCE narrows it (the default)",
    },
    Subcommand {
        name: "add",
        action: Action::Add,
        operands: &[Source],
        help: "Copy a file or URL into raw/; without SOURCE, content and --title",
    },
    Subcommand {
        name: "task",
        action: Action::Task,
        operands: &[Task],
        help: "Show the next writing task, or the one named by id or source path",
    },
    Subcommand {
        name: "write",
        action: Action::Write,
        operands: &[Page],
        help: "Create a page or section; replacing one needs --base or --task",
    },
    Subcommand {
        name: "edit",
        action: Action::Edit,
        operands: &[Page],
        help: "Replace the passage --old with the content",
    },
    Subcommand {
        name: "append",
        action: Action::Append,
        operands: &[Page],
        help: "Add the content to a page or section",
    },
    Subcommand {
        name: "confirm",
        action: Action::Confirm,
        operands: &[Page],
        help: "Declare changed statements still true; needs --base or --task",
    },
    Subcommand {
        name: "batch",
        action: Action::Batch,
        operands: &[],
        help: "Make several changes as one; the content is a JSON list of them",
    },
    Subcommand {
        name: "supersede",
        action: Action::Supersede,
        operands: &[Page, Source],
        help: "Make the statement in --old history, overruled by a document or page; --content replaces it",
    },
    Subcommand {
        name: "finish",
        action: Action::Finish,
        operands: &[Task],
        help: "End a task that needs no more writing; the content says why",
    },
    Subcommand {
        name: "move",
        action: Action::Move,
        operands: &[Page, To],
        help: "Rename a page or a document; links and citations follow",
    },
    Subcommand {
        name: "merge",
        action: Action::Merge,
        operands: &[Page, To],
        help: "Fold one page into another; links follow",
    },
    Subcommand {
        name: "delete",
        action: Action::Delete,
        operands: &[Page],
        help: "Delete a page that nothing links to",
    },
    Subcommand {
        name: "fix",
        action: Action::Fix,
        operands: &[],
        help: "Apply lint's safe fixes",
    },
    Subcommand {
        name: "undo",
        action: Action::Undo,
        operands: &[],
        help: "Revert the last change",
    },
    Subcommand {
        name: "generate",
        action: Action::Generate,
        operands: &[Source],
        help: "Have the configured model do the pending tasks",
    },
    Subcommand {
        name: "accept",
        action: Action::Accept,
        operands: &[Page],
        help: "Take in a draft or a conflicted copy; needs the --base that read-page showed",
    },
    Subcommand {
        name: "reject",
        action: Action::Reject,
        operands: &[Page],
        help: "Drop a draft or a conflicted copy; --content says why",
    },
];

/// Change the wiki: remember facts, sync it, add documents, take tasks, write pages
#[derive(clap::Args)]
#[command(after_help = format!("{}\n{EXAMPLES}", actions_help()))]
pub struct Args {
    /// One of the actions below, then its operands. A lone URL or new document means `add`
    #[arg(value_name = "ACTION")]
    words: Vec<String>,
    #[arg(long, hide = true)]
    action: Option<String>,
    /// A file, folder or URL
    #[arg(long)]
    source: Option<String>,
    /// A page, with #section if wanted
    #[arg(long)]
    page: Option<String>,
    /// A fact, or markdown with footnotes that cite its evidence [default: standard input]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    content: Option<String>,
    /// What a remembered fact rests on, such as path#Symbol; may be repeated
    #[arg(long, value_name = "TARGET")]
    cite: Vec<String>,
    /// The passage to replace, or the statement to confirm or supersede
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    old: Option<String>,
    /// The revision that read-page showed
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// The task that this call answers
    #[arg(long)]
    task: Option<String>,
    /// The page to move or merge to
    #[arg(long, value_name = "PAGE")]
    to: Option<String>,
    /// The title of an added document
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The date of an added document, or on which a statement was superseded
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<String>,
    /// Replace a document, save what repeats a page or a statement, or delete a linked one
    #[arg(long)]
    force: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Stop generating after this many tokens
    #[arg(long, value_name = "TOKENS")]
    max_total_tokens: Option<usize>,
    /// The most tokens to print [default: 2500]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Go on where an answer was cut
    #[arg(long)]
    cursor: Option<String>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let mut request = Ingest {
            action: None,
            changes: Vec::new(),
            source: self.source,
            page: self.page,
            content: self.content,
            cite: self.cite,
            old: self.old,
            base: self.base,
            task: self.task,
            to: self.to,
            title: self.title,
            date: self.date,
            force: self.force,
            dry_run: self.dry_run,
            max_total_tokens: self.max_total_tokens,
            budget: self.budget,
            cursor: self.cursor,
        };
        if let Some(name) = &self.action {
            Subcommand::named(name)?.fill(&mut request, &self.words)?;
        } else if let [word] = self.words.as_slice()
            && is_source(word, shell)
        {
            Source.fill(&mut request, word)?;
        } else if let [name, operands @ ..] = self.words.as_slice() {
            Subcommand::named(name)?.fill(&mut request, operands)?;
        }
        if request.content.is_none() && takes_content(&request) {
            request.content = piped_content(&request)?;
        }
        if request.action == Some(Action::Batch)
            && let Some(json) = request.content.take()
        {
            fill_batch(&mut request, json)?;
        }
        shell.output(&Request::Ingest(request))
    }
}

impl Subcommand {
    fn named(name: &str) -> Result<&'static Self> {
        if let Some(subcommand) = SUBCOMMANDS
            .iter()
            .find(|subcommand| subcommand.name == name)
        {
            return Ok(subcommand);
        }
        let names = SUBCOMMANDS.map(|subcommand| subcommand.name);
        let suggestion = match nearest(name, names, 1).first() {
            Some(nearest) => format!(" Did you mean `{nearest}`?"),
            None => String::new(),
        };
        bail!(
            "`{}` is not an action.{suggestion} The actions are {}",
            clip(name, 60),
            names.join(", ")
        )
    }

    /// Such as `move PAGE TO`.
    fn usage(&self) -> String {
        let mut usage = self.name.to_owned();
        for operand in self.operands {
            usage += &format!(" {}", operand.name().to_uppercase());
        }
        usage
    }

    fn fill(&self, request: &mut Ingest, words: &[String]) -> Result<()> {
        if let Some(extra) = words.get(self.operands.len()) {
            let remedy = match self.action {
                Action::Add => "Add one file or folder at a time",
                Action::Remember => "Quote the fact, and give each target its own --cite",
                Action::Batch => {
                    "Give the file as standard input: wikic ingest batch < changes.json"
                }
                _ => "Quote a name that has spaces, and give text with --content",
            };
            bail!(
                "`{}` is one argument too many for `wikic ingest {}`. {remedy}",
                clip(extra, 60),
                self.usage()
            );
        }
        request.action = Some(self.action);
        for (operand, word) in self.operands.iter().zip(words) {
            operand.fill(request, word)?;
        }
        Ok(())
    }
}

impl Operand {
    fn name(self) -> &'static str {
        match self {
            Fact => "content",
            Source => "source",
            Page => "page",
            To => "to",
            Task => "task",
        }
    }

    fn fill(self, request: &mut Ingest, word: &str) -> Result<()> {
        let field = match self {
            Fact => &mut request.content,
            Source => &mut request.source,
            Page => &mut request.page,
            To => &mut request.to,
            Task => &mut request.task,
        };
        ensure!(
            field.is_none(),
            "the {0} is given twice: leave out --{0}",
            self.name()
        );
        *field = Some(word.to_owned());
        Ok(())
    }
}

/// `json` is a list of changes, or the whole call as a task prints it. A flag wins over its key.
fn fill_batch(request: &mut Ingest, json: String) -> Result<()> {
    let call = match serde_json::from_str::<Value>(&json) {
        Ok(Value::Object(call)) if call.get("changes").is_some_and(|it| !it.is_null()) => call,
        _ => {
            request.changes = mcp::tools::changes(&json.into())?;
            return Ok(());
        }
    };
    let Request::Ingest(call) = mcp::tools::request("ingest", call)? else {
        bail!("the content is no call of `ingest`: give a JSON list of changes");
    };
    *request = Ingest {
        action: call.action.or(request.action),
        task: request.task.take().or(call.task),
        page: request.page.take().or(call.page),
        base: request.base.take().or(call.base),
        date: request.date.take().or(call.date),
        budget: request.budget.or(call.budget),
        dry_run: request.dry_run || call.dry_run,
        ..call
    };
    Ok(())
}

fn actions_help() -> String {
    let mut help = "Actions:\n".to_owned();
    for subcommand in &SUBCOMMANDS {
        help += &format!("  {:<16} {}\n", subcommand.usage(), subcommand.help);
    }
    help
}

/// Whether the only word given is a source. One that names no file is more likely a mistyped action.
fn is_source(word: &str, shell: &Shell) -> bool {
    if SUBCOMMANDS.iter().any(|subcommand| subcommand.name == word) {
        return false;
    }
    word.contains(['.', '/', '\\'])
        || Path::new(word).exists()
        || shell.root().is_ok_and(|root| root.join(word).exists())
}

fn takes_content(request: &Ingest) -> bool {
    match request.action {
        Some(Action::Remember | Action::Write | Action::Edit | Action::Append | Action::Finish) => {
            true
        }
        Some(Action::Batch) => true,
        Some(Action::Add) => request.source.is_none(),
        _ => false,
    }
}

/// Empty input is no content, so that a script that forgot it cannot erase a passage.
fn piped_content(request: &Ingest) -> Result<Option<String>> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let max_bytes = if request.action == Some(Action::Add) {
        limits::DOCUMENT_BYTES
    } else {
        limits::PAGE_BYTES
    };
    let mut bytes = Vec::new();
    io::stdin()
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .context("cannot read standard input: use --content")?;
    ensure!(
        bytes.len() as u64 <= max_bytes,
        "standard input is over {} MiB: send it in parts",
        max_bytes >> 20
    );
    let mut text = encoding::decode(&bytes)
        .context("standard input is not text: use `wikic ingest add FILE`")?;
    // The line end that `echo` adds is no part of a passage.
    if request.action == Some(Action::Edit)
        && request.old.as_ref().is_some_and(|old| !old.ends_with('\n'))
    {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    if text.is_empty() {
        return Ok(None);
    }
    Ok(Some(text))
}
