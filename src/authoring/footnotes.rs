//! Gives each citation its own footnote, at the end of its statement's section.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Digest;
use crate::page::{Footnote, Page, Span, markup};

#[derive(Default)]
pub struct Footnotes {
    marks: Vec<(Span, String)>,
    contents: BTreeMap<String, String>,
    /// Labels that no new footnote may get.
    taken: BTreeSet<String>,
}

impl Footnotes {
    pub fn avoiding<'a>(pages: impl IntoIterator<Item = &'a Page>) -> Self {
        Self {
            taken: pages
                .into_iter()
                .flat_map(|page| &page.footnotes)
                .map(|it| it.label.clone())
                .collect(),
            ..Self::default()
        }
    }

    pub fn has(&self, label: &str) -> bool {
        self.contents.contains_key(label)
    }

    pub fn set(&mut self, mark: Span, label: &str, content: String) {
        self.marks.push((mark, format!("[^{label}]")));
        self.contents.entry(label.to_owned()).or_insert(content);
    }

    pub fn remove(&mut self, mark: Span) {
        self.marks.push((mark, String::new()));
    }

    /// Under a new label. It comes from the content, so two branches do not hand out the same one.
    pub fn add(&mut self, mark: Span, content: String) {
        let label = |attempt: u32| {
            let digest = Digest::of_parts([content.as_bytes(), &attempt.to_le_bytes()]);
            digest
                .0
                .iter()
                .take(5)
                .enumerate()
                .map(|(at, byte)| {
                    char::from(
                        b"abcdefghjkmnpqrstuvwxyz23456789"
                            [usize::from(*byte) % if at == 0 { 23 } else { 31 }],
                    )
                })
                .collect::<String>()
        };
        let label = (0..)
            .map(label)
            .find(|it| !self.taken.contains(it) && !self.has(it))
            .unwrap_or_default();
        self.set(mark, &label, content);
    }

    /// The page with these marks and footnotes. Of its other footnotes, those that are not `kept` go.
    pub fn apply(mut self, page: &Page, kept: impl Fn(&Footnote) -> bool) -> String {
        let mut edits = std::mem::take(&mut self.marks);
        for run in page.footnotes.chunk_by(|a, b| a.span.end == b.span.start) {
            let mut lines = String::new();
            for footnote in run {
                match self.contents.remove(&footnote.label) {
                    Some(content) if content != footnote.content => {
                        lines += &format!("[^{}]: {content}\n", footnote.label)
                    }
                    Some(_) => lines += &page.text[footnote.span.clone()],
                    None if kept(footnote) => lines += &page.text[footnote.span.clone()],
                    None => {}
                }
            }
            let span = run[0].span.start..run[run.len() - 1].span.end;
            let leaves_gap = lines.is_empty()
                && page.text[..span.start].ends_with("\n\n")
                && (span.end == page.text.len() || page.text[span.end..].starts_with('\n'));
            edits.push((span.start - usize::from(leaves_gap)..span.end, lines));
        }
        let text = markup::spliced(&page.text, edits);
        if self.contents.is_empty() {
            text
        } else {
            self.define(&Page::parse(text))
        }
    }

    fn define(mut self, page: &Page) -> String {
        let mut by_end: BTreeMap<usize, String> = BTreeMap::new();
        for mark in page.statements.iter().flat_map(|it| &it.marks) {
            let Some(content) = self.contents.remove(&mark.label) else {
                continue;
            };
            let next_heading = page
                .sections
                .get(
                    page.sections
                        .partition_point(|it| it.span.start < mark.span.start),
                )
                .map(|it| it.span.start);
            let block = page
                .block
                .as_ref()
                .map(|it| it.span.start)
                .filter(|&start| start > mark.span.start);
            let end = next_heading
                .into_iter()
                .chain(block)
                .min()
                .unwrap_or(page.text.len());
            *by_end.entry(page.text[..end].trim_end().len()).or_default() +=
                &format!("\n[^{}]: {content}", mark.label);
        }
        let edits = by_end.into_iter().map(|(end, lines)| {
            let gap = if page.footnote_at(end.saturating_sub(1)).is_some() {
                ""
            } else {
                "\n"
            };
            (
                end..end,
                format!(
                    "{gap}{lines}{}",
                    if end == page.text.len() { "\n" } else { "" }
                ),
            )
        });
        markup::spliced(&page.text, edits.collect())
    }
}
