//! The tests that have the words of the changed lines.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reason, TestFile, Vote, WORDS_WEIGHT, is_runnable};
use crate::base::text::count_whole;
use crate::base::words;
use crate::model::{Role, Source};
use crate::retrieval::change::{Change, FileEdit};
use crate::search::Index;
use crate::search::bm25::{Scores, TermSet};

/// A word of a changed line, against the name of a changed definition.
const LINE_WORD_WEIGHT: f64 = 0.5;
/// That of a word in one passage of thirty.
const MIN_TELLING_IDF: f64 = 3.4;
const MAX_TERMS: usize = 60;
const MAX_MATCHES: usize = 60;
const MAX_WORDS_SHOWN: usize = 3;

/// A test that the graph cannot tie to the change often has its words: an option's name, a message, a route.
pub(super) fn by_words<'a>(
    change: Change<'a>,
    code: &[&FileEdit<'a>],
    index: &Index,
) -> Vec<Vote<'a>> {
    let identifiers = changed_identifiers(code);
    let mut terms: BTreeMap<String, f64> = BTreeMap::new();
    for (identifier, weight) in &identifiers {
        let known = terms.entry(words::whole(identifier)).or_default();
        *known = known.max(*weight);
    }
    let scores = Scores::of(index, terms);
    let mut matches = Vec::new();
    for file in scores.files() {
        if file.role == Role::Test
            && !file.terms.is_empty()
            && let Some(test) = change.now.project.source(index.path(file.number).as_str())
        {
            matches.push((file.whole + file.best_passage, test, file.terms));
        }
    }
    matches.sort_by(|(a, a_test, _), (b, b_test, _)| {
        b.total_cmp(a).then(a_test.path.cmp(&b_test.path))
    });
    let runnable = matches.into_iter().filter(|(_, test, _)| is_runnable(test));
    let matches: Vec<_> = runnable.take(MAX_MATCHES).collect();
    let most = matches
        .first()
        .map_or(1.0, |(score, ..)| score.max(f64::MIN_POSITIVE));
    let spelling: FxHashMap<String, &str> = identifiers
        .iter()
        .rev()
        .map(|(it, _)| (words::whole(it), *it))
        .collect();
    let own = own_words(code);
    let vote = |(score, test, found): (f64, &'a Source, TermSet)| {
        let terms = scores
            .terms
            .iter()
            .filter(|term| scores.select(|it| it == term.text).intersects(found));
        // A plain word, such as a keyword or one of a comment, is no reason.
        let mentioned = terms.filter_map(|term| {
            let word: &str = spelling.get(&term.text)?;
            let is_rare = scores.idfs[&term.text] >= MIN_TELLING_IDF;
            let is_telling = words::parts(word).len() > 1 || (is_rare && own.contains(word));
            is_telling.then(|| word.to_owned())
        });
        Vote {
            test,
            weight: WORDS_WEIGHT * (score / most).powi(2),
            reason: Reason::Mentions(mentioned.collect()),
        }
    };
    matches.into_iter().map(vote).collect()
}

/// The index matches stems and parts of names, but a reader will search the test for the very word.
pub(super) fn keep_exact(change: Change, test: &mut TestFile) {
    // What it is said to use needs no mention.
    let used = test.reasons.iter().find_map(|reason| match reason {
        Reason::Uses {
            changed,
            through: None,
            ..
        } => Some(changed.definition.name().to_owned()),
        _ => None,
    });
    for reason in &mut test.reasons {
        if let Reason::Mentions(words) = reason
            && !words.is_empty()
        {
            let text = change.now.project.text(test.source).unwrap_or_default();
            words.retain(|word| used.as_ref() != Some(word) && count_whole(&text, word) > 0);
            words.truncate(MAX_WORDS_SHOWN);
        }
    }
}

/// The words that the project chose: the names of the changed definitions, and what the changed lines quote.
fn own_words<'f>(code: &[&'f FileEdit]) -> FxHashSet<&'f str> {
    let mut own = FxHashSet::default();
    for file in code {
        own.extend(file.edits.iter().map(|it| it.symbol().definition.name()));
        for line in &file.lines {
            for quoted in line.split(['"', '\'']).skip(1).step_by(2) {
                words::each_word(quoted, |word| {
                    own.insert(word);
                });
            }
        }
    }
    own
}

/// The names of the changed definitions, and then the words that the changed lines repeat most.
pub(super) fn changed_identifiers<'f>(code: &[&'f FileEdit]) -> Vec<(&'f str, f64)> {
    let mut weights: BTreeMap<&str, f64> = BTreeMap::new();
    for line in code.iter().flat_map(|file| &file.lines) {
        words::each_word(line, |word| {
            if word.len() > 2 && !words::is_stop_word(word) {
                // Each repeat adds half of what is left.
                let weight = weights.entry(word).or_default();
                *weight += (LINE_WORD_WEIGHT - *weight) / 2.0;
            }
        });
    }
    for edit in code
        .iter()
        .flat_map(|file| &file.edits)
        .filter(|edit| edit.matters())
    {
        for symbol in edit.lost().into_iter().chain(edit.current()) {
            weights.extend(
                symbol
                    .definition
                    .qualified
                    .split('.')
                    .map(|name| (name, 1.0)),
            );
        }
    }
    let mut identifiers: Vec<(&str, f64)> = weights.into_iter().collect();
    identifiers.sort_by(|(a, a_weight), (b, b_weight)| {
        b_weight.total_cmp(a_weight).then(b.len().cmp(&a.len()))
    });
    identifiers.truncate(MAX_TERMS);
    identifiers
}
