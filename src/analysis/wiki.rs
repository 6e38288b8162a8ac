//! A project with the cache of all that is derived from it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::citing::{CitingIndex, RecordIndex};
use super::conflicts::{self, Addition, Conflict};
use super::overlap::{self, Duplicate};
use super::plan::Plan;
use super::subjects::{self, Subject};
use super::{About, Backlinks, Components, Links, newer};
use crate::base::{Lines, RelPath};
use crate::drift::Detector;
use crate::evidence::{CheckedStatement, Checker};
use crate::graph::{Graph, Paths, Routes};
use crate::model::{self, Generations, Lazy, Mark, PageFile, Project, Role, Source};

/// Each derived value is computed when first asked for, and kept until its inputs change.
///
/// A clone shares them all. [`Wiki::forget_outdated`] stops sharing those whose inputs have changed, so a new
/// field needs a line there.
#[derive(Clone)]
pub struct Wiki {
    pub project: Project,
    /// Every version of the project can use the same checker, since it keeps each result with its inputs.
    pub checker: Arc<Checker>,
    /// Likewise.
    pub drift: Arc<Detector>,
    /// Likewise.
    pub(super) gists: Arc<conflicts::Gists>,
    derived_from: State,
    graph: Lazy<Graph>,
    test_graph: Lazy<Graph>,
    components: Lazy<Components>,
    about: Lazy<About>,
    routes: Lazy<Routes>,
    links: Lazy<Links>,
    conflicted_copies: Lazy<Vec<(RelPath, RelPath)>>,
    backlinks: Lazy<Backlinks>,
    /// The last that were made with the same sources, and when.
    former_backlinks: Option<(Lazy<Backlinks>, Mark)>,
    plan: Lazy<Plan>,
    conflicts: Lazy<Vec<Conflict>>,
    /// Kept over a commit, which only makes them older.
    additions: Lazy<Vec<Addition>>,
    duplicates: Lazy<Vec<Duplicate>>,
    records: Lazy<RecordIndex>,
    citing: Lazy<CitingIndex>,
    newer: Lazy<newer::Cache>,
    newer_statements: Lazy<newer::StatementCache>,
    subjects: Lazy<Vec<Subject>>,
    finished: Lazy<FxHashSet<String>>,
}

/// How far a project had come.
#[derive(Clone, Copy)]
struct State {
    generations: Generations,
    changes: Mark,
    reach: Mark,
}

impl State {
    fn of(project: &Project) -> Self {
        Self {
            generations: project.generations,
            changes: project.changes.now(),
            reach: project.reach.now(),
        }
    }
}

impl Wiki {
    pub fn new(project: Project) -> Self {
        Self {
            derived_from: State::of(&project),
            project,
            checker: Arc::default(),
            drift: Arc::default(),
            gists: Arc::default(),
            graph: Lazy::default(),
            test_graph: Lazy::default(),
            components: Lazy::default(),
            about: Lazy::default(),
            routes: Lazy::default(),
            links: Lazy::default(),
            conflicted_copies: Lazy::default(),
            backlinks: Lazy::default(),
            former_backlinks: None,
            plan: Lazy::default(),
            conflicts: Lazy::default(),
            additions: Lazy::default(),
            duplicates: Lazy::default(),
            records: Lazy::default(),
            citing: Lazy::default(),
            newer: Lazy::default(),
            newer_statements: Lazy::default(),
            subjects: Lazy::default(),
            finished: Lazy::default(),
        }
    }

    /// Drops or updates the derived values whose inputs have changed. Call it after changing `project`.
    pub fn forget_outdated(&mut self) {
        let now = self.project.generations;
        let state = State::of(&self.project);
        let former = std::mem::replace(&mut self.derived_from, state);
        let before = former.generations;

        if now.sources != before.sources {
            self.about.reset();
            self.routes.reset();
            self.newer.reset();
            self.subjects.reset();
        }
        if now.sources != before.sources || now.pages != before.pages {
            self.newer_statements.reset();
        }
        if now.pages != before.pages {
            self.conflicts.reset();
            self.additions.reset();
            self.duplicates.reset();
            self.records.reset();
            self.finished.reset();
            self.update_citing(former.changes);
            self.checker.prune(&self.project);
        }
        if now.pages != before.pages || now.files != before.files {
            self.components.reset();
            if now.files != before.files {
                self.former_backlinks = None;
                self.conflicted_copies.reset();
            } else if self.backlinks.get().is_some() {
                self.former_backlinks = Some((self.backlinks.clone(), former.changes));
            }
            self.backlinks.reset();
            self.plan.reset();
            self.update_links(former.changes);
        }
        if state.reach != former.reach {
            self.update_graphs(former.reach);
        }
    }

    fn update_citing(&mut self, since: Mark) {
        let Some(paths) = self.project.changes.since(since) else {
            return self.citing.reset();
        };
        if let Some(citing) = self.citing.make_mut() {
            citing.update(&self.project, paths);
        }
    }

    fn update_links(&mut self, since: Mark) {
        let changed = self.project.changes.since(since);
        let is_updated = changed
            .zip(self.links.make_mut())
            .is_some_and(|(paths, links)| links.update(&self.project, paths));
        if !is_updated {
            self.links.reset();
        }
    }

    /// Updates the graphs and the components' weights.
    fn update_graphs(&mut self, since: Mark) {
        let project = &self.project;
        let Some(paths) = project.reach.since(since) else {
            self.graph.reset();
            self.test_graph.reset();
            return self.components.reset();
        };
        if let Some(test_graph) = self.test_graph.make_mut() {
            test_graph.update(project, paths, is_in_test_graph);
        }
        let Some(graph) = self.graph.make_mut() else {
            return self.components.reset();
        };
        let affected = graph.update(project, paths, is_in_graph);
        if let Some(components) = self.components.make_mut() {
            components.update_weights(project, graph, &affected);
        }
    }

    /// Which files the project's own code uses.
    pub fn graph(&self) -> &Graph {
        self.graph
            .get_or_init(|| Graph::of(&self.project, is_in_graph))
    }

    /// Which files its tests and examples use.
    pub fn test_graph(&self) -> &Graph {
        self.test_graph
            .get_or_init(|| Graph::of(&self.project, is_in_test_graph))
    }

    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(Routes::default)
    }

    pub fn paths(&self) -> Paths<'_> {
        Paths {
            project: &self.project,
            files: self.graph(),
            routes: self.routes(),
        }
    }

    pub fn components(&self) -> &Components {
        self.components
            .get_or_init(|| Components::of(&self.project, self.graph()))
    }

    pub fn about(&self) -> &About {
        self.about
            .get_or_init(|| About::of(&self.project, self.graph(), self.components()))
    }

    pub fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::of(&self.project))
    }

    /// Each second version that a sync tool kept, with its original.
    pub fn conflicted_copies(&self) -> &[(RelPath, RelPath)] {
        self.conflicted_copies.get_or_init(|| {
            let project = &self.project;
            let files = project.left_out.keys().chain(project.sources.keys());
            files
                .filter_map(|copy| {
                    model::conflicted_copy::original(copy).map(|original| (copy.clone(), original))
                })
                .collect()
        })
    }

    /// It lists no page if the wiki has none.
    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(
            || match self.project.pages.get(&self.project.layout.plan()) {
                Some(file) if file.is_plan() => {
                    Plan::parse(&self.project, self.links(), &file.page)
                }
                _ => Plan::default(),
            },
        )
    }

    pub fn backlinks(&self) -> &Backlinks {
        let updated = || {
            let (former, mark) = self.former_backlinks.as_ref()?;
            let paths = self.project.changes.since(*mark)?;
            former.get()?.updated(&self.project, self.links(), paths)
        };
        self.backlinks
            .get_or_init(|| updated().unwrap_or_else(|| Backlinks::of(&self.project, self.links())))
    }

    pub fn conflicts(&self) -> &[Conflict] {
        self.conflicts.get_or_init(|| conflicts::find(self))
    }

    pub fn additions(&self) -> &[Addition] {
        self.additions.get_or_init(|| conflicts::additions(self))
    }

    pub fn duplicates(&self) -> &[Duplicate] {
        self.duplicates
            .get_or_init(|| overlap::duplicates(&self.project))
    }

    pub fn subjects(&self) -> &[Subject] {
        self.subjects.get_or_init(|| subjects::find(&self.project))
    }

    pub(super) fn newer(&self) -> &newer::Cache {
        self.newer.get_or_init(newer::Cache::default)
    }

    pub(super) fn newer_statements(&self) -> &newer::StatementCache {
        self.newer_statements.get_or_init(Default::default)
    }

    /// Whether the log has this key of a task or a comparison.
    pub fn is_finished(&self, key: &str) -> bool {
        let keys = || {
            model::finished(&self.project)
                .into_iter()
                .map(str::to_owned)
        };
        self.finished.get_or_init(|| keys().collect()).contains(key)
    }

    /// The pages that a page's `superseded_by` names: by path, file name or title.
    pub fn successors(&self, file: &PageFile) -> Vec<&RelPath> {
        let mut paths = Vec::new();
        for name in file.successors() {
            let name = name.trim_start_matches(['.', '/']).trim_end_matches(".md");
            paths.extend(self.links().ending_with(&format!("{name}.md")));
            paths.extend(self.links().titled(name));
        }
        paths
    }

    /// A page's cited statements, each with its status and its notes.
    pub fn check(&self, file: &PageFile) -> Arc<[CheckedStatement]> {
        newer::with_notes(self, file, self.checker.check(&self.project, file))
    }

    pub fn stale_count(&self, file: &PageFile) -> usize {
        self.checker
            .check(&self.project, file)
            .iter()
            .filter(|statement| statement.status.is_stale())
            .count()
    }

    /// The pages with a citation record for a statement of these words.
    pub fn pages_recording(&self, words: &str) -> impl Iterator<Item = &PageFile> {
        self.records
            .get_or_init(|| RecordIndex::of(&self.project))
            .pages(words)
            .iter()
            .filter_map(|path| self.project.pages.get(path))
            .map(Arc::as_ref)
    }

    /// The written statements whose evidence is, or was, in a file; with `lines`, on those lines of it.
    pub fn citing(
        &self,
        source: &Source,
        lines: Option<Lines>,
    ) -> Vec<(&PageFile, CheckedStatement)> {
        let index = self.citing.get_or_init(|| CitingIndex::of(&self.project));
        index.statements(self, source, lines)
    }

    pub(super) fn pages_that_may_cite(&self, source: &Source) -> Vec<&PageFile> {
        let index = self.citing.get_or_init(|| CitingIndex::of(&self.project));
        index.pages(&self.project, source)
    }
}

fn is_in_graph(source: &Source) -> bool {
    source.role == Role::Code
}

fn is_in_test_graph(source: &Source) -> bool {
    source.role != Role::Code && source.role.is_own()
}
