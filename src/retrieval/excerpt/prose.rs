//! The lines of a section that are shown: all of it if that fits, or else the paragraphs that answer, with
//! the code or the table's labels that belong to them.

use std::collections::BTreeSet;

use super::tables::{self, Table};
use super::{Excerpt, Row, TermWeights, Text, heaviest_first, line_cost};
use crate::base::text::{LineIndex, clip, has_words, one_line};
use crate::base::{Lines, words};
use crate::page::{markup, sentences};

const MAX_ROW_CHARS: usize = 600;
/// A longer paragraph is chosen from by the sentence.
const MAX_PARAGRAPH_BYTES: usize = 500;
const MAX_CODE_LINES: usize = 12;
/// A block that weighs less than this share of the heaviest is shown only if all of the section fits.
const MIN_WEIGHT_SHARE: f64 = 0.25;

/// A text of any markup. A markdown parser would take a heading of reStructuredText for a fence, and the
/// middle of a table for a paragraph, so blocks are told by their lines.
pub struct Prose {
    text: Text,
    code_blocks: Vec<Lines>,
    tables: Vec<Table>,
}

struct Block {
    kind: BlockKind,
    /// Each with the number of its line.
    rows: Vec<(u32, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Heading,
    Text,
    Code,
    TableRow,
}

impl Block {
    fn first_line(&self) -> u32 {
        self.rows.first().map_or(0, |(number, _)| *number)
    }

    fn last_line(&self) -> u32 {
        self.rows.last().map_or(0, |(number, _)| *number)
    }

    fn text(&self) -> String {
        self.rows
            .iter()
            .map(|(_, text)| text.as_str())
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn cost(&self) -> usize {
        self.rows
            .iter()
            .map(|(_, text)| line_cost(&clip(text, MAX_ROW_CHARS)))
            .sum()
    }

    /// Whether it is of little use without the block after it.
    fn leads_up_to(&self, next: &Self) -> bool {
        self.kind == BlockKind::Heading
            || next.kind == BlockKind::Code
            || self.text().ends_with(':')
    }
}

impl Prose {
    /// `extension` is that of the file that the text was made from.
    pub fn new(text: Text, extension: &str) -> Self {
        let whole = text.as_str();
        // Most texts have neither, and a search for the marks is far quicker than a walk over the lines.
        let has = |mark: &str| memchr::memmem::find(whole.as_bytes(), mark.as_bytes()).is_some();
        let mut code_blocks = Vec::new();
        if has("```") || has("~~~") {
            code_blocks = markup::code_blocks(whole);
        }
        let mut tables = Vec::new();
        if whole.starts_with('|') || has("\n|") {
            tables = tables::all(&whole.lines().collect::<Vec<_>>(), extension);
        }
        Self {
            text,
            code_blocks,
            tables,
        }
    }

    /// Within about `allowance` tokens.
    pub fn excerpt(&self, span: Lines, weights: &TermWeights, allowance: usize) -> Excerpt {
        let blocks = self.blocks(span);
        let chosen = if blocks.iter().map(Block::cost).sum::<usize>() <= allowance {
            vec![true; blocks.len()]
        } else {
            self.heaviest(&blocks, weights, allowance)
        };
        let mut excerpt = Excerpt::default();
        let mut shown_lines = BTreeSet::new();
        for (block, is_chosen) in blocks.into_iter().zip(chosen) {
            if !is_chosen {
                if block.kind != BlockKind::TableRow {
                    excerpt.push_gap();
                }
                continue;
            }
            for label in self.labels(&block) {
                if shown_lines.insert(label) {
                    excerpt
                        .rows
                        .push(Row::Line(label, clip(self.line(label), MAX_ROW_CHARS)));
                }
            }
            for (number, text) in block.rows {
                if shown_lines.insert(number) || block.kind != BlockKind::TableRow {
                    excerpt
                        .rows
                        .push(Row::Line(number, clip(&text, MAX_ROW_CHARS)));
                }
            }
        }
        // Some commands of a block must not pass for all of them.
        if self
            .code_block_at(span.last)
            .is_some_and(|code| code.last > span.last + 1)
        {
            excerpt.push_gap();
        }
        self.note_missing_rows(&mut excerpt, &shown_lines);
        excerpt
    }

    /// The one sentence or row of a section that says most of the question.
    pub fn best_line(&self, span: Lines, weights: &TermWeights) -> Option<(u32, String)> {
        let blocks = self
            .blocks(span)
            .into_iter()
            .flat_map(into_sentences)
            .collect::<Vec<_>>();
        let best = *heaviest_first(&self.weigh(&blocks, weights)).first()?;
        Some((blocks[best].first_line(), one_line(&blocks[best].text())))
    }

    fn line(&self, number: u32) -> &str {
        self.text.line(number)
    }

    fn code_block_at(&self, line: u32) -> Option<Lines> {
        let block = self
            .code_blocks
            .get(self.code_blocks.partition_point(|block| block.last < line))?;
        Some(*block).filter(|block| block.contains(line))
    }

    fn table_at(&self, line: u32) -> Option<&Table> {
        let table = self
            .tables
            .get(self.tables.partition_point(|table| table.lines.last < line))?;
        Some(table).filter(|table| table.lines.contains(line))
    }

    /// The lines that say what the cells of a row mean.
    fn labels(&self, block: &Block) -> Vec<u32> {
        let line = block.first_line();
        self.table_at(line)
            .map(|table| table.labels(line))
            .unwrap_or_default()
    }

    /// `None` for a line that only shapes the text: an empty one, a fence or a rule.
    fn kind_of(&self, number: u32) -> Option<BlockKind> {
        let line = self.line(number);
        if let Some(code) = self.code_block_at(number) {
            let is_shown = number != code.first && number != code.last && !line.is_empty();
            return if is_shown {
                Some(BlockKind::Code)
            } else {
                None
            };
        }
        if !has_words(line) {
            None
        } else if line.starts_with('|') {
            Some(BlockKind::TableRow)
        } else if line.starts_with('#') || is_underline(self.line(number + 1)) {
            Some(BlockKind::Heading)
        } else {
            Some(BlockKind::Text)
        }
    }

    fn blocks(&self, span: Lines) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        for number in span.first..=span.last {
            let Some(kind) = self.kind_of(number) else {
                continue;
            };
            let line = self.line(number);
            let continues = |block: &Block| match kind {
                _ if block.kind != kind || block.last_line() + 1 != number => false,
                BlockKind::Text => !line.trim_start().starts_with(['-', '*']),
                BlockKind::Code => block.rows.len() < MAX_CODE_LINES,
                BlockKind::Heading | BlockKind::TableRow => false,
            };
            match blocks.last_mut() {
                Some(block) if continues(block) => block.rows.push((number, line.to_owned())),
                _ => blocks.push(Block {
                    kind,
                    rows: vec![(number, line.to_owned())],
                }),
            }
        }
        let split_if_long = |block: Block| {
            if block.text().len() > MAX_PARAGRAPH_BYTES {
                into_sentences(block)
            } else {
                vec![block]
            }
        };
        blocks.into_iter().flat_map(split_if_long).collect()
    }

    /// A row of figures also says what the labels of its part of the sheet say, such as the year.
    fn weigh(&self, blocks: &[Block], weights: &TermWeights) -> Vec<f64> {
        let with_labels = |block: &Block| {
            let line = block.first_line();
            let mut text = words::with_joined(block.text());
            for &label in self
                .table_at(line)
                .map_or(&[][..], |table| table.group_labels(line))
            {
                text += &format!(" {}", self.line(label));
            }
            text
        };
        weights.weigh(blocks.iter().map(with_labels), true)
    }

    fn heaviest(&self, blocks: &[Block], weights: &TermWeights, mut allowance: usize) -> Vec<bool> {
        let weights = self.weigh(blocks, weights);
        let least = weights.iter().copied().fold(0.0, f64::max) * MIN_WEIGHT_SHARE;
        let mut chosen = vec![false; blocks.len()];
        for mut position in heaviest_first(&weights) {
            if weights[position] < least {
                break;
            }
            // The block, and then what it leads up to.
            let first = &blocks[position];
            loop {
                let block = &blocks[position];
                let labels = self
                    .labels(block)
                    .into_iter()
                    .map(|label| line_cost(self.line(label)));
                let cost = block.cost() + labels.sum::<usize>();
                if chosen[position] || cost > allowance {
                    break;
                }
                allowance -= cost;
                chosen[position] = true;
                position += 1;
                if !blocks
                    .get(position)
                    .is_some_and(|next| block.leads_up_to(next) || self.is_below(next, first))
                {
                    break;
                }
            }
        }
        chosen
    }

    /// Whether `block` is nested in the list item before it. Minutes give a subject one item, and all that
    /// was said the items below.
    fn is_below(&self, block: &Block, item: &Block) -> bool {
        let (line, item_line) = (block.first_line(), item.first_line());
        self.line(item_line).trim_start().starts_with(['-', '*'])
            && self.text.indent(line) > self.text.indent(item_line)
    }

    /// Some rows of a table must not pass for all of them.
    fn note_missing_rows(&self, excerpt: &mut Excerpt, shown_lines: &BTreeSet<u32>) {
        let mut noted = None;
        for row in excerpt.rows.iter_mut().rev() {
            let Row::Line(number, text) = row else {
                continue;
            };
            let Some(table) = self
                .table_at(*number)
                .filter(|table| noted != Some(table.lines))
            else {
                continue;
            };
            noted = Some(table.lines);
            let missing = table
                .rows
                .iter()
                .filter(|row| !shown_lines.contains(row))
                .count();
            if missing > 0 {
                *text += &format!(" [{missing} more of the table's rows, in :{}]", table.lines);
            }
        }
    }
}

fn is_underline(line: &str) -> bool {
    line.len() > 2 && !has_words(line) && !line.contains([' ', '|', '`'])
}

/// A paragraph as its sentences, or as its lines where a sentence is too long to be one. Other blocks stay.
fn into_sentences(block: Block) -> Vec<Block> {
    if block.kind != BlockKind::Text {
        return vec![block];
    }
    let text = block.text();
    let line_index = LineIndex::new(&text);
    let of_row = |number, text| Block {
        kind: BlockKind::Text,
        rows: vec![(number, text)],
    };
    let mut blocks = Vec::new();
    for span in sentences(&text) {
        let first = block.first_line() + line_index.line(span.start) - 1;
        let sentence = &text[span];
        if sentence.len() <= MAX_PARAGRAPH_BYTES {
            blocks.push(of_row(first, one_line(sentence)));
        } else {
            blocks.extend(
                (first..)
                    .zip(sentence.lines())
                    .map(|(number, line)| of_row(number, line.to_owned())),
            );
        }
    }
    blocks
}
