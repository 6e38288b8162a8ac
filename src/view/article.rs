//! Markdown as a reader sees it: its properties, its text with citations and marks, and its footnotes.

use serde_json::Value;

use super::address::Address;
use super::context::View;
use super::host::Host;
use super::html::{escape, folded_list, list, quiet, section};
use super::statement::{self, Flag};
use crate::authoring::marks::DriftMarks;
use crate::authoring::shown;
use crate::base::RelPath;
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;
use crate::page::html::{self, CITED, Overlay};
use crate::page::markup::anchor;
use crate::page::{Link, Page, Span, frontmatter};

/// The frame shows the title, and a page's type is its folder.
const UNSHOWN_PROPERTIES: [&str; 2] = ["title", "type"];
const MIN_HEADINGS_OF_OUTLINE: usize = 3;

pub struct Article<'a> {
    pub host: Host<'a>,
    /// With its secrets masked.
    page: &'a Page,
    pub overlay: Overlay,
    /// The wiki's page that this is, with its checked statements.
    checked: Option<(&'a PageFile, &'a [CheckedStatement])>,
    /// Text whose place is marked.
    focus: Option<Span>,
}

impl<'a> Article<'a> {
    pub fn new(host: Host<'a>, page: &'a Page) -> Self {
        let overlay = Overlay {
            is_embedded: host.is_embedded(),
            ..Overlay::default()
        };
        Self {
            host,
            page,
            overlay,
            checked: None,
            focus: None,
        }
    }

    pub fn focus(&mut self, span: Span) {
        self.overlay.marks.push((CITED, span.clone()));
        self.focus.get_or_insert(span);
    }

    pub fn insert(&mut self, offset: usize, html: String) {
        self.overlay.edits.push((offset..offset, html));
    }

    pub fn hide(&mut self, span: Span) {
        self.overlay.edits.push((span, String::new()));
    }

    /// Hides a first heading that only repeats the title.
    pub fn hide_title(&mut self, title: &str) {
        if let Some(first) = self.page.sections.first()
            && first.level == 1
            && first.title == title
        {
            self.hide(first.span.start..first.own_text.start);
            self.insert(
                first.span.start,
                format!("<span id=\"{}\"></span>", escape(&first.anchor)),
            );
        }
    }

    /// Marks each statement that must not be taken for current.
    pub fn mark(&mut self, file: &'a PageFile, checks: &'a [CheckedStatement]) {
        let view = self.host.view;
        self.checked = Some((file, checks));
        for checked in checks {
            if let Some(flag) = Flag::of(checked)
                && let Some(span) = self.words_of(checked.statement)
            {
                self.insert(span.start, format!("<b>{}</b> ", flag.word));
                self.insert(span.end, flag.why(view, file, checked));
                self.overlay.marks.push((flag.class, span));
            }
        }
        let drift = DriftMarks::of_page(view, file);
        for (index, written) in file.page.statements.iter().enumerate() {
            if written.is_history()
                && let Some(span) = self.words_of(index)
            {
                self.insert(span.start, statement::PAST.to_owned());
                self.overlay.marks.push(("past", span));
            }
            if let Some(reason) = drift.of_statement(&file.page, index)
                && let Some(span) = self.words_of(index)
            {
                self.insert(span.end, statement::drift_note(&reason));
            }
        }
    }

    /// In a table row, that is within the outer cells.
    fn words_of(&self, index: usize) -> Option<Span> {
        let span = &self.page.statements.get(index)?.span;
        let text = &self.page.text[span.clone()];
        let start = span.end - text.trim_start_matches(['|', ' ']).len();
        Some(start..start + text.trim_matches(['|', ' ']).len())
    }

    /// The properties, the text and the footnotes.
    pub fn whole(mut self) -> String {
        let properties = self.properties();
        let text = self.part(self.page.body());
        let class = if self.host.keeps_line_breaks() {
            "prose breaks"
        } else {
            "prose"
        };
        format!("{properties}<article class=\"{class}\">{text}</article>")
    }

    /// The text in `span`. Unless it is embedded, its footnotes follow.
    pub fn part(&mut self, span: Span) -> String {
        let mut labels: Vec<String> = Vec::new();
        for mark in html::footnote_marks(self.page) {
            if !span.contains(&mark.span.start) || self.page.footnote(&mark.label).is_none() {
                continue;
            }
            let known = labels.iter().position(|label| *label == mark.label);
            if known.is_none() {
                labels.push(mark.label.clone());
            }
            let number = known.map_or(labels.len(), |index| index + 1);
            let reference = self.reference(&mark.label, number);
            self.overlay.edits.push((mark.span, reference));
        }
        let overlay = std::mem::take(&mut self.overlay);
        let mut text = html::render(self.page, span, overlay, &mut self.host);
        if let Some((file, _)) = self.checked {
            text.insert_str(0, &statement::retirement(self.host.view, file));
        }
        if labels.is_empty() || self.host.is_embedded() {
            return text;
        }
        let mut notes = String::new();
        for (number, label) in (1..).zip(&labels) {
            notes += &format!("<li id=\"note:{number}\">{}</li>", self.footnote(label));
        }
        format!("{text}<ol class=\"notes\" aria-label=\"Footnotes\">{notes}</ol>")
    }

    /// The check of a footnote that cites evidence.
    fn citation(&self, label: &str) -> Option<(&'a PageFile, &'a Check)> {
        let (file, checks) = self.checked?;
        let mut citations = checks.iter().flat_map(|checked| &checked.citations);
        let check = citations.find(|check| check.label == label)?;
        statement::has_evidence(check).then_some((file, check))
    }

    /// A raised number, which leads to the evidence or else to the footnote.
    fn reference(&self, label: &str, number: usize) -> String {
        let view = self.host.view;
        if let Some((file, check)) = self.citation(label)
            && let Some(href) = view.href(&statement::evidence(file, check))
        {
            let about = escape(&check.citation.shown());
            return format!(
                "<sup><a class=\"cite\" title=\"{about}\" aria-label=\"{number}: {about}\" href=\"{}\">{number}</a></sup>",
                escape(&href)
            );
        }
        if self.host.is_embedded() {
            return format!("<sup>{number}</sup>");
        }
        format!("<sup><a href=\"#note:{number}\">[{number}]</a></sup>")
    }

    fn footnote(&mut self, label: &str) -> String {
        let view = self.host.view;
        let Some(footnote) = self.page.footnote(label) else {
            return String::new();
        };
        let html = match self.citation(label) {
            Some((file, check)) => {
                let link = view.link(&statement::evidence(file, check), &check.citation.shown());
                let place = shown::place(&view.project, check).unwrap_or_default();
                let path = check.path().map_or("", RelPath::as_str);
                let lines = place
                    .strip_prefix(&format!("{path}:"))
                    .map(|rest| format!("line {rest}"));
                format!("{link} {}", quiet(&lines.unwrap_or(place)))
            }
            None => self.host.inline(&footnote.content),
        };
        self.focused(&footnote.span, html)
    }

    /// For text that is not drawn in its place.
    fn focused(&self, span: &Span, html: String) -> String {
        match &self.focus {
            Some(focus) if span.start <= focus.start && focus.end <= span.end => {
                format!("<div class=\"cited\" id=\"cited\">{html}</div>")
            }
            _ => html,
        }
    }

    fn properties(&mut self) -> String {
        let frontmatter = &self.page.frontmatter;
        let mut rows = String::new();
        for (key, value) in &frontmatter.fields {
            let values = self.property(key, value);
            if !UNSHOWN_PROPERTIES.contains(&key.as_str()) && !values.is_empty() {
                rows += &format!("<dt>{}</dt><dd>{}</dd>", escape(key), values.concat());
            }
        }
        let html = if frontmatter.error.is_some() {
            format!(
                "<pre>{}</pre>",
                escape(&self.page.text[frontmatter.span.clone()])
            )
        } else if rows.is_empty() {
            return rows;
        } else {
            format!("<dl class=\"properties\">{rows}</dl>")
        };
        self.focused(&frontmatter.span, html)
    }

    fn property(&mut self, key: &str, value: &Value) -> Vec<String> {
        let is_nested = value.is_object()
            || (value.as_array()).is_some_and(|items| items.iter().any(Value::is_object));
        if is_nested {
            return vec![format!("<code>{}</code>", escape(&value.to_string()))];
        }
        let mut values = Vec::new();
        for text in frontmatter::values(value) {
            let html = if key == "tags" {
                html::Host::tag(&mut self.host, text.trim_start_matches('#'))
            } else if text.contains("[[") || text.contains("://") {
                self.host.inline(&text)
            } else {
                escape(&text)
            };
            values.push(format!("<div>{html}</div>"));
        }
        values
    }
}

/// Links to the headings outside `hidden`. Empty for a short page.
///
/// `added` is the title of a section that the viewer draws, with the offset before which it stands.
pub fn outline(page: &Page, title: &str, hidden: &Span, added: Option<(usize, &str)>) -> String {
    let mut headings = html::headings(page);
    headings.retain(|(section, _)| {
        section.level <= 3
            && section.title != title
            && !section.title.is_empty()
            && !hidden.contains(&section.span.start)
            && !page.literal.contains(section.span.start)
    });
    if headings.len() < MIN_HEADINGS_OF_OUTLINE {
        return String::new();
    }
    let top = headings.iter().map(|(section, _)| section.level).min();
    let link = |class: &str, id: &str, title: &str| {
        format!(
            "<a class=\"{class}\" href=\"#{}\">{}</a>",
            escape(id),
            escape(title)
        )
    };
    let mut items = Vec::new();
    for (section, id) in &headings {
        if let Some((offset, title)) = added
            && offset == section.span.start
        {
            items.push(link("top", &anchor(title), title));
        }
        let class = if Some(section.level) == top {
            "top"
        } else {
            "inner"
        };
        items.push(link(class, id, &section.title));
    }
    section("On this page", &list("plain", items))
}

/// The pages that link to a file, each opening at its link.
pub fn backlinks(view: &View, path: &RelPath) -> String {
    const FEW: usize = 12;
    let mut items = Vec::new();
    for from in view.backlinks().linking_to(path) {
        let Some(file) = view.project.pages.get(from) else {
            continue;
        };
        let leads_here =
            |link: &&Link| view.links().resolve(&view.project, from, link).as_ref() == Some(path);
        // Finding the link is worth its cost only for those that are in view.
        let link = (items.len() < FEW).then(|| file.page.written_links().find(leads_here));
        items.push(match link.flatten() {
            Some(link) => {
                let line = file.page.line(link.span.start);
                view.link(&Address::line(from, line), &file.title())
            }
            None => view.file_link(from),
        });
    }
    section("Linked from", &folded_list("chips", items, FEW))
}
