//! The review of new statements, each beside the older ones that are closest to it.

use crate::analysis::Wiki;
use crate::analysis::conflicts::{Addition, CALLOUT};
use crate::authoring::apart::StatementsByPage;
use crate::base::text::clip;
use crate::base::{Digest, RelPath};
use crate::tasks::{Brief, Kind, Task};

/// The subject of the task for those of all pages.
pub const SUBJECT: &str = "new-statements";
/// The next task brings the rest.
const MAX_STATEMENTS: usize = 5;
const MAX_STATEMENT_CHARS: usize = 500;
/// A task's stamp has this many digits of the key of each statement that it shows.
const STAMP_DIGITS: usize = 6;

/// Those that nobody has reviewed, and that the review of a likely contradiction does not show.
fn open(wiki: &Wiki) -> impl Iterator<Item = &Addition> {
    wiki.additions().iter().filter(move |addition| {
        let side = (addition.page.clone(), addition.statement);
        let mut conflicts = wiki.conflicts().iter();
        !wiki.is_finished(&addition.key) && !conflicts.any(|it| it.sides.contains(&side))
    })
}

fn shown<'a>(wiki: &'a Wiki, task: &Task) -> Vec<&'a Addition> {
    let is_shown = |addition: &&Addition| {
        let mut stamps = task.stamp.as_bytes().chunks_exact(STAMP_DIGITS);
        stamps.any(|stamp| addition.key.as_bytes().starts_with(stamp))
    };
    open(wiki).filter(is_shown).collect()
}

/// One at a time, however much was typed.
pub fn pending(wiki: &Wiki) -> Option<Task> {
    open(wiki).next()?;
    Some(task(wiki, None))
}

/// For the statements of one page, or of all.
pub fn task(wiki: &Wiki, page: Option<&RelPath>) -> Task {
    let layout = &wiki.project.layout;
    let own = open(wiki).filter(|it| page.is_none_or(|page| *page == it.page));
    let shown = Vec::from_iter(own.take(MAX_STATEMENTS));
    let first = page.or(shown.first().map(|it| &it.page));
    let first = first.cloned().unwrap_or_else(|| layout.log());
    Task {
        kind: Kind::Review,
        subject: page
            .map_or(SUBJECT, |page| layout.page_name(page))
            .to_owned(),
        page: first.clone(),
        section: None,
        paths: vec![first],
        stamp: shown.iter().map(|it| &it.key[..STAMP_DIGITS]).collect(),
        inputs: Digest::of_parts(shown.iter().map(|it| &it.key)),
    }
}

/// Each statement is finished by itself, so that another one does not bring it back.
pub fn keys(wiki: &Wiki, task: &Task) -> Vec<String> {
    let additions = shown(wiki, task).into_iter();
    additions.map(|addition| addition.key.clone()).collect()
}

fn item<'a>(
    wiki: &'a Wiki,
    pages: &mut StatementsByPage<'a>,
    path: &RelPath,
    statement: usize,
) -> String {
    let Some(file) = wiki.project.pages.get(path) else {
        return String::new();
    };
    let line = pages.of(wiki, file).line(statement);
    let page = wiki.project.layout.page_name(path);
    format!("- {page}: {}\n", clip(&line, MAX_STATEMENT_CHARS))
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let mut material = Vec::new();
    let mut pages = StatementsByPage::default();
    for addition in shown(wiki, task) {
        let new = item(wiki, &mut pages, &addition.page, addition.statement);
        let neighbours = addition.neighbours.iter();
        let older: String = neighbours
            .map(|(path, statement)| item(wiki, &mut pages, path, *statement))
            .collect();
        material.push(format!("New:\n{new}Older:\n{older}"));
    }
    Brief {
        request: format!(
            "These statements are new, and each stands beside the older ones that are closest to \
             it. Most such pairs agree, or speak of different things. If one conflicts, \
             `supersede` what is out of date, or `edit` what is wrong. If the sources disagree \
             and neither wins, `append` a `> {CALLOUT}` callout to each page, citing both. Then \
             `finish`."
        ),
        calls: r#"ingest(action="batch", task="{id}", changes=[{"action":"supersede","page":its page,"old":some of its words,"source":the page that overrules it}, {"action":"finish"}])"#.to_owned(),
        material,
    }
}
