//! Statements whose evidence has changed, or was never seen.

use super::change::change;
use super::{Brief, Kind, Task};
use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::Digest;
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;

/// A task shows this many statements; the page's others wait for the next.
const MOST_STATEMENTS: usize = 5;

pub fn key(check: &Check) -> String {
    Digest::of_parts([check.label.as_bytes(), check.digest.as_ref()]).short(4)
}

pub fn stamp(statements: &[CheckedStatement]) -> String {
    statements.iter().flat_map(|it| &it.citations).filter(|it| it.needs_writer()).map(key).collect()
}

/// Stale ones first.
fn open_statements(wiki: &Wiki, file: &PageFile) -> Vec<CheckedStatement> {
    let mut own: Vec<_> =
        wiki.check(file).iter().filter(|it| it.citations.iter().any(Check::needs_writer)).cloned().collect();
    own.sort_by_key(|it| !it.status.is_stale());
    own
}

pub fn shown_statements(wiki: &Wiki, file: &PageFile) -> Vec<CheckedStatement> {
    open_statements(wiki, file).into_iter().take(MOST_STATEMENTS).collect()
}

fn task(wiki: &Wiki, file: &PageFile) -> Task {
    let statements = shown_statements(wiki, file);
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

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let (project, page) = (&wiki.project, &task.subject);
    let mut material = Vec::new();
    for file in project.pages.get(&task.page).into_iter() {
        for (number, checked) in (1..).zip(shown_statements(wiki, file)) {
            let written = &file.page.text[file.page.statements[checked.statement].span.clone()];
            let mut text = format!("Statement {number}: {}{written}", shown::mark(&checked));
            for check in &checked.citations {
                text += &format!("\n[^{}]: {}", check.label, check.citation.shown());
                if let Some(change) = check.needs_writer().then(|| change(wiki, check)) {
                    let earlier = material.iter().position(|it: &String| it.contains(&change));
                    text += &earlier.map_or(change, |at| format!(", as under statement {}", at + 1));
                }
            }
            material.push(text);
        }
        if open_statements(wiki, file).len() > MOST_STATEMENTS {
            material.push("The page has more such statements, which the next task brings.".to_owned());
        }
    }
    let keeps_history = page == "patterns" || page.starts_with("decisions/");
    let history = if keeps_history {
        " Where a convention or decision was replaced, keep the old one and the reason as history (\"Previously, ...\"), citing the commit."
    } else {
        ""
    };
    Brief {
        request: format!(
            "Compare each statement of {page} below with its evidence as it is now. Confirm it if it is still true, else correct or remove it.{history}"
        ),
        calls: format!(
            "Still true: ingest(action=\"confirm\", page=\"{page}\", task=\"{{id}}\", old=\"some of its words\"); without `old`, all of them.\nElse: ingest(action=\"edit\", page=\"{page}\", task=\"{{id}}\", old=\"the statement\", content=\"new words\"). It keeps its footnote, unless the content brings its own, as it must where the evidence is gone: \"new words[^1]\\n\\n[^1]: target\". Empty content removes it."
        ),
        material,
    }
}
