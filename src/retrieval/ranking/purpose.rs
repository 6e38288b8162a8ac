//! For "what is this project": the README's introduction, which seldom has a word of the question.

use crate::analysis::readme_in;
use crate::base::{Lines, RelPath};
use crate::manifest::readme;
use crate::model::Source;
use crate::retrieval::{Question, Search, Wants};

const MAX_OPENING_LINES: usize = 15;

/// `None` unless the question asks what the project is, and a README says.
pub(super) fn introduction<'a>(
    search: &Search<'a>,
    question: &Question,
) -> Option<(&'a RelPath, Lines)> {
    let project = &search.wiki.project;
    let source = match &question.wants {
        Wants::Purpose => nearest_readme(search)?,
        Wants::PurposeOf(name) => {
            let source = readme_in(project, search.scope)?;
            let title = readme::title(&project.text(source)?)?;
            if title.name.split(' ').next()?.to_lowercase() != *name {
                return None;
            }
            source
        }
        Wants::Anything | Wants::Tests => return None,
    };
    if !search.allows(&source.path) {
        return None;
    }
    let text = project.text(source)?;
    let lines = readme::introduction(&text).or_else(|| opening(&text))?;
    Some((&source.path, lines))
}

/// What stands above the first section, for a README in which no sentence describes the project.
fn opening(text: &str) -> Option<Lines> {
    let lines = text.lines().take(MAX_OPENING_LINES);
    let count = lines.take_while(|line| !line.starts_with("## ")).count() as u32;
    (count > 0).then(|| Lines::new(1, count))
}

/// That of the scope, or else the project's, which may be that of its main package.
fn nearest_readme<'a>(search: &Search<'a>) -> Option<&'a Source> {
    let wiki = search.wiki;
    readme_in(&wiki.project, search.scope)
        .or_else(|| wiki.project.source(wiki.about().readme.as_ref()?.as_str()))
}
