//! Chooses the clauses that a statement speaks of.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Code;
use super::clauses::{Clause, is_number};
use crate::base::words::{each_word, is_stop_word, push_terms};
use crate::code::Token;
use crate::evidence::extract::{Evidence, Subject};

const MAX_CLAUSES: usize = 16;
/// A word that stands in more clauses means only those that have most of the statement's other words.
const MAX_CLAUSES_OF_RARE_WORD: usize = 2;
const MAX_CLAUSES_OF_WORD: usize = 4;
/// What is said of a short block or a short signature is said of all of it.
const MAX_SHORT_BLOCK: usize = 6;
const MAX_SHORT_SIGNATURE: usize = 6;

/// The stems of words that can be said of any code.
const VAGUE_TERMS: [&str; 12] = [
    "call", "class", "code", "describ", "function", "get", "method", "result", "return", "set",
    "use", "valu",
];
const NEGATIONS: [&str; 8] = [
    "cannot", "ignores", "neither", "never", "no", "not", "nothing", "without",
];
const NUMBERS: [&str; 10] = [
    "twice", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

/// What a statement says, besides the name of the definition that it cites.
pub struct Said {
    terms: BTreeSet<String>,
    has_number: bool,
    pub has_negation: bool,
}

impl Said {
    pub fn of(words: &str, own_name: &str) -> Self {
        let mut terms = BTreeSet::new();
        each_word(words, |word| {
            if !own_name.split('.').any(|part| part == word) {
                terms.extend(terms_of(word));
            }
        });
        let mut said = Self {
            terms,
            has_number: false,
            has_negation: words.contains("n't"),
        };
        each_word(&words.to_lowercase(), |word| {
            said.has_negation |= NEGATIONS.contains(&word);
            said.has_number |=
                NUMBERS.contains(&word) || word.starts_with(|c: char| c.is_ascii_digit());
        });
        said
    }

    /// Log messages say in words what the code beside them does, and are often reworded.
    pub fn concerns(&self, clause: &Clause) -> bool {
        !clause.is_log || self.terms.contains("log")
    }

    /// Whether it may speak of the value of this name.
    pub fn may_mean(&self, name: &str) -> bool {
        self.has_number || !self.terms.is_disjoint(&terms_of(name))
    }

    /// The terms that it shares with a clause.
    pub fn shared_with(&self, clause: &Clause) -> BTreeSet<String> {
        let mut shared = BTreeSet::new();
        if self.concerns(clause) {
            for token in &clause.tokens {
                shared.extend(&terms_of(&token.text) & &self.terms);
            }
        }
        shared
    }
}

fn terms_of(text: &str) -> BTreeSet<String> {
    let mut terms = String::new();
    each_word(text, |word| {
        if !is_stop_word(word) && !NEGATIONS.contains(&word) {
            push_terms(word, &mut terms);
        }
    });
    terms.split_whitespace().map(str::to_owned).collect()
}

impl Code<'_> {
    /// The indexes of the clauses of `evidence` that the statement speaks of. `None` if it names too little of
    /// the code to tell, or more than a record holds.
    pub(super) fn choose(&self, evidence: &Evidence) -> Option<BTreeSet<usize>> {
        let (mut chosen, spoken) = match &evidence.subject {
            Subject::Code { span, quoted } => (self.touching(quoted), self.spoken_in(span)?),
            _ => (self.signature(), self.spoken_in(&(0..usize::MAX))?),
        };
        if chosen.is_empty() {
            return None;
        }
        chosen.extend(spoken);
        for index in chosen.clone() {
            chosen.extend(self.callers_of_item(index));
        }
        for index in chosen.clone() {
            chosen.extend(self.short_block_under(index));
        }
        let chosen = BTreeSet::from_iter(chosen);
        (chosen.len() <= MAX_CLAUSES).then_some(chosen)
    }

    fn indexes_where(&self, matches: impl Fn(&Clause) -> bool) -> Vec<usize> {
        let indexes = 0..self.clauses.len();
        indexes.filter(|&it| matches(&self.clauses[it])).collect()
    }

    fn touching(&self, span: &Range<usize>) -> Vec<usize> {
        self.indexes_where(|clause| {
            let mut tokens = clause.tokens.iter();
            tokens.any(|it| it.whole.start < span.end && span.start < it.whole.end)
        })
    }

    /// The definition's header, with its parameters if they are few.
    fn signature(&self) -> Vec<usize> {
        let mut header = self.indexes_where(|it| self.header.contains(&it.start()));
        if header.len() > MAX_SHORT_SIGNATURE {
            header.retain(|&it| !self.clauses[it].is_item);
        }
        header
    }

    /// The clauses in `span` that the statement's words point to. `None` if it has only vague words of them.
    fn spoken_in(&self, span: &Range<usize>) -> Option<Vec<usize>> {
        let within = self.indexes_where(|it| {
            let has_own_name = self.header.contains(&it.start()) && !it.is_item;
            span.contains(&it.start()) && self.said.concerns(it) && !has_own_name
        });
        let shared: Vec<(usize, BTreeSet<String>)> = within
            .iter()
            .map(|&index| (index, self.said.shared_with(&self.clauses[index])))
            .collect();
        let terms: BTreeSet<&String> = shared.iter().flat_map(|(_, terms)| terms).collect();

        let mut spoken = Vec::new();
        let mut is_telling = false;
        for &term in &terms {
            let mut places: Vec<&(usize, BTreeSet<String>)> = shared.iter().collect();
            places.retain(|(_, terms)| terms.contains(term));
            if places.len() > MAX_CLAUSES_OF_RARE_WORD {
                let most = places.iter().map(|(_, terms)| terms.len()).max()?;
                places.retain(|(_, terms)| terms.len() == most);
            }
            if places.len() <= MAX_CLAUSES_OF_WORD {
                spoken.extend(places.iter().map(|(index, _)| *index));
                is_telling |= !VAGUE_TERMS.contains(&term.as_str());
            }
        }
        if !is_telling {
            return None;
        }

        // "Five minutes" may be written `300`, so a number speaks of every number but the commonest.
        if self.said.has_number {
            let is_uncommon = |it: &&Token| is_number(it) && it.text != "0" && it.text != "1";
            let has_number = |it: &usize| self.clauses[*it].tokens.iter().any(is_uncommon);
            spoken.extend(within.into_iter().filter(has_number));
        }
        Some(spoken)
    }

    /// The clauses that an item is an argument or an entry of, innermost first.
    fn callers_of_item(&self, mut index: usize) -> Vec<usize> {
        let mut callers = Vec::new();
        while self.clauses[index].is_item
            && let Some(parent) = self.clauses[index].parent
        {
            callers.push(parent);
            index = parent;
        }
        callers
    }

    /// The statements that a clause governs, at any depth. None if they are many.
    fn short_block_under(&self, header: usize) -> Vec<usize> {
        let mut block = Vec::new();
        for (index, clause) in self.clauses.iter().enumerate().skip(header) {
            let is_under = |parent: usize| parent == header || block.contains(&parent);
            if !clause.is_item && self.said.concerns(clause) && clause.parent.is_some_and(is_under)
            {
                block.push(index);
            }
            if block.len() > MAX_SHORT_BLOCK {
                return Vec::new();
            }
        }
        block
    }
}
