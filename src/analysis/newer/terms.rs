//! The terms by which a statement is matched with what is newer.

use crate::base::{dates, words};

/// What a statement is about.
#[derive(Default)]
pub struct Subject {
    pub terms: Vec<u32>,
    /// Those that its page's title has too.
    pub titled: Vec<u32>,
    /// Those that were made up for one thing, such as `RC3`, `654`, `3.13` and `NodeConf`. They
    /// count twice.
    pub coined: Vec<u32>,
}

impl Subject {
    pub fn of(statement: &str, title: &str) -> Self {
        let own = terms(statement);
        let mut titled = terms(title);
        titled.retain(|term| own.contains(term));
        let telling = telling_words(statement);
        let coined: Vec<&str> = telling.split(' ').filter(|it| is_coined(it)).collect();
        Self {
            terms: own,
            titled,
            coined: terms(&coined.join(" ")),
        }
    }

    /// Of a text in which no term counts more than another.
    pub fn plain(text: &str) -> Self {
        Self {
            terms: terms(text),
            ..Self::default()
        }
    }
}

fn is_coined(word: &str) -> bool {
    let is_year = dates::year(word).is_some();
    let is_numbered = word.contains(|c: char| c.is_ascii_digit()) && !is_year;
    is_numbered || words::parts(word).len() > 1
}

/// In lower case, so that `NodeConf` is one term, and the same as `Nodeconf`.
pub fn terms(text: &str) -> Vec<u32> {
    words::hashed_stems(&telling_words(text).to_lowercase())
}

/// Addresses are left out, and so are the shortest words, which in most languages only join others.
fn telling_words(text: &str) -> String {
    let mut kept = String::new();
    for piece in text.split([' ', '\n', '(', '<']) {
        if piece.contains("://") {
            continue;
        }
        words::each_word(piece, |word| {
            if word.len() > 2 || (word.len() == 2 && word.bytes().all(|c| c.is_ascii_uppercase())) {
                kept.push_str(word);
                kept.push(' ');
            }
        });
        // A version would fall apart into words that are too short, so `3.13.0` adds `3v13`.
        for run in piece.split(|c: char| !c.is_ascii_digit() && c != '.') {
            let mut numbers = run.split('.').filter(|number| !number.is_empty());
            if let (Some(major), Some(minor)) = (numbers.next(), numbers.next()) {
                kept += &format!("{major}v{minor} ");
            }
        }
    }
    kept
}
