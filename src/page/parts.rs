//! What a page is made of. Spans are byte ranges of [`Page::text`], which parsing never alters.

use std::ops::Range;

use crate::base::text::LineIndex;

pub type Span = Range<usize>;

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub text: String,
    pub line_index: LineIndex,
    pub frontmatter: Frontmatter,
    pub sections: Vec<Section>,
    pub block: Option<Block>,
    /// Those of the frontmatter and of the compiled block too; none from code or comments.
    pub links: Vec<Link>,
    /// The written text, cited or not; nothing from the compiled block.
    pub statements: Vec<Statement>,
    pub footnotes: Vec<Footnote>,
    /// Code and comments, where nothing is a link or a mark.
    pub literal: super::parse::Spans,
}

#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// With both fences and the last line break; empty if the page has none. The body starts at its end.
    pub span: Span,
    /// Empty if the YAML is invalid.
    pub fields: serde_json::Map<String, serde_json::Value>,
    pub error: Option<Problem>,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub level: u8,
    /// The heading's words, without markup.
    pub title: String,
    /// The anchor that GitHub gives it.
    pub anchor: String,
    /// From the heading to the next one of the same or a higher level. A written section ends where the compiled
    /// block starts, and a compiled one where the block ends.
    pub span: Span,
    /// From after the heading to the next heading of any level, within `span`.
    pub own_text: Span,
    pub is_compiled: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// With both markers and the last line break.
    pub span: Span,
    pub content: Span,
}

#[derive(Clone, Debug)]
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkStyle {
    #[default]
    Markdown,
    Wiki,
}

/// A sentence, a list item or a table row.
#[derive(Clone, Debug)]
pub struct Statement {
    /// With its footnote marks.
    pub span: Span,
    /// Its words on one line: no marks, and of a link only the label, so that wrapping it or moving a page that
    /// it links to changes nothing.
    pub words: String,
    pub marks: Vec<Mark>,
}

/// `[^label]` in the text.
#[derive(Clone, Debug)]
pub struct Mark {
    pub label: String,
    pub span: Span,
}

/// `[^label]: content`.
#[derive(Clone, Debug)]
pub struct Footnote {
    pub label: String,
    /// As written, comments included.
    pub content: String,
    /// With its last line break.
    pub span: Span,
}
