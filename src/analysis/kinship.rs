//! Why two pages may say much the same, and yet neither repeat nor contradict each other.

use super::overlap::count_shared;
use crate::base::{RelPath, dates, words};
use crate::evidence::Citation;
use crate::model::{PageFile, Project, Schema};
use crate::page::{Page, Statement};

/// The types of page that are about one thing which has a name.
const NAMED_THINGS: [&str; 4] = ["person", "company", "tool", "entity"];

/// Whether `text` has every word of the page's title.
pub fn names(text: &str, file: &PageFile) -> bool {
    let title = words::hashed_stems(&file.title());
    !title.is_empty() && count_shared(&title, &words::hashed_stems(text)) == title.len()
}

/// Whether it is the page of a person, a company or a tool.
pub fn is_of_a_named_thing(project: &Project, file: &PageFile) -> bool {
    let page_type = file.page.frontmatter.text("type");
    let page_type =
        page_type.unwrap_or_else(|| Schema::of(project).type_for(&file.path, &project.layout.wiki));
    NAMED_THINGS.contains(&page_type.to_lowercase().as_str())
}

pub fn have_one_name(first: &PageFile, second: &PageFile) -> bool {
    names(&first.title(), second) || names(&second.title(), first)
}

/// Such as two people, or a person and a tool.
pub fn are_distinct_things(project: &Project, first: &PageFile, second: &PageFile) -> bool {
    is_of_a_named_thing(project, first)
        && is_of_a_named_thing(project, second)
        && !have_one_name(first, second)
}

/// Such as `report-2026-05-01` and `report-2026-05-08`: each tells of its own day.
pub fn are_of_one_series(first: &PageFile, second: &PageFile) -> bool {
    fn before_date(file: &PageFile) -> Option<&str> {
        let stem = file.path.stem();
        stem.get(..dates::first(stem)?.span.start)
    }
    first.path.folder_str() == second.path.folder_str()
        && before_date(first).is_some_and(|name| Some(name) == before_date(second))
}

/// The files that a statement's footnotes name.
pub fn cited_paths(page: &Page, statement: &Statement) -> Vec<RelPath> {
    let marks = statement.marks.iter();
    let footnotes = marks.filter_map(|mark| page.footnote(&mark.label));
    let citations = footnotes.map(|footnote| Citation::read(&footnote.content));
    citations
        .filter_map(|citation| citation.target.path().cloned())
        .collect()
}
