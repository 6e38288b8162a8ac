//! The questions whose wording tells in what kind of text the answer stands.

use super::{MAX_PHRASING_BYTES, clauses};
use crate::base::words;

/// In lower case, without what stands between words. `X` is the project.
const PURPOSE_PHRASINGS: [&str; 14] = [
    "what is X",
    "what s X",
    "what is X about",
    "what is X for",
    "what does X do",
    "what is the purpose of X",
    "what problem does X solve",
    "describe X",
    "explain X",
    "summarise X",
    "summarize X",
    "tell me about X",
    "overview of X",
    "give me an overview of X",
];
const PROJECT_NOUNS: [&str; 4] = ["project", "repo", "codebase", "code base"];
/// After "the", these may as well be something in the code.
const NOUNS_AFTER_THIS: [&str; 7] = [
    "repository",
    "library",
    "package",
    "crate",
    "app",
    "application",
    "tool",
];

const TEST_OPENINGS: [&str; 8] = [
    "which tests",
    "what tests",
    "which test",
    "what test",
    "is there a test",
    "is there any test",
    "are there tests",
    "are there any tests",
];
/// One of these follows an opening. "Which test runner is used" is about something else.
const TEST_LINKS: &str = "for of that cover covers covering check checks checking exercise exercises \
    exercising show shows showing test tests verify verifies verifying";

#[derive(Debug, PartialEq)]
pub enum Wants {
    Anything,
    /// "Which tests cover the retry of a POST?"
    Tests,
    /// "What is this project?"
    Purpose,
    /// "What is Flask?", which asks the same if that is the project's name. In lower case.
    PurposeOf(String),
}

impl Wants {
    pub fn of(text: &str) -> Self {
        if text.len() >= MAX_PHRASING_BYTES {
            return Self::Anything;
        }
        let mut all = Vec::new();
        words::each_word(text, |word| all.push(word.to_lowercase()));
        let plain = all.join(" ");
        if asks_for_tests(&plain) && clauses(text).is_empty() {
            return Self::Tests;
        }
        let subjects = PURPOSE_PHRASINGS.iter().filter_map(|phrasing| {
            let (before, after) = phrasing.split_once('X')?;
            plain.strip_prefix(before)?.strip_suffix(after)
        });
        for subject in subjects {
            match subject.split_once(' ') {
                Some(("this" | "the", noun)) if PROJECT_NOUNS.contains(&noun) => {
                    return Self::Purpose;
                }
                Some(("this", noun)) if NOUNS_AFTER_THIS.contains(&noun) => return Self::Purpose,
                None => return Self::PurposeOf(subject.to_owned()),
                Some(_) => {}
            }
        }
        Self::Anything
    }
}

fn asks_for_tests(plain: &str) -> bool {
    let mut next_words = TEST_OPENINGS.iter().filter_map(|opening| {
        let rest = plain.strip_prefix(opening)?.strip_prefix(' ')?;
        rest.split(' ').next()
    });
    next_words.any(|next| TEST_LINKS.split_whitespace().any(|link| link == next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_phrasing_counts() {
        let cases = [
            ("What's this repo?", Wants::Purpose),
            ("what is this code base about", Wants::Purpose),
            ("What does this library do?", Wants::Purpose),
            ("what is Flask for?", Wants::PurposeOf("flask".into())),
            ("what does the repository do?", Wants::Anything),
            ("what is this project licensed under?", Wants::Anything),
            ("Which tests cover a lost reply?", Wants::Tests),
            ("is there a test for a lost reply", Wants::Tests),
            ("which test runner is used?", Wants::Anything),
            (
                "which tests cover it, and how is it built?",
                Wants::Anything,
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(Wants::of(text), expected, "{text}");
        }
    }
}
