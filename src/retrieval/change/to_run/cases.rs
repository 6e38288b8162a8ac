//! The test functions to run first, where the runner takes no files and a package may be the whole suite.

use super::mentions::changed_identifiers;
use super::{DECAY, can_fail_tests};
use crate::graph::User;
use crate::model::Symbol;
use crate::retrieval::change::{Change, FileEdit, Review};
use crate::retrieval::names::is_identifier;
use crate::search::bm25::idf;

const MAX_CASES: usize = 15;
/// A test with less than this share of the best one's score is left to the run of its package.
const MIN_SHARE: f64 = 0.4;
/// A word of the changed lines counts up to as much as a direct use.
const WORD_WEIGHT: f64 = 2.0;
/// A word that more than one test in so many has says nothing of any.
const MIN_RARITY: usize = 5;

struct Case<'a> {
    test: Symbol<'a>,
    code: String,
    score: f64,
}

/// Those that the change edited or broke, and then the best guesses.
pub(crate) fn likeliest_cases<'a>(change: Change<'a>, review: &Review<'a>) -> Vec<Symbol<'a>> {
    let mut cases = cases(change, review);
    if cases.is_empty() {
        return Vec::new();
    }
    score_uses(&mut cases, &review.impact.users);
    score_words(&mut cases, &review.files);
    cases.sort_by(|a, b| b.score.total_cmp(&a.score));
    let least = cases[0].score * MIN_SHARE;
    let (certain, mut guesses): (Vec<Case>, Vec<Case>) = cases
        .into_iter()
        .partition(|case| is_edited_or_broken(case.test, review));
    // So many would make a command too long to read.
    if certain.len() > 2 * MAX_CASES {
        return Vec::new();
    }
    guesses.retain(|case| case.score > least);
    guesses.truncate(MAX_CASES);
    certain.iter().chain(&guesses).map(|it| it.test).collect()
}

fn cases<'a>(change: Change<'a>, review: &Review<'a>) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for file in &review.tests {
        let Some(language) = file.source.language() else {
            continue;
        };
        let mut tests: Vec<Symbol<'a>> = file.source.symbols().collect();
        tests.retain(|test| language.is_test_of_package(test.definition));
        if tests.is_empty() {
            continue;
        }
        let text = change.now.project.text(file.source).unwrap_or_default();
        for test in tests {
            let code = text.get(test.definition.span.clone()).unwrap_or_default();
            cases.push(Case {
                test,
                code: code.to_owned(),
                score: 0.0,
            });
        }
    }
    cases
}

/// A use counts for more the nearer it is, and the fewer tests have one like it.
fn score_uses<'a>(cases: &mut [Case<'a>], users: &[User<'a>]) {
    let users: Vec<&User<'a>> = users.iter().filter(|it| it.usage.is_test()).collect();
    let total = cases.len().max(users.len());
    for case in cases {
        if let Some(user) = users.iter().find(|it| it.usage.caller() == Some(case.test)) {
            let rivals = users.iter().filter(|it| it.used == user.used).count();
            case.score += DECAY.powi(user.distance as i32 - 1) * idf(rivals, total);
        }
    }
}

/// A part of a name counts, since the tests of `RetryCount` call `SetRetryCount`.
fn score_words(cases: &mut [Case], files: &[FileEdit]) {
    let code: Vec<&FileEdit> = files.iter().filter(|file| can_fail_tests(file)).collect();
    let total = cases.len();
    let edits = code.iter().flat_map(|file| &file.edits);
    let functions = edits
        .map(|edit| edit.symbol().definition)
        .filter(|it| it.kind.is_callable());
    // The uses of these are counted already, and more exactly.
    let counted: Vec<&str> = functions.flat_map(|it| it.qualified.split('.')).collect();
    for (word, weight) in changed_identifiers(&code) {
        if !is_identifier(word) || counted.contains(&word) {
            continue;
        }
        let having: Vec<&mut Case> = cases
            .iter_mut()
            .filter(|it| it.code.contains(word))
            .collect();
        if having.len() > total.div_ceil(MIN_RARITY) {
            continue;
        }
        let rarity = idf(having.len(), total);
        for case in having {
            case.score += WORD_WEIGHT * weight * rarity;
        }
    }
}

fn is_edited_or_broken<'a>(test: Symbol<'a>, review: &Review<'a>) -> bool {
    let mut edits = review.files.iter().flat_map(|file| &file.edits);
    let mut breakages = review.breakages.iter();
    edits.any(|edit| edit.matters() && edit.current() == Some(test))
        || breakages
            .any(|it| it.source.path == test.source.path && test.definition.lines.contains(it.line))
}
