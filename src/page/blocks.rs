//! Divides markdown text into blocks.

use super::Span;
use crate::base::Lines;

const MIN_FENCE_LENGTH: usize = 3;

/// The first line of a fenced block of code.
#[derive(Clone, Copy)]
struct OpeningFence<'a> {
    line_number: u32,
    /// Its backticks or tildes.
    fence: &'a str,
}

/// The fenced blocks of code, each with its fences. One that is never closed ends after the last
/// line.
///
/// The text may be any kind of documentation, so this allows for any indentation, and does not take
/// the `~~~` under a heading of reStructuredText for a fence.
pub fn code_blocks(text: &str) -> Vec<Lines> {
    let mut blocks = Vec::new();
    let mut open: Option<OpeningFence> = None;
    let mut line_number = 0;
    let mut previous_line = "";
    for line in text.lines().map(str::trim) {
        line_number += 1;
        if let Some(opening) = open {
            let (fence, rest) = split_fence(line);
            if fence.starts_with(opening.fence) && rest.is_empty() {
                blocks.push(Lines::new(opening.line_number, line_number));
                open = None;
            }
        } else if let Some(fence) = opening_fence(line, previous_line) {
            open = Some(OpeningFence { line_number, fence });
        }
        previous_line = line;
    }
    if let Some(opening) = open {
        blocks.push(Lines::new(opening.line_number, line_number + 1));
    }
    blocks
}

/// The same blocks in bytes, each without its last line break.
pub fn code_block_spans(text: &str) -> Vec<Span> {
    let mut line_starts = vec![0];
    line_starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
    let span = |block: Lines| {
        let after = line_starts.get(block.last as usize);
        line_starts[block.first as usize - 1]..after.map_or(text.len(), |start| start - 1)
    };
    code_blocks(text).into_iter().map(span).collect()
}

fn opening_fence<'a>(line: &'a str, previous_line: &str) -> Option<&'a str> {
    let (fence, rest) = split_fence(without_bullet(line));
    if fence.len() < MIN_FENCE_LENGTH || rest.contains('`') {
        return None;
    }
    let underlines_heading = fence.starts_with('~')
        && rest.is_empty()
        && !previous_line.ends_with(':')
        && (1..=fence.len()).contains(&previous_line.chars().count());
    if underlines_heading {
        return None;
    }
    Some(fence)
}

/// Splits a line after the backticks or the tildes that it starts with.
fn split_fence(line: &str) -> (&str, &str) {
    let fence_char = if line.starts_with('~') { '~' } else { '`' };
    let rest = line.trim_start_matches(fence_char);
    line.split_at(line.len() - rest.len())
}

/// The line without the `- ` or `1. ` of a list item.
fn without_bullet(line: &str) -> &str {
    let Some((first_word, rest)) = line.split_once(' ') else {
        return line;
    };
    match first_word.trim_start_matches(|c: char| c.is_ascii_digit()) {
        "-" | "*" | "." | ")" => rest.trim_start(),
        _ => line,
    }
}
