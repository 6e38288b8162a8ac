//! Finds the passage that a misquote means, or that has taken the place of one that is gone.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::version::FileVersion;
use crate::base::{diff, words};
use crate::page::sentences;

/// The least similarity of a passage that is worth suggesting. One with less would mislead.
pub const RELATED: f64 = 0.22;
/// The least similarity at which a passage is taken for the same one, edited.
pub const EDITED: f64 = 0.6;

const MAX_PASSAGE_BYTES: usize = 2_000;
/// How many times as much recall weighs as precision: the β² of an F-score.
const RECALL_WEIGHT: f64 = 20.0;
/// Among passages that are similar enough, the weight of words that are the same to the letter.
const SPELLING_WEIGHT: f64 = 0.5;
/// Two pieces of code are related if this share of their lines is the same.
const MIN_SHARED_LINES: f32 = 0.5;
/// They are also related if they share a line this long, which does not happen by chance.
const DISTINCTIVE_LINE_BYTES: usize = 45;

struct ScoredPassage {
    span: Range<usize>,
    score: f64,
}

impl ScoredPassage {
    /// A higher score wins, and then an earlier start.
    fn compare(&self, other: &Self) -> Ordering {
        let by_score = self.score.total_cmp(&other.score);
        by_score.then(other.span.start.cmp(&self.span.start))
    }
}

/// The line, sentence or statement within `scope` that is most like `wanted`.
pub fn most_similar_passage(
    version: &FileVersion,
    wanted: &str,
    scope: &[Range<usize>],
    min_similarity: f64,
) -> Option<Range<usize>> {
    let wanted_ngrams = ngrams(wanted);
    let wanted_words: FxHashSet<&str> = wanted.split_whitespace().collect();
    let mut candidates = Vec::new();
    for span in passages(version) {
        let is_in_scope = scope
            .iter()
            .any(|outer| outer.start < span.end && span.end <= outer.end);
        if span.len() >= MAX_PASSAGE_BYTES || !is_in_scope {
            continue;
        }
        let Some(passage) = version.text.get(span.clone()) else {
            continue;
        };
        let similarity = f_score(&wanted_ngrams, &ngrams(passage));
        if similarity >= min_similarity {
            // Terms do not tell `BLOOM` from `BLOOM-2`, which may decide between a table's rows.
            let score = similarity + SPELLING_WEIGHT * share_of_words(&wanted_words, passage);
            candidates.push(ScoredPassage { span, score });
        }
    }
    let best = candidates.into_iter().max_by(ScoredPassage::compare)?;
    Some(best.span)
}

/// Of some numbered lines, the one most like `wanted`, if any is related to it.
pub fn most_similar_line<'a>(
    wanted: &str,
    lines: impl Iterator<Item = (u32, &'a str)>,
) -> Option<(u32, &'a str)> {
    let wanted = ngrams(wanted);
    let scored = lines.map(|line| (f_score(&wanted, &ngrams(line.1)), line));
    let (score, line) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= RELATED).then_some(line)
}

/// Every line, every sentence of prose and every statement of code.
fn passages(version: &FileVersion) -> Vec<Range<usize>> {
    let text = &*version.text;
    let mut passages: Vec<Range<usize>> = text.lines().map(|line| version.span_of(line)).collect();
    if version.is_prose {
        for paragraph in text.split("\n\n").flat_map(|block| block.split("\n|")) {
            for sentence in sentences(paragraph) {
                passages.push(version.span_of(&paragraph[sentence]));
            }
        }
    }
    passages.extend_from_slice(version.statements());
    passages
}

/// Each term, and each pair of adjacent terms.
fn ngrams(text: &str) -> FxHashSet<String> {
    let terms = words::terms(&text[..text.floor_char_boundary(MAX_PASSAGE_BYTES)], false);
    let terms: Vec<&str> = terms.split_whitespace().collect();
    let ngrams = terms.windows(1).chain(terms.windows(2));
    ngrams.map(|ngram| ngram.join(" ")).collect()
}

fn f_score(wanted: &FxHashSet<String>, found: &FxHashSet<String>) -> f64 {
    let shared = found.intersection(wanted).count() as f64;
    let total = RECALL_WEIGHT * wanted.len() as f64 + found.len() as f64;
    (1.0 + RECALL_WEIGHT) * shared / total.max(1.0)
}

/// The share of `wanted` that `passage` has, to the letter.
fn share_of_words(wanted: &FxHashSet<&str>, passage: &str) -> f64 {
    let words: FxHashSet<&str> = passage.split_whitespace().collect();
    words.intersection(wanted).count() as f64 / wanted.len().max(1) as f64
}

/// The share of lines that two pieces of code have in common, whatever their indentation. `None` if
/// they are unrelated.
pub fn code_similarity(old: &str, new: &str) -> Option<f32> {
    let old: Vec<&str> = old.lines().map(str::trim).collect();
    let new: Vec<&str> = new.lines().map(str::trim).collect();
    let steps = diff::steps(similar::Algorithm::Myers, &old, &new);
    let share = similar::diff_ratio(&steps, old.len(), new.len());
    let distinctive: FxHashSet<&str> = old
        .iter()
        .copied()
        .filter(|line| line.len() >= DISTINCTIVE_LINE_BYTES)
        .collect();
    if share < MIN_SHARED_LINES && !new.iter().any(|line| distinctive.contains(line)) {
        return None;
    }
    Some(share)
}
