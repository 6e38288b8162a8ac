//! A page as HTML that can run nothing and load nothing, drawn as Obsidian draws it.
//!
//! The renderer knows markdown. Its [`Host`] knows the project, and says where a link leads and what an embed shows.

mod blocks;
mod obsidian;
mod raw;
#[cfg(test)]
pub mod tests;
mod text;

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser};

pub use obsidian::{block_span, footnote_marks, tags};

use super::parse::with_footnotes_as_headings;
use super::{Link, Page, Section, Span};
use crate::base::secrets;

/// The class of the mark whose start gets an id of the same name.
pub const CITED: &str = "cited";

/// Each method but `link` returns HTML.
pub trait Host {
    fn link(&mut self, link: &Link) -> Destination;
    /// `![[target|label]]`, `![label](target)` or `<img>`.
    fn embed(&mut self, link: &Link, label: &str) -> String;
    fn code(&mut self, code: &str) -> String;
    fn code_block(&mut self, language: &str, code: &str) -> String;
    fn math(&mut self, latex: &str, is_block: bool) -> String;
    fn tag(&mut self, name: &str) -> String;
}

pub enum Destination {
    Address(String),
    /// It exists, and cannot be opened from here.
    Unlinked,
    Broken,
}

/// What a caller lays over the page's text.
#[derive(Default)]
pub struct Overlay {
    /// HTML in place of some text. An empty span inserts, and empty HTML hides.
    pub edits: Vec<(Span, String)>,
    /// Text to highlight, with the class of its `mark` element.
    pub marks: Vec<(&'static str, Span)>,
    /// Within another page, whose ids and line numbers it must not repeat.
    pub is_embedded: bool,
}

/// Renders a part of the page. Footnotes' own lines are left out. Each block has its line as `data-line`.
pub fn render(page: &Page, span: Span, mut overlay: Overlay, host: &mut dyn Host) -> String {
    obsidian::add_syntax(page, &span, &mut overlay, host);
    let markdown = with_footnotes_as_headings(page.text.get(span.clone()).unwrap_or_default());
    let mut writer = blocks::Writer::new(text::Text::new(page, overlay, host), span.start);
    writer.write(events(&markdown));
    writer.finish()
}

/// The parser cuts text at each character that might have been markup. This joins it again, so that an address
/// such as `https://a.org/b_c` comes whole.
fn events(markdown: &str) -> Vec<(Event<'_>, Span)> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_MATH;
    let is_verbatim = |text: &str, span: &Span| markdown.get(span.clone()) == Some(text);
    let mut events: Vec<(Event, Span)> = Vec::new();
    let mut last_is_verbatim = false;
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        let this_is_verbatim = matches!(&event, Event::Text(text) if is_verbatim(text, &span));
        match events.last_mut() {
            Some((last, joined))
                if last_is_verbatim && this_is_verbatim && joined.end == span.start =>
            {
                joined.end = span.end;
                *last = Event::Text(markdown[joined.clone()].into());
            }
            _ => events.push((event, span)),
        }
        last_is_verbatim = this_is_verbatim;
    }
    events
}

/// The page with its secrets masked. That must come before rendering, which may cut a secret into pieces.
pub fn masked(page: &Page) -> Cow<'_, Page> {
    match secrets::mask(&page.text) {
        Cow::Owned(text) if text != page.text => Cow::Owned(Page::parse(text)),
        _ => Cow::Borrowed(page),
    }
}

/// The id of a section's heading. As on GitHub, the second `Notes` is `notes-1`.
pub fn heading_id(page: &Page, section: &Section) -> String {
    let sections = page.sections.iter();
    let earlier = sections.take_while(|other| other.span.start < section.span.start);
    let repeats = earlier.filter(|other| other.anchor == section.anchor);
    numbered(&section.anchor, repeats.count())
}

/// Each section with the id of its heading.
pub fn headings(page: &Page) -> Vec<(&Section, String)> {
    let mut repeats = rustc_hash::FxHashMap::default();
    let mut headings = Vec::new();
    for section in &page.sections {
        let count: &mut usize = repeats.entry(section.anchor.as_str()).or_default();
        headings.push((section, numbered(&section.anchor, *count)));
        *count += 1;
    }
    headings
}

fn numbered(anchor: &str, repeats: usize) -> String {
    if repeats == 0 && !anchor.is_empty() {
        anchor.to_owned()
    } else {
        format!("{anchor}-{repeats}")
    }
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            other => escaped.push(other),
        }
    }
    escaped
}

impl Destination {
    /// The tags that stand around the link's label.
    pub fn tags(&self) -> (String, &'static str) {
        match self {
            Self::Address(address) => (format!("<a href=\"{}\">", escape(address)), "</a>"),
            Self::Unlinked => ("<span>".to_owned(), "</span>"),
            Self::Broken => (
                "<span class=\"broken\" title=\"This leads nowhere\">".to_owned(),
                "</span>",
            ),
        }
    }

    /// `label` is HTML.
    pub fn around(&self, label: &str) -> String {
        let (open, close) = self.tags();
        format!("{open}{label}{close}")
    }
}
