//! The opening of a README.

use crate::page::{Page, Statement};

/// Only this many bytes are read.
const MAX_LENGTH: usize = 8_000;
const MAX_SENTENCES: usize = 3;
/// How many sentences are searched for one that says what the project is.
const MAX_SENTENCES_SEARCHED: usize = 12;

/// The first sentences of prose, past titles and badges.
pub fn summary(text: &str) -> Vec<String> {
    let page = Page::parse(text[..text.floor_char_boundary(MAX_LENGTH)].to_owned());
    let Some(first) = opening_sentence(&page) else {
        return Vec::new();
    };
    let start = first.span.start;
    page.statements
        .iter()
        .skip_while(|sentence| sentence.span.start < start)
        .take_while(|sentence| !page.text[start..sentence.span.start].contains("\n\n"))
        .take(MAX_SENTENCES)
        .filter(|sentence| sentence.span.start == start || !sentence.words.ends_with(':'))
        .map(|sentence| sentence.words.replace("**", "").replace(['[', ']'], ""))
        .collect()
}

fn opening_sentence(page: &Page) -> Option<&Statement> {
    let prose: Vec<&Statement> = page
        .statements
        .iter()
        .filter(|sentence| is_prose(sentence) && !is_quote_or_badge(page, sentence))
        .take(MAX_SENTENCES_SEARCHED)
        .collect();
    // News often comes before the sentence that says what the project is.
    let definition = prose.iter().find(|sentence| is_definition(sentence));
    definition.or(prose.first()).copied()
}

fn is_prose(sentence: &Statement) -> bool {
    let words = sentence.words.replace("**", "");
    let markup = ["](", "][", "<", "::", "http", "|"];
    words.split(' ').count() >= 4
        && words.starts_with(char::is_alphabetic)
        && !markup.iter().any(|mark| words.contains(mark))
}

fn is_quote_or_badge(page: &Page, sentence: &Statement) -> bool {
    let (before, rest) = page.text.split_at(sentence.span.start);
    before.ends_with("> ") || (rest.starts_with(['!', '[']) && rest.contains("!["))
}

/// "Shop is a …"
fn is_definition(sentence: &Statement) -> bool {
    [" is a ", " is an "]
        .iter()
        .filter_map(|verb| sentence.words.find(verb))
        .any(|subject_length| subject_length < 25)
}
