//! Has a model do the wiki's writing tasks. It saves through the same operations as any other writer.

pub mod ask;
pub mod judge;
mod page;
mod prompt;
mod recordings;
mod run;
mod vetting;
mod workers;
mod writer;

use std::collections::BTreeSet;

use anyhow::Result;

use crate::base::text::{count, list};
use crate::base::{RelPath, Silent, tokens};
use crate::llm::{Failure, Model};
use crate::ops::{self, Answer, Call, Ingest, IngestDetails, PathReason, Reply, ingest};
use crate::snapshot::{Snapshot, Workspace};
use crate::tasks::{self, Kind, Task};
use run::{OutOfTokens, Run};

/// What a run has done so far.
#[derive(Default)]
struct Outcome {
    tasks_done: usize,
    changed: BTreeSet<RelPath>,
    /// A line for each statement, with its page and the reason.
    dropped: Vec<String>,
    failed: Vec<PathReason>,
    /// The error that ended the run early.
    stopped_by: Option<anyhow::Error>,
}

pub fn run(workspace: &Workspace, request: &Ingest, call: &Call) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(request.budget.unwrap_or(ingest::BUDGET), Vec::new())?;
    if request.dry_run {
        return workspace.with(call.progress, |snapshot| {
            estimate(snapshot, request, call, reply)
        });
    }

    let source = request.source.as_deref();
    let deadline = run::deadline(call);
    let transcriber = Model::transcriber()?;
    let only_transcribes = transcriber.is_some() && Model::from_environment(call.model)?.is_none();
    let run = if only_transcribes {
        None
    } else {
        let token_limit = request.max_total_tokens;
        Some(Run::new(workspace, call, token_limit, deadline)?)
    };

    let mut outcome = match transcriber {
        Some(model) => recordings::transcribe(workspace, call, source, model, deadline)?,
        None => Outcome::default(),
    };
    if let Some(run) = &run {
        outcome = workers::do_tasks(run, source, outcome)?;
    }

    let (pending, tasks_left) = workspace.with(&Silent, |snapshot| {
        let tasks_left = eligible_tasks(snapshot, source)?.len();
        Ok((tasks::pending(snapshot).len(), tasks_left))
    })?;
    if let Some(error) = outcome.stopped_by.take() {
        if matches!(error.downcast_ref(), Some(Failure::Fatal(_))) {
            let done = count(outcome.tasks_done, "task");
            return Err(error.context(format!("stopped after {done}, which are saved")));
        }
        reply.notice(stop_notice(&error));
    }
    let usage = run.map(|run| run.usage_summary()).unwrap_or_default();
    outcome.report(tasks_left, &usage, &mut reply);
    Ok(reply.finish(IngestDetails {
        changed: outcome.changed.into_iter().collect(),
        failed: outcome.failed,
        pending,
        ..IngestDetails::default()
    }))
}

/// The pending tasks within `source` that a model may do.
fn eligible_tasks(snapshot: &Snapshot, source: Option<&str>) -> Result<Vec<Task>> {
    let scope = ops::scope(snapshot, source)?;
    let is_in_scope = |task: &Task| {
        task.page.is_within(&scope) || task.paths.iter().any(|path| path.is_within(&scope))
    };
    // A review with no conflict asks whether to merge two pages, which is left to a person.
    let needs_person =
        |task: &Task| task.kind == Kind::Review && task.conflicts(snapshot).next().is_none();

    let mut tasks = tasks::pending(snapshot);
    tasks.retain(|task| is_in_scope(task) && !needs_person(task));
    Ok(tasks)
}

fn is_plan(snapshot: &Snapshot, task: &Task) -> bool {
    task.kind == Kind::Explain && task.page == snapshot.project.layout.plan()
}

fn stop_notice(error: &anyhow::Error) -> String {
    let mut notice =
        format!("stopped: {error}. All that is done is saved; call generate again to go on");
    if error.is::<OutOfTokens>() {
        notice.push_str(", or raise max_total_tokens");
    }
    notice
}

impl Outcome {
    fn report(&self, tasks_left: usize, usage: &str, reply: &mut Reply) {
        let done = count(self.tasks_done, "task");
        let failed = self.failed.len();
        reply.push(&format!(
            "Did {done}; {failed} failed, {tasks_left} left. {usage}"
        ));
        if self.changed.is_empty() {
            reply.push("Nothing changed.");
        } else {
            reply.push(&format!("Changed {}", list(&self.changed, 12)));
        }
        for failure in &self.failed {
            reply.try_push(&format!("Failed: {}: {}", failure.path, failure.reason));
        }
        if !self.dropped.is_empty() {
            let dropped = count(self.dropped.len(), "statement");
            reply.push(&format!("Dropped {dropped} for want of a real citation:"));
        }
        for line in &self.dropped {
            reply.try_push(&format!("- {line}"));
        }
    }
}

/// The answer to a dry run: how many tokens each task would send.
fn estimate(
    snapshot: &Snapshot,
    request: &Ingest,
    call: &Call,
    mut reply: Reply,
) -> Result<Answer<IngestDetails>> {
    let tasks = eligible_tasks(snapshot, request.source.as_deref())?;
    let mut tokens_in = 0;
    let mut lines = Vec::new();
    for task in &tasks {
        let budget = prompt::material_tokens(task.kind);
        let (_, brief) = task.brief(snapshot, budget);
        let cost: usize = prompt::messages(snapshot, task, brief, budget, call)
            .iter()
            .map(|message| tokens::estimate(&message.text))
            .sum();
        tokens_in += cost;
        lines.push(format!("- {}: {cost}", task.name()));
    }

    let tokens_out = tasks.len() * run::max_output_tokens();
    let limit = request.max_total_tokens.unwrap_or(run::DEFAULT_TOKEN_LIMIT);
    reply.push(&format!(
        "Dry run: nothing was sent. {}: about {tokens_in} tokens in, and at most {tokens_out} out. \
         A run stops at {limit}.",
        count(tasks.len(), "task")
    ));
    if tasks.iter().any(|task| is_plan(snapshot, task)) {
        reply.push("The plan's pages, which cost about as much each, will replace the other explain tasks.");
    }
    reply.push_items(&lines, request.cursor.as_deref(), "tasks")?;
    Ok(reply.finish(IngestDetails {
        pending: tasks::pending(snapshot).len(),
        ..IngestDetails::default()
    }))
}
