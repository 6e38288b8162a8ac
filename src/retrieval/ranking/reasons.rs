//! For "why" and "what breaks if": the comments, paragraphs and error messages that explain.
//!
//! A reason is a few lines somewhere in a long passage, which BM25 over passages puts behind a short namesake.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Ranked;
use super::weights::REASONS;
use crate::analysis::Wiki;
use crate::base::text::pattern;
use crate::base::{Lines, words};
use crate::model::{Role, Source};
use crate::retrieval::question::{Explanation, Question};
use crate::search::chunks::{self, Chunk, ChunkKind};

/// Only this many hits are read.
const READ_HITS: usize = 20;
const MOST_OF_A_FILE: usize = 3;
const PARAGRAPH_BYTES: usize = 480;
/// The pieces on each side of a remark that say what it is about.
const NEIGHBOURS: usize = 3;
/// In paragraphs.
const LONGEST_COMMENT: usize = 100;

/// "To save a copy, we …"
static PURPOSE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\. )to [^.,]{3,80}, "));

const CAUSES: &[&str] = &[
    "because",
    "since ",
    "so that",
    ", so ",
    "otherwise",
    "avoid",
    "prevent",
    "ensure",
    "in order to",
    "reason",
    "due to",
    "would ",
    "needed",
    "necessary",
    "required",
    "to allow",
    "this allows",
    "this way",
    "to make",
];
const FAILURES: &[&str] = &[
    "panic",
    "raise",
    "throw",
    "error",
    "fail",
    "assert",
    "warn",
    "deadlock",
    "otherwise",
    "must ",
    "cannot",
    "will ",
    "would ",
];

pub struct Reason {
    pub piece: Chunk,
    /// The line of code that a comment stands above, or that a message stands under.
    pub subject: Option<Chunk>,
    /// The index of the definition that it is about.
    pub owner: Option<u32>,
    score: f64,
}

/// Gives the first `hits`, which are sorted, their reasons, and lowers the sources that have no good one.
pub fn find(wiki: &Wiki, question: &Question, worth: &FxHashMap<String, f64>, hits: &mut [Ranked]) {
    let Some((explanation, top)) = question.explanation.zip(hits.first().map(|it| it.score)) else {
        return;
    };
    let asked: Vec<(&str, f64)> = question
        .stems
        .iter()
        .filter_map(|it| Some((it.as_str(), *worth.get(it)?)))
        .collect();
    for hit in hits.iter_mut().take(READ_HITS) {
        let Some(source) = wiki.project.source(hit.path.as_str()) else {
            continue;
        };
        hit.reasons = wiki
            .project
            .text(source)
            .map(|text| Reading::new(source, &text, &asked).reasons(explanation))
            .unwrap_or_default();
        hit.reasons
            .iter_mut()
            .for_each(|it| it.score *= (hit.score / top).powf(REASONS.file));
    }
    let best = hits
        .iter()
        .flat_map(|it| &it.reasons)
        .fold(f64::MIN_POSITIVE, |best, it| it.score.max(best));
    for hit in hits
        .iter_mut()
        .filter(|it| wiki.project.source(it.path.as_str()).is_some())
    {
        let share = hit.reasons.first().map_or(0.0, |it| it.score / best);
        hit.score = (hit.score * REASONS.without).max(top * share);
        hit.reasons.retain(|it| it.score >= best * REASONS.least);
        hit.passages.splice(
            ..0,
            hit.reasons.first().map(|it| (it.piece.lines, it.owner)),
        );
    }
}

/// A file in pieces, with the terms of the question that each says.
struct Reading<'a> {
    source: &'a Source,
    asked: &'a [(&'a str, f64)],
    pieces: Vec<Chunk>,
    said: Vec<BTreeSet<usize>>,
}

/// The places in `asked` of the terms in a text.
fn said_in(text: &str, asked: &[(&str, f64)]) -> BTreeSet<usize> {
    let terms = words::terms(
        &text[..text.floor_char_boundary(PARAGRAPH_BYTES * 2)],
        false,
    );
    terms
        .split(' ')
        .filter_map(|term| asked.iter().position(|(stem, _)| *stem == term))
        .collect()
}

impl<'a> Reading<'a> {
    fn new(source: &'a Source, text: &str, asked: &'a [(&str, f64)]) -> Self {
        let (whole, is_prose) = (
            Lines::new(1, source.line_count),
            matches!(source.role, Role::Docs | Role::Document),
        );
        let pieces = if is_prose {
            chunks::of_prose(text, whole)
        } else {
            chunks::of_code(text, whole)
        };
        let pieces: Vec<Chunk> = pieces
            .into_iter()
            .flat_map(|it| it.split(PARAGRAPH_BYTES))
            .collect();
        Self {
            source,
            asked,
            said: pieces.iter().map(|it| said_in(&it.text, asked)).collect(),
            pieces,
        }
    }

    /// Best first, and no words twice.
    fn reasons(&self, explanation: Explanation) -> Vec<Reason> {
        let is_near_a_term = |at: usize| self.said_around(at, 1).iter().any(|it| !it.is_empty());
        let remarks = (0..self.pieces.len())
            .filter(|&at| self.pieces[at].kind != ChunkKind::Code && is_near_a_term(at));
        let mut scored: Vec<(f64, usize)> = remarks
            .map(|at| (self.score(at, explanation), at))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = BTreeSet::new();
        let reason = |(score, at): (f64, usize)| Reason {
            piece: self.pieces[at].clone(),
            subject: self.subject(at).cloned(),
            owner: self.owner(at),
            score,
        };
        scored
            .into_iter()
            .filter(|&(_, at)| seen.insert(self.pieces[at].flat()))
            .take(MOST_OF_A_FILE)
            .map(reason)
            .collect()
    }

    fn said_around(&self, at: usize, reach: usize) -> &[BTreeSet<usize>] {
        &self.said[at.saturating_sub(reach)..self.said.len().min(at + reach + 1)]
    }

    fn score(&self, at: usize, explanation: Explanation) -> f64 {
        let (piece, near) = (&self.pieces[at], self.said_around(at, NEIGHBOURS));
        let owner = self
            .owner(at)
            .and_then(|at| self.source.outline()?.definitions.get(at as usize));
        let in_name = said_in(owner.map_or("", |it| &it.qualified), self.asked);
        let in_path = said_in(self.source.path.as_str(), self.asked);
        let presence = |term: &usize| match () {
            _ if self.said[at].contains(term) => 1.0,
            _ if in_name.contains(term) => REASONS.name,
            _ if in_path.contains(term) || near.iter().any(|it| it.contains(term)) => REASONS.near,
            _ => 0.0,
        };
        let worths = || self.asked.iter().map(|(_, worth)| worth);
        let share = worths()
            .enumerate()
            .map(|(term, worth)| worth * presence(&term))
            .sum::<f64>()
            / worths().sum::<f64>();
        let (lowered, cues) = (
            piece.flat().to_lowercase(),
            if explanation == Explanation::Cause {
                CAUSES
            } else {
                FAILURES
            },
        );
        let has_purpose = explanation == Explanation::Cause && PURPOSE.is_match(&lowered);
        let has_cue = has_purpose || cues.iter().any(|cue| lowered.contains(cue));
        let is_in_test = owner.is_some_and(|it| it.is_test) || self.source.role == Role::Test;
        share
            * if has_cue { 1.0 + REASONS.cue } else { 1.0 }
            * if is_in_test { REASONS.test } else { 1.0 }
    }

    /// The index of the definition that a piece stands in, or else right above.
    fn owner(&self, at: usize) -> Option<u32> {
        let (all, line) = (
            &self.source.outline()?.definitions,
            self.pieces[at].lines.first,
        );
        let started = all.partition_point(|it| it.lines.first <= line);
        let outward =
            std::iter::successors(started.checked_sub(1), |&at| Some(all[at].parent? as usize));
        let holder = outward.into_iter().find(|&at| all[at].lines.contains(line));
        // A docstring stands inside what it describes, and any other doc comment above it.
        let has_docstrings = self.source.language().is_some_and(|it| it.has_docstrings());
        let is_body = holder.is_some_and(|at| has_docstrings || all[at].kind.is_callable());
        let code = self.pieces[at..]
            .iter()
            .take(LONGEST_COMMENT)
            .find(|it| it.kind != ChunkKind::Prose);
        let is_above = all
            .get(started)
            .zip(code)
            .is_some_and(|(next, code)| next.lines.first <= code.lines.first);
        if is_above && !is_body {
            Some(started as u32)
        } else {
            holder.map(|at| at as u32)
        }
    }

    fn subject(&self, at: usize) -> Option<&Chunk> {
        let piece = &self.pieces[at];
        let beside = self.pieces.get(if piece.kind == ChunkKind::Message {
            at.checked_sub(1)?
        } else {
            at + 1
        })?;
        let touches = beside.lines.first == piece.lines.last + 1
            || beside.lines.last + 1 == piece.lines.first;
        let around = self
            .source
            .outline()
            .and_then(|it| it.at(beside.lines.first));
        let starts_definition =
            around.is_some_and(|it| it.lines.first == beside.lines.first && !it.is_value());
        (beside.kind == ChunkKind::Code && touches && !starts_definition).then_some(beside)
    }
}
