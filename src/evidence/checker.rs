//! Checks the citations of a page, and keeps each statement's result while its basis stays the same.

use std::sync::{Arc, Mutex, MutexGuard};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::context::CheckContext;
use super::facts::Purpose;
use super::locate::locate_first;
use super::version::VersionCache;
use super::{Basis, Check, CheckedStatement, Citation, Target};
use crate::base::{Digest, RelPath, lock};
use crate::code::{Answers, Lookups};
use crate::model::{Generations, PageFile, Project, Source};
use crate::page::Footnote;

#[derive(Default)]
pub struct Checker {
    versions: VersionCache,
    /// Apart from `versions`, which one walk through a file's history would empty.
    pub(super) past_versions: VersionCache,
    pages: Mutex<FxHashMap<RelPath, CheckedPage>>,
    /// The last that were needed, with the generation of the project's shape.
    answers: Mutex<Option<(u64, Arc<Answers>)>>,
}

#[derive(Clone)]
struct CheckedPage {
    page_digest: Digest,
    generations: Generations,
    statements: Arc<[CheckedStatement]>,
    /// One for each of `statements`.
    bases: Arc<[Basis]>,
}

/// The results for some statements of one page, in order.
type Results = Vec<(CheckedStatement, Basis)>;

impl Checker {
    /// Checks the page's cited statements, in order.
    pub fn check(&self, project: &Project, file: &PageFile) -> Arc<[CheckedStatement]> {
        if file.page.footnotes.is_empty() {
            return Arc::new([]);
        }
        self.page(project, file).statements
    }

    /// What each result of [`Checker::check`] rests on.
    pub fn bases(&self, project: &Project, file: &PageFile) -> Arc<[Basis]> {
        self.page(project, file).bases
    }

    /// Checks pages side by side, for the calls that follow.
    pub fn check_ahead(&self, project: &Project, files: &[&PageFile]) {
        files.par_iter().for_each(|file| {
            self.check(project, file);
        });
    }

    /// Parses a source for the checks that follow. `project` need not have it yet.
    pub fn parse_ahead(&self, project: &Project, source: &Source) {
        if let Some(version) = self.versions.get(project, source) {
            version.structure();
        }
    }

    /// Whether the check with this basis, by whatever process, would still come out the same.
    pub fn holds(&self, project: &Project, basis: &Basis) -> bool {
        basis.is_sealed() && basis.holds_in(project, &self.answers(project))
    }

    fn page(&self, project: &Project, file: &PageFile) -> CheckedPage {
        let earlier = self.cached_pages().get(&file.path).cloned();
        let results = match earlier {
            // Only a process's first check of a page goes to disk, so that a server's edits cost no more for it.
            None => self.check_with_saved(project, file),
            Some(earlier) if earlier.page_digest != file.digest => {
                self.check_rest(project, file, Vec::new())
            }
            Some(earlier) => {
                let holds = |basis: &Basis| basis.holds_since(earlier.generations, project);
                if earlier.bases.iter().all(holds) {
                    return earlier;
                }
                let all = earlier.statements.iter().zip(earlier.bases.iter());
                let known = all.filter(|(_, basis)| holds(basis));
                let known = known.map(|(checked, basis)| (checked.clone(), basis.clone()));
                self.check_rest(project, file, known.collect())
            }
        };
        let (statements, bases): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let page = CheckedPage {
            page_digest: file.digest,
            generations: project.generations,
            statements: statements.into(),
            bases: bases.into(),
        };
        self.cached_pages().insert(file.path.clone(), page.clone());
        page
    }

    /// Starts from what the last process found, which spares parsing the cited files.
    fn check_with_saved(&self, project: &Project, file: &PageFile) -> Results {
        let name = format!("checks-{}", Digest::of(file.path.as_str()).short(16));
        let mut saved: Results = project.memo.load(&name, file.digest).unwrap_or_default();
        saved.retain(|(_, basis)| self.holds(project, basis));
        let mut results = self.check_rest(project, file, saved);

        let answers = self.answers(project);
        let mut has_news = false;
        for (checked, basis) in &mut results {
            if !basis.is_sealed() {
                basis.seal(checked, &answers);
                has_news |= basis.is_sealed();
            }
        }
        if has_news {
            project.memo.save(&name, file.digest, &results);
        }
        results
    }

    /// Checks the statements that are not `known`.
    fn check_rest(&self, project: &Project, file: &PageFile, known: Results) -> Results {
        // Making it looks every file up, which must not count for a statement.
        project.resolver();
        let footnotes = file.page.footnotes_by_label();
        let mut known = known.into_iter().peekable();
        let mut results = Vec::new();
        for (index, statement) in file.page.statements.iter().enumerate() {
            if let Some(result) = known.next_if(|(checked, _)| checked.statement == index) {
                results.push(result);
                continue;
            }
            let mut context = self.context(project);
            let (citations, lookups) = Lookups::of(|| {
                let mut citations = Vec::new();
                for mark in &statement.marks {
                    if let Some(footnotes) = footnotes.get(mark.label.as_str()) {
                        citations.extend(best_check(&mut context, footnotes, &statement.words));
                    }
                }
                citations
            });
            if let Some(status) = citations.iter().map(|check| check.status).max() {
                let checked = CheckedStatement {
                    statement: index,
                    status,
                    citations,
                };
                results.push((checked, Basis::new(context, lookups)));
            }
        }
        results
    }

    fn answers(&self, project: &Project) -> Arc<Answers> {
        let mut latest = lock(&self.answers);
        let generation = project.generations.shape;
        latest.take_if(|(known, _)| *known != generation);
        let (_, answers) = latest.get_or_insert_with(|| (generation, Arc::new(project.answers())));
        Arc::clone(answers)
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

    fn cached_pages(&self) -> MutexGuard<'_, FxHashMap<RelPath, CheckedPage>> {
        lock(&self.pages)
    }
}

/// A merge may leave a label with a footnote from each side. The one that fits best counts.
fn best_check(context: &mut CheckContext, footnotes: &[&Footnote], words: &str) -> Option<Check> {
    let checks = footnotes
        .iter()
        .map(|footnote| context.compare(&footnote.label, Citation::read(&footnote.content), words));
    checks.min_by_key(|check| (!check.citation.is_recorded_for(words), check.status))
}
