//! What can be asked of a parsed page.

use super::{Footnote, Link, Page, Section, Span, Statement, markup};
use crate::base::text::{clip, first_sentence};

impl Page {
    pub fn title(&self) -> Option<String> {
        let heading = || {
            self.sections
                .first()
                .filter(|it| it.level == 1 && !it.is_compiled && !it.title.is_empty())
                .map(|it| it.title.clone())
        };
        self.frontmatter.text("title").or_else(heading)
    }

    /// The frontmatter's, or else the first statement if it cites nothing: a cited one may go stale, and a
    /// description is shown without marks.
    pub fn description(&self) -> Option<String> {
        let first = || {
            self.statements
                .first()
                .filter(|it| it.marks.is_empty())
                .map(|it| first_sentence(&it.words.replace("**", "")))
        };
        ["description", "summary"]
            .iter()
            .find_map(|key| self.frontmatter.text(key))
            .or_else(first)
            .map(|text| clip(&text, 160))
    }

    pub fn aliases(&self) -> Vec<String> {
        [
            self.frontmatter.list("aliases"),
            self.frontmatter.list("alias"),
        ]
        .concat()
    }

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
        match self
            .block
            .as_ref()
            .map(|block| &block.span)
            .filter(|block| span.start <= block.start && block.end <= span.end)
        {
            Some(block) => [
                &self.text[span.start..block.start],
                &self.text[block.end..span.end],
            ]
            .concat(),
            None => self.text.get(span).unwrap_or_default().to_owned(),
        }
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
        self.footnotes
            .get(self.footnotes.partition_point(|it| it.span.end <= offset))
            .filter(|it| it.span.start <= offset)
    }

    pub fn footnote(&self, label: &str) -> Option<&Footnote> {
        self.footnotes
            .iter()
            .find(|footnote| footnote.label == label)
    }

    /// The sections that a heading's words or an anchor name, written ones first.
    pub fn sections_named(&self, name: &str) -> Vec<&Section> {
        let loose = |name: &str| markup::folded(name).replace(|c: char| !c.is_alphanumeric(), "");
        let name = name.trim_start_matches(['#', ' ']);
        let (anchor, wanted) = (markup::anchor(name), loose(name));
        let matching = |fits: &dyn Fn(&Section) -> bool| {
            Some(
                self.sections
                    .iter()
                    .filter(|it| fits(it))
                    .collect::<Vec<_>>(),
            )
            .filter(|found| !found.is_empty())
        };
        // GitHub numbers the anchors of headings that repeat.
        let numbered = || {
            let (stem, number) = anchor.rsplit_once('-')?;
            Some(vec![
                self.sections
                    .iter()
                    .filter(|it| it.anchor == stem)
                    .nth(number.parse().ok()?)?,
            ])
        };
        let found = matching(&|it| it.title == name)
            .or_else(|| matching(&|it| it.anchor == anchor))
            .or_else(numbered);
        let mut found = found
            .or_else(|| matching(&|it| !wanted.is_empty() && loose(&it.title) == wanted))
            .unwrap_or_default();
        found.sort_by_key(|section| section.is_compiled);
        found
    }

    /// The innermost section around `offset`.
    pub fn section_at(&self, offset: usize) -> Option<&Section> {
        let before = &self.sections[..self.sections.partition_point(|it| it.span.start <= offset)];
        before.last().filter(|it| offset < it.span.end)
    }

    /// The statements that start in `span`, with their indexes.
    pub fn statements_in(&self, span: Span) -> impl Iterator<Item = (usize, &Statement)> {
        let first = self
            .statements
            .partition_point(|it| it.span.start < span.start);
        self.statements
            .iter()
            .enumerate()
            .skip(first)
            .take_while(move |(_, it)| it.span.start < span.end)
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_index.line(offset)
    }
}
