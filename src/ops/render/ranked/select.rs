//! Which passages fill the budget.

use super::passage::{Renderer, Shown};
use crate::base::{RelPath, tokens};
use crate::model::Role;
use crate::retrieval::ranking::{RankedPassage, Standing};

/// The most tokens for one passage of code, and of prose. A leading one may have twice as many.
const CODE_ALLOWANCE: usize = 420;
const PROSE_ALLOWANCE: usize = 220;
/// Beside the best passage, the next few lead too if they are this likely.
const MAX_LEADING: usize = 3;
const LEADING_PROBABILITY: f64 = 0.35;
/// For docs that bear on an answer made of code.
const DOCS_ALLOWANCE: usize = 120;
const MIN_DOCS_COVERAGE: f64 = 0.6;
/// With less room, a passage is too short to be of use.
const MIN_ALLOWANCE: usize = 30;
/// A passage with less than this share of the best one's probability is left out, even if there is room.
const MIN_PROBABILITY_SHARE: f64 = 0.015;
/// The same for one that has no word of the question.
const MIN_PROBABILITY_SHARE_WITHOUT_WORDS: f64 = 0.06;
/// What a passage costs beyond its lines: a heading, and the reader's attention.
const OVERHEAD_LINES: u32 = 6;
/// Of a longer passage, no more than about this many lines are shown.
const MAX_SHOWN_LINES: u32 = 120;
const HEADING_TOKENS: usize = 5;
/// Bounds the work when little fits.
const MAX_TRIES: usize = 80;

/// The passages of `files` to show within `room` tokens. The leading ones come first whatever they cost, and
/// then those that are likeliest for their length.
pub(super) fn passages<'r, 'a>(
    renderer: &Renderer<'r, 'a>,
    files: &[&RelPath],
    room: usize,
) -> Vec<Shown<'r, 'a>> {
    let ranking = renderer.ranking;
    let mut all: Vec<&RankedPassage> = ranking
        .passages
        .iter()
        .filter(|passage| files.contains(&passage.path) && passage.standing != Standing::Padding)
        .collect();
    let mut selection = Selection {
        renderer,
        shown: Vec::new(),
        room,
    };

    for passage in all
        .iter()
        .filter(|passage| passage.standing == Standing::Pinned)
    {
        selection.add(passage, Size::Leading);
    }
    // The best file is always shown, even if another has the best passage.
    let of_best_file = all
        .iter()
        .find(|passage| files.first() == Some(&passage.path));
    for passage in of_best_file.into_iter().chain(all.first()) {
        selection.add(passage, Size::Leading);
    }
    for passage in all
        .iter()
        .take(MAX_LEADING)
        .filter(|passage| passage.score.probability() >= LEADING_PROBABILITY)
    {
        selection.add(passage, Size::Leading);
    }
    if let Some(docs) = selection.bearing_docs(&all) {
        selection.add(docs, Size::Aside);
    }

    let best = all
        .iter()
        .map(|passage| passage.score.probability())
        .fold(0.0, f64::max);
    all.retain(|passage| {
        let share = if passage.coverage > 0.0 {
            MIN_PROBABILITY_SHARE
        } else {
            MIN_PROBABILITY_SHARE_WITHOUT_WORDS
        };
        passage.score.probability() >= best * share
    });
    let value = |passage: &RankedPassage| {
        passage.score.probability()
            / f64::from(passage.shown_lines.min(MAX_SHOWN_LINES) + OVERHEAD_LINES)
    };
    all.sort_by(|a, b| value(b).total_cmp(&value(a)));
    for passage in all.iter().take(MAX_TRIES) {
        selection.add(passage, Size::Usual);
    }
    selection.shown
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    /// It keeps its comments, and is cut to fit. Any other passage makes way for a shorter one.
    Leading,
    Usual,
    Aside,
}

struct Selection<'t, 'r, 'a> {
    renderer: &'t Renderer<'r, 'a>,
    shown: Vec<Shown<'r, 'a>>,
    room: usize,
}

impl<'r, 'a> Selection<'_, 'r, 'a> {
    fn role(&self, passage: &RankedPassage) -> Role {
        let source = self.renderer.wiki.project.source(passage.path.as_str());
        source.map_or(Role::Document, |source| source.role)
    }

    /// Adds as much of a passage as its kind and size allow, if that fits.
    fn add(&mut self, passage: &'r RankedPassage<'a>, size: Size) {
        let overlaps = |shown: &Shown| {
            shown.passage.path == passage.path && shown.passage.lines.overlaps(passage.lines)
        };
        if self.room < MIN_ALLOWANCE || self.shown.iter().any(overlaps) {
            return;
        }
        let usual = match self.role(passage) {
            Role::Docs | Role::Document | Role::Other => PROSE_ALLOWANCE,
            Role::Code | Role::Test | Role::Example | Role::Generated | Role::Vendored => {
                CODE_ALLOWANCE
            }
        };
        let allowance = match size {
            Size::Leading => (usual * 2).min(self.room * 3 / 4),
            Size::Usual => usual,
            Size::Aside => DOCS_ALLOWANCE,
        };
        // A reader who needs the part that was cut makes another call, so a little over is better whole.
        let stretched = (allowance * 3 / 2).min(self.room * 3 / 4).max(allowance);
        let show = |allowance| {
            self.renderer
                .show(passage, allowance, size == Size::Leading)
        };
        let shown = match show(stretched) {
            Some(shown) if shown.is_cut && stretched > allowance => show(allowance),
            whole => whole,
        };
        let Some(shown) = shown else {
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
            .find(|passage| is_docs(passage) && passage.coverage >= MIN_DOCS_COVERAGE)
            .copied()
    }
}
