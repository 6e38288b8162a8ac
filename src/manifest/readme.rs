//! What a README says: the project's title, what it is, and the names that its examples use.

use std::sync::LazyLock;

use regex::Regex;

use super::first_capture;
use crate::base::Lines;
use crate::base::text::{has_words, one_line, pattern};
use crate::page::{Page, Statement, markup};

/// Only this many bytes are read for the title and the summary.
const MAX_LENGTH: usize = 8_000;
const MAX_SENTENCES: usize = 3;
/// How many sentences are searched for one that says what the project is.
const MAX_SENTENCES_SEARCHED: usize = 12;
const MAX_EXAMPLES: usize = 10;

/// A section whose heading starts with one of these may say what the project is.
const INTRODUCTIONS: [&str; 6] = [
    "about",
    "description",
    "intro",
    "overview",
    "summary",
    "what is",
];
/// A sentence that starts with one of these tells the reader to do something, or points elsewhere.
const NOT_DESCRIPTIONS: [&str; 22] = [
    "check",
    "click",
    "clone",
    "copyright",
    "download",
    "follow",
    "for",
    "here",
    "if",
    "install",
    "join",
    "located",
    "note",
    "please",
    "read",
    "see",
    "thanks",
    "there",
    "to",
    "visit",
    "warning",
    "you",
];

/// `[label][target]`, which stays as text if the target is defined past the part that is read.
static MARKDOWN_REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]+)\]\[[^\]]*\]"));
/// `` `label`_ `` or `` `label <target>`_ ``.
static RST_REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`<]+?)\s*(?:<[^>]*>)?`__?"));

pub struct Title {
    pub name: String,
    /// `a fast router` in `# Chi - a fast router`.
    pub tagline: Option<String>,
}

/// The top heading, in Markdown or HTML, if the README starts with one.
pub fn title(text: &str) -> Option<Title> {
    let page = opening(text);
    let heading = match page.sections.first() {
        Some(section) if section.level == 1 && !is_introduction(&section.title) => {
            section.title.clone()
        }
        _ => first_capture(r"<h1[^>]*>([^<]+)<", &page.text)?,
    };
    // Badges often follow on the same line.
    let heading = one_line(heading.split(['<', '[', '|']).next()?.trim_end_matches('!'));
    let parts = [" - ", " – ", " — ", ": "]
        .iter()
        .find_map(|separator| heading.split_once(separator));
    let name = parts.map_or(heading.as_str(), |(name, _)| name);
    if !has_words(name) || name.eq_ignore_ascii_case("readme") {
        return None;
    }
    Some(Title {
        name: name.to_owned(),
        tagline: parts.map(|(_, tagline)| tagline.to_owned()),
    })
}

/// The first sentences that describe the project, past titles and badges. There may be none.
pub fn summary(text: &str) -> Vec<String> {
    let page = opening(text);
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
        .map(|sentence| plain_words(sentence).replace(['[', ']'], ""))
        .collect()
}

/// The lines of the paragraph in which the summary starts, from its first sentence on.
pub fn introduction(text: &str) -> Option<Lines> {
    let page = opening(text);
    let start = opening_sentence(&page)?.span.start;
    let lines = page.text[start..].lines();
    let count = lines.take_while(|line| !line.trim().is_empty()).count() as u32;
    let first = page.line(start);
    Some(Lines::new(first, first + count.saturating_sub(1)))
}

/// The names that the first examples call, or that look like types, once for each use.
pub fn names_in_examples(text: &str) -> Vec<&str> {
    let blocks = markup::code_blocks(text);
    let mut lines: Vec<&str> = Vec::new();
    for block in blocks.iter().take(MAX_EXAMPLES) {
        lines.extend(block.of(text).map(|(_, line)| line));
    }
    // reStructuredText and older Markdown mark code by indentation alone.
    if blocks.is_empty() {
        lines.extend(text.lines().filter(|line| line.starts_with("   ")));
    }
    let name = pattern(r"\b[A-Z]\w*(?:[.(<]|::)|\b\w+\(");
    lines
        .into_iter()
        .flat_map(|line| name.find_iter(line))
        .map(|found| found.as_str().trim_end_matches(['(', '.', '<', ':']))
        // An example defines its own `main`.
        .filter(|name| *name != "main")
        .collect()
}

fn opening(text: &str) -> Page {
    Page::parse(text[..text.floor_char_boundary(MAX_LENGTH)].to_owned())
}

fn opening_sentence(page: &Page) -> Option<&Statement> {
    let prose: Vec<&Statement> = page
        .statements
        .iter()
        .filter(|sentence| is_description(page, sentence) && !is_aside(page, sentence))
        .filter(|sentence| !refers_back(page, sentence))
        .take(MAX_SENTENCES_SEARCHED)
        .collect();
    // News often comes before the sentence that says what the project is.
    let definition = prose.iter().find(|sentence| is_definition(page, sentence));
    definition
        .or_else(|| {
            prose
                .iter()
                .find(|sentence| is_in_introduction(page, sentence))
        })
        .copied()
}

fn plain_words(sentence: &Statement) -> String {
    let words = MARKDOWN_REFERENCE.replace_all(&sentence.words, "$1");
    let words = RST_REFERENCE.replace_all(&words, "$1");
    words.replace("**", "").replace('`', "")
}

fn is_description(page: &Page, sentence: &Statement) -> bool {
    let words = plain_words(sentence);
    let first_word = words.split([' ', ':', ',']).next().unwrap_or_default();
    // "Click is a…" names a project, and tells nobody to click.
    let is_title = page
        .sections
        .first()
        .is_some_and(|title| title.title == first_word);
    let markup = ["](", "][", "<", "::", "http:", "https:", "|"];
    words.split(' ').count() >= 4
        && words.starts_with(char::is_alphabetic)
        && (is_title || !NOT_DESCRIPTIONS.contains(&first_word.to_lowercase().as_str()))
        && !markup.iter().any(|mark| words.contains(mark))
}

/// Whether it starts a quotation, an item of a list or a row of badges.
fn is_aside(page: &Page, sentence: &Statement) -> bool {
    let (before, rest) = page.text.split_at(sentence.span.start);
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    matches!(line_start.trim(), ">" | "-" | "*")
        || rest.starts_with("![")
        || rest.starts_with("[![")
}

/// "Try Kiln instead. It is smaller": within a paragraph, "it" may be anything.
fn refers_back(page: &Page, sentence: &Statement) -> bool {
    let before = &page.text[..sentence.span.start];
    let paragraph_so_far = before.rsplit("\n\n").next().unwrap_or_default();
    let first_word = sentence.words.split([' ', '\'', '’']).next();
    paragraph_so_far.trim_end().ends_with(['.', '!']) && matches!(first_word, Some("It" | "They"))
}

/// "Shop is a …". Past the introduction, the subject must be in a heading: "Redis is a requirement" is not.
fn is_definition(page: &Page, sentence: &Statement) -> bool {
    let words = plain_words(sentence);
    let Some((subject, _)) = words.split_once(" is a ").or(words.split_once(" is an ")) else {
        return false;
    };
    let is_in_title = page.sections.first().is_some_and(|title| {
        let title = title.title.to_lowercase();
        title.contains(&subject.to_lowercase())
    });
    subject.len() < 25 && (is_in_title || is_in_introduction(page, sentence))
}

/// Whether it stands before any heading, under the title, or under a heading such as "Overview".
fn is_in_introduction(page: &Page, sentence: &Statement) -> bool {
    let mut headings_above = page
        .sections
        .iter()
        .filter(|section| section.span.start <= sentence.span.start);
    let Some(nearest) = headings_above.next_back() else {
        return true;
    };
    let is_title =
        headings_above.next().is_none() && (nearest.level == 1 || nearest.span.start == 0);
    is_title || is_introduction(&nearest.title)
}

fn is_introduction(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let words = heading.trim_start_matches(|c: char| !c.is_alphabetic());
    INTRODUCTIONS.iter().any(|start| words.starts_with(start))
}
