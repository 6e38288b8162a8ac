//! What the wiki's statements rest on and name, and so where something new belongs.

use std::collections::{BTreeMap, BTreeSet};

use super::additions::{Addition, Feature, Novelty};
use super::effect::Place;
use super::mentions::code_in_line;
use crate::analysis::Wiki;
use crate::base::{Lines, RelPath, words};
use crate::evidence::{Check, CheckedStatement};
use crate::model::{PageFile, Role, Source};

/// What a page gains for each word that its title shares with a feature. All citations of its file give 1.
const TITLE_WORD: f64 = 4.0;
/// What it gains for each citation of the very definition.
const SAME_DEFINITION: f64 = 3.0;

#[derive(Default)]
pub struct Coverage<'a> {
    /// The names that statements write as code, or cite.
    names: BTreeSet<String>,
    files: BTreeSet<RelPath>,
    /// The lines of each file that are cited, each with its page. A note explains no subject, and is left out.
    places: BTreeMap<RelPath, Vec<(Lines, &'a RelPath)>>,
}

impl<'a> Coverage<'a> {
    pub fn of(wiki: &Wiki, pages: &[&'a PageFile]) -> Self {
        let mut coverage = Self::default();
        for &file in pages {
            for checked in wiki.check(file).iter() {
                coverage.add(wiki, file, checked);
            }
        }
        coverage
    }

    fn add(&mut self, wiki: &Wiki, file: &'a PageFile, checked: &CheckedStatement) {
        let mut names = Vec::new();
        let mut is_on_project = false;
        for check in &checked.citations {
            let Some((path, lines)) = check.path().zip(check.lines) else {
                continue;
            };
            let role = wiki.project.source(path.as_str()).map(|source| source.role);
            is_on_project |= role != Some(Role::Document);
            if role == Some(Role::Code) {
                let cited = check.citation.target.symbol();
                names.extend(cited.into_iter().flat_map(|symbol| symbol.split('.')));
                self.files.insert(path.clone());
                if !file.is_note() {
                    let places = self.places.entry(path.clone()).or_default();
                    places.push((lines, &file.path));
                }
            }
        }
        if is_on_project {
            names.extend(code_in_line(&file.page.statements[checked.statement].words));
        }
        self.names.extend(names.into_iter().map(str::to_owned));
    }

    pub fn explains_code(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn has(&self, addition: &Addition) -> bool {
        match addition.novelty {
            Novelty::Module => self.files.contains(&addition.source.path),
            _ => self.names.contains(&addition.name.text),
        }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The page that is most about the feature's code or name; or else about its folder, or about code
    /// that uses that; or else the architecture, since to share a folder further up is to share no subject.
    pub fn page_for(&self, wiki: &Wiki, feature: &Feature) -> Option<&'a RelPath> {
        let folder = feature.main.source.path.folder();
        let architecture = wiki.project.layout.architecture();
        self.page_on(wiki, feature)
            .or_else(|| self.most_citing(|path, _| path.folder() == folder))
            .or_else(|| self.most_citing(|path, lines| uses(wiki, path, lines, &folder)))
            .or_else(|| self.pages().find(|page| **page == architecture))
            .or_else(|| self.most_citing(|_, _| true))
    }

    fn pages(&self) -> impl Iterator<Item = &'a RelPath> {
        self.places.values().flatten().map(|&(_, page)| page)
    }

    fn page_on(&self, wiki: &Wiki, feature: &Feature) -> Option<&'a RelPath> {
        let mut scores: BTreeMap<&'a RelPath, f64> = BTreeMap::new();
        let additions = Vec::from_iter(std::iter::once(&feature.main).chain(&feature.others));
        for addition in &additions {
            let places = self.places.get(&addition.source.path);
            let places = places.map_or(&[][..], Vec::as_slice);
            for &(lines, page) in places {
                let is_same = addition
                    .symbol
                    .is_some_and(|it| it.definition.lines.overlaps(lines));
                // A file that many statements cite says little about which page is meant.
                let share = if is_same {
                    SAME_DEFINITION
                } else {
                    1.0 / places.len() as f64
                };
                *scores.entry(page).or_default() += share / additions.len() as f64;
            }
        }
        let main = &feature.main;
        let own_words =
            words::hashed_stems(&format!("{} {}", main.name.text, main.source.path.stem()));
        for page in self.pages().collect::<BTreeSet<_>>() {
            let title = wiki.project.pages.get(page).map(|file| file.title());
            let title = words::hashed_stems(&title.unwrap_or_default());
            let shared = title.iter().filter(|word| own_words.contains(word)).count();
            if shared > 0 {
                *scores.entry(page).or_default() += shared as f64 * TITLE_WORD;
            }
        }
        let best = scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(page, _)| page)
    }

    /// The page with most citations that count.
    fn most_citing(&self, counts: impl Fn(&RelPath, Lines) -> bool) -> Option<&'a RelPath> {
        let mut totals: BTreeMap<&'a RelPath, usize> = BTreeMap::new();
        for (path, places) in &self.places {
            for &(lines, page) in places {
                if counts(path, lines) {
                    *totals.entry(page).or_default() += 1;
                }
            }
        }
        let (page, _) = totals.into_iter().max_by_key(|&(_, total)| total)?;
        Some(page)
    }
}

/// The section, as `page#Section`, whose statements most cite the first of `places` that any cites.
/// Conventions and pitfalls explain no feature.
pub fn section_for(wiki: &Wiki, places: &[Place]) -> Option<String> {
    let project = &wiki.project;
    let mut files = Vec::from_iter(project.content_pages());
    files.retain(|file| !file.is_note() && file.path != project.layout.patterns());
    // A table of defaults is cited on every subject.
    let symbols = places.iter().filter_map(|place| place.symbol);
    for symbol in symbols.filter(|it| it.definition.kind.is_callable()) {
        let is_on_it = |check: &Check| {
            check.path() == Some(&symbol.source.path)
                && check
                    .lines
                    .is_some_and(|it| it.overlaps(symbol.definition.lines))
        };
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for file in &files {
            for checked in wiki.check(file).iter() {
                let start = file.page.statements[checked.statement].span.start;
                if checked.citations.iter().any(is_on_it)
                    && let Some(section) = file.page.section_at(start)
                    && section.title != "Pitfalls"
                {
                    let name = project.layout.page_name(&file.path);
                    *counts
                        .entry(format!("{name}#{}", section.title))
                        .or_default() += 1;
                }
            }
        }
        if let Some((section, _)) = counts.into_iter().max_by_key(|&(_, count)| count) {
            return Some(section);
        }
    }
    None
}

/// Whether those lines of a file refer to something in `folder`.
fn uses(wiki: &Wiki, path: &RelPath, lines: Lines, folder: &RelPath) -> bool {
    let mut used_files = wiki.graph().uses(path);
    let Some(outline) = wiki.project.source(path.as_str()).and_then(Source::outline) else {
        return false;
    };
    if !used_files.any(|(used, _)| used.folder() == *folder) {
        return false;
    }
    let resolver = wiki.project.resolver();
    let references = outline.references_in(lines).iter();
    let mut used = references.flat_map(|it| resolver.targets(path, it));
    used.any(|place| resolver.at(place).0.folder() == *folder)
}
