//! Answers that are a list of lines, some of which name a place.

use super::Reply;
use crate::base::{Lines, RelPath, tokens};
use crate::ops::Hit;

/// What it costs to say that lines were left out.
pub(super) const CUT_NOTICE_TOKENS: usize = 20;

pub struct Line {
    pub text: String,
    pub place: Option<(RelPath, u32)>,
}

impl Line {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            place: None,
        }
    }

    pub(in crate::ops) fn at(path: &RelPath, line: u32, text: String) -> Self {
        Self {
            text,
            place: Some((path.clone(), line)),
        }
    }

    pub(super) fn is_within(&self, scope: &RelPath) -> bool {
        self.place
            .as_ref()
            .is_none_or(|(path, _)| path.is_within(scope))
    }
}

/// Adds as many lines as fit in `room` tokens. Returns a hit for each that names a place.
pub fn push_lines(reply: &mut Reply, lines: Vec<Line>, room: usize) -> Vec<Hit> {
    let kept = reply.room().saturating_sub(room) + CUT_NOTICE_TOKENS;
    let total = lines.len();
    let mut hits = Vec::new();
    for (shown, line) in lines.into_iter().enumerate() {
        if reply.room() < tokens::estimate(&line.text) + kept || !reply.try_push(&line.text) {
            reply.push(&format!(
                "[{} more lines: raise budget, or narrow with path]",
                total - shown
            ));
            break;
        }
        if let Some((path, number)) = line.place {
            hits.push(Hit {
                path,
                lines: Lines::one(number),
                text: line.text,
            });
        }
    }
    hits
}
