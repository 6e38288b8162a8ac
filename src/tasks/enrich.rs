//! Pages that are wanted, thin, or linked from nowhere.

use super::{Brief, Kind, Task};
use crate::analysis::{Wiki, overlap};
use crate::authoring::shown;
use crate::base::{Digest, RelPath};
use crate::model::{PageFile, Schema};
use crate::page::markup;

const THIN_CHARS: usize = 80;

pub fn is_thin(file: &PageFile) -> bool {
    file.page.block.is_none()
        && file.page.written_in(file.page.body()).len() < 1_500
        && file
            .page
            .statements
            .iter()
            .map(|it| it.words.len())
            .sum::<usize>()
            < THIN_CHARS
}

pub fn of(wiki: &Wiki, subject: &str) -> Option<Task> {
    let project = &wiki.project;
    let exact = project.layout.wiki.join(&format!("{subject}.md"))?;
    let (page, inputs) = match project.pages.get(&exact) {
        Some(file) => (
            exact,
            Digest::of_parts(file.page.statements.iter().map(|it| &it.words)),
        ),
        None if wanting(wiki, subject).next().is_none()
            && wiki.links().titled(subject).is_empty()
            && wiki
                .links()
                .ending_with(&markup::portable_name(exact.stem()))
                .is_empty() =>
        {
            return None;
        }
        None => {
            let folder = if subject.contains('/') {
                exact.folder()
            } else {
                project
                    .layout
                    .wiki
                    .child(Schema::of(project).folder_for("concept")?)
            };
            (
                folder.child(&format!("{}.md", markup::portable_name(exact.stem()))),
                Digest::of_parts(wanting(wiki, subject).map(RelPath::as_str)),
            )
        }
    };
    Some(Task {
        kind: Kind::Enrich,
        subject: subject.to_owned(),
        paths: vec![page.clone()],
        page,
        section: None,
        stamp: "0".into(),
        inputs,
    })
}

fn wanting<'a>(wiki: &'a Wiki, name: &str) -> impl Iterator<Item = &'a RelPath> + use<'a> {
    wiki.backlinks().wanted.get(name).into_iter().flatten()
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let project = &wiki.project;
    let mut wanted: Vec<_> = wiki.backlinks().wanted.iter().collect();
    wanted.sort_by_key(|(_, pages)| std::cmp::Reverse(pages.len()));
    let weak = project.content_pages().filter(|it| {
        project.wiki_is_ours() && (is_thin(it) || wiki.backlinks().is_isolated(project, it))
    });
    wanted
        .into_iter()
        .map(|(name, _)| name.as_str())
        .chain(weak.map(|it| project.layout.page_name(&it.path)))
        .filter_map(|name| of(wiki, name))
        .collect()
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let (project, target) = (&wiki.project, task.target(wiki));
    let file = project.pages.get(&task.page);
    let title = file.map_or_else(
        || {
            task.subject
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_owned()
        },
        |it| it.title(),
    );
    let about = file
        .into_iter()
        .flat_map(|it| &it.page.statements)
        .fold(title.clone(), |text, it| format!("{text} {}", it.words));
    let mut material: Vec<String> = task.written(wiki).into_iter().collect();
    for (other, statements) in overlap::related(project, &about, 6)
        .into_iter()
        .filter(|(other, _)| other.path != task.page)
    {
        let lines: String = statements
            .iter()
            .take(3)
            .map(|&index| {
                format!(
                    "\n- {}",
                    shown::statement(project, other, index, &wiki.check(other))
                )
            })
            .collect();
        material.push(format!(
            "Related page {}:{lines}",
            project.layout.page_name(&other.path)
        ));
    }
    let request = match file {
        None => format!(
            "{} to \"{title}\", which has no page. Find its sources with `query`, and write {target}; or `edit` the link away.",
            format_args!(
                "{} link",
                crate::base::text::list(
                    wanting(wiki, &task.subject).map(|it| project.layout.page_name(it)),
                    3
                )
            )
        ),
        Some(file) if is_thin(file) => format!(
            "{target} is thin. Find more in the sources with `query`, and add it; or `merge` the page into a related one."
        ),
        Some(_) => format!(
            "{target} links to no page, and none links to it. Add a sentence with a [[link]] to each page that it bears on."
        ),
    };
    Brief {
        request,
        calls: format!(
            "ingest(action=\"append\", page=\"{target}\", task=\"{{id}}\", content=\"...\")"
        ),
        material,
    }
}
