//! Writes running text, with the overlay's edits and marks in their places.

use std::collections::{BTreeMap, VecDeque};
use std::sync::LazyLock;

use regex::Regex;

use super::obsidian::TAG;
use super::{CITED, Destination, Host, Overlay, escape};
use crate::base::text::pattern;
use crate::page::{Link, Page, Span, SpanSet};

const END_OF_MARK: &str = "</mark>";
/// A link to any other address leads nowhere.
const SAFE_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

static ADDRESS_OR_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r#"https?://[^\s<>"]*[^\s<>".,:;!?')\]*_]|{TAG}"#)));

pub(super) struct Text<'a, 'h> {
    pub page: &'a Page,
    pub host: &'h mut dyn Host,
    pub html: String,
    pub is_embedded: bool,
    /// The closing tag of each link that is open. Nothing within a link may be a link.
    pub open_links: Vec<&'static str>,
    /// Those not yet written, in order. None overlaps another.
    edits: VecDeque<(Span, String)>,
    /// No text before this offset is still to be written.
    done: usize,
    marks: Vec<(&'static str, SpanSet)>,
    /// Where a mark starts or ends, in order.
    cuts: Vec<usize>,
    /// The classes of the last mark, and the length of `html` after it.
    last_mark: (String, usize),
    has_cited_id: bool,
}

impl<'a, 'h> Text<'a, 'h> {
    pub fn new(page: &'a Page, mut overlay: Overlay, host: &'h mut dyn Host) -> Self {
        // At one offset, insertions come first, and then the longest edit.
        overlay
            .edits
            .sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let mut edits: VecDeque<(Span, String)> = VecDeque::new();
        for (span, html) in overlay.edits {
            if edits.back().is_none_or(|(last, _)| last.end <= span.start) {
                edits.push_back((span, html));
            }
        }
        let mut cuts = Vec::new();
        let mut by_class: BTreeMap<&'static str, Vec<Span>> = BTreeMap::new();
        for (class, span) in overlay.marks {
            cuts.extend([span.start, span.end]);
            by_class.entry(class).or_default().push(span);
        }
        cuts.sort_unstable();
        let marks = by_class.into_iter();
        Self {
            page,
            host,
            html: String::new(),
            is_embedded: overlay.is_embedded,
            open_links: Vec::new(),
            edits,
            done: 0,
            marks: marks
                .map(|(class, spans)| (class, SpanSet::new(spans)))
                .collect(),
            cuts,
            last_mark: (String::new(), 0),
            has_cited_id: false,
        }
    }

    /// Writes the page's text in `span`.
    pub fn write(&mut self, span: Span) {
        let mut offset = span.start;
        while offset <= span.end {
            self.write_edits_through(offset);
            if offset < self.done {
                offset = self.done;
                continue;
            }
            if offset >= span.end {
                return;
            }
            let next_edit = self.edits.front().map_or(span.end, |(edit, _)| edit.start);
            let next_cut = self
                .cuts
                .get(self.cuts.partition_point(|cut| *cut <= offset));
            let end = next_edit.min(next_cut.map_or(span.end, |cut| span.end.min(*cut)));
            let html = self.with_links(offset..end);
            self.write_marked(&html, offset);
            offset = end;
        }
    }

    /// Writes `html` for the text in `span`, in which nothing else is then replaced.
    pub fn write_whole(&mut self, html: &str, span: &Span) {
        self.write_edits_through(span.start);
        if span.start >= self.done {
            self.write_marked(html, span.start);
        }
        self.pass(span.end);
    }

    /// Goes on at `offset`. Only insertions are written on the way.
    pub fn pass(&mut self, offset: usize) {
        while let Some((span, html)) = self.edits.pop_front_if(|(span, _)| span.start < offset) {
            if span.is_empty() {
                self.write_marked(&html, span.start);
            } else if html.is_empty() {
                self.done = self.done.max(span.end);
            }
        }
        self.done = self.done.max(offset);
    }

    /// Writes the edits that start at or before `offset`.
    pub fn write_edits_through(&mut self, offset: usize) {
        while let Some((span, html)) = self.edits.pop_front_if(|(span, _)| span.start <= offset) {
            self.write_marked(&html, span.start);
            self.done = self.done.max(span.end);
        }
    }

    /// The HTML of the edit that is next or is being passed, if it takes the place of all of `span`.
    pub fn edit_around(&self, span: &Span) -> Option<&str> {
        if span.end <= self.done && !span.is_empty() {
            return Some("");
        }
        let started = self
            .edits
            .partition_point(|(edit, _)| edit.start <= span.start);
        let (edit, html) = self.edits.get(started.checked_sub(1)?)?;
        (span.end <= edit.end && !edit.is_empty()).then_some(html.as_str())
    }

    pub fn has_edit_inside(&self, span: &Span) -> bool {
        let mut edits = self
            .edits
            .iter()
            .take_while(|(edit, _)| edit.start < span.end);
        edits.any(|(edit, _)| edit.start > span.start)
    }

    pub fn open_link(&mut self, link: &Link) {
        let destination = if !self.open_links.is_empty() {
            Destination::Unlinked
        } else if link.is_external() {
            Destination::outside(link)
        } else {
            self.host.link(link)
        };
        let (open, close) = destination.tags();
        self.html += &open;
        self.open_links.push(close);
    }

    pub fn close_link(&mut self) {
        self.html += self.open_links.pop().unwrap_or_default();
    }

    fn write_marked(&mut self, html: &str, offset: usize) {
        let marks = self
            .marks
            .iter()
            .filter(|(_, spans)| spans.contains(offset));
        let classes: Vec<&str> = marks.map(|(class, _)| *class).collect();
        if classes.is_empty() || html.is_empty() {
            self.html += html;
            return;
        }
        let is_first_cited = classes.contains(&CITED) && !self.has_cited_id;
        self.has_cited_id |= is_first_cited;
        let classes = classes.join(" ");
        if self.last_mark.0 == classes && self.last_mark.1 == self.html.len() {
            self.html.truncate(self.html.len() - END_OF_MARK.len());
        } else {
            let id = if is_first_cited { " id=\"cited\"" } else { "" };
            self.html += &format!("<mark class=\"{classes}\"{id}>");
        }
        self.html += html;
        self.html += END_OF_MARK;
        self.last_mark = (classes, self.html.len());
    }

    /// Bare addresses and tags become links.
    fn with_links(&mut self, span: Span) -> String {
        let page = self.page;
        let text = page.text.get(span.clone()).unwrap_or_default();
        if !self.open_links.is_empty() {
            return escape(text);
        }
        let mut html = String::new();
        let mut copied_to = 0;
        for found in ADDRESS_OR_TAG.find_iter(text) {
            let before = page.text[..span.start + found.start()].chars().next_back();
            let link = match found.as_str().strip_prefix('#') {
                Some(name) if before.is_none_or(char::is_whitespace) => self.host.tag(name),
                Some(_) => continue,
                None => {
                    Destination::Address(found.as_str().to_owned()).around(&escape(found.as_str()))
                }
            };
            html += &escape(&text[copied_to..found.start()]);
            html += &link;
            copied_to = found.end();
        }
        html + &escape(&text[copied_to..])
    }
}

impl Destination {
    /// Where a link to another site leads.
    pub fn outside(link: &Link) -> Self {
        let target = link.target.to_ascii_lowercase();
        if !SAFE_SCHEMES.iter().any(|scheme| target.starts_with(scheme)) {
            return Self::Unlinked;
        }
        Self::Address(match &link.fragment {
            Some(fragment) => format!("{}#{fragment}", link.target),
            None => link.target.clone(),
        })
    }
}
