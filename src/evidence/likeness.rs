//! Finds the passage that a misquote means, or that has taken the place of one that is gone.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::extract::Version;
use crate::base::words;
use crate::page::sentences;

const LONGEST_PASSAGE: usize = 2_000;
/// Having a wanted word counts this many times as much as having no other.
const RECALL_WEIGHT: f64 = 20.0;
/// Among passages that are alike enough, the weight of words that are the same to the letter.
const SPELLING_WEIGHT: f64 = 0.5;
/// A passage with less in common would mislead.
pub const AKIN: f64 = 0.22;
/// One with this much is the same passage, edited.
pub const EDITED: f64 = 0.6;
/// Code is akin if this share of its lines is the same, or one line that is too long to be so by chance.
const LEAST_SAME_LINES: f32 = 0.5;
const TELLING_LINE: usize = 45;

/// Each term, and each pair of adjacent ones.
fn features(text: &str) -> FxHashSet<String> {
    let terms = words::terms(&text[..text.floor_char_boundary(LONGEST_PASSAGE)], false);
    let terms: Vec<&str> = terms.split_whitespace().collect();
    terms
        .windows(1)
        .chain(terms.windows(2))
        .map(|it| it.join(" "))
        .collect()
}

/// The statement, sentence or line in `spans` that is most like `words`, and at `least` that much.
pub fn most_like(
    version: &Version,
    words: &str,
    spans: &[Range<usize>],
    least: f64,
) -> Option<Range<usize>> {
    let (text, wanted) = (&*version.text, features(words));
    let likeness = |passage: &str| {
        let own = features(passage);
        let shared = own.intersection(&wanted).count() as f64;
        (1.0 + RECALL_WEIGHT) * shared
            / (RECALL_WEIGHT * wanted.len() as f64 + own.len() as f64).max(1.0)
    };
    let span_of = |part: &str| {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        start..start + part.len()
    };
    let mut units: Vec<Range<usize>> = text.lines().map(span_of).collect();
    if version.is_prose {
        let paragraphs = text.split("\n\n").flat_map(|it| it.split("\n|"));
        units
            .extend(paragraphs.flat_map(|it| sentences(it).into_iter().map(|at| span_of(&it[at]))));
    }
    units.extend(
        version
            .structure()
            .into_iter()
            .flat_map(|it| it.statements.iter().cloned()),
    );
    let is_inside = |it: &Range<usize>| {
        spans
            .iter()
            .any(|span| span.start < it.end && it.end <= span.end)
    };
    let units = units
        .into_iter()
        .filter(|it| it.len() < LONGEST_PASSAGE && is_inside(it));
    let scored = units.filter_map(|it| Some((likeness(text.get(it.clone())?), it)));
    // Terms do not tell `BLOOM` from `BLOOM-2`, which decides between the rows of a table.
    let spelt: FxHashSet<&str> = words.split_whitespace().collect();
    let same_spelling = |span: &Range<usize>| {
        let own: FxHashSet<&str> = text[span.clone()].split_whitespace().collect();
        own.intersection(&spelt).count() as f64 / spelt.len().max(1) as f64
    };
    let alike = scored.filter(|(likeness, _)| *likeness >= least);
    let alike =
        alike.map(|(likeness, span)| (likeness + SPELLING_WEIGHT * same_spelling(&span), span));
    alike
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.start.cmp(&a.1.start)))
        .map(|(_, span)| span)
}

/// The share of lines that two pieces of code have in common, whatever their indent. `None` if they are not akin.
pub fn of_code(was: &str, now: &str) -> Option<f32> {
    let [was, now] = [was, now].map(|code| code.lines().map(str::trim).collect::<Vec<_>>());
    let telling: FxHashSet<&&str> = was.iter().filter(|it| it.len() >= TELLING_LINE).collect();
    let share = similar::TextDiff::from_slices(&was, &now).ratio();
    (share >= LEAST_SAME_LINES || now.iter().any(|it| telling.contains(&it))).then_some(share)
}
