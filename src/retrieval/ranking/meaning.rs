//! Fuses the embedding model's opinion of pages and documents with the ranking by words.

use std::sync::Arc;

use super::Context;
use super::candidates::Candidate;
use super::coverage::Coverage;
use super::model::{max, ratio};
use crate::base::{Lines, RelPath};
use crate::model::Role;
use crate::search::Nearness;
use crate::search::bm25::{FileScores, TermSet};

/// So many of the closest files are candidates, whatever words they have.
const MAX_CLOSEST: usize = 30;
/// Texts on other subjects come about this close by chance.
const BY_CHANCE: f64 = 0.2;
/// A share of the question.
const FEW_WORDS: f64 = 0.5;
const MAX_EMPHASIS: f64 = 4.0;
/// The confidence that each further step of closeness gives, and the most that it can.
const CONFIDENCE_SLOPE: f64 = 2.0;
const MAX_CONFIDENCE: f64 = 0.9;

pub(super) struct Meaning {
    nearness: Arc<Nearness>,
    /// The closest files, with no scores if they have no word of the question.
    pub closest: Vec<FileScores>,
    /// The closeness of the first.
    best: f64,
    /// Of the question's own words, those that the project lacks included.
    words: Coverage,
    /// The largest share of them that a file has.
    found: f64,
}

impl Meaning {
    pub fn of(context: &Context) -> Option<Self> {
        let Context { search, bm25, .. } = context;
        let nearness = (search.nearness)()?;
        let mut files: Vec<(f64, &RelPath)> = nearness
            .files
            .iter()
            .map(|(path, chunks)| (closest_of(chunks), path))
            .filter(|&(closeness, path)| closeness > BY_CHANCE && search.allows(path))
            .collect();
        files.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        files.truncate(MAX_CLOSEST);

        let scores_of = |number: u32| {
            let without_words = FileScores {
                number,
                role: Role::Document,
                best_passage: 0.0,
                whole: 0.0,
                terms: TermSet::default(),
                title_terms: TermSet::default(),
            };
            *bm25.file(search.index, number).unwrap_or(&without_words)
        };
        let numbers = files
            .iter()
            .filter_map(|(_, path)| search.index.number(path));
        let closest = numbers.map(scores_of).collect();
        let best = files.first().map_or(BY_CHANCE, |(closeness, _)| *closeness);
        let words = Coverage::of_wording(context.question.words(), bm25, search.index);
        Some(Self {
            found: max(bm25.files().map(|file| words.share(file.terms))),
            words,
            nearness,
            closest,
            best,
        })
    }

    /// Whether the question is put in other words than the project's, or in another language. What
    /// words it shares are then there by chance, however well they score.
    pub fn is_main_guide(&self) -> bool {
        self.best > BY_CHANCE && self.found < FEW_WORDS
    }

    /// Whether these are too few of the question's words to tell which lines of a passage to show.
    pub fn are_few(&self, terms: TermSet) -> bool {
        self.words.share(terms) < FEW_WORDS
    }

    /// What its weights are multiplied by: more as fewer words are found.
    pub fn emphasis(&self) -> f64 {
        1.0 + (MAX_EMPHASIS - 1.0) * (1.0 - self.found / FEW_WORDS).max(0.0)
    }

    /// That the project has what was asked about.
    pub fn confidence(&self) -> f64 {
        ((self.best - BY_CHANCE) * CONFIDENCE_SLOPE).min(MAX_CONFIDENCE)
    }

    /// The chunks on some lines of a file, closest first, without those that may be close by chance.
    pub fn close_chunks(&self, path: &RelPath, lines: Lines) -> Vec<(Lines, f64)> {
        let all = self.nearness.files.get(path).into_iter().flatten().copied();
        let mut chunks: Vec<(Lines, f64)> = all
            .filter(|&(chunk, closeness)| chunk.overlaps(lines) && closeness > BY_CHANCE)
            .collect();
        chunks.sort_by(|a, b| b.1.total_cmp(&a.1));
        chunks
    }

    /// From 0 to 1: how some lines of a file compare with the closest of all.
    pub fn share_within(&self, path: &RelPath, lines: Lines) -> f64 {
        let closest = self.close_chunks(path, lines).first().copied();
        closest.map_or(0.0, |(_, it)| ratio(it - BY_CHANCE, self.best - BY_CHANCE))
    }
}

fn closest_of(chunks: &[(Lines, f64)]) -> f64 {
    max(chunks.iter().map(|(_, closeness)| *closeness))
}

/// Adds each file's closeness to its score, as `feature`.
///
/// Code has no closeness. So that pages do not gain on it for that alone, the closest only keeps its
/// score where the question's words are found, and gains as far as they are not.
pub(super) fn add_to_files(context: &Context, feature: &'static str, files: &mut [Candidate]) {
    let Some(meaning) = &context.meaning else {
        return;
    };
    let search = context.search;
    let even = BY_CHANCE + meaning.found * (meaning.best - BY_CHANCE);
    for file in files.iter_mut().filter(|it| it.role() == Role::Document) {
        // A file that is not embedded yet counts as half as close as the closest.
        let chunks = meaning.nearness.files.get(file.path);
        let halfway = f64::midpoint(BY_CHANCE, meaning.best);
        let closeness = chunks.map_or(halfway, |chunks| closest_of(chunks).max(BY_CHANCE));
        let features = [(feature, (closeness - even) * meaning.emphasis())];
        search.weights.meaning.add(&mut file.score, 0.0, features);
    }
}
