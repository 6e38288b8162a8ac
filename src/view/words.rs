//! The words of a question, as they are found in what answers it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use crate::base::text::pattern;
use crate::base::words;

static TAG_OR_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^>]*>|&#?\w+;|\w+"));

pub struct Words {
    stems: FxHashSet<String>,
    /// Those of scripts that have no spaces, which are found within other words.
    unspaced: Vec<String>,
}

impl Words {
    pub fn of(question: &str) -> Self {
        let mut stems = FxHashSet::default();
        let mut unspaced = Vec::new();
        for word in question.split(|c: char| !c.is_alphanumeric() && c != '_') {
            let parts = words::parts(word);
            if word.chars().any(|c| c >= '\u{2e80}') {
                unspaced.push(word.to_owned());
            } else if parts.len() > 1 || !words::is_stop_word(&word.to_lowercase()) {
                stems.extend(
                    parts
                        .into_iter()
                        .filter(|part| part.len() > 1)
                        .map(words::stem),
                );
            }
        }
        Self { stems, unspaced }
    }

    /// Marks them in the text of `html`.
    pub fn mark(&self, html: &str) -> String {
        let marked = |word: &str| format!("<mark class=\"word\">{word}</mark>");
        let replace = |found: &Captures| {
            let mut rest = &found[0];
            if rest.starts_with(['<', '&']) {
                return rest.to_owned();
            }
            if let Some(word) = self
                .unspaced
                .iter()
                .find(|word| rest.contains(word.as_str()))
            {
                return rest.replace(word.as_str(), &marked(word));
            }
            let mut html = String::new();
            for part in words::parts(rest) {
                let (before, after) = rest.split_once(part).unwrap_or(("", rest));
                html += before;
                html += &if self.stems.contains(&words::stem(part)) {
                    marked(part)
                } else {
                    part.to_owned()
                };
                rest = after;
            }
            html + rest
        };
        TAG_OR_WORD.replace_all(html, replace).into_owned()
    }
}
