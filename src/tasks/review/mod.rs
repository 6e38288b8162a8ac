//! Tasks for statements that may contradict each other, and for pages that may repeat each other.

mod additions;

use std::collections::BTreeMap;

use super::{Brief, Kind, NO_SOURCES_STAMP, Task, page_path};
use crate::analysis::Wiki;
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::apart::StatementsByPage;
use crate::authoring::shown;
use crate::base::text::{clip, fenced};
use crate::base::{Digest, RelPath};

/// Between the two page names of a subject.
const SEPARATOR: &str = " + ";
const MAX_CONFLICTS: usize = 8;

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let mut tasks = of_pairs(wiki);
    tasks.extend(additions::pending(wiki));
    tasks
}

/// Those for two pages that may contradict or repeat each other.
pub fn of_pairs(wiki: &Wiki) -> Vec<Task> {
    // For each pair of pages, a hash of each reason to review it.
    let mut reasons: BTreeMap<[&RelPath; 2], Vec<Digest>> = BTreeMap::new();
    for conflict in wiki.conflicts() {
        let pair = conflict.sides.each_ref().map(|(path, _)| path);
        reasons.entry(pair).or_default().push(conflict.digest);
    }
    for duplicate in wiki.duplicates() {
        let Some(file) = wiki.project.pages.get(&duplicate.page) else {
            continue;
        };
        let mut pair = [&duplicate.page, &duplicate.covered_by];
        pair.sort();
        let statements = file.page.statements.iter();
        let words = Digest::of_parts(statements.map(|statement| &statement.words));
        reasons.entry(pair).or_default().push(words);
    }
    reasons
        .into_iter()
        .map(|([first, second], reasons)| task(wiki, first, second, Digest::of_parts(reasons)))
        .collect()
}

pub fn for_subject(wiki: &Wiki, subject: &str) -> Option<Task> {
    let mut pending = of_pairs(wiki).into_iter();
    if let Some(task) = pending.find(|task| task.subject == subject) {
        return Some(task);
    }
    if subject == additions::SUBJECT {
        return Some(additions::task(wiki, None));
    }
    if let Some(page) = page_path(wiki, subject)
        && wiki.project.pages.contains_key(&page)
    {
        return Some(additions::task(wiki, Some(&page)));
    }
    // A save to one page may settle the review, while its writer has yet to save to the other.
    let (first, second) = subject.split_once(SEPARATOR)?;
    let first = page_path(wiki, first)?;
    let second = page_path(wiki, second)?;
    if !wiki.project.pages.contains_key(&first) {
        return None;
    }
    Some(task(wiki, &first, &second, Digest::default()))
}

fn task(wiki: &Wiki, first: &RelPath, second: &RelPath, inputs: Digest) -> Task {
    let layout = &wiki.project.layout;
    Task {
        kind: Kind::Review,
        subject: [layout.page_name(first), layout.page_name(second)].join(SEPARATOR),
        page: first.clone(),
        section: None,
        paths: vec![first.clone(), second.clone()],
        stamp: NO_SOURCES_STAMP.to_owned(),
        inputs,
    }
}

fn is_of_additions(task: &Task) -> bool {
    task.paths.len() == 1
}

pub fn finish_keys(wiki: &Wiki, task: &Task) -> Vec<String> {
    if is_of_additions(task) {
        additions::keys(wiki, task)
    } else {
        vec![task.finish_key()]
    }
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    if is_of_additions(task) {
        return additions::brief(wiki, task);
    }
    let (first, second) = task.subject.split_once(SEPARATOR).unwrap_or_default();
    let mut conflicts = Vec::new();
    let mut pages = StatementsByPage::default();
    for conflict in task.conflicts(wiki).take(MAX_CONFLICTS) {
        let sides = conflict.sides.iter();
        let items = sides
            .filter_map(|(path, statement)| statement_item(wiki, &mut pages, path, *statement));
        conflicts.push(items.collect());
    }

    if conflicts.is_empty() {
        let pages = task.paths.iter().filter_map(|path| page_text(wiki, path));
        return Brief {
            request: format!(
                "{first} and {second} say much the same. If they are about one subject, merge \
                 them, then `edit` out what is said twice."
            ),
            calls: format!(r#"ingest(action="merge", page="{second}", to="{first}")"#),
            material: pages.collect(),
        };
    }
    let (pages, likewise) = if first == second {
        (first.to_owned(), String::new())
    } else {
        (
            format!("{first} and {second}"),
            format!(", and likewise on {second}"),
        )
    };
    let example = format!(
        r"> {CALLOUT} One source says X,[^1] but [[{second}]] says Y.[^2]\n\n[^1]: ...\n[^2]: ..."
    );
    Brief {
        request: format!(
            "Do these statements of {pages} contradict each other? If one is out of date, \
             `supersede` it. If the sources disagree and neither wins, mark that on each page, \
             citing both."
        ),
        calls: format!(
            "ingest(action=\"supersede\", page=its page, old=its words, source=the document or \
             page that overrules it); or ingest(action=\"append\", page=\"{first}\", \
             task=\"{{id}}\", content=\"{example}\"){likewise}"
        ),
        material: conflicts,
    }
}

/// A list item with a statement's page, its words and what it cites.
fn statement_item<'a>(
    wiki: &'a Wiki,
    pages: &mut StatementsByPage<'a>,
    path: &RelPath,
    statement: usize,
) -> Option<String> {
    let project = &wiki.project;
    let file = project.pages.get(path)?;
    let checks = wiki.check(file);
    let words = pages.of(wiki, file).line(statement);
    let mut item = format!("- {}: {words}\n", project.layout.page_name(path));
    let citations = checks
        .iter()
        .filter(|checked| checked.statement == statement)
        .flat_map(|checked| &checked.citations);
    for check in citations {
        item += &format!("  cites {}\n", check.citation.shown());
    }
    Some(item)
}

fn page_text(wiki: &Wiki, path: &RelPath) -> Option<String> {
    let file = wiki.project.pages.get(path)?;
    let name = wiki.project.layout.page_name(path);
    let body = shown::pieces(wiki, file, file.page.body()).join("\n");
    let body = fenced("markdown", &clip(&body, 3_500));
    Some(format!("{name}:\n{body}"))
}
