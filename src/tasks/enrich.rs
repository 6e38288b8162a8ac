//! Tasks for pages that are thin, linked from nowhere, or missing.

use std::cmp::Reverse;

use super::material::related_pages;
use super::{Brief, Kind, NO_SOURCES_STAMP, Task, page_path, subject};
use crate::analysis::Wiki;
use crate::base::text::list;
use crate::base::{Digest, RelPath};
use crate::model::{PageFile, Schema};
use crate::page::markup;

/// A thin page has fewer bytes than this in its statements,
const THIN_STATEMENT_BYTES: usize = 80;
/// and fewer than this in all, so a page that is mostly code is not thin.
const THIN_BODY_BYTES: usize = 1_500;
const MAX_RELATED_PAGES: usize = 6;

pub fn is_thin(file: &PageFile) -> bool {
    let page = &file.page;
    let statement_bytes = page
        .statements
        .iter()
        .map(|statement| statement.words.len());
    page.block.is_none()
        && !file.is_note()
        && statement_bytes.sum::<usize>() < THIN_STATEMENT_BYTES
        && page.written_in(page.body()).len() < THIN_BODY_BYTES
}

/// Missing pages first, the most linked of them before the others.
pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let project = &wiki.project;
    let backlinks = wiki.backlinks();
    let mut missing: Vec<_> = backlinks.wanted.iter().collect();
    missing.sort_by_key(|(_, linking_pages)| Reverse(linking_pages.len()));

    let mut subjects: Vec<&str> = missing.iter().map(|(name, _)| name.as_str()).collect();
    if project.wiki_is_ours() {
        for file in project.content_pages() {
            if is_thin(file) || backlinks.is_isolated(project, file) {
                subjects.push(project.layout.page_name(&file.path));
            }
        }
    }
    let mut tasks: Vec<Task> = subjects
        .into_iter()
        .filter_map(|name| for_subject(wiki, name))
        .collect();
    tasks.extend(subject::pending(wiki));
    tasks
}

/// The subject is the name of a page, the text of a link that leads to none, or a name in the documents.
pub fn for_subject(wiki: &Wiki, subject: &str) -> Option<Task> {
    let project = &wiki.project;
    let path = page_path(wiki, subject)?;
    if let Some(file) = project.pages.get(&path) {
        let statements = file.page.statements.iter();
        let words = Digest::of_parts(statements.map(|statement| &statement.words));
        return Some(task(subject, path, words));
    }

    if pages_wanting(wiki, subject).next().is_none()
        && let Some(named) = subject::named(wiki, subject)
    {
        return subject::task(wiki, named);
    }

    // Once the missing page has been written, the task's id must still be good for a second save.
    let name = markup::portable_name(path.stem());
    let is_known = pages_wanting(wiki, subject).next().is_some()
        || !wiki.links().titled(subject).is_empty()
        || !wiki.links().ending_with(&name).is_empty();
    if !is_known {
        return None;
    }
    let folder = if subject.contains('/') {
        path.folder()
    } else {
        let schema = Schema::of(project);
        project.layout.wiki.child(schema.folder_for("concept")?)
    };
    let linking_pages = Digest::of_parts(pages_wanting(wiki, subject).map(RelPath::as_str));
    let page = folder.child(&format!("{name}.md"));
    Some(task(subject, page, linking_pages))
}

fn task(subject: &str, page: RelPath, inputs: Digest) -> Task {
    Task {
        kind: Kind::Enrich,
        subject: subject.to_owned(),
        paths: vec![page.clone()],
        page,
        section: None,
        stamp: NO_SOURCES_STAMP.to_owned(),
        inputs,
    }
}

/// The pages that link to `name`, if that has no page.
fn pages_wanting<'a>(wiki: &'a Wiki, name: &str) -> impl Iterator<Item = &'a RelPath> + use<'a> {
    wiki.backlinks().wanted.get(name).into_iter().flatten()
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let project = &wiki.project;
    let target = task.target(wiki);
    let file = project.pages.get(&task.page);
    let missing_title = task.subject.rsplit('/').next().unwrap_or_default();

    let named = subject::named(
        wiki,
        &file.map_or(missing_title.to_owned(), |it| it.title()),
    );
    if let Some(named) = named
        && file.is_none()
        && pages_wanting(wiki, &task.subject).next().is_none()
    {
        return subject::brief(wiki, task, named);
    }

    let request = match file {
        None => {
            let linking = pages_wanting(wiki, &task.subject);
            let linking = list(linking.map(|path| project.layout.page_name(path)), 3);
            format!(
                "{linking} link to \"{missing_title}\", which has no page. Find its sources with \
                 `query`, and write {target}; or `edit` the link away."
            )
        }
        Some(file) if is_thin(file) => format!(
            "{target} is thin. Find more in the sources with `query`, and add it; or `merge` the \
             page into a related one."
        ),
        Some(_) => format!(
            "{target} links to no page, and none links to it. Add a sentence with a [[link]] to \
             each page that it bears on."
        ),
    };

    let topic = match file {
        Some(file) => title_and_statements(file),
        None => missing_title.to_owned(),
    };
    let mut material = Vec::new();
    if let Some(text) = task.existing_text(wiki) {
        material.push(text);
    }
    material.extend(related_pages(wiki, &topic, &task.page, MAX_RELATED_PAGES));
    material.extend(named.into_iter().flat_map(|it| subject::passages(wiki, it)));

    Brief {
        request,
        calls: format!(r#"ingest(action="append", page="{target}", task="{{id}}", content="...")"#),
        material,
    }
}

fn title_and_statements(file: &PageFile) -> String {
    let mut text = file.title();
    for statement in &file.page.statements {
        text.push(' ');
        text.push_str(&statement.words);
    }
    text
}
