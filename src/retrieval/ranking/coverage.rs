//! How much of a question some terms say. A rare word counts for more than a common one.

use rustc_hash::FxHashSet;

use super::model::ratio;
use crate::retrieval::question::{Question, Word};
use crate::search::Index;
use crate::search::bm25::{Scores, TermSet, idf};

pub(super) struct Coverage {
    words: Vec<WeightedWord>,
    total: f64,
}

struct WeightedWord {
    /// Any of these says the word. Empty if the project lacks it.
    terms: TermSet,
    weight: f64,
}

impl Coverage {
    /// Of the words that the project has, in all wordings.
    pub fn of_known_words(question: &Question, scores: &Scores) -> Self {
        let mut words = Vec::new();
        let mut seen = FxHashSet::default();
        for word in question.wordings.iter().flatten() {
            let terms = terms_of(word, scores);
            if let Some(idf) = known_idf(word, scores)
                && !terms.is_empty()
                && seen.insert(&word.stem)
            {
                let weight = idf * question.terms.get(&word.stem).unwrap_or(&1.0);
                words.push(WeightedWord { terms, weight });
            }
        }
        Self::new(words)
    }

    /// Of the words of a report's title, or of all of a short question.
    pub fn of_headline(question: &Question, scores: &Scores) -> Self {
        let words = question.words().iter().filter(|word| word.is_in_headline);
        let weighted = |word| {
            Some(WeightedWord {
                terms: terms_of(word, scores),
                weight: known_idf(word, scores)?,
            })
        };
        Self::new(words.filter_map(weighted).collect())
    }

    /// Of one wording. A word that the project lacks is the rarest of all, and nothing says it.
    pub fn of_wording(wording: &[Word], scores: &Scores, index: &Index) -> Self {
        let weighted = |word| WeightedWord {
            terms: terms_of(word, scores),
            weight: known_idf(word, scores).unwrap_or_else(|| idf(0, index.totals.passages)),
        };
        Self::new(wording.iter().map(weighted).collect())
    }

    /// As if the index had `more` passages that hold none of the words. Among a few documents, a word
    /// that two of them share would otherwise count for next to nothing.
    pub fn among_more(&self, index: &Index, more: usize) -> Self {
        let passages = index.totals.passages;
        let gain = idf(0, passages + more) - idf(0, passages);
        let raised = |word: &WeightedWord| WeightedWord {
            terms: word.terms,
            weight: word.weight + gain,
        };
        Self::new(self.words.iter().map(raised).collect())
    }

    fn new(words: Vec<WeightedWord>) -> Self {
        let total = words.iter().map(|word| word.weight).sum();
        Self { words, total }
    }

    /// From 0 to 1.
    pub fn share(&self, terms: TermSet) -> f64 {
        if terms.is_empty() {
            return 0.0;
        }
        ratio(
            self.said_by(terms).map(|word| word.weight).sum(),
            self.total,
        )
    }

    /// The share of a name of `length` words that the question says, given the name's `terms` in it.
    pub fn share_of_name(&self, terms: TermSet, length: u8) -> f64 {
        if terms.is_empty() {
            return 0.0;
        }
        ratio(self.count(terms) as f64, f64::from(length)).min(1.0)
    }

    pub fn count(&self, terms: TermSet) -> usize {
        self.said_by(terms).count()
    }

    fn said_by(&self, terms: TermSet) -> impl Iterator<Item = &WeightedWord> {
        self.words
            .iter()
            .filter(move |word| word.terms.intersects(terms))
    }
}

fn terms_of(word: &Word, scores: &Scores) -> TermSet {
    scores.select(|term| word.terms().any(|own| own == term))
}

/// `None` if the project has the word in no language.
pub(super) fn known_idf(word: &Word, scores: &Scores) -> Option<f64> {
    word.terms().find_map(|term| scores.idfs.get(term)).copied()
}
