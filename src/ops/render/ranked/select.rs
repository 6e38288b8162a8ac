//! Which passages fill the budget.

use super::passage::{Shown, Texts};
use crate::base::{RelPath, tokens};
use crate::model::Role;
use crate::retrieval::ranking::RankedPassage;

/// This many of the likeliest passages come first whatever they cost, and keep their comments.
const LEADING_PASSAGES: usize = 2;
/// The most tokens for one passage of code, and of prose. A leading one may have twice as many.
const CODE_ALLOWANCE: usize = 450;
const PROSE_ALLOWANCE: usize = 220;
/// For docs that bear on an answer made of code.
const DOCS_ALLOWANCE: usize = 120;
const MIN_DOCS_COVERAGE: f64 = 0.6;
/// With less room, a passage is too short to be of use.
const MIN_ALLOWANCE: usize = 30;
/// A passage with less than this share of the best one's probability is left out, even if there is room.
const MIN_PROBABILITY_SHARE: f64 = 0.03;
/// The length, in terms, that a passage is taken to have beyond its own, for its heading and for the reader's time.
const OVERHEAD_TERMS: f64 = 4.0;
/// What a heading inside a file costs.
const HEADING_TOKENS: usize = 6;
/// Bounds the work when little fits.
const MAX_TRIES: usize = 80;

/// The passages of `files` to show within `room` tokens, the best first.
pub(super) fn passages<'r, 'a>(
    texts: &Texts<'r, 'a>,
    files: &[&RelPath],
    room: usize,
) -> Vec<Shown<'r, 'a>> {
    let mut all: Vec<&RankedPassage> = texts.ranking.passages.iter().collect();
    all.retain(|passage| files.contains(&passage.path));
    let mut selection = Selection {
        texts,
        shown: Vec::new(),
        room,
    };

    // A file that leads by its tier is shown whatever its passages score.
    let first_file = texts.ranking.files.first().filter(|file| file.leads());
    if let Some(passage) = all
        .iter()
        .find(|passage| first_file.is_some_and(|file| file.path == passage.path))
    {
        selection.add(passage, true, usize::MAX);
    }
    // What is pinned is certain, and would make all else look unlikely.
    let best = all
        .iter()
        .map(|passage| passage.score.probability())
        .zip(&all)
        .filter(|(_, passage)| !passage.is_pinned())
        .map(|(probability, _)| probability)
        .fold(0.0, f64::max);
    let is_likely = |passage: &RankedPassage| {
        passage.probability >= best * MIN_PROBABILITY_SHARE * knob("FLOOR", 1.0)
    };
    for (rank, passage) in all.iter().enumerate() {
        if is_likely(passage)
            && (rank < knob("LEAD", LEADING_PASSAGES as f64) as usize || passage.is_pinned())
        {
            selection.add(passage, true, usize::MAX);
        }
    }
    if let Some(docs) = selection.bearing_docs(&all) {
        selection.add(docs, false, DOCS_ALLOWANCE);
    }
    all.retain(|passage| is_likely(passage));
    let value = |passage: &RankedPassage| {
        passage.probability
            / (f64::from(passage.shown_lines.min(knob("MAXLEN", 45.0) as u32))
                + OVERHEAD_TERMS * knob("OVER", 1.0))
            .powf(knob("ALPHA", 1.0))
    };
    all.sort_by(|a, b| value(b).total_cmp(&value(a)));
    for passage in all.iter().take(MAX_TRIES) {
        selection.add(passage, false, usize::MAX);
    }
    selection.shown
}

fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name)
        .ok()
        .and_then(|it| it.parse().ok())
        .unwrap_or(default)
}

struct Selection<'t, 'r, 'a> {
    texts: &'t Texts<'r, 'a>,
    shown: Vec<Shown<'r, 'a>>,
    room: usize,
}

impl<'r, 'a> Selection<'_, 'r, 'a> {
    fn role(&self, passage: &RankedPassage) -> Role {
        let source = self.texts.wiki.project.source(passage.path.as_str());
        source.map_or(Role::Document, |source| source.role)
    }

    /// Adds as much of a passage as its kind and `max_tokens` allow, if that fits.
    fn add(&mut self, passage: &'r RankedPassage<'a>, is_leading: bool, max_tokens: usize) {
        let overlaps = |shown: &Shown| {
            shown.passage.path == passage.path && shown.passage.lines.overlaps(passage.lines)
        };
        if self.room < MIN_ALLOWANCE || self.shown.iter().any(overlaps) {
            return;
        }
        let mut allowance = match self.role(passage) {
            Role::Docs | Role::Document | Role::Other => PROSE_ALLOWANCE,
            Role::Code | Role::Test | Role::Example => {
                (CODE_ALLOWANCE as f64 * knob("ALLOW", 1.0)) as usize
            }
        };
        if is_leading {
            // It is cut to fit. Any other passage makes way for a shorter one.
            allowance = ((allowance as f64 * knob("LEADX", 2.0)) as usize).min(self.room * 3 / 4);
        }
        let Some(shown) = self
            .texts
            .show(passage, allowance.min(max_tokens), is_leading)
        else {
            return;
        };
        if let Some(room) = self
            .room
            .checked_sub(tokens::estimate(&shown.text) + HEADING_TOKENS)
        {
            self.room = room;
            self.shown.push(shown);
        }
    }

    /// The best section of the docs, if it says much of the question and no prose is shown yet.
    fn bearing_docs(&self, passages: &[&'r RankedPassage<'a>]) -> Option<&'r RankedPassage<'a>> {
        let is_docs =
            |passage: &RankedPassage| matches!(self.role(passage), Role::Docs | Role::Document);
        if self.shown.iter().any(|shown| is_docs(shown.passage)) {
            return None;
        }
        passages
            .iter()
            .find(|passage| {
                is_docs(passage) && passage.coverage >= MIN_DOCS_COVERAGE * knob("DOCS", 1.0)
            })
            .copied()
    }
}
