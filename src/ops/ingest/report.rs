//! Words the answer to a plan: what changed, and which task comes next.

use anyhow::Result;

use super::task_token::TaskToken;
use super::{BUDGET, Options, Plan, SavedPage, task};
use crate::base::text::{clip, count, list};
use crate::ops::{Answer, Caller, IngestDetails, Reply};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

const LISTED_TASKS: usize = 5;
/// More statements than this are only counted: their writer has just seen them.
const MAX_QUOTED: usize = 2;
/// Kept free for the line that says how many lines were left out.
const CUT_LINE_TOKENS: usize = 20;

pub fn answer(
    snapshot: &Snapshot,
    plan: &Plan,
    options: &Options,
    caller: Caller,
) -> Result<Answer<IngestDetails>> {
    let mut reply = Reply::new(options.budget, notices(plan))?;
    // Finding the tasks costs as much as saving a note, whose text names none. A chat sees only the text.
    let pending = if plan.is_note && caller == Caller::Chat && options.current_task.is_none() {
        Vec::new()
    } else {
        tasks_to_offer(snapshot, plan, options)
    };
    let lines = lines(snapshot, plan, &pending, options.dry_run);
    let details = |next_task| IngestDetails {
        changed: plan.change.files.keys().cloned().collect(),
        skipped: plan.skipped.clone(),
        failed: plan.failed.clone(),
        pending: pending.len(),
        task: next_task,
    };

    // A writer who has just completed a refresh or a digest would ask for the next one, so save them the call.
    if let Some(next) = pending.first()
        && ((next.kind == Kind::Refresh && has_completed_refresh(snapshot, options))
            || (next.kind == Kind::Digest && is_batch_of_digest(plan, options)))
    {
        let mut with_task = reply.clone();
        let needed = match next.kind {
            // A document's text is of no use if it is cut.
            Kind::Digest => BUDGET * 3 / 4,
            _ => BUDGET / 2,
        };
        if with_task.try_push_all(&lines) && with_task.room() > needed {
            with_task.push("");
            let presented = task::present(
                snapshot,
                next,
                pending.len(),
                task::Start::Material,
                &with_task,
            )?;
            return Ok(presented.reply.finish(details(Some(presented.id))));
        }
    }

    // A new document comes with its digest, unless an older one should be digested before it.
    if let Some(next) = pending.iter().find(|task| task.kind == Kind::Digest)
        && plan.adds_documents
        && !options.dry_run
        && plan.change.files.contains_key(&next.paths[0])
    {
        let mut with_task = reply.clone();
        if with_task.try_push_all(&lines) && with_task.try_push("") {
            let start = task::Start::Instructions;
            let presented = task::present(snapshot, next, pending.len(), start, &with_task)?;
            if !presented.is_shortened {
                return Ok(presented.reply.finish(details(Some(presented.id))));
            }
        }
    }

    if plan.is_note || (pending.is_empty() && snapshot.project.is_notes_only()) {
        push_lines(&mut reply, &lines);
    } else {
        reply.ending_with(&next_task_line(&pending, options), |reply| {
            push_lines(reply, &lines)
        });
    }
    let next_task = pending
        .first()
        .map(|next| task::id_without_material(snapshot, next));
    Ok(reply.finish(details(next_task)))
}

/// Whoever keeps only notes is not asked to explain the project, unless they have taken such a task.
fn tasks_to_offer(snapshot: &Snapshot, plan: &Plan, options: &Options) -> Vec<Task> {
    let project = &snapshot.project;
    let is_notes_only = project.is_notes_only() || (plan.is_note && !project.is_saved());
    let current = options.current_task.as_deref().unwrap_or_default();
    let mut pending = tasks::pending(snapshot);
    if is_notes_only && !plan.lists_tasks && !current.starts_with("explain:") {
        pending.retain(|task| task.kind != Kind::Explain);
    }
    // A document that has more to digest goes on before any other task.
    let is_current = |task: &Task| {
        let Some(subject) = current.strip_prefix("digest:") else {
            return false;
        };
        let rest = task
            .paths
            .first()
            .and_then(|path| subject.strip_prefix(path.as_str()));
        task.kind == Kind::Digest && rest.is_some_and(|rest| rest.starts_with([':', '@']))
    };
    if let Some(index) = pending.iter().position(is_current) {
        pending[..=index].rotate_right(1);
    }
    pending
}

fn notices(plan: &Plan) -> Vec<String> {
    let mut notices = plan.notices.clone();
    let pages = plan.saved.iter();
    let broken: Vec<&String> = pages.flat_map(|page| &page.broken_links).collect();
    if !broken.is_empty() {
        notices.push(format!(
            "no page yet for the link to {}; it is an enrich task, and a lint error until then",
            list(broken, 5)
        ));
    }
    notices
}

fn lines(snapshot: &Snapshot, plan: &Plan, pending: &[Task], dry_run: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(headline) = &plan.headline {
        let prefix = if dry_run { "(dry run) " } else { "" };
        let revision = match plan.saved.first().and_then(|page| page.revision.as_ref()) {
            Some(revision) if !plan.is_batch => format!(" Revision {revision}"),
            _ => String::new(),
        };
        lines.push(format!("{prefix}{headline}{revision}"));
    }
    let changed = plan.change.files.keys();
    lines.push(if plan.change.files.is_empty() {
        "Nothing changed.".to_owned()
    } else if dry_run {
        format!(
            "Dry run: nothing was written. It would change {}",
            list(changed, 40)
        )
    } else {
        format!("Changed {}", list(changed, 6))
    });
    for failure in &plan.failed {
        lines.push(format!("Failed: {}: {}", failure.path, failure.reason));
    }
    lines.extend_from_slice(&plan.details);
    for page in &plan.saved {
        if plan.is_batch {
            lines.extend(summary_line(snapshot, page));
        } else {
            lines.extend(mark_lines(page));
        }
    }
    if plan.lists_tasks && pending.len() > 1 {
        let names = list(pending.iter().map(Task::name), LISTED_TASKS);
        lines.push(format!("Tasks, in order: {names}"));
    }
    lines
}

fn mark_lines(page: &SavedPage) -> Vec<String> {
    let mut lines = Vec::new();
    for words in &page.cleared {
        lines.push(format!("Cleared the mark of \"{}\"", clip(words, 80)));
    }
    for words in &page.removed {
        lines.push(format!(
            "Removed the stale statement \"{}\"",
            clip(words, 80)
        ));
    }
    if page.still_stale > 0 {
        let statements = count(page.still_stale, "statement");
        lines.push(format!("Still STALE on this page: {statements}"));
    }
    lines
}

/// All that a batch has to say of one page; `None` if that is nothing.
fn summary_line(snapshot: &Snapshot, page: &SavedPage) -> Option<String> {
    let mut facts = Vec::new();
    for (verb, statements) in [("cleared", &page.cleared), ("removed", &page.removed)] {
        if statements.len() > MAX_QUOTED {
            facts.push(format!("{verb} {}", statements.len()));
        } else if !statements.is_empty() {
            let openings = statements.iter();
            let quoted = openings.map(|words| format!("\"{}\"", clip(words, 24)));
            facts.push(format!("{verb} {}", list(quoted, MAX_QUOTED)));
        }
    }
    if page.still_stale > 0 {
        facts.push(format!("{} still STALE", page.still_stale));
    }
    if let Some(revision) = &page.revision {
        facts.push(format!("revision {revision}"));
    }
    let name = snapshot.project.layout.page_name(&page.path);
    (!facts.is_empty()).then(|| format!("{name}: {}", facts.join("; ")))
}

fn next_task_line(pending: &[Task], options: &Options) -> String {
    let Some(next) = pending.first() else {
        return "No task is pending.".to_owned();
    };
    let was_refreshing = options
        .current_task
        .as_deref()
        .is_some_and(|id| id.starts_with("refresh:"));
    let prefix = if was_refreshing && next.kind != Kind::Refresh {
        "No refresh is left. "
    } else {
        ""
    };
    format!(
        "{prefix}{} pending. Next: {}; get it with ingest(action=\"task\")",
        count(pending.len(), "task"),
        next.name()
    )
}

fn is_batch_of_digest(plan: &Plan, options: &Options) -> bool {
    let task = options.current_task.as_deref().unwrap_or_default();
    plan.is_batch && !options.dry_run && task.starts_with("digest:")
}

/// Whether the caller's task is a refresh, and every statement that it showed has been dealt with.
fn has_completed_refresh(snapshot: &Snapshot, options: &Options) -> bool {
    if options.dry_run {
        return false;
    }
    let Some(id) = &options.current_task else {
        return false;
    };
    let Ok(token) = TaskToken::parse(snapshot, id) else {
        return false;
    };
    token.task.kind == Kind::Refresh
        && tasks::shown_statements(snapshot, &token.into_task_as_shown()).is_empty()
}

fn push_lines(reply: &mut Reply, lines: &[String]) {
    for (index, line) in lines.iter().enumerate() {
        if reply.room() <= CUT_LINE_TOKENS || !reply.try_push(line) {
            let left_out = count(lines.len() - index, "line");
            reply.push(&format!("[{left_out} left out: raise budget]"));
            return;
        }
    }
}
