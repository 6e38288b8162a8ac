//! BM25 over passages, whole files and titles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, Index, Posting};

/// How quickly the repeats of a term stop counting.
const K1: f64 = 1.5;
/// How much a text's length counts against it.
const B: f64 = 0.75;
/// A term in a passage's name, against one in its text.
const NAME_WEIGHT: f64 = 1.5;
/// Of a long question, only the rarest terms are scored.
const MAX_TERMS: usize = 80;

/// The scores of all files that hold any term added so far.
pub struct Scores<'a> {
    index: &'a Index,
    /// By the file's number in the index.
    pub files: FxHashMap<u32, FileScores>,
    /// For each term that occurs at all, its weight in the question times its idf.
    pub term_weights: FxHashMap<String, f64>,
    /// The title score of a file whose title had every term.
    pub max_title: f64,
}

#[derive(Default)]
pub struct FileScores {
    /// One for each passage; empty if only the title matches.
    pub passages: Vec<PassageScore>,
    /// Of the file as one text.
    pub whole: f64,
    pub title: f64,
}

#[derive(Clone, Copy, Default)]
pub struct PassageScore {
    pub bm25: f64,
    /// The sum of the weights of the terms that it holds, however often.
    pub coverage: f64,
}

struct Term {
    text: String,
    weight: f64,
    postings: Vec<Posting>,
    /// Its weight times its idf among passages.
    passage_weight: f64,
}

/// Inverse document frequency: high for a term that few of `total` texts hold.
pub fn idf(matching: usize, total: usize) -> f64 {
    (1.0 + (total as f64 - matching as f64 + 0.5) / (matching as f64 + 0.5)).ln()
}

fn term_frequency(count: u32, length: u32, average_length: f64) -> f64 {
    let count = f64::from(count);
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * f64::from(length) / average_length))
}

impl<'a> Scores<'a> {
    /// Scores terms, each given with its weight.
    pub fn of(index: &'a Index, terms: impl IntoIterator<Item = (String, f64)>) -> Self {
        let mut scores = Self {
            index,
            files: FxHashMap::default(),
            term_weights: FxHashMap::default(),
            max_title: 0.0,
        };
        scores.add_terms(terms);
        scores
    }

    /// Adds terms that reorder the files found so far, and find none of their own.
    pub fn rerank(&mut self, terms: impl IntoIterator<Item = (String, f64)>) {
        let found: FxHashSet<u32> = self.files.keys().copied().collect();
        self.add_terms(terms);
        self.files.retain(|file, _| found.contains(file));
    }

    fn add_terms(&mut self, terms: impl IntoIterator<Item = (String, f64)>) {
        let mut looked_up = Vec::new();
        for (text, weight) in terms {
            let postings = self.index.postings(Field::Text, &text);
            let passage_weight = weight * idf(postings.len(), self.index.totals.passages);
            looked_up.push(Term {
                text,
                weight,
                postings,
                passage_weight,
            });
        }
        let priority = |term: &Term| {
            if term.postings.is_empty() {
                0.0
            } else {
                term.passage_weight
            }
        };
        looked_up.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        for term in looked_up.iter().take(MAX_TERMS) {
            self.add_term(term);
        }
    }

    fn add_term(&mut self, term: &Term) {
        let totals = self.index.totals;
        let average_passage = totals.terms as f64 / totals.passages.max(1) as f64;
        let average_file = totals.terms as f64 / totals.files.max(1) as f64;
        let by_file: Vec<&[Posting]> = term.postings.chunk_by(|a, b| a.file == b.file).collect();
        let file_idf = idf(by_file.len(), totals.files);

        let titles = self.index.postings(Field::Title, &term.text);
        let title_weight = term.weight * (idf(titles.len(), totals.files) * file_idf).sqrt();
        if !term.postings.is_empty() || !titles.is_empty() {
            self.max_title += title_weight;
            *self.term_weights.entry(term.text.clone()).or_default() += term.passage_weight;
        }
        for title in titles {
            self.files.entry(title.file).or_default().title += title_weight;
        }

        for postings in by_file {
            let file = self.index.file(postings[0].file);
            let scores = self.scores_of(postings[0].file);
            for posting in postings {
                let length = file.passages[posting.passage as usize].length;
                let score = &mut scores.passages[posting.passage as usize];
                score.bm25 +=
                    term.passage_weight * term_frequency(posting.count, length, average_passage);
                score.coverage += term.passage_weight;
            }
            let count = postings.iter().map(|posting| posting.count).sum();
            scores.whole +=
                term.weight * file_idf * term_frequency(count, file.length, average_file);
        }

        for named in self.index.postings(Field::Name, &term.text) {
            let scores = self.scores_of(named.file);
            scores.passages[named.passage as usize].bm25 += NAME_WEIGHT * term.passage_weight;
        }
    }

    fn scores_of(&mut self, file: u32) -> &mut FileScores {
        let passage_count = self.index.file(file).passages.len();
        let scores = self.files.entry(file).or_default();
        scores
            .passages
            .resize(passage_count, PassageScore::default());
        scores
    }
}
