//! Statements whose evidence has changed, or was never seen.

use super::change::change;
use super::{Brief, Kind, Task};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::{Digest, tokens};
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;

/// A task's id grows with its statements, so it has at most this many; the page's others wait for the next.
const MOST_STATEMENTS: usize = 15;

pub fn key(check: &Check) -> String {
    Digest::of_parts([check.label.as_bytes(), check.digest.as_ref()]).short(4)
}

fn stamp(statements: &[CheckedStatement]) -> String {
    statements.iter().flat_map(|it| &it.citations).filter(|it| it.needs_writer()).map(key).collect()
}

/// Stale ones first, and those with the same evidence together.
fn open_statements(wiki: &Wiki, file: &PageFile) -> Vec<CheckedStatement> {
    let mut own: Vec<_> =
        wiki.check(file).iter().filter(|it| it.citations.iter().any(Check::needs_writer)).cloned().collect();
    let evidence =
        |it: &CheckedStatement| it.citations.iter().find(|it| it.needs_writer()).map(|it| it.citation.target.address());
    let all: Vec<_> = own.iter().map(evidence).collect();
    own.sort_by_cached_key(|it| (!it.status.is_stale(), all.iter().position(|known| *known == evidence(it))));
    own
}

/// The statements that a task shows, in its order.
pub fn shown_statements(wiki: &Wiki, task: &Task) -> Vec<CheckedStatement> {
    let open = wiki.project.pages.get(&task.page).map(|file| open_statements(wiki, file)).unwrap_or_default();
    let count = (0..=open.len().min(MOST_STATEMENTS)).find(|&count| stamp(&open[..count]) == task.stamp);
    open.into_iter().take(count.unwrap_or(0)).collect()
}

fn task(wiki: &Wiki, file: &PageFile) -> Task {
    let mut statements = open_statements(wiki, file);
    statements.truncate(MOST_STATEMENTS);
    let checks = || statements.iter().flat_map(|it| &it.citations).filter(|it| it.needs_writer());
    let stamp = stamp(&statements);
    let paths = checks().filter_map(|it| it.path().or(it.citation.target.path())).cloned().collect();
    let subject = wiki.project.layout.page_name(&file.path).to_owned();
    Task {
        kind: Kind::Refresh,
        subject,
        page: file.path.clone(),
        section: None,
        paths,
        inputs: Digest::of(&stamp),
        stamp,
    }
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    wiki.project
        .content_pages()
        .filter(|it| !it.page.footnotes.is_empty())
        .map(|file| task(wiki, file))
        .filter(|it| !it.stamp.is_empty())
        .collect()
}

pub fn of(wiki: &Wiki, subject: &str) -> Option<Task> {
    Some(task(wiki, wiki.project.pages.get(&wiki.project.layout.wiki.join(&format!("{subject}.md"))?)?))
}

/// With as many statements as fit `room`, and at least one. The task that comes with it can clear no others.
pub fn brief(wiki: &Wiki, task: &Task, mut room: usize) -> (Task, Brief) {
    let (page, statements) = (&task.subject, shown_statements(wiki, task));
    let mut material: Vec<String> = Vec::new();
    if let Some(file) = wiki.project.pages.get(&task.page) {
        let total = open_statements(wiki, file).len();
        for (number, checked) in (1..).zip(&statements) {
            let piece = format!("Statement {number} of {total}: {}", compared(wiki, file, checked, &material));
            match room.checked_sub(tokens::estimate(&piece) + 1) {
                None if number > 1 => break,
                left => room = left.unwrap_or(0),
            }
            material.push(piece);
        }
    }
    let task = Task { stamp: stamp(&statements[..material.len()]), ..task.clone() };
    let keeps_history = page == "patterns" || page.starts_with("decisions/");
    let history = if keeps_history {
        " Where a convention or decision was replaced, keep the old one and the reason as history (\"Previously, ...\"), citing the commit."
    } else {
        ""
    };
    let brief = Brief {
        request: format!(
            "Compare each statement of {page} below with its evidence as it is now. Confirm it if it is still true, else correct or remove it.{history}"
        ),
        calls: format!(
            "Still true: ingest(action=\"confirm\", page=\"{page}\", task=\"{{id}}\", old=\"some of its words\"); without `old`, all that are shown.\nElse: ingest(action=\"edit\", page=\"{page}\", task=\"{{id}}\", old=\"the statement\", content=\"new words\"). It keeps its footnote, unless the content brings its own, as it must where the evidence is gone: \"new words[^1]\\n\\n[^1]: target\". Empty content removes it."
        ),
        material,
    };
    (task, brief)
}

/// A statement with its footnotes and what changed, unless an `earlier` one has shown that.
fn compared(wiki: &Wiki, file: &PageFile, checked: &CheckedStatement, earlier: &[String]) -> String {
    let written = &file.page.text[file.page.statements[checked.statement].span.clone()];
    let mut text = format!("{}{written}", shown::mark(checked));
    for check in &checked.citations {
        text += &format!("\n[^{}]: {}", check.label, check.citation.shown());
        if let Some(change) = check.needs_writer().then(|| change(wiki, check)) {
            let known = earlier.iter().position(|it| it.contains(&change));
            text += &known.map_or(change, |at| format!(", as under statement {}", at + 1));
        }
    }
    text
}
