//! Tasks for the people, projects and terms that several documents name, and that have no page.

use rustc_hash::FxHashSet;

use super::material::excerpt;
use super::{Brief, Kind, NO_SOURCES_STAMP, Task};
use crate::analysis::Wiki;
use crate::analysis::subjects::{self, Subject};
use crate::authoring::shown;
use crate::base::text::list;
use crate::base::{Digest, Lines};
use crate::model::Schema;
use crate::page::markup;

/// Others take their place as these are done.
const MAX_PENDING: usize = 10;
const MAX_PASSAGES: usize = 30;

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    if wiki.subjects().is_empty() {
        return Vec::new();
    }
    let mut taken = FxHashSet::default();
    for file in wiki.project.content_pages() {
        let mut names = file.page.aliases();
        names.extend([file.title(), file.path.stem().replace('-', " ")]);
        taken.extend(names.iter().map(|name| subjects::key(name)));
    }
    let all = wiki.subjects().iter();
    all.filter(|subject| !taken.contains(&subjects::key(&subject.name)))
        // A name that links await has its task already.
        .filter(|subject| !wiki.backlinks().wanted.contains_key(&subject.name))
        .filter_map(|subject| task(wiki, subject))
        .filter(|task| !wiki.is_finished(&task.finish_key()))
        .take(MAX_PENDING)
        .collect()
}

pub fn named<'a>(wiki: &'a Wiki, name: &str) -> Option<&'a Subject> {
    let key = subjects::key(name);
    let mut all = wiki.subjects().iter();
    all.find(|subject| subjects::key(&subject.name) == key)
}

pub fn task(wiki: &Wiki, subject: &Subject) -> Option<Task> {
    let schema = Schema::of(&wiki.project);
    let has_handle = subject.other_spellings.iter().any(|it| it.starts_with('@'));
    let folder = schema.folder_for(if has_handle { "person" } else { "concept" })?;
    let name = markup::portable_name(&subject.name);
    let folder = wiki.project.layout.wiki.child(folder);
    let page = folder.child(&format!("{name}.md"));
    Some(Task {
        kind: Kind::Enrich,
        subject: subject.name.clone(),
        paths: vec![page.clone()],
        page,
        section: None,
        stamp: NO_SOURCES_STAMP.to_owned(),
        // One that was passed over comes back when four times as many documents name it.
        inputs: Digest::of(subject.document_count.ilog(4).to_le_bytes()),
    })
}

pub fn brief(wiki: &Wiki, task: &Task, subject: &Subject) -> Brief {
    let target = task.target(wiki);
    let mut request = format!(
        "{} documents name {}, which has no page. Write what they say of it to {target}, or to \
         that name in people/, companies/ or tools/ if it belongs there: the present first, each \
         point citing an exact quote.",
        subject.document_count, subject.name
    );
    if !subject.other_spellings.is_empty() {
        let spellings = list(&subject.other_spellings, 8);
        request += &format!(" Also written {spellings}: put those that mean it in `aliases`.");
    }
    let example =
        r#"---\ndescription: One line\n---\nOne point.[^1]\n\n[^1]: path \"exact words\""#;
    Brief {
        request,
        calls: format!(
            r#"ingest(action="append", page="{target}", task="{{id}}", content="{example}")"#
        ),
        material: passages(wiki, subject),
    }
}

/// Each line that names it, with the next if its sentence runs on.
pub fn passages(wiki: &Wiki, subject: &Subject) -> Vec<String> {
    let project = &wiki.project;
    let mut pieces = Vec::new();
    for (path, number) in subject.lines.iter().take(MAX_PASSAGES) {
        let text = project.text_at(path.as_str()).unwrap_or_default();
        let next = text.lines().nth(*number as usize).unwrap_or_default();
        let runs_on = next.trim_start().starts_with(char::is_alphanumeric);
        let lines = Lines::new(*number, number + u32::from(runs_on));
        let place = shown::location(project, path, lines);
        pieces.push(format!("{place}\n{}", excerpt(&text, lines, 2)));
    }
    pieces
}
