//! Statements that were typed lately, each with the older ones that are closest to it.
//!
//! Words alone cannot tell a reworded denial from a rewording, and a whole wiki has too many close
//! pairs for anyone to read. But few statements are new, and git knows which. So each is shown with
//! its nearest few, however near those are, and a writer judges.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{claims_nothing, current_pages};
use crate::analysis::{Wiki, kinship};
use crate::base::{Digest, RelPath};
use crate::evidence::Citation;
use crate::model::{HistoryLimit, PageFile, Project};
use crate::page::{Page, Statement};

/// A statement is new for so many commits to the wiki's pages,
const MAX_COMMITS: usize = 5;
/// or until one that changes more pages than this: an import, or a reformatting.
const MAX_PAGES_PER_COMMIT: usize = 25;
/// Only the pages that were saved last are looked at for edits that are not committed.
const MAX_EDITED_PAGES: usize = 50;
/// Of the new statements, the newest so many are looked up,
const MAX_LOOKED_UP: usize = 500;
/// and so many are reviewed: the newest, and of those that came together, the closest to older ones.
const MAX_ADDITIONS: usize = 60;
const MAX_NEIGHBOURS: usize = 4;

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
    index: usize,
}

impl<'a> Sentence<'a> {
    fn statement(self) -> &'a Statement {
        &self.file.page.statements[self.index]
    }

    fn terms(self) -> &'a [u32] {
        &self.file.terms()[self.index]
    }

    fn place(self) -> (RelPath, usize) {
        (self.file.path.clone(), self.index)
    }

    /// Whoever saves a statement is shown the close ones in the reply.
    fn has_record(self) -> bool {
        let Statement { marks, words, .. } = self.statement();
        let page = &self.file.page;
        let mut footnotes = marks.iter().filter_map(|mark| page.footnote(&mark.label));
        footnotes.any(|it| Citation::read(&it.content).is_recorded_for(words))
    }
}

fn sentences_of(file: &PageFile) -> impl Iterator<Item = Sentence<'_>> {
    let all = (0..file.page.statements.len()).map(move |index| Sentence { file, index });
    all.filter(|it| !claims_nothing(&it.file.page, it.statement()))
}

/// The first to review come first. Those that have been reviewed are included.
pub fn additions(wiki: &Wiki) -> Vec<Addition> {
    let project = &wiki.project;
    let pages = current_pages(project);
    if pages.is_empty() || !matches!(project.history.limit(), None | Some(HistoryLimit::Shallow)) {
        return Vec::new();
    }
    let mut ages = Ages::of(project);
    let new = new_sentences(&pages, &mut ages);
    if new.is_empty() {
        return Vec::new();
    }

    let index = Index::of(&pages, &new);
    let mut ranked = Vec::new();
    for (age, sentence) in new {
        // What was written together was written by someone who knew both.
        let close = index.close_to(sentence).into_iter();
        let older = close.filter(|(_, other)| ages.of_statement(other.file, other.index) > age);
        let nearest = Vec::from_iter(older.take(MAX_NEIGHBOURS));
        let Some(&(score, _)) = nearest.first() else {
            continue;
        };
        let addition = Addition {
            page: sentence.file.path.clone(),
            statement: sentence.index,
            neighbours: nearest.iter().map(|(_, other)| other.place()).collect(),
            key: Digest::of_parts([sentence.statement().words.as_str(), "new"]).short(8),
        };
        ranked.push((age, score, addition));
    }
    ranked.sort_by(|left, right| left.0.cmp(&right.0).then(right.1.total_cmp(&left.1)));
    let first = ranked.into_iter().take(MAX_ADDITIONS);
    first.map(|(_, _, addition)| addition).collect()
}

/// Newest first, each with its age.
fn new_sentences<'a>(pages: &[&'a PageFile], ages: &mut Ages<'a>) -> Vec<(usize, Sentence<'a>)> {
    let mut last_saved = pages.to_vec();
    last_saved.sort_by_key(|file| Reverse(file.modified));
    last_saved.truncate(MAX_EDITED_PAGES);
    let edited = last_saved.iter().map(|file| &file.path);
    let committed = ages.commits.iter().flat_map(|(_, paths)| paths);
    let changed: BTreeSet<RelPath> = edited.chain(committed).cloned().collect();
    let mut new = Vec::new();
    for &file in pages.iter().filter(|file| changed.contains(&file.path)) {
        for sentence in sentences_of(file) {
            let age = ages.of_statement(file, sentence.index);
            if age != Ages::OLD && !sentence.has_record() {
                new.push((age, sentence));
            }
        }
    }
    new.sort_by_key(|&(age, _)| age);
    new.truncate(MAX_LOOKED_UP);
    new
}

/// For each term of the new sentences, all the sentences that have it.
struct Index<'a> {
    all: Vec<Sentence<'a>>,
    holders: FxHashMap<u32, Vec<usize>>,
    mean_length: f64,
}

impl<'a> Index<'a> {
    /// A term of more sentences weighs little, and is dear to look up.
    const MAX_HOLDERS: usize = 500;
    /// How much a sentence's length counts against it. Little: one that says much can be denied in few words.
    const LENGTH_WEIGHT: f64 = 0.15;

    fn of(pages: &[&'a PageFile], new: &[(usize, Sentence)]) -> Self {
        pages.par_iter().for_each(|file| {
            file.terms();
        });
        let all = Vec::from_iter(pages.iter().flat_map(|&file| sentences_of(file)));
        let wanted = new.iter().flat_map(|(_, sentence)| sentence.terms());
        let mut holders: FxHashMap<u32, Vec<usize>> = wanted.map(|&it| (it, Vec::new())).collect();
        let mut length = 0;
        for (position, sentence) in all.iter().enumerate() {
            length += sentence.terms().len();
            for term in sentence.terms() {
                if let Some(holders) = holders.get_mut(term) {
                    holders.push(position);
                }
            }
        }
        Self {
            mean_length: length as f64 / all.len() as f64,
            all,
            holders,
        }
    }

    /// Closest first, by the rarity of the terms that they share. What has the very same words is left out.
    fn close_to(&self, sentence: Sentence) -> Vec<(f64, Sentence<'a>)> {
        let mut shared: FxHashMap<usize, (usize, f64)> = FxHashMap::default();
        for term in sentence.terms() {
            let holders = &self.holders[term];
            if holders.len() > Self::MAX_HOLDERS {
                continue;
            }
            let rarity = (1.0 + self.all.len() as f64 / holders.len() as f64).ln();
            for &holder in holders {
                let (count, weight) = shared.entry(holder).or_default();
                *count += 1;
                *weight += rarity;
            }
        }
        let mut close = Vec::new();
        for (position, (count, weight)) in shared {
            let other = self.all[position];
            // One word, however rare, is shared by chance.
            if count > 1
                && other.statement().words != sentence.statement().words
                && !is_of_another_day(sentence.file, other.file)
            {
                let excess = other.terms().len() as f64 / self.mean_length - 1.0;
                close.push((weight / (1.0 + Self::LENGTH_WEIGHT * excess), position));
            }
        }
        close.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)));
        let close = close.into_iter();
        close
            .map(|(score, position)| (score, self.all[position]))
            .collect()
    }
}

fn is_of_another_day(first: &PageFile, second: &PageFile) -> bool {
    first.path != second.path && kinship::are_of_one_series(first, second)
}
