//! Chooses from a diff that is too long to read: a few rows for each statement, and a few for them all.
//! So its cost follows the number of statements, and not the size of the change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fold::{ancestors, parents, replacement};
use super::rows::{Row, Sign};
use crate::base::words::hashed_stems;
use crate::tasks::nesting::{is_condition, is_exit};

const MIN_ROWS_PER_STATEMENT: usize = 2;
const MAX_ROWS_PER_STATEMENT: usize = 7;
/// A statement gets one more row for this many of its words.
const WORDS_PER_ROW: usize = 4;
/// What is left of a word's weight once a row with it is chosen, so that the other words get their turn.
const REPEATED_WORD: f64 = 0.4;
/// How much more a changed row weighs than one that is as it was.
const CHANGED: f64 = 2.0;
/// A row with this many words weighs half, since it matches any statement more easily.
const LONG_ROW_WORDS: f64 = 25.0;
const MAX_OTHER_LOSSES: usize = 5;
const MAX_OTHER_EXITS: usize = 2;
const MAX_CONDITIONS: usize = 3;

/// Which rows to show, with their conditions. `candidates` are those that may bear on any statement.
pub fn chosen(rows: &[Row], candidates: &[bool], statements: &str) -> Vec<bool> {
    let words = Vec::from_iter(rows.iter().map(|row| hashed_stems(&row.text)));
    let mut is_shown = vec![false; rows.len()];
    for statement in statements.lines() {
        for index in closest(rows, &words, candidates, statement) {
            is_shown[index] = true;
        }
    }

    // What the code no longer does, or now ends early, can make a statement false in quite other words.
    let others = Vec::from_iter((0..rows.len()).filter(|&it| candidates[it] && !is_shown[it]));
    let mut edits = FxHashSet::default();
    let losses = others.iter().filter(|&&index| {
        let row = &rows[index];
        // A renaming is the same edit on many lines.
        matches!(row.sign, Sign::Removed | Sign::Edited) && edits.insert(row.difference())
    });
    let exits = others
        .iter()
        .filter(|&&index| rows[index].sign == Sign::Added && is_exit(&rows[index].text));
    let losses = losses.take(MAX_OTHER_LOSSES);
    for &index in losses.chain(exits.take(MAX_OTHER_EXITS)) {
        is_shown[index] = true;
    }
    // New code that is like no statement is known by its start.
    if !is_shown.contains(&true) {
        for &index in others.iter().take(MAX_ROWS_PER_STATEMENT) {
            is_shown[index] = true;
        }
    }
    with_context(rows, &is_shown)
}

/// The rows that between them have most of a statement's words, the rare ones above all.
fn closest(rows: &[Row], words: &[Vec<u32>], candidates: &[bool], statement: &str) -> Vec<usize> {
    let own = hashed_stems(statement);
    let mut weights: FxHashMap<u32, f64> = FxHashMap::default();
    for word in &own {
        let holders = words.iter().filter(|it| it.contains(word)).count();
        weights.insert(*word, (rows.len() as f64 / holders.max(1) as f64).ln());
    }
    let limit = (MIN_ROWS_PER_STATEMENT + own.len() / WORDS_PER_ROW).min(MAX_ROWS_PER_STATEMENT);
    let mut found = Vec::new();
    while found.len() < limit {
        let score = |index: usize| {
            let factor = match rows[index].sign {
                Sign::Removed if !candidates[index] => 0.0,
                Sign::Removed | Sign::Added | Sign::Edited => CHANGED,
                _ => 1.0,
            };
            let shared: f64 = words[index].iter().filter_map(|it| weights.get(it)).sum();
            factor * shared / (1.0 + words[index].len() as f64 / LONG_ROW_WORDS)
        };
        // Of equals, `max_by` takes the last, so that is made the first in the code.
        let left = (0..rows.len()).rev().filter(|index| !found.contains(index));
        let scored = left.map(|index| (index, score(index)));
        let best = scored.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = best.filter(|&(_, score)| score > 0.0) else {
            break;
        };
        for word in &words[index] {
            if let Some(weight) = weights.get_mut(word) {
                *weight *= REPEATED_WORD;
            }
        }
        found.push(index);
    }
    found
}

/// Adds each row's conditions, the first line of the block that it opens, and what replaced it.
fn with_context(rows: &[Row], is_chosen: &[bool]) -> Vec<bool> {
    let parents = parents(rows);
    let mut is_shown = is_chosen.to_vec();
    for index in (0..rows.len()).filter(|&index| is_chosen[index]) {
        let conditions = ancestors(&parents, index).filter(|&it| is_condition(&rows[it].text));
        for outer in conditions.take(MAX_CONDITIONS) {
            is_shown[outer] = true;
        }
        // The first line is that of the definition, whose block is all of it.
        if index > 0 && parents.get(index + 1) == Some(&Some(index)) {
            is_shown[index + 1] = true;
        }
        if let Some(successor) = replacement(rows, index) {
            is_shown[successor] = true;
        }
    }
    is_shown
}
