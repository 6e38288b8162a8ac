//! Finds the code that stands where a quoted line stood, by a diff of its file.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, DiffTag};

use super::similarity::most_similar_line;
use super::version::FileVersion;
use crate::base::text::has_words;
use crate::base::{Lines, diff};

/// A quote of more lines than this is known by those that are left of it, and not by its first.
const MAX_LINES_WITHOUT_BLOCK: u32 = 2;
/// The least share of their lines that a block and its successor have in common.
const MIN_SHARED_LINES: f64 = 0.2;
/// Added to that share for the same first word, so that an `if` is preferred to the `try` inside it.
const SAME_KEYWORD: f64 = 0.05;

/// The statement that has taken the place of the line with `quote`, which stood within `cited` of `old_text`.
pub fn in_place(version: &FileVersion, old_text: &str, cited: Lines, quote: &str) -> Option<Lines> {
    let (number, quoted_line) = cited.of(old_text).find(|(_, line)| line.contains(quote))?;
    let old = Vec::from_iter(old_text.lines().map(str::trim));
    let new = Vec::from_iter(version.text.lines().map(str::trim));
    let ops = diff::steps(Algorithm::Patience, &old, &new);
    let op_at = |number: u32| {
        let index = number as usize - 1;
        ops.iter().position(|op| op.old_range().contains(&index))
    };
    if cited.count() > MAX_LINES_WITHOUT_BLOCK {
        let (first, last) = (&ops[op_at(cited.first)?], &ops[op_at(cited.last)?]);
        let region = Lines::new(
            first.new_range().start as u32 + 1,
            last.new_range().end as u32 + 1,
        );
        if let Some(block) = likest_block(version, region, old_text, cited) {
            return Some(block);
        }
    }

    let position = op_at(number)?;
    // An empty line or a bracket that stayed splits one edit into several.
    let is_edited = |op: &&DiffOp| {
        op.tag() != DiffTag::Equal || old[op.old_range()].iter().all(|it| it.len() <= 2)
    };
    let before = ops[..position].iter().rev().take_while(is_edited).last();
    let after = ops[position + 1..].iter().take_while(is_edited).last();
    let start = before.unwrap_or(&ops[position]).new_range().start;
    let end = after.unwrap_or(&ops[position]).new_range().end;
    let outline = version.outline.as_ref()?;
    let edited = (start as u32 + 1..).zip(new[start..end].iter().copied());
    let code = edited.filter(|&(number, _)| !outline.is_comment_line(number));

    let (number, line) = most_similar_line(quoted_line, code)?;
    let scope = version.span_of_lines(Lines::one(number));
    let found = version.quote_evidence(line, &[scope]);
    Some(found.first().map_or(Lines::one(number), |it| it.lines))
}

/// Of the statements that start in `region`, the one that has most in common with the cited one.
fn likest_block(
    version: &FileVersion,
    region: Lines,
    old_text: &str,
    cited: Lines,
) -> Option<Lines> {
    let old = wordy_lines(old_text, cited);
    let keyword = first_word(old_text, cited);
    let blocks = version.statements().iter().map(|it| version.lines_of(it));
    let blocks = blocks.filter(|it| it.count() > 1 && region.contains(it.first));
    let scored = blocks.map(|lines| {
        let new = wordy_lines(&version.text, lines);
        let shared = new.iter().filter(|line| old.contains(**line)).count();
        let mut share = 2.0 * shared as f64 / (old.len() + new.len()).max(1) as f64;
        if first_word(&version.text, lines) == keyword {
            share += SAME_KEYWORD;
        }
        (share, lines)
    });
    let (share, lines) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (share >= MIN_SHARED_LINES).then_some(lines)
}

fn wordy_lines(text: &str, lines: Lines) -> FxHashSet<&str> {
    let trimmed = lines.of(text).map(|(_, line)| line.trim());
    trimmed.filter(|line| has_words(line)).collect()
}

fn first_word(text: &str, lines: Lines) -> Option<&str> {
    let (_, line) = lines.of(text).next()?;
    line.split(|c: char| !c.is_alphanumeric())
        .find(|word| !word.is_empty())
}
