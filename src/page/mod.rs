//! Markdown pages: frontmatter, sections, links, footnotes, statements and the compiled block.

mod parts;

pub use parts::*;
