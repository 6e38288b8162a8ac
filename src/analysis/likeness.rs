//! The written statements that a new fact repeats, contradicts or comes close to.

use std::collections::BTreeSet;

use super::conflicts::as_value;
use super::overlap::count_shared;
use crate::base::words;
use crate::model::{PageFile, Project};
use crate::page::is_history;

const NEGATIONS: [&str; 5] = ["not", "no", "never", "cannot", "without"];
/// Small words that change what a sentence claims.
const QUALIFIERS: [&str; 19] = [
    "off",
    "out",
    "down",
    "rarely",
    "seldom",
    "hardly",
    "sometimes",
    "usually",
    "might",
    "only",
    "always",
    "unless",
    "except",
    "before",
    "after",
    "or",
    "if",
    "should",
    "than",
];
/// Words by which a correction differs from what it corrects, and that claim nothing.
const FILLERS: [&str; 5] = ["now", "currently", "actually", "longer", "anymore"];
const COPULAS: [&str; 4] = ["is", "are", "was", "were"];

/// Closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// The same words, but for case and punctuation.
    Same,
    /// The statement says all that the fact does, in another order or form.
    Reworded,
    /// The same sentence with another value, or negated, so that both cannot hold.
    Contradicts,
    /// They share most of their words.
    Close,
}

pub struct Alike<'a> {
    pub file: &'a PageFile,
    pub statement: usize,
    pub likeness: Likeness,
    /// The share of their terms that both have.
    share: f64,
}

/// Closest first. History is left out: it may differ from today's facts, and may come true again.
pub fn find<'a>(project: &'a Project, fact: &str) -> Vec<Alike<'a>> {
    let terms = words::hashed_stems(fact);
    let gist = Gist::of(fact);
    let mut found = Vec::new();
    for file in project.content_pages() {
        for (statement, other_terms) in file.terms().iter().enumerate() {
            let other = &file.page.statements[statement].words;
            let shared = count_shared(&terms, other_terms);
            let fewer = terms.len().min(other_terms.len());
            if shared * 2 < fewer || is_history(other) {
                continue;
            }
            let share = shared as f64 / (terms.len() + other_terms.len() - shared).max(1) as f64;
            let is_close =
                (shared >= 2 && share >= 0.45) || (shared >= 4 && shared * 4 >= fewer * 3);
            let likeness = match gist.likeness(&Gist::of(other)) {
                Some(likeness) => likeness,
                None if has_sentence(other, fact) => Likeness::Reworded,
                None if is_close => Likeness::Close,
                None => continue,
            };
            found.push(Alike {
                file,
                statement,
                likeness,
                share,
            });
        }
    }
    found.sort_by(|a, b| {
        a.likeness
            .cmp(&b.likeness)
            .then(b.share.total_cmp(&a.share))
    });
    found
}

fn has_sentence(statement: &str, sentence: &str) -> bool {
    sentence.ends_with('.')
        && (statement.starts_with(&format!("{sentence} "))
            || statement.contains(&format!(". {sentence}")))
}

/// What a sentence claims, as far as its words tell.
#[derive(Default)]
struct Gist {
    /// In lower case, without the punctuation around them.
    words: Vec<String>,
    /// In order: the stems of all words that carry meaning, but for values and negations.
    subject: Vec<String>,
    values: Vec<Value>,
    negations: usize,
}

#[derive(PartialEq)]
struct Value {
    text: String,
    /// As in "the limit is 80". In "port 80 is open", the number is part of a name.
    is_predicate: bool,
}

impl Gist {
    fn of(text: &str) -> Self {
        let mut gist = Self::default();
        let mut is_predicate = false;
        for word in text.split_whitespace() {
            let word = word
                .trim_start_matches(['(', '"', '`', '\\'])
                .trim_end_matches([')', '(', '"', '`', '.', ',', ';', ':', '!']);
            let lowered = word.to_lowercase();
            is_predicate |= COPULAS.contains(&lowered.as_str());
            if let Some(text) = as_value(word) {
                gist.values.push(Value { text, is_predicate });
            } else if NEGATIONS.contains(&lowered.as_str()) || lowered.ends_with("n't") {
                gist.negations += 1;
            } else if QUALIFIERS.contains(&lowered.as_str()) {
                gist.subject.push(lowered.clone());
            } else if !words::is_stop_word(word) && !FILLERS.contains(&lowered.as_str()) {
                gist.subject.push(words::stem(word));
            }
            gist.words.push(lowered);
        }
        gist
    }

    fn likeness(&self, old: &Self) -> Option<Likeness> {
        if self.words == old.words {
            return Some(Likeness::Same);
        }
        if self.subject.is_empty() {
            return None;
        }
        let has_same_values = self.value_texts().eq(old.value_texts());
        if has_same_values && self.negations == old.negations {
            return self.rewords(old).then_some(Likeness::Reworded);
        }
        let is_negated = has_same_values && self.negations + old.negations == 1;
        let has_other_value = self.negations + old.negations == 0 && self.replaces_value_of(old);
        (self.subject == old.subject && (is_negated || has_other_value))
            .then_some(Likeness::Contradicts)
    }

    fn value_texts(&self) -> impl Iterator<Item = &String> {
        self.values.iter().map(|value| &value.text)
    }

    /// With two new values, the first may well name another case: "is 3 for version 2".
    fn replaces_value_of(&self, old: &Self) -> bool {
        let pairs = self.values.iter().zip(&old.values);
        let differing: Vec<_> = pairs.filter(|(new, old)| new.text != old.text).collect();
        self.values.len() == old.values.len()
            && matches!(differing[..], [(new, old)] if new.is_predicate && old.is_predicate)
    }

    /// It may leave out a few of the old words, but adds none, and keeps who does what to whom.
    fn rewords(&self, old: &Self) -> bool {
        let new_terms: BTreeSet<&String> = self.subject.iter().collect();
        let old_terms: BTreeSet<&String> = old.subject.iter().collect();
        let mut dropped = old_terms.difference(&new_terms);
        new_terms.is_subset(&old_terms)
            && new_terms.len() * 4 >= old_terms.len() * 3
            && !dropped.any(|term| QUALIFIERS.contains(&term.as_str()))
            && self.keeps_order_of(old)
    }

    /// Whether its terms follow each other as in `old`, though a phrase may move from one end to the other.
    fn keeps_order_of(&self, old: &Self) -> bool {
        // Where a word such as "before" ties two parts, moving one may turn the claim around.
        let is_tied = |term: &String| QUALIFIERS.contains(&term.as_str());
        let may_rotate = self.subject.len() > 3 && !self.subject.iter().any(is_tied);
        let starts = if may_rotate { old.subject.len() } else { 1 };
        (0..starts).any(|start| {
            let mut rotated = old.subject[start..].iter().chain(&old.subject[..start]);
            self.subject
                .iter()
                .all(|term| rotated.any(|old| old == term))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Contradicts, Reworded, Same};
    use super::*;

    #[test]
    fn only_what_says_the_same_is_a_repeat_and_only_what_cannot_also_hold_contradicts() {
        let retried = "A request is retried three times in `fetch`.";
        for (old, new, expected) in [
            (
                retried,
                "a request is retried three times in fetch",
                Some(Same),
            ),
            (
                retried,
                "In fetch, requests are retried 3 times.",
                Some(Reworded),
            ),
            (
                retried,
                "A request is now retried five times in fetch.",
                Some(Contradicts),
            ),
            (retried, "A download is retried three times in fetch.", None),
            (
                "The cache is shared.",
                "The cache isn't shared.",
                Some(Contradicts),
            ),
            ("Launch is in May.", "Launch is in June.", Some(Contradicts)),
            ("Launch is in March.", "Launch is in Mar.", Some(Reworded)),
            ("Port 80 is open.", "Port 443 is open.", None),
            (
                "The parser calls the lexer.",
                "The lexer calls the parser.",
                None,
            ),
            ("Flush runs before close.", "Flush runs after close.", None),
            (
                "Only idle pooled sockets are closed.",
                "Idle pooled sockets are closed.",
                None,
            ),
            (
                "It stops when size < limit.",
                "It stops when size > limit.",
                None,
            ),
        ] {
            assert_eq!(Gist::of(new).likeness(&Gist::of(old)), expected, "{new}");
        }
    }
}
