//! Finds the comment that describes a definition or the file.

use std::ops::Range;

use tree_sitter::Node;

use super::{Walk, line_of};
use crate::code::{Quirk, comments};

/// The file's description is read anew for each line of its comment, but only up to this size.
const MAX_FILE_DOC_BYTES: usize = 2_000;
const MAX_GAP_BYTES: usize = 200;

/// One block comment, or line comments directly under one another.
#[derive(Default)]
pub(super) struct CommentRun {
    pub span: Range<usize>,
    first_line: u32,
}

pub(super) struct DocComment {
    /// Without comment marks.
    pub text: String,
    pub first_line: u32,
}

impl Walk<'_> {
    pub(super) fn read_comment(&mut self, node: Node) {
        let span = node.byte_range();
        let before = self.text[..span.start].trim_end_matches([' ', '\t']);
        let follows_code = !before.is_empty() && !before.ends_with('\n');
        if follows_code {
            return;
        }
        let continues_run = !self.last_comment.span.is_empty()
            && self.is_adjacent(self.last_comment.span.end, span.start)
            && !self.text[span.clone()].starts_with("/*");
        if continues_run {
            self.last_comment.span.end = span.end;
        } else {
            self.last_comment = CommentRun {
                span,
                first_line: line_of(node),
            };
        }
        if (continues_run || self.outline.doc.is_none())
            && self.last_comment_describes_file()
            && let Some(doc) = comments::doc(self.last_comment_text())
        {
            self.outline.doc = Some(doc);
        }
    }

    fn last_comment_text(&self) -> &str {
        &self.text[self.last_comment.span.clone()]
    }

    fn last_comment_describes_file(&self) -> bool {
        let comment = self.last_comment_text();
        let is_at_top = self.scopes.is_empty() && self.outline.definitions.is_empty();
        if !is_at_top || comment.len() >= MAX_FILE_DOC_BYTES {
            return false;
        }
        if self.language.has(Quirk::InnerDocComments) {
            return comment.starts_with("//!") || comment.starts_with("/*!");
        }
        // Without a blank line after it, the comment describes the code below.
        let blank_line = if comment.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let after = self.text[self.last_comment.span.end..].trim_start_matches(' ');
        !self.has_seen_code && after.starts_with(blank_line)
    }

    /// The comment directly above `offset`, if it describes anything.
    pub(super) fn doc_above(&self, offset: usize) -> Option<DocComment> {
        let comment = self.last_comment_text();
        let is_inner = comment.starts_with("//!")
            || (self.language.has(Quirk::InnerDocComments) && comment.starts_with("/*!"));
        if !self.is_adjacent(self.last_comment.span.end, offset) || is_inner {
            return None;
        }
        Some(DocComment {
            text: comments::doc(comment)?,
            first_line: self.last_comment.first_line,
        })
    }

    /// Whether only indentation and at most one line break lie between the two offsets.
    pub(super) fn is_adjacent(&self, mut end: usize, start: usize) -> bool {
        // In some grammars a comment includes its line break.
        if self.text[..end].ends_with('\n') {
            end -= 1;
        }
        let Some(gap) = self.text.get(end..start) else {
            return false;
        };
        gap.len() < MAX_GAP_BYTES && gap.trim().is_empty() && gap.matches('\n').count() <= 1
    }
}
