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
/// The same for prose after the first few passages of it. The line that names its file quotes its best sentence.
const MIN_PROBABILITY_SHARE_OF_MORE_PROSE: f64 = 0.2;
const FIRST_PASSAGES_OF_PROSE: usize = 5;
/// What a passage costs beyond its lines: a heading, and the reader's attention.
const OVERHEAD_LINES: u32 = 12;
/// Of a longer passage, no more than about this many lines are shown.
const MAX_SHOWN_LINES: u32 = 120;
const HEADING_TOKENS: usize = 5;
/// Hardly any code costs less, with its numbers.
const MIN_TOKENS_PER_LINE: usize = 6;
/// Bounds the work when little fits.
const MAX_TRIES: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Size {
    /// It keeps its comments, and is cut to fit. Any other passage makes way for a shorter one.
    Leading,
    Usual,
    Aside,
}

pub(super) struct Selection<'t, 'r, 'a> {
    renderer: &'t Renderer<'r, 'a>,
    pub shown: Vec<Shown<'r, 'a>>,
    /// What is worth showing if there is room, with the likeliest for its length first.
    wanted: Vec<&'r RankedPassage<'a>>,
    room: usize,
}

impl<'t, 'r, 'a> Selection<'t, 'r, 'a> {
    /// The passages of `files` to show within `room` tokens. The leading ones come first whatever they cost.
    pub fn new(renderer: &'t Renderer<'r, 'a>, files: &[&RelPath], room: usize) -> Self {
        let mut all: Vec<&RankedPassage> = renderer.ranking.passages.iter().collect();
        all.retain(|it| files.contains(&it.path) && it.standing != Standing::Padding);
        let mut selection = Self {
            renderer,
            shown: Vec::new(),
            wanted: Vec::new(),
            room,
        };
        selection.add_leading(&all, files.first().copied());
        if let Some(docs) = selection.bearing_docs(&all) {
            selection.add(docs, Size::Aside);
        }
        selection.wanted = selection.by_value(all);
        selection.fill(selection.room);
        selection
    }

    /// Adds more, within `room` tokens.
    pub fn fill(&mut self, room: usize) {
        self.room = room;
        for passage in self.wanted.clone() {
            self.add(passage, Size::Usual);
        }
    }

    fn add_leading(&mut self, all: &[&'r RankedPassage<'a>], best_file: Option<&RelPath>) {
        let pinned = all.iter().filter(|it| it.standing == Standing::Pinned);
        // The best file is always shown, even if another has the best passage.
        let of_best_file = all.iter().find(|it| Some(it.path) == best_file);
        let best = all.iter().take(MAX_LEADING);
        let likely = best.filter(|it| it.score.probability() >= LEADING_PROBABILITY);
        for passage in pinned.chain(of_best_file).chain(all.first()).chain(likely) {
            self.add(passage, Size::Leading);
        }
    }

    /// `all` are sorted by their scores.
    fn by_value(&self, all: Vec<&'r RankedPassage<'a>>) -> Vec<&'r RankedPassage<'a>> {
        let probabilities = all.iter().map(|passage| passage.score.probability());
        let best = probabilities.fold(0.0, f64::max);
        let mut valued = Vec::new();
        let mut prose_count = 0;
        for passage in all {
            let is_prose = passage.definition.is_none() && self.is_prose(passage);
            prose_count += usize::from(is_prose);
            let least_share = if passage.is_further_callee {
                0.0
            } else if is_prose && prose_count > FIRST_PASSAGES_OF_PROSE {
                MIN_PROBABILITY_SHARE_OF_MORE_PROSE
            } else if passage.coverage > 0.0 {
                MIN_PROBABILITY_SHARE
            } else {
                MIN_PROBABILITY_SHARE_WITHOUT_WORDS
            };
            let probability = passage.score.probability();
            if probability >= best * least_share {
                let lines = passage.shown_lines.min(MAX_SHOWN_LINES) + OVERHEAD_LINES;
                valued.push((probability / f64::from(lines), passage));
            }
        }
        valued.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        valued.truncate(MAX_TRIES);
        valued.into_iter().map(|(_, passage)| passage).collect()
    }

    fn is_prose(&self, passage: &RankedPassage) -> bool {
        matches!(self.role(passage), Role::Docs | Role::Document)
    }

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
        // Making a text is slow, so none is made that is sure not to fit.
        let least_cost = passage.shown_lines as usize * MIN_TOKENS_PER_LINE;
        if size == Size::Usual && least_cost.min(allowance / 2) > self.room {
            return;
        }
        // A reader who needs the part that was cut makes another call, so a little over is better whole.
        let mut stretched = (allowance * 3 / 2).min(self.room * 3 / 4).max(allowance);
        if passage.definition.is_some() && least_cost > stretched {
            stretched = allowance;
        }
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
        if self.shown.iter().any(|shown| self.is_prose(shown.passage)) {
            return None;
        }
        let mut all = passages.iter().copied();
        all.find(|passage| self.is_prose(passage) && passage.coverage >= MIN_DOCS_COVERAGE)
    }
}
