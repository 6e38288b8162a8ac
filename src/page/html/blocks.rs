//! Turns the markdown parser's events into tags.

use std::iter::Peekable;
use std::sync::LazyLock;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Tag, TagEnd};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::raw::RawHtml;
use super::text::Text;
use super::{escape, headings};
use crate::base::text::pattern;
use crate::page::{Link, Span};

/// The start of a quotation that is a callout: `> [!note]- Title`.
static CALLOUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\A>[ \t]*\[!([\w-]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(\S)?"));

type Events<'e> = Peekable<std::vec::IntoIter<(Event<'e>, Span)>>;

pub(super) struct Writer<'a, 'h> {
    text: Text<'a, 'h>,
    raw: RawHtml,
    /// Where the markdown starts in the page.
    offset: usize,
    /// By the offset of the heading.
    heading_ids: FxHashMap<usize, String>,
    /// For each element that is open, what closes it.
    closers: Vec<String>,
    /// What closes the title of a callout, while that is being written.
    open_title: Option<&'static str>,
    alignments: Vec<Alignment>,
    column: usize,
    is_in_table_head: bool,
}

impl<'a, 'h> Writer<'a, 'h> {
    pub fn new(text: Text<'a, 'h>, offset: usize) -> Self {
        let ids = headings(text.page).into_iter();
        Self {
            heading_ids: ids.map(|(section, id)| (section.span.start, id)).collect(),
            text,
            raw: RawHtml::default(),
            offset,
            closers: Vec::new(),
            open_title: None,
            alignments: Vec::new(),
            column: 0,
            is_in_table_head: false,
        }
    }

    pub fn finish(mut self) -> String {
        self.text.pass(usize::MAX);
        self.raw.close_all(&mut self.text);
        self.text.html
    }

    pub fn write(&mut self, events: Vec<(Event, Span)>) {
        let page = self.text.page;
        let mut events = events.into_iter().peekable();
        while let Some((event, span)) = events.next() {
            let span = span.start + self.offset..span.end + self.offset;
            let written = page.text.get(span.clone()).unwrap_or_default();
            let trimmed = span.start..span.start + written.trim_end().len();
            match event {
                Event::Start(tag) if self.is_replaced(&tag, &trimmed) => {
                    text_inside(&mut events);
                }
                Event::Start(tag) => self.start(tag, span, &mut events),
                Event::End(tag) => self.end(tag, trimmed.end),
                Event::Text(text) if *text == *written => self.text.write(span),
                Event::Text(text) => self.text.write_whole(&escape(&text), &span),
                Event::Code(code) => {
                    let html = if self.text.open_links.is_empty() {
                        self.text.host.code(&code)
                    } else {
                        format!("<code>{}</code>", escape(&code))
                    };
                    self.text.write_whole(&html, &span);
                }
                Event::InlineMath(latex) => self.math(&latex, false, span),
                Event::DisplayMath(latex) => self.math(&latex, true, span),
                Event::Html(html) | Event::InlineHtml(html) => {
                    self.raw.write(&mut self.text, &html, span);
                }
                _ if self.text.edit_around(&span).is_some() => {}
                Event::SoftBreak | Event::HardBreak if self.open_title.is_some() => {
                    self.text.html += self.open_title.take().unwrap_or_default();
                    self.text.html += &format!("<p{}>", self.line_attribute(span.end));
                }
                Event::SoftBreak => self.text.html.push('\n'),
                Event::HardBreak => self.text.html += "<br>",
                Event::Rule => self.text.html += "<hr>",
                Event::TaskListMarker(is_done) => {
                    let state = if is_done {
                        "checked aria-label=\"Done\""
                    } else {
                        "aria-label=\"To do\""
                    };
                    self.text.html += &format!("<input type=\"checkbox\" disabled {state}> ");
                }
                Event::FootnoteReference(_) => {}
            }
        }
    }

    /// A block goes only if it is hidden. A table keeps its cells.
    fn is_replaced(&self, tag: &Tag, span: &Span) -> bool {
        match self.text.edit_around(span) {
            Some(html) => is_inline(tag) || (html.is_empty() && *tag != Tag::TableCell),
            None => false,
        }
    }

    fn line_attribute(&self, offset: usize) -> String {
        if self.text.is_embedded {
            return String::new();
        }
        format!(" data-line=\"{}\"", self.text.page.line(offset))
    }

    fn open(&mut self, name: &str, attributes: &str) {
        self.text.html += &format!("<{name}{attributes}>");
        self.closers.push(format!("</{name}>"));
    }

    fn start(&mut self, tag: Tag, span: Span, events: &mut Events) {
        if is_inline(&tag) {
            self.text.write_edits_through(span.start);
        } else if let Some(before) = span.start.checked_sub(1) {
            self.text.write_edits_through(before);
        }
        let line = self.line_attribute(span.start);
        match tag {
            Tag::Paragraph => self.open("p", &line),
            Tag::Heading { level, .. } => {
                let id = match self.heading_ids.get(&span.start) {
                    Some(id) if !self.text.is_embedded => format!(" id=\"{}\"", escape(id)),
                    _ => String::new(),
                };
                self.open(&level.to_string(), &(id + &line));
            }
            Tag::BlockQuote(_) => self.quotation(&span, events),
            Tag::CodeBlock(kind) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',']).next(),
                    CodeBlockKind::Indented => None,
                };
                let code = text_inside(events);
                let html = self
                    .text
                    .host
                    .code_block(language.unwrap_or_default(), &code);
                self.text.html += &format!("<div{line}>");
                self.text.write_whole(&html, &span);
                self.text.html += "</div>";
            }
            Tag::HtmlBlock => self.raw.write(&mut self.text, &text_inside(events), span),
            Tag::List(None) => self.open("ul", ""),
            Tag::List(Some(first)) => self.open("ol", &format!(" start=\"{first}\"")),
            Tag::Item => self.open("li", &line),
            Tag::Table(alignments) => {
                self.alignments = alignments;
                self.open("table", " tabindex=\"0\"");
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = tag == Tag::TableHead;
                self.column = 0;
                self.open("tr", &line);
            }
            Tag::TableCell => {
                let class = match self.alignments.get(self.column) {
                    Some(Alignment::Center) => " class=\"center\"",
                    Some(Alignment::Right) => " class=\"right\"",
                    _ => "",
                };
                self.column += 1;
                self.open(if self.is_in_table_head { "th" } else { "td" }, class);
            }
            Tag::Emphasis => self.open("em", ""),
            Tag::Strong => self.open("strong", ""),
            Tag::Strikethrough => self.open("del", ""),
            Tag::Link {
                link_type,
                dest_url,
                ..
            } => {
                let scheme = if link_type == LinkType::Email {
                    "mailto:"
                } else {
                    ""
                };
                self.text
                    .open_link(&Link::to(&format!("{scheme}{dest_url}")));
            }
            Tag::Image { dest_url, .. } => {
                let label = text_inside(events);
                let link = Link::to(&dest_url);
                // A badge is a remote picture inside a link.
                let html = if link.is_external() && !self.text.open_links.is_empty() {
                    escape(if label.is_empty() { "picture" } else { &label })
                } else {
                    self.text.host.embed(&link, &label)
                };
                self.text.write_whole(&html, &span);
            }
            _ => self.open("span", ""),
        }
    }

    fn end(&mut self, tag: TagEnd, end: usize) {
        if tag == TagEnd::Link {
            self.text.close_link();
            return self.text.pass(end);
        }
        if matches!(tag, TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) {
            self.text.write_edits_through(end);
        }
        let closer = self.closers.pop().unwrap_or_default();
        if tag == TagEnd::Paragraph
            && let Some(end_of_title) = self.open_title.take()
        {
            self.text.html += end_of_title;
        } else {
            self.text.html += &closer;
        }
    }

    /// The first line of a callout is its title. With `+` or `-`, the title folds the rest.
    fn quotation(&mut self, span: &Span, events: &mut Events) {
        let page = self.text.page;
        let written = page.text.get(span.clone()).unwrap_or_default().trim_start();
        let Some(found) = CALLOUT.captures(written) else {
            return self.open("blockquote", "");
        };
        let is_paragraph = |(event, _): &(Event, Span)| *event == Event::Start(Tag::Paragraph);
        if events.next_if(is_paragraph).is_none() {
            return self.open("blockquote", "");
        }
        let kind = found[1].to_lowercase();
        let attributes = format!(" class=\"callout\" data-kind=\"{}\"", escape(&kind));
        let (element, state, title, end_of_title) = match &found[2] {
            "+" => ("details", " open", "summary", "</summary>"),
            "-" => ("details", "", "summary", "</summary>"),
            _ => ("div", "", "p", "</p>"),
        };
        self.open(element, &(attributes + state));
        let line = self.line_attribute(span.start);
        self.text.html += &format!("<{title} class=\"title\"{line}>");
        self.closers.push("</p>".to_owned());
        self.open_title = Some(end_of_title);

        let title_start = found
            .get(3)
            .map_or(found.get_match().end(), |it| it.start());
        self.text.pass(span.end - written.len() + title_start);
        let (first, rest) = kind.split_at(kind.ceil_char_boundary(1));
        let name = escape(&(first.to_uppercase() + rest));
        if found.get(3).is_none() {
            self.text.html += &name;
        } else if kind == "contradiction" {
            // What follows is a statement, and would not say what it is.
            self.text.html += &format!("<b>{name}:</b> ");
        }
    }

    /// `$5 to $9` is money, and `$5[^1], or 4$` is cited.
    fn math(&mut self, latex: &str, is_block: bool, span: Span) {
        let after = self.text.page.text.get(span.end..).unwrap_or_default();
        let is_text = after.starts_with(|c: char| c.is_ascii_digit())
            || (self.text.has_edit_inside(&span) && !latex.contains('\\'));
        if is_text && !is_block {
            return self.text.write(span);
        }
        let html = self.text.host.math(latex, is_block);
        self.text.write_whole(&html, &span);
    }
}

fn is_inline(tag: &Tag) -> bool {
    matches!(
        tag,
        Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
    )
}

/// Takes the events up to the end of the element that has just started, and returns their text.
fn text_inside(events: &mut Events) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(piece) | Event::Code(piece) | Event::Html(piece) => text += &piece,
            _ => {}
        }
    }
    text
}
