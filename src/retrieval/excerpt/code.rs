//! The lines of some code that are shown: all of it if that fits, or else the parts that the question touches.
//!
//! Blank lines and the less telling comments are skipped without a mark, since the line numbers show it.
//! Code that is left out is always marked. The values that a log message is given always are.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{Excerpt, Row, TermWeights, Text, heaviest_first, line_cost, logging};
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
/// What a comment keeps of its weight when not all of the code fits.
const COMMENT_SHARE: f64 = 0.7;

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
    content: Content,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Code,
    Comment,
    LogArguments,
}

impl Code<'_> {
    /// Within about `allowance` tokens.
    pub fn excerpt(&self, weights: &TermWeights, allowance: usize) -> Excerpt {
        let blocks = self.blocks();
        let is_plain_code = blocks.iter().all(|block| block.content == Content::Code);
        let chosen: BTreeSet<u32> = if is_plain_code && self.fit(blocks.iter(), allowance) {
            blocks.iter().flat_map(Block::numbers).collect()
        } else {
            self.choose(&blocks, weights, allowance)
        };

        let mut excerpt = Excerpt::default();
        // A part of a type, such as fields between its methods, needs the line that says whose it is.
        if let Some(definition) = self.definition
            && definition.line < self.span.first
        {
            excerpt.rows.extend([self.row(definition.line), Row::Gap]);
        }
        for block in &blocks {
            for number in block.numbers() {
                match block.content {
                    _ if chosen.contains(&number) => excerpt.rows.push(self.row(number)),
                    Content::Code => excerpt.push_gap(),
                    Content::LogArguments if chosen.contains(&(number - 1)) => {
                        excerpt.rows.push(Row::LogArguments);
                    }
                    Content::Comment | Content::LogArguments => {}
                }
            }
        }
        if self.span.count() > MAX_LINES {
            excerpt.push_gap();
        }
        excerpt
    }

    /// The numbers of the lines to show.
    fn choose(&self, blocks: &[Block], weights: &TermWeights, allowance: usize) -> BTreeSet<u32> {
        let texts = blocks.iter().map(|block| match block.content {
            Content::LogArguments => String::new(),
            Content::Code | Content::Comment => self.text(block.lines),
        });
        let block_weights = weights.weigh(texts, false);
        let wanted = self.worth_showing(blocks, &block_weights);
        let wanted_blocks = || wanted.iter().map(|&position| &blocks[position]);
        if self.fit(wanted_blocks(), allowance) {
            wanted_blocks().flat_map(Block::numbers).collect()
        } else {
            self.heaviest(blocks, &block_weights, &wanted, allowance)
        }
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

    fn cost(&self, number: u32) -> usize {
        let line = self.file.line(number);
        line_cost(&line[..line.floor_char_boundary(MAX_LINE_CHARS)])
    }

    fn fit<'b>(&self, blocks: impl Iterator<Item = &'b Block>, allowance: usize) -> bool {
        let mut costs = blocks.flat_map(Block::numbers).map(|line| self.cost(line));
        costs.try_fold(allowance, usize::checked_sub).is_some()
    }

    fn is_comment(&self, number: u32) -> bool {
        self.outline
            .is_some_and(|outline| outline.is_comment_line(number))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        let mut log_arguments: Option<Lines> = None;
        for number in (self.span.first..=self.span.last).take(MAX_LINES as usize) {
            let content = if log_arguments.is_some_and(|lines| lines.contains(number)) {
                Content::LogArguments
            } else if self.is_comment(number) {
                Content::Comment
            } else {
                log_arguments = logging::arguments(self.file, number).or(log_arguments);
                Content::Code
            };
            let line = self.file.line(number);
            if line.is_empty() || (content == Content::Comment && !has_words(line)) {
                continue;
            }
            match blocks.last_mut() {
                Some(block)
                    if block.lines.last + 1 == number
                        && block.content == content
                        && (block.lines.count() as usize) < MAX_BLOCK_LINES =>
                {
                    block.lines.last = number;
                }
                _ => blocks.push(Block {
                    lines: Lines::one(number),
                    content,
                }),
            }
        }
        blocks
    }

    /// The positions of all code; of the comments that say more of the question than the code does; and in
    /// leading code, of the opening of each comment.
    fn worth_showing(&self, blocks: &[Block], weights: &[f64]) -> BTreeSet<usize> {
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let telling = heaviest * if self.is_leading { 0.5 } else { 1.0 };
        let mut wanted = BTreeSet::new();
        let mut follows_comment = false;
        for (position, (block, &weight)) in blocks.iter().zip(weights).enumerate() {
            let is_opening =
                !follows_comment && block.lines.count() as usize <= SHORT_COMMENT_LINES;
            let is_wanted = match block.content {
                Content::Code => true,
                Content::Comment => {
                    (weight > 0.0 && weight >= telling) || (self.is_leading && is_opening)
                }
                Content::LogArguments => false,
            };
            if is_wanted {
                wanted.insert(position);
            }
            follows_comment = block.content == Content::Comment;
        }
        wanted
    }

    /// The lines of the definition's head, and then of the wanted blocks that weigh most, while they fit.
    fn heaviest(
        &self,
        blocks: &[Block],
        weights: &[f64],
        wanted: &BTreeSet<usize>,
        mut allowance: usize,
    ) -> BTreeSet<u32> {
        let head = self.definition.map(|definition| definition.line);
        let mut priorities = Vec::new();
        // The words of a comment count for the code below it, which comes before the comment does.
        let mut of_comment = 0.0;
        for (position, block) in blocks.iter().enumerate() {
            let around = &weights[position.saturating_sub(2)..weights.len().min(position + 3)];
            let mut priority =
                weights[position] + NEIGHBOUR_SHARE * around.iter().sum::<f64>() / 2.0;
            if block.content == Content::Comment {
                of_comment = weights[position].max(of_comment);
                priority *= COMMENT_SHARE;
            } else {
                priority += std::mem::take(&mut of_comment);
            }
            let is_head = head.is_some_and(|line| block.lines.contains(line));
            priorities.push(if is_head { f64::MAX } else { priority });
        }
        let openers = self.openers(blocks);
        let mut chosen = BTreeSet::new();
        for position in heaviest_first(&priorities) {
            if !wanted.contains(&position) {
                continue;
            }
            let block = &blocks[position];
            let mut lines: BTreeSet<u32> = block.numbers().collect();
            // Code says something else without the conditions and loops around it.
            let around = |line: &u32| openers.get(line).copied();
            lines.extend(std::iter::successors(around(&block.lines.first), around));
            lines.retain(|line| !chosen.contains(line));
            // A mark for the gap may follow it.
            let cost = lines.iter().map(|&line| self.cost(line)).sum::<usize>() + 2;
            if cost <= allowance {
                allowance -= cost;
                chosen.append(&mut lines);
            }
        }
        chosen
    }

    /// For each line of code, the nearest one above it that is indented less.
    fn openers(&self, blocks: &[Block]) -> FxHashMap<u32, u32> {
        let mut openers = FxHashMap::default();
        let mut open: Vec<u32> = Vec::new();
        let code = blocks.iter().filter(|block| block.content == Content::Code);
        for line in code.flat_map(Block::numbers) {
            // A brace on a line of its own, or the end of a long condition, opens nothing.
            let is_opener = has_words(self.file.line(line));
            let indent = self.file.indent(line);
            let outer = open.partition_point(|&other| self.file.indent(other) < indent);
            openers.extend(open[..outer].last().map(|&opener| (line, opener)));
            if is_opener {
                open.truncate(outer);
                open.push(line);
            }
        }
        openers
    }
}

impl Block {
    fn numbers(&self) -> RangeInclusive<u32> {
        self.lines.first..=self.lines.last
    }
}
