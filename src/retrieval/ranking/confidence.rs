//! The chance that the project has what a question asks about. It is fitted on questions put to the right
//! and to the wrong repository, so it is comparable between questions.

use super::Context;
use super::candidates::Candidate;
use super::coverage::{Coverage, known_idf};
use super::model::{Score, flag, max, ratio};
use crate::base::words;
use crate::model::Role;
use crate::retrieval::question::Word;
use crate::search::bm25::{TermSet, idf};

/// Only this many of the best files are looked at.
const FILES: usize = 10;

/// A project of fewer terms is smaller than any that the model was fitted on, and lacks most ordinary words.
const SMALL_PROJECT_TERMS: u64 = 3_000;

#[derive(Default)]
pub struct Confidence {
    pub score: Score,
    /// What the model cannot take away: an even chance if one passage has every word that was asked,
    /// and in a small project, half the share of the words that the best passage has. Or what
    /// closeness in meaning gives.
    floor: f64,
}

impl Confidence {
    pub fn probability(&self) -> f64 {
        self.score.probability().max(self.floor)
    }
}

/// That of the wording which fits best: a wrong guess among the others costs nothing. `files` are sorted.
pub(super) fn of(context: &Context, files: &[Candidate]) -> Confidence {
    let wordings = context.question.wordings.iter();
    let all =
        wordings.map(|wording| of_wording(context, wording, &files[..files.len().min(FILES)]));
    let mut best = all
        .max_by(|a, b| a.probability().total_cmp(&b.probability()))
        .unwrap_or_default();
    if let Some(meaning) = &context.meaning {
        best.floor = best.floor.max(meaning.confidence());
    }
    best
}

fn of_wording(context: &Context, wording: &[Word], files: &[Candidate]) -> Confidence {
    let index = context.search.index;
    let coverage = Coverage::of_wording(wording, &context.bm25, index);
    let mut score = Score::default();
    let features = features(context, wording, &coverage, files);
    context
        .search
        .weights
        .confidence
        .add(&mut score, context.question.length(), features);

    let most_words = passage_terms(files)
        .map(|terms| coverage.count(terms))
        .max()
        .unwrap_or(0);
    let share = ratio(most_words as f64, wording.len() as f64);
    let floor = if share >= 1.0 || index.totals.terms < SMALL_PROJECT_TERMS {
        share / 2.0
    } else {
        0.0
    };
    Confidence { score, floor }
}

/// Those of each passage, with its file's title.
fn passage_terms(files: &[Candidate]) -> impl Iterator<Item = TermSet> {
    files.iter().flat_map(|file| {
        file.passage_scores
            .iter()
            .map(|passage| passage.terms | file.bm25.title_terms)
    })
}

fn features(
    context: &Context,
    wording: &[Word],
    coverage: &Coverage,
    files: &[Candidate],
) -> Vec<(&'static str, f64)> {
    let Context { bm25, question, .. } = context;
    let index = context.search.index;

    let word_count = wording.len() as f64;
    let project_size = (index.totals.passages as f64).ln_1p();

    let unknown: Vec<&Word> = wording
        .iter()
        .filter(|word| known_idf(word, bm25).is_none())
        .collect();
    let identifiers = wording
        .iter()
        .filter(|word| words::parts(word.text).len() > 1);
    let unknown_identifiers = identifiers
        .clone()
        .filter(|word| !bm25.idfs.contains_key(&words::whole(word.text)));
    let stop_words = question
        .text
        .split_whitespace()
        .filter(|word| words::is_stop_word(word));

    let titles = files
        .iter()
        .fold(TermSet::default(), |all, file| all | file.bm25.title_terms);
    let best_bm25 = max(files.iter().map(|file| file.best_passage().bm25));
    let unknown_idf = idf(0, index.totals.passages);
    let idfs = wording.iter().filter_map(|word| known_idf(word, bm25));
    let best = files.first();
    let most_words = passage_terms(files).map(|it| coverage.count(it) as f64);
    vec![
        ("bias", 1.0),
        ("words_together", max(most_words).ln_1p()),
        ("words", word_count.ln_1p()),
        // A whole sentence has more incidental words than a list of keywords does.
        (
            "stop_words",
            ratio(stop_words.count() as f64, word_count).min(2.0),
        ),
        ("is_how_to", flag(question.is_how_to)),
        ("known_share", coverage.share(bm25.select(|_| true))),
        ("unknown_words", (unknown.len() as f64).ln_1p()),
        // That a large project lacks a word says more than that a small one does.
        (
            "unknown_by_size",
            ratio(unknown.len() as f64, word_count) * project_size,
        ),
        (
            "unknown_proper_name",
            flag(
                unknown
                    .iter()
                    .any(|word| word.text.starts_with(char::is_uppercase)),
            ),
        ),
        (
            "unknown_identifiers",
            ratio(
                unknown_identifiers.count() as f64,
                identifiers.count() as f64,
            ),
        ),
        (
            "passage_coverage",
            max(passage_terms(files).map(|terms| coverage.share(terms))),
        ),
        ("title_coverage", coverage.share(titles)),
        ("best_bm25", ratio(best_bm25, project_size).ln_1p()),
        // A word that is all over the project is its subject, and often its name.
        ("common_word", max(idfs.map(|idf| 1.0 - idf / unknown_idf))),
        ("best_file", best.map_or(0.0, score_by_own_words)),
        // That score holds it against a file that it is no code.
        (
            "best_is_docs",
            flag(best.is_some_and(|file| file.role() == Role::Docs)),
        ),
    ]
}

/// A file's score without its closeness in meaning, and without its likeness to the other best files.
fn score_by_own_words(file: &Candidate) -> f64 {
    let parts = file.score.parts.iter();
    let borrowed = parts.filter(|part| {
        part.feature.starts_with("meaning") || ["feedback", "lag_in_prose"].contains(&part.feature)
    });
    file.score.total - borrowed.map(|part| part.weight * part.value).sum::<f64>()
}
