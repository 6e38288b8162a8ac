//! The files that are worth scoring: those that BM25 likes best, and those that the question mentions.

use std::collections::BTreeMap;

use super::Context;
use super::mentions::Mention;
use super::model::{Score, max, ratio};
use crate::base::RelPath;
use crate::code::{Definition, Outline};
use crate::model::{Role, Source};
use crate::search::Passage;
use crate::search::bm25::{FileScores, PassageScore};

/// Each role has its own quota, or a project's many tests would crowd out its code.
const MAX_MAIN_FILES: usize = 60;
const MAX_FILES_OF_OTHER_ROLES: usize = 10;

pub(super) struct Candidate<'a, 'c> {
    pub path: &'a RelPath,
    /// `None` for a page.
    pub source: Option<&'a Source>,
    /// Its number in the index.
    pub number: u32,
    pub passages: &'a [Passage],
    pub bm25: &'c FileScores,
    /// The position of the passage with the highest BM25.
    pub best: usize,
    pub mention: Option<&'c Mention>,
    pub score: Score,
}

impl<'a> Candidate<'a, '_> {
    /// A page counts as a document.
    pub fn role(&self) -> Role {
        self.source.map_or(Role::Document, |source| source.role)
    }

    pub fn outline(&self) -> Option<&'a Outline> {
        self.source?.outline()
    }

    pub fn definition_of(&self, passage: &Passage) -> Option<&'a Definition> {
        Some(self.source?.symbol(passage.definition?)?.definition)
    }

    pub fn best_passage(&self) -> PassageScore {
        self.bm25
            .passages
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
    pub fn of(files: &[Candidate]) -> Self {
        Self {
            passage: max(files.iter().map(|file| file.best_passage().bm25)),
            whole: max(files.iter().map(|file| file.bm25.whole)),
        }
    }
}

pub(super) fn shortlist<'a, 'c>(context: &'c Context<'a, '_>) -> Vec<Candidate<'a, 'c>> {
    let search = context.search;
    let mut all = Vec::new();
    for (&number, bm25) in &context.bm25.files {
        let file = search.index.file(number);
        if !search.allows(file.path) {
            continue;
        }
        let by_bm25 =
            |&a: &usize, &b: &usize| bm25.passages[a].bm25.total_cmp(&bm25.passages[b].bm25);
        all.push(Candidate {
            path: file.path,
            source: search.wiki.project.source(file.path.as_str()),
            number,
            passages: file.passages,
            bm25,
            best: (0..bm25.passages.len()).rev().max_by(by_bm25).unwrap_or(0),
            mention: context.mentions.get(file.path),
            score: Score::default(),
        });
    }
    let best = Best::of(&all);
    let rough_score = |file: &Candidate| {
        ratio(file.best_passage().bm25, best.passage)
            + ratio(file.bm25.whole, best.whole)
            + context.coverage.share(file.bm25.title_terms)
    };
    let mut scored: Vec<(f64, Candidate)> = all
        .into_iter()
        .map(|file| (rough_score(&file), file))
        .collect();
    scored.sort_unstable_by(|(a_score, a), (b_score, b)| {
        b_score.total_cmp(a_score).then_with(|| a.path.cmp(b.path))
    });

    let mut counts: BTreeMap<Role, usize> = BTreeMap::new();
    let mut shortlist = Vec::new();
    for (_, file) in scored {
        let quota = match file.role() {
            Role::Code | Role::Document => MAX_MAIN_FILES.max(search.limit),
            _ => MAX_FILES_OF_OTHER_ROLES.max(search.limit),
        };
        let count = counts.entry(file.role()).or_default();
        *count += 1;
        if *count <= quota || file.mention.is_some() {
            shortlist.push(file);
        }
    }
    shortlist
}
