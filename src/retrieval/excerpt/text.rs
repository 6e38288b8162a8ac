//! A file's text, for many looks at single lines.

use std::ops::Range;
use std::sync::Arc;

pub struct Text {
    text: Arc<str>,
    lines: Vec<Range<usize>>,
}

impl Text {
    pub fn new(text: Arc<str>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            lines.push(start..end);
            start = end + 1;
        }
        Self { text, lines }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Counted from 1, and without the white space at its end. Empty if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        let span = self.lines.get((number as usize).wrapping_sub(1));
        span.map_or("", |span| self.text[span.clone()].trim_end())
    }

    /// In bytes.
    pub fn indent(&self, number: u32) -> usize {
        let line = self.line(number);
        line.len() - line.trim_start().len()
    }
}
