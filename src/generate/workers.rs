//! Works through the pending tasks on several threads.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::run::{self, Run};
use super::writer::Writer;
use super::{Outcome, eligible_tasks, is_plan};
use crate::base::lock;
use crate::llm::trace::Span;
use crate::ops::PathReason;
use crate::tasks;

const DEFAULT_WORKERS: usize = 4;
const MAX_WORKERS: usize = 32;
/// Doing a task may bring up another: a digest may call for a review, say.
const MAX_ROUNDS: usize = 20;

/// Does the tasks within `source`, and then those that they bring up, adding to `outcome`.
pub fn do_tasks(run: &Run, source: Option<&str>, mut outcome: Outcome) -> Result<Outcome> {
    let span = run.tracer.span("generate", "chain");
    let workers = worker_count(run);
    let mut tried = BTreeSet::new();
    for _ in 0..MAX_ROUNDS {
        let mut queue = VecDeque::new();
        let mut tasks = run.with_snapshot(|snapshot| eligible_tasks(snapshot, source))?;
        // The plan decides which pages there are to write, so a round ends with it.
        let plan =
            run.with_snapshot(|snapshot| Ok(tasks.iter().position(|it| is_plan(snapshot, it))))?;
        if let Some(index) = plan
            && !tried.contains(&(tasks[index].name(), tasks[index].stamp.clone(), (0, false)))
        {
            tasks.truncate(index + 1);
        }
        for task in tasks {
            let name = task.name();
            if outcome.failed.iter().any(|failure| failure.path == name) {
                continue;
            }
            // A digest comes back for the statements that did not fit, or that came in meanwhile.
            let uncompared = run.with_snapshot(|snapshot| {
                let count = tasks::uncompared(snapshot, &task);
                Ok((count, tasks::only_compares(snapshot, &task)))
            })?;
            let is_new = tried.insert((name.clone(), task.stamp, uncompared));
            if is_new {
                queue.push_back(name);
            }
        }
        if queue.is_empty() || outcome.stopped_by.is_some() {
            break;
        }
        let round = Round {
            run,
            span: &span,
            state: Mutex::new(State { queue, outcome }),
        };
        outcome = round.complete(workers);
    }
    Ok(outcome)
}

fn worker_count(run: &Run) -> usize {
    let default = if run.client.model.is_local() {
        1
    } else {
        DEFAULT_WORKERS
    };
    run::number_from_environment("WIKIC_CONCURRENCY")
        .unwrap_or(default)
        .clamp(1, MAX_WORKERS)
}

/// One pass over the tasks that were pending at its start.
struct Round<'a> {
    run: &'a Run<'a>,
    span: &'a Span<'a>,
    state: Mutex<State>,
}

struct State {
    /// The names of the tasks that no worker has taken yet.
    queue: VecDeque<String>,
    outcome: Outcome,
}

impl Round<'_> {
    fn complete(self, workers: usize) -> Outcome {
        // The first task goes alone, so that a wrong key costs one request, and the other tasks
        // start out knowing the endpoint's quirks.
        if let Some(name) = self.next_task() {
            self.do_task(name);
        }
        std::thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| {
                    while let Some(name) = self.next_task() {
                        self.do_task(name);
                    }
                });
            }
        });
        let state = self.state.into_inner();
        state.unwrap_or_else(PoisonError::into_inner).outcome
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn next_task(&self) -> Option<String> {
        let mut state = self.state();
        if state.outcome.stopped_by.is_some() || self.run.call.progress.is_cancelled() {
            return None;
        }
        state.queue.pop_front()
    }

    fn do_task(&self, name: String) {
        let mut span = self.span.child(&name, "chain");
        let mut writer = Writer::new(self.run, &span);
        let result = writer.perform(&name);

        let mut state = self.state();
        let State { queue, outcome } = &mut *state;
        outcome.changed.extend(writer.changed);
        outcome.dropped.extend(writer.dropped);
        if let Err(error) = &result {
            span.fail(&error.to_string());
        }
        match result {
            Ok(()) => outcome.tasks_done += 1,
            Err(error) if run::ends_run(&error) => {
                outcome.stopped_by.get_or_insert(error);
            }
            Err(error) => outcome.failed.push(PathReason {
                path: name,
                reason: format!("{error:#}"),
            }),
        }

        let ended = outcome.tasks_done + outcome.failed.len();
        let total = ended + queue.len();
        self.run.call.progress.report("writing", ended, total);
    }
}
