//! Mends what a git merge did to a compiled block. No written word is lost, and a conflict in written
//! text keeps all its markers.

use super::block::{typed_lines, with_gap, wrapped};
use crate::page::conflicts::Conflict;
use crate::page::{BLOCK_END, BLOCK_OPEN, Page, Span, markup};

/// Whether a line of a block is one that wikic wrote.
type IsCompiled = fn(&str) -> bool;

/// The page with one block, and no conflict in it or across its edges. `None` if it is so already.
pub fn mended(page: &Page, is_compiled: IsCompiled) -> Option<String> {
    page.block.as_ref()?;
    let mut conflicts = page.conflicts().whole;
    conflicts.retain(|conflict| !conflict.is_fenced);
    let crosses_an_edge = |conflict: &Conflict| {
        let text = &page.text[conflict.span.clone()];
        text.contains(BLOCK_OPEN) || text.contains(BLOCK_END)
    };
    if conflicts.is_empty() {
        return with_one_block(page, is_compiled);
    }
    let ours = Side::of(page, &conflicts, |it| it.ours.clone(), is_compiled);
    let theirs = Side::of(page, &conflicts, |it| it.theirs.clone(), is_compiled);
    let block = ours.block.as_ref().or(theirs.block.as_ref())?;
    let written = if ours.adds_nothing_to(&theirs) {
        theirs.written.text.clone()
    } else if theirs.adds_nothing_to(&ours) {
        ours.written.text.clone()
    } else if conflicts.iter().any(crosses_an_edge) {
        let span = conflicts[0].span.clone();
        as_one_conflict(&ours.written.text, &theirs.written.text, &page.text[span])
    } else {
        // Conflicts that lie wholly inside the block go with its old content.
        return None;
    };
    Some(with_gap(&written) + block)
}

/// The page as one side of its conflicts has it.
struct Side {
    /// All but the block. What was typed into the block stands in its place.
    written: Page,
    /// With only the lines that wikic wrote.
    block: Option<String>,
}

impl Side {
    fn of(
        page: &Page,
        conflicts: &[Conflict],
        lines_of: fn(&Conflict) -> Span,
        is_compiled: IsCompiled,
    ) -> Self {
        let edits = conflicts.iter().map(|conflict| {
            (
                conflict.span.clone(),
                page.text[lines_of(conflict)].to_owned(),
            )
        });
        let mut side = Page::parse(markup::spliced(&page.text, edits.collect()));
        if let Some(text) = with_one_block(&side, is_compiled) {
            side = Page::parse(text);
        }
        let Some(block) = side.block.clone() else {
            return Self {
                written: side,
                block: None,
            };
        };
        let content = &side.text[block.content];
        let facts = content.lines().filter(|line| is_compiled(line));
        let facts: String = facts.map(|line| format!("{line}\n")).collect();
        let written = markup::spliced(
            &side.text,
            vec![(block.span, typed_lines(content, is_compiled))],
        );
        let written = match written.trim_end() {
            "" => String::new(),
            text => format!("{text}\n"),
        };
        Self {
            written: Page::parse(written),
            block: Some(wrapped(&facts)),
        }
    }

    /// As when both sides made the page, and only the other wrote on it.
    fn adds_nothing_to(&self, other: &Self) -> bool {
        let frontmatter = &self.written.text[self.written.frontmatter.span.clone()];
        let is_in_other = |line: &str| other.written.text.lines().any(|it| it == line);
        !self.written.has_written_text() && frontmatter.lines().all(is_in_other)
    }
}

/// One text, in which the lines from the first difference to the last stand between the markers that
/// `conflict` starts and ends with.
fn as_one_conflict(ours: &str, theirs: &str, conflict: &str) -> String {
    if ours == theirs {
        return ours.to_owned();
    }
    let ours: Vec<&str> = ours.split_inclusive('\n').collect();
    let theirs: Vec<&str> = theirs.split_inclusive('\n').collect();
    let start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    let from_the_end = ours[start..].iter().rev().zip(theirs[start..].iter().rev());
    let end = from_the_end.take_while(|(a, b)| a == b).count();
    format!(
        "{}{}\n{}=======\n{}{}\n{}",
        ours[..start].concat(),
        conflict.lines().next().unwrap_or_default(),
        ours[start..ours.len() - end].concat(),
        theirs[start..theirs.len() - end].concat(),
        conflict.lines().next_back().unwrap_or_default(),
        ours[ours.len() - end..].concat(),
    )
}

/// Removes the blocks after the first, but for what was typed into them. Keeping both sides of a
/// conflict makes such blocks, and so does git's `union`.
fn with_one_block(page: &Page, is_compiled: IsCompiled) -> Option<String> {
    let text = &page.text;
    let line_end = |offset: usize| {
        text[offset..]
            .find('\n')
            .map_or(text.len(), |at| offset + at + 1)
    };
    let marker_end = |offset: usize| {
        text[offset..]
            .find("-->")
            .map_or(offset, |at| offset + at + 3)
    };
    let frontmatter = &text[page.frontmatter.span.clone()];
    let mut edits = Vec::new();
    let mut previous_end = page.block.as_ref()?.span.end;
    let mut opening = None;
    for close in page.extra_block_markers() {
        if text[close..].starts_with(BLOCK_OPEN) {
            opening = Some(close);
            continue;
        }
        let start = opening.take().or_else(|| {
            let above = text.get(previous_end..close)?;
            Some(close - tail_length(above, is_compiled)?)
        });
        let Some(open) = start.filter(|&open| open >= previous_end) else {
            continue;
        };
        // The other side's whole page may have come along.
        if !frontmatter.is_empty()
            && let Some(at) = text[previous_end..open].find(frontmatter)
        {
            let start = previous_end + at;
            edits.push((start..start + frontmatter.len(), String::new()));
        }
        let has_opening = text[open..].starts_with(BLOCK_OPEN);
        let content_start = if has_opening { marker_end(open) } else { open };
        let content = &text[content_start.min(close)..close];
        let after = &text[marker_end(close)..line_end(close)];
        let mut typed = typed_lines(content, is_compiled);
        if !after.trim().is_empty() {
            typed += after;
        }
        previous_end = line_end(close);
        edits.push((open..previous_end, typed));
    }
    if edits.is_empty() {
        return None;
    }
    Some(format!("{}\n", markup::spliced(text, edits).trim_end()))
}

/// How many bytes at the end of `text` are the last lines of a block whose start both sides shared.
/// `None` if one of them is a mere path or link in a list, which a writer may have typed as well.
fn tail_length(text: &str, is_compiled: IsCompiled) -> Option<usize> {
    let mut length = 0;
    for line in text.split_inclusive('\n').rev() {
        if !line.trim().is_empty() && !is_compiled(line.trim_end()) {
            break;
        }
        if line.starts_with("- `") || line.starts_with("- [") {
            return None;
        }
        length += line.len();
    }
    Some(length)
}
