//! The lines of some code that are shown: all of it if that fits, or else the parts that the question touches.
//!
//! Blank lines and the less telling comments are skipped without a mark, since the line numbers show it.
//! Code that is left out is always marked.

use super::{Excerpt, Row, TermWeights, Text, heaviest_first, line_cost};
use crate::base::Lines;
use crate::base::text::{clip, has_words};
use crate::code::{Definition, Outline};

const MAX_LINE_CHARS: usize = 240;
/// Of a longer passage, only the start is looked at.
const MAX_LINES: u32 = 1_500;
const MAX_BLOCK_LINES: usize = 6;
/// A comment this long is kept in leading code, whatever it says.
const SHORT_COMMENT_LINES: usize = 4;
/// How much of the weight of the blocks on either side a block takes on.
const NEIGHBOUR_SHARE: f64 = 0.4;

pub struct Code<'a> {
    /// Of the whole file.
    pub file: &'a Text,
    pub outline: Option<&'a Outline>,
    pub span: Lines,
    pub definition: Option<&'a Definition>,
    /// It is among the best of an answer, and so keeps more of its comments.
    pub is_leading: bool,
}

/// A few lines of code, or a paragraph of a comment.
struct Block {
    lines: Lines,
    is_comment: bool,
    cost: usize,
}

impl Code<'_> {
    /// Within about `allowance` tokens.
    pub fn excerpt(&self, weights: &TermWeights, allowance: usize) -> Excerpt {
        let blocks = self.blocks();
        let texts = blocks.iter().map(|block| self.text(block.lines));
        let block_weights = weights.weigh(texts, false);
        let wanted = self.worth_showing(&blocks, &block_weights);
        let cost: usize = blocks
            .iter()
            .zip(&wanted)
            .filter(|(_, is_wanted)| **is_wanted)
            .map(|(block, _)| block.cost)
            .sum();
        let chosen = if cost <= allowance {
            wanted
        } else {
            self.heaviest(&blocks, &block_weights, &wanted, allowance)
        };

        let mut excerpt = Excerpt::default();
        // A part of a type, such as fields between its methods, needs the line that says whose it is.
        if let Some(definition) = self.definition
            && definition.line < self.span.first
        {
            excerpt.rows.extend([self.row(definition.line), Row::Gap]);
        }
        for (block, is_chosen) in blocks.iter().zip(chosen) {
            if is_chosen {
                excerpt
                    .rows
                    .extend((block.lines.first..=block.lines.last).map(|number| self.row(number)));
            } else if !block.is_comment {
                excerpt.push_gap();
            }
        }
        if self.span.count() > MAX_LINES {
            excerpt.push_gap();
        }
        excerpt
    }

    fn row(&self, number: u32) -> Row {
        Row::Line(number, clip(self.file.line(number), MAX_LINE_CHARS))
    }

    fn text(&self, lines: Lines) -> String {
        (lines.first..=lines.last)
            .map(|number| self.file.line(number))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        for number in (self.span.first..=self.span.last).take(MAX_LINES as usize) {
            let line = self.file.line(number);
            let is_comment = self
                .outline
                .is_some_and(|outline| outline.is_comment_line(number));
            if line.is_empty() || (is_comment && !has_words(line)) {
                continue;
            }
            let cost = line_cost(&line[..line.floor_char_boundary(MAX_LINE_CHARS)]);
            match blocks.last_mut() {
                Some(block)
                    if block.lines.last + 1 == number
                        && block.is_comment == is_comment
                        && (block.lines.count() as usize) < MAX_BLOCK_LINES =>
                {
                    block.lines.last = number;
                    block.cost += cost;
                }
                _ => blocks.push(Block {
                    lines: Lines::one(number),
                    is_comment,
                    cost,
                }),
            }
        }
        blocks
    }

    /// All code; the comments that say more of the question than the code does; and in leading code, the
    /// opening of each comment.
    fn worth_showing(&self, blocks: &[Block], weights: &[f64]) -> Vec<bool> {
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let telling = heaviest * if self.is_leading { 0.5 } else { 1.0 };
        let mut wanted = Vec::new();
        let mut follows_comment = false;
        for (block, &weight) in blocks.iter().zip(weights) {
            let is_opening =
                !follows_comment && block.lines.count() as usize <= SHORT_COMMENT_LINES;
            wanted.push(
                !block.is_comment
                    || (weight > 0.0 && weight >= telling)
                    || (self.is_leading && is_opening),
            );
            follows_comment = block.is_comment;
        }
        wanted
    }

    /// The head of the definition, and then the wanted blocks that weigh most, while they fit.
    fn heaviest(
        &self,
        blocks: &[Block],
        weights: &[f64],
        wanted: &[bool],
        mut allowance: usize,
    ) -> Vec<bool> {
        let head = self.definition.map(|definition| definition.line);
        let mut priorities = Vec::new();
        for (position, block) in blocks.iter().enumerate() {
            let around = &weights[position.saturating_sub(2)..weights.len().min(position + 3)];
            priorities.push(match head {
                Some(line) if block.lines.contains(line) => f64::MAX,
                _ => weights[position] + NEIGHBOUR_SHARE * around.iter().sum::<f64>() / 2.0,
            });
        }
        let mut chosen = vec![false; blocks.len()];
        for position in heaviest_first(&priorities) {
            // A mark for the gap may follow it.
            let cost = blocks[position].cost + 2;
            if wanted[position] && cost <= allowance {
                allowance -= cost;
                chosen[position] = true;
            }
        }
        chosen
    }
}
