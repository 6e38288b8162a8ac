//! What an explanation is about, and the code that it starts from.

use std::cmp::Reverse;

use super::code;
use crate::analysis::plan::{self, Topic};
use crate::analysis::reading::WeightedFile;
use crate::analysis::{Component, Wiki};
use crate::base::{RelPath, words};
use crate::code::Kind;
use crate::model::{Role, Source, Symbol};

pub const PLAN: &str = "plan";
pub const OVERVIEW: &str = "overview";
pub const ARCHITECTURE: &str = "architecture";
pub const DEVELOPMENT: &str = "development";
pub const PATTERNS: &str = "patterns";
/// Starts the subject of a task to redraw a page's diagram.
pub const DIAGRAM_PREFIX: &str = "diagram:";

const MAX_FILES_OF_FOLDER: usize = 40;
const MAX_METHODS: usize = 3;
const MAX_FILES_BY_WORDS: usize = 4;

/// The kinds of page, each with its own form and material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Plan,
    Overview,
    Architecture,
    Flow,
    /// An idea, a folder or a file.
    Concept,
    Development,
    Patterns,
    Playbook,
    /// Not a page, but a diagram on one that names what is gone.
    Diagram,
}

pub struct Subject {
    pub shape: Shape,
    pub topic: Topic,
    pub section: Option<String>,
    /// The folder or file that names it, unless it is a topic of the plan or an overview.
    pub path: Option<RelPath>,
}

/// A topic's starts, as far as they exist.
#[derive(Default)]
pub struct Starts<'a> {
    pub symbols: Vec<Symbol<'a>>,
    /// Those that are named, and those of the symbols.
    pub files: Vec<&'a Source>,
    /// The files that are named by their own path, with no definition.
    whole_files: Vec<&'a Source>,
    pub commits: Vec<String>,
    /// Those that name nothing.
    pub unknown: Vec<String>,
}

impl Shape {
    /// Whether such a page may be about any of the code.
    pub fn is_general(self) -> bool {
        !matches!(self, Self::Flow | Self::Concept | Self::Playbook)
    }

    pub(super) fn of_page(name: &str) -> Self {
        match name.split_once('/').map_or(name, |(folder, _)| folder) {
            OVERVIEW => Self::Overview,
            ARCHITECTURE => Self::Architecture,
            DEVELOPMENT => Self::Development,
            PATTERNS => Self::Patterns,
            plan::FLOWS => Self::Flow,
            plan::PLAYBOOKS => Self::Playbook,
            _ => Self::Concept,
        }
    }
}

impl Subject {
    /// `name` is `plan`, the name of a page in the plan, `architecture`, `patterns`, a component's
    /// folder or a file in one.
    pub fn named(wiki: &Wiki, name: &str) -> Option<Self> {
        let project = &wiki.project;
        let layout = &project.layout;
        let whole_page = |shape, topic| Self {
            shape,
            topic,
            section: None,
            path: None,
        };
        if let Some(page) = name.strip_prefix(DIAGRAM_PREFIX) {
            let file = project.pages.get(&crate::tasks::page_path(wiki, page)?)?;
            return Some(whole_page(Shape::Diagram, topic(&file.path, &file.title())));
        }
        if let Some(topic) = wiki.plan().topic_named(project, name) {
            let shape = Shape::of_page(layout.page_name(&topic.page));
            return Some(whole_page(shape, topic.clone()));
        }

        let components = &wiki.components().by_folder;
        let general = match name {
            // A page of the user's own may have that name.
            PLAN if project
                .pages
                .get(&layout.plan())
                .is_some_and(|it| !it.is_plan()) =>
            {
                None
            }
            PLAN => Some((Shape::Plan, layout.plan(), "Plan")),
            ARCHITECTURE => Some((Shape::Architecture, layout.architecture(), "Architecture")),
            PATTERNS => Some((Shape::Patterns, layout.patterns(), "Patterns")),
            _ => None,
        };
        if let Some((shape, page, title)) = general {
            return (!components.is_empty()).then(|| whole_page(shape, topic(&page, title)));
        }

        let path = RelPath::parse(name).ok()?;
        let (component, section) = match components.get(&path) {
            Some(component) => (component, None),
            None => {
                let file = &project.source(path.as_str())?.path;
                (
                    components.get(file.folder_str())?,
                    Some(file.name().to_owned()),
                )
            }
        };
        Some(Self {
            shape: Shape::Concept,
            topic: topic(&component.page, &path.to_string()),
            section,
            path: Some(path),
        })
    }

    /// A topic that names no code that exists starts from its folder, or from the files that have its words.
    pub fn starts<'a>(&self, wiki: &'a Wiki) -> Starts<'a> {
        let mut starts = Starts::default();
        for typed in &self.topic.starts {
            if !starts.add(wiki, typed) {
                starts.unknown.push(typed.clone());
            }
        }
        if !starts.files.is_empty() || self.shape.is_general() {
            return starts;
        }
        starts.files = match (&self.path, wiki.components().of_page(&self.topic.page)) {
            (Some(path), _) if self.section.is_some() => {
                Vec::from_iter(wiki.project.source(path.as_str()))
            }
            (_, Some(component)) => by_weight(wiki, [component]),
            (_, None) => files_by_words(wiki, &self.topic),
        };
        starts
    }
}

pub fn topic(page: &RelPath, title: &str) -> Topic {
    Topic {
        group: String::new(),
        page: page.clone(),
        title: title.to_owned(),
        question: String::new(),
        starts: Vec::new(),
    }
}

impl<'a> Starts<'a> {
    /// The main function of each file that is named whole, and the main methods of each type.
    pub fn main_functions(&self, wiki: &Wiki) -> Vec<Symbol<'a>> {
        let functions_of = |source: &'a Source| {
            let file = WeightedFile {
                source,
                weight: 1.0,
            };
            let ranked = code::ranked(wiki, &[file]).into_iter();
            ranked.filter(|it| it.definition.kind.is_callable())
        };
        let mut main = Vec::new();
        for &source in &self.whole_files {
            main.extend(functions_of(source).take(1));
        }
        for owner in self
            .symbols
            .iter()
            .filter(|it| it.definition.kind.is_type())
        {
            let methods = functions_of(owner.source)
                .filter(|it| it.definition.owner() == owner.definition.qualified.as_str());
            main.extend(methods.take(MAX_METHODS));
        }
        main
    }

    /// Returns whether `typed` names anything.
    pub fn add(&mut self, wiki: &'a Wiki, typed: &str) -> bool {
        let project = &wiki.project;
        if let Some(revision) = typed.strip_prefix("git:") {
            self.commits.push(revision.to_owned());
            return true;
        }
        let (path, name) = typed.split_once('#').unwrap_or((typed, ""));
        let Ok(path) = RelPath::parse(path) else {
            return false;
        };
        let mut files = Vec::new();
        if let Some(source) = project.source(path.as_str()) {
            let name = Symbol::dotted_name(name);
            let named = source.outline().map(|outline| outline.named(&name));
            // Of overloads, the longest does the work.
            let definitions = named.unwrap_or_default().into_iter();
            let definition =
                definitions.max_by_key(|it| (it.kind != Kind::Extension, it.lines.count()));
            self.symbols
                .extend(definition.map(|it| Symbol::new(source, it)));
            if name.is_empty() {
                self.whole_files.push(source);
            }
            files.push(source);
        } else if project.sources_in(&path).next().is_some() {
            files = by_weight(wiki, wiki.components().within(&path));
            files.truncate(MAX_FILES_OF_FOLDER);
        } else {
            let found = project.lookup(typed, |source| wiki.graph().users(&source.path).len());
            if let Some(&symbol) = found.iter().find(|it| it.source.role == Role::Code) {
                self.symbols.push(symbol);
                files.push(symbol.source);
            }
        }
        for &source in &files {
            if self.files.iter().all(|known| known.path != source.path) {
                self.files.push(source);
            }
        }
        !files.is_empty()
    }
}

/// The files of some components, those with most weight in the graph first.
pub fn by_weight<'a, 'c>(
    wiki: &'a Wiki,
    components: impl IntoIterator<Item = &'c Component>,
) -> Vec<&'a Source> {
    let components = components.into_iter();
    let mut files = Vec::from_iter(components.flat_map(|component| &component.files));
    files.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    files
        .into_iter()
        .filter_map(|(path, _)| wiki.project.source(path.as_str()))
        .collect()
}

/// The files whose paths and definitions have most words of the topic's title.
fn files_by_words<'a>(wiki: &'a Wiki, topic: &Topic) -> Vec<&'a Source> {
    let mut stems = Vec::new();
    words::each_word(&topic.title, |word| {
        if !words::is_stop_word(word) {
            // `retry` has the stem `retri`, which no name holds.
            stems.push(
                words::stem(&word.to_lowercase())
                    .trim_end_matches('i')
                    .to_owned(),
            );
        }
    });
    stems.retain(|stem| stem.len() > 1);
    let shared = |text: &str| {
        let text = text.to_lowercase();
        stems
            .iter()
            .filter(|stem| text.contains(stem.as_str()))
            .count()
    };
    let mut scored = Vec::new();
    for source in by_weight(wiki, wiki.components().by_folder.values()) {
        let names = source.symbols().map(|it| shared(it.definition.name()));
        let score = 4 * shared(source.path.as_str()) + names.sum::<usize>().min(6);
        if score > 0 {
            scored.push((score, source));
        }
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let best = scored.into_iter().take(MAX_FILES_BY_WORDS);
    best.map(|(_, source)| source).collect()
}
