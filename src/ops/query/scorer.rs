//! BM25 over passages, files and titles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::question::Question;
use super::rank::Ranked;
use super::weights::WEIGHTS;
use crate::base::RelPath;

use crate::search::{Field, Index};

/// Of a long report, only the most telling terms are looked up.
const MOST_TERMS: usize = 80;
/// Only this many files get the signals that are dear to compute.
const SHORTLIST: usize = 150;

#[derive(Default)]
struct Signals {
    passages: Vec<f64>,
    /// For each passage, the worth of the terms that it has at all.
    covered: Vec<f64>,
    file: f64,
    title: f64,
}

pub fn rarity(holders: usize, all: usize) -> f64 {
    (1.0 + (all as f64 - holders as f64 + 0.5) / (holders as f64 + 0.5)).ln()
}

fn saturated(count: u32, length: u32, average: f64, b: f64) -> f64 {
    f64::from(count) * (WEIGHTS.k1 + 1.0)
        / (f64::from(count) + WEIGHTS.k1 * (1.0 - b + b * f64::from(length) / average))
}

pub struct Scorer<'a> {
    index: &'a Index,
    files: FxHashMap<u32, Signals>,
    pub worth: FxHashMap<String, f64>,
    /// The title score of a file whose title had every term.
    whole_title: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(index: &'a Index, question: &Question) -> Self {
        let (files, worth) = Default::default();
        let mut scorer = Self {
            index,
            files,
            worth,
            whole_title: 0.0,
        };
        scorer.add(question.terms.clone().into_iter());
        scorer
    }

    /// Adds terms that reorder what the question found, and find nothing of their own.
    pub fn refine(&mut self, terms: Vec<(String, f64)>) {
        let matched: FxHashSet<u32> = self.files.keys().copied().collect();
        self.add(terms.into_iter());
        self.files.retain(|file, _| matched.contains(file));
    }

    fn add(&mut self, terms: impl Iterator<Item = (String, f64)>) {
        let (index, totals) = (self.index, self.index.totals);
        let mut found: Vec<_> = terms
            .map(|(term, weight)| (index.postings(Field::Text, &term), term, weight))
            .collect();
        found.sort_by(|a, b| {
            (b.2 * rarity(b.0.len(), totals.passages) * f64::from(!b.0.is_empty()))
                .total_cmp(&(a.2 * rarity(a.0.len(), totals.passages) * f64::from(!a.0.is_empty())))
        });
        let (passage_length, file_length) = (
            totals.terms as f64 / totals.passages.max(1) as f64,
            totals.terms as f64 / totals.files.max(1) as f64,
        );
        for (postings, term, weight) in found.into_iter().take(MOST_TERMS) {
            let titles = index.postings(Field::Title, &term);
            let by_file: Vec<_> = postings.chunk_by(|a, b| a.file == b.file).collect();
            let (in_passage, in_file) = (
                weight * rarity(postings.len(), totals.passages),
                weight * rarity(by_file.len(), totals.files),
            );
            let in_title = weight
                * (rarity(titles.len(), totals.files) * rarity(by_file.len(), totals.files)).sqrt();
            if !postings.is_empty() || !titles.is_empty() {
                self.whole_title += in_title;
                *self.worth.entry(term.clone()).or_default() += in_passage;
            }
            titles
                .iter()
                .for_each(|it| self.files.entry(it.file).or_default().title += in_title);
            for own in by_file {
                let (file, signals) = (
                    index.file(own[0].file),
                    self.files.entry(own[0].file).or_default(),
                );
                signals.passages.resize(file.passages.len(), 0.0);
                own.iter().for_each(|it| {
                    signals.passages[it.passage as usize] += in_passage
                        * saturated(
                            it.count,
                            file.passages[it.passage as usize].length,
                            passage_length,
                            WEIGHTS.passage_b,
                        )
                });
                signals.covered.resize(file.passages.len(), 0.0);
                own.iter()
                    .for_each(|it| signals.covered[it.passage as usize] += in_passage);
                signals.file += in_file
                    * saturated(
                        own.iter().map(|it| it.count).sum(),
                        file.length,
                        file_length,
                        WEIGHTS.file_b,
                    );
            }
            for named in index.postings(Field::Name, &term) {
                let signals = self.files.entry(named.file).or_default();
                signals
                    .passages
                    .resize(index.file(named.file).passages.len(), 0.0);
                signals.passages[named.passage as usize] += WEIGHTS.name * in_passage;
            }
        }
    }

    /// The files that `accepts`, by the signals of their text alone.
    pub fn ranked(&self, accepts: &dyn Fn(&RelPath) -> f64) -> Vec<Ranked> {
        let best = |signals: &Signals| {
            let mut top = [(0.0, 0); 4];
            for (at, &score) in signals.passages.iter().enumerate() {
                if let Some(place) = top.iter().position(|(known, _)| score > *known) {
                    top[place..].rotate_right(1);
                    top[place] = (score, at);
                }
            }
            top
        };
        let all: Vec<_> = self
            .files
            .iter()
            .map(|(&number, signals)| (self.index.file(number), signals))
            .map(|(file, signals)| (accepts(file.path), best(signals), file, signals))
            .filter(|(share, ..)| *share > 0.0)
            .collect();
        let (top_passage, top_file) = all.iter().fold(
            (f64::MIN_POSITIVE, f64::MIN_POSITIVE),
            |(passage, file), (share, top, _, signals)| {
                (
                    passage.max(top[0].0 * share),
                    file.max(signals.file * share),
                )
            },
        );
        let whole = all
            .iter()
            .flat_map(|(_, top, _, signals)| signals.covered.get(top[0].1))
            .fold(f64::MIN_POSITIVE, |most, it| it.max(most));
        let scored = all.into_iter().map(|(share, top, file, signals)| {
            let further = top[1..].iter().map(|(score, _)| score).sum::<f64>() / 3.0;
            let coverage = signals
                .covered
                .get(top[0].1)
                .map_or(0.0, |covered| covered / whole);
            let title_share = signals.title / self.whole_title.max(f64::MIN_POSITIVE);
            let score = (top[0].0 + WEIGHTS.further_passages * further) / top_passage
                + WEIGHTS.file * signals.file / top_file
                + WEIGHTS.title * title_share.sqrt()
                + WEIGHTS.coverage * coverage;
            (score * share, top, file, title_share)
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.2.path.cmp(b.2.path)));
        let hit = |(score, top, file, title_share): (
            f64,
            [(f64, usize); 4],
            crate::search::File,
            f64,
        )| {
            let passages = top
                .iter()
                .enumerate()
                .filter(|(place, it)| *place == 0 || it.0 > top[0].0 * 0.6)
                .filter_map(|(_, it)| file.passages.get(it.1));
            Ranked {
                title_share,
                ..Ranked::new(
                    file.path,
                    score,
                    passages.map(|it| (it.lines, it.definition)).collect(),
                )
            }
        };
        scored.into_iter().take(SHORTLIST).map(hit).collect()
    }
}
