//! Documents of any format, read as markdown.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub title: Option<String>,
    /// `YYYY-MM-DD`.
    pub date: Option<String>,
    pub markdown: String,
    /// Where each page, slide, sheet or turn of speech starts, by its line in `markdown`: `p. 3`, `Ana, 00:12:05`.
    pub places: Vec<(u32, String)>,
    /// The stretches that are digested one at a time.
    pub parts: Vec<crate::base::Lines>,
}

impl Document {
    /// The page, slide or speaker to name when citing `line`.
    pub fn place(&self, line: u32) -> Option<&str> {
        let after = self.places.partition_point(|(start, _)| *start <= line);
        self.places.get(after.checked_sub(1)?).map(|(_, place)| place.as_str())
    }
}
