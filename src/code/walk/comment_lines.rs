//! Finds the lines that hold only comment or docstring.

use std::ops::Range;

use tree_sitter::Node;

use super::Walk;
use super::node_class::NodeClass;
use crate::base::Lines;
use crate::base::text::LineIndex;

impl Walk<'_> {
    /// For a node that the walk does not enter, such as an import of several lines.
    pub(super) fn record_comments_inside(&mut self, node: Node) {
        if node.start_position().row == node.end_position().row {
            return;
        }
        let classes = NodeClass::table(self.language);
        let mut cursor = node.walk();
        loop {
            let class = classes.get(usize::from(cursor.node().kind_id()));
            if class.is_some_and(|class| class.is_comment) {
                self.comment_spans.push(cursor.node().byte_range());
            } else if cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }
}

/// The runs of lines on which `text` has nothing outside `spans`, which are in order.
pub(super) fn comment_lines(text: &str, spans: &[Range<usize>]) -> Vec<Lines> {
    let index = LineIndex::new(text);
    let mut runs: Vec<Lines> = Vec::new();
    for span in join_within_lines(text, spans) {
        let Some(lines) = lines_without_code(text, &index, &span) else {
            continue;
        };
        match runs.last_mut() {
            Some(run) if lines.first <= run.last + 1 => run.last = lines.last,
            _ => runs.push(lines),
        }
    }
    runs
}

/// Makes one span of `/* a */ // b`, and drops the line break that some grammars include.
fn join_within_lines(text: &str, spans: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for span in spans {
        let Some(comment) = text.get(span.clone()) else {
            continue;
        };
        let end = span.start + comment.trim_end().len();
        match joined.last_mut() {
            Some(last) if has_only_spaces(text, last.end..span.start) => {
                last.end = last.end.max(end);
            }
            _ => joined.push(span.start..end),
        }
    }
    joined
}

fn has_only_spaces(text: &str, gap: Range<usize>) -> bool {
    text.get(gap).unwrap_or_default().chars().all(is_space)
}

/// The lines of a comment, without the first or the last if it has code too.
fn lines_without_code(text: &str, index: &LineIndex, span: &Range<usize>) -> Option<Lines> {
    let mut lines = index.lines(span);
    let before = text.get(..span.start)?.trim_end_matches(is_space);
    if !before.is_empty() && !before.ends_with('\n') {
        lines.first += 1;
    }
    let after = text.get(span.end..)?.trim_start_matches(is_space);
    if !after.is_empty() && !after.starts_with('\n') {
        lines.last = lines.last.saturating_sub(1);
    }
    if lines.last < lines.first {
        return None;
    }
    Some(lines)
}

/// Blank, but not a line break. A byte order mark counts.
fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\u{feff}')
}
