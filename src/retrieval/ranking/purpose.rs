//! For "what is this project": the README's introduction, which seldom has a word of the question.

use crate::analysis::readme_in;
use crate::base::{Lines, RelPath};
use crate::manifest::readme;
use crate::model::Source;
use crate::retrieval::{Question, Search, Wants};

/// Of a README in which no sentence describes the project.
const OPENING_LINES: u32 = 15;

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
    if source.line_count == 0 || !search.allows(&source.path) {
        return None;
    }
    let opening = Lines::new(1, source.line_count.min(OPENING_LINES));
    let lines = readme::introduction(&project.text(source)?).unwrap_or(opening);
    Some((&source.path, lines))
}

/// That of the scope, or else the project's, which may be that of its main package.
fn nearest_readme<'a>(search: &Search<'a>) -> Option<&'a Source> {
    let wiki = search.wiki;
    readme_in(&wiki.project, search.scope)
        .or_else(|| wiki.project.source(wiki.about().readme.as_ref()?.as_str()))
}
