//! The files that BM25 finds.

use super::Ranked;
use super::weights::WEIGHTS;
use crate::base::RelPath;
use crate::search::Index;
use crate::search::bm25::{FileScores, Scores};

/// Only this many files get the signals that are dear to compute.
const SHORTLIST: usize = 150;

/// The files that `accepts`, by the signals of their text alone.
pub fn ranked(scores: &Scores, index: &Index, accepts: &dyn Fn(&RelPath) -> f64) -> Vec<Ranked> {
    let best = |signals: &FileScores| {
        let mut top = [(0.0, 0); 4];
        for (at, score) in signals.passages.iter().map(|it| it.bm25).enumerate() {
            if let Some(place) = top.iter().position(|(known, _)| score > *known) {
                top[place..].rotate_right(1);
                top[place] = (score, at);
            }
        }
        top
    };
    let all: Vec<_> = scores
        .files
        .iter()
        .map(|(&number, signals)| (index.file(number), signals))
        .map(|(file, signals)| (accepts(file.path), best(signals), file, signals))
        .filter(|(share, ..)| *share > 0.0)
        .collect();
    let (top_passage, top_file) = all.iter().fold(
        (f64::MIN_POSITIVE, f64::MIN_POSITIVE),
        |(passage, file), (share, top, _, signals)| {
            (
                passage.max(top[0].0 * share),
                file.max(signals.whole * share),
            )
        },
    );
    let whole = all
        .iter()
        .flat_map(|(_, top, _, signals)| signals.passages.get(top[0].1).map(|it| it.coverage))
        .fold(f64::MIN_POSITIVE, |most, it| it.max(most));
    let scored = all.into_iter().map(|(share, top, file, signals)| {
        let further = top[1..].iter().map(|(score, _)| score).sum::<f64>() / 3.0;
        let coverage = signals
            .passages
            .get(top[0].1)
            .map(|it| it.coverage)
            .map_or(0.0, |covered| covered / whole);
        let title_share = signals.title / scores.max_title.max(f64::MIN_POSITIVE);
        let score = (top[0].0 + WEIGHTS.further_passages * further) / top_passage
            + WEIGHTS.file * signals.whole / top_file
            + WEIGHTS.title * title_share.sqrt()
            + WEIGHTS.coverage * coverage;
        (score * share, top, file, title_share)
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.2.path.cmp(b.2.path)));
    let hit =
        |(score, top, file, title_share): (f64, [(f64, usize); 4], crate::search::File, f64)| {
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
