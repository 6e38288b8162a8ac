//! Statements that were typed lately, each with the older ones that are closest to it.
//!
//! Words alone cannot tell a reworded denial from a rewording, and a whole wiki has too many close
//! pairs for anyone to read. But few statements are new, and git knows which.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gists::Gist;
use super::{IMAGINED_SENTENCES, current_pages};
use crate::analysis::{Wiki, kinship};
use crate::base::{Digest, RelPath};
use crate::evidence::Citation;
use crate::model::{HistoryLimit, PageFile, Project};
use crate::page::Page;

/// A statement is new for so many commits to the wiki's pages,
const MAX_COMMITS: usize = 5;
/// or until one that changes more pages than this: an import, or a reformatting.
const MAX_PAGES_PER_COMMIT: usize = 25;
/// Only the pages that were saved last are looked at for edits that are not committed.
const MAX_EDITED_PAGES: usize = 50;
const MAX_SENTENCES: usize = 500;
const MAX_NEIGHBOURS: usize = 2;
/// What a neighbour shares with a new sentence is this much of that sentence's weight,
const MIN_OWN_SHARE: f64 = 0.3;
/// this much of each one's weight on average,
const MIN_MEAN_SHARE: f64 = 0.45;
/// and more than chance gives: this many times the logarithm of the number of sentences.
const WEIGHT_BEYOND_CHANCE: f64 = 1.5;

pub struct Addition {
    pub page: RelPath,
    pub statement: usize,
    /// Each is a page and the index of a statement in it. Closest first.
    pub neighbours: Vec<(RelPath, usize)>,
    /// What the log records once it has been reviewed.
    pub key: String,
}

/// Which change brought each statement: 0 for the working tree, 1 for the last commit, and so on.
struct Ages<'a> {
    project: &'a Project,
    /// The revision before each commit, with the pages that it changed. Newest first.
    commits: Vec<(String, Vec<RelPath>)>,
    by_page: FxHashMap<&'a RelPath, Vec<usize>>,
}

impl<'a> Ages<'a> {
    const OLD: usize = usize::MAX;

    fn of(project: &'a Project) -> Self {
        let is_content = |path: &RelPath| {
            let file = project.pages.get(path);
            file.is_some_and(|file| project.is_content(file))
        };
        let mut commits = Vec::new();
        for commit in project.history.recent().iter() {
            let mut paths = commit.paths.clone();
            paths.retain(is_content);
            if paths.len() > MAX_PAGES_PER_COMMIT || commits.len() == MAX_COMMITS {
                break;
            }
            if !paths.is_empty() {
                commits.push((format!("{}^", commit.id), paths));
            }
        }
        Self {
            project,
            commits,
            by_page: FxHashMap::default(),
        }
    }

    fn of_statement(&mut self, file: &'a PageFile, index: usize) -> usize {
        if !self.by_page.contains_key(&file.path) {
            self.by_page.insert(&file.path, self.of_page(file));
        }
        self.by_page[&file.path][index]
    }

    fn of_page(&self, file: &PageFile) -> Vec<usize> {
        let mut revisions = vec![(0, "HEAD")];
        for (age, (before, paths)) in (1..).zip(&self.commits) {
            if paths.contains(&file.path) {
                revisions.push((age, before.as_str()));
            }
        }
        let statements = &file.page.statements;
        let mut ages = vec![Self::OLD; statements.len()];
        for (age, before) in revisions {
            let text = self.project.history.text_at(before, &file.path, false);
            let text = text.unwrap_or_default();
            if text == file.page.text {
                continue;
            }
            let former = Page::parse(text).statements;
            let known: FxHashSet<&str> = former.iter().map(|it| it.words.as_str()).collect();
            for (own, statement) in ages.iter_mut().zip(statements) {
                if *own == Self::OLD && !known.contains(statement.words.as_str()) {
                    *own = age;
                }
            }
        }
        ages
    }
}

#[derive(Clone, Copy)]
struct Sentence<'a> {
    file: &'a PageFile,
    gist: &'a Gist,
}

impl<'a> Sentence<'a> {
    fn statement_words(self) -> &'a str {
        &self.file.page.statements[self.gist.statement].words
    }

    fn words(self) -> &'a str {
        &self.statement_words()[self.gist.span.clone()]
    }

    fn place(self) -> (RelPath, usize) {
        (self.file.path.clone(), self.gist.statement)
    }

    /// Whoever saves a statement is shown the close ones in the reply.
    fn has_record(self) -> bool {
        let page = &self.file.page;
        let marks = page.statements[self.gist.statement].marks.iter();
        let mut footnotes = marks.filter_map(|mark| page.footnote(&mark.label));
        footnotes.any(|it| Citation::read(&it.content).is_recorded_for(self.statement_words()))
    }
}

/// In the order of the pages. Those that have been reviewed are included.
pub fn additions(wiki: &Wiki) -> Vec<Addition> {
    let project = &wiki.project;
    let pages = current_pages(project);
    if pages.is_empty() || !matches!(project.history.limit(), None | Some(HistoryLimit::Shallow)) {
        return Vec::new();
    }
    let gists = wiki.gists.of(&pages);
    let mut all = Vec::new();
    for (&file, own) in pages.iter().zip(&gists) {
        all.extend(own.iter().map(|gist| Sentence { file, gist }));
    }
    let mut ages = Ages::of(project);
    let new = new_sentences(&all, pages, &mut ages);
    if new.is_empty() {
        return Vec::new();
    }

    let index = Index::of(&all);
    let mut additions: Vec<Addition> = Vec::new();
    for sentence in new {
        let (page, statement) = sentence.place();
        let age = ages.of_statement(sentence.file, statement);
        let mut close = index.close_to(sentence);
        // What was written together was written by someone who knew both.
        close.retain(|other| ages.of_statement(other.file, other.gist.statement) > age);
        let neighbours = close.into_iter().take(MAX_NEIGHBOURS).map(Sentence::place);
        match additions.last_mut() {
            Some(last) if last.page == page && last.statement == statement => {
                let mut more: Vec<_> = neighbours.collect();
                more.retain(|it| !last.neighbours.contains(it));
                last.neighbours.extend(more);
            }
            _ => additions.push(Addition {
                page,
                statement,
                neighbours: neighbours.collect(),
                key: Digest::of_parts([sentence.statement_words(), "new"]).short(8),
            }),
        }
    }
    additions.retain(|addition| !addition.neighbours.is_empty());
    additions
}

/// Of too many, the newest. They keep their order.
fn new_sentences<'a>(
    all: &[Sentence<'a>],
    mut pages: Vec<&'a PageFile>,
    ages: &mut Ages<'a>,
) -> Vec<Sentence<'a>> {
    pages.sort_by_key(|file| Reverse(file.modified));
    let edited = pages.iter().take(MAX_EDITED_PAGES).map(|file| &file.path);
    let committed = ages.commits.iter().flat_map(|(_, paths)| paths);
    let changed: BTreeSet<RelPath> = edited.chain(committed).cloned().collect();
    let mut new = Vec::new();
    for (position, sentence) in all.iter().enumerate() {
        if changed.contains(&sentence.file.path) {
            let age = ages.of_statement(sentence.file, sentence.gist.statement);
            if age != Ages::OLD && !sentence.has_record() {
                new.push((age, position));
            }
        }
    }
    new.sort_unstable();
    new.truncate(MAX_SENTENCES);
    new.sort_unstable_by_key(|&(_, position)| position);
    new.into_iter().map(|(_, position)| all[position]).collect()
}

/// For each term, the sentences that have it.
struct Index<'s, 'a> {
    all: &'s [Sentence<'a>],
    holders: FxHashMap<u32, Vec<usize>>,
}

impl<'s, 'a> Index<'s, 'a> {
    /// A term of more sentences weighs little, and is dear to look up.
    const MAX_HOLDERS: usize = 500;

    fn of(all: &'s [Sentence<'a>]) -> Self {
        let mut holders: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (position, sentence) in all.iter().enumerate() {
            for &term in &sentence.gist.subject {
                holders.entry(term).or_default().push(position);
            }
        }
        Self { all, holders }
    }

    fn count(&self) -> f64 {
        self.all.len() as f64 + IMAGINED_SENTENCES
    }

    fn rarity(&self, term: &u32) -> f64 {
        (self.count() / self.holders[term].len() as f64).ln()
    }

    /// Closest first. What has the very same words is left out.
    fn close_to(&self, sentence: Sentence) -> Vec<Sentence<'a>> {
        let terms = &sentence.gist.subject;
        let own: f64 = terms.iter().map(|term| self.rarity(term)).sum();
        let needed = f64::max(
            own * MIN_OWN_SHARE,
            WEIGHT_BEYOND_CHANCE * self.count().ln(),
        );
        let mut common_weight = 0.0;
        let mut rare_weights: FxHashMap<usize, f64> = FxHashMap::default();
        for term in terms {
            let (holders, rarity) = (&self.holders[term], self.rarity(term));
            if holders.len() > Self::MAX_HOLDERS {
                common_weight += rarity;
                continue;
            }
            for &holder in holders {
                *rare_weights.entry(holder).or_default() += rarity;
            }
        }
        let mut close = Vec::new();
        for (position, rare_weight) in rare_weights {
            if rare_weight + common_weight < needed {
                continue;
            }
            let other = self.all[position];
            let subject = other.gist.subject.iter();
            let theirs: f64 = subject.clone().map(|term| self.rarity(term)).sum();
            let shared_terms = subject.filter(|term| terms.contains(term));
            let shared: f64 = shared_terms.map(|term| self.rarity(term)).sum();
            let mean_share = f64::midpoint(shared / own, shared / theirs);
            if shared >= needed
                && mean_share >= MIN_MEAN_SHARE
                && other.words() != sentence.words()
                && !is_of_another_day(sentence.file, other.file)
            {
                close.push((mean_share, position));
            }
        }
        close.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)));
        let positions = close.into_iter().map(|(_, position)| position);
        positions.map(|position| self.all[position]).collect()
    }
}

fn is_of_another_day(first: &PageFile, second: &PageFile) -> bool {
    first.path != second.path && kinship::are_of_one_series(first, second)
}
