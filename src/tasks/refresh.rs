//! Tasks for statements whose evidence has changed, or was never recorded.
//!
//! The stamp of a refresh is a row of keys, one for each citation that it shows. So its id tells
//! exactly which changes its writer saw, and can clear the marks of no others.

use rustc_hash::FxHashMap;

use super::change::change;
use super::{Brief, Finished, Kind, Task, page_path};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::{Digest, tokens};
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;

/// A task's id grows with its statements, so they are limited. The page's others wait for the next.
const MAX_STATEMENTS: usize = 15;
const KEY_LENGTH: usize = 4;

pub fn pending(wiki: &Wiki, finished: &Finished) -> Vec<Task> {
    let mut tasks = Vec::new();
    for file in wiki.project.content_pages() {
        if file.page.footnotes.is_empty() {
            continue;
        }
        let statements = unfinished_statements(wiki, file, finished);
        if !statements.is_empty() {
            tasks.push(task(wiki, file, &statements));
        }
    }
    tasks
}

/// The page's next task. If all of its tasks are finished, this is the first one again.
pub fn for_subject(wiki: &Wiki, subject: &str, finished: &Finished) -> Option<Task> {
    let file = wiki.project.pages.get(&page_path(wiki, subject)?)?;
    let mut statements = unfinished_statements(wiki, file, finished);
    if statements.is_empty() {
        statements = open_statements(wiki, file);
    }
    Some(task(wiki, file, &statements))
}

/// The task for only the first `count` statements of another. It can clear, and end, no others.
pub fn narrowed(wiki: &Wiki, whole: &Task, count: usize) -> Task {
    let Some(file) = wiki.project.pages.get(&whole.page) else {
        return whole.clone();
    };
    let mut statements = shown_statements(wiki, whole);
    statements.truncate(count);
    task(wiki, file, &statements)
}

/// The statements that a task shows, in its order.
pub fn shown_statements(wiki: &Wiki, task: &Task) -> Vec<CheckedStatement> {
    let Some(file) = wiki.project.pages.get(&task.page) else {
        return Vec::new();
    };
    let mut statements = open_statements(wiki, file);
    statements.retain(|checked| open_checks(checked).all(|check| stamp_covers(&task.stamp, check)));
    statements.truncate(MAX_STATEMENTS);
    statements
}

/// How many statements of a task's page wait for a writer.
pub fn open_count(wiki: &Wiki, task: &Task) -> usize {
    let Some(file) = wiki.project.pages.get(&task.page) else {
        return 0;
    };
    wiki.check(file)
        .iter()
        .filter(|checked| checked.citations.iter().any(Check::needs_writer))
        .count()
}

pub fn stamp_covers(stamp: &str, check: &Check) -> bool {
    let wanted = key(check);
    let mut keys = stamp.as_bytes().chunks(KEY_LENGTH);
    keys.any(|key| key == wanted.as_bytes())
}

/// Stands for a citation, with its evidence as it is now.
fn key(check: &Check) -> String {
    Digest::of_parts([check.label.as_bytes(), check.digest.as_ref()]).short(KEY_LENGTH)
}

fn task(wiki: &Wiki, file: &PageFile, statements: &[CheckedStatement]) -> Task {
    let mut stamp = String::new();
    let mut paths = Vec::new();
    for check in statements.iter().take(MAX_STATEMENTS).flat_map(open_checks) {
        stamp += &key(check);
        if let Some(path) = check.path().or(check.citation.target.path()) {
            paths.push(path.clone());
        }
    }
    Task {
        kind: Kind::Refresh,
        subject: wiki.project.layout.page_name(&file.path).to_owned(),
        page: file.path.clone(),
        section: None,
        paths,
        inputs: Digest::of(&stamp),
        stamp,
    }
}

/// The citations of a statement that wait for a writer.
fn open_checks(checked: &CheckedStatement) -> impl Iterator<Item = &Check> {
    let checks = checked.citations.iter();
    checks.filter(|check| check.needs_writer())
}

/// The statements that wait for a writer: stale ones first, and those with the same evidence
/// together.
fn open_statements(wiki: &Wiki, file: &PageFile) -> Vec<CheckedStatement> {
    let mut group_by_address = FxHashMap::default();
    let mut open = Vec::new();
    for checked in wiki.check(file).iter() {
        let Some(check) = open_checks(checked).next() else {
            continue;
        };
        let address = check.citation.target.address();
        let next_group = group_by_address.len();
        let group = *group_by_address.entry(address).or_insert(next_group);
        open.push((group, checked.clone()));
    }
    open.sort_by_key(|(group, checked)| (!checked.status.is_stale(), *group));
    open.into_iter().map(|(_, checked)| checked).collect()
}

/// The open statements after those whose tasks were ended by `finish`.
fn unfinished_statements(
    wiki: &Wiki,
    file: &PageFile,
    finished: &Finished,
) -> Vec<CheckedStatement> {
    let mut open = open_statements(wiki, file);
    loop {
        // The log does not say how many statements a finished task had, so each count is tried.
        let finished_count = (1..=open.len().min(MAX_STATEMENTS))
            .rfind(|&count| finished.contains(&task(wiki, file, &open[..count])));
        match finished_count {
            Some(count) => open = open.split_off(count),
            None => return open,
        }
    }
}

/// Shows as many statements as fit `budget`, and at least one. The task is narrowed to them.
pub fn brief(wiki: &Wiki, task: &Task, budget: usize) -> (Task, Brief) {
    let page = &task.subject;
    let mut request = format!(
        "Compare each statement of {page} below with its evidence as it is now. Confirm it if it \
         is still true, else correct or remove it."
    );
    if page == "patterns" || page.starts_with("decisions/") {
        request += " Where a convention or decision was replaced, keep the old one and the reason \
                    as history (\"Previously, ...\"), citing the commit.";
    }
    let calls = format!(
        "each false one first: ingest(action=\"edit\", page=\"{page}\", task=\"{{id}}\", \
         old=\"the statement\", content=\"new words\"). It keeps its footnotes, unless the content \
         brings its own in place of them all, as it must where the evidence is gone: \
         \"new words[^1]\\n\\n[^1]: target\", or the footnote alone to keep the words. Empty \
         content removes it.\n\
         Then all the others that are shown, at once: ingest(action=\"confirm\", page=\"{page}\", \
         task=\"{{id}}\"); with old=\"some of its words\", only that one."
    );
    let material = material(wiki, task, budget);
    let task = narrowed(wiki, task, material.len());
    let brief = Brief {
        request,
        calls,
        material,
    };
    (task, brief)
}

/// A piece for each statement.
fn material(wiki: &Wiki, task: &Task, mut budget: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    let Some(file) = wiki.project.pages.get(&task.page) else {
        return pieces;
    };
    let total = open_count(wiki, task);
    for (number, checked) in (1..).zip(shown_statements(wiki, task)) {
        let statement = statement_with_changes(wiki, file, &checked, &pieces);
        let piece = format!("Statement {number} of {total}: {statement}");
        let cost = tokens::estimate(&piece) + 1;
        if cost > budget && !pieces.is_empty() {
            break;
        }
        budget = budget.saturating_sub(cost);
        pieces.push(piece);
    }
    pieces
}

/// A statement, its footnotes, and how their evidence changed. A change that one of the `earlier`
/// pieces shows is only referred to.
fn statement_with_changes(
    wiki: &Wiki,
    file: &PageFile,
    checked: &CheckedStatement,
    earlier: &[String],
) -> String {
    let statement = &file.page.statements[checked.statement];
    let written = &file.page.text[statement.span.clone()];
    let mut text = format!("{}{written}", shown::mark(checked));
    for check in &checked.citations {
        text += &format!("\n[^{}]: {}", check.label, check.citation.shown());
        if !check.needs_writer() {
            continue;
        }
        let change = change(wiki, check, &statement.words);
        match earlier.iter().position(|piece| piece.contains(&change)) {
            Some(index) => text += &format!(", as under statement {}", index + 1),
            None => text += &change,
        }
    }
    text
}
