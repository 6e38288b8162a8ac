//! Shows a writer a passage of the docs at its new place.

use super::diff;
use crate::analysis::Wiki;
use crate::base::text::fenced;
use crate::evidence::{Check, Fate};

/// The paragraphs that tell where the passage went. `None` if it did not move, or to no known place.
pub fn describe(
    wiki: &Wiki,
    check: &Check,
    fate: &Fate,
    words: &str,
    statements: Option<&str>,
) -> Option<Vec<String>> {
    let project = &wiki.project;
    if let Some(moved) = wiki.checker.moved_passage(project, check, fate) {
        let place = moved.target.address();
        let was = fate.was.as_deref().unwrap_or_default();
        let change = diff::of_passage(was, &moved.text, statements);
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
