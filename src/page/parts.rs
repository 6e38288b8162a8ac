//! What a page is made of. Spans are byte ranges of [`Page::text`], which parsing never alters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::text::LineIndex;

pub type Span = Range<usize>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Page {
    pub text: String,
    pub line_index: LineIndex,
    pub frontmatter: Frontmatter,
    pub sections: Vec<Section>,
    pub block: Option<Block>,
    /// In order. They include those of the frontmatter and the compiled block, but none from code
    /// or comments.
    pub links: Vec<Link>,
    /// The written text, cited or not; nothing from the compiled block.
    pub statements: Vec<Statement>,
    pub footnotes: Vec<Footnote>,
    /// Code and comments, where nothing is a link or a footnote reference.
    pub literal: SpanSet,
}

/// Sorted spans that do not overlap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpanSet(Vec<Span>);

impl SpanSet {
    /// Merges the spans that overlap.
    pub(super) fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.start);
        let mut merged: Vec<Span> = Vec::with_capacity(spans.len());
        for span in spans {
            match merged.last_mut() {
                Some(last) if span.start < last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        Self(merged)
    }

    pub(super) fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn contains(&self, offset: usize) -> bool {
        let index = self.0.partition_point(|span| span.end <= offset);
        self.0.get(index).is_some_and(|span| span.start <= offset)
    }
}

impl Page {
    /// The page with `text` in place of its own. It is parsed again only if that differs.
    pub fn with_text(self, text: String) -> Self {
        if text == self.text {
            return self;
        }
        Self::parse(text)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frontmatter {
    /// With both fences and the last line break; empty if the page has none. The body starts at its
    /// end.
    pub span: Span,
    /// Empty if the YAML is invalid.
    #[serde(with = "as_json")]
    pub fields: serde_json::Map<String, serde_json::Value>,
    pub error: Option<Problem>,
}

/// Why frontmatter could not be read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Section {
    pub level: u8,
    /// The heading's words, without markup.
    pub title: String,
    /// The anchor that GitHub gives it.
    pub anchor: String,
    /// From the heading to the next one of the same or a higher level. A written section ends where
    /// the compiled block starts, and a compiled one where the block ends.
    pub span: Span,
    /// From after the heading to the next heading of any level, within `span`.
    pub own_text: Span,
    pub is_compiled: bool,
}

/// The part of a page that wikic regenerates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// With both markers and the last line break.
    pub span: Span,
    /// Between the markers.
    pub content: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub span: Span,
    pub style: LinkStyle,
    /// The file or address, percent-decoded; empty for a link within the page.
    pub target: String,
    /// Where the target is written, without its fragment.
    pub target_span: Span,
    /// What follows `#`: a heading, an anchor or `^block`.
    pub fragment: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum LinkStyle {
    #[default]
    Markdown,
    Wiki,
}

/// A sentence, a list item or a table row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    /// With its footnote references.
    pub span: Span,
    /// Its words on one line, without footnote references, and with each link as its label. They
    /// stay the same when the text is wrapped anew, or a page that it links to moves.
    pub words: String,
    pub marks: Vec<Mark>,
}

/// `[^label]` in the text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub label: String,
    pub span: Span,
}

/// `[^label]: content`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Footnote {
    pub label: String,
    /// As written, comments included.
    pub content: String,
    /// With its last line break.
    pub span: Span,
}

/// The cache's format cannot hold a value of unknown type, other than as text.
mod as_json {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};
    use serde_json::{Map, Value};

    pub fn serialize<S: Serializer>(fields: &Map<String, Value>, to: S) -> Result<S::Ok, S::Error> {
        match serde_json::to_string(fields) {
            Ok(json) => to.serialize_str(&json),
            Err(error) => Err(ser::Error::custom(error)),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Map<String, Value>, D::Error> {
        serde_json::from_str(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}
