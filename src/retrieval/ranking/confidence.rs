//! The chance that the project has what a question asks about. It is fitted on questions put to the right
//! and to the wrong repository, so it is comparable between questions.

use super::Context;
use super::candidates::Candidate;
use super::coverage::{Coverage, known_idf};
use super::model::{Score, flag, max, ratio};
use crate::base::words;
use crate::retrieval::question::Word;
use crate::search::bm25::TermSet;

/// Only this many of the best files are looked at.
const FILES: usize = 10;

/// That of the wording which fits best: a wrong guess among the others costs nothing. `files` are sorted.
pub(super) fn of(context: &Context, files: &[Candidate]) -> Score {
    let files = &files[..files.len().min(FILES)];
    let score_of = |wording: &Vec<Word>| {
        let mut score = Score::default();
        let model = &context.search.weights.confidence;
        model.add(
            &mut score,
            context.question.length(),
            features(context, wording, files),
        );
        score
    };
    let scores = context.question.wordings.iter().map(score_of);
    scores
        .max_by(|a, b| a.total.total_cmp(&b.total))
        .unwrap_or_default()
}

fn features(context: &Context, wording: &[Word], files: &[Candidate]) -> Vec<(&'static str, f64)> {
    let Context { bm25, question, .. } = context;
    let index = context.search.index;
    let coverage = Coverage::of_wording(wording, bm25, index);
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

    let mut titles = TermSet::default();
    let mut passage_coverage: f64 = 0.0;
    for file in files {
        titles |= file.bm25.title_terms;
        for passage in &file.bm25.passages {
            passage_coverage =
                passage_coverage.max(coverage.share(passage.terms | file.bm25.title_terms));
        }
    }
    let best_bm25 = max(files.iter().map(|file| file.best_passage().bm25));
    vec![
        ("bias", 1.0),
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
        ("passage_coverage", passage_coverage),
        ("title_coverage", coverage.share(titles)),
        ("best_bm25", ratio(best_bm25, project_size).ln_1p()),
        (
            "best_file",
            files.first().map_or(0.0, |file| file.score.total),
        ),
    ]
}
