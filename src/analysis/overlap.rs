//! How much of one page another already says, sentence by sentence.
//!
//! A sentence is compared as its terms: the sorted hashes of its words' stems.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::conflicts::Claim;
use super::kinship;
use crate::base::{RelPath, words};
use crate::evidence::Citation;
use crate::model::{PageFile, Project};

/// With fewer terms than this, a page is too short to repeat anything.
const MIN_TERMS: usize = 5;
/// A sentence that more pages share comes from a template.
const MAX_PAGES_PER_SENTENCE: usize = 12;
/// Only the start of a long page is compared.
const MAX_SENTENCES: usize = 500;
/// Two sentences that share their first or their last terms, this many of them, are probably alike.
const FINGERPRINT_TERMS: usize = 3;
/// What a page gains in [`related`] if the text has every word of its title.
const TITLE_BONUS: f64 = 4.0;

pub struct Duplicate {
    pub page: RelPath,
    pub covered_by: RelPath,
    /// The part of `page` that is covered, from 0 to 1.
    pub share: f64,
}

/// How many of `terms` are in `sorted_terms`.
pub fn count_shared(terms: &[u32], sorted_terms: &[u32]) -> usize {
    terms
        .iter()
        .filter(|term| sorted_terms.binary_search(term).is_ok())
        .count()
}

/// The part of `page`, from 0 to 1, that stands in sentences which `other` covers.
fn coverage(project: &Project, page: &PageFile, other: &PageFile) -> f64 {
    let sentences = &page.terms()[..page.terms().len().min(MAX_SENTENCES)];
    let total: usize = sentences.iter().map(Vec::len).sum();
    if total < MIN_TERMS {
        return 0.0;
    }
    let share = |indexes: &[usize]| {
        let terms: usize = indexes.iter().map(|&index| sentences[index].len()).sum();
        terms as f64 / total as f64
    };
    let mut covered: Vec<usize> = (0..sentences.len()).collect();
    covered.retain(|&index| is_covered(&sentences[index], other.terms()));
    // The closer look is dear, and can only lower the share.
    if share(&covered) >= project.layout.settings.write.max_overlap {
        if may_repeat(project, page, other) {
            return 0.0;
        }
        let statements = other.page.statements.iter();
        let claims: Vec<Claim> = statements.map(|it| Claim::parse(&it.words)).collect();
        let numbers: FxHashSet<&str> = claims.iter().flat_map(Claim::numbers).collect();
        // "RFC 12 was accepted" does not repeat "RFC 13 was accepted".
        covered.retain(|&index| {
            let claim = Claim::parse(&page.page.statements[index].words);
            let has_new_number = claim.numbers().any(|it| !numbers.contains(it));
            !has_new_number && !is_news(project, page, index, other)
        });
    }
    share(&covered)
}

/// Whether a statement with the words of one in `other` yet says something else: it rests on a
/// document that `other` does not cite, or has another value, or is turned around.
fn is_news(project: &Project, page: &PageFile, index: usize, other: &PageFile) -> bool {
    let statement = &page.page.statements[index];
    let is_new_document = |path: &RelPath| {
        let mut footnotes = other.page.footnotes.iter();
        project.layout.is_document(path)
            && footnotes.all(|it| Citation::read(&it.content).target.path() != Some(path))
    };
    let cited = kinship::cited_paths(&page.page, statement);
    if cited.iter().any(is_new_document) {
        return true;
    }
    let terms = &page.terms()[index];
    let theirs = other.page.statements.iter().zip(other.terms());
    let closest = theirs.max_by_key(|(_, theirs)| count_shared(terms, theirs));
    closest.is_some_and(|(closest, _)| {
        let claim = Claim::parse(&statement.words);
        claim.difference(&Claim::parse(&closest.words)).is_some()
    })
}

/// Whether two thirds of the terms of `sentence` are in one of `others`, or in two that are adjacent.
fn is_covered(sentence: &[u32], others: &[Vec<u32>]) -> bool {
    (0..others.len().min(MAX_SENTENCES * 4)).any(|start| {
        let adjacent = &others[start..others.len().min(start + 2)];
        let found = sentence.iter().filter(|term| {
            adjacent
                .iter()
                .any(|other| other.binary_search(term).is_ok())
        });
        found.count() * 3 >= sentence.len() * 2
    })
}

/// A document's summary and the page of a subject in it are meant to say the same things. So are a
/// person's page and that of her work, two reports of a series, and a page and its successor.
fn may_repeat(project: &Project, first: &PageFile, second: &PageFile) -> bool {
    let either = |holds: &dyn Fn(&PageFile) -> bool| holds(first) || holds(second);
    first.is_summary() != second.is_summary()
        || kinship::are_of_one_series(first, second)
        || either(&|file| project.retirement(file).is_some())
        || (either(&|file| kinship::is_of_a_named_thing(project, file))
            && !kinship::have_one_name(first, second))
}

/// The page that covers most of a new one, and the part that it covers.
pub fn most_covering<'a>(project: &'a Project, page: &PageFile) -> Option<(&'a PageFile, f64)> {
    let others: Vec<&PageFile> = project
        .content_pages()
        .filter(|other| other.path != page.path)
        .collect();
    others
        .into_par_iter()
        .map(|other| (other, coverage(project, page, other)))
        .max_by(|(left, left_coverage), (right, right_coverage)| {
            left_coverage
                .total_cmp(right_coverage)
                .then(right.path.cmp(&left.path))
        })
}

struct ScoredPage<'a> {
    file: &'a PageFile,
    score: f64,
    /// The indexes of the statements that match, best first.
    statements: Vec<usize>,
}

/// The written pages that are most related to a text, each with the indexes of its related statements. Best first.
pub fn related<'a>(
    project: &'a Project,
    text: &str,
    limit: usize,
) -> Vec<(&'a PageFile, Vec<usize>)> {
    let terms = words::hashed_stems(text);
    let min_score = (terms.len() as f64 / 8.0).clamp(0.1, 1.5);
    let pages: Vec<&PageFile> = project
        .content_pages()
        .filter(|file| !file.page.statements.is_empty())
        .collect();
    let mut scored: Vec<ScoredPage> = pages
        .into_par_iter()
        .map(|file| score_page(file, &terms))
        .filter(|page| page.score >= min_score)
        .collect();
    scored.sort_by(|left, right| right.score.total_cmp(&left.score));
    scored
        .into_iter()
        .take(limit)
        .map(|page| (page.file, page.statements))
        .collect()
}

/// A page scores by its three best statements, and by its title.
fn score_page<'a>(file: &'a PageFile, terms: &[u32]) -> ScoredPage<'a> {
    let mut matches = Vec::new();
    for (index, statement) in file.terms().iter().enumerate() {
        let shared = count_shared(statement, terms);
        if shared > 0 && !file.page.statements[index].is_history() {
            matches.push((index, (shared as f64).powi(2) / statement.len() as f64));
        }
    }
    matches.sort_by(|(_, left), (_, right)| right.total_cmp(left));

    let mut score: f64 = matches.iter().take(3).map(|(_, score)| score).sum();
    let title = words::hashed_stems(&file.title());
    if !title.is_empty() && count_shared(&title, terms) == title.len() {
        score += TITLE_BONUS;
    }
    ScoredPage {
        file,
        score,
        statements: matches.into_iter().map(|(index, _)| index).collect(),
    }
}

/// The pages that another covers by at least the setting `write.max_overlap`.
pub fn duplicates(project: &Project) -> Vec<Duplicate> {
    let pages: Vec<&PageFile> = project.content_pages().collect();
    likely_duplicates(&pages)
        .into_par_iter()
        .map(|(first, second)| compare(project, first, second))
        .filter(|duplicate| duplicate.share >= project.layout.settings.write.max_overlap)
        .collect()
}

/// The pairs of pages that share enough fingerprints to be worth comparing. All pairs would be too many.
fn likely_duplicates<'a>(pages: &[&'a PageFile]) -> Vec<(&'a PageFile, &'a PageFile)> {
    let of_page =
        |(index, file): (usize, &&'a PageFile)| fingerprints(file).map(move |it| (it, index));
    let mut all: Vec<([u32; FINGERPRINT_TERMS], usize)> = pages
        .par_iter()
        .enumerate()
        .flat_map_iter(of_page)
        .collect();
    all.sort_unstable();
    all.dedup();

    // A pair stands here once for each fingerprint that it shares.
    let mut sharing: Vec<(usize, usize)> = Vec::new();
    for group in all.chunk_by(|(left, _), (right, _)| left == right) {
        if group.len() > MAX_PAGES_PER_SENTENCE {
            continue;
        }
        for (position, &(_, first)) in group.iter().enumerate() {
            sharing.extend(
                group[position + 1..]
                    .iter()
                    .map(|&(_, second)| (first, second)),
            );
        }
    }
    sharing.sort_unstable();

    let mut pairs = Vec::new();
    for shared in sharing.chunk_by(|left, right| left == right) {
        let (first, second) = shared[0];
        let first = pages[first];
        let second = pages[second];
        let sentences = first.terms().len().min(second.terms().len());
        if shared.len() * 4 >= sentences {
            pairs.push((first, second));
        }
    }
    pairs
}

fn fingerprints(file: &PageFile) -> impl Iterator<Item = [u32; FINGERPRINT_TERMS]> {
    let ends = file
        .terms()
        .iter()
        .flat_map(|terms| [terms.first_chunk::<FINGERPRINT_TERMS>(), terms.last_chunk()]);
    ends.flatten().copied()
}

/// The page that is covered more is the duplicate.
fn compare(project: &Project, first: &PageFile, second: &PageFile) -> Duplicate {
    let covered = |page: &PageFile, other: &PageFile| Duplicate {
        page: page.path.clone(),
        covered_by: other.path.clone(),
        share: coverage(project, page, other),
    };
    let forward = covered(first, second);
    let backward = covered(second, first);
    if forward.share > backward.share {
        forward
    } else {
        backward
    }
}
