//! The project with all that is derived from it. Each part is computed when first asked for, and kept until
//! what it rests on changes.

mod about;
pub mod components;
pub mod conflicts;
mod links;
pub mod overlap;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use about::About;
pub use components::{Component, Components};
pub use links::{Backlinks, Links};

use crate::base::RelPath;
use crate::evidence::{CheckedStatement, Checker, Record};
use crate::graph::{Graph, Reach};
use crate::model::{Generations, PageFile, Project, Role, Source};

pub struct Wiki {
    pub project: Project,
    pub checker: Checker,
    derived_from: Generations,
    graph: OnceLock<Graph>,
    test_graph: OnceLock<Graph>,
    components: OnceLock<Components>,
    about: OnceLock<About>,
    links: OnceLock<Links>,
    backlinks: OnceLock<Backlinks>,
    conflicts: OnceLock<Vec<conflicts::Conflict>>,
    duplicates: OnceLock<Vec<overlap::Duplicate>>,
    /// The pages, by the hash of each cited statement's words.
    recorded: OnceLock<FxHashMap<String, Vec<RelPath>>>,
}

impl Wiki {
    pub fn new(project: Project) -> Self {
        let (
            checker,
            derived_from,
            graph,
            test_graph,
            components,
            about,
            links,
            backlinks,
            conflicts,
            duplicates,
        ) = Default::default();
        Self {
            project,
            checker,
            derived_from,
            graph,
            test_graph,
            components,
            about,
            links,
            backlinks,
            conflicts,
            duplicates,
            recorded: OnceLock::new(),
        }
    }

    /// Call it after changing `project`.
    pub fn forget_outdated(&mut self) {
        let now = self.project.generations;
        let before = std::mem::replace(&mut self.derived_from, now);
        let edits = self.project.edits.replace(Vec::new());
        if now.sources != before.sources {
            self.about.take();
        }
        if now.pages != before.pages {
            (
                self.conflicts,
                self.duplicates,
                self.recorded,
                self.components,
            ) = Default::default();
            self.checker.prune(&self.project);
        }
        if now.shape != before.shape
            && (self.graph.get().is_some() || self.test_graph.get().is_some())
        {
            let reach = edits
                .as_ref()
                .and_then(|edits| Reach::of(&self.project, edits));
            self.follow(reach.as_ref());
        }
        if now.pages != before.pages || edits.is_none() {
            (self.links, self.backlinks) = Default::default();
        }
    }

    /// Brings the graphs and the weights up to date after edits in place; without their reach, drops them.
    fn follow(&mut self, reach: Option<&Reach>) {
        let Some(reach) = reach else {
            (self.graph, self.test_graph, self.components) = Default::default();
            return;
        };
        if let Some(graph) = self.test_graph.get_mut() {
            graph.update(&self.project, reach);
        }
        if let Some(graph) = self.graph.get_mut() {
            let touched = graph.update(&self.project, reach);
            self.components
                .get_mut()
                .into_iter()
                .for_each(|it| it.reweigh(&self.project, graph, &touched));
        }
    }

    /// Of the project's own code.
    pub fn graph(&self) -> &Graph {
        self.graph
            .get_or_init(|| Graph::of(&self.project, |source| source.role == Role::Code))
    }

    /// Of its tests and examples.
    pub fn test_graph(&self) -> &Graph {
        self.test_graph
            .get_or_init(|| Graph::of(&self.project, |source| source.role != Role::Code))
    }

    pub fn components(&self) -> &Components {
        self.components
            .get_or_init(|| Components::of(&self.project, self.graph()))
    }

    pub fn about(&self) -> &About {
        self.about
            .get_or_init(|| About::of(&self.project, self.components()))
    }

    pub fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::of(self))
    }

    pub fn backlinks(&self) -> &Backlinks {
        self.backlinks
            .get_or_init(|| Backlinks::of(&self.project, self.links()))
    }

    pub fn conflicts(&self) -> &[conflicts::Conflict] {
        self.conflicts.get_or_init(|| conflicts::find(self))
    }

    pub fn duplicates(&self) -> &[overlap::Duplicate] {
        self.duplicates
            .get_or_init(|| overlap::duplicates(&self.project))
    }

    pub fn check(&self, file: &PageFile) -> Arc<[CheckedStatement]> {
        self.checker.check(&self.project, file)
    }

    pub fn stale_count(&self, file: &PageFile) -> usize {
        self.check(file)
            .iter()
            .filter(|it| it.status.is_stale())
            .count()
    }

    /// The pages with a record for a statement of these words.
    pub fn pages_recording(&self, words: &str) -> impl Iterator<Item = &PageFile> {
        let recorded = self.recorded.get_or_init(|| {
            let mut recorded: FxHashMap<String, Vec<RelPath>> = FxHashMap::default();
            for file in self.project.content_pages() {
                for record in file
                    .page
                    .footnotes
                    .iter()
                    .filter_map(|it| Record::split(&it.content).1)
                {
                    recorded
                        .entry(record.words)
                        .or_default()
                        .push(file.path.clone());
                }
            }
            recorded
        });
        let paths = recorded
            .get(&Record::hash_words(words))
            .into_iter()
            .flatten();
        paths
            .filter_map(|path| self.project.pages.get(path))
            .map(Arc::as_ref)
    }

    /// The written statements whose evidence is, or was, in a file; with `lines`, on those lines of it.
    pub fn citing(
        &self,
        source: &Source,
        lines: Option<crate::base::Lines>,
    ) -> Vec<(&PageFile, CheckedStatement)> {
        // Evidence that moved here is cited under another path, but under a name that this file has.
        let has_moved_here = |content: &str| {
            let name = content
                .split_once("](")
                .and_then(|(label, _)| label.rsplit_once('#'))
                .map(|(_, name)| name);
            name.zip(source.outline()).is_some_and(|(name, outline)| {
                outline.definitions.iter().any(|it| it.qualified == name)
            })
        };
        let file_hash = format!(".s{}", source.digest.short(6));
        let is_small = self.project.pages.len() < 2_000;
        let may_cite = |content: &str| {
            content.contains(source.path.name())
                || (is_small && (content.contains(&file_hash) || has_moved_here(content)))
        };
        let pages = self
            .project
            .content_pages()
            .filter(|file| file.page.footnotes.iter().any(|it| may_cite(&it.content)));
        let cites = |statement: &&CheckedStatement| {
            statement.citations.iter().any(|it| {
                it.path().or(it.citation.target.path()) == Some(&source.path)
                    && lines.is_none_or(|lines| it.lines.is_some_and(|own| own.overlaps(lines)))
            })
        };
        pages
            .flat_map(|file| {
                self.check(file)
                    .iter()
                    .filter(cites)
                    .map(|it| (file, it.clone()))
                    .collect::<Vec<_>>()
            })
            .collect()
    }
}
