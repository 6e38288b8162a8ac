//! What the rest of the wiki says, so that a new page fits in and repeats none of it.

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{clip, fenced};
use crate::compile::{self, Form, index};
use crate::tasks::page_path;

const MAX_OTHER_PAGES: usize = 60;
const MAX_TERMS_CHARS: usize = 1_600;

/// The pages of the plan and the other written ones, each with what it covers.
pub fn other_pages(wiki: &Wiki, own: &RelPath) -> Option<String> {
    let project = &wiki.project;
    let plan = wiki.plan();
    let planned = plan.topics.iter();
    let planned = planned.map(|it| (&it.page, it.title.clone(), it.question.clone()));
    let written = project
        .content_pages()
        .filter(|file| file.page.has_written_text() && !file.is_note())
        .filter(|file| plan.topic_at(&file.path).is_none())
        .map(|file| {
            let description = index::description(file).unwrap_or_default();
            (&file.path, file.title(), description)
        });
    let others = planned.chain(written).filter(|(path, _, _)| *path != own);
    let mut lines = String::new();
    for (path, title, covers) in others.take(MAX_OTHER_PAGES) {
        let name = project.layout.page_name(path);
        lines += &format!("[[{name}|{title}]] {}\n", clip(&covers, 90));
    }
    (!lines.is_empty()).then(|| format!("The other pages:\n{}", fenced("", &lines)))
}

pub fn compiled_facts(wiki: &Wiki, page: &RelPath) -> Option<String> {
    let file = compile::page(wiki, page, Form::Read)?;
    let block = file.page.block.as_ref()?;
    let facts = file.page.text[block.content.clone()].replace("\n\n", "\n");
    Some(format!(
        "Compiled facts, which {} shows already:\n{}",
        wiki.project.layout.page_name(page),
        fenced("", &clip(&facts, 2_000))
    ))
}

/// The terms that the overview defines, so that all pages use the same words.
pub fn terms(wiki: &Wiki, own: &RelPath) -> Option<String> {
    let overview = wiki.project.pages.get(&page_path(wiki, "overview")?)?;
    if overview.path == *own {
        return None;
    }
    let section = *overview.page.sections_named("Terms").first()?;
    let checks = wiki.check(overview);
    let mut lines = String::new();
    for (index, statement) in overview.page.statements_in(section.span.clone()) {
        let mut own_checks = checks.iter().filter(|it| it.statement == index);
        if !own_checks.any(|it| it.status.is_stale()) {
            lines += &format!("{}\n", statement.words);
        }
    }
    Some(format!(
        "The wiki's terms. Use these words, and explain each in passing:\n{}",
        fenced("", &clip(&lines, MAX_TERMS_CHARS))
    ))
}
