//! What can be asked of a parsed page.

use rustc_hash::FxHashMap;

use super::{Footnote, Link, Page, Section, Span, Statement, markup};
use crate::base::text::{clip, one_line};

const MAX_DESCRIPTION_LENGTH: usize = 160;

impl Page {
    /// The frontmatter's title, or else the first heading if that is a written one of level 1.
    pub fn title(&self) -> Option<String> {
        if let Some(title) = self.frontmatter.text("title") {
            return Some(title);
        }
        let heading = self
            .sections
            .iter()
            .find(|it| !self.literal.contains(it.span.start))?;
        if heading.level != 1 || heading.is_compiled || heading.title.is_empty() {
            return None;
        }
        Some(heading.title.clone())
    }

    /// The frontmatter's description, or else the first statement if it cites nothing. A cited one
    /// may go stale, and a description is shown without a STALE mark.
    pub fn description(&self) -> Option<String> {
        for key in ["description", "summary"] {
            if let Some(description) = self.frontmatter.text(key) {
                return Some(clip(&description, MAX_DESCRIPTION_LENGTH));
            }
        }
        let mut visible = self
            .statements
            .iter()
            .map(|it| (it, self.visible_words(it)));
        let (statement, words) = visible.find(|(_, words)| !words.is_empty())?;
        if !statement.marks.is_empty() {
            return None;
        }
        // A list's item is one statement, however many sentences it has.
        let words = one_line(&words.replace("**", ""));
        let first = super::sentences(&words).into_iter().next()?;
        Some(clip(&words[first], MAX_DESCRIPTION_LENGTH))
    }

    pub fn aliases(&self) -> Vec<String> {
        let mut aliases = self.frontmatter.list("aliases");
        aliases.extend(self.frontmatter.list("alias"));
        aliases
    }

    /// Everything after the frontmatter.
    pub fn body(&self) -> Span {
        self.frontmatter.span.end..self.text.len()
    }

    pub fn is_compiled(&self, offset: usize) -> bool {
        self.block
            .as_ref()
            .is_some_and(|block| block.span.contains(&offset))
    }

    /// The text of `span`, without the compiled block.
    pub fn written_in(&self, span: Span) -> String {
        if let Some(block) = &self.block
            && span.start <= block.span.start
            && block.span.end <= span.end
        {
            let before = &self.text[span.start..block.span.start];
            let after = &self.text[block.span.end..span.end];
            return format!("{before}{after}");
        }
        self.text.get(span).unwrap_or_default().to_owned()
    }

    pub fn has_written_text(&self) -> bool {
        !self.written_in(self.body()).trim().is_empty()
    }

    /// The links of the text and the frontmatter: none from the compiled block or from footnotes.
    pub fn written_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| {
            !self.is_compiled(link.span.start) && self.footnote_at(link.span.start).is_none()
        })
    }

    pub fn footnote_at(&self, offset: usize) -> Option<&Footnote> {
        let footnotes = &self.footnotes;
        let index = footnotes.partition_point(|footnote| footnote.span.end <= offset);
        footnotes
            .get(index)
            .filter(|footnote| footnote.span.start <= offset)
    }

    pub fn footnote(&self, label: &str) -> Option<&Footnote> {
        self.footnotes
            .iter()
            .find(|footnote| footnote.label == label)
    }

    /// Each label's footnotes, in order. Only a merge or a slip gives one several.
    pub fn footnotes_by_label(&self) -> FxHashMap<&str, Vec<&Footnote>> {
        let mut by_label: FxHashMap<&str, Vec<&Footnote>> = FxHashMap::default();
        for footnote in &self.footnotes {
            by_label.entry(&footnote.label).or_default().push(footnote);
        }
        by_label
    }

    /// The sections that a heading's words or an anchor name, written ones first. The strictest way
    /// of matching that finds any decides.
    pub fn sections_named(&self, name: &str) -> Vec<&Section> {
        let name = name.trim_start_matches(['#', ' ']);
        let anchor = markup::anchor(name);
        let letters = letters_and_digits(name);

        let mut found = self.sections_where(|section| section.title == name);
        if found.is_empty() {
            found = self.sections_where(|section| section.anchor == anchor);
        }
        if found.is_empty()
            && let Some(section) = self.section_with_numbered_anchor(&anchor)
        {
            found.push(section);
        }
        if found.is_empty() && !letters.is_empty() {
            found = self.sections_where(|section| letters_and_digits(&section.title) == letters);
        }
        found.sort_by_key(|section| section.is_compiled);
        found
    }

    fn sections_where(&self, matches: impl Fn(&Section) -> bool) -> Vec<&Section> {
        let sections = self.sections.iter();
        sections.filter(|section| matches(section)).collect()
    }

    /// GitHub numbers the anchors of headings that repeat: the second `Notes` is `notes-1`.
    fn section_with_numbered_anchor(&self, anchor: &str) -> Option<&Section> {
        let (stem, number) = anchor.rsplit_once('-')?;
        self.sections
            .iter()
            .filter(|section| section.anchor == stem)
            .nth(number.parse().ok()?)
    }

    /// The innermost section around `offset`.
    pub fn section_at(&self, offset: usize) -> Option<&Section> {
        let sections = &self.sections;
        let started = sections.partition_point(|section| section.span.start <= offset);
        sections[..started]
            .last()
            .filter(|section| offset < section.span.end)
    }

    /// The statements that start in `span`, with their indexes.
    pub fn statements_in(&self, span: Span) -> impl Iterator<Item = (usize, &Statement)> {
        let first = self
            .statements
            .partition_point(|statement| statement.span.start < span.start);
        self.statements
            .iter()
            .enumerate()
            .skip(first)
            .take_while(move |(_, statement)| statement.span.start < span.end)
    }

    /// The inside of the fenced block that directly follows `statement`, unless that is a diagram.
    pub fn code_after(&self, statement: &Statement) -> Option<&str> {
        let end = statement.span.end;
        let spans = self.literal.spans();
        let next = spans.get(spans.partition_point(|span| span.start < end))?;
        let (opening, rest) = self.text[next.clone()].trim().split_once('\n')?;
        let is_fence = opening.starts_with("```") || opening.starts_with("~~~");
        let is_next = self.text[end..next.start].trim().is_empty();
        let (code, _closing) = rest.rsplit_once('\n')?;
        (is_fence && is_next && !opening.contains("mermaid")).then_some(code)
    }

    /// The number of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> u32 {
        self.line_index.line(offset)
    }
}

fn letters_and_digits(title: &str) -> String {
    markup::folded(title).replace(|c: char| !c.is_alphanumeric(), "")
}
