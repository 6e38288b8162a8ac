//! Finds the code that stands where a quoted line stood, by a diff of its file.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::similarity::most_similar_line;
use super::version::FileVersion;
use crate::base::Lines;

/// The statement that has taken the place of the line with `quote`, which stood within `cited` of `old_text`.
pub fn in_place(version: &FileVersion, old_text: &str, cited: Lines, quote: &str) -> Option<Lines> {
    let (number, quoted_line) = cited.of(old_text).find(|(_, line)| line.contains(quote))?;
    let old = Vec::from_iter(old_text.lines().map(str::trim));
    let new = Vec::from_iter(version.text.lines().map(str::trim));
    let ops = capture_diff_slices(Algorithm::Patience, &old, &new);
    let index = number as usize - 1;
    let position = ops.iter().position(|op| op.old_range().contains(&index))?;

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
