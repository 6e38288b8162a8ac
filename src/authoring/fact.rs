//! A fact that was given as plain text, made into one statement.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::cleaned;
use super::footnotes::{footnote_line, references};
use crate::base::Digest;
use crate::base::text::{has_words, one_line, pattern};
use crate::evidence::Citation;
use crate::page::{PREVIOUSLY, Page, Span, Statement, markup};

const MAX_FACT_BYTES: usize = 4_000;

/// What would start a link, a footnote, a tag, a comment, an escape or code.
static INLINE_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[\[+|\[\^|\]\(|<[A-Za-z/!?]|%%+|`|\\(?:[[:punct:]]|$)"));
/// What would make a list item a heading, a quotation, a table, a rule, a fence or another list.
static BLOCK_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[>|\[]|#+ |[-+*] |~~~|\d{1,9}[.)] )"));

pub struct Fact {
    /// One line of markdown that reads as the writer's text.
    pub words: String,
    /// The targets of footnotes that the writer typed out of habit.
    pub footnoted: Vec<String>,
}

impl Fact {
    pub fn parse(content: &str) -> Result<Self> {
        ensure!(
            content.len() <= MAX_FACT_BYTES,
            "the fact is over the limit of 4,000 bytes: remember one fact at a time, or `write` a page"
        );
        let page = Page::parse(cleaned(content)?);
        let mut removals: Vec<(Span, String)> = references(&page)
            .filter(|reference| page.footnote(&reference.label).is_some())
            .map(|reference| (reference.span.clone(), String::new()))
            .collect();
        let mut footnoted = Vec::new();
        for footnote in &page.footnotes {
            removals.push((footnote.span.clone(), String::new()));
            footnoted.push(Citation::read(&footnote.content).target.to_string());
        }
        let text = markup::spliced(&page.text, removals).replace(char::is_control, " ");
        let text = one_line(&text);
        ensure!(
            has_words(&text),
            "`content` has no words: give the fact to remember"
        );
        Ok(Self {
            words: escaped(text.strip_prefix("- ").unwrap_or(&text)),
            footnoted,
        })
    }
}

/// The references and the footnotes by which a statement of these `words` cites `targets`.
pub struct Footnotes {
    pub references: String,
    pub lines: String,
}

impl Footnotes {
    pub fn new(words: &str, targets: &[String]) -> Self {
        let mut references = String::new();
        let mut lines = String::new();
        for target in targets {
            // The footnote of a web address keeps this label, so it must be one of a kind.
            let label = Digest::of_parts([words, target]).short(6);
            references += &format!("[^{label}]");
            lines += &footnote_line(&label, target);
        }
        Self { references, lines }
    }
}

/// A statement as history: without footnotes, but with what they said.
pub fn as_history(page: &Page, statement: &Statement) -> String {
    let start = statement.span.start;
    let mut removals = Vec::new();
    let mut sources = Vec::new();
    for mark in &statement.marks {
        removals.push((
            mark.span.start - start..mark.span.end - start,
            String::new(),
        ));
        if let Some(footnote) = page.footnote(&mark.label) {
            sources.push(escaped(&Citation::read(&footnote.content).shown()));
        }
    }
    let text = markup::spliced(&page.text[statement.span.clone()], removals);
    if sources.is_empty() {
        return format!("{PREVIOUSLY}: {text}");
    }
    format!("{PREVIOUSLY}, by {}: {text}", sources.join(" and "))
}

/// Escapes no more than it must, since answers show a statement as it is written. Inline code stays.
fn escaped(text: &str) -> String {
    let mut result = String::new();
    let mut end = 0;
    for code in markup::code_spans(text) {
        result += &escaped_prose(&text[end..code.start]);
        end = code.end;
        result += &text[code];
    }
    result += &escaped_prose(&text[end..]);
    if BLOCK_MARKUP.is_match(&result) {
        let digits = result.bytes().take_while(u8::is_ascii_digit).count();
        result.insert(digits, '\\');
    }
    // Right before the footnote reference, a bracket would open a wikilink and a backslash would hide it.
    if result.ends_with(['[', '\\']) {
        result.push(' ');
    }
    result
}

fn escaped_prose(prose: &str) -> String {
    let escape = |found: &regex::Captures| {
        let mut escaped = String::new();
        for c in found[0].chars() {
            if c.is_ascii_punctuation() {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped
    };
    INLINE_MARKUP.replace_all(prose, escape).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_one_cited_statement_that_reads_the_same() {
        for text in [
            "# Not a heading. Two sentences.",
            "1. Not a list",
            "> [!contradiction] no callout",
            "[a]: b",
            "| a | b |",
            "~~~ no fence",
            "``` no fence",
            "handlers[0](x) takes [[a]] and [^b] and ![c](d) and [",
            "a Vec<T> <!-- wikic:end --> %%hidden%% <script>",
            "`a[0](<b>)` and ``a ` b`` and a lone ` tick",
            r"C:\dir\.git and \`x` ends in \",
        ] {
            let words = Fact::parse(text).unwrap().words;
            let page = Page::parse(format!("- {words}[^1]\n- Next %% `one`.\n\n[^1]: user\n"));
            let [statement, _] = &page.statements[..] else {
                panic!("{}", page.text);
            };
            assert_eq!(markup::unescape(&statement.words), text);
            assert_eq!(statement.marks.len(), 1, "{words}");
            assert!(page.links.is_empty() && page.sections.is_empty(), "{words}");
        }
    }
}
