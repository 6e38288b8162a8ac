//! The chance that the project has what a question asks about. Its features do not depend on other hits,
//! so it is comparable between questions.

use super::Context;
use super::candidates::Candidate;
use super::coverage::{Coverage, known_idf};
use super::model::{Score, flag, ratio};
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
    let index = context.search.index;
    let coverage = Coverage::of_wording(wording, &context.bm25, index);
    let best = |value: &dyn Fn(&Candidate) -> f64| files.iter().map(value).fold(0.0, f64::max);
    let best_passage =
        |file: &Candidate, terms: &dyn Fn(&crate::search::bm25::PassageScore) -> TermSet| {
            file.bm25
                .passages
                .iter()
                .map(|passage| coverage.share(terms(passage)))
                .fold(0.0, f64::max)
        };
    let word_count = wording.len() as f64;
    let unknown = wording
        .iter()
        .filter(|word| known_idf(word, &context.bm25).is_none())
        .count() as f64;
    let identifiers: Vec<&Word> = wording
        .iter()
        .filter(|word| words::parts(word.text).len() > 1)
        .collect();
    let is_known = |word: &&&Word| context.bm25.idfs.contains_key(&words::whole(word.text));
    let known_identifiers = identifiers.iter().filter(is_known).count() as f64;
    let is_proper = |word: &&Word| {
        word.text.starts_with(char::is_uppercase) && known_idf(word, &context.bm25).is_none()
    };
    let all_terms = context.bm25.select(|_| true);
    let all_names = files
        .iter()
        .flat_map(|file| &file.bm25.passages)
        .fold(TermSet::default(), |all, passage| all | passage.name_terms);
    let all_titles = files
        .iter()
        .fold(TermSet::default(), |all, file| all | file.bm25.title_terms);
    let pairs = context
        .bm25
        .terms
        .iter()
        .filter(|term| {
            !term.text.contains(':') && wording.iter().all(|word| word.stem != term.text)
        })
        .count() as f64;
    let top = files.first();
    vec![
        ("bias", 1.0),
        ("words", word_count.ln_1p()),
        ("project_size", (index.totals.passages as f64).ln_1p()),
        (
            "is_prose",
            flag(top.is_some_and(|file| file.role() == crate::model::Role::Document)),
        ),
        ("known_share", coverage.share(all_terms)),
        ("unknown_share", ratio(unknown, word_count)),
        ("unknown_words", unknown.ln_1p()),
        (
            "unknown_by_size",
            ratio(unknown, word_count) * (index.totals.passages as f64).ln_1p(),
        ),
        (
            "unknown_proper",
            flag(wording.iter().any(|word| is_proper(&word))),
        ),
        ("known_identifiers", known_identifiers.ln_1p()),
        (
            "unknown_identifiers",
            ratio(
                identifiers.len() as f64 - known_identifiers,
                identifiers.len() as f64,
            ),
        ),
        ("known_compounds", ratio(pairs, word_count)),
        (
            "passage_coverage",
            best(&|file| best_passage(file, &|passage| passage.terms | file.bm25.title_terms)),
        ),
        (
            "file_coverage",
            best(&|file| coverage.share(file.bm25.terms)),
        ),
        (
            "top_file_coverage",
            top.map_or(0.0, |file| coverage.share(file.bm25.terms)),
        ),
        (
            "name_coverage",
            best(&|file| best_passage(file, &|passage| passage.name_terms)),
        ),
        ("all_names", coverage.share(all_names)),
        (
            "title_coverage",
            best(&|file| coverage.share(file.bm25.title_terms)),
        ),
        ("all_titles", coverage.share(all_titles)),
        (
            "defines_name",
            best(&|file| file.mention.map_or(0.0, |mention| mention.by_name)),
        ),
        (
            "best_bm25",
            ratio(
                best(&|file| file.best_passage().bm25),
                (index.totals.passages as f64).ln_1p(),
            )
            .ln_1p(),
        ),
        ("top_score", top.map_or(0.0, |file| file.score.total)),
    ]
}
