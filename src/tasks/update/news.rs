//! Finds the changes that matter to a reader, and that no statement rests on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Wiki;
use crate::base::text::count_whole;
use crate::base::{Lines, RelPath};
use crate::code::Visibility;
use crate::compile::log;
use crate::evidence::Check;
use crate::model::{PageFile, Project, Role, Source, Symbol};
use crate::page::Statement;

pub enum News<'a> {
    /// A statement names or cites it, and its page does not say that it is deprecated.
    Deprecated {
        symbol: Symbol<'a>,
        statement: &'a Statement,
    },
    /// A public module that was added after the wiki was begun, and that nothing cites.
    Module(&'a Source),
}

impl News<'_> {
    pub fn source(&self) -> &Source {
        match self {
            Self::Deprecated { symbol, .. } => symbol.source,
            Self::Module(source) => source,
        }
    }
}

/// By the page that should tell of it; deprecations first, and then the modules that offer most.
pub fn by_page(wiki: &Wiki) -> BTreeMap<&RelPath, Vec<News<'_>>> {
    let mut news: BTreeMap<&RelPath, Vec<News>> = BTreeMap::new();
    let pages: Vec<&PageFile> = wiki
        .project
        .content_pages()
        .filter(|file| !file.page.footnotes.is_empty())
        .collect();
    for &file in &pages {
        for deprecation in deprecations(wiki, file) {
            news.entry(&file.path).or_default().push(deprecation);
        }
    }

    let cited = CitedCode::of(wiki, &pages);
    if cited.by_folder.is_empty() {
        return news;
    }
    let mut modules = added_modules(&wiki.project);
    modules.retain(|source| !cited.files.contains(&source.path));
    modules.sort_by_cached_key(|source| {
        Reverse(public_symbols(source).count() + wiki.graph().users(&source.path).len())
    });
    let mut page_of_folder = BTreeMap::new();
    for source in modules {
        let page = page_of_folder
            .entry(source.path.folder())
            .or_insert_with(|| cited.page_for(wiki, &source.path));
        if let Some(page) = *page {
            news.entry(page).or_default().push(News::Module(source));
        }
    }
    news
}

/// The commit that the wiki was begun at. If the log does not say, or a squash has lost it, this is
/// the oldest recent commit to a page.
pub fn start_of_writing(project: &Project) -> Option<String> {
    let history = &project.history;
    if let Some(commit) = log::start_of_writing(project).and_then(|it| history.commit(it)) {
        return Some(commit.id);
    }
    let recent = history.recent();
    let is_page = |path: &RelPath| project.pages.contains_key(path);
    let first = recent.iter().rfind(|it| it.paths.iter().any(is_page));
    // The wiki may be older than all of them.
    let oldest = recent.last().filter(|oldest| {
        let index = project.layout.index();
        first.is_none() && history.text_at(&oldest.id, &index, false).is_some()
    });
    first.or(oldest).map(|commit| commit.id.clone())
}

pub fn added_modules(project: &Project) -> Vec<&Source> {
    let Some(start) = start_of_writing(project) else {
        return Vec::new();
    };
    let added = project.history.added_since(&start);
    let sources = added.iter().filter_map(|it| project.source(it.as_str()));
    sources
        .filter(|source| source.role == Role::Code && public_symbols(source).next().is_some())
        .collect()
}

/// The functions and types that a file offers to others.
pub fn public_symbols(source: &Source) -> impl Iterator<Item = Symbol<'_>> {
    source.symbols().filter(|symbol| {
        let definition = symbol.definition;
        definition.visibility == Visibility::Public
            && definition.owner().is_empty()
            && !definition.is_value()
            && !symbol.is_test()
    })
}

/// A stale statement is left to its refresh.
fn deprecations<'a>(wiki: &'a Wiki, file: &'a PageFile) -> Vec<News<'a>> {
    let statements = &file.page.statements;
    let is_told = |name: &str| {
        let written = file.page.sections.iter().filter(|it| !it.is_compiled);
        let headings = written.map(|section| &section.title);
        let mut texts = statements.iter().map(|it| &it.words).chain(headings);
        texts.any(|text| {
            let words = text.to_lowercase();
            count_whole(text, name) > 0
                && (words.contains("deprecat") || words.contains("obsolete"))
        })
    };
    let mut found = Vec::new();
    for checked in wiki.check(file).iter().filter(|it| !it.status.is_stale()) {
        let statement = &statements[checked.statement];
        let code_spans = statement.words.split('`').skip(1).step_by(2);
        let cited = checked.citations.iter();
        let cited = cited.filter_map(|check| check.citation.target.symbol());
        let mut names: Vec<&str> = code_spans.chain(cited).filter_map(bare_name).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            if let Some(symbol) = deprecated(&wiki.project, name, &checked.citations)
                && !is_told(name)
            {
                found.push(News::Deprecated { symbol, statement });
            }
        }
    }
    found
}

/// `fetch` for `client.fetch(url)`.
fn bare_name(code: &str) -> Option<&str> {
    let before_arguments = code.split('(').next()?;
    let mut parts = before_arguments.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    parts.next().filter(|name| !name.is_empty())
}

/// The definition of that name, if all that it may mean are deprecated. Those in a cited file are meant first.
fn deprecated<'a>(project: &'a Project, name: &str, citations: &[Check]) -> Option<Symbol<'a>> {
    let mut meant: Vec<Symbol> = project
        .symbols_named(name)
        .filter(|symbol| symbol.source.role == Role::Code)
        .collect();
    let is_in_cited_file = |symbol: &Symbol| {
        citations
            .iter()
            .any(|it| it.path() == Some(&symbol.source.path))
    };
    if meant.iter().any(is_in_cited_file) {
        meant.retain(is_in_cited_file);
    }
    let first = *meant.first()?;
    meant
        .iter()
        .all(|it| it.definition.is_deprecated())
        .then_some(first)
}

/// Which code the wiki's statements rest on.
#[derive(Default)]
pub struct CitedCode<'a> {
    pub files: BTreeSet<RelPath>,
    /// For each folder, how often each page cites a file directly in it, and how often one further below.
    by_folder: BTreeMap<RelPath, BTreeMap<&'a RelPath, (usize, usize)>>,
    /// For each file, the lines that are cited, each with its page.
    by_file: BTreeMap<RelPath, Vec<(Lines, &'a RelPath)>>,
}

impl<'a> CitedCode<'a> {
    pub fn of(wiki: &Wiki, pages: &[&'a PageFile]) -> Self {
        let mut cited = Self::default();
        for &file in pages {
            let checks = wiki.check(file);
            let citations = checks.iter().flat_map(|checked| &checked.citations);
            for (path, lines) in citations.filter_map(|it| it.path().zip(it.lines)) {
                let source = wiki.project.source(path.as_str());
                if source.is_some_and(|source| source.role == Role::Code) {
                    cited.files.insert(path.clone());
                    // A note explains no folder.
                    if !file.is_note() {
                        cited.count(&file.path, path);
                        let places = cited.by_file.entry(path.clone()).or_default();
                        places.push((lines, &file.path));
                    }
                }
            }
        }
        cited
    }

    fn count(&mut self, page: &'a RelPath, cited: &RelPath) {
        for folder in folders_above(cited) {
            let is_direct = folder == cited.folder();
            let pages = self.by_folder.entry(folder).or_default();
            let (directly, below) = pages.entry(page).or_default();
            *directly += usize::from(is_direct);
            *below += 1;
        }
    }

    /// The page that says most about its folder; or else about code that uses that folder; or else
    /// the architecture, since to share a folder further up is to share no subject.
    fn page_for(&self, wiki: &Wiki, source: &RelPath) -> Option<&'a RelPath> {
        let folder = source.folder();
        let most_about = |folder: &RelPath| {
            let pages = self.by_folder.get(folder)?.iter();
            pages
                .max_by_key(|(_, counts)| **counts)
                .map(|(&page, _)| page)
        };
        let architecture = || {
            let mut pages = self.by_folder.get(&RelPath::root())?.keys().copied();
            pages.find(|page| wiki.project.layout.page_name(page) == "architecture")
        };
        most_about(&folder)
            .or_else(|| self.page_on_users_of(wiki, &folder))
            .or_else(architecture)
            .or_else(|| folders_above(source).find_map(|above| most_about(&above)))
    }

    /// The page with most citations of code that refers to something in `folder`.
    fn page_on_users_of(&self, wiki: &Wiki, folder: &RelPath) -> Option<&'a RelPath> {
        let project = &wiki.project;
        let resolver = project.resolver();
        let mut users = BTreeSet::new();
        for source in project.sources_in(folder) {
            users.extend(wiki.graph().users(&source.path).iter().cloned());
        }
        let mut counts: BTreeMap<&'a RelPath, usize> = BTreeMap::new();
        for (user, places) in self.by_file.iter().filter(|(it, _)| users.contains(*it)) {
            let Some(outline) = project.source(user.as_str()).and_then(Source::outline) else {
                continue;
            };
            for &(lines, page) in places {
                let references = outline.references_in(lines).iter();
                let mut used = references.flat_map(|it| resolver.targets(user, it));
                if used.any(|place| resolver.at(place).0.folder() == *folder) {
                    *counts.entry(page).or_default() += 1;
                }
            }
        }
        let (page, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        Some(page)
    }
}

/// The nearest first, and the root last.
fn folders_above(file: &RelPath) -> impl Iterator<Item = RelPath> + use<> {
    std::iter::successors(Some(file.folder()), |folder| {
        (!folder.is_root()).then(|| folder.folder())
    })
}
