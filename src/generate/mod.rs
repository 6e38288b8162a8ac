//! A model as one more writer.

pub mod ask;
pub mod judge;
mod prompt;
mod recordings;
mod run;
mod vetting;
mod writer;

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::base::text::{count, list};
use crate::base::{RelPath, tokens};
use crate::llm::{Failure, Model};
use crate::ops::{self, Answer, Call, Ingest, IngestDetails, PathReason, Reply, ingest};
use crate::snapshot::{Snapshot, Workspace};
use crate::tasks::{self, Kind, Task};
use crate::trace::Span;
use run::Run;
use writer::{Done, Writer};

const WRITERS: usize = 4;
/// Done tasks may lead to new ones: a digest to a review, say.
const MOST_ROUNDS: usize = 20;

#[derive(Default)]
struct Tally {
    queue: VecDeque<String>,
    done: usize,
    changed: BTreeSet<RelPath>,
    dropped: usize,
    failed: Vec<PathReason>,
    stop: Option<anyhow::Error>,
}

/// The pending tasks within `source` that a model may do. Whether two pages are one subject is left to a person.
fn chosen(snapshot: &Snapshot, source: Option<&str>) -> Result<Vec<Task>> {
    let scope = ops::scope(snapshot, source)?;
    let is_conflict = |task: &Task| {
        snapshot
            .conflicts()
            .iter()
            .any(|it| it.sides.iter().all(|(path, _)| task.paths.contains(path)))
    };
    let all = tasks::pending(snapshot).into_iter().filter(|task| {
        task.paths
            .iter()
            .chain([&task.page])
            .any(|path| path.is_within(&scope))
    });
    Ok(all
        .filter(|task| task.kind != Kind::Review || is_conflict(task))
        .collect())
}

pub fn run(workspace: &Workspace, request: &Ingest, call: &Call) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(request.budget.unwrap_or(ingest::BUDGET), Vec::new())?;
    if request.dry_run {
        return workspace.with(call.progress, |now| estimate(now, request, call, reply));
    }
    let (deadline, mut tally) = (run::deadline(call), Tally::default());
    let transcriber = Model::transcriber()?;
    let run = (transcriber.is_none() || Model::from_environment(call.model)?.is_some())
        .then(|| Run::new(workspace, call, request.max_total_tokens, deadline))
        .transpose()?;
    if let Some(model) = transcriber {
        (tally.changed, tally.failed) =
            recordings::transcribe(workspace, call, request.source.as_deref(), model, deadline)?;
    }
    if let Some(run) = &run {
        tally = work(run, request.source.as_deref(), tally)?;
    }
    let (pending, left) = workspace.with(&crate::base::Silent, |now| {
        Ok((
            tasks::pending(now).len(),
            chosen(now, request.source.as_deref())?.len(),
        ))
    })?;
    match tally.stop {
        Some(error) if matches!(error.downcast_ref(), Some(Failure::Fatal(_))) => {
            return Err(error.context(format!(
                "stopped after {}, which are saved",
                count(tally.done, "task")
            )));
        }
        Some(error) => reply.notice(format!(
            "stopped: {error}. All that is done is saved; call generate again to go on{}",
            if error.is::<run::OutOfTokens>() {
                ", or raise max_total_tokens"
            } else {
                ""
            }
        )),
        None => {}
    }
    reply.push(&format!(
        "Did {}; {} failed, {left} left. {}",
        count(tally.done, "task"),
        tally.failed.len(),
        run.map(|it| it.spent()).unwrap_or_default()
    ));
    reply.push(&if tally.changed.is_empty() {
        "Nothing changed.".to_owned()
    } else {
        format!("Changed {}", list(&tally.changed, 12))
    });
    (tally.dropped > 0).then(|| {
        reply.push(&format!(
            "Dropped {} for want of a real citation.",
            count(tally.dropped, "statement")
        ))
    });
    tally
        .failed
        .iter()
        .for_each(|it| _ = reply.try_push(&format!("Failed: {}: {}", it.path, it.reason)));
    Ok(reply.finish(IngestDetails {
        changed: tally.changed.into_iter().collect(),
        failed: tally.failed,
        pending,
        ..IngestDetails::default()
    }))
}

fn work(run: &Run, source: Option<&str>, tally: Tally) -> Result<Tally> {
    let (span, mut tried, mut tally) =
        (run.tracer.span("generate", "chain"), BTreeSet::new(), tally);
    let usual = if run.client.model.is_local() {
        1
    } else {
        WRITERS
    };
    let writers = std::env::var("WIKIC_CONCURRENCY")
        .ok()
        .and_then(|it| it.parse().ok())
        .unwrap_or(usual)
        .clamp(1, 32);
    for _ in 0..MOST_ROUNDS {
        let has_failed = |task: &Task| tally.failed.iter().any(|it| it.path == task.name());
        let tasks = run
            .workspace
            .with(run.call.progress, |now| chosen(now, source))?;
        tally.queue = tasks
            .iter()
            .filter(|task| !has_failed(task) && tried.insert((task.name(), task.stamp.clone())))
            .map(Task::name)
            .collect();
        if tally.queue.is_empty() || tally.stop.is_some() {
            break;
        }
        let shared = Mutex::new(tally);
        // The first task goes alone: a wrong key then costs one request, and the others learn the endpoint's quirks.
        work_off(run, &span, &shared, 1);
        std::thread::scope(|scope| {
            (0..writers).for_each(|_| _ = scope.spawn(|| work_off(run, &span, &shared, usize::MAX)))
        });
        tally = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
    }
    Ok(tally)
}

fn work_off(run: &Run, parent: &Span, shared: &Mutex<Tally>, most: usize) {
    let tally = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || {
        Some(tally())
            .filter(|it| it.stop.is_none() && !run.call.progress.is_cancelled())?
            .queue
            .pop_front()
    };
    for name in std::iter::from_fn(next).take(most) {
        let mut span = parent.child(&name, "chain");
        let mut writer = Writer {
            run,
            span: &span,
            done: Done::default(),
        };
        let (outcome, Done { changed, dropped }, mut tally) =
            (writer.perform(&name), writer.done, tally());
        tally.changed.extend(changed);
        tally.dropped += dropped;
        match outcome.inspect_err(|error| span.fail(&error.to_string())) {
            Ok(()) => tally.done += 1,
            Err(error) if run::ends_run(&error) => tally.stop = tally.stop.take().or(Some(error)),
            Err(error) => tally.failed.push(PathReason {
                path: name,
                reason: format!("{error:#}"),
            }),
        }
        let ended = tally.done + tally.failed.len();
        run.call
            .progress
            .report("writing", ended, ended + tally.queue.len());
    }
}

fn estimate(
    snapshot: &Snapshot,
    request: &Ingest,
    call: &Call,
    mut reply: Reply,
) -> Result<Answer<IngestDetails>> {
    let tasks = chosen(snapshot, request.source.as_deref())?;
    let cost = |task: &Task| {
        prompt::messages(
            snapshot,
            task,
            task.brief(snapshot, prompt::MATERIAL_TOKENS).1,
            prompt::MATERIAL_TOKENS,
            call,
        )
        .iter()
        .map(|it| tokens::estimate(&it.text))
        .sum::<usize>()
    };
    let costs: Vec<usize> = tasks.iter().map(cost).collect();
    let (total, most_out, cap) = (
        costs.iter().sum::<usize>(),
        tasks.len() * run::output_tokens(),
        request.max_total_tokens.unwrap_or(run::DEFAULT_TOKENS),
    );
    reply.push(&format!(
        "Dry run: nothing was sent. {}: about {total} tokens in, and at most {most_out} out. A run stops at {cap}.",
        count(tasks.len(), "task")
    ));
    reply.push_items(
        &tasks
            .iter()
            .zip(costs)
            .map(|(task, cost)| format!("- {}: {cost}", task.name()))
            .collect::<Vec<_>>(),
        request.cursor.as_deref(),
        "tasks",
    )?;
    Ok(reply.finish(IngestDetails {
        pending: tasks::pending(snapshot).len(),
        ..IngestDetails::default()
    }))
}
