//! How much of one page another already says, sentence by sentence.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{RelPath, words};
use crate::model::{PageFile, Project};

/// With fewer words than this, a page is too short to repeat anything.
const FEWEST_WORDS: usize = 5;
/// A sentence that more pages share is a template's.
const MOST_SHARERS: usize = 12;
const MOST_SENTENCES: usize = 500;

pub struct Duplicate {
    pub page: RelPath,
    pub covered_by: RelPath,
    pub share: f64,
}

pub fn shared(ours: &[u32], theirs: &[u32]) -> usize {
    ours.iter()
        .filter(|term| theirs.binary_search(term).is_ok())
        .count()
}

/// The share of `page`'s words that stand in sentences of which `other` has two thirds in one or two of its own.
pub fn share(page: &PageFile, other: &PageFile) -> f64 {
    let (ours, theirs) = (
        &page.terms()[..page.terms().len().min(MOST_SENTENCES)],
        other.terms(),
    );
    let is_in = |sentence: &[u32], at: usize| {
        sentence
            .iter()
            .filter(|term| {
                theirs[at..theirs.len().min(at + 2)]
                    .iter()
                    .any(|it| it.binary_search(term).is_ok())
            })
            .count()
            * 3
            >= sentence.len() * 2
    };
    let covered: usize = ours
        .iter()
        .filter(|sentence| (0..theirs.len().min(MOST_SENTENCES * 4)).any(|at| is_in(sentence, at)))
        .map(Vec::len)
        .sum();
    let total: usize = ours.iter().map(Vec::len).sum();
    if total < FEWEST_WORDS {
        0.0
    } else {
        covered as f64 / total as f64
    }
}

/// A document's summary and the page of a subject in it are meant to say the same things.
fn may_repeat(a: &PageFile, b: &PageFile) -> bool {
    let is_summary = |it: &PageFile| {
        it.page
            .frontmatter
            .text("type")
            .is_some_and(|it| it == "source")
    };
    is_summary(a) != is_summary(b)
}

/// The page that covers most of a new one.
pub fn most_covering<'a>(project: &'a Project, page: &PageFile) -> Option<(&'a PageFile, f64)> {
    let others: Vec<&PageFile> = project
        .content_pages()
        .filter(|it| it.path != page.path && !may_repeat(it, page))
        .collect();
    others
        .into_par_iter()
        .map(|other| (other, share(page, other)))
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.path.cmp(&a.0.path)))
}

/// The written pages that bear most on a text, each with its statements that do, closest first.
pub fn related<'a>(
    project: &'a Project,
    text: &str,
    most: usize,
) -> Vec<(&'a PageFile, Vec<usize>)> {
    let terms = words::hashed_stems(text);
    let pages: Vec<&PageFile> = project
        .content_pages()
        .filter(|it| !it.page.statements.is_empty())
        .collect();
    let scored = pages.into_par_iter().filter_map(|file| {
        let common = |own: &[u32]| (shared(own, &terms) as f64).powi(2) / own.len().max(1) as f64;
        let mut statements: Vec<(f64, usize)> = file
            .terms()
            .iter()
            .map(|own| common(own))
            .zip(0..)
            .filter(|(score, _)| *score > 0.0)
            .collect();
        statements.sort_by(|a, b| b.0.total_cmp(&a.0));
        let title = words::hashed_stems(&file.title());
        let is_named = !title.is_empty() && shared(&title, &terms) == title.len();
        let score = statements
            .iter()
            .take(3)
            .map(|(score, _)| score)
            .sum::<f64>()
            + if is_named { 4.0 } else { 0.0 };
        (score >= (terms.len() as f64 / 8.0).clamp(0.1, 1.5)).then(|| {
            (
                score,
                file,
                statements.into_iter().map(|(_, index)| index).collect(),
            )
        })
    });
    let mut scored: Vec<(f64, &PageFile, Vec<usize>)> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take(most)
        .map(|(_, file, statements)| (file, statements))
        .collect()
}

/// Only pages that have sentences with the same smallest hashes are compared.
pub fn duplicates(project: &Project) -> Vec<Duplicate> {
    let pages: Vec<&PageFile> = project.content_pages().collect();
    pages.par_iter().for_each(|file| _ = file.terms());
    let mut sharers: FxHashMap<&[u32], Vec<usize>> = FxHashMap::default();
    for (index, file) in pages.iter().enumerate() {
        let keys: FxHashSet<&[u32]> = file
            .terms()
            .iter()
            .filter(|it| it.len() >= 3)
            .flat_map(|it| [&it[..3], &it[it.len() - 3..]])
            .collect();
        keys.into_iter()
            .for_each(|key| sharers.entry(key).or_default().push(index));
    }
    let mut pairs: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for group in sharers.values().filter(|group| group.len() <= MOST_SHARERS) {
        group.iter().enumerate().for_each(|(at, &a)| {
            group[at + 1..]
                .iter()
                .for_each(|&b| *pairs.entry((a, b)).or_default() += 1)
        });
    }
    let likely = pairs
        .into_iter()
        .map(|((a, b), count)| (pages[a], pages[b], count))
        .filter(|(a, b, count)| {
            count * 4 >= a.terms().len().min(b.terms().len()) && !may_repeat(a, b)
        });
    let compared = likely.collect::<Vec<_>>().into_par_iter().map(|(a, b, _)| {
        let (page, other) = if share(a, b) > share(b, a) {
            (a, b)
        } else {
            (b, a)
        };
        Duplicate {
            page: page.path.clone(),
            covered_by: other.path.clone(),
            share: share(page, other),
        }
    });
    compared
        .filter(|it| it.share >= project.layout.settings.write.max_overlap)
        .collect()
}
