//! How a passage of the docs changed, paragraph by paragraph and whatever its markup.

use rustc_hash::FxHashSet;

use crate::analysis::overlap::count_shared;
use crate::base::text::{fenced, has_words};
use crate::base::words::hashed_stems;

/// Of a larger change, only what is closest to the statements is shown.
const MAX_WHOLE_BYTES: usize = 600;
const PARAGRAPHS_PER_STATEMENT: usize = 2;

/// The paragraphs that differ in more than markup. `statements` are as for an `Abridger`.
pub fn of_passage(was: &str, now: &str, statements: Option<&str>) -> String {
    let changed = only_in(was, now, '-', None) + &only_in(now, was, '+', None);
    if changed.is_empty() {
        return "Its words are the same.".to_owned();
    }
    if changed.len() <= MAX_WHOLE_BYTES || statements.is_none() {
        return fenced("diff of the paragraphs that changed", &changed);
    }
    let mut closest = only_in(now, was, '+', statements);
    // What the docs said matters only if they no longer say it.
    let removed = only_in(was, now, '-', statements);
    let (own, present) = (
        hashed_stems(statements.unwrap_or_default()),
        hashed_stems(now),
    );
    let is_lost = |word: &u32| own.contains(word) && !present.contains(word);
    if closest.is_empty() || hashed_stems(&removed).iter().any(is_lost) {
        closest = removed + &closest;
    }
    if closest.is_empty() {
        return "The paragraphs that are closest to the statements are the same.".to_owned();
    }
    fenced("diff of the paragraphs closest to the statements", &closest)
}

/// The paragraphs of `text` that `other` lacks. With `statements`, only those that are closest to one.
fn only_in(text: &str, other: &str, sign: char, statements: Option<&str>) -> String {
    let other: FxHashSet<String> = paragraphs(other).iter().map(|it| plain(it)).collect();
    let paragraphs = paragraphs(text);
    let wanted = statements.map(|statements| closest(&paragraphs, statements));
    let mut shown = String::new();
    for (index, paragraph) in paragraphs.iter().enumerate() {
        let is_wanted = wanted.as_ref().is_none_or(|it| it.contains(&index));
        if is_wanted && !other.contains(&plain(paragraph)) {
            shown.extend(paragraph.iter().map(|line| format!("{sign}{line}\n")));
        }
    }
    shown
}

/// The indexes of the paragraphs that share most words with each statement. Where a statement shares
/// none, any paragraph may be meant.
fn closest(paragraphs: &[Vec<&str>], statements: &str) -> FxHashSet<usize> {
    let words = Vec::from_iter(paragraphs.iter().map(|it| hashed_stems(&it.join(" "))));
    let mut closest = FxHashSet::default();
    for statement in statements.lines() {
        let own = hashed_stems(statement);
        let shared = Vec::from_iter(words.iter().map(|it| count_shared(&own, it)));
        let mut indexes = Vec::from_iter(0..paragraphs.len());
        if shared.iter().any(|&count| count > 0) {
            indexes.retain(|&index| shared[index] > 0);
            indexes.sort_by_key(|&index| std::cmp::Reverse(shared[index]));
            indexes.truncate(PARAGRAPHS_PER_STATEMENT);
        }
        closest.extend(indexes);
    }
    closest
}

/// The runs of lines between those that are empty or only markup. Each item of a list is one.
fn paragraphs(text: &str) -> Vec<Vec<&str>> {
    let lines: Vec<&str> = text.lines().collect();
    let runs = lines.split(|line| is_markup(line.trim()));
    let is_item = |line: &str| line.starts_with("- ") || line.starts_with("* ");
    let parts = runs.flat_map(|run| run.chunk_by(move |_, next| !is_item(next)));
    parts.map(Vec::from).collect()
}

/// An underline, a fence, or what opens a block of code or names a place in reStructuredText.
fn is_markup(line: &str) -> bool {
    let starts = ["```", ".. code-block::", ".. mermaid::", ".. _"];
    !has_words(line) || starts.iter().any(|start| line.starts_with(start))
}

/// Without line breaks, indentation, prompts, and the marks of headings and code.
fn plain(paragraph: &[&str]) -> String {
    let lines = paragraph
        .iter()
        .map(|it| it.trim().trim_start_matches("$ "));
    let text = Vec::from_iter(lines).join(" ").replace('`', "");
    let words: Vec<&str> = text
        .trim_start_matches(['#', '-', '*'])
        .split_whitespace()
        .collect();
    words.join(" ")
}
