//! `ingest task` and `ingest finish`.

use anyhow::{Context, Result, ensure};

use super::{BUDGET, Plan, required};
use crate::base::text::{clip, count};
use crate::compile::log;
use crate::ops::{Answer, Draft, Ingest, IngestDetails, Reply};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

/// The tokens of a refresh task before its material.
const REFRESH_WORDING: usize = 500;

/// A task, and what it showed when it was handed out.
pub struct Grant {
    pub task: Task,
    pub stamp: String,
    pub page_stamp: String,
}

impl Grant {
    /// Fails if the task's material is no longer what its writer saw.
    pub fn of(snapshot: &Snapshot, id: &str) -> Result<Self> {
        let task = tasks::named(snapshot, id)?;
        let stamps = id.rsplit_once('@').and_then(|(_, stamps)| stamps.trim().split_once('.'));
        let (stamp, page_stamp) = stamps.with_context(|| {
            format!(
                "`task` needs the whole id, with its @ part: get it with ingest(action=\"task\", task=\"{}\")",
                task.name()
            )
        })?;
        ensure!(
            task.kind == Kind::Refresh || task.stamp == stamp,
            "the sources of {} have changed since it was handed out, so nothing was written: take the task again, check your text against it, and save with its new id",
            task.name()
        );
        Ok(Self { task, stamp: stamp.to_owned(), page_stamp: page_stamp.to_owned() })
    }
}

pub fn hand_out(snapshot: &Snapshot, request: &Ingest) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(request.budget.unwrap_or(BUDGET), snapshot.notices())?;
    let pending = tasks::pending(snapshot);
    let name = request.task.as_deref().or(request.source.as_deref());
    let kind = name.and_then(Kind::named);
    let named = name.filter(|_| kind.is_none()).map(|name| tasks::named(snapshot, name)).transpose()?;
    let Some(task) = named.as_ref().or(pending.iter().find(|it| kind.is_none_or(|kind| it.kind == kind))) else {
        reply.push(&format!(
            "Nothing to do: no {}task is pending.",
            name.map(|it| format!("{it} ")).unwrap_or_default()
        ));
        return Ok(reply.finish(IngestDetails { pending: pending.len(), ..IngestDetails::default() }));
    };
    let (task, brief) = task.brief(snapshot, reply.room().saturating_sub(REFRESH_WORDING));
    let id = task.id(snapshot);
    reply.push(&format!("# Task {id} ({} pending)", pending.len()));
    if request.cursor.is_none() {
        reply.push(&brief.request);
        reply.push(&format!("Save: {}", brief.calls.replace("{id}", &id)));
        reply.push(&format!("If there is nothing to write: ingest(action=\"finish\", task=\"{id}\", content=\"why\")"));
        let rules = Some(tasks::rules(snapshot)).filter(|_| !matches!(task.kind, Kind::Refresh | Kind::Review));
        rules.into_iter().for_each(|rules| {
            reply.push(&format!("\n## Rules\n{}", crate::base::tokens::prefix(&rules, reply.room() / 4)))
        });
        reply.push("\n## Material");
    }
    reply.push_items(&brief.material, request.cursor.as_deref(), "pieces")?;
    Ok(reply.finish(IngestDetails { pending: pending.len(), task: Some(id), ..IngestDetails::default() }))
}

pub fn plan_finish(snapshot: &Snapshot, request: &Ingest) -> Result<Plan> {
    let id = required(&request.task, "task", "the id of the task to end")?;
    let task = if id.contains('@') { Grant::of(snapshot, id)?.task } else { tasks::named(snapshot, id)? };
    let mut draft = Draft::new(snapshot, format!("finish {}", task.name()));
    let remark = clip(&crate::base::secrets::mask(request.content.as_deref().unwrap_or_default()), 300);
    if !log::finished(&snapshot.project).contains(task.finish_key().as_str()) {
        draft.log_entry(log::Entry {
            verb: "Finished",
            subject: task.name(),
            remark,
            finishes: Some(task.finish_key()),
        });
    }
    let stale = snapshot
        .project
        .pages
        .get(&task.page)
        .filter(|_| task.kind == Kind::Refresh)
        .map_or(0, |file| snapshot.stale_count(file));
    let notices = (stale > 0).then(|| {
        format!("{} on that page stay STALE: only `confirm` or new words clear a mark", count(stale, "statement"))
    });
    Ok(Plan {
        change: draft.into_change()?,
        report: vec![format!("Finished {}.", task.name())],
        notices: notices.into_iter().collect(),
        ..Plan::default()
    })
}
