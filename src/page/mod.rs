//! Markdown pages: frontmatter, sections, links, footnotes, statements and the compiled block.

pub mod frontmatter;
pub mod html;
pub mod markup;
mod parse;
mod parts;
mod query;
mod statements;

pub use parts::*;
pub use statements::sentences;

pub const BLOCK_OPEN: &str = "<!-- wikic:compiled";
pub const BLOCK_END: &str = "<!-- wikic:end -->";
