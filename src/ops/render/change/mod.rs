//! The review of a change as text: what changed, what it broke, whom it affects, what to run and what to update.

mod edits;
pub mod tests_to_run;
pub mod users;

use std::collections::BTreeMap;

use super::line::CUT_NOTICE_TOKENS;
use super::{Line, Reply, labelled, push_lines, titled};
use crate::base::text::{clip, count, list};
use crate::base::{RelPath, tokens};
use crate::ops::Hit;
use crate::retrieval::change::{Change, Companion, Review, Stale};

const MAX_COMPANIONS: usize = 5;
const MAX_PLACES: usize = 12;

/// How the question put it.
pub struct Framing<'a> {
    pub since: Option<&'a str>,
    pub wants_tests: bool,
}

/// Spends at most `room` tokens. Every section gets its share, however long another is.
pub fn push(
    change: Change,
    review: &Review,
    framing: &Framing,
    room: usize,
    reply: &mut Reply,
) -> Vec<Hit> {
    let kept = reply.room().saturating_sub(room);
    reply.push(&heading(change, review, framing.since));
    if let Some(line) = unfinished(change) {
        reply.push(&line);
    }
    let mut sections = vec![
        edits::lines(&change.now.project.layout, &review.files),
        users::broken(&review.breakages),
        users::routes(&review.routes),
        users::affected(change, review),
        stale(&review.stale),
        companions(&review.companions),
    ];
    let position = if framing.wants_tests { 0 } else { 4 };
    sections.insert(position, tests_to_run::lines(change, review));
    sections.retain(|section| !section.is_empty());

    let mut costs: Vec<usize> = sections.iter().map(|section| cost(section)).collect();
    let mut hits = Vec::new();
    for mut section in sections {
        let share = share_of_first(&costs, reply.room().saturating_sub(kept));
        costs.remove(0);
        if share <= 2 * CUT_NOTICE_TOKENS && share < cost(&section) {
            reply.try_push("[More: raise budget]");
            break;
        }
        section[0].text.insert(0, '\n');
        hits.extend(push_lines(reply, section, share));
    }
    hits
}

/// What it takes for none of the lines to be cut.
fn cost(section: &[Line]) -> usize {
    let lines = section.iter().map(|line| tokens::estimate(&line.text) + 1);
    lines.sum::<usize>() + CUT_NOTICE_TOKENS + 1
}

/// An equal share of `room`, and of what the cheaper sections leave over.
fn share_of_first(costs: &[usize], mut room: usize) -> usize {
    let mut others: Vec<usize> = costs[1..].to_vec();
    others.sort_unstable();
    let mut sharers = costs.len();
    for cost in others {
        if cost * sharers > room {
            break;
        }
        room -= cost;
        sharers -= 1;
    }
    room / sharers
}

fn base_name(change: Change, since: Option<&str>) -> String {
    match (&change.diff.base, since) {
        (Some(id), Some(since)) => format!("git:{id:.8}, the merge base with {}", clip(since, 60)),
        (Some(_), None) => "HEAD".to_owned(),
        (None, _) => "nothing, since there is no commit yet".to_owned(),
    }
}

fn below(change: Change) -> String {
    if change.scope.is_root() {
        return String::new();
    }
    format!(" in {}", change.scope)
}

pub fn nothing_changed(change: Change, since: Option<&str>) -> String {
    let mut text = format!(
        "No change{} against {}.",
        below(change),
        base_name(change, since)
    );
    if since.is_none() && change.diff.base.is_some() {
        text += " For work that is committed, give `since`: the branch that it started from, or HEAD~1.";
    }
    text
}

fn heading(change: Change, review: &Review, since: Option<&str>) -> String {
    let edits: usize = review.files.iter().map(|file| file.edits.len()).sum();
    let total = review.files.len();
    let what = if edits == 0 || review.is_partial {
        count(total, "file")
    } else {
        let others = review.files.iter().filter(|it| it.edits.is_empty()).count();
        let files = count(total - others, "file");
        let mut what = format!("{} in {files}", count(edits, "definition"));
        if others > 0 {
            what += &format!(", and {}", count(others, "other file"));
        }
        what
    };
    format!(
        "Changed{}: {what}, against {}",
        below(change),
        base_name(change, since)
    )
}

fn unfinished(change: Change) -> Option<String> {
    let operation = change.diff.operation?;
    let conflicts =
        labelled(" Unresolved conflicts", &change.diff.conflicts, 8).unwrap_or_default();
    Some(format!(
        "A {operation} is in progress, so this may include what it brings in.{conflicts}"
    ))
}

/// A line for each statement, and one for all the lines of docs that name the same thing.
fn stale(stale: &[Stale]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut by_reason: BTreeMap<&str, Vec<&Stale>> = BTreeMap::new();
    for item in stale {
        let Stale {
            path, line, reason, ..
        } = item;
        match &item.words {
            Some(words) => {
                let text = format!("- {path}:{line} \"{}\" ({reason})", clip(words, 120));
                lines.push(Line::at(path, *line, text));
            }
            None => by_reason.entry(reason).or_default().push(item),
        }
    }
    for (reason, items) in by_reason {
        let text = format!("- {}: {reason}", places(&items, |it| (it.path, it.line)));
        lines.push(Line::at(items[0].path, items[0].line, text));
    }
    titled("Now STALE:", lines)
}

/// `a.py:1, 4, b.py:2`
fn places<'a, T>(items: &'a [T], place: impl Fn(&'a T) -> (&'a RelPath, u32)) -> String {
    let places: Vec<(&RelPath, u32)> = items.iter().map(place).collect();
    let by_file = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
        let (path, _) = places[0];
        let lines = places.iter().map(|(_, line)| line);
        format!("{path}:{}", list(lines, MAX_PLACES))
    });
    list(by_file, MAX_PLACES)
}

fn companions(companions: &[Companion]) -> Vec<Line> {
    let line = |companion: &Companion| {
        let Companion {
            path,
            of,
            shared_commits,
            commits,
        } = companion;
        Line::at(
            path,
            1,
            format!("- {path}, in {shared_commits} of the last {commits} commits to {of}"),
        )
    };
    let lines = companions.iter().take(MAX_COMPANIONS).map(line);
    titled("Usually changes too, and has not:", lines.collect())
}
