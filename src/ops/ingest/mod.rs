//! `ingest`, the only tool that writes.
//!
//! Every call goes one way: its arguments become a [`Command`], the command's module makes a
//! [`Plan`], [`apply`] hands the plan's change to the store, and `report` words the answer.

mod add;
mod apply;
mod arrange;
mod batch;
pub(super) mod canvas;
mod command;
mod date;
mod destination;
mod documents;
mod edit_shown;
mod fix;
mod gather;
mod remember;
mod report;
pub(super) mod sign;
mod sync;
mod task;
mod task_token;
mod write;

use anyhow::{Result, bail};

pub use apply::apply;
pub use command::{Command, Content, Operation, Options, Write};

use super::approval::{self, decide};
use super::{Actor, Answer, Call, Draft, Ingest, IngestDetails, PathReason};
use crate::base::RelPath;
use crate::base::change::Change;
use crate::snapshot::{Snapshot, Workspace};

pub const BUDGET: usize = 2_500;

/// What a command would do. Planning writes nothing, so a dry run is a plan that is not applied.
#[derive(Debug, Default)]
pub struct Plan {
    pub change: Change,
    /// The line that opens the answer.
    pub headline: Option<String>,
    /// Further lines, most important first, since the budget may cut the rest.
    pub details: Vec<String>,
    /// The pages whose statements it saves.
    pub saved: Vec<SavedPage>,
    pub notices: Vec<String>,
    pub skipped: Vec<PathReason>,
    pub failed: Vec<PathReason>,
    /// Whether the answer lists several pending tasks, and not only the next.
    pub lists_tasks: bool,
    /// The answer then brings the digest of the first.
    pub adds_documents: bool,
    /// Whoever saves a note is busy with something else, and is offered no task.
    pub is_note: bool,
    /// The answer then sums up what became of each page.
    pub is_batch: bool,
    /// The words of the statements that it accepts, which are not the caller's own.
    pub accepted: Vec<String>,
}

/// How a save leaves a page.
#[derive(Debug)]
pub struct SavedPage {
    pub path: RelPath,
    /// Only for a writer who has seen its whole text.
    pub revision: Option<String>,
    /// The words of the statements whose marks were cleared.
    pub cleared: Vec<String>,
    /// Those of the stale statements that were taken out.
    pub removed: Vec<String>,
    pub still_stale: usize,
    /// The targets of its new links that lead to no page.
    pub broken_links: Vec<String>,
}

/// Makes a command's plan from a snapshot. It is called again if another writer came first.
type Planner<'a> = Box<dyn Fn(&Snapshot) -> Result<Plan> + 'a>;

pub fn run(
    workspace: &Workspace,
    arguments: &Ingest,
    call: &Call,
) -> Result<Answer<IngestDetails>> {
    let command = Command::parse(workspace, arguments, call)?;
    execute(workspace, &command, &Options::from(arguments), call)
}

/// Like [`run`], but a page that is written names `model` as its author.
pub fn run_as_model(
    workspace: &Workspace,
    arguments: &Ingest,
    model: &str,
    call: &Call,
) -> Result<Answer<IngestDetails>> {
    let mut command = Command::parse(workspace, arguments, call)?;
    command.set_author(model);
    let actor = Actor {
        agent: Some(model),
        ..call.actor
    };
    let call = &Call { actor, ..*call };
    execute(workspace, &command, &Options::from(arguments), call)
}

fn execute(
    workspace: &Workspace,
    command: &Command,
    options: &Options,
    call: &Call,
) -> Result<Answer<IngestDetails>> {
    if let Command::Task { name, cursor } = command {
        return workspace.with(call.progress, |snapshot| {
            task::hand_out(snapshot, name.as_deref(), cursor.as_deref(), options.budget)
        });
    }
    let planner = planner(workspace, command, options.dry_run, call)?;
    if let Some(take_turn) = call.actor.take_turn {
        take_turn()?;
    }
    apply(workspace, options, call, planner)
}

fn planner<'a>(
    workspace: &Workspace,
    command: &'a Command,
    dry_run: bool,
    call: &'a Call,
) -> Result<Planner<'a>> {
    Ok(match command {
        Command::Sync { scope } => {
            boxed(move |snapshot| sync::plan(snapshot, scope.as_deref(), dry_run))
        }
        Command::Add(request) => {
            // Fetching and converting may be slow, so a retry does not repeat them.
            let incoming = gather::sources(workspace, request, call)?;
            boxed(move |snapshot| add::plan(snapshot, &incoming, request.force, dry_run))
        }
        Command::Write(request) => boxed(move |snapshot| write::plan(snapshot, request)),
        Command::ConfirmShown { task } => {
            boxed(move |snapshot| batch::plan_confirm_shown(snapshot, task))
        }
        Command::EditShown(request) => boxed(move |snapshot| request.plan(snapshot)),
        Command::Remember(request) => boxed(move |snapshot| remember::plan(snapshot, request)),
        Command::Finish { task, reason } => {
            boxed(move |snapshot| task::plan_finish(snapshot, task, reason))
        }
        Command::Move { page, to } => boxed(move |snapshot| arrange::plan_move(snapshot, page, to)),
        Command::Merge { page, into } => {
            boxed(move |snapshot| arrange::plan_merge(snapshot, page, into))
        }
        Command::Delete { page, force } => {
            boxed(move |snapshot| arrange::plan_delete(snapshot, page, *force))
        }
        Command::Batch(batch) => batch.planner(workspace, dry_run, call)?,
        Command::Accept { draft, base } => {
            boxed(move |snapshot| decide::plan_accept(snapshot, draft, base.as_deref()))
        }
        Command::Reject { draft, reason } => {
            boxed(move |snapshot| decide::plan_reject(snapshot, draft, reason))
        }
        Command::Fix => boxed(fix::plan),
        Command::Undo => boxed(plan_undo),
        Command::Task { .. } => bail!("this action plans no change"),
    })
}

fn boxed<'a>(planner: impl Fn(&Snapshot) -> Result<Plan> + 'a) -> Planner<'a> {
    Box::new(planner)
}

/// A sync that also restores the pointer in AGENTS.md and CLAUDE.md, and creates `extra_files`.
pub fn init(
    workspace: &Workspace,
    dry_run: bool,
    extra_files: &[(RelPath, String)],
    call: &Call,
) -> Result<Answer<IngestDetails>> {
    let options = Options {
        dry_run,
        ..Options::default()
    };
    apply(workspace, &options, call, |snapshot| {
        sync::plan_init(snapshot, extra_files, dry_run)
    })
}

/// What a merge needs of a sync. It starts no wiki, and leaves one of notes as that.
pub fn tidy(workspace: &Workspace, call: &Call) -> Result<Answer<IngestDetails>> {
    apply(workspace, &Options::default(), call, |snapshot| {
        if !snapshot.project.is_saved() {
            return Ok(Plan::default());
        }
        let mut draft = Draft::new(snapshot, "sync");
        draft.compile(&RelPath::root());
        Ok(Plan {
            change: draft.with_upkeep()?.into_change()?,
            ..Plan::default()
        })
    })
}

fn plan_undo(snapshot: &Snapshot) -> Result<Plan> {
    let change = snapshot.store.undo()?;
    approval::ensure_no_draft_is_undone(&snapshot.project.layout, &change)?;
    Ok(Plan {
        headline: Some(format!("Undid: {}", change.summary)),
        change,
        ..Plan::default()
    })
}
