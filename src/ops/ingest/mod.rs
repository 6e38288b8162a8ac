//! `ingest`, the only tool that writes. An action plans a change; this module applies it and reports.

mod add;
mod arrange;
mod destination;
mod fix;
mod gather;
mod permission;
mod sync;
pub mod task;
mod write;

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use write::plan as plan_writing;

use super::draft::Unlisted;
use super::{Action, Answer, Call, Ingest, IngestDetails, PathReason, Reply};
use crate::base::change::{Change, FileChange};
use crate::base::text::{count, list};
use crate::base::{RelPath, Silent};
use crate::snapshot::{Snapshot, Workspace};
use crate::store::Conflict;
use crate::tasks;

pub const BUDGET: usize = 2_500;
/// Each conflict means that another writer got through, so a busy wiki needs many.
const MOST_ATTEMPTS: u32 = 200;
const LONGEST_PAUSE_MICROS: u64 = 20_000;
const LISTED_TASKS: usize = 5;

/// What an action would do. Planning writes nothing, so a dry run is a plan that is not applied.
#[derive(Debug, Default)]
pub struct Plan {
    pub change: Change,
    /// What to tell the caller, most important first; a cut falls between items.
    pub report: Vec<String>,
    pub notices: Vec<String>,
    pub skipped: Vec<PathReason>,
    pub failed: Vec<PathReason>,
    /// The report names the tasks after the next one too.
    pub lists_tasks: bool,
    /// The report has like items, none of which is its headline.
    pub is_list: bool,
}

enum Outcome {
    Untouched(Answer<IngestDetails>),
    Applied(Plan),
}

pub fn run(workspace: &Workspace, request: &Ingest, call: &Call) -> Result<Answer<IngestDetails>> {
    let action = match request.action {
        Some(action) => action,
        None if workspace.with(call.progress, |now| Ok(add::is_implied(now, request)))? => {
            Action::Add
        }
        None => {
            ensure!(
                request.content.is_none() && request.page.is_none(),
                "`action` is missing: to save text give `write` or `append`, and to take in a document `add`"
            );
            Action::Sync
        }
    };
    // Fetching and converting may be slow, and need not be repeated.
    let incoming = if action == Action::Add {
        gather::sources(workspace, request, call)?
    } else {
        Default::default()
    };
    if action == Action::Task {
        return workspace.with(call.progress, |now| task::hand_out(now, request));
    }
    apply(workspace, request, call, |now| match action {
        Action::Sync => sync::plan(now, request, false),
        Action::Add => add::plan(now, request, &incoming),
        Action::Write | Action::Edit | Action::Append | Action::Confirm => {
            write::plan(now, action, request, None)
        }
        Action::Move | Action::Merge | Action::Delete => arrange::plan(now, action, request),
        Action::Finish => task::plan_finish(now, request),
        Action::Fix => fix::plan(now),
        Action::Undo => now.store.undo().map(|change| Plan {
            report: vec![format!("Undid: {}", change.summary)],
            change,
            ..Plan::default()
        }),
        Action::Task | Action::Generate => bail!("this action plans no change"),
    })
}

/// A sync that also restores the pointer, and writes `extra` files.
pub fn init(
    workspace: &Workspace,
    dry_run: bool,
    extra: &[(RelPath, String)],
    call: &Call,
) -> Result<Answer<IngestDetails>> {
    let request = Ingest {
        dry_run,
        ..Ingest::default()
    };
    apply(workspace, &request, call, |now| {
        let mut plan = sync::plan(now, &request, true)?;
        for (path, text) in extra {
            match now.store.read(path)? {
                None => drop(plan.change.files.insert(
                    path.clone(),
                    FileChange {
                        before: None,
                        after: Some(text.clone().into()),
                    },
                )),
                Some(old) if old != text.as_bytes() => plan
                    .notices
                    .push(format!("{path} exists, and was left as it is")),
                Some(_) => {}
            }
        }
        Ok(plan)
    })
}

pub fn apply(
    workspace: &Workspace,
    request: &Ingest,
    call: &Call,
    plan: impl Fn(&Snapshot) -> Result<Plan>,
) -> Result<Answer<IngestDetails>> {
    let budget = request.budget.unwrap_or(BUDGET);
    Reply::new(budget, Vec::new())?;
    let (mut attempt, mut unlisted) = (0, None);
    loop {
        let outcome = workspace.with(call.progress, |now| {
            let plan = plan(now)?;
            call.progress.check()?;
            if request.dry_run || plan.change.files.is_empty() {
                return report(now, request, &plan, budget).map(Outcome::Untouched);
            }
            now.store.apply(&plan.change)?;
            Ok(Outcome::Applied(plan))
        });
        attempt += 1;
        match outcome {
            Ok(Outcome::Untouched(answer)) => return Ok(answer),
            // The next task is that of the wiki as it now is.
            Ok(Outcome::Applied(plan)) => {
                return workspace.with(&Silent, |now| report(now, request, &plan, budget));
            }
            Err(error) if error.is::<Conflict>() && attempt < MOST_ATTEMPTS => {
                std::thread::sleep(pause(attempt))
            }
            Err(error) => match error
                .downcast_ref::<Unlisted>()
                .filter(|_| attempt < MOST_ATTEMPTS)
            {
                Some(Unlisted(path)) if unlisted.as_ref() != Some(path) => {
                    unlisted = Some(path.clone())
                }
                _ => return Err(error),
            },
        }
    }
}

/// A random wait, so that two writers that met do not meet again.
fn pause(attempt: u32) -> Duration {
    Duration::from_micros(RandomState::new().hash_one(attempt) % LONGEST_PAUSE_MICROS)
}

fn report(
    snapshot: &Snapshot,
    request: &Ingest,
    plan: &Plan,
    budget: usize,
) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(budget, plan.notices.clone())?;
    let changed: Vec<RelPath> = plan.change.files.keys().cloned().collect();
    let pending = tasks::pending(snapshot);
    let mut next = pending.first().map(|it| task::unshown_id(snapshot, it));
    let later = (plan.lists_tasks && pending.len() > 1).then(|| {
        format!(
            "Tasks, in order: {}",
            list(pending.iter().map(|it| it.name()), LISTED_TASKS)
        )
    });
    let has_refreshed = request
        .task
        .as_deref()
        .is_some_and(|it| it.starts_with("refresh:"));
    let last = match pending.first() {
        Some(task) => format!(
            "{}{} pending. Next: {}; get it with ingest(action=\"task\")",
            if has_refreshed && task.kind != tasks::Kind::Refresh {
                "No refresh is left. "
            } else {
                ""
            },
            count(pending.len(), "task"),
            task.name()
        ),
        None => "No task is pending.".to_owned(),
    };
    let files = match (changed.is_empty(), request.dry_run) {
        (true, _) => "Nothing changed.".to_owned(),
        (false, true) => format!(
            "Dry run: nothing was written. It would change {}",
            list(&changed, 40)
        ),
        (false, false) => format!("Changed {}", list(&changed, 6)),
    };
    let failures = plan
        .failed
        .iter()
        .map(|it| format!("Failed: {}: {}", it.path, it.reason));
    let headlines = usize::from(!plan.is_list);
    let lines: Vec<String> = plan
        .report
        .iter()
        .take(headlines)
        .map(|line| {
            if request.dry_run {
                format!("(dry run) {line}")
            } else {
                line.clone()
            }
        })
        .chain([files])
        .chain(failures)
        .chain(plan.report.iter().skip(headlines).cloned())
        .chain(later)
        .collect();
    let mut with_task = reply.clone();
    let refresh = pending
        .first()
        .filter(|it| it.kind == tasks::Kind::Refresh && task::ends_refresh(snapshot, request));
    if let Some(task) =
        refresh.filter(|_| with_task.try_push_all(&lines) && with_task.room() > BUDGET / 2)
    {
        with_task.push("");
        let (presented, id) = task::present(snapshot, task, pending.len(), None, &with_task)?;
        (reply, next) = (presented, Some(id));
    } else {
        summarise(&lines, &last, &mut reply);
    }
    Ok(reply.finish(IngestDetails {
        changed,
        skipped: plan.skipped.clone(),
        failed: plan.failed.clone(),
        pending: pending.len(),
        task: next,
    }))
}

fn summarise(lines: &[String], last: &str, reply: &mut Reply) {
    reply.ending_with(last, |reply| {
        let shown = lines
            .iter()
            .take_while(|line| reply.room() > 20 && reply.try_push(line))
            .count();
        if shown < lines.len() {
            reply.push(&format!(
                "[{} left out: raise budget]",
                count(lines.len() - shown, "line")
            ));
        }
    });
}

fn required<'a>(value: &'a Option<String>, name: &str, purpose: &str) -> Result<&'a str> {
    value
        .as_deref()
        .filter(|it| !it.trim().is_empty())
        .with_context(|| format!("`{name}` is missing: give {purpose}"))
}
