//! Tasks to explain the code: first a plan, and then each page that it lists. Without a plan, they
//! are the architecture, the patterns and each component; a large one file by file as well.

mod brief;
mod bundle;
mod code;
mod examples;
mod flow;
mod history;
mod pages;
mod planning;
mod read;
mod redraw;
mod request;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use super::{Kind, NO_SOURCES_STAMP, Task};
use crate::analysis::{Component, Wiki, reading};
use crate::authoring::diagrams;
use crate::base::{Digest, RelPath};
use crate::evidence::Citation;
use crate::model::Source;
use subject::{ARCHITECTURE, DIAGRAM_PREFIX, PATTERNS, Subject, by_weight};

pub use brief::{PAGE_MATERIAL_TOKENS, brief};
pub use flow::main_flows;
pub use planning::{draft_plan, is_start};
pub use read::read;
pub use subject::{PLAN, Shape};

/// A project with fewer lines of code than this is explained well enough folder by folder.
const MIN_LINES_FOR_PLAN: u32 = 1_500;
/// A component with more lines than this gets a section for each of its large files.
const LARGE_COMPONENT_LINES: u32 = 2_500;
const LARGE_FILE_LINES: u32 = 300;
const MAX_FILE_SECTIONS: usize = 10;
const MAX_OVERVIEW_FILES: usize = 8;
/// A file that written pages cite this often needs no explanation of its own.
const COVERING_CITATIONS: usize = 5;

/// Diagrams to redraw, and then the unwritten pages in the order in which a newcomer needs them.
pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let project = &wiki.project;
    let mut subjects: Vec<String> = project
        .content_pages()
        .filter(|file| !diagrams::stale(project, &file.page).is_empty())
        .map(|file| format!("{DIAGRAM_PREFIX}{}", project.layout.page_name(&file.path)))
        .collect();
    let topics = &wiki.plan().topics;
    if topics.is_empty() {
        subjects.extend(subjects_without_plan(wiki));
    }
    let unwritten = topics.iter().filter(|topic| !is_written(wiki, &topic.page));
    subjects.extend(unwritten.map(|it| project.layout.page_name(&it.page).to_owned()));
    subjects
        .iter()
        .filter_map(|subject| for_subject(wiki, subject))
        .collect()
}

/// A page that a person wrote counts, though it may cite nothing.
fn is_written(wiki: &Wiki, page: &RelPath) -> bool {
    let file = wiki.project.pages.get(page);
    is_explained(wiki, page, None)
        || file.is_some_and(|file| file.page.block.is_none() && !super::is_thin(file))
}

fn subjects_without_plan(wiki: &Wiki) -> Vec<String> {
    let layout = &wiki.project.layout;
    if wiki.components().by_folder.is_empty() {
        return Vec::new();
    }
    let files = reading::order(wiki);
    let covered = covered_files(wiki);
    let mut subjects = Vec::new();
    if !is_explained(wiki, &layout.architecture(), None) {
        let lines: u32 = files.iter().map(|file| file.source.line_count).sum();
        if lines >= MIN_LINES_FOR_PLAN && !wiki.project.pages.contains_key(&layout.plan()) {
            subjects.push(PLAN.to_owned());
        }
        subjects.push(ARCHITECTURE.to_owned());
    }
    if !is_explained(wiki, &layout.patterns(), None) {
        subjects.push(PATTERNS.to_owned());
    }

    let mut components = components_in_order(wiki, &files);
    // A folder of declarations may be near a way in, but has little to explain.
    components.sort_by_cached_key(|component| !has_function_bodies(wiki, component));
    for component in components {
        subjects.extend(unexplained_subjects(wiki, component, &covered));
    }
    subjects
}

/// Each component where its first file stands.
fn components_in_order<'a>(wiki: &'a Wiki, files: &[reading::WeightedFile]) -> Vec<&'a Component> {
    let mut seen = BTreeSet::new();
    let folders = files.iter().map(|file| file.source.path.folder_str());
    folders
        .filter(|folder| seen.insert(*folder))
        .filter_map(|folder| wiki.components().by_folder.get(folder))
        .collect()
}

/// The files that pages on topics have explained already. Overviews and notes only touch on a file.
fn covered_files(wiki: &Wiki) -> BTreeSet<RelPath> {
    let mut counts: BTreeMap<RelPath, usize> = BTreeMap::new();
    for file in wiki.project.content_pages() {
        if file.page.block.is_some() || file.is_note() {
            continue;
        }
        for footnote in &file.page.footnotes {
            if let Some(path) = Citation::read(&footnote.content).target.path() {
                *counts.entry(path.clone()).or_default() += 1;
            }
        }
    }
    counts.retain(|_, count| *count >= COVERING_CITATIONS);
    counts.into_keys().collect()
}

/// The component's folder and its large files, as far as no page explains them yet.
fn unexplained_subjects(
    wiki: &Wiki,
    component: &Component,
    covered: &BTreeSet<RelPath>,
) -> Vec<String> {
    let sources = by_weight(wiki, [component]);
    let line_count: u32 = sources.iter().map(|source| source.line_count).sum();
    let covered_sources = sources.iter().filter(|it| covered.contains(&it.path));
    let covered_lines: u32 = covered_sources.map(|source| source.line_count).sum();

    let mut subjects = Vec::new();
    if sources.iter().any(|source| reading::has_logic(source))
        && covered_lines * 2 <= line_count
        && !is_explained(wiki, &component.page, None)
    {
        let folder = component.folder.to_string();
        let is_taken = [PLAN, ARCHITECTURE, PATTERNS].contains(&folder.as_str());
        subjects.push(if is_taken { folder + "/" } else { folder });
    }
    if line_count > LARGE_COMPONENT_LINES {
        let large_files = sources
            .iter()
            .filter(|source| source.line_count > LARGE_FILE_LINES);
        for source in large_files.take(MAX_FILE_SECTIONS) {
            if !covered.contains(&source.path)
                && !is_explained(wiki, &component.page, Some(source.path.name()))
            {
                subjects.push(source.path.to_string());
            }
        }
    }
    subjects
}

/// Whether the page, or that section of it, has a statement with a citation.
fn is_explained(wiki: &Wiki, page: &RelPath, section: Option<&str>) -> bool {
    let Some(file) = wiki.project.pages.get(page) else {
        return false;
    };
    let page = &file.page;
    let span = match section {
        None => page.body(),
        Some(name) => match page.sections_named(name).first() {
            Some(section) => section.span.clone(),
            None => return false,
        },
    };
    page.statements_in(span)
        .any(|(_, statement)| !statement.marks.is_empty())
}

fn has_function_bodies(wiki: &Wiki, component: &Component) -> bool {
    let sources = by_weight(wiki, [component]).into_iter();
    let mut definitions = sources.flat_map(Source::symbols).map(|it| it.definition);
    definitions.any(|definition| definition.kind.is_callable() && !definition.is_declaration)
}

/// What kind of writing a task calls for; `None` unless it is an explanation.
pub fn shape(wiki: &Wiki, task: &Task) -> Option<Shape> {
    if task.kind != Kind::Explain {
        return None;
    }
    Some(Subject::named(wiki, &task.subject)?.shape)
}

pub fn for_subject(wiki: &Wiki, name: &str) -> Option<Task> {
    let subject = Subject::named(wiki, name)?;
    let topic = &subject.topic;
    let mut sources = subject.starts(wiki).files;
    let mut paths = Vec::from_iter(subject.path.clone());
    // An overview may cite any code; another page, its own files and those that they use.
    let citable = if subject.shape.is_general() {
        let all = by_weight(wiki, wiki.components().by_folder.values());
        sources = all.iter().take(MAX_OVERVIEW_FILES).copied().collect();
        all
    } else {
        if paths.is_empty() {
            paths.extend(sources.iter().map(|source| source.path.clone()));
        }
        with_dependencies(wiki, &sources)
    };
    if paths.is_empty() {
        paths.push(RelPath::root());
    }

    let stamp = match subject.shape {
        Shape::Plan | Shape::Diagram => NO_SOURCES_STAMP.to_owned(),
        _ => Digest::of_parts(citable.iter().map(|source| source.digest)).short(6),
    };
    let inputs = match subject.shape {
        // Whoever declines a plan is not asked again.
        Shape::Plan => Digest::default(),
        Shape::Diagram => {
            let page = &wiki.project.pages.get(&topic.page)?.page;
            let stale = diagrams::stale(&wiki.project, page);
            Digest::of_parts(stale.iter().flat_map(|diagram| &diagram.gone))
        }
        _ if !topic.question.is_empty() => Digest::of(&topic.question),
        _ => Digest::of_parts(top_level_names(&sources)),
    };
    Some(Task {
        kind: Kind::Explain,
        subject: name.to_owned(),
        page: subject.topic.page,
        section: subject.section,
        paths,
        stamp,
        inputs,
    })
}

fn with_dependencies<'a>(wiki: &'a Wiki, sources: &[&'a Source]) -> Vec<&'a Source> {
    let dependencies = sources
        .iter()
        .flat_map(|source| wiki.graph().uses(&source.path))
        .filter_map(|(path, _)| wiki.project.source(path.as_str()))
        .filter(|source| source.role.is_own());
    sources.iter().copied().chain(dependencies).collect()
}

fn top_level_names<'a>(sources: &[&'a Source]) -> BTreeSet<&'a str> {
    sources
        .iter()
        .flat_map(|&source| source.symbols())
        .filter(|symbol| symbol.definition.parent.is_none())
        .map(|symbol| symbol.definition.name())
        .collect()
}
