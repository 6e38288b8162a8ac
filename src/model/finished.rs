//! What the log records as dealt with: tasks, and comparisons of a statement with a document.

use std::collections::BTreeSet;

use super::Project;

/// Starts the comment that holds the keys.
pub const FINISHED: &str = "<!-- wikic:finished ";

pub fn finished(project: &Project) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    let Some(log) = project.pages.get(&project.layout.log()) else {
        return keys;
    };
    let text = &log.page.text;
    for (start, _) in text.match_indices(FINISHED) {
        // A writer's own words are escaped in the log, so they cannot finish a task.
        if !text[..start].ends_with('\\') {
            let words = text[start + FINISHED.len()..].split([' ', '\n']);
            keys.extend(words.take_while(|word| is_key(word)));
        }
    }
    keys
}

fn is_key(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
}
