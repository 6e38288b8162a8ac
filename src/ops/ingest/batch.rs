//! `ingest batch`: several changes as one.
//!
//! Each change is planned as if it came alone, on a snapshot in which those before it are staged.
//! Their plans are joined into one, which the store applies whole or not at all.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::task_token::TaskToken;
use super::{Command, Operation, Plan, Planner, SavedPage, Write, boxed, planner, write};
use crate::authoring::stays_stale;
use crate::base::limits;
use crate::base::text::{clip, count, list};
use crate::ops::{Action, Call, Ingest};
use crate::snapshot::{Snapshot, Workspace};
use crate::tasks::{self, Kind};

pub struct Batch {
    steps: Vec<Step>,
}

struct Step {
    /// What an error of this step starts with.
    failure: String,
    command: Command,
}

impl Batch {
    pub fn parse(workspace: &Workspace, batch: &Ingest, call: &Call) -> Result<Self> {
        let total = batch.changes.len();
        ensure!(
            total > 0,
            "`changes` is missing: give a list of changes, each with its `action` and arguments"
        );
        ensure!(
            total <= limits::BATCH_CHANGES,
            "{total} changes are over the limit of {} for a batch: send them in parts",
            limits::BATCH_CHANGES
        );
        let mut steps = Vec::new();
        for (index, change) in batch.changes.iter().enumerate() {
            let change = with_defaults(change, batch);
            let failure = format!(
                "change {} of {total}{} failed, so none was saved",
                index + 1,
                subject_in_brackets(&change)
            );
            let command = parse_change(workspace, &change, call).context(failure.clone())?;
            steps.push(Step { failure, command });
        }
        Ok(Self { steps })
    }

    pub fn set_author(&mut self, model: &str) {
        for step in &mut self.steps {
            step.command.set_author(model);
        }
    }

    pub(super) fn planner<'a>(
        &'a self,
        workspace: &Workspace,
        dry_run: bool,
        call: &'a Call,
    ) -> Result<Planner<'a>> {
        let mut planners = Vec::new();
        for step in &self.steps {
            let planner = planner(workspace, &step.command, dry_run, call);
            planners.push(planner.context(step.failure.clone())?);
        }
        Ok(boxed(move |snapshot| self.plan(snapshot, &planners, call)))
    }

    fn plan(&self, snapshot: &Snapshot, planners: &[Planner], call: &Call) -> Result<Plan> {
        let mut staged = snapshot.clone();
        let mut whole = Plan {
            headline: Some(format!("Made {}.", count(self.steps.len(), "change"))),
            is_note: true,
            is_batch: true,
            ..Plan::default()
        };
        let mut summaries = Vec::new();
        for (step, planner) in self.steps.iter().zip(planners) {
            call.progress.check()?;
            let mut plan = planner(&staged).context(step.failure.clone())?;
            staged.stage(&plan.change);
            if !plan.change.files.is_empty() {
                push_new(&mut summaries, [plan.change.summary.clone()]);
                // That it was done goes without saying, and a repair has many of these.
                if step.is_small() {
                    plan.headline = None;
                }
            }
            join(&mut whole, plan);
        }
        for page in &mut whole.saved {
            catch_up(page, &staged);
        }
        whole.change.summary = list(summaries, 5);
        Ok(whole)
    }
}

impl Step {
    fn is_small(&self) -> bool {
        match &self.command {
            Command::Write(request) => {
                matches!(
                    request.operation,
                    Operation::Edit { .. } | Operation::Confirm { .. } | Operation::Supersede(_)
                )
            }
            Command::ConfirmShown { .. } | Command::EditShown(_) => true,
            _ => false,
        }
    }
}

/// Confirms, page by page, what a refresh showed and is still open.
pub(super) fn plan_confirm_shown(snapshot: &Snapshot, id: &str) -> Result<Plan> {
    let task = TaskToken::parse(snapshot, id)?.into_task_as_shown();
    ensure!(
        task.kind == Kind::Refresh,
        "`page` is missing: only a refresh can be confirmed without one"
    );
    // Evidence that changed again is not among the shown statements. That must not pass for done.
    let as_shown = snapshot.before_staging().unwrap_or(snapshot);
    ensure!(
        !tasks::shown_statements(as_shown, &task).is_empty(),
        "nothing is open as that `task` showed it, so nothing was confirmed: take the task again"
    );
    let mut pages = BTreeSet::new();
    let mut without_evidence = Vec::new();
    for open in tasks::shown_statements(snapshot, &task) {
        if tasks::has_lost_evidence(snapshot, open.file, &open.checked, |_| true) {
            without_evidence.push(write::not_confirmed(&open.statement().words));
        } else {
            pages.insert(&open.file.path);
        }
    }

    let mut whole = Plan {
        headline: Some(format!(
            "Confirmed what was left on {}.",
            count(pages.len(), "page")
        )),
        details: without_evidence,
        is_batch: true,
        ..Plan::default()
    };
    whole.change.summary = format!("confirm {}", task.name());
    let mut staged = snapshot.clone();
    for page in pages {
        let arguments = Ingest {
            page: Some(page.to_string()),
            task: Some(id.to_owned()),
            ..Ingest::default()
        };
        let request = Write::parse(&arguments, || Operation::confirm(None))?;
        let mut plan = write::plan(&staged, &request)?;
        staged.stage(&plan.change);
        plan.headline = None;
        // They are advice on citations, which this writer did not choose.
        plan.notices.clear();
        join(&mut whole, plan);
    }
    Ok(whole)
}

/// The batch's `task` is that of each change that names none, and so is its `page` with its `base`.
fn with_defaults(change: &Ingest, batch: &Ingest) -> Ingest {
    let mut change = change.clone();
    change.task = change.task.or_else(|| batch.task.clone());
    change.page = change.page.or_else(|| batch.page.clone());
    if batch.page.is_none() || change.page == batch.page {
        change.base = change.base.or_else(|| batch.base.clone());
    }
    change
}

fn parse_change(workspace: &Workspace, change: &Ingest, call: &Call) -> Result<Command> {
    let action = change
        .action
        .context("`action` is missing: give one such as `edit`, `append` or `write`")?;
    ensure!(
        !matches!(
            action,
            Action::Batch | Action::Task | Action::Undo | Action::Generate
        ),
        "that action cannot be part of a batch: call it by itself"
    );
    ensure!(
        !change.dry_run,
        "`dry_run` is for the whole batch: give it beside `changes`"
    );
    Command::parse(workspace, change, call)
}

/// Such as " (concepts/retries)"; empty if the change names nothing.
fn subject_in_brackets(change: &Ingest) -> String {
    let subjects = [&change.source, &change.page, &change.old, &change.title];
    match subjects.into_iter().flatten().next() {
        Some(subject) => format!(" ({})", clip(subject, 60)),
        None => String::new(),
    }
}

pub(super) fn join(whole: &mut Plan, next: Plan) {
    for earlier in &mut whole.saved {
        if next.change.files.contains_key(&earlier.path) {
            earlier.revision = None;
        }
    }
    for page in next.saved {
        // What an earlier change said of a mark is void once this one clears it.
        for words in page.cleared.iter().chain(&page.removed) {
            let (warning, refusal) = (stays_stale(words), write::not_confirmed(words));
            whole.notices.retain(|it| !it.starts_with(&warning));
            whole.details.retain(|it| *it != refusal);
        }
        match whole.saved.iter_mut().find(|it| it.path == page.path) {
            Some(earlier) => {
                earlier.revision = page.revision.or(earlier.revision.take());
                earlier.cleared.extend(page.cleared);
                earlier.removed.extend(page.removed);
                earlier.broken_links.extend(page.broken_links);
            }
            None => whole.saved.push(page),
        }
    }
    whole.change.follow_with(next.change);
    push_new(&mut whole.details, next.headline);
    push_new(&mut whole.details, next.details);
    push_new(&mut whole.notices, next.notices);
    whole.skipped.extend(next.skipped);
    whole.accepted.extend(next.accepted);
    whole.failed.extend(next.failed);
    whole.lists_tasks |= next.lists_tasks;
    whole.is_note &= next.is_note;
}

/// A later change may have moved the page, changed its evidence, or written what it links to.
fn catch_up(page: &mut SavedPage, staged: &Snapshot) {
    let project = &staged.project;
    let Some(file) = project.pages.get(&page.path) else {
        page.still_stale = 0;
        return page.broken_links.clear();
    };
    page.still_stale = staged.stale_count(file);
    page.broken_links.retain(|target| {
        file.page.written_links().any(|link| {
            link.target == *target && staged.links().resolve(project, &file.path, link).is_none()
        })
    });
}

fn push_new(lines: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for line in more {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
}
