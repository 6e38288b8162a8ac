//! A diff for a writer, who reads it to judge a statement and pays for each line.

use similar::{ChangeTag, DiffOp, TextDiff};

use crate::base::text::fenced;
use crate::code::Language;

/// A longer diff is abridged.
const MAX_PLAIN_LINES: usize = 14;
const MAX_LINES: usize = 300;
/// With fewer removed lines than this, code does not count as rewritten.
const MIN_REWRITTEN_LINES: usize = 8;

/// A long one has less context, and leaves out empty lines, comments in `language`, and removed
/// lines that only gained words, as when types were added. Each line of code that is new is shown.
pub fn diff(was: &str, now: &str, language: Option<Language>) -> String {
    let mut label = "diff";
    let mut lines = lines_of(was, now, false);
    if lines.len() > MAX_PLAIN_LINES {
        let (was, now) = (substance(was, language), substance(now, language));
        let abridged = lines_of(&was, &now, true);
        // Where much was rewritten, all of the present code is shorter than the diff, and says more.
        let present = present_lines(&was, &now);
        let removed = abridged.iter().filter(|line| line.starts_with('-'));
        if removed.count() >= MIN_REWRITTEN_LINES && bytes(&present) <= bytes(&abridged) {
            (label, lines) = ("diff all of it now, without the removed lines", present);
        } else if !abridged.is_empty() {
            (label, lines) = ("diff abridged", abridged);
        }
    }
    let omitted = lines.len().saturating_sub(MAX_LINES);
    lines.truncate(MAX_LINES);
    let mut text = fenced(label, &lines.join("\n"));
    if omitted > 0 {
        text +=
            &format!("\nThe diff has {omitted} more lines: read the evidence before you confirm.");
    }
    text
}

fn bytes(lines: &[String]) -> usize {
    lines.iter().map(String::len).sum()
}

/// Every line of `now`, with `+` before those that are new.
fn present_lines(was: &str, now: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(was, now);
    let changes = diff.iter_all_changes();
    changes
        .filter(|change| change.tag() != ChangeTag::Delete)
        .map(|change| format!("{}{}", change.tag(), change.value().trim_end_matches('\n')))
        .collect()
}

/// Line numbers within an excerpt would mislead, so `@@` only separates the hunks.
fn lines_of(was: &str, now: &str, is_abridged: bool) -> Vec<String> {
    let diff = TextDiff::from_lines(was, now);
    let texts = |op: &DiffOp, tag: ChangeTag| -> Vec<&str> {
        let changes = diff.iter_changes(op).filter(|change| change.tag() == tag);
        changes
            .map(|change| change.value().trim_end_matches('\n'))
            .collect()
    };
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(if is_abridged { 1 } else { 2 }) {
        if !lines.is_empty() {
            lines.push("@@".to_owned());
        }
        for op in &hunk {
            let (mut removed, added) = (texts(op, ChangeTag::Delete), texts(op, ChangeTag::Insert));
            if is_abridged {
                removed = with_lost_words(&removed, &added);
            }
            let kept = texts(op, ChangeTag::Equal);
            lines.extend(kept.iter().map(|line| format!(" {line}")));
            lines.extend(removed.iter().map(|line| format!("-{line}")));
            lines.extend(added.iter().map(|line| format!("+{line}")));
        }
    }
    lines
}

/// Those of the `removed` lines that say something which the `added` ones do not.
fn with_lost_words<'a>(removed: &[&'a str], added: &[&str]) -> Vec<&'a str> {
    if only_gained_words(removed, added) {
        return Vec::new();
    }
    if removed.len() != added.len() {
        return removed.to_vec();
    }
    let pairs = removed.iter().zip(added);
    pairs
        .filter(|&(&old, &new)| !only_gained_words(&[old], &[new]))
        .map(|(&old, _)| old)
        .collect()
}

/// Whether `added` has all the words and operators of `removed`, in their order.
fn only_gained_words(removed: &[&str], added: &[&str]) -> bool {
    let mut added = pieces(added).into_iter();
    pieces(removed)
        .into_iter()
        .all(|piece| added.any(|other| other == piece))
}

/// Each word, and each other character but for space and quotation marks.
fn pieces<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let mut pieces = Vec::new();
    for part in lines
        .iter()
        .flat_map(|line| line.split_inclusive(is_separator))
    {
        let word = part.trim_end_matches(is_separator);
        pieces.extend([word, part[word.len()..].trim()]);
    }
    pieces.retain(|piece| !matches!(*piece, "" | "'" | "\""));
    pieces
}

/// Without empty lines and comments, unless they tell of a deprecation.
pub fn substance(text: &str, language: Option<Language>) -> String {
    let outline = language.map(|language| language.outline(text));
    let comments = outline.as_ref().map_or(&[][..], |it| &it.comments);
    let mut kept = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        let is_comment = comments.iter().any(|run| run.contains(number));
        if !line.trim().is_empty() && (!is_comment || line.to_lowercase().contains("deprecat")) {
            kept += &format!("{line}\n");
        }
    }
    kept
}
