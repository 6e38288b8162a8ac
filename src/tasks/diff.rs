//! A diff for a writer, who reads it to judge a statement and pays for each line.

use std::sync::LazyLock;

use regex::Regex;
use similar::{ChangeTag, DiffOp, TextDiff};

use crate::base::text::{fenced, pattern};
use crate::code::Language;

/// A longer diff is abridged.
const MAX_PLAIN_LINES: usize = 8;
const MAX_LINES: usize = 300;
/// With fewer removed lines than this, code does not count as rewritten.
const MIN_REWRITTEN_LINES: usize = 8;

/// A line that does nothing but log, such as `self.log.debug("sent")`.
static LOGGING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\s*(\w+\.)*_?log(ger|ging)?\.(trace|debug|info)f?\(.*\);?\s*$")
});
static SPEAKS_OF_LOGS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(log|debug|verbos|print|report|messag|output|silent|quiet)"));

/// What to leave out of some code, for one who judges a statement by it.
#[derive(Clone, Copy)]
pub struct Abridger {
    language: Option<Language>,
    keeps_logging: bool,
}

impl Abridger {
    /// `words` are those of the statement.
    pub fn for_statement(language: Option<Language>, words: &str) -> Self {
        Self {
            language,
            keeps_logging: SPEAKS_OF_LOGS.is_match(words),
        }
    }

    /// `text` without empty lines, comments but for those of a deprecation, and logging that is beside the point.
    pub fn substance(self, text: &str) -> String {
        let outline = self.language.map(|language| language.outline(text));
        let comments = outline.as_ref().map_or(&[][..], |it| &it.comments);
        let mut kept = String::new();
        for (number, line) in (1..).zip(text.lines()) {
            let is_aside = comments.iter().any(|run| run.contains(number))
                || (!self.keeps_logging && LOGGING.is_match(line));
            if !line.trim().is_empty() && (!is_aside || line.to_lowercase().contains("deprecat")) {
                kept += &format!("{line}\n");
            }
        }
        kept
    }
}

/// A long one is of the substance alone, has less context, and leaves out removed lines that only
/// gained words or changed their type. Each line of the substance that is new is shown.
pub fn diff(was: &str, now: &str, abridger: Abridger) -> String {
    let mut label = "diff";
    let mut lines = lines_of(was, now, false);
    if lines.len() > MAX_PLAIN_LINES {
        let (was, now) = (abridger.substance(was), abridger.substance(now));
        let abridged = lines_of(&was, &now, true);
        // Where much was rewritten, all of the present code is shorter than the diff, and says more.
        let removed = abridged.iter().filter(|line| line.starts_with('-'));
        if removed.count() >= MIN_REWRITTEN_LINES
            && let present = present_lines(&was, &now)
            && bytes(&present) <= bytes(&abridged)
        {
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
    let is_restated = |index: usize, old: &str| {
        let has_grown = removed.len() == added.len() && only_gained_words(&[old], &[added[index]]);
        let declared = without_type(old);
        has_grown || (declared.is_some() && added.iter().any(|new| without_type(new) == declared))
    };
    let lines = removed.iter().copied().enumerate();
    let lost = lines.filter(|&(index, old)| !is_restated(index, old));
    lost.map(|(_, old)| old).collect()
}

/// The name and the value in `name: Type = value`.
fn without_type(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim().split_once(": ")?;
    let (kind, value) = rest.split_once(" = ").unwrap_or((rest, ""));
    // In `tries: 3` there is no type.
    let is_type = kind.starts_with(char::is_alphabetic) && kind.contains(['[', '<', '|']);
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_name && is_type).then_some((name, value))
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
