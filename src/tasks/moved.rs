//! Shows a writer a passage of the docs at its new place.

use rustc_hash::FxHashSet;

use crate::analysis::Wiki;
use crate::base::text::{fenced, has_words};
use crate::evidence::{Check, Fate};

/// The paragraphs that tell where the passage went. `None` if it did not move, or to no known place.
pub fn describe(wiki: &Wiki, check: &Check, fate: &Fate, words: &str) -> Option<Vec<String>> {
    let project = &wiki.project;
    if let Some(moved) = wiki.checker.moved_passage(project, check, fate) {
        let place = moved.target.address();
        let change = comparison(fate.was.as_deref().unwrap_or_default(), &moved.text);
        return Some(vec![format!(
            "Moved to {place}, which a confirm or an edit will cite\n{change}"
        )]);
    }
    let (doc, likest) = wiki.checker.rewritten_doc(project, check, fate, words)?;
    let mut paragraphs = vec![format!(
        "It was rewritten as {doc}: cite what the statement rests on there."
    )];
    if let Some(likest) = likest {
        let text = fenced("", &likest.text);
        paragraphs.push(format!("Most like it now, {}\n{text}", likest.address));
    }
    Some(paragraphs)
}

/// The paragraphs that differ in more than markup, or all of `now` if that is shorter.
fn comparison(was: &str, now: &str) -> String {
    let changed = paragraphs_only_in(was, now, '-') + &paragraphs_only_in(now, was, '+');
    if changed.is_empty() {
        "Its words are the same.".to_owned()
    } else if changed.len() < now.len() {
        fenced("diff of the paragraphs that changed", &changed)
    } else {
        fenced("", now)
    }
}

fn paragraphs_only_in(text: &str, other: &str, sign: char) -> String {
    let other: FxHashSet<String> = paragraphs(other).iter().map(|it| plain(it)).collect();
    let mut shown = String::new();
    for paragraph in paragraphs(text) {
        if !other.contains(&plain(&paragraph)) {
            shown.extend(paragraph.iter().map(|line| format!("{sign}{line}\n")));
        }
    }
    shown
}

/// The runs of lines between those that are empty or only markup.
fn paragraphs(text: &str) -> Vec<Vec<&str>> {
    let lines: Vec<&str> = text.lines().collect();
    let runs = lines.split(|line| is_markup(line.trim()));
    runs.filter(|run| !run.is_empty()).map(Vec::from).collect()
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
    let words: Vec<&str> = text.trim_start_matches('#').split_whitespace().collect();
    words.join(" ")
}
