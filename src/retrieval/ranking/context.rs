//! What every feature may look at: the question, and what the index and the history make of it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::coverage::{self, Coverage};
use super::meaning::Meaning;
use super::mentions::{self, Mentions};
use crate::base::words;
use crate::model::Commit;
use crate::retrieval::excerpt::TermWeights;
use crate::retrieval::history::{self, MatchingCommit};
use crate::retrieval::question::TITLE_WEIGHT;
use crate::retrieval::{Question, Search};
use crate::search::bm25::{Scores, TermSet};

/// A stem that only shortens a word of the question, as `auth` does, against the word itself.
const SHORTENED_WEIGHT: f64 = 0.7;

pub(super) struct Context<'a, 's> {
    pub search: &'s Search<'a>,
    pub question: &'s Question<'a>,
    pub bm25: Scores,
    /// Each scored term, as a set of one.
    term_sets: FxHashMap<String, TermSet>,
    /// Of all wordings of the question.
    pub coverage: Coverage,
    /// Of a report's title, or else of the question's own wording.
    pub headline: Coverage,
    pub mentions: Mentions,
    /// Set for a ranking, if there is an embedding model.
    pub meaning: Option<Meaning>,
    pub recent_commits: Arc<[Commit]>,
    /// Those of them whose messages say most of the question.
    pub commits: Vec<MatchingCommit>,
}

impl<'a, 's> Context<'a, 's> {
    pub fn new(search: &'s Search<'a>, question: &'s Question<'a>) -> Self {
        let bm25 = Scores::of(search.index, question.terms.clone());
        let term_sets = bm25
            .terms
            .iter()
            .map(|term| (term.text.clone(), bm25.select(|text| text == term.text)));
        let mut context = Self {
            search,
            question,
            term_sets: term_sets.collect(),
            coverage: Coverage::of_known_words(question, &bm25),
            headline: Coverage::of_headline(question, &bm25),
            meaning: None,
            bm25,
            mentions: mentions::find(search, question),
            recent_commits: search.wiki.project.history.recent(),
            commits: Vec::new(),
        };
        let share = |text: &str| {
            let terms = context.terms_in(text);
            (context.coverage.share(terms) + context.headline.share(terms)) / 2.0
        };
        context.commits = history::matching(&context.recent_commits, search.scope, share);
        context
    }

    pub fn term_weights(&self) -> TermWeights {
        let terms = self.bm25.terms.iter();
        TermWeights::new(terms.map(|term| (term.text.clone(), term.weight)))
    }

    /// The question's terms that a short text has.
    pub fn terms_in(&self, text: &str) -> TermSet {
        self.among(&words::terms(text, false))
    }

    pub fn terms_in_prose(&self, text: &str) -> TermSet {
        self.among(&words::terms(text, true))
    }

    fn among(&self, terms: &str) -> TermSet {
        let sets = terms.split(' ').filter_map(|term| self.term_sets.get(term));
        sets.fold(TermSet::default(), |all, set| all | *set)
    }

    /// From 0 to 1: how much the question stresses a stem. In a long report only the words of the title count in full.
    pub fn emphasis(&self, stem: &str) -> f64 {
        let question = self.question;
        let usual = 1.0 + (TITLE_WEIGHT - 1.0) * question.length();
        if let Some(weight) = question.terms.get(stem) {
            return (weight / usual).min(1.0);
        }
        let shortens = |short: &str, long: &str| short.len() >= 3 && long.starts_with(short);
        let is_near = question
            .words()
            .iter()
            .any(|word| shortens(stem, &word.stem) || shortens(&word.stem, stem));
        if is_near {
            SHORTENED_WEIGHT * (1.0 - question.length())
        } else {
            0.0
        }
    }

    pub fn unknown_words(&self) -> Vec<&'a str> {
        let mut unknown = Vec::new();
        for word in self.question.words() {
            // In a script without spaces, most pairs of characters are no words.
            let is_word = word.text.is_ascii();
            if is_word
                && coverage::known_idf(word, &self.bm25).is_none()
                && !unknown.contains(&word.text)
                && !self.is_extension(word.text)
            {
                unknown.push(word.text);
            }
        }
        unknown
    }

    /// Extensions are not indexed, but a project that has `cart.py` does not lack "py".
    fn is_extension(&self, word: &str) -> bool {
        let mut paths = self.search.wiki.project.sources.keys();
        self.question.text.contains(&format!(".{word}")) && paths.any(|it| it.extension() == word)
    }
}
