//! `ingest task` and `ingest finish`.

use anyhow::Result;

use super::Plan;
use super::task_token::TaskToken;
use crate::base::text::{clip, count};
use crate::base::{RelPath, secrets, tokens};
use crate::compile::log;
use crate::ops::{Answer, Draft, IngestDetails, Reply};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Brief, Kind, Shape, Task};

const MAX_PARALLEL_TASKS: usize = 11;
const MORE_TO_DIGEST: &str = "The reply to the batch brings more of this digest";
/// Most documents are digested in one call with this budget,
const DIGEST_BUDGET: usize = 8_000;
/// which leaves a task this much room at least.
const AMPLE_ROOM: usize = 6_000;

/// A reply that shows a task.
pub struct Presented {
    pub reply: Reply,
    /// It covers as much of the task as the reply shows.
    pub id: String,
    /// Whether even the first piece of material was too long for it.
    pub is_shortened: bool,
}

/// Where a reply starts in a task.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    Instructions,
    /// For a writer who has just done a task like it.
    Material,
    Cursor(&'a str),
}

impl<'a> Start<'a> {
    fn at(cursor: Option<&'a str>) -> Self {
        cursor.map_or(Self::Instructions, Self::Cursor)
    }
}

pub fn hand_out(
    snapshot: &Snapshot,
    name: Option<&str>,
    cursor: Option<&str>,
    budget: usize,
) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(budget, snapshot.notices())?;
    let pending = tasks::pending(snapshot);
    let mut details = IngestDetails {
        pending: pending.len(),
        ..IngestDetails::default()
    };
    let Some(task) = choose(snapshot, &pending, name)? else {
        let name = name.map(|name| format!("{name} ")).unwrap_or_default();
        reply.push(&format!("Nothing to do: no {name}task is pending."));
        return Ok(reply.finish(details));
    };
    if name.is_none() && cursor.is_none() && is_page(snapshot, &task) {
        let others = pending[1..].iter().filter(|other| other.page != task.page);
        let others = others.filter(|other| other.section.is_none() && is_page(snapshot, other));
        let names = Vec::from_iter(others.take(MAX_PARALLEL_TASKS).map(Task::name));
        if !names.is_empty() {
            reply.notice(format!(
                "these can be written at the same time: {}",
                names.join(", ")
            ));
        }
    }
    let presented = present(snapshot, &task, pending.len(), Start::at(cursor), &reply)?;
    details.task = Some(presented.id);
    Ok(presented.reply.finish(details))
}

/// Whether the task is to explain something on a page, which no other task depends on.
fn is_page(snapshot: &Snapshot, task: &Task) -> bool {
    tasks::shape(snapshot, task).is_some_and(|it| !matches!(it, Shape::Plan | Shape::Diagram))
}

/// The next task, the next of the kind `name`, or the task `name`.
fn choose(snapshot: &Snapshot, pending: &[Task], name: Option<&str>) -> Result<Option<Task>> {
    let task = match name {
        None => pending.first().cloned(),
        Some(name) => match Kind::named(name) {
            Some(kind) => pending.iter().find(|task| task.kind == kind).cloned(),
            None => Some(tasks::named(snapshot, name)?),
        },
    };
    match task {
        Some(task) if task.kind == Kind::Refresh && tasks::open_count(snapshot, &task) == 0 => {
            Ok(None)
        }
        task => Ok(task),
    }
}

/// The id of a task that an answer names without showing it. Such an id clears no mark.
pub fn id_without_material(snapshot: &Snapshot, task: &Task) -> String {
    if task.kind == Kind::Refresh {
        tasks::narrowed(snapshot, task, 0).id(snapshot)
    } else {
        task.id(snapshot)
    }
}

/// A copy of `reply` with the task added.
pub fn present(
    snapshot: &Snapshot,
    task: &Task,
    pending: usize,
    start: Start,
    reply: &Reply,
) -> Result<Presented> {
    let room = reply.room();
    let task = tasks::widened(snapshot, task, room);
    let (mut task, mut brief) = task.brief(snapshot, room);
    let is_refresh = task.kind == Kind::Refresh;
    // A refresh is not paged: the next task brings the statements that are left.
    let cursor = match start {
        Start::Cursor(cursor) if !is_refresh => Some(cursor),
        _ => None,
    };
    loop {
        let mut reply = reply.clone();
        let id = task.id(snapshot);
        reply.push(&format!("# Task {id} ({pending} pending)"));
        if matches!(start, Start::Material) {
            // Each digest has its own page, and its own place in time.
            if task.kind == Kind::Digest {
                reply.push(&brief.request);
            }
            reply.push("Do as before, with this id.");
        } else if cursor.is_none() {
            push_instructions(snapshot, &task, &id, &brief, &mut reply);
        }
        let last_line = statements_left_line(snapshot, &task, room);
        let shown = reply.ending_with(&last_line, |reply| {
            reply.push_items(&brief.material, cursor, "pieces")
        })?;
        // Likewise the id of a digest, whose statements follow its text.
        if let Some(narrower) = tasks::with_comparisons(&task, shown.end.saturating_sub(1)) {
            task = narrower;
            continue;
        }
        // The next task brings its other statements, and related pages are not worth a call.
        if task.kind == Kind::Digest && (1..brief.material.len()).contains(&shown.end) {
            brief.material.truncate(shown.end);
            continue;
        }
        let is_shortened = shown.is_empty();
        let shown = shown.len().max(1);
        if !is_refresh || shown >= brief.material.len() {
            return Ok(Presented {
                reply,
                id,
                is_shortened,
            });
        }
        // The id of a refresh clears marks, so it must not cover a statement that the reply had
        // no room for. Try again with fewer.
        brief.material.truncate(shown);
        task = tasks::narrowed(snapshot, &task, shown);
    }
}

/// Empty unless `task` is a refresh or a digest with more to do than its brief shows.
fn statements_left_line(snapshot: &Snapshot, task: &Task, room: usize) -> String {
    if tasks::leaves_more(snapshot, task) {
        if room >= AMPLE_ROOM {
            return format!("[{MORE_TO_DIGEST}]");
        }
        return format!(
            "[{MORE_TO_DIGEST}. To save such calls, give each `add` and `batch` a budget of {DIGEST_BUDGET}]"
        );
    }
    if task.kind != Kind::Refresh {
        return String::new();
    }
    let shown = tasks::shown_statements(snapshot, task);
    match tasks::open_count(snapshot, task).saturating_sub(shown.len()) {
        0 => String::new(),
        left => format!("[{left} more: the next task brings them]"),
    }
}

fn push_instructions(snapshot: &Snapshot, task: &Task, id: &str, brief: &Brief, reply: &mut Reply) {
    reply.push(&brief.request);
    reply.push(&format!("Save: {}", brief.calls.replace("{id}", id)));

    let occasion = if task.kind == Kind::Refresh {
        "To leave them stale"
    } else {
        "If there is nothing to write"
    };
    // The id of a refresh or a digest is long.
    let task_argument = if matches!(task.kind, Kind::Refresh | Kind::Digest) {
        "its id".to_owned()
    } else {
        format!("\"{id}\"")
    };
    let mut how_to_finish =
        format!("{occasion}: ingest(action=\"finish\", task={task_argument}, content=\"why\")");
    if let Some(document) = digested_document(task)
        && document.as_str() != task.subject
    {
        how_to_finish += &format!("; task=\"digest:{document}\" ends all its parts");
    }
    reply.push(&how_to_finish);

    if !matches!(task.kind, Kind::Refresh | Kind::Review) {
        let rules = tasks::rules(snapshot);
        reply.push(&format!(
            "\n## Rules\n{}",
            tokens::prefix(&rules, reply.room() / 4)
        ));
    }
    reply.push("\n## Material");
}

fn digested_document(task: &Task) -> Option<&RelPath> {
    match task.kind {
        Kind::Digest => task.paths.first(),
        _ => None,
    }
}

pub fn plan_finish(snapshot: &Snapshot, id: &str, reason: &str) -> Result<Plan> {
    let task = task_to_finish(snapshot, id)?;
    let mut name = task.name();
    let mut tasks = vec![task.clone()];
    // A document that is named without a part is finished whole.
    if let Some(document) = digested_document(&task)
        && id.trim().trim_start_matches("digest:") == document.as_str()
    {
        name = format!("digest:{document}");
        tasks = tasks::pending(snapshot);
        tasks.retain(|part| part.kind == Kind::Digest && part.paths == task.paths);
    }
    let mut finish_keys = Vec::new();
    let mut uncompared = 0;
    for task in &tasks {
        if task.kind == Kind::Digest {
            let (keys, left) = tasks::keys_to_finish(snapshot, task);
            finish_keys.extend(keys);
            uncompared += left;
        } else {
            finish_keys.extend(task.finish_keys(snapshot));
        }
    }
    let already_finished = log::finished(&snapshot.project);
    finish_keys.retain(|key| !already_finished.contains(key.as_str()));

    let mut draft = Draft::new(snapshot, format!("finish {name}"));
    if !finish_keys.is_empty() {
        draft.log_entry(log::Entry {
            verb: "Finished",
            subject: name.clone(),
            remark: clip(&secrets::mask(reason), 300),
            finishes: finish_keys,
        });
    }

    let mut notices = Vec::new();
    if task.kind == Kind::Refresh {
        let statements = tasks::shown_statements(snapshot, &task);
        let stale = statements.iter().filter(|it| it.checked.status.is_stale());
        let stale = stale.count();
        if stale > 0 {
            notices.push(format!(
                "{} stay STALE: only `confirm` or new words clear a mark",
                count(stale, "statement")
            ));
        }
    }
    let headline = match uncompared {
        0 => format!("Finished {name}."),
        left => format!(
            "{name} is not done: it has yet to show {} to keep or supersede.",
            count(left, "statement")
        ),
    };
    Ok(Plan {
        change: draft.with_upkeep()?.into_change()?,
        headline: Some(headline),
        notices,
        ..Plan::default()
    })
}

/// `id` may be a bare name. The full id of a refresh finishes only the statements that it showed.
fn task_to_finish(snapshot: &Snapshot, id: &str) -> Result<Task> {
    if !id.contains('@') {
        return tasks::named(snapshot, id);
    }
    let token = TaskToken::parse(snapshot, id)?;
    if matches!(token.task.kind, Kind::Digest | Kind::Review) {
        return Ok(token.into_task_as_shown());
    }
    // An id that showed nothing is as good as the task's name.
    if token.task.kind != Kind::Refresh || token.stamp.is_empty() {
        return Ok(token.task);
    }
    Ok(tasks::narrowed(
        snapshot,
        &token.into_task_as_shown(),
        usize::MAX,
    ))
}
