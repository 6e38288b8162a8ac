//! The opening of a README.

use crate::page::Page;

/// The first sentences of prose, past titles and badges.
pub fn summary(text: &str) -> Vec<String> {
    let page = Page::parse(text[..text.floor_char_boundary(8_000)].to_owned());
    let is_prose = |words: &str| {
        words.split(' ').count() >= 4
            && words.starts_with(char::is_alphabetic)
            && !["](", "][", "<", "::", "http", "|"]
                .iter()
                .any(|mark| words.contains(mark))
    };
    let is_margin = |start: usize| {
        page.text[..start].ends_with("> ")
            || page.text[start..].starts_with(['!', '[']) && page.text[start..].contains("![")
    };
    let prose = || {
        page.statements
            .iter()
            .enumerate()
            .filter(|(_, it)| is_prose(&it.words.replace("**", "")) && !is_margin(it.span.start))
    };
    // News often comes before the sentence that says what the project is.
    let defines = |words: &str| {
        [" is a ", " is an "]
            .iter()
            .any(|verb| words.find(verb).is_some_and(|at| at < 25))
    };
    let first = prose()
        .take(12)
        .find(|(_, it)| defines(&it.words))
        .or_else(|| prose().next())
        .map_or(page.statements.len(), |(index, _)| index);
    let mut statements = page.statements[first..].iter().peekable();
    let start = statements.peek().map_or(0, |it| it.span.start);
    statements
        .take_while(|it| !page.text[start..it.span.start].contains("\n\n"))
        .take(3)
        .filter(|it| it.span.start == start || !it.words.ends_with(':'))
        .map(|it| it.words.replace("**", "").replace(['[', ']'], ""))
        .collect()
}
