//! For "why" and "what breaks if": the comments, paragraphs and error messages that explain.
//!
//! A reason is a few lines somewhere in a long passage, which BM25 over passages puts behind a short namesake.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::question::{Question, Wish};
use super::rank::Ranked;
use super::weights::REASONS;
use crate::base::{Lines, words};
use crate::model::{Role, Source};
use crate::search::pieces::{self, Nature, Piece};
use crate::snapshot::Snapshot;

/// Only this many hits are read.
const READ_HITS: usize = 20;
const MOST_OF_A_FILE: usize = 3;
const PARAGRAPH_BYTES: usize = 480;
/// Only a longer remark is lowered for its length.
const USUAL_BYTES: f64 = 120.0;
/// The pieces on each side of a remark that say what it is about.
const NEIGHBOURS: usize = 3;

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
    pub piece: Piece,
    /// The line of code that a comment stands above, or that a message stands under.
    pub subject: Option<Piece>,
    score: f64,
}

/// Gives the first `hits`, which are sorted, their reasons, and lowers the sources that have no good one.
pub fn find(snapshot: &Snapshot, question: &Question, worth: &FxHashMap<String, f64>, hits: &mut [Ranked]) {
    let Some((wish, top)) = question.wish.zip(hits.first().map(|it| it.score)) else { return };
    let asked: Vec<(&str, f64)> = question.stems.iter().filter_map(|it| Some((it.as_str(), *worth.get(it)?))).collect();
    for hit in hits.iter_mut().take(READ_HITS) {
        let Some(source) = snapshot.project.source(hit.path.as_str()) else { continue };
        hit.reasons = snapshot.project.text(source).map(|text| of(source, &text, wish, &asked)).unwrap_or_default();
        hit.reasons.iter_mut().for_each(|it| it.score *= (hit.score / top).powf(REASONS.file));
    }
    let best = hits.iter().flat_map(|it| &it.reasons).fold(f64::MIN_POSITIVE, |best, it| it.score.max(best));
    for hit in hits.iter_mut() {
        let Some(source) = snapshot.project.source(hit.path.as_str()) else { continue };
        let share = hit.reasons.first().map_or(0.0, |it| it.score / best);
        hit.score = (hit.score * REASONS.without).max(top * share);
        hit.reasons.retain(|it| it.score >= best * REASONS.least);
        if let Some(lines) = hit.reasons.first().map(|it| it.piece.lines) {
            hit.passages.insert(0, (lines, owner(source, lines)));
        }
    }
}

/// The index of the definition that some lines stand in, or else right above.
pub fn owner(source: &Source, lines: Lines) -> Option<u32> {
    let all = &source.outline()?.definitions;
    let holder = all.iter().rposition(|it| it.lines.contains(lines.first));
    let next = Some(all.partition_point(|it| it.lines.first <= lines.first))
        .filter(|&next| all.get(next).is_some_and(|it| it.parent.map(|at| at as usize) == holder && it.doc.is_some()));
    // A docstring stands inside what it describes, and any other doc comment above it.
    let has_docstrings = source.language().is_some_and(|it| it.has_docstrings());
    let is_body = holder.is_some_and(|at| has_docstrings || all[at].kind.is_callable());
    if is_body { holder } else { next.or(holder) }.map(|at| at as u32)
}

/// Best first.
fn of(source: &Source, text: &str, wish: Wish, asked: &[(&str, f64)]) -> Vec<Reason> {
    let (whole, is_prose) = (Lines::new(1, source.line_count), matches!(source.role, Role::Docs | Role::Document));
    let pieces = if is_prose { pieces::of_prose(text, whole) } else { pieces::of_code(text, whole) };
    let pieces: Vec<Piece> = pieces.into_iter().flat_map(|it| it.split(PARAGRAPH_BYTES)).collect();
    let said_in = |text: &str| -> BTreeSet<usize> {
        let terms = words::terms(&text[..text.floor_char_boundary(PARAGRAPH_BYTES * 2)], false);
        terms.split(' ').filter_map(|term| asked.iter().position(|(stem, _)| *stem == term)).collect()
    };
    let said: Vec<BTreeSet<usize>> = pieces.iter().map(|it| said_in(&it.text)).collect();
    let (in_path, total) = (said_in(source.path.as_str()), asked.iter().map(|(_, worth)| worth).sum::<f64>());
    let score = |at: usize| {
        let (piece, near) = (&pieces[at], &said[at.saturating_sub(NEIGHBOURS)..said.len().min(at + NEIGHBOURS + 1)]);
        let name = owner(source, piece.lines).and_then(|at| source.outline()?.definitions.get(at as usize));
        let in_name = said_in(name.map_or("", |it| &it.qualified));
        let presence = |term: &usize| match () {
            _ if said[at].contains(term) => 1.0,
            _ if in_name.contains(term) => REASONS.name,
            _ if in_path.contains(term) || near.iter().any(|it| it.contains(term)) => REASONS.near,
            _ => 0.0,
        };
        let share = asked.iter().enumerate().map(|(term, (_, worth))| worth * presence(&term)).sum::<f64>() / total;
        let (lowered, cues) = (piece.flat().to_lowercase(), if wish == Wish::Cause { CAUSES } else { FAILURES });
        let has_cue = cues.iter().any(|cue| lowered.contains(cue));
        let length = (lowered.len() as f64 / USUAL_BYTES).max(1.0).powf(REASONS.length);
        let role = if name.is_some_and(|it| it.is_test) || source.role == Role::Test { REASONS.test } else { 1.0 };
        let kind = if wish == Wish::Consequence && piece.nature == Nature::Message { REASONS.message } else { 1.0 };
        kind * role * share / length * if has_cue { 1.0 + REASONS.cue } else { 1.0 }
    };
    let is_near_a_term = |at: usize| said[at.saturating_sub(1)..said.len().min(at + 2)].iter().any(|it| !it.is_empty());
    let remarks = (0..pieces.len()).filter(|&at| pieces[at].nature != Nature::Code && is_near_a_term(at));
    let mut scored: Vec<(f64, usize)> = remarks.map(|at| (score(at), at)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let starts_definition = |piece: &Piece| {
        source
            .outline()
            .and_then(|it| it.at(piece.lines.first))
            .is_some_and(|it| it.lines.first == piece.lines.first && !it.is_value())
    };
    let reason = |(score, at): (f64, usize)| {
        let piece = pieces[at].clone();
        let beside = if piece.nature == Nature::Message { at.checked_sub(1) } else { Some(at + 1) };
        let touches = |it: &&Piece| it.lines.first == piece.lines.last + 1 || it.lines.last + 1 == piece.lines.first;
        let subject = beside
            .and_then(|at| pieces.get(at))
            .filter(|it| it.nature == Nature::Code)
            .filter(touches)
            .filter(|it| !starts_definition(it))
            .cloned();
        Reason { piece, subject, score }
    };
    scored.into_iter().take(MOST_OF_A_FILE).map(reason).collect()
}
