//! Chooses the lines of a passage that are worth their tokens.

pub mod code;
mod logging;
pub mod prose;
mod tables;
mod text;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use text::Text;

use crate::base::{Lines, tokens, words};

/// Only this much of a text is searched for the question's terms.
const MAX_MATCHED_BYTES: usize = 2_000;
/// What a term keeps of its weight each time that a better block has said it.
const REPEAT_DISCOUNT: f64 = 0.5;

pub enum Row {
    /// A line as the file has it; or of a long paragraph, one sentence.
    Line(u32, String),
    /// Something of substance is left out here.
    Gap,
    /// The values of a log message are left out here.
    LogArguments,
}

#[derive(Default)]
pub struct Excerpt {
    pub rows: Vec<Row>,
}

/// The weight of each of the question's terms.
pub struct TermWeights(FxHashMap<String, f64>);

impl Excerpt {
    /// From its first line to its last.
    pub fn lines(&self) -> Option<Lines> {
        let mut numbers = self.rows.iter().filter_map(|row| match row {
            Row::Line(number, _) => Some(*number),
            Row::Gap | Row::LogArguments => None,
        });
        let first = numbers.next()?;
        Some(Lines::new(first, numbers.next_back().unwrap_or(first)))
    }

    pub fn is_cut(&self) -> bool {
        self.rows.iter().any(|row| matches!(row, Row::Gap))
    }

    fn push_gap(&mut self) {
        if let Some(Row::Gap | Row::LogArguments) = self.rows.last() {
            self.rows.pop();
        }
        self.rows.push(Row::Gap);
    }
}

/// What a line costs with its number and its line break.
fn line_cost(line: &str) -> usize {
    tokens::estimate(line) + 2
}

impl TermWeights {
    pub fn new(weights: impl IntoIterator<Item = (String, f64)>) -> Self {
        Self(weights.into_iter().collect())
    }

    /// The question's terms that a text has, each once.
    fn matched_terms(&self, text: &str, is_prose: bool) -> BTreeSet<&str> {
        let terms = words::terms(
            &text[..text.floor_char_boundary(MAX_MATCHED_BYTES)],
            is_prose,
        );
        let known = terms
            .split(' ')
            .filter_map(|term| self.0.get_key_value(term));
        known.map(|(term, _)| term.as_str()).collect()
    }

    /// The weight of each text. A term counts less each time that a better text has said it, so the
    /// heaviest few texts say the most between them.
    pub fn weigh(
        &self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
        is_prose: bool,
    ) -> Vec<f64> {
        let matched: Vec<BTreeSet<&str>> = texts
            .into_iter()
            .map(|text| self.matched_terms(text.as_ref(), is_prose))
            .collect();
        let mut weights: Vec<f64> = matched
            .iter()
            .map(|terms| terms.iter().map(|term| self.0[*term]).sum())
            .collect();
        let mut repeats: FxHashMap<&str, i32> = FxHashMap::default();
        for position in heaviest_first(&weights) {
            weights[position] = 0.0;
            for term in &matched[position] {
                let count = repeats.entry(term).or_default();
                weights[position] += self.0[*term] * REPEAT_DISCOUNT.powi(*count);
                *count += 1;
            }
        }
        weights
    }
}

/// The positions of `weights`. Of equal ones, the earlier comes first.
pub fn heaviest_first(weights: &[f64]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..weights.len()).collect();
    positions.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    positions
}
