//! BM25 over passages, whole files and titles.

use std::ops::{BitOr, BitOrAssign};

use rustc_hash::FxHashMap;

use super::{Field, Index, Posting};

/// How quickly the repeats of a term stop counting.
const K1: f64 = 1.5;
/// How much a text's length counts against it.
const B: f64 = 0.75;
/// Of a long question, only the rarest terms are scored: as many as a [`TermSet`] holds.
const MAX_TERMS: usize = 64;

/// The scores of all files that hold any of some terms.
pub struct Scores {
    /// The terms that were scored, heaviest first.
    pub terms: Vec<Term>,
    /// The idf of each term that the project has, scored or not.
    pub idfs: FxHashMap<String, f64>,
    /// By the file's number in the index.
    pub files: FxHashMap<u32, FileScores>,
}

pub struct Term {
    pub text: String,
    /// Its weight in the question, times its idf among passages.
    pub weight: f64,
}

/// Some of [`Scores::terms`], by position.
#[derive(Clone, Copy, Default)]
pub struct TermSet(u64);

#[derive(Default)]
pub struct FileScores {
    /// One for each passage.
    pub passages: Vec<PassageScore>,
    /// The BM25 of the file as one text.
    pub whole: f64,
    pub terms: TermSet,
    pub title_terms: TermSet,
}

#[derive(Clone, Copy, Default)]
pub struct PassageScore {
    pub bm25: f64,
    pub terms: TermSet,
    pub name_terms: TermSet,
}

/// A term with the passages that hold it.
struct LookedUp {
    term: Term,
    weight_in_question: f64,
    in_text: Vec<Posting>,
    in_titles: Vec<Posting>,
}

impl TermSet {
    fn only(position: usize) -> Self {
        Self(1 << position)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for TermSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for TermSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Inverse document frequency: high for a term that few of `total` texts hold.
pub fn idf(matching: usize, total: usize) -> f64 {
    (1.0 + (total as f64 - matching as f64 + 0.5) / (matching as f64 + 0.5)).ln()
}

fn term_frequency(count: u32, length: u32, average_length: f64) -> f64 {
    let count = f64::from(count);
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * f64::from(length) / average_length))
}

impl Scores {
    /// Scores terms, each given with its weight.
    pub fn of(index: &Index, terms: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut scores = Self {
            terms: Vec::new(),
            idfs: FxHashMap::default(),
            files: FxHashMap::default(),
        };
        let mut known = Vec::new();
        for (text, weight_in_question) in terms {
            let in_text = index.postings(Field::Text, &text);
            let in_titles = index.postings(Field::Title, &text);
            if in_text.is_empty() && in_titles.is_empty() {
                continue;
            }
            let idf = idf(in_text.len().max(in_titles.len()), index.totals.passages);
            scores.idfs.insert(text.clone(), idf);
            let term = Term {
                text,
                weight: weight_in_question * idf,
            };
            known.push(LookedUp {
                term,
                weight_in_question,
                in_text,
                in_titles,
            });
        }
        known.sort_by(|a, b| b.term.weight.total_cmp(&a.term.weight));
        for looked_up in known.into_iter().take(MAX_TERMS) {
            scores.add(index, looked_up);
        }
        scores
    }

    /// The scored terms that `is_wanted` accepts.
    pub fn select(&self, is_wanted: impl Fn(&str) -> bool) -> TermSet {
        let mut set = TermSet::default();
        for (position, term) in self.terms.iter().enumerate() {
            if is_wanted(&term.text) {
                set |= TermSet::only(position);
            }
        }
        set
    }

    fn add(&mut self, index: &Index, looked_up: LookedUp) {
        let LookedUp {
            term,
            weight_in_question,
            in_text,
            in_titles,
        } = looked_up;
        let this_term = TermSet::only(self.terms.len());
        let totals = index.totals;
        let average_passage = totals.terms as f64 / totals.passages.max(1) as f64;
        let average_file = totals.terms as f64 / totals.files.max(1) as f64;
        let by_file: Vec<&[Posting]> = in_text.chunk_by(|a, b| a.file == b.file).collect();
        let weight_among_files = weight_in_question * idf(by_file.len(), totals.files);

        for postings in by_file {
            let file = index.file(postings[0].file);
            let scores = self.scores_of(index, postings[0].file);
            for posting in postings {
                let length = file.passages[posting.passage as usize].length;
                let passage = &mut scores.passages[posting.passage as usize];
                passage.bm25 +=
                    term.weight * term_frequency(posting.count, length, average_passage);
                passage.terms |= this_term;
            }
            let count = postings.iter().map(|posting| posting.count).sum();
            scores.whole += weight_among_files * term_frequency(count, file.length, average_file);
            scores.terms |= this_term;
        }
        for posting in in_titles {
            self.scores_of(index, posting.file).title_terms |= this_term;
        }
        for posting in index.postings(Field::Name, &term.text) {
            let passage =
                &mut self.scores_of(index, posting.file).passages[posting.passage as usize];
            // A name counts once more, whatever the length of what it names.
            passage.bm25 += term.weight;
            passage.name_terms |= this_term;
        }
        self.terms.push(term);
    }

    fn scores_of(&mut self, index: &Index, file: u32) -> &mut FileScores {
        self.files.entry(file).or_insert_with(|| FileScores {
            passages: vec![PassageScore::default(); index.file(file).passages.len()],
            ..FileScores::default()
        })
    }
}
