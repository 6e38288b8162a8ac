//! The text that one digest is about: a part of a document, or several in a row.

use std::ops::{Range, RangeInclusive};

use super::{MAX_TEXT_TOKENS, TEXT_DIGITS};
use crate::analysis::Wiki;
use crate::base::{Digest, Lines, RelPath, tokens};
use crate::document::Document;
use crate::model::Source;
use crate::tasks::{Kind, Task};

/// A document with more is known to be too long for one digest, without counting its tokens.
const MAX_PARTS_IN_ONE_GO: usize = 20;

#[derive(Clone)]
pub struct Portion<'a> {
    pub source: &'a Source,
    pub document: &'a Document,
    /// Indexes of the document's parts. Never empty.
    parts: Range<usize>,
}

impl<'a> Portion<'a> {
    /// `None` unless the source is a document with those parts.
    pub fn new(source: &'a Source, parts: Range<usize>) -> Option<Self> {
        let document = source.document()?;
        if parts.is_empty() || parts.end > document.parts.len() {
            return None;
        }
        Some(Self {
            source,
            document,
            parts,
        })
    }

    /// `raw/book.md` is the first part, `raw/book.md:3` the third, and `raw/book.md:3-5` three parts.
    pub fn named(wiki: &'a Wiki, subject: &str) -> Option<Self> {
        if let Some(source) = wiki.project.source(subject) {
            return Self::new(source, 0..1);
        }
        let (path, numbers) = subject.rsplit_once(':')?;
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        let start = first.parse::<usize>().ok()?.checked_sub(1)?;
        Self::new(wiki.project.source(path)?, start..last.parse().ok()?)
    }

    pub fn each_part(&self) -> impl Iterator<Item = Self> {
        self.parts.clone().map(|index| Self {
            parts: index..index + 1,
            ..*self
        })
    }

    /// The parts after it, one by one.
    pub fn following(&self) -> impl Iterator<Item = Self> {
        let indexes = self.parts.end..self.document.parts.len();
        indexes.filter_map(|index| Self::new(self.source, index..index + 1))
    }

    pub fn up_to(&self, last: &Self) -> Self {
        Self {
            parts: self.parts.start..last.parts.end,
            ..*self
        }
    }

    pub fn has_part(&self, path: &RelPath, index: usize) -> bool {
        *path == self.source.path && self.parts.contains(&index)
    }

    pub fn lines(&self) -> Lines {
        let parts = &self.document.parts;
        Lines::new(
            parts[self.parts.start].first,
            parts[self.parts.end - 1].last,
        )
    }

    pub fn text(&self) -> String {
        let lines = self.lines().of(&self.document.markdown);
        Vec::from_iter(lines.map(|(_, line)| line)).join("\n")
    }

    pub fn day(&self) -> Option<&'a str> {
        self.document.date_at(self.lines().first)
    }

    pub fn big_table(&self) -> Option<Lines> {
        self.document.big_table_in(self.lines())
    }

    /// `page` is the document's summary.
    pub fn task(&self, wiki: &Wiki, page: &RelPath) -> Task {
        let path = &self.source.path;
        let (first, last) = (self.parts.start + 1, self.parts.end);
        let (inputs, subject) = match &self.document.part_digests[self.parts.clone()] {
            [only] if self.document.parts.len() == 1 => (*only, path.to_string()),
            [one] => (*one, format!("{path}:{first}")),
            several => (Digest::of_parts(several), format!("{path}:{first}-{last}")),
        };
        Task {
            kind: Kind::Digest,
            subject,
            page: page.clone(),
            section: self.section(wiki, page),
            paths: vec![path.clone()],
            stamp: inputs.short(TEXT_DIGITS),
            inputs,
        }
    }

    /// The section of the summary that has its first part already, or else a new one. `None` for the whole page.
    fn section(&self, wiki: &Wiki, page: &RelPath) -> Option<String> {
        if self.parts.len() == self.document.parts.len() {
            return None;
        }
        let (first, last) = (self.parts.start + 1, self.parts.end);
        if let Some(file) = wiki.project.pages.get(page) {
            let mut has_parts = false;
            for section in &file.page.sections {
                if let Some(numbers) = part_numbers(&section.title) {
                    if numbers.contains(&first) {
                        return Some(section.title.clone());
                    }
                    has_parts = true;
                }
            }
            // It was digested in one go.
            if !has_parts
                && file.page.has_written_text()
                && self.document.parts.len() <= MAX_PARTS_IN_ONE_GO
                && tokens::estimate(&self.document.markdown) <= MAX_TEXT_TOKENS
            {
                return None;
            }
        }
        if first == last {
            Some(format!("Part {first}"))
        } else {
            Some(format!("Parts {first}-{last}"))
        }
    }
}

/// Of a heading such as `Part 2` or `Parts 1-3`.
fn part_numbers(title: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = match title.split_once(' ')? {
        ("Part", number) => (number, number),
        ("Parts", numbers) => numbers.split_once('-')?,
        _ => return None,
    };
    Some(first.parse().ok()?..=last.parse().ok()?)
}
