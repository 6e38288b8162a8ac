//! The markers that an unfinished git merge leaves in a page.

use std::borrow::Cow;

use super::blocks::code_blocks;
use super::parse::lines_starting_with;
use super::{BLOCK_END, BLOCK_OPEN, Page, Span, markup};

const MARKER_LENGTH: usize = 7;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Open,
    /// Starts the common ancestor's lines, in the style `diff3`.
    Base,
    Separator,
    Close,
}

/// A line that has the shape of a marker.
struct Marker {
    kind: Kind,
    line: u32,
    /// With its line break.
    span: Span,
}

/// One conflict, with all its markers in order.
pub struct Conflict {
    /// From the first marker's line to the last one's.
    pub span: Span,
    pub ours: Span,
    pub theirs: Span,
    /// It lies wholly inside a written block of code, where it may be an example.
    pub is_fenced: bool,
}

/// What there is of merges in a page.
#[derive(Default)]
pub struct Conflicts {
    pub whole: Vec<Conflict>,
    /// Where markers stand that belong to no whole conflict, outside written code.
    pub stray: Vec<usize>,
}

pub fn is_conflict_marker(line: &str) -> bool {
    shape(line).is_some()
}

fn shape(line: &str) -> Option<Kind> {
    let (sign, kind) = match line.as_bytes().first()? {
        b'<' => ('<', Kind::Open),
        b'|' => ('|', Kind::Base),
        b'=' => ('=', Kind::Separator),
        b'>' => ('>', Kind::Close),
        _ => return None,
    };
    let label = line.trim_start_matches(sign);
    let length = line.len() - label.len();
    let has_right_label = match kind {
        Kind::Separator => label.is_empty(),
        _ => label.starts_with(' '),
    };
    (length == MARKER_LENGTH && has_right_label).then_some(kind)
}

fn markers(text: &str) -> Vec<Marker> {
    let mut markers = Vec::new();
    let mut start = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        let span = start..start + content.len();
        start = span.end;
        if let Some(kind) = shape(content.trim_end_matches('\n')) {
            markers.push(Marker { kind, line, span });
        }
    }
    markers
}

/// The text with a blank line for each marker, which keeps every offset. Otherwise a marker would
/// become part of the statement below it, and `=======` would make a heading of the one above.
pub(super) fn without_markers(text: &str) -> Cow<'_, str> {
    if !text.contains("<<<<<<< ") {
        return Cow::Borrowed(text);
    }
    let mut edits = Vec::new();
    let mut is_inside = false;
    for Marker { kind, span, .. } in markers(text) {
        is_inside |= kind == Kind::Open;
        if is_inside {
            let blank = " ".repeat(span.len() - 1);
            edits.push((span, format!("{blank}\n")));
        }
        is_inside &= kind != Kind::Close;
    }
    Cow::Owned(markup::spliced(text, edits))
}

impl Page {
    pub fn conflicts(&self) -> Conflicts {
        let markers = markers(&self.text);
        let mut found = Conflicts::default();
        if markers.is_empty() {
            return found;
        }
        let fences = code_blocks(&self.text);
        let fence_of = |marker: &Marker| {
            let index = fences.partition_point(|fence| fence.last < marker.line);
            let is_inside = fences.get(index).is_some_and(|it| it.contains(marker.line));
            (is_inside && !self.is_compiled(marker.span.start)).then_some(index)
        };
        for group in
            markers.chunk_by(|above, below| above.kind != Kind::Close && below.kind != Kind::Open)
        {
            if let Some(mut conflict) = whole(group) {
                let (open, close) = (fence_of(&group[0]), fence_of(&group[group.len() - 1]));
                conflict.is_fenced = open.is_some() && open == close;
                found.whole.push(conflict);
                continue;
            }
            let is_stray =
                |marker: &&Marker| fence_of(marker).is_none() && !self.underlines_heading(marker);
            found.stray.extend(
                group
                    .iter()
                    .filter(is_stray)
                    .map(|marker| marker.span.start),
            );
        }
        found
    }

    /// `=======` below a heading is markdown. Below a cited statement or a footnote, nobody means it so.
    fn underlines_heading(&self, marker: &Marker) -> bool {
        let above = self.text[..marker.span.start].lines().next_back();
        let above = above.unwrap_or_default().trim();
        marker.kind == Kind::Separator
            && !above.is_empty()
            && !above.contains("[^")
            && !above.starts_with(['-', '<', '#'])
            && !above.ends_with('.')
    }

    /// Where the markers of a compiled block stand, other than those of the page's one block.
    pub fn extra_block_markers(&self) -> Vec<usize> {
        let Some(block) = &self.block else {
            return Vec::new();
        };
        let mut offsets = Vec::new();
        for marker in [BLOCK_OPEN, BLOCK_END] {
            offsets.extend(lines_starting_with(&self.text, marker));
        }
        offsets.retain(|&offset| {
            offset != block.span.start
                && offset != block.content.end
                && !self.literal.contains(offset)
        });
        offsets.sort_unstable();
        offsets
    }
}

/// `None` unless the markers are just those of one conflict. With a second `=======`, as under a
/// heading, nobody can tell where the sides meet.
fn whole(markers: &[Marker]) -> Option<Conflict> {
    let kinds: Vec<Kind> = markers.iter().map(|marker| marker.kind).collect();
    let ([Kind::Open, Kind::Separator, Kind::Close]
    | [Kind::Open, Kind::Base, Kind::Separator, Kind::Close]) = kinds[..]
    else {
        return None;
    };
    let [separator, close] = markers.last_chunk::<2>()?;
    Some(Conflict {
        span: markers[0].span.start..close.span.end,
        ours: markers[0].span.end..markers[1].span.start,
        theirs: separator.span.end..close.span.start,
        is_fenced: false,
    })
}
