//! A task for each page with new statements that are close to older ones.

use super::statement_item;
use crate::analysis::Wiki;
use crate::analysis::conflicts::{Addition, CALLOUT};
use crate::base::{Digest, RelPath};
use crate::tasks::{Brief, Kind, NO_SOURCES_STAMP, Task};

/// The next task brings the rest.
const MAX_STATEMENTS: usize = 6;

/// Those that nobody has reviewed, and that the review of a likely contradiction does not show.
fn open(wiki: &Wiki) -> impl Iterator<Item = &Addition> {
    wiki.additions().iter().filter(move |addition| {
        let side = (addition.page.clone(), addition.statement);
        let mut conflicts = wiki.conflicts().iter();
        !wiki.is_finished(&addition.key) && !conflicts.any(|it| it.sides.contains(&side))
    })
}

fn shown<'a>(wiki: &'a Wiki, page: &RelPath) -> Vec<&'a Addition> {
    let own = open(wiki).filter(|addition| addition.page == *page);
    own.take(MAX_STATEMENTS).collect()
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let mut pages: Vec<&RelPath> = open(wiki).map(|addition| &addition.page).collect();
    pages.dedup();
    pages.into_iter().map(|page| task(wiki, page)).collect()
}

pub fn task(wiki: &Wiki, page: &RelPath) -> Task {
    Task {
        kind: Kind::Review,
        subject: wiki.project.layout.page_name(page).to_owned(),
        page: page.clone(),
        section: None,
        paths: vec![page.clone()],
        stamp: NO_SOURCES_STAMP.to_owned(),
        inputs: Digest::of_parts(keys(wiki, page)),
    }
}

/// Each statement is finished by itself, so that another one does not bring it back.
pub fn keys(wiki: &Wiki, page: &RelPath) -> Vec<String> {
    let additions = shown(wiki, page).into_iter();
    additions.map(|addition| addition.key.clone()).collect()
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let mut material = Vec::new();
    for addition in shown(wiki, &task.page) {
        let new = statement_item(wiki, &addition.page, addition.statement).unwrap_or_default();
        let neighbours = addition.neighbours.iter();
        let older: String = neighbours
            .filter_map(|(path, statement)| statement_item(wiki, path, *statement))
            .collect();
        material.push(format!("New:\n{new}Older:\n{older}"));
    }
    Brief {
        request: format!(
            "These statements of {} are new, and close to older ones. Most such pairs agree. If \
             one does not, `supersede` what is out of date, or `edit` what is wrong. If the \
             sources disagree and neither wins, `append` a `> {CALLOUT}` callout to each page, \
             citing both. Then `finish`.",
            task.subject
        ),
        calls: r#"ingest(action="batch", task="{id}", changes=[{"action":"supersede","page":its page,"old":some of its words,"source":the page that overrules it}, {"action":"finish"}])"#.to_owned(),
        material,
    }
}
