//! Hands a plan's change to the store, and plans again if another writer came first.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::Result;

use super::{Options, Plan, report, sign};
use crate::ops::draft::Unlisted;
use crate::ops::{Answer, Call, IngestDetails, Reply, approval};
use crate::snapshot::{Snapshot, Workspace};
use crate::store::Conflict;

/// Each conflict means that another writer got through, so a busy wiki needs many attempts.
const MAX_ATTEMPTS: u32 = 200;
const MAX_BACKOFF_MICROS: u64 = 20_000;

enum Outcome {
    /// A dry run, or a plan that changes no file.
    NothingWritten(Answer<IngestDetails>),
    Applied(Plan),
}

pub fn apply(
    workspace: &Workspace,
    options: &Options,
    call: &Call,
    make_plan: impl Fn(&Snapshot) -> Result<Plan>,
) -> Result<Answer<IngestDetails>> {
    // Refuse a budget that is too small before anything is written.
    Reply::new(options.budget, Vec::new())?;
    let outcome = retry_on_conflict(|| {
        workspace.with(call.progress, |snapshot| {
            let mut plan = make_plan(snapshot)?;
            sign::sign(snapshot, &mut plan, call.actor);
            plan.notices.extend(options.notice.clone());
            if call.actor.needs_approval {
                plan = approval::hold(snapshot, plan, call.actor)?;
            }
            call.progress.check()?;
            if options.dry_run || plan.change.files.is_empty() {
                return report::answer(snapshot, &plan, options, call.caller)
                    .map(Outcome::NothingWritten);
            }
            snapshot.store.apply(&plan.change)?;
            Ok(Outcome::Applied(plan))
        })
    })?;
    match outcome {
        Outcome::NothingWritten(answer) => Ok(answer),
        // The answer names the next task, which takes a snapshot that has the change.
        Outcome::Applied(plan) => {
            let written = Vec::from_iter(plan.change.files.keys().cloned());
            workspace.after_writing(&written, |snapshot| {
                report::answer(snapshot, &plan, options, call.caller)
            })
        }
    }
}

fn retry_on_conflict(attempt: impl Fn() -> Result<Outcome>) -> Result<Outcome> {
    let mut last_unlisted = None;
    for number in 1..MAX_ATTEMPTS {
        let error = match attempt() {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        if error.is::<Conflict>() {
            std::thread::sleep(random_backoff(number));
            continue;
        }
        // A page that another writer has just made is in the next snapshot. One that is unlisted
        // twice in a row is ignored, and will stay so.
        match error.downcast_ref::<Unlisted>() {
            Some(Unlisted(path)) if last_unlisted.as_ref() != Some(path) => {
                last_unlisted = Some(path.clone());
            }
            _ => return Err(error),
        }
    }
    attempt()
}

/// Random, so that two writers that collided do not collide again.
fn random_backoff(attempt: u32) -> Duration {
    Duration::from_micros(RandomState::new().hash_one(attempt) % MAX_BACKOFF_MICROS)
}
