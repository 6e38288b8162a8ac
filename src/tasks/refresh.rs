//! Statements whose evidence has changed, or was never seen.

use rustc_hash::FxHashMap;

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
    statements
        .iter()
        .flat_map(|it| &it.citations)
        .filter(|it| it.needs_writer())
        .map(key)
        .collect()
}

/// Stale ones first, and those with the same evidence together.
fn open_statements(wiki: &Wiki, file: &PageFile) -> Vec<CheckedStatement> {
    let mut groups: FxHashMap<String, usize> = FxHashMap::default();
    let placed = |statement: &CheckedStatement| {
        let (evidence, next) = (
            statement.citations.iter().find(|it| it.needs_writer())?,
            groups.len(),
        );
        Some((
            *groups
                .entry(evidence.citation.target.address())
                .or_insert(next),
            statement.clone(),
        ))
    };
    let mut own: Vec<_> = wiki.check(file).iter().filter_map(placed).collect();
    own.sort_by_key(|(group, it)| (!it.status.is_stale(), *group));
    own.into_iter().map(|(_, it)| it).collect()
}

/// The open statements after those whose tasks were ended by `finish`.
fn unfinished(
    wiki: &Wiki,
    file: &PageFile,
    is_finished: &dyn Fn(&Task) -> bool,
) -> Vec<CheckedStatement> {
    let (mut open, mut start) = (open_statements(wiki, file), 0);
    let ends = |start: usize| start + 1..=open.len().min(start + MOST_STATEMENTS);
    while let Some(end) =
        ends(start).rfind(|&end| is_finished(&task(wiki, file, &open[start..end])))
    {
        start = end;
    }
    open.split_off(start)
}

/// The statements that a task shows, in its order.
pub fn shown_statements(wiki: &Wiki, task: &Task) -> Vec<CheckedStatement> {
    let mut open = wiki
        .project
        .pages
        .get(&task.page)
        .map(|file| open_statements(wiki, file))
        .unwrap_or_default();
    open.retain(|it| {
        it.citations
            .iter()
            .filter(|it| it.needs_writer())
            .all(|it| Task::showed(&task.stamp, it))
    });
    open.truncate(MOST_STATEMENTS);
    open
}

/// How many statements of a task's page wait for a writer.
pub fn open_count(wiki: &Wiki, task: &Task) -> usize {
    let checks = wiki
        .project
        .pages
        .get(&task.page)
        .map(|file| wiki.check(file));
    checks.map_or(0, |all| {
        all.iter()
            .filter(|it| it.citations.iter().any(Check::needs_writer))
            .count()
    })
}

/// The task for only the first `count` statements of another. It can clear, and end, no others.
pub fn narrowed(wiki: &Wiki, whole: &Task, count: usize) -> Task {
    let statements = shown_statements(wiki, whole);
    let file = wiki.project.pages.get(&whole.page);
    file.map_or_else(
        || whole.clone(),
        |file| task(wiki, file, &statements[..count.min(statements.len())]),
    )
}

fn task(wiki: &Wiki, file: &PageFile, statements: &[CheckedStatement]) -> Task {
    let statements = &statements[..statements.len().min(MOST_STATEMENTS)];
    let checks = || {
        statements
            .iter()
            .flat_map(|it| &it.citations)
            .filter(|it| it.needs_writer())
    };
    let stamp = stamp(statements);
    let paths = checks()
        .filter_map(|it| it.path().or(it.citation.target.path()))
        .cloned()
        .collect();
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

pub fn pending(wiki: &Wiki, is_finished: &dyn Fn(&Task) -> bool) -> Vec<Task> {
    let cited = wiki
        .project
        .content_pages()
        .filter(|it| !it.page.footnotes.is_empty());
    let all = cited.map(|file| task(wiki, file, &unfinished(wiki, file, is_finished)));
    all.filter(|it| !it.stamp.is_empty()).collect()
}

/// Once all of a page's tasks are finished, it starts again.
pub fn of(wiki: &Wiki, subject: &str, is_finished: &dyn Fn(&Task) -> bool) -> Option<Task> {
    let file = wiki
        .project
        .pages
        .get(&wiki.project.layout.wiki.join(&format!("{subject}.md"))?)?;
    let left = Some(unfinished(wiki, file, is_finished)).filter(|it| !it.is_empty());
    Some(task(
        wiki,
        file,
        &left.unwrap_or_else(|| open_statements(wiki, file)),
    ))
}

/// With as many statements as fit `room`, and at least one. The task that comes with it is narrowed to them.
pub fn brief(wiki: &Wiki, task: &Task, mut room: usize) -> (Task, Brief) {
    let (page, statements) = (&task.subject, shown_statements(wiki, task));
    let mut material: Vec<String> = Vec::new();
    if let Some(file) = wiki.project.pages.get(&task.page) {
        let total = open_count(wiki, task);
        for (number, checked) in (1..).zip(&statements) {
            let piece = format!(
                "Statement {number} of {total}: {}",
                compared(wiki, file, checked, &material)
            );
            match room.checked_sub(tokens::estimate(&piece) + 1) {
                None if number > 1 => break,
                left => room = left.unwrap_or(0),
            }
            material.push(piece);
        }
    }
    let task = narrowed(wiki, task, material.len());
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
            "each false one first: ingest(action=\"edit\", page=\"{page}\", task=\"{{id}}\", old=\"the statement\", content=\"new words\"). It keeps its footnotes, unless the content brings its own in place of them all, as it must where the evidence is gone: \"new words[^1]\\n\\n[^1]: target\", or the footnote alone to keep the words. Empty content removes it.\nThen all the others that are shown, at once: ingest(action=\"confirm\", page=\"{page}\", task=\"{{id}}\"); with old=\"some of its words\", only that one."
        ),
        material,
    };
    (task, brief)
}

/// A statement with its footnotes and what changed, unless an `earlier` one has shown that.
fn compared(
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
        if let Some(change) = check
            .needs_writer()
            .then(|| change(wiki, check, &statement.words))
        {
            let known = earlier.iter().position(|it| it.contains(&change));
            text += &known.map_or(change, |at| format!(", as under statement {}", at + 1));
        }
    }
    text
}
