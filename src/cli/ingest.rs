//! `wikic ingest`.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Output, Shell};
use crate::base::text::{clip, nearest};
use crate::base::{encoding, limits};
use crate::ops::{Action, Ingest, Request};

const EXAMPLES: &str = "\
Examples:
  wikic ingest                                  Bring the saved wiki up to date
  wikic ingest add notes.pdf
  wikic ingest write concepts/retry < text.md
  wikic ingest move concepts/retry concepts/retries --dry-run";

/// An argument that may be given without its flag.
#[derive(Clone, Copy)]
enum Operand {
    Source,
    Page,
    To,
    Task,
}

use Operand::{Page, Source, Task, To};

struct Form {
    name: &'static str,
    action: Action,
    operands: &'static [Operand],
    help: &'static str,
}

const fn form(
    name: &'static str,
    action: Action,
    operands: &'static [Operand],
    help: &'static str,
) -> Form {
    Form {
        name,
        action,
        operands,
        help,
    }
}

const FORMS: [Form; 14] = [
    form(
        "sync",
        Action::Sync,
        &[Source],
        "Save compiled facts and indexes; SOURCE narrows it (the default)",
    ),
    form(
        "add",
        Action::Add,
        &[Source],
        "Copy a file or URL into raw/; without SOURCE, content and --title",
    ),
    form(
        "task",
        Action::Task,
        &[Task],
        "Show the next writing task, or the one named by id or source path",
    ),
    form(
        "write",
        Action::Write,
        &[Page],
        "Create a page or section; replacing one needs --base or --task",
    ),
    form(
        "edit",
        Action::Edit,
        &[Page],
        "Replace the passage --old with the content",
    ),
    form(
        "append",
        Action::Append,
        &[Page],
        "Add the content to a page or section",
    ),
    form(
        "confirm",
        Action::Confirm,
        &[Page],
        "Declare changed statements still true; needs --base or --task",
    ),
    form(
        "finish",
        Action::Finish,
        &[Task],
        "End a task that needs no more writing; the content says why",
    ),
    form(
        "move",
        Action::Move,
        &[Page, To],
        "Rename a page; links follow",
    ),
    form(
        "merge",
        Action::Merge,
        &[Page, To],
        "Fold one page into another; links follow",
    ),
    form(
        "delete",
        Action::Delete,
        &[Page],
        "Delete a page that nothing links to",
    ),
    form("fix", Action::Fix, &[], "Apply lint's safe fixes"),
    form("undo", Action::Undo, &[], "Revert the last change"),
    form(
        "generate",
        Action::Generate,
        &[Source],
        "Have the configured model do the pending tasks",
    ),
];

/// Change the wiki: sync it, add documents, take tasks, write pages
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
    /// Markdown, with footnotes that cite its evidence [default: standard input]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    content: Option<String>,
    /// The passage to replace, or the statement to confirm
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
    /// The date of an added document
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<String>,
    /// Replace a document, write an overlapping page, or delete a linked one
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
        let Self {
            source,
            page,
            content,
            old,
            base,
            task,
            to,
            title,
            date,
            cursor,
            ..
        } = self;
        let Self {
            force,
            dry_run,
            max_total_tokens,
            budget,
            ..
        } = self;
        let texts = Ingest {
            source,
            page,
            content,
            old,
            base,
            task,
            to,
            title,
            date,
            cursor,
            ..Ingest::default()
        };
        let mut request = Ingest {
            force,
            dry_run,
            max_total_tokens,
            budget,
            ..texts
        };
        let mut words = self.words;
        match self.action {
            Some(name) => form_named(&name)?.fill(&mut request, words)?,
            None if words.is_empty() => {}
            None if is_lone_source(&words, shell) => Source.fill(&mut request, words.remove(0))?,
            None => form_named(&words.remove(0))?.fill(&mut request, words)?,
        }
        if request.content.is_none() && takes_content(&request) {
            request.content = piped_content(&request)?;
        }
        shell.output(&Request::Ingest(request))
    }
}

impl Form {
    fn usage(&self) -> String {
        self.operands
            .iter()
            .fold(self.name.to_owned(), |usage, it| {
                format!("{usage} {}", it.name().to_uppercase())
            })
    }

    fn fill(&self, request: &mut Ingest, words: Vec<String>) -> Result<()> {
        if let Some(extra) = words.get(self.operands.len()) {
            let remedy = match self.action {
                Action::Add => "Add one file or folder at a time",
                _ => "Quote a name that has spaces, and give text with --content",
            };
            bail!(
                "`{}` is one argument too many for `wikic ingest {}`. {remedy}",
                clip(extra, 60),
                self.usage()
            );
        }
        request.action = Some(self.action);
        self.operands
            .iter()
            .zip(words)
            .try_for_each(|(operand, word)| operand.fill(request, word))
    }
}

impl Operand {
    fn name(self) -> &'static str {
        match self {
            Source => "source",
            Page => "page",
            To => "to",
            Task => "task",
        }
    }

    fn fill(self, request: &mut Ingest, word: String) -> Result<()> {
        let field = match self {
            Source => &mut request.source,
            Page => &mut request.page,
            To => &mut request.to,
            Task => &mut request.task,
        };
        ensure!(
            field.replace(word).is_none(),
            "the {0} is given twice: leave out --{0}",
            self.name()
        );
        Ok(())
    }
}

fn actions_help() -> String {
    let lines = FORMS
        .iter()
        .map(|form| format!("  {:<16} {}\n", form.usage(), form.help));
    format!("Actions:\n{}", lines.collect::<String>())
}

fn form_named(name: &str) -> Result<&'static Form> {
    FORMS.iter().find(|form| form.name == name).ok_or_else(|| {
        let names = FORMS.map(|form| form.name);
        let guess = nearest(name, names, 1)
            .first()
            .map(|near| format!(" Did you mean `{near}`?"))
            .unwrap_or_default();
        anyhow!(
            "`{}` is not an action.{guess} The actions are {}",
            clip(name, 60),
            names.join(", ")
        )
    })
}

/// A bare word that names no file is more likely a mistyped action.
fn is_lone_source(words: &[String], shell: &Shell) -> bool {
    let [word] = words else { return false };
    let exists =
        || Path::new(word).exists() || shell.root().is_ok_and(|root| root.join(word).exists());
    FORMS.iter().all(|form| form.name != word) && (word.contains(['.', '/', '\\']) || exists())
}

fn takes_content(request: &Ingest) -> bool {
    match request.action {
        Some(Action::Write | Action::Edit | Action::Append | Action::Finish) => true,
        Some(Action::Add) => request.source.is_none(),
        _ => false,
    }
}

/// Empty input is no content, so that a script that forgot it cannot erase a passage.
fn piped_content(request: &Ingest) -> Result<Option<String>> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let most = if request.action == Some(Action::Add) {
        limits::DOCUMENT_BYTES
    } else {
        limits::PAGE_BYTES
    };
    let mut bytes = Vec::new();
    io::stdin()
        .take(most + 1)
        .read_to_end(&mut bytes)
        .context("cannot read standard input: use --content")?;
    ensure!(
        bytes.len() as u64 <= most,
        "standard input is over {} MiB: send it in parts",
        most >> 20
    );
    let mut text = encoding::decode(&bytes)
        .context("standard input is not text: use `wikic ingest add FILE`")?;
    // The line end that `echo` adds is no part of a passage.
    if request.action == Some(Action::Edit)
        && request.old.as_ref().is_some_and(|old| !old.ends_with('\n'))
    {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}
