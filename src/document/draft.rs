//! What a format's reader returns, and the steps that all formats share after it: masking
//! secrets, wrapping long lines, splitting into parts and finding a title and a date.

use anyhow::Result;

use super::{Clues, Document, dating, part_size};
use crate::base::text::{clip, list, one_line};
use crate::base::{Digest, Lines, RelPath, secrets};
use crate::page::{markup, sentences};

/// The size of a part, which is what one digest task shows.
const PART_TOKENS: usize = 1_500;
/// A last part that is smaller, such as a footer, is not worth a task of its own.
const MIN_LAST_PART_TOKENS: usize = 150;
/// A table that would fill more parts than this is described, and not read through.
const MAX_PARTS_OF_A_TABLE: usize = 3;
const MAX_WARNINGS: usize = 5;
/// Longer lines are wrapped, so that any answer can show a whole one.
const MAX_LINE_BYTES: usize = 1_000;

#[derive(Default)]
pub struct Draft {
    pub title: Option<String>,
    pub author: Option<String>,
    pub dates: Clues,
    pub segments: Vec<Segment>,
    /// They say what could not be read.
    pub warnings: Vec<String>,
    pub is_verbatim: bool,
    pub is_picture: bool,
}

/// The markdown of one page, slide, sheet, cell or turn of speech.
pub struct Segment {
    /// Its name, such as `p. 3`. `None` if it is the whole document.
    pub place: Option<String>,
    pub markdown: String,
    /// Its own day, in a mailbox or an archive.
    pub day: Option<String>,
}

impl Segment {
    pub fn new(place: Option<String>, markdown: String) -> Self {
        Self {
            place,
            markdown,
            day: None,
        }
    }
}

impl Draft {
    /// A document that has no pages or other places.
    pub fn from_markdown(markdown: String) -> Self {
        Self::from_segments(vec![Segment::new(None, markdown)])
    }

    pub fn from_segments(segments: Vec<Segment>) -> Self {
        Self {
            segments,
            ..Self::default()
        }
    }

    pub fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.to_owned());
    }

    /// Appends a file that lies within this one, with its own places and days; or says why it was not read.
    pub fn attach(&mut self, name: &str, converted: Result<Document>) {
        let name = one_line(name).replace(':', "-");
        let document = match converted {
            Ok(document) if document.parts.is_empty() => {
                return self.warn(&format!("{name} is a picture, and was not read"));
            }
            Ok(document) => document,
            Err(error) => return self.warn(&format!("{name} was not read: {error:#}")),
        };
        if let Some(gap) = &document.gap {
            self.warn(&format!("{name}: {gap}"));
        }
        let file_name = name.rsplit('/').next().unwrap_or_default();
        let start = |line: u32, place: Option<String>, markdown: String| Segment {
            day: document.date_at(line).map(str::to_owned),
            ..Segment::new(place, markdown)
        };
        let mut current = start(0, Some(file_name.to_owned()), format!("# {name}\n\n"));
        for (line, text) in (1..).zip(document.markdown.lines()) {
            let place = document
                .division_at(line)
                .map(|place| format!("{file_name} {place}"));
            if place.is_some() || document.date_at(line) != current.day.as_deref() {
                let next = start(line, place, String::new());
                self.segments.push(std::mem::replace(&mut current, next));
            }
            current.markdown += text;
            current.markdown.push('\n');
        }
        self.segments.push(current);
    }

    pub fn finish(self, path: &RelPath) -> Document {
        let mut builder = Builder::default();
        for segment in &self.segments {
            let first = builder.line_count + 1;
            builder.push_segment(segment);
            if self.segments.len() > 1 {
                builder.push_line("");
            }
            if let Some(day) = &segment.day {
                builder.date_from(first, day);
            }
        }
        builder.merge_small_last_part();
        builder.merge_parts_of_big_tables();
        if self.is_picture {
            builder.document.parts.clear();
        }
        let mut lines = builder.markdown.lines();
        for part in &builder.document.parts {
            let own = lines.by_ref().take(part.count() as usize);
            builder.document.part_digests.push(Digest::of_parts(own));
        }
        let gap = list(self.warnings.iter().map(|it| label(it, 200)), MAX_WARNINGS);
        let title = match &self.title {
            Some(title) if !title.trim().is_empty() => Some(title.as_str()),
            _ => title_heading(&builder.markdown),
        };
        let mut document = Document {
            title: title.map(|title| label(title, 120)),
            author: self.author.map(|author| label(&author, 60)),
            gap: Some(gap).filter(|gap| !gap.is_empty()),
            is_verbatim: self.is_verbatim,
            markdown: builder.markdown.into(),
            ..builder.document
        };
        dating::date(&mut document, path, self.dates);
        document
    }
}

/// Fills in a document's markdown, places and parts, a line at a time.
#[derive(Default)]
struct Builder {
    document: Document,
    markdown: String,
    line_count: u32,
    tokens_in_last_part: usize,
}

impl Builder {
    fn push_segment(&mut self, segment: &Segment) {
        if let Some(place) = &segment.place {
            self.document
                .places
                .push((self.line_count + 1, label(place, 60)));
        }
        let masked = secrets::mask(&segment.markdown);
        for line in masked.trim_end().lines().flat_map(wrap) {
            self.push_line(line);
        }
    }

    /// Gives the lines from `first` on their own day. A file's pages are one entry.
    fn date_from(&mut self, first: u32, day: &str) {
        let sections = &mut self.document.dated_sections;
        match sections.last_mut() {
            Some((lines, same)) if same == day && lines.last + 1 == first => {
                lines.last = self.line_count
            }
            _ => sections.push((Lines::new(first, self.line_count), day.to_owned())),
        }
    }

    fn merge_small_last_part(&mut self) {
        let parts = &mut self.document.parts;
        if self.tokens_in_last_part < MIN_LAST_PART_TOKENS
            && let [.., before, last] = &mut parts[..]
        {
            before.last = last.last;
            parts.pop();
        }
    }

    fn merge_parts_of_big_tables(&mut self) {
        let Document {
            parts, big_tables, ..
        } = &mut self.document;
        if parts.len() <= MAX_PARTS_OF_A_TABLE {
            return;
        }
        for table in tables(&self.markdown) {
            let first = parts.partition_point(|part| part.last < table.first);
            let end = parts.partition_point(|part| part.first <= table.last);
            if end - first <= MAX_PARTS_OF_A_TABLE {
                continue;
            }
            // What follows the table is a part of its own, unless it is only the empty line after it.
            let last = parts[end - 1].last;
            let mut merged = vec![Lines::new(parts[first].first, last)];
            if last > table.last + 1 {
                merged[0].last = table.last + 1;
                merged.push(Lines::new(table.last + 2, last));
            }
            parts.splice(first..end, merged);
            big_tables.push(table);
        }
    }

    fn push_line(&mut self, line: &str) {
        self.markdown.push_str(line);
        self.markdown.push('\n');
        self.line_count += 1;

        let cost = part_size::of_line(line);
        let overflows = self.tokens_in_last_part + cost > PART_TOKENS;
        // A heading is a better place to split, once the part is nearly full.
        let is_late_heading =
            line.starts_with('#') && self.tokens_in_last_part > PART_TOKENS * 2 / 3;
        let starts_part = (overflows || is_late_heading) && !line.is_empty();
        match self.document.parts.last_mut() {
            Some(part) if !starts_part => {
                part.last = self.line_count;
                self.tokens_in_last_part += cost;
            }
            _ => {
                self.document.parts.push(Lines::one(self.line_count));
                self.tokens_in_last_part = cost;
            }
        }
    }
}

/// Each runs from a row to the next empty line, since a long row is wrapped.
fn tables(markdown: &str) -> Vec<Lines> {
    let mut tables: Vec<Lines> = Vec::new();
    for (number, line) in (1..).zip(markdown.lines()) {
        match tables.last_mut() {
            Some(table) if table.last + 1 == number && !line.is_empty() => table.last = number,
            _ if line.starts_with('|') => tables.push(Lines::one(number)),
            _ => {}
        }
    }
    tables
}

/// `text` as one short line without secrets.
fn label(text: &str, max_chars: usize) -> String {
    clip(&one_line(&secrets::mask(text)), max_chars)
}

/// The first top-level heading in the first 20 lines, unless it is a chapter's, `1. Introduction`,
/// or the first of several entries', `March 4`.
fn title_heading(markdown: &str) -> Option<&str> {
    let code_blocks = markup::code_blocks(markdown);
    let mut headings = (1..)
        .zip(markdown.lines())
        .filter_map(|(number, line)| Some((number, line.strip_prefix("# ")?)))
        .filter(|(number, _)| !code_blocks.iter().any(|block| block.contains(*number)));
    let (number, heading) = headings.next()?;
    if number > 20 || heading.starts_with("1 ") || heading.starts_with("1. ") {
        return None;
    }
    if dating::is_only_a_time(heading)
        && let Some((_, next)) = headings.next()
        && dating::is_only_a_time(next)
    {
        return None;
    }
    Some(heading)
}

/// Splits a long line into lines of at most `MAX_LINE_BYTES`.
fn wrap(mut line: &str) -> Vec<&str> {
    let mut wrapped = Vec::new();
    while line.len() > MAX_LINE_BYTES {
        let end = wrap_point(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
        wrapped.push(line[..end].trim_end());
        line = line[end..].trim_start();
    }
    wrapped.push(line);
    wrapped
}

/// The start of the last sentence, else the last space, else the end of `text`.
fn wrap_point(text: &str) -> usize {
    if let Some(sentence) = sentences(text).last()
        && sentence.start > 0
    {
        return sentence.start;
    }
    match text.rfind(' ') {
        Some(space) if space > 0 => space,
        _ => text.len(),
    }
}
