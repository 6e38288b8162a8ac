//! Pages that may contradict or repeat each other.

use std::collections::BTreeMap;

use super::{Brief, Kind, Task};
use crate::analysis::{Wiki, conflicts};
use crate::authoring::shown;
use crate::base::text::{clip, fenced};
use crate::base::{Digest, RelPath};

const BETWEEN: &str = " + ";

fn task(wiki: &Wiki, a: &RelPath, b: &RelPath, inputs: Digest) -> Task {
    let subject = [a, b]
        .map(|it| wiki.project.layout.page_name(it))
        .join(BETWEEN);
    Task {
        kind: Kind::Review,
        subject,
        page: a.clone(),
        section: None,
        paths: vec![a.clone(), b.clone()],
        stamp: "0".into(),
        inputs,
    }
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let mut pairs: BTreeMap<(&RelPath, &RelPath), Vec<Digest>> = BTreeMap::new();
    wiki.conflicts().iter().for_each(|it| {
        pairs
            .entry((&it.sides[0].0, &it.sides[1].0))
            .or_default()
            .push(it.digest)
    });
    for duplicate in wiki.duplicates() {
        let words = wiki
            .project
            .pages
            .get(&duplicate.page)
            .into_iter()
            .flat_map(|it| &it.page.statements)
            .map(|it| &it.words);
        pairs
            .entry((
                (&duplicate.page).min(&duplicate.covered_by),
                (&duplicate.page).max(&duplicate.covered_by),
            ))
            .or_default()
            .push(Digest::of_parts(words));
    }
    pairs
        .into_iter()
        .map(|((a, b), digests)| task(wiki, a, b, Digest::of_parts(digests)))
        .collect()
}

pub fn of(wiki: &Wiki, subject: &str) -> Option<Task> {
    let page = |name: &str| wiki.project.layout.wiki.join(&format!("{name}.md"));
    let settled = || {
        subject.split_once(BETWEEN).and_then(|(a, b)| {
            Some(task(
                wiki,
                &page(a).filter(|it| wiki.project.pages.contains_key(it))?,
                &page(b)?,
                Digest::default(),
            ))
        })
    };
    pending(wiki)
        .into_iter()
        .find(|task| task.subject == subject)
        .or_else(settled)
}

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let project = &wiki.project;
    let (a, b) = task.subject.split_once(BETWEEN).unwrap_or_default();
    let side = |(path, index): &(RelPath, usize)| {
        let file = project.pages.get(path)?;
        let cited = wiki
            .check(file)
            .iter()
            .filter(|it| it.statement == *index)
            .flat_map(|it| &it.citations)
            .map(|it| format!("\n  cites {}", it.citation.shown()))
            .collect::<String>();
        Some(format!(
            "- {}: {}{cited}\n",
            project.layout.page_name(path),
            shown::statement(project, file, *index, &wiki.check(file))
        ))
    };
    let own = wiki
        .conflicts()
        .iter()
        .filter(|it| it.sides.iter().all(|(path, _)| task.paths.contains(path)));
    let material: Vec<String> = own
        .take(8)
        .map(|it| it.sides.iter().filter_map(side).collect())
        .collect();
    if !material.is_empty() {
        return Brief {
            request: format!(
                "Do these statements of {a} and {b} contradict each other? If one is out of date, `edit` it, keeping it as history (\"Previously, ...\"). If the sources disagree and neither wins, mark that on both pages, citing both."
            ),
            calls: format!(
                "ingest(action=\"append\", page=\"{a}\", task=\"{{id}}\", content=\"> {} One source says X,[^1] but [[{b}]] says Y.[^2]\\n\\n[^1]: ...\\n[^2]: ...\"), and likewise on {b}",
                conflicts::CALLOUT
            ),
            material,
        };
    }
    let text = |path: &RelPath| {
        project.pages.get(path).map(|file| {
            format!(
                "{}:\n{}",
                project.layout.page_name(path),
                fenced(
                    "markdown",
                    &clip(
                        &shown::pieces(wiki, file, file.page.body()).join("\n"),
                        3_500
                    )
                )
            )
        })
    };
    Brief {
        request: format!(
            "{a} and {b} say much the same. If they are about one subject, merge them, then `edit` out what is said twice."
        ),
        calls: format!("ingest(action=\"merge\", page=\"{b}\", to=\"{a}\")"),
        material: task.paths.iter().filter_map(text).collect(),
    }
}
