//! Checks the citations of a page, and caches the result while its inputs stay the same.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::context::CheckContext;
use super::facts::Purpose;
use super::locate::locate_first;
use super::saved::{self, SavedChecks};
use super::version::VersionCache;
use super::{CheckedStatement, Citation, Target};
use crate::base::{Digest, RelPath};
use crate::model::{Generations, PageFile, Project, Source};
use crate::page::Page;

#[derive(Default)]
pub struct Checker {
    versions: VersionCache,
    pages: Mutex<FxHashMap<RelPath, CachedPage>>,
    /// The last hash of the project's shape, with its generation.
    shape: Mutex<Option<(u64, Digest)>>,
}

/// The result of checking one page, with what it depends on.
struct CachedPage {
    page_digest: Digest,
    generations: Generations,
    /// The sources that were read. `None` after a search, whose result may depend on any source.
    inputs: Option<Vec<(RelPath, Digest)>>,
    statements: Arc<[CheckedStatement]>,
}

impl CachedPage {
    fn is_valid(&self, project: &Project, file: &PageFile) -> bool {
        if self.page_digest != file.digest || self.generations.shape != project.generations.shape {
            return false;
        }
        if self.generations.sources == project.generations.sources {
            return true;
        }
        let inputs = self.inputs.as_ref();
        inputs.is_some_and(|inputs| saved::are_unchanged(inputs, project))
    }
}

impl Checker {
    /// Checks the page's cited statements, in order.
    pub fn check(&self, project: &Project, file: &PageFile) -> Arc<[CheckedStatement]> {
        if file.page.footnotes.is_empty() {
            return Arc::new([]);
        }
        // Only a process's first check of a page goes to disk, so that a server's edits cost no more for it.
        let is_first = match self.cached_pages().get(&file.path) {
            Some(cached) if cached.is_valid(project, file) => return cached.statements.clone(),
            cached => cached.is_none(),
        };
        if is_first && let Some(saved) = SavedChecks::load(project, file, self.shape(project)) {
            return self.keep(project, file, Some(saved.inputs), saved.statements);
        }

        let mut context = self.context(project);
        let statements = check_page(&mut context, &file.page);
        if !context.is_cacheable {
            return statements.into();
        }
        if context.has_searched {
            return self.keep(project, file, None, statements);
        }
        let checks = SavedChecks {
            inputs: context.inputs.into_iter().collect(),
            statements,
        };
        if is_first {
            checks.save(project, file, self.shape(project));
        }
        self.keep(project, file, Some(checks.inputs), checks.statements)
    }

    /// A hash of all but the inputs that can change a check which made no search.
    pub fn shape(&self, project: &Project) -> Digest {
        let mut latest = self.shape.lock().unwrap_or_else(PoisonError::into_inner);
        let generation = project.generations.shape;
        latest.take_if(|(hashed, _)| *hashed != generation);
        let (_, digest) = latest.get_or_insert_with(|| (generation, saved::shape_of(project)));
        *digest
    }

    fn keep(
        &self,
        project: &Project,
        file: &PageFile,
        inputs: Option<Vec<(RelPath, Digest)>>,
        statements: Vec<CheckedStatement>,
    ) -> Arc<[CheckedStatement]> {
        let statements: Arc<[CheckedStatement]> = statements.into();
        let cached = CachedPage {
            page_digest: file.digest,
            generations: project.generations,
            inputs,
            statements: statements.clone(),
        };
        self.cached_pages().insert(file.path.clone(), cached);
        statements
    }

    /// The latest modification time of the files that a citation of `target` in `source` rests on.
    pub fn newest_input(&self, project: &Project, target: &Target, source: &Source) -> i64 {
        let inputs = self.inputs_of(project, target, source).into_iter();
        inputs.map(|input| input.modified).max().unwrap_or(i64::MAX)
    }

    /// `source`, and the files of the values that `target` reads and of the functions that it calls.
    pub(super) fn inputs_of<'a>(
        &self,
        project: &'a Project,
        target: &Target,
        source: &Source,
    ) -> Vec<&'a Source> {
        let mut context = self.context(project);
        if let Some(version) = context.version(source)
            && let Some(target) = target.as_source()
            && let Some(mut evidence) = locate_first(&version, target.part, target.quote)
        {
            context.add_constants(source, &mut evidence, |_| true);
            context.facts(source, &evidence, Purpose::Cite(""));
        }
        let paths = context.inputs.keys();
        paths
            .filter_map(|path| project.source(path.as_str()))
            .collect()
    }

    /// Forgets the pages that are gone.
    pub fn prune(&self, project: &Project) {
        self.cached_pages()
            .retain(|path, _| project.pages.contains_key(path));
    }

    pub(super) fn context<'a>(&'a self, project: &'a Project) -> CheckContext<'a> {
        CheckContext::new(project, &self.versions)
    }

    fn cached_pages(&self) -> MutexGuard<'_, FxHashMap<RelPath, CachedPage>> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn check_page(context: &mut CheckContext, page: &Page) -> Vec<CheckedStatement> {
    let footnotes = page.footnotes_by_label();
    let mut checked = Vec::new();
    for (index, statement) in page.statements.iter().enumerate() {
        let words = &statement.words;
        let mut citations = Vec::new();
        for reference in &statement.marks {
            // A merge may leave a label with a footnote from each side. The one that fits best counts.
            let definitions = footnotes
                .get(reference.label.as_str())
                .into_iter()
                .flatten();
            let checks = definitions.map(|footnote| {
                context.compare(&reference.label, Citation::read(&footnote.content), words)
            });
            citations.extend(
                checks.min_by_key(|check| (!check.citation.is_recorded_for(words), check.status)),
            );
        }
        if let Some(status) = citations.iter().map(|check| check.status).max() {
            checked.push(CheckedStatement {
                later: None,
                statement: index,
                status,
                citations,
            });
        }
    }
    checked
}
