//! `ingest batch`: several changes as one.
//!
//! Each change is planned as if it came alone, on a snapshot in which those before it are staged.
//! Their plans are joined into one, which the store applies whole or not at all.

use anyhow::{Context, Result, ensure};

use super::{Command, Operation, Plan, Planner, SavedPage, boxed, planner};
use crate::base::limits;
use crate::base::text::{clip, count, list};
use crate::ops::{Action, Call, Ingest};
use crate::snapshot::{Snapshot, Workspace};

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
        matches!(
            &self.command,
            Command::Write(write)
                if matches!(write.operation, Operation::Edit { .. } | Operation::Confirm { .. })
        )
    }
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

fn join(whole: &mut Plan, next: Plan) {
    for earlier in &mut whole.saved {
        if next.change.files.contains_key(&earlier.path) {
            earlier.revision = None;
        }
    }
    for page in next.saved {
        match whole.saved.iter_mut().find(|it| it.path == page.path) {
            Some(earlier) => {
                earlier.revision = page.revision.or(earlier.revision.take());
                earlier.cleared.extend(page.cleared);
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
