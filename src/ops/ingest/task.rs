//! `ingest task` and `ingest finish`.

use anyhow::{Context, Result, ensure};

use super::{BUDGET, Plan, required};
use crate::base::text::{clip, count};
use crate::base::tokens;
use crate::compile::log;
use crate::ops::{Answer, Draft, Ingest, IngestDetails, Reply};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Brief, Kind, Task};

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
        let stamps = id
            .rsplit_once('@')
            .and_then(|(_, stamps)| stamps.trim().split_once('.'));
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
        Ok(Self {
            task,
            stamp: stamp.to_owned(),
            page_stamp: page_stamp.to_owned(),
        })
    }
}

pub fn hand_out(snapshot: &Snapshot, request: &Ingest) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(request.budget.unwrap_or(BUDGET), snapshot.notices())?;
    let pending = tasks::pending(snapshot);
    let name = request.task.as_deref().or(request.source.as_deref());
    let kind = name.and_then(Kind::named);
    let named = name
        .filter(|_| kind.is_none())
        .map(|name| tasks::named(snapshot, name))
        .transpose()?;
    let task = named.as_ref().or(pending
        .iter()
        .find(|it| kind.is_none_or(|kind| it.kind == kind)));
    let Some(task) =
        task.filter(|it| it.kind != Kind::Refresh || tasks::open_count(snapshot, it) > 0)
    else {
        reply.push(&format!(
            "Nothing to do: no {}task is pending.",
            name.map(|it| format!("{it} ")).unwrap_or_default()
        ));
        return Ok(reply.finish(IngestDetails {
            pending: pending.len(),
            ..IngestDetails::default()
        }));
    };
    let (reply, id) = present(
        snapshot,
        task,
        pending.len(),
        request.cursor.as_deref(),
        &reply,
    )?;
    Ok(reply.finish(IngestDetails {
        pending: pending.len(),
        task: Some(id),
        ..IngestDetails::default()
    }))
}

/// Whether a save has answered all that its refresh showed, so that its writer would now ask for the next.
pub fn ends_refresh(snapshot: &Snapshot, request: &Ingest) -> bool {
    let grant = request
        .task
        .as_deref()
        .filter(|_| !request.dry_run)
        .and_then(|id| Grant::of(snapshot, id).ok());
    grant
        .filter(|it| it.task.kind == Kind::Refresh)
        .is_some_and(|Grant { task, stamp, .. }| {
            tasks::shown_statements(snapshot, &Task { stamp, ..task }).is_empty()
        })
}

/// The id of a task that is only named. That of a refresh clears no mark.
pub fn unshown_id(snapshot: &Snapshot, task: &Task) -> String {
    if task.kind == Kind::Refresh {
        tasks::narrowed(snapshot, task, 0).id(snapshot)
    } else {
        task.id(snapshot)
    }
}

/// `reply` with the task added, and the id of as much of it as that shows.
pub fn present(
    snapshot: &Snapshot,
    task: &Task,
    pending: usize,
    cursor: Option<&str>,
    reply: &Reply,
) -> Result<(Reply, String)> {
    let (mut task, mut brief) = task.brief(snapshot, reply.room());
    let cursor = cursor.filter(|_| task.kind != Kind::Refresh);
    loop {
        let (mut reply, id) = (reply.clone(), task.id(snapshot));
        reply.push(&format!("# Task {id} ({pending} pending)"));
        if cursor.is_none() {
            instruct(snapshot, &task, &brief, &mut reply);
        }
        let open = if task.kind == Kind::Refresh {
            tasks::open_count(snapshot, &task)
        } else {
            0
        };
        let rest = Some(open.saturating_sub(brief.material.len())).filter(|rest| *rest > 0);
        let last =
            rest.map(|rest| format!("[{rest} more: the next task brings them, or raise budget]"));
        let shown = reply.ending_with(&last.unwrap_or_default(), |it| {
            it.push_items(&brief.material, cursor, "pieces")
        })?;
        // The id of a refresh clears marks, so it must not cover a statement that the answer had no room for.
        if task.kind != Kind::Refresh || shown.len().max(1) >= brief.material.len() {
            return Ok((reply, id));
        }
        brief.material.truncate(shown.len().max(1));
        task = tasks::narrowed(snapshot, &task, brief.material.len());
    }
}

fn instruct(snapshot: &Snapshot, task: &Task, brief: &Brief, reply: &mut Reply) {
    let id = task.id(snapshot);
    reply.push(&brief.request);
    reply.push(&format!("Save: {}", brief.calls.replace("{id}", &id)));
    let whole = task
        .paths
        .first()
        .filter(|it| task.kind == Kind::Digest && it.as_str() != task.subject);
    let whole = whole
        .map(|it| format!("; task=\"digest:{it}\" ends all its parts"))
        .unwrap_or_default();
    let case = if task.kind == Kind::Refresh {
        "To leave them stale"
    } else {
        "If there is nothing to write"
    };
    reply.push(&format!(
        "{case}: ingest(action=\"finish\", task=\"{id}\", content=\"why\"){whole}"
    ));
    if !matches!(task.kind, Kind::Refresh | Kind::Review) {
        reply.push(&format!(
            "\n## Rules\n{}",
            tokens::prefix(&tasks::rules(snapshot), reply.room() / 4)
        ));
    }
    reply.push("\n## Material");
}

pub fn plan_finish(snapshot: &Snapshot, request: &Ingest) -> Result<Plan> {
    let id = required(&request.task, "task", "the id of the task to end")?;
    let task = match id
        .contains('@')
        .then(|| Grant::of(snapshot, id))
        .transpose()?
    {
        // An id that showed nothing is as good as the task's name.
        Some(Grant { task, stamp, .. }) if task.kind == Kind::Refresh && !stamp.is_empty() => {
            tasks::narrowed(snapshot, &Task { stamp, ..task }, usize::MAX)
        }
        Some(grant) => grant.task,
        None => tasks::named(snapshot, id)?,
    };
    // A document that is named without a part is ended whole.
    let document = task.paths.first().filter(|_| task.kind == Kind::Digest);
    let (name, ended) =
        match document.filter(|it| id.trim().trim_start_matches("digest:") == it.as_str()) {
            Some(path) => {
                let parts = tasks::pending(snapshot)
                    .into_iter()
                    .filter(|it| it.kind == Kind::Digest && it.paths == task.paths);
                (format!("digest:{path}"), parts.collect())
            }
            None => (task.name(), vec![task.clone()]),
        };
    let mut draft = Draft::new(snapshot, format!("finish {name}"));
    let remark = clip(
        &crate::base::secrets::mask(request.content.as_deref().unwrap_or_default()),
        300,
    );
    let known = log::finished(&snapshot.project);
    let finishes: Vec<String> = ended
        .iter()
        .map(Task::finish_key)
        .filter(|it| !known.contains(it.as_str()))
        .collect();
    if !finishes.is_empty() {
        draft.log_entry(log::Entry {
            verb: "Finished",
            subject: name.clone(),
            remark,
            finishes,
        });
    }
    let stale = snapshot
        .project
        .pages
        .get(&task.page)
        .filter(|_| task.kind == Kind::Refresh)
        .map_or(0, |file| snapshot.stale_count(file));
    let notices = (stale > 0).then(|| {
        format!(
            "{} on that page stay STALE: only `confirm` or new words clear a mark",
            count(stale, "statement")
        )
    });
    Ok(Plan {
        change: draft.into_change()?,
        report: vec![format!("Finished {name}.")],
        notices: notices.into_iter().collect(),
        ..Plan::default()
    })
}
