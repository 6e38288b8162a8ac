//! The files that are worth scoring: those that BM25 likes best, that the question mentions, or that are closest in meaning.

use std::collections::BTreeMap;

use super::Context;
use super::mentions::Mention;
use super::model::{Score, max, ratio};
use crate::base::RelPath;
use crate::code::{Definition, Outline};
use crate::model::{Role, Source};
use crate::retrieval::Search;
use crate::search::Passage;
use crate::search::bm25::{FileScores, PassageScore};

/// Each role has its own quota, or a project's many tests would crowd out its code.
const MAX_MAIN_FILES: usize = 60;
const MAX_FILES_OF_OTHER_ROLES: usize = 10;

pub(super) struct Candidate<'a, 'c> {
    pub path: &'a RelPath,
    /// `None` for a page.
    pub source: Option<&'a Source>,
    pub passages: &'a [Passage],
    pub bm25: &'c FileScores,
    /// One for each of `passages`.
    pub passage_scores: Vec<PassageScore>,
    /// The position of the passage with the highest BM25.
    pub best: usize,
    pub mention: Option<&'c Mention>,
    pub score: Score,
}

impl<'a, 'c> Candidate<'a, 'c> {
    fn new(context: &'c Context<'a, '_>, bm25: &'c FileScores) -> Self {
        let Search { wiki, index, .. } = *context.search;
        let path = index.path(bm25.number);
        let scores = context.bm25.passages(index, bm25.number);
        let by_bm25 = |&a: &usize, &b: &usize| scores[a].bm25.total_cmp(&scores[b].bm25);
        Self {
            path,
            source: wiki.project.source(path.as_str()),
            passages: index.passages(bm25.number),
            bm25,
            best: (0..scores.len()).rev().max_by(by_bm25).unwrap_or(0),
            passage_scores: scores,
            mention: context.mentions.get(path),
            score: Score::default(),
        }
    }

    /// A page counts as a document.
    pub fn role(&self) -> Role {
        self.bm25.role
    }

    pub fn outline(&self) -> Option<&'a Outline> {
        self.source?.outline()
    }

    pub fn definition_of(&self, passage: &Passage) -> Option<&'a Definition> {
        Some(self.source?.symbol(passage.definition?)?.definition)
    }

    pub fn best_passage(&self) -> PassageScore {
        self.passage_scores
            .get(self.best)
            .copied()
            .unwrap_or_default()
    }
}

/// The highest BM25 of any file, which scales that of each.
pub(super) struct Best {
    pub passage: f64,
    pub whole: f64,
}

impl Best {
    pub fn of<'c>(files: impl Iterator<Item = &'c FileScores> + Clone) -> Self {
        Self {
            passage: max(files.clone().map(|file| file.best_passage)),
            whole: max(files.map(|file| file.whole)),
        }
    }
}

/// A file with a score that is quick to compute, since most files of a large project may need one.
#[derive(Clone, Copy)]
struct Rough<'c> {
    bm25: &'c FileScores,
    score: f64,
}

pub(super) fn shortlist<'a, 'c>(context: &'c Context<'a, '_>) -> Vec<Candidate<'a, 'c>> {
    let search = context.search;
    let index = search.index;
    let mut allowed: Vec<&FileScores> = context.bm25.files().collect();
    if !search.allows_all() {
        allowed.retain(|file| search.allows(index.path(file.number)));
    }
    let best = Best::of(allowed.iter().copied());
    let rough = |bm25: &'c FileScores| Rough {
        bm25,
        score: ratio(bm25.best_passage, best.passage)
            + ratio(bm25.whole, best.whole)
            + context.coverage.share(bm25.title_terms),
    };
    let best_first = |a: &Rough, b: &Rough| {
        let by_path = || index.path(a.bm25.number).cmp(index.path(b.bm25.number));
        b.score.total_cmp(&a.score).then_with(by_path)
    };

    let mut by_role: BTreeMap<Role, Vec<Rough>> = BTreeMap::new();
    for file in allowed {
        by_role.entry(file.role).or_default().push(rough(file));
    }
    let mut chosen: Vec<Rough> = mentioned(context).map(rough).collect();
    if let Some(meaning) = &context.meaning {
        chosen.extend(meaning.closest.iter().map(rough));
    }
    for (role, mut files) in by_role {
        let quota = match role {
            Role::Code | Role::Document => MAX_MAIN_FILES.max(search.limit),
            _ => MAX_FILES_OF_OTHER_ROLES.max(search.limit),
        };
        if files.len() > quota {
            files.select_nth_unstable_by(quota, best_first);
            files.truncate(quota);
        }
        chosen.extend(files);
    }
    chosen.sort_unstable_by(best_first);
    chosen.dedup_by_key(|file| file.bm25.number);
    let candidate = |file: Rough<'c>| Candidate::new(context, file.bm25);
    chosen.into_iter().map(candidate).collect()
}

fn mentioned<'c>(context: &'c Context) -> impl Iterator<Item = &'c FileScores> {
    let search = context.search;
    let paths = context.mentions.keys().filter(|path| search.allows(path));
    paths.filter_map(|path| context.bm25.file(search.index, search.index.number(path)?))
}
