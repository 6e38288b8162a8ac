//! Gives each citation its own footnote, at the end of its statement's section.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Digest;
use crate::page::{Footnote, Mark, Page, Span, markup};

/// The length of the labels that wikic makes, such as `k3f9q`.
pub const LABEL_LENGTH: usize = 5;
/// Letters, then digits, without those that are easily confused.
const LABEL_ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
const LABEL_LETTERS: usize = 23;

/// Changes to a page's footnote references and footnotes, collected and then applied at once.
#[derive(Default)]
pub struct FootnoteEdits {
    /// The span of a footnote reference, and the text to put there.
    references: Vec<(Span, String)>,
    /// By label.
    contents: BTreeMap<String, String>,
    /// Labels that no new footnote may get.
    taken_labels: BTreeSet<String>,
}

impl FootnoteEdits {
    /// New footnotes will get none of the labels that `pages` have.
    pub fn avoiding_labels_of(pages: &[&Page]) -> Self {
        let footnotes = pages.iter().flat_map(|page| &page.footnotes);
        Self {
            taken_labels: footnotes.map(|footnote| footnote.label.clone()).collect(),
            ..Self::default()
        }
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.contents.contains_key(label)
    }

    /// Points the reference to the footnote `label`. The first content given for a label stands.
    pub fn set(&mut self, reference: Span, label: &str, content: String) {
        self.references.push((reference, format!("[^{label}]")));
        self.contents.entry(label.to_owned()).or_insert(content);
    }

    pub fn remove(&mut self, reference: Span) {
        self.references.push((reference, String::new()));
    }

    /// Points the reference to a footnote with a new label, and returns that.
    pub fn add(&mut self, reference: Span, content: String) -> String {
        let label = (0..)
            .map(|attempt| hashed_label(&content, attempt))
            .find(|label| !self.taken_labels.contains(label) && !self.has_label(label))
            .unwrap_or_default();
        self.set(reference, &label, content);
        label
    }

    /// The page's new text. A footnote that no edit mentions stays only if `keep` says so.
    pub fn apply(mut self, page: &Page, keep: impl Fn(&Footnote) -> bool) -> String {
        let mut edits = std::mem::take(&mut self.references);
        for group in page
            .footnotes
            .chunk_by(|above, below| above.span.end == below.span.start)
        {
            let mut lines = String::new();
            for footnote in group {
                let as_written = &page.text[footnote.span.clone()];
                match self.contents.remove(&footnote.label) {
                    Some(content) if content != footnote.content => {
                        lines += &footnote_line(&footnote.label, &content)
                    }
                    Some(_) => lines += as_written,
                    None if keep(footnote) => lines += as_written,
                    None => {}
                }
            }
            let mut span = group[0].span.start..group[group.len() - 1].span.end;
            let is_between_blank_lines = page.text[..span.start].ends_with("\n\n")
                && (span.end == page.text.len() || page.text[span.end..].starts_with('\n'));
            if lines.is_empty() && is_between_blank_lines {
                span.start -= 1;
            }
            edits.push((span, lines));
        }
        let text = markup::spliced(&page.text, edits);
        if self.contents.is_empty() {
            return text;
        }
        self.insert_new_footnotes(&Page::parse(text))
    }

    fn insert_new_footnotes(mut self, page: &Page) -> String {
        let mut lines_by_offset: BTreeMap<usize, String> = BTreeMap::new();
        for reference in references(page) {
            if let Some(content) = self.contents.remove(&reference.label) {
                let offset = end_of_section_text(page, reference.span.start);
                *lines_by_offset.entry(offset).or_default() +=
                    &format!("\n[^{}]: {content}", reference.label);
            }
        }
        let mut edits = Vec::new();
        for (offset, lines) in lines_by_offset {
            let follows_footnote = page.footnote_at(offset.saturating_sub(1)).is_some();
            let before = if follows_footnote { "" } else { "\n" };
            let after = if offset == page.text.len() { "\n" } else { "" };
            edits.push((offset..offset, format!("{before}{lines}{after}")));
        }
        markup::spliced(&page.text, edits)
    }
}

/// Every footnote reference in the page's statements.
pub fn references(page: &Page) -> impl Iterator<Item = &Mark> {
    page.statements
        .iter()
        .flat_map(|statement| &statement.marks)
}

pub fn footnote_line(label: &str, content: &str) -> String {
    format!("[^{label}]: {content}\n")
}

/// The label comes from the content, so that two git branches do not hand out the same one.
/// It starts with a letter.
fn hashed_label(content: &str, attempt: u32) -> String {
    let digest = Digest::of_parts([content.as_bytes(), &attempt.to_le_bytes()]);
    let mut label = String::new();
    for &byte in &digest.0[..LABEL_LENGTH] {
        let choices = if label.is_empty() {
            LABEL_LETTERS
        } else {
            LABEL_ALPHABET.len()
        };
        label.push(char::from(LABEL_ALPHABET[usize::from(byte) % choices]));
    }
    label
}

/// Where the text around `offset` ends: before the next heading or the compiled block, and before
/// the blank lines above that.
fn end_of_section_text(page: &Page, offset: usize) -> usize {
    let next_section = page
        .sections
        .partition_point(|section| section.span.start < offset);
    let mut end = match page.sections.get(next_section) {
        Some(section) => section.span.start,
        None => page.text.len(),
    };
    if let Some(block) = &page.block
        && block.span.start > offset
    {
        end = end.min(block.span.start);
    }
    page.text[..end].trim_end().len()
}
