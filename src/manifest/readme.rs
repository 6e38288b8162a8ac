//! The opening of a README.

use crate::page::Page;

/// The first sentences of prose, past titles and badges.
pub fn summary(text: &str) -> Vec<String> {
    let page = Page::parse(text[..text.floor_char_boundary(8_000)].to_owned());
    let is_prose = |words: &str| words.split(' ').count() >= 4 && words.starts_with(char::is_alphabetic) && !["](", "][", "<", "::", "http", "|"].iter().any(|mark| words.contains(mark));
    let is_margin = |start: usize| page.text[..start].ends_with("> ") || page.text[start..].starts_with(['!', '[']) && page.text[start..].contains("![");
    let mut statements = page.statements.iter().skip_while(|it| !is_prose(&it.words.replace("**", "")) || is_margin(it.span.start)).peekable();
    let start = statements.peek().map_or(0, |it| it.span.start);
    statements.take_while(|it| !page.text[start..it.span.start].contains("\n\n")).take(3).map(|it| it.words.replace("**", "")).collect()
}
