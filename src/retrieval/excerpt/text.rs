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
        for line in text.split_inclusive('\n') {
            lines.push(start..start + line.trim_end().len());
            start += line.len();
        }
        Self { text, lines }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Counted from 1, and without the white space at its end. Empty if there is no such line.
    pub fn line(&self, number: u32) -> &str {
        let span = self.lines.get((number as usize).wrapping_sub(1));
        span.map_or("", |span| &self.text[span.clone()])
    }

    /// In bytes.
    pub fn indent(&self, number: u32) -> usize {
        let line = self.line(number);
        line.len() - line.trim_start().len()
    }
}
