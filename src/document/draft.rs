//! What a format's reader returns, and the steps that all formats share after it: masking
//! secrets, wrapping long lines, splitting into parts and finding a title and a date.

use super::{Clues, Document, dating};
use crate::base::text::{clip, one_line};
use crate::base::{Lines, RelPath, secrets, tokens};
use crate::page::{markup, sentences};

/// The size of a part, which is what one digest task shows.
const PART_TOKENS: usize = 1_500;
/// Longer lines are wrapped, so that any answer can show a whole one.
const MAX_LINE_BYTES: usize = 1_000;

#[derive(Default)]
pub struct Draft {
    pub title: Option<String>,
    pub author: Option<String>,
    pub dates: Clues,
    pub segments: Vec<Segment>,
    /// Says what could not be read.
    pub warning: Option<String>,
}

/// The markdown of one page, slide, sheet, cell or turn of speech.
pub struct Segment {
    /// Its name, such as `p. 3`. `None` if it is the whole document.
    pub place: Option<String>,
    pub markdown: String,
}

impl Draft {
    /// A document that has no pages or other places.
    pub fn from_markdown(markdown: String) -> Self {
        Self::from_segments(vec![Segment {
            place: None,
            markdown,
        }])
    }

    pub fn from_segments(segments: Vec<Segment>) -> Self {
        Self {
            segments,
            ..Self::default()
        }
    }

    pub fn finish(self, path: &RelPath) -> Document {
        let mut builder = Builder::default();
        for segment in &self.segments {
            builder.push_segment(segment);
            if self.segments.len() > 1 {
                builder.push_line("");
            }
        }
        let title = match &self.title {
            Some(title) if !title.trim().is_empty() => Some(title.as_str()),
            _ => title_heading(&builder.document.markdown),
        };
        let mut document = Document {
            title: title.map(|title| label(title, 120)),
            author: self.author.map(|author| label(&author, 60)),
            gap: self.warning,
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

    fn push_line(&mut self, line: &str) {
        self.document.markdown.push_str(line);
        self.document.markdown.push('\n');
        self.line_count += 1;

        let cost = tokens::estimate(line) + 1;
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

/// `text` as one short line without secrets.
fn label(text: &str, max_chars: usize) -> String {
    clip(&one_line(&secrets::mask(text)), max_chars)
}

/// The first top-level heading in the first 20 lines, unless it is a chapter's: `1. Introduction`.
fn title_heading(markdown: &str) -> Option<&str> {
    let code_blocks = markup::code_blocks(markdown);
    let heading = (1..=20)
        .zip(markdown.lines())
        .filter(|(number, _)| !code_blocks.iter().any(|block| block.contains(*number)))
        .find_map(|(_, line)| line.strip_prefix("# "))?;
    if heading.starts_with("1 ") || heading.starts_with("1. ") {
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
